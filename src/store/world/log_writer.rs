//! Appending records to the log.
//!
//! Records go in *stretches* of the file that were filled ahead, so that a sync seldom has a new length
//! to store, and a full disk is met where it harms nothing. They are packed together in the *open page*
//! until a sync closes it. Nothing is written to a closed page again, so a crash cannot tear a record
//! that was durable. A stretch always keeps a page for the link to the next.

use std::ops::Range;

use super::PAGE;
use super::appender::BATCH;
use super::growing_file::{GrowingFile, Reservation};
use super::header::LogStart;
use super::log_reader::{ALIGN, COMMIT, FILLER, LINK, RECEIPT};
use crate::error::Result;
use crate::store::backend::FileExt;
use crate::store::log::{HEAD, Head, Poison, Tail};
use crate::world::host::{Instant, unique};

/// The length of a log's first stretch. Each later one is twice as long, up to a limit.
const FIRST_STRETCH: u64 = 16 << 10;

static FILLING: [u8; BATCH as usize] = [FILLER; BATCH as usize];

pub(super) struct LogWriter {
    salt: u64,
    tail: Tail,
    stretch_end: u64,
    /// The next stretch, if upkeep has made it ahead.
    spare: Option<Range<u64>>,
    /// The length that was last chosen for a stretch.
    stretch_len: u64,
    /// The start of each stretch that has been given pages since the last checkpoint's.
    starts: Vec<u64>,
    /// The bytes that the log has taken since the last checkpoint began.
    pub(super) len: u64,
    /// The length of the latest record.
    pub(super) last_record: u64,
    /// When the oldest record was appended that no sync has started on.
    pub(super) unsynced_since: Option<Instant>,
}

/// What an append needs to know of its file.
pub(super) struct Appending<'a> {
    pub(super) out: &'a GrowingFile,
    pub(super) poison: &'a Poison,
    /// The log is durable up to this offset.
    pub(super) synced: u64,
    pub(super) max_stretch: u64,
}

impl LogWriter {
    /// Makes the first stretch of a log that follows `commit`. The caller must sync it, and then store
    /// its [position](Self::position) in the header.
    ///
    /// Each log has a new salt. A writer never appends to another's log, where a lost record may have
    /// left sound ones after it.
    pub(super) fn new(out: &GrowingFile, commit: u64, max_stretch: u64) -> Result<Self> {
        let stretch_len = max_stretch.min(FIRST_STRETCH);
        let reservation = out.reserve(stretch_len);
        fill(out, reservation.pages.clone())?;
        let stretch = reservation.keep();
        Ok(Self {
            // A salt of 0 stands for no log.
            salt: unique() | 1,
            tail: Tail { offset: stretch.start, previous: 0, commit, digest: 0 },
            stretch_end: stretch.end,
            spare: None,
            stretch_len,
            starts: Vec::new(),
            len: 0,
            last_record: 0,
            unsynced_since: None,
        })
    }

    /// Appends a commit's record, whose first `HEAD` bytes are blank. Unless the error is `Poisoned`, a
    /// failure leaves nothing that a later opening could find.
    pub(super) fn append(
        &mut self,
        to: &Appending<'_>,
        commit: u64,
        record: &mut [u8],
    ) -> Result<()> {
        let (file, len) = (&to.out.file, record.len() as u64);
        if fits(len, self.tail.offset..self.stretch_end) {
            let tail = self.seal(to, self.tail, COMMIT, commit, record);
            // Even a write that fails may have put the whole record there.
            to.poison.guard(file.name(), || file.write(self.tail.offset, record))?;
            self.tail = tail;
        } else {
            self.append_to_next_stretch(to, commit, record)?;
        }
        (self.len, self.last_record) = (self.len + len.next_multiple_of(ALIGN), len);
        self.unsynced_since.get_or_insert_with(Instant::now);
        Ok(())
    }

    /// Whatever needs new room on the disk is written first. The record has no head until that has
    /// worked, so its pages can be given back and used again, and it can never be found.
    fn append_to_next_stretch(
        &mut self,
        to: &Appending<'_>,
        commit: u64,
        record: &mut [u8],
    ) -> Result<()> {
        let (file, len) = (&to.out.file, record.len() as u64);
        let write_body = |start: u64| file.write(start + HEAD as u64, &record[HEAD..]);
        let stretch = match self.spare.take().filter(|spare| fits(len, spare.clone())) {
            Some(spare) => write_body(spare.start).map(|()| spare)?,
            None => {
                let ahead = self.next_stretch_len(to.max_stretch).min(BATCH);
                let reservation = self.reserve(to.out, len + ahead);
                write_body(reservation.pages.start)?;
                fill(to.out, reservation.pages.start + len..reservation.pages.end)?;
                reservation.keep()
            }
        };
        let mut link =
            [&[0; HEAD][..], &stretch.start.to_le_bytes(), &stretch.end.to_le_bytes()].concat();
        let linked = self.seal(to, self.tail, LINK, self.tail.commit, &mut link);
        let tail = self.seal(to, Tail { offset: stretch.start, ..linked }, COMMIT, commit, record);
        to.poison.guard(file.name(), || {
            file.write(stretch.start, &record[..HEAD])?;
            file.write(self.tail.offset, &link)
        })?;
        (self.tail, self.stretch_end) = (tail, stretch.end);
        Ok(())
    }

    /// Fills in the head of a record that is to go at `at`, and returns the tail after it.
    fn seal(
        &self,
        to: &Appending<'_>,
        at: Tail,
        kind: u64,
        commit: u64,
        record: &mut [u8],
    ) -> Tail {
        let (head_bytes, body) = record.split_at_mut(HEAD);
        let head = Head {
            salt: self.salt,
            commit,
            synced: to.synced,
            digest: kind,
            body_len: body.len() as u32,
            body_checksum: crc32fast::hash(body),
            previous: at.previous,
        };
        let (bytes, checksum) = head.encode();
        head_bytes.copy_from_slice(&bytes);
        at.after(&head, checksum, ALIGN as usize)
    }

    /// Where the records so far end.
    pub(super) fn end(&self) -> u64 {
        self.tail.offset
    }

    /// Makes the next record start on a fresh page.
    fn close_page(&mut self) {
        let end = self.tail.offset.next_multiple_of(PAGE);
        self.len += end - std::mem::replace(&mut self.tail.offset, end);
    }

    /// Closes the open page for a sync that is about to start, and returns how far that will reach.
    pub(super) fn start_sync(&mut self) -> Tail {
        self.close_page();
        self.unsynced_since = None;
        self.tail
    }

    /// Notes after the last record that the log is durable up to `reached`, so that rot in that record cannot
    /// pass for a torn write. If records have come since, their own sync will do that.
    pub(super) fn write_receipt(&self, out: &GrowingFile, reached: Tail) {
        if self.tail == reached {
            let Tail { offset: synced, commit, previous, .. } = reached;
            let (salt, digest) = (self.salt, RECEIPT);
            let head =
                Head { salt, commit, synced, digest, body_len: 0, body_checksum: 0, previous };
            // The commits are durable without it, and the next record is written over whatever it leaves.
            drop(out.file.write(synced, &head.encode().0));
        }
    }

    /// Closes the open page, and returns where the log goes on after the commits so far.
    pub(super) fn position(&mut self) -> LogStart {
        self.close_page();
        LogStart {
            salt: self.salt,
            room: self.tail.offset..self.stretch_end,
            previous: self.tail.previous,
            later: self.stretch_end,
        }
    }

    /// Completes a `position` once a checkpoint is written, so that a search for records can skip it.
    pub(super) fn skipping_tiles(&mut self, position: LogStart, tiles_end: u64) -> LogStart {
        self.starts.retain(|&start| start >= position.room.end);
        LogStart { later: self.starts.iter().fold(tiles_end, |a, &b| a.min(b)), ..position }
    }

    /// Whether the stretch is so far used that the next should be made. That is of no use for records
    /// so long that each needs a stretch of its own.
    pub(super) fn needs_spare(&self) -> bool {
        self.spare.is_none()
            && (1..=self.stretch_len).contains(&self.last_record)
            && self.stretch_end - self.tail.offset <= self.stretch_len / 2
    }

    /// Pages for the next stretch, which are to be [filled](fill) and then given to `offer_spare`.
    pub(super) fn reserve_spare<'a>(
        &mut self,
        out: &'a GrowingFile,
        max_stretch: u64,
    ) -> Reservation<'a> {
        let len = self.next_stretch_len(max_stretch);
        self.reserve(out, len)
    }

    /// It is of no use if the log has gone past it meanwhile.
    pub(super) fn offer_spare(&mut self, stretch: Reservation<'_>) {
        if stretch.pages.start >= self.stretch_end {
            self.spare = Some(stretch.keep());
        }
    }

    fn next_stretch_len(&mut self, max_stretch: u64) -> u64 {
        self.stretch_len = max_stretch.min(2 * self.stretch_len);
        self.stretch_len
    }

    fn reserve<'a>(&mut self, out: &'a GrowingFile, len: u64) -> Reservation<'a> {
        let reservation = out.reserve(len);
        if self.starts.last() != Some(&reservation.pages.start) {
            self.starts.push(reservation.pages.start);
        }
        reservation
    }
}

/// Whether a record of this length can go at the start of `room`, and leave a whole page for a link.
fn fits(len: u64, room: Range<u64>) -> bool {
    (room.start + len).next_multiple_of(PAGE) + PAGE <= room.end
}

/// Writes filler throughout `range`.
pub(super) fn fill(out: &GrowingFile, range: Range<u64>) -> Result<()> {
    range.clone().step_by(FILLING.len()).try_for_each(|start| {
        out.file.write(start, &FILLING[..(range.end - start).min(BATCH) as usize])
    })
}
