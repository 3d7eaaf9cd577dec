//! The `.bworld` file. `docs/world-format.md` gives the bytes, and `docs/world-durability.md` the
//! crash argument.
//!
//! Apart from the two header pages, nothing that matters is ever overwritten. A *commit* appends a record
//! to the log. A *checkpoint* appends the tiles and nodes that are new, and names their root in the
//! header. A *compaction* writes all that is live to a new file, which then takes the old one's place.
//!
//! A writer has four main locks, which are always taken in this order. The others, such as the back end's, are
//! held only while no further lock is taken.
//!
//! 1. The *schedule* is held for one step of upkeep.
//! 2. The *commit lock* is held from a commit's write until it is published.
//! 3. The *sync turn* is held for one sync of the live file.
//! 4. The *append lock* is held while a record is appended, or the log's open page is closed.

mod api;
mod appender;
mod builder;
mod carried;
mod checkpoint;
mod closing;
mod commit;
mod compaction;
mod fair_mutex;
mod file_store;
mod follower;
mod growing_file;
mod header;
mod live_file;
mod log_reader;
mod log_writer;
mod opening;
mod options;
mod progress;
mod replay;
mod room;
mod root;
mod salvage;
mod schedule;
mod tags;
mod tree_writer;
mod upkeep_thread;
mod verify;
mod writer;

pub use self::api::is_world_file;
pub use self::options::WorldOptions;
pub use self::salvage::Salvage;

/// The unit of harm in a crash: a write that is not synced may spoil any page that it touches, and no
/// other. So nothing is ever added to a page that holds bytes which were promised to be durable.
const PAGE: u64 = 4096;
