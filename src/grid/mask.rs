//! A bit for each cell of a rectangle.

use alloc::vec::Vec;
use core::fmt;

use super::Grid;
use super::storage::Storage;
use crate::encoding::pattern::Pattern;
use crate::error::Result;
use crate::geometry::{Pos, Rect};
use crate::kernel::bits::ones;
use crate::kernel::{LANES, scan};
use crate::memory;

/// Which cells of a rectangle match a pattern, 64 to a word. From [`Grid::mask`].
#[derive(Clone, PartialEq, Eq)]
pub struct Mask {
    rect: Rect,
    words: Vec<u64>,
}

impl Mask {
    /// The rectangle that it covers.
    pub fn bounds(&self) -> Rect {
        self.rect
    }

    /// Whether the cell at `pos` in the grid is covered and matches.
    pub fn contains(&self, pos: impl Into<Pos>) -> bool {
        let pos = pos.into();
        let x = pos.x.wrapping_sub(self.rect.x) as usize;
        self.rect.contains(pos)
            && self.row(pos.y).is_some_and(|row| row[x / LANES] >> (x % LANES) & 1 != 0)
    }

    /// The number of cells that match.
    pub fn cell_count(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The bits of the grid's row `y`. The lowest bit of the first word is the rectangle's
    /// leftmost cell, and the last word is padded with zeroes.
    pub fn row(&self, y: u32) -> Option<&[u64]> {
        let len = self.words_per_row();
        self.rect
            .rows()
            .contains(&y)
            .then(|| &self.words[(y - self.rect.y) as usize * len..][..len])
    }

    /// The cells that match, in reading order.
    pub fn positions(&self) -> impl Iterator<Item = Pos> + Clone {
        self.rect.rows().zip(self.words.chunks(self.words_per_row().max(1))).flat_map(|(y, row)| {
            let starts = self.rect.columns().step_by(LANES);
            starts
                .zip(row)
                .flat_map(move |(x, &word)| ones(word).map(move |bit| Pos::new(x + bit, y)))
        })
    }

    fn words_per_row(&self) -> usize {
        (self.rect.width as usize).div_ceil(LANES)
    }
}

impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mask")
            .field("bounds", &self.rect)
            .field("count", &self.cell_count())
            .finish()
    }
}

impl<S: Storage> Grid<S> {
    /// A bit for each cell in `rect`, set if it matches.
    ///
    /// ```
    /// use bytegrid::{Grid, Terrain};
    ///
    /// let mut grid = Grid::new((8, 2))?;
    /// grid.set_terrain((2, 1), Terrain::Rock)?;
    /// assert_eq!(grid.mask(grid.bounds(), Terrain::Rock)?.row(1), Some(&[0b100][..]));
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn mask(&self, rect: Rect, pattern: impl Into<Pattern>) -> Result<Mask> {
        self.check_rect(rect)?;
        let (test, len) = (pattern.into().test(), (rect.width as usize).div_ceil(LANES));
        let mut words = memory::zeroed(len as u64 * u64::from(rect.height))?;
        for (y, row) in rect.rows().zip(words.chunks_mut(len.max(1))) {
            let start = self.size().index(Pos::new(rect.x, y));
            scan::to_bits(&self.cell_bytes()[start..][..rect.width as usize], test, row);
        }
        Ok(Mask { rect, words })
    }
}
