//! The file that a writer has open: its log, its syncs and its header pages.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::PAGE;
use super::growing_file::GrowingFile;
use super::header::{Header, HeaderPages};
use super::log_writer::{Appending, LogWriter};
use crate::error::{Error, Result};
use crate::mutex::lock;
use crate::store::backend::FileExt;
use crate::store::fs::Barrier;
use crate::store::log::Poison;
use crate::world::job::pause;
use crate::world::source::SourceExt;

/// What a writer knows of its commits, whichever file is live.
#[derive(Debug, Default)]
pub(super) struct Health {
    pub(super) poison: Poison,
    /// This commit and all before it are durable.
    pub(super) durable_commit: AtomicU64,
}

pub(super) struct LiveFile {
    pub(super) out: GrowingFile,
    health: Arc<Health>,
    /// Its mutex is the append lock.
    log: Mutex<Log>,
    /// The log is durable up to this offset, which is the start of a page.
    durable_offset: AtomicU64,
    syncs: Mutex<SyncCount>,
    sync_ended: Condvar,
    header: Mutex<HeaderPages>,
}

pub(super) enum Log {
    /// The file is as it was closed. The first commit starts a log.
    None,
    /// An earlier writer did not finish closing the file. Its log and its last header may not be on the
    /// disk, even though they could be read, so both are stored afresh before anything relies on them.
    Adopted {
        has_commits: bool,
    },
    Own(LogWriter),
}

/// A thread has the sync turn while these differ.
#[derive(Default)]
struct SyncCount {
    started: u64,
    ended: u64,
    /// How many threads are waiting for the turn.
    waiting: usize,
}

impl LiveFile {
    /// If the log is the writer's own, all of it must be durable.
    pub(super) fn new(
        out: GrowingFile,
        header: HeaderPages,
        log: Log,
        health: Arc<Health>,
    ) -> Self {
        Self {
            out,
            health,
            durable_offset: if let Log::Own(log) = &log { log.end() } else { 0 }.into(),
            log: Mutex::new(log),
            syncs: Mutex::default(),
            sync_ended: Condvar::new(),
            header: Mutex::new(header),
        }
    }

    pub(super) fn log(&self) -> MutexGuard<'_, Log> {
        lock(&self.log)
    }

    /// Runs `act` under the append lock, if the writer has started a log.
    pub(super) fn with_log<T>(&self, act: impl FnOnce(&mut LogWriter) -> T) -> Option<T> {
        match &mut *self.log() {
            Log::Own(log) => Some(act(log)),
            _ => None,
        }
    }

    /// Appends a commit's record to the log, which must have been started.
    pub(super) fn append(&self, commit: u64, record: &mut [u8], max_stretch: u64) -> Result<()> {
        let appended = self.with_log(|log| {
            // It is read under the lock, so that a record never says less than the receipt that it overwrites.
            let synced = self.durable_offset.load(SeqCst);
            let to = Appending { out: &self.out, poison: &self.health.poison, synced, max_stretch };
            log.append(&to, commit, record)
        });
        appended.expect("the log has been started")
    }

    /// Makes durable all that has been written so far.
    pub(super) fn sync(&self, why: Barrier) -> Result<()> {
        let started_before = lock(&self.syncs).started;
        self.sync_unless(|syncs| syncs.ended > started_before, why)
    }

    /// Makes a commit durable, whose record has been appended.
    pub(super) fn sync_commit(&self, commit: u64, why: Barrier) -> Result<()> {
        self.sync_unless(|_| self.health.durable_commit.load(SeqCst) >= commit, why)
    }

    /// Syncs take turns, and a thread whose wish is met by another's sync needs none of its own.
    fn sync_unless(&self, is_done: impl Fn(&SyncCount) -> bool, why: Barrier) -> Result<()> {
        let (file, mut syncs) = (&self.out.file, lock(&self.syncs));
        loop {
            self.health.poison.check(file.name())?;
            if is_done(&syncs) {
                return Ok(());
            } else if syncs.started == syncs.ended {
                break;
            }
            syncs.waiting += 1;
            syncs = self.sync_ended.wait(syncs).unwrap_or_else(PoisonError::into_inner);
            syncs.waiting -= 1;
        }
        syncs.started += 1;
        drop(syncs);

        let mut turn = SyncTurn { live: self, has_returned: false };
        let started = self.with_log(|log| (log.unsynced_since.is_some(), log.start_sync()));
        let synced = self.health.poison.guard(file.name(), || file.flush(why));
        turn.has_returned = true;
        synced?;
        if let Some((has_new_records, tail)) = started {
            self.durable_offset.store(tail.offset, SeqCst);
            if let Log::Own(log) = &*self.log()
                && has_new_records
                && self.health.poison.check(file.name()).is_ok()
            {
                log.write_receipt(&self.out, tail);
            }
            self.health.durable_commit.fetch_max(tail.commit, SeqCst);
        }
        Ok(())
    }

    pub(super) fn header(&self) -> Header {
        lock(&self.header).header.clone()
    }

    /// Stores a header in each page in turn, so that one is always whole. All that it names is durable.
    pub(super) async fn publish(&self, header: Header) -> Result<()> {
        let first = lock(&self.header).suspect_page;
        self.write_header(first, &header, Barrier::FirstHeader)?;
        lock(&self.header).suspect_page = 1 - first;
        pause().await;
        self.write_header(1 - first, &header, Barrier::SecondHeader)?;
        lock(&self.header).is_torn = false;
        Ok(())
    }

    fn write_header(&self, page: u64, header: &Header, why: Barrier) -> Result<()> {
        let (file, mut pages) = (&self.out.file, lock(&self.header));
        (pages.sequence, pages.header) = (pages.sequence + 1, header.clone());
        let bytes = header.encode(pages.sequence);
        drop(pages);
        self.health.poison.guard(file.name(), || file.write(page * PAGE, &bytes))?;
        self.sync(why)
    }

    /// Cuts off all after the root of a file that has no log. If that is lost, the next writer does it.
    pub(super) fn trim(&self) -> Result<()> {
        let (file, pages) = (&self.out.file, lock(&self.header));
        // A torn header must go on looking like a crash's work, and not like damage.
        let is_due =
            pages.header.log.is_none() && !pages.is_torn && file.length()? > pages.header.end;
        if is_due { file.resize(pages.header.end) } else { Ok(()) }
    }
}

/// Dropping it ends the sync turn. A sync that panicked counts as one that failed.
struct SyncTurn<'a> {
    live: &'a LiveFile,
    has_returned: bool,
}

impl Drop for SyncTurn<'_> {
    fn drop(&mut self) {
        let live = self.live;
        if !self.has_returned {
            live.health.poison.set(live.out.file.name(), Error::invalid("sync", "it panicked"));
        }
        let mut syncs = lock(&live.syncs);
        syncs.ended = syncs.started;
        // Waking nobody would still cost a system call.
        if syncs.waiting > 0 {
            live.sync_ended.notify_all();
        }
    }
}
