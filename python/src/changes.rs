//! `Changes`: the difference between two commits.

use std::collections::BTreeMap;

use bytegrid::world::{self, AnyValue, ChangedBlock, Number, Selection, ValueType};
use bytegrid::{Area, Cell, Point, Side};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::args::{AreaTuple, Arg, area_tuple};
use crate::errors::{Result, detached};
use crate::records::{Object, block as block_record, call, record};

type PointTuple = (i32, i32);
/// A place or a name, with what was there before and after.
type Change<Key, T> = (Key, Option<T>, Option<T>);
type Entry = (Area, Option<Side>, AnyValue, AnyValue);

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

    /// Only the changes to what is selected.
    fn selected(&self, py: Python<'_>, selection: Arg<Selection>) -> Result<Self> {
        detached(py, || Ok(Self(self.0.selected(&selection.0))))
    }

    /// How many cells differ in anything. Each counts once.
    #[getter]
    fn cell_count(&self, py: Python<'_>) -> Result<u64> {
        detached(py, || self.0.cell_count())
    }

    /// For each layer that changed in any way, how many of its values did.
    #[getter]
    fn layers(&self) -> BTreeMap<&str, u64> {
        let mut counts = BTreeMap::new();
        for change in self.0.layers() {
            *counts.entry(change.name()).or_default() += change.count();
        }
        counts
    }

    /// Yields `cell, old, new` for each cell whose byte changed, as `read_cells` gives the bytes.
    fn cells<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let entry =
            |(area, old, new): (_, Cell, Cell)| (area_tuple(area), (old.to_byte(), new.to_byte()));
        expand(py, self.0.cell_entries().map(entry).collect::<Vec<_>>())
    }

    /// Yields `cell, side, is_up` for each wall that changed.
    fn walls<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let entry = |(at, side, is_up): (Point, Side, _)| {
            (area_tuple(at.into()), (side.to_string(), is_up))
        };
        expand(py, self.0.walls().map(entry).collect::<Vec<_>>())
    }

    /// Yields `cell, old, new` for each value of a layer that changed.
    fn values<'py>(&self, py: Python<'py>, layer: &str) -> Result<Object<'py>> {
        let entries = self.0.layer_entries(layer, false)?;
        let entry = |(area, _, old, new)| Ok((area_tuple(area), (item(py, old)?, item(py, new)?)));
        expand(py, entries.map(entry).collect::<Result<Vec<_>>>()?)
    }

    /// Yields `cell, side, old, new` for each value of an edge layer that changed.
    fn edges<'py>(&self, py: Python<'py>, layer: &str) -> Result<Object<'py>> {
        let entry = |(area, side, old, new): Entry| {
            Ok((
                area_tuple(area),
                (side.map(|side| side.to_string()), item(py, old)?, item(py, new)?),
            ))
        };
        expand(py, self.0.layer_entries(layer, true)?.map(entry).collect::<Result<Vec<_>>>()?)
    }

    /// A list of `origin, old, new` for each block that came, went or changed. None is no block.
    fn blocks<'py>(&self, py: Python<'py>) -> Result<Vec<Change<PointTuple, Object<'py>>>> {
        let convert = |block: Option<ChangedBlock<'_>>| {
            let convert = |ChangedBlock { footprint, kind, data, .. }| {
                record(
                    py,
                    "ChangedBlock",
                    (block_record(py, &footprint)?, kind.map(|kind| &kind.name), data),
                )
            };
            block.map(convert).transpose()
        };
        self.0
            .blocks()
            .map(|(at, old, new)| Ok(((at.x, at.y), convert(old)?, convert(new)?)))
            .collect()
    }

    /// A list of `cell, old, new` for each cell whose data changed. None is no data.
    fn data(&self) -> Vec<Change<PointTuple, &[u8]>> {
        self.0.data().map(|(at, old, new)| ((at.x, at.y), old, new)).collect()
    }

    /// A list of `name, old, new` for each entry of metadata that changed. None is no entry.
    fn metadata(&self) -> Vec<Change<&str, &[u8]>> {
        self.0.metadata().collect()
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

/// Returns a value as `View.value` would.
fn item(py: Python<'_>, value: AnyValue) -> Result<Object<'_>> {
    Ok(match value.number() {
        Number::Int(int) if value.value_type() == ValueType::Bool => {
            (int != 0).into_bound_py_any(py)
        }
        Number::Int(int) => int.into_bound_py_any(py),
        Number::Float(float) => float.into_bound_py_any(py),
    }?)
}

/// Returns a generator of each cell of each entry, so that a wide fill takes no memory.
fn expand<'py>(py: Python<'py>, entries: impl IntoPyObject<'py>) -> Result<Object<'py>> {
    call(py, "bytegrid._records", "each_cell", (entries,))
}
