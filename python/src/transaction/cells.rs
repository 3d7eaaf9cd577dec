//! Editing cells, walls, data, metadata and bounds.

use bytegrid::{Area, Cut, Flag, Point, Side, Terrain};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::Transaction;
use crate::args::{Arg, Named};
use crate::errors::Result;

#[pymethods]
impl Transaction {
    /// Sets a cell's terrain to "grass", "water", "lava" or "rock", and keeps its walls and flags.
    fn set_terrain(&self, py: Python<'_>, cell: Arg<Point>, terrain: Named<Terrain>) -> Result<()> {
        self.quick(py, |tx| tx.set_terrain(cell.0, terrain.0))
    }

    /// Sets the terrain of a whole area, and keeps its walls and flags.
    fn fill(&self, py: Python<'_>, area: Arg<Area>, terrain: Named<Terrain>) -> Result<()> {
        self.long(py, |tx| tx.fill(area.0, terrain.0))
    }

    /// Sets or clears one of a cell's flags, which are numbered 0 to 3.
    #[pyo3(signature = (cell, flag, on=true))]
    fn set_flag(&self, py: Python<'_>, cell: Arg<Point>, flag: Arg<Flag>, on: bool) -> Result<()> {
        self.quick(py, |tx| tx.set_flag(cell.0, flag.0, on))
    }

    /// Names a flag, in up to 63 bytes.
    fn set_flag_name(&self, py: Python<'_>, flag: Arg<Flag>, name: &str) -> Result<()> {
        self.quick(py, |tx| tx.set_flag_name(flag.0, name))
    }

    /// Puts up or takes down the wall on one side of a cell, which its neighbour shares.
    #[pyo3(signature = (cell, side, on=true))]
    fn set_wall(
        &self,
        py: Python<'_>,
        cell: Arg<Point>,
        side: Named<Side>,
        on: bool,
    ) -> Result<()> {
        self.quick(py, |tx| tx.set_wall(cell.0, side.0, on))
    }

    /// Puts up or takes down all the walls around an area.
    #[pyo3(signature = (area, on=true))]
    fn set_border(&self, py: Python<'_>, area: Arg<Area>, on: bool) -> Result<()> {
        self.long(py, |tx| tx.set_border(area.0, on))
    }

    /// Makes all in an area blank. A block that is partly inside is removed whole.
    fn clear(&self, py: Python<'_>, area: Arg<Area>) -> Result<()> {
        self.long(py, |tx| tx.clear(area.0, Cut::LeaveOut))
    }

    /// Sets the bounds, or with None removes them. No data may be outside.
    fn set_bounds(&self, py: Python<'_>, bounds: Option<Arg<Area>>) -> Result<()> {
        self.long(py, |tx| tx.set_bounds(bounds.map(|bounds| bounds.0)))
    }

    /// Puts up to 1 MiB of data on a cell. No bytes at all remove it.
    fn set_data(&self, py: Python<'_>, cell: Arg<Point>, data: Arg<PyBackedBytes>) -> Result<()> {
        self.quick(py, |tx| tx.set_data(cell.0, &*data.0))
    }

    /// Stores up to 64 MiB under a name. No bytes at all remove the name.
    fn set_metadata(&self, py: Python<'_>, name: &str, data: Arg<PyBackedBytes>) -> Result<()> {
        self.long(py, |tx| tx.set_metadata(name, &*data.0))
    }
}
