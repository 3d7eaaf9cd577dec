//! Minefields: rows of `*` for a mine, and `.`, a space or a digit for a safe cell.

use std::io::Write;

use super::loss::{Dropped, kept_flags};
use super::text::{Lines, side};
use crate::encoding::cell::Terrain;
use crate::encoding::region::Region;
use crate::error::Result;
use crate::geometry::Rect;
use crate::grid::Grid;
use crate::grid::borrowed::GridRef;
use crate::mines::{FLAG_NAMES, MINE};

fn cell_of(letter: char) -> Option<u8> {
    match letter {
        '*' => Some(MINE.bit()),
        '.' | ' ' | '0'..='9' => Some(0),
        _ => None,
    }
}

pub(super) fn is_all_letters(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'\r' | b'\n') || cell_of(byte.into()).is_some())
}

pub(super) fn is_mostly_letters(line: &str) -> bool {
    2 * line.chars().filter_map(cell_of).count() > line.len()
}

pub(super) fn read(text: &str) -> Result<Grid> {
    // A space is a cell, so only lines with nothing at all on them are blank.
    let all = Lines::new(text.trim_end_matches(['\r', '\n']));
    let lines = all.clone().skip_while(|line| line.text.is_empty());
    let width =
        lines.clone().next().ok_or_else(|| all.ended("there are no rows"))?.text.chars().count();
    let mut height = 0;
    for line in lines.clone() {
        line.check_width(width, " (a space counts as a cell)")?;
        height += 1;
    }
    let mut grid = Grid::new((side(width), side(height)))?;
    for (line, row) in lines.zip(grid.raw(Region::Cells).chunks_mut(width)) {
        line.read_row(row, "`*`, `.`, a space or a digit", cell_of)?;
    }
    FLAG_NAMES.iter().copied().try_for_each(|(flag, name)| grid.set_flag_name(flag, name))?;
    Ok(grid)
}

pub(super) fn list_dropped(dropped: &mut Dropped<'_>) -> Result<()> {
    Terrain::ALL[1..].iter().try_for_each(|&terrain| dropped.cells(terrain.name(), terrain))?;
    dropped.walls()?;
    dropped.flags(&FLAG_NAMES[..1])
}

/// A count includes the mines just outside `rect`.
pub(super) fn write(grid: GridRef<'_>, rect: Rect, out: &mut dyn Write) -> Result<()> {
    const PIECE: usize = 4096;
    let has_mines = kept_flags(grid, &FLAG_NAMES[..1]) != 0;
    let mut piece = [0; PIECE];
    for y in rect.rows() {
        for x in rect.columns().step_by(PIECE) {
            let letters = &mut piece[..PIECE.min((rect.right() - x) as usize)];
            grid.count_neighbours_into(
                Rect::new((x, y), (letters.len() as u32, 1)),
                MINE,
                letters,
            )?;
            for (letter, cell) in
                letters.iter_mut().zip(&grid.row(y).unwrap_or_default()[x as usize..])
            {
                *letter = if has_mines && cell.flag(MINE) {
                    b'*'
                } else {
                    b'0' + *letter * u8::from(has_mines)
                };
            }
            out.write_all(letters)?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}
