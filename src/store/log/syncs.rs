//! How far a grid's log is durable.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use super::poison::Poison;
use crate::error::Result;
use crate::mutex::lock;
use crate::store::fs::{Barrier, DiskFile};

/// Runs the syncs of one file in turn, and refuses everything once one has failed.
#[derive(Debug)]
pub(crate) struct Syncs {
    turn: Mutex<()>,
    durable: AtomicU64,
    poison: Poison,
}

impl Syncs {
    /// For a log that is durable up to this offset.
    pub(crate) fn new(durable: u64) -> Self {
        Self { turn: Mutex::new(()), durable: durable.into(), poison: Poison::default() }
    }

    /// An offset up to which the log is durable. It waits for no sync.
    pub(crate) fn durable(&self, file: &DiskFile) -> Result<u64> {
        self.check(file).map(|()| self.durable.load(SeqCst))
    }

    /// Refuses if the writer is poisoned, or was inherited by a forked child.
    pub(crate) fn check(&self, file: &DiskFile) -> Result<()> {
        file.check_process().and_then(|()| self.poison.check(&file.path))
    }

    /// Syncs the file, whose log has been written up to `offset`.
    pub(crate) fn sync(&self, file: &DiskFile, offset: u64, why: Barrier) -> Result<()> {
        // A child must not wait for a mutex that a thread of its parent held at the fork.
        self.check(file)?;
        let _turn = lock(&self.turn);
        self.or_poison(file, || file.sync(why))?;
        self.durable.store(offset, SeqCst);
        Ok(())
    }

    /// Syncs the file, unless its log is already durable up to `offset`.
    pub(crate) fn sync_up_to(&self, file: &DiskFile, offset: u64, why: Barrier) -> Result<()> {
        if self.durable(file)? < offset { self.sync(file, offset, why) } else { Ok(()) }
    }

    /// Runs a step that cannot be taken back, and poisons the writer if it fails.
    pub(crate) fn or_poison<T>(
        &self,
        file: &DiskFile,
        step: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        file.check_process().and_then(|()| self.poison.guard(&file.path, step))
    }
}
