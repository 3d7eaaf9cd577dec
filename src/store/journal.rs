//! The writer's side of the log and the header slots: what is written when, and what is synced.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::disk::Barrier;
use super::frame::Frame;
use super::header::Header;
use super::layout::{BODY, PAGE};
use super::locked::Locked;
use super::log::{HEAD, Head, Tail};
use crate::error::{Error, Result};

/// The log grows by as much again as it has, within these bounds.
const MIN_STEP: u64 = 64 << 10;
const MAX_STEP: u64 = 1 << 20;
/// The most that is written at once when filling or copying.
const PIECE: usize = 64 << 10;

#[derive(Debug)]
pub(crate) struct Journal {
    header: Header,
    /// The slot that may be stale or torn, and so is written first.
    spare_slot: u64,
    file_len: u64,
    /// The log has disk space up to here, so writing and syncing a record changes no metadata.
    filled: u64,
    /// Whether this handle began the generation. It never appends to another's, where a lost record
    /// could have left sound ones after it.
    is_own: bool,
    /// Held across each sync. The system reports a failure once, so a second sync that overlapped
    /// could otherwise succeed, and be believed.
    stored: Mutex<Stored>,
}

#[derive(Debug)]
struct Stored {
    /// The log is durable up to here.
    offset: u64,
    poison: Option<io::Error>,
}

impl Journal {
    pub(crate) fn new(frame: &Frame) -> Self {
        let start = Tail::new(&frame.header).offset;
        Self {
            header: frame.header.clone(),
            spare_slot: frame.spare_slot as u64,
            file_len: frame.len,
            filled: start,
            is_own: false,
            stored: Mutex::new(Stored { offset: start, poison: None }),
        }
    }

    /// Whether the file is longer than a closed one.
    pub(crate) fn has_log(&self) -> bool {
        self.file_len > self.header.layout.end as u64
    }

    pub(crate) fn is_own(&self) -> bool {
        self.is_own
    }

    /// Writes the slots and the log again. A killed writer, or one whose sync failed, can leave
    /// bytes in the page cache that never reached the disk and that no later sync would send.
    pub(crate) fn recover(&mut self, file: &Locked, tail: Tail) -> Result<()> {
        let mut bytes = vec![0; PIECE];
        for range in
            [0..BODY as u64, Tail::new(&self.header).offset..tail.offset.min(self.file_len)]
        {
            for offset in range.clone().step_by(PIECE) {
                let piece = &mut bytes[..(range.end - offset).min(PIECE as u64) as usize];
                file.read(offset, piece)?;
                file.write(offset, piece)?;
            }
        }
        self.file_len = self.file_len.next_multiple_of(PAGE as u64);
        file.set_len(self.file_len)?;
        self.sync(file, tail, Barrier::Recovery)
    }

    /// Appends a record, whose first `HEAD` bytes are blank. Unless the error is `Poisoned`, a
    /// failure leaves nothing that a later opening could find.
    pub(crate) fn append(
        &mut self,
        file: &Locked,
        tail: Tail,
        digest: u64,
        record: &mut [u8],
    ) -> Result<Tail> {
        let tail = if self.is_own { tail } else { self.start_generation(file, tail)? };
        self.reserve(file, tail.offset + record.len() as u64)?;
        let (head_bytes, body) = record.split_at_mut(HEAD);
        let head = Head {
            salt: self.header.salt,
            commit: tail.commit + 1,
            synced: self.lock(file)?.offset,
            digest,
            body_len: body.len() as u32,
            body_checksum: crc32fast::hash(body),
            previous: tail.previous,
        };
        let (bytes, checksum) = head.encode();
        head_bytes.copy_from_slice(&bytes);
        // Even a write that fails may have put the whole record there.
        self.or_poison(file, || file.write(tail.offset, record))?;
        Ok(tail.after(&head, checksum))
    }

    /// Makes the log durable up to `tail`, if it is not yet.
    pub(crate) fn sync_log(&self, file: &Locked, tail: Tail, why: Barrier) -> Result<()> {
        if self.lock(file)?.offset < tail.offset { self.sync(file, tail, why) } else { Ok(()) }
    }

    pub(crate) fn sync(&self, file: &Locked, tail: Tail, why: Barrier) -> Result<()> {
        let mut stored = self.lock(file)?;
        file.sync(why).map_err(|error| stored.poison(file, error))?;
        stored.offset = tail.offset;
        Ok(())
    }

    /// Retires the log, whose changes are all home and synced, and returns the empty one that follows.
    pub(crate) fn start_generation(&mut self, file: &Locked, tail: Tail) -> Result<Tail> {
        if !self.has_log() {
            self.grow(file, self.filled + MIN_STEP)?;
            // Until this is known to be stored, the slots must not be touched.
            self.sync(file, tail, Barrier::LogExists)?;
        }
        // Unpredictable, so that cells in an old record cannot pose as a new one. Never 0.
        let salt = RandomState::new().hash_one(self.header.sequence) | 1;
        self.publish(file, tail, salt)?;
        self.is_own = true;
        Ok(Tail::new(&self.header))
    }

    /// Marks the file closed. All changes are home and synced.
    pub(crate) fn close(&mut self, file: &Locked, tail: Tail) -> Result<()> {
        self.publish(file, tail, 0)
    }

    /// Refuses if the handle is poisoned.
    pub(crate) fn check(&self, file: &Locked) -> Result<()> {
        self.lock(file).map(drop)
    }

    pub(crate) fn or_poison<T>(&self, file: &Locked, act: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut stored = self.lock(file)?;
        act().map_err(|error| stored.poison(file, error))
    }

    fn publish(&mut self, file: &Locked, tail: Tail, salt: u64) -> Result<()> {
        let header = Header {
            sequence: self.header.sequence + 1,
            commit: tail.commit,
            digest: tail.digest,
            salt,
            ..self.header.clone()
        };
        let page = header.encode();
        for (slot, why) in
            [(self.spare_slot, Barrier::FirstSlot), (1 - self.spare_slot, Barrier::SecondSlot)]
        {
            self.or_poison(file, || file.write(slot * PAGE as u64, &page))?;
            self.sync(file, Tail::new(&header), why)?;
        }
        self.header = header;
        Ok(())
    }

    /// Writes zeroes ahead of the log, so that a full disk is met here, where it harms nothing.
    fn reserve(&mut self, file: &Locked, end: u64) -> Result<()> {
        if end > self.filled {
            let step = (self.filled - self.header.layout.end as u64).clamp(MIN_STEP, MAX_STEP);
            let goal = end
                .next_multiple_of(PAGE as u64)
                .max((self.filled + step) / PAGE as u64 * PAGE as u64);
            self.grow(file, goal)?;
            let zeroes = vec![0; PIECE];
            while self.filled < goal {
                let len = (goal - self.filled).min(PIECE as u64);
                file.write(self.filled, &zeroes[..len as usize])?;
                self.filled += len;
            }
        }
        Ok(())
    }

    fn grow(&mut self, file: &Locked, len: u64) -> Result<()> {
        if len > self.file_len {
            file.set_len(len)?;
            self.file_len = len;
        }
        Ok(())
    }

    fn lock(&self, file: &Locked) -> Result<MutexGuard<'_, Stored>> {
        let stored = self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        match &stored.poison {
            Some(cause) => Err(poisoned(file, cause)),
            None => Ok(stored),
        }
    }
}

impl Stored {
    fn poison(&mut self, file: &Locked, error: Error) -> Error {
        let cause = match error {
            Error::Io { cause, .. } => cause,
            other => io::Error::other(other),
        };
        poisoned(file, self.poison.insert(cause))
    }
}

fn poisoned(file: &Locked, cause: &io::Error) -> Error {
    Error::Poisoned {
        path: file.path.clone(),
        cause: io::Error::new(cause.kind(), cause.to_string()),
    }
}
