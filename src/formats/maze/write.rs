//! Drawing a maze, with `+` for posts and three characters for a cell.

use std::io::Write;

use crate::encoding::cell::{Flag, Terrain};
use crate::encoding::flag_names::{DOWN_UNKNOWN, GOAL, MAZE_FLAGS, RIGHT_UNKNOWN, START};
use crate::encoding::pattern::Pattern;
use crate::error::Result;
use crate::formats::holes::Holes;
use crate::formats::loss::{Dropped, kept_flags};
use crate::geometry::{Pos, Rect, Side};
use crate::grid::borrowed::GridRef;

pub(in crate::formats) fn list_dropped(dropped: &mut Dropped<'_>) -> Result<()> {
    Terrain::ALL[1..].iter().try_for_each(|&terrain| dropped.cells(terrain.name(), terrain))?;
    dropped.flags(&MAZE_FLAGS)?;
    dropped.cells(
        "flag 2 where the right wall is there",
        Pattern::from(RIGHT_UNKNOWN).with_right_wall(true),
    )?;
    dropped.cells(
        "flag 3 where the wall below is there",
        Pattern::from(DOWN_UNKNOWN).with_down_wall(true),
    )
}

pub(in crate::formats) fn write(grid: GridRef<'_>, rect: Rect, out: &mut dyn Write) -> Result<()> {
    let kept = kept_flags(grid, &MAZE_FLAGS);
    let has = |pos: Pos, flag: Flag| grid[pos].to_byte() & flag.bit() & kept != 0;
    let posts = |pos: Pos, side| match side {
        _ if grid.has_wall(pos, side) => *b"---+",
        Side::Down if has(pos, DOWN_UNKNOWN) => *b" . +",
        _ => *b"   +",
    };
    let cell = |pos: Pos| {
        let wall = if grid[pos].right_wall() {
            b'|'
        } else {
            [b' ', b'.'][usize::from(has(pos, RIGHT_UNKNOWN))]
        };
        match (has(pos, START), has(pos, GOAL)) {
            (true, true) => [b'S', b' ', b'G', wall],
            (true, false) => [b' ', b'S', b' ', wall],
            (false, true) => [b' ', b'G', b' ', wall],
            (false, false) => [b' ', b' ', b' ', wall],
        }
    };

    write_line(out, b'+', rect, rect.y, |pos| posts(pos, Side::Up))?;
    let mut holes = Holes::new(&grid, rect);
    for y in rect.rows() {
        let is_hole = holes.is_hole(y);
        // The outer walls are not among the cells, so one may stand beside a hole.
        let has_wall = (rect.x == 0 || !is_hole) && grid.has_wall(Pos::new(rect.x, y), Side::Left);
        let first = if has_wall { b'|' } else { b' ' };
        if is_hole {
            write_line(out, first, rect, y, |_| *b"    ")?;
            write_line(out, b'+', rect, y, |_| *b"   +")?;
        } else {
            write_line(out, first, rect, y, cell)?;
            write_line(out, b'+', rect, y, |pos| posts(pos, Side::Down))?;
        }
    }
    Ok(())
}

fn write_line(
    out: &mut dyn Write,
    first: u8,
    rect: Rect,
    y: u32,
    draw: impl Fn(Pos) -> [u8; 4],
) -> Result<()> {
    const PIECE: usize = 256;
    let mut piece = [[0; 4]; PIECE];
    out.write_all(&[first])?;
    for start in rect.columns().step_by(PIECE) {
        let piece = &mut piece[..PIECE.min((rect.right() - start) as usize)];
        (start..).zip(&mut *piece).for_each(|(x, letters)| *letters = draw(Pos::new(x, y)));
        out.write_all(piece.as_flattened())?;
    }
    Ok(out.write_all(b"\n")?)
}
