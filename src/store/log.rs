//! The redo log's records: their bytes, and reading them back after a crash.

use super::checksum;
use super::frame::Frame;
use super::header::Header;
use super::layout::PAGE;
use super::locked::Locked;
use crate::encoding::reader::Reader;
use crate::encoding::region::LINE;
use crate::error::Result;
use crate::kernel::scan::{self, Test};
use crate::memory;

pub(crate) const HEAD: usize = 48;
/// The page number, checksum and line mask before each page's lines.
#[cfg(feature = "mmap")]
pub(crate) const PAGE_HEAD: usize = 16;
/// A body has a page head at least every 4,112 bytes, so it has no piece this long of all zeroes.
const PIECE: usize = 64 << 10;

/// The start of a record. It has its own checksum, so that it can be recognised alone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Head {
    pub(crate) salt: u64,
    pub(crate) commit: u64,
    /// The log was stored up to this offset before the record was written.
    pub(crate) synced: u64,
    pub(crate) digest: u64,
    pub(crate) body_len: u32,
    pub(crate) body_checksum: u32,
    /// The checksum of the record before, or 0.
    pub(crate) previous: u32,
}

impl Head {
    /// The bytes, and their checksum.
    #[cfg(feature = "mmap")]
    pub(crate) fn encode(&self) -> ([u8; HEAD], u32) {
        let mut bytes = [0; HEAD];
        bytes[..32].copy_from_slice(
            [self.salt, self.commit, self.synced, self.digest].map(u64::to_le_bytes).as_flattened(),
        );
        bytes[32..44].copy_from_slice(
            [self.body_len, self.body_checksum, self.previous].map(u32::to_le_bytes).as_flattened(),
        );
        let checksum = checksum::seal(&mut bytes);
        (bytes, checksum)
    }

    /// The head, with its own checksum.
    pub(crate) fn decode(bytes: &[u8; HEAD]) -> Option<(Self, u32)> {
        let mut reader = Reader(bytes);
        let (salt, commit, synced, digest) =
            (reader.u64()?, reader.u64()?, reader.u64()?, reader.u64()?);
        let (body_len, body_checksum, previous) = (reader.u32()?, reader.u32()?, reader.u32()?);
        Some((
            Self { salt, commit, synced, digest, body_len, body_checksum, previous },
            checksum::unseal(bytes)?,
        ))
    }
}

/// What a record does to one page.
pub(crate) struct PageChange<'a> {
    pub(crate) page: usize,
    pub(crate) checksum: u32,
    /// Bit i is set if line i is among `lines`.
    pub(crate) mask: u64,
    pub(crate) lines: &'a [u8],
}

impl<'a> PageChange<'a> {
    fn decode(reader: &mut Reader<'a>) -> Option<Self> {
        let (page, checksum, mask) = (reader.u32()? as usize, reader.u32()?, reader.u64()?);
        Some(Self { page, checksum, mask, lines: reader.bytes(mask.count_ones() as usize * LINE)? })
    }
}

/// Where a log has got to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tail {
    /// Where the next record goes.
    pub(crate) offset: u64,
    pub(crate) previous: u32,
    pub(crate) commit: u64,
    pub(crate) digest: u64,
}

impl Tail {
    /// An empty log. Its first page is never written, which tells it from junk after a closed file.
    pub(crate) fn new(header: &Header) -> Self {
        Self {
            offset: (header.layout.end + PAGE) as u64,
            previous: 0,
            commit: header.commit,
            digest: header.digest,
        }
    }

    /// How many bytes of records come before it.
    #[cfg(feature = "mmap")]
    pub(crate) fn records_len(self, layout: &super::layout::Layout) -> u64 {
        self.offset - (layout.end + PAGE) as u64
    }

    /// Where the log has got to once this record is in it.
    pub(crate) fn after(self, head: &Head, checksum: u32) -> Self {
        let len = (HEAD as u64 + u64::from(head.body_len)).next_multiple_of(PAGE as u64);
        Self {
            offset: self.offset + len,
            previous: checksum,
            commit: head.commit,
            digest: head.digest,
        }
    }
}

/// Gives `apply` each change of each whole record, in order, and stops at a torn tail.
pub(crate) fn replay(
    file: &Locked,
    frame: &Frame,
    mut apply: impl FnMut(PageChange<'_>),
) -> Result<Tail> {
    let mut tail = Tail::new(&frame.header);
    if frame.header.salt == 0 {
        return Ok(tail);
    }
    let mut body = Vec::new();
    while let Some((head, checksum)) = read_head(file, frame, tail.offset)? {
        if (head.commit, head.previous) != (tail.commit + 1, tail.previous)
            || !read_body(file, frame, tail.offset, &head, &mut body)?
        {
            break;
        }
        let mut reader = Reader(&body);
        while !reader.0.is_empty() {
            let change = PageChange::decode(&mut reader)
                .filter(|change| frame.header.layout.body_pages().contains(&change.page));
            apply(change.ok_or_else(|| {
                file.damaged(format!("the log record of commit {} is malformed", head.commit))
            })?);
        }
        tail = tail.after(&head, checksum);
    }
    check_torn(file, frame, tail)?;
    Ok(tail)
}

/// The log ends at `tail`. That is rot, not a torn write, if a later record says that it was synced.
fn check_torn(file: &Locked, frame: &Frame, tail: Tail) -> Result<()> {
    let mut from = tail.offset;
    while let Some(data) = file.next_data(from..frame.len) {
        for offset in (data.start.next_multiple_of(PAGE as u64)..data.end).step_by(PAGE) {
            if read_head(file, frame, offset)?.is_some_and(|(head, _)| head.synced > tail.offset) {
                return Err(file.damaged(format!(
                    "the log record of commit {} fails its checksum, and later ones follow",
                    tail.commit + 1
                )));
            }
        }
        from = data.end;
    }
    Ok(())
}

/// The head at `offset`, if there is a sound one of the current generation.
fn read_head(file: &Locked, frame: &Frame, offset: u64) -> Result<Option<(Head, u32)>> {
    let mut bytes = [0; HEAD];
    if offset + HEAD as u64 <= frame.len {
        file.read(offset, &mut bytes)?;
    }
    Ok(Head::decode(&bytes).filter(|(head, _)| head.salt == frame.header.salt))
}

/// Returns whether the body is whole. It is read in pieces, so a false length allocates little.
fn read_body(
    file: &Locked,
    frame: &Frame,
    offset: u64,
    head: &Head,
    body: &mut Vec<u8>,
) -> Result<bool> {
    let (start, len) = (offset + HEAD as u64, head.body_len as usize);
    if start + len as u64 > frame.len {
        return Ok(false);
    }
    body.clear();
    while body.len() < len {
        let (done, piece) = (body.len(), PIECE.min(len - body.len()));
        memory::reserve(body, piece)?;
        body.resize(done + piece, 0);
        file.read(start + done as u64, &mut body[done..])?;
        if piece == PIECE && !scan::any(&body[done..], Test::NON_ZERO) {
            return Ok(false);
        }
    }
    Ok(crc32fast::hash(body) == head.body_checksum)
}
