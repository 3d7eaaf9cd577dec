//! A*, and with no target Dijkstra's algorithm, spreading backwards from the goals.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Progress;
use super::field::{CELLS, Field, GOAL, SHORTCUT, SIDE, VISITED};
use super::goal::Seeds;
use crate::error::Result;
use crate::geometry::{Pos, Rect};
use crate::kernel::bits::ones;
use crate::memory;
use crate::search::frontier::{Frontier, Ties};
use crate::search::prepared::Survey;
use crate::search::prepared::shortcuts::{Scout, at_place, place_of};
use crate::search::prepared::steps::outward;
use crate::search::prepared::tile::Tile;
use crate::search::rules::movement::{DIAGONAL, Movement, STEPS, STRAIGHT};
use crate::search::source::TILE;

/// The frontier's memory is measured after this many cells.
const BATCH: u64 = 1024;
/// A search takes shortcuts after this many cells. A shorter one would not repay the cost of finding them.
const FIRST_SHORTCUT: u64 = 2048;

#[derive(Clone, Debug, Default)]
pub(crate) struct BestFirst {
    pub(crate) field: Field,
    frontier: Frontier,
    seeds: Seeds,
    aim: Aim,
    scout: Scout,
    /// The start and cost of each shortcut to the cell that is being visited.
    shortcuts: Vec<(u16, f64)>,
    /// The cells visited since the last reset.
    pub(crate) effort: u64,
}

/// What the search steers by.
#[derive(Clone, Copy, Debug, Default)]
struct Aim {
    target: Option<Pos>,
    /// The least that a straight step can cost.
    least: f64,
    movement: Movement,
}

impl Aim {
    #[inline(always)]
    fn across(self, dx: u32, dy: u32) -> f64 {
        self.least * self.movement.span(dx, dy) as i64 as f64
    }

    #[inline(always)]
    fn to_go(self, pos: Pos) -> f64 {
        let target = self.target.unwrap_or_default();
        self.across(pos.x.abs_diff(target.x), pos.y.abs_diff(target.y))
    }
}

impl BestFirst {
    /// `least` is a cost that no straight step is below. It is 0 if there is no target.
    pub(crate) fn reset(
        &mut self,
        movement: Movement,
        goals: &[Rect],
        target: Option<Pos>,
        least: f64,
    ) -> Result<()> {
        self.field.0.clear();
        self.frontier.reset(if least > 0.0 { Ties::Latest } else { Ties::Earliest });
        self.seeds.clear();
        let aim = Aim { target, least, movement };
        (self.aim, self.effort) = (aim, 0);
        goals.iter().try_for_each(|&goal| {
            self.seeds.add(goal, target.unwrap_or_default(), &mut self.frontier, |dx, dy| {
                aim.across(dx, dy)
            })
        })
    }

    /// Pauses once its effort has reached `until`.
    pub(crate) fn run(&mut self, survey: &mut Survey<'_>, until: u64) -> Result<Progress> {
        if self.aim.movement.diagonal {
            self.run_in::<8>(survey, until)
        } else {
            self.run_in::<4>(survey, until)
        }
    }

    fn run_in<const DIRECTIONS: usize>(
        &mut self,
        survey: &mut Survey<'_>,
        until: u64,
    ) -> Result<Progress> {
        while self.effort < until {
            let Some(node) = self.frontier.pop()? else { return Ok(Progress::Exhausted) };
            if node & Seeds::MARK != 0 {
                self.seed(survey, node)?;
                continue;
            }
            let (number, place) = (node as usize / CELLS, node as usize % CELLS);
            let (patch, corner) = (&mut self.field.0.items[number], self.field.0.corners[number]);
            if patch.trails[place] & VISITED != 0 {
                continue;
            }
            patch.trails[place] |= VISITED;
            survey.meter.visit(1)?;
            self.effort += 1;
            if self.effort.is_multiple_of(BATCH) {
                survey.meter.check_with(self.frontier.bytes() + self.seeds.bytes())?;
            }
            let pos = Pos::new(corner.x + place as u32 % SIDE, corner.y + place as u32 / SIDE);
            if self.aim.target == Some(pos) {
                return Ok(Progress::Found);
            }
            let (cost, tile) = (patch.costs[place], patch.tile);
            // The target may be inside a chamber, so in its tile every cell is looked at.
            let is_far = |target: Pos| (target.x ^ pos.x) | (target.y ^ pos.y) >= TILE;
            let may_cut = self.effort > FIRST_SHORTCUT && self.aim.target.is_some_and(is_far);
            let steps = if may_cut && self.take_shortcuts(survey, tile, pos, cost)? {
                let outward = outward(pos, TILE);
                if outward == 0 {
                    0
                } else {
                    survey.prepared.tiles.items[tile].steps().all.get(pos) & outward
                }
            } else {
                self.take_plain_steps::<DIRECTIONS>(
                    &survey.prepared.tiles.items[tile],
                    number,
                    pos,
                )?
            };
            for step in ones(steps.into()).map(|step| step as usize % DIRECTIONS) {
                let cost = cost + survey.prepared.tiles.items[tile].cost_into(pos, step);
                self.offer(survey, pos.shifted(STEPS[step].0, STEPS[step].1), cost, step as u16)?;
            }
        }
        Ok(Progress::Paused)
    }

    /// Takes the steps that stay in the patch and cross no edge with a cost. Returns the others.
    #[inline(always)]
    fn take_plain_steps<const DIRECTIONS: usize>(
        &mut self,
        tile: &Tile,
        number: usize,
        pos: Pos,
    ) -> Result<u8> {
        let (patch, place, steps) =
            (&mut self.field.0.items[number], Field::place(pos), tile.steps());
        let all = steps.all.get(pos);
        let plain = steps.free.as_ref().map_or(all, |free| free.get(pos)) & !outward(pos, SIDE);
        // Going backwards, it is this cell that each step enters.
        let entering = tile.costs.get(Tile::index(pos));
        let costs =
            [STRAIGHT, DIAGONAL].map(|length| patch.costs[place] + entering * length as f64);
        let beside = |step: usize| {
            place.wrapping_add_signed((STEPS[step].1 * SIDE as i32 + STEPS[step].0) as isize)
                % CELLS
        };
        // Which neighbours gain is hard to predict, so they are all compared without branching.
        let gains = (0..DIRECTIONS).fold(0, |gains, step| {
            gains | u8::from(costs[step / 4] < patch.costs[beside(step)]) << step
        });
        for step in ones((gains & plain).into()).map(|step| step as usize % DIRECTIONS) {
            let (next, cost, (dx, dy)) = (beside(step), costs[step / 4], STEPS[step]);
            (patch.costs[next], patch.trails[next]) = (cost, step as u16);
            self.frontier
                .push(cost + self.aim.to_go(pos.shifted(dx, dy)), (number * CELLS + next) as u32)?;
        }
        Ok(all & !plain)
    }

    /// Returns whether `pos` has shortcuts, which then stand for all its steps within the tile.
    #[inline(always)]
    fn take_shortcuts(
        &mut self,
        survey: &mut Survey<'_>,
        tile: usize,
        pos: Pos,
        cost: f64,
    ) -> Result<bool> {
        let (tile, meter) = (&survey.prepared.tiles.items[tile], &mut *survey.meter);
        let mut on_new = |bytes| {
            survey.prepared.bytes += bytes;
            meter.allocate(bytes as u64)
        };
        let chambers = tile.chambers(&mut on_new)?;
        let Some(shortcuts) = chambers.shortcuts(pos) else { return Ok(false) };
        let shortcuts = shortcuts.get_or_try_init(|| {
            let found = self.scout.shortcuts(tile, chambers, pos)?;
            on_new(found.bytes()).map(|()| Box::new(found))
        })?;
        self.shortcuts.clear();
        self.shortcuts.extend(shortcuts.list.iter().map(|shortcut| (shortcut.from, shortcut.cost)));
        for i in 0..self.shortcuts.len() {
            let (from, more) = self.shortcuts[i];
            self.offer(survey, at_place(from, pos), cost + more, SHORTCUT | place_of(pos))?;
        }
        Ok(true)
    }

    /// Every cell from `from`, which the search has found, to a goal.
    pub(crate) fn cells(&self, survey: &mut Survey<'_>, from: Pos) -> Result<Vec<Pos>> {
        let (mut cells, mut pos) = (alloc::vec![from], from);
        while let Some((_, trail)) = self.field.get(pos).filter(|&(_, trail)| trail != GOAL) {
            if let Some(next) = self.field.next(pos) {
                memory::push(&mut cells, next)?;
                pos = next;
            } else {
                let gate = at_place(trail & !SHORTCUT, pos);
                let shortcuts = survey
                    .tile(pos)?
                    .chambers(|_| Ok(()))?
                    .shortcuts(gate)
                    .and_then(|kept| kept.get());
                shortcuts
                    .into_iter()
                    .flat_map(|all| all.way(pos))
                    .try_for_each(|cell| memory::push(&mut cells, cell))?;
                pos = gate;
            }
        }
        Ok(cells)
    }

    #[cold]
    fn seed(&mut self, survey: &mut Survey<'_>, node: u32) -> Result<()> {
        let (aim, start) = (self.aim, self.aim.target.unwrap_or_default());
        match self.seeds.take(node, start, &mut self.frontier, |dx, dy| aim.across(dx, dy))? {
            Some(goal) if survey.tile(goal)?.is_open(goal) => self.offer(survey, goal, 0.0, GOAL),
            Some(_) => Ok(()),
            None => survey.meter.check_with(self.seeds.bytes()),
        }
    }

    #[inline(always)]
    fn offer(&mut self, survey: &mut Survey<'_>, pos: Pos, cost: f64, trail: u16) -> Result<()> {
        let (number, place) = (self.field.patch(survey, pos)?, Field::place(pos));
        let patch = &mut self.field.0.items[number];
        if cost < patch.costs[place] || trail == GOAL {
            (patch.costs[place], patch.trails[place]) = (cost, trail);
            self.frontier.push(cost + self.aim.to_go(pos), (number * CELLS + place) as u32)?;
        }
        Ok(())
    }
}
