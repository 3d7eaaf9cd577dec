//! Routes, regions and distances as arrays.

use std::task::Poll;

use bytegrid::search::{Feature, Goal, Movement, Rules, WorldSearcher};
use bytegrid::world::{self, ValueType};
use bytegrid::{Area, Flag, Point, Terrain};
use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::{View, area_or_all};
use crate::args::{Arg, Named, number};
use crate::arrays;
use crate::errors::{Result, detached, invalid};
use crate::records::{Object, record};

/// A route looks for Ctrl-C after about this many cells, which take some tens of milliseconds.
const BETWEEN_SIGNALS: u64 = 500_000;

type Keywords<'py> = Bound<'py, PyDict>;

#[pymethods]
impl View {
    /// A cheapest route to a cell, or to the nearest of several, or None if there is none.
    ///
    /// It stays in `area`, if one is given. By default it goes over grass, in four directions,
    /// around walls and blocks. These keywords change that:
    ///
    /// diagonal: whether there are eight directions.
    /// terrain: costs from 1 to 255 by terrain, such as `{"water": 3}`, or None for an obstacle.
    /// through_blocks: whether blocks can be entered.
    /// avoid: a layer's name, a flag's name or number, or several: no way is where one is non-zero.
    /// cost: a layer's name, or several: a step costs its value where the step ends.
    /// extra_cost: what to add to a step where a layer or a flag is non-zero, by name or number.
    /// width: the side of a square agent, which is placed by its top-left cell.
    /// memory_limit: the bytes that the search may use, 1 GiB by default.
    ///
    /// In `avoid` and `extra_cost`, a test such as "occupancy>65" can stand for a layer's name.
    /// With `next_to`, the route ends beside a goal, or beside the block that covers it.
    #[pyo3(signature = (start, goal, area=None, *, next_to=false, **rules))]
    fn route<'py>(
        &self,
        start: Arg<Point>,
        goal: Object<'py>,
        area: Option<Arg<Area>>,
        next_to: bool,
        rules: Option<Keywords<'py>>,
    ) -> Result<Option<Object<'py>>> {
        let (py, cells) = (goal.py(), cells_of(&goal)?);
        let goal = if next_to { Goal::next_to_any(cells) } else { Goal::any(cells) };
        let mut search = self.searching(py, rules, |view, searcher| {
            searcher.set_area(area.map(|area| area.0));
            detached(py, || searcher.start_route(view, start.0, goal))
        })?;
        let route = loop {
            match detached(py, || search.resume(BETWEEN_SIGNALS))? {
                Poll::Ready(Some(route)) => break route,
                Poll::Ready(None) => return Ok(None),
                Poll::Pending => py.check_signals()?,
            }
        };
        let cells = route.cells.iter().flat_map(|cell| [i64::from(cell.x), i64::from(cell.y)]);
        let cells = PyArray1::from_iter(py, cells).reshape([route.cells.len(), 2])?;
        record(py, "Route", (cells, route.cost, route.reached)).map(Some)
    }

    /// A uint32 label for each cell of an area: 0 for an obstacle, and otherwise from 1, the same
    /// for cells with a route between them inside the area.
    ///
    /// The area is by default the bounds, or else the extent. The keywords are those of `route`.
    #[pyo3(signature = (area=None, **rules))]
    fn regions<'py>(
        &self,
        py: Python<'py>,
        area: Option<Arg<Area>>,
        rules: Option<Keywords<'py>>,
    ) -> Result<Object<'py>> {
        self.searching(py, rules, |view, searcher| {
            let area = confine(py, view, searcher, area)?;
            let labels = arrays::empty(py, area, ValueType::U32)?;
            arrays::fill(&labels, |bytes| {
                detached(py, || {
                    searcher.regions(view)?.write_labels(bytemuck::cast_slice_mut(bytes))
                })
            })?;
            Ok(labels)
        })
    }

    /// The float64 cost from each cell of an area to a goal, or to the nearest of several. It is
    /// infinity where no route stays inside the area.
    ///
    /// The area is by default the bounds, or else the extent. The keywords are those of `route`.
    #[pyo3(signature = (goal, area=None, **rules))]
    fn distances<'py>(
        &self,
        goal: Object<'py>,
        area: Option<Arg<Area>>,
        rules: Option<Keywords<'py>>,
    ) -> Result<Object<'py>> {
        let (py, goal) = (goal.py(), Goal::<Point>::any(cells_of(&goal)?));
        self.searching(py, rules, |view, searcher| {
            let area = confine(py, view, searcher, area)?;
            let costs = arrays::empty(py, area, ValueType::F64)?;
            arrays::fill(&costs, |bytes| {
                detached(py, || {
                    searcher
                        .distances(view, goal)?
                        .write_costs(area, bytemuck::cast_slice_mut(bytes))
                })
            })?;
            Ok(costs)
        })
    }
}

impl View {
    /// Lends `search` the last searcher, which keeps what it has prepared if the rules are the same.
    fn searching<T>(
        &self,
        py: Python<'_>,
        keywords: Option<Keywords<'_>>,
        search: impl FnOnce(&world::View, &mut WorldSearcher) -> Result<T>,
    ) -> Result<T> {
        let limit =
            keywords.as_ref().map(|all| all.get_item("memory_limit")).transpose()?.flatten();
        let limit = limit.map_or(Ok(1 << 30), |limit| number(&limit, "a number of bytes"))?;
        let (found, searcher) = self.with(py, |view| {
            let rules = rules_of(view, keywords)?;
            let mut searcher = self.searcher.lock().take().unwrap_or_default();
            searcher.set_rules(rules);
            searcher.set_memory_limit(limit);
            Ok((search(view, &mut searcher)?, searcher))
        })?;
        *self.searcher.lock() = Some(searcher);
        Ok(found)
    }
}

fn confine(
    py: Python<'_>,
    view: &world::View,
    searcher: &mut WorldSearcher,
    area: Option<Arg<Area>>,
) -> Result<Area> {
    let area = area_or_all(py, view, area)?;
    if let Some(bounds) = view.bounds().filter(|bounds| !bounds.covers(area)) {
        return Err(invalid(format!("the area {area} reaches outside the bounds, {bounds}")));
    }
    searcher.set_area(area);
    Ok(area)
}

/// Reads one cell, or a sequence of them.
fn cells_of(goal: &Object<'_>) -> Result<Vec<Point>> {
    match goal.get_item(0).is_ok_and(|first| first.len().is_err()) {
        true => goal.extract::<Arg<Point>>().map(|cell| vec![cell.0]),
        false => goal.try_iter()?.map(|cell| Ok(cell?.extract::<Arg<Point>>()?.0)).collect(),
    }
}

fn rules_of(view: &world::View, keywords: Option<Keywords<'_>>) -> Result<Rules> {
    let Some(keywords) = keywords else { return Ok(Rules::default()) };
    let mut rules = Rules::new(movement_of(&keywords)?);
    for (name, value) in keywords {
        match name.extract()? {
            "diagonal" | "terrain" | "through_blocks" | "memory_limit" => {}
            "width" => rules = rules.width(value.extract::<Arg<u32>>()?.0),
            "avoid" => {
                for item in one_or_more(value)? {
                    rules = rules.avoid(feature_of(view, &item)?);
                }
            }
            "cost" => {
                for item in one_or_more(value)? {
                    rules = rules.cost_layer(item.extract::<&str>()?);
                }
            }
            "extra_cost" => {
                for (item, cost) in pairs(&value)? {
                    rules = rules.extra_cost(feature_of(view, &item)?, cost.extract()?);
                }
            }
            other => {
                return Err(
                    PyTypeError::new_err(format!("unexpected keyword argument {other:?}")).into()
                );
            }
        }
    }
    Ok(rules)
}

fn movement_of(keywords: &Bound<'_, PyDict>) -> Result<Movement> {
    let is_set = |name| keywords.get_item(name)?.map_or(Ok(false), |on| on.is_truthy());
    let mut movement =
        Movement::new().diagonal(is_set("diagonal")?).through_blocks(is_set("through_blocks")?);
    let Some(costs) = keywords.get_item("terrain")? else { return Ok(movement) };
    for (terrain, cost) in pairs(&costs)? {
        let (Named::<Terrain>(terrain), what) =
            (terrain.extract()?, "a terrain's cost, from 1 to 255");
        movement = match (!cost.is_none()).then(|| number(&cost, what)).transpose()? {
            None => movement.avoid(terrain),
            Some(0) => return Err(invalid(format!("0 is not {what}"))),
            Some(cost) => movement.enter(terrain, cost),
        };
    }
    Ok(movement)
}

fn feature_of(view: &world::View, item: &Object<'_>) -> Result<Feature> {
    match item.extract::<&str>() {
        Ok(text) => Ok(Feature::parse(view, text)?),
        Err(_) => Ok(item.extract::<Arg<Flag>>()?.0.into()),
    }
}

fn one_or_more(value: Object<'_>) -> PyResult<Vec<Object<'_>>> {
    match value.try_iter() {
        _ if value.is_none() => Ok(Vec::new()),
        Ok(items) if value.extract::<&str>().is_err() => items.collect(),
        _ => Ok(vec![value]),
    }
}

fn pairs<'py>(mapping: &Object<'py>) -> PyResult<Vec<(Object<'py>, Object<'py>)>> {
    mapping.cast::<pyo3::types::PyMapping>()?.items()?.extract()
}
