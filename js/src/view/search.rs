//! Routes.

use bytegrid::search::{Feature, Goal, Movement, Rules};
use bytegrid::world::View;
use bytegrid::{Area, Flag, Point};
use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::args::{Argument, Options, refusal};
use crate::errors::Result;
use crate::handle::Handle;
use crate::records::{list, object};

const KEYS: &[&str] = &[
    "area",
    "nextTo",
    "diagonal",
    "terrain",
    "throughBlocks",
    "avoid",
    "cost",
    "extraCost",
    "width",
    "budget",
    "memoryLimit",
];

#[wasm_bindgen]
impl Handle {
    pub fn route(&self, start: &JsValue, goal: &JsValue, options: &JsValue) -> Result<JsValue> {
        let (start, options) = (start.to::<Point>()?, Options::new(options, KEYS)?);
        let is_one_cell =
            goal.dyn_ref::<Array>().is_some_and(|items| items.get(0).as_f64().is_some());
        let cells: Vec<Point> = if is_one_cell { vec![goal.to()?] } else { goal.to()? };
        let goal =
            if options.is_set("nextTo")? { Goal::next_to_any(cells) } else { Goal::any(cells) };
        self.reading(|view| {
            let mut searcher = self.searcher.take().unwrap_or_default();
            searcher.set_rules(rules_of(view, &options)?);
            searcher.set_area(options.get::<Area>("area")?);
            searcher.set_budget(options.get::<u64>("budget")?);
            searcher.set_memory_limit(options.get("memoryLimit")?.unwrap_or(1 << 30));
            let route = searcher.route(view, start, goal)?;
            self.searcher.replace(Some(searcher));
            Ok(route.map(|route| object! { cells: list(&route.cells), cost: route.cost, reached: route.reached as u64 }))
        })
    }
}

fn rules_of(view: &View, options: &Options) -> Result<Rules> {
    let feature = |item: &JsValue| -> Result<Feature> {
        match item.as_string() {
            Some(text) => Ok(Feature::parse(view, &text)?),
            None => Ok(item.to::<Flag>()?.into()),
        }
    };
    let mut rules = Rules::new(movement_of(options)?).width(options.get("width")?.unwrap_or(1));
    for item in options.get::<Vec<JsValue>>("avoid")?.unwrap_or_default() {
        rules = rules.avoid(feature(&item)?);
    }
    for layer in options.get::<Vec<String>>("cost")?.unwrap_or_default() {
        rules = rules.cost_layer(layer.as_str());
    }
    for (name, cost) in options.get::<Options>("extraCost")?.unwrap_or_default().0 {
        rules = rules.extra_cost(Feature::parse(view, &name)?, cost.to()?);
    }
    Ok(rules)
}

fn movement_of(options: &Options) -> Result<Movement> {
    let mut movement = Movement::new()
        .diagonal(options.is_set("diagonal")?)
        .through_blocks(options.is_set("throughBlocks")?);
    for (terrain, cost) in options.get::<Options>("terrain")?.unwrap_or_default().0 {
        movement = match cost.to() {
            Ok(None) => movement.avoid(terrain.parse()?),
            Ok(Some(cost @ 1..)) => movement.enter(terrain.parse()?, cost),
            _ => return Err(refusal(&cost, "a terrain's cost, from 1 to 255")),
        };
    }
    Ok(movement)
}
