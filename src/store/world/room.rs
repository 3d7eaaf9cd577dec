//! How much of a file is dead, how much room its disk has left, and so when to compact.
//!
//! A compaction needs room for a second copy of all that is live. A writer that let dead bytes take that
//! room could never write again, so the less room there is, the sooner it compacts.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use super::PAGE;
use super::header::BODY;
use super::writer::Writer;
use crate::error::Error;

/// Where the free space is unknown, the disk is taken to hold three copies of the world and this much.
/// It is a quarter less than is promised, since the size of a copy is only estimated.
const ASSUMED_EXTRA: u64 = 3 << 20;

/// A compaction is never worth its work unless the dead bytes pass a sixteenth of the live ones by this.
const LEAST_DEAD: u64 = 48 << 10;

/// A close compacts when the dead bytes pass half the live ones by this much. So it rewrites at most
/// twice what has been written since the last compaction.
const DEAD_AT_CLOSE: u64 = 16 << 10;

/// A measurement of a file and its disk, in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    /// About how much of the file the latest commit needs.
    live: u64,
    dead: u64,
    /// About the most that a compact copy can take, which counts unsaved tiles as they are in memory.
    copy: u64,
    free: u64,
    /// Whether the back end told how much is free, or that is only assumed.
    is_told: bool,
    /// What the next commits may add before a compaction could end.
    margin: u64,
}

impl Writer {
    /// It visits every unsaved node. It also fits the log's stretches to the room that there is.
    pub(super) fn measure_room(&self) -> Room {
        let (file, unsaved, gauges) = (self.live(), self.unsaved(), &self.gauges);
        let (latest, end) = (self.latest.get(), file.out.end());
        // A stored tile that has been changed in memory is as good as live, since it must be written again.
        let changed =
            gauges.checkpointed.load(Relaxed).saturating_sub(latest.stored_len()).min(unsaved);
        let stored = latest.stored_len_with_tags()
            + latest.ledger.as_ref().map_or(0, |ledger| ledger.stored_len());
        // The root and its twin take a page each.
        let (live, copy) = (2 * BODY + stored + changed, 2 * BODY + stored + unsaved);
        let told = self.free_space().filter(|_| !gauges.distrusts_free_space.load(Relaxed));
        let assumed = (3 * live + ASSUMED_EXTRA).saturating_sub(end);
        let (free, copy) = told.map_or((assumed, live), |free| (free, copy));
        let stretch = (free / 16 / PAGE * PAGE).clamp(2 * PAGE, self.options.stretch);
        gauges.max_stretch.store(stretch, Relaxed);
        let margin = 2 * self.next_record() + 4 * stretch;
        Room { live, dead: end.saturating_sub(live), copy, free, is_told: told.is_some(), margin }
    }

    /// A number that grows at least as fast as the room for a compaction shrinks, and costs little to find.
    pub(super) fn pressure(&self) -> u64 {
        self.gauges.past_growth.load(Relaxed) + self.live.load().out.end() + 2 * self.next_record()
    }

    /// About how long the next record will be.
    fn next_record(&self) -> u64 {
        self.live.load().with_log(|log| log.last_record).unwrap_or(0)
    }

    fn free_space(&self) -> Option<u64> {
        self.ask_backend("measure", |backend| Ok(backend.free_space())).ok()?
    }

    /// If a write of `len` bytes has failed for lack of room, has the next transaction try to make some.
    pub(super) fn note_failed_write(&self, error: &Error, len: u64) {
        if error.is_disk_full() {
            self.gauges.was_disk_full.store(true, Relaxed);
            if self.free_space().is_some_and(|free| free > len + ASSUMED_EXTRA) {
                self.gauges.distrusts_free_space.store(true, Relaxed);
            }
        }
    }
}

impl Room {
    /// Whether a compaction would free enough to be worth its work.
    pub(super) fn has_much_dead(&self) -> bool {
        self.dead > self.live / 16 + LEAST_DEAD
    }

    /// How much the pressure must rise for this measurement to be well out of date.
    pub(super) fn notable_growth(&self) -> u64 {
        (self.copy + self.dead) / 8 + (256 << 10)
    }

    /// How much the file can grow before there is too little room for a copy.
    pub(super) fn slack(&self) -> u64 {
        self.free.saturating_sub(self.copy + self.margin)
    }

    /// Whether the dead bytes, with the `upcoming` ones of a checkpoint, pass the live ones by
    /// `allowance`, or have taken half of the room that there was for them.
    pub(super) fn is_compaction_due(&self, allowance: u64, upcoming: u64) -> bool {
        self.is_mostly_dead(allowance)
            || (self.has_much_dead() && self.dead + upcoming > self.slack())
    }

    pub(super) fn is_mostly_dead(&self, allowance: u64) -> bool {
        self.dead > self.live.saturating_add(allowance)
    }

    /// Whether there may be no room for a copy after the next commits.
    pub(super) fn is_short(&self) -> bool {
        self.has_much_dead() && self.slack() == 0
    }

    /// Whether a file that is being closed should be compacted.
    pub(super) fn is_too_large_to_close(&self) -> bool {
        self.dead > self.live / 2 + DEAD_AT_CLOSE
    }

    /// Refuses if even the live bytes would not fit, so that trying would only fill the disk.
    pub(super) fn check_copy_fits(&self) -> io::Result<()> {
        if self.free >= self.live || !self.is_told {
            return Ok(());
        }
        let cause = format!(
            "the copy needs about {} MiB, and the disk has less",
            self.live.div_ceil(1 << 20)
        );
        Err(io::Error::new(io::ErrorKind::StorageFull, cause))
    }
}
