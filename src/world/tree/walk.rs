//! Reading one tree: a cell, a leaf, or all the pieces of an area.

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

/// Starts to fetch the first rows of `piece` from a tile that will be read next. Tiles lie apart in
/// memory, so the processor cannot foresee them.
#[inline]
pub(super) fn prefetch_rows(slot: &Slot, piece: Area) {
    if let Some((bytes, _)) = slot.content.overlaid() {
        let row_len = bytes.len() / SIDE;
        let start = index(piece.top_left()) / SIDE * row_len;
        let len = LEN.min(piece.height as usize * row_len);
        (start..start + len).step_by(CACHE_LINE).for_each(|at| prefetch_index(bytes, at));
    }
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
    #[inline]
    fn prefetch_next(&self) {
        if let Some((square, slot)) = self.stack.last().filter(|(square, _)| square.shift == SHIFT)
        {
            prefetch_rows(slot, square.clip(self.area));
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
            match self.loader.node_to_scan(&slot, square, piece) {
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
    /// Random reads wait for memory. The fewer instructions each has, the more of those waits overlap, so
    /// this goes only through what is in memory, and leaves the rest of the way to the loader.
    #[inline(always)]
    pub(crate) fn value(&self, point: Point) -> Result<u64> {
        let (mut slot, mut shift) = (&self.plane.root, self.plane.shift);
        if !self.plane.square().contains(point) {
            return Ok(self.plane.spec.blank);
        }
        while shift > SHIFT {
            let node = match &slot.content {
                Content::StoredNode(stored) => stored.node_in_memory(shift),
                Content::Node(node) => Some(node),
                _ => None,
            };
            let Some(node) = node else { break };
            slot = &node[Square::child_index(point, shift)];
            shift -= STEP;
        }
        let content = &slot.content;
        match content.value_in_memory(self.plane.spec.width(), point).or(content.uniform()) {
            Some(value) => Ok(value),
            None => self.loader.value(slot, shift, point),
        }
    }

    /// The leaf or uniform slot that holds `point`.
    pub(crate) fn slot(&self, point: Point) -> Result<Slot> {
        self.visit(point, |slot| Ok(slot.clone()))
    }

    /// The commit since which the leaf that holds `point` has not changed.
    pub(crate) fn commit_at(&self, point: Point) -> Result<u64> {
        self.visit(point, |slot| Ok(slot.commit))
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
        self.map_pieces(area, |piece, leaf, overlay| match leaf {
            Leaf::Bytes(tile) if !overlay.is_empty() => (piece, Leaf::Bytes(overlay.apply(&tile))),
            leaf => (piece, leaf),
        })
    }

    /// Whether reading `area` is worth sharing between threads.
    pub(super) fn is_long_scan(&self, area: Area) -> bool {
        area.cell_count() >= LONG_SCAN
            && self.plane.spec.leaf_shift() == SHIFT
            && self.loader.backing.is_some()
            && parallel::is_on()
            && self.plane.root.content.stored_len() >= parallel::LARGE
    }

    /// Calls `work` for each of the [pieces](Self::pieces), on the thread that reads that piece. It must
    /// allow for the edits that lie over a leaf.
    pub(super) fn map_pieces<R: Send, F: Fn(Area, Leaf, Overlay) -> R + Copy + Send + Sync>(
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
        let is_long_scan = self.is_long_scan(area);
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
