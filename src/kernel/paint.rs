//! Setting some bits of many bytes.

use fearless_simd::{Simd, mask8x64, prelude::*, u8x64};

use super::scan::{Test, unaligned_head};
use super::{LANES, vectorised};

/// Gives the `mask` bits of every byte the bits of `value`.
pub(crate) fn fill(bytes: &mut [u8], mask: u8, value: u8) {
    if mask == u8::MAX {
        bytes.fill(value);
    } else {
        replace(bytes, Test::equal(0, 0), mask, value);
    }
}

/// Like `fill`, for the bytes that pass `test`.
pub(crate) fn replace(bytes: &mut [u8], test: Test, mask: u8, value: u8) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, bytes: &mut [u8], test: Test, mask: u8, value: u8) {
        let (head, body) = bytes.split_at_mut(unaligned_head(bytes));
        let (vectors, tail) = body.as_chunks_mut::<LANES>();
        for vector in vectors {
            let old = u8x64::load_array_ref(simd, vector);
            test.lanes(old).select(old & !mask | value, old).store_array(vector);
        }
        for edge in [head, tail] {
            for byte in edge {
                *byte = if test.passes(*byte) { *byte & !mask | value } else { *byte };
            }
        }
    }
    vectorised!(kernel(bytes, test, mask, value));
}

/// Clears `clear` in every byte, and then sets `flag` in each whose bit in `words` is set.
pub(crate) fn set_where(bytes: &mut [u8], words: &[u64], clear: u8, flag: u8) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, bytes: &mut [u8], words: &[u64], clear: u8, flag: u8) {
        let (vectors, tail) = bytes.as_chunks_mut::<LANES>();
        for (i, byte) in tail.iter_mut().enumerate() {
            *byte = *byte & !clear | if words[vectors.len()] >> i & 1 != 0 { flag } else { 0 };
        }
        for (vector, &word) in vectors.iter_mut().zip(words) {
            let old = u8x64::load_array_ref(simd, vector) & !clear;
            mask8x64::from_bitmask(simd, word).select(old | flag, old).store_array(vector);
        }
    }
    vectorised!(kernel(bytes, words, clear, flag));
}
