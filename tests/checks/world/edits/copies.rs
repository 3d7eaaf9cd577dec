//! Stamps and windows.

use bytegrid::world::ValueType;
use bytegrid::{Area, Cut, Grid, PasteOptions, Point, Pos, Side, Transform};

use super::super::super::transform;
use super::super::model::{Map, Model, ModelBlock, ModelLayer, Spot, require};
use super::super::values::Bits;
use super::Editor;

/// Where copying an area, transforming it and pasting it takes each spot.
#[derive(Clone, Copy)]
struct Move {
    from: Area,
    transform: Option<Transform>,
    to: Area,
}

impl Move {
    fn spot(self, spot: Spot) -> Spot {
        let (x, y) = (spot.0 - 2 * i64::from(self.from.x), spot.1 - 2 * i64::from(self.from.y));
        let (right, bottom) = (2 * i64::from(self.from.width), 2 * i64::from(self.from.height));
        let (x, y) = match self.transform {
            None => (x, y),
            Some(Transform::RotateRight) => (bottom - y, x),
            Some(Transform::RotateHalf) => (right - x, bottom - y),
            Some(Transform::RotateLeft) => (y, right - x),
            Some(Transform::FlipHorizontal) => (right - x, y),
            Some(Transform::FlipVertical) => (x, bottom - y),
            Some(_) => (y, x),
        };
        Spot(x + 2 * i64::from(self.to.x), y + 2 * i64::from(self.to.y))
    }

    fn point(self, point: Point) -> Point {
        self.spot(Spot::cell(point)).point()
    }

    fn side(self, side: Side) -> Side {
        let start = self.from.top_left();
        self.point(start).side_towards(self.point(start.step(side))).unwrap()
    }

    fn copy<T: Clone + PartialEq>(self, source: &Map<T>, target: &mut Map<T>) {
        target.clear(self.to);
        for (&spot, value) in source.values.iter().filter(|(spot, _)| spot.touches(self.from)) {
            target.set(self.spot(spot), value.clone());
        }
    }

    /// The blocks that are not cut, where they end up.
    fn blocks(self, source: &Model) -> impl Iterator<Item = ModelBlock> {
        source.blocks.iter().filter(move |block| self.from.covers(block.bounds())).map(
            move |block| {
                let cells = block.cells.iter().map(|&cell| self.point(cell)).collect();
                ModelBlock { cells, ..block.clone() }
            },
        )
    }
}

impl Editor<'_, '_, '_> {
    /// From the transaction itself, or from an earlier commit.
    pub fn paste(&mut self) -> bool {
        let past = self.story.past.get(self.dice.below(2 * self.story.past.len() as u32) as usize);
        let past = past.filter(|(_, model)| model.catalog == self.model.catalog);
        let source = past.map_or(&self.model, |(_, model)| model).clone();
        let from = self.story.stage.area(self.dice, Area::ALL);
        let [copy_cut, cut] =
            [(); 2].map(|()| self.dice.pick(&[Cut::LeaveOut, Cut::LeaveOut, Cut::Refuse]));
        let stamp = past.map_or(&**self.tx, |(snapshot, _)| snapshot).copy(from, copy_cut);
        let is_allowed =
            Area::ALL.covers(from) && source.clone().clear_blocks(from, copy_cut).is_some();
        assert_eq!(stamp.is_ok(), is_allowed);
        let Ok(mut stamp) = stamp else { return false };

        let transform = transform::ALL.get(self.dice.below(7) as usize).copied();
        if let Some(transform) = transform {
            stamp = stamp.transformed(transform).unwrap();
        }
        let size = (stamp.size().width, stamp.size().height);
        let to = self.story.stage.placed(self.dice, size, self.model.writable());
        let options = PasteOptions::new().cut(cut).allow_other_flag_names(true);
        let result = self.tx.paste(to.top_left(), &stamp, options);
        let step = Move { from, transform, to };
        self.agree(result, |model| {
            model.allows(to)?;
            model.clear_blocks(to, cut)?;
            step.copy(&source.ground, &mut model.ground);
            step.copy(&source.walls, &mut model.walls);
            step.copy(&source.data, &mut model.data);
            model.blocks.extend(step.blocks(&source));
            let mut layers = source.layers.iter().filter(|_| !to.is_empty());
            layers.try_for_each(|layer| model.paste_layer(layer, step))
        })
    }

    /// Takes a window, edits it as a grid, and puts it back where it was or nearby.
    pub fn put_window(&mut self) -> bool {
        let from = self.area();
        let Ok(mut window) = self.tx.window(from) else { return false };
        let mut source = self.model.clone();
        if !from.is_empty() {
            edit_window(&mut window, self.dice.inside(from.size().into()), &mut source, from);
        }
        let to = Area::new(from.top_left().offset(self.dice.pick(&[0, 0, 0, 1]), 0), from.size());
        let result = self.tx.put_window(to.top_left(), &window);
        let step = Move { from, transform: None, to };
        self.agree(result, |model| {
            model.allows(to)?;
            step.copy(&source.ground, &mut model.ground);
            step.copy(&source.walls, &mut model.walls);
            let before = model.clone();
            model.blocks.retain(|block| !to.covers(block.bounds()));
            step.blocks(&source).try_for_each(|block| {
                let was = before.block_at(block.origin());
                let was =
                    was.filter(|was| was.cells == block.cells && before.can_become(was, &block));
                let data = was.map(|was| was.data.clone()).unwrap_or_default();
                model.put_block(ModelBlock { data, ..block })
            })
        })
    }
}

/// Toggles the wall on the left of a cell, and hits any block there.
fn edit_window(window: &mut Grid, pos: Pos, model: &mut Model, area: Area) {
    let point = area.top_left().offset(pos.x as i32, pos.y as i32);
    let wall = Spot::edge(point, Side::Left);
    model.walls.set(wall, !model.walls.get(wall));
    window.set_wall(pos, Side::Left, model.walls.get(wall)).unwrap();
    if window.hit(pos).unwrap().is_some() {
        let old = model.take_block(point).unwrap();
        let left = window.block_at(pos).unwrap();
        model.blocks.extend(left.map(|block| ModelBlock { id: block.id, ..old }));
    }
}

impl Model {
    fn can_become(&self, old: &ModelBlock, new: &ModelBlock) -> bool {
        let next = |&id: &_| match self.catalog.get(id)?.on_hit {
            bytegrid::OnHit::Become(next) => Some(next),
            _ => None,
        };
        std::iter::successors(Some(old.id), next).any(|id| id == new.id)
    }

    fn paste_layer(&mut self, source: &ModelLayer, step: Move) -> Option<()> {
        let namesake = || self.layers.iter().position(|layer| layer.name == source.name);
        let index = self.layer_index(source.serial).or_else(namesake).unwrap_or_else(|| {
            self.layers.push(ModelLayer { map: Map::new(source.map.blank), ..source.clone() });
            self.layers.len() - 1
        });
        let target = &mut self.layers[index];
        require((target.value_type, target.on_edges) == (source.value_type, source.on_edges))?;
        for spot in Spot::all_in(step.from, source.on_edges) {
            let value = match (source.map.get(spot), source.value_type) {
                (facing, ValueType::Side) => step.side(Side::of(facing)).bits(),
                (value, _) => value,
            };
            target.map.set(step.spot(spot), value);
        }
        Some(())
    }
}
