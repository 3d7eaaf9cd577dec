//! Reading layers, and areas as arrays.

use bytegrid::world::{AnyLayer, Number};
use bytegrid::{Area, Point, Side, world};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::{View, area_or_all};
use crate::args::{AreaTuple, Arg, Named, area_tuple};
use crate::arrays;
use crate::errors::{Result, detached};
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
                let dtype = arrays::dtype_of(py, value_type)?;
                let blank = match AnyLayer::from(info).blank().number() {
                    Number::Int(int) => dtype.call_method1("type", (int,))?,
                    Number::Float(float) => dtype.call_method1("type", (float,))?,
                };
                let fields = (name, value_type.name(), dtype, blank, info.on_edges());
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
            let (Arg(area), layer) = (area, find_layer(view, layer, side)?);
            // An empty area is never read, so this checks the side for it.
            layer.read(view, Area::default(), &mut [])?;
            let array = match out {
                Some(out) => arrays::check_out(&out, area, layer.value_type()).map(|()| out)?,
                None => arrays::empty(py, area, layer.value_type())?,
            };
            arrays::fill(&array, |bytes| match area.cell_count() {
                ..=FEW_CELLS => Ok(layer.read(view, area, bytes)?),
                _ => detached(py, || layer.read(view, area, bytes)),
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

    /// Areas that hold every value of a layer that is not blank: about one for each such tile.
    fn used_areas(&self, py: Python<'_>, layer: &str) -> Result<Vec<AreaTuple>> {
        self.long(py, |view| view.used_areas(layer)?.map(|area| area.map(area_tuple)).collect())
    }

    /// A zoomed-out array, with one value for each `factor` x `factor` cells of a layer, or of the
    /// terrain if the layer is None.
    ///
    /// The factor is a power of two, and squares are counted from cell (0, 0). `reduce` is "max",
    /// "min", "mean", or "mode" for the most common value. NaN is no value. The area is by default the
    /// bounds, or else the extent. Asking a world again reads only the tiles that have changed.
    #[pyo3(signature = (area, layer, factor, reduce="max", *, side=None))]
    fn zoom<'py>(
        &self,
        py: Python<'py>,
        area: Option<Arg<Area>>,
        layer: Option<&str>,
        factor: Arg<u32>,
        reduce: &str,
        side: Option<Named<Side>>,
    ) -> Result<Object<'py>> {
        self.with(py, |view| {
            let (area, reduce) = (area_or_all(py, view, area)?, reduce.parse()?);
            let layer = find_layer(view, layer, side)?;
            let mut zooms = std::mem::take(&mut *self.zooms.lock());
            let zoom = detached(py, || zooms.get(view, layer, area, factor.0, reduce))?;
            let array = arrays::empty(py, zoom.squares(), zoom.value_type())?;
            arrays::fill(&array, |bytes| {
                detached(py, || zoom.to_bytes().map(|values| bytes.copy_from_slice(&values)))
            })?;
            *self.zooms.lock() = zooms;
            Ok(array)
        })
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
            let layer = find_layer(view, layer, None)?;
            let value = arrays::scalar(&value, layer.value_type())?;
            detached(py, || layer.count(view, area.0, value))
        })
    }
}

fn item(array: Object<'_>) -> Result<Object<'_>> {
    Ok(array.call_method0(intern!(array.py(), "item"))?)
}

/// Returns the layer with this name, or the cells if there is no name.
pub fn find_layer(
    view: &world::View,
    name: Option<&str>,
    side: Option<Named<Side>>,
) -> Result<AnyLayer> {
    let layer = name.map_or(Ok(AnyLayer::CELLS), |name| AnyLayer::find(view, name))?;
    Ok(layer.side(side.map(|side| side.0)))
}
