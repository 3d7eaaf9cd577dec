//! Reading the walls and marks of a drawn maze.
//!
//! A stray mark is ignored in a cell, on a post or beside the maze. In a wall's place it is an error:
//! simulators take it for a wall, while people who draw a route mean a way through.

use super::lattice::{Lattice, has_drawn_wall};
use crate::encoding::flag_names::{DOWN_UNKNOWN, GOAL, RIGHT_UNKNOWN, START};
use crate::encoding::text::{Line, Lines};
use crate::error::{Error, Result};
use crate::geometry::{Pos, Side};
use crate::grid::Grid;

/// Whether the text is a drawn maze, or is plainly meant to be one.
pub(in crate::formats) fn is_drawn(text: &str) -> bool {
    has_drawn_wall(text) || read(text).is_ok()
}

pub(super) fn read(text: &str) -> Result<Grid> {
    let lattice = Lattice::find(text)?;
    let mut grid = Grid::new(lattice.size)?;
    // The marks between two posts, which are judged together.
    let mut wall: Vec<Mark<'_>> = Vec::new();
    let lines = (0..=2 * lattice.size.height).zip(Lines::new(text).skip(lattice.first - 1));
    for (row, line) in lines.clone() {
        let is_drawn = |&(_, letter): &(usize, char)| letter == '\t' || !letter.is_whitespace();
        let drawn = line.text.trim_end().chars().enumerate().filter(is_drawn);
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
                Some((x, false)) if row % 2 == 0 => {
                    if wall.first().is_some_and(|first| first.column() != x) {
                        between_posts(&mut grid, &mut wall, row / 2)?;
                    }
                    wall.push(mark);
                }
                Some((x, true)) => mark.between_cells(&mut grid, x, row / 2)?,
                Some((x, false)) => mark.in_cell(&mut grid, Pos::new(x, row / 2))?,
            }
        }
        between_posts(&mut grid, &mut wall, row / 2)?;
    }
    check_one_maze(&grid, &lattice, lines.map(|(_, line)| line))?;
    Ok(grid)
}

/// Reads the marks in the place of one wall above row `y`, and clears them.
fn between_posts(grid: &mut Grid, marks: &mut Vec<Mark<'_>>, y: u32) -> Result<()> {
    let Some(first) = marks.first() else { return Ok(()) };
    let (x, lattice) = (first.column(), first.lattice);
    if let Some(mark) = marks.iter().find(|mark| ['|', lattice.post].contains(&mark.letter))
        && mark.letter != '.'
    {
        return Err(mark.misplaced());
    }
    if marks.iter().any(|mark| mark.letter == '-') {
        // Simulators look only at the middle, so they would find no wall in `- -` or `-.-`.
        let is_middle = |mark: &Mark<'_>| mark.offset() == 2 && mark.letter != '.';
        if lattice.pitch == 4 && !marks.iter().any(is_middle) {
            return Err(first
                .line
                .error(first.index, "this wall has a gap in its middle: draw all of it, or none"));
        }
        grid.set_wall((x, y.saturating_sub(1)), if y == 0 { Side::Up } else { Side::Down }, true)?;
    } else if let Some(stray) = marks.iter().find(|mark| mark.letter != '.') {
        return Err(stray.not_a_wall('-'));
    } else {
        let above = y.checked_sub(1).ok_or_else(|| first.unknown_outer_wall())?;
        grid.set_flag((x, above), DOWN_UNKNOWN, true)?;
    }
    marks.clear();
    Ok(())
}

/// Refuses two closed mazes with a line between them, which would read as one with an empty row.
fn check_one_maze<'a>(
    grid: &Grid,
    lattice: &Lattice,
    lines: impl Iterator<Item = Line<'a>>,
) -> Result<()> {
    let (width, height) = (grid.width(), grid.height());
    let is_walled = |y: u32| grid.has_wall(Pos::new(0, y), Side::Left);
    for (y, line) in (0..height - 1).zip(lines.skip(1).step_by(2)).skip(1) {
        let is_closed = |side| (0..width).all(|x| grid.has_wall(Pos::new(x, y), side));
        if is_walled(y - 1)
            && is_walled(y + 1)
            && !line.text.contains('|')
            && line.text.chars().count() <= lattice.indent + width as usize * lattice.pitch
            && is_closed(Side::Up)
            && is_closed(Side::Down)
        {
            return Err(line.error(0, "a second maze follows this line: give each its own file"));
        }
    }
    Ok(())
}

/// One character of the drawing, other than a space.
struct Mark<'a> {
    lattice: &'a Lattice,
    line: Line<'a>,
    index: usize,
    letter: char,
}

impl Mark<'_> {
    /// The column of cells that it is in, or is just left of.
    fn column(&self) -> u32 {
        ((self.index - self.lattice.indent) / self.lattice.pitch) as u32
    }

    /// How far it is from the post on its left.
    fn offset(&self) -> usize {
        (self.index - self.lattice.indent) % self.lattice.pitch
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
            _ => Err(self.not_a_wall('|')),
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

    fn not_a_wall(&self, wall: char) -> Error {
        let expected = format!("`{wall}` for a wall, `.` for an unknown one, or a space");
        self.line.unknown(self.index, self.letter, &expected)
    }

    fn misplaced(&self) -> Error {
        self.lattice.misplaced(self.line, self.index, self.letter)
    }

    fn unknown_outer_wall(&self) -> Error {
        self.line.error(self.index, "a top or left outer wall has no flag to say that it is unknown: draw it, or leave a gap")
    }
}
