//! Finding the cheapest ways through the chambers of one tile.

use alloc::vec;
use alloc::vec::Vec;
use core::{iter, mem};

use super::tile::Tile;
use crate::error::Result;
use crate::geometry::Pos;
use crate::kernel::LANES;
use crate::search::frontier::{Frontier, Ties};
use crate::search::ground::masks::Rows;
use crate::search::rules::movement::{DIAGONAL, STRAIGHT};
use crate::search::source::TILE;

/// A cell's number in its tile, in reading order.
#[inline]
pub(super) fn place_of(pos: Pos) -> u16 {
    (pos.y % TILE * TILE + pos.x % TILE) as u16
}

/// The cell with that number, in the tile that holds `near`.
#[inline]
pub(super) fn at_place(place: u16, near: Pos) -> Pos {
    let place = u32::from(place);
    Pos::new(near.x / TILE * TILE + place % TILE, near.y / TILE * TILE + place / TILE % TILE)
}

#[inline]
fn has(rows: &Rows, pos: Pos) -> bool {
    rows[(pos.y % TILE) as usize] >> (pos.x % TILE) & 1 != 0
}

#[derive(Clone, Copy)]
struct Label {
    cost: f64,
    /// The place of the next cell on the way.
    next: u16,
    is_visited: bool,
}

const UNSEEN: Label = Label { cost: f64::INFINITY, next: 0, is_visited: false };

/// Finds the ways to one gate at a time. Cells are counted from the tile's corner.
pub(super) struct Scout<'a> {
    tile: &'a Tile,
    /// The cells that are in chambers.
    inside: Rows,
    labels: Vec<Label>,
    /// The places that have a label, the gate's first.
    seen: Vec<u16>,
    frontier: Frontier,
}

impl<'a> Scout<'a> {
    pub(super) fn new(tile: &'a Tile, inside: Rows) -> Self {
        let (seen, frontier) = Default::default();
        Self { tile, inside, labels: vec![UNSEEN; LANES * LANES], seen, frontier }
    }

    /// Spreads backwards from a gate through the chambers beside it.
    pub(super) fn spread(&mut self, gate: Pos) -> Result<()> {
        let Self { tile, inside, labels, seen, frontier } = self;
        seen.drain(..).for_each(|place| labels[usize::from(place)] = UNSEEN);
        frontier.reset(Ties::Earliest);
        labels[usize::from(place_of(gate))].cost = 0.0;
        seen.push(place_of(gate));
        frontier.push(0.0, place_of(gate).into())?;
        while let Some(place) = frontier.pop()? {
            if mem::replace(&mut labels[place as usize].is_visited, true) {
                continue;
            }
            let (cost, pos) = (labels[place as usize].cost, at_place(place as u16, gate));
            let free = tile.steps().free.as_ref().map_or(u8::MAX, |free| free.get(pos));
            let entering = tile.costs.get(Tile::index(pos));
            for (step, before) in tile.neighbours(pos) {
                let label = &mut labels[usize::from(place_of(before))];
                let length = if step < 4 { STRAIGHT } else { DIAGONAL } as f64;
                let is_free = free >> step & 1 != 0;
                let cost =
                    cost + if is_free { entering * length } else { tile.cost_into(pos, step) };
                if cost < label.cost {
                    if label.cost.is_infinite() {
                        seen.push(place_of(before));
                    }
                    *label = Label { cost, next: place as u16, is_visited: false };
                    if has(inside, before) {
                        frontier.push(cost, place_of(before).into())?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The gates from which the last spread found a way that is needed.
    pub(super) fn starts(&self, gate: Pos) -> impl Iterator<Item = Pos> {
        let reached = self.seen[1..].iter().map(move |&place| at_place(place, gate));
        reached.filter(move |&pos| !has(&self.inside, pos) && self.is_needed(pos, gate))
    }

    /// The places on the way from `start`, after that one.
    pub(super) fn way(&self, start: Pos, gate: Pos) -> impl Iterator<Item = u16> {
        let next = move |&place: &u16| {
            (place != place_of(gate)).then(|| self.labels[usize::from(place)].next)
        };
        iter::successors(Some(place_of(start)), next).skip(1)
    }

    pub(super) fn cost_from(&self, pos: Pos) -> f64 {
        self.labels[usize::from(place_of(pos))].cost
    }

    /// A way is not needed if going by a nearer gate beside its start is as good.
    fn is_needed(&self, start: Pos, gate: Pos) -> bool {
        let cost = self.cost_from(start);
        !self.tile.neighbours(start).any(|(step, by)| {
            let (back, rest) = ((step + 2) % 4 + step / 4 * 4, self.cost_from(by));
            by != gate
                && !has(&self.inside, by)
                && rest < cost
                && rest + self.tile.cost_into(by, back) <= cost
        })
    }
}
