//! Positions, sizes, rectangles and the ways to turn them.

use core::fmt;
use core::ops::Range;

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

/// A width and a height, in cells. Methods take `impl Into<Size>`, so `(width, height)` will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Size {
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Size {
    /// The longest side that a grid may have: 2^29 - 1.
    // That is the most bits that `bitvec` can address on a 32-bit target.
    pub const MAX_SIDE: u32 = (1 << 29) - 1;
    /// The most cells that a grid may have: 2^40.
    pub const MAX_AREA: u64 = 1 << 40;

    /// `width` columns by `height` rows.
    #[inline]
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of cells.
    #[inline]
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    #[inline]
    pub(crate) const fn contains(self, pos: Pos) -> bool {
        pos.x < self.width && pos.y < self.height
    }

    /// Where `pos` is in a row-major layer.
    #[inline]
    pub(crate) const fn index(self, pos: Pos) -> usize {
        pos.y as usize * self.width as usize + pos.x as usize
    }

    /// The inverse of `index`.
    #[inline]
    pub(crate) const fn pos(self, index: usize) -> Pos {
        let width = self.width as usize;
        Pos::new((index % width) as u32, (index / width) as u32)
    }
}

impl From<(u32, u32)> for Size {
    #[inline]
    fn from((width, height): (u32, u32)) -> Self {
        Self { width, height }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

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

/// One of a cell's four sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Side {
    /// Towards smaller y.
    Up,
    /// Towards larger x.
    Right,
    /// Towards larger y.
    Down,
    /// Towards smaller x.
    Left,
}

impl Side {
    /// The four sides, clockwise from the top.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    /// The side from which the neighbour sees the same wall.
    #[inline]
    pub const fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        ["up", "right", "down", "left"][self as usize]
    }

    #[inline]
    pub(crate) const fn delta(self) -> (i32, i32) {
        [(0, -1), (1, 0), (0, 1), (-1, 0)][self as usize]
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A turn or a mirror image, of a grid or a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transform {
    /// A quarter turn clockwise.
    RotateRight,
    /// A half turn.
    RotateHalf,
    /// A quarter turn anticlockwise.
    RotateLeft,
    /// Left and right change places.
    FlipHorizontal,
    /// Top and bottom change places.
    FlipVertical,
    /// x and y change places.
    Transpose,
}

impl Transform {
    /// Where the cell at `pos` of something `size` large ends up, if it is inside.
    pub fn apply(self, pos: impl Into<Pos>, size: impl Into<Size>) -> Option<Pos> {
        let (pos, size) = (pos.into(), size.into());
        size.contains(pos).then(|| self.moved(pos, size))
    }

    pub(crate) fn moved(self, pos: Pos, size: Size) -> Pos {
        let x = if self.flips_x() { size.width - 1 - pos.x } else { pos.x };
        let y = if self.flips_y() { size.height - 1 - pos.y } else { pos.y };
        if self.transposes() { Pos::new(y, x) } else { Pos::new(x, y) }
    }

    pub(crate) fn moved_side(self, side: Side) -> Side {
        let flips =
            if matches!(side, Side::Left | Side::Right) { self.flips_x() } else { self.flips_y() };
        let side = if flips { side.opposite() } else { side };
        if self.transposes() { Side::ALL[3 - side as usize] } else { side }
    }

    pub(crate) fn resized(self, size: Size) -> Size {
        if self.transposes() { Size::new(size.height, size.width) } else { size }
    }

    // Every transform is some flips, then perhaps a transposition.

    pub(crate) fn flips_x(self) -> bool {
        matches!(self, Self::RotateHalf | Self::RotateLeft | Self::FlipHorizontal)
    }

    pub(crate) fn flips_y(self) -> bool {
        matches!(self, Self::RotateHalf | Self::RotateRight | Self::FlipVertical)
    }

    pub(crate) fn transposes(self) -> bool {
        matches!(self, Self::RotateRight | Self::RotateLeft | Self::Transpose)
    }
}
