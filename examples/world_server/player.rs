//! A player, which looks at each new snapshot and knows only what a person would see there.

use std::sync::mpsc::Sender;
use std::time::Duration;

use bytegrid::mines::{MARKED, MINE, REVEALED};
use bytegrid::world::{Reader, View};
use bytegrid::{Area, Cell, Point, Result};

use crate::game::{self, Move};

/// How far a player looks from its last move.
const SIGHT: u32 = 10;

/// Plays until the server stops.
pub fn play(player: u8, reader: &Reader, moves: &Sender<Move>) -> Result<()> {
    let home = Point::new(i32::from(player - 1) % 4 * 12 - 18, i32::from(player - 1) / 4 * 12 - 6);
    let mut next = Some(reader.latest()?);
    while let Some(now) = next {
        let place = game::place_of(&now, player)?.unwrap_or(home);
        let (cells, is_mark) = match deduce(&now, place)? {
            Some(sure) => sure,
            None => (vec![guess(&now, place, home)?], false),
        };
        if cells.into_iter().any(|cell| moves.send(Move { player, cell, is_mark }).is_err()) {
            break;
        }
        next = reader.wait_after(&now, Duration::MAX)?;
    }
    Ok(())
}

fn is_unknown(cell: Cell) -> bool {
    !cell.flag(REVEALED) && !cell.flag(MARKED)
}

/// The unknown cells round the nearest number that settles them all, and whether they are mines.
fn deduce(world: &View, place: Point) -> Result<Option<(Vec<Point>, bool)>> {
    let mut in_sight: Vec<_> = Area::from(place).grown(SIGHT).positions().collect();
    in_sight.sort_by_key(|point| point.x.abs_diff(place.x) + point.y.abs_diff(place.y));
    for point in in_sight {
        let cell = world.get(point)?;
        if !cell.flag(REVEALED) || cell.flag(MINE) {
            continue;
        }
        let (mut unknown, mut known_mines) = (Vec::new(), 0);
        for beside in Area::from(point).grown(1).positions() {
            match world.get(beside)? {
                cell if is_unknown(cell) => unknown.push(beside),
                cell => known_mines += usize::from(cell.flag(MARKED) || cell.flag(MINE)),
            }
        }
        let number = usize::from(world.count_neighbours(point, MINE)?);
        if !unknown.is_empty() && [known_mines, known_mines + unknown.len()].contains(&number) {
            return Ok(Some((unknown, number > known_mines)));
        }
    }
    Ok(None)
}

/// The first unknown cell on a line that leads away from the middle of the world.
fn guess(world: &View, mut place: Point, home: Point) -> Result<Point> {
    while !is_unknown(world.get(place)?) {
        place = place.offset(home.x / 6, home.y / 6);
    }
    Ok(place)
}
