//! What A* knows of each cell that it has seen.

use crate::error::Result;
use crate::geometry::Pos;
use crate::memory;
use crate::memory::tile_map::TileMap;
use crate::search::prepared::Survey;
use crate::search::rules::movement::STEPS;

pub(super) const SIDE: u32 = 16;
pub(super) const CELLS: usize = (SIDE * SIDE) as usize;

/// A cell's trail tells how the search came to it. It is the number of a step, or this for a goal.
pub(super) const GOAL: u16 = 8;
/// Set in the trail of a cell that was reached by a shortcut, above the place of its other end.
pub(super) const SHORTCUT: u16 = 1 << 14;
/// Set in the trail of a cell that has been visited at its present cost.
pub(super) const VISITED: u16 = 1 << 15;

/// A square of cells, smaller than a tile so that a narrow search takes little memory.
#[derive(Clone, Debug)]
pub(super) struct Patch {
    /// From each cell to a goal, in units of which a straight step has `STRAIGHT`.
    pub(super) costs: [f64; CELLS],
    pub(super) trails: [u16; CELLS],
    /// The number of the prepared tile that it is in.
    pub(super) tile: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Field(pub(super) TileMap<Patch, SIDE>);

impl Field {
    #[inline]
    pub(super) fn place(pos: Pos) -> usize {
        (pos.y % SIDE * SIDE + pos.x % SIDE) as usize
    }

    /// The number of the patch that holds `pos`, which is made if need be.
    #[inline(always)]
    pub(super) fn patch(&mut self, survey: &mut Survey<'_>, pos: Pos) -> Result<usize> {
        let count = self.0.items.len();
        self.0.find_or_make(pos, |corner| {
            // Nodes are numbered in 31 bits.
            if count >= (1 << 31) / CELLS {
                return Err(memory::out_of_memory::<f64>(1 << 31));
            }
            survey.meter.allocate(TileMap::<Patch, SIDE>::BYTES as u64)?;
            let tile = survey.prepared.number(survey.ground, corner, survey.meter)?;
            Ok(Patch { costs: [f64::INFINITY; CELLS], trails: [0; CELLS], tile })
        })
    }

    /// The cost and the trail of a cell that has been seen.
    pub(super) fn get(&self, pos: Pos) -> Option<(f64, u16)> {
        let (patch, place) = (&self.0.items[self.0.find(pos)?], Self::place(pos));
        patch.costs[place].is_finite().then(|| (patch.costs[place], patch.trails[place] & !VISITED))
    }

    pub(crate) fn cost(&self, pos: Pos) -> Option<f64> {
        self.get(pos).map(|(cost, _)| cost)
    }

    /// The next cell on the way to a goal, unless this is one or was reached by a shortcut.
    pub(crate) fn next(&self, pos: Pos) -> Option<Pos> {
        let (dx, dy) = STEPS.get(usize::from(self.get(pos)?.1))?;
        Some(pos.shifted(-dx, -dy))
    }
}
