//! Finding the changes between two views.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::blocks::Gatherer;
use super::piece::Piece;
use super::{Changes, LayerChange, Pair};
use crate::catalog::IdSet;
use crate::encoding::cell::Flag;
use crate::encoding::link::BlockId;
use crate::encoding::shape::Shape;
use crate::error::Result;
use crate::geometry::{Area, Point};
use crate::grid::brick_layer::BrickLayer;
use crate::memory;
use crate::world::edit::Transaction;
use crate::world::kinds::Kinds;
use crate::world::layer::LayerInfo;
use crate::world::schema::Schema;
use crate::world::selection::Selection;
use crate::world::tile::{Leaf, Width};
use crate::world::tree::compare::Comparison;
use crate::world::tree::plane::{BLOCK_DATA, BRICKS, CELL_DATA, CELLS, FIXED, METADATA, Plane};
use crate::world::tree::square::EVERYWHERE;
use crate::world::tree::walk::Tree;
use crate::world::view::View;
use crate::world::view::edges::{Half, rims};

/// # Making
impl Changes {
    /// The changes that turn `old` into `new`.
    ///
    /// Between two views of one world, or of its backups and forks, the time depends only on how much differs.
    /// Worlds with no common history are compared in full, and their layers and kinds are matched by name.
    pub fn between(old: &View, new: &View) -> Result<Self> {
        Self::within(old, new, &Selection::all())
    }

    /// Like [`between`](Self::between), for only what is [selected](Self::selected). What is left out
    /// costs no time.
    pub fn within(old: &View, new: &View, selection: &Selection) -> Result<Self> {
        let matching = if old.common_commit(new) == 0 { Matching::ByName } else { Matching::ById };
        Differ::new([old, new], selection, matching).changes()
    }

    /// Returns what [`within`](Self::within) gives for one cell, if that has these old and new values in the
    /// planes of `view` that have these ids, and nothing else differs.
    pub(crate) fn of_cell(view: &View, cell: Point, edits: &[(u64, Pair<u64>)]) -> Self {
        let piece_in = |id: u64| {
            let (_, values) = edits.iter().find(|(plane, _)| *plane == id)?;
            Some(Piece { area: cell.into(), values: values.map(Leaf::Uniform) })
        };
        let layer_change = |info: &LayerInfo| {
            let pieces = vec![vec![piece_in(info.id)?]];
            Some(LayerChange { layer: [(); 2].map(|()| Some((0, info.clone()))), pieces })
        };
        Self {
            cells: piece_in(CELLS as u64).into_iter().collect(),
            layers: view.layers().iter().filter_map(layer_change).collect(),
            is_cropped: true,
            ..Self::default()
        }
    }
}

/// # Listing the edits
impl Transaction<'_> {
    /// What the transaction has changed so far. Keep it to undo the edits after they are committed.
    pub fn changes(&self) -> Result<Changes> {
        Changes::between(self.world, self)
    }
}

fn unless_equal<T: PartialEq>(pair: Pair<T>) -> Option<Pair<T>> {
    (pair[0] != pair[1]).then_some(pair)
}

/// How the layers and kinds of two views are paired.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Matching {
    ById,
    /// A layer that was made again is the same layer, and a block whose id stands for another kind is
    /// another block.
    ByName,
    /// Like `ByName`, where the first view keeps its layers and its catalog. So a layer's blank value does
    /// not count, and a block is another only if its kind has another id there.
    IntoTheFirst,
}

/// A layer of either view with its place in the table, and the same layer in the other view.
type MatchedLayer<'a> = Pair<Option<(usize, &'a LayerInfo)>>;

pub(super) struct Differ<'a> {
    views: Pair<&'a View>,
    selection: &'a Selection,
    matching: Matching,
    /// Slots that are no newer than this commit in both views are equal.
    trusted_commit: u64,
    /// The selected area, if there is one, within the limits of a world.
    area: Option<Area>,
    has_same_schema: bool,
}

impl<'a> Differ<'a> {
    pub(super) fn new(
        views @ [old, new]: Pair<&'a View>,
        selection: &'a Selection,
        matching: Matching,
    ) -> Self {
        Self {
            views,
            selection,
            matching,
            trusted_commit: old.trusted_commit(new),
            area: selection.area.map(|area| area.intersection(Area::ALL)),
            has_same_schema: Arc::ptr_eq(&old.schema, &new.schema),
        }
    }

    pub(super) fn changes(&self) -> Result<Changes> {
        let (views, selection) = (self.views, self.selection);
        let mut changes = Changes { is_cropped: self.area.is_some(), ..Changes::default() };
        if selection.cells {
            changes.cells = self.selected_pieces(self.trees(CELLS), CELLS, None)?;
        }
        if selection.cells && !changes.is_cropped && !self.has_same_schema {
            changes.bounds = unless_equal(views.map(View::bounds));
            let names = |flag| {
                Some((flag, unless_equal(views.map(|view| view.flag_name(flag).to_owned()))?))
            };
            changes.flag_names = Flag::ALL.into_iter().filter_map(names).collect();
        }
        if selection.data {
            self.differences(
                self.trees(CELL_DATA),
                self.area.unwrap_or(EVERYWHERE),
                |cell, leaves| {
                    memory::push(&mut changes.data, (cell.top_left(), leaves.map(Leaf::into_bytes)))
                },
            )?;
        }
        for name in self.changed_metadata()? {
            let pair = unless_equal([views[0].metadata(name)?, views[1].metadata(name)?]);
            changes.metadata.extend(pair.map(|pair| (name.to_owned(), pair)));
        }
        changes.layers = self.layer_changes()?;
        if selection.blocks || selection.block_data {
            self.add_blocks(&mut changes)?;
        }
        Ok(changes)
    }

    fn add_blocks(&self, changes: &mut Changes) -> Result<()> {
        let mut gatherer = Gatherer::new(self.views, self.area);
        // A block that touches the area may differ only in cells outside it.
        let around = self.area.map_or(EVERYWHERE, |area| area.grown(Shape::MAX_SIDE));
        self.differences(self.trees(BLOCK_DATA), around, |cell, _| gatherer.take(cell.top_left()))?;
        for piece in self.pieces(self.trees(BRICKS), around)? {
            piece.changed_cells(Width::BYTE).try_for_each(|(point, _)| gatherer.take(point))?;
        }
        let [old, new] = self.views.map(|view| &*view.schema);
        let is_recatalogued =
            !self.has_same_schema && (&old.catalog, &old.renames) != (&new.catalog, &new.renames);
        if !is_recatalogued && gatherer.blocks.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let kinds = [old, new].map(|schema| Kinds::new(&schema.catalog, &schema.renames));
        if is_recatalogued && self.matching != Matching::ById {
            self.gather_other_kinds(&mut gatherer, &kinds)?;
        }
        if self.selection.blocks && !changes.is_cropped && old.catalog != new.catalog {
            changes.catalogs = Some([old.catalog.clone(), new.catalog.clone()]);
        }
        changes.set_blocks(gatherer.blocks, &kinds, self.selection);
        Ok(())
    }

    /// Takes the blocks whose bytes are the same in both views, but stand for different kinds.
    fn gather_other_kinds(
        &self,
        gatherer: &mut Gatherer<'_>,
        [old, new]: &Pair<Kinds>,
    ) -> Result<()> {
        let is_other_kind = |&id: &BlockId| match self.matching {
            Matching::IntoTheFirst => {
                new.id_in(&old.catalog, &old.renames, id).is_some_and(|other| other != id)
            }
            _ => old.id_in(&new.catalog, &new.renames, id) != Some(id),
        };
        let ids: IdSet = BlockId::all().filter(is_other_kind).collect();
        if ids.iter().next().is_some() {
            for block in self.views[1].brick_layer().blocks_in(self.area.unwrap_or(Area::ALL)) {
                let block = block?;
                if ids.contains(block.id) {
                    gatherer.take(block.origin)?;
                }
            }
        }
        Ok(())
    }

    fn trees(&self, plane: usize) -> Pair<Tree<'a>> {
        self.views.map(|view| view.tree(plane))
    }

    /// Gives `visit` each leaf or uniform square of `area` that differs.
    fn differences(
        &self,
        [old, new]: Pair<Tree<'_>>,
        area: Area,
        mut visit: impl FnMut(Area, Pair<Leaf>) -> Result<()>,
    ) -> Result<()> {
        let common_commit = (old.plane.spec == new.plane.spec).then_some(self.trusted_commit);
        Comparison { old, new, common_commit }.differences(
            area,
            &mut |piece, old_slot, new_slot| {
                let point = piece.top_left();
                let leaves = [old.loader.leaf(old_slot, point)?, new.loader.leaf(new_slot, point)?];
                unless_equal(leaves).map_or(Ok(()), |leaves| visit(piece, leaves))
            },
        )
    }

    fn pieces(&self, trees: Pair<Tree<'_>>, area: Area) -> Result<Vec<Piece>> {
        let (mut pieces, width) = (Vec::new(), trees[0].plane.spec.width());
        self.differences(trees, area, |area, leaves| {
            Piece::add_differences(&mut pieces, width, area, leaves)
        })?;
        Ok(pieces)
    }

    /// Returns the pieces of one plane in the selected area, and on the edges round it.
    fn selected_pieces(
        &self,
        trees: Pair<Tree<'_>>,
        plane: usize,
        half: Option<Half>,
    ) -> Result<Vec<Piece>> {
        let mut pieces = Piece::joined(self.pieces(trees, self.area.unwrap_or(EVERYWHERE))?);
        for (rim, mask) in self.area.into_iter().flat_map(|area| rims(plane, half, area)) {
            let crop = |piece: &Piece| piece.cropped(trees[0].plane.spec.width(), rim, mask);
            pieces.extend(self.pieces(trees, rim)?.iter().filter_map(crop));
        }
        Ok(pieces)
    }

    fn layer_changes(&self) -> Result<Vec<LayerChange>> {
        let mut changes = Vec::new();
        for layer in
            if self.has_same_schema { self.written_layers() } else { self.matched_layers() }
        {
            let infos = || layer.iter().flatten().map(|&(_, info)| info);
            // A past snapshot lacks the layers that history left out, but they were not removed.
            let mut left_out = self.views.iter().flat_map(|view| view.left_out());
            if self.selection.layers.has_renamed(infos().map(LayerInfo::name))
                && !left_out
                    .any(|out| infos().any(|info| info.id == out.id || info.name == out.name))
            {
                let change = self.layer_change(layer)?;
                if change.alters_values() || (self.area.is_none() && change.alters_the_table()) {
                    changes.push(change);
                }
            }
        }
        Ok(changes)
    }

    /// Where both views have one table of layers, returns those in which something may have changed.
    fn written_layers(&self) -> Vec<MatchedLayer<'a>> {
        let [old, new] = self.views.map(|view| &view.planes[FIXED.len()..]);
        let is_written = |(old, new): &(&Plane, &Plane)| {
            old.root.commit.max(new.root.commit) > self.trusted_commit
        };
        // The two planes of an edge layer differ in the lowest bit of their ids.
        let mut ids = old
            .iter()
            .zip(new)
            .filter(is_written)
            .map(|(plane, _)| plane.spec.id & !1)
            .collect::<Vec<_>>();
        ids.dedup();
        let mut layers = self.views[0].layers().iter();
        ids.into_iter()
            .filter_map(|id| layers.find(|layer| layer.id == id))
            .map(|layer| [Some((0, layer)); 2])
            .collect()
    }

    /// Returns each layer of either view, with the same layer in the other if there is one.
    pub(super) fn matched_layers(&self) -> Vec<MatchedLayer<'a>> {
        let [old, new] = self.views.map(View::layers);
        let is_only_in = |layer: &LayerInfo, others: &[LayerInfo]| {
            others.iter().all(|other| other.id != layer.id)
        };
        let is_same = |a: &LayerInfo, b: &LayerInfo| {
            let is_namesake = || {
                self.matching != Matching::ById
                    && a.name == b.name
                    && is_only_in(a, new)
                    && is_only_in(b, old)
            };
            let is_like = match self.matching {
                Matching::IntoTheFirst => (a.value_type, a.on_edges) == (b.value_type, b.on_edges),
                _ => a.is_like(b),
            };
            is_like && (a.id == b.id || is_namesake())
        };
        let mut unmatched: Vec<_> = new.iter().enumerate().collect();
        let with_match = |(position, layer)| {
            let found = unmatched.iter().position(|(_, other)| is_same(layer, other));
            [Some((position, layer)), found.map(|at| unmatched.remove(at))]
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

    pub(super) fn layer_change(&self, layer: MatchedLayer<'_>) -> Result<LayerChange> {
        let owned = layer.map(|side| side.map(|(position, info)| (position, info.clone())));
        let mut change = LayerChange { layer: owned, pieces: Vec::new() };
        for (offset, half) in change.info().halves().iter().enumerate() {
            let tree = |side: usize| -> Result<_> {
                let view = self.views[side];
                layer[side]
                    .map(|(_, info)| Ok(view.tree(view.plane_index(info.id)? + offset)))
                    .transpose()
            };
            let trees = [tree(0)?, tree(1)?];
            let Some(known) = trees[0].or(trees[1]) else { continue };
            // It is newer than any commit, so that it is never taken for unchanged.
            let blank = Plane::new(known.plane.spec, u64::MAX);
            let trees = trees.map(|tree| tree.unwrap_or(Tree { plane: &blank, ..known }));
            change.pieces.push(self.selected_pieces(trees, FIXED.len(), *half)?);
        }
        Ok(change)
    }

    /// Returns the selected names whose bytes may differ.
    fn changed_metadata(&self) -> Result<BTreeSet<&'a str>> {
        let ([old, new], mut changed) = (self.trees(METADATA), Vec::new());
        if !self.selection.metadata.has_none() {
            Comparison { old, new, common_commit: Some(self.trusted_commit) }
                .differences(EVERYWHERE, &mut |cell, _, _| memory::push(&mut changed, cell))?;
        }
        if changed.is_empty() && self.has_same_schema {
            return Ok(BTreeSet::new());
        }
        let [old, new] = self.views.map(|view| &view.schema.metadata);
        let may_differ = |(name, number): &(&String, &usize)| {
            old.get(*name) != new.get(*name)
                || changed.iter().any(|cell| cell.contains(Schema::metadata_point(**number)))
        };
        let names = old.iter().chain(new).filter(may_differ).map(|(name, _)| name.as_str());
        Ok(names.filter(|name| self.selection.metadata.has(name)).collect())
    }
}
