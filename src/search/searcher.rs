//! The front door: one rule, the working memory, and the choice of algorithm.

use core::fmt;

use super::best_first::{BestFirst, Progress};
use super::distances::Distances;
use super::flood::{Flood, Flooder};
use super::ground::Ground;
use super::jump::Jumper;
use super::meter::Meter;
use super::movement::Movement;
use super::regions::Regions;
use super::route::Route;
use super::sight;
use crate::error::Result;
use crate::geometry::{Pos, Scope};
use crate::grid::Grid;
use crate::grid::storage::Storage;
use crate::memory;

/// A route search first asks whether its far end is sealed in after visiting this many cells.
const FIRST_PROBE: u64 = 1 << 22;

/// Answers queries by one [`Movement`] rule, and keeps its working memory between them.
///
/// One searcher can serve any number of grids. It notices when a grid has changed, so it never
/// answers from stale preparation.
///
/// # Errors
///
/// Every query refuses a cell outside the grid or its [`Scope`]. One that visits more cells than
/// the scope's budget fails with [`Error::BudgetSpent`](crate::Error::BudgetSpent), and one that
/// passes the [memory limit](Self::set_memory_limit) with [`Error::MemoryLimit`](crate::Error::MemoryLimit).
#[derive(Clone)]
pub struct Searcher {
    movement: Movement,
    memory_limit: usize,
    flooder: Flooder,
    best_first: BestFirst,
    jumper: Jumper,
}

impl Searcher {
    /// A searcher that moves by this rule.
    pub fn new(movement: Movement) -> Self {
        let (flooder, best_first, jumper) = Default::default();
        Self { movement, memory_limit: 1 << 30, flooder, best_first, jumper }
    }

    /// The rule.
    pub fn movement(&self) -> Movement {
        self.movement
    }

    /// Changes the rule.
    pub fn set_movement(&mut self, movement: Movement) {
        self.movement = movement;
    }

    /// Sets how many bytes one query may use: 1 GiB by default. A route or a distance field takes
    /// about 8 bytes for each cell that it visits, and a flood or regions under half of one.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.memory_limit = bytes;
    }

    /// A cheapest route, or `None` if there is none, as when either end is an obstacle.
    ///
    /// It uses jump-point search where costs are uniform and no walls interfere, and A* elsewhere.
    pub fn route(
        &mut self,
        grid: &Grid<impl Storage>,
        from: impl Into<Pos>,
        to: impl Into<Pos>,
        scope: Scope,
    ) -> Result<Option<Route>> {
        let grid = grid.view();
        let ground = Ground::new(&grid, self.movement, scope)?;
        self.route_on(
            &ground,
            ground.local(from.into())?,
            ground.local(to.into())?,
            self.meter(scope),
        )
    }

    /// All the cells that can be reached from `from`, itself included.
    pub fn flood(
        &mut self,
        grid: &Grid<impl Storage>,
        from: impl Into<Pos>,
        scope: Scope,
    ) -> Result<Flood> {
        let (grid, mut meter) = (grid.view(), self.meter(scope));
        let ground = Ground::new(&grid, self.movement, scope)?;
        self.flooder.flood(&ground, ground.local(from.into())?, &mut meter)
    }

    /// Labels every cell with its region.
    ///
    /// ```
    /// use bytegrid::search::{Movement, Searcher};
    /// use bytegrid::{Grid, Rect, Scope};
    ///
    /// let mut grid = Grid::new((8, 8))?;
    /// grid.set_border(Rect::new((2, 2), (3, 3)), true)?;
    /// let regions = Searcher::new(Movement::new()).regions(&grid, Scope::ALL)?;
    /// assert_eq!((regions.region_count(), regions.get((0, 0)), regions.get((3, 3))), (2, Some(1), Some(2)));
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn regions(&mut self, grid: &Grid<impl Storage>, scope: Scope) -> Result<Regions> {
        Regions::new(&Ground::new(&grid.view(), self.movement, scope)?, &mut self.meter(scope))
    }

    /// The cost from every cell to the nearest of `goals`. A goal that is an obstacle is left out.
    ///
    /// ```
    /// use bytegrid::search::{Movement, Searcher};
    /// use bytegrid::{Grid, Pos, Scope};
    ///
    /// let grid = Grid::new((9, 1))?;
    /// let exits = Searcher::new(Movement::new()).distances(&grid, [(0, 0), (8, 0)], Scope::ALL)?;
    /// assert_eq!((exits.get((6, 0)), exits.next_step((6, 0))), (Some(2.0), Some(Pos::new(7, 0))));
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn distances(
        &mut self,
        grid: &Grid<impl Storage>,
        goals: impl IntoIterator<Item = impl Into<Pos>>,
        scope: Scope,
    ) -> Result<Distances> {
        let (grid, mut meter) = (grid.view(), self.meter(scope));
        let ground = Ground::new(&grid, self.movement, scope)?;
        self.best_first.reset(&ground, None);
        for goal in goals {
            self.best_first.add_goal(&ground, ground.local(goal.into())?, &mut meter)?;
        }
        self.best_first.run(&ground, u64::MAX, &mut meter)?;
        Ok(Distances { area: ground.area, field: core::mem::take(&mut self.best_first.field) })
    }

    /// Whether the straight line between the two cells' centres meets no wall and no obstacle. The
    /// answer is the same in both directions.
    ///
    /// The two cells may be obstacles themselves, so a rock can be seen. A line exactly through a
    /// corner needs both ways round it open. To see across water, use a rule that enters it.
    pub fn sees(
        &self,
        grid: &Grid<impl Storage>,
        from: impl Into<Pos>,
        to: impl Into<Pos>,
        scope: Scope,
    ) -> Result<bool> {
        let grid = grid.view();
        let ground = Ground::new(&grid, self.movement, scope)?;
        sight::sees(
            &ground,
            ground.local(from.into())?,
            ground.local(to.into())?,
            &mut self.meter(scope),
        )
    }

    fn meter(&self, scope: Scope) -> Meter {
        Meter::new(scope.budget, self.memory_limit)
    }

    /// Both algorithms search backwards from the goal, so their trails read forwards.
    fn route_on(
        &mut self,
        ground: &Ground<'_>,
        from: Pos,
        to: Pos,
        mut meter: Meter,
    ) -> Result<Option<Route>> {
        if !ground.is_open(from) || !ground.is_open(to) {
            return Ok(None);
        }
        self.jumper.reset(ground, to, from, self.memory_limit)?;
        let (mut is_jumping, mut until) = (true, FIRST_PROBE);
        let cells = loop {
            let progress = if is_jumping {
                self.jumper.run(ground, until, &mut meter)?
            } else {
                self.best_first.run(ground, until, &mut meter)?
            };
            match progress {
                Progress::Found if is_jumping => break self.jumper.cells(self.movement)?,
                Progress::Found => {
                    break memory::collect(core::iter::successors(Some(from), |&pos| {
                        self.best_first.field.next(pos)
                    }))?;
                }
                Progress::Exhausted => return Ok(None),
                Progress::Uneven => {
                    is_jumping = false;
                    self.best_first.reset(ground, Some(from));
                    self.best_first.add_goal(ground, to, &mut meter)?;
                }
                // If the start is sealed in, searching from the goal could cover all the world.
                Progress::Paused => match self.flooder.flood(
                    ground,
                    from,
                    &mut Meter::new(until / 4, self.memory_limit / 4),
                ) {
                    Ok(pocket) if !pocket.contains(ground.global(to)) => return Ok(None),
                    Ok(_) => until = u64::MAX,
                    Err(_) => until = until.saturating_mul(4),
                },
            }
        };
        Ok(Some(Route::new(ground, cells)))
    }
}

impl Default for Searcher {
    fn default() -> Self {
        Self::new(Movement::new())
    }
}

impl fmt::Debug for Searcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Searcher").field("movement", &self.movement).finish_non_exhaustive()
    }
}
