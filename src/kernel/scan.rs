//! Counting and finding the bytes that pass a test.

use fearless_simd::{Simd, mask8x64, prelude::*, u8x64};

use super::bits::low_bits;
use super::{LANES, vectorised};

/// Passes the bytes whose `mask` bits are in `low..=low + span`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    mask: u8,
    low: u8,
    span: u8,
}

impl Test {
    pub(crate) const NON_ZERO: Self = Self::between(1, u8::MAX);

    pub(crate) const fn equal(mask: u8, value: u8) -> Self {
        Self { mask, low: value, span: 0 }
    }

    /// Passes the bytes that have any of the `mask` bits.
    pub(crate) const fn any_of(mask: u8) -> Self {
        Self { mask, ..Self::NON_ZERO }
    }

    pub(crate) const fn between(low: u8, high: u8) -> Self {
        Self { mask: u8::MAX, low, span: high - low }
    }

    /// Passes the bytes that this test does not, of which there must be some.
    #[cfg(feature = "world")]
    pub(crate) const fn negated(self) -> Self {
        Self { low: self.low.wrapping_add(self.span + 1), span: u8::MAX - 1 - self.span, ..self }
    }

    #[inline(always)]
    pub(crate) const fn passes(self, byte: u8) -> bool {
        (byte & self.mask).wrapping_sub(self.low) <= self.span
    }

    #[inline(always)]
    pub(crate) fn lanes<S: Simd>(self, bytes: u8x64<S>) -> mask8x64<S> {
        ((bytes & self.mask) - self.low).simd_le(self.span)
    }

    /// Bit i tells whether byte i passes, for up to 64 bytes.
    #[inline(always)]
    pub(crate) fn word<S: Simd>(self, simd: S, bytes: &[u8]) -> u64 {
        self.lanes(load(simd, bytes)).to_bitmask() & low_bits(bytes.len() as u32)
    }
}

/// The first 64 bytes, padded with zeroes if there are fewer.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
    match bytes.first_chunk() {
        Some(whole) => u8x64::load_array_ref(simd, whole),
        None => {
            let mut padded = [0; LANES];
            padded[..bytes.len()].copy_from_slice(bytes);
            u8x64::load_array(simd, padded)
        }
    }
}

/// How many bytes come before the first cache-line boundary. Vectors that straddle lines are slow.
#[inline(always)]
pub(super) fn unaligned_head(bytes: &[u8]) -> usize {
    (bytes.as_ptr().addr().wrapping_neg() % LANES).min(bytes.len())
}

pub(crate) fn count(bytes: &[u8], test: Test) -> usize {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, bytes: &[u8], test: Test) -> usize {
        // A tile is too short to repay aligning, which leaves a part of a vector at each end.
        let (head, body) =
            bytes.split_at(if bytes.len() > 4096 { unaligned_head(bytes) } else { 0 });
        let (vectors, tail) = body.as_chunks::<LANES>();
        let mut ends = 0;
        for end in [head, tail].into_iter().filter(|end| !end.is_empty()) {
            ends += test.word(simd, end).count_ones();
        }
        // Most tests are for one value. That takes fewer instructions than a range.
        let middle = match test.span {
            0 => tally::<S, true>(simd, vectors, test),
            _ => tally::<S, false>(simd, vectors, test),
        };
        ends as usize + middle
    }
    vectorised!(kernel(bytes, test))
}

#[inline(always)]
fn tally<S: Simd, const IS_ONE_VALUE: bool>(simd: S, vectors: &[[u8; LANES]], test: Test) -> usize {
    let mut total = 0;
    // Each lane tallies in a byte, so empty the lanes before they can overflow.
    for batch in vectors.chunks(u8::MAX.into()) {
        let mut tally = u8x64::splat(simd, 0);
        for vector in batch {
            let bytes = u8x64::load_array_ref(simd, vector);
            let passed = if IS_ONE_VALUE {
                (bytes & test.mask).simd_eq(test.low)
            } else {
                test.lanes(bytes)
            };
            tally = passed.select(tally + 1, tally);
        }
        total += usize::from(tally.iter().map(|&lane| u16::from(lane)).sum::<u16>());
    }
    total
}

/// Skips whole vectors in which nothing passes. Returns how many bytes that was, and the next
/// vector's [`Test::word`], which is 0 at the end.
pub(crate) fn next_word(bytes: &[u8], test: Test) -> (usize, u64) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, bytes: &[u8], test: Test) -> (usize, u64) {
        let (vectors, tail) = bytes.as_chunks::<LANES>();
        for (i, vector) in vectors.iter().enumerate() {
            let passed = test.lanes(u8x64::load_array_ref(simd, vector));
            if passed.any_true() {
                return (i * LANES, passed.to_bitmask());
            }
        }
        (vectors.len() * LANES, test.word(simd, tail))
    }
    vectorised!(kernel(bytes, test))
}

pub(crate) fn any(bytes: &[u8], test: Test) -> bool {
    next_word(bytes, test).1 != 0
}

/// Writes a bit for each byte, set if it passes, to the front of `words`.
pub(crate) fn to_bits(bytes: &[u8], test: Test, words: &mut [u64]) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, bytes: &[u8], test: Test, words: &mut [u64]) {
        for (word, chunk) in words.iter_mut().zip(bytes.chunks(LANES)) {
            *word = test.word(simd, chunk);
        }
    }
    vectorised!(kernel(bytes, test, words));
}

/// For each of `out.len()` rows, `stride` apart from the start of `bytes`, which of its first `len`
/// bytes have any bit of `mask`. `len` is at most 64.
pub(crate) fn rows_to_bits(bytes: &[u8], stride: usize, len: u32, mask: u8, out: &mut [u64]) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, bytes: &[u8], stride: usize, len: u32, mask: u8, out: &mut [u64]) {
        for (y, word) in out.iter_mut().enumerate() {
            *word =
                (load(simd, &bytes[y * stride..]) & mask).simd_ne(0).to_bitmask() & low_bits(len);
        }
    }
    vectorised!(kernel(bytes, stride, len, mask, out));
}
