//! Byte strings on cells, on blocks and by name.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use crate::args::{bytes, text};
use crate::geometry::bytegrid_point;
use crate::outputs::give_bytes;
use crate::status::{Result, bytegrid_status};
use crate::transaction::{bytegrid_transaction, editing};
use crate::view::{bytegrid_view, reading};

/// Copies a cell's data to `data`, which has room for `capacity` bytes. `length` gets how many there are,
/// also with BYTEGRID_ERROR_SHORT_BUFFER. It is 0 if the cell has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_data(
    view: *const bytegrid_view,
    cell: bytegrid_point,
    data: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> bytegrid_status {
    reading(view, |view| give_data(view.data(cell)?, data, capacity, length))
}

/// Sets a cell's data, of up to 1 MiB. A `size` of 0 removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_set_data(
    transaction: *mut bytegrid_transaction,
    cell: bytegrid_point,
    data: *const c_void,
    size: usize,
) -> bytegrid_status {
    editing(transaction, |tx| Ok(tx.set_data(cell, bytes(data, size, "data")?)?))
}

/// Like bytegrid_data, for the data of the block that covers `cell`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_block_data(
    view: *const bytegrid_view,
    cell: bytegrid_point,
    data: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> bytegrid_status {
    reading(view, |view| give_data(view.block_data(cell)?, data, capacity, length))
}

/// Sets the data of the block that covers `cell`, of up to 1 MiB. A `size` of 0 removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_set_block_data(
    transaction: *mut bytegrid_transaction,
    cell: bytegrid_point,
    data: *const c_void,
    size: usize,
) -> bytegrid_status {
    editing(transaction, |tx| Ok(tx.set_block_data(cell, bytes(data, size, "data")?)?))
}

/// Like bytegrid_data, for the world's metadata of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_metadata(
    view: *const bytegrid_view,
    name: *const c_char,
    data: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> bytegrid_status {
    reading(view, |view| give_data(view.metadata(text(name, "name")?)?, data, capacity, length))
}

/// Sets the world's metadata of this name, of up to 64 MiB. A `size` of 0 removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_set_metadata(
    transaction: *mut bytegrid_transaction,
    name: *const c_char,
    data: *const c_void,
    size: usize,
) -> bytegrid_status {
    editing(transaction, |tx| Ok(tx.set_metadata(text(name, "name")?, bytes(data, size, "data")?)?))
}

unsafe fn give_data(
    found: Option<Arc<[u8]>>,
    data: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> Result {
    give_bytes(found.as_deref().unwrap_or_default(), (data, capacity, "data"), length)
}
