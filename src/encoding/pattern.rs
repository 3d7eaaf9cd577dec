//! Values for some parts of a cell, to look for or to write.

use alloc::format;

use super::cell::{Cell, DOWN_WALL, FLAGS, Flag, RIGHT_WALL, TERRAIN, Terrain};
use crate::error::{Error, Result};
use crate::kernel::scan::Test;

/// Values for some parts of a cell, with the other parts left open.
///
/// As a filter, it matches the cells that have all those values. As paint, it sets those parts
/// and keeps the rest. A [`Terrain`], a [`Flag`] (set) and a whole [`Cell`] all convert to one.
///
/// ```
/// use bytegrid::{Flag, Grid, Pattern, Terrain};
///
/// let mut grid = Grid::new((8, 8))?;
/// grid.set_flag((1, 1), Flag::F0, true)?;
/// grid.fill(grid.bounds(), Terrain::Water)?; // keeps the flag
///
/// let unflagged_water = Pattern::ANY.with_terrain(Terrain::Water).with_flag(Flag::F0, false);
/// assert_eq!(grid.count(grid.bounds(), unflagged_water)?, 63);
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Pattern {
    pub(crate) mask: u8,
    /// Has no bit outside `mask`.
    pub(crate) value: u8,
}

impl Pattern {
    /// Matches every cell, and changes none.
    pub const ANY: Self = Self { mask: 0, value: 0 };

    /// Also this terrain.
    #[inline]
    pub const fn with_terrain(self, terrain: Terrain) -> Self {
        self.with_bits(TERRAIN, terrain as u8)
    }

    /// Also a wall on the right, or none.
    #[inline]
    pub const fn with_right_wall(self, on: bool) -> Self {
        self.with_all(RIGHT_WALL, on)
    }

    /// Also a wall below, or none.
    #[inline]
    pub const fn with_down_wall(self, on: bool) -> Self {
        self.with_all(DOWN_WALL, on)
    }

    /// Also `flag`, set or clear.
    #[inline]
    pub const fn with_flag(self, flag: Flag, on: bool) -> Self {
        self.with_all(flag.bit(), on)
    }

    /// Also the four flags that `cell` has.
    #[inline]
    pub const fn with_flags_of(self, cell: Cell) -> Self {
        self.with_bits(FLAGS, cell.to_byte())
    }

    /// Whether `cell` has all the pattern's values.
    #[inline]
    pub const fn matches(self, cell: Cell) -> bool {
        cell.to_byte() & self.mask == self.value
    }

    /// `cell`, given all the pattern's values.
    #[inline]
    pub const fn apply(self, cell: Cell) -> Cell {
        Cell::from_byte(self.paint(cell.to_byte()))
    }

    /// All four flags, from a number up to 15.
    pub(crate) fn of_flags(flags: u8) -> Result<Self> {
        if flags > 15 {
            return Err(Error::invalid("flags", format!("{flags} is not from 0 to 15")));
        }
        Ok(Self::ANY.with_flags_of(Cell::from_byte(flags << 4)))
    }

    #[inline]
    pub(crate) const fn test(self) -> Test {
        Test::equal(self.mask, self.value)
    }

    #[inline]
    pub(crate) const fn paint(self, byte: u8) -> u8 {
        byte & !self.mask | self.value
    }

    #[inline]
    pub(crate) const fn with_all(self, mask: u8, on: bool) -> Self {
        self.with_bits(mask, if on { mask } else { 0 })
    }

    #[inline]
    const fn with_bits(self, mask: u8, value: u8) -> Self {
        Self { mask: self.mask | mask, value: self.value & !mask | value & mask }
    }
}

impl From<Terrain> for Pattern {
    #[inline]
    fn from(terrain: Terrain) -> Self {
        Self::ANY.with_terrain(terrain)
    }
}

impl From<Flag> for Pattern {
    #[inline]
    fn from(flag: Flag) -> Self {
        Self::ANY.with_flag(flag, true)
    }
}

impl From<Cell> for Pattern {
    #[inline]
    fn from(cell: Cell) -> Self {
        Self { mask: u8::MAX, value: cell.to_byte() }
    }
}
