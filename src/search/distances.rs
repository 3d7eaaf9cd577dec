//! The cost from every cell to the nearest goal.

use core::fmt;

use super::best_first::Field;
use super::movement::STRAIGHT;
use crate::geometry::{Pos, Rect};

/// How far each cell is from the nearest goal, and which way that is. From
/// [`Searcher::distances`](super::Searcher::distances).
#[derive(Clone)]
pub struct Distances {
    pub(super) area: Rect,
    pub(super) field: Field,
}

impl Distances {
    /// The cost of the best route from `pos` to a goal, or `None` if there is none.
    pub fn get(&self, pos: impl Into<Pos>) -> Option<f64> {
        self.field.cost(self.local(pos.into())?).map(|cost| cost as f64 / STRAIGHT as f64)
    }

    /// The next cell on that route, or `None` if there is no route or `pos` is a goal.
    pub fn next_step(&self, pos: impl Into<Pos>) -> Option<Pos> {
        self.field
            .next(self.local(pos.into())?)
            .map(|next| Pos::new(next.x + self.area.x, next.y + self.area.y))
    }

    fn local(&self, pos: Pos) -> Option<Pos> {
        self.area.contains(pos).then(|| Pos::new(pos.x - self.area.x, pos.y - self.area.y))
    }
}

impl fmt::Debug for Distances {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Distances").field("bounds", &self.area).finish_non_exhaustive()
    }
}
