//! Editing blocks and their kinds.

use bytegrid::{Block, BlockId, HitOutcome, Kind, OnHit, Point, Shape, Transform, world};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::Transaction;
use crate::args::{Arg, Named};
use crate::errors::{Result, invalid};
use crate::records::{self, Object};

const TURNS: [(&str, Transform); 6] = [
    ("rotate_right", Transform::RotateRight),
    ("rotate_half", Transform::RotateHalf),
    ("rotate_left", Transform::RotateLeft),
    ("flip_horizontal", Transform::FlipHorizontal),
    ("flip_vertical", Transform::FlipVertical),
    ("transpose", Transform::Transpose),
];

#[pymethods]
impl Transaction {
    /// Adds a kind of block to the catalog, and returns its id.
    ///
    /// A shape is drawn in rows, such as "###/.#.". A kind takes an id for each of its `hits`, and
    /// with None it cannot be broken.
    #[pyo3(signature = (name, shape, *, hits=1, colour=None, effect=""))]
    fn declare_kind(
        &self,
        py: Python<'_>,
        name: &str,
        shape: Named<Shape>,
        hits: Option<u32>,
        colour: Option<[Arg<u8>; 3]>,
        effect: &str,
    ) -> Result<u8> {
        let mut kind = Kind::new(name, shape.0).with_effect(effect);
        kind.colour = colour.map_or(kind.colour, |colour| colour.map(|part| part.0));
        kind.on_hit = hits.map_or(OnHit::Nothing, |_| OnHit::Break);
        self.long(py, |tx| tx.declare_kind(kind, hits.unwrap_or(1))).map(BlockId::get)
    }

    /// Places a block of any shape, with an id from 1 to 127. An overlap is a `ConflictError`.
    fn place_block<'py>(
        &self,
        py: Python<'py>,
        top_left: Arg<Point>,
        id: Arg<BlockId>,
        shape: Named<Shape>,
    ) -> Result<Option<Object<'py>>> {
        self.placing(py, |tx| tx.place_block(top_left.0, id.0, &shape.0))
    }

    /// Places a block in the shape of its kind, which is given by id or by name.
    fn place_kind<'py>(
        &self,
        top_left: Arg<Point>,
        kind: Object<'py>,
    ) -> Result<Option<Object<'py>>> {
        let id = match kind.extract::<&str>() {
            Ok(name) => self.quick(kind.py(), |tx| tx.kind(name))?,
            Err(_) => kind.extract::<Arg<BlockId>>()?.0,
        };
        self.placing(kind.py(), |tx| tx.place_kind(top_left.0, id))
    }

    /// Moves the block that covers a cell, with its data.
    fn move_block<'py>(
        &self,
        py: Python<'py>,
        cell: Arg<Point>,
        top_left: Arg<Point>,
    ) -> Result<Option<Object<'py>>> {
        self.placing(py, |tx| tx.move_block(cell.0, top_left.0))
    }

    /// Turns or mirrors the block that covers a cell, and keeps its top-left corner. `how` is
    /// "rotate_right", "rotate_half", "rotate_left", "flip_horizontal", "flip_vertical" or
    /// "transpose".
    fn turn_block<'py>(
        &self,
        py: Python<'py>,
        cell: Arg<Point>,
        how: &str,
    ) -> Result<Option<Object<'py>>> {
        let (_, transform) = TURNS.into_iter().find(|turn| turn.0 == how).ok_or_else(|| {
            invalid(format!("{how:?} is not one of {}", TURNS.map(|turn| turn.0).join(", ")))
        })?;
        self.placing(py, |tx| tx.turn_block(cell.0, transform))
    }

    /// Removes the block that covers a cell, and returns it, or None if there is none.
    fn remove_block<'py>(&self, py: Python<'py>, cell: Arg<Point>) -> Result<Option<Object<'py>>> {
        let removed = self.quick(py, |tx| tx.remove_block(cell.0))?;
        removed.map(|footprint| records::block(py, &footprint)).transpose()
    }

    /// Hits the block that covers a cell: "unharmed", "damaged" or "broken", or None for no block.
    fn hit(&self, py: Python<'_>, cell: Arg<Point>) -> Result<Option<&'static str>> {
        Ok(self.quick(py, |tx| tx.hit(cell.0))?.map(|hit| match hit.outcome {
            HitOutcome::Damaged => "damaged",
            HitOutcome::Broken => "broken",
            _ => "unharmed",
        }))
    }

    /// Puts up to 1 MiB of data on the block that covers a cell. No bytes at all remove it.
    fn set_block_data(
        &self,
        py: Python<'_>,
        cell: Arg<Point>,
        data: Arg<PyBackedBytes>,
    ) -> Result<()> {
        self.quick(py, |tx| tx.set_block_data(cell.0, &*data.0))
    }
}

impl Transaction {
    /// Runs an edit that puts a block somewhere, and describes the block.
    fn placing<'py>(
        &self,
        py: Python<'py>,
        place: impl FnOnce(&mut world::Transaction<'_>) -> bytegrid::Result<Block<Point>>,
    ) -> Result<Option<Object<'py>>> {
        let placed = self.quick(py, |tx| place(tx).and_then(|block| tx.footprint(block.origin)))?;
        placed.map(|footprint| records::block(py, &footprint)).transpose()
    }
}
