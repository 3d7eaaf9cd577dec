//! What a world's handle shares with the handles of its transactions.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytegrid::World;
use bytegrid::world::{Editor, Transaction};

use crate::status::{BYTEGRID_ERROR_STATE, Failure, Result};

/// A world that several handles can reach, and that any of them may outlive.
#[derive(Clone)]
pub(crate) struct Writer(Arc<Mutex<State>>);

struct State {
    /// It is `None` once the world is closed.
    editor: Option<Editor>,
    /// How many transactions have begun. Only the last can be open.
    begun: u64,
}

/// Names one transaction, so that its handle can never reach a later one.
#[derive(Clone)]
pub(crate) struct Ticket {
    writer: Writer,
    number: u64,
}

impl Writer {
    pub(crate) fn new(world: World) -> Self {
        Self(Arc::new(Mutex::new(State { editor: Some(Editor::new(world)), begun: 0 })))
    }

    pub(crate) fn begin(&self) -> Result<Ticket> {
        let mut state = self.lock();
        state.editor()?.begin()?;
        state.begun += 1;
        Ok(Ticket { writer: self.clone(), number: state.begun })
    }

    /// Runs `call` on the world. No transaction may be open.
    pub(crate) fn idle<T>(
        &self,
        call: impl FnOnce(&mut World) -> bytegrid::Result<T>,
    ) -> Result<T> {
        Ok(call(self.lock().editor()?.world_mut()?)?)
    }

    /// Rolls back any open transaction, and returns the world unless it was taken before.
    pub(crate) fn take(&self) -> Option<World> {
        self.lock().editor.take().map(Editor::into_world)
    }

    /// A panic leaves the editor sound, with its transaction rolled back, so poison means nothing here.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn editor(&mut self) -> Result<&mut Editor> {
        self.editor
            .as_mut()
            .ok_or_else(|| Failure::new(BYTEGRID_ERROR_STATE, "the world is closed"))
    }
}

impl Ticket {
    pub(crate) fn edit<T>(
        &self,
        edit: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_editor(|editor| editor.edit(edit)?)
    }

    pub(crate) fn finish<T>(
        &self,
        finish: impl FnOnce(Transaction<'_>) -> bytegrid::Result<T>,
    ) -> Result<T> {
        self.with_editor(|editor| Ok(editor.finish(finish)??))
    }

    /// Rolls the transaction back if it is still open.
    pub(crate) fn abandon(&self) {
        let mut state = self.writer.lock();
        if state.begun == self.number {
            state.editor.iter_mut().for_each(Editor::rollback);
        }
    }

    fn with_editor<T>(&self, call: impl FnOnce(&mut Editor) -> Result<T>) -> Result<T> {
        let mut state = self.writer.lock();
        if state.begun != self.number {
            return Err(Failure::new(BYTEGRID_ERROR_STATE, "the transaction is finished"));
        }
        call(state.editor()?)
    }
}
