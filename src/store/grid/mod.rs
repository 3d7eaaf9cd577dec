//! The `.bgrid` file: a flat grid's bytes in checksummed pages, and a write-ahead log after them.

mod builder;
mod checksum;
mod header;
mod holes;
mod image;
mod layout;
#[cfg(feature = "mmap")]
pub(super) mod mapped;
mod memory;
mod new_file;
mod options;
mod replay;
mod save;
mod state;
mod verify;

pub use self::builder::FileBuilder;
#[cfg(feature = "world")]
pub(super) use self::header::MAGIC;
pub use self::options::FileOptions;
