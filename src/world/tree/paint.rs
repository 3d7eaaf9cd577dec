//! Changing an area of a tree. New nodes are built beside the old ones, which are replaced only at
//! the end, so a failure changes nothing.

use std::sync::Arc;

use super::load::Loader;
use super::slot::{Content, Node, SharedNode, Slot};
use super::square::{STEP, Square};
use super::write::{Meter, TreeMut, rows_of};
use crate::error::{Error, Result};
use crate::geometry::{Area, Point};
use crate::world::tile::filter::Replacement;
use crate::world::tile::{Leaf, SHIFT};

/// Changes the unpacked values of a part of a row, given its first cell.
pub(crate) type EditRow<'a> = &'a mut dyn FnMut(Point, &mut [u8]) -> Result<()>;

/// How to change the values in an area.
pub(crate) enum Paint<'a> {
    /// One replacement for every cell, so a uniform slot of any size is changed in one step.
    Replace(Replacement),
    /// Row by row.
    Edit(EditRow<'a>),
    /// Row by row, without reading what is there.
    Overwrite(EditRow<'a>),
}

impl Paint<'_> {
    fn overwrites(&self) -> bool {
        match self {
            Self::Replace(replacement) => replacement.overwrites(),
            Self::Edit(_) => false,
            Self::Overwrite(_) => true,
        }
    }

    /// What `value` becomes, if that does not depend on its place.
    fn of(&self, value: u64) -> Option<u64> {
        match self {
            Self::Replace(replacement) => Some(replacement.of(value)),
            _ => None,
        }
    }
}

impl TreeMut<'_> {
    pub(crate) fn fill(&mut self, area: Area, value: u64) -> Result<()> {
        self.paint(area, Paint::Replace(Replacement::fill(value)))
    }

    /// Writes the unpacked values of `area`, which are in reading order.
    pub(crate) fn write_unpacked(&mut self, area: Area, values: &[u8]) -> Result<()> {
        let size = self.loader.spec.width().bytes();
        self.paint(
            area,
            Paint::Overwrite(&mut |start, row| {
                row.copy_from_slice(&values[area.index(start) * size..][..row.len()]);
                Ok(())
            }),
        )
    }

    pub(crate) fn paint(&mut self, area: Area, paint: Paint<'_>) -> Result<()> {
        let (plane, blank) = (&*self.plane, self.loader.spec.blank);
        let shift =
            if paint.of(blank) == Some(blank) { plane.shift } else { plane.shift_to_cover(area) };
        let mut painter = Painter { loader: self.loader, meter: *self.meter, area, paint };
        if let Some(root) = painter.slot(&plane.root_at(shift), Square::root(shift))? {
            (self.plane.root, self.plane.shift) = (root, shift);
            *self.meter = painter.meter;
            self.meter.has_changes = true;
        }
        Ok(())
    }
}

struct Painter<'a, 'p> {
    loader: Loader<'a>,
    meter: Meter,
    area: Area,
    paint: Paint<'p>,
}

impl Painter<'_, '_> {
    /// The slot that is to replace `old`, if anything in it changes.
    fn slot(&mut self, old: &Slot, square: Square) -> Result<Option<Slot>> {
        let piece = square.clip(self.area);
        let is_whole = piece == square.area();
        let content = match (&self.paint, old.content.uniform()) {
            _ if piece.is_empty() => None,
            (paint, Some(value)) if paint.of(value) == Some(value) => None,
            (Paint::Replace(replacement), value)
                if is_whole && (value.is_some() || replacement.overwrites()) =>
            {
                Some(Content::Uniform(replacement.of(value.unwrap_or(0))))
            }
            _ if square.shift == self.loader.spec.leaf_shift() => self.tile(old, square, piece)?,
            _ => self.node(old, square, piece)?,
        };
        content.map(|content| self.meter.replace(old, content)).transpose()
    }

    fn node(&mut self, old: &Slot, square: Square, piece: Area) -> Result<Option<Content>> {
        if old.content.uniform().and_then(|value| self.paint.of(value)).is_some() {
            self.meter.check(self.cost_of_rim(piece))?;
        }
        let (mut node, mut has_changed) = match self.loader.node(old, square) {
            Err(error) if self.repairs(&error, square) => {
                (Slot::split(self.loader.spec.blank, self.meter.commit), true)
            }
            Err(_) => (self.loader.node_to_change(old, square)?, false),
            Ok(node) => (node.into_owned(), false),
        };
        for index in square.children_in(piece) {
            if let Some(child) = self.slot(&node[index], square.child(index))? {
                SharedNode::make_mut(&mut node)[index] = child;
                has_changed = true;
            }
        }
        Ok(has_changed.then_some(Content::Node(node)))
    }

    fn tile(&mut self, old: &Slot, square: Square, piece: Area) -> Result<Option<Content>> {
        let width = self.loader.spec.width();
        let before = match self.loader.leaf(old, piece.top_left()) {
            Err(error) if self.repairs(&error, square) => None,
            leaf => Some(leaf?),
        };
        let mut bytes =
            before.clone().unwrap_or(Leaf::Uniform(self.loader.spec.blank)).into_tile(width);
        let tile = Arc::make_mut(&mut bytes);
        match &mut self.paint {
            Paint::Replace(replacement) => replacement.apply(width, tile, piece),
            Paint::Edit(edit) | Paint::Overwrite(edit) => width.edit_rows(tile, piece, edit)?,
        }
        let after = width.only_value(tile).map_or(Leaf::Bytes(bytes), Leaf::Uniform);
        let rows = if before.is_some() { rows_of(piece) } else { u32::MAX };
        let has_changed = before.as_ref() != Some(&after);
        Ok(has_changed.then(|| Content::edited(after, self.meter.touched(old) | rows)))
    }

    /// Whether the error is damage to a slot that this paint overwrites entirely, so that it need not be read.
    fn repairs(&self, error: &Error, square: Square) -> bool {
        let in_bounds = square.clip(self.loader.schema.bounds.unwrap_or(square.area()));
        matches!(error, Error::Damaged { .. })
            && self.paint.overwrites()
            && self.area.covers(in_bounds)
            && !in_bounds.is_empty()
    }

    /// The least memory that giving `piece` another value than all round it takes: the tiles and the
    /// lowest nodes that its edges cut. Knowing that, a vast fill is refused before any work is done.
    fn cost_of_rim(&self, piece: Area) -> u64 {
        let last = Point::new((piece.right() - 1) as i32, (piece.bottom() - 1) as i32);
        let squares_cut = |shift| {
            let around = |point| Square::around(point, shift).area();
            let whole = around(piece.top_left()).union(around(last));
            let across = if whole.rows() == piece.rows() { 0 } else { piece.width };
            let down = if whole.columns() == piece.columns() { 0 } else { piece.height };
            u64::from(across.max(down) >> shift)
        };
        squares_cut(SHIFT) * self.loader.spec.width().tile_len() as u64
            + squares_cut(SHIFT + STEP) * size_of::<Node>() as u64
    }
}
