//! Following a file that another process writes.

use std::ffi::c_char;
use std::time::Duration;

use bytegrid::world::Reader;

use crate::args::{self, required, text};
use crate::outputs::{free_handle, give_handle};
use crate::status::{Failure, bytegrid_status};
use crate::view::{bytegrid_view, committed};
use crate::world::bytegrid_options;

/// Reads a file beside its writer, which may be in any process.
pub struct bytegrid_reader(Reader);

/// Opens a .bworld file to read. `options` is optional, and only its `cache` matters here. Free the reader
/// with bytegrid_reader_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_reader_open(
    path: *const c_char,
    options: *const bytegrid_options,
    reader: *mut *mut bytegrid_reader,
) -> bytegrid_status {
    give_handle(reader, "reader", || {
        let options = args::options(options, "options")?.for_a_file()?;
        Ok(bytegrid_reader(options.reader(text(path, "path")?)?))
    })
}

/// Gives the file's latest commit. Free the snapshot with bytegrid_view_free.
///
/// `earlier` is optional. With it, the call blocks until there is another commit than that one, and
/// returns BYTEGRID_NONE if none has come after `milliseconds`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_reader_latest(
    reader: *const bytegrid_reader,
    earlier: *const bytegrid_view,
    milliseconds: u32,
    snapshot: *mut *mut bytegrid_view,
) -> bytegrid_status {
    give_handle(snapshot, "snapshot", || {
        let reader = &required(reader, "reader")?.0;
        if earlier.is_null() {
            return Ok(reader.latest()?.into());
        }
        let timeout = Duration::from_millis(milliseconds.into());
        let next = reader.wait_after(committed(earlier, "earlier")?, timeout)?;
        next.map(bytegrid_view::from).ok_or_else(Failure::none)
    })
}

/// Frees a reader. Its snapshots go on working. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_reader_free(reader: *mut bytegrid_reader) {
    free_handle(reader);
}
