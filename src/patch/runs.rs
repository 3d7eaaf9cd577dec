//! What a patch holds: runs of bytes, before and after.

use alloc::vec::Vec;
use core::fmt;

use crate::encoding::region::Region;
use crate::geometry::Size;

/// The regions that mean something only as a whole.
pub(super) const WHOLE: [Region; 2] = [Region::Labels, Region::Catalog];

/// The changes from one state of a grid to another of the same size: cells, walls, blocks, catalog,
/// flag names and metadata. Use it for undo and redo, or to keep a replica.
///
/// Make one with [`Patch::between`], or [record](crate::Grid::record_edits) it. It holds each
/// changed byte before and after, so its size follows the change, it can be inverted, and
/// [`Grid::apply`](crate::Grid::apply) can tell when it does not fit.
///
/// ```
/// use bytegrid::{Grid, Patch, Terrain};
///
/// let mut grid = Grid::new((1000, 1000))?;
/// let mut replica = grid.clone();
///
/// grid.record_edits(true);
/// grid.set_terrain((3, 4), Terrain::Lava)?;
/// let patch = grid.take_patch()?;
///
/// let message = patch.to_bytes();
/// assert!(message.len() < 64);
/// replica.apply(&Patch::from_bytes(&message)?)?;
/// assert_eq!(replica, grid);
///
/// grid.apply(&patch.inverted())?; // undo
/// assert_eq!(grid[(3, 4)].terrain(), Terrain::Grass);
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Patch {
    pub(super) size: Size,
    /// In order, and not touching.
    pub(super) runs: Vec<Run>,
    /// The bytes of all the runs, of which each differs between the two.
    pub(super) before: Vec<u8>,
    pub(super) after: Vec<u8>,
    /// For each of `WHOLE` that changes, and then for the blocks that do, a checksum before and
    /// after. Without that, half of one text or block could be patched into another.
    pub(super) guards: [Option<[u32; 2]>; 3],
}

/// A stretch of changed bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub(super) region: Region,
    pub(super) start: u64,
    pub(super) len: usize,
    /// Where its bytes are in `before` and `after`.
    pub(super) at: usize,
}

impl Run {
    pub(super) fn end(&self) -> u64 {
        self.start + self.len as u64
    }

    pub(super) fn of<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.at..][..self.len]
    }
}

impl Patch {
    /// The size of the grids that it applies to.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The patch that undoes this one.
    #[must_use]
    pub fn inverted(&self) -> Self {
        let guards = self.guards.map(|guard| guard.map(|[before, after]| [after, before]));
        Self {
            size: self.size,
            runs: self.runs.clone(),
            before: self.after.clone(),
            after: self.before.clone(),
            guards,
        }
    }

    pub(super) fn new(size: Size) -> Self {
        Self { size, runs: Vec::new(), before: Vec::new(), after: Vec::new(), guards: [None; 3] }
    }

    pub(super) fn runs_in(&self, region: Region) -> &[Run] {
        &self.runs[self.runs.partition_point(|run| run.region < region)
            ..self.runs.partition_point(|run| run.region <= region)]
    }

    /// A copy of one of `WHOLE`, with the runs of `side` written over it.
    pub(super) fn overlay(&self, region: Region, bytes: &[u8], side: &[u8]) -> Vec<u8> {
        let mut bytes = trimmed(bytes).to_vec();
        for run in self.runs_in(region) {
            bytes.resize(bytes.len().max(run.end() as usize), 0);
            bytes[run.start as usize..][..run.len].copy_from_slice(run.of(side));
        }
        bytes
    }
}

/// Without the zeroes at the end, of which each storage keeps a different number.
fn trimmed(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

pub(super) fn guard(bytes: &[u8]) -> u32 {
    crc32fast::hash(trimmed(bytes))
}

impl fmt::Debug for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Patch")
            .field("size", &self.size)
            .field("changed_bytes", &self.after.len())
            .finish_non_exhaustive()
    }
}
