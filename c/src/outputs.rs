//! Giving results to the caller. Each place is checked before the work is done.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use crate::args::{Growable, declared_size, null};
use crate::status::{BYTEGRID_ERROR_SHORT_BUFFER, Failure, Result, bytegrid_status, guard};

/// Bytes that the library allocated. Free them with bytegrid_bytes_free, and change neither field.
#[repr(C)]
pub struct bytegrid_bytes {
    /// The bytes, and after them a NUL, so that text can be printed. It is NULL after a failure.
    pub data: *mut u8,
    /// How many there are, without that NUL.
    pub length: usize,
}

/// Frees the bytes, and empties the struct. NULL and an empty struct are allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_bytes_free(bytes: *mut bytegrid_bytes) {
    if let Some(bytes) = bytes.as_mut().filter(|bytes| !bytes.data.is_null()) {
        drop(Box::from_raw(ptr::slice_from_raw_parts_mut(bytes.data, bytes.length + 1)));
        *bytes = bytegrid_bytes::empty();
    }
}

impl bytegrid_bytes {
    pub(crate) fn empty() -> Self {
        Self { data: ptr::null_mut(), length: 0 }
    }

    pub(crate) fn new(mut bytes: Vec<u8>) -> Self {
        let length = bytes.len();
        bytes.reserve_exact(1);
        bytes.push(0);
        Self { data: Box::into_raw(bytes.into_boxed_slice()).cast(), length }
    }
}

pub(crate) unsafe fn output<'a, T>(place: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    place.cast::<MaybeUninit<T>>().as_mut().ok_or_else(|| null(name))
}

pub(crate) unsafe fn give_if_wanted<T>(place: *mut T, value: T) {
    if !place.is_null() {
        place.write(value);
    }
}

/// The body of a function that gives out a handle. The handle is NULL unless `make` succeeds.
pub(crate) unsafe fn give_handle<T>(
    place: *mut *mut T,
    name: &str,
    make: impl FnOnce() -> Result<T>,
) -> bytegrid_status {
    guard(|| {
        let handle = output(place, name)?.write(ptr::null_mut());
        *handle = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

/// The body of a function that frees a handle.
pub(crate) unsafe fn free_handle<T>(handle: *mut T) {
    guard(|| {
        if !handle.is_null() {
            drop(Box::from_raw(handle));
        }
        Ok(())
    });
}

/// Fills as much of a struct as the caller's header has, and leaves its `size` alone.
pub(crate) unsafe fn give_struct<T: Growable>(
    place: *mut T,
    name: &str,
    make: impl FnOnce() -> Result<T>,
) -> Result {
    let (start, end) = (size_of::<usize>(), declared_size(place, name)?.min(size_of::<T>()));
    let value = make()?;
    let fields = ptr::from_ref(&value).cast::<u8>().add(start);
    fields.copy_to_nonoverlapping(place.cast::<u8>().add(start), end - start);
    Ok(())
}

/// Copies a list of any length to the caller's array, and its length to `count` even if it does not fit.
pub(crate) unsafe fn give_list<T>(
    items: impl ExactSizeIterator<Item = T>,
    (array, capacity, name): (*mut T, usize, &str),
    count: &mut MaybeUninit<usize>,
) -> Result {
    if array.is_null() && capacity > 0 {
        return Err(null(name));
    }
    check_room(name, capacity, *count.write(items.len()) as u64)?;
    items.enumerate().for_each(|(index, item)| array.add(index).write(item));
    Ok(())
}

/// Like `give_list`, for bytes.
pub(crate) unsafe fn give_bytes(
    bytes: &[u8],
    place: (*mut c_void, usize, &str),
    length: *mut usize,
) -> Result {
    let needed = *output(length, "length")?.write(bytes.len());
    buffer(place, needed as u64).map(|buffer| buffer.copy_from_slice(bytes))
}

/// Returns the first `needed` bytes of the caller's buffer.
pub(crate) unsafe fn buffer<'a>(
    (start, size, name): (*mut c_void, usize, &str),
    needed: u64,
) -> Result<&'a mut [u8]> {
    crate::args::bytes(start, size, name)?;
    check_room(name, size, needed)?;
    Ok(match needed {
        0 => &mut [],
        _ => std::slice::from_raw_parts_mut(start.cast(), needed as usize),
    })
}

pub(crate) fn check_room(name: &str, length: usize, needed: u64) -> Result {
    if length as u64 >= needed {
        return Ok(());
    }
    let message = format!("`{name}` has a length of {length}, but needs {needed}");
    Err(Failure::new(BYTEGRID_ERROR_SHORT_BUFFER, message))
}

/// A name of up to 255 bytes, with NULs after it. One that holds a NUL would pass for another, so it is an error.
pub(crate) fn name_field(name: &str) -> Result<[c_char; 256]> {
    if name.contains('\0') {
        return Err(Failure::invalid(format!(
            "the name {name:?} has a NUL in it, which C cannot take"
        )));
    }
    let mut field = [0; 256];
    field[..255].iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte as c_char);
    Ok(field)
}
