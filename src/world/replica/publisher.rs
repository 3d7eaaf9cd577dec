//! Making updates by the cell, from the snapshots that replicas hold.

use std::collections::VecDeque;

use super::entries::SharedTiles;
use super::plan::Plan;
use super::update::Update;
use crate::error::Result;
use crate::world::selection::Selection;
use crate::world::version::Version;
use crate::world::view::Snapshot;

const DEFAULT_KEPT: usize = 16;

/// Makes small updates for clients that keep up, by holding on to the last few snapshots.
///
/// A client whose commit is among them gets only the cells that changed, and the schema only if that did.
/// Such an update fits exactly the version that it was made for, and is otherwise an
/// [`UpdateGap`](crate::Error::UpdateGap). Any other client gets what
/// [`update_within`](Snapshot::update_within) would give. Several threads may make updates at once.
///
/// ```
/// use bytegrid::world::{Publisher, Selection};
/// use bytegrid::{Area, Terrain, World};
///
/// let (mut world, mut client) = (World::new(), World::new());
/// let mut publisher = Publisher::new(world.snapshot());
/// let viewport = Selection::area(Area::new((0, 0), (80, 45)));
/// for x in 0..3 {
///     let mut tx = world.begin()?;
///     tx.set_terrain((x, 9), Terrain::Lava)?;
///     tx.commit()?;
///     publisher.publish(world.snapshot());
///
///     let update = publisher.update(client.replica_version(), &viewport)?;
///     assert!(update.as_bytes().len() < 100);
///     client.apply_update(&update)?;
/// }
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Debug)]
pub struct Publisher {
    /// Newest first, each with the work that the updates from it to the newest share.
    snapshots: VecDeque<(Snapshot, SharedTiles)>,
    kept: usize,
}

impl Publisher {
    /// A publisher whose updates lead to `snapshot`.
    pub fn new(snapshot: Snapshot) -> Self {
        Self { snapshots: [(snapshot, SharedTiles::default())].into(), kept: DEFAULT_KEPT }
    }

    /// Sets how many earlier snapshots it holds on to: 16 unless it is changed. Each keeps the tiles that
    /// later commits replaced in memory.
    #[must_use]
    pub fn keeping(mut self, count: usize) -> Self {
        self.kept = count;
        self.snapshots.truncate(count.saturating_add(1));
        self
    }

    /// Makes `snapshot` the one that updates lead to, unless a later commit of the same world has been
    /// published. So threads that have waited for their commits to be durable may publish them in any order.
    /// Commit 0 is always taken, since it may be the start of a world that replaces this one.
    pub fn publish(&mut self, snapshot: Snapshot) {
        let latest = self.latest();
        if (1..latest.commit).contains(&snapshot.commit)
            && latest.lineage.includes(latest.commit, snapshot.version())
        {
            return;
        }
        self.snapshots.retain(|(kept, _)| kept.version() != snapshot.version());
        self.snapshots.truncate(self.kept);
        self.snapshots.iter_mut().for_each(|(_, shared)| *shared = SharedTiles::default());
        self.snapshots.push_front((snapshot, SharedTiles::default()));
    }

    /// The snapshot that updates lead to.
    pub fn latest(&self) -> &Snapshot {
        &self.snapshots[0].0
    }

    /// The update that brings a replica from `version` to exactly `selection` of the latest snapshot.
    ///
    /// # Errors
    ///
    /// [`Error::Diverged`](crate::Error::Diverged) if `version` is not in that snapshot's history.
    pub fn update(&self, version: Version, selection: &Selection) -> Result<Update> {
        let is_held = |kept: &Snapshot| {
            kept.commit == version.commit && kept.lineage.includes(kept.commit, version)
        };
        let old = self.snapshots.iter().find(|(kept, _)| is_held(kept));
        let old = old.map(|(snapshot, shared)| (&**snapshot, shared));
        Plan { new: self.latest(), old, selection }.update_within(version)
    }
}
