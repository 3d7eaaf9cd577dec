//! The Moving AI Lab's maps: a header, then a letter for each cell.

use std::io::Write;

use super::holes::Holes;
use super::loss::{Dropped, kept_flags};
use crate::encoding::cell::{Cell, FLAGS, Terrain};
use crate::encoding::flag_names::{MAP_FLAGS, SWAMP, TREE};
use crate::encoding::notation::quoted;
use crate::encoding::pattern::Pattern;
use crate::encoding::region::Region;
use crate::encoding::text::{Line, Lines, is_blank};
use crate::error::{Result, check_size};
use crate::geometry::{Rect, Size};
use crate::grid::Grid;
use crate::grid::borrowed::GridRef;

/// Whether a line is one that only such a header has.
pub(super) fn is_header(line: &str) -> bool {
    let (key, value) = key_and_value(line);
    match key.to_ascii_lowercase().as_str() {
        "type" => value.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("octile")),
        "height" | "width" => value.parse::<i64>().is_ok(),
        _ => false,
    }
}

fn key_and_value(line: &str) -> (&str, &str) {
    line.split_once(is_blank).map_or((line, ""), |(key, value)| (key, value.trim_matches(is_blank)))
}

pub(super) fn read(text: &str) -> Result<Grid> {
    let mut lines = Lines::new(text);
    let size = read_header(&mut lines)?;
    check_size(size)?;

    // The rows must all be there before the header is believed.
    let mut rest = lines.clone();
    let height = if size.width == 0 { 0 } else { size.height };
    for found in 0..height {
        let row = rest.next_filled().ok_or_else(|| {
            rest.ended(format!("the header promises {height} rows, but only {found} follow"))
        })?;
        row.check_width(size.width as usize, "")?;
    }
    if let Some(extra) = rest.next_filled() {
        return Err(extra.error(0, format!("the header promises {height} rows, but more follow")));
    }

    check_no_workstation(lines.clone().filled())?;

    let cells: [_; 128] = std::array::from_fn(|letter| cell_of(letter as u8).map(Cell::to_byte));
    let mut grid = Grid::new(size)?;
    for (line, row) in
        lines.filled().zip(grid.raw(Region::Cells).chunks_mut(size.width.max(1) as usize))
    {
        line.read_row(row, "one of . G E S W @ O T", |letter| *cells.get(letter as usize)?)?;
    }
    MAP_FLAGS.into_iter().try_for_each(|(flag, name)| grid.set_flag_name(flag, name))?;
    Ok(grid)
}

/// Warehouse maps that have `e` for an endpoint have `w` for a workstation, which is not water.
fn check_no_workstation<'a>(rows: impl Iterator<Item = Line<'a>> + Clone) -> Result<()> {
    let first = |letter: char| rows.clone().find_map(|row| Some((row, row.text.find(letter)?)));
    match first('w').filter(|_| first('e').is_some()) {
        Some((row, at)) => Err(row.error(
            row.text[..at].chars().count(),
            "in a map with `e`, `w` may be a workstation or water: write `E` or `W`",
        )),
        None => Ok(()),
    }
}

/// The `type` line may be left out, as it is in some published sets.
fn read_header(lines: &mut Lines<'_>) -> Result<Size> {
    let (mut has_type, mut width, mut height) = (false, None, None);
    loop {
        let line = lines
            .next_filled()
            .ok_or_else(|| lines.ended("the file ends before the line `map`"))?;
        let (key, value) = key_and_value(line.text);
        let at_value = |cause| line.error(line.text.chars().count() - value.chars().count(), cause);
        let number = || {
            value.parse().map_err(|_| {
                at_value(format!("{} is not a whole number from 0 to 536870911", quoted(value)))
            })
        };
        match (key.to_ascii_lowercase().as_str(), has_type, width, height) {
            ("type", false, ..) if value.eq_ignore_ascii_case("octile") => has_type = true,
            ("type", false, ..) => {
                return Err(at_value(format!(
                    "maps of type {} are not supported, only `octile`",
                    quoted(value)
                )));
            }
            ("width", _, None, _) => width = Some(number()?),
            ("height", _, _, None) => height = Some(number()?),
            ("map", _, Some(width), Some(height)) if value.is_empty() => {
                return Ok(Size::new(width, height));
            }
            _ => {
                let expected = match (height, width) {
                    (None, None) if !has_type => "type octile",
                    (None, _) => "height H",
                    (_, None) => "width W",
                    _ => "map",
                };
                return Err(
                    line.error(0, format!("expected `{expected}`, not {}", quoted(line.text)))
                );
            }
        }
    }
}

fn cell_of(letter: u8) -> Option<Cell> {
    Some(match letter.to_ascii_uppercase() {
        b'.' | b'G' | b'E' => Terrain::Grass.into(),
        b'S' => Cell::new(Terrain::Grass).with_flag(SWAMP, true),
        b'W' => Terrain::Water.into(),
        b'@' | b'O' => Terrain::Rock.into(),
        b'T' => Cell::new(Terrain::Rock).with_flag(TREE, true),
        _ => return None,
    })
}

/// Lava becomes rock, so that it stays impassable.
fn letter_of(cell: Cell) -> u8 {
    match cell.terrain() {
        Terrain::Grass if cell.flag(SWAMP) => b'S',
        Terrain::Grass => b'.',
        Terrain::Water => b'W',
        Terrain::Rock if cell.flag(TREE) => b'T',
        Terrain::Rock | Terrain::Lava => b'@',
    }
}

pub(super) fn list_dropped(dropped: &mut Dropped<'_>) -> Result<()> {
    dropped.cells("lava", Terrain::Lava)?;
    dropped.walls()?;
    dropped.flags(&MAP_FLAGS)?;
    for (flag, usual) in [(SWAMP, Terrain::Grass), (TREE, Terrain::Rock)] {
        for terrain in Terrain::ALL.into_iter().filter(|&terrain| terrain != usual) {
            dropped.cells(
                &format!("flag {} on {terrain}", flag as u8),
                Pattern::from(flag).with_terrain(terrain),
            )?;
        }
    }
    Ok(())
}

pub(super) fn write(grid: GridRef<'_>, rect: Rect, out: &mut dyn Write) -> Result<()> {
    let kept = !FLAGS | kept_flags(grid, &MAP_FLAGS);
    let letters: [u8; 256] =
        std::array::from_fn(|byte| letter_of(Cell::from_byte(byte as u8 & kept)));
    writeln!(out, "type octile\nheight {}\nwidth {}\nmap", rect.height, rect.width)?;
    let mut piece = [0; 4096];
    let mut holes = Holes::new(&grid, rect);
    for y in rect.rows().filter(|_| rect.width > 0) {
        let is_hole = holes.is_hole(y);
        for cells in grid.row(y).unwrap_or_default()[rect.x as usize..rect.right() as usize]
            .chunks(piece.len())
        {
            let piece = &mut piece[..cells.len()];
            if is_hole {
                piece.fill(letters[0]);
            } else {
                for (letter, cell) in piece.iter_mut().zip(cells) {
                    *letter = letters[usize::from(cell.to_byte())];
                }
            }
            out.write_all(piece)?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}
