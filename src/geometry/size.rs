//! Widths and heights.

use core::fmt;

use super::pos::Pos;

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
