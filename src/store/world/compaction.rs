//! Compaction: moving all that is live to a new file, beside the commits.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError};

use super::appender::{Appender, Space};
use super::checkpoint::{Job, Pause};
use super::header::{BODY, Header, Slots};
use super::live_file::LiveFile;
use super::source::source_of;
use super::tree_writer::{Purpose, TreeWriter};
use super::writer::{Log, Open, Writer};
use crate::error::Result;
use crate::store::fs::{Barrier, StagedFile};
use crate::world::tree::load::Source;
use crate::world::view::View;

/// Commits are held for the last round of catching up. Earlier rounds go on until that has about this
/// much memory left to write, or there have been too many.
const LAST_ROUND: u64 = 1 << 20;
const MAX_ROUNDS: usize = 4;
/// How many batches a compaction that has fallen behind writes between two commits.
const BATCHES_A_TURN: u32 = 8;

/// The file that is to take the live one's place.
struct Successor {
    staged: StagedFile,
    space: Space,
    source: Arc<Source>,
}

impl Writer {
    /// About how many bytes of the file the latest commit needs, and how many it does not.
    pub(super) fn live_and_dead_bytes(&self) -> (u64, u64) {
        // A stored tile that has been changed in memory is as good as live, since it must be written again.
        let stored = self.latest.get().stored_len();
        let changed = self.checkpointed.load(Relaxed).saturating_sub(stored);
        let live = BODY + stored + changed.min(self.unsaved.load(Relaxed) as u64);
        (live, self.live().space.end().saturating_sub(live))
    }

    /// If this fails before the rename, the old file goes on as it was. After it, the writer is poisoned.
    pub(super) fn compact(&self, _: &Job<'_>, pause: Pause<'_>) -> Result<()> {
        let successor = self.successor()?;
        let (mut header, mut stored) =
            self.write_to(&successor, &self.latest.get(), Purpose::Compaction, pause)?;
        let mut last_round = stored.stored_len();
        for _ in 0..MAX_ROUNDS {
            successor.staged.file.sync(Barrier::Pacing)?;
            pause()?;
            let newer = self.latest.get().rebased(&stored)?;
            let round = newer.memory() as u64;
            if round <= LAST_ROUND {
                break;
            }
            // Commits that change tiles as fast as they are written would leave the last round as long as
            // the first. They are slowed instead, so that many wait briefly and none waits long.
            let is_behind = round > std::mem::replace(&mut last_round, round) / 2;
            let (mut gate, mut batches) = (None, 0);
            let paced = &mut || {
                batches += 1;
                if gate.is_none() || batches % BATCHES_A_TURN == 0 {
                    gate = None;
                    pause()?;
                    gate = is_behind.then(|| self.gate.lock());
                }
                Ok(())
            };
            (header, stored) = self.write_to(&successor, &newer, Purpose::Checkpoint, paced)?;
        }

        let mut open = self.gate.lock();
        let latest = self.latest.get();
        if latest.commit != stored.commit {
            (header, stored) = self.write_to(
                &successor,
                &latest.rebased(&stored)?,
                Purpose::Checkpoint,
                &mut || Ok(()),
            )?;
        }
        self.switch(&mut open, successor, header, stored)
    }

    /// Replaces the whole file with a copy of a later version of its world.
    pub(super) fn replace_with(&self, _: &Job<'_>, later: &View) -> Result<()> {
        let successor = self.successor()?;
        let (header, stored) = self.write_to(&successor, later, Purpose::Backup, &mut || Ok(()))?;
        self.switch(&mut self.gate.lock(), successor, header, stored)
    }

    fn successor(&self) -> Result<Successor> {
        let live = self.live();
        live.check()?;
        let staged = StagedFile::successor_of(&live.file)?;
        Ok(Successor {
            source: source_of(&staged.file, &self.cache)?,
            staged,
            space: Space::after(BODY),
        })
    }

    fn write_to(
        &self,
        successor: &Successor,
        view: &View,
        purpose: Purpose,
        pause: Pause<'_>,
    ) -> Result<(Header, View)> {
        // On some file systems a commit's sync waits for other files' data, so little is left unsynced.
        let (file, mut batches) = (&successor.staged.file, 0);
        let pause = &mut || {
            batches += 1;
            if batches % 4 == 0 { file.sync(Barrier::Pacing) } else { Ok(()) }
                .and_then(|()| pause())
        };
        let cache = (purpose != Purpose::Backup).then_some(&*self.cache);
        let progress = if purpose == Purpose::Checkpoint {
            Default::default()
        } else {
            self.options.progress.clone()
        };
        let writer = TreeWriter {
            out: Appender::new(file, &successor.space, pause),
            purpose,
            cache,
            progress,
        };
        writer.write(view, Some(successor.source.clone()))
    }

    /// Gives the successor the name. It is a closed file, in which the next commit starts a log.
    fn switch(
        &self,
        open: &mut Open,
        successor: Successor,
        header: Header,
        stored: View,
    ) -> Result<()> {
        open.live.check()?;
        successor.staged.file.write(0, &header.encode_both())?;
        let file = successor.staged.replace(&open.live.file)?;
        let live = Arc::new(LiveFile::new(
            file,
            header.end,
            Slots { header, sequence: 2, last_written: 1, is_torn: false },
        ));
        let old = std::mem::replace(open, Open { live, log: Log::None });
        let stored_len = stored.stored_len();
        self.replace_latest(stored, stored_len);
        self.retired.lock().unwrap_or_else(PoisonError::into_inner).push(old.live);
        // A commit to the new file would be lost if the old one came back.
        open.live.or_poison(|file| file.sync_name(Barrier::SuccessorName))
    }
}
