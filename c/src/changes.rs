//! The difference between two views, to redraw, undo and redo.

use bytegrid::world::Changes;

use crate::args::required;
use crate::geometry::bytegrid_area;
use crate::outputs::{free_handle, give_handle, give_list, output};
use crate::selection::{bytegrid_selection, selection_of};
use crate::status::{bytegrid_status, guard};
use crate::transaction::{bytegrid_transaction, editing};
use crate::view::{bytegrid_view, committed, with_view};

/// The old and the new values of all that differs between two views. They never change.
pub struct bytegrid_changes(pub(crate) Changes);

/// Gives what has changed from `earlier` to `view`, in the time that the selected parts differ by. Free the
/// changes with bytegrid_changes_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_changes_since(
    view: *const bytegrid_view,
    earlier: *const bytegrid_view,
    selection: *const bytegrid_selection,
    changes: *mut *mut bytegrid_changes,
) -> bytegrid_status {
    give_handle(changes, "changes", || {
        let (earlier, selection) = (committed(earlier, "earlier")?, selection_of(selection)?);
        with_view(view, |view| Ok(bytegrid_changes(Changes::within(earlier, view, &selection)?)))
    })
}

/// Copies areas that between them cover every changed cell to `areas`, which has room for `capacity`.
/// `count` gets how many there are, also with BYTEGRID_ERROR_SHORT_BUFFER.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_changes_areas(
    changes: *const bytegrid_changes,
    areas: *mut bytegrid_area,
    capacity: usize,
    count: *mut usize,
) -> bytegrid_status {
    guard(|| {
        let found = required(changes, "changes")?.0.areas().into_iter().map(bytegrid_area::from);
        give_list(found, (areas, capacity, "areas"), output(count, "count")?)
    })
}

/// Gives the changes that undo these. Free them with bytegrid_changes_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_changes_inverted(
    changes: *const bytegrid_changes,
    inverted: *mut *mut bytegrid_changes,
) -> bytegrid_status {
    give_handle(inverted, "inverted", || {
        Ok(bytegrid_changes(required(changes, "changes")?.0.inverted()))
    })
}

/// Makes the changes. If something that they change is not as they expect, it returns
/// BYTEGRID_ERROR_CONFLICT, or with `force` overwrites it. Other edits do not stop it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_apply(
    transaction: *mut bytegrid_transaction,
    changes: *const bytegrid_changes,
    force: bool,
) -> bytegrid_status {
    editing(transaction, |tx| {
        let changes = &required(changes, "changes")?.0;
        Ok(if force { tx.force(changes) } else { tx.apply(changes) }?)
    })
}

/// Frees changes. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_changes_free(changes: *mut bytegrid_changes) {
    free_handle(changes);
}
