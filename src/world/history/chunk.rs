//! The rows of a chain, which say what a square held before each commit that changed it.
//!
//! A sheet of them is a *chunk*. It is stored in columns, which deflate well and can be scanned in place.

use std::ops::Range;

use super::series::Row;
use super::sheet::{Blob, Kind, Sheet};
use super::sheet_writer::MAX_INLINE_BLOB;
use crate::encoding::reader::Reader;
use crate::world::tile::SIDE;
use crate::world::wire::Put;

// In the column of y, a number past the tile's last row marks a row that is about the whole square.
const UNIFORM: u8 = SIDE as u8;
const LEAF: u8 = UNIFORM + 1;
const KEYFRAME: u8 = UNIFORM + 2;

/// About how many bytes a row takes.
pub(super) const ROW_LEN: usize = 4;
/// No chunk that was filed has more rows.
const MAX_ROWS: usize = 4096;

#[derive(Clone, Debug)]
pub(super) struct ChainRow {
    pub(super) commit: u64,
    pub(super) old: Old,
}

/// What was there before a commit.
#[derive(Clone, Debug)]
pub(super) enum Old {
    /// The value of one cell, by its index in the tile.
    Cell { index: u16, value: u64 },
    /// One value throughout the square.
    Uniform(u64),
    /// A whole tile or string.
    Leaf(Blob),
    /// The whole tile, of which the commit's other rows say what changed. Going back can start from it.
    Keyframe(Blob),
}

impl Row for ChainRow {
    const SHEET_SIZE: usize = 1024 * ROW_LEN;

    fn commit(&self) -> u64 {
        self.commit
    }

    fn size(&self) -> usize {
        match &self.old {
            Old::Leaf(blob) | Old::Keyframe(blob) if blob.len() <= MAX_INLINE_BLOB as u64 => {
                4 * ROW_LEN + blob.len() as usize
            }
            Old::Leaf(_) | Old::Keyframe(_) => 4 * ROW_LEN,
            _ => ROW_LEN,
        }
    }

    fn encode(rows: &[Self]) -> Sheet {
        let mut blobs = Vec::new();
        let columns = |row: &Self| match &row.old {
            &Old::Cell { index, value } => {
                ((index % SIDE as u16) as u8, (index / SIDE as u16) as u8, value)
            }
            &Old::Uniform(value) => (0, UNIFORM, value),
            old @ (Old::Leaf(blob) | Old::Keyframe(blob)) => {
                blobs.push(blob.clone());
                (0, if matches!(old, Old::Leaf(_)) { LEAF } else { KEYFRAME }, 0)
            }
        };
        let columns: Vec<(u8, u8, u64)> = rows.iter().map(columns).collect();
        let all_bits = columns.iter().fold(0, |bits, column| bits | column.2);
        let value_len = (u64::BITS - all_bits.leading_zeros()).div_ceil(8);

        let mut body = Vec::with_capacity(rows.len() * (4 + value_len as usize));
        body.varint(rows.len() as u64);
        body.push(value_len as u8);
        body.extend(columns.iter().map(|column| column.0));
        body.extend(columns.iter().map(|column| column.1));
        for byte in 0..value_len {
            body.extend(columns.iter().map(|column| (column.2 >> (8 * byte)) as u8));
        }
        let mut last = 0;
        for row in rows {
            body.varint(row.commit - std::mem::replace(&mut last, row.commit));
        }
        Sheet::new(Kind::Chunk, Vec::new(), blobs, &body)
    }

    fn decode(sheet: &Sheet) -> Option<Vec<Self>> {
        let (chunk, mut blobs) = (Chunk::new(sheet)?, sheet.blobs.iter());
        let row = |(row, commit)| Some(Self { commit, old: chunk.old_with(row, || blobs.next())? });
        chunk.commits()?.into_iter().enumerate().map(row).collect()
    }
}

/// The columns of a chunk.
#[derive(Clone, Copy)]
pub(super) struct Chunk<'a> {
    xs: &'a [u8],
    ys: &'a [u8],
    /// The lowest byte of each row's value, then the next byte of each, and so on.
    values: &'a [u8],
    commits: &'a [u8],
    blobs: &'a [Blob],
}

impl<'a> Chunk<'a> {
    pub(super) fn new(sheet: &'a Sheet) -> Option<Self> {
        let mut input = Reader(&sheet.body);
        let count = input.varint().filter(|count| (1..=MAX_ROWS).contains(count))?;
        let value_len = input.u8().filter(|&len| len <= 8 && sheet.kind == Kind::Chunk)?;
        let (xs, ys) = (input.bytes(count)?, input.bytes(count)?);
        let values = input.bytes(count * usize::from(value_len))?;
        Some(Self { xs, ys, values, commits: input.0, blobs: &sheet.blobs })
    }

    /// The commit of each row.
    pub(super) fn commits(self) -> Option<Vec<u64>> {
        let (mut input, mut commit) = (Reader(self.commits), 0_u64);
        let mut commits = vec![0; self.xs.len()];
        for each in &mut commits {
            commit = commit.checked_add(input.varint()?)?;
            *each = commit;
        }
        Some(commits)
    }

    /// The first of these rows that is about the whole square.
    pub(super) fn first_whole(self, mut rows: Range<usize>) -> Option<usize> {
        rows.find(|&row| self.ys[row] >= UNIFORM)
    }

    /// The rows that may change a cell in these columns and rows of the tile.
    pub(super) fn rows_within(self, xs: Range<u8>, ys: Range<u8>) -> Vec<usize> {
        const GROUP: usize = 32;
        let (width, height) = (xs.end - xs.start, ys.end - ys.start);
        // It has no branch, so that a whole group is tested at once.
        let is_hit = |(&x, &y): (&u8, &u8)| {
            (x.wrapping_sub(xs.start) < width) & (y.wrapping_sub(ys.start) < height)
                | (y == UNIFORM)
                | (y == LEAF)
        };
        let mut rows = Vec::new();
        for (group, (xs, ys)) in self.xs.chunks(GROUP).zip(self.ys.chunks(GROUP)).enumerate() {
            if xs.iter().zip(ys).fold(false, |any, cell| any | is_hit(cell)) {
                let hits =
                    (group * GROUP..).zip(xs.iter().zip(ys)).filter(|&(_, cell)| is_hit(cell));
                rows.extend(hits.map(|(row, _)| row));
            }
        }
        rows
    }

    /// The cell's index in the tile, if the row is about one cell.
    #[inline]
    pub(super) fn cell(self, row: usize) -> Option<usize> {
        let (x, y) = (usize::from(self.xs[row]), usize::from(self.ys[row]));
        (y < SIDE).then_some(y * SIDE + x % SIDE)
    }

    #[inline]
    pub(super) fn value(self, row: usize) -> u64 {
        let (mut value, mut shift, mut at) = (0, 0, row);
        while let Some(&byte) = self.values.get(at) {
            (value, shift, at) = (value | u64::from(byte) << shift, shift + 8, at + self.xs.len());
        }
        value
    }

    pub(super) fn old(self, row: usize) -> Option<Old> {
        self.old_with(row, || self.blobs.get(self.ys[..row].iter().filter(|&&y| y >= LEAF).count()))
    }

    fn old_with(self, row: usize, blob: impl FnOnce() -> Option<&'a Blob>) -> Option<Old> {
        Some(match self.ys[row] {
            UNIFORM => Old::Uniform(self.value(row)),
            LEAF => Old::Leaf(blob()?.clone()),
            KEYFRAME => Old::Keyframe(blob()?.clone()),
            _ => Old::Cell { index: self.cell(row)? as u16, value: self.value(row) },
        })
    }
}
