//! How far a log is durable, and the poisoning of a writer whose sync has failed.

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};
use crate::store::fs::{Barrier, DiskFile};

/// Runs the syncs of one file in turn, and refuses everything once one has failed.
///
/// The system reports a failed write-back only once, and may drop the pages. A second sync, at the
/// same time or later, could then succeed although the bytes are lost.
#[derive(Debug)]
pub(crate) struct Syncs(Mutex<State>);

#[derive(Debug)]
struct State {
    durable: u64,
    poison: Option<io::Error>,
}

impl Syncs {
    /// For a log that is durable up to this offset.
    pub(crate) fn new(durable: u64) -> Self {
        Self(Mutex::new(State { durable, poison: None }))
    }

    /// The offset up to which the log is durable. It waits for any sync that is under way.
    pub(crate) fn durable(&self, file: &DiskFile) -> Result<u64> {
        Ok(self.lock(file)?.durable)
    }

    /// Refuses if the writer is poisoned, or was inherited by a forked child.
    pub(crate) fn check(&self, file: &DiskFile) -> Result<()> {
        // A child must not wait for a mutex that a thread of its parent held at the fork.
        file.check_process()?;
        self.lock(file).map(drop)
    }

    /// Syncs the file, whose log has been written up to `offset`.
    pub(crate) fn sync(&self, file: &DiskFile, offset: u64, why: Barrier) -> Result<()> {
        let mut state = self.lock(file)?;
        file.sync(why).map_err(|error| state.poison(file, error))?;
        state.durable = offset;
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
        let mut state = self.lock(file)?;
        step().map_err(|error| state.poison(file, error))
    }

    fn lock(&self, file: &DiskFile) -> Result<MutexGuard<'_, State>> {
        let state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match &state.poison {
            Some(cause) => Err(poisoned(file, cause)),
            None => Ok(state),
        }
    }
}

impl State {
    fn poison(&mut self, file: &DiskFile, error: Error) -> Error {
        let cause = match error {
            Error::Io { cause, .. } => cause,
            other => io::Error::other(other),
        };
        poisoned(file, self.poison.insert(cause))
    }
}

fn poisoned(file: &DiskFile, cause: &io::Error) -> Error {
    Error::Poisoned {
        path: file.path.clone(),
        cause: io::Error::new(cause.kind(), cause.to_string()),
    }
}
