//! Checking a minefield's digits against its mines.
//!
//! This is what tells a minefield from a table of digits with another meaning, such as 1 for a mine.

use crate::encoding::text::Line;
use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect, Size};
use crate::grid::Grid;
use crate::mines::MINE;

/// Refuses a digit that is not its cell's count. If the board `may_be_region` of a larger one, the
/// counts on its rim may include mines just outside it.
pub(super) fn check<'a>(
    grid: &Grid,
    rows: impl Iterator<Item = Line<'a>>,
    may_be_region: bool,
) -> Result<()> {
    let size = grid.size();
    let mut counts = crate::memory::zeroed(size.width.into())?;
    // For each digit on the rim that counts mines outside, how many those are.
    let mut surplus = hashbrown::HashMap::new();
    let mut first_surplus = None;
    for (y, row) in (0..).zip(rows) {
        grid.count_neighbours_into(Rect::new((0, y), (size.width, 1)), MINE, &mut counts)?;
        for (x, (letter, &count)) in (0..).zip(row.text.bytes().zip(&counts)) {
            if (letter == b'0' + count) | !letter.is_ascii_digit() {
                continue;
            }
            let (pos, digit) = (Pos::new(x, y), letter - b'0');
            let outside = 9 - Rect::from(pos).grown(1).intersection(size.into()).area() as u8;
            if !may_be_region || !(count..=count + outside).contains(&digit) {
                return Err(disagreement(row, x, digit, count));
            }
            surplus.insert(pos, digit - count);
            first_surplus.get_or_insert_with(|| disagreement(row, x, digit, count));
        }
    }
    let outside = |pos| (!grid[pos].flag(MINE)).then(|| surplus.get(&pos).copied().unwrap_or(0));
    first_surplus.filter(|_| !can_be_surrounded(size, outside)).map_or(Ok(()), Err)
}

fn disagreement(row: Line<'_>, x: u32, digit: u8, count: u8) -> Error {
    row.error(
        x as usize,
        format!(
            "a digit counts the mines around its cell, but this is {digit} and there are {count}: \
             write `*` for a mine"
        ),
    )
}

/// Whether mines can be laid round a board so that each cell of its rim sees as many as it says.
///
/// Going round the rim, each cell sees three outside cells, or five at a corner, and shares the last
/// two with the next. So it is enough to carry the ways in which those two can be filled.
fn can_be_surrounded(Size { width, height }: Size, outside: impl Fn(Pos) -> Option<u8>) -> bool {
    if width < 2 || height < 2 {
        return true;
    }
    let (right, bottom) = (width - 1, height - 1);
    let rim = (0..right)
        .map(|x| (x, 0))
        .chain((0..bottom).map(|y| (right, y)))
        .chain((1..width).rev().map(|x| (x, bottom)))
        .chain((1..height).rev().map(|y| (0, y)));
    let step = |ways: u8, (x, y): (u32, u32)| {
        let is_corner = (x == 0 || x == right) && (y == 0 || y == bottom);
        let (new, wanted) = (if is_corner { 3 } else { 1 }, outside(Pos::new(x, y)));
        (0..4u8 << new)
            .filter(|mines| ways >> (mines >> new) & 1 != 0)
            .filter(|mines| wanted.is_none_or(|wanted| mines.count_ones() == u32::from(wanted)))
            .fold(0, |ways, mines| ways | 1 << (mines & 3))
    };
    (0..4).any(|first| rim.clone().fold(1 << first, step) >> first & 1 != 0)
}
