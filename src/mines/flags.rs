//! The flags that make up a game.

use crate::encoding::cell::Flag;
use crate::grid::Grid;
use crate::grid::storage::Storage;

/// The cell holds a mine.
pub const MINE: Flag = Flag::F0;
/// The player has opened the cell.
pub const REVEALED: Flag = Flag::F1;
/// The player has marked the cell as a mine.
pub const MARKED: Flag = Flag::F2;

/// The names that a minefield gives its flags.
pub const FLAG_NAMES: &[(Flag, &str)] =
    &[(MINE, "mine"), (REVEALED, "revealed"), (MARKED, "marked")];

/// Whether [`MINE`] is named `mine`, so that the grid is drawn and exported as a minefield.
pub fn is_minefield(grid: &Grid<impl Storage>) -> bool {
    grid.flag_name(MINE) == FLAG_NAMES[0].1
}
