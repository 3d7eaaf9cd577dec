//! Finding damage, and saying where it is.

use std::collections::BTreeSet;

use super::checksum;
use super::image::Image;
use super::layout::pages_of;
use super::replay::replay;
use super::state::FileState;
use crate::encoding::region::Region;
use crate::error::{Damage, Error, Result};
use crate::grid::Grid;
use crate::grid::brick_layer::BrickLayer;
use crate::grid::storage::Sealed;
use crate::kernel::scan::{self, Test};
use crate::store::fs::Contents;

/// Checking stops at this many bad pages.
const MAX_REPORTED: usize = 100;
/// Opening a closed file reads its table if that has at most this many pages, which cover 4 GiB.
const MAX_TABLE_PAGES: usize = 1025;

impl<F: Contents> Grid<Image<F>> {
    pub(crate) fn verify_all(&self) -> Result<()> {
        let image = &self.storage;
        image.check()?;
        let state = FileState::read(&image.file)?;
        if let Some(flaw) = &state.flaw {
            return Err(image.file.damaged(flaw));
        }
        let stored = replay(&image.file, &state, |_| {})?.commit;
        if stored < image.tail.commit {
            return Err(image
                .file
                .damaged(format!("the log ends at commit {stored}, not {}", image.tail.commit)));
        }
        let has_spare_bits = |region: Region| {
            image
                .bytes(region)
                .last()
                .is_some_and(|last| last & region.spare_bits(image.size()) != 0)
        };
        let mut padding = image.layout.padding().filter(|range| !range.is_empty());
        if padding.any(|range| scan::any(image.memory.get(range), Test::NON_ZERO))
            || Region::ALL.into_iter().any(has_spare_bits)
        {
            return Err(image.file.damaged("its padding is not all zero"));
        }
        self.brick_layer().check_links().map_err(|error| image.file.damaged(error))
    }
}

impl<F: Contents> Image<F> {
    #[inline]
    pub(crate) fn is_sound(&self, page: usize) -> bool {
        checksum::of_page(self.page(page)) == self.stored_checksum(page)
    }

    /// Checks the digest, and each page that `include` picks.
    pub(crate) fn check_pages(&self, include: impl Fn(usize) -> bool) -> Result<()> {
        self.check_these(self.suspect_pages().filter(|&page| include(page)))?;
        if self.table_digest() != self.tail.digest {
            return Err(self.file.damaged("the checksums do not add up to their digest, so a page was lost together with its own"));
        }
        Ok(())
    }

    /// Checks every page of a file that was not closed.
    ///
    /// Such a file may be a copy that lacks the end of its log, or that was made while its writer ran.
    /// Its body can then hold pages of commits that its log does not, and nothing but their checksums
    /// tells it from a file that a crash left behind.
    pub(crate) fn check_not_mixed(&self) -> Result<()> {
        self.check_pages(|_| true).map_err(|error| self.as_mix(error, "it was not closed and"))
    }

    /// Refuses a copy whose header was read before a writer came, and its table after.
    ///
    /// The table then does not add up to the header's digest, and only in that case are the pages read.
    /// Rot is let through, so that it can be repaired. In the table alone, it leaves pages that add up to
    /// the digest. A page that is lost together with its checksum leaves none that fails.
    pub(crate) fn check_closed_not_mixed(&self) -> Result<()> {
        let table = pages_of(self.layout.table.clone());
        if self.data_pages(table).nth(MAX_TABLE_PAGES).is_some()
            || self.table_digest() == self.tail.digest
        {
            return Ok(());
        }
        let term = |page| checksum::digest_term(page, checksum::of_page(self.page(page)));
        if self.suspect_pages().map(term).fold(0, u64::wrapping_add) == self.tail.digest {
            return Ok(());
        }
        self.check_these(self.suspect_pages()).map_err(|error| self.as_mix(error, "it"))
    }

    fn as_mix(&self, mut error: Error, subject: &str) -> Error {
        if let Error::Damaged { damage, .. } = &mut error {
            damage.push(Damage::Other(format!(
                "{subject} does not match commit {}, its last, so it may be a truncated or unfinished \
                 copy that holds a mix of commits: copy it again, or read it as it is with \
                 `MappedGrid::open_unverified`",
                self.tail.commit
            )));
        }
        error
    }

    /// Lists the pages that have a checksum or hold data. No other page can be wrong.
    pub(crate) fn suspect_pages(&self) -> impl Iterator<Item = usize> {
        let body = self.layout.body_pages();
        let unlisted =
            self.data_pages(body.clone()).filter(|&page| self.stored_checksum(page) == 0);
        self.listed_pages(body).chain(unlisted)
    }

    pub(crate) fn check_these(&self, pages: impl Iterator<Item = usize>) -> Result<()> {
        let bad: BTreeSet<_> =
            pages.filter(|&page| !self.is_sound(page)).take(MAX_REPORTED).collect();
        if bad.is_empty() { Ok(()) } else { Err(self.damage_in(bad)) }
    }

    pub(crate) fn table_digest(&self) -> u64 {
        self.listed_pages(self.layout.body_pages()).fold(0, |sum, page| {
            sum.wrapping_add(checksum::digest_term(page, self.stored_checksum(page)))
        })
    }

    /// Describes the cells or other parts that these pages hold. The pages must be in order.
    pub(crate) fn damage_in(&self, pages: impl IntoIterator<Item = usize>) -> Error {
        let size = self.size();
        let mut damage = Vec::new();
        for (region, bytes) in pages.into_iter().flat_map(|page| self.layout.contents(page)) {
            let place = match (region, damage.last_mut()) {
                (Region::Cells, Some(Damage::Cells { last, .. }))
                | (Region::Bricks, Some(Damage::Bricks { last, .. }))
                    if size.index(*last) + 1 == bytes.start =>
                {
                    *last = size.pos(bytes.end - 1);
                    continue;
                }
                (Region::Cells, _) => {
                    Damage::Cells { first: size.pos(bytes.start), last: size.pos(bytes.end - 1) }
                }
                (Region::Bricks, _) => {
                    Damage::Bricks { first: size.pos(bytes.start), last: size.pos(bytes.end - 1) }
                }
                _ => Damage::Other(format!(
                    "a page that holds the {} fails its checksum",
                    region.name()
                )),
            };
            if !damage.contains(&place) {
                damage.push(place);
            }
        }
        Error::Damaged { path: self.file.path().into(), damage }
    }
}
