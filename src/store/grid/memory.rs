//! Where an open file's pages are in memory: on the heap, or mapped.

use std::ops::Range;

use super::layout::{BODY, Layout};
#[cfg(feature = "mmap")]
use super::mapped::mapping::Mapping;
use crate::encoding::region::Region;
use crate::error::Result;
use crate::memory::buffer::Buffer;
use crate::store::fs::Contents;

/// Bytes that are addressed by their offset in the file.
#[derive(Debug)]
pub(crate) enum Memory {
    /// Whole pages, with the offset of each part, split so that a `Grid` can take over the layers.
    Heap([(usize, Buffer); 4]),
    #[cfg(feature = "mmap")]
    Mapped(Mapping),
}

impl Memory {
    pub(crate) fn read(file: &impl Contents, layout: &Layout) -> Result<Self> {
        let starts = [
            BODY,
            layout.region(Region::Cells).start,
            layout.region(Region::Bricks).start,
            layout.table.start,
            layout.end,
        ];
        let mut parts = [0, 1, 2, 3].map(|part| (starts[part], Buffer::default()));
        for ((start, bytes), &end) in parts.iter_mut().zip(&starts[1..]) {
            let part = *start as u64..end as u64;
            let lengths = file.data_in(part.clone()).map(|data| (data.end - data.start) as usize);
            *bytes = Buffer::for_data(part.end - part.start, lengths)?;
            for data in file.data_in(part) {
                file.read(
                    data.start,
                    &mut bytes[data.start as usize - *start..data.end as usize - *start],
                )?;
            }
        }
        Ok(Self::Heap(parts))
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
            Self::Mapped(mapping) => &mapping.bytes()[range],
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
            Self::Mapped(mapping) => &mut mapping.bytes_mut()[range],
        }
    }

    /// A hint that all of the range is about to be read.
    pub(crate) fn prefetch(&self, _range: Range<usize>) {
        #[cfg(feature = "mmap")]
        if let Self::Mapped(mapping) = self {
            mapping.prefetch(_range);
        }
    }

    /// The cell or brick layer. It is moved out of the heap, and copied out of a mapping.
    pub(crate) fn take_layer(&mut self, layer: Region, layout: &Layout) -> Buffer {
        let range = layout.region(layer);
        let mut bytes = match self {
            Self::Heap(parts) => {
                std::mem::take(&mut parts[if layer == Region::Cells { 1 } else { 2 }].1)
            }
            #[cfg(feature = "mmap")]
            Self::Mapped(mapping) => Buffer::Heap(mapping.bytes()[range.clone()].to_vec()),
        };
        bytes.truncate(range.len());
        bytes
    }
}

fn part_of(parts: &[(usize, Buffer)], offset: usize) -> usize {
    parts[1..].iter().filter(|(start, _)| *start <= offset).count()
}
