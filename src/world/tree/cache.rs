//! The bounded cache of leaves and nodes that were read from a file.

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
/// A node's stored children take memory of their own.
const NODE_COST: usize = 3 * size_of::<Node>();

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

pub(crate) struct Cache {
    pub(crate) entries: quick_cache::sync::Cache<Key, Entry, ByMemory, DefaultHashBuilder>,
    /// How many more nodes may be pinned.
    free_pins: Arc<AtomicUsize>,
}

// A panic leaves whole entries only.
impl std::panic::UnwindSafe for Cache {}
impl std::panic::RefUnwindSafe for Cache {}

impl Cache {
    /// An eighth of the budget goes to pinned nodes.
    pub(crate) fn new(budget: usize) -> Self {
        let (for_pins, for_entries) = (budget / 8, budget - budget / 8);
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
        Self { entries, free_pins: Arc::new(AtomicUsize::new(for_pins / NODE_COST)) }
    }

    pub(crate) fn pin(&self, node: &Arc<Node>) -> Option<Pinned> {
        self.free_pins.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(1)).ok()?;
        Some(Pinned { node: node.clone(), free_pins: self.free_pins.clone() })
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
    free_pins: Arc<AtomicUsize>,
}

impl Drop for Pinned {
    fn drop(&mut self) {
        self.free_pins.fetch_add(1, Relaxed);
    }
}
