//! Commits. Each takes the commit lock, and then these steps:
//!
//! 1. If lazy commits are waiting, *save* them: append one record for them all.
//! 2. If the file has no log yet, start one. A file of format 1 is upgraded then.
//! 3. Append the commit's record, which has its entry of history if the world keeps any.
//! 4. For a durable commit, sync.
//! 5. Publish the view, so that readers in this process see it.
//!
//! A lazy commit takes only the last step.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::header::Header;
use super::live_file::{LiveFile, Log};
use super::log_reader::ENTRY;
use super::log_writer::LogWriter;
use super::tree_writer::{Purpose, TreeWriter};
use super::writer::{Commits, Writer};
use crate::error::Result;
use crate::mutex::lock;
use crate::store::fs::Barrier;
use crate::store::log::HEAD;
use crate::world::delta::encode_delta;
use crate::world::description::encode_description;
use crate::world::history::label::Label;
use crate::world::host::Instant;
use crate::world::job;
use crate::world::store::CommitKind;
use crate::world::tree::write::Meter;
use crate::world::view::View;
use crate::world::wire::Put;

/// A commit that changes more memory has replaced so many tiles that freeing them is left to upkeep,
/// unless that has fallen `MAX_RETIRED` behind.
const LARGE_CHANGE: usize = 128 << 10;
const MAX_RETIRED: usize = 4;

/// The record of the commits that make `view` of `base`, with room for its head.
fn record(base: &View, view: &View, entry: Option<&[u8]>) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(256);
    out.resize(HEAD, 0);
    if let Some(entry) = entry {
        out.push(ENTRY);
        out.sized(entry);
    }
    encode_description(view, Some(base), &mut out);
    encode_delta(base, view, &mut out).map(|()| out)
}

/// A commit, with all that can be made of it before the commit lock is taken.
pub(super) struct Commit<'a> {
    base: &'a View,
    view: View,
    meter: Meter,
    label: &'a Label,
    kind: CommitKind,
    /// A lazy commit has neither of these.
    entry: Option<Vec<u8>>,
    record: Option<Vec<u8>>,
}

impl<'a> Commit<'a> {
    pub(super) fn new(
        base: &'a View,
        view: View,
        meter: Meter,
        label: &'a Label,
        kind: CommitKind,
    ) -> Result<Self> {
        let (mut entry, mut logged) = (None, None);
        if kind != CommitKind::Lazy {
            entry = base.entry_for(&view, label)?;
            logged = Some(record(base, &view, entry.as_deref())?);
        }
        Ok(Self { base, view, meter, label, kind, entry, record: logged })
    }
}

impl Writer {
    /// Makes the commit's view the latest. Returns whether upkeep has new work.
    pub(super) fn commit(&self, commits: &mut Commits, commit: Commit<'_>) -> Result<bool> {
        let Commit { base, mut view, mut meter, label, kind, entry, record } = commit;
        self.check()?;
        if kind == CommitKind::Durable {
            self.check_live()?;
        }
        let live = self.live();
        if record.is_some() {
            self.save(commits)?;
            self.start_log(commits, &live, &self.latest.get())?;
        }
        let latest = self.latest.get();
        // Upkeep may have moved the last commit into the file since the transaction began.
        if !std::ptr::eq(&*latest, base) {
            view.ledger = None;
            view = view.rebased(&latest)?;
        }
        if let Some(ledger) = &latest.ledger {
            view.ledger = Some(match entry {
                Some(entry) => ledger.with_entry(&entry, &latest, view.commit)?,
                None => ledger.with_lazy(&latest, label),
            });
            meter.grown += view.history_memory() - latest.history_memory();
        }

        let mut has_work = match record {
            Some(mut record) => {
                let was_synced = live.with_log(|log| log.unsynced_since.is_none()) == Some(true);
                self.append(commits, &live, view.commit, &mut record)?;
                if kind == CommitKind::Durable {
                    live.sync_commit(view.commit, Barrier::Commit)?;
                }
                self.note_logged(commits, view.commit);
                (was_synced && kind == CommitKind::Deferred)
                    || live.with_log(|log| log.needs_spare()) == Some(true)
            }
            None if commits.last_logged.is_some() => false,
            None => {
                commits.last_logged = Some(latest.clone());
                *lock(&self.gauges.lazy_since) = Some(Instant::now());
                true
            }
        };
        self.latest.publish(view);

        self.gauges.unsaved.fetch_add(meter.grown, Relaxed);
        self.gauges.past_growth.fetch_add(meter.grown as u64, Relaxed);
        self.gauges.last_changed[meter.commit as usize % 2].store(meter.spent as u64, Relaxed);
        if meter.spent > LARGE_CHANGE
            && self.options.has_thread
            && self.retired_count() < MAX_RETIRED
        {
            self.retire(latest.0);
            has_work = true;
        }
        has_work |= self.gauges.is_measured.swap(false, Relaxed);
        Ok(has_work || self.is_checkpoint_due())
    }

    /// Appends one record for the lazy commits that are waiting, if there are any.
    pub(super) fn save(&self, commits: &mut Commits) -> Result<()> {
        let Some(base) = commits.last_logged.clone() else { return Ok(()) };
        let (live, view) = (self.live(), self.latest.get());
        // Another thread may get here after the world has been closed, and its lock has ended.
        let saved = self.ask_backend("save", |_| Ok(())).and_then(|()| {
            let saved = view.ledger.as_ref().map(|ledger| ledger.with_lazy_saved(&view));
            let (entry, ledger) = saved.transpose()?.flatten().unzip();
            let mut record = record(&base, &view, entry.as_deref())?;
            self.start_log(commits, &live, &base)?;
            self.append(commits, &live, view.commit, &mut record)?;
            if ledger.is_some() {
                let saved = View { ledger, ..view.duplicate() };
                self.gauges
                    .unsaved
                    .fetch_add(saved.history_memory() - view.history_memory(), Relaxed);
                self.latest.publish(saved);
            }
            Ok(())
        });
        saved.inspect_err(|_| self.gauges.has_save_failed.store(true, Relaxed))?;
        self.note_logged(commits, view.commit);
        Ok(())
    }

    /// Saves and syncs as far as is needed for this commit to be durable.
    pub(super) fn make_durable(&self, commit: u64) -> Result<()> {
        if self.gauges.logged_commit.load(SeqCst) < commit {
            self.save(&mut self.commits.lock())?;
        }
        self.live().sync_commit(commit, Barrier::Sync)
    }

    /// Makes all commits durable before work during which no save or sync could run when it is due. Only
    /// poison is an error, since the work itself may store what could not be saved.
    pub(super) fn sync_before_long_work(&self) -> Result<()> {
        self.make_durable(self.latest.get().commit).or_else(|_| self.check())
    }

    fn append(
        &self,
        commits: &mut Commits,
        live: &LiveFile,
        commit: u64,
        record: &mut [u8],
    ) -> Result<()> {
        let appended = live.append(commit, record, self.gauges.max_stretch.load(Relaxed));
        appended.inspect_err(|error| self.note_failed_write(error, record.len() as u64))?;
        commits.carried = commits.carried.take().and_then(|it| it.with(commit, record));
        Ok(())
    }

    /// Starts a log after `stored`, which is what the file's root holds, unless there is one.
    pub(super) fn start_log(
        &self,
        commits: &mut Commits,
        live: &LiveFile,
        stored: &View,
    ) -> Result<()> {
        if live.with_log(|_| ()).is_some() {
            return Ok(());
        }
        let kept = live.out.end();
        let (header, upgraded, mut log) =
            self.write_log_start(live, stored).inspect_err(|error| {
                live.out.give_back(kept..live.out.end());
                self.note_failed_write(error, 0);
            })?;
        // A header that is torn in a file with no log is damage, so the log must be there first.
        live.sync(Barrier::LogExists)?;
        job::run(live.publish(Header { log: Some(log.position()), ..header }))?;
        *live.log() = Log::Own(log);
        if let Some(upgraded) = upgraded {
            log::info!("upgraded {:?} to format 2", self.name);
            let view = self.latest.get().rebased(&upgraded)?;
            self.replace_latest(commits, view, upgraded.stored_len());
        }
        Ok(())
    }

    /// Writes a log's first stretch. In a file of format 1 it first gives the root and the upper nodes
    /// their twins, and also returns the view that uses those.
    fn write_log_start(
        &self,
        live: &LiveFile,
        stored: &View,
    ) -> Result<(Header, Option<View>, LogWriter)> {
        let (mut header, mut upgraded) = (live.header(), None);
        if header.is_format_1() {
            let writer = TreeWriter::new(&live.out, Purpose::Checkpoint);
            let written = job::run(writer.write(stored, stored.backing.clone()))?;
            (header, upgraded) = (written.0, Some(written.1));
        }
        let log = LogWriter::new(&live.out, stored.commit, self.gauges.max_stretch.load(Relaxed))?;
        Ok((header, upgraded, log))
    }
}
