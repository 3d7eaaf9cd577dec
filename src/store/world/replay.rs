//! Reading the log, and bringing a view up to its last whole commit. No tile is loaded.

use std::ops::Range;
use std::sync::Arc;

use super::PAGE;
use super::header::{Header, HeaderPages};
use super::log_reader::{COMMIT, ENTRY, Ending, LINK, LogReader, ReadAhead};
use super::root;
use crate::encoding::reader::Reader;
use crate::error::Result;
use crate::geometry::Point;
use crate::store::log::Head;
use crate::world::delta::{self, Encoded};
use crate::world::description::decode_description;
use crate::world::source::{Source, SourceExt};
use crate::world::tile::Leaf;
use crate::world::tile::codec::Form;
use crate::world::tree::backing::Backing;
use crate::world::tree::pack::MAX_STRING_LEN;
use crate::world::tree::slot::{Base, Content, Pending};
use crate::world::tree::write::{Meter, TreeMut};
use crate::world::view::View;

/// A few bytes of a record can call for a node at each level of a tree, and for no more memory than that.
const MEMORY_PER_BYTE: usize = 8 << 10;

/// How often to start again because the log was retired while it was being read.
const ATTEMPTS: usize = 64;

/// A file's view as of the records that have been applied so far.
pub(super) struct Replay {
    pub(super) view: View,
    /// A closed file has none.
    pub(super) log: Option<LogReader>,
    pub(super) has_commits: bool,
}

impl Replay {
    /// The view that a header and all of its log give.
    pub(super) fn all(backing: Backing, header: &Header) -> Result<Self> {
        let mut replay = Self::at_root(backing, header)?;
        replay.catch_up(true).map(|()| replay)
    }

    pub(super) fn at_root(backing: Backing, header: &Header) -> Result<Self> {
        let (mut view, place) = root::read(&*backing.file, header)?;
        backing.known_good.get_or_init(|| place);
        view.backing = Some(Arc::new(backing));
        Ok(Self { log: LogReader::new(header, view.commit), view, has_commits: false })
    }

    /// Applies each whole record that follows, and refuses a log that has rotted. After an error, the
    /// view may be half changed.
    ///
    /// Unless `is_thorough`, filler is taken for the end of the log without a search for later records.
    pub(super) fn catch_up(&mut self, is_thorough: bool) -> Result<()> {
        let (file, mut suspect) = (self.file(), None);
        loop {
            let ending = self.apply_whole_records()?;
            let Some(log) = &self.log else { return Ok(()) };
            if suspect == Some(log.tail.offset) {
                return Err(file.damage(format!(
                    "the log record after commit {} fails its checksum, but it was once durable: \
                     salvage the file to get back what came before",
                    log.tail.commit
                )));
            } else if !(is_thorough || ending != Ending::Clean)
                || !log.has_rotted(&*file, ending)?
            {
                return Ok(());
            }
            // A live writer may have finished the record since it was read, so it is read again.
            suspect = Some(log.tail.offset);
        }
    }

    /// Applies records until one is not whole, and returns what is in its place.
    pub(super) fn apply_whole_records(&mut self) -> Result<Ending> {
        let (file, mut buffer) = (self.file(), ReadAhead::default());
        let Some(log) = &mut self.log else { return Ok(Ending::Clean) };
        while let Some((head, body)) = log.next(&*file, &mut buffer)? {
            apply(&*file, log, &mut self.view, &head, body)?;
            self.has_commits |= head.digest == COMMIT;
        }
        log.ending(&*file, &mut buffer)
    }

    fn file(&self) -> Arc<dyn Source> {
        self.view.backing.as_ref().expect("it was read from a file").file.clone()
    }
}

/// Runs `read` on the file's header, and again if a writer retired that header's log meanwhile. The
/// log may then have been trimmed, and so have seemed shorter than it was.
pub(super) fn while_the_log_lasts<T>(
    file: &dyn Source,
    read: impl Fn(Header) -> Result<T>,
) -> Result<T> {
    let salt = |header: &Header| header.log.as_ref().map(|log| log.salt);
    let mut header = HeaderPages::read(file)?.header;
    for _ in 0..ATTEMPTS {
        let (old_salt, result) = (salt(&header), read(header));
        if old_salt.is_none() {
            return result;
        }
        header = HeaderPages::read(file)?.header;
        if salt(&header) == old_salt {
            return result;
        }
    }
    let cause = std::io::Error::other("writers keep opening and closing it too quickly");
    Err(file.failed("read", cause))
}

fn apply(
    file: &dyn Source,
    log: &mut LogReader,
    view: &mut View,
    head: &Head,
    body: &[u8],
) -> Result<()> {
    let (mut input, last) = (Reader(body), view.commit);
    let malformed = || file.damage(format!("the log record after commit {last} is malformed"));
    if head.digest == LINK {
        let is_next = |next: &Range<u64>| next.start >= log.stretch_end && head.commit == last;
        let stretch = decode_stretch(&mut input).filter(is_next).ok_or_else(malformed)?;
        (log.tail.offset, log.stretch_end) = (stretch.start, stretch.end);
        return Ok(());
    }
    let entry = match input.0.split_first() {
        Some((&ENTRY, rest)) => {
            input.0 = rest;
            Some(input.sized().ok_or_else(malformed)?)
        }
        _ => None,
    };
    // A follower can meet a change of policy in the log before it reads the header that has it.
    let ledger = view.ledger.as_ref().zip(entry);
    view.ledger =
        ledger.map(|(ledger, entry)| ledger.with_entry(entry, view, head.commit)).transpose()?;
    let is_sound = decode_description(&mut input, view).is_some() && head.digest == COMMIT;
    if !(is_sound && view.commit == head.commit && view.commit > last) {
        return Err(malformed());
    }
    let mut meter = Meter::new(view.commit, body.len().saturating_mul(MEMORY_PER_BYTE));
    delta::apply(&mut input, view, &mut meter, malformed, note_pending)
}

fn decode_stretch(input: &mut Reader<'_>) -> Option<Range<u64>> {
    let mut page_start = || input.u64().filter(|offset| offset >> 62 == 0 && offset % PAGE == 0);
    Some(page_start()?..page_start()?).filter(|stretch| !stretch.is_empty())
}

/// Notes an edit of a leaf, to be worked out when the leaf is read.
fn note_pending(mut tree: TreeMut<'_>, point: Point, leaf: Encoded<'_>) -> Result<bool> {
    let (loader, pending) =
        (tree.loader, |base| Content::Pending(Arc::new(Pending { base, runs: Vec::new() })));
    let runs = match (leaf, loader.spec.form) {
        // A short string takes no more memory once it is decoded, and can then be packed.
        (Encoded::Whole([0, string @ ..]), Form::Strings(_))
            if (1..=MAX_STRING_LEN).contains(&string.len()) =>
        {
            return tree.put(point, Content::new(Leaf::Bytes(string.into()))).map(|()| true);
        }
        (Encoded::Whole(bytes), _) => {
            return tree.put(point, pending(Base::Encoded(bytes.into()))).map(|()| true);
        }
        (Encoded::Runs(runs), Form::Tiles(_)) => runs,
        (Encoded::Runs(_), Form::Strings(_)) => return Ok(false),
    };
    let (slot, meter) = tree.slot_mut(point)?;
    slot.commit = meter.commit;
    match &slot.content {
        Content::Uniform(value) => slot.content = pending(Base::Leaf(Leaf::Uniform(*value))),
        Content::Stored(place) => slot.content = pending(Base::Stored(*place)),
        _ => {}
    }
    let Content::Pending(edits) = &mut slot.content else { return Ok(false) };
    Arc::make_mut(edits).runs.extend_from_slice(runs);
    // Edits that have come to outweigh the tile are folded into it, so that a read never has many to apply.
    if edits.runs.len() > 2 * loader.spec.form.max_len()
        && let Ok(bytes) = loader.read_leaf(&slot.content, point)
    {
        slot.content = pending(Base::Leaf(Leaf::Bytes(bytes)));
    }
    Ok(true)
}
