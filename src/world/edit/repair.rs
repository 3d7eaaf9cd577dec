//! Overwriting damage, so that what is left can be read and backed up.

use super::Transaction;
use crate::encoding::shape::Shape;
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::grid::brick_layer::{BrickLayer, Cut};
use crate::world::schema::Schema;
use crate::world::selection::Selection;
use crate::world::tile::filter::Filter;
use crate::world::tile::{self, Leaf};
use crate::world::tree::plane::{BLOCK_DATA, BRICKS, METADATA};
use crate::world::tree::slot::Content;
use crate::world::tree::square::{EVERYWHERE, Square};
use crate::world::view::View;
use crate::world::view::edges::{Half, rims};

impl Transaction<'_> {
    /// Makes all that is selected readable, so that it can be restored from `earlier`. It fails, half
    /// done, if the selection has only a part of a damaged tile.
    pub(crate) fn drop_damage(&mut self, selection: &Selection, earlier: &View) -> Result<()> {
        if self.backing.is_none() {
            return Ok(());
        }
        let area = selection.area.unwrap_or(EVERYWHERE);
        for (plane, half) in selection.planes(self).collect::<Vec<_>>() {
            for damaged in self.tree(plane).damaged_in(area)? {
                let mut tree = self.tree_mut(plane);
                tree.fill(damaged.clip(area), tree.plane.spec.blank)?;
                if plane == BRICKS {
                    self.copy_blocks(damaged.clip(area), earlier)?;
                }
            }
            for (rim, _) in rims(plane, half, area).filter(|_| selection.area.is_some()) {
                if let Some(&left) = self.drop_damage_in_rim(plane, rim)?.first() {
                    return Err(self.tree(plane).loader.damaged(left));
                }
            }
        }
        if let Some(area) = selection.area.filter(|_| selection.block_data) {
            for block in self.brick_layer().cut_blocks(area, Cut::LeaveOut)? {
                if !self.tree(BLOCK_DATA).damaged_in(block.block.origin.into())?.is_empty() {
                    self.put_string(BLOCK_DATA, block.block.origin, None)?;
                }
            }
        }
        let damaged = if selection.metadata.has_none() {
            Vec::new()
        } else {
            self.tree(METADATA).damaged_in(EVERYWHERE)?
        };
        for (name, &number) in &self.schema.clone().metadata {
            let point = Schema::metadata_point(number);
            if selection.metadata.has(name) && damaged.iter().any(|square| square.contains(point)) {
                self.put_metadata(name, None)?;
            }
        }
        Ok(())
    }

    /// Returns the damaged squares along `rim`, a column or row of cells that own an area's edges.
    ///
    /// A square that lies outside the bounds holds nothing but edges. If `rim` has all of those, the square
    /// is made blank and not returned, since no other edit could overwrite it.
    pub(super) fn drop_damage_in_rim(&mut self, plane: usize, rim: Area) -> Result<Vec<Square>> {
        let (bounds, mut left) = (self.writable(), Vec::new());
        for damaged in self.tree(plane).damaged_in(rim)? {
            let used = Half::BOTH.map(|half| damaged.clip(half.owners_in(bounds)));
            if used.iter().all(|&used| used.is_empty() || rim.covers(used)) {
                let mut tree = self.tree_mut(plane);
                tree.fill(damaged.area(), tree.plane.spec.blank)?;
            } else {
                left.push(damaged);
            }
        }
        Ok(left)
    }

    /// Gives `area`, whose bricks were lost, the bricks and block data that it has in `earlier`. Unlike
    /// placing whole blocks, that joins them to their cells outside the area.
    fn copy_blocks(&mut self, area: Area, earlier: &View) -> Result<()> {
        self.tree_mut(BLOCK_DATA).fill(area, 0)?;
        // The bounds may have shrunk since, and no search for remnants looks outside them.
        let area = area.intersection(self.writable());
        for point in earlier.tree(BRICKS).find(area, Filter::OtherThan(0)) {
            let point = point?;
            self.set_brick(point, earlier.tree(BRICKS).value(point)? as u8)?;
        }
        for found in earlier.tree(BLOCK_DATA).strings(area) {
            let (point, data) = found?;
            self.put_string(BLOCK_DATA, point, Some(data))?;
        }
        self.remove_remnants(area)
    }

    /// Removes what is left of the blocks that reached out of `overwritten`, which could not be read. A
    /// remnant that is a whole block of a smaller shape stays, and so does one that reaches other damage.
    pub(super) fn remove_remnants(&mut self, overwritten: Area) -> Result<()> {
        let around = overwritten.grown(Shape::MAX_SIDE).intersection(self.writable());
        loop {
            let (bricks, mut remnants) = (self.brick_layer(), Vec::new());
            for point in self.tree(BRICKS).find(around, Filter::OtherThan(0)) {
                let Some(point) = unless_damaged(point)? else { continue };
                match unless_damaged(bricks.checked_footprint(point)) {
                    Err(Error::BrokenBlockAt { .. }) => remnants.push(point),
                    other => other.map(drop)?,
                }
            }
            if remnants.is_empty() {
                return Ok(());
            }
            for point in remnants {
                self.set_brick(point, 0)?;
                self.put_string(BLOCK_DATA, point, None)?;
            }
        }
    }

    /// Blanks the places in the metadata's plane that are damaged and belong to no name. Setting a name
    /// repairs only its own place, and a damaged node has many.
    pub(super) fn drop_unnamed_metadata(&mut self) -> Result<()> {
        if self.backing.is_none() || self.planes[METADATA].root.commit == self.meter.commit {
            return Ok(());
        }
        let is_named = self.schema.metadata_numbers();
        let (tree, mut unnamed) = (self.tree(METADATA), Vec::new());
        let all = tree.plane.square().clip(tile::around((0, 0).into()));
        let is_sound = tree.walk(all).all(|found| {
            found.is_ok_and(|(piece, slot)| {
                slot.content.uniform().is_some() || is_named[tile::index(piece.top_left())]
            })
        });
        for point in all.positions().filter(|&point| !is_sound && !is_named[tile::index(point)]) {
            if unless_damaged(tree.leaf(point))?.is_none() {
                unnamed.push(point);
            }
        }
        let blank = || Content::new(Leaf::Uniform(0));
        self.atomically(|tx| {
            unnamed.into_iter().try_for_each(|point| tx.tree_mut(METADATA).put(point, blank()))
        })
    }
}

fn unless_damaged<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Damaged { .. }) => Ok(None),
        result => result.map(Some),
    }
}
