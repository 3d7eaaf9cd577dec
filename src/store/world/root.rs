//! The root: all that describes a stored snapshot, and the top slot of each plane. A log record starts
//! with the same description, less what has not changed.

use std::sync::Arc;

use super::header::Header;
use crate::encoding::reader::Reader;
use crate::error::Result;
use crate::memory;
use crate::store::fs::DiskFile;
use crate::world::schema::Schema;
use crate::world::tree::codec::{decode_slot, encode_slot};
use crate::world::tree::square::{MAX_SHIFT, STEP};
use crate::world::version::{Lineage, Upstream, decode_commit};
use crate::world::view::View;
use crate::world::wire::Put;

/// The most names, layers and openings that a world can have take under 2 MiB.
const MAX_LEN: u32 = 4 << 20;

/// Appends the commit number, and the lineage and schema unless they are those of `previous`.
pub(super) fn encode_description(view: &View, previous: Option<&View>, out: &mut Vec<u8>) {
    out.varint(view.commit);
    let lineage = previous.is_none_or(|previous| !Arc::ptr_eq(&previous.lineage, &view.lineage));
    out.option(lineage.then_some(&view.lineage), |out, lineage| lineage.encode(out));
    out.option(view.upstream.as_ref(), |out, upstream| upstream.encode(out));
    let schema = previous.is_none_or(|previous| !Arc::ptr_eq(&previous.schema, &view.schema));
    out.option(schema.then_some(&view.schema), |out, schema| schema.encode(out));
}

/// Gives `view` the description. The planes of new layers are blank.
pub(super) fn decode_description(input: &mut Reader<'_>, view: &mut View) -> Option<()> {
    view.commit = decode_commit(input)?;
    if let Some(lineage) = input.option(|input| Lineage::decode(input, view.commit))? {
        view.lineage = Arc::new(lineage);
    }
    view.upstream = input.option(Upstream::decode)?.map(Arc::new);
    if let Some(schema) = input.option(Schema::decode)? {
        view.set_schema(schema, view.commit);
    }
    view.lineage.includes(view.commit, view.lineage.version(view.commit)).then_some(())
}

/// The root of a view whose slots are all uniform or stored.
pub(super) fn encode(view: &View) -> Vec<u8> {
    let mut out = Vec::new();
    encode_description(view, None, &mut out);
    for plane in &view.planes {
        out.varint(plane.born);
        out.push(plane.shift);
        encode_slot(&plane.root, &mut out);
    }
    out
}

/// The view that a header names. It has no source yet.
pub(super) fn read(file: &DiskFile, header: &Header) -> Result<View> {
    let mut bytes = memory::zeroed(header.root.len.min(MAX_LEN).into())?;
    file.read(header.root.offset, &mut bytes)?;
    if crc32fast::hash(&bytes) != header.root.checksum {
        return Err(file.damaged("its root, which holds the table of layers, fails its checksum"));
    }
    decode(&mut Reader(&bytes), header.end).ok_or_else(|| file.damaged("its root is malformed"))
}

fn decode(input: &mut Reader<'_>, file_len: u64) -> Option<View> {
    let (mut view, mut room) = (View::blank(None), file_len);
    decode_description(input, &mut view)?;
    for plane in &mut view.planes {
        let mut shifts = (plane.spec.leaf_shift()..=MAX_SHIFT).step_by(STEP.into());
        plane.born = input.varint().filter(|&born| born <= view.commit)?;
        plane.shift = input.u8().filter(|&shift| shifts.any(|other| other == shift))?;
        plane.root = decode_slot(input, plane.spec, plane.shift, view.commit)?;
        room = room.checked_sub(plane.root.content.stored_len())?;
    }
    input.0.is_empty().then_some(view)
}
