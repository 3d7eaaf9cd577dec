//! Finding records again, and telling a log whose last write was torn from one that has rotted.

use std::ops::Range;

use super::head::{HEAD, Head, Tail};
use crate::error::Result;
use crate::store::fs::Contents;

/// The most that is read at once in a search for heads.
const PIECE: usize = 64 << 10;

/// Reads the heads of one generation of a log.
pub(crate) struct LogReader<'a, F> {
    pub(crate) file: &'a F,
    pub(crate) salt: u64,
    /// Records start at multiples of this power of two, which is at most 64 KiB.
    pub(crate) align: usize,
    /// No record reaches past this offset, which is within the file.
    pub(crate) end: u64,
}

impl<F: Contents> LogReader<'_, F> {
    /// The head at `offset` and its checksum, if a sound one of this generation is there.
    pub(crate) fn head_at(&self, offset: u64) -> Result<Option<(Head, u32)>> {
        if offset.saturating_add(HEAD as u64) > self.end {
            return Ok(None);
        }
        let mut bytes = [0; HEAD];
        self.file.read(offset, &mut bytes)?;
        Ok(Head::decode_salted(&bytes, self.salt))
    }

    /// Refuses a log that has rotted, given that there is no whole record at `tail`.
    ///
    /// A crash can tear any record that was not synced yet, and leave later ones whole. But if a
    /// later head says that the log was durable past `tail`, the record there was once whole.
    pub(crate) fn check_torn(&self, tail: Tail) -> Result<()> {
        if self.was_synced_past(tail.offset, tail.offset..self.end)? {
            return Err(self.file.damaged(format!(
                "the log record of commit {} fails its checksum, and later ones follow",
                tail.commit + 1
            )));
        }
        Ok(())
    }

    /// Whether any head in `range` was written when the log was durable past `offset`.
    fn was_synced_past(&self, offset: u64, range: Range<u64>) -> Result<bool> {
        let mut buffer = vec![0; PIECE + HEAD];
        for data in self.file.data_in(range) {
            for start in (data.start.next_multiple_of(self.align as u64)..data.end).step_by(PIECE) {
                let len =
                    ((data.end - start).min(PIECE as u64) + HEAD as u64).min(self.end - start);
                let piece = &mut buffer[..len as usize];
                self.file.read(start, piece)?;
                let mut heads = piece
                    .windows(HEAD)
                    .step_by(self.align)
                    .filter_map(|bytes| Head::decode_salted(bytes, self.salt));
                if heads.any(|(head, _)| head.synced > offset) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
