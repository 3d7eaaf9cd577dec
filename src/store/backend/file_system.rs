//! A world in one file of the file system. Names, locks and owners are dealt with only here.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Backend, File, PromoteError, Source};
use crate::error::{Error, Result};
use crate::store::fs::{Barrier, Contents, Disk, DiskFile, Existing, Lock, RealDisk, StagedFile};

/// A `.bworld` file, as [`World::open`](crate::World::open) uses it. It is locked while it is open. A
/// staged file is made beside it, is given its owner and permissions, and is renamed over it.
///
/// Name this type only to wrap it in a back end of your own, such as one that counts or encrypts.
#[derive(Debug)]
pub struct FileSystem {
    path: PathBuf,
    /// What the first promotion does about a file that is already there.
    existing: Existing,
    disk: Arc<dyn Disk>,
    live: Option<DiskFile>,
    staged: Option<StagedFile>,
}

impl FileSystem {
    /// The file at `path`, which need not exist yet.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self::on_disk(path.as_ref(), Existing::Refuse, Arc::new(RealDisk))
    }

    pub(crate) fn on_disk(path: &Path, existing: Existing, disk: Arc<dyn Disk>) -> Self {
        Self { path: path.into(), existing, disk, live: None, staged: None }
    }

    /// Like [`Backend::open`], but a missing file is an error.
    pub(crate) fn open_existing(&mut self) -> Result<Arc<dyn File>> {
        let file = open_file(&self.path, Lock::Exclusive, &self.disk)?;
        file.sync_name(Barrier::AdoptedName)?;
        StagedFile::remove_stale_successor(&file);
        shared(self.live.insert(file))
    }
}

/// Opens and locks what should be a world's file.
pub(crate) fn open_file(path: &Path, lock: Lock, disk: &Arc<dyn Disk>) -> Result<DiskFile> {
    DiskFile::open(path, lock, disk).map_err(|error| match error {
        Error::NotAGridFile { path, cause } => Error::NotAWorldFile { path, cause },
        other => other,
    })
}

/// A handle that holds no lock, since a snapshot may keep it after the writer has gone.
fn shared(file: &DiskFile) -> Result<Arc<dyn File>> {
    Ok(Arc::new(file.unlocked_copy()?))
}

impl Backend for FileSystem {
    fn open(&mut self) -> io::Result<Option<Arc<dyn File>>> {
        match self.open_existing() {
            Err(error) if error.is_io(ErrorKind::NotFound) => Ok(None),
            opened => opened.map(Some).map_err(Error::into_io),
        }
    }

    fn stage(&mut self) -> io::Result<Arc<dyn File>> {
        self.staged = None;
        let staged = match &self.live {
            Some(live) => StagedFile::successor_of(live),
            None => StagedFile::create(&self.path, self.existing, Lock::Exclusive, &self.disk),
        };
        staged.and_then(|staged| shared(&self.staged.insert(staged).file)).map_err(Error::into_io)
    }

    fn promote(&mut self) -> Result<(), PromoteError> {
        let refused = |error: Error| PromoteError::Refused(error.into_io());
        let staged = self.staged.take().ok_or(PromoteError::Refused(ErrorKind::NotFound.into()))?;
        let staged = staged.already_synced();
        let Some(old) = &self.live else {
            self.live = Some(staged.publish().map_err(Error::into_io)?);
            return Ok(());
        };
        let new = self.live.insert(staged.replace(old).map_err(refused)?);
        Ok(new.sync_name(Barrier::SuccessorName).map_err(Error::into_io)?)
    }

    fn discard(&mut self) {
        self.staged = None;
    }

    fn check_live(&self) -> io::Result<()> {
        self.live.iter().try_for_each(DiskFile::check_reachable).map_err(Error::into_io)
    }

    fn check_replacement(&self) -> io::Result<()> {
        self.staged.iter().try_for_each(StagedFile::check_access_kept).map_err(Error::into_io)
    }

    fn free_space(&self) -> Option<u64> {
        self.live.as_ref()?.free_space()
    }
}

impl Source for DiskFile {
    fn len(&self) -> io::Result<u64> {
        Contents::len(self).map_err(Error::into_io)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.read(offset, bytes).map_err(Error::into_io)
    }

    fn name(&self) -> &Path {
        &self.path
    }

    fn path(&self) -> Option<&Path> {
        Some(&self.real_path)
    }
}

impl File for DiskFile {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.write(offset, bytes).map_err(Error::into_io)
    }

    fn set_len(&self, len: u64) -> io::Result<()> {
        DiskFile::set_len(self, len).map_err(Error::into_io)
    }

    fn sync(&self) -> io::Result<()> {
        self.sync_for(Barrier::Successor)
    }

    fn sync_for(&self, why: Barrier) -> io::Result<()> {
        DiskFile::sync(self, why).map_err(Error::into_io)
    }
}

/// The file's cursor is not used, but on Windows a read moves it.
impl Source for std::fs::File {
    fn len(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        crate::store::fs::os::read_at(self, offset, bytes)
    }

    fn name(&self) -> &Path {
        Path::new("<file>")
    }
}

/// The file must be open for reading and writing, and not for appending. It is not locked.
impl File for std::fs::File {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        RealDisk.write(self, offset, bytes)
    }

    fn set_len(&self, len: u64) -> io::Result<()> {
        RealDisk.set_len(self, len)
    }

    fn sync(&self) -> io::Result<()> {
        RealDisk.sync(self, Barrier::Sync)
    }
}
