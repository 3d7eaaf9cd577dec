//! The six byte strings that make up a grid, wherever it is stored.

use crate::geometry::Size;

/// The unit, in bytes, in which regions are compared, kept for rollback and logged. It is part of
/// the grid file format.
pub(crate) const LINE: usize = 64;

/// One of the byte strings that make up a grid. All zeroes is the blank value of each, and a
/// string that storage keeps short, or not at all, stands for one padded with zeroes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Region {
    /// Flag names and the application's metadata.
    Labels,
    /// A bit for the wall above each cell of the top row.
    TopWalls,
    /// A bit for the wall left of each cell of the first column.
    LeftWalls,
    Catalog,
    Cells,
    Bricks,
}

impl Region {
    /// In the order in which a file holds them.
    pub(crate) const ALL: [Self; 6] =
        [Self::Labels, Self::TopWalls, Self::LeftWalls, Self::Catalog, Self::Cells, Self::Bricks];

    /// How many outer walls the region holds. A grid with no cells has none.
    pub(crate) fn wall_count(self, size: Size) -> usize {
        match self {
            Self::TopWalls if size.height > 0 => size.width as usize,
            Self::LeftWalls if size.width > 0 => size.height as usize,
            _ => 0,
        }
    }

    /// The length in bytes, where the grid's size fixes it.
    pub(crate) fn fixed_len(self, size: Size) -> Option<u64> {
        match self {
            Self::Labels | Self::Catalog => None,
            Self::TopWalls | Self::LeftWalls => Some(self.wall_count(size).div_ceil(8) as u64),
            Self::Cells | Self::Bricks => Some(size.area()),
        }
    }

    /// The bits of the region's last byte that lie past the last outer wall, and must be zero.
    pub(crate) fn spare_bits(self, size: Size) -> u8 {
        match self.wall_count(size) % 8 {
            0 => 0,
            used => u8::MAX << used,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Labels => "flag names and metadata",
            Self::TopWalls => "top outer walls",
            Self::LeftWalls => "left outer walls",
            Self::Catalog => "catalog",
            Self::Cells => "cell layer",
            Self::Bricks => "brick layer",
        }
    }
}
