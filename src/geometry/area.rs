//! Rectangles of a world's cells.

use core::fmt;
use core::ops::Range;

use super::point::Point;
use super::side::Side;
use super::size::Size;

/// A rectangle of cells in a world: a signed [`Rect`](crate::Rect).
///
/// ```
/// use bytegrid::Area;
///
/// let view = Area::new((-8, -8), (16, 16));
/// assert!(view.contains((-8, 7)));
/// assert_eq!(view.intersection(Area::new((0, 0), (100, 4))), Area::new((0, 0), (8, 4)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Area {
    /// The leftmost column.
    pub x: i32,
    /// The top row.
    pub y: i32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Area {
    /// Every cell that a world can have: each coordinate is from -2^30 to 2^30 - 1.
    pub const ALL: Self = Self { x: -(1 << 30), y: -(1 << 30), width: 1 << 31, height: 1 << 31 };

    /// The area with this top-left cell and size.
    #[inline]
    pub fn new(top_left: impl Into<Point>, size: impl Into<Size>) -> Self {
        let (Point { x, y }, Size { width, height }) = (top_left.into(), size.into());
        Self { x, y, width, height }
    }

    /// The smallest area that holds both cells, whichever corners they are.
    pub fn between(a: impl Into<Point>, b: impl Into<Point>) -> Self {
        Self::from(a.into()).union(b.into().into())
    }

    /// The top-left cell.
    #[inline]
    pub const fn top_left(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// The width and height.
    #[inline]
    pub const fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    /// The number of cells.
    #[inline]
    pub const fn cell_count(self) -> u64 {
        self.size().area()
    }

    /// Whether there are no cells.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// Whether `point` is one of the cells.
    #[inline]
    pub fn contains(self, point: impl Into<Point>) -> bool {
        let point = point.into();
        self.columns().contains(&point.x.into()) && self.rows().contains(&point.y.into())
    }

    /// Whether `inner` lies within this area's edges.
    #[inline]
    pub fn covers(self, inner: Self) -> bool {
        self.x <= inner.x
            && self.y <= inner.y
            && inner.right() <= self.right()
            && inner.bottom() <= self.bottom()
    }

    /// The cells in both areas. If there are none, the result is the empty `Area::default()`.
    #[inline]
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self::spanning(
            self.x.max(other.x).into()..self.right().min(other.right()),
            self.y.max(other.y).into()..self.bottom().min(other.bottom()),
        )
    }

    /// The smallest area that holds the cells of both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::spanning(
                self.x.min(other.x).into()..self.right().max(other.right()),
                self.y.min(other.y).into()..self.bottom().max(other.bottom()),
            ),
        }
    }

    /// The area with `margin` more cells on each side.
    #[must_use]
    pub fn grown(self, margin: u32) -> Self {
        let grown =
            |range: Range<i64>| range.start - i64::from(margin)..range.end + i64::from(margin);
        Self::spanning(grown(self.columns()), grown(self.rows()))
    }

    /// Every cell, in reading order.
    pub fn positions(self) -> impl Iterator<Item = Point> + Clone {
        let area = Self::spanning(self.columns(), self.rows());
        area.rows().flat_map(move |y| area.columns().map(move |x| Point::new(x as i32, y as i32)))
    }

    /// The area of these columns and rows, less any that an `i32` cannot number.
    #[inline]
    pub(crate) fn spanning(columns: Range<i64>, rows: Range<i64>) -> Self {
        let clip = |range: Range<i64>| {
            let start = range.start.max(i32::MIN.into());
            (start as i32, (range.end.min(1 << 31) - start).clamp(0, u32::MAX.into()) as u32)
        };
        let ((x, width), (y, height)) = (clip(columns), clip(rows));
        if width == 0 || height == 0 { Self::default() } else { Self { x, y, width, height } }
    }

    #[inline]
    pub(crate) const fn right(self) -> i64 {
        self.x as i64 + self.width as i64
    }

    #[inline]
    pub(crate) const fn bottom(self) -> i64 {
        self.y as i64 + self.height as i64
    }

    #[inline]
    pub(crate) const fn columns(self) -> Range<i64> {
        self.x as i64..self.right()
    }

    #[inline]
    pub(crate) const fn rows(self) -> Range<i64> {
        self.y as i64..self.bottom()
    }

    /// The row or column of cells along one side of an area that is not empty.
    #[cfg_attr(not(feature = "world"), allow(dead_code))]
    pub(crate) fn edge(self, side: Side) -> Self {
        match side {
            Side::Up => Self { height: 1, ..self },
            Side::Right => Self { x: (self.right() - 1) as i32, width: 1, ..self },
            Side::Down => Self { y: (self.bottom() - 1) as i32, height: 1, ..self },
            Side::Left => Self { width: 1, ..self },
        }
    }
}

#[cfg(feature = "world")]
impl Area {
    /// The cells that are not in `hole`, as up to four areas.
    pub(crate) fn without(self, hole: Self) -> impl Iterator<Item = Self> {
        let hole = Some(self.intersection(hole)).filter(|hole| !hole.is_empty());
        let hole = hole.unwrap_or(Self { height: 0, ..self });
        [
            Self::spanning(self.columns(), self.y.into()..hole.y.into()),
            Self::spanning(self.x.into()..hole.x.into(), hole.rows()),
            Self::spanning(hole.right()..self.right(), hole.rows()),
            Self::spanning(self.columns(), hole.bottom()..self.bottom()),
        ]
        .into_iter()
        .filter(|part| !part.is_empty())
    }

    /// Where `point`, which is inside, comes in reading order.
    #[inline]
    pub(crate) fn index(self, point: Point) -> usize {
        self.size().index(self.local(point))
    }

    /// `point`, which is inside, counted from the top-left cell.
    #[inline]
    pub(crate) fn local(self, point: Point) -> super::Pos {
        super::Pos::new(point.x.abs_diff(self.x), point.y.abs_diff(self.y))
    }

    /// The inverse of `local`.
    #[inline]
    pub(crate) fn global(self, pos: super::Pos) -> Point {
        Point::new(self.x.wrapping_add_unsigned(pos.x), self.y.wrapping_add_unsigned(pos.y))
    }

    /// The first cell of each row.
    #[inline]
    pub(crate) fn row_starts(self) -> impl Iterator<Item = Point> + Clone {
        self.rows().map(move |y| Point::new(self.x, y as i32))
    }
}

impl From<Point> for Area {
    /// The one cell.
    #[inline]
    fn from(point: Point) -> Self {
        Self::new(point, (1, 1))
    }
}

impl From<Size> for Area {
    /// The area of that size at (0, 0).
    #[inline]
    fn from(size: Size) -> Self {
        Self::new((0, 0), size)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.size(), self.top_left())
    }
}
