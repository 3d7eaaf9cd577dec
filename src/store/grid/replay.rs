//! The bodies of a grid file's log records, and replaying them after a crash.

use super::layout::PAGE;
use super::state::FileState;
use crate::encoding::reader::Reader;
use crate::encoding::region::LINE;
use crate::error::Result;
use crate::kernel::scan::{self, Test};
use crate::memory;
use crate::store::fs::Contents;
use crate::store::log::{HEAD, Head, LogReader, Tail};

/// The page number, checksum and line mask before each page's lines.
pub(crate) const PAGE_HEAD: usize = 16;
/// A body has a page head at least every 4,112 bytes, so it has no piece this long of all zeroes.
const PIECE: usize = 64 << 10;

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

/// Gives `apply` each change of each whole record, in order, and stops at a torn tail.
/// Returns where the log ends.
pub(crate) fn replay(
    file: &impl Contents,
    state: &FileState,
    mut apply: impl FnMut(PageChange<'_>),
) -> Result<Tail> {
    let mut tail = state.header.empty_log();
    if state.header.salt == 0 {
        return Ok(tail);
    }
    let log = LogReader { file, salt: state.header.salt, align: PAGE, end: state.len };
    let mut body = Vec::new();
    while let Some((head, checksum)) =
        log.head_at(tail.offset)?.filter(|(head, _)| tail.is_followed_by(head))
    {
        let start = tail.offset + HEAD as u64;
        let is_cut = start + u64::from(head.body_len) > state.len;
        if is_cut || !read_body(file, start, &head, &mut body)? {
            break;
        }
        let mut reader = Reader(&body);
        while !reader.0.is_empty() {
            let change = PageChange::decode(&mut reader)
                .filter(|change| state.header.layout.body_pages().contains(&change.page));
            apply(change.ok_or_else(|| {
                file.damaged(format!("the log record of commit {} is malformed", head.commit))
            })?);
        }
        tail = tail.after(&head, checksum, PAGE);
    }
    log.check_torn(tail)?;
    Ok(tail)
}

/// Returns whether the body is whole. It is read in pieces, so a false length allocates little.
fn read_body(file: &impl Contents, start: u64, head: &Head, body: &mut Vec<u8>) -> Result<bool> {
    let len = head.body_len as usize;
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
