//! How far a log is durable, and the poisoning of a writer whose sync has failed.

use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, PoisonError};

use super::turns::Turns;
use crate::error::{Error, Result};
use crate::store::fs::{Barrier, DiskFile};

/// Runs the syncs of one file in turn, and refuses everything once one has failed.
///
/// The system reports a failed write-back only once, and may drop the pages. A second sync, at the
/// same time or later, could then succeed although the bytes are lost.
#[derive(Debug)]
pub(crate) struct Syncs {
    turn: Turns<()>,
    /// How many syncs have been started.
    started: AtomicU64,
    durable: AtomicU64,
    poison: Mutex<Option<io::Error>>,
}

impl Syncs {
    /// For a log that is durable up to this offset.
    pub(crate) fn new(durable: u64) -> Self {
        Self {
            turn: Turns::new(()),
            started: 0.into(),
            durable: durable.into(),
            poison: Mutex::new(None),
        }
    }

    /// An offset up to which the log is durable. It waits for no sync.
    pub(crate) fn durable(&self, file: &DiskFile) -> Result<u64> {
        self.check(file).map(|()| self.durable.load(SeqCst))
    }

    /// Refuses if the writer is poisoned, or was inherited by a forked child.
    pub(crate) fn check(&self, file: &DiskFile) -> Result<()> {
        // A child must not wait for a mutex that a thread of its parent held at the fork.
        file.check_process()?;
        let poison = self.poison.lock().unwrap_or_else(PoisonError::into_inner);
        poison.as_ref().map_or(Ok(()), |cause| Err(poisoned(file, cause)))
    }

    /// Syncs the file, whose log has been written up to `offset`.
    pub(crate) fn sync(&self, file: &DiskFile, offset: u64, why: Barrier) -> Result<()> {
        self.check(file)?;
        let started = self.started.load(SeqCst);
        let _turn = self.turn.lock();
        // A sync that another thread started while this one waited has done the same work.
        self.or_poison(file, || {
            let is_needed =
                self.started.compare_exchange(started, started + 1, SeqCst, SeqCst).is_ok();
            if is_needed { file.sync(why) } else { Ok(()) }
        })?;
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
        self.check(file)?;
        step().map_err(|error| {
            let cause = match error {
                Error::Io { cause, .. } => cause,
                other => io::Error::other(other),
            };
            poisoned(
                file,
                self.poison.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(cause),
            )
        })
    }
}

fn poisoned(file: &DiskFile, cause: &io::Error) -> Error {
    Error::Poisoned {
        path: file.path.clone(),
        cause: io::Error::new(cause.kind(), cause.to_string()),
    }
}
