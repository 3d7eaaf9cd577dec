//! The public searcher for worlds.

use std::fmt;

use super::cell_set::Flood;
use super::distances::Distances;
use super::engine::Engine;
use super::ground::Ground;
use super::regions::Regions;
use super::rooms::Room;
use super::route::Route;
use super::route::goal::{Goal, Places};
use super::route::search::Search;
use super::route_search::{RouteSearch, Spare};
use super::rules::Rules;
use super::rules::resolved::Rule;
use super::searchable::tiled::Tiled;
use super::searchable::{DataVersion, Searchable};
use super::sight::line;
use crate::error::Result;
use crate::geometry::{Area, Point, Pos, Rect, Unsigned};
use crate::world::View;
use crate::world::view::check_area;

/// A [`Searcher`](super::Searcher) for worlds. Give it a world, a snapshot or a transaction.
///
/// It prepares each tile when a search first comes there, and again only after an edit nearby. Its
/// clones share that preparation, even on different snapshots, so give each thread a clone.
///
/// A search stays in the [area](Self::set_area), if one is set, and in the world's bounds. With
/// neither, routes, rooms and sight take the world as endless. Floods, regions and distances then
/// cover its [extent](View::extent) and their own starts, with a margin for the agent to walk round.
///
/// ```
/// use bytegrid::search::{Movement, Rules, WorldSearcher};
/// use bytegrid::{Area, Side, World};
///
/// let mut world = World::new();
/// let mut tx = world.begin()?;
/// let doors = tx.add_edge_layer("doors", false)?;
/// tx.set_border(Area::new((-2, -2), (3, 3)), true)?;
/// tx.set_wall((0, 0), Side::Right, false)?;
/// tx.set_edge((0, 0), Side::Right, doors, true)?;
/// tx.commit()?;
///
/// let mut colonist = WorldSearcher::new(Rules::new(Movement::new()).extra_cost(doors, 4.0));
/// assert_eq!(colonist.route(&world, (-2, 0), (5, 0))?.unwrap().cost, 11.0);
/// let mut animal = WorldSearcher::new(Rules::new(Movement::new()).avoid(doors));
/// assert_eq!(animal.route(&world, (-2, 0), (5, 0))?, None);
/// assert_eq!(animal.room(&world, (-2, 0))?.unwrap().cell_count, Some(9));
/// # Ok::<(), bytegrid::Error>(())
/// ```
///
/// # Errors
///
/// Every query refuses a cell outside the area or the bounds, and [`Rules`] that do not fit the
/// world. It refuses a world that was imported from a hexagonal or staggered map, whose cells are not
/// squares. It can also spend its [budget](Self::set_budget), pass the
/// [memory limit](Self::set_memory_limit), or fail to read the world.
#[derive(Clone)]
pub struct WorldSearcher {
    engine: Engine,
    area: Option<Area>,
    budget: u64,
    /// An area round the data of an endless world, and what it was found for.
    hull: Option<(Area, Rule, DataVersion)>,
    spare: Spare,
}

impl WorldSearcher {
    /// A searcher that moves by these [`Rules`], or by a plain [`Movement`](super::Movement).
    pub fn new(rules: impl Into<Rules>) -> Self {
        Self {
            engine: Engine::new(rules.into()),
            area: None,
            budget: u64::MAX,
            hull: None,
            spare: Spare::default(),
        }
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.engine.rules
    }

    /// Changes the rules. What was prepared for the old ones is lost, so keep a searcher for each.
    pub fn set_rules(&mut self, rules: impl Into<Rules>) {
        let rules = rules.into();
        if rules != self.engine.rules {
            self.spare = Spare::default();
        }
        self.engine.set_rules(rules);
    }

    /// Confines later queries to an area, or with `None` frees them.
    pub fn set_area(&mut self, area: impl Into<Option<Area>>) {
        self.area = area.into();
    }

    /// Lets each later query visit at most this many cells, or with `None` any number.
    pub fn set_budget(&mut self, cells: impl Into<Option<u64>>) {
        self.budget = cells.into().unwrap_or(u64::MAX);
    }

    /// As [`Searcher::set_memory_limit`](super::Searcher::set_memory_limit).
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.engine.memory_limit = bytes;
    }

    /// A cheapest route to a cell or any other [`Goal`], or `None` if there is none, as when either
    /// end is an obstacle.
    pub fn route(
        &mut self,
        world: &View,
        from: impl Into<Point>,
        to: impl Into<Goal<Point>>,
    ) -> Result<Option<Route<Point>>> {
        let data = Tiled::new(world);
        let (ground, from, goals) = self.route_query(world, &data, from.into(), &to.into())?;
        self.engine.route(&ground, from, goals, self.budget)
    }

    /// Starts to look for a [route](Self::route), in steps whose length the caller chooses.
    ///
    /// The search keeps the world as it is now, with this searcher's area and limits. So the world can be
    /// edited meanwhile, the searcher can answer other queries, and many searches can be under way at once.
    pub fn start_route(
        &mut self,
        world: &View,
        from: impl Into<Point>,
        to: impl Into<Goal<Point>>,
    ) -> Result<RouteSearch> {
        let (data, memory_limit) = (Tiled::new(world), self.engine.memory_limit);
        let (ground, from, goals) = self.route_query(world, &data, from.into(), &to.into())?;
        let mut routing =
            self.spare.with(Option::take).unwrap_or_else(|| self.engine.routing.sibling().into());
        routing.begin(&ground, memory_limit)?;
        let search = Search::new(from, goals, self.budget, memory_limit)?;
        Ok(RouteSearch::new(world, ground, search, routing, self.spare.clone()))
    }

    fn route_query<'a>(
        &mut self,
        world: &View,
        data: &'a Tiled<'a>,
        from: Point,
        to: &Goal<Point>,
    ) -> Result<(Ground<'a>, Pos, Places)> {
        let mut ground = self.ground(world, data)?;
        let (from, goals) = (locate(&ground, from)?, places(&ground, to)?);
        let ends = goals.rects.iter().copied().fold(from.into(), Rect::union);
        self.narrow_to_hull(world, data, &mut ground, ends);
        Ok((ground, from, goals))
    }

    /// The room of a cell, or `None` for an obstacle.
    ///
    /// A room is all that the cell can reach, so make rules that [avoid](Rules::avoid) doors, and
    /// perhaps go through blocks. Rooms are remembered until something that the rules read changes.
    /// They are then joined again from prepared tiles, as they are asked for.
    pub fn room(&mut self, world: &View, cell: impl Into<Point>) -> Result<Option<Room<Point>>> {
        let data = Tiled::new(world);
        let mut ground = self.ground(world, &data)?;
        let pos = locate(&ground, cell.into())?;
        self.narrow_to_hull(world, &data, &mut ground, pos.into());
        self.engine.room(&ground, pos, self.budget)
    }

    /// All the cells that can be reached from `from`, itself included.
    pub fn flood(&mut self, world: &View, from: impl Into<Point>) -> Result<Flood<Point>> {
        let (data, mut allowance) = (Tiled::new(world), self.engine.allowance(self.budget));
        let mut ground = self.ground(world, &data)?;
        let from = locate(&ground, from.into())?;
        self.narrow_to_extent(world, &mut ground, &[from.into()])?;
        self.engine.flooder.flood(&ground, from, &mut allowance)
    }

    /// Labels every cell with its region.
    pub fn regions(&mut self, world: &View) -> Result<Regions<Point>> {
        let (data, mut allowance) = (Tiled::new(world), self.engine.allowance(self.budget));
        let mut ground = self.ground(world, &data)?;
        self.narrow_to_extent(world, &mut ground, &[])?;
        Regions::new(ground.area, &|corner, masks| ground.masks(corner, masks), &mut allowance)
    }

    /// The cost from every cell to a [`Goal`].
    ///
    /// ```
    /// use bytegrid::search::{Goal, WorldSearcher};
    /// use bytegrid::{Area, World};
    ///
    /// let (world, corridor) = (World::new(), Area::new((-2, 0), (5, 1)));
    /// let mut searcher = WorldSearcher::default();
    /// searcher.set_area(corridor);
    /// let mut costs = [0.0; 5];
    /// searcher.distances(&world, Goal::any([(-2, 0), (2, 0)]))?.write_costs(corridor, &mut costs)?;
    /// assert_eq!(costs, [0.0, 1.0, 2.0, 1.0, 0.0]);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn distances(
        &mut self,
        world: &View,
        to: impl Into<Goal<Point>>,
    ) -> Result<Distances<Point>> {
        let data = Tiled::new(world);
        let mut ground = self.ground(world, &data)?;
        let goals = places(&ground, &to.into())?.rects;
        self.narrow_to_extent(world, &mut ground, &goals)?;
        self.engine.distances(&ground, &goals, self.budget)
    }

    /// As [`Searcher::sees`](super::Searcher::sees). An edge that the rules shut blocks sight as a
    /// wall does.
    pub fn sees(&self, world: &View, from: impl Into<Point>, to: impl Into<Point>) -> Result<bool> {
        let data = Tiled::new(world);
        let ground = self.ground(world, &data)?;
        let (from, to) = (locate(&ground, from.into())?, locate(&ground, to.into())?);
        line::sees(&ground.with_data(&data), from, to, &mut self.engine.allowance(self.budget))
    }

    /// The cells that `from` [`sees`](Self::sees), among those whose centres are within `radius`
    /// of its own.
    pub fn field_of_view(
        &self,
        world: &View,
        from: impl Into<Point>,
        radius: u32,
    ) -> Result<Flood<Point>> {
        let (data, mut allowance) = (Tiled::new(world), self.engine.allowance(self.budget));
        let ground = self.ground(world, &data)?;
        let eye = locate(&ground, from.into())?;
        self.engine.sight.with(|sight| sight.field_of_view(&ground, eye, radius, &mut allowance))
    }

    fn ground<'a>(&self, world: &View, data: &'a Tiled<'a>) -> Result<Ground<'a>> {
        world.expect_squares()?;
        let area = self.area.map_or(world.writable(), |area| area.intersection(world.writable()));
        Ground::new(data, &self.engine.rules, Point::to_rect(area))
    }

    fn is_endless(&self, world: &View) -> bool {
        self.area.is_none() && world.bounds().is_none()
    }

    /// Confines a search of an endless world to a margin around its data and the `ends` of the query.
    /// All ground further out is blank, so no route could gain by going there.
    fn narrow_to_hull(
        &mut self,
        world: &View,
        data: &Tiled<'_>,
        ground: &mut Ground<'_>,
        ends: Rect,
    ) {
        if self.is_endless(world) {
            let version = data.version(&ground.rule);
            self.hull
                .take_if(|(_, rule, old)| *rule != ground.rule || Some(&*old) != version.as_ref());
            let hull = self.hull.as_ref().map_or_else(|| data.hull(&ground.rule), |hull| hull.0);
            if self.hull.is_none() {
                self.hull = version.map(|version| (hull, ground.rule.clone(), version));
            }
            narrow(ground, hull.union(Point::from_rect(ends)));
            ground.is_endless = true;
        }
    }

    fn narrow_to_extent(&self, world: &View, ground: &mut Ground<'_>, ends: &[Rect]) -> Result<()> {
        if self.is_endless(world) {
            let extent = world.extent()?.unwrap_or_default();
            narrow(ground, ends.iter().map(|&end| Point::from_rect(end)).fold(extent, Area::union));
        }
        Ok(())
    }
}

/// Confines the search to `area`, with a margin as wide as the agent.
fn narrow(ground: &mut Ground<'_>, area: Area) {
    let margin = if area.is_empty() { 0 } else { ground.rule.width };
    ground.area = Point::to_rect(area.grown(margin).intersection(Area::ALL));
}

fn locate(ground: &Ground<'_>, point: Point) -> Result<Pos> {
    check_area(point, Point::from_rect(ground.area)).map(|()| point.to_pos())
}

fn places(ground: &Ground<'_>, goal: &Goal<Point>) -> Result<Places> {
    let clip = |area: Area| Point::to_rect(area.intersection(Point::from_rect(ground.area)));
    goal.places(ground, |point| locate(ground, point), clip)
}

impl Default for WorldSearcher {
    fn default() -> Self {
        Self::new(Rules::default())
    }
}

impl fmt::Debug for WorldSearcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldSearcher")
            .field("rules", self.rules())
            .field("area", &self.area)
            .finish_non_exhaustive()
    }
}
