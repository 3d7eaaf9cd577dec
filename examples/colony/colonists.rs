//! Colonists walk from one piece of furniture to another, and look round as they go.

use bytegrid::search::{Goal, Movement, Rules, WorldSearcher};
use bytegrid::world::Transaction;
use bytegrid::{Point, Result};

use crate::base::{Base, FLOOR_COSTS, MAP};

pub struct Colonists {
    all: Vec<Colonist>,
    /// One serves them all. It prepares a tile again only when what its rules read has changed.
    searcher: WorldSearcher,
    pub trips: usize,
}

struct Colonist {
    at: Point,
    /// The steps that are still to come, with the next one last.
    route: Vec<Point>,
}

impl Colonists {
    /// They start along the road.
    pub fn land(base: &Base, count: usize) -> Self {
        let rules = Rules::new(Movement::new())
            .cost_table(base.floor, FLOOR_COSTS)
            .extra_cost(base.doors, 2.0);
        let mut searcher = WorldSearcher::new(rules);
        searcher.set_area(MAP);
        let road = (0..MAP.width as i32).map(|x| Point::new(MAP.x + x, 0)).cycle();
        let all = road.take(count).map(|at| Colonist { at, route: Vec::new() }).collect();
        Self { all, searcher, trips: 0 }
    }

    pub fn forget_routes(&mut self) {
        self.all.iter_mut().for_each(|colonist| colonist.route.clear());
    }

    pub fn step(&mut self, tx: &mut Transaction<'_>, base: &Base) -> Result<()> {
        let furniture = [base.blocks(tx, base.bed)?, base.blocks(tx, base.stove)?].concat();
        for (number, colonist) in self.all.iter_mut().enumerate() {
            if colonist.route.is_empty() {
                let goal = Goal::next_to(furniture[(number + self.trips) % furniture.len()]);
                // There is no route from under a bed that has just been built.
                if let Some(route) = self.searcher.route(tx, colonist.at, goal)? {
                    colonist.route.extend(route.cells[1..].iter().rev());
                }
            }
            if let Some(next) = colonist.route.pop() {
                colonist.at = next;
                if colonist.route.is_empty() {
                    self.trips += 1;
                }
            }
        }
        self.look_round(tx, base)?;

        tx.fill_value(MAP, base.people, 0)?;
        let mut people = tx.cursor_mut(base.people)?;
        for colonist in &self.all {
            let count = people.get(colonist.at)?;
            people.set(colonist.at, count.saturating_add(1))?;
        }
        Ok(())
    }

    /// A few of them take their turn at each tick.
    fn look_round(&self, tx: &mut Transaction<'_>, base: &Base) -> Result<()> {
        for colonist in self.all.iter().skip(tx.commit_number() as usize % 50).step_by(50) {
            let view = self.searcher.field_of_view(tx, colonist.at, 6)?;
            view.positions().try_for_each(|point| tx.set_value(point, base.seen, true))?;
        }
        Ok(())
    }
}
