//! The two header slots, which name the root and the log.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::PAGE;
use crate::encoding::reader::Reader;
use crate::error::{Error, Result};
use crate::store::WORLD_MAGIC as MAGIC;
use crate::store::fs::{Disk, DiskFile, Lock, RealDisk};
use crate::store::log::Tail;
use crate::store::log::seal::{seal, unseal};
use crate::world::tree::slot::Place;

const VERSION: u32 = 1;

/// Where the slots end.
pub(super) const BODY: u64 = 2 * PAGE;

/// What a slot says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Header {
    pub(super) root: Place,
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

impl LogStart {
    pub(super) fn tail(&self, commit: u64) -> Tail {
        Tail { offset: self.room.start, previous: self.previous, commit, digest: 0 }
    }
}

/// What the two slots say together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Slots {
    pub(super) header: Header,
    /// That of the newer slot. Each write of a slot has the next number.
    pub(super) sequence: u64,
    /// The slot that was written last, and so may not be on the disk. It is the one to overwrite first.
    pub(super) last_written: u64,
    /// Whether that slot fails its checksum.
    pub(super) is_torn: bool,
}

impl Header {
    pub(super) fn encode(&self, sequence: u64) -> Vec<u8> {
        let log =
            self.log.clone().unwrap_or(LogStart { salt: 0, room: 0..0, previous: 0, later: 0 });
        let mut page = MAGIC.to_vec();
        page.extend([VERSION, 0].map(u32::to_le_bytes).as_flattened());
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
        page.resize(PAGE as usize, 0);
        seal(&mut page);
        page
    }

    /// Both slots of a new file.
    pub(super) fn encode_both(&self) -> Vec<u8> {
        [self.encode(1), self.encode(2)].concat()
    }

    /// The sequence number and the header, from what follows the version and features.
    fn decode(mut input: Reader<'_>) -> Option<(u64, Self)> {
        // Stopping short of the largest numbers means that no sum of them can overflow.
        let mut number = || input.u64().filter(|number| number >> 62 == 0);
        let (sequence, end, offset) = (number()?, number()?, number()?);
        let salt = input.u64()?;
        let mut page_start =
            || input.u64().filter(|offset| offset >> 62 == 0 && offset % PAGE == 0);
        let (room, later) = (page_start()?..page_start()?, page_start()?);
        let (root, previous) =
            (Place { offset, len: input.u32()?, checksum: input.u32()? }, input.u32()?);
        let is_sound = input.rest_is_zero()
            && offset + u64::from(root.len) <= end
            && (salt == 0 || !room.is_empty());
        let log = (salt != 0).then_some(LogStart { salt, room, previous, later });
        is_sound.then_some((sequence, Self { root, end, log }))
    }
}

impl Slots {
    pub(super) fn read(file: &DiskFile) -> Result<Self> {
        // A read can overlap the write of one slot and then that of the other, but not for long.
        Self::read_once(file).or_else(|_| Self::read_once(file)).or_else(|_| Self::read_once(file))
    }

    fn read_once(file: &DiskFile) -> Result<Self> {
        let (mut pages, len) = ([0; BODY as usize], file.len()?);
        file.read(0, &mut pages[..len.min(BODY) as usize])?;
        let mut sound = Vec::new();
        for (slot, page) in (0..)
            .zip(pages.chunks(PAGE as usize))
            .filter(|(_, page)| page.starts_with(&MAGIC) && unseal(page).is_some())
        {
            let mut input = Reader(&page[MAGIC.len()..page.len() - 4]);
            match (input.u32(), input.u32()) {
                (Some(VERSION), Some(0)) => sound.extend(
                    Header::decode(input).map(|(sequence, header)| (sequence, slot, header)),
                ),
                (Some(version @ 1..), Some(features)) => {
                    return Err(Error::TooNew { path: file.path.clone(), version, features });
                }
                _ => {}
            }
        }
        let is_torn = sound.len() < 2;
        let newest = sound.into_iter().max_by_key(|&(sequence, ..)| sequence);
        let (sequence, slot, header) = newest.ok_or_else(|| unreadable(file, &pages, len))?;
        // A writer may have made the file longer, and named the new part, since it was measured.
        let len = if len < header.end { file.len()? } else { len };
        if len < header.end {
            return Err(file.damaged(format!(
                "it is truncated: it has {len} bytes, but needs {}",
                header.end
            )));
        }
        Ok(Self { header, sequence, last_written: if is_torn { 1 - slot } else { slot }, is_torn })
    }
}

fn unreadable(file: &DiskFile, pages: &[u8], len: u64) -> Error {
    let foreign = |cause| Error::NotAWorldFile { path: file.path.clone(), cause };
    match has_magic(pages) {
        true if len < BODY => {
            file.damaged(format!("it is truncated: {len} bytes do not hold the header"))
        }
        true => file.damaged("neither header slot is sound"),
        false if len == 0 => foreign("it is empty"),
        false if pages[1..].starts_with(&MAGIC[1..6]) => {
            file.damaged("its line endings were converted, as if it were text")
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

/// Whether the file at `path` is a world, sound or not. Its content tells, and not its name.
///
/// ```
/// # let dir = tempfile::tempdir()?;
/// # let path = dir.path().join("save");
/// bytegrid::World::new().save(&path)?;
/// assert!(bytegrid::is_world_file(&path)?);
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub fn is_world_file(path: impl AsRef<Path>) -> Result<bool> {
    let file = DiskFile::open(path.as_ref(), Lock::None, &(Arc::new(RealDisk) as Arc<dyn Disk>))?;
    let mut pages = [0; BODY as usize];
    file.read(0, &mut pages[..file.len()?.min(BODY) as usize])?;
    // A grid's first slot is followed by its second, so the magic cannot be a grid's data.
    Ok(has_magic(&pages) || pages[1..].starts_with(&MAGIC[1..6]))
}
