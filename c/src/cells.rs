//! Terrain and walls.

use bytegrid::{Side, Terrain};

use crate::args::choice;
use crate::geometry::{bytegrid_area, bytegrid_point, bytegrid_side};
use crate::outputs::buffer;
use crate::status::bytegrid_status;
use crate::transaction::{bytegrid_transaction, editing};
use crate::view::{bytegrid_view, reading};

/// One of the BYTEGRID_TERRAIN_ constants.
pub type bytegrid_terrain = u32;

/// The terrain of blank ground.
pub const BYTEGRID_TERRAIN_GRASS: bytegrid_terrain = 0;
/// Water.
pub const BYTEGRID_TERRAIN_WATER: bytegrid_terrain = 1;
/// Lava.
pub const BYTEGRID_TERRAIN_LAVA: bytegrid_terrain = 2;
/// Rock.
pub const BYTEGRID_TERRAIN_ROCK: bytegrid_terrain = 3;

/// Sets the terrain of every cell in `area`, and keeps their walls and flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_fill(
    transaction: *mut bytegrid_transaction,
    area: bytegrid_area,
    terrain: bytegrid_terrain,
) -> bytegrid_status {
    editing(transaction, |tx| {
        Ok(tx.fill(area.checked()?, choice(terrain, &Terrain::ALL, "bytegrid_terrain")?)?)
    })
}

/// Builds or removes the wall on one side of a cell, which its neighbour shares.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_set_wall(
    transaction: *mut bytegrid_transaction,
    cell: bytegrid_point,
    side: bytegrid_side,
    on: bool,
) -> bytegrid_status {
    editing(transaction, |tx| {
        Ok(tx.set_wall(cell, choice(side, &Side::ALL, "wall's side")?, on)?)
    })
}

/// Copies one byte for each cell of `area` to `walls`, which has room for `capacity`. The bit `1 << side` is
/// set for each side of the cell that has a wall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_read_walls(
    view: *const bytegrid_view,
    area: bytegrid_area,
    walls: *mut u8,
    capacity: usize,
) -> bytegrid_status {
    reading(view, |view| {
        let area = area.checked()?;
        let walls = buffer((walls.cast(), capacity, "walls"), area.cell_count())?;
        walls.fill(0);
        for wall in view.walls_in(area)? {
            let (cell, side) = wall?;
            for (cell, side) in [(cell, side), (cell.step(side), side.opposite())] {
                if area.contains(cell) {
                    let (column, row) = (cell.x.abs_diff(area.x), cell.y.abs_diff(area.y));
                    walls[row as usize * area.width as usize + column as usize] |= 1 << side as u8;
                }
            }
        }
        Ok(())
    })
}
