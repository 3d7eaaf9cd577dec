//! Routes.

use std::ffi::c_char;
use std::sync::Mutex;

use bytegrid::search::{Feature, Goal, Movement, Rules, WorldSearcher};
use bytegrid::world::View;
use bytegrid::{Point, Terrain};

use crate::args::{self, Growable, array, required, texts};
use crate::geometry::{bytegrid_area, bytegrid_point, optional_area};
use crate::outputs::{free_handle, give_handle, give_if_wanted, give_list, output};
use crate::status::{BYTEGRID_ERROR_STATE, Failure, Result, bytegrid_status};
use crate::view::{bytegrid_view, reading, with_view};

/// Finds routes under one set of rules, and keeps what it learns about tiles that do not change. Calls on
/// one searcher take turns, so give each thread its own.
pub struct bytegrid_searcher {
    searcher: Mutex<WorldSearcher>,
    next_to: bool,
}

/// Where a route may go, and what it costs. Zero or NULL gives each field its default.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bytegrid_rules {
    /// The sizeof this struct.
    pub size: usize,
    /// Whether to step in eight directions, without cutting corners.
    pub diagonal: bool,
    /// Whether blocks may be crossed.
    pub through_blocks: bool,
    /// Whether to end beside a goal, or beside the block that covers it.
    pub next_to: bool,
    /// The side of the square that moves: 1 by default.
    pub width: u32,
    /// Four costs, one for each terrain, where 0 bars it. By default only grass can be entered.
    pub terrain: *const u8,
    /// Where not to go. Each is a layer that is not zero there, a flag's name, or a test such as "heat>65".
    pub avoid: *const *const c_char,
    /// The length of `avoid`.
    pub avoid_count: usize,
    /// The layers whose values are the cost of a step.
    pub cost: *const *const c_char,
    /// The length of `cost`.
    pub cost_count: usize,
    /// The area that routes stay in.
    pub area: *const bytegrid_area,
    /// The most cells that one search may visit before it returns BYTEGRID_ERROR_LIMIT.
    pub budget: u64,
}

unsafe impl Growable for bytegrid_rules {}

/// Makes a searcher. `rules` is optional, and the names in it are looked up in `view`. The searcher serves
/// later views too. Free it with bytegrid_searcher_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_searcher_new(
    view: *const bytegrid_view,
    rules: *const bytegrid_rules,
    searcher: *mut *mut bytegrid_searcher,
) -> bytegrid_status {
    give_handle(searcher, "searcher", || {
        let given = args::options(rules, "rules")?;
        let mut searcher = WorldSearcher::new(with_view(view, |view| rules_of(view, &given))?);
        searcher.set_area(optional_area(given.area)?);
        searcher.set_budget((given.budget > 0).then_some(given.budget));
        Ok(bytegrid_searcher { searcher: Mutex::new(searcher), next_to: given.next_to })
    })
}

/// Finds the cheapest route from `start` to any of the goals. If there is none, it returns BYTEGRID_NONE.
///
/// The route's cells, with both ends, go to `cells`, which has room for `capacity`. `count` gets how many
/// there are, also with BYTEGRID_ERROR_SHORT_BUFFER. `cost` is optional. So is `reached`, which gets the index
/// of the goal that the route came to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_route(
    searcher: *mut bytegrid_searcher,
    view: *const bytegrid_view,
    start: bytegrid_point,
    goals: *const bytegrid_point,
    goal_count: usize,
    cells: *mut bytegrid_point,
    capacity: usize,
    count: *mut usize,
    cost: *mut f64,
    reached: *mut usize,
) -> bytegrid_status {
    reading(view, |view| {
        let (handle, count) = (required(searcher, "searcher")?, output(count, "count")?);
        count.write(0);
        let goals = array(goals, goal_count, "goals")?.iter().map(|&goal| Point::from(goal));
        let goal = if handle.next_to { Goal::next_to_any(goals) } else { Goal::any(goals) };
        let broken =
            |_| Failure::new(BYTEGRID_ERROR_STATE, "the searcher panicked: make a new one");
        let route = handle.searcher.lock().map_err(broken)?.route(view, start, goal)?;
        let route = route.ok_or_else(Failure::none)?;
        give_if_wanted(cost, route.cost);
        give_if_wanted(reached, route.reached);
        give_list(route.cells.into_iter().map(Into::into), (cells, capacity, "cells"), count)
    })
}

/// Frees a searcher. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_searcher_free(searcher: *mut bytegrid_searcher) {
    free_handle(searcher);
}

unsafe fn rules_of(view: &View, given: &bytegrid_rules) -> Result<Rules> {
    let mut movement =
        Movement::new().diagonal(given.diagonal).through_blocks(given.through_blocks);
    let costs = given.terrain.cast::<[u8; 4]>().as_ref();
    for (terrain, &cost) in Terrain::ALL.into_iter().zip(costs.into_iter().flatten()) {
        movement = if cost == 0 { movement.avoid(terrain) } else { movement.enter(terrain, cost) };
    }
    let mut rules = Rules::new(movement).width(given.width.max(1));
    for feature in texts(given.avoid, given.avoid_count, "rules->avoid")? {
        rules = rules.avoid(Feature::parse(view, feature)?);
    }
    let layers = texts(given.cost, given.cost_count, "rules->cost")?;
    Ok(layers.into_iter().fold(rules, Rules::cost_layer))
}
