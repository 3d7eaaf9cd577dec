//! Tags, past snapshots, and restoring from them.

use std::ffi::c_char;
use std::time::{Duration, UNIX_EPOCH};

use bytegrid::World;
use bytegrid::world::Revision;

use crate::args::{Growable, required, text};
use crate::outputs::{give_handle, give_struct, name_field, output};
use crate::selection::{bytegrid_selection, selection_of};
use crate::status::{Failure, Result, bytegrid_status, guard};
use crate::transaction::{bytegrid_transaction, editing};
use crate::view::{bytegrid_view, committed};
use crate::world::bytegrid_world;

/// One of the BYTEGRID_REVISION_ constants.
pub type bytegrid_revision_kind = u32;

/// The commit whose number is `number`.
pub const BYTEGRID_REVISION_COMMIT: bytegrid_revision_kind = 0;
/// The commit that has the tag `tag`.
pub const BYTEGRID_REVISION_TAG: bytegrid_revision_kind = 1;
/// The last commit that was made by the time `number`, in microseconds since the start of 1970 in UTC.
pub const BYTEGRID_REVISION_TIME: bytegrid_revision_kind = 2;

/// Names a commit.
#[repr(C)]
pub struct bytegrid_revision {
    /// Which of the other fields is used, and how.
    pub kind: bytegrid_revision_kind,
    /// A commit's number, or a time.
    pub number: u64,
    /// A tag's name.
    pub tag: *const c_char,
}

/// A commit that a world keeps whole, by name.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bytegrid_tag_info {
    /// The sizeof this struct, which the caller sets.
    pub size: usize,
    /// The tag's name.
    pub name: [c_char; 256],
    /// The commit's number.
    pub commit: u64,
}

unsafe impl Growable for bytegrid_tag_info {}

impl bytegrid_revision {
    pub(crate) unsafe fn checked(&self) -> Result<Revision> {
        match self.kind {
            BYTEGRID_REVISION_COMMIT => Ok(Revision::Commit(self.number)),
            BYTEGRID_REVISION_TAG => Ok(Revision::Tag(text(self.tag, "revision->tag")?.into())),
            BYTEGRID_REVISION_TIME => {
                let time = UNIX_EPOCH.checked_add(Duration::from_micros(self.number));
                time.map(Revision::Time)
                    .ok_or_else(|| Failure::invalid("the time is too far in the future"))
            }
            kind => Err(Failure::invalid(format!("{kind} is not a bytegrid_revision_kind"))),
        }
    }
}

/// Keeps the last commit whole, durably, under a name that does not look like a number or a time. With
/// `replace`, a name that is in use moves to that commit, in one step. No transaction may be open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_tag(
    world: *mut bytegrid_world,
    name: *const c_char,
    replace: bool,
) -> bytegrid_status {
    guard(|| {
        let (name, tag) =
            (text(name, "name")?, if replace { World::replace_tag } else { World::tag });
        required(world, "world")?.writer.idle(|world| tag(world, name).map(drop))
    })
}

/// Deletes a tag. No transaction may be open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_delete_tag(
    world: *mut bytegrid_world,
    name: *const c_char,
) -> bytegrid_status {
    guard(|| {
        let name = text(name, "name")?;
        required(world, "world")?.writer.idle(|world| world.delete_tag(name))
    })
}

/// Describes the tag at `index`, counting from 0, oldest first. Past the last, it returns BYTEGRID_NONE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_tag_at(
    snapshot: *const bytegrid_view,
    index: usize,
    info: *mut bytegrid_tag_info,
) -> bytegrid_status {
    guard(|| {
        give_struct(info, "info", || {
            let found = committed(snapshot, "snapshot")?.tags().nth(index);
            let (name, commit) = found.ok_or_else(Failure::none)?;
            Ok(bytegrid_tag_info { size: 0, name: name_field(name)?, commit })
        })
    })
}

/// Gives the world as of a commit that it has kept, as an ordinary snapshot. Free it with bytegrid_view_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_as_of(
    snapshot: *const bytegrid_view,
    revision: *const bytegrid_revision,
    past: *mut *mut bytegrid_view,
) -> bytegrid_status {
    give_handle(past, "past", || {
        let revision = required(revision, "revision")?.checked()?;
        Ok(committed(snapshot, "snapshot")?.as_of(revision)?.into())
    })
}

/// Gives the same commit with no history and no tags, so that a backup or the bytes of it have none. Free it
/// with bytegrid_view_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_without_past(
    snapshot: *const bytegrid_view,
    present: *mut *mut bytegrid_view,
) -> bytegrid_status {
    give_handle(present, "present", || Ok(committed(snapshot, "snapshot")?.without_past().into()))
}

/// Copies the name of a layer that a past snapshot lacks, because it is left out of history, to `name`, which
/// has room for 256 bytes. `index` counts those layers from 0. Past the last, it returns BYTEGRID_NONE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_layer_left_out_at(
    snapshot: *const bytegrid_view,
    index: usize,
    name: *mut c_char,
) -> bytegrid_status {
    guard(|| {
        let found = committed(snapshot, "snapshot")?.layers_left_out().nth(index);
        output(name.cast(), "name")?.write(name_field(found.ok_or_else(Failure::none)?)?);
        Ok(())
    })
}

/// Makes the selected parts as they were in `earlier`, whatever has happened to them since. A layer that is
/// left out of history is skipped, unless `earlier` is a tag: bytegrid_layer_left_out_at names those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_restore(
    transaction: *mut bytegrid_transaction,
    selection: *const bytegrid_selection,
    earlier: *const bytegrid_view,
) -> bytegrid_status {
    editing(transaction, |tx| {
        Ok(tx.restore_within(&selection_of(selection)?, committed(earlier, "earlier")?)?)
    })
}
