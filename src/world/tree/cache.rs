//! The bounded cache of leaves and nodes that were read from a file.
//!
//! A look-up in it costs several cache misses. So a part of the budget goes to nodes that are *pinned*
//! in their parents' slots, and to the tiles of the busiest of them. Those stay until a checkpoint or a
//! compaction replaces the node.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::DefaultHashBuilder;
use quick_cache::sync::DefaultLifecycle;
use quick_cache::{OptionsBuilder, Weighter};

use super::slot::{Node, Pinned, SharedNode};
use crate::error::Result;
use crate::geometry::Point;

/// What an entry takes besides its bytes.
const OVERHEAD: usize = 160;
/// A node's stored children take memory of their own. Few nodes have any, so this is a fair mean.
const NODE_COST: usize = 2 * size_of::<Node>();

/// A node that was stored as a pack also holds its strings.
fn cost_of(node: &Node) -> usize {
    NODE_COST + node.iter().map(|slot| slot.content.memory()).sum::<usize>()
}

/// Names a leaf by where it is in the world, and not in a file, so that it outlives checkpoints and
/// compactions. Together with a commit it names one content, but only within one history of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LeafName {
    pub(crate) plane: u64,
    pub(crate) corner: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    /// The newest version of a leaf that has been cached. A newer one takes its place, so that a leaf
    /// which keeps changing does not fill the cache with versions that nobody reads.
    Newest(LeafName),
    /// An earlier version, which an old snapshot has read since.
    Older(LeafName, u64),
    /// A node or a sheet of history is full of offsets, so it belongs to one file.
    Node { file: u64, offset: u64 },
}

#[derive(Clone)]
enum Entry {
    Leaf { commit: u64, bytes: Arc<[u8]> },
    Node(SharedNode),
    Sheet { sheet: Arc<dyn Any + Send + Sync>, memory: usize },
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<Key, Entry> for ByMemory {
    fn weight(&self, _: &Key, entry: &Entry) -> u64 {
        match entry {
            Entry::Leaf { bytes, .. } => (OVERHEAD + bytes.len()) as u64,
            Entry::Node(node) => (OVERHEAD + cost_of(node)) as u64,
            Entry::Sheet { memory, .. } => (OVERHEAD + memory) as u64,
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

    /// The leaf as this commit left it.
    #[inline]
    pub(crate) fn leaf(&self, name: LeafName, commit: u64) -> Option<Arc<[u8]>> {
        let get = |key| match self.entries.try_get(&key).ok()?? {
            Entry::Leaf { commit: found, bytes } if found == commit => Some(bytes),
            _ => None,
        };
        get(Key::Newest(name)).or_else(|| get(Key::Older(name, commit)))
    }

    pub(crate) fn insert_leaf(&self, name: LeafName, commit: u64, bytes: Arc<[u8]>) {
        let key = match self.entries.try_peek(&Key::Newest(name)) {
            Ok(Some(Entry::Leaf { commit: newest, .. })) if newest > commit => {
                Key::Older(name, commit)
            }
            _ => Key::Newest(name),
        };
        drop(self.entries.try_insert(key, Entry::Leaf { commit, bytes }));
    }

    #[inline]
    pub(crate) fn node(&self, file: u64, offset: u64) -> Option<SharedNode> {
        match self.entries.try_get(&Key::Node { file, offset }).ok()?? {
            Entry::Node(node) => Some(node),
            _ => None,
        }
    }

    pub(crate) fn insert_node(&self, file: u64, offset: u64, node: SharedNode) {
        drop(self.entries.try_insert(Key::Node { file, offset }, Entry::Node(node)));
    }

    /// A sheet of history, whose type is known only to the module that reads it.
    pub(crate) fn sheet<T: Any + Send + Sync>(&self, file: u64, offset: u64) -> Option<Arc<T>> {
        match self.entries.try_get(&Key::Node { file, offset }).ok()?? {
            Entry::Sheet { sheet, .. } => sheet.downcast().ok(),
            _ => None,
        }
    }

    pub(crate) fn insert_sheet(
        &self,
        file: u64,
        offset: u64,
        sheet: Arc<dyn Any + Send + Sync>,
        memory: usize,
    ) {
        drop(self.entries.try_insert(Key::Node { file, offset }, Entry::Sheet { sheet, memory }));
    }

    pub(crate) fn pin(&self, node: &SharedNode) -> Option<Pinned> {
        self.pin_leaving(node.clone(), cost_of(node), 0)
    }

    /// Pins the node that `load` gives, which holds this many bytes of tiles, if there is room.
    pub(crate) fn pin_with_tiles(
        &self,
        bytes: usize,
        load: impl FnOnce() -> Result<SharedNode>,
    ) -> Result<Option<Pinned>> {
        let has_room = self.room_for_pins.load(Relaxed) >= self.kept_for_nodes + NODE_COST + bytes;
        let node = has_room.then(load).transpose()?;
        Ok(node.and_then(|node| self.pin_leaving(node, NODE_COST + bytes, self.kept_for_nodes)))
    }

    fn pin_leaving(&self, node: SharedNode, cost: usize, kept: usize) -> Option<Pinned> {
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
