//! The level to play: the built-in one, or one from a file.

use bytegrid::formats::{Format, Level};
use bytegrid::{Grid, Kind, OnHit, Shape};

use crate::Outcome;

/// A `.bgrid` file, or one level of an LBreakout set.
pub fn load(path: &str, number: usize) -> Outcome<Grid> {
    let bytes = std::fs::read(path).map_err(|cause| format!("cannot read {path:?}: {cause}"))?;
    if !matches!(Format::detect(&bytes), Ok(Format::LBreakout)) {
        return Ok(Grid::load(path)?);
    }
    let levels = Level::read_set(&bytes)?;
    Ok(levels
        .get(number.wrapping_sub(1))
        .ok_or(format!("the set has levels 1 to {}", levels.len()))?
        .to_grid()?)
}

/// Staggered courses of two sizes, the seven tetrominoes, and two bars that cannot be broken.
pub fn built_in() -> Outcome<Grid> {
    let mut level = Grid::new((32, 14))?;
    let stone = level
        .declare_kind(Kind::new("stone", Shape::rect((4, 2))?).with_colour([150, 160, 180]), 3)?;
    let clay = level
        .declare_kind(Kind::new("clay", Shape::rect((3, 1))?).with_colour([214, 110, 76]), 1)?;
    let steel = level.declare_kind(
        Kind::new("steel", Shape::rect((4, 1))?)
            .with_colour([96, 102, 114])
            .with_on_hit(OnHit::Nothing),
        1,
    )?;
    (2..30).step_by(4).try_for_each(|x| level.place_kind((x, 2), stone).map(drop))?;
    for (y, first) in [(4, 1), (5, 2), (6, 1)] {
        (first..29).step_by(3).try_for_each(|x| level.place_kind((x, y), clay).map(drop))?;
    }
    let colours = [
        [72, 196, 214],
        [240, 208, 84],
        [176, 108, 214],
        [108, 190, 96],
        [226, 84, 76],
        [96, 120, 226],
        [238, 156, 58],
    ];
    for ((x, shape), colour) in
        [1, 6, 10, 15, 19, 23, 28].into_iter().zip(Shape::TETROMINOES).zip(colours)
    {
        let id = level.declare_kind(
            Kind::new("tetromino", shape).with_colour(colour).with_effect("bonus"),
            2,
        )?;
        level.place_kind((x, 8), id)?;
    }
    [5, 23].into_iter().try_for_each(|x| level.place_kind((x, 12), steel).map(drop))?;
    Ok(level)
}
