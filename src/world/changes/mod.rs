//! The difference between two snapshots, for redrawing, undo and redo.

mod apply;
mod blocks;
mod codec;
mod layers;
mod make;
mod merge;
mod pair;
mod piece;
mod read;
mod restore;
mod select;
mod undo;

use std::collections::BTreeMap;
use std::fmt;

use self::blocks::Placed;
pub use self::layers::LayerChange;
pub use self::merge::{Conflict, Merge, Prefer, merge};
use self::pair::{Bytes, Pair};
use self::piece::Piece;
pub use self::read::ChangedBlock;
pub use self::undo::Skipped;
pub(crate) use self::undo::Undo;
use super::kinds::Kinds;
use super::tile;
use crate::catalog::Catalog;
use crate::encoding::cell::{DOWN_WALL, Flag, RIGHT_WALL};
use crate::geometry::{Area, Point};

/// All that differs between two views of a world, with the old values and the new.
///
/// [`Transaction::apply`](super::Transaction::apply) checks only what the changes change. Within a cell,
/// the terrain, each flag and each wall count separately. So an edit can be undone after any number of others that left it alone.
///
/// ```
/// use bytegrid::world::Changes;
/// use bytegrid::{Flag, Side, World};
///
/// let mut world = World::new();
/// let before = world.snapshot();
/// let mut tx = world.begin()?;
/// tx.set_wall((3, 4), Side::Right, true)?;
/// tx.commit()?;
/// let built = Changes::between(&before, &world)?;
///
/// let mut tx = world.begin()?;
/// tx.set_flag((3, 4), Flag::F0, true)?; // the same byte
/// tx.apply(&built.inverted())?;
/// assert!(!tx.wall((3, 4), Side::Right)? && tx.get((3, 4))?.flag(Flag::F0));
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Changes {
    bounds: Option<Pair<Option<Area>>>,
    flag_names: Vec<(Flag, Pair<String>)>,
    catalogs: Option<Pair<Catalog>>,
    metadata: Vec<(String, Pair<Bytes>)>,
    cells: Vec<Piece>,
    layers: Vec<LayerChange>,
    data: Vec<(Point, Pair<Bytes>)>,
    /// The blocks that go, and those that come. A block that changes in any way is in both.
    blocks: Pair<Vec<Placed>>,
    /// The kinds of those blocks, by which their ids are found again after the catalog has changed.
    kinds: Pair<Kinds>,
    /// Cropped changes do not alter the table of layers, though they still describe their layers.
    is_cropped: bool,
}

impl Changes {
    /// Whether applying them would change nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self { is_cropped: self.is_cropped, ..Self::default() }
    }

    /// The changes that undo these.
    #[must_use]
    pub fn inverted(&self) -> Self {
        let mut inverse = self.clone();
        inverse.bounds.iter_mut().for_each(|pair| pair.reverse());
        inverse.flag_names.iter_mut().for_each(|(_, pair)| pair.reverse());
        inverse.catalogs.iter_mut().for_each(|pair| pair.reverse());
        inverse.metadata.iter_mut().for_each(|(_, pair)| pair.reverse());
        inverse.data.iter_mut().for_each(|(_, pair)| pair.reverse());
        inverse.blocks.reverse();
        inverse.kinds.reverse();
        inverse.layers.iter_mut().for_each(|change| change.layer.reverse());
        let of_layers = inverse.layers.iter_mut().flat_map(|change| &mut change.pieces).flatten();
        inverse.cells.iter_mut().chain(of_layers).for_each(|piece| piece.values.reverse());
        inverse
    }

    /// Areas that between them hold every cell that may look different, for redrawing. There is about one
    /// for each tile with a change. The cells on both sides of a changed wall or edge are included.
    ///
    /// If the bounds or the catalog changed, the one area is [`Area::ALL`].
    pub fn areas(&self) -> Vec<Area> {
        if self.bounds.is_some() || self.catalogs.is_some() {
            return vec![Area::ALL];
        }
        let mut by_tile = BTreeMap::<Point, Area>::new();
        let mut add = |area: Area, is_right: bool, is_down: bool| {
            let both_sides = Area {
                width: area.width + u32::from(is_right),
                height: area.height + u32::from(is_down),
                ..area
            };
            let union = by_tile.entry(tile::corner(area.top_left())).or_default();
            *union = union.union(both_sides.intersection(Area::ALL));
        };
        for piece in &self.cells {
            let bits = piece.changed_bits();
            add(piece.area, bits & RIGHT_WALL != 0, bits & DOWN_WALL != 0);
        }
        for change in &self.layers {
            for (half, pieces) in change.pieces.iter().enumerate() {
                let on_edges = change.info().on_edges;
                pieces.iter().for_each(|piece| {
                    add(piece.area, on_edges && half == 0, on_edges && half == 1)
                });
            }
        }
        self.data.iter().for_each(|&(point, _)| add(point.into(), false, false));
        self.blocks.iter().flatten().for_each(|block| add(block.bounds(), false, false));
        by_tile.into_values().filter(|area| !area.is_empty()).collect()
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layers: Vec<_> = self.layers.iter().map(|change| change.info().name()).collect();
        let metadata: Vec<_> = self.metadata.iter().map(|(name, _)| name).collect();
        let extent = self.areas().into_iter().fold(Area::default(), Area::union);
        f.debug_struct("Changes")
            .field("within", &extent)
            .field("layers", &layers)
            .field("metadata", &metadata)
            .finish_non_exhaustive()
    }
}
