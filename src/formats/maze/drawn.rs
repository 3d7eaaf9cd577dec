//! Reading the walls and marks of a drawn maze.
//!
//! Stray marks are ignored, unless they could be a wall that is misplaced or misspelled.

use super::flags::{DOWN_UNKNOWN, GOAL, RIGHT_UNKNOWN, START};
use super::lattice::Lattice;
use crate::error::{Error, Result};
use crate::formats::text::{Line, Lines};
use crate::geometry::{Pos, Side};
use crate::grid::Grid;

pub(super) fn read(text: &str) -> Result<Grid> {
    let lattice = Lattice::find(text)?;
    let mut grid = Grid::new(lattice.size)?;
    for (row, line) in (0..=2 * lattice.size.height).zip(Lines::new(text).skip(lattice.first - 1)) {
        let drawn = line.text.trim_end().chars().enumerate().filter(|&(_, letter)| letter != ' ');
        for (index, letter) in drawn {
            let place = index
                .checked_sub(lattice.indent)
                .filter(|&place| place <= lattice.size.width as usize * lattice.pitch);
            let mark = Mark { lattice: &lattice, line, index, letter };
            match place.map(|place| ((place / lattice.pitch) as u32, place % lattice.pitch == 0)) {
                _ if letter == '\t' => {
                    return Err(line.error(index, "a tab has no set width: draw with spaces"));
                }
                None if letter == '|' || (letter == lattice.post && index < lattice.indent) => {
                    return Err(mark.misplaced());
                }
                None => {}
                Some((_, true)) if row % 2 == 0 => {}
                Some((x, false)) if row % 2 == 0 => mark.between_posts(&mut grid, x, row / 2)?,
                Some((x, true)) => mark.between_cells(&mut grid, x, row / 2)?,
                Some((x, false)) => mark.in_cell(&mut grid, Pos::new(x, row / 2))?,
            }
        }
    }
    Ok(grid)
}

/// One character of the drawing, other than a space.
struct Mark<'a> {
    lattice: &'a Lattice,
    line: Line<'a>,
    index: usize,
    letter: char,
}

impl Mark<'_> {
    /// In the place of the wall above row `y`.
    fn between_posts(&self, grid: &mut Grid, x: u32, y: u32) -> Result<()> {
        match (self.letter, y.checked_sub(1)) {
            ('-', None) => grid.set_wall((x, 0), Side::Up, true),
            ('-', Some(y)) => grid.set_wall((x, y), Side::Down, true).and(grid.set_flag(
                (x, y),
                DOWN_UNKNOWN,
                false,
            )),
            ('.', None) => Err(self.unknown_outer_wall()),
            ('.', Some(y)) => grid.set_flag((x, y), DOWN_UNKNOWN, !grid[(x, y)].down_wall()),
            (letter, _) if letter == '|' || letter == self.lattice.post => Err(self.misplaced()),
            _ => self.check_stray("=_~#‐‑‒–—―−", '-'),
        }
    }

    /// In the place of the wall left of column `x`.
    fn between_cells(&self, grid: &mut Grid, x: u32, y: u32) -> Result<()> {
        match (self.letter, x.checked_sub(1)) {
            ('|', None) => grid.set_wall((0, y), Side::Left, true),
            ('|', Some(x)) => grid.set_wall((x, y), Side::Right, true),
            ('.', None) => Err(self.unknown_outer_wall()),
            ('.', Some(x)) => grid.set_flag((x, y), RIGHT_UNKNOWN, true),
            (letter, _) if letter == self.lattice.post => Err(self
                .line
                .error(self.index, "expected a row of cells, not a post: is a line missing?")),
            _ => self.check_stray("!Il:#¦", '|'),
        }
    }

    fn in_cell(&self, grid: &mut Grid, pos: Pos) -> Result<()> {
        match self.letter {
            'S' | 's' => grid.set_flag(pos, START, true),
            'G' | 'g' => grid.set_flag(pos, GOAL, true),
            '|' => Err(self.misplaced()),
            _ => Ok(()),
        }
    }

    fn check_stray(&self, lookalikes: &str, wall: char) -> Result<()> {
        let is_box_drawing = ('\u{2500}'..='\u{259F}').contains(&self.letter);
        if is_box_drawing || lookalikes.contains(self.letter) {
            return Err(self.line.unknown(
                self.index,
                self.letter,
                &format!("`{wall}` for a wall, `.` for an unknown one, or a space"),
            ));
        }
        Ok(())
    }

    fn misplaced(&self) -> Error {
        self.lattice.misplaced(self.line, self.index, self.letter)
    }

    fn unknown_outer_wall(&self) -> Error {
        self.line.error(self.index, "a top or left outer wall has no flag to say that it is unknown: draw it, or leave a gap")
    }
}
