//! For each byte of a layer, how many of its eight neighbours pass a test.

use core::ops::Range;

use fearless_simd::{Simd, mask8x64, prelude::*, u8x64};

use super::bits::low_bits;
use super::scan::{Test, load};
use super::{LANES, vectorised};
use crate::geometry::{Rect, Size};

/// Writes the counts of `rect`, which is inside the layer and not empty, to `out` row by row.
pub(crate) fn count(layer: &[u8], size: Size, rect: Rect, test: Test, out: &mut [u8]) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, layer: &[u8], size: Size, rect: Rect, test: Test, out: &mut [u8]) {
        let width = size.width as usize;
        for (y, out) in rect.rows().zip(out.chunks_exact_mut(rect.width as usize)) {
            let (has_above, has_below) = (y > 0, y + 1 < size.height);
            let row = |y: u32| &layer[y as usize * width..][..width];
            let band = Band {
                rows: [row(y - u32::from(has_above)), row(y), row(y + u32::from(has_below))],
                weights: [has_above.into(), 1, has_below.into()],
                test,
            };
            band.count(simd, rect.x as usize..rect.right() as usize, out);
        }
    }
    vectorised!(kernel(layer, size, rect, test, out));
}

/// A row between its two neighbours. At the layer's edge, the row stands in with weight 0.
struct Band<'a> {
    rows: [&'a [u8]; 3],
    weights: [u8; 3],
    test: Test,
}

/// The counts of 64 columns.
#[derive(Clone, Copy)]
struct Columns<S: Simd> {
    /// Above and below.
    outer: u8x64<S>,
    /// Above, below and in the row itself.
    all: u8x64<S>,
}

impl<S: Simd> Columns<S> {
    /// The counts of neighbours, given the sums of the 64 columns on either side.
    #[inline(always)]
    fn between(self, before: u8x64<S>, after: u8x64<S>) -> u8x64<S> {
        before.slide::<63>(self.all) + self.outer + self.all.slide::<1>(after)
    }
}

impl Band<'_> {
    /// Sums each column once, and then adds the sums on either side by sliding vectors.
    #[inline(always)]
    fn count<S: Simd>(&self, simd: S, span: Range<usize>, out: &mut [u8]) {
        let left = span.start.checked_sub(1).map_or(0, |x| {
            self.rows
                .iter()
                .zip(self.weights)
                .map(|(row, weight)| weight * u8::from(self.test.passes(row[x])))
                .sum()
        });
        let mut before = u8x64::splat(simd, left);
        let mut here = self.columns(simd, span.start);
        // As far as whole vectors go, with no check of lengths in the loop.
        let [above, row, below] = self
            .rows
            .map(|row| row.get(span.start + LANES..).unwrap_or_default().as_chunks::<LANES>().0);
        let mut done = 0;
        for (((out, above), row), below) in
            out.as_chunks_mut().0.iter_mut().zip(above).zip(row).zip(below)
        {
            let after = self.sum([
                u8x64::load_array_ref(simd, above),
                u8x64::load_array_ref(simd, row),
                u8x64::load_array_ref(simd, below),
            ]);
            here.between(before, after.all).store_array(out);
            (before, here, done) = (here.all, after, done + LANES);
        }
        for (x, out) in (span.start + done..).step_by(LANES).zip(out[done..].chunks_mut(LANES)) {
            let after = self.columns(simd, x + LANES);
            let counts = here.between(before, after.all);
            match out.first_chunk_mut() {
                Some(whole) => counts.store_array(whole),
                None => out.copy_from_slice(&counts.to_array()[..out.len()]),
            }
            (before, here) = (here.all, after);
        }
    }

    /// The columns from `x` on. Those past the end of the rows count nothing.
    #[inline(always)]
    fn columns<S: Simd>(&self, simd: S, x: usize) -> Columns<S> {
        let zero = u8x64::splat(simd, 0);
        let left = self.rows[1].len().saturating_sub(x);
        if left == 0 {
            return Columns { outer: zero, all: zero };
        }
        let [above, row, below] = self.rows;
        let Columns { outer, all } =
            self.sum([load(simd, &above[x..]), load(simd, &row[x..]), load(simd, &below[x..])]);
        if left >= LANES {
            return Columns { outer, all };
        }
        Columns {
            outer,
            all: mask8x64::from_bitmask(simd, low_bits(left as u32)).select(all, zero),
        }
    }

    #[inline(always)]
    fn sum<S: Simd>(&self, [above, row, below]: [u8x64<S>; 3]) -> Columns<S> {
        let zero = above ^ above;
        let outer = self.test.lanes(above).select(zero + self.weights[0], zero);
        let outer = self.test.lanes(below).select(outer + self.weights[2], outer);
        Columns { outer, all: self.test.lanes(row).select(outer + 1, outer) }
    }
}
