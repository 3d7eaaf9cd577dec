//! Getting at a slot's content, wherever it is.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::backing::Backing;
use super::cache::LeafName;
use super::codec::{MAX_NODE_LEN, decode_node};
use super::pack;
use super::plane::Spec;
use super::slot::{Base, Content, Pending, Pinned, Place, SharedNode, Slot, StoredNode};
use super::square::{FANOUT, STEP, Square};
use crate::encoding::reader::Reader;
use crate::error::{Damage, Error, Result};
use crate::geometry::{Area, Point};
use crate::world::schema::Schema;
use crate::world::tile::codec::{Effort, Form};
use crate::world::tile::overlay::Overlay;
use crate::world::tile::{self, Leaf};

/// Where reads are joined, this many bytes before the twin of a node are fetched with it. They hold the
/// twins of the nodes below it, which were written first.
const BEFORE_TWIN: u64 = 16 << 10;
/// Likewise, this many bytes after a leaf are fetched with it. They hold the leaves to its right.
const AFTER_LEAF: u64 = 32 << 10;

/// A plane's id, a square and a commit. Within one history of a world, it names one content.
pub(crate) type SlotName = (u64, Square, u64);

/// Reads the slots of one plane.
#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    pub(crate) spec: Spec,
    pub(crate) schema: &'a Schema,
    pub(crate) backing: Option<&'a Backing>,
}

impl<'a> Loader<'a> {
    /// The value at `point`, under a slot of this shift.
    #[inline(never)]
    pub(super) fn value(self, slot: &Slot, shift: u8, point: Point) -> Result<u64> {
        let width = self.spec.width();
        self.descend(slot, shift, point, |slot| match slot.content.value_in_memory(width, point) {
            Some(value) => Ok(value),
            None => Ok(self.leaf(slot, point)?.get(width, point)),
        })
    }

    /// Gives `visit` the leaf or uniform slot that holds `point`, under a slot of this shift.
    #[inline]
    pub(crate) fn descend<T>(
        &self,
        mut slot: &Slot,
        mut shift: u8,
        point: Point,
        visit: impl FnOnce(&Slot) -> Result<T>,
    ) -> Result<T> {
        loop {
            let node = match &slot.content {
                Content::Node(node) => node,
                Content::StoredNode(stored) => match self.node_to_read(stored, point, shift, 1)? {
                    Some(node) => node,
                    None => {
                        return visit(&self.descend_through_file(slot.clone(), shift, point)?);
                    }
                },
                Content::Pack(bytes) => return visit(&pack::find(bytes, shift, point)),
                Content::DerivedNode(derived) => derived.node()?,
                _ => return visit(slot),
            };
            slot = &node[Square::child_index(point, shift)];
            shift -= STEP;
        }
    }

    /// A stored node's children, if they are pinned, for `reads` reads near `point`.
    #[inline]
    fn node_to_read<'s>(
        &self,
        stored: &'s StoredNode,
        point: Point,
        shift: u8,
        reads: usize,
    ) -> Result<Option<&'s SharedNode>> {
        if let Some(loaded) = stored.loaded.get() {
            return Ok(Some(&loaded.node));
        }
        let Some(Pinned { node, .. }) = stored.pinned.get() else { return Ok(None) };
        // A scan or two does not make a node busy.
        if shift == tile::SHIFT + STEP && stored.reads.fetch_add(reads, Relaxed) > 2 * FANOUT {
            let loaded = self.load_tiles(stored, node, Square::around(point, shift));
            // This is only an optimisation, and the reads that need a tile will meet its error.
            loaded.or_else(|error| error.unless_interrupted().map(drop))?;
        }
        Ok(Some(node))
    }

    /// The children of a slot, of which those that touch `piece` are about to be read.
    #[inline]
    pub(super) fn node_to_scan<'s>(
        &self,
        slot: &'s Slot,
        square: Square,
        piece: Area,
    ) -> Result<Cow<'s, SharedNode>> {
        if let Content::StoredNode(stored) = &slot.content {
            let reads = square.children_in(piece).count();
            if let Some(node) = self.node_to_read(stored, piece.top_left(), square.shift, reads)? {
                return Ok(Cow::Borrowed(node));
            }
        }
        self.node(slot, square)
    }

    /// Keeps a busy node with its tiles in memory, if there is room.
    #[cold]
    fn load_tiles(&self, stored: &StoredNode, node: &SharedNode, square: Square) -> Result<()> {
        stored.reads.store(0, Relaxed);
        let Form::Tiles(width) = self.spec.form else { return Ok(()) };
        let count = node.iter().filter(|slot| slot.content.uniform().is_none()).count();
        let pinned = self.backing().cache.pin_with_tiles(count * width.tile_len(), || {
            let mut loaded = node.clone();
            for (i, slot) in SharedNode::make_mut(&mut loaded).iter_mut().enumerate() {
                slot.content = Content::new(self.leaf(slot, square.child(i).area().top_left())?);
            }
            Ok(loaded)
        })?;
        if let Some(pinned) = pinned {
            // Another thread may have been first.
            let _ = stored.loaded.set(pinned);
        }
        Ok(())
    }

    #[inline(never)]
    fn descend_through_file(&self, mut slot: Slot, mut shift: u8, point: Point) -> Result<Slot> {
        while slot.content.is_node() {
            if let Content::Pack(bytes) = &slot.content {
                return Ok(pack::find(bytes, shift, point));
            }
            slot = self.node(&slot, Square::around(point, shift))?
                [Square::child_index(point, shift)]
            .clone();
            shift -= STEP;
        }
        Ok(slot)
    }

    /// Returns a name that a slot has in common with the slots of other views that hold the same.
    pub(crate) fn slot_name(&self, slot: &Slot, square: Square) -> SlotName {
        (self.spec.id, square, slot.commit)
    }

    /// The children of a slot above the leaves. Those of a uniform slot are copies of it.
    pub(crate) fn node<'s>(&self, slot: &'s Slot, square: Square) -> Result<Cow<'s, SharedNode>> {
        let stored = match &slot.content {
            Content::Node(node) => return Ok(Cow::Borrowed(node)),
            Content::Uniform(value) => return Ok(Cow::Owned(Slot::split(*value, slot.commit))),
            Content::Pack(bytes) => return Ok(Cow::Owned(pack::unpack(bytes, square.shift))),
            Content::DerivedNode(derived) => return derived.node().map(Cow::Borrowed),
            Content::StoredNode(stored) => stored,
            _ => unreachable!("leaves are only at the lowest level"),
        };
        if let Some(pinned) = stored.pinned.get() {
            return Ok(Cow::Borrowed(&pinned.node));
        }
        let Backing { cache, file_id, .. } = self.backing();
        if let Some(node) = cache.node(*file_id, stored.place.offset) {
            return Ok(Cow::Owned(node));
        }
        let node = self.read_node(stored, slot.commit, square)?;
        match cache.pin(&node) {
            Some(pinned) => drop(stored.pinned.set(pinned)),
            None => cache.insert_node(*file_id, stored.place.offset, node.clone()),
        }
        Ok(Cow::Owned(node))
    }

    /// The children of a slot that is to be changed. If its node has rotted past repair, each child is
    /// marked as damaged, so that a part can be overwritten, and a log that did so can be replayed.
    pub(crate) fn node_to_change(&self, slot: &Slot, square: Square) -> Result<SharedNode> {
        let (stored, damage) = match (self.node(slot, square), &slot.content) {
            (Err(damage @ Error::Damaged { .. }), Content::StoredNode(stored)) => (stored, damage),
            (node, _) => return node.map(Cow::into_owned),
        };
        if let Some(node) = self.repaired_node(stored, slot.commit, square) {
            return Ok(node);
        }
        for place in copies(stored) {
            if !self.backing().has_rotted(place)? {
                return Err(damage);
            }
        }
        let content = Content::damaged(square.shift - STEP == self.spec.leaf_shift());
        Ok(SharedNode::new(std::array::from_fn(|_| Slot {
            commit: slot.commit,
            content: content.clone(),
        })))
    }

    /// Reads a node from the file, and not from the cache. Either of its copies will do.
    pub(crate) fn read_node(
        &self,
        stored: &StoredNode,
        commit: u64,
        square: Square,
    ) -> Result<SharedNode> {
        let (backing, mut failure) = (self.backing(), None);
        // A node comes straight after all that is below it, but twins are packed together.
        let span_len = if stored.twin.is_some() { BEFORE_TWIN } else { stored.total_len };
        for place in copies(stored).rev() {
            match backing.read_within(place, place.end().saturating_sub(span_len)..place.end()) {
                Ok(Some(bytes)) => {
                    let node = decode_node(&bytes, self.spec, square.shift, commit, stored);
                    return node.ok_or_else(|| self.damaged(square));
                }
                Ok(None) => {}
                Err(error) => failure = Some(error.unless_interrupted()?),
            }
        }
        Err(failure.unwrap_or_else(|| self.damaged(square)))
    }

    /// A node that fails its checksum, if a copy of it is wrong in just one bit.
    #[cold]
    pub(crate) fn repaired_node(
        &self,
        stored: &StoredNode,
        commit: u64,
        square: Square,
    ) -> Option<SharedNode> {
        copies(stored).find_map(|place| {
            let mut bytes = self.backing().read_unchecked(place).ok()??;
            let bit = place.flipped_bit(&bytes)?;
            bytes[bit / 8] ^= 1 << (bit % 8);
            decode_node(&bytes, self.spec, square.shift, commit, stored)
        })
    }

    /// What a leaf or a uniform slot holds. `point` is any of its cells.
    #[inline]
    pub(crate) fn leaf(&self, slot: &Slot, point: Point) -> Result<Leaf> {
        match (&slot.content, slot.content.bytes()) {
            (Content::Uniform(value), _) => Ok(Leaf::Uniform(*value)),
            (Content::Overlaid { tile, overlay }, _) => Ok(Leaf::Bytes(overlay.apply(&tile[..]))),
            (_, Some(bytes)) => Ok(Leaf::Bytes(bytes.clone())),
            _ => self.cached_leaf(slot, point).map(Leaf::Bytes),
        }
    }

    /// Like `leaf`, but it leaves any edits that lie over the tile to the caller, and so never copies it.
    #[inline]
    pub(crate) fn leaf_and_overlay(&self, slot: Slot, point: Point) -> Result<(Leaf, Overlay)> {
        match slot.content.into_leaf() {
            Ok(leaf) => Ok((leaf, Overlay::EMPTY)),
            Err(Content::Overlaid { tile, overlay }) => Ok((Leaf::Bytes(tile), overlay)),
            Err(content) => Ok((self.leaf(&Slot { content, ..slot }, point)?, Overlay::EMPTY)),
        }
    }

    fn cached_leaf(&self, slot: &Slot, point: Point) -> Result<Arc<[u8]>> {
        if let Content::DerivedLeaf(derived) = &slot.content {
            return derived.leaf();
        }
        let (cache, name) = (&self.backing().cache, self.leaf_name(point));
        if let Some(bytes) = cache.leaf(name, slot.commit) {
            return Ok(bytes);
        }
        let bytes = self.read_leaf(&slot.content, point)?;
        cache.insert_leaf(name, slot.commit, bytes.clone());
        Ok(bytes)
    }

    /// The name in the cache of the leaf that holds `point`.
    #[inline]
    pub(crate) fn leaf_name(&self, point: Point) -> LeafName {
        let shift = self.spec.leaf_shift();
        let corner = Point::new(point.x >> shift << shift, point.y >> shift << shift);
        LeafName { plane: self.spec.id, corner }
    }

    /// Works out a leaf whose bytes are not ready in memory. It reads the file, and not the cache.
    #[inline(never)]
    pub(crate) fn read_leaf(&self, content: &Content, point: Point) -> Result<Arc<[u8]>> {
        let bytes = match content {
            Content::Stored(place) => self.decode_at(*place)?,
            Content::Pending(pending) => self.work_out(pending)?,
            Content::Overlaid { tile, overlay } => Some(overlay.apply(&tile[..])),
            Content::DerivedLeaf(derived) => Some(derived.leaf()?),
            _ => unreachable!("other leaves are ready in memory"),
        };
        bytes.ok_or_else(|| self.damaged(Square::around(point, self.spec.leaf_shift())))
    }

    fn decode_at(&self, place: Place) -> Result<Option<Arc<[u8]>>> {
        Ok(self.read_encoded(place)?.and_then(|bytes| self.spec.form.decode(&bytes)))
    }

    fn work_out(&self, pending: &Pending) -> Result<Option<Arc<[u8]>>> {
        let base = match &pending.base {
            Base::Leaf(leaf) => Some(leaf.clone().into_tile(self.spec.width())),
            Base::Stored(place) => self.decode_at(*place)?,
            Base::Encoded(bytes) => self.spec.form.decode(bytes),
        };
        Ok(base.and_then(|bytes| with_runs(bytes, &pending.runs)))
    }

    /// A leaf's encoding. That of a stored one is taken as it is.
    pub(crate) fn encoded(&self, slot: &Slot, point: Point, effort: Effort) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        match (&slot.content, slot.content.bytes()) {
            (Content::Stored(place), _) => {
                let square = Square::around(point, self.spec.leaf_shift());
                return self.read_encoded(*place)?.ok_or_else(|| self.damaged(square));
            }
            (_, Some(bytes)) => self.spec.form.encode(bytes, effort, &mut out),
            (pending, _) => {
                self.spec.form.encode(&self.read_leaf(pending, point)?, effort, &mut out)
            }
        }
        Ok(out)
    }

    /// A stored leaf's bytes as they are in the file, or `None` if they are damaged.
    fn read_encoded(&self, place: Place) -> Result<Option<Vec<u8>>> {
        if !self.may_be_leaf(place) {
            return Ok(None);
        }
        self.backing().read_within(place, place.offset..place.end() + AFTER_LEAF)
    }

    /// Whether the bytes at `place`, on which `content` rests, pass their checksum and yet give no leaf.
    pub(crate) fn is_malformed(&self, content: &Content, place: Place) -> Result<bool> {
        let Some(stored) = self.backing().read(place)? else { return Ok(false) };
        Ok(match (self.spec.form.decode(&stored), content) {
            (Some(base), Content::Pending(pending)) => with_runs(base, &pending.runs).is_none(),
            (leaf, _) => leaf.is_none(),
        })
    }

    /// Whether a leaf of this plane can have the length of `place`.
    pub(crate) fn may_be_leaf(&self, place: Place) -> bool {
        fits(place, self.spec.form.max_len() + 1)
    }

    #[inline]
    pub(crate) fn backing(&self) -> &'a Backing {
        self.backing.expect("a tree with stored slots has a file")
    }

    #[cold]
    pub(crate) fn damaged(&self, square: Square) -> Error {
        let area = square.area();
        let damage = vec![Damage::Area { part: self.schema.describe(self.spec.id, area), area }];
        Error::Damaged { path: self.backing().file.name().into(), damage }
    }
}

/// A length that is out of range is damage, and no memory is taken for it.
fn fits(place: Place, max_len: usize) -> bool {
    (1..=max_len).contains(&(place.len as usize))
}

/// The places of a node and of its twin, unless their length is damage.
fn copies(stored: &StoredNode) -> impl DoubleEndedIterator<Item = Place> {
    stored.place.with_twin(stored.twin).filter(|&place| fits(place, MAX_NODE_LEN))
}

/// The tile once these runs, as in `Pending::runs`, have been written over it.
fn with_runs(mut bytes: Arc<[u8]>, runs: &[u8]) -> Option<Arc<[u8]>> {
    let (mut runs, tile) = (Reader(runs), Arc::make_mut(&mut bytes));
    while !runs.0.is_empty() {
        let (offset, run): (usize, _) = (runs.varint()?, runs.sized()?);
        tile.get_mut(offset..)?.get_mut(..run.len())?.copy_from_slice(run);
    }
    Some(bytes)
}
