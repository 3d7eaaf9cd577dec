//! World coordinates.

use alloc::format;
use core::ops::{Add, AddAssign, Mul, Neg, Sub};

use super::scene::Scene;
use crate::error::{Error, Result};
use crate::geometry::{Point, Pos, Rect};

/// A point or a displacement in the world. As on the grid, y grows downwards.
///
/// Methods take `impl Into<Vec2>`, so `(x, y)` or `[x, y]` will do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Vec2 {
    /// Rightwards.
    pub x: f64,
    /// Downwards.
    pub y: f64,
}

impl Vec2 {
    /// The vector with these parts.
    #[inline]
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// The length.
    #[inline]
    pub fn length(self) -> f64 {
        let squared = self.dot(self);
        if squared.is_normal() { libm::sqrt(squared) } else { libm::hypot(self.x, self.y) }
    }

    #[inline]
    pub(super) fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    #[inline]
    pub(super) fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }

    /// An upper bound on the length.
    #[inline]
    pub(super) fn magnitude(self) -> f64 {
        self.x.abs() + self.y.abs()
    }
}

impl From<(f64, f64)> for Vec2 {
    #[inline]
    fn from((x, y): (f64, f64)) -> Self {
        Self { x, y }
    }
}

impl From<[f64; 2]> for Vec2 {
    #[inline]
    fn from([x, y]: [f64; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Vec2> for [f64; 2] {
    #[inline]
    fn from(Vec2 { x, y }: Vec2) -> Self {
        [x, y]
    }
}

impl From<Vec2> for (f64, f64) {
    #[inline]
    fn from(Vec2 { x, y }: Vec2) -> Self {
        (x, y)
    }
}

impl Add for Vec2 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign for Vec2 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec2 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Vec2 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Neg for Vec2 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self * -1.0
    }
}

/// Where a grid lies in the world, and how large its cells are. They need not be square.
///
/// ```
/// use bytegrid::collide::Space;
///
/// let space = Space::new((100.0, 50.0), (16.0, 8.0))?;
/// assert_eq!(space.cell_at((133.0, 50.0)), Some((2, 0).into()));
/// assert_eq!(space.centre((2, 0)), (140.0, 54.0).into());
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    pub(super) origin: Vec2,
    pub(super) cell: Vec2,
    /// Cells in a unit of length.
    pub(super) density: Vec2,
}

impl Space {
    /// Cells of 1 by 1, from (0, 0).
    pub const UNIT: Self = Self {
        origin: Vec2::new(0.0, 0.0),
        cell: Vec2::new(1.0, 1.0),
        density: Vec2::new(1.0, 1.0),
    };

    /// `origin` is the top-left corner of cell (0, 0). A cell's sides must be from 1e-30 to 1e30.
    pub fn new(origin: impl Into<Vec2>, cell_size: impl Into<Vec2>) -> Result<Self> {
        let (origin, cell) = (origin.into(), cell_size.into());
        if !origin.is_finite() || ![cell.x, cell.y].iter().all(|side| (1e-30..=1e30).contains(side))
        {
            let cause = format!(
                "the origin, {origin:?}, must be finite, and the cell size, {cell:?}, from 1e-30 to 1e30"
            );
            return Err(Error::invalid("space", cause));
        }
        Ok(Self { origin, cell, density: Vec2::new(1.0 / cell.x, 1.0 / cell.y) })
    }

    /// The width and height of a cell.
    pub const fn cell_size(&self) -> Vec2 {
        self.cell
    }

    /// The cell that holds `point`, which a grid may be too small to have. A cell holds its top and
    /// left edges. `None` if the point is above or left of the origin, absurdly far, or not a number.
    pub fn cell_at(&self, point: impl Into<Vec2>) -> Option<Pos> {
        let (x, y) = self.numbers_at(point.into())?;
        Some(Pos::new(x.try_into().ok()?, y.try_into().ok()?))
    }

    /// Like [`cell_at`](Self::cell_at), for a world, whose cells may be above or left of the origin.
    pub fn world_cell_at(&self, point: impl Into<Vec2>) -> Option<Point> {
        let (x, y) = self.numbers_at(point.into())?;
        Some(Point::new(x.try_into().ok()?, y.try_into().ok()?))
    }

    /// The middle of a world's cell.
    pub fn world_centre(&self, cell: impl Into<Point>) -> Vec2 {
        let cell = cell.into();
        self.origin + self.scaled(cell.x.into(), cell.y.into()) + self.cell * 0.5
    }

    fn numbers_at(&self, point: Vec2) -> Option<(i64, i64)> {
        let along = |point: f64, origin: f64, side: f64| {
            let guess = libm::floor((point - origin) / side);
            // The division can round across an edge, and this must agree with `corner`.
            let cell = guess - f64::from(point < origin + guess * side)
                + f64::from(point >= origin + (guess + 1.0) * side);
            cell.is_finite().then_some(cell as i64)
        };
        along(point.x, self.origin.x, self.cell.x).zip(along(point.y, self.origin.y, self.cell.y))
    }

    /// The top-left corner of a cell.
    pub fn corner(&self, pos: impl Into<Pos>) -> Vec2 {
        let pos = pos.into();
        self.origin + self.scaled(pos.x.into(), pos.y.into())
    }

    /// The middle of a cell.
    pub fn centre(&self, pos: impl Into<Pos>) -> Vec2 {
        self.corner(pos) + self.cell * 0.5
    }

    /// The top-left and bottom-right corners of a rectangle, such as a block's bounds.
    pub fn corners(&self, rect: Rect) -> (Vec2, Vec2) {
        (self.corner(rect.top_left()), self.corner((rect.right(), rect.bottom())))
    }

    /// From the origin to the top-left corner of a scene's cell.
    #[inline]
    pub(super) fn offset_of<S: Scene>(&self, pos: Pos) -> Vec2 {
        self.scaled(S::to_float(pos.x), S::to_float(pos.y))
    }

    #[inline]
    fn scaled(&self, columns: f64, rows: f64) -> Vec2 {
        Vec2::new(columns * self.cell.x, rows * self.cell.y)
    }
}

impl Default for Space {
    fn default() -> Self {
        Self::UNIT
    }
}
