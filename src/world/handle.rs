//! The handle that changes a world.

use std::ops::Deref;
use std::sync::Arc;

use super::history::label::Label;
use super::history::sheet_writer::OldSheets;
use super::host::unique;
use super::reader::{Latest, Reader};
use super::store::{Amendment, CommitKind, Durability, Store};
use super::tree::write::Meter;
use super::view::{Snapshot, View, check_area};
use crate::error::Result;
use crate::geometry::Area;
use crate::grid::Grid;
use crate::grid::storage::Storage;

const DEFAULT_BUDGET: usize = 256 << 20;

/// A world, in memory or in a file, and the one handle that can change it.
///
/// It dereferences to the [`Snapshot`] of its last commit, so it reads like one. Other threads read
/// through a [`Reader`], and never wait for it. The [module](super) has an example.
#[derive(Debug)]
pub struct World {
    pub(crate) current: Snapshot,
    pub(crate) store: Arc<dyn Store>,
    latest: Arc<Latest>,
    /// Tells this handle's commits from those of any other that has the same history.
    opening: u64,
    budget: usize,
}

impl World {
    /// An empty world in memory, with no bounds.
    pub fn new() -> Self {
        Snapshot(Arc::new(View::blank(None))).fork()
    }

    /// An empty world in memory, with bounds.
    pub fn with_bounds(bounds: Area) -> Result<Self> {
        check_area(bounds, Area::ALL)?;
        Ok(Snapshot(Arc::new(View::blank(Some(bounds)))).fork())
    }

    /// A world in memory that holds all of `grid`, and has its bounds. [`View::to_grid`] gives the
    /// grid back.
    pub fn from_grid(grid: &Grid<impl Storage>) -> Result<Self> {
        let mut world = Self::with_bounds(grid.size().into())?;
        let mut tx = world.begin()?;
        tx.meter.budget = usize::MAX;
        tx.put_window((0, 0), grid)?;
        tx.set_metadata(View::GRID_METADATA, grid.metadata())?;
        tx.commit()?;
        Ok(world)
    }

    /// The world as of its last commit.
    pub fn snapshot(&self) -> Snapshot {
        self.latest.get()
    }

    /// A handle from which any thread can get the latest snapshot, or wait for the next.
    pub fn reader(&self) -> Reader {
        Reader(self.latest.clone())
    }

    /// The most memory that one transaction's tiles and data may take: 256 MiB unless it is changed.
    ///
    /// A changed tile takes 4,096 times the size of its values. In a file, committing briefly takes up
    /// to as much again.
    pub fn transaction_budget(&self) -> usize {
        self.budget
    }

    /// Changes the [budget](Self::transaction_budget).
    pub fn set_transaction_budget(&mut self, bytes: usize) {
        self.budget = bytes;
    }

    /// Makes all [deferred](super::Transaction::commit_deferred) and [lazy](super::Transaction::commit_lazy) commits
    /// durable now. In memory, it does nothing.
    pub fn sync(&self) -> Result<()> {
        self.store.make_durable(self.current.commit)
    }

    /// A handle with which any thread can wait until a commit is durable.
    pub fn durability(&self) -> Durability {
        Durability { store: self.store.clone(), latest: self.latest.clone() }
    }

    pub(crate) fn with_store(latest: Arc<Latest>, store: Arc<dyn Store>) -> Self {
        Self { current: latest.get(), store, latest, opening: unique(), budget: DEFAULT_BUDGET }
    }

    /// Gives the world the tags or the history that `change` gives its latest view.
    pub(crate) fn amend(&mut self, change: Amendment<'_>) -> Result<()> {
        if !self.store.amend(&mut self.current, change)? {
            let mut view = change(&self.latest.get())?;
            view.file_in_memory(OldSheets::Stay)?;
            self.latest.publish(view);
        }
        self.refresh();
        Ok(())
    }

    /// Lets go of a tree that upkeep has replaced with an equal one.
    pub(crate) fn refresh(&mut self) {
        self.current = self.latest.get();
    }

    /// A view that already has the new commit's number brings its own lineage.
    pub(super) fn commit(
        &mut self,
        mut view: View,
        meter: Meter,
        label: &Label,
        mut kind: CommitKind,
    ) -> Result<u64> {
        // Lazy commits share one entry of history, which could not say who made each.
        if kind == CommitKind::Lazy && label.has_text() && view.ledger.is_some() {
            kind = CommitKind::Deferred;
        }
        if !meter.has_changes {
            // Its caller takes the number that it returns to be as safe as this kind of commit makes it.
            match kind {
                CommitKind::Durable => self.sync()?,
                CommitKind::Deferred => self.store.save()?,
                CommitKind::Lazy => {}
            }
            return Ok(self.current.commit);
        }
        view.planes.iter_mut().for_each(|plane| plane.settle(meter.commit));
        if std::mem::replace(&mut view.commit, meter.commit) != meter.commit
            && let Some(lineage) = view.lineage.with_opening(self.opening, meter.commit)
        {
            view.lineage = Arc::new(lineage);
        }
        self.store.commit(&self.current, view, meter, label, kind)?;
        self.refresh();
        Ok(meter.commit)
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl Snapshot {
    /// A world in memory that starts from this snapshot, and shares its tiles until they are changed.
    /// Its commits go to no file, and to no other world.
    pub fn fork(&self) -> World {
        let latest = Arc::new(Latest::new(self.clone()));
        World::with_store(latest.clone(), latest)
    }
}

impl Deref for World {
    type Target = Snapshot;

    #[inline]
    fn deref(&self) -> &Snapshot {
        &self.current
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.latest.close();
        // The store logs a failure itself.
        let _ = self.store.close(&mut self.current);
    }
}
