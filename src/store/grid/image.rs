//! A file's body and table as of its last commit: mapped or read into memory, with any log replayed.

use std::collections::BTreeSet;
use std::ops::Range;

use super::layout::{Layout, PAGE, page_range, pages_of};
use super::memory::Memory;
use super::replay::{PageChange, replay};
use super::state::FileState;
use crate::catalog::Catalog;
use crate::encoding::labels;
use crate::encoding::region::{LINE, Region};
use crate::error::Result;
use crate::geometry::Size;
use crate::grid::Grid;
use crate::grid::storage::{Ranges, Sealed, Storage};
use crate::grid::tracker::Tracker;
use crate::kernel::bits::ones;
use crate::store::fs::{Contents, DiskFile};
use crate::store::log::Tail;

/// The storage of a [`MappedGrid`](crate::MappedGrid).
#[derive(Debug)]
pub struct Image<F = DiskFile> {
    pub(crate) layout: Layout,
    // This field comes before `file`, so that it is unmapped before the lock is released.
    pub(crate) memory: Memory,
    pub(crate) file: F,
    /// The pages that have been written in memory since the last checkpoint. In the file they may
    /// still be holes.
    pub(crate) dirty: BTreeSet<usize>,
    pub(crate) tail: Tail,
    pub(crate) catalog: Catalog,
    pub(crate) tracker: Tracker,
}

impl<F: Contents> Image<F> {
    /// Replays any log into `memory`, which must then be writable. Nothing is written to the file.
    ///
    /// A file that may be a mix of commits is [checked in full](Self::check_not_mixed), unless `allow_mix`
    /// is true.
    pub(crate) fn new(
        file: F,
        state: &FileState,
        mut memory: Memory,
        allow_mix: bool,
    ) -> Result<Self> {
        let layout = state.header.layout.clone();
        let mut dirty = BTreeSet::new();
        let tail = replay(&file, state, |change| {
            let PageChange { page, checksum, mask, lines } = change;
            let bytes = memory.get_mut(page_range(page));
            for (line, new) in ones(mask).zip(lines.chunks(LINE)) {
                bytes[line as usize * LINE..][..LINE].copy_from_slice(new);
            }
            let entry = layout.entry(page);
            memory.get_mut(entry..entry + 4).copy_from_slice(&checksum.to_le_bytes());
            dirty.extend([page, entry / PAGE]);
        })?;
        let mut image = Self {
            layout,
            memory,
            file,
            dirty,
            tail,
            catalog: Catalog::new(),
            tracker: Tracker::default(),
        };
        match state.has_log {
            _ if allow_mix => {}
            true => image.check_not_mixed()?,
            false => image.check_closed_not_mixed()?,
        }
        labels::check(image.bytes(Region::Labels)).map_err(|error| image.file.damaged(error))?;
        image.catalog = Catalog::from_bytes(image.bytes(Region::Catalog))
            .map_err(|error| image.file.damaged(error))?;
        Ok(image)
    }

    /// How many bytes of records the log holds.
    pub(crate) fn log_len(&self) -> u64 {
        self.tail.offset - self.layout.first_record()
    }

    #[inline]
    pub(crate) fn page(&self, page: usize) -> &[u8] {
        self.memory.get(page_range(page))
    }

    /// The checksum that the table holds for a body page.
    #[inline]
    pub(crate) fn stored_checksum(&self, page: usize) -> u32 {
        let entry = self.layout.entry(page);
        u32::from_le(bytemuck::pod_read_unaligned(self.memory.get(entry..entry + 4)))
    }

    /// The pages that hold these ranges, without immediate repeats.
    pub(crate) fn pages_holding(&self, ranges: &mut Ranges<'_>) -> impl Iterator<Item = usize> {
        let pages = ranges.flat_map(|(region, bytes)| {
            let start = self.layout.region(region).start;
            pages_of(start + bytes.start..start + bytes.end)
        });
        let mut last = None;
        pages.filter(move |&page| last.replace(page) != Some(page))
    }

    /// Hands the bytes over to a grid in memory, with no copy of any layer that was read into memory.
    pub(crate) fn into_grid(mut self) -> Grid {
        let front = std::array::from_fn(|i| self.bytes(Region::ALL[i]).to_vec());
        let layers = [Region::Cells, Region::Bricks]
            .map(|layer| self.memory.take_layer(layer, &self.layout));
        Grid::from_checked(self.layout.size, front, layers, self.layout.has_bricks, self.catalog)
    }
}

impl<F: Contents> Storage for Image<F> {}

impl<F: Contents> Sealed for Image<F> {
    #[inline]
    fn size(&self) -> Size {
        self.layout.size
    }

    #[inline]
    fn bytes(&self, region: Region) -> &[u8] {
        self.memory.get(self.layout.region(region))
    }

    #[inline]
    fn has_bricks(&self) -> bool {
        self.layout.has_bricks
    }

    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    #[inline]
    fn tracker(&self) -> &Tracker {
        &self.tracker
    }

    fn next_data(&self, region: Region, from: usize) -> Option<Range<usize>> {
        let Range { start, end } = self.layout.region(region);
        self.next_run(start + from..end).map(|run| run.start - start..run.end - start)
    }

    fn prefetch(&self, region: Region, range: Range<usize>) {
        let start = self.layout.region(region).start;
        self.memory.prefetch(start + range.start..start + range.end);
    }

    fn check(&self) -> Result<()> {
        self.check_pages(|_| true)
    }

    fn check_ranges(&self, ranges: &mut Ranges<'_>) -> Result<()> {
        self.check_these(self.pages_holding(ranges))
    }
}
