//! Reading cells, walls, data and metadata.

use bytegrid::{Area, Flag, Point, Side, Terrain};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::View;
use crate::args::{Arg, Named};
use crate::errors::Result;
use crate::records::{Object, record};

#[pymethods]
impl View {
    /// One cell's terrain, flags and walls.
    fn get<'py>(&self, py: Python<'py>, cell: Arg<Point>) -> Result<Object<'py>> {
        let (cell, walls) = self.quick(py, |view| Ok((view.get(cell.0)?, view.walls(cell.0)?)))?;
        let walls: Vec<_> = walls.sides().map(Side::name).collect();
        let flags: Vec<_> = (0..4).filter(|&number| cell.flag(Flag::ALL[number])).collect();
        record(py, "Cell", (cell.terrain().name(), flags, walls, cell.to_byte()))
    }

    /// Whether a cell has a wall on that side.
    fn wall(&self, py: Python<'_>, cell: Arg<Point>, side: Named<Side>) -> Result<bool> {
        self.quick(py, |view| view.wall(cell.0, side.0))
    }

    /// How many cells of an area have this terrain. The time follows the data, not the area.
    fn count(&self, py: Python<'_>, area: Arg<Area>, terrain: Named<Terrain>) -> Result<u64> {
        self.long(py, |view| view.count(area.0, terrain.0))
    }

    /// The names of the four flags. One that has none is "".
    #[getter]
    fn flag_names(&self, py: Python<'_>) -> Result<[String; 4]> {
        self.quick(py, |view| Ok(Flag::ALL.map(|flag| view.flag_name(flag).into())))
    }

    /// The data on a cell, or None.
    fn data(&self, py: Python<'_>, cell: Arg<Point>) -> Result<Option<Vec<u8>>> {
        self.quick(py, |view| Ok(view.data(cell.0)?.map(|data| data.to_vec())))
    }

    /// The data of each cell in an area that has any, by cell.
    fn data_in<'py>(&self, py: Python<'py>, area: Arg<Area>) -> Result<Bound<'py, PyDict>> {
        let found: Vec<_> = self.long(py, |view| view.data_in(area.0)?.collect())?;
        let by_cell = PyDict::new(py);
        found.iter().try_for_each(|(cell, data)| by_cell.set_item((cell.x, cell.y), &**data))?;
        Ok(by_cell)
    }

    /// The metadata with this name, or None.
    fn metadata(&self, py: Python<'_>, name: &str) -> Result<Option<Vec<u8>>> {
        self.long(py, |view| Ok(view.metadata(name)?.map(|bytes| bytes.to_vec())))
    }

    /// The names of the metadata, sorted.
    #[getter]
    fn metadata_names(&self, py: Python<'_>) -> Result<Vec<String>> {
        self.quick(py, |view| Ok(view.metadata_names().map(Into::into).collect()))
    }
}
