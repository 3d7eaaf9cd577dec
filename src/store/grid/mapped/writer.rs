//! Committing, checkpointing and closing a grid file.
//!
//! Edits change a private mapping, which never reaches the file by itself. A **commit**:
//!
//! 1. builds a record of the lines that changed, with their pages' new checksums;
//! 2. appends the record to the log;
//! 3. syncs the log, unless the commit is deferred.
//!
//! A **checkpoint**:
//!
//! 1. syncs the log, so that it can redo the next step after a crash;
//! 2. writes the changed pages to their places in the file, and syncs them;
//! 3. writes and syncs each copy of the header in turn, with a new salt, which makes the old records invalid;
//! 4. maps the file again, which frees the memory of the changed pages.
//!
//! **Closing** takes the first three of those steps with a salt of 0, and then cuts the log off.

use super::dirty::DirtyPages;
use super::limits::Limits;
use super::log_writer::LogWriter;
use super::mapping::{Contract, Mapping};
use super::reader::MappedGrid;
use crate::error::Result;
use crate::store::fs::{Barrier, Contents, DiskFile};
use crate::store::grid::image::Image;
use crate::store::grid::layout::PAGE;
use crate::store::grid::memory::Memory;
use crate::store::grid::state::FileState;

/// The most pages that a checkpoint writes at once.
const BATCH: usize = 256;

#[derive(Debug)]
pub(crate) struct Writer {
    pub(crate) grid: MappedGrid,
    pub(crate) dirty: DirtyPages,
    pub(crate) log: LogWriter,
    pub(crate) limits: Limits,
    pub(crate) contract: Contract,
}

impl Writer {
    /// Takes over a file under its exclusive lock, and recovers it if it was not closed.
    pub(crate) fn new(mut file: DiskFile, contract: Contract) -> Result<Self> {
        file.allow_takeover()?;
        let state = FileState::read(&file)?;
        if let Some(flaw) = &state.flaw {
            // A writer rewrites both copies of the header, which would hide the damage.
            return Err(file.damaged(format!(
                "{flaw}; its grid can still be opened read-only, and saved as a new file"
            )));
        }
        let memory = MappedGrid::map(&file, &state, true, contract)?;
        let grid = MappedGrid { storage: Image::new(file, &state, memory, false)? };
        let (dirty, log) = (DirtyPages::new(&grid.storage), LogWriter::new(&state));
        let mut writer = Self { grid, dirty, log, limits: Limits::default(), contract };
        if state.has_log {
            writer.log.recover(&writer.grid.storage.file, writer.grid.storage.tail)?;
            match writer.checkpoint() {
                // The log holds everything. The first transaction will try again.
                Err(error) if error.is_disk_full() => {}
                result => result?,
            }
        }
        Ok(writer)
    }

    /// Refuses if the writer is poisoned. After a fork, the first process to get here keeps the file.
    pub(crate) fn check_owner(&self) -> Result<()> {
        let file = &self.grid.storage.file;
        file.take_over(|| FileState::read(file).is_ok_and(|state| self.log.describes(&state)))?;
        self.log.syncs.check(file)
    }

    pub(crate) fn budget(&self) -> usize {
        // A record's length is a `u32`, and sums of costs must not overflow.
        self.limits.transaction.min(u32::MAX as usize - (1 << 20))
    }

    /// Starts a transaction, after a checkpoint if one is due. If checkpoints came after commits instead,
    /// a caller could mistake the failure of one for a failed commit.
    pub(crate) fn begin(&mut self) -> Result<()> {
        self.roll_back();
        self.check_owner()?;
        let image = &self.grid.storage;
        let is_due = self.dirty.memory_used() > self.limits.changed_pages
            || image.log_len() > self.limits.log as u64
            || (self.log.has_log() && !self.log.is_own());
        if is_due { self.checkpoint() } else { Ok(()) }
    }

    /// Commits the open transaction. After an error it is still open, and must be rolled back.
    pub(crate) fn commit(&mut self, durable: bool) -> Result<u64> {
        self.check_owner()?;
        let image = &mut self.grid.storage;
        let mut tail = image.tail;
        if let Some(digest) = self.dirty.prepare(image)? {
            tail = self.log.append(&image.file, tail, digest, &mut self.dirty.record)?;
        }
        if durable {
            self.log.sync_log(&image.file, tail, Barrier::Commit)?;
        }
        image.tail = tail;
        self.dirty.commit(image);
        Ok(tail.commit)
    }

    /// Undoes the open transaction, even one that was leaked with `mem::forget`.
    pub(crate) fn roll_back(&mut self) {
        self.dirty.roll_back(&mut self.grid.storage);
    }

    pub(crate) fn checkpoint(&mut self) -> Result<()> {
        self.write_back()?;
        let image = &mut self.grid.storage;
        if self.log.has_log() && (image.log_len() > 0 || !self.log.is_own()) {
            image.tail = self.log.start_generation(&image.file, image.tail)?;
        }
        // Mapping again is the only portable way to free the dirty pages.
        if let Memory::Mapped(old) = &mut image.memory {
            *old = Mapping::new(&image.file, image.layout.end, true, old.access, self.contract)?;
        }
        image.dirty.clear();
        self.dirty = DirtyPages::default();
        Ok(())
    }

    /// Leaves a file with no log. One that was never changed is not written to.
    pub(crate) fn close(mut self) -> Result<()> {
        self.write_back()?;
        let Image { file, memory, layout, tail, .. } = self.grid.storage;
        // Windows will not shorten a file that is mapped.
        drop(memory);
        if self.log.has_log() {
            self.log.close(&file, tail)?;
            // This needs no sync. If it is lost, an empty log remains, and the next writer trims it.
            file.set_len(layout.end as u64)?;
        }
        file.check_reachable()
    }

    /// Writes committed pages to their places. Until the log is retired it can redo all of this,
    /// so a full disk or a torn page here loses nothing.
    fn write_back(&mut self) -> Result<()> {
        self.roll_back();
        self.check_owner()?;
        let image = &self.grid.storage;
        self.log.sync_log(&image.file, image.tail, Barrier::LogBeforePages)?;
        let pages = self.dirty.committed_pages(image);
        for run in pages.chunk_by(|page, next| page + 1 == *next).flat_map(|run| run.chunks(BATCH))
        {
            let start = run[0] * PAGE;
            image.file.write(start as u64, image.memory.get(start..start + run.len() * PAGE))?;
        }
        if pages.is_empty() {
            Ok(())
        } else {
            self.log.sync(&image.file, image.tail, Barrier::Pages)
        }
    }
}
