//! The `.bworld` file. `docs/world-format.md` gives the bytes, and `docs/durability.md` the crash
//! argument.
//!
//! Apart from two header slots, nothing that matters is ever overwritten. A commit appends a record to
//! the log. A checkpoint appends the tiles and nodes that are new, and names their root in the slots. A
//! compaction writes all that is live to a new file, which then takes the name.

mod api;
mod appender;
mod builder;
mod checkpoint;
mod compaction;
mod follower;
mod header;
mod live_file;
mod log_writer;
mod new_file;
mod options;
mod progress;
mod replay;
mod root;
mod source;
mod tree_writer;
mod upkeep;
mod verify;
mod writer;

pub use self::header::is_world_file;
pub use self::options::WorldOptions;
#[cfg(feature = "testing")]
pub use self::upkeep::Upkeep;

/// The length of a header slot. Each record, and each batch of tiles, starts at a multiple of it, so
/// that a write which is torn can harm nothing that was stored before.
const PAGE: u64 = 4096;
