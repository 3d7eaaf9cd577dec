//! The bounded cache of leaves and nodes that were read from a file.
//!
//! A look-up in it costs several cache misses. So a part of the budget goes to nodes that are *pinned*
//! in their parents' slots, and to the tiles of the busiest of them. Those stay until a checkpoint or a
//! compaction replaces the node.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::DefaultHashBuilder;
use quick_cache::sync::DefaultLifecycle;
use quick_cache::{OptionsBuilder, Weighter};

use super::slot::Node;
use crate::geometry::Point;

/// What an entry takes besides its bytes.
const OVERHEAD: usize = 160;
/// A node's stored children take memory of their own. Few nodes have any, so this is a fair mean.
const NODE_COST: usize = 2 * size_of::<Node>();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// It names no place in a file, so it outlives checkpoints and compactions. It holds only within
    /// one history of a world.
    Leaf { plane: u64, corner: Point, commit: u64 },
    /// A node is full of offsets, so it belongs to one file.
    Node { file: u64, offset: u64 },
}

#[derive(Clone)]
pub(crate) enum Entry {
    Leaf(Arc<[u8]>),
    Node(Arc<Node>),
}

#[derive(Clone)]
pub(crate) struct ByMemory;

impl Weighter<Key, Entry> for ByMemory {
    fn weight(&self, _: &Key, entry: &Entry) -> u64 {
        match entry {
            Entry::Leaf(bytes) => (OVERHEAD + bytes.len()) as u64,
            Entry::Node(_) => (OVERHEAD + NODE_COST) as u64,
        }
    }
}

/// It never waits for a lock: a busy entry is a miss. So a forked child can read, though a thread of
/// its parent held a lock at the fork and will never let go.
pub(crate) struct Cache {
    entries: quick_cache::sync::Cache<Key, Entry, ByMemory, DefaultHashBuilder>,
    /// How many more bytes may be pinned.
    room_for_pins: Arc<AtomicUsize>,
    /// The part of that which tiles leave for nodes.
    kept_for_nodes: usize,
}

// A panic leaves whole entries only.
impl std::panic::UnwindSafe for Cache {}
impl std::panic::RefUnwindSafe for Cache {}

impl Cache {
    pub(crate) fn new(budget: usize) -> Self {
        let (for_pins, for_entries) = (budget / 8 * 3, budget / 8 * 5);
        let options = OptionsBuilder::new()
            .weight_capacity(for_entries as u64)
            .estimated_items_capacity((for_entries / 4096).clamp(1, 1 << 16))
            .build()
            .expect("both capacities are given");
        let entries = quick_cache::sync::Cache::with_options(
            options,
            ByMemory,
            DefaultHashBuilder::default(),
            DefaultLifecycle::default(),
        );
        Self { entries, room_for_pins: Arc::new(for_pins.into()), kept_for_nodes: budget / 16 }
    }

    #[inline]
    pub(crate) fn get(&self, key: &Key) -> Option<Entry> {
        self.entries.try_get(key).ok()?
    }

    pub(crate) fn insert(&self, key: Key, entry: Entry) {
        drop(self.entries.try_insert(key, entry));
    }

    pub(crate) fn pin(&self, node: &Arc<Node>) -> Option<Pinned> {
        self.pin_leaving(node.clone(), NODE_COST, 0)
    }

    /// Pins the node that `load` gives, which holds this many bytes of tiles, if there is room.
    pub(crate) fn pin_with_tiles(
        &self,
        bytes: usize,
        load: impl FnOnce() -> Option<Arc<Node>>,
    ) -> Option<Pinned> {
        let has_room = self.room_for_pins.load(Relaxed) >= self.kept_for_nodes + NODE_COST + bytes;
        self.pin_leaving(has_room.then(load)??, NODE_COST + bytes, self.kept_for_nodes)
    }

    fn pin_leaving(&self, node: Arc<Node>, cost: usize, kept: usize) -> Option<Pinned> {
        let take = |room: usize| room.checked_sub(cost).filter(|&left| left >= kept);
        self.room_for_pins.fetch_update(Relaxed, Relaxed, take).ok()?;
        Some(Pinned { node, cost, room: self.room_for_pins.clone() })
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cache").field("bytes", &self.entries.weight()).finish_non_exhaustive()
    }
}

/// A node that stays in its parent's slot, so that a descent needs no look-up to pass it.
#[derive(Debug)]
pub(crate) struct Pinned {
    pub(crate) node: Arc<Node>,
    cost: usize,
    room: Arc<AtomicUsize>,
}

impl Drop for Pinned {
    fn drop(&mut self) {
        self.room.fetch_add(self.cost, Relaxed);
    }
}
