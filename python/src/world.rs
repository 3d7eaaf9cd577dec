//! `World`: the one handle that can change a world.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytegrid::world::Revision;
use bytegrid::{Area, Point};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;

use crate::args::Arg;
use crate::errors::{Result, detached};
use crate::history::{Lasting, time_of};
use crate::records::{Object, call};
use crate::replica::Update;
use crate::selection::Names;
use crate::snapshot::{Committed, options};
use crate::transaction::{Commit, Transaction};
use crate::view::{Source, View};
use crate::writer::{CLOSED, Writer};

/// A world, and the one handle that can change it. It reads as its last commit.
///
/// `World()` is in memory, and `World.create` and `World.open` are in a file. A `with` block
/// closes it.
#[pyclass(module = "bytegrid", frozen, extends = Committed)]
pub struct World {
    writer: Arc<Writer>,
    budget: AtomicUsize,
}

#[pymethods]
impl World {
    #[new]
    #[pyo3(signature = (*, bounds=None))]
    fn new(bounds: Option<Arg<Area>>) -> Result<PyClassInitializer<Self>> {
        let world = bounds.map(|bounds| bytegrid::World::with_bounds(bounds.0)).transpose()?;
        Ok(Self::wrap(world.unwrap_or_default()))
    }

    /// Makes a world file. One that exists is a `FileExistsError`, unless `replace` is set.
    ///
    /// `cache` is the most bytes of decoded tiles to keep: 256 MiB by default.
    #[staticmethod]
    #[pyo3(signature = (path, *, bounds=None, replace=false, cache=None))]
    fn create(
        py: Python<'_>,
        path: Arg<PathBuf>,
        bounds: Option<Arg<Area>>,
        replace: bool,
        cache: Option<Arg<usize>>,
    ) -> Result<Bound<'_, Self>> {
        let world = detached(py, || options(bounds, cache).replace(replace).create(&path.0))?;
        Ok(Bound::new(py, Self::wrap(world))?)
    }

    /// Opens a world file for writing. If it has a writer already, that is a `BlockingIOError`.
    #[staticmethod]
    #[pyo3(signature = (path, *, cache=None))]
    fn open(
        py: Python<'_>,
        path: Arg<PathBuf>,
        cache: Option<Arg<usize>>,
    ) -> Result<Bound<'_, Self>> {
        let world = detached(py, || options(None, cache).open(&path.0))?;
        Ok(Bound::new(py, Self::wrap(world))?)
    }

    /// A world in memory, from the bytes of a file. All of them are checked.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: Arg<PyBackedBytes>) -> Result<Bound<'_, Self>> {
        let world = detached(py, || bytegrid::World::from_bytes(&data.0))?;
        Ok(Bound::new(py, Self::wrap(world))?)
    }

    /// Starts a transaction. A world has one at a time.
    ///
    /// Without `durable` its commit does not wait for the disk: it survives the end of the process
    /// at once, and a power cut within a second. With `lazy` it writes nothing yet, whatever
    /// `durable` is: the lazy commits of five seconds are saved together, and a crash loses those
    /// since the last save.
    ///
    /// `author`, `note` and `time` go to the history, if one is kept. The time is by default the
    /// clock's, and cannot be before the last commit's.
    #[pyo3(signature = (*, durable=true, lazy=false, author=None, note=None, time=None))]
    fn transaction<'py>(
        &self,
        py: Python<'py>,
        durable: bool,
        lazy: bool,
        author: Option<&str>,
        note: Option<&str>,
        time: Option<Object<'py>>,
    ) -> Result<Bound<'py, Transaction>> {
        let commit: Commit = match (lazy, durable) {
            (true, _) => |tx| tx.commit_lazy(),
            (false, true) => |tx| tx.commit(),
            (false, false) => |tx| tx.commit_deferred(),
        };
        let time = time.as_ref().map(time_of).transpose()?;
        let ticket = self.writer.begin(py, self.transaction_budget())?;
        // After a refusal the ticket is dropped, which ends the transaction.
        self.writer.edit(py, &ticket, |tx| {
            author.into_iter().try_for_each(|author| tx.set_author(author))?;
            note.into_iter().try_for_each(|note| tx.set_note(note))?;
            Ok(time.into_iter().try_for_each(|time| tx.set_time(time))?)
        })?;
        Ok(Bound::new(py, Transaction::new(self.writer.clone(), ticket, commit))?)
    }

    /// The most bytes that a later transaction's tiles and data may take: 256 MiB unless it is set.
    #[getter]
    fn transaction_budget(&self) -> usize {
        self.budget.load(Relaxed)
    }

    #[setter]
    fn set_transaction_budget(&self, bytes: Arg<usize>) {
        self.budget.store(bytes.0, Relaxed);
    }

    /// Writes a Dask array into a layer, chunk by chunk, in bounded memory.
    ///
    /// A layer that is missing is added, with the array's type. It commits each 64 MiB, but
    /// an exception leaves all values as they were. A layer of None is the cells.
    #[pyo3(signature = (top_left, layer, array, *, side=None))]
    fn write_dask(
        slf: &Bound<'_, Self>,
        top_left: Arg<Point>,
        layer: Option<&str>,
        array: Object<'_>,
        side: Option<&str>,
    ) -> Result<()> {
        let args = (slf, (top_left.0.x, top_left.0.y), layer, array, side);
        call(slf.py(), "bytegrid._dask", "write_dask", args).map(drop)
    }

    /// Writes a 2D Zarr array into a layer, committing as `write_dask` does.
    ///
    /// The layer, its place and its side are by default those that `to_zarr` noted, or else
    /// "values" at (0, 0). A layer that is missing is added, with the fill value as its blank
    /// value. The names of the dimensions are obeyed, and so are xarray's scale, offset and missing
    /// value. Other keywords, such as `storage_options`, go to `zarr.open_array`.
    #[pyo3(signature = (store, layer=None, *, top_left=None, **options))]
    fn from_zarr(
        slf: &Bound<'_, Self>,
        store: Object<'_>,
        layer: Option<&str>,
        top_left: Option<Arg<Point>>,
        options: Option<Bound<'_, PyDict>>,
    ) -> Result<()> {
        let args = (slf, store, layer, top_left.map(|Arg(cell)| (cell.x, cell.y)), options);
        call(slf.py(), "bytegrid._zarr", "from_zarr", args).map(drop)
    }

    /// Keeps the last commit under a name, durably, and returns its number. `as_of` reads it.
    ///
    /// With `replace`, a name that is in use moves to this commit, in one step.
    #[pyo3(signature = (name, *, replace=false))]
    fn tag(&self, py: Python<'_>, name: &str, replace: bool) -> Result<u64> {
        self.writer
            .idle(py, |world| if replace { world.replace_tag(name) } else { world.tag(name) })
    }

    /// Deletes a tag. What only it needed is gone from the file after the next compaction.
    fn delete_tag(&self, py: Python<'_>, name: &str) -> Result<()> {
        self.writer.idle(py, |world| world.delete_tag(name))
    }

    /// Sets how much history the world keeps, durably. A new world keeps none.
    ///
    /// `keep` is "all", a `timedelta` after which commits expire, or "none", which drops the
    /// history. The oldest also expire past `max_size` bytes. `except_layers` are kept only at tags.
    #[pyo3(signature = (keep=Lasting::All, *, max_size=None, except_layers=None), text_signature = "($self, keep='all', *, max_size=None, except_layers=None)")]
    fn keep_history(
        &self,
        py: Python<'_>,
        keep: Lasting,
        max_size: Option<Arg<usize>>,
        except_layers: Option<Names>,
    ) -> Result<()> {
        let excepted = except_layers.map(|names| names.listed("except_layers")).transpose()?;
        let keep =
            keep.policy(max_size.map(|bytes| bytes.0 as u64), &excepted.unwrap_or_default())?;
        self.writer.idle(py, |world| world.keep_history(keep))
    }

    /// Erases the commits before this number, tag or time from the file, now. Tags stay.
    fn forget_before(&self, py: Python<'_>, revision: Arg<Revision>) -> Result<()> {
        self.writer.idle(py, |world| world.forget_before(revision.0))
    }

    /// Brings this replica to the update's version, in one durable commit.
    ///
    /// Returns False if the update is repeated or late. Raises `UpdateGapError` if an earlier one
    /// was lost, and `DivergedError` if the replica must start again as a new world.
    fn apply_update(&self, py: Python<'_>, update: &Update) -> Result<bool> {
        let budget = self.transaction_budget();
        self.writer.idle(py, |world| {
            world.set_transaction_budget(budget);
            world.apply_update(&update.0)
        })
    }

    /// Makes all commits durable now.
    fn sync(&self, py: Python<'_>) -> Result<()> {
        self.writer.idle(py, |world| world.sync())
    }

    /// Returns once the commit with this number would survive a power cut.
    ///
    /// Any thread may call it, also while a transaction is open, and all who wait share one sync.
    fn wait_durable(&self, py: Python<'_>, commit: Arg<u64>) -> Result<()> {
        self.writer.wait_durable(py, commit.0)
    }

    /// Rewrites the file without its dead bytes now. That also happens by itself.
    fn compact(&self, py: Python<'_>) -> Result<()> {
        self.writer.idle(py, |world| world.compact().map(drop))
    }

    /// Takes the reason why the last checkpoint or compaction failed, or None. Nothing was lost.
    fn upkeep_error(&self, py: Python<'_>) -> Result<Option<String>> {
        self.writer.idle(py, |world| Ok(world.upkeep_error().map(|error| error.to_string())))
    }

    /// Rolls back any open transaction, and lets another writer in. Snapshots stay readable.
    ///
    /// If every commit is stored but the file could not be compacted, that is a `RuntimeWarning`. In
    /// a forked child it leaves the file and the parent alone.
    fn close(slf: &Bound<'_, Self>) -> Result<()> {
        slf.as_super().as_super().get().close(CLOSED);
        let writer = &slf.get().writer;
        if writer.is_inherited() { Ok(()) } else { writer.close(slf.py()) }
    }
}

impl World {
    fn wrap(world: bytegrid::World) -> PyClassInitializer<Self> {
        let (view, budget) = (View::new(Source::World(world.reader())), world.transaction_budget());
        let writer = Arc::new(Writer::new(world));
        view.add_subclass(Committed).add_subclass(Self { writer, budget: budget.into() })
    }
}
