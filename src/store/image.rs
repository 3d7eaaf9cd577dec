//! A file's body and table as of its last commit: mapped or read into memory, with any log replayed.

use std::collections::BTreeSet;
use std::ops::Range;

use super::frame::Frame;
use super::layout::{BODY, Layout, PAGE, page_range, pages_of};
use super::locked::Locked;
use super::log::{self, PageChange, Tail};
#[cfg(feature = "mmap")]
use super::mapping::{Access, Contract, Mapping};
use crate::catalog::Catalog;
use crate::encoding::labels;
use crate::encoding::region::{LINE, Region};
use crate::error::Result;
use crate::geometry::Size;
use crate::grid::Grid;
use crate::grid::storage::{Sealed, Storage};
use crate::grid::tracker::Tracker;
use crate::kernel::bits::ones;
use crate::memory::buffer::Buffer;

/// The storage of a [`MappedGrid`](crate::MappedGrid).
#[derive(Debug)]
pub struct Image {
    pub(crate) layout: Layout,
    // Before `file`, so that it is unmapped before the lock is released.
    pub(crate) memory: Memory,
    pub(crate) file: Locked,
    /// The pages that are newer here than in the file, where they may still be holes.
    pub(crate) changed: BTreeSet<usize>,
    pub(crate) tail: Tail,
    pub(crate) catalog: Catalog,
    pub(crate) tracker: Tracker,
}

/// Bytes that are addressed by their offset in the file.
#[derive(Debug)]
pub(crate) enum Memory {
    /// Whole pages, with the offset of each part, split so that a `Grid` can take over the layers.
    Heap([(usize, Buffer); 4]),
    #[cfg(feature = "mmap")]
    Mapped(Mapping, Access),
}

impl Memory {
    pub(crate) fn read(file: &Locked, layout: &Layout) -> Result<Self> {
        let starts = [
            BODY,
            layout.region(Region::Cells).start,
            layout.region(Region::Bricks).start,
            layout.table.start,
            layout.end,
        ];
        let mut parts = [0, 1, 2, 3].map(|part| (starts[part], Buffer::default()));
        for ((start, bytes), &end) in parts.iter_mut().zip(&starts[1..]) {
            *bytes = Buffer::zeroed((end - *start) as u64)?;
            let mut from = *start as u64;
            while let Some(data) = file.next_data(from..end as u64) {
                file.read(
                    data.start,
                    &mut bytes[data.start as usize - *start..data.end as usize - *start],
                )?;
                from = data.end;
            }
        }
        Ok(Self::Heap(parts))
    }

    #[cfg(feature = "mmap")]
    pub(crate) fn map(
        file: &Locked,
        layout: &Layout,
        private: bool,
        access: Access,
        contract: Contract,
    ) -> Result<Self> {
        let mapping =
            Mapping::new(&file.file, layout.end, private, contract).map_err(file.error("map"))?;
        mapping.set_access(access);
        Ok(Self::Mapped(mapping, access))
    }

    /// The range is within one region, one page or the table.
    #[inline]
    pub(crate) fn get(&self, range: Range<usize>) -> &[u8] {
        match self {
            Self::Heap(parts) => {
                let (start, bytes) = &parts[part_of(parts, range.start)];
                &bytes[range.start - start..range.end - start]
            }
            #[cfg(feature = "mmap")]
            Self::Mapped(mapping, _) => &mapping.bytes()[range],
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, range: Range<usize>) -> &mut [u8] {
        match self {
            Self::Heap(parts) => {
                let (start, bytes) = &mut parts[part_of(parts, range.start)];
                &mut bytes[range.start - *start..range.end - *start]
            }
            #[cfg(feature = "mmap")]
            Self::Mapped(mapping, _) => &mut mapping.bytes_mut()[range],
        }
    }
}

fn part_of(parts: &[(usize, Buffer)], offset: usize) -> usize {
    parts[1..].iter().filter(|(start, _)| *start <= offset).count()
}

impl Image {
    /// Replays any log into `memory`, which must then be writable. Nothing is written to the file.
    pub(crate) fn new(file: Locked, frame: &Frame, mut memory: Memory) -> Result<Self> {
        let layout = frame.header.layout.clone();
        let mut changed = BTreeSet::new();
        let tail = log::replay(&file, frame, |PageChange { page, checksum, mask, lines }| {
            let bytes = memory.get_mut(page_range(page));
            for (line, new) in ones(mask).zip(lines.chunks(LINE)) {
                bytes[line as usize * LINE..][..LINE].copy_from_slice(new);
            }
            let entry = layout.entry(page);
            memory.get_mut(entry..entry + 4).copy_from_slice(&checksum.to_le_bytes());
            changed.extend([page, entry / PAGE]);
        })?;
        let mut image = Self {
            layout,
            memory,
            file,
            changed,
            tail,
            catalog: Catalog::new(),
            tracker: Tracker::default(),
        };
        labels::check(image.bytes(Region::Labels)).map_err(|error| image.file.damaged(error))?;
        image.catalog = Catalog::from_bytes(image.bytes(Region::Catalog))
            .map_err(|error| image.file.damaged(error))?;
        Ok(image)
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

    /// The first stretch of these offsets that is data in the file or has been changed here.
    pub(crate) fn next_data_in(&self, range: Range<usize>) -> Option<Range<usize>> {
        let stored = self
            .file
            .next_data(range.start as u64..range.end as u64)
            .map(|data| data.start as usize..data.end as usize);
        let hole = range.start..stored.as_ref().map_or(range.end, |data| data.start);
        let mut changed = self.changed.range(pages_of(hole));
        let Some(&first) = changed.next() else { return stored };
        let count = 1 + changed.zip(first + 1..).take_while(|&(&page, next)| page == next).count();
        Some(range.start.max(first * PAGE)..range.end.min((first + count) * PAGE))
    }

    /// The pages among these that may hold anything but zeroes.
    pub(crate) fn data_pages(&self, pages: Range<usize>) -> impl Iterator<Item = usize> {
        let next =
            move |from: usize| self.next_data_in(from * PAGE..pages.end * PAGE).map(pages_of);
        std::iter::successors(next(pages.start), move |last| next(last.end)).flat_map(move |run| {
            const AHEAD: usize = 64;
            let Range { start, end } = run;
            run.inspect(move |&page| {
                if (page - start) % AHEAD == 0 && end - page > 1 {
                    self.prefetch_offsets(page * PAGE..end.min(page + AHEAD) * PAGE);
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

    fn prefetch_offsets(&self, _range: Range<usize>) {
        #[cfg(feature = "mmap")]
        if let Memory::Mapped(mapping, Access::Random) = &self.memory {
            mapping.prefetch(_range);
        }
    }

    /// Hands the bytes over to a grid in memory, with no copy of any layer that was read into memory.
    pub(crate) fn into_grid(mut self) -> Grid {
        let front = std::array::from_fn(|i| self.bytes(Region::ALL[i]).to_vec());
        let layers = [(1, Region::Cells), (2, Region::Bricks)].map(|(part, region)| {
            let range = self.layout.region(region);
            let mut layer = match &mut self.memory {
                Memory::Heap(parts) => std::mem::take(&mut parts[part].1),
                #[cfg(feature = "mmap")]
                mapped => Buffer::Heap(mapped.get(range.clone()).to_vec()),
            };
            layer.truncate(range.len());
            layer
        });
        Grid::from_checked(self.layout.size, front, layers, self.layout.has_bricks, self.catalog)
    }
}

impl Storage for Image {}

impl Sealed for Image {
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
        let data = self.next_data_in(start + from..end);
        // A hole that has a checksum is a lost page, which checks and repairs must not pass over.
        let hole = start + from..data.as_ref().map_or(end, |data| data.start);
        let lost =
            if hole.is_empty() { None } else { self.listed_pages(pages_of(hole.clone())).next() };
        let lost = lost.map(|page| hole.start.max(page * PAGE)..hole.end.min((page + 1) * PAGE));
        lost.or(data).map(|data| data.start - start..data.end - start)
    }

    fn prefetch(&self, region: Region, range: Range<usize>) {
        let start = self.layout.region(region).start;
        self.prefetch_offsets(start + range.start..start + range.end);
    }

    fn check(&self) -> Result<()> {
        self.check_pages(|_| true)
    }
}
