//! The cost from every cell to the nearest goal.

use core::fmt;
use core::marker::PhantomData;

use super::dense;
use super::route::field::Field;
use super::rules::movement::STRAIGHT;
use crate::error::Result;
use crate::geometry::{Pos, Position, Rect};

/// How far each cell is from the nearest goal, and which way that is. From
/// [`Searcher::distances`](super::Searcher::distances).
#[derive(Clone)]
pub struct Distances<P = Pos> {
    pub(super) area: Rect,
    pub(super) field: Field,
    pub(super) place: PhantomData<P>,
}

impl<P: Position> Distances<P> {
    /// The area that was searched.
    pub fn bounds(&self) -> P::Bounds {
        P::from_rect(self.area)
    }

    /// The cost of the best route from `pos` to a goal, or `None` if there is none.
    pub fn get(&self, pos: impl Into<P>) -> Option<f64> {
        self.cost(pos.into().to_pos())
    }

    /// The next cell on that route, or `None` if there is no route or `pos` is a goal.
    pub fn next_step(&self, pos: impl Into<P>) -> Option<P> {
        self.field.next(pos.into().to_pos()).map(P::from_pos)
    }

    /// Writes the cost of each cell of `area` in reading order, with infinity where there is no route.
    pub fn write_costs(&self, area: P::Bounds, costs: &mut [f64]) -> Result<()> {
        dense::fill(costs, P::to_rect(area), |pos| self.cost(pos).unwrap_or(f64::INFINITY))
    }

    fn cost(&self, pos: Pos) -> Option<f64> {
        self.field.cost(pos).map(|cost| cost / STRAIGHT as f64)
    }
}

impl<P: Position> fmt::Debug for Distances<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Distances").field("bounds", &self.bounds()).finish_non_exhaustive()
    }
}
