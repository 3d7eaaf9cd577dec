//! What searches need from a grid or a world.

pub(super) mod flat;
#[cfg(feature = "world")]
pub(super) mod tiled;

use alloc::string::String;
use alloc::vec::Vec;

use super::rules::resolved::{LayerKey, Rule};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect, Side};
use crate::grid::trace::{Block, Footprint};
use crate::grid::tracker::Revision;
use crate::kernel::LANES;

/// The side of a tile. Tiles start at its multiples, as a world's do.
pub(super) const TILE: u32 = LANES as u32;

/// One of the two bytes that every cell has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Byte {
    Cell,
    Brick,
}

/// The values of a layer: on cells, or on the edges to the right of them or below them.
pub(crate) type Values<'a> = (&'a LayerKey, Option<Side>);

/// Names a state of the data, or of a part of it. Equal versions mean equal data.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum DataVersion {
    Grid(Revision),
    /// The last commit that changed it.
    #[cfg(feature = "world")]
    World(crate::world::Version),
}

/// A grid or a world. Each rectangle that it is asked for lies within one tile.
pub(crate) trait Searchable {
    /// Calls `read` with the bytes from the rectangle's first cell on, and the distance between
    /// rows. That is 0 if all rows are the same.
    fn bytes(&self, byte: Byte, rect: Rect, read: &mut dyn FnMut(&[u8], usize)) -> Result<()>;

    fn byte(&self, byte: Byte, pos: Pos) -> Result<u8>;

    /// Replaces the contents of `out` by the values in reading order, or by one if all are the same.
    fn numbers(&self, _values: Values<'_>, _rect: Rect, _out: &mut Vec<f64>) -> Result<()> {
        Err(no_layers())
    }

    /// A word for each row, with a bit for each value that is not zero, if there is a quick way to tell.
    fn non_zero(&self, _values: Values<'_>, _rect: Rect) -> Result<Option<[u64; LANES]>> {
        Ok(None)
    }

    /// A number that no valid cost in the layer is below, within `rect`. It is `None` if finding
    /// one would take reading more than this many tiles.
    fn least(&self, _layer: &LayerKey, _rect: Rect, _tiles: u64) -> Result<Option<f64>> {
        Ok(None)
    }

    /// The layer, and whether it is an edge layer.
    #[cfg(feature = "world")]
    fn layer(
        &self,
        _name: &super::rules::feature::LayerName,
        _test: Option<super::rules::comparison::ValueTest>,
    ) -> Result<(LayerKey, bool)> {
        Err(no_layers())
    }

    /// A layer's value at a cell, in the caller's words.
    fn describe(&self, _values: Values<'_>, _pos: Pos) -> String {
        String::new()
    }

    fn catalog(&self) -> &Catalog;

    fn block_at(&self, pos: Pos) -> Result<Option<Block>>;

    fn footprint(&self, pos: Pos) -> Result<Option<Footprint>>;

    /// Whether there is a wall on a side of a cell, if no cell stores that wall.
    fn outer_wall(&self, _pos: Pos, _side: Side) -> Option<bool> {
        None
    }

    /// The version of all that `rule` reads, unless it is still being edited.
    fn version(&self, rule: &Rule) -> Option<DataVersion>;

    /// The version of all that `rule` reads for the cells of `rect`, which may span tiles.
    #[cfg(feature = "std")]
    fn version_in(&self, rule: &Rule, _rect: Rect) -> Result<Option<DataVersion>> {
        Ok(self.version(rule))
    }
}

fn no_layers() -> Error {
    Error::invalid("rule", "it names a layer, and only worlds have layers")
}

/// The tile that holds `pos`.
#[inline]
pub(super) fn tile_of(pos: Pos) -> Rect {
    Rect::new((pos.x / TILE * TILE, pos.y / TILE * TILE), (TILE, TILE))
}

/// The parts into which tiles cut a rectangle, in reading order.
pub(super) fn parts(rect: Rect) -> impl Iterator<Item = Rect> {
    let tiles = |start: u32, end: u32| (start / TILE * TILE..end).step_by(LANES);
    tiles(rect.y, rect.bottom())
        .flat_map(move |y| tiles(rect.x, rect.right()).map(move |x| Pos::new(x, y)))
        .map(move |corner| tile_of(corner).intersection(rect))
        .filter(|part| !part.is_empty())
}
