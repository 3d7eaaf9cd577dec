//! The memory of a grid's cell or brick layer.
//!
//! Filling a large new layer is mostly waiting on page faults. Where the system has huge pages, a
//! large layer asks for them, and takes 512 times fewer.

use alloc::vec::Vec;
use core::fmt;
use core::ops::{Deref, DerefMut};

use crate::error::Result;
use crate::memory::{self, sparse};

/// The lengths for which huge pages pay. A longer layer is likely to be sparse, and then each write
/// would claim a whole huge page.
const HUGE_PAGES: core::ops::RangeInclusive<u64> = 4 << 20..=1 << 30;

pub(crate) enum Buffer {
    Heap(Vec<u8>),
    /// An anonymous mapping, and how much of it is used.
    #[cfg(all(feature = "mmap", target_os = "linux"))]
    Huge(memmap2::MmapMut, usize),
}

impl Buffer {
    pub(crate) fn zeroed(len: u64) -> Result<Self> {
        #[cfg(all(feature = "mmap", target_os = "linux"))]
        if HUGE_PAGES.contains(&len)
            && let Ok(map) = memmap2::MmapMut::map_anon(len as usize)
            && map.advise(memmap2::Advice::HugePage).is_ok()
        {
            return Ok(Self::Huge(map, len as usize));
        }
        memory::zeroed(len).map(Self::Heap)
    }

    /// Like `zeroed`, for a layer that is about to be given stretches of data of these lengths. If
    /// they are few it has no huge pages, each of which would cost 2 MiB for as little as a byte.
    pub(crate) fn for_data(len: u64, stretches: impl Iterator<Item = usize>) -> Result<Self> {
        let mut totals = stretches.scan(0, |total, stretch| {
            *total += stretch as u64;
            Some(*total)
        });
        if HUGE_PAGES.contains(&len) && totals.any(|total| total >= len / 4) {
            return Self::zeroed(len);
        }
        memory::zeroed(len).map(Self::Heap)
    }

    #[cfg(feature = "std")]
    pub(crate) fn truncate(&mut self, len: usize) {
        match self {
            Self::Heap(bytes) => bytes.truncate(len),
            #[cfg(all(feature = "mmap", target_os = "linux"))]
            Self::Huge(_, used) => *used = len.min(*used),
        }
    }
}

impl Default for Buffer {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        let data = sparse::data_pages(self).map(<[u8]>::len);
        let Ok(mut copy) = Self::for_data(self.len() as u64, data) else {
            return Self::Heap(self.to_vec());
        };
        sparse::copy_to_zeroed(self, &mut copy);
        copy
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(all(feature = "mmap", target_os = "linux"))]
            Self::Huge(map, used) => &map[..map.len().min(*used)],
        }
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(all(feature = "mmap", target_os = "linux"))]
            Self::Huge(map, used) => &mut map[..*used],
        }
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("len", &self.len()).finish_non_exhaustive()
    }
}
