//! History: what a world keeps, its entries, and taking them back.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytegrid::world::{self, History, Keep, Revision, Selection};
use pyo3::prelude::*;

use crate::args::{Arg, area_tuple};
use crate::changes::Changes;
use crate::errors::{Failure, Result, detached, invalid};
use crate::records::{Object, call, record};
use crate::selection::or_all;
use crate::snapshot::Committed;

const HELPERS: &str = "bytegrid._history";

/// One commit of a world's history, from `log`.
#[pyclass(module = "bytegrid", frozen)]
pub struct Entry {
    entry: world::Entry,
    /// The names of the tags that it had when it was listed.
    #[pyo3(get)]
    tags: Vec<String>,
}

#[pymethods]
impl Entry {
    /// Its number.
    #[getter]
    fn commit(&self) -> u64 {
        self.entry.commit()
    }

    /// When it was made, in UTC.
    #[getter]
    fn time<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let elapsed = self.entry.time().duration_since(UNIX_EPOCH).unwrap_or_default();
        call(py, HELPERS, "time_at", (elapsed,))
    }

    /// Who made it, or None.
    #[getter]
    fn author(&self) -> Option<&str> {
        self.entry.author()
    }

    /// Its note, or None.
    #[getter]
    fn note(&self) -> Option<&str> {
        self.entry.note()
    }

    /// What it changed of the parts that `log` was asked for.
    fn changes(&self, py: Python<'_>) -> Result<Changes> {
        detached(py, || self.entry.changes().map(Changes))
    }

    fn __repr__(&self, py: Python<'_>) -> Result<String> {
        let texts = [("by", self.author()), ("note", self.note())].into_iter();
        let texts: String =
            texts.filter_map(|(label, text)| Some(format!(", {label} {:?}", text?))).collect();
        Ok(format!("<bytegrid.Entry of commit {}, at {}{texts}>", self.commit(), self.time(py)?))
    }
}

#[pymethods]
impl Committed {
    /// The commits in the history, newest first, as a `Log`. It is empty if no history is kept.
    ///
    /// With a `Selection` or an area, it has those that changed something there. `since` is a commit's
    /// number or a tag, for the commits after that, or a time, for those from then on. `until` is the
    /// last that is wanted.
    #[pyo3(signature = (selection=None, *, author=None, since=None, until=None, limit=None))]
    fn log<'py>(
        slf: &Bound<'py, Self>,
        selection: Option<Arg<Selection>>,
        author: Option<&str>,
        since: Option<Arg<Revision>>,
        until: Option<Arg<Revision>>,
        limit: Option<Arg<u32>>,
    ) -> Result<Object<'py>> {
        /// How many entries are read between two looks for Ctrl-C.
        const BATCH: usize = 1024;
        let (py, now) = (slf.py(), Self::get(slf)?);
        let entries = detached(py, || now.history(&or_all(selection)))?;
        let entries = author.into_iter().fold(entries, History::by);
        let entries = since.into_iter().fold(entries, |entries, since| entries.since(since.0));
        let entries = until.into_iter().fold(entries, |entries, until| entries.until(until.0));
        let mut entries = entries.take(limit.map_or(usize::MAX, |limit| limit.0 as usize));
        let with_tags = |entry: world::Entry| {
            let tags = now.tags().filter(|&(_, commit)| commit == entry.commit());
            Entry { tags: tags.map(|(name, _)| name.into()).collect(), entry }
        };
        let log = call(py, HELPERS, "Log", ())?;
        loop {
            let next = entries.by_ref().take(BATCH).map(|entry| entry.map(with_tags));
            let batch = detached(py, || next.collect::<bytegrid::Result<Vec<_>>>())?;
            let is_last = batch.len() < BATCH;
            log.call_method1("extend", (batch,))?;
            if is_last {
                return Ok(log);
            }
            py.check_signals()?;
        }
    }

    /// What `keep_history` was last told, as a `Policy`, or None if no history is kept.
    #[getter]
    fn history_policy<'py>(slf: &Bound<'py, Self>) -> Result<Option<Object<'py>>> {
        let describe = |keep: &Keep| {
            let excepted: Vec<_> = keep.excepted_layers().collect();
            record(slf.py(), "Policy", (keep.age(), keep.max_size(), excepted))
        };
        Self::get(slf)?.history_policy().map(describe).transpose()
    }

    /// The oldest commit that the history can read. With no history, it is this one.
    #[getter]
    fn oldest_commit(slf: &Bound<'_, Self>) -> Result<u64> {
        let now = Self::get(slf)?;
        detached(slf.py(), || now.oldest_commit())
    }

    /// About how many bytes the history takes.
    #[getter]
    fn history_size(slf: &Bound<'_, Self>) -> Result<u64> {
        let now = Self::get(slf)?;
        detached(slf.py(), || now.history_size())
    }

    /// The layers that this past commit lacks, because they are left out of history.
    #[getter]
    fn layers_left_out(slf: &Bound<'_, Self>) -> Result<Vec<String>> {
        Ok(Self::get(slf)?.layers_left_out().map(Into::into).collect())
    }
}

/// How long `keep_history` is to keep commits.
pub enum Lasting {
    All,
    None,
    For(Duration),
}

impl FromPyObject<'_, '_> for Lasting {
    type Error = Failure;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        Ok(match object.extract::<&str>() {
            Ok("all") => Self::All,
            Ok("none") => Self::None,
            _ => Self::For(call(object.py(), HELPERS, "checked_age", (object,))?.extract()?),
        })
    }
}

impl Lasting {
    pub fn policy(self, max_size: Option<u64>, excepted: &[String]) -> Result<Option<Keep>> {
        let keep = match self {
            Self::All => Keep::all(),
            Self::For(age) => Keep::for_time(age),
            Self::None if max_size.is_none() && excepted.is_empty() => return Ok(None),
            Self::None => return Err(invalid("\"none\" takes no `max_size` or `except_layers`")),
        };
        let keep = max_size.into_iter().fold(keep, Keep::at_most);
        Ok(Some(excepted.iter().map(String::as_str).fold(keep, Keep::except_layer)))
    }
}

/// Converts a `datetime` or an RFC 3339 text.
pub fn time_of(object: &Object<'_>) -> Result<SystemTime> {
    let (is_earlier, distance): (bool, Duration) =
        call(object.py(), HELPERS, "from_1970", (object,))?.extract()?;
    let time = if is_earlier {
        UNIX_EPOCH.checked_sub(distance)
    } else {
        UNIX_EPOCH.checked_add(distance)
    };
    time.ok_or_else(|| invalid(format!("this system has no time {object}")))
}

pub fn is_time(object: &Object<'_>) -> Result<bool> {
    match object.extract::<&str>() {
        Ok(text) => Ok(Revision::looks_like_a_time(text)),
        Err(_) => Ok(call(object.py(), HELPERS, "is_datetime", (object,))?.extract()?),
    }
}

/// Takes the entries of any iterable.
pub fn entries_of(entries: &Object<'_>) -> PyResult<Vec<world::Entry>> {
    entries.try_iter()?.map(|item| Ok(item?.cast::<Entry>()?.get().entry.clone())).collect()
}

pub fn skipped(py: Python<'_>, item: world::Skipped) -> Result<Object<'_>> {
    record(py, "Skipped", (item.commit, item.what, item.area.map(area_tuple)))
}

/// Warns that the layers which these past commits lack are skipped.
pub fn warn_of_layers_left_out(py: Python<'_>, views: &[&world::View]) -> Result<()> {
    let names: Vec<_> = views.iter().flat_map(|view| view.layers_left_out()).collect();
    if names.is_empty() {
        Ok(())
    } else {
        call(py, HELPERS, "warn_of_layers_left_out", (names,)).map(drop)
    }
}
