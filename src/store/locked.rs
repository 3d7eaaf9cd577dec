//! An open, locked file, whose errors carry its path.

use std::fs::{self, File, TryLockError};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use same_file::Handle;

use super::disk::{Barrier, Disk};
use super::os;
use crate::error::{Damage, Error, Result};

/// How often to try again when the file is replaced just as it is being locked.
pub(crate) const ATTEMPTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Reader,
    #[cfg(feature = "mmap")]
    Writer,
    /// Keeps everyone out while a new file takes this one's name.
    Replacer,
}

#[derive(Debug)]
pub(crate) struct Locked {
    pub(crate) file: File,
    /// As the caller spelled it, for messages.
    pub(crate) path: PathBuf,
    /// With links and the working directory resolved, as they were at opening.
    pub(crate) real_path: PathBuf,
    pub(crate) disk: Arc<dyn Disk>,
}

pub(crate) fn io_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io { action, path: path.into(), cause }
}

impl Error {
    pub(crate) fn is_io(&self, kind: io::ErrorKind) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == kind)
    }
}

impl Locked {
    pub(crate) fn open(path: &Path, role: Role, disk: &Arc<dyn Disk>) -> Result<Self> {
        for _ in 0..ATTEMPTS {
            // Opening a pipe would wait for its writer.
            if !fs::metadata(path).map_err(io_error("open", path))?.is_file() {
                return Err(Error::NotAGridFile {
                    path: path.into(),
                    cause: "it is not a regular file",
                });
            }
            let real_path = fs::canonicalize(path).map_err(io_error("open", path))?;
            let file = File::options()
                .read(true)
                .write(role != Role::Reader)
                .open(&real_path)
                .map_err(io_error("open", path))?;
            let locked = Self::lock(file, path, real_path, role, disk)?;
            if locked.is_still_named()? {
                return Ok(locked);
            }
        }
        Err(Error::InUse { path: path.into() })
    }

    pub(crate) fn lock(
        file: File,
        path: &Path,
        real_path: PathBuf,
        role: Role,
        disk: &Arc<dyn Disk>,
    ) -> Result<Self> {
        match if role == Role::Reader { file.try_lock_shared() } else { file.try_lock() } {
            Ok(()) => Ok(Self { file, path: path.into(), real_path, disk: disk.clone() }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse { path: path.into() }),
            Err(TryLockError::Error(cause)) => Err(io_error("lock", path)(cause)),
        }
    }

    /// Whether the path still leads to this file, and not to one that has replaced it.
    pub(crate) fn is_still_named(&self) -> Result<bool> {
        let ours =
            self.file.try_clone().and_then(Handle::from_file).map_err(self.error("identify"))?;
        Ok(Handle::from_path(&self.real_path).is_ok_and(|named| named == ours))
    }

    pub(crate) fn len(&self) -> Result<u64> {
        Ok(self.file.metadata().map_err(self.error("read"))?.len())
    }

    pub(crate) fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        os::read_at(&self.file, offset, bytes).map_err(self.error("read"))
    }

    /// The first stretch of `range` that is not a hole.
    pub(crate) fn next_data(&self, range: Range<u64>) -> Option<Range<u64>> {
        let data =
            os::next_data(&self.file, Some(range.start).filter(|&start| start < range.end)?)?;
        Some(data.start..data.end.min(range.end)).filter(|data| !data.is_empty())
    }

    pub(crate) fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.disk.write(&self.file, offset, bytes).map_err(self.error("write to"))
    }

    pub(crate) fn set_len(&self, len: u64) -> Result<()> {
        self.disk.set_len(&self.file, len).map_err(self.error("set the length of"))
    }

    pub(crate) fn sync(&self, why: Barrier) -> Result<()> {
        self.disk.sync(&self.file, why).map_err(self.error("sync"))
    }

    pub(crate) fn sync_name(&self, why: Barrier) -> Result<()> {
        self.disk.sync_name(&self.real_path, why).map_err(self.error("sync the directory of"))
    }

    pub(crate) fn error(&self, action: &'static str) -> impl FnOnce(io::Error) -> Error {
        io_error(action, &self.path)
    }

    pub(crate) fn damaged(&self, what: impl ToString) -> Error {
        Error::Damaged { path: self.path.clone(), damage: vec![Damage::Other(what.to_string())] }
    }
}

impl Drop for Locked {
    /// Closing is not enough: a child that another thread has just forked shares the lock.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}
