//! Cells and rectangles, which are typed before it is known whether the file is a grid or a world.

use std::marker::PhantomData;
use std::str::FromStr;

use bytegrid::world::Selection;
use bytegrid::{Area, Error, Point, Pos, Rect};

use super::refuse;

pub type Cell = Place<Pos, Point>;
pub type Region = Place<Rect, Area>;

/// Text that reads as a grid's unsigned `G`, as a world's signed `W`, or as both.
#[derive(Clone, Debug)]
pub struct Place<G, W>(String, PhantomData<(G, W)>);

impl<G: FromStr<Err = Error>, W: FromStr<Err = Error>> Place<G, W> {
    /// Exits with a usage error if it is negative.
    pub fn in_grid(&self) -> G {
        self.0.parse().unwrap_or_else(|error| refuse(format!("the file is a grid: {error}")))
    }

    /// Exits with a usage error if it is too large.
    pub fn in_world(&self) -> W {
        self.0.parse().unwrap_or_else(|error| refuse(error))
    }
}

impl<G: FromStr, W: FromStr> FromStr for Place<G, W> {
    type Err = W::Err;

    fn from_str(text: &str) -> Result<Self, W::Err> {
        if text.parse::<G>().is_err() {
            text.parse::<W>()?;
        }
        Ok(Self(text.into(), PhantomData))
    }
}

impl Region {
    /// All that is in the region, or the whole world if there is none.
    pub fn selection(region: Option<&Self>) -> Selection {
        region.map_or_else(Selection::all, |region| Selection::area(region.in_world()))
    }
}
