//! Telling a renderer what changed.

use alloc::vec::Vec;

use super::Grid;
use super::storage::StorageMut;
use crate::geometry::Rect;

impl<S: StorageMut> Grid<S> {
    /// Starts or stops noting what needs redrawing, for [`take_redraws`](Self::take_redraws).
    ///
    /// On a file, tracking carries on from one transaction to the next, and a rollback is a change too.
    pub fn track_redraws(&mut self, on: bool) {
        self.storage.tracker_mut().track_redraws(on);
    }

    /// Rectangles that cover every cell that may look different since the last call. There are none
    /// while tracking is off, as it is on a new grid or a copy.
    ///
    /// A wall's change covers the cells on both sides, and a hit covers the whole block. The
    /// rectangles may overlap. There are at most 1,024: past that, near ones are merged.
    ///
    /// ```
    /// use bytegrid::{Grid, Rect, Side};
    ///
    /// let mut grid = Grid::new((16, 16))?;
    /// grid.track_redraws(true);
    /// grid.set_wall((3, 4), Side::Left, true)?;
    /// assert_eq!(grid.take_redraws(), [Rect::new((2, 4), (2, 1))]);
    /// assert_eq!(grid.take_redraws(), []);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn take_redraws(&mut self) -> Vec<Rect> {
        self.storage.tracker_mut().take_redraws()
    }
}
