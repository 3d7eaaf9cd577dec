//! Minefields: rows of `*` for a mine, and `.`, a space or a digit for a safe cell.

mod counts;

use std::io::Write;

use super::holes::Holes;
use super::loss::{Dropped, kept_flags};
use crate::encoding::cell::Terrain;
use crate::encoding::region::Region;
use crate::encoding::text::{Line, Lines};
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

/// Whether the text has only a minefield's letters, and is not a table of numbers.
pub(super) fn is_board(text: &str) -> bool {
    let is_table = || !text.contains('*') && text.contains([' ', '.']) && read(text).is_err();
    text.bytes().all(|byte| matches!(byte, b'\r' | b'\n') || cell_of(byte.into()).is_some())
        && !(has_any(text, b'0'..=b'9') && is_table())
}

/// Whether the first lines have a mine, and are mostly rows of a minefield's letters.
pub(super) fn is_nearly_board(text: &str) -> bool {
    let lines = Lines::new(text).filled().take(16);
    let rows = lines.clone().filter(|line| {
        let letters = line.text.chars().filter(|&letter| letter != ' ');
        3 * letters.clone().filter_map(cell_of).count() >= 2 * letters.count()
    });
    rows.clone().any(|row| row.text.contains('*')) && 2 * rows.count() >= lines.count()
}

fn has_any(text: &str, letters: std::ops::RangeInclusive<u8>) -> bool {
    // With no early exit inside a chunk, the compiler tests many bytes at once.
    let any = |chunk: &[u8]| chunk.iter().fold(false, |any, byte| any | letters.contains(byte));
    text.as_bytes().chunks(256).any(any)
}

pub(super) fn read(text: &str) -> Result<Grid> {
    // A space is a cell, so only lines with nothing at all on them are blank.
    let all = Lines::new(text.trim_end_matches(['\r', '\n']));
    let rows = all.clone().skip_while(|line| line.text.is_empty());
    let first = rows.clone().next().ok_or_else(|| all.ended("there are no rows"))?;
    let (width, height) = (first.text.chars().count(), rows.clone().count());
    check_not_size_line(first, rows.clone().skip(1))?;
    rows.clone().try_for_each(|row| row.check_width(width, " (a space counts as a cell)"))?;

    let side = |count: usize| count.try_into().unwrap_or(u32::MAX);
    let mut grid = Grid::new((side(width), side(height)))?;
    for (row, cells) in rows.clone().zip(grid.raw(Region::Cells).chunks_mut(width)) {
        row.read_row(cells, "`*`, `.`, a space or a digit", cell_of)?;
    }
    check_safe_letters(text, rows.clone(), width)?;
    if has_any(text, b'0'..=b'9') {
        // An export has a digit in every safe cell.
        counts::check(&grid, rows, !text.contains('.') && !text.contains(' '))?;
    }
    FLAG_NAMES.iter().copied().try_for_each(|(flag, name)| grid.set_flag_name(flag, name))?;
    Ok(grid)
}

/// Refuses a first line that gives the width and height of the rows below it, in either order.
fn check_not_size_line<'a>(first: Line<'_>, rest: impl Iterator<Item = Line<'a>>) -> Result<()> {
    let mut numbers = first.text.split([' ', ',', 'x']).filter(|word| !word.is_empty());
    let [Some(Ok(a)), Some(Ok(b))] = [(); 2].map(|()| numbers.next().map(str::parse)) else {
        return Ok(());
    };
    let mut widths = rest.map(|row| row.text.chars().count());
    let Some(width) = widths.next() else { return Ok(()) };
    let height = 1 + widths.take_while(|&other| other == width).count();
    if [(a, b), (b, a)].contains(&(width, height)) {
        return Err(first.error(0, "this line gives the board's size, and is not a row: remove it"));
    }
    Ok(())
}

/// Of two letters for a safe cell, one may be padding or a mine. A game in progress has two as well,
/// for covered and opened cells, but it also has counts, and no column of spaces.
fn check_safe_letters<'a>(
    text: &str,
    rows: impl Iterator<Item = Line<'a>> + Clone,
    width: usize,
) -> Result<()> {
    let mut used = ['.', '0', ' '].into_iter().filter(|&letter| text.contains(letter));
    let (Some(one), Some(other)) = (used.next(), used.next_back()) else { return Ok(()) };
    let is_padding = |x: usize| rows.clone().all(|row| row.text.as_bytes()[x] == b' ');
    // Padding is at the edges, or between all the cells.
    if has_any(text, b'1'..=b'9') && ![0, 1.min(width - 1), width - 1].into_iter().any(is_padding) {
        return Ok(());
    }
    let found = rows.clone().find_map(|row| Some((row, row.text.find(other)?)));
    found.map_or(Ok(()), |(row, x)| {
        let cause = format!(
            "the board has both {one:?} and {other:?} for a safe cell, so one may mean something \
             else: use only one, and no spaces between or around the cells"
        );
        Err(row.error(x, cause))
    })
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
    let mut holes = Holes::new(&grid, rect);
    for y in rect.rows() {
        let is_blank = !has_mines || holes.is_hole(y);
        for x in rect.columns().step_by(PIECE) {
            let letters = &mut piece[..PIECE.min((rect.right() - x) as usize)];
            if is_blank {
                letters.fill(b'0');
            } else {
                let span = Rect::new((x, y), (letters.len() as u32, 1));
                grid.count_neighbours_into(span, MINE, letters)?;
                let cells = &grid.row(y).unwrap_or_default()[x as usize..];
                for (letter, cell) in letters.iter_mut().zip(cells) {
                    *letter = if cell.flag(MINE) { b'*' } else { b'0' + *letter };
                }
            }
            out.write_all(letters)?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}
