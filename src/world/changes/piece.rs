//! A rectangle of changed values in one plane.

use std::sync::Arc;

use super::Pair;
use crate::error::{Error, Result};
use crate::geometry::{Area, Point};
use crate::kernel::scan::Test;
use crate::memory;
use crate::world::tile::filter::{Filter, Replacement};
use crate::world::tile::{self, Leaf, SIDE, Width};
use crate::world::tree::paint::Paint;
use crate::world::tree::write::TreeMut;

/// Values that are the same on both sides are no part of the change, and are neither checked nor written.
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
        // A strip is the rows in a run whose differences start and end in the same columns.
        let mut strips: Vec<Area> = Vec::new();
        for (y, (old, new)) in
            (0..).zip(old.chunks(width.row_len()).zip(new.chunks(width.row_len())))
        {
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
                    Leaf::Bytes(bytes.into())
                }
            });
            memory::push(pieces, Self { area, values })
        })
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
        let cells = if self.is_uniform() { self.area.top_left().into() } else { self.area };
        cells
            .positions()
            .map(|point| self.get(Width::BYTE, point))
            .fold(0, |bits, [old, new]| bits | (old ^ new) as u8)
    }

    pub(super) fn is_uniform(&self) -> bool {
        matches!(self.values, [Leaf::Uniform(_), Leaf::Uniform(_)])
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
        let values = if self.is_uniform() {
            masked(area.top_left()).map(Leaf::Uniform)
        } else {
            [0, 1].map(|side| {
                let mut bytes = vec![0; area.cell_count() as usize * width.bytes()];
                area.positions().enumerate().for_each(|(i, point)| {
                    width.unpacked().set(&mut bytes, i, masked(point)[side])
                });
                Leaf::Bytes(Arc::from(bytes))
            })
        };
        (values[0] != values[1]).then_some(Self { area, values })
    }
}

/// How much of a value counts as changed when any of it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    /// Only the bits that differ, as in a cell, whose parts mean different things.
    Bit,
    Value,
}

impl Piece {
    /// Checks the old values and writes the new. It may fail half done. `what` names the plane in a conflict.
    pub(super) fn apply(&self, mut tree: TreeMut<'_>, grain: Grain, what: &str) -> Result<()> {
        let width = tree.plane.spec.width();
        let conflict = |point: Point| Error::ChangeConflict { place: format!("{what} {point}") };
        let mask_of = |[old, new]: Pair<u64>| {
            if grain == Grain::Bit || old == new { old ^ new } else { u64::MAX }
        };
        if !self.is_uniform() {
            let mut edit = |start: Point, row: &mut [u8]| {
                for x in 0..row.len() / width.bytes() {
                    let point = start.offset(x as i32, 0);
                    let (pair @ [old, new], found) =
                        (self.get(width, point), width.unpacked().get(row, x));
                    if (found ^ old) & mask_of(pair) != 0 {
                        return Err(conflict(point));
                    }
                    width.unpacked().set(row, x, found ^ old ^ new);
                }
                Ok(())
            };
            // A tile may have a piece for each row, and painting would copy it for each.
            if tile::around(self.area.top_left()).covers(self.area) {
                tree.meter.has_changes = true;
                return width.edit_rows(tree.tile_mut(self.area)?, self.area, edit);
            }
            return tree.paint(self.area, Paint::Edit(&mut edit));
        }
        let pair @ [old, new] = self.get(width, self.area.top_left());
        let mask = mask_of(pair);
        let unexpected = match grain {
            _ if mask == 0 => return Ok(()),
            Grain::Bit => Filter::Byte(Test::equal(mask as u8, (old & mask) as u8).negated()),
            Grain::Value => Filter::OtherThan(old),
        };
        if let Some(point) = tree.as_tree().find(self.area, unexpected).next() {
            return Err(conflict(point?));
        }
        tree.paint(self.area, Paint::Replace(Replacement { from: None, mask, value: new & mask }))
    }
}
