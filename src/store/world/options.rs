//! The choices about how a world's file is made and kept.

use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use super::progress::Progress;
use crate::geometry::Area;
use crate::store::fs::{Disk, Existing, RealDisk};
use crate::world::host::IS_NATIVE;
#[cfg(doc)]
use crate::world::{Reader, Snapshot, World};

/// How a `.bworld` file is made, opened or saved. The same methods on [`World`], [`Reader`] and
/// [`Snapshot`] use the defaults.
///
/// A writer's memory stays within its [`cache`](Self::cache), twice its
/// [`unsaved`](Self::unsaved) tiles and its [transaction](World::transaction_budget), however large the
/// world is. Old snapshots add what they alone hold.
///
/// ```
/// use bytegrid::{Area, WorldOptions};
///
/// # let dir = tempfile::tempdir()?;
/// # let path = dir.path().join("level.bworld");
/// let options = WorldOptions::new().bounds(Area::new((0, 0), (640, 480))).cache(16 << 20);
/// let world = options.open_or_create(&path)?;
/// assert_eq!(world.bounds().map(|bounds| bounds.width), Some(640));
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldOptions {
    pub(super) bounds: Option<Area>,
    pub(super) existing: Existing,
    pub(super) cache: usize,
    pub(super) unsaved: usize,
    pub(super) log: usize,
    pub(super) sync_within: Duration,
    pub(super) save_within: Duration,
    pub(super) progress: Progress,
    /// A compaction starts when the dead bytes pass the live ones by this much.
    pub(super) dead: u64,
    /// The longest that a stretch of the log grows.
    pub(super) stretch: u64,
    pub(super) has_thread: bool,
    pub(super) disk: Arc<dyn Disk>,
}

impl Default for WorldOptions {
    fn default() -> Self {
        Self {
            bounds: None,
            existing: Existing::Refuse,
            cache: 256 << 20,
            unsaved: 128 << 20,
            log: 64 << 20,
            sync_within: Duration::from_secs(1),
            save_within: Duration::from_secs(5),
            progress: Progress::default(),
            dead: 64 << 20,
            stretch: 2 << 20,
            has_thread: IS_NATIVE,
            disk: Arc::new(RealDisk),
        }
    }
}

/// # Choices
impl WorldOptions {
    /// No bounds, no replacing of an existing file, and the budgets that each method gives.
    pub fn new() -> Self {
        Self::default()
    }

    /// The bounds of a new world. One that exists keeps its own.
    pub fn bounds(self, bounds: impl Into<Option<Area>>) -> Self {
        Self { bounds: bounds.into(), ..self }
    }

    /// Whether a new file may replace an existing one. One that a writer has open is refused all the same.
    pub fn replace(self, replace: bool) -> Self {
        Self { existing: if replace { Existing::Replace } else { Existing::Refuse }, ..self }
    }

    /// The memory for tiles that were read from the file: 256 MiB by default. It is taken as it is needed.
    pub fn cache(self, bytes: usize) -> Self {
        Self { cache: bytes, ..self }
    }

    /// The memory of changed tiles that starts a checkpoint: 128 MiB by default. At twice this, a
    /// transaction waits for the checkpoint before it begins, and is refused if that fails.
    pub fn unsaved(self, bytes: usize) -> Self {
        Self { unsaved: bytes, ..self }
    }

    /// The length of log that starts a checkpoint: 64 MiB by default. It bounds the time to open a file
    /// that a writer has open, or did not close.
    pub fn log(self, bytes: usize) -> Self {
        Self { log: bytes, ..self }
    }

    /// How soon a [deferred commit](crate::world::Transaction::commit_deferred) becomes durable, if the
    /// disk keeps up: a second by default.
    pub fn sync_within(self, time: Duration) -> Self {
        Self { sync_within: time, ..self }
    }

    /// How soon [lazy commits](crate::world::Transaction::commit_lazy) are saved to the log: five seconds
    /// by default. From then on they are as deferred commits are.
    pub fn save_within(self, time: Duration) -> Self {
        Self { save_within: time, ..self }
    }

    /// Gives the world no thread of its own, so that its upkeep runs when you call [`World::upkeep`].
    /// WebAssembly has no threads, so there this is always so.
    ///
    /// If you never call it, [`World::begin`] does whatever is overdue, so that memory and the file stay
    /// bounded. But an idle world then never saves its lazy commits, or syncs its deferred ones.
    pub fn manual_upkeep(self) -> Self {
        Self { has_thread: false, ..self }
    }

    /// Is told how much is done, and of how much, during each save, load, verification and
    /// [compaction](World::compact) that you ask for. Upkeep in the background never calls it.
    pub fn progress(
        self,
        report: impl Fn(u64, u64) + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self { progress: Progress::new(report), ..self }
    }
}

#[cfg(feature = "testing")]
impl WorldOptions {
    /// Sends all writes and syncs to another disk.
    pub fn disk(self, disk: Arc<dyn Disk>) -> Self {
        Self { disk, ..self }
    }

    /// Shortens the stretches of the log to this many pages, which must be at least two.
    pub fn stretch_pages(self, pages: u64) -> Self {
        Self { stretch: pages.max(2) * super::PAGE, ..self }
    }

    /// Compacts as soon as the dead bytes pass the live ones by this much.
    pub fn dead(self, bytes: u64) -> Self {
        Self { dead: bytes, ..self }
    }
}
