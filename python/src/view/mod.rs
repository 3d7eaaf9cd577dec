//! `View`: the reading methods of snapshots, worlds and transactions.

mod blocks;
mod cells;
mod export;
mod search;
mod values;

use std::sync::Arc;

use bytegrid::search::WorldSearcher;
use bytegrid::world;
use bytegrid::{Area, Snapshot};
use parking_lot::Mutex;
use pyo3::prelude::*;

pub use self::values::{FEW_CELLS, find_layer};
use crate::args::{AreaTuple, Arg, area_tuple};
use crate::errors::{Result, detached, guarded, invalid, wrong_state};
use crate::writer::{CLOSED, Ticket, Writer};

/// What a `Snapshot`, a `World` and a `Transaction` can all read.
///
/// A cell is `(x, y)`, an area is `(x, y, width, height)`, and arrays are indexed `[y, x]`.
/// Ground that was never written is blank.
#[pyclass(module = "bytegrid", frozen, subclass)]
pub struct View {
    // These locks are held only with the GIL, and so never across a fork.
    source: Mutex<Source>,
    /// The last search's, with what it prepared.
    searcher: Mutex<Option<WorldSearcher>>,
    zooms: Mutex<world::Zooms>,
}

#[derive(Clone)]
pub enum Source {
    Snapshot(Snapshot),
    /// A world reads its last commit, and so never waits for its writer's lock.
    World(world::Reader),
    Transaction(Arc<Writer>, Ticket),
    Closed(&'static str),
}

#[pymethods]
impl View {
    /// The area outside which nothing can be written or entered, or None.
    #[getter]
    fn bounds(&self, py: Python<'_>) -> Result<Option<AreaTuple>> {
        self.quick(py, |view| Ok(view.bounds().map(area_tuple)))
    }

    /// The smallest area that holds all that is not blank, or None if all is.
    #[getter]
    fn extent(&self, py: Python<'_>) -> Result<Option<AreaTuple>> {
        self.long(py, |view| Ok(view.extent()?.map(area_tuple)))
    }

    /// The area that a call works on: the one given, or else the bounds, or else the extent.
    fn _area(&self, py: Python<'_>, area: Option<Arg<Area>>) -> Result<AreaTuple> {
        self.with(py, |view| area_or_all(py, view, area).map(area_tuple))
    }
}

impl View {
    pub fn new(source: Source) -> PyClassInitializer<Self> {
        Self { source: Mutex::new(source), searcher: Mutex::default(), zooms: Mutex::default() }
            .into()
    }

    pub fn source(&self) -> Source {
        self.source.lock().clone()
    }

    pub fn close(&self, message: &'static str) {
        let old = std::mem::replace(&mut *self.source.lock(), Source::Closed(message));
        drop((old, self.searcher.lock().take()));
        *self.zooms.lock() = world::Zooms::default();
    }

    /// The last commit of a snapshot or a world.
    pub fn snapshot(&self) -> Result<Snapshot> {
        match self.source() {
            Source::Snapshot(snapshot) => Ok(snapshot),
            Source::World(reader) => Ok(reader.latest()?),
            Source::Closed(message) => Err(wrong_state(message)),
            Source::Transaction(..) => Err(wrong_state(CLOSED)),
        }
    }

    /// Runs `call` with the GIL, on one unchanging state of the world.
    pub fn with<T>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&world::View) -> Result<T>,
    ) -> Result<T> {
        match self.source() {
            Source::Transaction(writer, ticket) => writer.edit(py, &ticket, |tx| call(tx)),
            _ => guarded(|| call(&*self.snapshot()?)),
        }
    }

    /// Runs a call that is shorter than getting the GIL back could be.
    fn quick<T>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&world::View) -> bytegrid::Result<T>,
    ) -> Result<T> {
        self.with(py, |view| Ok(call(view)?))
    }

    /// Runs a call without the GIL.
    fn long<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&world::View) -> bytegrid::Result<T> + Send,
    ) -> Result<T> {
        self.with(py, |view| detached(py, || call(view)))
    }
}

fn area_or_all(py: Python<'_>, view: &world::View, area: Option<Arg<Area>>) -> Result<Area> {
    match area.map(|area| area.0).or(view.bounds()) {
        Some(area) => Ok(area),
        None => detached(py, || view.extent())?
            .ok_or_else(|| invalid("the world is blank and has no bounds: give an area")),
    }
}
