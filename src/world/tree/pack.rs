//! Packs: subtrees of short strings, kept as one run of bytes.
//!
//! A string on a cell is a leaf of its own, so one that stands apart would need a node at every level
//! above it, in memory and in the file. A *pack* is the stored form of a node whose children are all
//! written in it, down to the strings. It is unpacked one level at a time, as a stored node is read, so no
//! algorithm on trees needs to know of it. Only putting a string and logging a commit use its bytes
//! directly, for speed. `docs/world-format.md` has the layout.

use super::plane::{BLOCK_DATA, CELL_DATA, Spec};
use super::repeats::{REPEAT, UNIFORM, encode_runs, encode_runs_of};
use super::slot::{Content, Node, SharedNode, Slot};
use super::square::{EVERYWHERE, FANOUT, STEP, Square};
use crate::encoding::reader::Reader;
use crate::error::Result;
use crate::geometry::Point;
use crate::world::tile::Leaf;
use crate::world::wire::Put;

/// The tag of a slot whose string or pack follows.
const INLINE: u8 = 3;

/// Changing one string copies its pack, so a pack is no longer than a tile of bytes.
pub(crate) const MAX_PACK_LEN: usize = 4096;
/// A longer string stays a leaf of its own, which can be shared and deflated.
pub(crate) const MAX_STRING_LEN: usize = 128;

impl Spec {
    /// The metadata is left out, since it has few strings, and each of its nodes has a twin.
    pub(crate) fn has_packs(self) -> bool {
        [CELL_DATA, BLOCK_DATA].map(|id| id as u64).contains(&self.id)
    }
}

/// The pack of a node, if all below it is in memory and short enough.
pub(crate) fn pack(node: &Node) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(MAX_PACK_LEN);
    append_pack(node, &mut out).map(|()| out)
}

fn append_pack(node: &Node, out: &mut Vec<u8>) -> Option<()> {
    encode_runs(node, out, |slot, out| {
        out.push(if slot.content.uniform().is_some() { UNIFORM } else { INLINE });
        out.varint(slot.commit);
        match &slot.content {
            Content::Uniform(value) => out.varint(*value),
            Content::Pack(bytes) => out.sized(bytes),
            Content::Node(node) => append_sized(out, |out| append_pack(node, out))?,
            leaf => out.sized(leaf.bytes().filter(|string| string.len() <= MAX_STRING_LEN)?),
        }
        (out.len() < MAX_PACK_LEN).then_some(())
    })
}

/// Appends the length of what `append` writes, and then that.
fn append_sized(out: &mut Vec<u8>, append: impl FnOnce(&mut Vec<u8>) -> Option<()>) -> Option<()> {
    // The length is seldom more than one byte.
    let start = out.len() + 1;
    out.push(0);
    append(out)?;
    let end = out.len();
    out.varint((end - start) as u64);
    out[start - 1] = out.remove(end);
    let rest_of_len = out.len() - end;
    out[start..].rotate_right(rest_of_len);
    Some(())
}

/// The pack that a pack or a blank slot of this shift becomes when `commit` puts a string at `point`.
/// Returns `None` if the slot is anything else, or if the string or the result is too long.
pub(super) fn with_string(
    slot: &Slot,
    shift: u8,
    point: Point,
    (commit, string): Entry<'_>,
) -> Option<Content> {
    let old = match &slot.content {
        _ if string.len() > MAX_STRING_LEN => return None,
        Content::Pack(bytes) => &bytes[..],
        Content::Uniform(_) => &[],
        _ => return None,
    };
    let mut out = Vec::with_capacity(old.len() + 2 * MAX_STRING_LEN);
    append_with((slot.commit, old), shift, point, (commit, string), &mut out)?;
    (out.len() < MAX_PACK_LEN).then(|| Content::Pack(out.into()))
}

fn append_with(
    old: Entry<'_>,
    shift: u8,
    point: Point,
    new: Entry<'_>,
    out: &mut Vec<u8>,
) -> Option<()> {
    if shift == 0 {
        out.extend_from_slice(new.1);
        return Some(());
    }
    let (entries, index) = (entries(old), Square::child_index(point, shift));
    append_entries(&entries[..index], out)?;
    out.push(INLINE);
    out.varint(new.0);
    append_sized(out, |out| append_with(entries[index], shift - STEP, point, new, out))?;
    append_entries(&entries[index + 1..], out)
}

fn append_entries(entries: &[Entry<'_>], out: &mut Vec<u8>) -> Option<()> {
    let is_repeat = |a: &Entry<'_>, b: &Entry<'_>| a.0 == b.0 && a.1.is_empty() && b.1.is_empty();
    encode_runs_of(entries, is_repeat, out, |&(commit, bytes), out| {
        out.push(if bytes.is_empty() { UNIFORM } else { INLINE });
        out.varint(commit);
        // A blank slot's value is 0, just as its length is.
        out.sized(bytes);
        Some(())
    })
}

/// A slot of a pack: its commit, and its string or pack. It is blank if those bytes are empty.
type Entry<'a> = (u64, &'a [u8]);

/// Gives `visit` each of a pack's slots in turn, until it returns false. Returns `None` if the bytes are
/// no pack.
#[inline]
fn scan<'a>(pack: &'a [u8], mut visit: impl FnMut(usize, Entry<'a>) -> bool) -> Option<()> {
    let (mut input, mut index, mut last) = (Reader(pack), 0, None);
    while let Some(tag) = input.u8() {
        let (entry, count): (Entry<'a>, _) = match tag {
            UNIFORM => (
                (
                    input.varint()?,
                    input.varint().filter(|&value: &u64| value == 0).map(|_| &[][..])?,
                ),
                1,
            ),
            INLINE => ((input.varint()?, input.sized().filter(|bytes| !bytes.is_empty())?), 1),
            REPEAT.. => (last.filter(|(_, bytes): &Entry<'a>| bytes.is_empty())?, tag - REPEAT),
            _ => return None,
        };
        for _ in 0..count {
            if index < FANOUT && !visit(index, entry) {
                return Some(());
            }
            index += 1;
        }
        last = Some(entry);
    }
    (index == FANOUT).then_some(())
}

/// Whether these bytes, from a file, are a pack of this shift whose slots are no later than `commit`.
pub(super) fn is_sound(pack: &[u8], shift: u8, commit: u64) -> bool {
    let mut are_sound = true;
    let scanned = scan(pack, |_, (own, bytes)| {
        are_sound &= own <= commit
            && (bytes.is_empty() || shift == STEP || is_sound(bytes, shift - STEP, own));
        are_sound
    });
    scanned.is_some() && are_sound
}

fn slot_of((commit, bytes): Entry<'_>, shift: u8) -> Slot {
    let content = match shift {
        _ if bytes.is_empty() => Content::Uniform(0),
        0 => Content::new(Leaf::Bytes(bytes.into())),
        _ => Content::Pack(bytes.into()),
    };
    Slot { commit, content }
}

/// The children of a slot that is a sound pack, or blank.
fn entries((commit, pack): Entry<'_>) -> [Entry<'_>; FANOUT] {
    let mut entries = [(commit, &[][..]); FANOUT];
    scan(pack, |index, entry| {
        entries[index] = entry;
        true
    });
    entries
}

/// The children of a sound pack of this shift.
pub(super) fn unpack(pack: &[u8], shift: u8) -> SharedNode {
    SharedNode::new(entries((0, pack)).map(|entry| slot_of(entry, shift - STEP)))
}

/// Gives `visit` each leaf and uniform slot of a sound pack whose commit is `first_commit` or later.
pub(crate) fn visit_leaves(
    pack: &[u8],
    square: Square,
    first_commit: u64,
    visit: &mut dyn FnMut(Square, &Slot) -> Result<()>,
) -> Result<()> {
    let entries = entries((0, pack));
    for i in square.children_in(EVERYWHERE).filter(|&i| entries[i].0 >= first_commit) {
        match entries[i] {
            (_, bytes) if square.shift > STEP && !bytes.is_empty() => {
                visit_leaves(bytes, square.child(i), first_commit, visit)?
            }
            leaf => visit(square.child(i), &slot_of(leaf, 0))?,
        }
    }
    Ok(())
}

/// The leaf or uniform slot that holds `point`, in a sound pack of this shift.
pub(super) fn find(mut pack: &[u8], mut shift: u8, point: Point) -> Slot {
    let mut found = (0, pack);
    while shift > 0 && !pack.is_empty() {
        let wanted = Square::child_index(point, shift);
        scan(pack, |index, entry| {
            found = entry;
            index < wanted
        });
        (pack, shift) = (found.1, shift - STEP);
    }
    slot_of(found, 0)
}

/// Packs the largest subtrees that `commit` has changed, and that fit.
pub(super) fn pack_changed(slot: &mut Slot, commit: u64) {
    let Content::Node(node) = &mut slot.content else { return };
    if slot.commit != commit {
        return;
    }
    match pack(node) {
        Some(bytes) => slot.content = Content::Pack(bytes.into()),
        None => SharedNode::make_mut(node).iter_mut().for_each(|child| pack_changed(child, commit)),
    }
}
