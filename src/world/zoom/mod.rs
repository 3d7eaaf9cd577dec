//! Zoomed-out reads: one value for each square of cells.
//!
//! An update walks the parts of the layer's tree whose commit numbers are newer than the last update.
//! A square that lies within one such part is worked out at once. A square that spans several is
//! worked out afterwards, from a summary of each of its tiles. Large squares keep those summaries.

mod kept;
mod squares;
mod summary;

use std::fmt;

use hashbrown::HashMap;

pub use self::kept::Zooms;
use self::squares::Squares;
pub use self::summary::Reduce;
use self::summary::{Reducer, Summary};
use super::any_layer::swap_if_big_endian;
use super::tile::{Leaf, SIDE};
use super::tree::walk::Tree;
use super::value::decode;
use super::{AnyLayer, AnyValue, Value, ValueType, Version, View};
use crate::encoding::cell::TERRAIN;
use crate::error::{Error, Result};
use crate::geometry::{Area, Point};
use crate::memory;

/// A zoomed-out copy of a layer or of the terrain, such as a minimap. It has one value for each square
/// of N x N cells.
///
/// Squares are counted from cell (0, 0), so square (x, y) starts at cell (N x, N y). A square on the
/// edge of the area takes in only the cells that are inside.
///
/// Ground that has one value throughout is not read cell by cell. Keep the zoom and
/// [`update`](Self::update) it, and it reads only the tiles that have changed.
///
/// ```
/// use bytegrid::world::{AnyLayer, Reduce, Zoom};
/// use bytegrid::{Area, World};
///
/// let mut world = World::new();
/// let mut tx = world.begin()?;
/// let heat = tx.add_layer("heat", 20.0_f32)?;
/// tx.commit()?;
///
/// let (layer, area) = (AnyLayer::find(&world, "heat")?, Area::new((-16, 0), (48, 16)));
/// let mut minimap = Zoom::new(&world, layer, area, 16, Reduce::Max)?;
/// assert_eq!(minimap.squares(), Area::new((-1, 0), (3, 1)));
///
/// let mut tx = world.begin()?;
/// tx.set_value((5, 5), heat, 90.0)?;
/// tx.commit()?;
/// minimap.update(&world)?;
/// assert_eq!(minimap.to_vec::<f32>()?, [20.0, 90.0, 20.0]);
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone)]
pub struct Zoom {
    layer: AnyLayer,
    area: Area,
    reducer: Reducer,
    /// The division of the cells that store the area's values. In an edge layer, those can be the
    /// cells one step up or to the left.
    division: Squares,
    squares: Area,
    /// The results in reading order, little-endian.
    values: Vec<u8>,
    /// The commit that `values` show, or `None` if they must all be worked out again.
    shown: Option<Version>,
    /// The cells that an open transaction had changed at the last update. It may have rolled back.
    uncommitted: Vec<Area>,
    /// Summaries of the parts of tiles in large squares, each with its tile's commit number.
    summaries: HashMap<Point, (u64, Summary)>,
}

impl Zoom {
    /// The most squares that a zoom can have.
    const MAX_SQUARES: u64 = 1 << 28;

    /// Reads an area of a layer, with one value for each `factor` x `factor` cells. The factor must be
    /// a power of two. An edge layer needs a [side](AnyLayer::side).
    pub fn new(
        view: &View,
        layer: AnyLayer,
        area: Area,
        factor: u32,
        reduce: Reduce,
    ) -> Result<Self> {
        let reducer = Reducer::of_whole_values(reduce, layer.value_type());
        Self::read(view, layer, from_cell_zero(area, factor)?, reducer)
    }

    /// Like [`new`](Self::new), for the terrain. Its values are `u8`: 0 for grass, 1 for water, 2 for lava
    /// and 3 for rock.
    pub fn terrain(view: &View, area: Area, factor: u32, reduce: Reduce) -> Result<Self> {
        let reducer = Reducer { reduce, value_type: ValueType::U8, mask: TERRAIN.into() };
        Self::read(view, AnyLayer::CELLS, from_cell_zero(area, factor)?, reducer)
    }

    /// Like [`new`](Self::new), with squares of any side that start at the area's top-left cell.
    #[cfg(feature = "png")]
    pub(crate) fn from_corner(
        view: &View,
        layer: AnyLayer,
        area: Area,
        side: u32,
        reduce: Reduce,
    ) -> Result<Self> {
        let reducer = Reducer::of_whole_values(reduce, layer.value_type());
        Self::read(view, layer, Squares { cells: area, origin: area.top_left(), side }, reducer)
    }

    fn read(view: &View, layer: AnyLayer, asked: Squares, reducer: Reducer) -> Result<Self> {
        let (area, cells) = (asked.cells, layer.locate(view, asked.cells, Area::ALL)?.1);
        let origin = asked.origin.offset(cells.x - area.x, cells.y - area.y);
        let squares = asked.touching(area);
        if squares.cell_count() > Self::MAX_SQUARES {
            let cause = format!(
                "{} squares are more than 2^28: choose a smaller area or a larger factor",
                squares.size()
            );
            return Err(Error::invalid("zoom", cause));
        }
        let values = memory::zeroed(squares.cell_count() * reducer.result_type().size() as u64)?;
        let (division, (shown, uncommitted, summaries)) =
            (Squares { cells, origin, ..asked }, Default::default());
        let mut zoom =
            Self { layer, area, reducer, division, squares, values, shown, uncommitted, summaries };
        zoom.update(view)?;
        Ok(zoom)
    }

    /// Makes the values those of `view`, and returns areas that hold all the squares that changed.
    ///
    /// If `view` is a later state of the same world, only the changed tiles are read. For an earlier
    /// state or another history, the whole area is. After an error, some values may be out of date
    /// until an update succeeds.
    pub fn update(&mut self, view: &View) -> Result<Vec<Area>> {
        let tree = view.tree(self.layer.locate(view, self.area, Area::ALL)?.0);
        let shown = self.shown.take().filter(|&shown| view.lineage.includes(view.commit, shown));
        let (mut changed, mut spanning) = (Vec::new(), Vec::new());
        let mut to_read = vec![(self.division.cells, shown.map(Version::commit_number))];
        to_read.extend(self.uncommitted.drain(..).map(|cells| (cells, None)));
        if shown.is_none() {
            to_read.truncate(1);
            self.summaries.clear();
        }
        let summary = &mut Summary::default();
        for (cells, since) in to_read {
            let mut walk = tree.walk(cells);
            while let Some(found) = walk.next_where(|_, slot| Some(slot.commit) > since) {
                let (piece, slot) = found?;
                if slot.commit > view.commit {
                    memory::push(&mut self.uncommitted, piece)?;
                }
                let (touched, within) =
                    (self.division.touching(piece), self.division.within(piece));
                if !within.is_empty() {
                    self.reduce_within(
                        within,
                        &tree.loader.leaf(&slot, piece.top_left())?,
                        summary,
                    )?;
                }
                for square in touched.without(within).flat_map(Area::positions) {
                    memory::push(&mut spanning, square)?;
                }
                memory::push(&mut changed, touched)?;
            }
        }
        spanning.sort_unstable();
        spanning.dedup();
        for square in spanning {
            self.reduce_spanning(square, tree, view.commit, summary)?;
        }
        for areas in [&mut changed, &mut self.uncommitted] {
            areas.sort_unstable_by_key(|area| (area.y, area.x, area.height, area.width));
            areas.dedup();
        }
        self.shown = Some(view.lineage.version(view.commit));
        Ok(changed)
    }

    /// Works out squares that lie within one leaf, or within ground of one value.
    fn reduce_within(&mut self, squares: Area, leaf: &Leaf, summary: &mut Summary) -> Result<()> {
        let mut reduce = |cells: Area| {
            summary.clear();
            self.reducer.add(summary, cells, leaf).map(|()| self.reducer.finish(summary))
        };
        let width = self.reducer.result_type().width().unpacked();
        if let Leaf::Uniform(_) = leaf {
            let word = reduce(Point::default().into())?;
            for start in squares.row_starts().map(|start| self.squares.index(start)) {
                let row = &mut self.values[start * width.bytes()..];
                width.fill(&mut row[..squares.width as usize * width.bytes()], word);
            }
            return Ok(());
        }
        for square in squares.positions() {
            let word = reduce(self.division.cells_of(square.into()))?;
            width.set(&mut self.values, self.squares.index(square), word);
        }
        Ok(())
    }

    /// Works out a square that spans several tiles. `commit` is the last one that the tree has.
    fn reduce_spanning(
        &mut self,
        square: Point,
        tree: Tree<'_>,
        commit: u64,
        summary: &mut Summary,
    ) -> Result<()> {
        let (reducer, mut part) = (self.reducer, Summary::default());
        summary.clear();
        for found in tree.walk(self.division.cells_of(square.into())) {
            let (piece, slot) = found?;
            let (corner, leaf) = (piece.top_left(), || tree.loader.leaf(&slot, piece.top_left()));
            let is_worth_keeping = self.division.side > SIDE as u32
                && slot.content.uniform().is_none()
                && slot.commit <= commit;
            match self.summaries.get(&corner) {
                _ if !is_worth_keeping => reducer.add(summary, piece, &leaf()?)?,
                Some((known, part)) if *known == slot.commit => reducer.merge(summary, part)?,
                _ => {
                    part.clear();
                    reducer.add(&mut part, piece, &leaf()?)?;
                    part.compact();
                    reducer.merge(summary, &part)?;
                    if part.is_small() && self.summaries.try_reserve(1).is_ok() {
                        self.summaries.insert(corner, (slot.commit, part.clone()));
                    }
                }
            }
        }
        let width = reducer.result_type().width().unpacked();
        width.set(&mut self.values, self.squares.index(square), reducer.finish(summary));
        Ok(())
    }

    /// The squares that it has a value for.
    pub fn squares(&self) -> Area {
        self.squares
    }

    /// The type of its values: `f64` for a mean, and otherwise the layer's.
    pub fn value_type(&self) -> ValueType {
        self.reducer.result_type()
    }

    /// Returns the value of one square, or `None` if that is not among its [`squares`](Self::squares).
    pub fn get(&self, square: impl Into<Point>) -> Option<AnyValue> {
        let (square, value_type) = (square.into(), self.value_type());
        let word = || value_type.width().unpacked().get(&self.values, self.squares.index(square));
        self.squares.contains(square).then(|| AnyValue { value_type, word: word() })
    }

    /// Returns the values in reading order. `T` must be their [type](Self::value_type).
    pub fn to_vec<T: Value>(&self) -> Result<Vec<T>> {
        if T::TYPE != self.value_type() {
            let cause = format!("the zoom holds {}, not {}", self.value_type(), T::TYPE);
            return Err(Error::invalid("type", cause));
        }
        let blanks = std::iter::repeat_n(T::from_word(0), self.squares.cell_count() as usize);
        let mut values = memory::collect(blanks)?;
        decode(&self.values, &mut values);
        Ok(values)
    }

    /// Returns the values as the bytes of an array, laid out as for [`AnyLayer::write`].
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        memory::extend(&mut bytes, &self.values)?;
        swap_if_big_endian(&mut bytes, self.value_type());
        Ok(bytes)
    }
}

fn from_cell_zero(cells: Area, side: u32) -> Result<Squares> {
    let refusal = || Error::invalid("zoom", format!("the factor {side} is not a power of two"));
    side.is_power_of_two()
        .then_some(Squares { cells, origin: Point::default(), side })
        .ok_or_else(refusal)
}

impl fmt::Debug for Zoom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Zoom")
            .field("area", &self.area)
            .field("factor", &self.division.side)
            .field("reduce", &self.reducer.reduce)
            .finish_non_exhaustive()
    }
}
