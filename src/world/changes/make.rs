//! Finding the changes between two views.

use std::collections::BTreeSet;

use super::blocks::{Gatherer, kinds_of};
use super::piece::Piece;
use super::{Changes, LayerChange, Pair};
use crate::catalog::IdSet;
use crate::encoding::cell::Flag;
use crate::encoding::link::BlockId;
use crate::error::Result;
use crate::geometry::Area;
use crate::grid::brick_layer::BrickLayer;
use crate::memory;
use crate::world::edit::Transaction;
use crate::world::layer::LayerInfo;
use crate::world::schema::Schema;
use crate::world::tile::{Leaf, Width};
use crate::world::tree::compare;
use crate::world::tree::plane::{BLOCK_DATA, BRICKS, CELL_DATA, CELLS, METADATA, Plane};
use crate::world::tree::square::EVERYWHERE;
use crate::world::tree::walk::Tree;
use crate::world::view::View;

impl Changes {
    /// The changes that turn `old` into `new`.
    ///
    /// Between two views of one world, or of its backups and forks, the time follows the difference.
    /// Worlds with no common history are compared in full, and their layers are matched by name.
    pub fn between(old: &View, new: &View) -> Result<Self> {
        let differ = Differ::new([old, new], EVERYWHERE);
        let mut changes = differ.on_the_ground()?;
        changes.bounds = unless_equal([old.bounds(), new.bounds()]);
        let names = |flag| {
            Some((flag, unless_equal([old, new].map(|view| view.flag_name(flag).to_owned()))?))
        };
        changes.flag_names = Flag::ALL.into_iter().filter_map(names).collect();
        for name in differ.changed_metadata()? {
            changes.metadata.extend(
                unless_equal([old.metadata(name)?, new.metadata(name)?])
                    .map(|pair| (name.to_owned(), pair)),
            );
        }
        Ok(changes)
    }
}

impl Transaction<'_> {
    /// What the transaction has changed so far. Keep it to undo the edits after they are committed.
    pub fn changes(&self) -> Result<Changes> {
        Changes::between(self.world, self)
    }
}

fn unless_equal<T: PartialEq>(pair: Pair<T>) -> Option<Pair<T>> {
    (pair[0] != pair[1]).then_some(pair)
}

pub(super) struct Differ<'a> {
    views: Pair<&'a View>,
    common_commit: u64,
    area: Area,
    /// Whether only names count: a layer that was made again is the same layer, and a block whose id has
    /// gone to another kind is another block.
    by_name: bool,
}

impl<'a> Differ<'a> {
    /// Looks for differences only in `area`, which is whole tiles.
    pub(super) fn new(views: Pair<&'a View>, area: Area) -> Self {
        Self { views, common_commit: views[0].common_commit(views[1]), area, by_name: false }
    }

    pub(super) fn by_name(self) -> Self {
        Self { by_name: true, ..self }
    }

    /// All the changes but those to the bounds, flag names and metadata.
    pub(super) fn on_the_ground(&self) -> Result<Changes> {
        let mut changes = Changes { cells: self.pieces(self.trees(CELLS))?, ..Changes::default() };
        changes.catalogs =
            unless_equal(self.views.map(View::catalog)).map(|pair| pair.map(Clone::clone));
        for layer in self.matched_layers() {
            let change = self.layer_change(layer)?;
            if change.alters_the_table() || change.alters_values() {
                changes.layers.push(change);
            }
        }
        self.differences(self.trees(CELL_DATA), |cell, leaves| {
            memory::push(&mut changes.data, (cell.top_left(), leaves.map(Leaf::into_bytes)))
        })?;

        let mut gatherer = Gatherer::new(self.views);
        self.differences(self.trees(BLOCK_DATA), |cell, _| gatherer.take(cell.top_left()))?;
        for piece in self.pieces(self.trees(BRICKS))? {
            let mut changed = piece
                .area
                .positions()
                .filter(|&point| unless_equal(piece.get(Width::BYTE, point)).is_some());
            changed.try_for_each(|point| gatherer.take(point))?;
        }
        if self.by_name && changes.catalogs.is_some() {
            let [old, new] = self.views.map(View::catalog);
            let has_moved = |&id: &BlockId| new.id_in(old, id).is_some_and(|other| other != id);
            let moved: IdSet = BlockId::all().filter(has_moved).collect();
            for block in self.views[1].brick_layer().blocks_in(self.area.intersection(Area::ALL)) {
                let block = block?;
                if moved.contains(block.id) {
                    gatherer.take(block.origin)?;
                }
            }
        }
        let kinds = kinds_of(&gatherer.blocks, self.views.map(View::catalog));
        Ok(Changes { blocks: gatherer.blocks, kinds, ..changes })
    }

    fn trees(&self, plane: usize) -> Pair<Tree<'a>> {
        self.views.map(|view| view.tree(plane))
    }

    /// Gives `visit` each leaf or uniform square that differs.
    fn differences(
        &self,
        [old, new]: Pair<Tree<'_>>,
        mut visit: impl FnMut(Area, Pair<Leaf>) -> Result<()>,
    ) -> Result<()> {
        let common_commit = (old.plane.spec == new.plane.spec).then_some(self.common_commit);
        compare::Pair { old, new, common_commit }.differences(
            self.area,
            &mut |piece, old_slot, new_slot| {
                let point = piece.top_left();
                let leaves = [old.loader.leaf(old_slot, point)?, new.loader.leaf(new_slot, point)?];
                unless_equal(leaves).map_or(Ok(()), |leaves| visit(piece, leaves))
            },
        )
    }

    fn pieces(&self, trees: Pair<Tree<'_>>) -> Result<Vec<Piece>> {
        let (mut pieces, width) = (Vec::new(), trees[0].plane.spec.width());
        self.differences(trees, |area, leaves| {
            Piece::add_differences(&mut pieces, width, area, leaves)
        })?;
        Ok(pieces)
    }

    /// Each layer of either view, with the same layer in the other if there is one.
    fn matched_layers(&self) -> Vec<Pair<Option<(usize, LayerInfo)>>> {
        let [old, new] = self.views.map(View::layers);
        let is_only_in = |layer: &LayerInfo, others: &[LayerInfo]| {
            others.iter().all(|other| other.id != layer.id)
        };
        let is_same = |a: &LayerInfo, b: &LayerInfo| {
            let is_namesake = || {
                (self.by_name || self.common_commit == 0)
                    && a.name == b.name
                    && is_only_in(a, new)
                    && is_only_in(b, old)
            };
            a.is_like(b) && (a.id == b.id || is_namesake())
        };
        let mut unmatched: Vec<_> = new.iter().cloned().enumerate().collect();
        let with_match = |(position, layer): (usize, &LayerInfo)| {
            let found = unmatched.iter().position(|(_, other)| is_same(layer, other));
            [Some((position, layer.clone())), found.map(|at| unmatched.remove(at))]
        };
        let mut pairs: Vec<Pair<_>> = old.iter().enumerate().map(with_match).collect();
        // Layers that only close up or make room have not moved.
        if pairs.iter().filter_map(|[_, new]| Some(new.as_ref()?.0)).is_sorted() {
            let staying = pairs.iter_mut().filter(|[_, new]| new.is_some());
            staying.flatten().flatten().for_each(|(position, _)| *position = 0);
        }
        pairs.extend(unmatched.into_iter().map(|layer| [None, Some(layer)]));
        pairs
    }

    fn layer_change(&self, layer: Pair<Option<(usize, LayerInfo)>>) -> Result<LayerChange> {
        let mut change = LayerChange { layer, pieces: Vec::new() };
        for half in 0..change.info().plane_ids().count() {
            let tree = |side: usize| -> Result<_> {
                let view = self.views[side];
                change.layer[side]
                    .as_ref()
                    .map(|(_, info)| Ok(view.tree(view.plane_index(info.id)? + half)))
                    .transpose()
            };
            let trees = [tree(0)?, tree(1)?];
            let Some(known) = trees[0].or(trees[1]) else { continue };
            // Newer than any commit, so that it is never taken for unchanged.
            let blank = Plane::new(known.plane.spec, u64::MAX);
            change.pieces.push(
                self.pieces(trees.map(|tree| tree.unwrap_or(Tree { plane: &blank, ..known })))?,
            );
        }
        Ok(change)
    }

    /// The names whose bytes may differ.
    fn changed_metadata(&self) -> Result<BTreeSet<&'a str>> {
        let ([old, new], mut changed) = (self.trees(METADATA), Vec::new());
        compare::Pair { old, new, common_commit: Some(self.common_commit) }
            .differences(EVERYWHERE, &mut |cell, _, _| memory::push(&mut changed, cell))?;
        let [old, new] = self.views.map(|view| &view.schema.metadata);
        let may_differ = |(name, number): &(&String, &usize)| {
            old.get(*name) != new.get(*name)
                || changed.iter().any(|cell| cell.contains(Schema::metadata_point(**number)))
        };
        Ok(old.iter().chain(new).filter(may_differ).map(|(name, _)| name.as_str()).collect())
    }
}
