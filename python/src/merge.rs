//! `merge`: bringing two sets of edits together.

use bytegrid::world::{self, Prefer};
use pyo3::prelude::*;

use crate::args::area_tuple;
use crate::changes::Changes;
use crate::errors::{Result, detached, invalid};
use crate::records::{Object, record};
use crate::snapshot::Committed;

/// Merges what `ours` and `theirs` have each changed since `base`.
///
/// Layers and kinds are matched by name, so the three may have been imported apart.
#[pyfunction]
pub fn merge(
    base: &Bound<'_, Committed>,
    ours: &Bound<'_, Committed>,
    theirs: &Bound<'_, Committed>,
) -> Result<Merge> {
    let (old, ours, theirs) =
        (Committed::get(base)?, Committed::get(ours)?, Committed::get(theirs)?);
    detached(base.py(), || world::merge(&old, &ours, &theirs).map(Merge))
}

/// The outcome of `merge`: its conflicts, and the changes to apply.
#[pyclass(module = "bytegrid", frozen)]
pub struct Merge(world::Merge);

#[pymethods]
impl Merge {
    /// All that the two sides changed in different ways.
    #[getter]
    fn conflicts<'py>(&self, py: Python<'py>) -> Result<Vec<Object<'py>>> {
        let convert = |conflict: &world::Conflict| {
            record(
                py,
                "Conflict",
                (conflict.to_string(), conflict.layer(), conflict.area().map(area_tuple)),
            )
        };
        self.0.conflicts().iter().map(convert).collect()
    }

    /// The changes that turn our side into the merged world.
    ///
    /// If there are conflicts, this raises `ConflictError` unless `prefer` is "ours" or "theirs".
    #[pyo3(signature = (*, prefer=None))]
    fn changes(&self, py: Python<'_>, prefer: Option<&str>) -> Result<Changes> {
        let prefer = prefer.map(side).transpose()?;
        detached(py, || self.0.changes(prefer).map(Changes))
    }
}

/// The side that the argument `prefer` names.
pub fn side(name: &str) -> Result<Prefer> {
    match name {
        "ours" => Ok(Prefer::Ours),
        "theirs" => Ok(Prefer::Theirs),
        other => Err(invalid(format!(r#"{other:?} is no side: give "ours" or "theirs""#))),
    }
}
