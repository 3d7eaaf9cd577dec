//! Every change to a file passes through here, so that tests can put a failing disk behind it.

use std::fmt::Debug;
use std::fs::File;
use std::io;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;

use super::os;

/// Why a sync is there. A test skips each in turn, and must then lose data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "mmap"), allow(dead_code))]
pub enum Barrier {
    /// A new file is whole before it gets its name.
    NewFile,
    /// That name is stored before the save is reported.
    NewName,
    /// A name whose maker was killed before it could sync is stored before a commit relies on it.
    AdoptedName,
    /// The log exists before a slot can be torn, since only with a log is that not damage.
    LogExists,
    /// One slot is whole before the other is touched.
    FirstSlot,
    /// Both are whole before the log is used or trimmed.
    SecondSlot,
    /// A durable commit's record is stored before it is reported.
    Commit,
    /// Deferred commits are stored before `sync` returns.
    Sync,
    /// Deferred commits are stored before their pages go home.
    LogBeforeHome,
    /// The pages are home before the log that holds them is retired.
    Home,
    /// What a killed writer left in the page cache is stored before anything relies on it.
    Recovery,
}

/// Where writes go. The provided methods are the real ones.
pub trait Disk: Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Writes all of `bytes`, or perhaps some of them and then fails.
    fn write(&self, file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        os::write_at(file, offset, bytes)
    }

    /// Grows or trims the file.
    fn set_len(&self, file: &File, len: u64) -> io::Result<()> {
        file.set_len(len)
    }

    /// Stores the file's bytes and length.
    fn sync(&self, file: &File, _why: Barrier) -> io::Result<()> {
        file.sync_data()
    }

    /// Stores the names in the directory of `path`, which is absolute.
    fn sync_name(&self, path: &Path, _why: Barrier) -> io::Result<()> {
        os::sync_directory(path.parent().unwrap_or(path))
    }
}

#[derive(Debug)]
pub(crate) struct RealDisk;

impl Disk for RealDisk {}
