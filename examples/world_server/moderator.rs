//! A vandal, and the moderator who finds its edits in the history and takes them back.

use bytegrid::world::{Part, Selection, Transaction};
use bytegrid::{Point, Result, Snapshot};

use crate::game::Move;

/// The player who marks cells without looking.
pub const VANDAL: u8 = 8;

pub fn author(player: u8) -> String {
    format!("player {player}")
}

/// A mark somewhere near the middle of the world.
pub fn vandalise(tick: u64) -> Move {
    let cell = Point::new((tick * 7 % 47) as i32 - 24, (tick * 5 % 23) as i32 - 12);
    Move { player: VANDAL, cell, is_mark: true }
}

/// Takes back what the vandal has done to the cells since the commit `since`. Everyone else's moves
/// stay, even those on the same cells.
pub fn moderate(tx: &mut Transaction<'_>, now: &Snapshot, since: u64) -> Result<()> {
    let cells = Selection::none().with(Part::Cells);
    let entries: Vec<_> = now.history(&cells)?.by(&author(VANDAL)).since(since).collect();
    let note = format!("took back {} moves by {}", entries.len(), author(VANDAL));
    let skipped = tx.revert(entries)?;
    eprintln!("the moderator {note}, and skipped {}", skipped.len());
    tx.set_author("moderator")?;
    tx.set_note(&note)
}
