//! The bytes of stored slots and nodes. `docs/world-format.md` has the layout.

use super::pack;
use super::plane::Spec;
use super::repeats::{REPEAT, UNIFORM, encode_runs};
use super::slot::{Content, Node, Place, SharedNode, Slot, StoredNode};
use super::square::{FANOUT, STEP};
use crate::encoding::reader::Reader;
use crate::world::wire::Put;

const STORED: u8 = 1;
/// A node that is stored twice.
const TWINNED: u8 = 2;

/// No slot takes over 50 bytes, so the longest node is a pack.
pub(crate) const MAX_NODE_LEN: usize = pack::MAX_PACK_LEN;

/// The slot is uniform, or in the file.
pub(crate) fn encode_slot(slot: &Slot, out: &mut Vec<u8>) {
    out.push(match &slot.content {
        Content::Uniform(_) => UNIFORM,
        Content::StoredNode(node) if node.twin.is_some() => TWINNED,
        _ => STORED,
    });
    out.varint(slot.commit);
    match &slot.content {
        Content::Uniform(value) => out.varint(*value),
        Content::Stored(place) => encode_place(*place, out),
        Content::StoredNode(node) => {
            encode_place(node.place, out);
            out.varint(node.total_len);
            node.twin.into_iter().for_each(|twin| out.varint(twin));
        }
        _ => unreachable!("children are stored first"),
    }
}

pub(crate) fn encode_place(place: Place, out: &mut Vec<u8>) {
    out.varint(place.offset);
    out.varint(place.len.into());
    out.extend(place.checksum.to_le_bytes());
}

pub(crate) fn decode_place(input: &mut Reader<'_>) -> Option<Place> {
    Some(Place { offset: decode_offset(input)?, len: input.varint()?, checksum: input.u32()? })
}

/// Stopping short of the largest numbers means that no sum of offsets can overflow.
pub(crate) fn decode_offset(input: &mut Reader<'_>) -> Option<u64> {
    input.varint().filter(|offset: &u64| offset >> 62 == 0)
}

/// A slot of this shift, whose commit is at most `last_commit`.
pub(crate) fn decode_slot(
    input: &mut Reader<'_>,
    spec: Spec,
    shift: u8,
    last_commit: u64,
) -> Option<Slot> {
    let (tag, commit) = (input.u8()?, input.varint().filter(|&commit| commit <= last_commit)?);
    let content = match tag {
        UNIFORM => {
            let cells = 1 << (2 * shift).min(63);
            Content::Uniform(input.varint().filter(|&value| spec.may_be_uniform(value, cells))?)
        }
        STORED if shift == spec.leaf_shift() => Content::Stored(decode_place(input)?),
        STORED | TWINNED if shift > spec.leaf_shift() => {
            let (place, total_len) = (decode_place(input)?, input.varint()?);
            let twin = if tag == TWINNED { Some(decode_offset(input)?) } else { None };
            Content::stored_node(place, twin, total_len)
        }
        _ => return None,
    };
    Some(Slot { commit, content })
}

pub(crate) fn encode_node(node: &Node, out: &mut Vec<u8>) {
    encode_runs(node, out, |slot, out| {
        encode_slot(slot, out);
        Some(())
    });
}

/// The node of this shift that `parent` points at, from a slot whose commit is `commit`.
pub(crate) fn decode_node(
    bytes: &[u8],
    spec: Spec,
    shift: u8,
    commit: u64,
    parent: &StoredNode,
) -> Option<SharedNode> {
    let own_len = bytes.len() as u64 * (1 + u64::from(parent.twin.is_some()));
    if spec.has_packs() && own_len == parent.total_len && pack::is_sound(bytes, shift, commit) {
        return Some(pack::unpack(bytes, shift));
    }
    let (mut input, mut slots) = (Reader(bytes), Vec::<Slot>::with_capacity(FANOUT));
    while slots.len() < FANOUT {
        if input.0.first()? & REPEAT == 0 {
            slots.push(decode_slot(&mut input, spec, shift - STEP, commit)?);
        } else {
            let repeated = slots.last().filter(|slot| slot.content.uniform().is_some())?.clone();
            slots.extend(std::iter::repeat_n(repeated, (input.u8()? & !REPEAT).into()));
        }
    }
    // Lengths that add up mean that a walk of the tree does no more work than the file is long, even
    // if its nodes were made to share children.
    let total_len =
        slots.iter().try_fold(own_len, |sum, slot| sum.checked_add(slot.content.stored_len()))?;
    let node = SharedNode::new(slots.try_into().ok()?);
    (input.0.is_empty() && total_len == parent.total_len).then_some(node)
}
