//! Reading layers, and areas as arrays.

use bytegrid::{Area, Point, Side, world};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::View;
use crate::args::{Arg, Named};
use crate::arrays;
use crate::errors::{Result, detached, invalid};
use crate::plane::{self, Plane};
use crate::records::{Object, record};

/// Up to a tile's worth of cells is read or written without letting go of the GIL.
pub const FEW_CELLS: u64 = 64 * 64;

#[pymethods]
impl View {
    /// The layers and edge layers by name, in the order of their making.
    #[getter]
    fn layers<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        self.with(py, |view| {
            let layers = PyDict::new(py);
            for info in view.layers() {
                let (name, value_type) = (info.name(), info.value_type());
                let dtype = arrays::dtype_of(py, value_type);
                let bytes = plane::find_any(view, Some(name))?.blank();
                let blank = py.import("numpy")?.call_method1("frombuffer", (bytes, &dtype))?;
                let fields = (name, value_type.name(), dtype, blank.get_item(0)?, info.on_edges());
                layers.set_item(name, record(py, "Layer", fields)?)?;
            }
            Ok(layers)
        })
    }

    /// A layer's values in an area, as a new array or in `out`.
    ///
    /// For an edge layer, `side` says which edge of each cell. A layer of None is the cells.
    #[pyo3(signature = (area, layer, *, side=None, out=None))]
    fn read<'py>(
        &self,
        py: Python<'py>,
        area: Arg<Area>,
        layer: Option<&str>,
        side: Option<Named<Side>>,
        out: Option<Object<'py>>,
    ) -> Result<Object<'py>> {
        self.with(py, |view| {
            let (Arg(area), plane) = (area, find_plane(view, layer, side)?);
            let array = match out {
                Some(out) => arrays::check_out(&out, area, plane.value_type()).map(|()| out)?,
                None => arrays::empty(py, area, plane.value_type())?,
            };
            arrays::fill(&array, |bytes| match area.cell_count() {
                ..=FEW_CELLS => Ok(plane.read(view, area, bytes)?),
                _ => detached(py, || plane.read(view, area, bytes)),
            })?;
            Ok(array)
        })
    }

    /// The cells of an area as bytes: terrain in bits 0-1, the walls on the right and below in
    /// bits 2 and 3, and flags in bits 4-7.
    #[pyo3(signature = (area, *, out=None))]
    fn read_cells<'py>(
        &self,
        py: Python<'py>,
        area: Arg<Area>,
        out: Option<Object<'py>>,
    ) -> Result<Object<'py>> {
        self.read(py, area, None, None, out)
    }

    /// A layer's value at one cell.
    fn value<'py>(&self, py: Python<'py>, cell: Arg<Point>, layer: &str) -> Result<Object<'py>> {
        item(self.read(py, Arg(cell.0.into()), Some(layer), None, None)?)
    }

    /// An edge layer's value on one side of a cell, which its neighbour shares.
    fn edge<'py>(
        &self,
        py: Python<'py>,
        cell: Arg<Point>,
        side: Named<Side>,
        layer: &str,
    ) -> Result<Object<'py>> {
        item(self.read(py, Arg(cell.0.into()), Some(layer), Some(side), None)?)
    }

    /// How many cells of an area, or edges of those cells, have a value. Floats compare by their
    /// bits. The time follows the data, not the area.
    fn count_value(
        &self,
        py: Python<'_>,
        area: Arg<Area>,
        layer: Option<&str>,
        value: Object<'_>,
    ) -> Result<u64> {
        self.with(py, |view| {
            let plane = plane::find_any(view, layer)?;
            let value = arrays::scalar(&value, plane.value_type())?;
            detached(py, || plane.count(view, area.0, &value))
        })
    }
}

fn item(array: Object<'_>) -> Result<Object<'_>> {
    Ok(array.call_method0(intern!(array.py(), "item"))?)
}

/// Like [`plane::find`], with a message that names the argument at fault.
pub fn find_plane(
    view: &world::View,
    layer: Option<&str>,
    side: Option<Named<Side>>,
) -> Result<Box<dyn Plane>> {
    let side = side.map(|side| side.0);
    let on_edges =
        layer.map(|name| view.layer_info(name)).transpose()?.is_some_and(|info| info.on_edges());
    match (on_edges, side, layer.unwrap_or("cells")) {
        (true, None, name) => Err(invalid(format!("{name:?} is an edge layer: give a side"))),
        (false, Some(_), name) => Err(invalid(format!("{name:?} is no edge layer: give no side"))),
        _ => Ok(plane::find(view, layer, side)?),
    }
}
