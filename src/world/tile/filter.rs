//! Finding, counting and replacing the values of a tile.

use super::{SIDE, Width, corner, index, runs};
use crate::encoding::pattern::Pattern;
use crate::geometry::{Area, Point};
use crate::kernel::bits::{low_bits, ones};
use crate::kernel::paint;
use crate::kernel::scan::{self, Test};

/// Which values to look for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Filter {
    /// For a plane of bytes only.
    Byte(Test),
    Equal(u64),
    OtherThan(u64),
}

impl Filter {
    pub(crate) fn passes(self, value: u64) -> bool {
        match self {
            Self::Byte(test) => test.passes(value as u8),
            Self::Equal(wanted) => value == wanted,
            Self::OtherThan(unwanted) => value != unwanted,
        }
    }

    /// The same filter in the form that the vector loops take, if the values are bytes.
    fn for_bytes(self, width: Width) -> Option<Test> {
        (width == Width::BYTE).then(|| match self {
            Self::Byte(test) => test,
            Self::Equal(value) => Test::equal(u8::MAX, value as u8),
            Self::OtherThan(value) => Test::equal(u8::MAX, value as u8).negated(),
        })
    }

    /// How many values of `piece`, which lies within the tile, pass.
    pub(crate) fn count(self, width: Width, tile: &[u8], piece: Area) -> u64 {
        match self.for_bytes(width) {
            Some(test) if piece.width as usize == SIDE => {
                runs(piece).map(|run| scan::count(&tile[run], test) as u64).sum()
            }
            _ => self
                .matches(width, tile, piece)
                .rows
                .iter()
                .map(|row| u64::from(row.count_ones()))
                .sum(),
        }
    }

    /// The cells of `piece`, which lies within the tile, whose values pass.
    pub(crate) fn matches(self, width: Width, tile: &[u8], piece: Area) -> Matches {
        let (top, left) = (index(piece.top_left()) / SIDE, index(piece.top_left()) % SIDE);
        let mut matches = Matches { corner: corner(piece.top_left()), rows: [0; SIDE] };
        let words = &mut matches.rows[top..][..piece.height as usize];
        let bytes = &tile[top * width.row_len()..][..words.len() * width.row_len()];
        match (self.for_bytes(width), self) {
            (Some(test), _) => scan::to_bits(bytes, test, words),
            (None, Self::Byte(_)) => unreachable!("only a plane of bytes is tested as bytes"),
            (None, Self::Equal(value) | Self::OtherThan(value)) => {
                let flip = if matches!(self, Self::Equal(_)) { 0 } else { u64::MAX };
                for (word, row) in words.iter_mut().zip(bytes.chunks_exact(width.row_len())) {
                    *word = flip
                        ^ match width.bytes() {
                            1 => u64::from_le_bytes(row.as_chunks().0[0]) ^ value.wrapping_sub(1),
                            2 => equal_in(row, (value as u16).to_le_bytes()),
                            4 => equal_in(row, (value as u32).to_le_bytes()),
                            _ => equal_in(row, value.to_le_bytes()),
                        };
                }
            }
        }
        words.iter_mut().for_each(|word| *word &= low_bits(piece.width) << left);
        matches
    }
}

/// Bit x tells whether value x of a row is `value`.
fn equal_in<const N: usize>(row: &[u8], value: [u8; N]) -> u64 {
    (0..).zip(row.as_chunks().0).fold(0, |word, (x, other)| word | u64::from(*other == value) << x)
}

/// Some cells of one tile, a word for each row.
#[derive(Clone, Debug)]
pub(crate) struct Matches {
    corner: Point,
    pub(crate) rows: [u64; SIDE],
}

impl Matches {
    pub(crate) fn positions(self) -> impl Iterator<Item = Point> + Clone {
        let corner = self.corner;
        (0..)
            .zip(self.rows)
            .flat_map(move |(y, row)| ones(row).map(move |x| corner.offset(x as i32, y)))
    }

    /// The smallest area that holds them all.
    pub(crate) fn bounds(&self) -> Area {
        let columns = self.rows.iter().fold(0, |all, row| all | row);
        let rows = (0..).zip(self.rows).fold(0, |all, (y, row)| all | u64::from(row != 0) << y);
        if columns == 0 {
            return Area::default();
        }
        let cell = |x: u32, y: u32| self.corner.offset(x as i32, y as i32);
        Area::between(
            cell(columns.trailing_zeros(), rows.trailing_zeros()),
            cell(columns.ilog2(), rows.ilog2()),
        )
    }
}

/// A change that depends on a value and not on its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Replacement {
    /// The values to change, or all of them.
    pub(crate) from: Option<Filter>,
    /// The bits to change, which is all of them unless the values are bytes.
    pub(crate) mask: u64,
    pub(crate) value: u64,
}

impl Replacement {
    pub(crate) fn fill(value: u64) -> Self {
        Self { from: None, mask: u64::MAX, value }
    }

    pub(crate) fn paint(pattern: Pattern) -> Self {
        let mask = if pattern.mask == u8::MAX { u64::MAX } else { pattern.mask.into() };
        Self { from: None, mask, value: pattern.value.into() }
    }

    pub(crate) fn only_where(self, from: Filter) -> Self {
        Self { from: Some(from), ..self }
    }

    /// Whether the result does not depend on what was there.
    pub(crate) fn overwrites(self) -> bool {
        self.from.is_none() && self.mask == u64::MAX
    }

    #[inline]
    pub(crate) fn of(self, old: u64) -> u64 {
        if self.from.is_none_or(|from| from.passes(old)) {
            old & !self.mask | self.value
        } else {
            old
        }
    }

    /// Changes the values of `piece`, which lies within the tile.
    pub(crate) fn apply(self, width: Width, tile: &mut [u8], piece: Area) {
        let (mask, value, size) = (self.mask as u8, self.value as u8, width.bytes());
        for run in runs(piece) {
            match self.from.map(|from| from.for_bytes(width)) {
                None if width == Width::BYTE => paint::fill(&mut tile[run], mask, value),
                None if width != Width::BIT => {
                    width.fill(&mut tile[run.start * size..run.end * size], self.value)
                }
                Some(Some(test)) => paint::replace(&mut tile[run], test, mask, value),
                _ => run.for_each(|at| width.set(tile, at, self.of(width.get(tile, at)))),
            }
        }
    }
}
