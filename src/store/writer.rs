//! The steps of committing, checkpointing and closing, in the order that keeps a file safe.

use std::io::ErrorKind;

use super::disk::Barrier;
use super::frame::Frame;
use super::image::{Image, Memory};
use super::journal::Journal;
use super::layout::PAGE;
use super::limits::Limits;
use super::locked::Locked;
use super::mapped::MappedGrid;
use super::mapping::Contract;
use super::pending::Pending;
use crate::error::Result;

/// The most pages that go home in one write.
const BATCH: usize = 256;

#[derive(Debug)]
pub(crate) struct Writer {
    pub(crate) grid: MappedGrid,
    pub(crate) pending: Pending,
    pub(crate) journal: Journal,
    pub(crate) limits: Limits,
    pub(crate) contract: Contract,
}

impl Writer {
    /// Takes over a file under its exclusive lock, and recovers it if it was not closed.
    pub(crate) fn new(file: Locked, contract: Contract) -> Result<Self> {
        let frame = Frame::read(&file)?;
        if let Some(flaw) = &frame.flaw {
            // Writing the slots would hide it.
            return Err(file.damaged(format!(
                "{flaw}; its grid can still be opened read-only, and saved as a new file"
            )));
        }
        let grid = MappedGrid::map(file, &frame, true, contract)?;
        let (pending, journal) = (Pending::new(&grid.storage), Journal::new(&frame));
        let mut writer = Self { grid, pending, journal, limits: Limits::default(), contract };
        if frame.has_log {
            writer.journal.recover(&writer.grid.storage.file, writer.grid.storage.tail)?;
            match writer.checkpoint() {
                // The log holds everything. The first transaction will try again.
                Err(error)
                    if error.is_io(ErrorKind::StorageFull)
                        || error.is_io(ErrorKind::QuotaExceeded) => {}
                result => result?,
            }
        }
        Ok(writer)
    }

    pub(crate) fn budget(&self) -> usize {
        // A record's length is a `u32`, and sums of costs must not overflow.
        self.limits.transaction.min(u32::MAX as usize - (1 << 20))
    }

    /// Checkpoints here, and not after a commit, so that a failure cannot be taken for the commit's.
    pub(crate) fn begin(&mut self) -> Result<()> {
        self.roll_back();
        let image = &self.grid.storage;
        self.journal.check(&image.file)?;
        let is_due = self.pending.copied_bytes() > self.limits.changed_pages
            || image.tail.records_len(&image.layout) > self.limits.log as u64
            || (self.journal.has_log() && !self.journal.is_own());
        if is_due { self.checkpoint() } else { Ok(()) }
    }

    /// After an error, the transaction is still open, and must be rolled back.
    pub(crate) fn commit(&mut self, durable: bool) -> Result<u64> {
        let image = &mut self.grid.storage;
        let mut tail = image.tail;
        if let Some(digest) = self.pending.prepare(image)? {
            tail = self.journal.append(&image.file, tail, digest, &mut self.pending.record)?;
        }
        if durable {
            self.journal.sync_log(&image.file, tail, Barrier::Commit)?;
        }
        image.tail = tail;
        self.pending.commit(image);
        Ok(tail.commit)
    }

    /// Also clears up after a transaction that was leaked.
    pub(crate) fn roll_back(&mut self) {
        self.pending.roll_back(&mut self.grid.storage);
    }

    pub(crate) fn checkpoint(&mut self) -> Result<()> {
        self.write_home()?;
        let image = &mut self.grid.storage;
        if self.journal.has_log()
            && (image.tail.records_len(&image.layout) > 0 || !self.journal.is_own())
        {
            image.tail = self.journal.start_generation(&image.file, image.tail)?;
        }
        // Mapping again is the only portable way to drop the copied pages.
        if let Memory::Mapped(_, access) = image.memory {
            image.memory = Memory::map(&image.file, &image.layout, true, access, self.contract)?;
        }
        image.changed.clear();
        self.pending = Pending::default();
        Ok(())
    }

    /// Leaves a file with no log. One that was never changed is not written to.
    pub(crate) fn close(mut self) -> Result<()> {
        self.write_home()?;
        let Image { file, memory, layout, tail, .. } = self.grid.storage;
        // Windows will not shorten a file that is mapped.
        drop(memory);
        if self.journal.has_log() {
            self.journal.close(&file, tail)?;
            // Not synced: if it is lost, an empty log remains, and the next writer trims it.
            file.set_len(layout.end as u64)?;
        }
        Ok(())
    }

    /// Writes committed pages to their places. Until the log is retired it can redo all of this,
    /// so a full disk or a torn page here loses nothing.
    fn write_home(&mut self) -> Result<()> {
        self.roll_back();
        let image = &self.grid.storage;
        self.journal.sync_log(&image.file, image.tail, Barrier::LogBeforeHome)?;
        let pages = self.pending.committed_pages(image);
        for run in pages.chunk_by(|page, next| page + 1 == *next).flat_map(|run| run.chunks(BATCH))
        {
            let start = run[0] * PAGE;
            image.file.write(start as u64, image.memory.get(start..start + run.len() * PAGE))?;
        }
        if pages.is_empty() {
            Ok(())
        } else {
            self.journal.sync(&image.file, image.tail, Barrier::Home)
        }
    }
}
