//! The rows of a chain, which say what a square held before each commit that changed it.
//!
//! A sheet of them is a *chunk*. It is stored in columns, which compress well and can be scanned in place.

use std::ops::Range;

use super::columns::{ColumnReader, ColumnWriter, Numbers};
use super::series::Row;
use super::sheet::{Blob, CellMask, Kind, Sheet};
use super::sheet_writer::MAX_INLINE_BLOB;
use crate::world::tile::{SIDE, Width};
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
        let mut body = ColumnWriter::default();
        body.footer.varint(rows.len() as u64);
        body.footer.varint(rows[0].commit);
        body.columns.extend(columns.iter().map(|column| column.0));
        body.columns.extend(columns.iter().map(|column| column.1));
        body.numbers(&Vec::from_iter(columns.iter().map(|column| column.2)));
        let with_above = rows.iter().zip([&rows[0]].into_iter().chain(rows));
        body.numbers(&Vec::from_iter(with_above.map(|(row, above)| row.commit - above.commit)));
        Sheet::new(Kind::Chunk, Vec::new(), blobs, &body.finish())
    }

    fn decode(sheet: &Sheet) -> Option<Vec<Self>> {
        let (chunk, mut blobs) = (Chunk::new(sheet)?, sheet.blobs.iter());
        let mut commit = chunk.first;
        let row = |row| {
            commit = commit.checked_add(chunk.gaps.get(row))?;
            Some(Self { commit, old: chunk.old_with(row, || blobs.next())? })
        };
        (0..chunk.xs.len()).map(row).collect()
    }
}

/// The columns of a chunk.
#[derive(Clone, Copy)]
pub(super) struct Chunk<'a> {
    xs: &'a [u8],
    ys: &'a [u8],
    values: Numbers<'a>,
    /// The first row's commit, and how much later each row's is than the one above.
    first: u64,
    gaps: Numbers<'a>,
    blobs: &'a [Blob],
}

impl<'a> Chunk<'a> {
    pub(super) fn new(sheet: &'a Sheet) -> Option<Self> {
        let mut body = ColumnReader::new(&sheet.body).filter(|_| sheet.kind == Kind::Chunk)?;
        let count = body.footer.varint().filter(|count| (1..=MAX_ROWS).contains(count))?;
        let first = body.footer.varint().filter(|&first| first > 0)?;
        let (xs, ys) = (body.columns.bytes(count)?, body.columns.bytes(count)?);
        let (values, gaps) = (body.numbers(count)?, body.numbers(count)?);
        Some(Self { xs, ys, values, first, gaps, blobs: &sheet.blobs })
    }

    /// The cells that its rows may change.
    pub(super) fn changed_cells(self) -> CellMask {
        let mut cells = [0; SIDE];
        for (&x, &y) in self.xs.iter().zip(self.ys) {
            match y {
                ..UNIFORM => cells[usize::from(y)] |= 1 << (usize::from(x) % SIDE),
                UNIFORM | LEAF => return [u64::MAX; SIDE],
                _ => {}
            }
        }
        cells
    }

    /// Returns each of these rows, which are in order, with its commit.
    pub(super) fn with_commits(
        self,
        rows: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = (usize, u64)> {
        let (mut next, mut commit) = (0, self.first);
        rows.into_iter().map(move |row| {
            commit = commit
                .saturating_add(self.gaps.sum(std::mem::replace(&mut next, row + 1)..row + 1));
            (row, commit)
        })
    }

    /// How many rows have this commit or an earlier one.
    pub(super) fn count_until(self, last: u64) -> usize {
        last.checked_sub(self.first).map_or(0, |room| self.gaps.count_within(room, 0))
    }

    /// The first of these rows that is about the whole square.
    pub(super) fn first_whole(self, mut rows: Range<usize>) -> Option<usize> {
        // Most chunks have none, and this test of them all has no branch.
        let highest = self.ys.get(rows.clone())?.iter().fold(0, |highest, &y| y.max(highest));
        (highest >= UNIFORM).then(|| rows.find(|&row| self.ys[row] >= UNIFORM))?
    }

    /// Gives a tile the old values of these rows, newest first. None of them is about the whole square.
    pub(super) fn undo(self, rows: Range<usize>, width: Width, tile: &mut [u8]) {
        let index = |x: u8, y: u8| usize::from(y) % SIDE * SIDE + usize::from(x) % SIDE;
        let cells = self.xs[rows.clone()].iter().zip(&self.ys[rows.clone()]);
        if let (Width::BYTE, Some(values)) = (width, self.values.lowest_bytes(rows.clone())) {
            let tile = &mut tile[..SIDE * SIDE];
            cells.zip(values).rev().for_each(|((&x, &y), &value)| tile[index(x, y)] = value);
        } else {
            cells
                .zip(rows)
                .rev()
                .for_each(|((&x, &y), row)| width.set(tile, index(x, y), self.values.get(row)));
        }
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

    pub(super) fn old(self, row: usize) -> Option<Old> {
        self.old_with(row, || self.blobs.get(self.ys[..row].iter().filter(|&&y| y >= LEAF).count()))
    }

    fn old_with(self, row: usize, blob: impl FnOnce() -> Option<&'a Blob>) -> Option<Old> {
        Some(match self.ys[row] {
            UNIFORM => Old::Uniform(self.values.get(row)),
            LEAF => Old::Leaf(blob()?.clone()),
            KEYFRAME => Old::Keyframe(blob()?.clone()),
            _ => Old::Cell { index: self.cell(row)? as u16, value: self.values.get(row) },
        })
    }
}
