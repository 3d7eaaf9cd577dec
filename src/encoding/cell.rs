//! The cell byte: two terrain bits, two wall bits and four flags.

use core::fmt;

use bytemuck::{Pod, Zeroable};

use crate::geometry::Side;

pub(crate) const TERRAIN: u8 = 0b0000_0011;
pub(crate) const RIGHT_WALL: u8 = 0b0000_0100;
pub(crate) const DOWN_WALL: u8 = 0b0000_1000;
pub(crate) const WALLS: u8 = RIGHT_WALL | DOWN_WALL;
pub(crate) const FLAGS: u8 = 0b1111_0000;

/// What a cell is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(u8)]
pub enum Terrain {
    /// 0, and so the terrain of a new grid.
    #[default]
    Grass,
    /// 1.
    Water,
    /// 2.
    Lava,
    /// 3.
    Rock,
}

impl Terrain {
    /// The four terrains, in the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Grass, Self::Water, Self::Lava, Self::Rock];

    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        ["grass", "water", "lava", "rock"][self as usize]
    }
}

impl fmt::Display for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One of a cell's four flags. Their meaning is the application's, so give them names:
/// `const VISITED: Flag = Flag::F0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(u8)]
pub enum Flag {
    /// Bit 4 of the cell.
    F0,
    /// Bit 5 of the cell.
    F1,
    /// Bit 6 of the cell.
    F2,
    /// Bit 7 of the cell.
    F3,
}

impl Flag {
    /// The four flags, in the order of their numbers.
    pub const ALL: [Self; 4] = [Self::F0, Self::F1, Self::F2, Self::F3];

    #[inline]
    pub(crate) const fn bit(self) -> u8 {
        0x10 << self as u8
    }
}

/// One cell, in one byte.
///
/// | Bits | Meaning |
/// |---|---|
/// | 0-1 | the [`Terrain`] |
/// | 2 | a wall on the right |
/// | 3 | a wall below |
/// | 4-7 | the four [`Flag`]s |
///
/// All 256 values are valid, and `Cell` is [`bytemuck::Pod`], so rows cast to `&[u8]` for free.
/// The walls above and to the left belong to the neighbours: ask [`Grid::walls`](crate::Grid::walls).
///
/// ```
/// use bytegrid::{Cell, Flag, Terrain};
///
/// let cell = Cell::new(Terrain::Lava).with_right_wall(true).with_flag(Flag::F0, true);
/// assert_eq!(cell.to_byte(), 0b0001_0110);
/// assert_eq!(cell.with_terrain(Terrain::Water).flags(), 1);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
#[repr(transparent)]
pub struct Cell(u8);

impl Cell {
    /// A cell of this terrain, with no wall and no flag.
    #[inline]
    pub const fn new(terrain: Terrain) -> Self {
        Self(terrain as u8)
    }

    /// The cell that this byte encodes.
    #[inline]
    pub const fn from_byte(byte: u8) -> Self {
        Self(byte)
    }

    /// The byte that encodes this cell.
    #[inline]
    pub const fn to_byte(self) -> u8 {
        self.0
    }

    /// The terrain.
    #[inline]
    pub const fn terrain(self) -> Terrain {
        match self.0 & TERRAIN {
            0 => Terrain::Grass,
            1 => Terrain::Water,
            2 => Terrain::Lava,
            _ => Terrain::Rock,
        }
    }

    /// Whether there is a wall on the right.
    #[inline]
    pub const fn right_wall(self) -> bool {
        self.0 & RIGHT_WALL != 0
    }

    /// Whether there is a wall below.
    #[inline]
    pub const fn down_wall(self) -> bool {
        self.0 & DOWN_WALL != 0
    }

    /// Whether `flag` is set.
    #[inline]
    pub const fn flag(self, flag: Flag) -> bool {
        self.0 & flag.bit() != 0
    }

    /// All four flags as a number from 0 to 15, with [`Flag::F0`] as its lowest bit.
    #[inline]
    pub const fn flags(self) -> u8 {
        self.0 >> 4
    }

    /// The same cell with another terrain.
    #[inline]
    #[must_use]
    pub const fn with_terrain(self, terrain: Terrain) -> Self {
        Self(self.0 & !TERRAIN | terrain as u8)
    }

    /// The same cell with or without a wall on the right.
    #[inline]
    #[must_use]
    pub const fn with_right_wall(self, on: bool) -> Self {
        self.with_bit(RIGHT_WALL, on)
    }

    /// The same cell with or without a wall below.
    #[inline]
    #[must_use]
    pub const fn with_down_wall(self, on: bool) -> Self {
        self.with_bit(DOWN_WALL, on)
    }

    /// The same cell with `flag` set or cleared.
    #[inline]
    #[must_use]
    pub const fn with_flag(self, flag: Flag, on: bool) -> Self {
        self.with_bit(flag.bit(), on)
    }

    #[inline]
    const fn with_bit(self, bit: u8, on: bool) -> Self {
        Self(if on { self.0 | bit } else { self.0 & !bit })
    }
}

impl From<Terrain> for Cell {
    #[inline]
    fn from(terrain: Terrain) -> Self {
        Self::new(terrain)
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cell({}", self.terrain())?;
        for (wall, side) in [(self.right_wall(), Side::Right), (self.down_wall(), Side::Down)] {
            if wall {
                write!(f, ", {side} wall")?;
            }
        }
        Flag::ALL
            .iter()
            .filter(|&&flag| self.flag(flag))
            .try_for_each(|flag| write!(f, ", {flag:?}"))?;
        f.write_str(")")
    }
}

/// The walls on all four sides of a cell, from [`Grid::walls`](crate::Grid::walls).
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Walls(u8);

impl Walls {
    #[inline]
    pub(crate) const fn new(above: Cell, cell: Cell, left: Cell) -> Self {
        Self((above.0 & DOWN_WALL) >> 3 | (cell.0 & WALLS) >> 1 | (left.0 & RIGHT_WALL) << 1)
    }

    /// Whether `side` has a wall.
    #[inline]
    pub const fn has(self, side: Side) -> bool {
        self.0 >> side as u8 & 1 != 0
    }

    /// The walls as a number from 0 to 15, handy as an index of tiles: up 1, right 2, down 4, left 8.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// The sides that have a wall, clockwise from the top.
    pub fn sides(self) -> impl Iterator<Item = Side> + Clone {
        Side::ALL.into_iter().filter(move |&side| self.has(side))
    }
}

impl fmt::Debug for Walls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.sides()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_setter_changes_its_own_bits_and_no_others() {
        for byte in 0..=255 {
            let cell = Cell::from_byte(byte);
            for (number, terrain) in (0..).zip(Terrain::ALL) {
                assert_eq!(cell.with_terrain(terrain).0, byte & 0xFC | number);
                assert_eq!(cell.with_terrain(terrain).terrain(), terrain);
            }
            for on in [false, true] {
                let expect = |bit: u8| byte & !(1 << bit) | u8::from(on) << bit;
                assert_eq!(cell.with_right_wall(on).0, expect(2));
                assert_eq!(cell.with_down_wall(on).0, expect(3));
                for (bit, flag) in (4..).zip(Flag::ALL) {
                    assert_eq!(cell.with_flag(flag, on).0, expect(bit));
                    assert_eq!(cell.with_flag(flag, on).flag(flag), on);
                }
            }
        }
    }
}
