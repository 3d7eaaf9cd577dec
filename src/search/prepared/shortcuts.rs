//! Shortcuts across the [chambers](super::chambers) of a tile, so that A* can go from door to door.
//!
//! A route through a chamber runs from one gate to another, so the cheapest such ways can stand in
//! for all its cells.

use alloc::vec::Vec;
use core::array;
use core::ops::Range;

use prefetch_index::prefetch_index;

use super::chambers::{cells_of, chamber_cells, without_halo};
use super::scout::{Scout, at_place, place_of};
use super::steps::outward;
use super::tile::Tile;
use crate::error::Result;
use crate::geometry::Pos;
use crate::kernel::LANES;
use crate::kernel::bits::ones;
use crate::search::ground::masks::Rows;
use crate::search::rules::movement::STEPS;
use crate::search::source::TILE;

/// A tile with more gates than this, or with no chamber, has no shortcuts.
const MAX_GATES: u32 = 1536;

pub(crate) struct Shortcuts {
    /// The gates of each row, and how many come before it.
    rows: [(u64, u16); LANES],
    /// The place of each gate, and where the shortcuts to it are in `list`.
    gates: Vec<(u16, Range<u32>)>,
    list: Vec<Shortcut>,
    /// The cells of each shortcut after its first, as places in the tile.
    cells: Vec<u16>,
}

/// The cheapest way to a gate from another, past no third one, or a step to it from another tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shortcut {
    /// Where it starts, counted from the gate.
    offset: (i8, i8),
    /// The number of the gate where it starts, or `OUTSIDE`.
    pub(crate) gate: u16,
    /// Where its cells start in `Shortcuts::cells`. They run up to the gate.
    first: u32,
    pub(crate) cost: f64,
}

impl Shortcut {
    pub(crate) const OUTSIDE: u16 = u16::MAX;

    #[inline]
    pub(crate) fn start(&self, gate: Pos) -> Pos {
        gate.shifted(self.offset.0.into(), self.offset.1.into())
    }
}

impl Shortcuts {
    pub(super) fn new(tile: &Tile) -> Result<Self> {
        let (inside, open) = (chamber_cells(tile)?, without_halo(&tile.open));
        let gates: Rows = array::from_fn(|y| open[y] & !inside[y]);
        let mut count = 0;
        let rows = gates.map(|row| {
            count += row.count_ones();
            (row, (count - row.count_ones()) as u16)
        });
        let mut all = Self { rows, gates: Vec::new(), list: Vec::new(), cells: Vec::new() };
        if count > MAX_GATES || gates == open {
            return Ok(all);
        }
        let mut scout = Scout::new(tile, inside);
        for gate in cells_of(gates) {
            scout.spread(gate)?;
            all.add(tile, &scout, gate);
        }
        all.list.shrink_to_fit();
        all.cells.shrink_to_fit();
        Ok(all)
    }

    fn add(&mut self, tile: &Tile, scout: &Scout<'_>, gate: Pos) {
        let (end, first) = (place_of(gate), self.list.len() as u32);
        for start in scout.starts(gate) {
            let offset = (start.x as i8 - gate.x as i8, start.y as i8 - gate.y as i8);
            self.list.push(Shortcut {
                offset,
                gate: self.gate_number(start) as u16,
                first: self.cells.len() as u32,
                cost: scout.cost_from(start),
            });
            self.cells.extend(scout.way(start, gate));
        }
        for step in ones((tile.steps().all.get(gate) & outward(gate, TILE)).into()) {
            let ((dx, dy), cost) = (STEPS[step as usize], tile.cost_into(gate, step as usize));
            self.list.push(Shortcut {
                offset: (dx as i8, dy as i8),
                gate: Shortcut::OUTSIDE,
                first: self.cells.len() as u32,
                cost,
            });
            self.cells.push(end);
        }
        self.gates.push((end, first..self.list.len() as u32));
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.gates[..])
            + size_of_val(&self.list[..])
            + size_of_val(&self.cells[..])
    }

    /// It is 0 if the tile has no shortcuts.
    pub(crate) fn gate_count(&self) -> usize {
        self.gates.len()
    }

    #[inline]
    pub(crate) fn gate_number(&self, gate: Pos) -> usize {
        let ((gates, before), bit) = (self.rows[(gate.y % TILE) as usize], 1 << (gate.x % TILE));
        debug_assert!(gates & bit != 0);
        usize::from(before) + (gates & (bit - 1)).count_ones() as usize
    }

    /// Where a gate is, given any cell of its tile, and the shortcuts that stand for all steps to it.
    #[inline]
    pub(crate) fn gate(&self, number: usize, near: Pos) -> (Pos, &[Shortcut]) {
        let (place, Range { start, end }) = self.gates[number];
        (at_place(place, near), &self.list[start as usize..end as usize])
    }

    /// Starts to fetch the shortcuts to a gate. Four of them fill a cache line.
    #[inline]
    pub(crate) fn prefetch(&self, number: usize) {
        let Range { start, end } = self.gates[number].1;
        (start..end + 3).step_by(4).for_each(|at| prefetch_index(&self.list, at as usize));
    }

    /// The cells of the shortcut from `start` to `gate`, between those two.
    pub(crate) fn between(&self, start: Pos, gate: Pos) -> impl Iterator<Item = Pos> {
        let all = self.gate(self.gate_number(gate), gate).1;
        let shortcut = all.iter().find(|shortcut| shortcut.start(gate) == start);
        let places = shortcut.map_or(&[][..], |shortcut| &self.cells[shortcut.first as usize..]);
        places.iter().map(move |&place| at_place(place, gate)).take_while(move |&pos| pos != gate)
    }
}
