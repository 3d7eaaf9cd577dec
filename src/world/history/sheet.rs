//! Sheets: the immutable parts of which filed history is made, in memory or in a file.
//!
//! A sheet has a body, links to other sheets, and *blobs*, which are old leaves in their stored encoding.
//! Copying and checking need to know no more than that, so they are written once for all kinds of sheet.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::narrow;
use crate::encoding::reader::Reader;
use crate::error::{Damage, Error, Result};
use crate::world::tile::SIDE;
use crate::world::tile::codec::{Effort, Form};
use crate::world::tree::backing::Backing;
use crate::world::tree::codec::{decode_offset, decode_place, encode_place};
use crate::world::tree::plane::MAX_METADATA;
use crate::world::tree::slot::Place;
use crate::world::view::View;
use crate::world::wire::Put;

/// No path through the sheets is longer: a directory, 17 levels of squares, the lists and a chunk.
pub(super) const MAX_DEPTH: usize = 40;
/// The most bytes of a sheet or a blob, which is enough for the longest metadata.
const MAX_LEN: u32 = MAX_METADATA + 1;
/// How the body of a chunk or a section is deflated.
const BODY: Form = Form::Strings(MAX_METADATA);
/// About how many bytes a link or a blob takes in a sheet, and in memory.
const REFERENCE_LEN: u64 = 12;
const REFERENCE_MEMORY: usize = 256;

const LOST: u8 = 0;
const INLINE: u8 = 1;
const STORED: u8 = 2;
const TWINNED: u8 = 3;

/// How a body is held. The number goes in the top two bits of the sheet's kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Packing {
    Plain,
    Narrow,
    /// It is encoded as a string is.
    Deflated,
}

const PACKINGS: [Packing; 3] = [Packing::Plain, Packing::Narrow, Packing::Deflated];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The planes that have an index.
    Directory,
    /// A square in a plane's index.
    Branch,
    /// Consecutive parts of a chain or of the table.
    List,
    /// Rows of a chain.
    Chunk,
    /// Rows of the table.
    Section,
}

const KINDS: [Kind; 5] = [Kind::Directory, Kind::Branch, Kind::List, Kind::Chunk, Kind::Section];

#[derive(Clone, Debug)]
pub(super) struct Sheet {
    pub(super) kind: Kind,
    pub(super) links: Vec<Link>,
    pub(super) blobs: Vec<Blob>,
    pub(super) body: Arc<[u8]>,
    packing: Packing,
    /// In a list, what searches have learned of the chunks that it links to. It is not stored.
    learned: OnceLock<Box<[OnceLock<CellMask>]>>,
}

/// A bit for each cell of a tile, a word for each row.
pub(super) type CellMask = [u64; SIDE];

/// A sheet, with the first and the last commit that it and the sheets below it are about.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub(super) first: u64,
    pub(super) last: u64,
    /// The bytes of the sheet and of all below it. That is exact for a stored sheet.
    pub(super) len: u64,
    pub(super) target: Target,
}

#[derive(Clone, Debug)]
pub(super) enum Target {
    /// In a file, a short sheet is written within its parent, and is in memory once that has been read.
    Memory(Arc<Sheet>),
    /// At [`Place::DAMAGED`], it stands for a sheet that had rotted when it was to be rewritten.
    Stored { place: Place, twin: Option<u64> },
    /// Reading it is an error, but it is not damage, and so stops no backup.
    Lost,
}

/// An old leaf. Its variants mean what those of [`Target`] do.
#[derive(Clone, Debug)]
pub(super) enum Blob {
    Memory(Arc<[u8]>),
    Stored(Place),
    Lost,
}

/// The commits after one, up to and including another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) after: u64,
    pub(super) until: u64,
}

impl Span {
    pub(super) fn contains(self, commit: u64) -> bool {
        self.after < commit && commit <= self.until
    }

    pub(super) fn covers(self, link: &Link) -> bool {
        self.contains(link.first) && self.contains(link.last)
    }

    pub(super) fn overlaps(self, link: &Link) -> bool {
        self.after < link.last.min(self.until) && link.first <= self.until
    }
}

impl Sheet {
    pub(super) fn new(kind: Kind, links: Vec<Link>, blobs: Vec<Blob>, body: &[u8]) -> Self {
        let (packing, learned) = (Packing::Plain, OnceLock::new());
        Self { kind, links, blobs, body: body.into(), packing, learned }
    }

    /// For each link of a list, the cells that its chunk may change, once a search has read that chunk.
    pub(super) fn changed_cells(&self) -> &[OnceLock<CellMask>] {
        self.learned.get_or_init(|| self.links.iter().map(|_| OnceLock::new()).collect())
    }

    /// Whether it holds rows, and so has no sheets below it.
    pub(super) fn has_rows(&self) -> bool {
        matches!(self.kind, Kind::Chunk | Kind::Section)
    }

    /// Compresses its rows, unless that has been done. Inflating is slow, so deflate must save a fifth more.
    pub(super) fn pack(&mut self) {
        if self.has_rows() && self.packing == Packing::Plain && !self.body.is_empty() {
            let (mut narrow, mut deflated) = (Vec::new(), Vec::new());
            narrow::encode(&self.body, &mut narrow);
            BODY.encode(&self.body, Effort::Small, &mut deflated);
            (self.body, self.packing) = match deflated.len() < narrow.len() - narrow.len() / 5 {
                true => (deflated.into(), Packing::Deflated),
                false => (narrow.into(), Packing::Narrow),
            };
        }
    }

    fn unpacked(self: Arc<Self>) -> Option<Arc<Self>> {
        let body = match self.packing {
            Packing::Plain => return Some(self),
            Packing::Narrow => narrow::decode(&self.body, BODY.max_len())?.into(),
            Packing::Deflated => BODY.decode(&self.body)?,
        };
        Some(Arc::new(Self { body, packing: Packing::Plain, ..Arc::unwrap_or_clone(self) }))
    }

    /// The bytes in the file of the sheets and blobs below it.
    pub(super) fn stored_below(&self) -> u64 {
        let of_link = |link: &Link| match &link.target {
            Target::Memory(sheet) => sheet.stored_below(),
            _ => link.len,
        };
        let blobs = self.blobs.iter().filter(|blob| matches!(blob, Blob::Stored(_)));
        self.links.iter().map(of_link).chain(blobs.map(Blob::len)).fold(0, u64::saturating_add)
    }

    fn memory(&self) -> usize {
        let of_link = |link: &Link| match &link.target {
            Target::Memory(sheet) => REFERENCE_MEMORY + sheet.memory(),
            _ => size_of::<Link>(),
        };
        let of_blob = |blob: &Blob| match blob {
            Blob::Memory(bytes) => size_of::<Link>() + bytes.len(),
            _ => size_of::<Blob>(),
        };
        self.links.iter().map(of_link).chain(self.blobs.iter().map(of_blob)).sum::<usize>()
            + self.body.len()
            + if self.kind == Kind::List { self.links.len() * size_of::<CellMask>() } else { 0 }
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        out.push(self.kind as u8 | (self.packing as u8) << 6);
        out.list(self.links.iter(), |out, link| link.encode(out));
        out.list(self.blobs.iter(), |out, blob| match blob {
            Blob::Lost => out.push(LOST),
            Blob::Memory(bytes) => {
                out.push(INLINE);
                out.sized(bytes);
            }
            Blob::Stored(place) => {
                out.push(STORED);
                encode_place(*place, out);
            }
        });
        out.sized(&self.body);
    }

    fn decode(input: &mut Reader<'_>, depth: usize) -> Option<Self> {
        let tag = input.u8().filter(|_| depth < MAX_DEPTH)?;
        let (kind, packing) =
            (*KINDS.get(usize::from(tag & 0x3F))?, *PACKINGS.get(usize::from(tag >> 6))?);
        let links = input.list(usize::MAX, |input| Link::decode(input, depth + 1))?;
        let blobs = input.list(u16::MAX.into(), |input| match input.u8()? {
            LOST => Some(Blob::Lost),
            INLINE => Some(Blob::Memory(input.sized()?.into())),
            STORED => decode_place(input).map(Blob::Stored),
            _ => None,
        })?;
        Some(Self { packing, ..Self::new(kind, links, blobs, input.sized()?) })
    }
}

impl Blob {
    pub(super) fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::Stored(place) => place.len.into(),
            Self::Lost => 0,
        }
    }
}

impl Link {
    pub(super) fn in_memory(sheet: Sheet, (first, last): (u64, u64)) -> Self {
        let below =
            sheet.links.iter().map(|link| link.len).chain(sheet.blobs.iter().map(Blob::len));
        let len = below.fold(sheet.body.len() as u64, |sum, len| {
            sum.saturating_add(len).saturating_add(REFERENCE_LEN)
        });
        Self { first, last, len, target: Target::Memory(Arc::new(sheet)) }
    }

    /// The first and the last commit of some links, if there are any.
    pub(super) fn extent(links: &[Self]) -> Option<(u64, u64)> {
        links.iter().map(|link| link.first).min().zip(links.iter().map(|link| link.last).max())
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        out.varint(self.first);
        out.varint(self.last - self.first);
        match &self.target {
            Target::Lost => out.push(LOST),
            Target::Memory(sheet) => {
                out.push(INLINE);
                sheet.encode(out);
            }
            Target::Stored { place, twin } => {
                out.push(if twin.is_some() { TWINNED } else { STORED });
                encode_place(*place, out);
                [self.len].into_iter().chain(*twin).for_each(|number| out.varint(number));
            }
        }
    }

    pub(super) fn decode(input: &mut Reader<'_>, depth: usize) -> Option<Self> {
        let first: u64 = input.varint()?;
        let last = first.checked_add(input.varint()?)?;
        let (len, target) = match input.u8()? {
            LOST => (0, Target::Lost),
            INLINE => return Some(Self::in_memory(Sheet::decode(input, depth)?, (first, last))),
            tag @ (STORED | TWINNED) => {
                let (place, len) = (decode_place(input)?, decode_offset(input)?);
                let twin = if tag == TWINNED { Some(decode_offset(input)?) } else { None };
                (len, Target::Stored { place, twin })
            }
            _ => return None,
        };
        Some(Self { first, last, len, target })
    }
}

/// Reads sheets and blobs, from the file of a view if it has one.
#[derive(Clone, Copy)]
pub(super) struct Sheets<'a>(pub(super) Option<&'a Backing>);

impl<'a> Sheets<'a> {
    pub(super) fn of(view: &'a View) -> Self {
        Self(view.backing.as_deref())
    }

    /// Returns a sheet with its rows unpacked, from the file and not from the cache.
    pub(super) fn unpack(self, link: &Link) -> Result<Arc<Sheet>> {
        self.read(link)?.unpacked().ok_or_else(|| self.damaged(link))
    }

    /// Like `unpack`, but a stored sheet is kept in the cache.
    pub(super) fn open(self, link: &Link) -> Result<Arc<Sheet>> {
        let (Target::Stored { place, .. }, Some(Backing { cache, file_id, .. })) =
            (&link.target, self.0)
        else {
            return self.unpack(link);
        };
        if let Some(sheet) = cache.sheet(*file_id, place.offset) {
            return Ok(sheet);
        }
        let sheet = self.unpack(link)?;
        cache.insert_sheet(*file_id, place.offset, sheet.clone(), sheet.memory());
        Ok(sheet)
    }

    /// Returns a sheet as it is stored, from the file and not from the cache. Either copy will do.
    pub(super) fn read(self, link: &Link) -> Result<Arc<Sheet>> {
        let (place, twin) = match &link.target {
            Target::Memory(sheet) => return Ok(sheet.clone()),
            Target::Stored { place, twin } => (*place, *twin),
            Target::Lost => return Err(self.damaged(link)),
        };
        let mut failure = None;
        for copy in place.with_twin(twin) {
            match self.bytes(copy) {
                Ok(Some(bytes)) => {
                    // Lengths that add up mean that no walk does more work than the file is long.
                    let own = u64::from(place.len) * (1 + u64::from(twin.is_some()));
                    let sheet = Sheet::decode(&mut Reader(&bytes), 0)
                        .filter(|sheet| own.checked_add(sheet.stored_below()) == Some(link.len));
                    return sheet.map(Arc::new).ok_or_else(|| self.damaged(link));
                }
                Ok(None) => {}
                Err(error) => failure = Some(error),
            }
        }
        Err(failure.unwrap_or_else(|| self.damaged(link)))
    }

    /// Returns a blob's bytes, or `None` if they are lost or damaged.
    pub(super) fn blob(self, blob: &Blob) -> Result<Option<Arc<[u8]>>> {
        Ok(match blob {
            Blob::Memory(bytes) => Some(bytes.clone()),
            Blob::Stored(place) => self.bytes(*place)?.map(Arc::from),
            Blob::Lost => None,
        })
    }

    /// Returns the bytes at `place`, or `None` if they are damaged.
    pub(super) fn bytes(self, place: Place) -> Result<Option<Vec<u8>>> {
        let backing = self.0.filter(|_| (1..=MAX_LEN).contains(&place.len));
        backing.map_or(Ok(None), |backing| backing.read(place))
    }

    pub(super) fn damaged(self, link: &Link) -> Error {
        self.unreadable(link.first, link.last)
    }

    /// The error for a part of the history of these commits.
    #[cold]
    pub(super) fn unreadable(self, first: u64, last: u64) -> Error {
        let commits = match first == last {
            true => format!("commit {first}"),
            false => format!("commits {first} to {last}"),
        };
        self.damage(format!(
            "a part of the history of {commits} cannot be read: the present does not need it, and \
             forgetting all before commit {last} drops it"
        ))
    }

    pub(super) fn damage(self, what: String) -> Error {
        let path = self.0.map_or_else(|| PathBuf::from("<memory>"), |file| file.file.name().into());
        Error::Damaged { path, damage: vec![Damage::Other(what)] }
    }

    /// Returns `None` if `read` keeps failing although the rest of the file can be read. A failure that may
    /// pass is an error, so that nothing sound is given up.
    pub(super) fn unless_lost<T>(self, read: impl Fn() -> Result<T>) -> Result<Option<T>> {
        match read().or_else(|_| read()).or_else(|_| read()) {
            Err(error @ (Error::Damaged { .. } | Error::Io { .. }))
                if self.0.map_or(Ok(true), Backing::is_reliable)? =>
            {
                log::warn!("history does without what cannot be read: {error}");
                Ok(None)
            }
            read => read.map(Some),
        }
    }
}
