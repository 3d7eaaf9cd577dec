//! The state that a `World` and its `Transaction` share, behind one lock.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use bytegrid::World;
use bytegrid::world::Transaction;
use parking_lot::ReentrantMutex;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use self_cell::{MutBorrow, self_cell};

use crate::errors::{InternalError, Result, detached, guarded, wrong_state};

pub const CLOSED: &str = "the world is closed";
const FINISHED: &str = "the transaction is finished";

/// It is `None` only while it commits.
type Pending<'a> = Option<Transaction<'a>>;

self_cell!(
    /// A world with the transaction that borrows it.
    struct Editing {
        owner: MutBorrow<World>,
        #[not_covariant]
        dependent: Pending,
    }
);

/// Python's `Transaction` holds the only strong reference, so dropping it abandons the edits.
pub type Ticket = Arc<()>;

enum State {
    Idle(World),
    Editing(Editing, Weak<()>),
    Closed,
}

pub struct Writer {
    process: u32,
    /// Reentrant, so that Python code which runs inside a call gets an error and not a deadlock.
    state: ReentrantMutex<RefCell<State>>,
}

impl Writer {
    pub fn new(world: World) -> Self {
        let state = ReentrantMutex::new(RefCell::new(State::Idle(world)));
        Self { process: std::process::id(), state }
    }

    /// Whether this process is a fork of the one that opened the world.
    pub fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }

    /// Runs `call` on the world, without the GIL.
    pub fn idle<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut World) -> bytegrid::Result<T> + Send,
    ) -> Result<T> {
        self.locked(py, |state| {
            let world = state.idle()?;
            detached(py, || call(world))
        })
    }

    pub fn begin(&self, py: Python<'_>, budget: usize) -> Result<Ticket> {
        self.locked(py, |state| {
            state.idle()?.set_transaction_budget(budget);
            let world = MutBorrow::new(state.take_world().ok_or_else(|| wrong_state(CLOSED))?);
            let ticket = Ticket::default();
            detached(py, || {
                match Editing::try_new_or_recover(world, |world| {
                    world.borrow_mut().begin().map(Some)
                }) {
                    Ok(editing) => *state = State::Editing(editing, Arc::downgrade(&ticket)),
                    Err((world, error)) => {
                        *state = State::Idle(world.into_inner());
                        return Err(error);
                    }
                }
                Ok(ticket)
            })
        })
    }

    /// Runs `call` on the ticket's transaction, with the GIL.
    pub fn edit<T>(
        &self,
        py: Python<'_>,
        ticket: &Ticket,
        call: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        self.locked(py, |state| {
            let result = state.editing(ticket)?.with_dependent_mut(|_, tx| {
                guarded(|| call(tx.as_mut().ok_or_else(|| wrong_state(FINISHED))?))
            });
            // A panic may have left the edit half done.
            if result.as_ref().is_err_and(|failure| failure.0.is_instance_of::<InternalError>(py)) {
                state.end_transaction();
            }
            result
        })
    }

    /// Ends the ticket's transaction, whatever `call` makes of it without the GIL.
    pub fn finish<T: Send>(
        &self,
        py: Python<'_>,
        ticket: &Ticket,
        call: impl FnOnce(Transaction<'_>) -> bytegrid::Result<T> + Send,
    ) -> Result<T> {
        self.locked(py, |state| {
            let result = state.editing(ticket)?.with_dependent_mut(|_, tx| {
                let tx = tx.take().ok_or_else(|| wrong_state(FINISHED))?;
                detached(py, || call(tx))
            });
            state.end_transaction();
            result
        })
    }

    pub fn close(&self, py: Python<'_>) -> Result<()> {
        self.locked(py, |state| {
            let world = state.take_world();
            detached(py, || world.map_or(Ok(()), World::close))
        })
    }

    fn locked<T>(&self, py: Python<'_>, call: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        // This comes first, since a thread that did not survive the fork may hold the lock.
        if self.is_inherited() {
            return Err(wrong_state(
                "a forked child can read its parent's world, but not change it",
            ));
        }
        let lock = self.state.lock_py_attached(py);
        let busy = |_| wrong_state("the transaction is in the middle of another call");
        let mut state = lock.try_borrow_mut().map_err(busy)?;
        guarded(|| call(&mut state))
    }
}

impl State {
    fn idle(&mut self) -> Result<&mut World> {
        if matches!(self, Self::Editing(_, ticket) if ticket.strong_count() == 0) {
            self.end_transaction();
        }
        match self {
            Self::Idle(world) => Ok(world),
            Self::Editing(..) => {
                Err(wrong_state("the world has an open transaction: finish it first"))
            }
            Self::Closed => Err(wrong_state(CLOSED)),
        }
    }

    fn editing(&mut self, ticket: &Ticket) -> Result<&mut Editing> {
        match self {
            Self::Editing(editing, open) if open.as_ptr() == Arc::as_ptr(ticket) => Ok(editing),
            Self::Closed => Err(wrong_state(CLOSED)),
            _ => Err(wrong_state(FINISHED)),
        }
    }

    /// Drops any edits that were not committed.
    fn end_transaction(&mut self) {
        *self = self.take_world().map_or(Self::Closed, Self::Idle);
    }

    fn take_world(&mut self) -> Option<World> {
        match std::mem::replace(self, Self::Closed) {
            Self::Idle(world) => Some(world),
            Self::Editing(editing, _) => Some(editing.into_owner().into_inner()),
            Self::Closed => None,
        }
    }
}
