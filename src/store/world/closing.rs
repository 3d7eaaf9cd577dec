//! Leaving a file with no log: when it is closed, and when it is opened after a crash.

use std::sync::Arc;

use super::compaction::Occasion;
use super::live_file::Log;
use super::writer::Writer;
use crate::error::{Error, Result};
use crate::mutex::lock;
use crate::world::job;

impl Writer {
    /// Makes the commits of an adopted log durable, if there is one. No job may be running.
    pub(super) fn recover(self: &Arc<Self>) -> Result<()> {
        if !self.is_adopted() {
            return Ok(());
        }
        log::info!("recovering {:?}, which was not closed", self.name);
        if self.measure_room().is_short() {
            self.settle_by_compaction().unwrap_or_else(|error| self.report(error));
        }
        self.end_log_or_compact()
    }

    /// Ends the back end's lock, once the file has been closed.
    pub(super) fn drop_backend(&self) {
        // Under the commit lock, no other thread can be halfway through saving lazy commits.
        let _commits = self.commits.lock();
        drop(lock(&self.backend).take());
    }

    /// Leaves a closed file. One that was not changed is not written to. No job may be running.
    pub(super) fn write_closed_file(self: &Arc<Self>) -> Result<()> {
        self.check().and_then(|()| self.check_live())?;
        let (live, is_saved) = (self.live(), self.commits.lock().last_logged.is_none());
        if is_saved && matches!(*live.log(), Log::None) && live.out.end() == live.header().end {
            return Ok(());
        }
        drop(live);
        self.sync_before_long_work()?;
        let compact_if_due = || {
            let room = self.measure_room();
            (room.is_too_large_to_close() || room.is_short()).then(|| self.settle_by_compaction())
        };
        let mut compacted = compact_if_due();
        self.end_log_or_compact()?;
        // Tiles that were unsaved have now been measured as they are stored.
        compacted = compacted.or_else(compact_if_due);
        self.check()?;
        self.live().trim()?;
        self.check_live()?;
        compacted.unwrap_or(Ok(())).map_err(|cause| Error::NotCompacted { cause: Box::new(cause) })
    }

    /// A compact copy may fit on a disk that has no room for a checkpoint, or the other way round.
    fn end_log_or_compact(self: &Arc<Self>) -> Result<()> {
        match self.end_log() {
            Err(error) if error.is_disk_full() && self.measure_room().has_much_dead() => {
                self.settle_by_compaction().or_else(|_| self.check().and(Err(error)))
            }
            ended => ended,
        }
    }

    fn settle_by_compaction(self: &Arc<Self>) -> Result<()> {
        job::run(self.clone().compact(Occasion::Settling))
    }
}
