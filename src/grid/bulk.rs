//! Counting, finding and painting over rectangles, on SIMD.

use alloc::format;
use alloc::vec::Vec;

use super::Grid;
use super::claim::Claim;
use super::storage::{Storage, StorageMut};
use crate::encoding::pattern::Pattern;
use crate::encoding::region::Region;
use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect};
use crate::kernel::neighbours::Neighbours;
use crate::kernel::paint;
use crate::kernel::scan::{self, Test};

/// An edit of scattered bytes claims the pieces of this size in which it finds any.
const PIECE: usize = 4096;

impl<S: Storage> Grid<S> {
    /// How many cells in `rect` match. On a sparse file, the time follows the data, not the area.
    pub fn count(&self, rect: Rect, pattern: impl Into<Pattern>) -> Result<u64> {
        self.check_rect(rect)?;
        Ok(self.count_bytes(Region::Cells, rect, pattern.into().test()))
    }

    /// The cells in `rect` that match, in reading order.
    ///
    /// ```
    /// use bytegrid::{Flag, Grid, Pos};
    ///
    /// let mut grid = Grid::new((100, 100))?;
    /// grid.set_flag((70, 9), Flag::F2, true)?;
    /// assert_eq!(grid.find(grid.bounds(), Flag::F2)?.next(), Some(Pos::new(70, 9)));
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn find(
        &self,
        rect: Rect,
        pattern: impl Into<Pattern>,
    ) -> Result<impl Iterator<Item = Pos> + Clone> {
        self.check_rect(rect)?;
        Ok(self.find_bytes(Region::Cells, rect, pattern.into().test()))
    }

    /// How many of the eight cells around `pos` match.
    pub fn count_neighbours(&self, pos: impl Into<Pos>, pattern: impl Into<Pattern>) -> Result<u8> {
        let (pos, pattern) = (pos.into(), pattern.into());
        self.index_of(pos)?;
        let around = Rect::from(pos).grown(1).positions().filter(|&near| near != pos);
        Ok(around.filter(|&near| self.get(near).is_some_and(|cell| pattern.matches(cell))).count()
            as u8)
    }

    /// [`count_neighbours`](Self::count_neighbours) of each cell in `rect`, written to `counts` in
    /// reading order. Neighbours outside `rect` count too. `counts` must have a byte for each cell.
    ///
    /// ```
    /// use bytegrid::{Grid, Terrain};
    ///
    /// let mut grid = Grid::new((3, 2))?;
    /// grid.set_terrain((0, 0), Terrain::Lava)?;
    /// let mut counts = [0; 6];
    /// grid.count_neighbours_into(grid.bounds(), Terrain::Lava, &mut counts)?;
    /// assert_eq!(counts, [0, 1, 0, 1, 1, 0]);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn count_neighbours_into(
        &self,
        rect: Rect,
        pattern: impl Into<Pattern>,
        counts: &mut [u8],
    ) -> Result<()> {
        self.check_rect(rect)?;
        if counts.len() as u64 != rect.area() {
            let cause =
                format!("it has {} bytes, but {} cells need one each", counts.len(), rect.size());
            return Err(Error::invalid("buffer", cause));
        }
        if !rect.is_empty() {
            self.neighbours(pattern.into()).count(rect, counts);
        }
        Ok(())
    }

    pub(crate) fn neighbours(&self, Pattern { mask, value }: Pattern) -> Neighbours<'_> {
        Neighbours { layer: self.cell_bytes(), size: self.size(), mask, value }
    }

    pub(crate) fn find_bytes(
        &self,
        layer: Region,
        rect: Rect,
        test: Test,
    ) -> impl Iterator<Item = Pos> + Clone {
        let size = self.size();
        // Dividing once for each row, and not for each match.
        self.matches(self.runs(layer, rect), test).scan((0, 0), move |(y, row_start), index| {
            if index - *row_start >= size.width as usize {
                *y = size.pos(index).y;
                *row_start = size.index(Pos::new(0, *y));
            }
            Some(Pos::new((index - *row_start) as u32, *y))
        })
    }
}

impl<S: StorageMut> Grid<S> {
    /// Gives every cell in `rect` the values in `paint`, and keeps its other parts.
    pub fn fill(&mut self, rect: Rect, paint: impl Into<Pattern>) -> Result<()> {
        self.check_rect(rect)?;
        let paint = paint.into();
        let narrowed = |claim: Claim| claim.of_bits(paint.mask).overwriting(paint.mask == u8::MAX);
        if paint.value != 0 {
            self.admit(&[narrowed(Claim::rect(Region::Cells, self.size(), rect))])?
                .paint(rect, paint);
            return Ok(());
        }
        // Clearing bits leaves holes as they are.
        let claims: Vec<_> =
            self.data_claims(Region::Cells, rect)?.into_iter().map(narrowed).collect();
        let mut edit = self.admit(&claims)?;
        claims.iter().for_each(|claim| edit.each(claim, |cells| paint::fill(cells, paint.mask, 0)));
        Ok(())
    }

    /// Like [`fill`](Self::fill), for only the cells that match `from`. Returns how many did.
    ///
    /// ```
    /// use bytegrid::{Grid, Terrain};
    ///
    /// let mut grid = Grid::new((8, 8))?;
    /// grid.set_terrain((2, 2), Terrain::Lava)?;
    /// assert_eq!(grid.replace(grid.bounds(), Terrain::Lava, Terrain::Rock)?, 1);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn replace(
        &mut self,
        rect: Rect,
        from: impl Into<Pattern>,
        to: impl Into<Pattern>,
    ) -> Result<u64> {
        self.check_rect(rect)?;
        let (test, to) = (from.into().test(), to.into());
        let claims = self.match_claims(rect, test, to.mask)?;
        let mut edit = self.admit(&claims)?;
        let mut replaced = 0;
        for claim in &claims {
            edit.each(claim, |cells| {
                for piece in cells.chunks_mut(4 * PIECE) {
                    replaced += scan::count(piece, test) as u64;
                    paint::replace(piece, test, to.mask, to.value);
                }
            });
        }
        Ok(replaced)
    }

    /// Claims on all of the rectangle that is not known to be zero.
    pub(crate) fn data_claims(&self, layer: Region, rect: Rect) -> Result<Vec<Claim>> {
        let mut claims = Vec::new();
        self.runs(layer, rect)
            .try_for_each(|run| Claim::range(layer, run).add_to(&mut claims, self.size()))?;
        Ok(claims)
    }

    /// Claims on `bits` of the pieces of the rectangle in which any cell passes `test`.
    pub(crate) fn match_claims(&self, rect: Rect, test: Test, bits: u8) -> Result<Vec<Claim>> {
        let (mut claims, mut claimed, mut last_page) = (Vec::new(), 0, None);
        for mut run in self.runs(Region::Cells, rect).with_holes(test.passes(0)) {
            while !run.is_empty() {
                let piece = run.start..run.end.min((run.start / PIECE + 1) * PIECE);
                run.start = piece.end;
                if scan::any(&self.cell_bytes()[piece.clone()], test) {
                    // A narrow rectangle has few bytes in each page, but a transaction pays for
                    // whole pages. Counting those too stops a hopeless scan early.
                    let is_new_page =
                        last_page.replace(piece.start / PIECE) != Some(piece.start / PIECE);
                    claimed += (piece.len() + if is_new_page { PIECE / 2 } else { 0 }) as u64;
                    self.check_room(claimed)?;
                    Claim::range(Region::Cells, piece)
                        .of_bits(bits)
                        .add_to(&mut claims, self.size())?;
                }
            }
        }
        Ok(claims)
    }
}
