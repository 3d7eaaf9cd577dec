//! Grids in memory.

use alloc::vec::Vec;
use alloc::{format, vec};

use super::Grid;
use super::claim::Claim;
use super::storage::{Read, Storage, StorageMut, Write};
use super::tracker::Tracker;
use crate::catalog::Catalog;
use crate::encoding::cell::Cell;
use crate::encoding::labels;
use crate::encoding::region::Region;
use crate::error::{Error, Result, check_size};
use crate::geometry::{Pos, Size};
use crate::memory;

/// The storage of a [`Grid`] in memory.
#[derive(Debug)]
pub struct Owned {
    size: Size,
    regions: [Vec<u8>; Region::ALL.len()],
    has_bricks: bool,
    catalog: Catalog,
    tracker: Tracker,
}

impl Grid {
    /// A grid of grass with no walls. Its memory is only claimed from the system as it is written.
    pub fn new(size: impl Into<Size>) -> Result<Self> {
        let size = size.into();
        check_size(size)?;
        Self::from_layers(size, memory::zeroed(size.area())?, None)
    }

    /// A grid whose cells are what `cell` returns, called in reading order.
    ///
    /// ```
    /// use bytegrid::{Grid, Terrain};
    ///
    /// let board = Grid::from_fn((8, 8), |pos| if (pos.x + pos.y) % 2 == 0 { Terrain::Rock } else { Terrain::Grass })?;
    /// assert_eq!(board.count(board.bounds(), Terrain::Rock)?, 32);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn from_fn<C: Into<Cell>>(
        size: impl Into<Size>,
        mut cell: impl FnMut(Pos) -> C,
    ) -> Result<Self> {
        let mut grid = Self::new(size)?;
        let width = grid.width().max(1) as usize;
        for (y, row) in (0..).zip(grid.raw(Region::Cells).chunks_exact_mut(width)) {
            (0..).zip(row).for_each(|(x, byte)| *byte = cell(Pos::new(x, y)).into().to_byte());
        }
        Ok(grid)
    }

    /// A grid that takes over raw row-major layers, such as [`cell_bytes`](Self::cell_bytes) and
    /// [`brick_bytes`](Self::brick_bytes) give. The lengths and every block are checked.
    pub fn from_layers(
        size: impl Into<Size>,
        cells: Vec<u8>,
        bricks: Option<Vec<u8>>,
    ) -> Result<Self> {
        let size = size.into();
        check_size(size)?;
        check_region(Region::Cells, &cells, size)?;
        let walls = |region: Region| memory::zeroed(region.fixed_len(size).unwrap_or(0));
        let (top, left, has_bricks) =
            (walls(Region::TopWalls)?, walls(Region::LeftWalls)?, bricks.is_some());
        let regions =
            [vec![0; labels::METADATA], top, left, Vec::new(), cells, bricks.unwrap_or_default()];
        Self::from_regions(size, regions, has_bricks)
    }

    /// Checks everything that bytes from outside could get wrong.
    pub(crate) fn from_regions(
        size: Size,
        regions: [Vec<u8>; 6],
        has_bricks: bool,
    ) -> Result<Self> {
        check_size(size)?;
        for (region, bytes) in Region::ALL.into_iter().zip(&regions) {
            if region != Region::Bricks || has_bricks {
                check_region(region, bytes, size)?;
            }
        }
        let catalog = Catalog::from_bytes(&regions[Region::Catalog as usize])?;
        let grid = Self::from_checked(size, regions, has_bricks, catalog);
        grid.check_blocks()?;
        Ok(grid)
    }

    pub(crate) fn from_checked(
        size: Size,
        regions: [Vec<u8>; 6],
        has_bricks: bool,
        catalog: Catalog,
    ) -> Self {
        Self { storage: Owned { size, regions, has_bricks, catalog, tracker: Tracker::default() } }
    }

    /// A blank grid with the flag names, metadata and catalog of `like`, and a brick layer if it has one.
    pub(crate) fn blank_like(size: Size, like: &Grid<impl Storage>) -> Result<Self> {
        let mut grid = Self::new(size)?;
        for region in [Region::Labels, Region::Catalog] {
            grid.storage.regions[region as usize] = like.bytes(region).to_vec();
        }
        grid.storage.catalog = like.catalog().clone();
        if like.has_bricks() {
            grid.storage.add_bricks()?;
        }
        Ok(grid)
    }

    /// The bytes of a grid that is still being made, and that nothing can be watching yet.
    pub(crate) fn raw(&mut self, region: Region) -> &mut [u8] {
        self.storage.bytes_mut(region)
    }
}

fn check_region(region: Region, bytes: &[u8], size: Size) -> Result<()> {
    match region.fixed_len(size) {
        Some(len) if len != bytes.len() as u64 => Err(Error::invalid(
            region.name(),
            format!("a {size} grid needs {len} bytes, not {}", bytes.len()),
        )),
        _ if bytes.last().is_some_and(|last| last & region.spare_bits(size) != 0) => {
            Err(Error::invalid(region.name(), "a bit past the last wall is set"))
        }
        _ if region == Region::Labels => labels::check(bytes),
        _ => Ok(()),
    }
}

impl Owned {
    #[cold]
    fn add_bricks(&mut self) -> Result<()> {
        self.regions[Region::Bricks as usize] = memory::zeroed(self.size.area())?;
        self.has_bricks = true;
        Ok(())
    }

    #[cold]
    fn grow(&mut self, claim: &Claim) -> Result<()> {
        let (bytes, len) = (&mut self.regions[claim.region as usize], claim.first_row().end);
        memory::reserve(bytes, len.saturating_sub(bytes.len()))?;
        bytes.resize(len.max(bytes.len()), 0);
        Ok(())
    }
}

/// The clone tracks and records nothing. Like `Vec`, this aborts if memory runs out:
/// [`Grid::to_grid`] returns an error instead.
impl Clone for Owned {
    fn clone(&self) -> Self {
        Self {
            regions: self.regions.clone(),
            catalog: self.catalog.clone(),
            tracker: Tracker::default(),
            ..*self
        }
    }
}

impl Storage for Owned {}

impl StorageMut for Owned {}

impl Read for Owned {
    #[inline]
    fn size(&self) -> Size {
        self.size
    }

    #[inline]
    fn bytes(&self, region: Region) -> &[u8] {
        &self.regions[region as usize]
    }

    #[inline]
    fn has_bricks(&self) -> bool {
        self.has_bricks
    }

    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    #[inline]
    fn tracker(&self) -> &Tracker {
        &self.tracker
    }
}

impl Write for Owned {
    #[inline]
    fn admit(&mut self, claims: &[Claim]) -> Result<()> {
        for claim in claims {
            if matches!(claim.region, Region::Labels | Region::Catalog) {
                self.grow(claim)?;
            }
            // As in a file, a catalog comes with a brick layer.
            if matches!(claim.region, Region::Bricks | Region::Catalog) && !self.has_bricks {
                self.add_bricks()?;
            }
        }
        Ok(())
    }

    #[inline]
    fn bytes_mut(&mut self, region: Region) -> &mut [u8] {
        &mut self.regions[region as usize]
    }

    fn catalog_mut(&mut self) -> &mut Catalog {
        &mut self.catalog
    }

    #[inline]
    fn tracker_mut(&mut self) -> &mut Tracker {
        &mut self.tracker
    }
}
