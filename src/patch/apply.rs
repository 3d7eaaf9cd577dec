//! Applying a patch, once it is certain that it fits and leaves a sound grid.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use super::runs::{Patch, WHOLE, guard};
use crate::catalog::{self, Catalog};
use crate::encoding::labels::{self, MAX_METADATA, METADATA, METADATA_LEN};
use crate::encoding::reader::Reader;
use crate::encoding::region::Region;
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::grid::borrowed::GridRef;
use crate::grid::claim::Claim;
use crate::grid::storage::StorageMut;
use crate::memory;

impl<S: StorageMut> Grid<S> {
    /// Applies a patch, or refuses it and changes nothing.
    ///
    /// Every byte that it changes must be as the patch expects, and so must the shape of every
    /// block that it touches. Other cells may differ, so edits in separate places can be undone in
    /// any order. If it changes the flag names or the metadata, all of both must be as it expects,
    /// and likewise the whole catalog.
    pub fn apply(&mut self, patch: &Patch) -> Result<()> {
        let grid = self.view();
        patch.check_expectations(grid)?;
        let (labels_len, catalog) = (patch.new_labels_len(grid)?, patch.new_catalog(grid)?);
        patch.check_blocks(grid)?;

        let runs = || patch.runs.iter().filter(|run| run.region != Region::Catalog);
        let claims =
            runs().map(|run| Claim::bytes(run.region, run.start as usize..run.end() as usize));
        // Metadata that ends in zeroes needs room that no run shows.
        let room = labels_len.map(|len| Claim::range(Region::Labels, len - 1..len));
        let claims = memory::collect(
            claims.chain(room).chain(catalog.as_ref().and_then(|new| self.catalog_claim(new))),
        )?;
        let mut edit = self.admit(&claims)?;
        runs().for_each(|run| edit.write(run.region, run.start as usize, run.of(&patch.after)));
        if let Some(catalog) = catalog {
            edit.set_catalog(catalog);
        }
        Ok(())
    }
}

impl Patch {
    fn check_expectations(&self, grid: GridRef<'_>) -> Result<()> {
        if self.size != grid.size() {
            return Err(Error::SizeMismatch { expected: self.size, found: grid.size() });
        }
        for run in &self.runs {
            let bytes = grid.bytes(run.region).get(run.start as usize..).unwrap_or_default();
            let found = bytes.iter().chain(core::iter::repeat(&0));
            if let Some(offset) =
                found.zip(run.of(&self.before)).position(|(found, expected)| found != expected)
            {
                let pos = || self.size.pos(run.start as usize + offset);
                return Err(match run.region {
                    Region::Cells => Error::PatchConflict { place: format!("cell {}", pos()) },
                    Region::Bricks => {
                        Error::PatchConflict { place: format!("the block at cell {}", pos()) }
                    }
                    region => conflict_in(region),
                });
            }
        }
        Ok(())
    }

    /// The new bytes of the region `WHOLE[which]`, if the patch changes it.
    fn new_whole(&self, grid: GridRef<'_>, which: usize) -> Result<Option<Vec<u8>>> {
        let (Some([before, after]), region) = (self.guards[which], WHOLE[which]) else {
            return Ok(None);
        };
        let new = self.overlay(region, grid.bytes(region), &self.after);
        if guard(grid.bytes(region)) == before && guard(&new) == after {
            Ok(Some(new))
        } else {
            Err(conflict_in(region))
        }
    }

    fn new_labels_len(&self, grid: GridRef<'_>) -> Result<Option<usize>> {
        let Some(mut new) = self.new_whole(grid, 0)? else { return Ok(None) };
        new.resize(new.len().max(METADATA), 0);
        let len =
            METADATA + (Reader(&new[METADATA_LEN..]).u32().unwrap_or(0) as usize).min(MAX_METADATA);
        new.resize(new.len().max(len), 0);
        labels::check(&new).map_err(malformed)?;
        Ok(Some(len))
    }

    fn new_catalog(&self, grid: GridRef<'_>) -> Result<Option<Catalog>> {
        let Some(mut new) = self.new_whole(grid, 1)? else { return Ok(None) };
        new.resize(catalog::MAX_BYTES, 0);
        Catalog::from_bytes(&new).map(Some).map_err(malformed)
    }
}

fn conflict_in(region: Region) -> Error {
    Error::PatchConflict { place: format!("the part that holds the {}", region.name()) }
}

fn malformed(cause: Error) -> Error {
    Error::invalid("patch", cause.to_string())
}
