//! For each byte of a layer, how many of its eight neighbours match.

use core::hint::black_box;
use core::ops::Range;

use fearless_simd::{Simd, mask8x64, prelude::*, u8x64};

use super::bits::low_bits;
use super::scan::load;
use super::{LANES, vectorised};
use crate::geometry::{Rect, Size};

/// A layer, in which a byte matches if its `mask` bits are `value`.
#[derive(Clone, Copy)]
pub(crate) struct Neighbours<'a> {
    pub(crate) layer: &'a [u8],
    pub(crate) size: Size,
    pub(crate) mask: u8,
    pub(crate) value: u8,
}

impl Neighbours<'_> {
    /// Writes the counts of `rect`, which is inside the layer and not empty, to `out` row by row.
    pub(crate) fn count(self, rect: Rect, out: &mut [u8]) {
        #[inline(always)]
        fn kernel<S: Simd>(simd: S, of: Neighbours<'_>, rect: Rect, out: &mut [u8]) {
            let (width, len) = (of.size.width as usize, rect.width as usize);
            for (y, out) in rect.rows().step_by(2).zip(out.chunks_mut(2 * len)) {
                let ys = [y.wrapping_sub(1), y, y + 1, y + 2];
                let is_there = ys.map(|y| y < of.size.height);
                let row = |i: usize| {
                    &of.layer[if is_there[i] { ys[i] } else { y } as usize * width..][..width]
                };
                let band = Band {
                    rows: [row(0), row(1), row(2), row(3)],
                    weights: is_there.map(u8::from),
                    of,
                };
                band.count(simd, rect.x as usize..rect.right() as usize, out.split_at_mut(len));
            }
        }
        vectorised!(kernel(self, rect, out));
    }
}

/// Two rows, which share most of their work, with the rows above and below them. Past the layer's
/// edge, any row stands in with weight 0.
struct Band<'a> {
    rows: [&'a [u8]; 4],
    weights: [u8; 4],
    of: Neighbours<'a>,
}

/// For one row, the matches in each of 64 columns.
#[derive(Clone, Copy)]
struct Columns<S: Simd> {
    /// Above and below.
    outer: u8x64<S>,
    /// Above, below and in the row itself.
    all: u8x64<S>,
}

impl<S: Simd> Columns<S> {
    /// The counts of neighbours, given the 64 columns on either side.
    #[inline(always)]
    fn between(self, before: Self, after: Self) -> u8x64<S> {
        before.all.slide::<63>(self.all) + self.outer + self.all.slide::<1>(after.all)
    }
}

impl Band<'_> {
    /// Sums each column once, and then adds the sums on either side by sliding vectors. The second
    /// row of output is empty if only one is wanted.
    #[inline(always)]
    fn count<S: Simd>(&self, simd: S, span: Range<usize>, (upper, lower): (&mut [u8], &mut [u8])) {
        let (mut before, mut here) =
            (self.column_before(simd, span.start), self.columns(simd, span.start));

        // As far as whole vectors go, with no check of lengths in the loop.
        let whole = (lower.len() / LANES)
            .min((self.rows[1].len() - span.start).saturating_sub(LANES) / LANES);
        let ahead = |i: usize| {
            &self.rows[i].get(span.start + LANES..).unwrap_or_default().as_chunks().0[..whole]
        };
        let (a, b, c, d) = (ahead(0), ahead(1), ahead(2), ahead(3));
        let (first, second) =
            (&mut upper.as_chunks_mut().0[..whole], &mut lower.as_chunks_mut().0[..whole]);
        for i in 0..whole {
            let vector = u8x64::load_array_ref;
            let after = self.sum(
                simd,
                [
                    vector(simd, &a[i]),
                    vector(simd, &b[i]),
                    vector(simd, &c[i]),
                    vector(simd, &d[i]),
                ],
            );
            // Unless the output is aligned, each store straddles two cache lines, and such stores
            // wait for their lines one at a time. Reading first fetches the lines in parallel.
            black_box(first[i][LANES - 1] | second[i][LANES - 1]);
            here[0].between(before[0], after[0]).store_array(&mut first[i]);
            here[1].between(before[1], after[1]).store_array(&mut second[i]);
            (before, here) = (here, after);
        }

        for done in (whole * LANES..span.len()).step_by(LANES) {
            let after = self.columns(simd, span.start + done + LANES);
            store(here[0].between(before[0], after[0]), &mut upper[done..]);
            store(here[1].between(before[1], after[1]), lower.get_mut(done..).unwrap_or_default());
            (before, here) = (here, after);
        }
    }

    /// The column left of `x`, in every lane.
    #[inline(always)]
    fn column_before<S: Simd>(&self, simd: S, x: usize) -> [Columns<S>; 2] {
        let Some(x) = x.checked_sub(1) else { return Self::nothing(simd) };
        let ([a, b, c, d], splat) = (self.rows, u8x64::splat);
        self.sum(simd, [splat(simd, a[x]), splat(simd, b[x]), splat(simd, c[x]), splat(simd, d[x])])
    }

    /// The columns from `x` on. Those past the end of the rows count nothing.
    #[inline(always)]
    fn columns<S: Simd>(&self, simd: S, x: usize) -> [Columns<S>; 2] {
        let (left, [a, b, c, d]) = (self.rows[1].len().saturating_sub(x), self.rows);
        if left == 0 {
            return Self::nothing(simd);
        }
        let mut columns = self.sum(
            simd,
            [load(simd, &a[x..]), load(simd, &b[x..]), load(simd, &c[x..]), load(simd, &d[x..])],
        );
        if left < LANES {
            for columns in &mut columns {
                columns.all = mask8x64::from_bitmask(simd, low_bits(left as u32))
                    .select(columns.all, u8x64::splat(simd, 0));
            }
        }
        columns
    }

    #[inline(always)]
    fn sum<S: Simd>(&self, simd: S, mut rows: [u8x64<S>; 4]) -> [Columns<S>; 2] {
        for (row, weight) in rows.iter_mut().zip(self.weights) {
            // The weight where no bit differs, and otherwise 0.
            *row = u8x64::splat(simd, weight).saturating_sub(*row & self.of.mask ^ self.of.value);
        }
        let [a, b, c, d] = rows;
        [Columns { outer: a + c, all: a + c + b }, Columns { outer: b + d, all: b + d + c }]
    }

    #[inline(always)]
    fn nothing<S: Simd>(simd: S) -> [Columns<S>; 2] {
        [Columns { outer: u8x64::splat(simd, 0), all: u8x64::splat(simd, 0) }; 2]
    }
}

/// As many lanes as there is room for.
#[inline(always)]
fn store<S: Simd>(counts: u8x64<S>, out: &mut [u8]) {
    match out.first_chunk_mut() {
        Some(whole) => counts.store_array(whole),
        None => out.copy_from_slice(&counts.to_array()[..out.len()]),
    }
}
