//! Pictures with one or more pixels to a cell.

use std::io::Write;

use super::canvas::Canvas;
use super::drawing::{Drawing, has};
use super::palette::{self, INK, Rgb, blend};
use crate::encoding::flag_names::{DOWN_UNKNOWN, GOAL, RIGHT_UNKNOWN, START};
use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect, Side, Size};
use crate::mines;

pub(super) const MAX_PIXELS: u64 = 1 << 28;
/// With no scale given, the longer side is up to this many pixels, and a cell up to this many.
pub(super) const USUAL_PIXELS: u32 = 1024;
pub(super) const USUAL_SCALE: u32 = 24;
/// With no scale given, a longer side than this gets an overview.
pub(super) const OVERVIEW_FROM: u32 = 2048;
/// The least scale at which anything is drawn inside a cell.
const DETAIL: u32 = 3;

const WHITE: Rgb = [255; 3];
const FLAG_COLOURS: [Rgb; 4] = [[255, 255, 255], [250, 214, 60], [150, 70, 200], INK];

impl Drawing<'_> {
    /// Writes the drawing as a PNG of up to 2^28 pixels.
    ///
    /// With no [`scale`](Self::scale), one is chosen for a picture of about 1,000 pixels. A region over
    /// 2,048 cells long then gets an overview, with many cells to a pixel, in which even one shows.
    ///
    /// ```
    /// use bytegrid::maze;
    /// use bytegrid::render::Drawing;
    ///
    /// let mut png = Vec::new();
    /// Drawing::new(&maze::generate((16, 16), 1)?).scale(12).write_png(&mut png)?;
    /// assert!(png.starts_with(b"\x89PNG"));
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn write_png(&self, mut out: impl Write) -> Result<()> {
        self.paint()?.write_png(&mut out)
    }

    pub(super) fn paint(&self) -> Result<Canvas> {
        self.grid.check_rect(self.rect)?;
        let longer = self.rect.width.max(self.rect.height);
        if self.scale.is_none() && longer > OVERVIEW_FROM && !self.rect.is_empty() {
            return self.overview();
        }
        let scale = self.scale.unwrap_or((USUAL_PIXELS / longer.max(1)).clamp(1, USUAL_SCALE));
        let size = Size::new(
            self.rect.width.saturating_mul(scale),
            self.rect.height.saturating_mul(scale),
        );
        if !(1..=MAX_PIXELS).contains(&size.area()) {
            let cause = format!(
                "{} cells at scale {scale} are not from 1 to 2^28 pixels: choose another region or scale",
                self.rect.size()
            );
            return Err(Error::invalid("picture", cause));
        }
        let mut painter = Painter { drawing: self, canvas: Canvas::new(size)?, scale };
        self.rect.positions().for_each(|pos| painter.cell(pos));
        if scale >= DETAIL {
            self.grid.walls_in(self.rect)?.for_each(|(pos, side)| painter.wall(pos, side));
        }
        painter.route();
        Ok(painter.canvas)
    }
}

struct Painter<'a> {
    drawing: &'a Drawing<'a>,
    canvas: Canvas,
    scale: u32,
}

impl Painter<'_> {
    fn square(&self, pos: Pos) -> Rect {
        let corner = self.drawing.rect.top_left();
        Rect::new(
            ((pos.x - corner.x) * self.scale, (pos.y - corner.y) * self.scale),
            (self.scale, self.scale),
        )
    }

    fn middle(&self, pos: Pos) -> [f32; 2] {
        let corner = self.drawing.rect.top_left();
        [(pos.x, corner.x), (pos.y, corner.y)].map(|(at, first)| {
            ((f64::from(at) - f64::from(first) + 0.5) * f64::from(self.scale)) as f32
        })
    }

    fn disc(&mut self, pos: Pos, radius: f32, colour: Rgb) {
        self.canvas.stroke(self.middle(pos), self.middle(pos), radius * self.scale as f32, colour);
    }

    fn cell(&mut self, pos: Pos) {
        let (drawing, square) = (self.drawing, self.square(pos));
        match drawing.block(pos) {
            Some(block) => {
                let colour = drawing.block_colour(block);
                self.canvas.fill(square, colour);
                self.outline(pos, colour);
            }
            None if self.scale < DETAIL => {
                self.canvas.fill(square, drawing.distant_colour(drawing.grid[pos]))
            }
            None => {
                let shade = if self.scale >= 8 && (pos.x + pos.y) % 2 == 1 { 4 } else { 0 };
                self.canvas
                    .fill(square, blend(drawing.ground_colour(drawing.grid[pos]), INK, shade));
                self.marks(pos);
            }
        }
    }

    /// The parts of a block's outline that are in this cell, with a bevel inside them.
    fn outline(&mut self, pos: Pos, colour: Rgb) {
        let (square, block, scale) = (self.square(pos), self.drawing.block(pos), self.scale);
        let (line, bevel) = (scale.div_ceil(20), scale / 7);
        let borders = [(bevel, None), (line, Some(blend(colour, INK, 70)))];
        for (width, ink) in borders.into_iter().filter(|_| scale >= DETAIL) {
            for (dx, dy) in [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1)] {
                if self.drawing.block(pos.shifted(dx, dy)) != block {
                    let span = |start: u32, delta: i32| {
                        (
                            start + if delta > 0 { scale - width } else { 0 },
                            if delta == 0 { scale } else { width },
                        )
                    };
                    let ((x, width), (y, height)) = (span(square.x, dx), span(square.y, dy));
                    let lit =
                        if dx + dy < 0 { blend(colour, WHITE, 35) } else { blend(colour, INK, 20) };
                    self.canvas.fill(Rect { x, y, width, height }, ink.unwrap_or(lit));
                }
            }
        }
    }

    fn marks(&mut self, pos: Pos) {
        let (drawing, square, cell) = (self.drawing, self.square(pos), self.drawing.grid[pos]);
        if has(cell, mines::MARKED, drawing.mine_flags) {
            self.disc(pos, 0.45, [250, 196, 60]);
        }
        if has(cell, mines::MINE, drawing.mine_flags) {
            let ([x, y], reach) = (self.middle(pos), self.scale as f32 * 0.36);
            for (dx, dy) in [(1.0, 0.0), (0.0, 1.0), (0.68, 0.68), (0.68, -0.68)] {
                self.canvas.stroke(
                    [x - dx * reach, y - dy * reach],
                    [x + dx * reach, y + dy * reach],
                    reach / 9.0,
                    INK,
                );
            }
            self.disc(pos, 0.25, INK);
        } else if drawing.mine_flags != 0
            && self.scale >= 7
            && let Ok(count @ 1..) = drawing.grid.count_neighbours(pos, mines::MINE)
        {
            self.canvas.digit(square, count, palette::COUNTS[usize::from(count)]);
        }
        for (flag, radius, colour) in [(GOAL, 0.32, [250, 196, 60]), (START, 0.26, [36, 84, 204])] {
            if has(cell, flag, drawing.maze_flags) {
                self.disc(pos, radius, colour);
            }
        }
        for (flag, side) in [(RIGHT_UNKNOWN, Side::Right), (DOWN_UNKNOWN, Side::Down)] {
            if has(cell, flag, drawing.maze_flags) {
                self.canvas.fill(square.edge(side), blend(drawing.ground_colour(cell), INK, 30));
            }
        }
        let (dot, step) = (self.scale.div_ceil(5), self.scale / 3);
        for flag in (0..4).filter(|flag| drawing.other_flags(cell) >> flag & 1 != 0) {
            let corner = (
                square.x + self.scale / 4 + flag % 2 * step,
                square.y + self.scale / 4 + flag / 2 * step,
            );
            self.canvas.fill(Rect::new(corner, (dot, dot)), FLAG_COLOURS[flag as usize]);
        }
    }

    /// Astride the edge, or just inside it at the picture's border.
    fn wall(&mut self, pos: Pos, side: Side) {
        let (square, size, thickness) =
            (self.square(pos), self.canvas.size, self.scale.div_ceil(7));
        let start =
            |edge: u32, limit: u32| edge.saturating_sub(thickness / 2).min(limit - thickness);
        let (left, right) = (start(square.x, size.width), start(square.right(), size.width));
        let (top, bottom) = (start(square.y, size.height), start(square.bottom(), size.height));
        let (from, to) = match side {
            Side::Up => ((left, top), (right, top)),
            Side::Right => ((right, top), (right, bottom)),
            Side::Down => ((left, bottom), (right, bottom)),
            Side::Left => ((left, top), (left, bottom)),
        };
        self.canvas.fill(Rect::between(from, (to.0 + thickness - 1, to.1 + thickness - 1)), INK);
    }

    fn route(&mut self) {
        let (route, rect) = (self.drawing.route, self.drawing.rect);
        for step in route.windows(2).filter(|step| step.iter().any(|&pos| rect.contains(pos))) {
            self.canvas.stroke(
                self.middle(step[0]),
                self.middle(step[1]),
                (self.scale as f32 / 8.0).max(0.6),
                palette::ROUTE,
            );
        }
        for &end in
            [route.first(), route.last()].into_iter().flatten().filter(|&&end| rect.contains(end))
        {
            self.disc(end, 0.34, palette::ROUTE);
            self.disc(end, 0.16, WHITE);
        }
    }
}
