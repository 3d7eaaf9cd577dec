//! Edits that take effect together or not at all.

use bytegrid::world::Transaction;

use crate::args::{choice, required};
use crate::outputs::{free_handle, give_handle, give_if_wanted};
use crate::status::{Result, bytegrid_status, guard};
use crate::world::bytegrid_world;
use crate::writer::Ticket;

/// Edits that take effect together or not at all. Calls on one transaction from several threads take turns.
pub struct bytegrid_transaction(pub(crate) Ticket);

/// One of the BYTEGRID_COMMIT_ constants.
pub type bytegrid_commit_kind = u32;

/// The commit returns once it would survive a power cut.
pub const BYTEGRID_COMMIT_DURABLE: bytegrid_commit_kind = 0;
/// The commit returns once it would survive the end of the process, and is durable within a second.
pub const BYTEGRID_COMMIT_DEFERRED: bytegrid_commit_kind = 1;
/// The commit returns once this process can read it, and is saved within five seconds.
pub const BYTEGRID_COMMIT_LAZY: bytegrid_commit_kind = 2;

impl Drop for bytegrid_transaction {
    fn drop(&mut self) {
        self.0.abandon();
    }
}

/// The body of a function that edits.
pub(crate) unsafe fn editing(
    transaction: *mut bytegrid_transaction,
    edit: impl FnOnce(&mut Transaction<'_>) -> Result,
) -> bytegrid_status {
    guard(|| required(transaction, "transaction")?.0.edit(edit))
}

/// Starts a transaction. A world has one at a time: while one is open, this returns BYTEGRID_ERROR_STATE
/// on any thread, and does not wait. Free it with bytegrid_transaction_free, also after it has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_begin(
    world: *mut bytegrid_world,
    transaction: *mut *mut bytegrid_transaction,
) -> bytegrid_status {
    give_handle(transaction, "transaction", || {
        required(world, "world")?.writer.begin().map(bytegrid_transaction)
    })
}

/// Finishes the transaction, and makes its edits the world's next commit. If that fails, they are rolled
/// back. `commit` is optional, and gets the commit's number, which stays as it was if nothing was written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_commit(
    transaction: *mut bytegrid_transaction,
    kind: bytegrid_commit_kind,
    commit: *mut u64,
) -> bytegrid_status {
    const KINDS: [fn(Transaction<'_>) -> bytegrid::Result<u64>; 3] =
        [|tx| tx.commit(), |tx| tx.commit_deferred(), |tx| tx.commit_lazy()];
    guard(|| {
        let finish = choice(kind, &KINDS, "bytegrid_commit_kind")?;
        give_if_wanted(commit, required(transaction, "transaction")?.0.finish(finish)?);
        Ok(())
    })
}

/// Finishes the transaction, and discards its edits. The handle must still be freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_rollback(
    transaction: *mut bytegrid_transaction,
) -> bytegrid_status {
    guard(|| required(transaction, "transaction")?.0.finish(|_| Ok(())))
}

/// Rolls the transaction back if it is open, and frees its handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_transaction_free(transaction: *mut bytegrid_transaction) {
    free_handle(transaction);
}

/// Panics in the middle of an edit.
///
/// cbindgen:ignore
#[cfg(feature = "test-panic")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_test_panic(
    transaction: *mut bytegrid_transaction,
) -> bytegrid_status {
    editing(transaction, |_| panic!("the test asked for it"))
}
