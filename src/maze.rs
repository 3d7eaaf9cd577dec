//! Perfect mazes, with one route between any two cells, made a row at a time.
//!
//! The same size and seed give the same maze on every platform and in every release.
//!
//! ```
//! use bytegrid::search::Searcher;
//! use bytegrid::{Scope, maze};
//!
//! let grid = maze::generate((20, 10), 42)?;
//! assert!(Searcher::default().route(&grid, (0, 0), (19, 9), Scope::ALL)?.is_some());
//! # Ok::<(), bytegrid::Error>(())
//! ```

use alloc::vec::Vec;

use crate::encoding::cell::Cell;
use crate::encoding::region::Region;
use crate::error::{Result, check_size};
use crate::geometry::Size;
use crate::grid::Grid;
use crate::kernel::random::Random;
use crate::memory;

/// A maze in memory, walled all round.
pub fn generate(size: impl Into<Size>, seed: u64) -> Result<Grid> {
    let mut grid = Grid::new(size)?;
    let mut rows = Rows::new(grid.size(), seed)?;
    let mut rest = grid.raw(Region::Cells);
    while let Some(row) = rows.next_row() {
        rest.split_off_mut(..row.len())
            .unwrap_or_default()
            .copy_from_slice(bytemuck::cast_slice(row));
    }
    grid.enclose()?;
    Ok(grid)
}

/// The rows of a maze of any height, in nine bytes of memory for each column, by Eller's algorithm.
///
/// The cells hold all the walls but the top and left outer ones. Pass them to a
/// [`FileBuilder`](crate::FileBuilder) to make a maze that is larger than memory.
#[derive(Clone, Debug)]
pub struct Rows {
    /// The columns that the rows above have connected form a ring, in order. These are each
    /// column's neighbours in its ring. Since passages cannot cross, two columns side by side are
    /// connected just if they are neighbours there.
    rings: Vec<[u32; 2]>,
    row: Vec<Cell>,
    rows_left: u32,
    random: Random,
}

const BEFORE: usize = 0;
const AFTER: usize = 1;

impl Rows {
    /// Starts a maze.
    pub fn new(size: impl Into<Size>, seed: u64) -> Result<Self> {
        let size = size.into();
        check_size(size)?;
        let size = if size.area() == 0 { Size::default() } else { size };
        let mut rings = memory::zeroed(size.width.into())?;
        (0..).zip(&mut rings).for_each(|(x, ring)| *ring = [x, x]);
        Ok(Self {
            rings,
            row: memory::zeroed(size.width.into())?,
            rows_left: size.height,
            random: Random::new(seed),
        })
    }

    /// The next row, or `None` after the last. A maze with no cells has no rows.
    pub fn next_row(&mut self) -> Option<&[Cell]> {
        self.rows_left = self.rows_left.checked_sub(1)?;
        let (rings, is_last) = (&mut self.rings[..], self.rows_left == 0);
        let mut coins = 0;
        for (x, cell) in self.row.iter_mut().enumerate() {
            coins = if x % 32 == 0 { self.random.word() } else { coins >> 2 };
            let (here, next) = (x as u32, x as u32 + 1);
            let is_joined =
                x + 1 < rings.len() && rings[x][AFTER] != next && (is_last || coins & 1 != 0);
            if is_joined {
                link(rings, rings[x + 1][BEFORE], rings[x][AFTER]);
                link(rings, here, next);
            }
            // The last column of a ring must lead down, or its part of the maze would be sealed.
            let is_floored = is_last || (rings[x][AFTER] != here && coins & 2 != 0);
            if is_floored {
                link(rings, rings[x][BEFORE], rings[x][AFTER]);
                link(rings, here, here);
            }
            *cell = Cell::default().with_right_wall(!is_joined).with_down_wall(is_floored);
        }
        Some(&self.row)
    }
}

#[inline]
fn link(rings: &mut [[u32; 2]], before: u32, after: u32) {
    rings[before as usize][AFTER] = after;
    rings[after as usize][BEFORE] = before;
}
