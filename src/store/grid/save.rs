//! Saving and loading whole grids.

use std::path::Path;

use super::image::Image;
use super::layout::Layout;
use super::memory::Memory;
use super::options::FileOptions;
use super::state::FileState;
use crate::encoding::labels;
use crate::encoding::region::Region;
use crate::error::Result;
use crate::grid::Grid;
use crate::grid::storage::Storage;
use crate::store::fs::{Contents, DiskFile, Lock};

impl Grid {
    /// Reads a file into memory and checks all of it. Unlike mapping it, this needs no `unsafe`.
    ///
    /// A file that a crash left behind is read at its last commit. One that a writer has open is
    /// [in use](crate::Error::InUse).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_from(DiskFile::open(path.as_ref(), Lock::Shared, &FileOptions::new().disk)?)
    }

    pub(crate) fn load_from(file: impl Contents) -> Result<Self> {
        let state = FileState::read(&file)?;
        let memory = Memory::read(&file, &state.header.layout)?;
        let grid = Grid { storage: Image::new(file, &state, memory, false)? };
        grid.verify_all()?;
        Ok(grid.storage.into_grid())
    }
}

impl<S: Storage> Grid<S> {
    /// Stores the grid durably. After a crash, the path has all of the old file or all of the new.
    ///
    /// An existing file is replaced, unless a handle has it open. A grid that is itself in a file
    /// is checked first, so damage never gets fresh checksums. For choices, see [`FileOptions::save`].
    ///
    /// ```
    /// use bytegrid::{Grid, Terrain};
    ///
    /// # let dir = tempfile::tempdir()?;
    /// # let path = dir.path().join("world.bgrid");
    /// let mut grid = Grid::new((64, 48))?;
    /// grid.set_terrain((3, 4), Terrain::Lava)?;
    /// grid.save(&path)?;
    /// assert_eq!(Grid::load(&path)?, grid);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        FileOptions::new().replace(true).save(path, self)
    }
}

impl FileOptions {
    /// Like [`Grid::save`], but an existing file is replaced only if [`replace`](Self::replace) says so.
    pub fn save(&self, path: impl AsRef<Path>, grid: &Grid<impl Storage>) -> Result<()> {
        let room = grid.bytes(Region::Labels).len() - labels::METADATA;
        let has_bricks = self.bricks || grid.has_bricks();
        let layout = Layout::new(grid.size(), has_bricks, self.metadata_capacity.max(room))?;
        let mut file = self.start_with(path.as_ref(), layout)?;
        file.put_grid(grid.view())?;
        file.finish(0)?.publish().map(drop)
    }
}
