//! For each byte of a layer, how many of its eight neighbours match.
//!
//! Unlike the other kernels, this uses vectors of the processor's own width. It keeps a dozen of them at
//! once, which would not fit in the registers if each took two or four.

use core::ops::Range;

use fearless_simd::{Simd, prelude::*};
use prefetch_index::prefetch_index;

use super::bits::low_bits;
use super::vectorised;
use crate::geometry::{Rect, Size};

/// How many bytes ahead the rows are prefetched.
const AHEAD: usize = 1024;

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
                let rows = [row(0), row(1), row(2), row(3)];
                let (span, out) = (rect.x as usize..rect.right() as usize, out.split_at_mut(len));
                // The first call is compiled for constant weights, which then cost nothing.
                if is_there == [true; 4] {
                    Band { rows, weights: [u8::MAX; 4], of }.count(simd, span, out);
                } else {
                    let weights = is_there.map(|is_there| u8::from(is_there).wrapping_neg());
                    Band { rows, weights, of }.count(simd, span, out);
                }
            }
        }
        vectorised!(kernel(self, rect, out));
    }
}

/// Two rows, which share most of their work, with the rows above and below them.
struct Band<'a> {
    rows: [&'a [u8]; 4],
    /// What a match counts in each row: -1, as a comparison gives it, or 0 for a row that only stands in
    /// for one past the layer's edge.
    weights: [u8; 4],
    of: Neighbours<'a>,
}

/// For one row, the weights of the matches in each of a vector's columns.
#[derive(Clone, Copy)]
struct Columns<S: Simd> {
    /// Above and below, and in time the whole column on the left.
    outer: S::u8s,
    /// Above, below and in the row itself.
    all: S::u8s,
}

impl<S: Simd> Columns<S> {
    /// Adds the column on the left of each to `outer`.
    #[inline(always)]
    fn following(self, before: Self) -> Self {
        let left = match S::u8s::LEN {
            16 => before.all.slide::<15>(self.all),
            32 => before.all.slide::<31>(self.all),
            _ => before.all.slide::<63>(self.all),
        };
        Self { outer: self.outer + left, ..self }
    }

    /// Returns the counts of neighbours, and moves on to the next columns. Both slides are of the same
    /// two vectors, and so share work.
    #[inline(always)]
    fn advance(&mut self, simd: S, next: Self) -> S::u8s {
        let counts = S::u8s::splat(simd, 0) - self.outer - self.all.slide::<1>(next.all);
        *self = next.following(*self);
        counts
    }
}

impl Band<'_> {
    /// Sums each column once, and then adds the sums on either side by sliding vectors. The second
    /// row of output is empty if only one is wanted.
    #[inline(always)]
    fn count<S: Simd>(&self, simd: S, span: Range<usize>, (upper, lower): (&mut [u8], &mut [u8])) {
        let lanes = S::u8s::LEN;
        let (before, first) =
            (self.column_before(simd, span.start), self.columns(simd, span.start));
        let mut here = [first[0].following(before[0]), first[1].following(before[1])];

        // As far as whole vectors go, with no check of lengths in the loop.
        let whole = lower.len().min((self.rows[1].len() - span.start).saturating_sub(lanes))
            / lanes
            * lanes;
        let ahead = |i: usize| {
            self.rows[i].get(span.start + lanes..).unwrap_or_default()[..whole].chunks_exact(lanes)
        };
        let rows = ahead(0).zip(ahead(1)).zip(ahead(2)).zip(ahead(3));
        let outs =
            upper[..whole].chunks_exact_mut(lanes).zip(lower[..whole].chunks_exact_mut(lanes));
        for ((((a, b), c), d), (first, second)) in rows.zip(outs) {
            let vector = S::u8s::from_slice;
            let after = self
                .sum(simd, [vector(simd, a), vector(simd, b), vector(simd, c), vector(simd, d)]);
            // The widest vectors outrun memory, and narrower ones have no instructions to spare.
            // The band before has already fetched the upper two rows.
            if lanes == 64 {
                for row in [c, d, first, second] {
                    prefetch_index(row, AHEAD);
                }
            }
            here[0].advance(simd, after[0]).store_slice(first);
            here[1].advance(simd, after[1]).store_slice(second);
        }

        for done in (whole..span.len()).step_by(lanes) {
            let after = self.columns(simd, span.start + done + lanes);
            store::<S>(here[0].advance(simd, after[0]), &mut upper[done..]);
            store::<S>(here[1].advance(simd, after[1]), lower.get_mut(done..).unwrap_or_default());
        }
    }

    /// The column left of `x`, in every lane.
    #[inline(always)]
    fn column_before<S: Simd>(&self, simd: S, x: usize) -> [Columns<S>; 2] {
        let Some(x) = x.checked_sub(1) else { return Self::nothing(simd) };
        let ([a, b, c, d], splat) = (self.rows, S::u8s::splat);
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
        if left < S::u8s::LEN {
            for columns in &mut columns {
                columns.all = S::mask8s::from_bitmask(simd, low_bits(left as u32))
                    .select(columns.all, S::u8s::splat(simd, 0));
            }
        }
        columns
    }

    #[inline(always)]
    fn sum<S: Simd>(&self, simd: S, mut rows: [S::u8s; 4]) -> [Columns<S>; 2] {
        for (row, weight) in rows.iter_mut().zip(self.weights) {
            let matches = (*row & self.of.mask).simd_eq(self.of.value);
            *row = matches.select(S::u8s::splat(simd, weight), S::u8s::splat(simd, 0));
        }
        let [a, b, c, d] = rows;
        [Columns { outer: a + c, all: a + c + b }, Columns { outer: b + d, all: b + d + c }]
    }

    #[inline(always)]
    fn nothing<S: Simd>(simd: S) -> [Columns<S>; 2] {
        [Columns { outer: S::u8s::splat(simd, 0), all: S::u8s::splat(simd, 0) }; 2]
    }
}

/// The first bytes, padded with zeroes if there are too few.
#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8]) -> S::u8s {
    match bytes.get(..S::u8s::LEN) {
        Some(whole) => S::u8s::from_slice(simd, whole),
        None => {
            let mut padded = S::u8s::splat(simd, 0);
            padded.as_mut_slice()[..bytes.len()].copy_from_slice(bytes);
            padded
        }
    }
}

/// As many lanes as there is room for.
#[inline(always)]
fn store<S: Simd>(counts: S::u8s, out: &mut [u8]) {
    match out.get_mut(..S::u8s::LEN) {
        Some(whole) => counts.store_slice(whole),
        None => out.copy_from_slice(&counts.as_slice()[..out.len()]),
    }
}
