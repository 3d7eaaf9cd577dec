//! Finding the pages of a file that hold something, so that scans can pass over its holes.
//!
//! A page holds something if it is *stored* (not a hole in the file), *dirty* (written in memory),
//! or *listed* (its checksum is not 0). A listed page that is neither of the others has been lost.

use std::ops::Range;

use super::image::Image;
use super::layout::{PAGE, pages_of};
use crate::store::fs::Contents;

/// The most pages of a run that are looked up in the checksum table at once.
const LOOKAHEAD: usize = 256;
/// Reading up to this many pages is quicker than asking the system which of them are holes.
const FEW: usize = 16;

impl<F: Contents> Image<F> {
    /// Returns the first part of `range`, in the body, that may hold data or whose data has been lost.
    ///
    /// It never asks the system where the next hole is, since tmpfs, XFS and btrfs walk all the way
    /// there to answer. The checksum table gives the same answer, and only the part for this run is read.
    pub(crate) fn next_run(&self, range: Range<usize>) -> Option<Range<usize>> {
        let pages = pages_of(range.clone());
        let is_listed = |page: &usize| self.stored_checksum(*page) != 0;
        let first =
            pages.clone().next().filter(is_listed).or_else(|| self.first_used(pages.clone()))?;
        let ahead = first..pages.end.min((first / LOOKAHEAD + 1) * LOOKAHEAD);
        let len = match ahead.clone().take_while(is_listed).count().max(self.dirty_run(ahead)) {
            // The file stores pages of zeroes here, because they were blanked or a copy filled its holes.
            0 if self.first_stored(first + 1..first + 2).is_some() => FEW,
            len => len.max(1),
        };
        Some(range.start.max(first * PAGE)..range.end.min((first + len) * PAGE))
    }

    /// The first of these body pages that is stored, dirty or listed.
    fn first_used(&self, pages: Range<usize>) -> Option<usize> {
        let before = |found: Option<usize>| pages.start..found.unwrap_or(pages.end);
        let stored = self.first_stored(pages.clone());
        let present = self.dirty.range(before(stored)).next().copied().or(stored);
        self.listed_pages(before(present)).next().or(present)
    }

    fn first_stored(&self, pages: Range<usize>) -> Option<usize> {
        let start = self.file.data_start((pages.start * PAGE) as u64..(pages.end * PAGE) as u64)?;
        Some(start as usize / PAGE)
    }

    /// How many of these pages in a row, from the first, are dirty.
    fn dirty_run(&self, pages: Range<usize>) -> usize {
        self.dirty
            .range(pages.clone())
            .zip(pages)
            .take_while(|&(&dirty, page)| dirty == page)
            .count()
    }

    /// The first run of these pages that are stored or dirty. The result may include some holes.
    fn next_present(&self, pages: Range<usize>) -> Option<Range<usize>> {
        let stored = self.first_stored(pages.clone());
        match (self.dirty.range(pages.start..stored.unwrap_or(pages.end)).next(), stored) {
            (Some(&first), _) => Some(first..first + self.dirty_run(first..pages.end)),
            (None, Some(first)) if pages.end - first <= FEW => Some(first..pages.end),
            (None, Some(first)) => {
                let end = self.file.data_end((first * PAGE) as u64..(pages.end * PAGE) as u64);
                Some(first..(end as usize).div_ceil(PAGE))
            }
            (None, None) => None,
        }
    }

    /// The pages among these that may hold anything but zeroes.
    pub(crate) fn data_pages(&self, pages: Range<usize>) -> impl Iterator<Item = usize> {
        let next = move |from: usize| self.next_present(from..pages.end);
        std::iter::successors(next(pages.start), move |last| next(last.end)).flat_map(move |run| {
            const AHEAD: usize = 64;
            let Range { start, end } = run;
            run.inspect(move |&page| {
                if (page - start) % AHEAD == 0 && end - page > 1 {
                    self.memory.prefetch(page * PAGE..end.min(page + AHEAD) * PAGE);
                }
            })
        })
    }

    /// The body pages among these whose stored checksum is not 0.
    pub(crate) fn listed_pages(&self, pages: Range<usize>) -> impl Iterator<Item = usize> {
        let entries = self.layout.entry(pages.start)..self.layout.entry(pages.end);
        let Range { start, end } = entries;
        let page_at = move |offset: usize| pages.start + (offset.clamp(start, end) - start) / 4;
        self.data_pages(pages_of(entries))
            .flat_map(move |table_page| {
                page_at(table_page * PAGE)..page_at((table_page + 1) * PAGE)
            })
            .filter(|&page| self.stored_checksum(page) != 0)
    }
}
