//! The root: all that describes a stored snapshot, and the top slot of each plane. A log record starts
//! with the same description, less what has not changed.

use std::sync::Arc;

use super::header::Header;
use crate::encoding::reader::Reader;
use crate::error::Result;
use crate::memory;
use crate::world::description::{decode_description, encode_description};
use crate::world::history::Filed;
use crate::world::history::ledger::Ledger;
use crate::world::source::{Source, SourceExt};
use crate::world::tags::{MAX_TAGS, Tag, TagRoot, check_tag_name};
use crate::world::tree::codec::{decode_slot, encode_slot};
use crate::world::tree::slot::Place;
use crate::world::tree::square::MAX_SHIFT;
use crate::world::view::View;
use crate::world::wire::Put;

/// The most names, layers, openings and tags that a world can have take under 4 MiB.
const MAX_LEN: u32 = 4 << 20;

/// Comes before the history. A tag starts with the length of its name, which is never 0.
const HISTORY: u8 = 0;

/// The root of a view whose slots are all uniform or stored.
pub(super) fn encode(view: &View) -> Vec<u8> {
    let mut out = Vec::new();
    encode_description(view, None, &mut out);
    for plane in &view.planes {
        out.varint(plane.born);
        out.push(plane.shift);
        encode_slot(&plane.root, &mut out);
    }
    if let Some(ledger) = &view.ledger {
        out.push(HISTORY);
        ledger.filed().encode(&mut out);
    }
    for tag in view.tags.iter() {
        let TagRoot::Stored { place, twin } = tag.root else {
            unreachable!("tags are stored first")
        };
        out.put_text(&tag.name);
        [tag.commit, tag.stored_len, place.offset, twin, place.len.into()]
            .into_iter()
            .for_each(|n| out.varint(n));
        out.extend(place.checksum.to_le_bytes());
    }
    out
}

/// The view that a header names, and the place of a sound copy of its root. The view has no file yet.
pub(super) fn read(file: &dyn Source, header: &Header) -> Result<(View, Place)> {
    read_either(file, header.root.with_twin(header.root_twin), header.end)
}

/// The view in the root of a tag, which must be of this `commit`. It has no file yet.
pub(super) fn read_tagged(
    file: &dyn Source,
    copies: impl Iterator<Item = Place>,
    commit: u64,
) -> Result<View> {
    let (view, _) = read_either(file, copies, file.length()?)?;
    let is_sound = view.commit == commit && view.tags.iter().len() == 0 && view.ledger.is_none();
    if is_sound { Ok(view) } else { Err(file.damage("its root is malformed")) }
}

fn read_either(
    file: &dyn Source,
    copies: impl Iterator<Item = Place>,
    end: u64,
) -> Result<(View, Place)> {
    let mut failure = None;
    for place in copies {
        match read_copy(file, place) {
            Ok(bytes) => {
                let view = decode(&mut Reader(&bytes), end);
                return Ok((view.ok_or_else(|| file.damage("its root is malformed"))?, place));
            }
            Err(error) => failure = Some(error.unless_interrupted()?),
        }
    }
    Err(failure.expect("a root has at least one copy"))
}

pub(super) fn read_copy(file: &dyn Source, place: Place) -> Result<Vec<u8>> {
    let mut bytes = memory::zeroed(place.len.min(MAX_LEN).into())?;
    if !(file.fill(place.offset, &mut bytes)? && place.holds(&bytes)) {
        return Err(file.damage("its root, which holds the table of layers, fails its checksum"));
    }
    Ok(bytes)
}

fn decode(input: &mut Reader<'_>, file_len: u64) -> Option<View> {
    let (mut view, mut room) = (View::blank(None), file_len);
    decode_description(input, &mut view)?;
    for plane in &mut view.planes {
        plane.born = input.varint().filter(|&born| born <= view.commit)?;
        plane.shift = input.u8().filter(|&shift| plane.spec.has_shift(shift, MAX_SHIFT))?;
        plane.root = decode_slot(input, plane.spec, plane.shift, view.commit)?;
        room = room.checked_sub(plane.root.content.stored_len())?;
    }
    if let Some((&HISTORY, rest)) = input.0.split_first() {
        input.0 = rest;
        view.ledger = Some(Ledger::new(Filed::decode(input, view.commit, file_len)?));
    }
    let mut tags = Vec::<Tag>::new();
    while !input.0.is_empty() {
        let tag = decode_tag(input, file_len).filter(|tag| tag.commit <= view.commit)?;
        let fits =
            tags.iter().all(|earlier| earlier.name != tag.name && earlier.commit <= tag.commit);
        (fits && tags.len() < MAX_TAGS).then(|| tags.push(tag))?;
    }
    Some(View { tags: Arc::new(tags.into_iter().collect()), ..view })
}

fn decode_tag(input: &mut Reader<'_>, file_len: u64) -> Option<Tag> {
    let name = input.text().filter(|name| check_tag_name(name).is_ok())?.into();
    let (commit, stored_len) = (input.varint()?, file_len.min(input.varint()?));
    let mut offset = || input.varint().filter(|&offset| offset < file_len);
    let (offset, twin) = (offset()?, offset()?);
    let place = Place { offset, len: input.varint()?, checksum: input.u32()? };
    Some(Tag { name, commit, root: TagRoot::Stored { place, twin }, stored_len })
}
