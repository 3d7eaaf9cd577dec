//! Compaction: moving all that is live to a new file, the *successor*, beside the commits.
//!
//! 1. Stage the successor, and write the latest view to it.
//! 2. Catch up with the commits that were made meanwhile, in a few rounds, until little is left. If
//!    their records are much shorter than their tiles, [carry](super::carried) those instead.
//! 3. Hold commits, and catch up once more. A commit that comes now helps to finish the job.
//! 4. Write the successor's header, and sync it.
//! 5. Under the commit lock, promote it and make it the live file. Then let commits go on.
//!
//! Until step 5 the old file goes on as it was, whatever fails. From step 3 on, either file has every
//! durable commit.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::growing_file::GrowingFile;
use super::header::{BODY, Header, HeaderPages, LogStart};
use super::live_file::{LiveFile, Log};
use super::log_writer::LogWriter;
use super::progress::Progress;
use super::tree_writer::{Purpose, TreeWriter};
use super::writer::Writer;
use crate::error::Result;
use crate::store::backend::{FileExt, PromoteError};
use crate::store::fs::Barrier;
use crate::world::job::{self, pause};
use crate::world::tree::backing::Backing;
use crate::world::view::{Snapshot, View};

/// Rounds of catching up go on until the last would have about this much memory to write, or no more than
/// a few commits change, or there have been too many.
const LAST_ROUND: u64 = 1 << 20;
const MAX_ROUNDS: usize = 4;

/// A compaction that has fallen behind writes this many times what each commit changes.
pub(super) const GAIN: u64 = 4;

/// Why a compaction runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Occasion {
    /// The user has called for it.
    Asked,
    /// Upkeep has found it due. The successor gets a log, so that the next commit need not start one.
    Due,
    /// The world is being opened or closed.
    Settling,
}

/// A staged file. Dropping this discards it unless it has been promoted, and lets commits go on.
struct Successor<'a> {
    writer: &'a Writer,
    backing: Arc<Backing>,
}

impl Writer {
    pub(super) async fn compact(self: Arc<Self>, occasion: Occasion) -> Result<()> {
        let (successor, out) = Successor::stage(&self, occasion)?;
        let silent = Progress::default();
        let progress = if occasion == Occasion::Asked { &self.options.progress } else { &silent };
        pause().await;
        // Only upkeep's compactions have commits beside them.
        let view =
            if occasion == Occasion::Due { self.start_carrying() } else { self.latest_entry() };
        let (mut header, mut stored) =
            successor.write(&out, &view, Purpose::Compaction, progress).await?;
        drop(view);

        let mut last_round = stored.stored_len();
        for _ in 0..MAX_ROUNDS {
            if self.latest_entry().commit == stored.commit {
                break;
            }
            out.file.flush(Barrier::Pacing)?;
            pause().await;
            let round = self.latest_entry().rebased(&stored)?.memory() as u64;
            if self.choose_carrying(round) {
                let log = self.carry(&out, stored.commit).await?;
                return successor.take_over(out, header, stored, Some(log)).await;
            }
            if round <= LAST_ROUND.max(self.usual_change().saturating_mul(GAIN)) {
                break;
            }
            // Commits that change tiles as fast as they are written would leave the last round as long as
            // the first. They are made to help instead, so that many wait briefly and none waits long.
            let is_behind = round > std::mem::replace(&mut last_round, round) / 2;
            self.gauges.is_compaction_behind.store(is_behind, Relaxed);
            let newer = self.start_carrying().rebased(&stored)?;
            (header, stored) = successor.write(&out, &newer, Purpose::Checkpoint, &silent).await?;
        }

        pause().await;
        self.commits.lock().are_held = true;
        if self.latest.get().commit != stored.commit {
            let newest = self.latest.get().rebased(&stored)?;
            (header, stored) = successor.write(&out, &newest, Purpose::Checkpoint, &silent).await?;
        }
        let log = if occasion == Occasion::Due {
            successor.empty_log(&out, stored.commit)?
        } else {
            None
        };
        successor.take_over(out, header, stored, log).await
    }

    /// The latest view, or with history the last one that has an entry. Lazy commits that go on to be saved
    /// as one entry must not be filed as two.
    pub(super) fn latest_entry(&self) -> Snapshot {
        let latest = self.latest.get();
        latest.before_lazy_entry().cloned().unwrap_or(latest)
    }

    /// Replaces the whole file with a copy of another view.
    pub(super) fn replace_with(&self, view: &View) -> Result<()> {
        let (successor, out) = Successor::stage(self, Occasion::Due)?;
        let writer = TreeWriter::new(&out, Purpose::Backup).reporting(&self.options.progress);
        let (header, stored) = job::run(writer.write(view, Some(successor.backing.clone())))?;
        job::run(successor.take_over(out, header, stored, None))
    }
}

impl<'a> Successor<'a> {
    fn stage(writer: &'a Writer, occasion: Occasion) -> Result<(Self, GrowingFile)> {
        writer.check()?;
        let file = writer.ask_backend("make a new copy of", |backend| backend.stage())?;
        let backing = Arc::new(Backing::new(file.clone(), writer.cache.clone()));
        let successor = Self { writer, backing };
        if occasion != Occasion::Asked {
            writer.ask_backend("replace", |backend| backend.check_replacement())?;
        }
        Ok((successor, GrowingFile::new(file, BODY)))
    }

    async fn write(
        &self,
        out: &GrowingFile,
        view: &View,
        purpose: Purpose,
        progress: &Progress,
    ) -> Result<(Header, View)> {
        // A commit's sync may wait for other files' data too.
        let sync = || out.file.flush(Barrier::Pacing);
        let writer = TreeWriter::new(out, purpose).beside_commits(&sync).reporting(progress);
        writer.write(view, Some(self.backing.clone())).await
    }

    fn empty_log(&self, out: &GrowingFile, commit: u64) -> Result<Option<(LogStart, LogWriter)>> {
        match LogWriter::new(out, commit, self.writer.gauges.max_stretch.load(Relaxed)) {
            Ok(mut log) => Ok(Some((log.position(), log))),
            // There will be room for it once the old file has gone.
            Err(error) if error.is_disk_full() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Steps 4 and 5. `stored` is the view that `header` names, and `log` has any commits since.
    async fn take_over(
        &self,
        out: GrowingFile,
        mut header: Header,
        mut stored: View,
        log: Option<(LogStart, LogWriter)>,
    ) -> Result<()> {
        let (writer, stored_len, (start, log)) = (self.writer, stored.stored_len(), log.unzip());
        if log.as_ref().is_some_and(|log| log.len > 0) {
            stored = writer.latest.get().rebased(&stored)?;
        }
        header.log = start;
        let log = log.map_or(Log::None, Log::Own);
        out.file.write(0, &header.encode_both())?;
        out.file.flush(Barrier::Successor)?;
        pause().await;

        let mut commits = writer.commits.lock();
        writer.check()?;
        match writer.ask_backend("replace", |backend| Ok(backend.promote()))? {
            Ok(()) => {}
            Err(PromoteError::Refused(cause)) => return Err(writer.error("replace", cause)),
            // A commit to either file would be lost if the other were live after a crash.
            Err(PromoteError::Unknown(cause)) => {
                return Err(writer.health.poison.set(&writer.name, writer.error("replace", cause)));
            }
        }
        let (old_len, new_len) = (writer.live().out.end(), out.end());
        writer.gauges.past_growth.fetch_add(old_len, Relaxed);
        writer.note_all_stored(&mut commits, stored.commit);
        let live = LiveFile::new(out, HeaderPages::new(header), log, writer.health.clone());
        let old = writer.live.swap(Arc::new(live));
        writer.replace_latest(&mut commits, stored, stored_len);
        writer.retire(old);
        log::info!("compacted {:?} from {old_len} to {new_len} bytes", writer.name);
        Ok(())
    }
}

impl Drop for Successor<'_> {
    fn drop(&mut self) {
        let mut commits = self.writer.commits.lock();
        (commits.are_held, commits.carried) = (false, None);
        drop(commits);
        self.writer.gauges.is_compaction_behind.store(false, Relaxed);
        let _ = self.writer.ask_backend("discard a copy of", |backend| {
            backend.discard();
            Ok(())
        });
    }
}
