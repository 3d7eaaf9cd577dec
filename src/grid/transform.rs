//! Turning and mirroring whole grids.

use super::Grid;
use super::borrowed::GridRef;
use super::brick_layer::BrickLayer;
use super::storage::Storage;
use crate::encoding::cell::{DOWN_WALL, RIGHT_WALL};
use crate::encoding::region::Region;
use crate::error::Result;
use crate::geometry::{Pos, Rect, Side, Transform};
use crate::kernel::scan::{self, Test};
use crate::kernel::turn::Turn;

/// Where no more than one cell in this many is set, it is quicker to move them one at a time.
const SPARSE: u64 = 256;

impl<S: Storage> Grid<S> {
    /// A copy that is turned or mirrored, with walls and blocks following.
    ///
    /// Flags stay with their cells and are never reinterpreted: one that means "faces left" will
    /// still say so. Likewise, the usual shapes in the catalog are not turned. From a file, it is
    /// an error if any of it is damaged.
    ///
    /// ```
    /// use bytegrid::{Grid, Side, Transform};
    ///
    /// let mut grid = Grid::new((3, 2))?;
    /// grid.set_wall((0, 0), Side::Up, true)?;
    /// let turned = grid.transformed(Transform::RotateRight)?;
    /// assert_eq!(turned.size(), (2, 3).into());
    /// assert!(turned.wall((1, 0), Side::Right)?);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn transformed(&self, transform: Transform) -> Result<Grid> {
        transformed(self.view(), transform)
    }
}

fn transformed(source: GridRef<'_>, transform: Transform) -> Result<Grid> {
    let size = source.size();
    source.check_checksums(source.bounds())?;
    let mut result = Grid::blank_like(transform.resized(size), &source, source.bounds())?;
    if size.area() == 0 {
        return Ok(result);
    }
    if is_sparse(source) {
        move_set_cells(source, transform, &mut result)?;
    } else {
        let (layer, right_bit, down_bit) = (source.cell_bytes(), RIGHT_WALL, DOWN_WALL);
        Turn { layer, size, transform, right_bit, down_bit }.write(result.raw(Region::Cells));
    }
    for side in Side::ALL {
        // Only the outer walls can be held by no cell, before or after.
        let moved_side = transform.moved_side(side);
        if [side, moved_side].iter().any(|side| matches!(side, Side::Up | Side::Left)) {
            let mut walled = source.edge_walls(source.bounds(), side);
            walled.try_for_each(|pos| {
                result.set_wall(transform.moved(pos, size), moved_side, true)
            })?;
        }
    }
    for footprint in source.brick_layer().footprints_in(source.bounds()) {
        let footprint = footprint?;
        let last = Pos::new(footprint.bounds.right() - 1, footprint.bounds.bottom() - 1);
        let bounds = Rect::between(
            transform.moved(footprint.bounds.top_left(), size),
            transform.moved(last, size),
        );
        result.place_block(
            bounds.top_left(),
            footprint.block.id,
            &footprint.shape.transformed(transform),
        )?;
    }
    Ok(result)
}

fn is_sparse(grid: GridRef<'_>) -> bool {
    let mut set = 0;
    grid.runs(Region::Cells, grid.bounds()).all(|run| {
        set += scan::count(&grid.cell_bytes()[run], Test::NON_ZERO) as u64;
        set <= grid.size().area() / SPARSE
    })
}

/// Moves each cell that is not blank, with the walls that it holds. Holes in a file are not read.
fn move_set_cells(source: GridRef<'_>, transform: Transform, result: &mut Grid) -> Result<()> {
    for pos in source.find_bytes(Region::Cells, source.bounds(), Test::NON_ZERO) {
        let moved = transform.moved(pos, source.size());
        let index = result.size().index(moved);
        result.raw(Region::Cells)[index] |= source[pos].to_byte() & !(RIGHT_WALL | DOWN_WALL);
        for side in [Side::Right, Side::Down] {
            if source.has_wall(pos, side) {
                result.set_wall(moved, transform.moved_side(side), true)?;
            }
        }
    }
    Ok(())
}
