//! Keeping history, listing it, and taking commits back.

use std::ffi::c_char;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, UNIX_EPOCH};

use bytegrid::Snapshot;
use bytegrid::world::{Entry, History, Keep};

use crate::args::{self, Growable, optional_text, required, texts};
use crate::changes::bytegrid_changes;
use crate::outputs::{free_handle, give_handle, give_if_wanted, give_struct, name_field, output};
use crate::past::bytegrid_revision;
use crate::selection::{bytegrid_selection, selection_of};
use crate::status::{Failure, Result, bytegrid_status, guard};
use crate::transaction::{bytegrid_transaction, editing};
use crate::view::{bytegrid_view, committed};
use crate::world::bytegrid_world;

/// How much history a world keeps. With all its fields zero, that is all of it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bytegrid_keep {
    /// The sizeof this struct.
    pub size: usize,
    /// Whether to keep none, and to drop what there is. The other fields must then be zero.
    pub none: bool,
    /// The age at which commits expire.
    pub seconds: u64,
    /// The bytes of history past which the oldest commits expire.
    pub max_size: u64,
    /// The names of layers that are kept only at tags.
    pub except_layers: *const *const c_char,
    /// The length of `except_layers`.
    pub except_layer_count: usize,
}

unsafe impl Growable for bytegrid_keep {}

/// Which commits of the history are meant. It is always optional, and so is each pointer in it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bytegrid_filter {
    /// The sizeof this struct.
    pub size: usize,
    /// Only the commits that changed these parts, and only their changes to them.
    pub selection: *const bytegrid_selection,
    /// Only this author's commits.
    pub author: *const c_char,
    /// Only the commits after this commit or tag, or from this time on.
    pub since: *const bytegrid_revision,
    /// Only the commits up to this commit, tag or time.
    pub until: *const bytegrid_revision,
}

unsafe impl Growable for bytegrid_filter {}

/// One commit of the history.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bytegrid_entry {
    /// The sizeof this struct, which the caller sets.
    pub size: usize,
    /// Its number.
    pub commit: u64,
    /// Its time, in microseconds since the start of 1970 in UTC.
    pub time: u64,
    /// Its author, or "".
    pub author: [c_char; 256],
    /// Its note, or "". The text is the log's, and lasts until the next call on that log.
    pub note: *const c_char,
}

unsafe impl Growable for bytegrid_entry {}

/// The commits of a history that have not been read yet, newest first. Use one from one thread at a time.
pub struct bytegrid_log(Mutex<Cursor>);

struct Cursor {
    entries: History,
    /// The last entry's note, and a NUL.
    note: Vec<u8>,
}

/// Sets how much history the world keeps, durably. A new world keeps none. `keep` is optional, and by
/// default keeps all. No transaction may be open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_keep_history(
    world: *mut bytegrid_world,
    keep: *const bytegrid_keep,
) -> bytegrid_status {
    guard(|| {
        let given = args::options(keep, "keep")?;
        let keep = match given.seconds {
            0 => Keep::all(),
            seconds => Keep::for_time(Duration::from_secs(seconds)),
        };
        let keep = if given.max_size == 0 { keep } else { keep.at_most(given.max_size) };
        let excepted = texts(given.except_layers, given.except_layer_count, "keep->except_layers")?;
        let keep = excepted.into_iter().fold(keep, Keep::except_layer);
        if given.none && keep != Keep::all() {
            return Err(Failure::invalid("`keep->none` takes no limits and no layers"));
        }
        let keep = (!given.none).then_some(keep);
        required(world, "world")?.writer.idle(|world| world.keep_history(keep))
    })
}

/// Erases the commits before this one from the file, now. Tags stay. No transaction may be open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_forget_before(
    world: *mut bytegrid_world,
    revision: *const bytegrid_revision,
) -> bytegrid_status {
    guard(|| {
        let revision = required(revision, "revision")?.checked()?;
        required(world, "world")?.writer.idle(|world| world.forget_before(revision))
    })
}

/// Gives the oldest commit that the snapshot's history can read, which is its own if it keeps none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_oldest_commit(
    snapshot: *const bytegrid_view,
    commit: *mut u64,
) -> bytegrid_status {
    guard(|| {
        output(commit, "commit")?.write(committed(snapshot, "snapshot")?.oldest_commit()?);
        Ok(())
    })
}

/// Says who makes this commit, in up to 255 bytes, for the history.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_set_author(
    transaction: *mut bytegrid_transaction,
    author: *const c_char,
) -> bytegrid_status {
    editing(transaction, |tx| Ok(tx.set_author(args::text(author, "author")?)?))
}

/// Gives this commit a note of up to 65,535 bytes, for the history.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_set_note(
    transaction: *mut bytegrid_transaction,
    note: *const c_char,
) -> bytegrid_status {
    editing(transaction, |tx| Ok(tx.set_note(args::text(note, "note")?)?))
}

/// Starts to list the snapshot's history, which is read as it is needed. Free the log with bytegrid_log_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_log_open(
    snapshot: *const bytegrid_view,
    filter: *const bytegrid_filter,
    log: *mut *mut bytegrid_log,
) -> bytegrid_status {
    give_handle(log, "log", || {
        let entries = filtered(committed(snapshot, "snapshot")?, filter)?;
        Ok(bytegrid_log(Mutex::new(Cursor { entries, note: Vec::new() })))
    })
}

/// Describes the next older commit. After the oldest, it returns BYTEGRID_NONE.
///
/// `changes` is optional, and gets what the commit changed. Free them with bytegrid_changes_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_log_next(
    log: *mut bytegrid_log,
    entry: *mut bytegrid_entry,
    changes: *mut *mut bytegrid_changes,
) -> bytegrid_status {
    give_if_wanted(changes, std::ptr::null_mut());
    guard(|| {
        give_struct(entry, "entry", || {
            let mut cursor = required(log, "log")?.0.lock().unwrap_or_else(PoisonError::into_inner);
            let next = cursor.entries.next().ok_or_else(Failure::none)??;
            let described = cursor.describe(&next)?;
            if !changes.is_null() {
                changes.write(Box::into_raw(Box::new(bytegrid_changes(next.changes()?))));
            }
            Ok(described)
        })
    })
}

/// Frees a log. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_log_free(log: *mut bytegrid_log) {
    free_handle(log);
}

/// Takes back the commits that the filter chooses in the snapshot's history, which with no filter is all
/// of them. What other commits have changed since stays. `skipped` is optional, and gets how many things did.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_revert(
    transaction: *mut bytegrid_transaction,
    snapshot: *const bytegrid_view,
    filter: *const bytegrid_filter,
    skipped: *mut usize,
) -> bytegrid_status {
    editing(transaction, |tx| {
        let entries = filtered(committed(snapshot, "snapshot")?, filter)?;
        give_if_wanted(skipped, tx.revert(entries)?.len());
        Ok(())
    })
}

impl Cursor {
    fn describe(&mut self, entry: &Entry) -> Result<bytegrid_entry> {
        self.note.clear();
        self.note.extend(entry.note().unwrap_or_default().bytes().chain([0]));
        Ok(bytegrid_entry {
            size: 0,
            commit: entry.commit(),
            time: entry.time().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64,
            author: name_field(entry.author().unwrap_or_default())?,
            note: self.note.as_ptr().cast(),
        })
    }
}

unsafe fn filtered(snapshot: &Snapshot, filter: *const bytegrid_filter) -> Result<History> {
    let given = args::options(filter, "filter")?;
    let entries = snapshot.history(&selection_of(given.selection)?)?;
    let entries =
        optional_text(given.author, "filter->author")?.into_iter().fold(entries, History::by);
    let since = given.since.as_ref().map(|since| since.checked()).transpose()?;
    let until = given.until.as_ref().map(|until| until.checked()).transpose()?;
    Ok(until.into_iter().fold(since.into_iter().fold(entries, History::since), History::until))
}
