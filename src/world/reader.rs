//! Following a world's commits from other threads.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use arc_swap::ArcSwap;

use super::version::Version;
use super::view::{Snapshot, View};
use crate::error::Result;
use crate::mutex::lock;

/// Gives the latest snapshot of a world, or waits for the next. It never waits for a transaction, and
/// the writer never waits for it.
///
/// [`World::reader`](super::World::reader) gives one for the same process, and [`Reader::open`] for any
/// other. Clones share their cache.
///
/// ```
/// use std::time::Duration;
///
/// use bytegrid::{Terrain, World};
///
/// let mut world = World::new();
/// let (reader, first) = (world.reader(), world.snapshot());
/// let drawing = std::thread::spawn(move || reader.wait_after(&first, Duration::from_secs(60)));
///
/// let mut tx = world.begin()?;
/// tx.set_terrain((0, 0), Terrain::Lava)?;
/// tx.commit()?;
/// assert_eq!(drawing.join().unwrap()?.map(|next| next.commit_number()), Some(1));
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reader(pub(crate) Arc<dyn Feed>);

/// Where a reader's snapshots come from.
pub(crate) trait Feed: Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn latest(&self) -> Result<Snapshot>;

    fn wait_after(&self, seen: Version, timeout: Duration) -> Result<Option<Snapshot>>;

    fn is_closed(&self) -> bool {
        false
    }
}

impl Reader {
    /// The world as of its latest commit.
    pub fn latest(&self) -> Result<Snapshot> {
        self.0.latest()
    }

    /// The latest snapshot, as soon as it is of another commit than `seen`. Commits in between are
    /// skipped, and [`Changes`](super::Changes) covers them all.
    ///
    /// Returns `None` when the time is up, or at once if the world [is closed](Self::is_closed).
    /// `Duration::MAX` waits without end.
    pub fn wait_after(&self, seen: &Snapshot, timeout: Duration) -> Result<Option<Snapshot>> {
        self.0.wait_after(seen.version(), timeout)
    }

    /// Whether the `World` that gave this reader has been dropped, so that no commit can follow. A
    /// reader that [opened a file](Self::open) is never closed, since another writer may come.
    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }
}

/// The latest snapshot of a world in this process.
#[derive(Debug)]
pub(crate) struct Latest {
    view: ArcSwap<View>,
    waiting: Mutex<Waiting>,
    published: Condvar,
}

#[derive(Debug, Default)]
struct Waiting {
    threads: usize,
    is_closed: bool,
}

impl Latest {
    pub(crate) fn new(snapshot: Snapshot) -> Self {
        Self {
            view: ArcSwap::new(snapshot.0),
            waiting: Mutex::default(),
            published: Condvar::new(),
        }
    }

    pub(crate) fn get(&self) -> Snapshot {
        Snapshot(self.view.load_full())
    }

    pub(crate) fn publish(&self, view: View) {
        self.view.store(Arc::new(view));
        // Waking nobody would still cost a system call.
        if self.waiting().threads > 0 {
            self.published.notify_all();
        }
    }

    /// There will be no more commits.
    pub(super) fn close(&self) {
        self.waiting().is_closed = true;
        self.published.notify_all();
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        lock(&self.waiting)
    }
}

impl Feed for Latest {
    fn latest(&self) -> Result<Snapshot> {
        Ok(self.get())
    }

    fn wait_after(&self, seen: Version, timeout: Duration) -> Result<Option<Snapshot>> {
        let next = || Some(self.get()).filter(|latest| latest.version() != seen);
        // Where there is only one thread, no commit can be made while it waits.
        if !super::host::IS_NATIVE {
            return Ok(next());
        }
        let mut waiting = self.waiting();
        waiting.threads += 1;
        let waited = self
            .published
            .wait_timeout_while(waiting, timeout, |waiting| !waiting.is_closed && next().is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.threads -= 1;
        Ok(next())
    }

    fn is_closed(&self) -> bool {
        self.waiting().is_closed
    }
}
