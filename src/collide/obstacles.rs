//! Which cells and edges are in the way.

use super::scene::Scene;
use crate::encoding::cell::{TERRAIN, WALLS};
use crate::encoding::region::Region;
use crate::geometry::{Pos, Rect, Side};
use crate::kernel::scan::Test;

/// Up to this many cells, looking at each is quicker than a vector scan.
const FEW: u64 = 1024;

/// Positions here may be just off the grid, where they wrap, and nothing is in the way.
pub(super) struct Obstacles<'a, S> {
    pub(super) scene: &'a S,
    pub(super) blocks: bool,
    /// A bit for each terrain.
    pub(super) solid: u8,
    pub(super) walls: bool,
}

impl<S> Clone for Obstacles<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Obstacles<'_, S> {}

impl<S: Scene> Obstacles<'_, S> {
    #[inline(always)]
    pub(super) fn contains(&self, pos: Pos) -> bool {
        let bounds = self.scene.bounds();
        bounds.size().contains(Pos::new(pos.x.wrapping_sub(bounds.x), pos.y.wrapping_sub(bounds.y)))
    }

    #[inline(always)]
    pub(super) fn has_block(&self, pos: Pos) -> bool {
        self.blocks && self.scene.has_block(pos)
    }

    #[inline(always)]
    pub(super) fn is_solid(&self, pos: Pos) -> bool {
        self.contains(pos)
            && (self.has_block(pos)
                || self.solid != 0 && self.solid >> self.scene.cell(pos).terrain() as u8 & 1 != 0)
    }

    /// Whether something stops a ball that is leaving `pos` by `side`.
    #[inline]
    pub(super) fn is_closed(&self, pos: Pos, side: Side) -> bool {
        let next = beside(pos, side);
        let has_wall = |pos, side| self.contains(pos) && self.scene.has_wall(pos, side);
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
            for pos in rect.columns().map(|x| Pos::new(x, y)) {
                if self.has_block(pos) || is_more_than_blocks && self.has_ground_or_wall(pos) {
                    visit(pos);
                }
            }
        }
    }

    #[inline]
    fn has_ground_or_wall(&self, pos: Pos) -> bool {
        let (cell, bounds) = (self.scene.cell(pos), self.scene.bounds());
        self.solid >> cell.terrain() as u8 & 1 != 0
            || self.walls && (pos.x == bounds.x || pos.y == bounds.y || cell.to_byte() & WALLS != 0)
    }

    #[cold]
    fn scan(&self, rect: Rect, visit: &mut dyn FnMut(Pos)) {
        let bits = if self.solid != 0 { TERRAIN } else { 0 } | if self.walls { WALLS } else { 0 };
        if self.blocks {
            self.scene.find(Region::Bricks, rect, Test::NON_ZERO, visit);
        }
        if bits != 0 {
            self.scene.find(Region::Cells, rect, Test::any_of(bits), visit);
        }
        if self.walls {
            self.scene.find_outer_walls(rect, visit);
        }
    }
}

#[inline]
pub(super) fn beside(pos: Pos, side: Side) -> Pos {
    let (dx, dy) = side.delta();
    pos.shifted(dx, dy)
}
