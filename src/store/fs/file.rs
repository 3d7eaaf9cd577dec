//! An open file, with its lock, whose errors carry its path.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::lock::FileLock;
use super::owner::Owner;
use super::{Barrier, Contents, Disk, os};
use crate::error::{Error, Result};

/// How often to try again when the file is replaced just as it is being locked.
pub(super) const ATTEMPTS: usize = 16;

/// How a handle shares its file. A lock keeps out other locks, and never a read or a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lock {
    /// Read-only, beside any writer.
    #[cfg_attr(not(feature = "world"), allow(dead_code, reason = "a grid's readers all lock"))]
    None,
    /// Read-only, and keeps out writers.
    Shared,
    /// Writable, and keeps out all other locks.
    Exclusive,
    /// Like `Exclusive`, but goes on with no lock on a file system that has none.
    ExclusiveIfSupported,
}

/// An open file. Any number of threads can read and write it at once, each at its own offset.
#[derive(Debug)]
pub struct DiskFile {
    pub(crate) file: File,
    /// A handle for reads, on a system where those through `file` would wait for its writes and syncs.
    reading: Option<File>,
    /// As the caller spelled it, for messages.
    pub(crate) path: PathBuf,
    /// With links and the working directory resolved, as they were at opening.
    pub(crate) real_path: PathBuf,
    pub(crate) disk: Arc<dyn Disk>,
    pub(super) lock: Lock,
    held: Option<FileLock>,
    owner: Owner,
}

pub(super) fn io_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io { action, path: path.into(), cause }
}

impl Error {
    pub(crate) fn is_io(&self, kind: ErrorKind) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == kind)
    }

    pub(crate) fn is_disk_full(&self) -> bool {
        let kinds = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];
        kinds.into_iter().any(|kind| self.is_io(kind))
    }
}

impl DiskFile {
    /// Opens and locks the file that `path` names. It never waits for a lock.
    pub(crate) fn open(path: &Path, lock: Lock, disk: &Arc<dyn Disk>) -> Result<Self> {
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
                .write(!matches!(lock, Lock::None | Lock::Shared))
                .open(&real_path)
                .map_err(io_error("open", path))?;
            let opened = Self::new(file, &real_path, path, real_path.clone(), lock, disk)?;
            if lock == Lock::None || opened.is_still_named()? {
                return Ok(opened);
            }
        }
        Err(Error::InUse { path: path.into() })
    }

    /// Locks a file that is open. It is at `name` for now, which for a staged file is not `real_path`.
    pub(super) fn new(
        file: File,
        name: &Path,
        path: &Path,
        real_path: PathBuf,
        lock: Lock,
        disk: &Arc<dyn Disk>,
    ) -> Result<Self> {
        let taken = (lock != Lock::None).then(|| FileLock::take(&file, name, lock != Lock::Shared));
        let held = match taken.transpose() {
            Ok(held) => held,
            Err(TryLockError::WouldBlock) => return Err(Error::InUse { path: path.into() }),
            Err(TryLockError::Error(_)) if lock == Lock::ExclusiveIfSupported => None,
            Err(TryLockError::Error(cause)) => return Err(io_error("lock", path)(cause)),
        };
        let (path, disk) = (path.into(), disk.clone());
        Ok(Self { file, reading: None, path, real_path, disk, lock, held, owner: Owner::new() })
    }

    /// Another handle to the same file. It holds no lock, and its reads do not wait for writes or syncs.
    #[cfg(feature = "world")]
    pub(crate) fn unlocked_copy(&self) -> Result<Self> {
        let (file, name) = (self.file.try_clone().map_err(self.error("open"))?, &self.real_path);
        let mut copy = Self::new(file, name, &self.path, name.clone(), Lock::None, &self.disk)?;
        copy.reading = os::reading_handle(&self.file);
        Ok(copy)
    }

    #[cfg(feature = "world")]
    pub(crate) fn free_space(&self) -> Option<u64> {
        self.disk.free_space(&self.file, &self.real_path)
    }

    /// Whether the path still leads to this file, and not to one that has replaced it.
    pub(crate) fn is_still_named(&self) -> Result<bool> {
        match os::is_at(&self.file, &self.real_path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(false)
            }
            result => result.map_err(self.error("identify")),
        }
    }

    /// Refuses if the file has no name left, so that all it holds will go when it is closed. One
    /// that was only moved passes.
    pub(crate) fn check_reachable(&self) -> Result<()> {
        if os::has_links(&self.file).map_err(self.error("identify"))? || self.is_still_named()? {
            return Ok(());
        }
        let cause = "it was replaced or removed while open, so its commits will be lost";
        Err(self.error("store")(io::Error::new(ErrorKind::NotFound, cause)))
    }

    /// Whether the file belongs to the other side of a fork. Both sides have this handle, so
    /// the lock cannot keep them apart.
    pub(crate) fn is_inherited(&self) -> bool {
        !self.owner.is_this_process()
    }

    /// Refuses if the file belongs to the other side of a fork.
    pub(crate) fn check_process(&self) -> Result<()> {
        if self.is_inherited() { Err(self.forked()) } else { Ok(()) }
    }

    /// Like `check_process`, and no earlier fork can take over afterwards. Every change starts with this.
    pub(super) fn start_change(&self) -> Result<()> {
        if self.owner.count_change() { Ok(()) } else { Err(self.forked()) }
    }

    /// Lets a forked child [take over](Self::take_over).
    pub(crate) fn allow_takeover(&mut self) -> Result<()> {
        self.held.iter_mut().for_each(|lock| lock.allow_takeover(&self.file));
        self.owner.share().map_err(self.error("open"))
    }

    /// Makes this process the owner of a file that it inherited, unless that has changed since the fork.
    ///
    /// The parent may have let go of the lock, so `is_unchanged` must tell whether another writer came.
    pub(crate) fn take_over(&self, is_unchanged: impl FnOnce() -> bool) -> Result<()> {
        let Some(lock) = &self.held else { return self.check_process() };
        if self.is_inherited() && !self.owner.take_over() {
            lock.leave();
        } else if !lock.take_over(&self.file, &self.real_path, is_unchanged) {
            self.owner.release(|| lock.release(&self.file));
            self.owner.abandon();
        }
        self.check_process()
    }

    fn forked(&self) -> Error {
        let cause = "this handle was shared by a fork, and the file belongs to another process";
        self.error("write to")(io::Error::new(ErrorKind::PermissionDenied, cause))
    }

    pub(crate) fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.start_change()?;
        self.disk.write(&self.file, offset, bytes).map_err(self.error("write to"))
    }

    pub(crate) fn set_len(&self, len: u64) -> Result<()> {
        self.start_change()?;
        self.disk.set_len(&self.file, len).map_err(self.error("set the length of"))
    }

    pub(crate) fn sync(&self, why: Barrier) -> Result<()> {
        self.check_process()?;
        self.disk.sync(&self.file, why).map_err(self.error("sync"))
    }

    pub(crate) fn sync_name(&self, why: Barrier) -> Result<()> {
        let synced = self.disk.sync_name(&self.file, &self.real_path, why);
        synced.map_err(self.error("sync the directory of"))
    }

    pub(super) fn rename_from(&self, temporary: &Path, replace: bool) -> Result<()> {
        self.check_process()?;
        self.disk.rename(temporary, &self.real_path, replace).map_err(self.error("name"))
    }

    pub(crate) fn error(&self, action: &'static str) -> impl FnOnce(io::Error) -> Error {
        io_error(action, &self.path)
    }
}

impl Contents for DiskFile {
    fn path(&self) -> &Path {
        &self.path
    }

    fn len(&self) -> Result<u64> {
        Ok(self.file.metadata().map_err(self.error("read"))?.len())
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        os::read_at(self.reading.as_ref().unwrap_or(&self.file), offset, bytes)
            .map_err(self.error("read"))
    }

    fn data_start(&self, range: Range<u64>) -> Option<u64> {
        if range.is_empty() {
            return None;
        }
        os::seek_data(&self.file, range.start).filter(|&start| start < range.end)
    }

    fn data_end(&self, range: Range<u64>) -> u64 {
        os::seek_hole(&self.file, range.start).clamp(range.start + 1, range.end)
    }
}

impl Drop for DiskFile {
    /// Only the process that owns the file unlocks it, since the other side of a fork may share the lock.
    fn drop(&mut self) {
        if let Some(lock) = &self.held {
            self.owner.release(|| lock.release(&self.file));
        }
    }
}
