//! Checking changes against a world, and making them.

use std::collections::BTreeMap;

use super::blocks::Placed;
use super::piece::Grain;
use super::{Changes, Pair};
use crate::catalog::{Catalog, IdSet};
use crate::encoding::link::BlockId;
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::world::edit::Transaction;
use crate::world::tree::plane::{BLOCK_DATA, CELL_DATA, CELLS};

impl Transaction<'_> {
    /// Makes the changes, if all that they change is as they expect. Otherwise the error is
    /// [`Error::ChangeConflict`], and names the first place that is not.
    ///
    /// A layer is found by its identity, or else by its name. A block must be just as it was, with the
    /// same shape, kind and data. After a [migration](Self::migrate_catalog), kinds are found by name.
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

    fn apply_to_blocks(&mut self, changes: &Changes) -> Result<()> {
        let ([going, coming], [old_kinds, new_kinds]) = (&changes.blocks, &changes.kinds);
        let ids = ids_in(self.catalog(), going, old_kinds)?;
        for block in going {
            let (origin, conflict) =
                (block.origin(), || format!("the block at cell {}", block.origin()));
            let found = self.footprint(origin)?.filter(|found| {
                (found.block.origin, found.block.id, &found.shape)
                    == (origin, ids[&block.id], &block.shape)
            });
            let found = found.ok_or_else(|| Error::ChangeConflict { place: conflict() })?;
            expect(self.string(BLOCK_DATA, origin)? == block.data, || {
                format!("the data of {}", conflict())
            })?;
            self.erase_block(&found)?;
        }
        if let Some(catalogs) = &changes.catalogs {
            self.set_catalog(changed_catalog(self.catalog(), catalogs)?)?;
        }
        let ids = ids_in(self.catalog(), coming, new_kinds)?;
        coming.iter().try_for_each(|block| {
            match self.put_block(block.top_left, ids[&block.id], &block.shape, block.data.clone()) {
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

/// What the id of each block, whose kind is in `kinds`, is in `catalog`.
fn ids_in(
    catalog: &Catalog,
    blocks: &[Placed],
    kinds: &Catalog,
) -> Result<BTreeMap<BlockId, BlockId>> {
    let used: IdSet = blocks.iter().map(|block| block.id).collect();
    let missing = |id| Error::ChangeConflict {
        place: kinds.get(id).map_or_else(|| kind(id), |kind| format!("the kind {:?}", kind.name)),
    };
    used.iter().map(|id| Ok((id, kinds.id_in(catalog, id).ok_or_else(|| missing(id))?))).collect()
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

pub(super) fn expect(holds: bool, place: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::ChangeConflict { place: place() }) }
}
