//! Copying and counting the values of an area.
//!
//! These borrow each node and tile. A walk must clone them, and changing a reference count makes the
//! processor wait, most of all if another thread reads or commits nearby.

use super::slot::Slot;
use super::square::Square;
use super::walk::{Tree, prefetch_rows};
use crate::error::Result;
use crate::geometry::Area;
use crate::world::tile::filter::Filter;
use crate::world::tile::overlay::Overlay;
use crate::world::tile::{Leaf, SIDE, index};

/// What a piece of an area holds.
#[derive(Clone, Copy)]
enum Values<'a> {
    Uniform(u64),
    /// A tile, and the edits that lie over it.
    Tile(&'a [u8], &'a Overlay),
}

impl<'a> Values<'a> {
    fn of(leaf: &'a Leaf, overlay: &'a Overlay) -> Self {
        match leaf {
            Leaf::Uniform(value) => Self::Uniform(*value),
            Leaf::Bytes(tile) => Self::Tile(tile, overlay),
        }
    }
}

impl Tree<'_> {
    /// Gives `read` the unpacked values of `area` in short runs, each with the place in reading order
    /// of its first value. A later run may replace a value of an earlier one.
    #[inline]
    pub(crate) fn read(&self, area: Area, mut read: impl FnMut(usize, &[u8])) -> Result<()> {
        let width = self.plane.spec.width();
        let mut read_piece = |piece: Area, values: Values<'_>| match values {
            Values::Tile(tile, overlay) => {
                width.read_rows(tile, piece, |start, row| read(area.index(start), row));
                overlay.edits_in(piece).for_each(|(at, value)| read(area.index(at), &[value]));
            }
            Values::Uniform(value) => {
                let mut buffer = [0; 8 * SIDE];
                width.unpacked().fill(&mut buffer, value);
                let (len, step) = (piece.width as usize, buffer.len() / width.bytes());
                for start in piece.row_starts().map(|start| area.index(start)) {
                    for x in (0..len).step_by(step) {
                        read(start + x, &buffer[..step.min(len - x) * width.bytes()]);
                    }
                }
            }
        };
        if !self.is_long_scan(area) {
            return self.scan(area, &mut read_piece);
        }
        self.map_pieces(area, |piece, leaf, overlay| (piece, leaf, overlay)).try_for_each(|found| {
            found.map(|(piece, leaf, overlay)| read_piece(piece, Values::of(&leaf, &overlay)))
        })
    }

    /// Fills `out` with the unpacked values of `area`, in reading order.
    pub(crate) fn read_unpacked(&self, area: Area, out: &mut [u8]) -> Result<()> {
        let size = self.plane.spec.width().bytes();
        self.read(area, |at, run| out[at * size..][..run.len()].copy_from_slice(run))
    }

    pub(crate) fn count(&self, area: Area, filter: Filter) -> Result<u64> {
        let (width, mut total) = (self.plane.spec.width(), 0);
        let count = move |piece: Area, values: Values<'_>| match values {
            Values::Uniform(value) => piece.cell_count() * u64::from(filter.passes(value)),
            Values::Tile(tile, overlay) => {
                let passes = |value: u8| u64::from(filter.passes(value.into()));
                let mend = |count, (at, value)| count + passes(value) - passes(tile[index(at)]);
                overlay.edits_in(piece).fold(filter.count(width, tile, piece), mend)
            }
        };
        if self.is_long_scan(area) {
            let count = move |piece, leaf, overlay| count(piece, Values::of(&leaf, &overlay));
            return self.map_pieces(area, count).sum();
        }
        self.scan(area, &mut |piece, values| total += count(piece, values))?;
        Ok(total)
    }

    /// Gives `visit` each piece of `area` that is within one tile, or uniform throughout.
    fn scan(&self, area: Area, visit: &mut dyn FnMut(Area, Values<'_>)) -> Result<()> {
        if area.is_empty() {
            return Ok(());
        }
        let shift = self.plane.shift_to_cover(area);
        if shift == self.plane.shift {
            return self.scan_slot(&self.plane.root, self.plane.square(), area, visit);
        }
        self.scan_slot(&self.plane.root_at(shift), Square::root(shift), area, visit)
    }

    /// `piece` is the part of the area that lies in the slot's square.
    fn scan_slot(
        &self,
        slot: &Slot,
        square: Square,
        piece: Area,
        visit: &mut dyn FnMut(Area, Values<'_>),
    ) -> Result<()> {
        if let Some((tile, overlay)) = slot.content.overlaid() {
            visit(piece, Values::Tile(tile, overlay));
        } else if !slot.content.is_node() {
            visit(piece, Values::of(&self.loader.leaf(slot, piece.top_left())?, &Overlay::EMPTY));
        } else {
            let node = self.loader.node_to_scan(slot, square, piece)?;
            let child = |i| (&node[i], square.child(i), square.child(i).clip(piece));
            let mut children = square.children_in(piece).map(child).peekable();
            while let Some((slot, square, piece)) = children.next() {
                if let Some(&(next, _, piece)) = children.peek() {
                    prefetch_rows(next, piece);
                }
                self.scan_slot(slot, square, piece, visit)?;
            }
        }
        Ok(())
    }
}
