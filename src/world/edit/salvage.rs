//! Making a view readable throughout, by giving up on what is damaged.

use std::sync::Arc;

use super::Transaction;
use crate::encoding::shape::Shape;
use crate::error::{Damage, Error, Result};
use crate::geometry::Area;
use crate::grid::brick_layer::BrickLayer;
use crate::world::handle::World;
use crate::world::schema::Schema;
use crate::world::tile::filter::Filter;
use crate::world::tree::load::Loader;
use crate::world::tree::plane::{BLOCK_DATA, BRICKS, METADATA};
use crate::world::tree::slot::{Content, SharedNode, Slot};
use crate::world::tree::square::Square;
use crate::world::view::{Snapshot, View};

impl View {
    /// Returns an equal view, in which each node that has one flipped bit is put right.
    pub(crate) fn with_nodes_repaired(&self) -> Self {
        let mut view = self.duplicate();
        for (tree, plane) in self.trees().zip(&mut view.planes) {
            if let Some(node) = repaired(tree.loader, &plane.root, plane.square()) {
                plane.root.content = Content::Node(node);
            }
        }
        view
    }

    /// Returns a fork with no history, and a list of all that cannot be read. If there is any, the fork has one
    /// more commit, which makes that blank.
    pub(crate) fn salvaged(&self) -> Result<(World, Vec<Damage>)> {
        let mut world = Snapshot(Arc::new(Self { ledger: None, ..self.duplicate() })).fork();
        world.set_transaction_budget(usize::MAX);
        let (mut tx, mut lost_by_plane) = (world.begin()?, Vec::new());
        for (tree, plane) in self.trees().zip(&mut tx.view.planes) {
            let (mut lost, square, commit) = (Vec::new(), plane.square(), tx.meter.commit);
            if let Some(slot) = blanked(tree.loader, &plane.root, square, commit, &mut lost)? {
                (plane.root, tx.meter.has_changes) = (slot, true);
            }
            lost_by_plane.push(lost);
        }
        for area in &mut lost_by_plane[BRICKS] {
            *area = tx.remove_blocks_around(*area)?;
        }
        let is_lost = |number| {
            lost_by_plane[METADATA].iter().any(|area| area.contains(Schema::metadata_point(number)))
        };
        if !lost_by_plane[METADATA].is_empty() {
            tx.change_schema(|schema| schema.metadata.retain(|_, &mut number| !is_lost(number)))?;
        }
        tx.commit()?;

        let described = self.planes.iter().zip(lost_by_plane).flat_map(|(plane, areas)| {
            let describe =
                |area| Damage::Area { part: self.schema.describe(plane.spec.id, area), area };
            areas.into_iter().map(describe)
        });
        Ok((world, described.collect()))
    }
}

/// The node that is to replace the slot's, if it or any below it has been put right.
fn repaired(loader: Loader<'_>, slot: &Slot, square: Square) -> Option<SharedNode> {
    let (mut node, mut is_changed) = match &slot.content {
        Content::Node(node) => (node.clone(), false),
        Content::StoredNode(stored) => match loader.read_node(stored, slot.commit, square) {
            Ok(node) => (node, false),
            Err(_) => (loader.repaired_node(stored, slot.commit, square)?, true),
        },
        _ => return None,
    };
    for (i, child) in SharedNode::make_mut(&mut node).iter_mut().enumerate() {
        if let Some(below) = repaired(loader, child, square.child(i)) {
            (child.content, is_changed) = (Content::Node(below), true);
        }
    }
    is_changed.then_some(node)
}

/// The slot that `commit` puts in this one's place, if any of it is damaged. `lost` gets each blanked area.
fn blanked(
    loader: Loader<'_>,
    slot: &Slot,
    square: Square,
    commit: u64,
    lost: &mut Vec<Area>,
) -> Result<Option<Slot>> {
    let read = match &slot.content {
        Content::Node(node) => Ok(Some(node.clone())),
        Content::StoredNode(stored) => loader.read_node(stored, slot.commit, square).map(Some),
        content if content.is_self_contained() => Ok(None),
        leaf => loader.read_leaf(leaf, square.area().top_left()).map(|_| None),
    };
    let (mut node, mut is_changed) = match read {
        Ok(Some(node)) => (node, false),
        Err(Error::Damaged { .. }) => {
            lost.extend(Some(square.area()).filter(|area| !area.is_empty()));
            return Ok(Some(Slot::uniform(loader.spec.blank, commit)));
        }
        sound_leaf => return sound_leaf.map(|_| None),
    };
    for (i, child) in SharedNode::make_mut(&mut node).iter_mut().enumerate() {
        if let Some(slot) = blanked(loader, child, square.child(i), commit, lost)? {
            (*child, is_changed) = (slot, true);
        }
    }
    Ok(is_changed.then_some(Slot { commit, content: Content::Node(node) }))
}

impl Transaction<'_> {
    /// Removes each block that may have had a cell in `lost`, whose bricks are gone, since what is left of
    /// it could pass for a block of another shape. Returns an area that covers them all.
    fn remove_blocks_around(&mut self, lost: Area) -> Result<Area> {
        self.tree_mut(BLOCK_DATA).fill(lost, 0)?;
        let around = lost.grown(Shape::MAX_SIDE).intersection(self.writable());
        let found = self.tree(BRICKS).find(around, Filter::OtherThan(0));
        let bricks: Vec<_> = found.collect::<Result<_>>()?;
        // A block's cells hang together, so the rest of one touches `lost` or a cell whose link led there.
        let mut suspects = vec![lost.grown(1)];
        for &point in &bricks {
            match self.brick_layer().checked_footprint(point) {
                Err(Error::BrokenBlockAt { .. }) => suspects.push(Area::from(point).grown(1)),
                traced => traced.map(drop)?,
            }
        }
        self.remove_remnants(lost)?;
        let mut affected = lost;
        for point in
            bricks.into_iter().filter(|&point| suspects.iter().any(|area| area.contains(point)))
        {
            let block = match self.brick_layer().checked_footprint(point) {
                // It reaches another lost area, and goes when that is dealt with.
                Err(Error::BrokenBlockAt { .. }) => None,
                traced => traced?,
            };
            block.iter().try_for_each(|block| self.erase_block(block))?;
            affected = affected.union(block.map_or(point.into(), |block| block.bounds));
        }
        Ok(affected)
    }
}
