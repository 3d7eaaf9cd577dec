//! Scanning only the bytes that may be other than zero, so that cost follows the data held.

use core::ops::Range;

use super::Grid;
use super::storage::{Sealed, Storage};
use crate::encoding::region::Region;
use crate::geometry::Rect;
use crate::kernel::LANES;
use crate::kernel::scan::{self, Test};

/// A run never crosses a multiple of this, so that reading ahead stays just ahead.
const MAX_RUN: usize = 256 << 10;
/// Up to this many rows and bytes, reading holes costs less than asking where they are.
const SMALL: (usize, usize) = (64, 16 << 10);

/// The stretches of a rectangle that may hold bytes other than zero, as ranges of a region.
#[derive(Clone)]
pub(crate) struct Runs<'a> {
    storage: &'a dyn Sealed,
    region: Region,
    /// What is left of the current row, or of all the rows if they are contiguous.
    row: Range<usize>,
    row_len: usize,
    stride: usize,
    end: usize,
    /// The stretch of data that storage last reported.
    data: Range<usize>,
}

impl Runs<'_> {
    /// Also gives the stretches that are known to be zero.
    #[inline]
    pub(crate) fn with_holes(mut self, include: bool) -> Self {
        if include {
            self.data = 0..usize::MAX;
        }
        self
    }
}

impl Iterator for Runs<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        while self.row.start < self.end {
            if self.row.start >= self.data.end {
                self.data = self
                    .storage
                    .next_data(self.region, self.row.start)
                    .unwrap_or(self.end..usize::MAX);
            }
            let start = self.row.start.max(self.data.start);
            let end = self.row.end.min(self.data.end).min((start / MAX_RUN + 1) * MAX_RUN);
            self.row.start = end;
            if end == self.row.end {
                // On to the first row that ends after the data starts.
                let rows = if start < end { 1 } else { (start - end) / self.stride + 1 };
                self.row.end = end.saturating_add(rows * self.stride);
                self.row.start = if end == self.end { end } else { self.row.end - self.row_len };
            }
            if start < end {
                if end - start > SMALL.1 {
                    self.storage.prefetch(self.region, start..end);
                }
                return Some(start..end);
            }
        }
        None
    }
}

/// The places of the bytes that pass a test, in order.
#[derive(Clone)]
pub(crate) struct Matches<'a> {
    runs: Runs<'a>,
    bytes: &'a [u8],
    test: Test,
    /// What is left of the current run.
    rest: Range<usize>,
    /// The matches not yet given out among the 64 bytes from `base`.
    word: u64,
    base: usize,
}

impl Iterator for Matches<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            if self.rest.is_empty() {
                self.rest = self.runs.next()?;
            }
            let (skipped, word) = scan::next_word(&self.bytes[self.rest.clone()], self.test);
            (self.base, self.word) = (self.rest.start + skipped, word);
            self.rest.start = self.rest.end.min(self.base + LANES);
        }
        let index = self.base + self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(index)
    }
}

impl<S: Storage> Grid<S> {
    /// The runs of a rectangle that is inside the grid. A missing brick layer has none.
    #[inline]
    pub(crate) fn runs(&self, layer: Region, rect: Rect) -> Runs<'_> {
        let (start, width) = (self.size().index(rect.top_left()), self.width() as usize);
        let (columns, rows) = (rect.width as usize, rect.height as usize);
        if rect.is_empty() || self.bytes(layer).is_empty() {
            self.runs_of(layer, 0..0)
        } else if columns == width {
            self.runs_of(layer, start..start + columns * rows)
        } else {
            let end = start + (rows - 1) * width + columns;
            let runs = Runs {
                stride: width,
                end,
                data: 0..0,
                ..self.runs_of(layer, start..start + columns)
            };
            runs.with_holes(rows <= SMALL.0 && rows * columns <= SMALL.1)
        }
    }

    /// The runs of a range of any region.
    #[inline]
    pub(crate) fn runs_of(&self, region: Region, range: Range<usize>) -> Runs<'_> {
        let (row_len, end) = (range.len(), range.end);
        Runs {
            storage: &self.storage,
            region,
            row: range,
            row_len,
            stride: row_len,
            end,
            data: 0..0,
        }
        .with_holes(row_len <= SMALL.1)
    }

    pub(crate) fn matches<'a>(&'a self, runs: Runs<'a>, test: Test) -> Matches<'a> {
        let bytes = self.bytes(runs.region);
        Matches { runs: runs.with_holes(test.passes(0)), bytes, test, rest: 0..0, word: 0, base: 0 }
    }

    /// How many of the rectangle's bytes in `layer` pass `test`.
    pub(crate) fn count_bytes(&self, layer: Region, rect: Rect, test: Test) -> u64 {
        let (mut passed, mut unread) = (0, rect.area());
        for run in self.runs(layer, rect) {
            unread -= run.len() as u64;
            passed += scan::count(&self.bytes(layer)[run], test) as u64;
        }
        passed + if test.passes(0) { unread } else { 0 }
    }
}
