//! The edits that grids and worlds share.

use std::str::FromStr;

use crate::encoding::cell::Terrain;
use crate::encoding::link::BlockId;
use crate::encoding::notation::{named, quoted};
use crate::encoding::shape::Shape;
use crate::error::{Error, Result};
use crate::geometry::{Side, Size};

/// An edit in which `P` is a cell and `A` a rectangle: unsigned in a grid, and signed in a world.
pub(super) enum Edit<P, A> {
    Terrain(P, Terrain),
    Fill(A, Terrain),
    Wall(P, Side, bool),
    Flags(P, u8),
    Place(P, BlockId, Box<Shape>),
    Remove(P),
}

impl<P: FromStr<Err = Error>, A: FromStr<Err = Error>> Edit<P, A> {
    /// Returns `None` for a command that only a world knows.
    pub(super) fn parse(words: &[&str]) -> Result<Option<Self>> {
        Ok(Some(match *words {
            ["terrain", area, name] if is_area(area) => Self::Fill(area.parse()?, name.parse()?),
            ["terrain", cell, name] => Self::Terrain(cell.parse()?, name.parse()?),
            ["wall", cell, side, state] => {
                let states = [("on", true), ("off", false)];
                Self::Wall(cell.parse()?, side.parse()?, named("state", state, states)?)
            }
            ["flags", cell, flags] => {
                Self::Flags(cell.parse()?, number("flags", flags, "0 to 15")?)
            }
            ["place", cell, id, shape] => {
                let id = BlockId::new(number("block id", id, "1 to 127")?)?;
                Self::Place(cell.parse()?, id, Box::new(parse_shape(shape)?))
            }
            ["remove", cell] => Self::Remove(cell.parse()?),
            _ => return Ok(None),
        }))
    }
}

/// Whether a word is meant as `X,Y,WxH` and not as `X,Y`.
pub(super) fn is_area(word: &str) -> bool {
    word.matches(',').count() > 1
}

fn parse_shape(word: &str) -> Result<Shape> {
    let is_size = word.starts_with(|letter: char| letter.is_ascii_digit());
    if is_size { Shape::rect(word.parse::<Size>()?) } else { Shape::parse(word) }
}

fn number(what: &'static str, word: &str, range: &str) -> Result<u8> {
    word.parse().map_err(|_| Error::invalid(what, format!("{} is not from {range}", quoted(word))))
}
