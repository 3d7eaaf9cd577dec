//! Reading one tree: a cell, a leaf, or all the pieces of an area.

use std::borrow::Cow;
use std::sync::Arc;

use prefetch_index::prefetch_index;

use super::load::Loader;
use super::plane::Plane;
use super::slot::{Content, Slot};
use super::square::{STEP, Square};
use crate::error::Result;
use crate::geometry::{Area, Point};
use crate::world::parallel;
use crate::world::tile::filter::Filter;
use crate::world::tile::overlay::Overlay;
use crate::world::tile::{LEN, Leaf, SHIFT, SIDE, index};

/// With the `rayon` feature, a scan of `LONG_SCAN` cells or more reads `READ_AHEAD` nodes of tiles at once.
const LONG_SCAN: u64 = 1 << 20;
const READ_AHEAD: usize = 32;
const CACHE_LINE: usize = 64;

/// A plane, together with the loader that reads its stored slots.
#[derive(Clone, Copy)]
pub(crate) struct Tree<'a> {
    pub(crate) plane: &'a Plane,
    pub(crate) loader: Loader<'a>,
}

/// A walk over the leaves and uniform slots that touch an area.
pub(crate) struct Walk<'a> {
    loader: Loader<'a>,
    area: Area,
    /// The slots that are still to come, with the next one last.
    stack: Vec<(Square, Slot)>,
    /// Nodes of this shift are given whole, and not entered.
    whole_shift: Option<u8>,
}

impl Iterator for Walk<'_> {
    type Item = Result<(Area, Slot)>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let found = self.next_where(|_, _| true);
        self.prefetch_next();
        found
    }
}

impl Walk<'_> {
    /// Starts to fetch the first rows that are wanted of the next tile. Tiles lie apart in memory, so
    /// the processor cannot foresee them.
    #[inline]
    fn prefetch_next(&self) {
        if let Some((square, slot)) = self.stack.last()
            && let Some((bytes, _)) = slot.content.overlaid()
            && square.shift == SHIFT
        {
            let (piece, row_len) = (square.clip(self.area), bytes.len() / SIDE);
            let start = index(piece.top_left()) / SIDE * row_len;
            let len = LEN.min(piece.height as usize * row_len);
            (start..start + len).step_by(CACHE_LINE).for_each(|at| prefetch_index(bytes, at));
        }
    }

    /// The next slot and its part of the area. Slots that `enter` refuses are passed over, with all
    /// below them. After a node that cannot be read, the walk goes on with the next.
    pub(crate) fn next_where(
        &mut self,
        mut enter: impl FnMut(Area, &Slot) -> bool,
    ) -> Option<Result<(Area, Slot)>> {
        loop {
            let (square, slot) = self.stack.pop()?;
            let piece = square.clip(self.area);
            if !enter(piece, &slot) {
                continue;
            }
            if !slot.content.is_node() || self.whole_shift == Some(square.shift) {
                return Some(Ok((piece, slot)));
            }
            let pinned = match &slot.content {
                Content::StoredNode(stored) => {
                    let reads = square.children_in(piece).count();
                    self.loader.node_to_read(stored, piece.top_left(), square.shift, reads)
                }
                _ => None,
            };
            match pinned
                .map_or_else(|| self.loader.node(&slot, square), |node| Ok(Cow::Borrowed(node)))
            {
                Ok(node) => {
                    if square.shift == SHIFT + STEP {
                        Slot::prefetch(square.children_in(piece).map(|i| &node[i]));
                    }
                    let children =
                        square.children_in(piece).rev().map(|i| (square.child(i), &node[i]));
                    let wanted = children.filter(|(square, slot)| enter(square.clip(piece), slot));
                    self.stack.extend(wanted.map(|(square, slot)| (square, slot.clone())));
                }
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl<'a> Tree<'a> {
    #[inline]
    pub(crate) fn value(&self, point: Point) -> Result<u64> {
        let Plane { root, shift, spec, .. } = self.plane;
        if self.plane.square().contains(point) {
            self.loader.value(root, *shift, point)
        } else {
            Ok(spec.blank)
        }
    }

    /// The leaf or uniform slot that holds `point`.
    pub(crate) fn slot(&self, point: Point) -> Result<Slot> {
        self.visit(point, |slot| Ok(slot.clone()))
    }

    pub(crate) fn leaf(&self, point: Point) -> Result<Leaf> {
        self.visit(point, |slot| self.loader.leaf(slot, point))
    }

    /// Returns the slot of a square, or the uniform slot above it.
    pub(crate) fn slot_of(&self, square: Square) -> Result<Slot> {
        let (point, top) = (square.area().top_left(), self.plane.shift_to_cover(square.area()));
        let mut slot = self.plane.root_at(top.max(square.shift));
        for shift in (square.shift + STEP..=top).rev().step_by(STEP.into()) {
            if slot.content.is_node() {
                let node = self.loader.node(&slot, Square::around(point, shift))?;
                slot = node[Square::child_index(point, shift)].clone();
            }
        }
        Ok(slot)
    }

    fn visit<T>(&self, point: Point, visit: impl FnOnce(&Slot) -> Result<T>) -> Result<T> {
        let Plane { root, shift, spec, born } = self.plane;
        if self.plane.square().contains(point) {
            self.loader.descend(root, *shift, point, visit)
        } else {
            visit(&Slot::uniform(spec.blank, *born))
        }
    }

    pub(crate) fn walk(&self, area: Area) -> Walk<'a> {
        let shift = self.plane.shift_to_cover(area);
        let root = (!area.is_empty()).then(|| (Square::root(shift), self.plane.root_at(shift)));
        Walk { loader: self.loader, area, stack: root.into_iter().collect(), whole_shift: None }
    }

    /// `area` in pieces, each within one leaf or uniform throughout.
    pub(crate) fn pieces(
        &self,
        area: Area,
    ) -> impl Iterator<Item = Result<(Area, Leaf)>> + use<'a> {
        self.map_pieces(area, |piece, mut leaf, overlay| {
            if let (false, Leaf::Bytes(tile)) = (overlay.is_empty(), &mut leaf) {
                let tile = Arc::make_mut(tile);
                overlay.edits().for_each(|(index, value)| tile[index] = value);
            }
            (piece, leaf)
        })
    }

    /// Calls `work` for each of the [pieces](Self::pieces), on the thread that reads that piece. It must
    /// allow for the edits that lie over a leaf.
    fn map_pieces<R: Send, F: Fn(Area, Leaf, Overlay) -> R + Copy + Send + Sync>(
        &self,
        area: Area,
        work: F,
    ) -> impl Iterator<Item = Result<R>> + use<'a, R, F> {
        let (mut walk, loader) = (self.walk(area), self.loader);
        let load = move |found: Result<(Area, Slot)>| {
            let (piece, slot) = found?;
            let (leaf, overlay) = loader.leaf_and_overlay(slot, piece.top_left())?;
            Ok(work(piece, leaf, overlay))
        };
        let is_long_scan = area.cell_count() >= LONG_SCAN
            && loader.spec.leaf_shift() == SHIFT
            && loader.backing.is_some()
            && parallel::is_on()
            && self.plane.root.content.stored_len() >= parallel::LARGE;
        walk.whole_shift = is_long_scan.then_some(SHIFT + STEP);
        let load_all = move |found: Result<(Area, Slot)>| match found {
            Ok((piece, slot)) if slot.content.is_node() => {
                let stack = vec![(Square::around(piece.top_left(), SHIFT + STEP), slot)];
                Walk { loader, area: piece, stack, whole_shift: None }.map(load).collect()
            }
            found => vec![load(found)],
        };
        let mut ahead = Vec::new().into_iter().flatten();
        std::iter::from_fn(move || {
            if !is_long_scan {
                return walk.next().map(load);
            }
            ahead.next().or_else(|| {
                let parts = walk.by_ref().take(READ_AHEAD).collect();
                ahead = parallel::map(parts, load_all).into_iter().flatten();
                ahead.next()
            })
        })
    }

    /// Gives `read` the unpacked values of `area` in short runs, each with the place in reading order
    /// of its first value. A later run may replace a value of an earlier one.
    #[inline]
    pub(crate) fn read(&self, area: Area, mut read: impl FnMut(usize, &[u8])) -> Result<()> {
        let width = self.plane.spec.width();
        for found in self.map_pieces(area, |piece, leaf, overlay| (piece, leaf, overlay)) {
            match found? {
                (piece, Leaf::Bytes(tile), overlay) => {
                    width.read_rows(&tile, piece, |start, row| read(area.index(start), row));
                    overlay.edits_in(piece).for_each(|(at, value)| read(area.index(at), &[value]));
                }
                (piece, Leaf::Uniform(value), _) => {
                    let mut buffer = [0; 8 * SIDE];
                    width.unpacked().fill(&mut buffer, value);
                    let (len, step) = (piece.width as usize, buffer.len() / width.bytes());
                    for start in piece.row_starts().map(|start| area.index(start)) {
                        for x in (0..len).step_by(step) {
                            read(start + x, &buffer[..step.min(len - x) * width.bytes()]);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Fills `out` with the unpacked values of `area`, in reading order.
    pub(crate) fn read_unpacked(&self, area: Area, out: &mut [u8]) -> Result<()> {
        let size = self.plane.spec.width().bytes();
        self.read(area, |at, run| out[at * size..][..run.len()].copy_from_slice(run))
    }

    pub(crate) fn count(&self, area: Area, filter: Filter) -> Result<u64> {
        let width = self.plane.spec.width();
        let count = move |piece: Area, leaf, overlay: Overlay| match leaf {
            Leaf::Uniform(value) => piece.cell_count() * u64::from(filter.passes(value)),
            Leaf::Bytes(tile) => {
                let passes = |value: u8| u64::from(filter.passes(value.into()));
                let mend = |count, (at, value)| count + passes(value) - passes(tile[index(at)]);
                overlay.edits_in(piece).fold(filter.count(width, &tile, piece), mend)
            }
        };
        self.map_pieces(area, count).sum()
    }

    /// The cells of `area` whose values pass, piece by piece.
    pub(crate) fn find(
        &self,
        area: Area,
        filter: Filter,
    ) -> impl Iterator<Item = Result<Point>> + use<'a> {
        let width = self.plane.spec.width();
        self.pieces(area).flat_map(move |found| {
            let (mut whole, mut some, mut error) = (None, None, None);
            match found {
                Ok((piece, Leaf::Uniform(value))) => {
                    whole = filter.passes(value).then(|| piece.positions())
                }
                Ok((piece, Leaf::Bytes(tile))) => {
                    some = Some(filter.matches(width, &tile, piece).positions())
                }
                Err(cause) => error = Some(Err(cause)),
            }
            whole.into_iter().flatten().chain(some.into_iter().flatten()).map(Ok).chain(error)
        })
    }

    /// The byte strings in `area`, each with its cell.
    pub(crate) fn strings(
        &self,
        area: Area,
    ) -> impl Iterator<Item = Result<(Point, Arc<[u8]>)>> + use<'a> {
        self.pieces(area).filter_map(|found| {
            found.map(|(piece, leaf)| Some((piece.top_left(), leaf.into_bytes()?))).transpose()
        })
    }

    /// Grows `extent` to hold all in `area` that is not blank. What lies within it is not read.
    pub(crate) fn extend(&self, extent: &mut Area, area: Area) -> Result<()> {
        let (spec, mut walk) = (self.plane.spec, self.walk(area));
        while let Some(found) = walk.next_where(|piece, slot| {
            slot.content.uniform() != Some(spec.blank)
                && (extent.is_empty() || !extent.covers(piece))
        }) {
            let (mut piece, slot) = found?;
            if spec.leaf_shift() > 0
                && let Leaf::Bytes(tile) = self.loader.leaf(&slot, piece.top_left())?
            {
                piece = Filter::OtherThan(spec.blank).matches(spec.width(), &tile, piece).bounds();
            }
            *extent = extent.union(piece);
        }
        Ok(())
    }
}
