//! The check, in debug builds, that an edit writes only the bytes that it claimed.
//!
//! A write that was not claimed would be neither logged nor rolled back. An edit can reach a grid's
//! bytes only through [`Writable`], which holds each index against the claims. The cost follows the
//! number of writes and not the size of the grid, and in release builds there is none.

use core::ops::{Index, IndexMut, Range};

use super::claim::Claim;
use crate::encoding::region::Region;
use crate::geometry::Size;

/// The claims that were admitted for one edit.
pub(super) struct Permit {
    #[cfg(debug_assertions)]
    claims: smallvec::SmallVec<[Claim; 4]>,
    /// The claim that covered the last write. Edits mostly write in the order of their claims, so
    /// the next search starts here.
    #[cfg(debug_assertions)]
    last: usize,
}

#[cfg(debug_assertions)]
impl Permit {
    pub(super) fn new(claims: &[Claim]) -> Self {
        Self { claims: claims.into(), last: 0 }
    }

    #[track_caller]
    fn check(&mut self, region: Region, bytes: &Range<usize>, size: Size) {
        let covers = |&i: &usize| self.claims[i].covers(region, bytes, size);
        match (self.last..self.claims.len()).chain(0..self.last).find(covers) {
            Some(found) => self.last = found,
            None if bytes.is_empty() => {}
            None => panic!("an edit did not claim bytes {bytes:?} of the {}", region.name()),
        }
    }
}

#[cfg(not(debug_assertions))]
impl Permit {
    #[inline]
    pub(super) fn new(_: &[Claim]) -> Self {
        Self {}
    }

    #[inline]
    fn check(&mut self, _: Region, _: &Range<usize>, _: Size) {}
}

/// One region of a grid that is being edited. Each write must lie within one claim.
pub(crate) struct Writable<'a> {
    pub(super) bytes: &'a mut [u8],
    pub(super) region: Region,
    pub(super) size: Size,
    pub(super) permit: &'a mut Permit,
}

impl Index<usize> for Writable<'_> {
    type Output = u8;

    #[inline]
    fn index(&self, at: usize) -> &u8 {
        &self.bytes[at]
    }
}

impl IndexMut<usize> for Writable<'_> {
    #[inline]
    fn index_mut(&mut self, at: usize) -> &mut u8 {
        self.permit.check(self.region, &(at..at + 1), self.size);
        &mut self.bytes[at]
    }
}

impl Index<Range<usize>> for Writable<'_> {
    type Output = [u8];

    #[inline]
    fn index(&self, range: Range<usize>) -> &[u8] {
        &self.bytes[range]
    }
}

impl IndexMut<Range<usize>> for Writable<'_> {
    #[inline]
    fn index_mut(&mut self, range: Range<usize>) -> &mut [u8] {
        self.permit.check(self.region, &range, self.size);
        &mut self.bytes[range]
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;
    use crate::geometry::Rect;
    use crate::grid::Grid;

    const SIZE: Size = Size::new(7, 6);
    const CLAIMED: Rect = Rect { x: 2, y: 1, width: 3, height: 3 };

    fn write(region: Region, at: usize, len: usize) {
        let mut grid = Grid::new(SIZE).unwrap();
        let mut edit = grid.admit(&[Claim::rect(Region::Cells, SIZE, CLAIMED)]).unwrap();
        edit.write(region, at, &[1; 8][..len]);
    }

    #[test]
    fn a_claim_covers_the_cells_of_its_rectangle_and_no_others() {
        let claim = Claim::rect(Region::Cells, SIZE, CLAIMED);
        for pos in Rect::from(SIZE).positions() {
            let at = SIZE.index(pos);
            assert_eq!(claim.covers(Region::Cells, &(at..at + 1), SIZE), CLAIMED.contains(pos));
        }
    }

    #[test]
    #[should_panic = "an edit did not claim bytes 16..20 of the cell layer"]
    fn a_write_that_runs_past_its_claim_panics() {
        write(Region::Cells, 16, 3);
        write(Region::Cells, 16, 4);
    }

    #[test]
    #[should_panic = "an edit did not claim bytes 9..10 of the flag names and metadata"]
    fn a_write_to_another_region_panics() {
        write(Region::Labels, 9, 1);
    }
}
