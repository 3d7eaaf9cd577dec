//! The handle through which snapshots and transactions are read.

use std::ffi::c_char;

use bytegrid::world::View;
use bytegrid::{Snapshot, WorldOptions};

use crate::args::{required, text};
use crate::geometry::bytegrid_area;
use crate::outputs::{bytegrid_bytes, free_handle, give_handle, output};
use crate::status::{Failure, Result, bytegrid_status, guard};
use crate::transaction::bytegrid_transaction;
use crate::world::bytegrid_world;
use crate::writer::Ticket;

/// What is read: a snapshot, or an open transaction. A parameter that is named `snapshot` or `earlier`
/// takes only the first.
///
/// A snapshot is a world as of one commit. It never changes, outlives its world, and waits for no writer.
pub struct bytegrid_view(Subject);

enum Subject {
    Snapshot(Snapshot),
    Transaction(Ticket),
}

impl From<Snapshot> for bytegrid_view {
    fn from(snapshot: Snapshot) -> Self {
        Self(Subject::Snapshot(snapshot))
    }
}

pub(crate) unsafe fn with_view<T>(
    view: *const bytegrid_view,
    read: impl FnOnce(&View) -> Result<T>,
) -> Result<T> {
    match &required(view, "view")?.0 {
        Subject::Snapshot(snapshot) => read(snapshot),
        Subject::Transaction(ticket) => ticket.edit(|tx| read(tx)),
    }
}

/// The body of a function that reads.
pub(crate) unsafe fn reading(
    view: *const bytegrid_view,
    read: impl FnOnce(&View) -> Result,
) -> bytegrid_status {
    guard(|| with_view(view, read))
}

pub(crate) unsafe fn committed<'a>(view: *const bytegrid_view, name: &str) -> Result<&'a Snapshot> {
    match &required(view, name)?.0 {
        Subject::Snapshot(snapshot) => Ok(snapshot),
        Subject::Transaction(_) => {
            Err(Failure::invalid(format!("`{name}` must be a snapshot, not a transaction's view")))
        }
    }
}

/// Gives the world as of its last commit. This copies nothing, and does not wait for an open transaction.
/// Free the snapshot with bytegrid_view_free: until then it holds the tiles that later commits replace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_snapshot(
    world: *const bytegrid_world,
    snapshot: *mut *mut bytegrid_view,
) -> bytegrid_status {
    give_handle(snapshot, "snapshot", || Ok(required(world, "world")?.reader.latest()?.into()))
}

/// Gives a view that reads the transaction, with all its edits up to each read. Once the transaction has
/// finished, reads return BYTEGRID_ERROR_STATE. Free the view with bytegrid_view_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_transaction_view(
    transaction: *const bytegrid_transaction,
    view: *mut *mut bytegrid_view,
) -> bytegrid_status {
    give_handle(view, "view", || {
        let ticket = &required(transaction, "transaction")?.0;
        ticket.edit(|_| Ok(bytegrid_view(Subject::Transaction(ticket.clone()))))
    })
}

/// Frees a view. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_view_free(view: *mut bytegrid_view) {
    free_handle(view);
}

/// Gives the number of the snapshot's commit. A new world's is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_commit_number(
    snapshot: *const bytegrid_view,
    commit: *mut u64,
) -> bytegrid_status {
    guard(|| {
        output(commit, "commit")?.write(committed(snapshot, "snapshot")?.commit_number());
        Ok(())
    })
}

/// Gives the smallest area that holds all that is not blank, which is empty for a blank world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_extent(
    view: *const bytegrid_view,
    extent: *mut bytegrid_area,
) -> bytegrid_status {
    reading(view, |view| {
        output(extent, "extent")?.write(view.extent()?.unwrap_or_default().into());
        Ok(())
    })
}

/// Gives the bytes of a .bworld file that holds the snapshot, with its history and tags. Free them with
/// bytegrid_bytes_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_to_bytes(
    snapshot: *const bytegrid_view,
    bytes: *mut bytegrid_bytes,
) -> bytegrid_status {
    guard(|| {
        let bytes = output(bytes, "bytes")?.write(bytegrid_bytes::empty());
        *bytes = bytegrid_bytes::new(committed(snapshot, "snapshot")?.to_bytes()?);
        Ok(())
    })
}

/// Saves the snapshot, with its history and tags, as a .bworld file, which appears whole and durable or not
/// at all. A file that exists is an error, unless `replace` is true. The world's writer may go on meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_backup(
    snapshot: *const bytegrid_view,
    path: *const c_char,
    replace: bool,
) -> bytegrid_status {
    let options = WorldOptions::new().replace(replace);
    guard(|| Ok(options.save(text(path, "path")?, committed(snapshot, "snapshot")?)?))
}
