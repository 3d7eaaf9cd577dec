//! Pictures with many cells to a pixel. Holes in a file are not read.

use super::canvas::Canvas;
use super::drawing::{Drawing, has};
use super::palette::{self, Rgb, blend};
use crate::encoding::cell::Cell;
use crate::encoding::region::Region;
use crate::error::Result;
use crate::geometry::{Pos, Size};
use crate::kernel::scan::Test;
use crate::{memory, mines};

/// The longer side, at most.
const PIXELS: u32 = 1024;
/// A pixel that holds anything at all moves at least this far from the colour of empty ground.
const LEAST_PERCENT: u64 = 40;

impl Drawing<'_> {
    pub(super) fn overview(&self) -> Result<Canvas> {
        let (rect, grid) = (self.rect, self.grid);
        let step = rect.width.max(rect.height).div_ceil(PIXELS);
        let mut canvas =
            Canvas::new(Size::new(rect.width.div_ceil(step), rect.height.div_ceil(step)))?;
        let size = canvas.size;
        let pixel =
            |pos: Pos| size.index(Pos::new((pos.x - rect.x) / step, (pos.y - rect.y) / step));

        // Red, green, blue and the number of cells, over those that are not blank.
        let mut sums: Vec<[u64; 4]> = memory::zeroed(size.area())?;
        let mut add = |pos: Pos, [r, g, b]: Rgb| {
            sums[pixel(pos)]
                .iter_mut()
                .zip([r, g, b, 1])
                .for_each(|(sum, part)| *sum += u64::from(part))
        };
        let colours: [Rgb; 256] =
            std::array::from_fn(|byte| self.distant_colour(Cell::from_byte(byte as u8)));
        for pos in grid
            .find_bytes(Region::Cells, rect, Test::NON_ZERO)
            .filter(|&pos| grid.brick(grid.size().index(pos)) == 0)
        {
            add(pos, colours[usize::from(grid[pos].to_byte())]);
        }
        for pos in grid.find_bytes(Region::Bricks, rect, Test::NON_ZERO) {
            add(pos, self.block(pos).map_or(palette::INK, |block| self.block_colour(block)));
        }

        for (index, (out, [r, g, b, cells])) in canvas.pixels.iter_mut().zip(sums).enumerate() {
            let Pos { x, y } = size.pos(index);
            let area = u64::from(step.min(rect.width - x * step))
                * u64::from(step.min(rect.height - y * step));
            let percent = if cells == 0 { 0 } else { (100 * cells / area).max(LEAST_PERCENT) };
            *out =
                blend(colours[0], [r, g, b].map(|sum| (sum / cells.max(1)) as u8), percent as u32);
        }
        self.route
            .iter()
            .filter(|&&pos| rect.contains(pos))
            .for_each(|&pos| canvas.pixels[pixel(pos)] = palette::ROUTE);
        Ok(canvas)
    }

    /// One colour for all that a cell's byte holds.
    pub(super) fn distant_colour(&self, cell: Cell) -> Rgb {
        let marks = u32::from(cell.right_wall())
            + u32::from(cell.down_wall())
            + u32::from(self.other_flags(cell) != 0);
        blend(
            self.ground_colour(cell),
            palette::INK,
            if has(cell, mines::MINE, self.mine_flags) { 100 } else { 30 * marks },
        )
    }
}
