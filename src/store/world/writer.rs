//! The one writer of a file: the state that its commits and its upkeep share.

use std::any::Any;
use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::carried::Carried;
use super::fair_mutex::FairMutex;
use super::growing_file::GrowingFile;
use super::header::HeaderPages;
use super::live_file::{Health, LiveFile, Log};
use super::options::WorldOptions;
use super::replay::Replay;
use crate::error::{Error, Result};
use crate::mutex::lock;
use crate::store::backend::{Backend, File};
use crate::world::host::{Instant, process_id};
use crate::world::reader::Latest;
use crate::world::source::SourceExt;
use crate::world::tree::backing::Backing;
use crate::world::tree::cache::Cache;
use crate::world::view::{Snapshot, View};
use arc_swap::ArcSwap;

/// How many different failures of upkeep are kept for the caller.
const MAX_FAILURES: usize = 8;

/// How long upkeep waits to be the last holder of what has been replaced.
const RETIREMENT: Duration = Duration::from_secs(1);

pub(super) struct Writer {
    pub(super) options: WorldOptions,
    pub(super) latest: Arc<Latest>,
    pub(super) cache: Arc<Cache>,
    /// What messages call the file.
    pub(super) name: PathBuf,
    /// The process that opened the file.
    opener: u32,
    /// It is dropped when the world is closed, which ends any lock.
    pub(super) backend: Mutex<Option<Box<dyn Backend>>>,
    /// It is replaced only under the commit lock.
    pub(super) live: ArcSwap<LiveFile>,
    pub(super) health: Arc<Health>,
    /// Its mutex is the commit lock.
    pub(super) commits: FairMutex<Commits>,
    pub(super) gauges: Gauges,
    /// Trees and files that have been replaced, with when. Upkeep holds them for a moment, so that the
    /// work of freeing them does not fall to a commit.
    retired: Mutex<Vec<(Instant, Arc<dyn Any + Send + Sync>)>>,
    /// Failures of upkeep that the caller has not taken yet, oldest first.
    failures: Mutex<VecDeque<Error>>,
}

/// What the commit lock guards.
#[derive(Default)]
pub(super) struct Commits {
    /// The last view that is in the log, while lazy commits have been made since.
    pub(super) last_logged: Option<Snapshot>,
    /// Whether a compaction is in its last round, during which there may be no commit.
    pub(super) are_held: bool,
    /// The records that a compaction may copy to its successor.
    pub(super) carried: Option<Carried>,
}

/// What commits and upkeep tell each other without the commit lock.
#[derive(Default)]
pub(super) struct Gauges {
    /// This commit and all before it are in the log or in a checkpoint.
    pub(super) logged_commit: AtomicU64,
    /// When the oldest lazy commit was made that has not been saved.
    pub(super) lazy_since: Mutex<Option<Instant>>,
    /// Whether the last try to save the lazy commits failed.
    pub(super) has_save_failed: AtomicBool,
    /// About how much memory the tiles take that are in no checkpoint.
    pub(super) unsaved: AtomicUsize,
    /// All that has ever been added to `unsaved`, and the lengths of the files that have been replaced.
    pub(super) past_growth: AtomicU64,
    /// The memory of the tiles that each of the last two commits changed.
    pub(super) last_changed: [AtomicU64; 2],
    /// The bytes of the file that the last checkpoint or compaction needed.
    pub(super) checkpointed: AtomicU64,
    /// The longest that a new stretch of the log may be. It shrinks as the disk fills.
    pub(super) max_stretch: AtomicU64,
    /// Whether the file's room has been measured since the last commit.
    pub(super) is_measured: AtomicBool,
    /// Whether a record has failed for lack of room since the last transaction began.
    pub(super) was_disk_full: AtomicBool,
    /// Whether the disk has been full although the back end said that it had room, as under a quota.
    pub(super) distrusts_free_space: AtomicBool,
    /// Whether commits change tiles as fast as the running compaction writes them.
    pub(super) is_compaction_behind: AtomicBool,
    /// Whether history keeps a replaced file open, until a checkpoint has filed it.
    holds_replaced_file: AtomicBool,
}

impl Writer {
    /// Takes over the live file of a back end that has been opened.
    pub(super) fn new(
        backend: Box<dyn Backend>,
        file: Arc<dyn File>,
        options: &WorldOptions,
    ) -> Result<Self> {
        let (pages, cache) = (HeaderPages::read(&*file)?, Arc::new(Cache::new(options.cache)));
        let backing = Backing::new(file.clone(), cache.clone());
        let Replay { view, log, has_commits } = Replay::all(backing, &pages.header)?;
        let len = file.length()?;
        let is_closed = log.is_none() && len == pages.header.end;
        let log = if is_closed { Log::None } else { Log::Adopted { has_commits } };
        let durable_commit = if is_closed { view.commit } else { 0 }.into();
        let health = Arc::new(Health { durable_commit, ..Health::default() });
        let live = LiveFile::new(GrowingFile::new(file.clone(), len), pages, log, health.clone());
        Ok(Self {
            options: options.clone(),
            gauges: Gauges {
                logged_commit: view.commit.into(),
                unsaved: view.memory().into(),
                checkpointed: view.stored_len().into(),
                max_stretch: options.stretch.into(),
                is_measured: true.into(),
                ..Gauges::default()
            },
            latest: Arc::new(Latest::new(Snapshot(Arc::new(view)))),
            cache,
            name: file.name().into(),
            opener: process_id(),
            backend: Mutex::new(Some(backend)),
            live: ArcSwap::from_pointee(live),
            health,
            commits: FairMutex::default(),
            retired: Mutex::default(),
            failures: Mutex::default(),
        })
    }

    /// Refuses in a forked child, which must not even wait for a lock that a thread of its parent held.
    pub(super) fn check_process(&self) -> Result<()> {
        if self.opener == process_id() {
            return Ok(());
        }
        let cause = "this handle was shared by a fork, and the file belongs to another process";
        Err(self.error("write to", io::Error::new(io::ErrorKind::PermissionDenied, cause)))
    }

    /// Refuses if the writer is poisoned.
    pub(super) fn check(&self) -> Result<()> {
        self.health.poison.check(&self.name)
    }

    pub(super) fn error(&self, action: &'static str, cause: io::Error) -> Error {
        Error::from_io(action, &self.name, cause)
    }

    pub(super) fn live(&self) -> Arc<LiveFile> {
        self.live.load_full()
    }

    /// Makes a call to the back end, whose error is that of this action.
    pub(super) fn ask_backend<T>(
        &self,
        action: &'static str,
        call: impl FnOnce(&mut dyn Backend) -> io::Result<T>,
    ) -> Result<T> {
        match lock(&self.backend).as_deref_mut() {
            Some(backend) => call(backend).map_err(|cause| self.error(action, cause)),
            None => Err(Error::WrongState { cause: "the world has been closed" }),
        }
    }

    /// Refuses if the file has been deleted, so that nothing in it can be called durable.
    pub(super) fn check_live(&self) -> Result<()> {
        self.ask_backend("store", |backend| backend.check_live())
    }

    pub(super) fn is_adopted(&self) -> bool {
        matches!(*self.live.load().log(), Log::Adopted { .. })
    }

    pub(super) fn unsaved(&self) -> u64 {
        self.gauges.unsaved.load(Relaxed) as u64
    }

    pub(super) fn is_checkpoint_due(&self) -> bool {
        self.is_over_budget(1) || self.gauges.holds_replaced_file.load(Relaxed)
    }

    /// Whether the log or the unsaved tiles have passed their budget, times `factor`.
    pub(super) fn is_over_budget(&self, factor: u64) -> bool {
        let log_len = self.live.load().with_log(|log| log.len).unwrap_or(0);
        log_len / factor > self.options.log as u64 || self.has_too_much_unsaved(factor)
    }

    pub(super) fn has_too_much_unsaved(&self, factor: u64) -> bool {
        self.unsaved() / factor > self.options.unsaved as u64
    }

    /// About how much memory the next commit will change. One large commit alone does not count.
    pub(super) fn usual_change(&self) -> u64 {
        self.gauges.last_changed[0].load(Relaxed).min(self.gauges.last_changed[1].load(Relaxed))
    }

    /// Publishes a view that is equal to the latest, but has more of its tiles in a file, because a
    /// checkpoint of `stored_len` bytes has been made. Only the holder of the commit lock can call it.
    pub(super) fn replace_latest(&self, _: &mut Commits, view: View, stored_len: u64) {
        self.gauges.checkpointed.store(stored_len, Relaxed);
        self.gauges.unsaved.store(view.memory(), Relaxed);
        self.gauges.holds_replaced_file.store(view.has_history_in_another_file(), Relaxed);
        let old = self.latest.get();
        let old_backing = old.backing.clone().filter(|backing| !view.is_backed_by(backing));
        self.latest.publish(view);
        self.retire(old.0);
        old_backing.into_iter().for_each(|backing| self.retire(backing));
    }

    /// Notes that the latest view, lazy commits and all, is durable in the file without the log.
    pub(super) fn note_all_stored(&self, commits: &mut Commits, commit: u64) {
        self.note_logged(commits, commit);
        self.health.durable_commit.store(commit, SeqCst);
    }

    /// Notes that no lazy commit is waiting to be saved.
    pub(super) fn note_logged(&self, commits: &mut Commits, commit: u64) {
        if commits.last_logged.take().is_some() {
            *lock(&self.gauges.lazy_since) = None;
            self.gauges.has_save_failed.store(false, Relaxed);
        }
        self.gauges.logged_commit.store(commit, SeqCst);
    }

    pub(super) fn retire(&self, item: Arc<dyn Any + Send + Sync>) {
        lock(&self.retired).push((Instant::now(), item));
    }

    pub(super) fn retired_count(&self) -> usize {
        lock(&self.retired).len()
    }

    /// Frees what is retired, if nothing else holds it. What others go on holding is left to them.
    pub(super) fn free_retired(&self) {
        let is_due = |(since, item): &mut (Instant, Arc<_>)| {
            Arc::strong_count(item) == 1 || since.elapsed() >= RETIREMENT
        };
        // Freeing a view may leave its file with no other holder.
        loop {
            let due: Vec<_> = lock(&self.retired).extract_if(.., is_due).collect();
            if due.is_empty() {
                return;
            }
        }
    }

    /// Logs a failure of upkeep, and keeps it for the caller unless it is there already.
    pub(super) fn report(&self, error: Error) {
        log::warn!("upkeep failed: {error}");
        let (mut failures, text) = (lock(&self.failures), error.to_string());
        if failures.iter().all(|known| known.to_string() != text) {
            if failures.len() == MAX_FAILURES {
                failures.pop_front();
            }
            failures.push_back(error);
        }
    }

    pub(super) fn take_failure(&self) -> Option<Error> {
        lock(&self.failures).pop_front()
    }
}
