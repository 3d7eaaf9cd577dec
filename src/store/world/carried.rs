//! Carrying the log's records over to a compaction's successor.
//!
//! A compaction must catch up with the commits that were made while it wrote. Scattered commits change a
//! little of many tiles, and may do so faster than tiles can be written. Their records are far shorter,
//! so the successor's log is given a copy of those.

use std::mem;
use std::sync::atomic::Ordering::Relaxed;

use super::growing_file::GrowingFile;
use super::header::LogStart;
use super::log_writer::{Appending, LogWriter};
use super::writer::Writer;
use crate::error::{Error, Result};
use crate::store::backend::FileExt;
use crate::store::fs::Barrier;
use crate::store::log::Poison;
use crate::world::job::{STEP, pause};
use crate::world::view::Snapshot;

/// Records are kept only while they take less memory than this.
const MOST_KEPT: u64 = 32 << 20;
/// Records are carried if the tiles that they changed take this many times their length.
const SAVING: u64 = 8;
/// Commits are held after this many batches of records at the latest.
const MAX_BATCHES: usize = 4;

/// A commit's number, and its record.
type Record = (u64, Vec<u8>);

/// Copies of the records that were appended since the view that a compaction is writing.
#[derive(Default)]
pub(super) struct Carried {
    records: Vec<Record>,
    len: u64,
    /// Whether the compaction has begun to copy them, after which none may be dropped.
    is_chosen: bool,
}

impl Carried {
    /// Keeps a commit's record. Returns `None` if there are now too many to keep.
    pub(super) fn with(mut self, commit: u64, record: &[u8]) -> Option<Self> {
        self.len += record.len() as u64;
        (self.is_chosen || self.len < MOST_KEPT).then(|| {
            self.records.push((commit, record.to_vec()));
            self
        })
    }
}

impl Writer {
    /// Returns the latest view, and starts to keep the records that follow it. If it has lazy commits that
    /// cannot be saved, no record starts from it, and none is kept.
    pub(super) fn start_carrying(&self) -> Snapshot {
        let mut commits = self.commits.lock();
        commits.carried = self.save(&mut commits).ok().map(|()| Carried::default());
        self.latest_entry()
    }

    /// Returns whether to carry the records that were kept, in place of writing this many bytes of tiles.
    pub(super) fn choose_carrying(&self, tiles: u64) -> bool {
        let mut commits = self.commits.lock();
        // The lazy commits' record will be carried too, so it must be counted.
        let is_saved = self.save(&mut commits).is_ok();
        commits.carried.as_mut().filter(|_| is_saved).is_some_and(|carried| {
            carried.is_chosen = carried.len < tiles / SAVING;
            carried.is_chosen
        })
    }

    /// Starts a log in `out` that follows `commit`, and copies all the records to it. Commits are held
    /// from the last batch on.
    pub(super) async fn carry(
        &self,
        out: &GrowingFile,
        commit: u64,
    ) -> Result<(LogStart, LogWriter)> {
        let max_stretch = self.gauges.max_stretch.load(Relaxed);
        let mut log = LogWriter::new(out, commit, max_stretch)?;
        // A failure here harms only the successor, which is then discarded.
        let poison = &Poison::default();
        let (start, mut work) = (log.position(), 0);
        for batch in 1.. {
            let (records, is_last) = self.take_records(batch == MAX_BATCHES)?;
            for (commit, mut record) in records {
                // All of the successor is synced before it is live, so each record vouches for those before it.
                let to = Appending { out, poison, synced: log.end(), max_stretch };
                log.append(&to, commit, &mut record).map_err(|error| match error {
                    Error::Poisoned { cause, .. } => self.error("write a copy of", cause),
                    other => other,
                })?;
                work += record.len() as u64;
                if work >= STEP {
                    work = 0;
                    pause().await;
                }
            }
            if is_last {
                break;
            }
            out.file.flush(Barrier::Pacing)?;
            pause().await;
        }
        let end = log.start_sync();
        log.write_receipt(out, end);
        Ok((start, log))
    }

    /// Takes the records that have been kept. If they are few, or if `must_end`, this holds commits and
    /// returns that they are the last.
    fn take_records(&self, must_end: bool) -> Result<(Vec<Record>, bool)> {
        let mut commits = self.commits.lock();
        if must_end || commits.carried.as_ref().is_some_and(|carried| carried.len < STEP) {
            self.save(&mut commits)?;
            commits.are_held = true;
        }
        let carried = commits.carried.as_mut().expect("chosen records are never dropped");
        carried.len = 0;
        Ok((mem::take(&mut carried.records), commits.are_held))
    }
}
