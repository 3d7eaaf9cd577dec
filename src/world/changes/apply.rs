//! Checking changes against a world, and making them.

use std::collections::BTreeMap;

use super::piece::Grain;
use super::{Changes, LayerChange, Pair};
use crate::catalog::Catalog;
use crate::encoding::link::BlockId;
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::world::edit::{Transaction, insert_layer};
use crate::world::tree::plane::{BLOCK_DATA, CELL_DATA, CELLS};
use crate::world::tree::square::EVERYWHERE;

impl Transaction<'_> {
    /// Makes the changes, if all that they change is as they expect. Otherwise the error is
    /// [`Error::ChangeConflict`], and names the first place that is not.
    ///
    /// A layer is found by its identity, or else by its name. A block must be just as it was, with the
    /// same shape, id and data.
    pub fn apply(&mut self, changes: &Changes) -> Result<()> {
        self.atomically(|tx| {
            // The new bounds may be wider or narrower, so there are none until all is written.
            let bounds = match changes.bounds {
                Some([old, new]) => {
                    expect(tx.bounds() == old, || "the bounds".into()).map(|()| new)?
                }
                None => tx.bounds(),
            };
            if changes.bounds.is_some() {
                tx.set_bounds(None)?;
            }
            for (flag, [old, new]) in &changes.flag_names {
                expect(tx.flag_name(*flag) == old, || format!("the name of flag {}", *flag as u8))?;
                tx.set_flag_name(*flag, new)?;
            }
            // Names that go make room for those that come.
            let (going, others): (Vec<_>, Vec<_>) =
                changes.metadata.iter().partition(|(_, [_, new])| new.is_none());
            for (name, [old, new]) in going.into_iter().chain(others) {
                expect(tx.metadata(name)? == *old, || format!("the metadata {name:?}"))?;
                tx.put_metadata(name, new.clone())?;
            }
            changes
                .cells
                .iter()
                .try_for_each(|piece| piece.apply(tx.tree_mut(CELLS), Grain::Bit, "cell"))?;
            for (point, [old, new]) in &changes.data {
                expect(tx.data(point)? == *old, || format!("the data on cell {point}"))?;
                tx.put_string(CELL_DATA, *point, new.clone())?;
            }
            tx.apply_to_layers(changes)?;
            tx.apply_to_blocks(changes)?;
            tx.set_bounds(bounds)?;
            changes
                .areas_written()
                .filter(|&area| !tx.writable().covers(area))
                .try_for_each(|area| tx.check_inside(area, tx.writable()))
        })
    }

    fn apply_to_layers(&mut self, changes: &Changes) -> Result<()> {
        let mut targets = Vec::new();
        for change in &changes.layers {
            let (info, is_in_both) = (change.info(), change.layer.iter().all(Option::is_some));
            let is_added = change.layer[0].is_none() && !changes.is_cropped;
            match self.schema.counterpart(info).filter(|ours| ours.is_like(info) && !is_added) {
                Some(ours) => targets.push((change, ours.id)),
                None => expect(is_added || (changes.is_cropped && !is_in_both), || {
                    format!("layer {:?}", info.name)
                })?,
            }
        }
        targets.iter().try_for_each(|&(change, id)| self.apply_to_layer(change, id))?;
        if changes.is_cropped {
            return Ok(());
        }

        // Every layer whose name goes or comes is taken out first, so that two can swap their names.
        let mut inserted = Vec::new();
        let mut schema = (*self.schema).clone();
        for (change, id) in targets {
            let names =
                change.layer.each_ref().map(|layer| layer.as_ref().map(|(_, info)| info.name()));
            let Some(position) = self
                .layers()
                .iter()
                .position(|ours| ours.id == id)
                .filter(|_| names[0] != names[1])
            else {
                continue;
            };
            let mut ours = self.layers()[position].clone();
            expect(Some(ours.name()) == names[0], || format!("the name of layer {:?}", ours.name))?;
            schema.layers.retain(|layer| layer.id != id);
            match &change.layer[1] {
                Some((position, new)) => {
                    ours.name.clone_from(&new.name);
                    inserted.push((*position, ours));
                }
                None => expect(self.is_blank(&ours)?, || {
                    format!("layer {:?}, which has gained values,", ours.name)
                })?,
            }
        }
        let added = || changes.layers.iter().filter(|change| change.layer[0].is_none());
        inserted.extend(added().filter_map(|change| change.layer[1].clone()));
        inserted.sort_by_key(|&(position, _)| position);
        for (position, info) in inserted {
            expect(schema.counterpart(&info).is_none(), || {
                format!("layer {:?}, which already exists,", info.name)
            })?;
            insert_layer(&mut schema, position, info)?;
        }
        self.edit_schema(|old| {
            *old = schema;
            Ok(())
        })?;
        added().try_for_each(|change| self.apply_to_layer(change, change.info().id))
    }

    fn apply_to_layer(&mut self, change: &LayerChange, id: u64) -> Result<()> {
        let (first, what) = (self.plane_index(id)?, format!("layer {:?} at", change.info().name));
        for (plane, pieces) in (first..).zip(&change.pieces) {
            pieces
                .iter()
                .try_for_each(|piece| piece.apply(self.tree_mut(plane), Grain::Value, &what))?;
        }
        Ok(())
    }

    fn is_blank(&self, layer: &crate::world::layer::LayerInfo) -> Result<bool> {
        let mut extent = Area::default();
        layer
            .plane_ids()
            .try_for_each(|id| self.tree(self.plane_index(id)?).extend(&mut extent, EVERYWHERE))?;
        Ok(extent.is_empty())
    }

    fn apply_to_blocks(&mut self, changes: &Changes) -> Result<()> {
        let [going, coming] = &changes.blocks;
        for block in going {
            let (origin, conflict) =
                (block.origin(), || format!("the block at cell {}", block.origin()));
            let found = self.footprint(origin)?.filter(|found| {
                (found.block.origin, found.block.id, &found.shape)
                    == (origin, block.id, &block.shape)
            });
            let found = found.ok_or_else(|| Error::ChangeConflict { place: conflict() })?;
            expect(self.string(BLOCK_DATA, origin)? == block.data, || {
                format!("the data of {}", conflict())
            })?;
            self.erase_block(&found)?;
        }
        match &changes.catalogs {
            Some([_, new]) if changes.is_cropped => {
                coming.iter().try_for_each(|block| {
                    expect(self.catalog().get(block.id) == new.get(block.id), || kind(block.id))
                })?;
            }
            Some(catalogs) => self.set_catalog(changed_catalog(self.catalog(), catalogs)?)?,
            None => {}
        }
        coming.iter().try_for_each(|block| {
            match self.put_block(block.top_left, block.id, &block.shape, block.data.clone()) {
                Err(Error::OccupiedAt { point }) => Err(Error::ChangeConflict {
                    place: format!("cell {point}, which holds another block,"),
                }),
                other => other.map(drop),
            }
        })
    }
}

impl Changes {
    /// Where values and data are written with no check of the bounds.
    fn areas_written(&self) -> impl Iterator<Item = Area> {
        let of_layers = self.layers.iter().flat_map(|change| change.pieces.iter().flatten());
        let pieces = self.cells.iter().chain(of_layers).map(|piece| piece.area);
        pieces.chain(self.data.iter().map(|&(point, _)| point.into()))
    }
}

/// `catalog`, with each kind that differs between the two changed likewise.
fn changed_catalog(catalog: &Catalog, [old, new]: &Pair<Catalog>) -> Result<Catalog> {
    let mut kinds = BTreeMap::new();
    for id in BlockId::all() {
        let is_changed = old.get(id) != new.get(id);
        expect(!is_changed || catalog.get(id) == old.get(id), || kind(id))?;
        kinds.extend(if is_changed { new } else { catalog }.get(id).map(|kind| (id, kind.clone())));
    }
    Catalog::from_kinds(kinds)
}

fn kind(id: BlockId) -> String {
    format!("the kind of block id {id}")
}

fn expect(holds: bool, place: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::ChangeConflict { place: place() }) }
}
