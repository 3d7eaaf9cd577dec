//! Checkpoints: storing the tiles that are only in memory and the log, beside the commits.

use std::sync::MutexGuard;

use super::PAGE;
use super::appender::{Appender, Pause};
use super::header::Header;
use super::live_file::LiveFile;
use super::log_writer::zero;
use super::tree_writer::{Purpose, TreeWriter};
use super::writer::{Log, Writer};
use crate::error::Result;
use crate::store::fs::Barrier;
use crate::world::view::View;

/// Proof that no other checkpoint or compaction is running.
pub(super) type Job<'a> = MutexGuard<'a, ()>;

impl Writer {
    /// Commits go on meanwhile, in the same log, and `pause` is called with no lock held but the job's.
    /// If this fails, the log still holds everything.
    pub(super) fn checkpoint(&self, job: &Job<'_>, pause: Pause<'_>) -> Result<()> {
        let open = self.gate.lock();
        let (live, view) = (open.live.clone(), self.latest.get());
        live.check()?;
        let (position, log_len) = match &open.log {
            Log::Own(log) if log.len > 0 => (log.position(), log.len),
            Log::Adopted { .. } => {
                drop(open);
                return self.end_log(job);
            }
            _ => return Ok(()),
        };
        drop(open);

        let kept = live.space.end();
        let (header, stored) = self.write_unsaved(&live, &view, pause).inspect_err(|_| {
            self.with_log(|log| live.give_back(kept.max(log.space_end())));
        })?;
        drop(view);
        live.sync(Barrier::Pages)?;
        pause()?;
        let start = self.with_log(|log| log.skipping_tiles(position, header.end));
        live.publish(Header { log: start, ..header })?;
        self.with_log(|log| log.len -= log_len);
        pause()?;

        // Most of the work is done with the gate open, and only the commits since then with it shut.
        let nearly = self.latest.get().rebased(&stored)?;
        pause()?;
        let _gate = self.gate.lock();
        self.replace_latest(self.latest.get().rebased(&nearly)?, stored.stored_len());
        Ok(())
    }

    /// Checkpoints and leaves the file closed, with no log. No commit can happen meanwhile.
    pub(super) fn end_log(&self, _: &Job<'_>) -> Result<()> {
        let mut open = self.gate.lock();
        let (live, view) = (open.live.clone(), self.latest.get());
        live.check()?;
        let has_commits = match &open.log {
            Log::None => return Ok(()),
            Log::Adopted { has_commits } => *has_commits,
            Log::Own(log) => log.len > 0,
        };
        let (header, stored) = if has_commits {
            let kept = live.space.end();
            self.write_unsaved(&live, &view, &mut || Ok(()))
                .inspect_err(|_| live.give_back(kept))?
        } else {
            (Header { log: None, ..live.header() }, view.duplicate())
        };
        // A slot that is torn in a file with nothing after its root is damage, so something must be there.
        let spare_page = live.space.take(PAGE);
        live.file.set_len(spare_page.end)?;
        live.sync(Barrier::LastPages)?;
        live.publish(header)?;
        open.log = Log::None;
        let stored_len = stored.stored_len();
        self.replace_latest(stored, stored_len);
        Ok(())
    }

    fn write_unsaved(
        &self,
        live: &LiveFile,
        view: &View,
        pause: Pause<'_>,
    ) -> Result<(Header, View)> {
        // Each batch is synced by itself, so that no commit's sync has much of it to flush.
        let pause = &mut || live.sync(Barrier::Pacing).and_then(|()| pause());
        let out = Appender::new(&live.file, &live.space, pause);
        TreeWriter::new(out, Purpose::Checkpoint)
            .warming(&self.cache)
            .write(view, view.source.clone())
    }

    /// Makes the log's next stretch ahead of need, if it is time.
    pub(super) fn prepare_stretch(&self, pause: Pause<'_>) -> Result<()> {
        let mut open = self.gate.lock();
        let live = open.live.clone();
        let stretch = match &mut open.log {
            Log::Own(log) if log.needs_spare() => log.space_for_spare(&live),
            _ => return Ok(()),
        };
        drop(open);
        zero(&live, stretch.clone(), || live.sync(Barrier::Pacing).and_then(|()| pause()))?;
        let open = &mut *self.gate.lock();
        if let (Log::Own(log), true) = (&mut open.log, std::sync::Arc::ptr_eq(&live, &open.live)) {
            log.offer_spare(stretch);
        }
        Ok(())
    }

    pub(super) fn with_log<T>(
        &self,
        act: impl FnOnce(&mut super::log_writer::LogWriter) -> T,
    ) -> Option<T> {
        match &mut self.gate.lock().log {
            Log::Own(log) => Some(act(log)),
            _ => None,
        }
    }
}
