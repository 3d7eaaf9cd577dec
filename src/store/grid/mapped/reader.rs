//! Files mapped for reading.

use std::path::Path;

use super::mapping::{Access, Contract, Mapping};
use crate::encoding::region::Region;
use crate::error::Result;
use crate::geometry::Rect;
use crate::grid::Grid;
use crate::store::fs::{DiskFile, Lock};
use crate::store::grid::header::VERSION;
use crate::store::grid::image::Image;
use crate::store::grid::layout::Layout;
use crate::store::grid::memory::Memory;
use crate::store::grid::options::FileOptions;
use crate::store::grid::state::FileState;

/// A file mapped for reading. It has every reading method of [`Grid`].
///
/// Opening a closed file reads at most 4 MiB of checksums at any size (though on tmpfs the time grows
/// with the data held), and pages are read as they are touched. Those reads are not checksummed:
/// [`verify`](Self::verify) and [`Grid::load`] are.
///
/// ```
/// use bytegrid::{FileOptions, MappedGrid, Terrain};
///
/// # let dir = tempfile::tempdir()?;
/// # let path = dir.path().join("world.bgrid");
/// FileOptions::new().create_empty(&path, (10_000, 10_000))?;
/// // SAFETY: only bytegrid writes to this file while it is open.
/// let grid = unsafe { MappedGrid::open(&path)? };
/// assert_eq!(grid.count(grid.bounds(), Terrain::Grass)?, 100_000_000);
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub type MappedGrid = Grid<Image>;

/// Facts about a file, for tools that read its layers themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileInfo {
    /// The version of the file format.
    pub format_version: u32,
    /// Where the cell layer starts in the file.
    pub cells_offset: u64,
    /// Where the brick layer starts, if there is one.
    pub bricks_offset: Option<u64>,
    /// The most metadata that the file can hold.
    pub metadata_capacity: usize,
    /// Whether some commits are only in the log, so that the layers in the file are out of date.
    pub has_pending_log: bool,
}

impl MappedGrid {
    /// Maps a file, sharing it with other readers and keeping writers out.
    ///
    /// A file that a crash left behind opens at its last commit. All its data is checked first, since
    /// an unfinished copy looks the same. Nothing is written to it, so read-only media will do.
    ///
    /// # Safety
    ///
    /// Until the handle is dropped:
    ///
    /// - Nothing but bytegrid may write to the file or truncate it. bytegrid's own handles, in any
    ///   process, keep to a lock that other programs can ignore. Renaming or removing it is safe.
    /// - The file must be on a local file system, where that lock works.
    ///
    /// A failing or unplugged disk ends the process with a signal, as with any mapping.
    #[allow(unsafe_code)]
    pub unsafe fn open(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: the caller makes the same promise, and the file is locked next.
        Self::open_shared(path.as_ref(), false, unsafe { Contract::accept() })
    }

    /// Like [`open`](Self::open), but accepts a file that looks like an unfinished copy, to rescue
    /// what can be read. Its cells may be a mix of several commits.
    ///
    /// # Safety
    ///
    /// As for [`open`](Self::open).
    #[allow(unsafe_code)]
    pub unsafe fn open_unverified(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: the caller makes the same promise, and the file is locked next.
        Self::open_shared(path.as_ref(), true, unsafe { Contract::accept() })
    }

    fn open_shared(path: &Path, allow_mix: bool, contract: Contract) -> Result<Self> {
        let file = DiskFile::open(path, Lock::Shared, &FileOptions::new().disk)?;
        let state = FileState::read(&file)?;
        let memory = Self::map(&file, &state, state.has_log, contract)?;
        Ok(Self { storage: Image::new(file, &state, memory, allow_mix)? })
    }

    pub(crate) fn map(
        file: &DiskFile,
        state: &FileState,
        private: bool,
        contract: Contract,
    ) -> Result<Memory> {
        let layout = &state.header.layout;
        let access = Access::for_width(layout.size.width);
        Mapping::new(file, layout.end, private, access, contract).map(Memory::Mapped)
    }

    /// Checks the whole file: headers, log, checksums, padding and every block. Holes are skipped, so
    /// the time depends on how much data the file holds. The [error](crate::Error::Damaged) names the damaged cells.
    pub fn verify(&self) -> Result<()> {
        self.verify_all()
    }

    /// Checks only the pages that hold the cells, walls and bricks of `rect`, the flag names, the
    /// metadata and the catalog. Call it before trusting a window of a large file.
    pub fn verify_rect(&self, rect: Rect) -> Result<()> {
        self.check_rect(rect)?;
        self.check_checksums(rect)
    }

    /// How many commits have changed the file. [`Grid::save`] starts again from 0.
    pub fn commit_number(&self) -> u64 {
        self.storage.tail.commit
    }

    /// The format version, and where the layers are.
    pub fn file_info(&self) -> FileInfo {
        let layout = &self.storage.layout;
        let offset = |layer| layout.region(layer).start as u64;
        FileInfo {
            format_version: VERSION,
            cells_offset: offset(Region::Cells),
            bricks_offset: layout.has_bricks.then(|| offset(Region::Bricks)),
            metadata_capacity: layout.metadata_capacity,
            has_pending_log: self.storage.log_len() > 0,
        }
    }

    /// Tells the system how the file will be read.
    pub fn set_access(&mut self, access: Access) {
        if let Memory::Mapped(mapping) = &mut self.storage.memory {
            mapping.set_access(access);
        }
    }
}

impl FileOptions {
    /// Like [`save`](Self::save), but the copy keeps the file's commit number and its layout.
    pub fn backup(&self, path: impl AsRef<Path>, grid: &MappedGrid) -> Result<()> {
        let room = grid.storage.layout.metadata_capacity;
        let layout = Layout::new(grid.size(), grid.has_bricks(), room)?;
        let mut copy = self.start_with(path.as_ref(), layout)?;
        copy.put_grid(grid.view())?;
        copy.finish(grid.commit_number())?.publish().map(drop)
    }
}
