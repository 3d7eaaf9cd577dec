//! `Snapshot`, what it shares with `World`, and `Reader`.

use std::io::Cursor;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use bytegrid::world::{Revision, Selection, Version};
use bytegrid::{Area, WorldOptions, world};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::args::Arg;
use crate::changes::Changes;
use crate::errors::{Result, detached, invalid};
use crate::history::warn_of_layers_left_out;
use crate::records::{Object, call};
use crate::replica::Update;
use crate::selection::or_all;
use crate::source::Remote;
use crate::view::{Source, View};

/// What a `Snapshot` and a `World` share: each stands for a commit, which for a world is its last.
#[pyclass(module = "bytegrid", frozen, subclass, extends = View)]
pub struct Committed;

#[pymethods]
impl Committed {
    /// How many commits have changed the world.
    #[getter]
    fn commit(slf: &Bound<'_, Self>) -> Result<u64> {
        Ok(Self::get(slf)?.commit_number())
    }

    /// Which commit of which history this is. Equal versions have equal contents.
    #[getter]
    fn version(slf: &Bound<'_, Self>) -> Result<Vec<u8>> {
        Ok(Self::get(slf)?.version().to_bytes())
    }

    /// The absolute path of the file, or None for a world in memory, in bytes or at a URL.
    #[getter]
    fn path(slf: &Bound<'_, Self>) -> Result<Option<PathBuf>> {
        Ok(Self::get(slf)?.path().map(Into::into))
    }

    /// Whether `close` was called.
    #[getter]
    fn closed(slf: &Bound<'_, Self>) -> bool {
        matches!(slf.as_super().get().source(), Source::Closed(_))
    }

    /// A snapshot of this commit, which outlasts later commits and `close`.
    fn snapshot<'py>(slf: &Bound<'py, Self>) -> Result<Bound<'py, Snapshot>> {
        Snapshot::with_origin(slf.py(), Self::get(slf)?, Self::origin(slf))
    }

    /// The bytes of a file that holds this commit, for `bytegrid.open` or `World.from_bytes`.
    ///
    /// They have the history and the tags up to this commit, unless `history` is False.
    #[pyo3(signature = (*, history=true))]
    fn to_bytes(slf: &Bound<'_, Self>, history: bool) -> Result<Vec<u8>> {
        let snapshot = Self::to_save(slf, history)?;
        detached(slf.py(), || snapshot.to_bytes())
    }

    /// The changes that turn `earlier` into this commit. The time follows the difference.
    ///
    /// `selection` is a `Selection` or an area. What it leaves out costs no time.
    #[pyo3(signature = (earlier, selection=None))]
    fn changes_since(
        slf: &Bound<'_, Self>,
        earlier: &Bound<'_, Self>,
        selection: Option<Arg<Selection>>,
    ) -> Result<Changes> {
        let (old, new) = (Self::get(earlier)?, Self::get(slf)?);
        warn_of_layers_left_out(slf.py(), &[&old, &new])?;
        detached(slf.py(), || world::Changes::within(&old, &new, &or_all(selection)).map(Changes))
    }

    /// The commit number of each tag, by name, oldest first.
    #[getter]
    fn tags<'py>(slf: &Bound<'py, Self>) -> Result<Bound<'py, pyo3::types::PyDict>> {
        Ok(pyo3::types::IntoPyDict::into_py_dict(Self::get(slf)?.tags(), slf.py())?)
    }

    /// A snapshot of a commit that is kept, by its number, its tag, or a time that has a zone.
    fn as_of<'py>(slf: &Bound<'py, Self>, revision: Arg<Revision>) -> Result<Bound<'py, Snapshot>> {
        let now = Self::get(slf)?;
        let then = detached(slf.py(), || now.as_of(revision.0))?;
        Snapshot::with_origin(slf.py(), then, Self::origin(slf))
    }

    /// The version that a replica sends to its primary, to ask for an `Update`.
    #[getter]
    fn replica_version(slf: &Bound<'_, Self>) -> Result<Vec<u8>> {
        Ok(Self::get(slf)?.replica_version().to_bytes())
    }

    /// The update that brings a replica from its `replica_version` to this commit.
    ///
    /// With a `Selection` or an area, the replica holds exactly that, and learns nothing else.
    #[pyo3(signature = (version, selection=None))]
    fn update_since(
        slf: &Bound<'_, Self>,
        version: Arg<Version>,
        selection: Option<Arg<Selection>>,
    ) -> Result<Update> {
        let now = Self::get(slf)?;
        detached(slf.py(), || now.update_within(version.0, &or_all(selection)).map(Update))
    }

    /// Whether this is the version's commit, whichever release wrote the version's bytes.
    fn _has_version(slf: &Bound<'_, Self>, version: Arg<Version>) -> Result<bool> {
        Ok(Self::get(slf)?.version() == version.0)
    }

    /// Saves a compact copy of this commit, with its version. It appears whole or not at all.
    ///
    /// It has the history and the tags up to this commit, unless `history` is False.
    #[pyo3(signature = (path, *, replace=false, history=true))]
    fn backup(
        slf: &Bound<'_, Self>,
        path: Arg<PathBuf>,
        replace: bool,
        history: bool,
    ) -> Result<()> {
        let snapshot = Self::to_save(slf, history)?;
        detached(slf.py(), || WorldOptions::new().replace(replace).save(&path.0, &snapshot))
    }

    /// Checks all that is stored, and raises `DamagedError` with the places that fail.
    fn verify(slf: &Bound<'_, Self>) -> Result<()> {
        let snapshot = Self::get(slf)?;
        detached(slf.py(), || snapshot.verify().map(drop))
    }

    /// A layer as a lazy Dask array, in chunks of whole tiles. A layer of None is the cells.
    ///
    /// Its tasks carry the path or URL and this version, and raise `VersionError` if it is no
    /// longer kept. The area is by default the bounds, or else the extent. `chunks` is a height and a
    /// width, or one number for both, in multiples of 64.
    #[pyo3(signature = (layer, area=None, *, chunks=None, side=None))]
    fn to_dask<'py>(
        slf: &Bound<'py, Self>,
        layer: Option<&str>,
        area: Option<Object<'py>>,
        chunks: Option<Object<'py>>,
        side: Option<&str>,
    ) -> Result<Object<'py>> {
        call(
            slf.py(),
            "bytegrid._dask",
            "to_dask",
            (Self::snapshot(slf)?, layer, area, chunks, side),
        )
    }

    /// Writes a layer as a Zarr v3 array, and returns it. A layer of None is the cells.
    ///
    /// `store` is a path, a URL or a store of `zarr`. The attribute "origin" is the area's `[x, y]`,
    /// the fill value is the blank value, and blank chunks are not stored. Other keywords, such as
    /// `chunks`, `overwrite` and `storage_options`, go to `zarr.create_array`.
    #[pyo3(signature = (store, layer, area=None, *, side=None, **options))]
    fn to_zarr<'py>(
        slf: &Bound<'py, Self>,
        store: Object<'py>,
        layer: Option<&str>,
        area: Option<Object<'py>>,
        side: Option<&str>,
        options: Option<Bound<'py, pyo3::types::PyDict>>,
    ) -> Result<Object<'py>> {
        let args = (Self::snapshot(slf)?, store, layer, area, side, options);
        call(slf.py(), "bytegrid._zarr", "to_zarr", args)
    }

    fn __repr__(slf: &Bound<'_, Self>) -> Result<String> {
        let class = slf.get_type().name()?;
        let Ok(now) = Self::get(slf) else { return Ok(format!("<bytegrid.{class}, closed>")) };
        let url = slf.getattr("_origin").and_then(|origin| origin.getattr("name")?.extract());
        let name = now.path().map(PathBuf::from).or(url.ok());
        let place = name.map_or("in memory".into(), |name| format!("of {name:?}"));
        let layers: Vec<_> = now.layers().iter().map(|info| info.name()).collect();
        Ok(format!("<bytegrid.{class} {place}, commit {}, layers {layers:?}>", now.commit_number()))
    }

    fn __enter__(slf: Bound<'_, Self>) -> Result<Bound<'_, Self>> {
        Self::get(&slf).map(|_| slf)
    }

    #[pyo3(signature = (_exception_type, _exception, _traceback, /))]
    fn __exit__(
        slf: &Bound<'_, Self>,
        _exception_type: Object<'_>,
        _exception: Object<'_>,
        _traceback: Object<'_>,
    ) -> PyResult<()> {
        slf.call_method0("close").map(drop)
    }
}

impl Committed {
    pub fn get(slf: &Bound<'_, Self>) -> Result<bytegrid::Snapshot> {
        slf.as_super().get().snapshot()
    }

    fn origin(slf: &Bound<'_, Self>) -> Option<Py<PyAny>> {
        slf.cast::<Snapshot>().ok().and_then(|snapshot| snapshot.get()._origin(slf.py()))
    }

    fn to_save(slf: &Bound<'_, Self>, has_history: bool) -> Result<bytegrid::Snapshot> {
        let snapshot = Self::get(slf)?;
        warn_of_layers_left_out(slf.py(), &[&snapshot])?;
        Ok(if has_history { snapshot } else { snapshot.without_past() })
    }
}

/// A world as of one commit. It never changes, blocks nobody, and can be read by many threads.
///
/// It pickles as its path, URL or bytes, and its version.
#[pyclass(module = "bytegrid", frozen, extends = Committed)]
pub struct Snapshot {
    origin: parking_lot::Mutex<Option<Py<PyAny>>>,
}

#[pymethods]
impl Snapshot {
    /// Lets go of the file and the cache, as dropping the snapshot does.
    fn close(slf: &Bound<'_, Self>) {
        slf.as_super().as_super().get().close("the snapshot is closed");
        let _origin = slf.get().origin.lock().take();
    }

    /// The bytes or the `RemoteFile` that it reads, if it has no path.
    #[getter]
    fn _origin(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        self.origin.lock().as_ref().map(|origin| origin.clone_ref(py))
    }

    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> Result<Object<'py>> {
        call(slf.py(), "bytegrid._versions", "reduce", (slf,))
    }
}

impl Snapshot {
    fn wrap(py: Python<'_>, snapshot: bytegrid::Snapshot) -> Result<Bound<'_, Self>> {
        Self::with_origin(py, snapshot, None)
    }

    fn with_origin(
        py: Python<'_>,
        snapshot: bytegrid::Snapshot,
        origin: Option<Py<PyAny>>,
    ) -> Result<Bound<'_, Self>> {
        let view = View::new(Source::Snapshot(snapshot)).add_subclass(Committed);
        Ok(Bound::new(py, view.add_subclass(Self { origin: origin.into() }))?)
    }
}

pub fn options(bounds: Option<Arg<Area>>, cache: Option<Arg<usize>>) -> WorldOptions {
    let options =
        bounds.into_iter().fold(WorldOptions::new(), |options, area| options.bounds(area.0));
    cache.into_iter().fold(options, |options, bytes| options.cache(bytes.0))
}

/// A snapshot of a world's latest commit, whose tiles are read as they are needed.
///
/// `path` is that of a file, which another process may be writing, or the bytes of a file, or a URL.
/// A URL needs the extra `bytegrid[fsspec]`, and `storage_options` go to its file system.
/// `cache` is the most bytes of decoded tiles to keep: 256 MiB by default.
#[pyfunction]
#[pyo3(signature = (path, *, cache=None, storage_options=None))]
pub fn open<'py>(
    path: Object<'py>,
    cache: Option<Arg<usize>>,
    storage_options: Option<Object<'py>>,
) -> Result<Bound<'py, Snapshot>> {
    let (py, options) = (path.py(), options(None, cache));
    let (snapshot, origin) = if path.extract::<&str>().is_ok_and(|text| text.contains("://")) {
        let file = call(py, "bytegrid._remote", "RemoteFile", (path, storage_options))?;
        let source = Remote::new(file.clone())?;
        (detached(py, || options.snapshot(source))?, file)
    } else if storage_options.is_some() {
        return Err(invalid("`storage_options` are only for a URL"));
    } else if let Ok(Arg::<PyBackedBytes>(bytes)) = path.extract() {
        let Ok(origin) = (&bytes).into_pyobject(py);
        (detached(py, || options.snapshot(Cursor::new(bytes)))?, origin.into_any())
    } else if path.is_instance_of::<pyo3::types::PyString>() || path.hasattr("__fspath__")? {
        return Reader::new(py, path.extract()?, cache)?.latest(py);
    } else {
        let message = format!("give a path, a URL or bytes, not {}", path.get_type().name()?);
        return Err(PyTypeError::new_err(message).into());
    };
    Snapshot::with_origin(py, snapshot, Some(origin.unbind()))
}

/// Follows the commits of a world file. It takes no lock, and its snapshots share one cache.
#[pyclass(module = "bytegrid", frozen)]
pub struct Reader {
    reader: world::Reader,
    process: u32,
    path: PathBuf,
    options: WorldOptions,
}

impl Reader {
    /// A forked child opens the file again, since a thread of its parent may have held a lock.
    fn get(&self) -> bytegrid::Result<world::Reader> {
        match self.process == std::process::id() {
            true => Ok(self.reader.clone()),
            false => self.options.reader(&self.path),
        }
    }
}

#[pymethods]
impl Reader {
    #[new]
    #[pyo3(signature = (path, *, cache=None))]
    fn new(py: Python<'_>, path: Arg<PathBuf>, cache: Option<Arg<usize>>) -> Result<Self> {
        let (Arg(path), options) = (path, options(None, cache));
        let reader = detached(py, || options.reader(&path))?;
        Ok(Self { reader, process: std::process::id(), path, options })
    }

    /// The world as of its latest commit.
    fn latest<'py>(&self, py: Python<'py>) -> Result<Bound<'py, Snapshot>> {
        Snapshot::wrap(py, detached(py, || self.get()?.latest())?)
    }

    /// The latest snapshot as soon as it is not `seen`, or None after `timeout` seconds.
    #[pyo3(signature = (seen, timeout=None))]
    fn wait_after<'py>(
        &self,
        seen: &Bound<'py, Committed>,
        timeout: Option<f64>,
    ) -> Result<Option<Bound<'py, Snapshot>>> {
        /// How long Ctrl-C may go unnoticed.
        const TURN: Duration = Duration::from_millis(100);
        let (py, seen, start) = (seen.py(), Committed::get(seen)?, Instant::now());
        let timeout = match timeout.unwrap_or(f64::INFINITY) {
            seconds @ 0.0.. => Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
            seconds => return Err(invalid(format!("{seconds} is no number of seconds"))),
        };
        loop {
            let left = timeout.saturating_sub(start.elapsed());
            match detached(py, || self.get()?.wait_after(&seen, left.min(TURN)))? {
                Some(next) => return Snapshot::wrap(py, next).map(Some),
                None if left <= TURN => return Ok(None),
                None => py.check_signals()?,
            }
        }
    }
}
