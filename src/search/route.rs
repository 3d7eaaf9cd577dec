//! A route that a search found.

use alloc::vec::Vec;
use core::f64::consts::SQRT_2;

use super::ground::Ground;
use crate::geometry::Pos;

/// A cheapest way from one cell to another, from [`Searcher::route`](super::Searcher::route).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// Every cell on the way, from the start to the goal, both included.
    pub cells: Vec<Pos>,
    /// The sum of its steps' costs. Where all terrain costs 1, that is its length.
    pub cost: f64,
}

impl Route {
    /// `cells` are positions in the ground's area.
    pub(super) fn new(ground: &Ground<'_>, mut cells: Vec<Pos>) -> Self {
        let (mut straight, mut diagonal) = (0, 0);
        for step in cells.windows(2) {
            let is_diagonal = step[0].x != step[1].x && step[0].y != step[1].y;
            *if is_diagonal { &mut diagonal } else { &mut straight } +=
                u64::from(ground.cost(step[1]));
        }
        cells.iter_mut().for_each(|pos| *pos = ground.global(*pos));
        Self { cells, cost: straight as f64 + diagonal as f64 * SQRT_2 }
    }
}
