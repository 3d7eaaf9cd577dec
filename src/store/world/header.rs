//! The two header pages, which name the root and the log.

use std::ops::Range;

use super::PAGE;
use crate::encoding::reader::Reader;
use crate::error::{Error, Result};
use crate::store::WORLD_MAGIC as MAGIC;
use crate::store::log::seal::{seal, unseal};
use crate::world::source::{Source, SourceExt};
use crate::world::tree::slot::Place;

/// The latest version of the format.
const VERSION: u32 = 2;

/// Where the header pages end.
pub(super) const BODY: u64 = 2 * PAGE;

/// What a header page says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Header {
    pub(super) root: Place,
    /// The offset of the root's second copy. A file of format 1 has none.
    pub(super) root_twin: Option<u64>,
    /// All that the root leads to is before this offset. It is the length of a closed file.
    pub(super) end: u64,
    /// The log of the commits after the root's. A closed file has none.
    pub(super) log: Option<LogStart>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LogStart {
    pub(super) salt: u64,
    /// The rest of the stretch in which the first record goes.
    pub(super) room: Range<u64>,
    /// The checksum of the head of the record before that.
    pub(super) previous: u32,
    /// No later stretch starts before this offset.
    pub(super) later: u64,
}

/// What the two pages say together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct HeaderPages {
    pub(super) header: Header,
    /// That of the newer page. Each write of a page has the next number.
    pub(super) sequence: u64,
    /// The page that is torn, or was written last and so may not be on the disk. It is the one to
    /// overwrite first.
    pub(super) suspect_page: u64,
    /// Whether that page fails its checksum.
    pub(super) is_torn: bool,
}

impl Header {
    pub(super) fn is_format_1(&self) -> bool {
        self.root_twin.is_none()
    }

    pub(super) fn encode(&self, sequence: u64) -> Vec<u8> {
        let log =
            self.log.clone().unwrap_or(LogStart { salt: 0, room: 0..0, previous: 0, later: 0 });
        let mut page = MAGIC.to_vec();
        let version = if self.is_format_1() { 1 } else { VERSION };
        page.extend([version, 0].map(u32::to_le_bytes).as_flattened());
        let words = [
            sequence,
            self.end,
            self.root.offset,
            log.salt,
            log.room.start,
            log.room.end,
            log.later,
        ];
        page.extend(words.map(u64::to_le_bytes).as_flattened());
        page.extend(
            [self.root.len, self.root.checksum, log.previous].map(u32::to_le_bytes).as_flattened(),
        );
        page.extend(self.root_twin.unwrap_or(0).to_le_bytes());
        page.resize(PAGE as usize, 0);
        seal(&mut page);
        page
    }

    /// Both pages of a new file.
    pub(super) fn encode_both(&self) -> Vec<u8> {
        [self.encode(1), self.encode(2)].concat()
    }

    /// The sequence number and the header, from what follows the version and features.
    fn decode(mut input: Reader<'_>, version: u32) -> Option<(u64, Self)> {
        // Stopping short of the largest numbers means that no sum of them can overflow.
        let mut number = || input.u64().filter(|number| number >> 62 == 0);
        let (sequence, end, offset) = (number()?, number()?, number()?);
        let salt = input.u64()?;
        let mut page_start =
            || input.u64().filter(|offset| offset >> 62 == 0 && offset % PAGE == 0);
        let (room, later) = (page_start()?..page_start()?, page_start()?);
        let (root, previous) =
            (Place { offset, len: input.u32()?, checksum: input.u32()? }, input.u32()?);
        let root_twin =
            if version > 1 { Some(input.u64().filter(|twin| twin >> 62 == 0)?) } else { None };
        let is_sound = input.rest_is_zero()
            && root.with_twin(root_twin).all(|copy| copy.end() <= end)
            && (salt == 0 || !room.is_empty());
        let log = (salt != 0).then_some(LogStart { salt, room, previous, later });
        is_sound.then_some((sequence, Self { root, root_twin, end, log }))
    }
}

impl HeaderPages {
    /// The pages of a new file.
    pub(super) fn new(header: Header) -> Self {
        Self { header, sequence: 2, suspect_page: 1, is_torn: false }
    }

    /// Reads both pages, and refuses a file that is shorter than they say.
    pub(super) fn read(file: &dyn Source) -> Result<Self> {
        let (pages, len) = Self::read_unchecked(file)?;
        let needed = pages.header.end;
        // A writer may have made the file longer, and named the new part, since it was measured.
        let len = if len < needed { file.length()? } else { len };
        if len < needed {
            let cause = format!("it is truncated: it has {len} bytes, but needs {needed}");
            return Err(file.damage(cause));
        }
        Ok(pages)
    }

    /// The pages, and the length that the file had before they were read.
    pub(super) fn read_unchecked(file: &dyn Source) -> Result<(Self, u64)> {
        // A read can overlap the write of one page and then that of the other, but not for long.
        let again = |error: Error| error.unless_interrupted().and_then(|_| Self::read_once(file));
        Self::read_once(file).or_else(again).or_else(again)
    }

    fn read_once(file: &dyn Source) -> Result<(Self, u64)> {
        let (bytes, len) = read_start(file)?;
        let mut sound = Vec::new();
        for (index, page) in (0..).zip(bytes.chunks(PAGE as usize)) {
            let Some(body) = unseal(page).and(page[..page.len() - 4].strip_prefix(&MAGIC)) else {
                continue;
            };
            let mut input = Reader(body);
            match (input.u32(), input.u32()) {
                (Some(version @ 1..=VERSION), Some(0)) => {
                    sound.extend(Header::decode(input, version).map(|found| (index, found)));
                }
                (Some(version @ 1..), Some(features)) => {
                    return Err(Error::TooNew { path: file.name().into(), version, features });
                }
                _ => {}
            }
        }
        let is_torn = sound.len() < 2;
        let newest = sound.into_iter().max_by_key(|&(_, (sequence, _))| sequence);
        let (index, (sequence, header)) = newest.ok_or_else(|| unreadable(file, &bytes, len))?;
        let suspect_page = if is_torn { 1 - index } else { index };
        Ok((Self { header, sequence, suspect_page, is_torn }, len))
    }
}

/// The bytes where the header pages should be, and the file's length. If the disk cannot read one of the
/// pages, it is given as zeroes.
fn read_start(file: &dyn Source) -> Result<(Vec<u8>, u64)> {
    let (mut bytes, len) = (vec![0; BODY as usize], file.length()?);
    if let Err(error) = file.fill(0, &mut bytes[..len.min(BODY) as usize]) {
        let (error, mut has_a_page) = (error.unless_interrupted()?, false);
        for (index, page) in (0..).zip(bytes.chunks_mut(PAGE as usize)) {
            match file.fill(index * PAGE, page) {
                Ok(is_whole) => has_a_page |= is_whole,
                Err(error) => error.unless_interrupted().map(|_| page.fill(0))?,
            }
        }
        if !has_a_page {
            return Err(error);
        }
    }
    Ok((bytes, len))
}

/// Whether the file is a world, sound or not.
pub(super) fn starts_as_a_world(file: &dyn Source) -> Result<bool> {
    let (bytes, _) = read_start(file)?;
    // A grid's first header is followed by its second, so the magic cannot be a grid's data.
    Ok(has_magic(&bytes) || bytes[1..].starts_with(&MAGIC[1..6]))
}

fn unreadable(file: &dyn Source, pages: &[u8], len: u64) -> Error {
    let foreign = |cause| Error::NotAWorldFile { path: file.name().into(), cause };
    match has_magic(pages) {
        true if len < BODY => {
            file.damage(format!("it is truncated: {len} bytes do not hold the header"))
        }
        true => file.damage("neither header page is sound"),
        false if len == 0 => foreign("it is empty"),
        false if pages[1..].starts_with(&MAGIC[1..6]) => {
            file.damage("its line endings were converted, as if it were text")
        }
        false if pages.starts_with(&crate::store::grid::MAGIC) => {
            foreign("it holds a flat grid, which can be imported")
        }
        false => {
            foreign("it does not start with the magic number (other formats must be imported)")
        }
    }
}

fn has_magic(pages: &[u8]) -> bool {
    pages.chunks(PAGE as usize).any(|page| page.starts_with(&MAGIC))
}
