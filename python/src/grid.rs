//! Grid files as arrays, with no copy.

use std::path::PathBuf;

use bytegrid::MappedGrid;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::args::Arg;
use crate::errors::{Result, detached};
use crate::records::{Object, call};

/// The base of the array that `open_grid` gives, which keeps the file mapped and locked.
#[pyclass(module = "bytegrid._native", frozen)]
struct Mapping(MappedGrid);

#[pymethods]
impl Mapping {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (interface, is_read_only) = (PyDict::new(py), true);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", "|u1")?;
        interface.set_item("shape", (self.0.height(), self.0.width()))?;
        let address = self.0.cell_bytes().as_ptr().expose_provenance();
        interface.set_item("data", (address, is_read_only))?;
        Ok(interface)
    }
}

/// The cell bytes of a grid file, as a read-only array that maps it with no copy.
///
/// bytegrid's writers are kept out until the array and all its views are gone. No other program
/// may change or truncate the file meanwhile. Reads are not checksummed: `verify` checks the whole
/// file first.
#[pyfunction]
#[pyo3(signature = (path, *, verify=false))]
pub fn open_grid(py: Python<'_>, path: Arg<PathBuf>, verify: bool) -> Result<Object<'_>> {
    let grid = detached(py, || {
        #[allow(unsafe_code)]
        // SAFETY: the docstring passes the contract on to the caller, as `numpy.memmap` does.
        let grid = unsafe { MappedGrid::open(&path.0)? };
        if verify { grid.verify().map(|()| grid) } else { Ok(grid) }
    })?;
    call(py, "numpy", "asarray", (Mapping(grid),))
}
