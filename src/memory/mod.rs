//! Allocation that returns an error where `Vec` would abort.

pub(crate) mod buffer;
pub(crate) mod sparse;
pub(crate) mod tile_map;

use alloc::vec::Vec;

use bytemuck::Zeroable;

use crate::error::{Error, Result};

pub(crate) fn out_of_memory<T>(len: u64) -> Error {
    Error::OutOfMemory { bytes: len.saturating_mul(size_of::<T>() as u64) }
}

/// `len` zeroes. The operating system supplies large ones a page at a time, as they are written.
pub(crate) fn zeroed<T: Zeroable>(len: u64) -> Result<Vec<T>> {
    usize::try_from(len)
        .ok()
        .and_then(|len| bytemuck::allocation::try_zeroed_vec(len).ok())
        .ok_or_else(|| out_of_memory::<T>(len))
}

#[inline]
pub(crate) fn reserve<T>(vec: &mut Vec<T>, more: usize) -> Result<()> {
    vec.try_reserve(more).map_err(|_| out_of_memory::<T>(vec.len() as u64 + more as u64))
}

#[inline]
pub(crate) fn push<T>(vec: &mut Vec<T>, item: T) -> Result<()> {
    reserve(vec, 1)?;
    vec.push(item);
    Ok(())
}

pub(crate) fn extend<T: Copy>(vec: &mut Vec<T>, items: &[T]) -> Result<()> {
    reserve(vec, items.len())?;
    vec.extend_from_slice(items);
    Ok(())
}

pub(crate) fn collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut vec = Vec::new();
    items.into_iter().try_for_each(|item| push(&mut vec, item))?;
    Ok(vec)
}
