//! Turning and mirroring a layer whose bytes hold a bit for the edge on their right and one below.

use fearless_simd::{Simd, prelude::*, u8x64};

use super::scan::load;
use super::{LANES, vectorised};
use crate::geometry::{Pos, Size, Transform};

type Square<S> = [u8x64<S>; LANES];

/// Squares are visited in blocks of this many cells a side, whose pages all fit in the TLB.
const BLOCK: usize = 8 * LANES;

/// A layer, and what is to become of it.
pub(crate) struct Turn<'a> {
    pub(crate) layer: &'a [u8],
    pub(crate) size: Size,
    pub(crate) transform: Transform,
    pub(crate) right_bit: u8,
    pub(crate) down_bit: u8,
}

impl Turn<'_> {
    /// Writes the turned layer to `out`, which holds only zeroes. Blank stretches are skipped, so
    /// that the system need not supply their pages. Edges that come from the layer's top or left,
    /// which no byte holds, are left clear.
    pub(crate) fn write(&self, out: &mut [u8]) {
        #[inline(always)]
        fn kernel<S: Simd>(simd: S, turn: &Turn<'_>, out: &mut [u8]) {
            if turn.transform.transposes() {
                turn.by_squares(simd, out)
            } else {
                turn.by_rows(simd, out)
            }
        }
        vectorised!(kernel(self, out));
    }

    #[inline(always)]
    fn by_rows<S: Simd>(&self, simd: S, out: &mut [u8]) {
        let width = self.size.width as usize;
        for y in 0..self.size.height {
            let to = self.transform.moved(Pos::new(0, y), self.size).y as usize;
            let row = &mut out[to * width..][..width];
            for x in (0..width).step_by(LANES) {
                let (bytes, len) = (self.load(simd, x, y as usize), LANES.min(width - x));
                if bytes.simd_eq(0).all_true() {
                    continue;
                }
                if self.transform.flips_x() {
                    store(
                        bytes.reverse().as_slice(),
                        LANES - len,
                        &mut row[width - x - len..width - x],
                    );
                } else {
                    store(bytes.as_slice(), 0, &mut row[x..x + len]);
                }
            }
        }
    }

    #[inline(always)]
    fn by_squares<S: Simd>(&self, simd: S, out: &mut [u8]) {
        let (width, height) = (self.size.width as usize, self.size.height as usize);
        let mut square = [u8x64::splat(simd, 0); LANES];
        let mut halfway = square;
        for block in (0..width).step_by(BLOCK) {
            for y in (0..height).step_by(LANES) {
                for x in (block..width.min(block + BLOCK)).step_by(LANES) {
                    let (columns, rows) = (LANES.min(width - x), LANES.min(height - y));
                    let (flips_x, flips_y) = (self.transform.flips_x(), self.transform.flips_y());
                    for i in 0..rows {
                        let bytes = self.load(simd, x, y + i);
                        let differ = (bytes & self.right_bit).simd_eq(0)
                            ^ (bytes & self.down_bit).simd_eq(0);
                        square[if flips_y { rows - 1 - i } else { i }] =
                            differ.select(bytes ^ (self.right_bit | self.down_bit), bytes);
                    }
                    if square[..rows].iter().all(|row| row.simd_eq(0).all_true()) {
                        continue;
                    }
                    interleave_thrice(&square, &mut halfway);
                    interleave_thrice(&halfway, &mut square);
                    let to_x = if flips_y { height - y - rows } else { y };
                    for (i, column) in square[..columns].iter().enumerate() {
                        let to_y = if flips_x { width - 1 - x - i } else { x + i };
                        store(column.as_slice(), 0, &mut out[to_y * height + to_x..][..rows]);
                    }
                }
            }
        }
    }

    /// 64 bytes of a row. A flip makes left right, so it takes each edge bit from the neighbour.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, x: usize, y: usize) -> u8x64<S> {
        let (width, zero) = (self.size.width as usize, u8x64::splat(simd, 0));
        let at = y * width + x;
        let own = load(simd, &self.layer[at..]);
        let mut bytes = own;
        if self.transform.flips_x() {
            let left =
                if x == 0 { zero.slide::<63>(own) } else { load(simd, &self.layer[at - 1..]) };
            bytes = bytes & !self.right_bit | left & self.right_bit;
        }
        if self.transform.flips_y() {
            let above = if y == 0 { zero } else { load(simd, &self.layer[at - width..]) };
            bytes = bytes & !self.down_bit | above & self.down_bit;
        }
        bytes
    }
}

/// Copies `lanes[skip..]` to fill `out`, in one move if that is a whole vector.
#[inline(always)]
fn store(lanes: &[u8], skip: usize, out: &mut [u8]) {
    match out.first_chunk_mut::<LANES>() {
        Some(whole) => whole.copy_from_slice(lanes),
        None => out.copy_from_slice(&lanes[skip..][..out.len()]),
    }
}

/// Interleaving row i with row i + 32 rotates the bits of each byte's (row, column) address by one
/// place, so six rounds transpose the square. Three rounds mix only eight rows, which fit in registers.
#[inline(always)]
fn interleave_thrice<S: Simd>(from: &Square<S>, to: &mut Square<S>) {
    for (group, to) in to.chunks_exact_mut(8).enumerate() {
        let mut rows = [from[group]; 8];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = from[group + 8 * i];
        }
        for _ in 0..3 {
            let old = rows;
            for i in 0..4 {
                (rows[2 * i], rows[2 * i + 1]) = old[i].interleave(old[i + 4]);
            }
        }
        to.copy_from_slice(&rows);
    }
}
