//! The rules: mines are laid a chunk at a time, just ahead of the players.

use bytegrid::mines::{self, MARKED, Placement, REVEALED};
use bytegrid::world::{Layer, Transaction, View};
use bytegrid::{Area, Error, Point, Pos, Rect, Result, Scope};

/// A chunk is one of the world's tiles.
const CHUNK: u32 = 64;
/// At 15%, every cascade comes to an end.
const MINES_IN_A_CHUNK: u64 = 614;

pub struct Move {
    pub player: u8,
    pub cell: Point,
    /// Otherwise the cell is revealed.
    pub is_mark: bool,
}

/// Makes the moves of one tick. Some were chosen on an older snapshot, and may do nothing now.
pub fn play(tx: &mut Transaction<'_>, moves: impl Iterator<Item = Move>) -> Result<()> {
    let laid = match tx.layer("laid") {
        Err(Error::NoSuchLayer { .. }) => tx.add_layer("laid", false)?,
        found => found?,
    };
    for Move { player, cell, is_mark } in moves {
        if !is_mark {
            reveal(tx, laid, cell)?;
        } else if !tx.get(cell)?.flag(REVEALED) {
            tx.set_flag(cell, MARKED, true)?;
        }
        // A player's place commits with the move, so a restart finds the two in step.
        tx.set_metadata(&format!("player {player}"), cell.to_string())?;
    }
    Ok(())
}

/// Where a player last moved, if it has.
pub fn place_of(world: &View, player: u8) -> Result<Option<Point>> {
    let stored = world.metadata(&format!("player {player}"))?;
    stored.map(|text| String::from_utf8_lossy(&text).parse()).transpose()
}

/// Follows a cascade from chunk to chunk. Each part runs on a window: an ordinary grid that holds
/// the chunk, and the ring of cells round it whose mines it counts.
fn reveal(tx: &mut Transaction<'_>, laid: Layer<bool>, cell: Point) -> Result<()> {
    let mut pending = vec![cell];
    while let Some(cell) = pending.pop() {
        if tx.get(cell)?.flag(REVEALED) {
            continue;
        }
        let area = chunk_of(cell).grown(1);
        for step in Area::new((-1, -1), (3, 3)).positions() {
            lay(tx, laid, chunk_of(cell.offset(step.x * CHUNK as i32, step.y * CHUNK as i32)))?;
        }
        let mut window = tx.window(area)?;
        let start = Pos::new(cell.x.abs_diff(area.x), cell.y.abs_diff(area.y));
        let scope = Scope::ALL.within(Rect::new((1, 1), (CHUNK, CHUNK)));
        let frontier = mines::reveal_from(&mut window, [start], scope)?.frontier;
        tx.put_window(area.top_left(), &window)?;
        pending
            .extend(frontier.iter().map(|pos| area.top_left().offset(pos.x as i32, pos.y as i32)));
    }
    Ok(())
}

/// The seed is the chunk's place, so the field is the same whoever comes to it first.
fn lay(tx: &mut Transaction<'_>, laid: Layer<bool>, chunk: Area) -> Result<()> {
    if tx.value(chunk.top_left(), laid)? {
        return Ok(());
    }
    let seed = u64::from(chunk.x.cast_unsigned()) << 32 | u64::from(chunk.y.cast_unsigned());
    let mut window = tx.window(chunk)?;
    mines::place(&mut window, chunk.size().into(), Placement::new(MINES_IN_A_CHUNK, seed))?;
    tx.put_window(chunk.top_left(), &window)?;
    tx.fill_value(chunk, laid, true)
}

fn chunk_of(cell: Point) -> Area {
    let start = |coordinate: i32| coordinate - coordinate.rem_euclid(CHUNK as i32);
    Area::new((start(cell.x), start(cell.y)), (CHUNK, CHUNK))
}
