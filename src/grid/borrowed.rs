//! Grids that borrow any other kind, so that callers need no generics.

use core::fmt;
use core::ops::Range;

use super::Grid;
use super::claim::Claim;
use super::storage::{Ranges, Sealed, SealedMut, Storage, StorageMut};
use super::tracker::Tracker;
use crate::catalog::Catalog;
use crate::encoding::region::Region;
use crate::error::Result;
use crate::geometry::Size;

/// Any grid, borrowed for reading. It is `Copy`, and reads cells as fast as the grid itself.
///
/// ```
/// use bytegrid::{Grid, GridRef, Terrain};
///
/// fn lava(grid: GridRef<'_>) -> bytegrid::Result<u64> {
///     grid.count(grid.bounds(), Terrain::Lava)
/// }
///
/// assert_eq!(lava(Grid::new((4, 4))?.view())?, 0);
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub type GridRef<'a> = Grid<Borrowed<'a>>;

/// Any editable grid, borrowed for editing.
///
/// ```
/// use bytegrid::{Grid, GridMut, Terrain};
///
/// fn flood(mut grid: GridMut<'_>) -> bytegrid::Result<()> {
///     grid.fill(grid.bounds(), Terrain::Water)
/// }
///
/// let mut grid = Grid::new((4, 4))?;
/// flood(grid.view_mut())?;
/// assert_eq!(grid[(3, 3)].terrain(), Terrain::Water);
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub type GridMut<'a> = Grid<BorrowedMut<'a>>;

/// The storage of a [`GridRef`].
#[derive(Clone, Copy)]
pub struct Borrowed<'a> {
    // Kept here so that reading a cell is not a virtual call.
    size: Size,
    cells: &'a [u8],
    bricks: &'a [u8],
    inner: &'a dyn Sealed,
}

/// The storage of a [`GridMut`].
pub struct BorrowedMut<'a> {
    size: Size,
    inner: &'a mut dyn SealedMut,
}

impl<S: Storage> Grid<S> {
    /// The whole grid as a [`GridRef`].
    #[inline]
    pub fn view(&self) -> GridRef<'_> {
        let (cells, bricks) = (self.bytes(Region::Cells), self.bytes(Region::Bricks));
        Grid { storage: Borrowed { size: self.size(), cells, bricks, inner: &self.storage } }
    }
}

impl<S: StorageMut> Grid<S> {
    /// The whole grid as a [`GridMut`].
    #[inline]
    pub fn view_mut(&mut self) -> GridMut<'_> {
        Grid { storage: BorrowedMut { size: self.size(), inner: &mut self.storage } }
    }
}

/// The methods of `Sealed` that a wrapper passes straight on.
macro_rules! forward_reads {
    ($($field:ident).+) => {
        fn has_bricks(&self) -> bool {
            self.$($field).+.has_bricks()
        }

        fn catalog(&self) -> &Catalog {
            self.$($field).+.catalog()
        }

        #[inline]
        fn tracker(&self) -> &Tracker {
            self.$($field).+.tracker()
        }

        fn next_data(&self, region: Region, from: usize) -> Option<Range<usize>> {
            self.$($field).+.next_data(region, from)
        }

        fn prefetch(&self, region: Region, range: Range<usize>) {
            self.$($field).+.prefetch(region, range);
        }
    };
}
#[cfg(feature = "mmap")]
pub(crate) use forward_reads;

impl Storage for Borrowed<'_> {}

impl Sealed for Borrowed<'_> {
    #[inline]
    fn size(&self) -> Size {
        self.size
    }

    #[inline]
    fn bytes(&self, region: Region) -> &[u8] {
        match region {
            Region::Cells => self.cells,
            Region::Bricks => self.bricks,
            _ => self.inner.bytes(region),
        }
    }

    fn check(&self) -> Result<()> {
        self.inner.check()
    }

    fn check_ranges(&self, ranges: &mut Ranges<'_>) -> Result<()> {
        self.inner.check_ranges(ranges)
    }

    forward_reads!(inner);
}

impl Storage for BorrowedMut<'_> {}

impl StorageMut for BorrowedMut<'_> {}

impl Sealed for BorrowedMut<'_> {
    #[inline]
    fn size(&self) -> Size {
        self.size
    }

    #[inline]
    fn bytes(&self, region: Region) -> &[u8] {
        self.inner.bytes(region)
    }

    fn check(&self) -> Result<()> {
        self.inner.check()
    }

    fn check_ranges(&self, ranges: &mut Ranges<'_>) -> Result<()> {
        self.inner.check_ranges(ranges)
    }

    forward_reads!(inner);
}

impl SealedMut for BorrowedMut<'_> {
    fn admit(&mut self, claims: &[Claim]) -> Result<()> {
        self.inner.admit(claims)
    }

    fn check_claims(&mut self, claims: &[Claim]) -> Result<()> {
        self.inner.check_claims(claims)
    }

    fn check_room(&self, bytes: u64) -> Result<()> {
        self.inner.check_room(bytes)
    }

    fn bytes_mut(&mut self, region: Region) -> &mut [u8] {
        self.inner.bytes_mut(region)
    }

    fn catalog_mut(&mut self) -> &mut Catalog {
        self.inner.catalog_mut()
    }

    fn tracker_mut(&mut self) -> &mut Tracker {
        self.inner.tracker_mut()
    }
}

impl fmt::Debug for Borrowed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Borrowed").field("size", &self.size).finish_non_exhaustive()
    }
}

impl fmt::Debug for BorrowedMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BorrowedMut").field("size", &self.size).finish_non_exhaustive()
    }
}
