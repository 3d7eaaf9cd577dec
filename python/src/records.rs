//! Results as the named tuples of `bytegrid._records`, and calls into the package's other modules.

use bytegrid::{BlockId, Catalog, Footprint, Kind, Point};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

use crate::args::area_tuple;
use crate::errors::Result;

pub type Object<'py> = Bound<'py, PyAny>;

/// Calls a function of one of the package's modules.
pub fn call<'py>(
    py: Python<'py>,
    module: &str,
    name: &str,
    args: impl PyCallArgs<'py>,
) -> Result<Object<'py>> {
    Ok(py.import(module)?.getattr(name)?.call1(args)?)
}

pub fn record<'py>(
    py: Python<'py>,
    name: &str,
    fields: impl PyCallArgs<'py>,
) -> Result<Object<'py>> {
    call(py, "bytegrid._records", name, fields)
}

pub fn block<'py>(py: Python<'py>, footprint: &Footprint<Point>) -> Result<Object<'py>> {
    let Footprint { block, bounds, shape, .. } = footprint;
    let origin = (block.origin.x, block.origin.y);
    record(py, "Block", (block.id.get(), origin, area_tuple(*bounds), shape.to_string()))
}

pub fn kind<'py>(
    py: Python<'py>,
    catalog: &Catalog,
    id: BlockId,
    kind: &Kind,
) -> Result<Object<'py>> {
    let [red, green, blue] = kind.colour;
    let (shape, hits) = (kind.shape.to_string(), catalog.hits_left(id));
    record(py, "Kind", (&kind.name, shape, (red, green, blue), &kind.effect, hits))
}

pub fn report(py: Python<'_>, report: bytegrid::formats::Report) -> Result<Object<'_>> {
    record(
        py,
        "Report",
        (report.format.name(), area_tuple(report.area), report.layers, report.notes),
    )
}
