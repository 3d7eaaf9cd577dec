//! A layer as a picture, with its legend on the right.

use std::io::Write;

use super::LayerDrawing;
use super::legend::Legend;
use crate::error::{Error, Result};
use crate::geometry::{Rect, Size};
use crate::render::canvas::Canvas;
use crate::render::font::ADVANCE;
use crate::render::palette::INK;
use crate::render::picture::{MAX_PIXELS, OVERVIEW_FROM, USUAL_PIXELS, USUAL_SCALE};

/// In pixels: the side of a dot of a letter, the side of a swatch, and the space round things.
const DOT: u32 = 3;
const SWATCH: u32 = 21;
const GAP: u32 = 9;

/// How an area's cells become pixels: `step` cells a side make a square, of `scale` pixels a side.
pub(super) struct Layout {
    step: u32,
    scale: u32,
    pub(super) squares: Size,
    /// The pixels of all the squares.
    map: Size,
}

impl LayerDrawing<'_> {
    /// Writes the drawing and its legend as a PNG of up to 2^28 pixels.
    ///
    /// With no [`scale`](Self::scale), one is chosen as for a [grid](crate::render::Drawing::write_png).
    pub fn write_png(&self, mut out: impl Write) -> Result<()> {
        let words = self.squares()?;
        self.paint(&words, &Legend::new(self.layer, &words, self.are_ids))?.write_png(&mut out)
    }

    pub(super) fn layout(&self) -> Result<Layout> {
        let longer = self.area.width.max(self.area.height).max(1);
        let is_overview = self.scale.is_none() && longer > OVERVIEW_FROM;
        let step = if is_overview { longer.div_ceil(USUAL_PIXELS) } else { 1 };
        let scale = self.scale.unwrap_or((USUAL_PIXELS / longer).clamp(1, USUAL_SCALE));
        let pixels = |cells: u32| cells.div_ceil(step).saturating_mul(scale);
        let map = Size::new(pixels(self.area.width), pixels(self.area.height));
        self.check_pixels(map, scale)?;
        let squares = Size::new(self.area.width.div_ceil(step), self.area.height.div_ceil(step));
        Ok(Layout { step, scale, squares, map })
    }

    /// Returns the stored value that each square shows, in reading order.
    pub(super) fn squares(&self) -> Result<Vec<u64>> {
        let Layout { step, squares, .. } = self.layout()?;
        if step > 1 { self.overview(step, squares) } else { self.words() }
    }

    /// Draws the values of the squares, which the legend must know.
    pub(super) fn paint(&self, words: &[u64], legend: &Legend<'_>) -> Result<Canvas> {
        let Layout { scale, squares, map, .. } = self.layout()?;
        let entries = legend.entries();
        let longest = entries.iter().map(|(_, label)| label.len() as u32).max().unwrap_or(0);
        let size = Size::new(
            map.width + 3 * GAP + SWATCH + longest * ADVANCE * DOT,
            map.height.max(GAP + entries.len() as u32 * (SWATCH + GAP)),
        );
        self.check_pixels(size, scale)?;
        let mut canvas = Canvas::new(size)?;
        canvas.fill(size.into(), [255; 3]);
        for (pos, &word) in Rect::from(squares).positions().zip(words) {
            canvas.fill(
                Rect::new((pos.x * scale, pos.y * scale), (scale, scale)),
                legend.swatch(word).0,
            );
        }
        for (index, ((colour, _), label)) in (0..).zip(entries) {
            let swatch =
                Rect::new((map.width + GAP, GAP + index * (SWATCH + GAP)), (SWATCH, SWATCH));
            canvas.fill(swatch.grown(1), INK);
            canvas.fill(swatch, colour);
            canvas.text((swatch.right() + GAP, swatch.y + DOT).into(), &label, DOT, INK);
        }
        Ok(canvas)
    }

    fn check_pixels(&self, size: Size, scale: u32) -> Result<()> {
        if (1..=MAX_PIXELS).contains(&size.area()) {
            return Ok(());
        }
        let cells = self.area.size();
        let remedy = "choose another region or scale";
        Err(Error::invalid(
            "picture",
            format!("{cells} cells at scale {scale} are not from 1 to 2^28 pixels: {remedy}"),
        ))
    }
}
