//! Where a search or a reveal may go, and how much it may do.

use super::rect::Rect;

/// Confines a [search](crate::search) or a [reveal](crate::mines::reveal_from) to a rectangle,
/// and limits its work.
///
/// ```
/// use bytegrid::{Rect, Scope};
///
/// let nearby = Scope::ALL.within(Rect::new((100, 100), (64, 64))).budget(10_000);
/// assert_ne!(nearby, Scope::ALL);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Scope {
    pub(crate) rect: Option<Rect>,
    pub(crate) budget: u64,
}

impl Scope {
    /// The whole grid, and no limit on work.
    pub const ALL: Self = Self { rect: None, budget: u64::MAX };

    /// Stays inside `rect`.
    pub const fn within(self, rect: Rect) -> Self {
        Self { rect: Some(rect), ..self }
    }

    /// Visits at most this many cells.
    pub const fn budget(self, cells: u64) -> Self {
        Self { budget: cells, ..self }
    }
}

impl Default for Scope {
    fn default() -> Self {
        Self::ALL
    }
}
