//! Grids in files. `docs/format.md` gives the bytes, and `docs/durability.md` the crash argument.

pub(crate) mod builder;
mod checksum;
pub(crate) mod disk;
#[cfg(feature = "mmap")]
pub(crate) mod file;
mod frame;
mod header;
pub(crate) mod image;
#[cfg(feature = "mmap")]
mod journal;
mod layout;
#[cfg(feature = "mmap")]
mod ledger;
#[cfg(feature = "mmap")]
pub(crate) mod limits;
mod locked;
mod log;
#[cfg(feature = "mmap")]
pub(crate) mod mapped;
#[cfg(feature = "mmap")]
pub(crate) mod mapping;
mod new_file;
pub(crate) mod options;
mod os;
#[cfg(feature = "mmap")]
mod pending;
mod save;
#[cfg(feature = "mmap")]
pub(crate) mod transaction;
mod verify;
#[cfg(feature = "mmap")]
mod writer;

pub use self::builder::FileBuilder;
pub use self::options::FileOptions;
#[cfg(feature = "mmap")]
pub use self::{
    file::GridFile,
    image::Image,
    limits::Limits,
    mapped::{FileInfo, MappedGrid},
    mapping::Access,
    transaction::{InTransaction, Transaction},
};
