//! The Moving AI Lab's maps: a header of four lines, then a letter for each cell.

use std::io::Write;

use super::loss::{Dropped, kept_flags};
use super::text::Lines;
use crate::encoding::cell::{Cell, FLAGS, Flag, Terrain};
use crate::encoding::notation::quoted;
use crate::encoding::pattern::Pattern;
use crate::encoding::region::Region;
use crate::error::{Result, check_size};
use crate::geometry::{Rect, Size};
use crate::grid::Grid;
use crate::grid::borrowed::GridRef;

pub(crate) const SWAMP: (Flag, &str) = (Flag::F0, "swamp");
pub(crate) const TREE: (Flag, &str) = (Flag::F1, "tree");

pub(super) fn is_header(line: &str) -> bool {
    let mut words = line.split_whitespace();
    words.next().is_some_and(|word| word.eq_ignore_ascii_case("type")) && words.count() == 1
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

    let cells: [_; 128] = std::array::from_fn(|letter| cell_of(letter as u8).map(Cell::to_byte));
    let mut grid = Grid::new(size)?;
    for (line, row) in
        lines.filled().zip(grid.raw(Region::Cells).chunks_mut(size.width.max(1) as usize))
    {
        line.read_row(row, "one of . G S W @ O T", |letter| *cells.get(letter as usize)?)?;
    }
    [SWAMP, TREE].into_iter().try_for_each(|(flag, name)| grid.set_flag_name(flag, name))?;
    Ok(grid)
}

fn read_header(lines: &mut Lines<'_>) -> Result<Size> {
    let (mut has_type, mut width, mut height) = (false, None, None);
    loop {
        let line = lines
            .next_filled()
            .ok_or_else(|| lines.ended("the file ends before the line `map`"))?;
        let (key, value) = line
            .text
            .split_once(char::is_whitespace)
            .map_or((line.text, ""), |(key, value)| (key, value.trim()));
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
            ("width", true, None, _) => width = Some(number()?),
            ("height", true, _, None) => height = Some(number()?),
            ("map", true, Some(width), Some(height)) if value.is_empty() => {
                return Ok(Size::new(width, height));
            }
            _ => {
                let missing = [
                    (has_type, "type octile"),
                    (height.is_some(), "height H"),
                    (width.is_some(), "width W"),
                ];
                let expected = missing
                    .into_iter()
                    .find(|(is_there, _)| !is_there)
                    .map_or("map", |(_, line)| line);
                return Err(
                    line.error(0, format!("expected `{expected}`, not {}", quoted(line.text)))
                );
            }
        }
    }
}

fn cell_of(letter: u8) -> Option<Cell> {
    Some(match letter.to_ascii_uppercase() {
        b'.' | b'G' => Terrain::Grass.into(),
        b'S' => Cell::new(Terrain::Grass).with_flag(SWAMP.0, true),
        b'W' => Terrain::Water.into(),
        b'@' | b'O' => Terrain::Rock.into(),
        b'T' => Cell::new(Terrain::Rock).with_flag(TREE.0, true),
        _ => return None,
    })
}

/// Lava becomes rock, so that it stays impassable.
fn letter_of(cell: Cell) -> u8 {
    match cell.terrain() {
        Terrain::Grass if cell.flag(SWAMP.0) => b'S',
        Terrain::Grass => b'.',
        Terrain::Water => b'W',
        Terrain::Rock if cell.flag(TREE.0) => b'T',
        Terrain::Rock | Terrain::Lava => b'@',
    }
}

pub(super) fn list_dropped(dropped: &mut Dropped<'_>) -> Result<()> {
    dropped.cells("lava", Terrain::Lava)?;
    dropped.walls()?;
    dropped.flags(&[SWAMP, TREE])?;
    for (flag, home) in [(SWAMP.0, Terrain::Grass), (TREE.0, Terrain::Rock)] {
        for terrain in Terrain::ALL.into_iter().filter(|&terrain| terrain != home) {
            dropped.cells(
                &format!("flag {} on {terrain}", flag as u8),
                Pattern::from(flag).with_terrain(terrain),
            )?;
        }
    }
    Ok(())
}

pub(super) fn write(grid: GridRef<'_>, rect: Rect, out: &mut dyn Write) -> Result<()> {
    let kept = !FLAGS | kept_flags(grid, &[SWAMP, TREE]);
    let letters: [u8; 256] =
        std::array::from_fn(|byte| letter_of(Cell::from_byte(byte as u8 & kept)));
    writeln!(out, "type octile\nheight {}\nwidth {}\nmap", rect.height, rect.width)?;
    let mut piece = [0; 4096];
    for y in rect.rows().filter(|_| rect.width > 0) {
        for cells in grid.row(y).unwrap_or_default()[rect.x as usize..rect.right() as usize]
            .chunks(piece.len())
        {
            piece
                .iter_mut()
                .zip(cells)
                .for_each(|(letter, cell)| *letter = letters[usize::from(cell.to_byte())]);
            out.write_all(&piece[..cells.len()])?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}
