//! A rectangle of changed values in one plane.

use hashbrown::HashMap;

use super::pair::Pair;
use crate::encoding::cell::TERRAIN;
use crate::error::{Error, Result};
use crate::geometry::{Area, Point};
use crate::kernel::scan::Test;
use crate::memory;
use crate::world::tile::filter::{Filter, Replacement};
use crate::world::tile::{self, Leaf, SIDE, Width};
use crate::world::tree::paint::Paint;
use crate::world::tree::write::TreeMut;

/// The values of a rectangle before and after. A cell that has the same value in both is not part of the
/// change, and is neither checked nor written.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Piece {
    pub(super) area: Area,
    /// Bytes here are the unpacked values of the area, in reading order.
    pub(super) values: Pair<Leaf>,
}

impl Piece {
    /// Adds the pieces in which two leaves, or two uniform squares, differ within `area`.
    pub(super) fn add_differences(
        pieces: &mut Vec<Self>,
        width: Width,
        area: Area,
        leaves: Pair<Leaf>,
    ) -> Result<()> {
        if let [Leaf::Uniform(_), Leaf::Uniform(_)] = leaves {
            return memory::push(pieces, Self { area, values: leaves });
        }
        let [old, new] = leaves.clone().map(|leaf| leaf.into_tile(width));
        // A strip is a run of rows whose differences start and end in the same columns.
        let mut strips: Vec<Area> = Vec::new();
        let rows = old.chunks_exact(width.row_len()).zip(new.chunks_exact(width.row_len()));
        // Most rows are equal, and comparing them whole is the quickest way to learn that.
        for (y, (old, new)) in (0..).zip(rows).filter(|(_, (old, new))| old != new) {
            let Some(span) = tile::differing_span(old, new) else { continue };
            let columns = span.start * SIDE / old.len()..(span.end * SIDE).div_ceil(old.len());
            let start = tile::corner(area.top_left()).offset(columns.start as i32, y);
            let row = Area::new(start, (columns.len() as u32, 1)).intersection(area);
            match strips.last_mut() {
                _ if row.is_empty() => {}
                Some(last) if (last.columns(), last.bottom()) == (row.columns(), row.y.into()) => {
                    last.height += 1
                }
                _ => strips.push(row),
            }
        }
        strips.into_iter().try_for_each(|area| {
            let values = leaves.each_ref().map(|leaf| match leaf {
                Leaf::Uniform(value) => Leaf::Uniform(*value),
                Leaf::Bytes(tile) => {
                    let mut bytes = Vec::with_capacity(area.cell_count() as usize * width.bytes());
                    width.read_rows(tile, area, |_, row| bytes.extend_from_slice(row));
                    unpacked_leaf(width, bytes)
                }
            });
            // A row's differences may all lie on both sides of `area`.
            if values[0] == values[1] {
                Ok(())
            } else {
                memory::push(pieces, Self { area, values })
            }
        })
    }

    /// Joins the uniform pieces that change alike, if together they are one rectangle, as a wide fill's are.
    pub(super) fn joined(mut pieces: Vec<Self>) -> Vec<Self> {
        if !pieces
            .iter()
            .any(|piece| piece.uniform_values().is_some() && piece.area.cell_count() > 1)
        {
            return pieces;
        }
        // For each pair of values: the area round its pieces, and how many cells they have.
        let mut groups = HashMap::<Pair<u64>, (Area, u64)>::new();
        for (values, area) in
            pieces.iter().filter_map(|piece| Some((piece.uniform_values()?, piece.area)))
        {
            let (around, count) = groups.entry(values).or_default();
            (*around, *count) = (around.union(area), *count + area.cell_count());
        }
        pieces.retain_mut(|piece| match piece.uniform_values().map(|values| groups[&values]) {
            Some((around, count)) if around.cell_count() == count => {
                std::mem::replace(&mut piece.area, around).top_left() == around.top_left()
            }
            _ => true,
        });
        pieces
    }

    /// Returns each cell that changes, in reading order, with its values before and after.
    pub(super) fn changed_cells(&self, width: Width) -> impl Iterator<Item = (Point, Pair<u64>)> {
        let cells = self.area.positions().map(move |point| (point, self.get(width, point)));
        cells.filter(|(_, [old, new])| old != new)
    }

    /// Like `changed_cells`, but a uniform piece is one entry.
    pub(super) fn entries(&self, width: Width) -> impl Iterator<Item = (Area, Pair<u64>)> {
        let whole = self.uniform_values().map(|values| (self.area, values));
        let cells = whole.is_none().then(|| self.changed_cells(width)).into_iter().flatten();
        whole
            .filter(|(_, [old, new])| old != new)
            .into_iter()
            .chain(cells.map(|(point, values)| (point.into(), values)))
    }

    /// The value at `point` before and after.
    #[inline]
    pub(super) fn get(&self, width: Width, point: Point) -> Pair<u64> {
        self.values.each_ref().map(|values| match values {
            Leaf::Uniform(value) => *value,
            Leaf::Bytes(bytes) => width.unpacked().get(bytes, self.area.index(point)),
        })
    }

    /// In a piece of cells, the bits that change in any of them.
    pub(super) fn changed_bits(&self) -> u8 {
        self.entries(Width::BYTE).fold(0, |bits, (_, [old, new])| bits | (old ^ new) as u8)
    }

    /// Returns the values before and after, if they are the same in all its cells.
    pub(super) fn uniform_values(&self) -> Option<Pair<u64>> {
        if let [Leaf::Uniform(old), Leaf::Uniform(new)] = self.values {
            Some([old, new])
        } else {
            None
        }
    }

    /// The part that is in `area` and changes only the `mask` bits, if it changes anything.
    pub(super) fn cropped(&self, width: Width, area: Area, mask: u64) -> Option<Self> {
        let area = Some(self.area.intersection(area)).filter(|area| !area.is_empty())?;
        if area == self.area && mask == u64::MAX {
            return Some(self.clone());
        }
        let masked = |point| {
            let [old, new] = self.get(width, point);
            [old, old & !mask | new & mask]
        };
        let values = if self.uniform_values().is_some() {
            masked(area.top_left()).map(Leaf::Uniform)
        } else {
            [0, 1].map(|side| {
                let mut bytes = vec![0; area.cell_count() as usize * width.bytes()];
                area.positions().enumerate().for_each(|(i, point)| {
                    width.unpacked().set(&mut bytes, i, masked(point)[side])
                });
                unpacked_leaf(width, bytes)
            })
        };
        (values[0] != values[1]).then_some(Self { area, values })
    }
}

/// Returns one value in place of unpacked values that are all the same.
fn unpacked_leaf(width: Width, values: Vec<u8>) -> Leaf {
    width.unpacked().only_value(&values).map_or_else(|| Leaf::Bytes(values.into()), Leaf::Uniform)
}

/// How much of a value counts as changed when any of it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    /// Only the terrain, flags or walls that differ, as in a cell.
    Bit,
    Value,
}

/// Whether changes are checked against what they expect to find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Checked,
    Forced,
}

impl Grain {
    /// The bits of a cell that hold its terrain.
    pub(super) const TERRAIN: u64 = TERRAIN as u64;

    /// Returns the bits that a change from `old` to `new` writes. The terrain is one value, since half of
    /// one terrain and half of another would be a third.
    pub(super) fn mask(self, [old, new]: Pair<u64>) -> u64 {
        let bits = old ^ new;
        match self {
            Self::Bit if bits & Self::TERRAIN != 0 => bits | Self::TERRAIN,
            Self::Value if bits != 0 => u64::MAX,
            _ => bits,
        }
    }
}

impl Piece {
    /// Checks the old values and writes the new. It may fail half done. `what` names the plane in a conflict.
    pub(super) fn apply(
        &self,
        mut tree: TreeMut<'_>,
        grain: Grain,
        mode: Mode,
        what: &str,
    ) -> Result<()> {
        let (width, is_forced) = (tree.plane.spec.width(), mode == Mode::Forced);
        let conflict = |point: Point| Error::ChangeConflict { place: format!("{what} {point}") };
        let mut edit = |start: Point, row: &mut [u8]| {
            for x in 0..row.len() / width.bytes() {
                let point = start.offset(x as i32, 0);
                let (pair @ [old, new], found) =
                    (self.get(width, point), width.unpacked().get(row, x));
                let mask = grain.mask(pair);
                if (found ^ old) & mask != 0 && !is_forced {
                    return Err(conflict(point));
                }
                width.unpacked().set(row, x, found & !mask | new & mask);
            }
            Ok(())
        };
        // A tile may have a piece for each row, and painting would copy it for each.
        let tile = tile::around(self.area.top_left());
        if tile.covers(self.area) && tile != self.area {
            tree.meter.has_changes = true;
            return width.edit_rows(tree.tile_mut(self.area)?, self.area, edit);
        }
        let Some(pair @ [old, new]) = self.uniform_values() else {
            return tree.paint(self.area, Paint::Edit(&mut edit));
        };
        let mask = grain.mask(pair);
        let unexpected = match grain {
            _ if mask == 0 => return Ok(()),
            Grain::Bit => Filter::Byte(Test::equal(mask as u8, (old & mask) as u8).negated()),
            Grain::Value => Filter::OtherThan(old),
        };
        if !is_forced && let Some(point) = tree.as_tree().find(self.area, unexpected).next() {
            return Err(conflict(point?));
        }
        tree.paint(self.area, Paint::Replace(Replacement { from: None, mask, value: new & mask }))
    }
}
