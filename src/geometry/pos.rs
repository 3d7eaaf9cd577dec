//! The position of a cell in a grid.

use core::fmt;

use super::side::Side;

/// The position of a cell. (0, 0) is the top-left cell; x grows rightwards and y downwards.
///
/// Methods take `impl Into<Pos>`, so a plain `(x, y)` will do. Positions sort in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pos {
    /// The column.
    pub x: u32,
    /// The row.
    pub y: u32,
}

impl Pos {
    /// The cell in column `x` of row `y`.
    #[inline]
    pub const fn new(x: u32, y: u32) -> Self {
        Self { x, y }
    }

    /// The cell across `side`, unless a coordinate would leave the range of `u32`.
    #[inline]
    pub fn step(self, side: Side) -> Option<Self> {
        let (dx, dy) = side.delta();
        self.offset(dx, dy)
    }

    /// The cell `dx` to the right and `dy` below, unless a coordinate would leave the range of `u32`.
    #[inline]
    pub fn offset(self, dx: i32, dy: i32) -> Option<Self> {
        Some(Self::new(self.x.checked_add_signed(dx)?, self.y.checked_add_signed(dy)?))
    }

    /// The side of this cell that `neighbour` is across, if they share one.
    pub fn side_towards(self, neighbour: impl Into<Self>) -> Option<Side> {
        let neighbour = Some(neighbour.into());
        Side::ALL.into_iter().find(|&side| self.step(side) == neighbour)
    }

    /// Like `offset`, for callers that test the result against a rectangle anyway: a step off
    /// the top or left wraps to a coordinate that no grid has.
    #[inline]
    pub(crate) fn shifted(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x.wrapping_add_signed(dx), self.y.wrapping_add_signed(dy))
    }
}

impl From<(u32, u32)> for Pos {
    #[inline]
    fn from((x, y): (u32, u32)) -> Self {
        Self { x, y }
    }
}

impl From<&Pos> for Pos {
    #[inline]
    fn from(pos: &Pos) -> Self {
        *pos
    }
}

impl Ord for Pos {
    fn cmp(&self, other: &Self) -> core::cmp::Ordering {
        (self.y, self.x).cmp(&(other.y, other.x))
    }
}

impl PartialOrd for Pos {
    fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Pos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}
