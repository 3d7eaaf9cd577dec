//! The bodies of chunks and sections: columns that are read in place, and then a footer that describes them.
//!
//! The footer comes last so that the columns of a full sheet line up with the blocks of `narrow`.

use std::ops::Range;

use crate::encoding::reader::Reader;
use crate::world::wire::Put;

#[derive(Default)]
pub(super) struct ColumnWriter {
    pub(super) columns: Vec<u8>,
    /// It must stay under 256 bytes.
    pub(super) footer: Vec<u8>,
}

impl ColumnWriter {
    /// Adds a column of [`Numbers`].
    pub(super) fn numbers(&mut self, numbers: &[u64]) {
        let all_bits = numbers.iter().fold(0, |bits, number| bits | number);
        let len = (u64::BITS - all_bits.leading_zeros()).div_ceil(8);
        self.footer.varint(len.into());
        for byte in 0..len {
            self.columns.extend(numbers.iter().map(|number| (number >> (8 * byte)) as u8));
        }
    }

    pub(super) fn finish(self) -> Vec<u8> {
        let len = u8::try_from(self.footer.len()).expect("a footer has only a few numbers");
        [&self.columns[..], &self.footer, &[len]].concat()
    }
}

pub(super) struct ColumnReader<'a> {
    pub(super) columns: Reader<'a>,
    pub(super) footer: Reader<'a>,
}

impl<'a> ColumnReader<'a> {
    pub(super) fn new(body: &'a [u8]) -> Option<Self> {
        let (&len, rest) = body.split_last()?;
        let (columns, footer) = rest.split_at(rest.len().checked_sub(len.into())?);
        Some(Self { columns: Reader(columns), footer: Reader(footer) })
    }

    /// Takes the next column, which has `count` numbers. That must not be 0.
    pub(super) fn numbers(&mut self, count: usize) -> Option<Numbers<'a>> {
        let len = self.footer.u8().filter(|&len| len <= 8)?;
        Some(Numbers { bytes: self.columns.bytes(count * usize::from(len))?, count })
    }
}

/// A column of numbers: the lowest byte of each, then the next byte of each, for as many as any needs.
#[derive(Clone, Copy)]
pub(super) struct Numbers<'a> {
    bytes: &'a [u8],
    count: usize,
}

impl<'a> Numbers<'a> {
    #[inline]
    pub(super) fn get(self, row: usize) -> u64 {
        let (mut number, mut shift, mut at) = (0, 0, row);
        while let Some(&byte) = self.bytes.get(at) {
            (number, shift, at) = (number | u64::from(byte) << shift, shift + 8, at + self.count);
        }
        number
    }

    /// The lowest byte of the numbers of these rows, unless all in the column are 0.
    pub(super) fn lowest_bytes(self, rows: Range<usize>) -> Option<&'a [u8]> {
        self.bytes.get(rows)
    }

    /// It stops at `u64::MAX`.
    pub(super) fn sum(self, rows: Range<usize>) -> u64 {
        self.bytes.chunks_exact(self.count).rev().fold(0, |sum: u64, bytes| {
            let part: u32 = bytes[rows.clone()].iter().map(|&byte| u32::from(byte)).sum();
            sum.saturating_mul(256).saturating_add(part.into())
        })
    }

    /// How many rows from the top add up to no more than `room`, if each counts as `extra` more than it is.
    pub(super) fn count_within(self, mut room: u64, extra: u64) -> usize {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let end = (low + high) / 2 + 1;
            match room.checked_sub(self.sum(low..end).saturating_add((end - low) as u64 * extra)) {
                Some(left) => (low, room) = (end, left),
                None => high = end - 1,
            }
        }
        low
    }
}
