//! Edits to blocks and to the catalog.

use bytegrid::{BlockId, Catalog, Kind, OnHit, Point, Size};

use super::super::super::transform;
use super::super::model::ModelBlock;
use super::Editor;

/// No catalog here grows long enough to give this id a kind.
const KINDLESS: u8 = 127;

impl Editor<'_, '_, '_> {
    pub fn place_block(&mut self) -> bool {
        let ids: Vec<_> =
            self.model.catalog.iter().map(|(id, _)| id.get()).chain([KINDLESS]).collect();
        let id = BlockId::new(self.dice.pick(&ids)).unwrap();
        let usual = self
            .model
            .catalog
            .get(id)
            .filter(|_| self.dice.one_in(2))
            .map(|kind| kind.shape.clone());
        let shape = usual.clone().unwrap_or_else(|| self.dice.shape(Size::new(64, 64)));
        let size = (shape.size().width, shape.size().height);
        let top_left = self.story.stage.placed(self.dice, size, self.model.writable()).top_left();

        let fits = self.tx.fits(top_left, &shape).unwrap();
        let result = match usual {
            Some(_) => self.tx.place_kind(top_left, id),
            None => self.tx.place_block(top_left, id, &shape),
        };
        let block = ModelBlock::new(top_left, id, &shape, Vec::new());
        self.agree(result.map(|block| (block.origin, block.id)), |model| {
            let placed = model.put_block(block.clone());
            assert_eq!(placed.is_some(), fits);
            placed.map(|()| (block.origin(), id))
        })
    }

    pub fn edit_block(&mut self) -> bool {
        let cells: Vec<Point> =
            self.model.blocks.iter().flat_map(|block| &block.cells).copied().collect();
        let point = if cells.is_empty() { self.point() } else { self.dice.pick(&cells) };
        let old = self.model.take_block(point);
        let is_on_the_map = bytegrid::Area::ALL.contains(point);
        match self.dice.below(7) {
            0 => {
                let result = self.tx.remove_block(point);
                let result = result.map(|found| found.map(|found| found.positions().collect()));
                self.agree(result, |_| is_on_the_map.then(|| old.map(|old| old.cells)))
            }
            1 => {
                let result = self.tx.hit(point).map(|hit| hit.map(|hit| hit.footprint.block.id));
                self.agree(result, |model| {
                    let Some(old) = old else { return is_on_the_map.then_some(None) };
                    let next = match model.catalog.get(old.id).map(|kind| kind.on_hit) {
                        Some(OnHit::Nothing) => Some(old.id),
                        Some(OnHit::Become(next)) => Some(next),
                        _ => None,
                    };
                    model.blocks.extend(next.map(|id| ModelBlock { id, ..old.clone() }));
                    Some(Some(old.id))
                })
            }
            2 => {
                let start = old.as_ref().map_or(point, |old| old.bounds().top_left());
                let to =
                    start.offset(self.dice.pick(&[-1, 0, 1, 7]), self.dice.pick(&[-9, -1, 0, 1]));
                let result = self.tx.move_block(point, to).map(drop);
                self.agree(result, |model| {
                    let old = old?;
                    model.put_block(ModelBlock::new(to, old.id, &old.shape(), old.data))
                })
            }
            3 => {
                let transform = self.dice.pick(&transform::ALL);
                let result = self.tx.turn_block(point, transform).map(drop);
                self.agree(result, |model| {
                    let old = old?;
                    let (top_left, shape) =
                        (old.bounds().top_left(), old.shape().transformed(transform));
                    model.put_block(ModelBlock::new(top_left, old.id, &shape, old.data))
                })
            }
            _ => {
                let data = self.bytes();
                let result = self.tx.set_block_data(point, &data);
                self.agree(result, |model| model.put_block(ModelBlock { data, ..old? }))
            }
        }
    }

    pub fn edit_catalog(&mut self) -> bool {
        let catalog = &self.model.catalog;
        if catalog.len() > 20 || (!catalog.is_empty() && self.dice.one_in(2)) {
            return self.migrate_catalog();
        }
        let name =
            (0..).map(|number| format!("kind {number}")).find(|name| catalog.find(name).is_none());
        let on_hit = self.dice.pick(&[OnHit::Break, OnHit::Break, OnHit::Nothing]);
        let kind = Kind::new(name.unwrap(), self.dice.shape(Size::new(4, 4))).with_on_hit(on_hit);
        let hits = 1 + self.dice.below(3);
        // Changes can leave a block whose kind has gone, and its id is then not free.
        if self.has_orphans() {
            return false;
        }
        let result = self.tx.declare_kind(kind.clone(), hits);
        self.agree(result, |model| model.catalog.declare(kind, hits).ok())
    }

    /// To the same kinds in the opposite order, with other numbers of hits, and at times one fewer.
    fn migrate_catalog(&mut self) -> bool {
        let (old, mut new) = (self.model.catalog.clone(), Catalog::new());
        let stages = |catalog: &Catalog, name: &str| -> Vec<_> {
            catalog.iter().filter(|(_, kind)| kind.name == name).map(|(id, _)| id).collect()
        };
        let mut kinds: Vec<_> =
            old.iter().map(|(_, kind)| kind.clone().with_on_hit(OnHit::Break)).collect();
        kinds.dedup_by(|a, b| a.name == b.name);
        let are_distinct =
            kinds.iter().map(|kind| stages(&old, &kind.name).len()).sum::<usize>() == old.len();
        if self.has_orphans() || !are_distinct {
            return false;
        }
        for kind in kinds.into_iter().rev().skip(self.dice.one_in(4).into()) {
            new.declare(kind, 1 + self.dice.below(3)).unwrap();
        }
        let result = self.tx.migrate_catalog(new.clone(), &[]);
        self.agree(result, |model| {
            let migrated = |block: &ModelBlock| {
                let Some(kind) = old.get(block.id) else { return Some(block.clone()) };
                let damage = stages(&old, &kind.name).iter().position(|&id| id == block.id)?;
                let ids = stages(&new, &kind.name);
                Some(ModelBlock { id: *ids.get(damage).or(ids.last())?, ..block.clone() })
            };
            model.blocks = model.blocks.iter().map(migrated).collect::<Option<_>>()?;
            model.catalog = new;
            Some(())
        })
    }

    fn has_orphans(&self) -> bool {
        let is_orphan = |id: BlockId| id.get() != KINDLESS && self.model.catalog.get(id).is_none();
        self.model.blocks.iter().any(|block| is_orphan(block.id))
    }
}
