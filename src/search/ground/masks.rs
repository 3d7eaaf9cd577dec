//! Obstacles and walls as bits, 64 cells to a word.

use alloc::vec::Vec;

use fearless_simd::Simd;

use super::Ground;
use crate::encoding::cell::{DOWN_WALL, RIGHT_WALL};
use crate::error::Result;
use crate::geometry::{Pos, Rect, Side};
use crate::kernel::bits::low_bits;
use crate::kernel::{LANES, scan, vectorised};
use crate::search::rules::resolved::{Effect, SHUT, Term};
use crate::search::source::{Byte, TILE, tile_of};

/// A word for each row of a square of 64 cells.
pub(crate) type Rows = [u64; LANES];

/// The obstacles and walls of a square of 64 cells. Nothing outside the area is open.
#[derive(Clone, Debug)]
pub(crate) struct Masks {
    pub(crate) open: Rows,
    pub(crate) right_walls: Rows,
    pub(crate) down_walls: Rows,
}

impl Default for Masks {
    fn default() -> Self {
        Self { open: [0; LANES], right_walls: [0; LANES], down_walls: [0; LANES] }
    }
}

impl Ground<'_> {
    /// Where the agent can stand and step, in the square whose top-left cell is `corner`.
    pub(crate) fn masks(&self, corner: Pos, masks: &mut Masks) -> Result<()> {
        let square = Rect::new(corner, (TILE, TILE));
        let part = square.intersection(self.area);
        if self.rule.width == 1 && part.top_left() == corner && tile_of(corner).covers(part) {
            return self.cell_masks(part, masks);
        }
        let window = self.window(square, 0)?;
        for y in 0..LANES {
            masks.open[y] = window.open[y] as u64;
            masks.right_walls[y] = window.right_walls[y] as u64;
            masks.down_walls[y] = window.down_walls[y] as u64;
        }
        Ok(())
    }

    /// The same for an agent of one cell in a part of a tile, counting from the part's corner.
    pub(crate) fn cell_masks(&self, part: Rect, masks: &mut Masks) -> Result<()> {
        let rule = &self.rule;
        self.source.bytes(Byte::Cell, part, &mut |bytes, stride| {
            vectorised!(terrain_and_walls(bytes, stride, part, rule.movement.costs, masks));
        })?;
        let mut close =
            |rows: Rows| masks.open.iter_mut().zip(rows).for_each(|(open, row)| *open &= !row);
        if rule.avoided_flags() != 0 {
            close(self.rows_with(Byte::Cell, rule.avoided_flags(), part)?);
        }
        if !rule.blocks.is_empty() {
            let mut rows = [0; LANES];
            self.block_costs(part, |x, y, cost| rows[y as usize] |= u64::from(cost == SHUT) << x)?;
            close(rows);
        } else if rule.minds_blocks() {
            close(self.rows_with(Byte::Brick, u8::MAX, part)?);
        }
        if !rule.cell_layers.is_empty() {
            let mut rows = [0; LANES];
            self.add_shut(&rule.cell_layers, None, part, &mut rows)?;
            close(rows);
        }
        self.add_shut(&rule.edge_layers, Some(Side::Right), part, &mut masks.right_walls)?;
        self.add_shut(&rule.edge_layers, Some(Side::Down), part, &mut masks.down_walls)
    }

    /// Sets the bit of each cell or edge that one of the layers shuts.
    fn add_shut(
        &self,
        terms: &[Term],
        side: Option<Side>,
        part: Rect,
        rows: &mut Rows,
    ) -> Result<()> {
        let mut costs = Vec::new();
        for term in terms.iter().filter(|term| term.can_shut()) {
            if matches!(term.effect, Effect::Extra(_))
                && let Some(shut) = self.source.non_zero((&term.layer, side), part)?
            {
                rows.iter_mut().zip(shut).for_each(|(row, shut)| *row |= shut);
                continue;
            }
            self.layer_costs(term, side, part, &mut costs)?;
            if costs == [SHUT] {
                rows[..part.height as usize].fill(low_bits(part.width));
            } else if costs.contains(&SHUT) {
                for (row, costs) in rows.iter_mut().zip(costs.chunks(part.width as usize)) {
                    *row |=
                        costs.iter().rev().fold(0, |row, &cost| row << 1 | u64::from(cost == SHUT));
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn terrain_and_walls<S: Simd>(
    simd: S,
    bytes: &[u8],
    stride: usize,
    part: Rect,
    costs: [u8; 4],
    masks: &mut Masks,
) {
    let (mut planes, rows) = ([[0; 4]; LANES], part.height as usize);
    let bits = [1, 2, RIGHT_WALL, DOWN_WALL];
    scan::planes(simd, bytes, stride, part.width, bits, &mut planes[..rows]);
    let set = costs.map(|cost| if cost > 0 { low_bits(part.width) } else { 0 });
    for (y, [low, high, right, down]) in planes.into_iter().enumerate() {
        masks.open[y] =
            (set[0] & !low | set[1] & low) & !high | (set[2] & !low | set[3] & low) & high;
        (masks.right_walls[y], masks.down_walls[y]) = (right, down);
    }
    masks.open[rows..].fill(0);
}
