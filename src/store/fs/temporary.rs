//! The names of files that are still being made, and their removal.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::{fs, process};

use crate::mutex::lock;

/// Each temporary name, with the process that made it. A forked child inherits its parent's list.
static UNFINISHED: Mutex<Vec<(u32, PathBuf)>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<(u32, PathBuf)>> {
    lock(&UNFINISHED)
}

/// Removes the temporary files of all saves that this process has under way. Those saves then fail,
/// and the files that they were to replace stay as they are.
///
/// Call it when a program is about to exit without unwinding, as on Ctrl-C. It takes a mutex, so
/// call it from a thread, and not from inside a signal handler.
///
/// ```
/// use bytegrid::{FileBuilder, FileOptions};
///
/// # let dir = tempfile::tempdir()?;
/// let builder = FileBuilder::new(dir.path().join("big.bgrid"), (64, 64), &FileOptions::new())?;
/// bytegrid::remove_unfinished_files();
/// assert!(builder.finish().is_err());
/// assert_eq!(std::fs::read_dir(dir.path())?.count(), 0);
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub fn remove_unfinished_files() {
    for (_, path) in unfinished().extract_if(.., |(maker, _)| *maker == process::id()) {
        let _ = fs::remove_file(path);
    }
}

/// The name of a file that is being made. Dropping it removes the file.
#[derive(Debug)]
pub(super) struct TemporaryName(PathBuf);

impl TemporaryName {
    pub(super) fn new(path: PathBuf) -> Self {
        unfinished().push((process::id(), path.clone()));
        Self(path)
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    /// The file has been renamed, so there is nothing left to remove.
    pub(super) fn forget(self) {
        self.unlist();
    }

    /// Returns whether the file was still this process's to remove.
    fn unlist(&self) -> bool {
        let (mut list, us) = (unfinished(), process::id());
        let index = list.iter().position(|(maker, path)| *maker == us && *path == self.0);
        index.map(|index| list.swap_remove(index)).is_some()
    }
}

impl Drop for TemporaryName {
    fn drop(&mut self) {
        if self.unlist() {
            let _ = fs::remove_file(&self.0);
        }
    }
}
