//! What a search of the history looks for in each plane, given a selection.

use std::ops::Range;

use super::index::{PlaneIndex, SCHEMAS};
use crate::encoding::shape::Shape;
use crate::geometry::Area;
use crate::world::selection::Selection;
use crate::world::tile::SIDE;
use crate::world::tree::plane::{BLOCK_DATA, BRICKS, CELL_DATA, CELLS, FIXED, METADATA};
use crate::world::tree::square::{EVERYWHERE, Square};
use crate::world::view::View;
use crate::world::view::edges::Half;

/// What is sought in one plane.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) plane: u64,
    pub(super) leaf_shift: u8,
    /// A change of any cell here may change the selection.
    pub(super) around: Area,
    /// A change of a single cell here does, if its commit is later than `certain_after`.
    pub(super) inside: Area,
    pub(super) certain_after: u64,
    /// No later commit changes the selection in this plane.
    pub(super) until: u64,
    /// Whether one cell is selected, and this is the plane of the cells or of a layer that is not on edges.
    pub(super) has_one_value: bool,
    /// In that case, this is the value after the commits that are still to be searched.
    pub(super) value: Option<Value>,
}

/// What is known of the selected cell's value.
#[derive(Clone, Copy)]
pub(super) enum Value {
    /// No commit has changed it since, so the present has it.
    Present,
    Known(u64),
}

impl Target {
    /// `last_schema` is the last commit that changed the schema. Up to there, a layer may have had another
    /// name.
    pub(super) fn new(
        view: &View,
        selection: &Selection,
        plane: &PlaneIndex,
        last_schema: u64,
    ) -> Option<Self> {
        let area = selection.area.map_or(EVERYWHERE, |area| area.intersection(Area::ALL));
        let grown = |margin| if selection.area.is_some() { area.grown(margin) } else { area };
        let with_rims = selection
            .area
            .map_or(area, |_| Half::Right.owners_in(area).union(Half::Down.owners_in(area)));
        let (leaf_shift, id) = (plane.spec.leaf_shift(), plane.spec.id);
        let is_one_cell = area.cell_count() == 1;
        let doubtful = |around| Self {
            plane: id,
            leaf_shift,
            around,
            inside: area,
            certain_after: u64::MAX,
            until: u64::MAX,
            has_one_value: false,
            value: Some(Value::Present),
        };
        if id == SCHEMAS.id {
            return Some(doubtful(EVERYWHERE));
        } else if id < FIXED.len() as u64 {
            return match id as usize {
                CELLS if selection.cells => Some(Self {
                    certain_after: 0,
                    has_one_value: is_one_cell,
                    ..doubtful(with_rims)
                }),
                BRICKS | BLOCK_DATA if selection.blocks || selection.block_data => {
                    Some(doubtful(grown(Shape::MAX_SIDE)))
                }
                CELL_DATA if selection.data => Some(doubtful(area)),
                METADATA if !selection.metadata.has_none() => Some(doubtful(EVERYWHERE)),
                _ => None,
            };
        }
        let layer = view.layers().iter().find(|layer| layer.plane_ids().contains(&id));
        let target = match layer.is_some_and(|layer| !layer.on_edges) {
            true => Self { has_one_value: is_one_cell, ..doubtful(area) },
            false => doubtful(with_rims),
        };
        // The changes of a commit never have a layer that is left out at either end of it.
        let is_excepted =
            view.history_policy().is_some_and(|keep| keep.excepted_layers().next().is_some());
        match layer.map(|layer| selection.layers.has(&layer.name)) {
            _ if selection.layers.has_none() => None,
            _ if layer.is_some_and(|layer| {
                view.history_policy().is_some_and(|keep| keep.excepts(&layer.name))
            }) =>
            {
                Some(Self { until: last_schema, ..target })
            }
            Some(true) if selection.layers.has_all() && !is_excepted => {
                Some(Self { certain_after: 0, ..target })
            }
            Some(true) => Some(Self { certain_after: last_schema, ..target }),
            _ => Some(Self { until: last_schema, ..target }),
        }
    }

    /// The columns and the rows of a tile of `square` in which a change may change the selection.
    pub(super) fn columns_and_rows(&self, square: Square) -> (Range<u8>, Range<u8>) {
        let (piece, side) = (square.clip(self.around), SIDE as u32);
        let range = |start: i32, len: u32| {
            let start = start as u32 % side;
            start as u8..(start + len.min(side)).min(side) as u8
        };
        (range(piece.x, piece.width), range(piece.y, piece.height))
    }
}
