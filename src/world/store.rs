//! What a world asks of the place where its commits are kept.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use super::history::label::Label;
use super::history::sheet_writer::OldSheets;
use super::reader::Latest;
use super::tree::write::Meter;
use super::view::{Snapshot, View};
use crate::error::{Error, Result};

/// How far a commit must have got when its call returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CommitKind {
    /// It is on the disk.
    Durable,
    /// The operating system has it.
    Deferred,
    /// Readers in this process see it.
    Lazy,
}

/// Returns the same commit with other tags, or with another policy or oldest commit for its history.
pub(crate) type Amendment<'a> = &'a (dyn Fn(&View) -> Result<View> + Sync);

/// Where a world's commits are kept. The provided methods are right for a store that has no file to
/// keep up, and the methods of [`World`](super::World) that have the same names say what each does.
pub(crate) trait Store: Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Stores what `view` changes of `base`, and then publishes it. `meter` has what that cost.
    fn commit(
        &self,
        base: &View,
        view: View,
        meter: Meter,
        label: &Label,
        kind: CommitKind,
    ) -> Result<()>;

    /// Refuses, or waits, if no transaction can start now. It may put an equal snapshot in the place of
    /// `current`, so that a file which has been replaced can be freed.
    fn prepare(&self, _current: &mut Snapshot) -> Result<()> {
        Ok(())
    }

    /// Logs any lazy commits, as a deferred commit does.
    fn save(&self) -> Result<()> {
        Ok(())
    }

    /// Returns once this commit, which has been made, is durable.
    fn make_durable(&self, _commit: u64) -> Result<()> {
        Ok(())
    }

    fn checkpoint(&self, _current: &mut Snapshot) -> Result<()> {
        Ok(())
    }

    fn compact(&self, _current: &mut Snapshot) -> Result<()> {
        Ok(())
    }

    /// Replaces the whole file with a copy of `view`. Returns false if there is no file to replace.
    fn replace(&self, _current: &mut Snapshot, _view: &View) -> Result<bool> {
        Ok(false)
    }

    /// Durably gives the latest view the tags and the history that `change` gives it. Returns false if there
    /// is no file to store them in.
    fn amend(&self, _current: &mut Snapshot, _change: Amendment<'_>) -> Result<bool> {
        Ok(false)
    }

    fn upkeep(&self, _time: Duration) -> Result<bool> {
        Ok(false)
    }

    /// Starts a compaction or a checkpoint, due or not, for `upkeep` to go on with.
    #[cfg(feature = "testing")]
    fn start_job(&self, _is_compaction: bool) {}

    fn upkeep_error(&self) -> Option<Error> {
        None
    }

    /// A second call does nothing.
    fn close(&self, _current: &mut Snapshot) -> Result<()> {
        Ok(())
    }
}

/// A world in memory keeps only its latest snapshot.
impl Store for Latest {
    fn commit(
        &self,
        base: &View,
        mut view: View,
        _: Meter,
        label: &Label,
        _: CommitKind,
    ) -> Result<()> {
        view.record(base, label)?;
        if view.is_filing_due() {
            view.file_in_memory(OldSheets::Stay)?;
        }
        self.publish(view);
        Ok(())
    }
}

/// Waits, on any thread, until a commit is durable. All who wait at the same time share one sync.
///
/// A server's threads can thus make a [deferred commit](super::Transaction::commit_deferred) under a
/// lock, and wait for it after they have let go of the lock.
///
/// ```
/// use std::sync::Mutex;
///
/// use bytegrid::{Terrain, World};
///
/// # let dir = tempfile::tempdir()?;
/// # let path = dir.path().join("colony.bworld");
/// let world = World::create(&path)?;
/// let (durability, world) = (world.durability(), Mutex::new(world));
///
/// // Each thread of the server does this for a request.
/// let mut locked = world.lock().unwrap();
/// let mut tx = locked.begin()?;
/// tx.set_terrain((3, 4), Terrain::Lava)?;
/// let commit = tx.commit_deferred()?;
/// drop(locked);
/// durability.wait_for(commit)?;
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Durability {
    pub(super) store: Arc<dyn Store>,
    pub(super) latest: Arc<Latest>,
}

impl Durability {
    /// Returns once the commit with this number, and all before it, would survive a power cut. For a
    /// world in memory it returns at once.
    ///
    /// A commit that has not been made yet is an error, and so is one that the world failed to store
    /// before it was closed.
    pub fn wait_for(&self, commit: u64) -> Result<()> {
        let latest = self.latest.get().commit_number();
        if commit > latest {
            let cause = format!("{commit} has not been made yet: the latest is {latest}");
            return Err(Error::invalid("commit", cause));
        }
        self.store.make_durable(commit)
    }
}
