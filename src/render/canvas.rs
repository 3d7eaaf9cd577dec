//! Pixels, and the few shapes that pictures are made of. Anything off the canvas is clipped.

use std::io::{self, Write};

use super::font::{ADVANCE, glyph};
use super::palette::{Rgb, blend};
use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect, Size};
use crate::memory;

pub(super) struct Canvas {
    pub(super) size: Size,
    pub(super) pixels: Vec<Rgb>,
}

impl Canvas {
    pub(super) fn new(size: Size) -> Result<Self> {
        Ok(Self { size, pixels: memory::zeroed(size.area())? })
    }

    pub(super) fn fill(&mut self, rect: Rect, colour: Rgb) {
        let rect = rect.intersection(self.size.into());
        for y in rect.rows() {
            self.pixels[self.size.index((rect.x, y).into())..][..rect.width as usize].fill(colour);
        }
    }

    /// A line with round ends and smooth edges. From a point to itself, it is a disc.
    pub(super) fn stroke(&mut self, from: [f32; 2], to: [f32; 2], radius: f32, colour: Rgb) {
        let corner = |pick: fn(f32, f32) -> f32, margin: f32| {
            ((pick(from[0], to[0]) + margin) as u32, (pick(from[1], to[1]) + margin) as u32)
        };
        let bounds = Rect::between(corner(f32::min, -radius - 1.0), corner(f32::max, radius + 1.0));
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        for pixel in bounds.intersection(self.size.into()).positions() {
            let (x, y) = (pixel.x as f32 + 0.5 - from[0], pixel.y as f32 + 0.5 - from[1]);
            let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(f32::EPSILON)).clamp(0.0, 1.0);
            let cover = (radius + 0.5 - (x - along * dx).hypot(y - along * dy)).clamp(0.0, 1.0);
            let pixel = &mut self.pixels[self.size.index(pixel)];
            *pixel = blend(*pixel, colour, (cover * 100.0) as u32);
        }
    }

    /// A digit from 1 to 8 in the middle of a square of at least 7 pixels.
    pub(super) fn digit(&mut self, square: Rect, digit: u8, colour: Rgb) {
        let dot = (square.width / 8).max(1);
        let (left, top) =
            (square.x + (square.width - 3 * dot) / 2, square.y + (square.height - 5 * dot) / 2);
        self.text(Pos::new(left, top), &digit.to_string(), dot, colour);
    }

    /// A line of text from its top-left corner, in dots that are `dot` pixels a side.
    pub(super) fn text(&mut self, corner: Pos, text: &str, dot: u32, colour: Rgb) {
        for (index, glyph) in (0..).zip(text.chars().map(glyph)) {
            for place in (0..15).filter(|place| glyph >> (14 - place) & 1 != 0) {
                let (x, y) = (index * ADVANCE + place % 3, place / 3);
                self.fill(Rect::new((corner.x + x * dot, corner.y + y * dot), (dot, dot)), colour);
            }
        }
    }

    pub(super) fn write_png(&self, out: &mut dyn Write) -> Result<()> {
        let mut writer = self.encoder(out).write_header().map_err(unwritable)?;
        writer.write_image_data(self.pixels.as_flattened()).map_err(unwritable)?;
        writer.finish().map_err(unwritable)
    }

    /// An encoder for pictures of this size.
    pub(super) fn encoder<W: Write>(&self, out: W) -> png::Encoder<'static, W> {
        let mut encoder = png::Encoder::new(out, self.size.width, self.size.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder
    }
}

pub(super) fn unwritable(error: png::EncodingError) -> Error {
    match error {
        png::EncodingError::IoError(error) => Error::Stream(error),
        other => Error::Stream(io::Error::other(other)),
    }
}
