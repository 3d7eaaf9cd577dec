//! A*, and with no target Dijkstra's algorithm, spreading backwards from the goals.

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;

use super::ground::Ground;
use super::meter::Meter;
use super::movement::{DIAGONAL, STEPS, STRAIGHT};
use crate::error::Result;
use crate::geometry::Pos;
use crate::kernel::bits::ones;
use crate::memory;
use crate::memory::tile_map::TileMap;

const SIDE: u32 = 16;
const CELLS: usize = (SIDE * SIDE) as usize;
const UNSEEN: u64 = u64::MAX;

/// How a search that can be taken up again came to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Found,
    Exhausted,
    Paused,
    /// Jumping met a wall or a dearer terrain, which it cannot account for.
    Uneven,
}

/// The nodes still to be visited, each with an estimate of the whole route through it.
#[derive(Clone, Debug, Default)]
pub(super) struct Frontier(BinaryHeap<Reverse<u128>>);

impl Frontier {
    /// Among equal estimates, the node with the least to go comes first.
    #[inline]
    pub(super) fn push(&mut self, cost: u64, to_go: u64, node: u32) -> Result<()> {
        self.0.try_reserve(1).map_err(|_| memory::out_of_memory::<u128>(self.0.len() as u64))?;
        let tie = (to_go >> 18).min(u32::MAX.into());
        self.0.push(Reverse(
            u128::from(cost + to_go) << 64 | u128::from(tie << 32 | u64::from(node)),
        ));
        Ok(())
    }

    /// The best estimate, and its node.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<(u64, u32)> {
        self.0.pop().map(|Reverse(key)| ((key >> 64) as u64, key as u32))
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.len() * size_of::<u128>()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}

/// For each cell that was seen, the cost from there to a goal, above three bits for the step that
/// the search took to get there.
#[derive(Clone, Debug, Default)]
pub(super) struct Field(TileMap<[u64; CELLS], SIDE>);

impl Field {
    #[inline]
    fn place(pos: Pos) -> usize {
        (pos.y % SIDE * SIDE + pos.x % SIDE) as usize
    }

    fn get(&self, pos: Pos) -> Option<u64> {
        Some(self.0.items[self.0.find(pos)?][Self::place(pos)]).filter(|&packed| packed != UNSEEN)
    }

    pub(super) fn cost(&self, pos: Pos) -> Option<u64> {
        self.get(pos).map(|packed| packed >> 3)
    }

    /// The next cell on the way to a goal, unless this is one.
    pub(super) fn next(&self, pos: Pos) -> Option<Pos> {
        let (dx, dy) = STEPS[self.get(pos).filter(|packed| packed >> 3 > 0)? as usize % 8];
        Some(pos.shifted(-dx, -dy))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct BestFirst {
    pub(super) field: Field,
    frontier: Frontier,
    /// The cell to steer for, and the least that a step can cost.
    target: Option<(Pos, u64)>,
}

impl BestFirst {
    pub(super) fn reset(&mut self, ground: &Ground<'_>, target: Option<Pos>) {
        self.field.0.clear();
        self.frontier.clear();
        self.target = target.map(|pos| (pos, ground.movement.least_cost().into()));
    }

    pub(super) fn add_goal(
        &mut self,
        ground: &Ground<'_>,
        goal: Pos,
        meter: &mut Meter,
    ) -> Result<()> {
        if ground.is_open(goal) { self.offer(ground, goal, 0, 0, meter) } else { Ok(()) }
    }

    /// Pauses once the meter has counted `until` cells.
    pub(super) fn run(
        &mut self,
        ground: &Ground<'_>,
        until: u64,
        meter: &mut Meter,
    ) -> Result<Progress> {
        while meter.visited < until {
            let Some((estimate, node)) = self.frontier.pop() else {
                return Ok(Progress::Exhausted);
            };
            let (tile, place) = (node as usize / CELLS, node % CELLS as u32);
            let corner = self.field.0.corners[tile];
            let pos = Pos::new(corner.x + place % SIDE, corner.y + place / SIDE);
            let cost = self.field.0.items[tile][place as usize] >> 3;
            if cost + self.to_go(ground, pos) < estimate {
                continue; // A better way here was found later.
            }
            meter.visit(1)?;
            if self.target.is_some_and(|(target, _)| target == pos) {
                return Ok(Progress::Found);
            }
            // Going backwards, it is this cell that each step enters.
            let entering = u64::from(ground.cost(pos));
            for step in ones(ground.steps(pos).into()) {
                let (dx, dy) = STEPS[step as usize];
                let length = if step < 4 { STRAIGHT } else { DIAGONAL };
                self.offer(ground, pos.shifted(dx, dy), cost + entering * length, step, meter)?;
            }
            meter.check_with(self.frontier.bytes())?;
        }
        Ok(Progress::Paused)
    }

    #[inline]
    fn offer(
        &mut self,
        ground: &Ground<'_>,
        pos: Pos,
        cost: u64,
        step: u32,
        meter: &mut Meter,
    ) -> Result<()> {
        let tiles = self.field.0.items.len();
        let tile = self.field.0.find_or_make(pos, |_| {
            // Nodes are numbered in 32 bits, which also keeps costs within 61.
            u32::try_from((tiles as u64 + 1) * CELLS as u64)
                .map_err(|_| memory::out_of_memory::<u64>(1 << 32))?;
            meter.allocate(TileMap::<[u64; CELLS], SIDE>::BYTES as u64).map(|()| [UNSEEN; CELLS])
        })?;
        let packed = &mut self.field.0.items[tile][Field::place(pos)];
        if cost < *packed >> 3 {
            *packed = cost << 3 | u64::from(step);
            self.frontier.push(
                cost,
                self.to_go(ground, pos),
                (tile * CELLS + Field::place(pos)) as u32,
            )?;
        }
        Ok(())
    }

    #[inline]
    fn to_go(&self, ground: &Ground<'_>, pos: Pos) -> u64 {
        self.target.map_or(0, |(target, least)| {
            least * ground.movement.span(pos.x.abs_diff(target.x), pos.y.abs_diff(target.y))
        })
    }
}
