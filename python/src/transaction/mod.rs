//! `Transaction`: edits that take effect together or not at all.

mod blocks;
mod cells;
mod import;
mod values;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytegrid::world;
use pyo3::prelude::*;

use crate::args::Arg;
use crate::changes::Changes;
use crate::errors::{Result, detached};
use crate::history;
use crate::records::Object;
use crate::snapshot::Committed;
use crate::view::{Source, View};
use crate::writer::{Ticket, Writer};

/// One of the three ways to commit.
pub type Commit = fn(world::Transaction<'_>) -> bytegrid::Result<u64>;

/// Edits that take effect together or not at all, from `World.transaction`.
///
/// A `with` block commits it, or rolls it back on an exception. It reads its own edits, which no
/// one else sees. An edit that raises has changed nothing, and the earlier ones can be committed.
#[pyclass(module = "bytegrid", frozen, extends = View)]
pub struct Transaction {
    writer: Arc<Writer>,
    ticket: Ticket,
    commit: Commit,
    /// Whether the caller ended it. If anything else did, leaving the `with` block must raise.
    was_ended: AtomicBool,
}

#[pymethods]
impl Transaction {
    /// Makes the edits the world's next commit, and returns its number.
    fn commit(&self, py: Python<'_>) -> Result<u64> {
        self.was_ended.store(true, Relaxed);
        self.writer.finish(py, &self.ticket, self.commit)
    }

    /// Drops the edits.
    fn rollback(&self, py: Python<'_>) -> Result<()> {
        self.was_ended.store(true, Relaxed);
        self.writer.finish(py, &self.ticket, |_| Ok(()))
    }

    /// Makes the changes, or raises `ConflictError` if what they change is not as they expect.
    ///
    /// With `force` it overwrites whatever it finds instead.
    #[pyo3(signature = (changes, *, force=false))]
    fn apply(&self, py: Python<'_>, changes: &Changes, force: bool) -> Result<()> {
        self.long(py, |tx| if force { tx.force(&changes.0) } else { tx.apply(&changes.0) })
    }

    /// What the transaction has changed so far.
    fn changes(&self, py: Python<'_>) -> Result<Changes> {
        self.long(py, |tx| tx.changes().map(Changes))
    }

    /// Puts an area or a `Selection` back as it is in `earlier`, and leaves the rest alone.
    fn restore(
        &self,
        selection: Arg<world::Selection>,
        earlier: &Bound<'_, Committed>,
    ) -> Result<()> {
        let then = Committed::get(earlier)?;
        history::warn_of_layers_left_out(earlier.py(), &[&then])?;
        self.long(earlier.py(), |tx| tx.restore_within(&selection.0, &then))
    }

    /// Takes back these entries of a `log`, and returns what was `Skipped`.
    ///
    /// What any other commit has changed since then stays, and so do changes of layers and kinds.
    fn revert<'py>(&self, entries: Object<'py>) -> Result<Vec<Object<'py>>> {
        let (py, entries) = (entries.py(), history::entries_of(&entries)?);
        let skipped = self.long(py, |tx| tx.revert(entries.into_iter().map(Ok)))?;
        skipped.into_iter().map(|item| history::skipped(py, item)).collect()
    }

    /// Says who makes this commit, in up to 255 bytes, for the history.
    fn set_author(&self, py: Python<'_>, author: &str) -> Result<()> {
        self.quick(py, |tx| tx.set_author(author))
    }

    /// Gives this commit a note of up to 65,535 bytes, for the history.
    fn set_note(&self, py: Python<'_>, note: &str) -> Result<()> {
        self.quick(py, |tx| tx.set_note(note))
    }

    /// For the tests.
    #[cfg(debug_assertions)]
    fn _panic(&self, py: Python<'_>) -> Result<()> {
        self.long(py, |_| panic!("on request"))
    }

    fn __enter__(slf: Bound<'_, Self>) -> Result<Bound<'_, Self>> {
        slf.get().quick(slf.py(), |_| Ok(())).map(|()| slf)
    }

    #[pyo3(signature = (exception_type, _exception, _traceback, /))]
    fn __exit__(
        &self,
        py: Python<'_>,
        exception_type: Option<Object<'_>>,
        _exception: Object<'_>,
        _traceback: Object<'_>,
    ) -> Result<()> {
        match exception_type {
            _ if self.was_ended.load(Relaxed) => Ok(()),
            None => self.commit(py).map(drop),
            // It fails only if the edits are gone already, which must not hide the exception.
            Some(_) => self.rollback(py).or(Ok(())),
        }
    }
}

impl Transaction {
    pub fn new(writer: Arc<Writer>, ticket: Ticket, commit: Commit) -> PyClassInitializer<Self> {
        let view = View::new(Source::Transaction(writer.clone(), ticket.clone()));
        view.add_subclass(Self { writer, ticket, commit, was_ended: false.into() })
    }

    fn with<T>(
        &self,
        py: Python<'_>,
        edit: impl FnOnce(&mut world::Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        self.writer.edit(py, &self.ticket, edit)
    }

    /// Runs an edit that is shorter than getting the GIL back could be.
    fn quick<T>(
        &self,
        py: Python<'_>,
        edit: impl FnOnce(&mut world::Transaction<'_>) -> bytegrid::Result<T>,
    ) -> Result<T> {
        self.with(py, |tx| Ok(edit(tx)?))
    }

    /// Runs an edit without the GIL.
    fn long<T: Send>(
        &self,
        py: Python<'_>,
        edit: impl FnOnce(&mut world::Transaction<'_>) -> bytegrid::Result<T> + Send,
    ) -> Result<T> {
        self.with(py, |tx| detached(py, || edit(tx)))
    }
}
