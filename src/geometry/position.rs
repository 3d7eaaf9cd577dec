//! What lets one algorithm, and one result type, serve both grids and worlds.

use core::fmt::{Debug, Display};

use super::area::Area;
use super::point::Point;
use super::pos::Pos;
use super::rect::Rect;

/// What turns a signed coordinate into an unsigned one. It is a multiple of 64, so tiles line up,
/// and it leaves a tile to spare before the first cell, so a step off the world cannot wrap.
const BIAS: i32 = (1 << 30) + 64;

/// A [`Pos`] in a grid, or a [`Point`] in a world. This trait is sealed.
pub trait Position: Unsigned<Self::Bounds> + Copy + Ord + Debug + Display {
    /// A rectangle of them: a [`Rect`] or an [`Area`].
    type Bounds: Copy + Eq + Debug + Display;
}

/// The private half of [`Position`]: the unsigned form in which the shared algorithms work.
pub trait Unsigned<Bounds> {
    fn to_pos(self) -> Pos;

    fn from_pos(pos: Pos) -> Self;

    fn to_rect(bounds: Bounds) -> Rect;

    fn from_rect(rect: Rect) -> Bounds;
}

impl Position for Pos {
    type Bounds = Rect;
}

impl Unsigned<Rect> for Pos {
    #[inline]
    fn to_pos(self) -> Pos {
        self
    }

    #[inline]
    fn from_pos(pos: Pos) -> Self {
        pos
    }

    #[inline]
    fn to_rect(rect: Rect) -> Rect {
        rect
    }

    #[inline]
    fn from_rect(rect: Rect) -> Rect {
        rect
    }
}

impl Position for Point {
    type Bounds = Area;
}

impl Unsigned<Area> for Point {
    #[inline]
    fn to_pos(self) -> Pos {
        Pos::new(self.x.wrapping_add(BIAS) as u32, self.y.wrapping_add(BIAS) as u32)
    }

    #[inline]
    fn from_pos(pos: Pos) -> Self {
        Self::new((pos.x as i32).wrapping_sub(BIAS), (pos.y as i32).wrapping_sub(BIAS))
    }

    #[inline]
    fn to_rect(area: Area) -> Rect {
        Rect::new(area.top_left().to_pos(), area.size())
    }

    #[inline]
    fn from_rect(rect: Rect) -> Area {
        Area::new(Self::from_pos(rect.top_left()), rect.size())
    }
}
