//! Memory mappings: the only place where bytegrid trusts something that it cannot check.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Range;

use memmap2::{Mmap, MmapMut, MmapOptions};

/// From this width on, a window's rows are too far apart for read-ahead to be of any use.
const WIDE: u32 = 1 << 16;

/// How a mapped file will be read, which tells the system how far to read ahead.
///
/// The default is `Random` for a grid at least 65,536 wide and `Normal` otherwise. In a wide
/// file, reading ahead of each row of a window fetches megabytes that are never looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// The system's usual read-ahead.
    Normal,
    /// No read-ahead, except for scans of long stretches.
    Random,
    /// As much read-ahead as possible.
    Sequential,
}

impl Access {
    pub(crate) fn for_width(width: u32) -> Self {
        if width >= WIDE { Self::Random } else { Self::Normal }
    }
}

/// Proof that a caller has accepted the contract of [`MappedGrid::open`](crate::MappedGrid::open).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contract(());

impl Contract {
    /// # Safety
    ///
    /// Any file that is mapped with the result must be locked, and changed only by bytegrid, for as
    /// long as the mapping lives.
    pub(crate) unsafe fn accept() -> Self {
        Self(())
    }
}

#[derive(Debug)]
pub(crate) enum Mapping {
    /// For readers of a closed file. Windows does not charge this against its commit limit.
    ReadOnly(Mmap),
    /// Copy-on-write, so that nothing written here reaches the file.
    Private(MmapMut),
}

impl Mapping {
    pub(crate) fn new(file: &File, len: usize, private: bool, _: Contract) -> io::Result<Self> {
        let mut options = MmapOptions::new();
        // Without `no_reserve_swap`, Linux refuses a private mapping that is larger than memory.
        options.len(len).no_reserve_swap();
        // SAFETY: by the contract, only bytegrid changes the file, and the lock keeps out its other
        // writers. The one writer never trims the file below `len`, and writes within `len` only
        // while it has the mapping borrowed exclusively, so no reference sees a byte change.
        unsafe {
            if private {
                options.map_copy(file).map(Self::Private)
            } else {
                options.map(file).map(Self::ReadOnly)
            }
        }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::ReadOnly(map) => map,
            Self::Private(map) => map,
        }
    }

    #[inline]
    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::ReadOnly(_) => {
                unreachable!("a file that is written or replayed is mapped privately")
            }
            Self::Private(map) => map,
        }
    }

    /// Only a hint, so a refusal is ignored.
    pub(crate) fn set_access(&self, _access: Access) {
        #[cfg(unix)]
        self.advise(
            match _access {
                Access::Normal => memmap2::Advice::Normal,
                Access::Random => memmap2::Advice::Random,
                Access::Sequential => memmap2::Advice::Sequential,
            },
            0..self.bytes().len(),
        );
    }

    pub(crate) fn prefetch(&self, _range: Range<usize>) {
        #[cfg(unix)]
        self.advise(memmap2::Advice::WillNeed, _range);
    }

    #[cfg(unix)]
    fn advise(&self, advice: memmap2::Advice, range: Range<usize>) {
        let _ = match self {
            Self::ReadOnly(map) => map.advise_range(advice, range.start, range.len()),
            Self::Private(map) => map.advise_range(advice, range.start, range.len()),
        };
    }
}
