//! Reading and writing values of any width in a slice of bytes.

use std::sync::Arc;

use super::{LEN, SIDE, index};
use crate::error::Result;
use crate::geometry::{Area, Point};

/// How many bits a value has: 1, 8, 16, 32 or 64.
///
/// A tile packs values of one bit, lowest first. Everywhere else such a value has a byte to
/// itself, and is called *unpacked*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Width(u8);

impl Width {
    pub(crate) const BIT: Self = Self(1);
    pub(crate) const BYTE: Self = Self(8);

    pub(crate) const fn of_bits(bits: u8) -> Self {
        assert!(matches!(bits, 1 | 8 | 16 | 32 | 64));
        Self(bits)
    }

    pub(crate) const fn bits(self) -> u8 {
        self.0
    }

    #[inline(always)]
    pub(crate) const fn unpacked(self) -> Self {
        if self.0 == 1 { Self::BYTE } else { self }
    }

    /// The length of an unpacked value.
    #[inline(always)]
    pub(crate) const fn bytes(self) -> usize {
        self.unpacked().0 as usize / 8
    }

    /// The length of one row of a tile.
    pub(crate) const fn row_len(self) -> usize {
        SIDE / 8 * self.0 as usize
    }

    pub(crate) const fn tile_len(self) -> usize {
        SIDE * self.row_len()
    }

    pub(crate) const fn holds(self, value: u64) -> bool {
        self.0 == 64 || value >> self.0 == 0
    }

    #[inline(always)]
    pub(crate) fn get(self, bytes: &[u8], index: usize) -> u64 {
        match self.0 {
            1 => (bytes[index / 8] >> (index % 8) & 1).into(),
            8 => bytes[index].into(),
            16 => u16::from_le_bytes(bytes.as_chunks().0[index]).into(),
            32 => u32::from_le_bytes(bytes.as_chunks().0[index]).into(),
            _ => u64::from_le_bytes(bytes.as_chunks().0[index]),
        }
    }

    #[inline(always)]
    pub(crate) fn set(self, bytes: &mut [u8], index: usize, value: u64) {
        match self.0 {
            1 => {
                bytes[index / 8] =
                    bytes[index / 8] & !(1 << (index % 8)) | (value as u8 & 1) << (index % 8)
            }
            8 => bytes[index] = value as u8,
            16 => bytes.as_chunks_mut().0[index] = (value as u16).to_le_bytes(),
            32 => bytes.as_chunks_mut().0[index] = (value as u32).to_le_bytes(),
            _ => bytes.as_chunks_mut().0[index] = value.to_le_bytes(),
        }
    }

    pub(crate) fn fill(self, bytes: &mut [u8], value: u64) {
        match self.0 {
            1 => bytes.fill((value as u8).wrapping_neg()),
            8 => bytes.fill(value as u8),
            16 => bytes.as_chunks_mut().0.fill((value as u16).to_le_bytes()),
            32 => bytes.as_chunks_mut().0.fill((value as u32).to_le_bytes()),
            _ => bytes.as_chunks_mut().0.fill(value.to_le_bytes()),
        }
    }

    pub(crate) fn filled_tile(self, value: u64) -> Arc<[u8]> {
        static ZEROES: [u8; 8 * LEN] = [0; 8 * LEN];
        let mut tile = Arc::from(&ZEROES[..self.tile_len()]);
        if value != 0 {
            self.fill(Arc::make_mut(&mut tile), value);
        }
        tile
    }

    /// The one value that `bytes` hold, if they hold no other.
    pub(crate) fn only_value(self, bytes: &[u8]) -> Option<u64> {
        let step = self.bytes();
        let repeats = bytes[step..] == bytes[..bytes.len() - step];
        (repeats && (self != Self::BIT || matches!(bytes[0], 0 | u8::MAX)))
            .then(|| self.get(bytes, 0))
    }

    /// Gives `read` the first cell and the unpacked values of each row of `piece` in `tile`.
    #[inline]
    pub(crate) fn read_rows(self, tile: &[u8], piece: Area, mut read: impl FnMut(Point, &[u8])) {
        let (len, size) = (piece.width as usize, self.bytes());
        for start in piece.row_starts() {
            match self {
                Self::BIT => read(start, &unpack(tile, start)[..len]),
                _ => read(start, &tile[index(start) * size..][..len * size]),
            }
        }
    }

    /// Like `read_rows`, and stores what `edit` leaves.
    pub(crate) fn edit_rows(
        self,
        tile: &mut [u8],
        piece: Area,
        mut edit: impl FnMut(Point, &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let (len, size) = (piece.width as usize, self.bytes());
        for start in piece.row_starts() {
            if self == Self::BIT {
                let row = &mut unpack(tile, start)[..len];
                edit(start, row)?;
                (index(start)..).zip(&*row).for_each(|(at, &bit)| self.set(tile, at, bit.into()));
            } else {
                edit(start, &mut tile[index(start) * size..][..len * size])?;
            }
        }
        Ok(())
    }
}

/// The bits of a tile's row from `start` on, a byte each.
fn unpack(tile: &[u8], start: Point) -> [u8; SIDE] {
    let row = u64::from_le_bytes(tile.as_chunks().0[index(start) / SIDE]) >> (index(start) % SIDE);
    std::array::from_fn(|x| (row >> x & 1) as u8)
}
