//! Finding the cheapest ways through the chambers of one tile.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::{iter, mem};

use super::steps::outward;
use super::tile::Tile;
use crate::error::Result;
use crate::geometry::Pos;
use crate::kernel::LANES;
use crate::kernel::bits::ones;
use crate::search::frontier::{Frontier, Ties};
use crate::search::ground::masks::Rows;
use crate::search::rules::movement::{DIAGONAL, STEPS, STRAIGHT};
use crate::search::searchable::TILE;

const CELLS: usize = LANES * LANES;

/// Returns a cell's index in its tile, in reading order.
#[inline]
pub(super) fn index_of(pos: Pos) -> u16 {
    (pos.y % TILE * TILE + pos.x % TILE) as u16
}

/// Returns the cell with that index, in the tile that holds `near`.
#[inline]
pub(super) fn cell_at(index: u16, near: Pos) -> Pos {
    let index = u32::from(index);
    Pos::new(near.x / TILE * TILE + index % TILE, near.y / TILE * TILE + index / TILE % TILE)
}

#[inline]
fn has(rows: &Rows, pos: Pos) -> bool {
    rows[(pos.y % TILE) as usize] >> (pos.x % TILE) & 1 != 0
}

#[derive(Clone, Copy)]
struct Label {
    cost: f64,
    /// The index of the next cell on the way.
    next: u16,
    is_visited: bool,
}

const UNSEEN: Label = Label { cost: f64::INFINITY, next: 0, is_visited: false };

/// Finds the ways to one portal at a time. Cells are counted from the tile's corner.
pub(super) struct WayFinder<'a> {
    tile: &'a Tile,
    /// The cells that are in chambers.
    inside: Rows,
    labels: Box<[Label; CELLS]>,
    /// The indexes of the cells that have a label. The portal's comes first.
    seen: Vec<u16>,
    frontier: Frontier,
}

impl<'a> WayFinder<'a> {
    pub(super) fn new(tile: &'a Tile, inside: Rows) -> Self {
        let (seen, frontier) = Default::default();
        Self { tile, inside, labels: Box::new([UNSEEN; CELLS]), seen, frontier }
    }

    /// Finds the cheapest way to `portal` from each cell of the chambers beside it, and from each portal
    /// of those chambers, by Dijkstra's algorithm.
    pub(super) fn spread(&mut self, portal: Pos) -> Result<()> {
        let Self { tile, inside, labels, seen, frontier } = self;
        seen.drain(..).for_each(|index| labels[usize::from(index)] = UNSEEN);
        frontier.reset(Ties::Earliest);
        labels[usize::from(index_of(portal))].cost = 0.0;
        seen.push(index_of(portal));
        frontier.push(0.0, index_of(portal).into())?;
        let (labels, steps) = (&mut **labels, tile.steps());
        while let Some(index) = frontier.pop()? {
            let index = index as usize % CELLS;
            if mem::replace(&mut labels[index].is_visited, true) {
                continue;
            }
            let (cost, pos) = (labels[index].cost, cell_at(index as u16, portal));
            let free = steps.free.as_ref().map_or(u8::MAX, |free| free.get(pos));
            let entering = tile.costs.get(Tile::index(pos));
            // Which neighbours gain is hard to predict, so they are first compared without branching.
            let (least, possible) =
                (cost + entering * STRAIGHT as f64, steps.all.get(pos) & !outward(pos, TILE));
            let beside = |step: usize| {
                let (dx, dy) = STEPS[step];
                index.wrapping_add_signed((dy * TILE as i32 + dx) as isize) % CELLS
            };
            let gains = |step: usize| u8::from(least < labels[beside(step)].cost) << step;
            let mut further = gains(0) | gains(1) | gains(2) | gains(3);
            if possible >= 16 {
                further |= gains(4) | gains(5) | gains(6) | gains(7);
            }
            for step in ones((possible & further).into()).map(|step| step as usize % 8) {
                let (before, label) = (beside(step) as u16, &mut labels[beside(step)]);
                let length = if step < 4 { STRAIGHT } else { DIAGONAL } as f64;
                let is_free = free >> step & 1 != 0;
                let cost =
                    cost + if is_free { entering * length } else { tile.cost_into(pos, step) };
                if cost < label.cost {
                    if label.cost.is_infinite() {
                        seen.push(before);
                    }
                    *label = Label { cost, next: index as u16, is_visited: false };
                    if has(inside, cell_at(before, portal)) {
                        frontier.push(cost, before.into())?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Lists the portals that need a shortcut to `portal`. Call [`spread`](Self::spread) first.
    pub(super) fn starts(&self, portal: Pos) -> impl Iterator<Item = Pos> {
        let reached = self.seen[1..].iter().map(move |&index| cell_at(index, portal));
        reached.filter(move |&pos| !has(&self.inside, pos) && self.is_needed(pos, portal))
    }

    /// Lists the indexes of the cells after `start` on its way to `portal`.
    pub(super) fn way(&self, start: Pos, portal: Pos) -> impl Iterator<Item = u16> {
        let next = move |&index: &u16| {
            (index != index_of(portal)).then(|| self.labels[usize::from(index)].next)
        };
        iter::successors(Some(index_of(start)), next).skip(1)
    }

    pub(super) fn cost_from(&self, pos: Pos) -> f64 {
        self.labels[usize::from(index_of(pos))].cost
    }

    /// A shortcut is not needed if it is as cheap to step to a neighbouring portal and go on from there.
    fn is_needed(&self, start: Pos, portal: Pos) -> bool {
        let cost = self.cost_from(start);
        !self.tile.neighbours(start).any(|(step, by)| {
            let (back, rest) = ((step + 2) % 4 + step / 4 * 4, self.cost_from(by));
            by != portal
                && !has(&self.inside, by)
                && rest < cost
                && rest + self.tile.cost_into(by, back) <= cost
        })
    }
}
