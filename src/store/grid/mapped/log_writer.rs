//! The writer's side of the log and the headers: what is written when, and what is synced.

use crate::error::Result;
use crate::store::fs::{Barrier, Contents, DiskFile};
use crate::store::grid::header::Header;
use crate::store::grid::layout::{BODY, PAGE};
use crate::store::grid::state::FileState;
use crate::store::log::{HEAD, Head, Syncs, Tail, new_salt};

/// The space that is reserved for the log doubles each time, by a step within these bounds.
const MIN_STEP: u64 = 64 << 10;
const MAX_STEP: u64 = 1 << 20;
/// The most that is written at once when filling or copying.
const PIECE: usize = 64 << 10;

#[derive(Debug)]
pub(crate) struct LogWriter {
    header: Header,
    /// The header page that may be stale or torn, and so is written first.
    spare_page: u64,
    file_len: u64,
    /// The log has disk space up to here, so writing and syncing a record changes no metadata.
    filled: u64,
    /// Whether this handle began the log's generation. It never appends to an older one. There, whole
    /// records may follow a torn one, and overwriting the torn one would make them valid again.
    is_own: bool,
    pub(crate) syncs: Syncs,
}

impl LogWriter {
    pub(crate) fn new(state: &FileState) -> Self {
        let start = state.header.empty_log().offset;
        Self {
            header: state.header.clone(),
            spare_page: state.spare_page as u64,
            file_len: state.len,
            filled: start,
            is_own: false,
            syncs: Syncs::new(start),
        }
    }

    /// Whether the file is longer than a closed one.
    pub(crate) fn has_log(&self) -> bool {
        self.file_len > self.header.layout.end as u64
    }

    /// Whether the headers are as this writer left them.
    pub(crate) fn describes(&self, state: &FileState) -> bool {
        state.header == self.header
    }

    pub(crate) fn is_own(&self) -> bool {
        self.is_own
    }

    /// Writes the headers and the log again. A killed writer, or one whose sync failed, can leave
    /// bytes in the page cache that never reached the disk and that no later sync would send.
    pub(crate) fn recover(&mut self, file: &DiskFile, tail: Tail) -> Result<()> {
        let mut bytes = vec![0; PIECE];
        for range in
            [0..BODY as u64, self.header.empty_log().offset..tail.offset.min(self.file_len)]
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
        file: &DiskFile,
        tail: Tail,
        digest: u64,
        record: &mut [u8],
    ) -> Result<Tail> {
        let tail = if self.is_own { tail } else { self.start_generation(file, tail)? };
        // The format asks for a spare page after each record.
        self.reserve(file, tail.offset + (record.len() + PAGE) as u64)?;
        let (head_bytes, body) = record.split_at_mut(HEAD);
        let head = Head {
            salt: self.header.salt,
            commit: tail.commit + 1,
            synced: self.syncs.durable(file)?,
            digest,
            body_len: body.len() as u32,
            body_checksum: crc32fast::hash(body),
            previous: tail.previous,
        };
        let (bytes, checksum) = head.encode();
        head_bytes.copy_from_slice(&bytes);
        // Even a write that fails may have put the whole record there.
        self.syncs.or_poison(file, || file.write(tail.offset, record))?;
        Ok(tail.after(&head, checksum, PAGE))
    }

    /// Makes the log durable up to `tail`, if it is not yet.
    pub(crate) fn sync_log(&self, file: &DiskFile, tail: Tail, why: Barrier) -> Result<()> {
        self.syncs.sync_up_to(file, tail.offset, why)
    }

    pub(crate) fn sync(&self, file: &DiskFile, tail: Tail, why: Barrier) -> Result<()> {
        self.syncs.sync(file, tail.offset, why)
    }

    /// Retires the log, and returns the empty one that follows. All its changes must have been
    /// written in place and synced.
    pub(crate) fn start_generation(&mut self, file: &DiskFile, tail: Tail) -> Result<Tail> {
        if !self.has_log() {
            self.grow(file, self.filled + MIN_STEP)?;
            // The headers must not be changed until this is known to be on disk.
            self.sync(file, tail, Barrier::LogExists)?;
        }
        self.write_headers(file, tail, new_salt())?;
        self.is_own = true;
        Ok(self.header.empty_log())
    }

    /// Marks the file closed. All changes must have been written in place and synced.
    pub(crate) fn close(&mut self, file: &DiskFile, tail: Tail) -> Result<()> {
        self.write_headers(file, tail, 0)
    }

    /// Writes and syncs each copy of the header in turn, so that a crash can tear only one.
    fn write_headers(&mut self, file: &DiskFile, tail: Tail, salt: u64) -> Result<()> {
        let header = Header {
            sequence: self.header.sequence + 1,
            commit: tail.commit,
            digest: tail.digest,
            salt,
            ..self.header.clone()
        };
        let page = header.encode();
        for (copy, why) in
            [(self.spare_page, Barrier::FirstHeader), (1 - self.spare_page, Barrier::SecondHeader)]
        {
            self.syncs.or_poison(file, || file.write(copy * PAGE as u64, &page))?;
            self.sync(file, header.empty_log(), why)?;
        }
        self.header = header;
        Ok(())
    }

    /// Writes zeroes ahead of the log, so that a full disk fails this write and not that of a record.
    fn reserve(&mut self, file: &DiskFile, end: u64) -> Result<()> {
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

    fn grow(&mut self, file: &DiskFile, len: u64) -> Result<()> {
        if len > self.file_len {
            file.set_len(len)?;
            self.file_len = len;
        }
        Ok(())
    }
}
