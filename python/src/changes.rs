//! `Changes`: the difference between two commits.

use bytegrid::{Area, world};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::args::{AreaTuple, Arg, area_tuple};
use crate::errors::{Result, detached};

/// All that differs between two commits, from `changes_since`. It is false if nothing does.
///
/// `Transaction.apply` makes the changes, and applying them `inverted` undoes them.
#[pyclass(module = "bytegrid", frozen, eq)]
#[derive(PartialEq)]
pub struct Changes(pub world::Changes);

#[pymethods]
impl Changes {
    /// Areas that hold every cell that may look different: about one for each changed tile.
    fn areas(&self, py: Python<'_>) -> Result<Vec<AreaTuple>> {
        detached(py, || Ok(self.0.areas().into_iter().map(area_tuple).collect()))
    }

    /// The changes that undo these.
    fn inverted(&self, py: Python<'_>) -> Result<Self> {
        detached(py, || Ok(Self(self.0.inverted())))
    }

    /// Only the changes to an area's cells and edges, and to the blocks that touch it.
    fn cropped(&self, py: Python<'_>, area: Arg<Area>) -> Result<Self> {
        detached(py, || Ok(Self(self.0.cropped(area.0))))
    }

    /// Bytes to store or send. They are those of the patch that `bytegrid diff` writes.
    fn to_bytes(&self, py: Python<'_>) -> Result<Vec<u8>> {
        detached(py, || Ok(self.0.to_bytes()))
    }

    /// Checks and reads what `to_bytes` gave.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: Arg<PyBackedBytes>) -> Result<Self> {
        detached(py, || world::Changes::from_bytes(&data.0).map(Self))
    }

    fn __bool__(&self) -> bool {
        !self.0.is_empty()
    }
}
