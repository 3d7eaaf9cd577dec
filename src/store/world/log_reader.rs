//! Finding the records of a log, and telling how it ends.

use std::ops::Range;

use super::PAGE;
use super::header::{Header, LogStart};
use crate::error::Result;
use crate::memory;
use crate::store::log::{HEAD, Head, Tail};
use crate::world::source::{Source, SourceExt};

/// What a record is, in its head's `digest`: a commit's description and delta.
pub(super) const COMMIT: u64 = 0;
/// The start and end of the stretch in which the log goes on.
pub(super) const LINK: u64 = 1;
/// A head alone, which says how far a sync reached. It is no part of the chain: the next record overwrites it.
pub(super) const RECEIPT: u64 = 2;
/// The first byte of a record that starts with an entry of history. No commit has the number 0.
pub(super) const ENTRY: u8 = 0;

/// Records start at multiples of this.
pub(super) const ALIGN: u64 = 8;
/// The unused part of a stretch holds this byte. It is not 0, so that a sector which the disk has lost
/// does not look like the end of the log.
pub(super) const FILLER: u8 = 0xFF;

/// The most that is read ahead at once.
const MAX_AHEAD: u64 = 256 << 10;

/// How far a log has been read.
#[derive(Clone, Debug)]
pub(super) struct LogReader {
    salt: u64,
    /// No later stretch than the first starts before this offset.
    later: u64,
    /// In format 1, each record starts a page and the filler is 0.
    is_format_1: bool,
    pub(super) tail: Tail,
    pub(super) stretch_end: u64,
}

/// What follows the last whole record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// Only filler where the next record would be, or the receipt of the last.
    Clean,
    /// Something else, at this offset. It may be a write that was torn, or is still under way.
    Broken(u64),
}

/// Part of a file in memory, which spares a read for each small record.
#[derive(Default)]
pub(super) struct ReadAhead {
    offset: u64,
    bytes: Vec<u8>,
}

impl ReadAhead {
    /// The bytes of `range`, or fewer if the file ends first. It reads ahead no further than `limit`.
    fn get(&mut self, file: &dyn Source, range: Range<u64>, limit: u64) -> Result<&[u8]> {
        if range.start < self.offset || range.end > self.offset + self.bytes.len() as u64 {
            let ahead = (2 * self.bytes.len() as u64).clamp(PAGE + HEAD as u64, MAX_AHEAD);
            let end = range.end.max(limit.min(range.start + ahead)).min(file.length()?);
            (self.offset, self.bytes) =
                (range.start, memory::zeroed(end.saturating_sub(range.start))?);
            // A writer may have cut off what it no longer needs.
            if !file.fill(self.offset, &mut self.bytes)? {
                self.bytes.clear();
            }
        }
        let rest = &self.bytes[(range.start - self.offset) as usize..];
        Ok(&rest[..(range.end - range.start).min(rest.len() as u64) as usize])
    }
}

impl LogReader {
    /// For the log that follows a root which holds `commit`.
    pub(super) fn new(header: &Header, commit: u64) -> Option<Self> {
        let LogStart { salt, room, previous, later } = header.log.clone()?;
        let tail = Tail { offset: room.start, previous, commit, digest: 0 };
        Some(Self { salt, later, is_format_1: header.is_format_1(), tail, stretch_end: room.end })
    }

    /// Moves past the next record and returns it, if it is whole. It is straight after the last, or on
    /// the next page if a sync closed that one.
    pub(super) fn next<'a>(
        &mut self,
        file: &dyn Source,
        buffer: &'a mut ReadAhead,
    ) -> Result<Option<(Head, &'a [u8])>> {
        for offset in self.places() {
            let bytes = buffer.get(file, offset..offset + HEAD as u64, self.stretch_end)?;
            let Some((head, checksum)) = Head::decode_salted(bytes, self.salt) else { continue };
            let body = offset + HEAD as u64..offset + HEAD as u64 + u64::from(head.body_len);
            if head.digest == RECEIPT
                || head.previous != self.tail.previous
                || body.end > self.stretch_end
            {
                continue;
            }
            let body = buffer.get(file, body, self.stretch_end)?;
            if body.len() != head.body_len as usize || crc32fast::hash(body) != head.body_checksum {
                return Ok(None);
            }
            self.tail = Tail { offset, ..self.tail }.after(&head, checksum, self.align());
            return Ok(Some((head, body)));
        }
        Ok(None)
    }

    /// How the log ends, once `next` has found no record.
    pub(super) fn ending(&self, file: &dyn Source, buffer: &mut ReadAhead) -> Result<Ending> {
        let (filler, len) = if self.is_format_1 { (0, PAGE) } else { (FILLER, HEAD as u64) };
        let mut ending = Ending::Clean;
        for offset in self.places() {
            let end = (offset + len).min((offset + 1).next_multiple_of(PAGE));
            let bytes = buffer.get(file, offset..end, end)?;
            match Head::decode_salted(bytes, self.salt).filter(|(head, _)| head.digest == RECEIPT) {
                Some((head, _)) if head.previous == self.tail.previous => return Ok(Ending::Clean),
                // It follows a record that has left no trace.
                Some(_) => return Ok(Ending::Broken(self.tail.offset)),
                None if ending == Ending::Clean && bytes.iter().any(|&byte| byte != filler) => {
                    ending = Ending::Broken(offset);
                }
                None => {}
            }
        }
        Ok(ending)
    }

    /// Whether a later head says that the log was once durable past its ending, so that a record there
    /// must have rotted.
    pub(super) fn has_rotted(&self, file: &dyn Source, ending: Ending) -> Result<bool> {
        let missing = match ending {
            Ending::Clean => self.tail.offset.next_multiple_of(PAGE),
            Ending::Broken(offset) => offset,
        };
        self.any_later_head(file, |head| head.synced > missing)
    }

    /// Whether any head of this log after the tail passes `test`. The link to it may be what has
    /// rotted, so the search goes on to the end of the file.
    pub(super) fn any_later_head(
        &self,
        file: &dyn Source,
        mut test: impl FnMut(&Head) -> bool,
    ) -> Result<bool> {
        let (end, mut buffer) = (file.length()?, ReadAhead::default());
        let rest_of_stretch = self.tail.offset..self.stretch_end.min(end);
        for range in [rest_of_stretch, self.stretch_end.max(self.later)..end] {
            for start in range.clone().step_by(MAX_AHEAD as usize) {
                let piece = start..range.end.min(start + MAX_AHEAD + HEAD as u64);
                let places = buffer.get(file, piece, 0)?.windows(HEAD).step_by(self.align());
                let mut heads = places.filter_map(|bytes| Head::decode_salted(bytes, self.salt));
                if heads.any(|(head, _)| test(&head)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The one or two offsets at which the next record may be.
    fn places(&self) -> impl Iterator<Item = u64> + use<> {
        let (offset, end) = (self.tail.offset, self.stretch_end);
        let next_page = Some(offset.next_multiple_of(PAGE)).filter(|&page| page != offset);
        [offset].into_iter().chain(next_page).filter(move |&offset| offset < end)
    }

    fn align(&self) -> usize {
        (if self.is_format_1 { PAGE } else { ALIGN }) as usize
    }
}
