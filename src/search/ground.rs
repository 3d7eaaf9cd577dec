//! The area of a search, as its movement rule sees it. Positions count from the area's corner.

use fearless_simd::Simd;

use super::movement::{Movement, STEPS};
use crate::encoding::cell::{Cell, DOWN_WALL, RIGHT_WALL};
use crate::encoding::region::Region;
use crate::error::{Result, check_pos};
use crate::geometry::{Pos, Rect, Scope};
use crate::grid::borrowed::GridRef;
use crate::kernel::bits::low_bits;
use crate::kernel::{LANES, scan};

pub(super) const TILE: u32 = LANES as u32;

#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub(super) grid: GridRef<'a>,
    pub(super) area: Rect,
    pub(super) movement: Movement,
    /// Empty if blocks are no obstacle.
    bricks: &'a [u8],
}

/// A 64x64 tile, a word for each row. Nothing outside the area is open.
pub(super) struct Masks {
    pub(super) open: [u64; LANES],
    pub(super) right_walls: [u64; LANES],
    pub(super) down_walls: [u64; LANES],
    /// Whether any open cell costs more than the least.
    pub(super) is_dear: bool,
}

impl<'a> Ground<'a> {
    pub(super) fn new(grid: &'a GridRef<'a>, movement: Movement, scope: Scope) -> Result<Self> {
        let area = scope.rect.unwrap_or(grid.bounds());
        grid.check_rect(area)?;
        let bricks = if movement.through_blocks { &[] } else { grid.bytes(Region::Bricks) };
        Ok(Self { grid: *grid, area, movement, bricks })
    }

    /// A position on the grid as one in the area.
    pub(super) fn local(&self, pos: Pos) -> Result<Pos> {
        check_pos(pos, self.area).map(|()| Pos::new(pos.x - self.area.x, pos.y - self.area.y))
    }

    #[inline]
    pub(super) fn global(&self, pos: Pos) -> Pos {
        Pos::new(pos.x + self.area.x, pos.y + self.area.y)
    }

    #[inline]
    pub(super) fn contains(&self, pos: Pos) -> bool {
        self.area.size().contains(pos)
    }

    #[inline]
    fn index(&self, pos: Pos) -> usize {
        self.grid.size().index(self.global(pos))
    }

    #[inline]
    fn cell(&self, pos: Pos) -> Cell {
        self.grid.cells()[self.index(pos)]
    }

    /// What entering `pos` costs, or 0 if it cannot be entered.
    #[inline]
    pub(super) fn cost(&self, pos: Pos) -> u8 {
        if !self.contains(pos) || self.bricks.get(self.index(pos)).is_some_and(|&brick| brick != 0)
        {
            return 0;
        }
        self.movement.costs[self.cell(pos).terrain() as usize]
    }

    #[inline]
    pub(super) fn is_open(&self, pos: Pos) -> bool {
        self.cost(pos) > 0
    }

    /// Whether a wall parts two cells of the area that are side by side.
    #[inline]
    pub(super) fn is_walled(&self, a: Pos, b: Pos) -> bool {
        let first = self.cell(Pos::new(a.x.min(b.x), a.y.min(b.y)));
        if a.y == b.y { first.right_wall() } else { first.down_wall() }
    }

    /// Bit i is set if `STEPS[i]` can be taken from `pos`.
    #[inline]
    pub(super) fn steps(&self, pos: Pos) -> u8 {
        let to = |step: usize| pos.shifted(STEPS[step].0, STEPS[step].1);
        let mut steps = 0;
        for step in 0..4 {
            steps |= u8::from(self.is_open(to(step)) && !self.is_walled(pos, to(step))) << step;
        }
        for one in (0..4).filter(|_| self.movement.diagonal) {
            let (other, end) = ((one + 1) % 4, to(4 + one));
            let both_start = steps >> one & steps >> other & 1 != 0;
            let both_end = || !self.is_walled(to(one), end) && !self.is_walled(to(other), end);
            steps |= u8::from(both_start && self.is_open(end) && both_end()) << (4 + one);
        }
        steps
    }

    /// The tile whose top-left cell is `corner`, which is in the area.
    #[inline(always)]
    pub(super) fn masks<S: Simd>(&self, simd: S, corner: Pos) -> Masks {
        let (columns, rows) =
            (TILE.min(self.area.width - corner.x), TILE.min(self.area.height - corner.y) as usize);
        let (start, stride) = (self.index(corner), self.grid.width() as usize);
        let (mut planes, mut blocks) = ([[0; 4]; LANES], [[0]; LANES]);
        scan::planes(
            simd,
            &self.grid.cell_bytes()[start..],
            stride,
            columns,
            [1, 2, RIGHT_WALL, DOWN_WALL],
            &mut planes[..rows],
        );
        if !self.bricks.is_empty() {
            scan::planes(
                simd,
                &self.bricks[start..],
                stride,
                columns,
                [u8::MAX],
                &mut blocks[..rows],
            );
        }

        let least = self.movement.least_cost();
        let terrains = |wanted: bool| if wanted { low_bits(columns) } else { 0 };
        let (open, dear) = (
            self.movement.costs.map(|cost| terrains(cost > 0)),
            self.movement.costs.map(|cost| terrains(cost > least)),
        );
        let mut masks = Masks {
            open: [0; LANES],
            right_walls: [0; LANES],
            down_walls: [0; LANES],
            is_dear: false,
        };
        let mut any_dear = 0;
        for (y, (&[low, high, right, down], &[blocked])) in
            planes[..rows].iter().zip(&blocks).enumerate()
        {
            let among = |set: [u64; 4]| {
                (set[0] & !low | set[1] & low) & !high | (set[2] & !low | set[3] & low) & high
            };
            (masks.open[y], masks.right_walls[y], masks.down_walls[y]) =
                (among(open) & !blocked, right, down);
            any_dear |= among(dear) & !blocked;
        }
        masks.is_dear = any_dear != 0;
        masks
    }
}
