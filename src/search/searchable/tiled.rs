//! A world as the data that a search reads.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::{Byte, DataVersion, LayerKey, Searchable, TILE, Values, parts};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::geometry::{Area, Point, Pos, Rect, Side, Unsigned};
use crate::grid::trace::{Block, Footprint};
use crate::kernel::LANES;
use crate::kernel::bits::low_bits;
use crate::search::rules::comparison::ValueTest;
use crate::search::rules::feature::{LayerName, Naming};
use crate::search::rules::resolved::Rule;
use crate::with_value_type;
use crate::world::tile::filter::Filter;
use crate::world::tile::{self, Leaf};
use crate::world::tree::plane::{BRICKS, CELLS};
use crate::world::tree::square::{EVERYWHERE, STEP};
use crate::world::value::Word;
use crate::world::{LayerInfo, Value, ValueType, View};

pub(crate) struct Tiled<'a> {
    view: &'a View,
    /// The last tile that was read from each plane: the plane, the tile's corner, and its values.
    recent: RefCell<SmallVec<[(usize, Point, Leaf); 6]>>,
}

impl<'a> Tiled<'a> {
    pub(crate) fn new(view: &'a View) -> Self {
        Self { view, recent: RefCell::default() }
    }

    fn read<T>(&self, plane: usize, point: Point, read: impl FnOnce(&Leaf) -> T) -> Result<T> {
        let (mut recent, corner) = (self.recent.borrow_mut(), tile::corner(point));
        let place = recent.iter().position(|entry| entry.0 == plane).unwrap_or(recent.len());
        if recent.get(place).is_none_or(|entry| entry.1 != corner) {
            let entry = (plane, corner, self.view.tree(plane).leaf(point)?);
            match recent.get_mut(place) {
                Some(old) => *old = entry,
                None => recent.push(entry),
            }
        }
        Ok(read(&recent[place].2))
    }

    fn info(&self, id: u64) -> Result<&LayerInfo> {
        self.view.layers().iter().find(|layer| layer.id == id).ok_or(Error::UnknownLayer)
    }

    /// The version of data that has not changed since `commit`.
    fn version_at(&self, commit: u64) -> Option<DataVersion> {
        (commit <= self.view.commit).then(|| DataVersion::World(self.view.lineage.version(commit)))
    }

    /// An area outside which all that `rule` reads is blank. It is made of whole nodes of the
    /// lowest level, so that finding it reads no tile.
    pub(crate) fn hull(&self, rule: &Rule) -> Area {
        let mut hull = Area::default();
        for tree in planes(rule).map(|plane| self.view.tree(plane)) {
            let (mut walk, mut last) = (tree.walk(tree.plane.square().clip(EVERYWHERE)), hull);
            // Only a node that cannot be read is left to come out of the walk.
            while walk
                .next_where(|piece, slot| {
                    last = piece;
                    let adds_to_hull = slot.content.uniform() != Some(tree.plane.spec.blank)
                        && (hull.is_empty() || !hull.covers(piece));
                    let is_large =
                        slot.content.is_node() && piece.width.max(piece.height) > TILE << STEP;
                    if adds_to_hull && !is_large {
                        hull = hull.union(piece);
                    }
                    adds_to_hull && is_large
                })
                .is_some()
            {
                hull = hull.union(last);
            }
        }
        hull
    }
}

/// The planes that a rule reads.
fn planes(rule: &Rule) -> impl Iterator<Item = usize> {
    let cells = rule.cell_layers.iter().map(|term| term.layer.plane);
    let edges = rule.edge_layers.iter().flat_map(|term| [term.layer.plane, term.layer.plane + 1]);
    [CELLS].into_iter().chain(rule.minds_blocks().then_some(BRICKS)).chain(cells).chain(edges)
}

fn plane_of(byte: Byte) -> usize {
    match byte {
        Byte::Cell => CELLS,
        Byte::Brick => BRICKS,
    }
}

fn decode<T: Value>(leaf: &Leaf, piece: Area, test: Option<ValueTest>, out: &mut Vec<f64>) {
    match test {
        None => decode_with(leaf, piece, T::to_f64, out),
        Some(test) => decode_with(leaf, piece, |value: T| test.passes(value.into()).into(), out),
    }
}

fn decode_with<T: Value>(leaf: &Leaf, piece: Area, number: impl Fn(T) -> f64, out: &mut Vec<f64>) {
    out.clear();
    match leaf {
        Leaf::Uniform(word) => out.push(number(T::from_word(*word))),
        Leaf::Bytes(bytes) => {
            out.reserve(piece.cell_count() as usize);
            for run in tile::runs(piece) {
                out.extend(run.map(|i| number(T::from_word(<T as Word>::WIDTH.get(bytes, i)))));
            }
        }
    }
}

impl Searchable for Tiled<'_> {
    fn bytes(&self, byte: Byte, rect: Rect, read: &mut dyn FnMut(&[u8], usize)) -> Result<()> {
        let point = Point::from_pos(rect.top_left());
        self.read(plane_of(byte), point, |leaf| match leaf {
            Leaf::Uniform(value) => read(&[*value as u8; LANES], 0),
            Leaf::Bytes(bytes) => read(&bytes[tile::index(point)..], tile::SIDE),
        })
    }

    fn byte(&self, byte: Byte, pos: Pos) -> Result<u8> {
        let point = Point::from_pos(pos);
        self.read(plane_of(byte), point, |leaf| leaf.get(u8::WIDTH, point) as u8)
    }

    fn numbers(&self, (layer, side): Values<'_>, rect: Rect, out: &mut Vec<f64>) -> Result<()> {
        let (plane, piece) =
            (layer.plane + usize::from(side == Some(Side::Down)), Point::from_rect(rect));
        let decode = with_value_type!(self.info(layer.id)?.value_type, T => decode::<T>);
        self.read(plane, piece.top_left(), |leaf| decode(leaf, piece, layer.test, out))
    }

    fn non_zero(&self, (layer, side): Values<'_>, rect: Rect) -> Result<Option<[u64; LANES]>> {
        let (plane, piece) =
            (layer.plane + usize::from(side == Some(Side::Down)), Point::from_rect(rect));
        let value_type = self.info(layer.id)?.value_type;
        // Comparing bits with zero would not do for a test, nor for a float, which has two zeroes.
        if layer.test.is_some() || matches!(value_type, ValueType::F32 | ValueType::F64) {
            return Ok(None);
        }
        let (mut rows, len) = ([0; LANES], rect.height as usize);
        self.read(plane, piece.top_left(), |leaf| match leaf {
            Leaf::Uniform(0) => {}
            Leaf::Uniform(_) => rows[..len].fill(low_bits(rect.width)),
            Leaf::Bytes(bytes) => {
                let found = Filter::OtherThan(0).matches(value_type.width(), bytes, piece).rows;
                let found = &found[(rect.y % TILE) as usize..][..len];
                rows.iter_mut().zip(found).for_each(|(row, found)| *row = found >> (rect.x % TILE));
            }
        })?;
        Ok(Some(rows))
    }

    fn least(&self, layer: &LayerKey, rect: Rect, tiles: u64) -> Result<Option<f64>> {
        let (tree, area) = (self.view.tree(layer.plane), Point::from_rect(rect));
        // The tiles are counted before any is read. A slot with one value counts as a 64th of one.
        let (mut walk, mut room) = (tree.walk(area), (tiles + 1).saturating_mul(64) - 1);
        while let Some(found) = walk.next_where(|_, _| true) {
            let size = if found?.1.content.uniform().is_some() { 1 } else { 64 };
            let Some(left) = room.checked_sub(size) else { return Ok(None) };
            room = left;
        }
        let decode = with_value_type!(self.info(layer.id)?.value_type, T => decode::<T>);
        let (mut least, mut values) = (f64::INFINITY, Vec::new());
        for found in tree.pieces(area) {
            let (piece, leaf) = found?;
            decode(&leaf, piece, None, &mut values);
            least = values.iter().fold(least, |least, &value| {
                if value >= 0.0 && value < least { value } else { least }
            });
        }
        Ok(Some(least.abs()))
    }

    fn layer(&self, name: &LayerName, test: Option<ValueTest>) -> Result<(LayerKey, bool)> {
        let info = match &name.0 {
            Naming::Name(name) => self.view.layer_info(name)?,
            Naming::Id(id) => self.info(*id)?,
        };
        let test = test.map(|test| test.for_type(info.value_type)).transpose()?;
        Ok((LayerKey { id: info.id, plane: self.view.plane_index(info.id)?, test }, info.on_edges))
    }

    fn describe(&self, (layer, side): Values<'_>, pos: Pos) -> String {
        let name = self.info(layer.id).map_or("", LayerInfo::name);
        let edge = match side {
            None => "at",
            Some(Side::Down) => "below",
            Some(_) => "to the right of",
        };
        format!("layer {name:?} {edge} cell {}", Point::from_pos(pos))
    }

    fn catalog(&self) -> &Catalog {
        self.view.catalog()
    }

    fn block_at(&self, pos: Pos) -> Result<Option<Block>> {
        let block = self.view.block_at(Point::from_pos(pos))?;
        Ok(block.map(|Block { origin, id }| Block { origin: origin.to_pos(), id }))
    }

    fn footprint(&self, pos: Pos) -> Result<Option<Footprint>> {
        let found = self.view.footprint(Point::from_pos(pos))?;
        Ok(found.map(|Footprint { block, bounds, shape }| {
            Footprint::new(bounds.top_left().to_pos(), block.id, shape)
        }))
    }

    fn version(&self, rule: &Rule) -> Option<DataVersion> {
        self.version_at(planes(rule).map(|plane| self.view.planes[plane].root.commit).max()?)
    }

    fn version_in(&self, rule: &Rule, rect: Rect) -> Result<Option<DataVersion>> {
        let mut latest = 0;
        for plane in planes(rule) {
            // A block's id is at its origin, which can be a tile away.
            let reach = if plane == BRICKS && !rule.blocks.is_empty() { TILE - 1 } else { 0 };
            let tree = self.view.tree(plane);
            for part in parts(rect.grown(reach)) {
                if tree.plane.root.commit <= latest {
                    break;
                }
                latest = latest.max(tree.commit_at(Point::from_pos(part.top_left()))?);
            }
        }
        Ok(self.version_at(latest))
    }
}
