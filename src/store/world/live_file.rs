//! The file that a writer has open: its syncs, its free space and its header slots.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::PAGE;
use super::appender::Space;
use super::header::{Header, Slots};
use crate::error::Result;
use crate::store::fs::{Barrier, DiskFile};
use crate::store::log::Syncs;

#[derive(Debug)]
pub(super) struct LiveFile {
    pub(super) file: DiskFile,
    pub(super) space: Space,
    syncs: Syncs,
    /// The log has been written up to here. Stretches ascend, so this only grows.
    written: AtomicU64,
    slots: Mutex<Slots>,
}

impl LiveFile {
    /// For a locked file of this length.
    pub(super) fn new(file: DiskFile, len: u64, slots: Slots) -> Self {
        Self {
            file,
            space: Space::after(len),
            syncs: Syncs::new(0),
            written: 0.into(),
            slots: Mutex::new(slots),
        }
    }

    /// Refuses if the writer is poisoned, or was inherited by a forked child.
    pub(super) fn check(&self) -> Result<()> {
        self.syncs.check(&self.file)
    }

    /// Runs a step that cannot be taken back, and poisons the writer if it fails.
    pub(super) fn or_poison(&self, step: impl FnOnce(&DiskFile) -> Result<()>) -> Result<()> {
        self.syncs.or_poison(&self.file, || step(&self.file))
    }

    pub(super) fn log_reaches(&self, offset: u64) {
        self.written.store(offset, SeqCst);
    }

    /// An offset up to which the log is durable.
    pub(super) fn durable(&self) -> Result<u64> {
        self.syncs.durable(&self.file)
    }

    pub(super) fn sync(&self, why: Barrier) -> Result<()> {
        self.syncs.sync(&self.file, self.written.load(SeqCst), why)
    }

    /// Syncs, unless all the log is durable already.
    pub(super) fn sync_log(&self, why: Barrier) -> Result<()> {
        self.syncs.sync_up_to(&self.file, self.written.load(SeqCst), why)
    }

    pub(super) fn header(&self) -> Header {
        self.slots().header.clone()
    }

    /// Stores a header in each slot in turn, so that one is always whole. All that it names is durable.
    pub(super) fn publish(&self, header: Header) -> Result<()> {
        let mut slots = self.slots();
        let first = slots.last_written;
        for (slot, why) in [(first, Barrier::FirstSlot), (1 - first, Barrier::SecondSlot)] {
            slots.sequence += 1;
            self.or_poison(|file| file.write(slot * PAGE, &header.encode(slots.sequence)))?;
            self.sync(why)?;
        }
        *slots =
            Slots { header, sequence: slots.sequence, last_written: 1 - first, is_torn: false };
        Ok(())
    }

    /// Cuts off all after the root of a file that has no log. If that is lost, the next writer does it.
    pub(super) fn trim(&self) -> Result<()> {
        let slots = self.slots();
        // A torn slot must go on looking like a crash's work, and not like damage.
        let is_due =
            slots.header.log.is_none() && !slots.is_torn && self.file.len()? > slots.header.end;
        if is_due { self.file.set_len(slots.header.end) } else { Ok(()) }
    }

    /// Cuts off what a failed checkpoint wrote after `kept`. Otherwise each try on a nearly full disk
    /// would use up all the room that there is, for good.
    pub(super) fn give_back(&self, kept: u64) {
        if self.check().is_ok() && self.file.len().is_ok_and(|len| len > kept) {
            let _ = self.file.set_len(kept);
        }
    }

    fn slots(&self) -> MutexGuard<'_, Slots> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
