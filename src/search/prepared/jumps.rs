//! Bit masks that let a jump cross 64 cells at once.

use core::array;

use super::steps::Ways;
use crate::geometry::Pos;
use crate::kernel::{LANES, bits};

type Lines = [u64; LANES];

pub(crate) struct Jumps {
    /// For each of the four straight directions, the 64 rows or columns that run that way.
    lines: [[Line; LANES]; 4],
}

/// A row or a column, with its bits in the order in which a jump meets the cells.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    /// The cells that end a jump: those that it cannot enter, and jump points.
    pub(crate) stops: u64,
    /// The jump points: open cells just past the end of an obstacle or a wall beside the line.
    pub(crate) turns: u64,
}

impl Jumps {
    pub(super) fn new(ways: &Ways) -> Self {
        let Ways { across, down } = ways;
        // A jump must turn where a step to one side is possible, unless the square of four cells that
        // is behind that step is clear. If it is, a route as short went round the other way.
        let along_rows = |enters: fn(u128) -> u128| {
            masks(|y| {
                let [above, below] = [y - 1, y].map(|y| down[y] & !enters(ways.squares(y)));
                (enters(across[y]), above | below)
            })
        };
        let along_columns = |behind: usize| {
            masks(|y| {
                let sideways = across[y] & !ways.squares(y - behind);
                (down[y - behind], sideways | sideways << 1)
            })
            .map(|mut lines| {
                bits::transpose(&mut lines);
                lines
            })
        };
        let forwards = |[stops, turns]: [Lines; 2]| {
            array::from_fn(|i| Line { stops: stops[i], turns: turns[i] })
        };
        let backwards =
            |masks: [Lines; 2]| forwards(masks.map(|lines| lines.map(u64::reverse_bits)));
        Self {
            lines: [
                backwards(along_columns(0)),
                forwards(along_rows(|bits| bits << 1)),
                forwards(along_columns(1)),
                backwards(along_rows(|bits| bits)),
            ],
        }
    }

    /// The number of the row or column along which a straight step through `pos` runs, and how far along
    /// it `pos` is. That distance grows in the step's direction.
    #[inline(always)]
    pub(crate) fn place(pos: Pos, step: usize) -> (u32, u32) {
        match step % 4 {
            0 => (pos.x, !pos.y),
            1 => (pos.y, pos.x),
            2 => (pos.x, pos.y),
            _ => (pos.y, !pos.x),
        }
    }

    #[inline(always)]
    pub(crate) fn line(&self, step: usize, number: u32) -> Line {
        self.lines[step % 4][number as usize % LANES]
    }

    /// Whether this straight step can lead into `pos`, which is in the tile.
    #[inline(always)]
    pub(crate) fn can_enter(&self, pos: Pos, step: usize) -> bool {
        let (number, along) = Self::place(pos, step);
        let Line { stops, turns } = self.line(step, number);
        (stops ^ turns) >> (along as usize % LANES) & 1 == 0
    }
}

/// Returns the stops and the turns of each row of a tile. `row` is given a row of the halo. It returns
/// the cells that a jump can enter, and those at which it would have to turn.
fn masks(row: impl Fn(usize) -> (u128, u128)) -> [Lines; 2] {
    let (mut stops, mut turns) = ([0; LANES], [0; LANES]);
    for y in 0..LANES {
        let (entered, forced) = row(y + 1);
        (stops[y], turns[y]) =
            (((!entered | forced) >> 1) as u64, ((entered & forced) >> 1) as u64);
    }
    [stops, turns]
}
