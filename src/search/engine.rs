//! What the searchers of grids and of worlds share: working memory, and the choice of algorithm.

use core::marker::PhantomData;
use core::mem;
use core::task::Poll;

use super::allowance::Allowance;
use super::distances::Distances;
use super::flood::Flooder;
use super::ground::Ground;
use super::kept::Kept;
use super::prepared::Query;
use super::rooms::Room;
use super::route::Route;
use super::route::goal::Places;
use super::route::routing::Routing;
use super::route::search::Search;
use super::rules::Rules;
use super::sight::field_of_view::Sight;
use crate::error::Result;
use crate::geometry::{Pos, Position, Rect};

#[derive(Clone)]
pub(super) struct Engine {
    pub(super) rules: Rules,
    pub(super) memory_limit: usize,
    pub(super) flooder: Flooder,
    pub(super) sight: Kept<Sight>,
    pub(super) routing: Routing,
}

impl Engine {
    pub(super) fn new(rules: Rules) -> Self {
        let (flooder, sight, routing) = Default::default();
        Self { rules, memory_limit: 1 << 30, flooder, sight, routing }
    }

    pub(super) fn set_rules(&mut self, rules: Rules) {
        if rules != self.rules {
            // Clones that keep the old rules keep the old preparation to themselves.
            (self.routing.prepared, self.routing.landmarks) = Default::default();
            self.rules = rules;
        }
    }

    pub(super) fn allowance(&self, budget: u64) -> Allowance {
        Allowance::new(budget, self.memory_limit)
    }

    pub(super) fn room<P: Position>(
        &mut self,
        ground: &Ground<'_>,
        pos: Pos,
        budget: u64,
    ) -> Result<Option<Room<P>>> {
        self.routing.begin(ground, self.memory_limit)?;
        let allowance = &mut self.allowance(budget);
        let query = &mut Query { ground, prepared: &mut self.routing.prepared, allowance };
        Ok(self.routing.rooms.find(query, pos, u64::MAX)?.map(|number| {
            let Room { id, cell_count, is_enclosed } = self.routing.rooms.get(number).0;
            Room { id: P::from_pos(id), cell_count, is_enclosed }
        }))
    }

    pub(super) fn distances<P>(
        &mut self,
        ground: &Ground<'_>,
        goals: &[Rect],
        budget: u64,
    ) -> Result<Distances<P>> {
        self.routing.begin(ground, self.memory_limit)?;
        let allowance = &mut self.allowance(budget);
        self.routing.best_first.reset(ground.rule.movement, goals, None, 0.0)?;
        self.routing.best_first.run(
            &mut Query { ground, prepared: &mut self.routing.prepared, allowance },
            u64::MAX,
        )?;
        Ok(Distances {
            area: ground.area,
            field: mem::take(&mut self.routing.best_first.field),
            place: PhantomData,
        })
    }

    pub(super) fn route<P: Position>(
        &mut self,
        ground: &Ground<'_>,
        from: Pos,
        goals: Places,
        budget: u64,
    ) -> Result<Option<Route<P>>> {
        self.routing.begin(ground, self.memory_limit)?;
        let mut search = Search::new(from, goals, budget, self.memory_limit)?;
        loop {
            if let Poll::Ready(route) = search.resume(ground, &mut self.routing, u64::MAX)? {
                return Ok(route);
            }
        }
    }
}
