//! Finding blocks.

use hashbrown::HashSet;

use super::{BrickReader, View, check_area};
use crate::catalog::IdSet;
use crate::encoding::link::{BlockId, LINK};
use crate::encoding::shape::Shape;
use crate::error::{Error, Result};
use crate::geometry::{Area, Point, Side};
use crate::grid::copy::Cut;
use crate::grid::trace::{Block, Footprint};
use crate::kernel::scan::Test;
use crate::memory;
use crate::world::tile::filter::Filter;
use crate::world::tree::plane::{BLOCK_DATA, BRICKS};

const ORIGIN: Filter = Filter::Byte(Test::between(1, LINK - 1));
const OCCUPIED: Filter = Filter::OtherThan(0);

impl View {
    /// The id and origin of the block that covers `point`, if any does.
    pub fn block_at(&self, point: impl Into<Point>) -> Result<Option<Block<Point>>> {
        let point = point.into();
        check_area(point, Area::ALL)?;
        BrickReader::new(self).block_at(point)
    }

    /// The block that covers `point`, with its bounds and all its cells.
    pub fn footprint(&self, point: impl Into<Point>) -> Result<Option<Footprint<Point>>> {
        let point = point.into();
        check_area(point, Area::ALL)?;
        BrickReader::new(self).footprint(point)
    }

    /// Each block with a cell in `area`, once, in the order of [`find`](Self::find).
    pub fn blocks_in(&self, area: Area) -> Result<impl Iterator<Item = Result<Block<Point>>>> {
        check_area(area, Area::ALL)?;
        // A block whose origin is inside is given there. Only those that reach in need remembering.
        let (bricks, mut reaching_in) = (BrickReader::new(self), HashSet::new());
        let mut first_sight = move |point: Point| {
            Ok(bricks.block_at(point)?.filter(|block| {
                if area.contains(block.origin) {
                    block.origin == point
                } else {
                    reaching_in.insert(block.origin)
                }
            }))
        };
        Ok(self
            .tree(BRICKS)
            .find(area, OCCUPIED)
            .filter_map(move |point| point.and_then(&mut first_sight).transpose()))
    }

    /// The number of blocks in the world.
    pub fn count_blocks(&self) -> Result<u64> {
        self.tree(BRICKS).count(Area::ALL, ORIGIN)
    }

    /// The number of blocks that enough hits would break.
    pub fn count_breakable(&self) -> Result<u64> {
        let breakable = self.catalog().breakable_ids();
        self.origins().map(|block| Ok(u64::from(breakable.contains(block?.id)))).sum()
    }

    /// Whether `shape`, with its bounding box's top-left corner at `top_left`, would be within the
    /// bounds and clear of other blocks.
    pub fn fits(&self, top_left: impl Into<Point>, shape: &Shape) -> Result<bool> {
        match self.check_fit(top_left.into(), shape) {
            Err(Error::OutOfArea { .. } | Error::OccupiedAt { .. }) => Ok(false),
            other => other.map(|()| true),
        }
    }

    pub(crate) fn check_fit(&self, top_left: Point, shape: &Shape) -> Result<()> {
        let (area, bricks) = (Area::new(top_left, shape.size()), BrickReader::new(self));
        check_area(area, self.writable())?;
        shape.positions().map(|cell| area.global(cell)).try_for_each(|point| {
            if bricks.byte(point)? == 0 { Ok(()) } else { Err(Error::OccupiedAt { point }) }
        })
    }

    /// Every block, by the origins alone.
    pub(crate) fn origins(&self) -> impl Iterator<Item = Result<Block<Point>>> {
        let bricks = BrickReader::new(self);
        let block = move |origin| {
            Ok(BlockId::from_byte(bricks.byte(origin)?).map(|id| Block { origin, id }))
        };
        self.tree(BRICKS)
            .find(Area::ALL, ORIGIN)
            .filter_map(move |origin| origin.and_then(&block).transpose())
    }

    pub(crate) fn ids_in_use(&self) -> Result<IdSet> {
        self.origins().map(|block| Ok(block?.id)).collect()
    }

    /// The footprint of each block with a cell in `area`.
    pub(crate) fn footprints_in(
        &self,
        area: Area,
    ) -> Result<impl Iterator<Item = Result<Footprint<Point>>>> {
        let bricks = BrickReader::new(self);
        Ok(self.blocks_in(area)?.filter_map(move |block| {
            block.and_then(|block| bricks.footprint(block.origin)).transpose()
        }))
    }

    /// The blocks that the edge of `area` runs through, if `cut` allows any. Some may come twice.
    pub(crate) fn cut_blocks(&self, area: Area, cut: Cut) -> Result<Vec<Footprint<Point>>> {
        let mut blocks = Vec::new();
        // A connected block that is cut has a cell on an edge, and not on one of the bounds'.
        let is_inner = |&side: &Side| {
            !area.is_empty() && self.writable().contains(area.edge(side).top_left().step(side))
        };
        for side in Side::ALL.into_iter().filter(is_inner) {
            for footprint in self.footprints_in(area.edge(side))? {
                match footprint? {
                    whole if area.covers(whole.bounds) => {}
                    footprint if cut == Cut::LeaveOut => memory::push(&mut blocks, footprint)?,
                    footprint => return Err(Error::CutBlockAt { origin: footprint.block.origin }),
                }
            }
        }
        Ok(blocks)
    }

    /// Refuses bricks in which any byte is not the right one for a whole block, and data on no block.
    pub(crate) fn check_blocks(&self) -> Result<()> {
        let (bricks, mut covered) = (BrickReader::new(self), 0);
        for block in self.origins() {
            covered += bricks
                .checked_footprint(block?.origin)?
                .map_or(0, |found| u64::from(found.shape.cell_count()));
        }
        if covered != self.tree(BRICKS).count(Area::ALL, OCCUPIED)? {
            // Some link belongs to no block, and tracing from it says why.
            self.tree(BRICKS)
                .find(Area::ALL, OCCUPIED)
                .try_for_each(|point| bricks.footprint(point?).map(drop))?;
        }
        for found in self.tree(BLOCK_DATA).strings(Area::ALL) {
            let (point, _) = found?;
            if BlockId::from_byte(bricks.byte(point)?).is_none() {
                return Err(Error::BrokenBlockAt {
                    point,
                    cause: "it has data, but no origin there",
                });
            }
        }
        Ok(())
    }
}
