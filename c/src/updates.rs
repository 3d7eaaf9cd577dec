//! Keeping a replica of a world, or of a part of one.

use std::ffi::c_void;

use bytegrid::world::{Update, Version};

use crate::args::{bytes, required};
use crate::outputs::give_bytes;
use crate::selection::{bytegrid_selection, selection_of};
use crate::status::{Failure, bytegrid_status, guard};
use crate::view::{bytegrid_view, committed};
use crate::world::bytegrid_world;

/// Copies what a replica sends to its primary to `version`, which has room for `capacity` bytes. `length`
/// gets how many there are, also with BYTEGRID_ERROR_SHORT_BUFFER. A replica starts as a new world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_replica_version(
    snapshot: *const bytegrid_view,
    version: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> bytegrid_status {
    guard(|| {
        let found = committed(snapshot, "snapshot")?.replica_version().to_bytes();
        give_bytes(&found, (version, capacity, "version"), length)
    })
}

/// Copies what brings a replica from `version` to the selected parts of `snapshot` to `update`, which has
/// room for `capacity` bytes. `length` gets how many there are, also with BYTEGRID_ERROR_SHORT_BUFFER.
/// Keep the buffer for the next update, since a call that finds it short has done all the work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_update_since(
    snapshot: *const bytegrid_view,
    version: *const c_void,
    version_size: usize,
    selection: *const bytegrid_selection,
    update: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> bytegrid_status {
    guard(|| {
        let (snapshot, selection) = (committed(snapshot, "snapshot")?, selection_of(selection)?);
        let version = Version::from_bytes(bytes(version, version_size, "version")?)?;
        let found = snapshot.update_within(version, &selection)?;
        give_bytes(found.as_bytes(), (update, capacity, "update"), length)
    })
}

/// Commits an update to a replica, which may have no open transaction. If the update is repeated or late,
/// it changes nothing and returns BYTEGRID_NONE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_apply_update(
    world: *mut bytegrid_world,
    update: *const c_void,
    size: usize,
) -> bytegrid_status {
    guard(|| {
        let (world, update) = (required(world, "world")?, bytes(update, size, "update")?);
        let was_new =
            world.writer.idle(|world| world.apply_update(&Update::from_bytes(update)?))?;
        was_new.then_some(()).ok_or_else(Failure::none)
    })
}
