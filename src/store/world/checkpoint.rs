//! Checkpoints: storing the tiles that are only in memory and the log, beside the commits.
//!
//! 1. Under the commit lock, save any lazy commits, and take the latest view and the log's position.
//! 2. Append the view's new tiles and nodes and a root, and sync. Commits go on in the same log.
//! 3. Store the root and that position in each header page in turn.
//! 4. *Rebase* the latest view onto the stored one, which frees the memory of the tiles.
//!
//! If any step fails or the job is dropped, the log still holds everything.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::PAGE;
use super::appender::BATCH;
use super::header::Header;
use super::live_file::{LiveFile, Log};
use super::log_writer::fill;
use super::tree_writer::{Purpose, TreeWriter};
use super::writer::Writer;
use crate::error::Result;
use crate::store::backend::FileExt;
use crate::store::fs::Barrier;
use crate::world::job::{self, pause};
use crate::world::store::Amendment;
use crate::world::view::View;

impl Writer {
    pub(super) async fn checkpoint(self: Arc<Self>) -> Result<()> {
        self.checkpoint_with(None).await
    }

    /// A checkpoint that also stores an amendment, if one is given. In that case no commit may be made
    /// meanwhile, and it runs even if the log is empty.
    pub(super) async fn checkpoint_with(
        self: Arc<Self>,
        amendment: Option<Amendment<'_>>,
    ) -> Result<()> {
        self.check().and_then(|()| self.check_live())?;
        let (live, view, position, log_len) = {
            let mut commits = self.commits.lock();
            self.save(&mut commits)?;
            let live = self.live();
            let amended = amendment.map(|amend| amend(&self.latest.get())).transpose()?;
            if amended.is_some() {
                self.start_log(&mut commits, &live, &self.latest.get())?;
            }
            // Starting the log of a file in format 1 gives the latest view new trees.
            let mut view = self.latest.get().duplicate();
            if let Some(amended) = amended {
                (view.tags, view.ledger) = (amended.tags, amended.ledger);
            }
            match live.with_log(|log| (log.position(), log.len)) {
                Some((position, len)) if len > 0 || amendment.is_some() => {
                    (live, view, position, len)
                }
                _ => return Ok(()),
            }
        };
        pause().await;

        let (header, stored) = write_unsaved(&live, &view).await?;
        drop(view);
        pause().await;
        live.sync(Barrier::Pages)?;
        pause().await;
        let log = live.with_log(|log| log.skipping_tiles(position, header.end));
        live.publish(Header { log, ..header }).await?;
        pause().await;

        // Most of the rebasing is done without the commit lock, and only the commits since then with it.
        let nearly = self.latest.get().rebased(&stored)?;
        pause().await;
        let mut commits = self.commits.lock();
        self.replace_latest(&mut commits, self.latest.get().rebased(&nearly)?, stored.stored_len());
        live.with_log(|log| log.len -= log_len);
        log::debug!("checkpointed {:?} at commit {}", self.name, stored.commit);
        Ok(())
    }

    /// Checkpoints and leaves the file with no log. No commit can happen meanwhile.
    pub(super) fn end_log(&self) -> Result<()> {
        let mut commits = self.commits.lock();
        let (live, view) = (self.live(), self.latest.get());
        self.check()?;
        let has_commits = commits.last_logged.is_some()
            || match &*live.log() {
                Log::None => return Ok(()),
                Log::Adopted { has_commits } => *has_commits,
                Log::Own(log) => log.len > 0,
            };
        let (header, stored) = if has_commits {
            job::run(write_unsaved(&live, &view))?
        } else {
            (Header { log: None, ..live.header() }, view.duplicate())
        };
        // A header that is torn in a file with nothing after its root is damage, so a page must be there.
        live.out.file.resize(live.out.reserve(PAGE).keep().end)?;
        live.sync(Barrier::LastPages)?;
        job::run(live.publish(header))?;
        *live.log() = Log::None;
        self.note_all_stored(&mut commits, stored.commit);
        let stored_len = stored.stored_len();
        self.replace_latest(&mut commits, stored, stored_len);
        Ok(())
    }

    /// Makes the log's next stretch ahead of need, so that no commit has to.
    pub(super) async fn make_spare_stretch(self: Arc<Self>) -> Result<()> {
        let (live, max_len) = (self.live(), self.gauges.max_stretch.load(Relaxed));
        let Some(stretch) = live.with_log(|log| log.reserve_spare(&live.out, max_len)) else {
            return Ok(());
        };
        for start in stretch.pages.clone().step_by(BATCH as usize) {
            fill(&live.out, start..stretch.pages.end.min(start + BATCH))?;
            pause().await;
            live.sync(Barrier::Pacing)?;
            pause().await;
        }
        live.with_log(|log| log.offer_spare(stretch));
        Ok(())
    }
}

async fn write_unsaved(live: &LiveFile, view: &View) -> Result<(Header, View)> {
    let sync = || live.sync(Barrier::Pacing);
    let writer = TreeWriter::new(&live.out, Purpose::Checkpoint).beside_commits(&sync);
    writer.write(view, view.backing.clone()).await
}
