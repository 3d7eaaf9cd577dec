//! Bit masks that let a jump cross 64 cells at once, built as a search comes to them.

use fearless_simd::Simd;

use super::ground::{Ground, TILE};
use crate::geometry::Pos;
use crate::kernel::{LANES, bits, vectorised};

type Lines = [u64; LANES];

#[derive(Clone, Debug)]
pub(super) struct JumpTile {
    /// A word for each row.
    pub(super) open: Lines,
    /// For each straight step, a word for each row or column that it runs along, with a bit for
    /// each cell that ends a jump: an obstacle, or a cell just past the end of one beside the line.
    pub(super) stops: [Lines; 4],
    /// Whether a wall parts two open cells, or a cell costs more than the least.
    pub(super) is_uneven: bool,
}

/// Which of the 66 cells along each side of a tile are open, from one before its corner on.
struct Surround {
    up: u128,
    right: u128,
    down: u128,
    left: u128,
}

impl JumpTile {
    pub(super) fn new(ground: &Ground<'_>, corner: Pos) -> Self {
        #[inline(always)]
        fn kernel<S: Simd>(
            simd: S,
            ground: &Ground<'_>,
            corner: Pos,
            around: &Surround,
        ) -> JumpTile {
            let masks = ground.masks(simd, corner);
            let mut parted = 0;
            for (y, &open) in masks.open.iter().enumerate() {
                let beside = open >> 1 | ((around.right >> (y + 1)) as u64) << (TILE - 1);
                let below = masks.open.get(y + 1).copied().unwrap_or((around.down >> 1) as u64);
                parted |= open & (masks.right_walls[y] & beside | masks.down_walls[y] & below);
            }
            let mut columns = masks.open;
            bits::transpose(&mut columns);
            let (right, left) =
                stops(&masks.open, [around.up, around.down], [around.left, around.right]);
            let (down, up) = stops(&columns, [around.left, around.right], [around.up, around.down]);
            JumpTile {
                open: masks.open,
                stops: [up, right, down, left],
                is_uneven: masks.is_dear || parted != 0,
            }
        }

        const FAR: i32 = TILE as i32;
        let line = |at: fn(i32) -> (i32, i32)| {
            (-1..=FAR).rev().map(at).fold(0, |line, (dx, dy)| {
                line << 1 | u128::from(ground.is_open(corner.shifted(dx, dy)))
            })
        };
        let around = Surround {
            up: line(|x| (x, -1)),
            right: line(|y| (FAR, y)),
            down: line(|x| (x, FAR)),
            left: line(|y| (-1, y)),
        };
        vectorised!(kernel(ground, corner, &around))
    }
}

/// The stops going forwards and backwards along `lines`. `beside` are the lines before the first
/// and after the last, and `ends` are the cells just off either end of each.
#[inline(always)]
fn stops(lines: &Lines, beside: [u128; 2], ends: [u128; 2]) -> (Lines, Lines) {
    let mut padded = [0; LANES + 2];
    padded[1..=LANES].copy_from_slice(lines);
    (padded[0], padded[LANES + 1]) = ((beside[0] >> 1) as u64, (beside[1] >> 1) as u64);
    // The open cells that come right after an obstacle, going each way.
    let mut openings = [(0, 0); LANES + 2];
    for (i, (&line, opening)) in padded.iter().zip(&mut openings).enumerate() {
        let (before, after) = ((ends[0] >> i) as u64 & 1, (ends[1] >> i) as u64 & 1);
        *opening = (line & !(line << 1 | before), line & !(line >> 1 | after << (TILE - 1)));
    }
    let (mut forwards, mut backwards) = ([0; LANES], [0; LANES]);
    for (i, &line) in lines.iter().enumerate() {
        forwards[i] = !line | openings[i].0 | openings[i + 2].0;
        backwards[i] = !line | openings[i].1 | openings[i + 2].1;
    }
    (forwards, backwards)
}
