//! Rectangles of a grid's cells.

use core::fmt;
use core::ops::Range;

use super::pos::Pos;
use super::side::Side;
use super::size::Size;

/// A rectangle of cells.
///
/// Operations refuse a rectangle that leaves the grid. To clip one, use [`Rect::intersection`].
///
/// ```
/// use bytegrid::Rect;
///
/// let window = Rect::new((6, 6), (8, 8)).intersection(Rect::new((0, 0), (10, 10)));
/// assert_eq!(window, Rect::new((6, 6), (4, 4)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rect {
    /// The leftmost column.
    pub x: u32,
    /// The top row.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Rect {
    /// The rectangle with this top-left cell and size.
    #[inline]
    pub fn new(top_left: impl Into<Pos>, size: impl Into<Size>) -> Self {
        let (Pos { x, y }, Size { width, height }) = (top_left.into(), size.into());
        Self { x, y, width, height }
    }

    /// The smallest rectangle that holds both cells, whichever corners they are.
    pub fn between(a: impl Into<Pos>, b: impl Into<Pos>) -> Self {
        let (a, b) = (a.into(), b.into());
        let side = |a: u32, b: u32| a.abs_diff(b).saturating_add(1);
        Self::new((a.x.min(b.x), a.y.min(b.y)), (side(a.x, b.x), side(a.y, b.y)))
    }

    /// The top-left cell.
    #[inline]
    pub const fn top_left(self) -> Pos {
        Pos::new(self.x, self.y)
    }

    /// The width and height.
    #[inline]
    pub const fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    /// The number of cells.
    #[inline]
    pub const fn area(self) -> u64 {
        self.size().area()
    }

    /// Whether there are no cells.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// Whether `pos` is one of the cells.
    #[inline]
    pub fn contains(self, pos: impl Into<Pos>) -> bool {
        let pos = pos.into();
        self.columns().contains(&pos.x) && self.rows().contains(&pos.y)
    }

    /// The cells in both rectangles. If there are none, the result is the empty `Rect::default()`.
    pub fn intersection(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = self.right().min(other.right()).saturating_sub(x);
        let height = self.bottom().min(other.bottom()).saturating_sub(y);
        Some(Self { x, y, width, height }).filter(|rect| !rect.is_empty()).unwrap_or_default()
    }

    /// The rectangle with `margin` more cells on each side, stopping at coordinate 0.
    pub fn grown(self, margin: u32) -> Self {
        let (x, y) = (self.x.saturating_sub(margin), self.y.saturating_sub(margin));
        let (right, bottom) =
            (self.right().saturating_add(margin), self.bottom().saturating_add(margin));
        Self { x, y, width: right - x, height: bottom - y }
    }

    /// Every cell, in reading order.
    pub fn positions(self) -> impl Iterator<Item = Pos> + Clone {
        let rows = if self.is_empty() { 0..0 } else { self.rows() };
        rows.flat_map(move |y| self.columns().map(move |x| Pos::new(x, y)))
    }

    /// The smallest rectangle that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self::new(
            (x, y),
            (self.right().max(other.right()) - x, self.bottom().max(other.bottom()) - y),
        )
    }

    #[inline]
    pub(crate) fn covers(self, inner: Self) -> bool {
        self.x <= inner.x
            && self.y <= inner.y
            && inner.right() <= self.right()
            && inner.bottom() <= self.bottom()
    }

    #[inline]
    pub(crate) const fn right(self) -> u32 {
        self.x.saturating_add(self.width)
    }

    #[inline]
    pub(crate) const fn bottom(self) -> u32 {
        self.y.saturating_add(self.height)
    }

    #[inline]
    pub(crate) const fn columns(self) -> Range<u32> {
        self.x..self.right()
    }

    #[inline]
    pub(crate) const fn rows(self) -> Range<u32> {
        self.y..self.bottom()
    }

    /// The row or column of cells along one side of a rectangle that is not empty.
    pub(crate) fn edge(self, side: Side) -> Self {
        match side {
            Side::Up => Self { height: 1, ..self },
            Side::Right => Self { x: self.right() - 1, width: 1, ..self },
            Side::Down => Self { y: self.bottom() - 1, height: 1, ..self },
            Side::Left => Self { width: 1, ..self },
        }
    }
}

impl From<Pos> for Rect {
    /// The one cell.
    #[inline]
    fn from(pos: Pos) -> Self {
        Self::new(pos, (1, 1))
    }
}

impl From<Size> for Rect {
    /// The rectangle of that size at (0, 0).
    #[inline]
    fn from(size: Size) -> Self {
        Self::new((0, 0), size)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.size(), self.top_left())
    }
}
