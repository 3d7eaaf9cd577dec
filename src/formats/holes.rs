//! Writing out a sparse file without reading its holes.
//!
//! Touching a hole maps a page. In a narrow region of a wide file that would be a page for each row.

use std::iter::Peekable;

use crate::encoding::region::Region;
use crate::geometry::Rect;
use crate::grid::borrowed::GridRef;
use crate::grid::runs::Runs;

/// Tells which rows of a rectangle lie in holes, from the top down.
pub(super) struct Holes<'a> {
    data: Peekable<Runs<'a>>,
    stride: usize,
}

impl<'a> Holes<'a> {
    pub(super) fn new(grid: &'a GridRef<'_>, rect: Rect) -> Self {
        let around = rect.grown(1).intersection(grid.bounds());
        Self { data: grid.runs(Region::Cells, around).peekable(), stride: grid.width() as usize }
    }

    /// Whether the rectangle's cells in row `y`, and all their neighbours, are known to be blank.
    pub(super) fn is_hole(&mut self, y: u32) -> bool {
        let start_of = |y: u32| (y as usize).saturating_mul(self.stride);
        let (start, end) = (start_of(y.saturating_sub(1)), start_of(y + 2));
        while self.data.next_if(|run| run.end <= start).is_some() {}
        self.data.peek().is_none_or(|run| run.start >= end)
    }
}
