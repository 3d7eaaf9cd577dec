//! The bytes that an edit declares before it writes them.

use alloc::vec::Vec;
use core::ops::Range;

use crate::encoding::cell::{DOWN_WALL, RIGHT_WALL};
use crate::encoding::region::Region;
use crate::error::Result;
use crate::geometry::{Rect, Size};
use crate::memory;

/// `rows` stretches of a region, each `len` long and a grid's width after the last. Outer walls
/// are counted in bits, and all else in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub(crate) region: Region,
    start: usize,
    len: usize,
    rows: usize,
    /// The bits of each cell that may change.
    bits: u8,
    /// Whether every claimed byte is replaced without being read.
    pub(crate) overwrites: bool,
}

impl Claim {
    #[inline]
    pub(crate) fn range(region: Region, range: Range<usize>) -> Self {
        Self {
            region,
            start: range.start,
            len: range.len(),
            rows: 1,
            bits: u8::MAX,
            overwrites: false,
        }
    }

    /// Like `range`, but in bytes whatever the region.
    pub(crate) fn bytes(region: Region, range: Range<usize>) -> Self {
        let scale = if is_bits(region) { 8 } else { 1 };
        Self::range(region, range.start * scale..range.end * scale)
    }

    #[inline]
    pub(crate) fn rect(layer: Region, size: Size, rect: Rect) -> Self {
        let (start, width, height) =
            (size.index(rect.top_left()), rect.width as usize, rect.height as usize);
        let (len, rows) = if rect.width == size.width || width == 0 {
            (width * height, 1)
        } else {
            (width, height)
        };
        Self { rows, ..Self::range(layer, start..start + len) }
    }

    /// Narrows a claim on cells to some of their bits.
    #[inline]
    pub(crate) fn of_bits(self, bits: u8) -> Self {
        Self { bits, ..self }
    }

    #[inline]
    pub(crate) fn overwriting(self, overwrites: bool) -> Self {
        Self { overwrites, ..self }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0 || self.rows == 0
    }

    /// The claimed bytes of the region, in order.
    #[inline]
    pub(crate) fn byte_ranges(&self, size: Size) -> impl Iterator<Item = Range<usize>> + use<> {
        let Range { start, end } = self.first_row();
        let rows = if self.is_empty() { 0 } else { self.rows };
        (0..rows)
            .map(move |row| row * size.width as usize)
            .map(move |down| start + down..end + down)
    }

    /// The bytes of the first stretch.
    #[inline]
    pub(crate) fn first_row(&self) -> Range<usize> {
        let end = self.start + self.len;
        if is_bits(self.region) { self.start / 8..end.div_ceil(8) } else { self.start..end }
    }

    /// Whether all of `bytes`, in `region`, lie within one of the claimed stretches.
    #[cfg(debug_assertions)]
    pub(super) fn covers(&self, region: Region, bytes: &Range<usize>, size: Size) -> bool {
        let (first, stride) = (self.first_row(), size.width.max(1) as usize);
        region == self.region && !self.is_empty() && bytes.start >= first.start && {
            let row = ((bytes.start - first.start) / stride).min(self.rows - 1);
            bytes.end <= first.end + row * stride
        }
    }

    /// The cells that may look different afterwards.
    pub(crate) fn appearance(&self, size: Size) -> Rect {
        let (start, len) = (self.start as u32, self.len as u32);
        let rect = match self.region {
            _ if self.is_empty() => Rect::default(),
            Region::Labels => Rect::default(),
            Region::Catalog => size.into(),
            Region::TopWalls => Rect::new((start, 0), (len, 1)),
            Region::LeftWalls => Rect::new((0, start), (1, len)),
            Region::Cells | Region::Bricks => {
                let (first, last) = (size.pos(self.start), size.pos(self.start + self.len - 1));
                let mut rect = Rect::between(first, last);
                if first.y != last.y {
                    (rect.x, rect.width) = (0, size.width);
                }
                rect.height += self.rows as u32 - 1;
                if self.region == Region::Cells {
                    rect.width += u32::from(self.bits & RIGHT_WALL != 0);
                    rect.height += u32::from(self.bits & DOWN_WALL != 0);
                }
                rect
            }
        };
        rect.intersection(size.into())
    }

    /// Adds a claim of one row to a list, or grows the last claim if this one continues it to the
    /// right or downwards.
    pub(crate) fn add_to(self, claims: &mut Vec<Self>, size: Size) -> Result<()> {
        let is_alike = |last: &&mut Self| {
            (last.region, last.bits, last.overwrites) == (self.region, self.bits, self.overwrites)
        };
        let is_layer = matches!(self.region, Region::Cells | Region::Bricks);
        match claims.last_mut().filter(is_alike) {
            Some(last) if last.rows == 1 && last.start + last.len == self.start => {
                last.len += self.len
            }
            Some(last)
                if is_layer
                    && last.len == self.len
                    && last.start + last.rows * size.width as usize == self.start =>
            {
                last.rows += 1;
            }
            _ => memory::push(claims, self)?,
        }
        Ok(())
    }
}

#[inline]
fn is_bits(region: Region) -> bool {
    matches!(region, Region::TopWalls | Region::LeftWalls)
}
