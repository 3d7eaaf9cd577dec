//! The catalog's bytes: its kinds in order of id, then zeroes. `docs/format.md` has the layout.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::kind::{Kind, OnHit};
use crate::encoding::link::BlockId;
use crate::encoding::reader::Reader;
use crate::encoding::shape::{SIDE, Shape};

const BREAK: u8 = 0;
const NOTHING: u8 = 0x80;

pub(super) fn encode(kinds: &BTreeMap<BlockId, Kind>) -> Vec<u8> {
    let mut out = Vec::new();
    for (id, kind) in kinds {
        let on_hit = match kind.on_hit {
            OnHit::Break => BREAK,
            OnHit::Nothing => NOTHING,
            OnHit::Become(next) => next.get(),
        };
        out.extend([id.get(), on_hit]);
        out.extend(kind.colour);
        for text in [&kind.name, &kind.effect] {
            out.push(text.len() as u8);
            out.extend(text.as_bytes());
        }
        encode_shape(&kind.shape, &mut out);
    }
    out
}

pub(crate) fn encode_shape(shape: &Shape, out: &mut Vec<u8>) {
    let size = shape.size();
    out.extend([size.width as u8, size.height as u8]);
    for row in shape.rows() {
        out.extend(&row.to_le_bytes()[..size.width.div_ceil(8) as usize]);
    }
}

/// Accepts only what `encode` writes, followed by any number of zeroes.
pub(super) fn decode(bytes: &[u8]) -> Option<BTreeMap<BlockId, Kind>> {
    let mut reader = Reader(bytes);
    let mut kinds = BTreeMap::new();
    while let Some(id @ 1..) = reader.u8() {
        let id = BlockId::from_byte(id).filter(|id| kinds.keys().next_back() < Some(id))?;
        let on_hit = match reader.u8()? {
            BREAK => OnHit::Break,
            NOTHING => OnHit::Nothing,
            next => OnHit::Become(BlockId::from_byte(next)?),
        };
        let colour = reader.array()?;
        let (name, effect) = (reader.text()?.into(), reader.text()?.into());
        kinds.insert(id, Kind { name, shape: decode_shape(&mut reader)?, colour, effect, on_hit });
    }
    reader.rest_is_zero().then_some(kinds)
}

pub(crate) fn decode_shape(reader: &mut Reader<'_>) -> Option<Shape> {
    let [width, height] = reader.array()?;
    let row_len = usize::from(width.div_ceil(8));
    let mut rows = [0; SIDE];
    for row in rows.get_mut(..height.into())? {
        let mut word = [0; 8];
        word.get_mut(..row_len)?.copy_from_slice(reader.bytes(row_len)?);
        *row = u64::from_le_bytes(word);
    }
    let shape = Shape::from_rows(&rows).ok()?;
    (shape.size() == (width.into(), height.into()).into() && rows.starts_with(shape.rows()))
        .then_some(shape)
}
