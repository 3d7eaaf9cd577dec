//! Single cells and rows.

use core::ops::Index;

use super::Grid;
use super::claim::Claim;
use super::storage::{Storage, StorageMut};
use crate::encoding::cell::{Cell, Flag, Terrain};
use crate::encoding::pattern::Pattern;
use crate::encoding::region::Region;
use crate::error::Result;
use crate::geometry::Pos;

impl<S: Storage> Grid<S> {
    /// The cell at `pos`, or `None` outside the grid. `grid[pos]` panics there instead.
    #[inline]
    pub fn get(&self, pos: impl Into<Pos>) -> Option<Cell> {
        let (pos, size) = (pos.into(), self.size());
        if pos.x >= size.width {
            return None;
        }
        // A row past the last is past the end of the layer, so the slice's own check covers y.
        let index = u64::from(pos.y) * u64::from(size.width) + u64::from(pos.x);
        self.cells().get(usize::try_from(index).ok()?).copied()
    }

    /// Row `y`, with no copy, or `None` outside the grid.
    #[inline]
    pub fn row(&self, y: u32) -> Option<&[Cell]> {
        (y < self.height()).then(|| self.row_at(y))
    }

    /// Each row, from the top.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[Cell]> + ExactSizeIterator + Clone {
        (0..self.height()).map(|y| self.row_at(y))
    }

    /// All the cells in reading order, with no copy.
    #[inline]
    pub fn cells(&self) -> &[Cell] {
        bytemuck::cast_slice(self.cell_bytes())
    }

    /// Each cell with its position, in reading order.
    pub fn iter(&self) -> impl Iterator<Item = (Pos, Cell)> + Clone {
        self.bounds().positions().zip(self.cells().iter().copied())
    }

    /// The cell layer: row-major with no padding, ready for a texture or an `ndarray` view. It
    /// lacks the outer walls along the top and the left, which belong to no cell.
    #[inline]
    pub fn cell_bytes(&self) -> &[u8] {
        self.bytes(Region::Cells)
    }

    #[inline]
    fn row_at(&self, y: u32) -> &[Cell] {
        &self.cells()[self.size().index(Pos::new(0, y))..][..self.width() as usize]
    }
}

impl<S: StorageMut> Grid<S> {
    /// Replaces a whole cell, with the walls on its right and below.
    #[inline]
    pub fn set(&mut self, pos: impl Into<Pos>, cell: Cell) -> Result<()> {
        self.paint_cell(pos.into(), cell.into())
    }

    /// Sets the terrain, and keeps the walls and flags.
    #[inline]
    pub fn set_terrain(&mut self, pos: impl Into<Pos>, terrain: Terrain) -> Result<()> {
        self.paint_cell(pos.into(), terrain.into())
    }

    /// Sets or clears one flag.
    #[inline]
    pub fn set_flag(&mut self, pos: impl Into<Pos>, flag: Flag, on: bool) -> Result<()> {
        self.paint_cell(pos.into(), Pattern::ANY.with_flag(flag, on))
    }

    /// Sets all four flags from a number up to 15, as [`Cell::flags`] gives them.
    pub fn set_flags(&mut self, pos: impl Into<Pos>, flags: u8) -> Result<()> {
        self.paint_cell(pos.into(), Pattern::of_flags(flags)?)
    }

    #[inline]
    fn paint_cell(&mut self, pos: Pos, paint: Pattern) -> Result<()> {
        let index = self.index_of(pos)?;
        let mut edit =
            self.admit(&[Claim::range(Region::Cells, index..index + 1).of_bits(paint.mask)])?;
        let cell = &mut edit.bytes(Region::Cells)[index];
        *cell = paint.paint(*cell);
        Ok(())
    }
}

/// # Panics
///
/// If the position is outside the grid.
impl<S: Storage, P: Into<Pos>> Index<P> for Grid<S> {
    type Output = Cell;

    #[inline]
    #[track_caller]
    fn index(&self, pos: P) -> &Cell {
        let (pos, size) = (pos.into(), self.size());
        assert!(size.contains(pos), "cell {pos} is outside the {size} grid");
        &self.cells()[size.index(pos)]
    }
}
