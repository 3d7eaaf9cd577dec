//! Writing a new `.bgrid` file, with its checksums and holes.

use super::checksum;
use super::header::Header;
use super::layout::{BODY, Layout, PAGE};
use crate::encoding::region::Region;
use crate::error::Result;
use crate::grid::borrowed::GridRef;
use crate::grid::storage::Sealed;
use crate::kernel::scan::{self, Test};
use crate::store::fs::{StagedFile, os};

/// Pages are gathered up to this many bytes, which stay in cache from checksum to write.
const BATCH: usize = 256 << 10;

#[derive(Debug)]
pub(crate) struct NewFile {
    staged: StagedFile,
    pub(crate) layout: Layout,
    digest: u64,
    /// Bytes that are not written yet, from the page boundary `batch_start` on.
    batch: Vec<u8>,
    batch_start: usize,
}

impl NewFile {
    pub(crate) fn new(staged: StagedFile, layout: Layout) -> Result<Self> {
        os::request_holes(&staged.file.file);
        staged.file.set_len(layout.end as u64)?;
        Ok(Self { staged, layout, digest: 0, batch: Vec::new(), batch_start: BODY })
    }

    /// Writes all of a grid, reading only what may be other than zero. A grid in a file is checked
    /// first, so that damage never gets new checksums.
    pub(crate) fn put_grid(&mut self, grid: GridRef<'_>) -> Result<()> {
        grid.storage.check()?;
        Region::ALL.into_iter().try_for_each(|region| self.put_region(grid, region))
    }

    pub(crate) fn put_region(&mut self, grid: GridRef<'_>, region: Region) -> Result<()> {
        let (bytes, place) = (grid.bytes(region), self.layout.region(region));
        grid.runs_of(region, 0..bytes.len().min(place.len()))
            .try_for_each(|run| self.put(place.start + run.start, &bytes[run]))
    }

    /// Sets bytes of the body. All that go in one page must come one after another, in order.
    pub(crate) fn put(&mut self, mut offset: usize, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let batch_end = self.batch_start + self.batch.len();
            if offset < batch_end
                || offset > batch_end.next_multiple_of(PAGE)
                || offset >= self.batch_start + BATCH
            {
                self.flush()?;
                self.batch_start = offset / PAGE * PAGE;
            }
            let (piece, rest) = bytes.split_at(bytes.len().min(self.batch_start + BATCH - offset));
            self.batch.resize(offset - self.batch_start, 0);
            self.batch.extend_from_slice(piece);
            (offset, bytes) = (offset + piece.len(), rest);
        }
        Ok(())
    }

    /// Writes the batch and its checksums, and leaves pages of zeroes as holes.
    fn flush(&mut self) -> Result<()> {
        self.batch.resize(self.batch.len().next_multiple_of(PAGE), 0);
        let pages: Vec<_> = (self.batch_start / PAGE..)
            .zip(self.batch.chunks(PAGE))
            .filter(|(_, bytes)| scan::any(bytes, Test::NON_ZERO))
            .collect();
        for run in pages.chunk_by(|(page, _), (next, _)| page + 1 == *next) {
            let mut entries = Vec::with_capacity(4 * run.len());
            for &(page, bytes) in run {
                let checksum = checksum::of_page(bytes);
                self.digest = self.digest.wrapping_add(checksum::digest_term(page, checksum));
                entries.extend(checksum.to_le_bytes());
            }
            let first = run[0].0;
            self.staged.file.write(
                (first * PAGE) as u64,
                &self.batch[first * PAGE - self.batch_start..][..run.len() * PAGE],
            )?;
            self.staged.file.write(self.layout.entry(first) as u64, &entries)?;
        }
        self.batch.clear();
        Ok(())
    }

    /// Writes the rest and the header. The file is then whole, and only lacks its name.
    pub(crate) fn finish(mut self, commit: u64) -> Result<StagedFile> {
        self.flush()?;
        let Self { staged, layout, digest, .. } = self;
        let header = Header { layout, sequence: 1, commit, digest, salt: 0 };
        staged.file.write(0, &header.encode().repeat(2))?;
        Ok(staged)
    }
}
