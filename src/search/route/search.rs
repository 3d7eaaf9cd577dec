//! One search for a route, which chooses its algorithm as it goes and can stop at any point.
//!
//! It starts by jumping, and changes to A* if the ground is uneven. Each time that its effort has
//! grown fourfold, it *reviews* its course:
//!
//! 1. It explores the rooms of both ends for a while, in case one is sealed in.
//! 2. If A* has run for long enough, that starts again with shortcuts and with any landmarks.
//! 3. If the least cost of a step is not known yet, it tries to find that out.

use alloc::vec::Vec;
use core::iter;
use core::task::Poll;

use super::goal::Places;
use super::routing::{Routing, are_few};
use super::{Progress, Route};
use crate::error::Result;
use crate::geometry::{Pos, Position, Rect, Side};
use crate::memory;
use crate::search::allowance::Allowance;
use crate::search::ground::Ground;
use crate::search::landmarks::Upkeep;
use crate::search::landmarks::bound::Bound;
use crate::search::prepared::{MAKE_EFFORT, Query};

/// The effort after which the first review comes.
const FIRST_REVIEW: u64 = 512;
/// A search with less effort than this would not repay the cost of finding shortcuts.
const FIRST_SHORTCUT: u64 = 4 * FIRST_REVIEW;
/// After this much effort has not shown that there is no route, a search is refused if the cells of any
/// route would pass the memory limit.
const LAST_CHANCE: u64 = 256 * FIRST_REVIEW;
/// A goal of more parts than this is searched for with no shortcuts.
const MANY_GOALS: usize = 4096;
/// A search that may have to stop looks at its total effort after this much of its own. Preparing tiles
/// can take far more than the search itself.
const SLICE: u64 = 16;

/// What a search does next.
#[derive(Clone, Copy)]
enum Phase {
    /// It looks whether the answer is plain from the start.
    Check,
    /// It starts its algorithm from the beginning.
    Restart,
    Run,
    /// It explores the room of this end until the effort reaches `until`. The start is end 0, and the
    /// cells of the goals follow.
    Explore {
        end: usize,
        until: u64,
    },
    /// It takes the rest of a review's decisions.
    Decide,
    /// It works on the landmarks, until the effort reaches `most` at the latest.
    Landmarks {
        most: u64,
    },
    /// It has ended, and has found a route or not.
    End {
        is_found: bool,
    },
}

pub(in crate::search) struct Search {
    from: Pos,
    places: Places,
    /// The cells at which a route can first enter those places.
    goals: Vec<Rect>,
    phase: Phase,
    budget: u64,
    memory_limit: usize,
    allowance: Allowance,
    /// The allowance for exploring rooms and for landmarks, which the route itself does not need.
    extra: Allowance,
    is_connected: Option<bool>,
    is_jumping: bool,
    takes_shortcuts: bool,
    bound: Option<Bound>,
    /// The algorithm's own effort at which the next review comes.
    next_review: u64,
}

impl Search {
    pub(in crate::search) fn new(
        from: Pos,
        places: Places,
        budget: u64,
        memory_limit: usize,
    ) -> Result<Self> {
        Ok(Self {
            from,
            goals: entrances(&places.rects, from)?,
            places,
            phase: Phase::Check,
            budget,
            memory_limit,
            allowance: Allowance::new(budget, memory_limit),
            extra: Allowance::new(u64::MAX, memory_limit / 4),
            is_connected: None,
            is_jumping: true,
            takes_shortcuts: false,
            bound: None,
            next_review: FIRST_REVIEW,
        })
    }

    /// Goes on for about this much effort. `routing` must have begun on this ground, and have served no
    /// other query since. After an error or an answer, this must not be called again.
    pub(in crate::search) fn resume<P: Position>(
        &mut self,
        ground: &Ground<'_>,
        routing: &mut Routing,
        effort: u64,
    ) -> Result<Poll<Option<Route<P>>>> {
        let progress =
            self.advance(ground, routing, routing.prepared.effort.saturating_add(effort));
        if self.takes_shortcuts && !matches!(progress, Ok(Poll::Pending)) {
            routing.best_first.drop_landmarks();
            let (effort, had_bound) = (routing.best_first.effort, self.bound.take().is_some());
            routing
                .landmarks
                .with(|landmarks| landmarks.note_search(ground.area, effort, had_bound));
        }
        let Poll::Ready(true) = progress? else {
            return Ok(if matches!(self.phase, Phase::End { .. }) {
                Poll::Ready(None)
            } else {
                Poll::Pending
            });
        };
        let Routing { prepared, jumper, best_first, .. } = routing;
        let query = &mut Query { ground, prepared, allowance: &mut self.allowance };
        let cells =
            if self.is_jumping { jumper.cells()? } else { best_first.cells(query, self.from)? };
        let reached = self.places.index_at(cells.last().copied().unwrap_or(self.from));
        Route::new(query, cells, reached).map(|route| Poll::Ready(Some(route)))
    }

    /// Works until the effort reaches `deadline`. Returns whether a route was found, if the search ended.
    fn advance(
        &mut self,
        ground: &Ground<'_>,
        routing: &mut Routing,
        deadline: u64,
    ) -> Result<Poll<bool>> {
        loop {
            self.phase = match self.phase {
                _ if self.is_connected == Some(false) => Phase::End { is_found: false },
                Phase::Check => {
                    let Routing { prepared, .. } = routing;
                    let query = &mut Query { ground, prepared, allowance: &mut self.allowance };
                    self.is_connected = match query.tile(self.from)?.is_open(self.from) {
                        true => routing.is_connected(self.from, &self.goals),
                        false => Some(false),
                    };
                    Phase::Restart
                }
                Phase::Restart => self.restart(ground, routing)?,
                Phase::Run => self.run(ground, routing, deadline != u64::MAX)?,
                Phase::Explore { end, until } => {
                    self.explore(ground, routing, end, until, deadline)?
                }
                Phase::Decide => self.decide(ground, routing)?,
                Phase::Landmarks { most } => {
                    let Routing { prepared, landmarks, .. } = routing;
                    let query = &mut Query { ground, prepared, allowance: &mut self.extra };
                    // Every call must get somewhere, however little effort it is given.
                    let (until, memory) =
                        (deadline.max(query.prepared.effort + 1), self.memory_limit / 4);
                    match landmarks
                        .with(|it| it.maintain(query, self.from, [until, most], memory))?
                    {
                        Upkeep::Paused => self.phase,
                        Upkeep::Done(bound) => {
                            self.bound = bound;
                            Phase::Restart
                        }
                    }
                }
                end @ Phase::End { .. } => end,
            };
            match self.phase {
                Phase::End { is_found } => return Ok(Poll::Ready(is_found)),
                _ if routing.prepared.effort >= deadline => return Ok(Poll::Pending),
                _ => {}
            }
        }
    }

    fn restart(&mut self, ground: &Ground<'_>, routing: &mut Routing) -> Result<Phase> {
        let (movement, least) = (ground.rule.movement, routing.least.unwrap_or(0.0));
        self.is_jumping &= least > 0.0;
        if self.is_jumping {
            routing.jumper.reset(movement, &self.goals, self.from, least)?;
        } else {
            routing.best_first.reset(movement, &self.goals, Some(self.from), least)?;
            if self.takes_shortcuts {
                routing.best_first.allow_shortcuts(&self.goals, self.bound.clone());
            }
        }
        Ok(Phase::Run)
    }

    fn run(
        &mut self,
        ground: &Ground<'_>,
        routing: &mut Routing,
        in_slices: bool,
    ) -> Result<Phase> {
        let effort = |routing: &Routing| match self.is_jumping {
            true => routing.jumper.effort,
            false => routing.best_first.effort,
        };
        let before = effort(routing);
        let until = if in_slices { self.next_review.min(before + SLICE) } else { self.next_review };
        let query =
            &mut Query { ground, prepared: &mut routing.prepared, allowance: &mut self.allowance };
        let progress = match self.is_jumping {
            true => routing.jumper.run(query, until)?,
            false => routing.best_first.run(query, until)?,
        };
        let after = effort(routing);
        routing.prepared.effort += after - before;
        Ok(match progress {
            Progress::Found => Phase::End { is_found: true },
            Progress::Exhausted => Phase::End { is_found: false },
            Progress::Uneven => {
                self.is_jumping = false;
                Phase::Restart
            }
            Progress::Paused if after < self.next_review => Phase::Run,
            // If the start is sealed in, searching from the goal could cover all the world.
            Progress::Paused if self.is_connected.is_none() => self.exploring(routing, 0),
            Progress::Paused => Phase::Decide,
        })
    }

    fn exploring(&self, routing: &Routing, end: usize) -> Phase {
        Phase::Explore {
            end,
            until: routing.prepared.effort + self.next_review / 8 + 8 * MAKE_EFFORT,
        }
    }

    /// Explores the room of one end. That may read further than the route needs to, so an error only
    /// leaves the question open.
    fn explore(
        &mut self,
        ground: &Ground<'_>,
        routing: &mut Routing,
        end: usize,
        until: u64,
        deadline: u64,
    ) -> Result<Phase> {
        let goals = if are_few(&self.goals) { &self.goals[..] } else { &[] };
        let mut ends = iter::once(self.from).chain(goals.iter().flat_map(|goal| goal.positions()));
        let Some(pos) = ends.nth(end) else { return Ok(Phase::Decide) };
        let effort = until.min(deadline).saturating_sub(routing.prepared.effort).max(1);
        let query =
            &mut Query { ground, prepared: &mut routing.prepared, allowance: &mut self.extra };
        let room = match routing.rooms.find(query, pos, effort) {
            Err(error) => Err(error.unless_interrupted()?),
            found => found,
        };
        let is_settled = matches!(room, Ok(Some(_))) || routing.is_obstacle(pos);
        if room.is_ok() && !is_settled && routing.prepared.effort < until {
            return Ok(self.phase);
        }
        self.is_connected = routing.is_connected(self.from, &self.goals);
        Ok(match self.is_connected {
            None if is_settled || end == 0 => self.exploring(routing, end + 1),
            _ => Phase::Decide,
        })
    }

    fn decide(&mut self, ground: &Ground<'_>, routing: &mut Routing) -> Result<Phase> {
        let (effort, mut next) = (self.next_review, Phase::Run);
        self.next_review = effort.saturating_mul(4);
        if effort >= LAST_CHANCE {
            self.allowance.check_with(least_route_bytes(self.from, &self.goals))?;
        }
        if !self.is_jumping
            && !self.takes_shortcuts
            && effort >= FIRST_SHORTCUT
            && self.goals.len() <= MANY_GOALS
        {
            self.takes_shortcuts = true;
            // The budget is not charged twice for the same cells.
            self.allowance.visited -= routing.best_first.effort;
            next = Phase::Landmarks { most: routing.prepared.effort.saturating_add(self.budget) };
        }
        // Until the least cost is known, the search spreads evenly in all directions.
        if routing.least.is_none() {
            routing.least = ground.least_cost(effort / 128)?;
            self.is_jumping = routing.least.is_some_and(|least| least > 0.0);
            if self.is_jumping && matches!(next, Phase::Run) {
                next = Phase::Restart;
            }
        }
        Ok(next)
    }
}

/// The memory of the cells of the shortest route that there could be.
fn least_route_bytes(from: Pos, goals: &[Rect]) -> usize {
    let gap = |at: u32, start: u32, len: u32| at.abs_diff(at.clamp(start, start + (len - 1)));
    let steps = |goal: &Rect| gap(from.x, goal.x, goal.width).max(gap(from.y, goal.y, goal.height));
    (goals.iter().map(steps).min().unwrap_or(0) as usize).saturating_mul(size_of::<Pos>())
}

/// The cells of the goals at which a route from `from` can first enter them.
fn entrances(places: &[Rect], from: Pos) -> Result<Vec<Rect>> {
    if places.iter().any(|goal| goal.contains(from)) {
        return Ok(alloc::vec![from.into()]);
    }
    let mut goals = memory::collect(places.iter().copied())?;
    for i in 0..goals.len() {
        if goals[i].width.min(goals[i].height) > 2 {
            let [first, others @ ..] = Side::ALL.map(|side| goals[i].edge(side));
            goals[i] = first;
            memory::extend(&mut goals, &others)?;
        }
    }
    Ok(goals)
}
