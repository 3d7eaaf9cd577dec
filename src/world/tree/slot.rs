//! The parts of a tree.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::square::{FANOUT, STEP};
use crate::error::Result;
use crate::geometry::Point;
use crate::world::tile::overlay::{ByteTile, Overlay};
use crate::world::tile::{self, LEN, Leaf, SHIFT, SIDE, Width};

pub(crate) type Node = [Slot; FANOUT];

/// An edit asks at each level whether it alone has the node. This `Arc` has no weak count, so that takes a
/// plain read, where the standard one takes an atomic exchange.
pub(crate) type SharedNode = triomphe::Arc<Node>;

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    /// Nothing here has changed since this commit.
    pub(crate) commit: u64,
    pub(crate) content: Content,
}

// A tile of bytes must cost at most 2% more than its cells.
const _: () = assert!(size_of::<Slot>() <= 32);

#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// One value throughout, at any level.
    Uniform(u64),
    /// A leaf in memory. Other modules reach it only through the methods of `Content`.
    Bytes {
        bytes: Arc<[u8]>,
        touched: u32,
    },
    /// A tile of bytes in memory, which earlier commits share, and the edits that it has had since.
    Overlaid {
        tile: ByteTile,
        overlay: Overlay,
    },
    Node(SharedNode),
    /// A node of short strings in memory, with all below it, in the form that `pack` describes.
    Pack(Arc<[u8]>),
    /// A leaf in the file.
    Stored(Place),
    StoredNode(Arc<StoredNode>),
    /// A leaf as the log left it, which is worked out only when it is read.
    Pending(Arc<Pending>),
    /// A node of a past snapshot, which is worked out only when it is read.
    DerivedNode(Arc<dyn Derived>),
    /// Likewise a tile, or a string that is not empty.
    DerivedLeaf(Arc<dyn Derived>),
}

/// Works out the content of a slot, and keeps or caches it. Only the method for its kind of slot is called.
pub(crate) trait Derived: Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn node(&self) -> Result<&SharedNode>;

    fn leaf(&self) -> Result<Arc<[u8]>>;
}

/// Where some bytes are in the file, and their CRC-32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) offset: u64,
    pub(crate) len: u32,
    pub(crate) checksum: u32,
}

impl Place {
    /// The place of a slot whose own place is unknown, because the node above it could not be read.
    pub(crate) const DAMAGED: Self = Self { offset: 0, len: 0, checksum: 0 };

    pub(crate) fn end(self) -> u64 {
        self.offset + u64::from(self.len)
    }

    /// Whether these are the bytes that were stored here.
    pub(crate) fn holds(self, bytes: &[u8]) -> bool {
        crc32fast::hash(bytes) == self.checksum
    }

    /// Returns the one bit in which these bytes differ from those that were stored, if that is all.
    ///
    /// Any two strings of one length up to 11 KiB that have the same CRC-32 differ in at least four bits.
    /// So in a node or a pack, one flipped bit is always found, and two are never taken for one.
    pub(crate) fn flipped_bit(self, bytes: &[u8]) -> Option<usize> {
        const POLYNOMIAL: u32 = 0xEDB8_8320;
        // A flip changes the checksum by an amount that depends only on how far it is from the end.
        let (wanted, mut change) = (crc32fast::hash(bytes) ^ self.checksum, 1_u32);
        (0..8 * bytes.len()).rev().find(|_| {
            change = change >> 1 ^ ((change & 1) * POLYNOMIAL);
            change == wanted
        })
    }

    /// The place of each copy of these bytes, given the offset of their twin if they have one.
    pub(crate) fn with_twin(self, twin: Option<u64>) -> impl DoubleEndedIterator<Item = Self> {
        [self].into_iter().chain(twin.map(|offset| Self { offset, ..self }))
    }
}

#[derive(Debug)]
pub(crate) struct StoredNode {
    pub(crate) place: Place,
    /// The offset of a second copy of the node, on other pages.
    pub(crate) twin: Option<u64>,
    /// The bytes in the file of the node, its twin and all below it.
    pub(crate) total_len: u64,
    /// The node once it has been read, if the cache had room to leave it here.
    pub(crate) pinned: OnceLock<Pinned>,
    /// A busy node of tiles again, with the tiles in memory. It is only for reading, since an edit that
    /// copied it would take them for unsaved.
    pub(crate) loaded: OnceLock<Pinned>,
    /// How many reads have passed through it to the cache.
    pub(crate) reads: AtomicUsize,
}

/// A node that stays in its parent's slot, so that a descent needs no look-up to pass it.
#[derive(Debug)]
pub(crate) struct Pinned {
    pub(crate) node: SharedNode,
    /// The bytes that it has taken from the cache's `room` for pinned nodes, and gives back when dropped.
    pub(super) cost: usize,
    pub(super) room: Arc<AtomicUsize>,
}

impl Drop for Pinned {
    fn drop(&mut self) {
        self.room.fetch_add(self.cost, Relaxed);
    }
}

impl StoredNode {
    /// The children of this node of this shift, if going on through them needs no look-up in the cache.
    #[inline]
    pub(crate) fn node_in_memory(&self, shift: u8) -> Option<&SharedNode> {
        let pinned = if shift == SHIFT + STEP { &self.loaded } else { &self.pinned };
        Some(&pinned.get()?.node)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Pending {
    pub(crate) base: Base,
    /// Runs to write over the base, in order: each a varint offset, a varint length and the bytes.
    pub(crate) runs: Vec<u8>,
}

/// What a pending leaf's runs are written over.
#[derive(Clone, Debug)]
pub(crate) enum Base {
    Leaf(Leaf),
    Stored(Place),
    Encoded(Arc<[u8]>),
}

impl Slot {
    pub(crate) fn uniform(value: u64, commit: u64) -> Self {
        Self { commit, content: Content::Uniform(value) }
    }

    /// A node of slots that all hold `value`.
    pub(crate) fn split(value: u64, commit: u64) -> SharedNode {
        SharedNode::new(std::array::from_fn(|_| Self::uniform(value, commit)))
    }

    /// Reads the reference count of each tile in memory. Cloning a slot waits for its count to arrive,
    /// and these reads, unlike clones, overlap.
    #[inline]
    pub(crate) fn prefetch<'a>(slots: impl Iterator<Item = &'a Self>) {
        let count = |slot: &Self| match &slot.content {
            Content::Bytes { bytes, .. } => Arc::strong_count(bytes),
            Content::Overlaid { tile, .. } => Arc::strong_count(tile),
            _ => 0,
        };
        std::hint::black_box(slots.map(count).sum::<usize>());
    }

    /// One value in place of a node whose slots all hold it.
    pub(crate) fn merged(node: &Node) -> Option<u64> {
        let first = node[0].content.uniform()?;
        node.iter().all(|slot| slot.content.uniform() == Some(first)).then_some(first)
    }
}

impl Content {
    /// A leaf that may differ anywhere from the one before it.
    pub(crate) fn new(leaf: Leaf) -> Self {
        Self::edited(leaf, u32::MAX)
    }

    /// A leaf that differs from the last commit's only in the [`touched`](Self::touched) rows.
    pub(crate) fn edited(leaf: Leaf, touched: u32) -> Self {
        match leaf {
            Leaf::Uniform(value) => Self::Uniform(value),
            Leaf::Bytes(bytes) => Self::Bytes { bytes, touched },
        }
    }

    /// Returns the bytes of a leaf that is in memory, unless edits lie over them.
    #[inline]
    pub(crate) fn bytes(&self) -> Option<&Arc<[u8]>> {
        if let Self::Bytes { bytes, .. } = self { Some(bytes) } else { None }
    }

    /// Returns the bytes under a leaf that is in memory, and the edits that lie over them.
    #[inline]
    pub(crate) fn overlaid(&self) -> Option<(&[u8], &Overlay)> {
        match self {
            Self::Bytes { bytes, .. } => Some((bytes, &Overlay::EMPTY)),
            Self::Overlaid { tile, overlay } => Some((&tile[..], overlay)),
            _ => None,
        }
    }

    /// Returns the value at `point`, if this is a tile in memory.
    #[inline(always)]
    pub(crate) fn value_in_memory(&self, width: Width, point: Point) -> Option<u64> {
        let index = tile::index(point);
        match self {
            Self::Bytes { bytes, .. } if width == Width::BYTE => Some(bytes[index].into()),
            Self::Bytes { bytes, .. } => Some(width.get(bytes, index)),
            Self::Overlaid { tile, overlay } => {
                Some(overlay.get(index).unwrap_or(tile[index]).into())
            }
            _ => None,
        }
    }

    /// Takes a leaf that is in memory without touching its reference count, or gives the content back.
    #[inline]
    pub(crate) fn into_leaf(self) -> Result<Leaf, Self> {
        if let Self::Bytes { bytes, .. } = self { Ok(Leaf::Bytes(bytes)) } else { Err(self) }
    }

    /// Returns the bytes of a leaf that is in memory, so that these `rows` can be changed.
    #[inline]
    pub(crate) fn bytes_mut(&mut self, rows: u32) -> Option<&mut [u8]> {
        let Self::Bytes { bytes, touched } = self else { return None };
        *touched |= rows;
        Some(Arc::make_mut(bytes))
    }

    /// Bit i is set if the slot's commit may have changed row 2i or 2i + 1 of the tile. The log
    /// compares only those rows.
    #[inline]
    pub(crate) fn touched(&self) -> u32 {
        match self {
            Self::Bytes { touched, .. } => *touched,
            Self::Overlaid { overlay, .. } => {
                overlay.edits().fold(0, |rows, (index, _)| rows | 1 << (index / (2 * SIDE)))
            }
            _ => u32::MAX,
        }
    }

    pub(crate) fn stored_node(place: Place, twin: Option<u64>, total_len: u64) -> Self {
        Self::StoredNode(Arc::new(StoredNode {
            place,
            twin,
            total_len,
            pinned: OnceLock::new(),
            loaded: OnceLock::new(),
            reads: 0.into(),
        }))
    }

    /// Stands for a slot whose parent could not be read, so that reading it stays an error.
    pub(crate) fn damaged(is_leaf: bool) -> Self {
        if is_leaf {
            Self::Stored(Place::DAMAGED)
        } else {
            Self::stored_node(Place::DAMAGED, None, 0)
        }
    }

    #[inline]
    pub(crate) fn uniform(&self) -> Option<u64> {
        match self {
            Self::Uniform(value) => Some(*value),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn is_node(&self) -> bool {
        matches!(self, Self::Node(_) | Self::Pack(_) | Self::StoredNode(_) | Self::DerivedNode(_))
    }

    /// Whether it has no slots below it, and needs nothing from a file.
    pub(crate) fn is_self_contained(&self) -> bool {
        matches!(
            self,
            Self::Uniform(_) | Self::Bytes { .. } | Self::Overlaid { .. } | Self::Pack(_)
        )
    }

    /// The memory that it holds, not counting what is below it.
    #[inline]
    pub(crate) fn memory(&self) -> usize {
        /// A reference count, and the allocator's own record.
        const OVERHEAD: usize = 32;
        match self {
            Self::Uniform(_) | Self::Stored(_) | Self::StoredNode(_) => 0,
            Self::DerivedNode(_) | Self::DerivedLeaf(_) => 0,
            Self::Bytes { bytes, .. } | Self::Pack(bytes) => OVERHEAD + bytes.len(),
            Self::Overlaid { .. } => OVERHEAD + LEN,
            Self::Node(_) => OVERHEAD + size_of::<Node>(),
            Self::Pending(pending) => {
                let base = match &pending.base {
                    Base::Leaf(Leaf::Bytes(bytes)) | Base::Encoded(bytes) => bytes.len(),
                    _ => 0,
                };
                OVERHEAD + size_of::<Pending>() + pending.runs.len() + base
            }
        }
    }

    /// The memory that it and all below it hold, outside the cache.
    pub(crate) fn total_memory(&self) -> usize {
        match self {
            Self::Node(node) => {
                self.memory() + node.iter().map(|slot| slot.content.total_memory()).sum::<usize>()
            }
            _ => self.memory(),
        }
    }

    /// How much work it is to read or write it and all below it, in about bytes.
    pub(crate) fn weight(&self) -> u64 {
        self.stored_len() + self.total_memory() as u64
    }

    /// The bytes in the file of it and all below it.
    pub(crate) fn stored_len(&self) -> u64 {
        match self {
            Self::Node(node) => node.iter().map(|slot| slot.content.stored_len()).sum(),
            Self::Stored(place) => place.len.into(),
            Self::StoredNode(node) => node.total_len,
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_flipped_bit_in_a_pack_is_found_and_two_are_not() {
        let stored = Vec::from_iter((0..4096_u32).map(|i| (i * i / 7) as u8));
        let place = Place { offset: 0, len: 4096, checksum: crc32fast::hash(&stored) };
        for bit in (0..8 * 4096).step_by(217) {
            let mut bytes = stored.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(place.flipped_bit(&bytes), Some(bit));
            bytes[4095] ^= 2;
            assert_eq!(place.flipped_bit(&bytes), None);
        }
    }
}
