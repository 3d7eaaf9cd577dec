//! What a sweep needs from a grid or a world.

use crate::encoding::cell::Cell;
use crate::encoding::region::Region;
use crate::error::Result;
use crate::geometry::{Pos, Position, Rect, Side};
use crate::grid::borrowed::GridRef;
use crate::grid::trace::Block;
use crate::kernel::scan::Test;

/// A grid or a world. Cells are given as `Pos` for both, and must be within `bounds`.
pub(super) trait Scene {
    /// The caller's coordinates.
    type Place: Position;

    /// Nothing outside this is in the way.
    fn bounds(&self) -> Rect;

    /// The caller's number for a column or a row.
    fn to_float(coordinate: u32) -> f64;

    /// The column or row that holds a place, or the nearest that there is.
    fn from_float(place: f64) -> u32;

    fn cell(&self, pos: Pos) -> Cell;

    fn has_block(&self, pos: Pos) -> bool;

    fn has_wall(&self, pos: Pos, side: Side) -> bool;

    fn block_at(&self, pos: Pos) -> Result<Option<Block<Self::Place>>>;

    /// Visits the cells of `rect` whose byte, in the cell or the brick layer, passes a test.
    fn find(&self, region: Region, rect: Rect, test: Test, visit: &mut dyn FnMut(Pos));

    /// Visits the cells of `rect` that have a wall on the top or left edge of the bounds.
    fn find_outer_walls(&self, rect: Rect, visit: &mut dyn FnMut(Pos));
}

/// A grid, with its bytes at hand.
pub(super) struct Flat<'a> {
    grid: &'a GridRef<'a>,
    bricks: &'a [u8],
}

impl<'a> Flat<'a> {
    #[inline]
    pub(super) fn new(grid: &'a GridRef<'a>) -> Self {
        Self { grid, bricks: grid.bytes(Region::Bricks) }
    }
}

impl Scene for Flat<'_> {
    type Place = Pos;

    #[inline(always)]
    fn bounds(&self) -> Rect {
        self.grid.bounds()
    }

    #[inline(always)]
    fn to_float(coordinate: u32) -> f64 {
        coordinate.into()
    }

    #[inline(always)]
    fn from_float(place: f64) -> u32 {
        // The cast rounds down, and stops at 0.
        place as u32
    }

    #[inline(always)]
    fn cell(&self, pos: Pos) -> Cell {
        self.grid[pos]
    }

    #[inline(always)]
    fn has_block(&self, pos: Pos) -> bool {
        self.bricks.get(self.grid.size().index(pos)).is_some_and(|&brick| brick != 0)
    }

    #[inline]
    fn has_wall(&self, pos: Pos, side: Side) -> bool {
        self.grid.has_wall(pos, side)
    }

    #[inline]
    fn block_at(&self, pos: Pos) -> Result<Option<Block>> {
        self.grid.block_at(pos)
    }

    fn find(&self, region: Region, rect: Rect, test: Test, visit: &mut dyn FnMut(Pos)) {
        if !self.grid.bytes(region).is_empty() {
            self.grid.find_bytes(region, rect, test).for_each(visit);
        }
    }

    fn find_outer_walls(&self, rect: Rect, visit: &mut dyn FnMut(Pos)) {
        self.grid.unowned_walls(rect).for_each(|(pos, _)| visit(pos));
    }
}
