//! Appending records to the log.
//!
//! Records go in stretches of the file that were zeroed ahead, so that a sync seldom has a new length
//! to store, and a full disk is met where it harms nothing. A stretch always keeps a page for the link
//! to the next.

use std::ops::Range;

use super::PAGE;
use super::appender::BATCH;
use super::header::{Header, LogStart};
use super::live_file::LiveFile;
use super::replay::{COMMIT, LINK};
use crate::error::Result;
use crate::store::fs::Barrier;
use crate::store::log::{HEAD, Head, Tail, new_salt};

static ZEROES: [u8; BATCH as usize] = [0; BATCH as usize];

#[derive(Debug)]
pub(super) struct LogWriter {
    salt: u64,
    tail: Tail,
    stretch_end: u64,
    /// The next stretch, if upkeep has made it ahead.
    spare: Option<Range<u64>>,
    /// The length of the next stretch, which doubles up to the limit.
    next_len: u64,
    max_len: u64,
    /// The start of each stretch that has been given space since the last checkpoint's.
    starts: Vec<u64>,
    space_end: u64,
    /// The bytes of records since the last checkpoint began.
    pub(super) len: u64,
}

impl LogWriter {
    /// Starts a log under a new salt, after the root of `header`, which holds `commit`.
    ///
    /// A writer never appends to another's log, where a lost record may have left sound ones after it.
    pub(super) fn start(
        live: &LiveFile,
        header: Header,
        commit: u64,
        max_len: u64,
    ) -> Result<Self> {
        let len = max_len.min(64 << 10);
        let room = live.space.take(len);
        zero(live, room.clone(), || Ok(()))?;
        // A slot that is torn in a file with no log is damage, so the log must be there first.
        live.sync(Barrier::LogExists)?;
        let start = LogStart { salt: new_salt(), later: room.end, room, previous: 0 };
        let log = Self {
            salt: start.salt,
            tail: start.tail(commit),
            stretch_end: start.room.end,
            spare: None,
            next_len: len,
            max_len,
            starts: Vec::new(),
            space_end: start.room.end,
            len: 0,
        };
        live.publish(Header { log: Some(start), ..header }).map(|()| log)
    }

    /// Appends a commit's record, whose first `HEAD` bytes are blank. Unless the error is `Poisoned`, a
    /// failure leaves nothing that a later opening could find.
    pub(super) fn append(
        &mut self,
        live: &LiveFile,
        commit: u64,
        record: &mut Vec<u8>,
    ) -> Result<()> {
        let len = (record.len() as u64).next_multiple_of(PAGE);
        if self.tail.offset + len + PAGE <= self.stretch_end {
            let tail = self.seal(live, self.tail, COMMIT, commit, record)?;
            // Even a write that fails may have put the whole record there.
            live.or_poison(|file| file.write(self.tail.offset, record))?;
            self.tail = tail;
        } else {
            self.append_to_next_stretch(live, commit, record, len)?;
        }
        self.len += len;
        live.log_reaches(self.tail.offset);
        Ok(())
    }

    /// Nothing leads to the record until the link is written, so that comes last.
    fn append_to_next_stretch(
        &mut self,
        live: &LiveFile,
        commit: u64,
        record: &mut Vec<u8>,
        len: u64,
    ) -> Result<()> {
        let stretch = match self.spare.take().filter(|spare| spare.start + len + PAGE <= spare.end)
        {
            Some(spare) => spare,
            None => {
                let stretch = self.take_space(live, len + self.next_len.min(BATCH));
                zero(live, stretch.start + len..stretch.end, || Ok(()))?;
                stretch
            }
        };
        let mut link =
            [&[0; HEAD][..], &stretch.start.to_le_bytes(), &stretch.end.to_le_bytes()].concat();
        let linked = Tail {
            offset: stretch.start,
            ..self.seal(live, self.tail, LINK, self.tail.commit, &mut link)?
        };
        let tail = self.seal(live, linked, COMMIT, commit, record)?;
        live.file.write(stretch.start, record)?;
        live.or_poison(|file| file.write(self.tail.offset, &link))?;
        (self.tail, self.stretch_end) = (tail, stretch.end);
        Ok(())
    }

    /// Fills in the head of a record that is to go at `at`, and returns the tail after it.
    fn seal(
        &self,
        live: &LiveFile,
        at: Tail,
        kind: u64,
        commit: u64,
        record: &mut Vec<u8>,
    ) -> Result<Tail> {
        let (head_bytes, body) = record.split_at_mut(HEAD);
        let head = Head {
            salt: self.salt,
            commit,
            synced: live.durable()?,
            digest: kind,
            body_len: body.len() as u32,
            body_checksum: crc32fast::hash(body),
            previous: at.previous,
        };
        let (bytes, checksum) = head.encode();
        head_bytes.copy_from_slice(&bytes);
        // Writing whole pages spares the system from reading any first.
        record.resize(record.len().next_multiple_of(PAGE as usize), 0);
        Ok(at.after(&head, checksum, PAGE as usize))
    }

    /// Whether the stretch is so far used that the next should be made.
    pub(super) fn needs_spare(&self) -> bool {
        self.spare.is_none()
            && self.len > 0
            && self.stretch_end - self.tail.offset <= self.next_len / 4 * 3
    }

    /// Space for the next stretch, which is to be zeroed and then given to `offer_spare`.
    pub(super) fn space_for_spare(&mut self, live: &LiveFile) -> Range<u64> {
        self.next_len = self.max_len.min(2 * self.next_len);
        self.take_space(live, self.next_len)
    }

    /// It is of no use if the log has gone past it meanwhile, or is another log.
    pub(super) fn offer_spare(&mut self, stretch: Range<u64>) {
        if stretch.start >= self.stretch_end && self.starts.contains(&stretch.start) {
            self.spare = Some(stretch);
        }
    }

    fn take_space(&mut self, live: &LiveFile, len: u64) -> Range<u64> {
        let stretch = live.space.take(len);
        self.starts.push(stretch.start);
        self.space_end = stretch.end;
        stretch
    }

    /// No stretch, in use or being made, reaches past this.
    pub(super) fn space_end(&self) -> u64 {
        self.space_end
    }

    /// Where the log goes on after the commits so far, for a checkpoint of them.
    pub(super) fn position(&self) -> LogStart {
        LogStart {
            salt: self.salt,
            room: self.tail.offset..self.stretch_end,
            previous: self.tail.previous,
            later: self.stretch_end,
        }
    }

    /// Completes a `position` once the checkpoint is written, so that a search for records can skip it.
    pub(super) fn skipping_tiles(&mut self, position: LogStart, tiles_end: u64) -> LogStart {
        self.starts.retain(|&start| start >= position.room.end);
        LogStart {
            later: self.starts.first().map_or(tiles_end, |&start| start.min(tiles_end)),
            ..position
        }
    }
}

/// Writes zeroes in batches, and calls `pause` after each.
pub(super) fn zero(
    live: &LiveFile,
    range: Range<u64>,
    mut pause: impl FnMut() -> Result<()>,
) -> Result<()> {
    range.clone().step_by(ZEROES.len()).try_for_each(|start| {
        live.file.write(start, &ZEROES[..(range.end - start).min(BATCH) as usize])?;
        pause()
    })
}
