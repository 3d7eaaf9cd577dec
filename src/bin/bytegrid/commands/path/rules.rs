//! What the options of `path` mean in one file.

use anyhow::{Context, Result};
use bytegrid::search::{Feature, Goal, Movement, Rules};
use bytegrid::world::View;
use bytegrid::{Error, Position};

use crate::args::Route;

/// Returns the rules for a world, or with `None` for a grid.
pub fn parse(args: &Route, world: Option<&View>, flag_names: [&str; 4]) -> Result<Rules> {
    let is_layer = |name: &str| world.is_some_and(|world| world.layer_info(name).is_ok());
    let feature = |text: &str| match world.map(|world| Feature::parse(world, text)) {
        Some(Err(Error::NoSuchLayer { name, .. })) => Err(unknown(&name)),
        Some(parsed) => Ok(parsed?),
        None => Feature::flag_named(flag_names, text)
            .ok_or_else(|| unknown(text).context("a grid has flags, but no layers")),
    };
    let movement = Movement::new().diagonal(args.diagonal);
    let mut rules = Rules::new(movement).width(args.width.unwrap_or(1));
    for text in &args.avoid {
        rules = rules.avoid(feature(text)?);
    }
    for cost in &args.cost {
        rules = if is_layer(cost) {
            rules.cost_layer(cost)
        } else {
            let split = cost
                .rsplit_once('=')
                .filter(|(name, _)| !name.ends_with(['<', '>', '!']) || is_layer(name));
            let (name, extra) = split.unzip();
            let feature = feature(name.unwrap_or(cost))?;
            let extra = extra.and_then(|extra| extra.trim().parse().ok());
            let problem = || format!("{cost:?} does not say what it costs: pass --cost NAME=N");
            rules.extra_cost(feature, extra.with_context(problem)?)
        };
    }
    Ok(rules)
}

fn unknown(name: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "there is no layer named {name:?}, and no such flag: `bytegrid info` lists them"
    )
}

/// Returns the goal for these cells, which are those of the arguments.
pub fn goal<P: Position>(cells: &[P], args: &Route) -> Goal<P> {
    if args.next_to {
        Goal::next_to_any(cells.iter().copied())
    } else {
        Goal::any(cells.iter().copied())
    }
}

pub fn memory_limit(args: &Route) -> usize {
    (args.memory as usize).saturating_mul(1 << 20)
}
