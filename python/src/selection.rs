//! `Selection`: which parts of a world are meant.

use bytegrid::Area;
use bytegrid::world::{self, Part};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::args::Arg;
use crate::errors::{Failure, Result, invalid};

/// Which parts of a world are meant, for changes, `restore` and updates.
///
/// `layers` and `metadata` are True for all, False for none, or the names that are meant.
/// `without_layers` and `without_metadata` leave names out. With an area, metadata is left out
/// unless it is asked for, and a block is selected if it touches the area.
#[pyclass(module = "bytegrid", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub struct Selection(world::Selection);

/// True for all names, False for none, one name, or any iterable of them.
pub struct Names {
    has_all: bool,
    listed: Vec<String>,
}

#[pymethods]
impl Selection {
    #[new]
    #[pyo3(signature = (
        area=None, *, cells=true, blocks=true, block_data=true, data=true,
        layers=None, metadata=None, without_layers=None, without_metadata=None
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        area: Option<Arg<Area>>,
        cells: bool,
        blocks: bool,
        block_data: bool,
        data: bool,
        layers: Option<Names>,
        metadata: Option<Names>,
        without_layers: Option<Names>,
        without_metadata: Option<Names>,
    ) -> Self {
        let mut selection =
            area.map_or_else(world::Selection::all, |area| world::Selection::area(area.0));
        let parts = [
            (Part::Cells, cells),
            (Part::Blocks, blocks),
            (Part::BlockData, block_data),
            (Part::Data, data),
        ];
        for (part, _) in parts.into_iter().filter(|(_, is_on)| !is_on) {
            selection = selection.without(part);
        }
        let (with_layer, without_layer) =
            (world::Selection::with_layer, world::Selection::without_layer);
        selection = Names::select(
            selection,
            Part::Layers,
            [layers, without_layers],
            [with_layer, without_layer],
        );
        let (with_name, without_name) =
            (world::Selection::with_metadata, world::Selection::without_metadata);
        Self(Names::select(
            selection,
            Part::Metadata,
            [metadata, without_metadata],
            [with_name, without_name],
        ))
    }

    /// The same parts, in another area.
    fn within(&self, area: Arg<Area>) -> Self {
        Self(self.0.clone().within(area.0))
    }

    fn __repr__(&self) -> String {
        format!("<bytegrid.{:?}>", self.0)
    }
}

type Step = fn(world::Selection, &str) -> world::Selection;

impl Names {
    /// The names, where True for all of them would make no sense.
    pub fn listed(self, argument: &str) -> Result<Vec<String>> {
        let refusal = || invalid(format!("`{argument}` takes names, not True"));
        (!self.has_all).then_some(self.listed).ok_or_else(refusal)
    }

    /// Gives `selection` only the `wanted` names of a part, and then takes the `unwanted` ones out.
    fn select(
        mut selection: world::Selection,
        part: Part,
        [wanted, unwanted]: [Option<Self>; 2],
        [with, without]: [Step; 2],
    ) -> world::Selection {
        if let Some(Self { has_all, listed }) = wanted {
            selection = if has_all { selection.with(part) } else { selection.without(part) };
            selection = listed.iter().map(String::as_str).fold(selection, with);
        }
        match unwanted {
            Some(Self { has_all: true, .. }) => selection.without(part),
            Some(Self { listed, .. }) => listed.iter().map(String::as_str).fold(selection, without),
            None => selection,
        }
    }
}

impl FromPyObject<'_, '_> for Names {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let listed = match object.extract() {
            Ok(has_all) => return Ok(Self { has_all, listed: Vec::new() }),
            // A string is iterable, and its letters would hide no layer.
            Err(_) if object.is_instance_of::<PyString>() => vec![object.extract()?],
            Err(_) => object.try_iter()?.map(|name| name?.extract()).collect::<PyResult<_>>()?,
        };
        Ok(Self { has_all: false, listed })
    }
}

/// A `Selection`, or an area, which stands for all that is in it.
impl FromPyObject<'_, '_> for Arg<world::Selection> {
    type Error = Failure;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        Ok(Self(match object.cast::<Selection>() {
            Ok(selection) => selection.get().0.clone(),
            Err(_) => world::Selection::area(object.extract::<Arg<Area>>()?.0),
        }))
    }
}

/// No selection stands for the whole world.
pub fn or_all(selection: Option<Arg<world::Selection>>) -> world::Selection {
    selection.map(|selection| selection.0).unwrap_or_default()
}
