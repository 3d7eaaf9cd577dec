//! Which cells and edges are in the way.

use crate::encoding::cell::{TERRAIN, WALLS};
use crate::encoding::region::Region;
use crate::geometry::{Pos, Rect, Side, Size};
use crate::grid::borrowed::GridRef;
use crate::kernel::scan::Test;

/// Up to this many cells, looking at each is quicker than a vector scan.
const FEW: u64 = 1024;

/// Positions here may be just off the grid, where they wrap, and nothing is in the way.
#[derive(Clone, Copy)]
pub(super) struct Obstacles<'a> {
    pub(super) grid: &'a GridRef<'a>,
    pub(super) size: Size,
    /// Empty if blocks do not count.
    pub(super) bricks: &'a [u8],
    /// A bit for each terrain.
    pub(super) solid: u8,
    pub(super) walls: bool,
}

impl Obstacles<'_> {
    #[inline]
    pub(super) fn has_block(&self, pos: Pos) -> bool {
        self.bricks.get(self.size.index(pos)).is_some_and(|&brick| brick != 0)
    }

    #[inline(always)]
    pub(super) fn is_solid(&self, pos: Pos) -> bool {
        self.size.contains(pos)
            && (self.has_block(pos)
                || self.solid != 0 && self.solid >> self.grid[pos].terrain() as u8 & 1 != 0)
    }

    /// Whether something stops a ball that is leaving `pos` by `side`.
    #[inline]
    pub(super) fn is_closed(&self, pos: Pos, side: Side) -> bool {
        let next = beside(pos, side);
        let has_wall = |pos, side| self.size.contains(pos) && self.grid.has_wall(pos, side);
        self.is_solid(next)
            || self.walls && (has_wall(pos, side) || has_wall(next, side.opposite()))
    }

    /// Whether even holes in a file would have to be looked at.
    pub(super) fn is_grass_solid(&self) -> bool {
        self.solid & 1 != 0
    }

    /// Calls `visit`, at least once, for each cell of `rect` that is solid or stores a wall.
    #[inline(always)]
    pub(super) fn for_each_in(&self, rect: Rect, mut visit: impl FnMut(Pos)) {
        if rect.area() > FEW && !self.is_grass_solid() {
            return self.scan(rect, &mut visit);
        }
        let is_more_than_blocks = self.solid != 0 || self.walls;
        for y in rect.rows() {
            let start = self.size.index(Pos::new(rect.x, y));
            let bricks = self.bricks.get(start..start + rect.width as usize).unwrap_or_default();
            for (i, pos) in rect.columns().map(|x| Pos::new(x, y)).enumerate() {
                if bricks.get(i).is_some_and(|&brick| brick != 0)
                    || is_more_than_blocks && self.has_ground_or_wall(pos)
                {
                    visit(pos);
                }
            }
        }
    }

    #[inline]
    fn has_ground_or_wall(&self, pos: Pos) -> bool {
        let cell = self.grid[pos];
        self.solid >> cell.terrain() as u8 & 1 != 0
            || self.walls && (pos.x == 0 || pos.y == 0 || cell.to_byte() & WALLS != 0)
    }

    #[cold]
    fn scan(&self, rect: Rect, visit: &mut dyn FnMut(Pos)) {
        let bits = if self.solid != 0 { TERRAIN } else { 0 } | if self.walls { WALLS } else { 0 };
        if !self.bricks.is_empty() {
            self.grid.find_bytes(Region::Bricks, rect, Test::NON_ZERO).for_each(&mut *visit);
        }
        if bits != 0 {
            self.grid.find_bytes(Region::Cells, rect, Test::any_of(bits)).for_each(&mut *visit);
        }
        if self.walls {
            self.grid.unowned_walls(rect).for_each(|(pos, _)| visit(pos));
        }
    }
}

#[inline]
pub(super) fn beside(pos: Pos, side: Side) -> Pos {
    let (dx, dy) = side.delta();
    pos.shifted(dx, dy)
}
