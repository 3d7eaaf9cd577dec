//! Sharing out the end of a file, and filling it in large writes.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use super::PAGE;
use crate::error::Result;
use crate::memory;
use crate::store::fs::DiskFile;
use crate::world::tree::slot::Place;

/// How much is written at once. A commit's sync has to flush it too, so it is small.
pub(super) const BATCH: u64 = 256 << 10;

/// Called between the bounded steps of a long job. It may sync, do other work, or give up with an error.
pub(super) type Pause<'a> = &'a mut dyn FnMut() -> Result<()>;

/// The end of the part of a file that has been given out, to the log or to tiles. No offset is given
/// out twice, even after a write to it has failed.
#[derive(Debug)]
pub(super) struct Space(AtomicU64);

impl Space {
    pub(super) fn after(len: u64) -> Self {
        Self(len.next_multiple_of(PAGE).into())
    }

    pub(super) fn end(&self) -> u64 {
        self.0.load(SeqCst)
    }

    /// Whole pages, with room for `len` bytes.
    pub(super) fn take(&self, len: u64) -> Range<u64> {
        let len = len.next_multiple_of(PAGE);
        let start = self.0.fetch_add(len, SeqCst);
        start..start + len
    }
}

/// Writes tiles, nodes and a root one after another.
pub(super) struct Appender<'a> {
    file: &'a DiskFile,
    space: &'a Space,
    /// The space that is in hand. `batch` goes at its start.
    room: Range<u64>,
    batch: Vec<u8>,
    /// Called after each write but the last.
    pause: Pause<'a>,
}

impl<'a> Appender<'a> {
    pub(super) fn new(file: &'a DiskFile, space: &'a Space, pause: Pause<'a>) -> Self {
        Self { file, space, room: 0..0, batch: Vec::new(), pause }
    }

    pub(super) fn push(&mut self, bytes: &[u8]) -> Result<Place> {
        let len = bytes.len() as u64;
        if self.room.start + self.batch.len() as u64 + len > self.room.end {
            self.flush()?;
            let more = self.space.take(len.max(BATCH));
            self.room = if more.start == self.room.end { self.room.start..more.end } else { more };
        }
        let offset = self.room.start + self.batch.len() as u64;
        memory::extend(&mut self.batch, bytes)?;
        Ok(Place { offset, len: len as u32, checksum: crc32fast::hash(bytes) })
    }

    /// Writes what is left, padded to a whole page, and returns where that ends.
    pub(super) fn finish(mut self) -> Result<u64> {
        let end = (self.room.start + self.batch.len() as u64).next_multiple_of(PAGE);
        self.batch.resize((end - self.room.start) as usize, 0);
        if !self.batch.is_empty() {
            self.file.write(self.room.start, &self.batch)?;
        }
        // The rest of the room goes back, unless the log has taken some after it.
        let _ = self.space.0.compare_exchange(self.room.end, end, SeqCst, SeqCst);
        Ok(end)
    }

    fn flush(&mut self) -> Result<()> {
        for piece in self.batch.chunks(2 * BATCH as usize) {
            self.file.write(self.room.start, piece)?;
            self.room.start += piece.len() as u64;
            (self.pause)()?;
        }
        self.batch.clear();
        Ok(())
    }
}
