//! Reading and changing a `.bgrid` file in place, through a memory mapping.

mod cost;
mod dirty;
mod file;
mod limits;
mod log_writer;
pub(super) mod mapping;
mod reader;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod tmpfs;
mod transaction;
mod writer;

pub use self::file::GridFile;
pub use self::limits::Limits;
pub use self::mapping::Access;
pub use self::reader::{FileInfo, MappedGrid};
pub use self::transaction::{InTransaction, Transaction};
pub use super::image::Image;
