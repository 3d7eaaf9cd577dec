//! Turns and mirror images.

use super::pos::Pos;
use super::side::Side;
use super::size::Size;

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
