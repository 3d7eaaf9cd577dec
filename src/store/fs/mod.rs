//! Files, locks, syncs and atomic replacement. Nothing here knows what a file holds.

mod contents;
mod disk;
mod file;
mod lock;
pub(crate) mod os;
mod owner;
mod plain;
mod staged;
mod temporary;

pub(crate) use self::contents::{Contents, FileBytes};
pub(crate) use self::disk::RealDisk;
pub use self::disk::{Barrier, Disk};
pub(crate) use self::file::{DiskFile, Lock};
pub use self::plain::write_atomically;
pub(crate) use self::staged::{Existing, StagedFile};
pub use self::temporary::remove_unfinished_files;
