//! The player's moves, and how the game stands.

use super::cascade::{Revealed, reveal_from};
use super::flags::{MARKED, MINE, REVEALED};
use crate::encoding::pattern::Pattern;
use crate::error::{Result, check_pos};
use crate::geometry::{Pos, Rect, Scope};
use crate::grid::Grid;
use crate::grid::storage::{Storage, StorageMut};

/// How a game stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// Safe cells are still hidden.
    Playing,
    /// Every safe cell is revealed, and no mine.
    Won,
    /// A mine is revealed.
    Lost,
}

/// A click: reveals the cell, with the whole cascade. For limits, see [`reveal_from`].
pub fn reveal(grid: &mut Grid<impl StorageMut>, pos: impl Into<Pos>) -> Result<Revealed> {
    reveal_from(grid, [pos], Scope::ALL)
}

/// Marks a hidden cell, or unmarks it. Returns whether it is marked now.
pub fn toggle_mark(grid: &mut Grid<impl StorageMut>, pos: impl Into<Pos>) -> Result<bool> {
    let pos = pos.into();
    let cell = grid.cells()[grid.index_of(pos)?];
    let marked = !cell.flag(MARKED) && !cell.flag(REVEALED);
    grid.set_flag(pos, MARKED, marked).map(|()| marked)
}

/// If the cell is revealed and has as many marks around it as mines, reveals its other neighbours
/// within the scope. A wrong mark then loses the game.
pub fn chord(
    grid: &mut Grid<impl StorageMut>,
    pos: impl Into<Pos>,
    scope: Scope,
) -> Result<Revealed> {
    let (pos, area) = (pos.into(), scope.rect.unwrap_or(grid.bounds()));
    grid.check_rect(area)?;
    check_pos(pos, area)?;
    let is_ready = grid[pos].flag(REVEALED)
        && !grid[pos].flag(MINE)
        && grid.count_neighbours(pos, MARKED)? == grid.count_neighbours(pos, MINE)?;
    reveal_from(
        grid,
        Rect::from(pos).grown(1).intersection(area).positions().filter(|_| is_ready),
        scope,
    )
}

/// How the game in `rect` stands.
pub fn status(grid: &Grid<impl Storage>, rect: Rect) -> Result<Status> {
    let any = |mine, revealed| {
        grid.find(rect, Pattern::ANY.with_flag(MINE, mine).with_flag(REVEALED, revealed))
            .map(|mut found| found.next().is_some())
    };
    Ok(match any(true, true)? {
        true => Status::Lost,
        false if any(false, false)? => Status::Playing,
        false => Status::Won,
    })
}
