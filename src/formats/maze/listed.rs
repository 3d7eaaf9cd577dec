//! Binary and numeric mazes, which list all four walls of each cell, with y counted upwards.

use crate::encoding::notation::quoted;
use crate::encoding::text::{Line, Lines, is_blank};
use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect, Side, Size};
use crate::grid::Grid;
use crate::memory;

const COMPASS: [&str; 4] = ["north", "east", "south", "west"];
/// Set, beside the four wall bits, in a cell that has been listed.
const LISTED: u8 = 0x10;

pub(in crate::formats) fn is_binary(bytes: &[u8]) -> bool {
    bytes.len() == 256 && bytes.iter().all(|&byte| byte < 16)
}

/// Whether over a quarter of the bytes are walls that text would not have.
pub(in crate::formats) fn is_nearly_binary(bytes: &[u8]) -> bool {
    let is_wall_byte = |byte: &&u8| matches!(**byte, 1..=8 | 11 | 12 | 14 | 15);
    bytes.len() <= 1024 && 4 * bytes.iter().filter(is_wall_byte).count() > bytes.len()
}

/// Explains a binary maze that is the wrong length, or has a wrong byte.
pub(super) fn check_not_nearly_binary(bytes: &[u8]) -> Result<()> {
    if !is_nearly_binary(bytes) {
        return Ok(());
    }
    Err(Error::invalid(
        "binary maze",
        match bytes.iter().position(|&byte| byte >= 16) {
            Some(at) if bytes.len() == 256 => {
                format!("byte {at} is {}, but each must be below 16", bytes[at])
            }
            _ => format!("it has {} bytes, but must have 256", bytes.len()),
        },
    ))
}

pub(super) fn read_binary(bytes: &[u8]) -> Result<Grid> {
    build(
        Size::new(16, 16),
        |pos| bytes[(16 * pos.x + pos.y) as usize],
        |_, cause| Error::invalid("binary maze", cause),
    )
}

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| is_blank(letter) || matches!(letter, ',' | ';'))
        .filter(|field| !field.is_empty())
}

/// All but a title, column headings and comments.
fn cell_lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let is_heading = |line: &Line<'_>| {
        line.text.contains(char::is_alphabetic)
            && fields(line.text).filter(|field| field.parse::<u32>().is_ok()).count() < 4
    };
    Lines::new(text).filled().skip_while(is_heading).filter(|line| !line.text.starts_with('#'))
}

/// Whether either of the first two lines that could list a cell has the numbers for one.
pub(super) fn has_six_numbers(text: &str) -> bool {
    let is_cell = |line: Line<'_>| {
        fields(line.text).take(7).map(|field| field.parse::<u32>().is_ok()).eq([true; 6])
    };
    cell_lines(text).take(2).any(is_cell)
}

/// Whether the text is a numeric maze, and not just any table with six columns.
pub(in crate::formats) fn is_numeric(text: &str) -> bool {
    let cells = || cell_lines(text).take(8).filter_map(|line| parse(line).ok());
    // Only four cells have both coordinates below 2.
    let is_table_of_bits = || cells().filter(|(pos, _)| pos.x.max(pos.y) < 2).count() > 5;
    has_six_numbers(text)
        && 2 * cells().count() >= cell_lines(text).take(8).count()
        && !is_table_of_bits()
}

/// Refuses column headings that name the columns in another order.
fn check_headings(text: &str) -> Result<()> {
    const NAMES: [&[&str]; 6] = [
        &["x", "col", "column"],
        &["y", "row"],
        &["north", "n", "up", "top"],
        &["east", "e", "right"],
        &["south", "s", "down", "bottom"],
        &["west", "w", "left"],
    ];
    let column_of = |field: &str| {
        let field = field.trim_matches(|letter: char| !letter.is_alphabetic());
        NAMES.iter().position(|names| names.iter().any(|name| name.eq_ignore_ascii_case(field)))
    };
    let first_cell = cell_lines(text).next().map_or(0, |line| line.number);
    for line in Lines::new(text).take(first_cell) {
        let columns: Vec<_> = fields(line.text).filter_map(column_of).take(7).collect();
        if columns.len() == 6 && !columns.is_sorted() {
            return Err(
                line.error(0, "the columns must be in the order `x y north east south west`")
            );
        }
    }
    Ok(())
}

pub(super) fn read_numeric(text: &str) -> Result<Grid> {
    check_headings(text)?;
    let lines = cell_lines(text);
    let (mut size, mut count, mut last) = (Size::default(), 0, 0);
    for line in lines.clone() {
        let (pos, _) = parse(line)?;
        size = Size::new(
            size.width.max(pos.x.saturating_add(1)),
            size.height.max(pos.y.saturating_add(1)),
        );
        (count, last) = (count + 1, line.number);
    }
    let missing = |cause| Error::Parse { line: last + 1, column: 1, cause };
    if size.area() > 2 * count + 1024 {
        return Err(missing(format!(
            "the coordinates make a {size} maze, but only {count} of its cells are listed"
        )));
    }
    let mut walls: Vec<u8> = memory::zeroed(size.area())?;
    for line in lines.clone() {
        let (pos, bits) = parse(line)?;
        if std::mem::replace(&mut walls[size.index(pos)], bits | LISTED) != 0 {
            return Err(line.error(0, format!("cell {pos} is listed twice")));
        }
    }
    if let Some(index) = walls.iter().position(|&bits| bits == 0) {
        return Err(missing(format!("cell {} of the {size} maze is not listed", size.pos(index))));
    }
    build(
        size,
        |pos| walls[size.index(pos)],
        |pos, cause| {
            let line =
                lines.clone().find(|&line| parse(line).is_ok_and(|(listed, _)| listed == pos));
            Error::Parse { line: line.map_or(0, |line| line.number), column: 1, cause }
        },
    )
}

/// A cell, and its walls as in a binary maze.
fn parse(line: Line<'_>) -> Result<(Pos, u8)> {
    let mut numbers = [0; 6];
    let mut found = 0;
    for field in fields(line.text) {
        let error = |cause| {
            line.error(
                line.text[..field.as_ptr().addr() - line.text.as_ptr().addr()].chars().count(),
                cause,
            )
        };
        match (numbers.get_mut(found), field.parse()) {
            (Some(slot), Ok(number)) if found < 2 || number < 2 => *slot = number,
            (Some(_), _) if found < 2 => {
                return Err(error(format!("{} is not a coordinate", quoted(field))));
            }
            (Some(_), _) => {
                return Err(error(format!(
                    "the {} wall is {}, but must be 0 or 1",
                    COMPASS[found - 2],
                    quoted(field)
                )));
            }
            (None, _) => {
                return Err(error("there is more than `x y north east south west`".into()));
            }
        }
        found += 1;
    }
    if found < numbers.len() {
        return Err(line.error(
            line.text.chars().count(),
            format!("expected `x y north east south west`, but there are {found} numbers"),
        ));
    }
    Ok((
        Pos::new(numbers[0], numbers[1]),
        numbers[2..].iter().rev().fold(0, |bits, &wall| bits << 1 | wall as u8),
    ))
}

/// `walls` and `error` take a cell as the file numbers it.
fn build(
    size: Size,
    walls: impl Fn(Pos) -> u8,
    error: impl Fn(Pos, String) -> Error,
) -> Result<Grid> {
    let in_file = |pos: Pos| Pos::new(pos.x, size.height - 1 - pos.y);
    let has = |pos: Pos, side: Side| walls(in_file(pos)) >> side as u8 & 1 != 0;
    let mut grid = Grid::new(size)?;
    for pos in Rect::from(size).positions() {
        for side in Side::ALL.into_iter().filter(|&side| has(pos, side)) {
            if let Some(next) =
                pos.step(side).filter(|&next| size.contains(next) && !has(next, side.opposite()))
            {
                let (cell, other, [wall, facing]) = (
                    in_file(pos),
                    in_file(next),
                    [side, side.opposite()].map(|side| COMPASS[side as usize]),
                );
                return Err(error(
                    cell,
                    format!(
                        "the two sides of a wall disagree: cell {cell} has its {wall} wall, but cell {other} lacks its {facing} one"
                    ),
                ));
            }
            grid.set_wall(pos, side, true)?;
        }
    }
    Ok(grid)
}
