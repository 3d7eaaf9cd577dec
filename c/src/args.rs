//! Checked arguments. Each helper takes the argument's name, for its message.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use crate::status::{BYTEGRID_ERROR_NOT_UTF8, BYTEGRID_ERROR_NULL, Failure, Result};

/// No struct will grow to this many bytes, so a greater `size` was never set.
const LARGEST_STRUCT: usize = 4096;

/// A struct that starts with its size, so that later releases can add fields to it.
///
/// # Safety
///
/// The first field is a `usize`, and all zeros are a valid value.
pub(crate) unsafe trait Growable: Copy {
    /// Its size in the first release that had it. Give the number here when a field is added.
    const FIRST_SIZE: usize = size_of::<Self>();
}

#[cold]
pub(crate) fn null(name: &str) -> Failure {
    Failure::new(BYTEGRID_ERROR_NULL, format!("`{name}` is NULL"))
}

pub(crate) unsafe fn required<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    pointer.as_ref().ok_or_else(|| null(name))
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    optional_text(pointer, name)?.ok_or_else(|| null(name))
}

pub(crate) unsafe fn optional_text<'a>(
    pointer: *const c_char,
    name: &str,
) -> Result<Option<&'a str>> {
    let text = (!pointer.is_null()).then(|| CStr::from_ptr(pointer).to_str());
    text.transpose().map_err(|error| {
        let message = format!("`{name}` is not UTF-8, at byte {}", error.valid_up_to());
        Failure::new(BYTEGRID_ERROR_NOT_UTF8, message)
    })
}

pub(crate) unsafe fn texts<'a>(
    pointer: *const *const c_char,
    count: usize,
    name: &str,
) -> Result<Vec<&'a str>> {
    array(pointer, count, name)?.iter().map(|&item| text(item, name)).collect()
}

pub(crate) unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(null(name)),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(Failure::invalid(format!("`{name}` cannot have a length of {count}")))
        }
        _ => Ok(std::slice::from_raw_parts(pointer, count)),
    }
}

pub(crate) unsafe fn bytes<'a>(
    pointer: *const c_void,
    size: usize,
    name: &str,
) -> Result<&'a [u8]> {
    array(pointer.cast(), size, name)
}

/// Returns the choice that a constant of the C type `type_name` stands for.
pub(crate) fn choice<T: Copy>(constant: u32, choices: &[T], type_name: &str) -> Result<T> {
    let unknown = || Failure::invalid(format!("{constant} is not a {type_name}"));
    choices.get(constant as usize).copied().ok_or_else(unknown)
}

/// Copies an optional struct. The fields that the caller's header lacks are zero, as all are for NULL.
pub(crate) unsafe fn options<T: Growable>(pointer: *const T, name: &str) -> Result<T> {
    let mut copy = MaybeUninit::<T>::zeroed();
    if !pointer.is_null() {
        let (size, start) = (declared_size(pointer, name)?, pointer.cast::<u8>());
        let known = size.min(size_of::<T>());
        if array(start.add(known), size - known, name)?.iter().any(|&byte| byte != 0) {
            let cause = "sets a field that only a later release of the library has";
            return Err(Failure::invalid(format!("`{name}` {cause}")));
        }
        start.copy_to_nonoverlapping(copy.as_mut_ptr().cast(), known);
    }
    Ok(copy.assume_init())
}

pub(crate) unsafe fn declared_size<T: Growable>(pointer: *const T, name: &str) -> Result<usize> {
    let size = *required(pointer.cast::<usize>(), name)?;
    if (T::FIRST_SIZE..=LARGEST_STRUCT).contains(&size) {
        return Ok(size);
    }
    Err(Failure::invalid(format!("`{name}->size` is {size}: set it to the struct's sizeof")))
}
