//! Listing what changed.

use std::collections::BTreeMap;
use std::fmt;

use super::blocks::Placed;
use super::{Changes, LayerChange, Pair};
use crate::catalog::Catalog;
use crate::catalog::kind::Kind;
use crate::encoding::cell::{Cell, Flag};
use crate::error::{Error, Result};
use crate::geometry::{Area, Point, Side};
use crate::grid::trace::Footprint;
use crate::world::any_value::AnyValue;
use crate::world::handle::World;
use crate::world::layer::{EdgeLayer, Layer, LayerInfo};
use crate::world::tile::Width;
use crate::world::tile::filter::Filter;
use crate::world::tree::plane::CELLS;
use crate::world::tree::square::EVERYWHERE;
use crate::world::value::{Element, Value};
use crate::world::view::edges::Half;

/// A block as it was before some [`Changes`], or as it is after them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedBlock<'a> {
    /// Its id, origin, bounds and shape.
    pub footprint: Footprint<Point>,
    /// Its kind, if its id had one.
    pub kind: Option<&'a Kind>,
    /// Its data, if it had any.
    pub data: Option<&'a [u8]>,
}

/// # Reading
///
/// Each list gives a place or a name, what was there before, and what is there after.
///
/// ```
/// use bytegrid::World;
/// use bytegrid::world::{Changes, Selection};
///
/// let mut world = World::new();
/// let before = world.snapshot();
/// let mut tx = world.begin()?;
/// let (floors, heat) = (tx.add_layer("floors", 0_u16)?, tx.add_layer("heat", 20.0_f32)?);
/// tx.set_value((3, 4), floors, 7)?;
/// tx.set_value((3, 4), heat, 35.5)?;
/// tx.commit()?;
///
/// let changes = Changes::within(&before, &world, &Selection::all().without_layer("heat"))?;
/// assert!(changes.values(floors).eq([((3, 4).into(), 0, 7)]));
/// assert_eq!(changes.values(heat).count(), 0);
/// # Ok::<(), bytegrid::Error>(())
/// ```
impl Changes {
    /// Each cell whose terrain, flags, right wall or lower wall changed.
    pub fn cells(&self) -> impl Iterator<Item = (Point, Cell, Cell)> {
        self.values(Layer::CELLS)
    }

    /// Like [`cells`](Self::cells), but a wide fill is one entry.
    pub fn cell_entries(&self) -> impl Iterator<Item = (Area, Cell, Cell)> {
        let entries = self.cells.iter().flat_map(|piece| piece.entries(Width::BYTE));
        let cell = |word| Cell::from_byte(word as u8);
        let entries = entries
            .map(move |(area, [old, new])| (area.intersection(Area::ALL), cell(old), cell(new)));
        entries.filter(|(area, ..)| !area.is_empty())
    }

    /// Each wall that changed, and whether it now stands. It is given as the right or lower side of a
    /// cell, except at the very top and left of [`Area::ALL`].
    pub fn walls(&self) -> impl Iterator<Item = (Point, Side, bool)> {
        Half::BOTH.into_iter().flat_map(move |half| {
            let bit = u64::from(half.wall_bit());
            let entries = self.cells.iter().flat_map(|piece| piece.entries(Width::BYTE));
            entries.filter(move |(_, [old, new])| (old ^ new) & bit != 0).flat_map(
                move |(area, [_, new])| {
                    let sides = area.positions().map(move |owner| half.seen_from(Area::ALL, owner));
                    sides.map(move |(point, side)| (point, side, new & bit != 0))
                },
            )
        })
    }

    /// Each value of a layer that changed. The handle may be from either view. Where a layer came or went,
    /// its missing values count as blank.
    pub fn values<T: Element>(&self, layer: Layer<T>) -> impl Iterator<Item = (Point, T, T)> {
        let pieces = match self.layer_with_id::<T>(layer.id) {
            _ if layer.id == CELLS as u64 => &self.cells[..],
            change => change.map_or(&[][..], |change| &change.pieces[0]),
        };
        let cells = pieces.iter().flat_map(|piece| piece.changed_cells(T::WIDTH));
        let cells = cells.filter(|&(point, _)| Area::ALL.contains(point));
        cells.map(|(point, [old, new])| (point, T::from_word(old), T::from_word(new)))
    }

    /// Like [`values`](Self::values), for an edge layer. Edges are given as [`walls`](Self::walls) are.
    pub fn edges<T: Value>(
        &self,
        layer: EdgeLayer<T>,
    ) -> impl Iterator<Item = (Point, Side, T, T)> {
        let planes =
            self.layer_with_id::<T>(layer.id).into_iter().flat_map(|change| &change.pieces);
        planes.zip(Half::BOTH).flat_map(|(pieces, half)| {
            pieces.iter().flat_map(|piece| piece.changed_cells(T::WIDTH)).map(
                move |(owner, [old, new])| {
                    let (point, side) = half.seen_from(Area::ALL, owner);
                    (point, side, T::from_word(old), T::from_word(new))
                },
            )
        })
    }

    /// Each layer and edge layer that changed in any way, whatever its type.
    pub fn layers(&self) -> &[LayerChange] {
        &self.layers
    }

    /// The [entries](LayerChange::entries) of the layer, or of the edge layer, with this name. There are
    /// none if it did not change, and a layer that was made again counts as the new one.
    pub fn layer_entries(
        &self,
        name: &str,
        on_edges: bool,
    ) -> Result<impl Iterator<Item = (Area, Option<Side>, AnyValue, AnyValue)> + use<'_>> {
        let change = self.layers.iter().rfind(|change| change.name() == name);
        let info = change.and_then(|change| change.after().or(change.before()));
        if info.is_some_and(|info| info.on_edges() != on_edges) {
            let cause = match on_edges {
                true => "is no edge layer: use `values`",
                false => "is an edge layer: use `edges`",
            };
            return Err(Error::invalid("layer", format!("{name:?} {cause}")));
        }
        Ok(change.into_iter().flat_map(LayerChange::entries))
    }

    /// Each origin whose block came, went, or changed its shape, kind or data, in reading order.
    ///
    /// A block that moved goes from one origin and comes to another. Kinds are compared by name, so a block
    /// that only has another id in another catalog is not listed.
    pub fn blocks(
        &self,
    ) -> impl Iterator<Item = (Point, Option<ChangedBlock<'_>>, Option<ChangedBlock<'_>>)> {
        self.blocks_by_origin().map(|(origin, pair)| {
            let [old, new] = [0, 1].map(|side| {
                pair[side].map(|block| ChangedBlock {
                    footprint: Footprint::new(block.top_left, block.id, (*block.shape).clone()),
                    kind: self.kinds[side].catalog.get(block.id),
                    data: block.data.as_deref(),
                })
            });
            (origin, old, new)
        })
    }

    /// Each cell whose data changed.
    pub fn data(&self) -> impl Iterator<Item = (Point, Option<&[u8]>, Option<&[u8]>)> {
        self.data.iter().map(|(point, [old, new])| (*point, old.as_deref(), new.as_deref()))
    }

    /// Each entry of metadata that changed, in the order of their names.
    pub fn metadata(&self) -> impl Iterator<Item = (&str, Option<&[u8]>, Option<&[u8]>)> {
        self.metadata.iter().map(|(name, [old, new])| (&**name, old.as_deref(), new.as_deref()))
    }

    /// Each flag whose name changed.
    pub fn flag_names(&self) -> impl Iterator<Item = (Flag, &str, &str)> {
        self.flag_names.iter().map(|(flag, [old, new])| (*flag, &**old, &**new))
    }

    /// The bounds, if they changed.
    pub fn bounds(&self) -> Option<(Option<Area>, Option<Area>)> {
        self.bounds.map(Into::into)
    }

    /// The catalog, if it changed.
    pub fn catalogs(&self) -> Option<(&Catalog, &Catalog)> {
        self.catalogs.as_ref().map(|[old, new]| (old, new))
    }

    /// How many cells differ in anything: their bytes, values, data or blocks. Each counts once, and a wall
    /// or an edge counts for the cell on its left or above it.
    pub fn cell_count(&self) -> Result<u64> {
        let mut marks = World::new();
        let mut tx = marks.begin()?;
        let layer = tx.add_layer("changed", false)?;
        let plane = tx.plane_of(layer)?;
        let mut tree = tx.tree_mut(plane);
        let of_cells = self.cells.iter().flat_map(|piece| piece.entries(Width::BYTE));
        let of_layers =
            self.layers.iter().flat_map(|change| change.owned_entries()).map(|(area, ..)| area);
        let of_blocks = self
            .blocks_by_origin()
            .flat_map(|(_, pair)| pair)
            .flatten()
            .flat_map(Placed::positions);
        let points = of_blocks.chain(self.data.iter().map(|&(point, _)| point));
        for area in of_cells.map(|(area, _)| area).chain(of_layers).chain(points.map(Area::from)) {
            match area.cell_count() {
                1 => tree.set(area.top_left(), u64::MAX, 1)?,
                _ => tree.fill(area, 1)?,
            }
        }
        tree.as_tree().count(EVERYWHERE, Filter::Equal(1))
    }

    /// Pairs the blocks that go and come by their origins, and leaves out those that only change their id.
    pub(super) fn blocks_by_origin(&self) -> impl Iterator<Item = (Point, Pair<Option<&Placed>>)> {
        let mut pairs = BTreeMap::<Point, Pair<Option<&Placed>>>::new();
        for (side, blocks) in self.blocks.iter().enumerate() {
            blocks
                .iter()
                .for_each(|block| pairs.entry(block.origin()).or_default()[side] = Some(block));
        }
        let mut same_kinds = BTreeMap::new();
        pairs.into_iter().filter(move |(_, pair)| {
            let [Some(old), Some(new)] = pair else { return true };
            let becomes = |from: usize, id, other| {
                let to = &self.kinds[1 - from];
                to.renames.follow(&self.kinds[from].renames)
                    && self.kinds[from].id_in(&to.catalog, &to.renames, id) == Some(other)
            };
            let is_same_kind = || match self.kinds[0].renames == self.kinds[1].renames {
                true => becomes(0, old.id, new.id),
                false => becomes(0, old.id, new.id) || becomes(1, new.id, old.id),
            };
            (&old.shape, &old.data) != (&new.shape, &new.data)
                || !*same_kinds.entry((old.id, new.id)).or_insert_with(is_same_kind)
        })
    }

    fn layer_with_id<T: Element>(&self, id: u64) -> Option<&LayerChange> {
        let is_it = |(_, info): &(usize, LayerInfo)| info.id == id && info.width() == T::WIDTH;
        self.layers.iter().find(|change| change.layer.iter().flatten().any(is_it))
    }
}

impl LayerChange {
    /// The layer's name afterwards, or its last name if it was removed.
    pub fn name(&self) -> &str {
        self.after().unwrap_or(self.info()).name()
    }

    /// The layer before the changes, unless they add it.
    pub fn before(&self) -> Option<&LayerInfo> {
        self.layer[0].as_ref().map(|(_, info)| info)
    }

    /// The layer after the changes, unless they remove it.
    pub fn after(&self) -> Option<&LayerInfo> {
        self.layer[1].as_ref().map(|(_, info)| info)
    }

    /// How many of its values changed.
    pub fn count(&self) -> u64 {
        self.owned_entries().fold(0, |count, (area, ..)| count.saturating_add(area.cell_count()))
    }

    /// The values that changed, each before and after. A wide fill is one entry, and any other is one cell.
    /// In an edge layer, an entry is for the edge on the given side of each of its cells.
    pub fn entries(&self) -> impl Iterator<Item = (Area, Option<Side>, AnyValue, AnyValue)> {
        let value = |word| AnyValue { value_type: self.info().value_type, word };
        self.owned_entries().flat_map(move |(owners, half, [old, new])| {
            sides_of(owners, half).map(move |(area, side)| (area, side, value(old), value(new)))
        })
    }

    /// Like `entries`, with each edge at the cell that owns it.
    fn owned_entries(&self) -> impl Iterator<Item = (Area, Option<Half>, Pair<u64>)> {
        let info = self.info();
        self.pieces.iter().zip(info.halves()).flat_map(move |(pieces, &half)| {
            let entries = pieces.iter().flat_map(|piece| piece.entries(info.width()));
            entries.map(move |(area, values)| (area, half, values))
        })
    }
}

/// Returns the edges that `owners` own as sides of cells that a world can have. With no half, it returns
/// the cells themselves.
pub(super) fn sides_of(
    owners: Area,
    half: Option<Half>,
) -> impl Iterator<Item = (Area, Option<Side>)> {
    let inside = (owners.intersection(Area::ALL), half.map(|half| half.far_side().opposite()));
    let in_the_rim = half.map(|half| {
        let rim = owners.intersection(half.rim(Area::ALL));
        (
            Area::new(rim.top_left().step(half.far_side().opposite()), rim.size()),
            Some(half.far_side()),
        )
    });
    [inside].into_iter().chain(in_the_rim).filter(|(area, _)| !area.is_empty())
}

impl fmt::Debug for LayerChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LayerChange")
            .field("name", &self.name())
            .field("count", &self.count())
            .finish_non_exhaustive()
    }
}
