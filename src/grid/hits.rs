//! Blocks by kind, and what hitting them does.

use super::Grid;
use super::claim::Claim;
use super::storage::{Storage, StorageMut};
use super::trace::{Block, Footprint};
use crate::catalog::Catalog;
use crate::catalog::kind::{Kind, OnHit};
use crate::encoding::link::BlockId;
use crate::encoding::region::Region;
use crate::error::{Error, Result};
use crate::geometry::{Pos, Position};
use crate::memory;

/// What became of a block that was hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HitOutcome {
    /// It is as it was.
    Unharmed,
    /// It has another id now.
    Damaged,
    /// It is gone.
    Broken,
}

/// The report of [`Grid::hit`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit<P: Position = Pos> {
    /// What became of the block.
    pub outcome: HitOutcome,
    /// The block as it was before the hit.
    pub footprint: Footprint<P>,
    /// Its kind before the hit, if its id had one.
    pub kind: Option<Kind>,
    /// How many more hits will break it: 0 if this one did, and `None` if no number will.
    pub hits_left: Option<u32>,
}

impl<P: Position> Hit<P> {
    /// What a hit does to a block with this footprint.
    pub(crate) fn new(footprint: Footprint<P>, catalog: &Catalog) -> Self {
        let id = footprint.block.id;
        let outcome = match catalog.on_hit(id) {
            OnHit::Nothing => HitOutcome::Unharmed,
            OnHit::Become(_) => HitOutcome::Damaged,
            OnHit::Break => HitOutcome::Broken,
        };
        let hits_left = catalog.hits_left(id).map(|hits| hits - 1);
        Self { outcome, footprint, kind: catalog.get(id).cloned(), hits_left }
    }

    /// What the block dropped: its kind's effect, if it broke and has one.
    pub fn effect(&self) -> Option<&str> {
        let effect = self.kind.as_ref()?.effect.as_str();
        (self.outcome == HitOutcome::Broken && !effect.is_empty()).then_some(effect)
    }

    /// The cells that the hit emptied: all the block's if it broke, and otherwise none.
    pub fn freed(&self) -> impl Iterator<Item = P> + Clone {
        self.footprint.positions().filter(|_| self.outcome == HitOutcome::Broken)
    }
}

impl<S: Storage> Grid<S> {
    /// The kinds of the block ids.
    pub fn catalog(&self) -> &Catalog {
        self.storage.catalog()
    }

    /// The number of blocks that enough hits would break. A level is cleared when it is 0.
    pub fn count_breakable(&self) -> u64 {
        let breakable = self.catalog().breakable_ids();
        self.origins().filter(|block| breakable.contains(block.id)).count() as u64
    }
}

impl<S: StorageMut> Grid<S> {
    /// Replaces the catalog. Blocks keep their ids, and so take on the new kinds. To keep
    /// their kinds instead, use [`migrate_catalog`](Self::migrate_catalog).
    pub fn set_catalog(&mut self, catalog: Catalog) -> Result<()> {
        self.admit(self.catalog_claim(&catalog).as_slice())?.set_catalog(catalog);
        Ok(())
    }

    /// Replaces the catalog with another version of it, and gives each block the id that its kind's
    /// name has there. `renames` are pairs of an old name and a new one.
    ///
    /// A block keeps its shape, and the damage that it has taken, short of breaking. It is an error
    /// if the kind of a block is missing.
    ///
    /// ```
    /// use bytegrid::{Catalog, Grid, Kind, Shape};
    ///
    /// let mut grid = Grid::new((8, 8))?;
    /// let stove = grid.declare_kind(Kind::new("stove", Shape::O), 1)?;
    /// grid.place_kind((0, 0), stove)?;
    ///
    /// let mut second = Catalog::new();
    /// second.declare(Kind::new("statue", Shape::O), 1)?; // takes the stove's old id
    /// let oven = second.declare(Kind::new("oven", Shape::O), 1)?;
    /// grid.migrate_catalog(second, &[("stove", "oven")])?;
    /// assert_eq!(grid.block_at((0, 0))?.map(|block| block.id), Some(oven));
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn migrate_catalog(&mut self, catalog: Catalog, renames: &[(&str, &str)]) -> Result<()> {
        let map = self.catalog().migration(&catalog, renames, self.ids_in_use())?;
        let changed = memory::collect(self.origins().filter_map(|Block { origin, id }| {
            let new_id = map[usize::from(id.get())];
            (new_id != id.get()).then(|| (self.size().index(origin), new_id))
        }))?;
        let origins = changed.iter().map(|&(at, _)| Claim::range(Region::Bricks, at..at + 1));
        let claims = memory::collect(origins.chain(self.catalog_claim(&catalog)))?;
        let mut edit = self.admit(&claims)?;
        changed.into_iter().for_each(|(at, id)| edit.write(Region::Bricks, at, &[id]));
        edit.set_catalog(catalog);
        Ok(())
    }

    /// Adds a kind that takes `hits` hits to the catalog, and returns its undamaged id.
    ///
    /// This is [`Catalog::declare`], but it also keeps clear of the ids of blocks that have no kind.
    pub fn declare_kind(&mut self, kind: Kind, hits: u32) -> Result<BlockId> {
        let mut catalog = self.catalog().clone();
        let id = catalog.declare_avoiding(kind, hits, self.ids_in_use())?;
        self.set_catalog(catalog).map(|()| id)
    }

    /// [Places a block](Self::place_block) in the usual shape of its kind.
    pub fn place_kind(&mut self, top_left: impl Into<Pos>, id: BlockId) -> Result<Block> {
        let shape =
            self.catalog().get(id).ok_or(Error::UnknownKind { id: id.get() })?.shape.clone();
        self.place_block(top_left, id, &shape)
    }

    /// Hits the block that covers `pos`, if any does.
    ///
    /// ```
    /// use bytegrid::{Grid, HitOutcome, Kind, Shape};
    ///
    /// let mut grid = Grid::new((20, 10))?;
    /// let chest = grid.declare_kind(Kind::new("chest", Shape::rect((4, 2))?).with_effect("gold"), 2)?;
    /// grid.place_kind((3, 3), chest)?;
    ///
    /// let first = grid.hit((6, 4))?.unwrap();
    /// assert_eq!((first.outcome, first.hits_left), (HitOutcome::Damaged, Some(1)));
    /// let second = grid.hit((3, 3))?.unwrap();
    /// assert_eq!((second.effect(), second.freed().count()), (Some("gold"), 8));
    /// assert_eq!(grid.count_breakable(), 0);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn hit(&mut self, pos: impl Into<Pos>) -> Result<Option<Hit>> {
        let Some(footprint) = self.footprint(pos)? else { return Ok(None) };
        let Block { id, origin } = footprint.block;
        match self.catalog().on_hit(id) {
            OnHit::Nothing => {}
            OnHit::Become(next) => {
                let at = self.size().index(origin);
                self.admit_block(&footprint)?.write(Region::Bricks, at, &[next.get()]);
            }
            OnHit::Break => self.admit_block(&footprint)?.erase_block(&footprint),
        }
        Ok(Some(Hit::new(footprint, self.catalog())))
    }
}
