//! A board's 3BV, worked out on stretches of cells, so that the time follows the mines and not the area.

use alloc::vec::Vec;
use core::mem;
use core::ops::Range;

use super::flags::MINE;
use crate::error::Result;
use crate::grid::Grid;
use crate::grid::storage::Storage;
use crate::memory;

/// Some cells of a row, as stretches in order that do not touch.
type Row = Vec<Range<u32>>;

/// The fewest clicks that clear the board: one for each 8-connected region of cells with no mine
/// near, and one for each other safe cell that touches no such region.
///
/// ```
/// use bytegrid::{Grid, mines};
///
/// let mut board = Grid::new((3, 3))?;
/// assert_eq!(mines::three_bv(&board)?, 1);
/// board.set_flag((1, 1), mines::MINE, true)?;
/// assert_eq!(mines::three_bv(&board)?, 8);
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub fn three_bv(grid: &Grid<impl Storage>) -> Result<u64> {
    count(
        &mut grid.find(grid.bounds(), MINE)?.map(|pos| (pos.x, pos.y)),
        grid.width(),
        grid.height(),
    )
}

fn count(positions: &mut dyn Iterator<Item = (u32, u32)>, width: u32, height: u32) -> Result<u64> {
    let mut positions = positions.peekable();
    // Three rows each: mines up to row y, and zero cells up to row y - 1.
    let (mut mines, mut zeroes): ([Row; 3], [Row; 3]) = Default::default();
    let (mut near, mut scratch) = (Row::new(), Row::new());
    let mut openings = Openings::default();
    let (mut clicks, mut y, mut quiet_since) = (0, 0, 0);
    while width > 0 && y < height + 2 {
        mines.rotate_left(1);
        mines[2].clear();
        while let Some((x, _)) = positions.next_if(|&(_, row)| row == y) {
            add(&mut mines[2], x..x + 1)?;
            quiet_since = y;
        }

        zeroes.rotate_left(1);
        zeroes[2].clear();
        if (1..=height).contains(&y) {
            surroundings(&mines, width, &mut near, &mut scratch)?;
            let mut start = 0;
            for taken in near.iter().chain([&(width..width)]) {
                add(&mut zeroes[2], start..taken.start)?;
                start = taken.end;
            }
            openings.add_row(&zeroes[1], &zeroes[2])?;
        }

        if y >= 2 {
            // No mine is beside a zero cell, so none of row y - 2 is counted twice.
            surroundings(&zeroes, width, &mut near, &mut scratch)?;
            clicks += u64::from(width)
                - near.iter().chain(&mines[0]).map(|cells| cells.len() as u64).sum::<u64>();
        }
        // Once every row in hand is empty, more empty rows change nothing.
        let next_mine = positions.peek().map_or(height, |&(_, row)| row);
        y = if y > quiet_since + 5 { next_mine.max(y + 1) } else { y + 1 };
    }
    Ok(clicks + openings.count)
}

/// Adds a stretch that starts no earlier than the last one.
#[inline]
fn add(row: &mut Row, cells: Range<u32>) -> Result<()> {
    match row.last_mut() {
        _ if cells.is_empty() => {}
        Some(last) if cells.start <= last.end => last.end = last.end.max(cells.end),
        _ => memory::push(row, cells)?,
    }
    Ok(())
}

/// The cells of the middle row that are in or beside any of `rows`.
fn surroundings(rows: &[Row; 3], width: u32, out: &mut Row, scratch: &mut Row) -> Result<()> {
    out.clear();
    for row in rows {
        mem::swap(out, scratch);
        out.clear();
        let mut earlier = scratch.iter().peekable();
        for cells in row.iter().map(|cells| cells.start.saturating_sub(1)..width.min(cells.end + 1))
        {
            while let Some(before) = earlier.next_if(|before| before.start <= cells.start) {
                add(out, before.clone())?;
            }
            add(out, cells)?;
        }
        earlier.try_for_each(|cells| add(out, cells.clone()))?;
    }
    Ok(())
}

/// Counts the regions of zero cells, keeping only which stretches of the last row are connected.
#[derive(Default)]
struct Openings {
    count: u64,
    /// For each stretch, a later one in the same region, or itself.
    parents: Vec<usize>,
}

impl Openings {
    fn add_row(&mut self, above: &Row, row: &Row) -> Result<()> {
        let base = above.len();
        memory::reserve(&mut self.parents, row.len())?;
        self.parents.extend(base..base + row.len());
        self.count += row.len() as u64;
        let mut first = 0;
        for (number, cells) in row.iter().enumerate() {
            first += above[first..].iter().take_while(|upper| upper.end < cells.start).count();
            for upper in (first..base).take_while(|&upper| above[upper].start <= cells.end) {
                let (a, b) = (self.root(upper), self.root(base + number));
                self.parents[a.min(b)] = a.max(b);
                self.count -= u64::from(a != b);
            }
        }
        // Parents come later, so the new row's are all in the new row.
        self.parents.drain(..base);
        self.parents.iter_mut().for_each(|parent| *parent -= base);
        Ok(())
    }

    fn root(&mut self, mut stretch: usize) -> usize {
        while self.parents[stretch] != stretch {
            self.parents[stretch] = self.parents[self.parents[stretch]];
            stretch = self.parents[stretch];
        }
        stretch
    }
}
