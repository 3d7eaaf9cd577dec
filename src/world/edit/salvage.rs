//! Making a view readable throughout, by giving up on what is damaged.

use std::sync::Arc;

use super::Transaction;
use crate::encoding::shape::Shape;
use crate::error::{Damage, Error, Result};
use crate::geometry::Area;
use crate::grid::brick_layer::BrickLayer;
use crate::world::schema::Schema;
use crate::world::tile::filter::Filter;
use crate::world::tree::load::Loader;
use crate::world::tree::plane::{BLOCK_DATA, BRICKS, METADATA};
use crate::world::tree::slot::{Content, SharedNode, Slot};
use crate::world::tree::square::Square;
use crate::world::view::{Snapshot, View};

impl View {
    /// A view of the same commit in which all that cannot be read is blank, and a list of what that was.
    pub(crate) fn salvaged(&self) -> Result<(Self, Vec<Damage>)> {
        let (mut view, mut lost_by_plane) = (self.duplicate(), Vec::new());
        for (tree, plane) in self.trees().zip(&mut view.planes) {
            let mut lost = Vec::new();
            if let Some(content) = mended(tree.loader, &plane.root, plane.square(), &mut lost)? {
                plane.root.content = content;
            }
            lost_by_plane.push(lost);
        }

        let mut world = Snapshot(Arc::new(view)).fork();
        let mut tx = world.begin()?;
        // The repairs become a part of the last commit, so that the result keeps its number.
        (tx.meter.commit, tx.meter.budget) = (self.commit, usize::MAX);
        for area in &mut lost_by_plane[BRICKS] {
            *area = tx.remove_blocks_around(*area)?;
        }
        let is_lost = |number| {
            lost_by_plane[METADATA].iter().any(|area| area.contains(Schema::metadata_point(number)))
        };
        tx.edit_schema(|schema| {
            schema.metadata.retain(|_, &mut number| !is_lost(number));
            Ok(())
        })?;

        let described = self.planes.iter().zip(lost_by_plane).flat_map(|(plane, areas)| {
            let describe =
                |area| Damage::Area { part: self.schema.describe(plane.spec.id, area), area };
            areas.into_iter().map(describe)
        });
        Ok((tx.view, described.collect()))
    }
}

/// The content that is to replace the slot's, if any of it is damaged. `lost` gets each blanked area.
fn mended(
    loader: Loader<'_>,
    slot: &Slot,
    square: Square,
    lost: &mut Vec<Area>,
) -> Result<Option<Content>> {
    let (read, mut is_changed) = match &slot.content {
        Content::Node(node) => (Ok(Some(node.clone())), false),
        Content::StoredNode(stored) => match loader.read_node(stored, slot.commit, square) {
            Err(error) => {
                (loader.repaired_node(stored, slot.commit, square).map(Some).ok_or(error), true)
            }
            read => (read.map(Some), false),
        },
        content if content.is_self_contained() => (Ok(None), false),
        leaf => (loader.read_leaf(leaf, square.area().top_left()).map(|_| None), false),
    };
    let mut node = match read {
        Ok(Some(node)) => node,
        Err(Error::Damaged { .. }) => {
            lost.extend(Some(square.area()).filter(|area| !area.is_empty()));
            return Ok(Some(Content::Uniform(loader.spec.blank)));
        }
        sound_leaf => return sound_leaf.map(|_| None),
    };
    for (i, child) in SharedNode::make_mut(&mut node).iter_mut().enumerate() {
        if let Some(content) = mended(loader, child, square.child(i), lost)? {
            (child.content, is_changed) = (content, true);
        }
    }
    Ok(is_changed.then_some(Content::Node(node)))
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
