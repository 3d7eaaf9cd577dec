//! Copying bytes that may be mostly zero.
//!
//! The system supplies a page of zeroed memory only when it is first written, even if what is
//! written is zero. So a copy takes no more memory than its data, as long as it skips the zeroes.

use crate::kernel::scan::{self, Test};

/// The smallest page of any common system.
const PAGE: usize = 4096;

/// The pages of `bytes` that hold anything but zeroes.
pub(crate) fn data_pages(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.chunks(PAGE).filter(|page| scan::any(page, Test::NON_ZERO))
}

/// Copies to a slice of the same length that holds only zeroes, without reading it.
pub(crate) fn copy_to_zeroed(from: &[u8], to: &mut [u8]) {
    for (from, to) in from.chunks(PAGE).zip(to.chunks_mut(PAGE)) {
        if scan::any(from, Test::NON_ZERO) {
            to.copy_from_slice(from);
        }
    }
}

/// Copies to a slice of the same length, whatever it holds.
pub(crate) fn copy(from: &[u8], to: &mut [u8]) {
    for (from, to) in from.chunks(PAGE).zip(to.chunks_mut(PAGE)) {
        if scan::any(from, Test::NON_ZERO) || scan::any(to, Test::NON_ZERO) {
            to.copy_from_slice(from);
        }
    }
}

/// Sets every byte to zero.
pub(crate) fn clear(bytes: &mut [u8]) {
    let pages = bytes.chunks_mut(PAGE).filter(|page| scan::any(page, Test::NON_ZERO));
    pages.for_each(|page| page.fill(0));
}
