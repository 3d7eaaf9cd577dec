//! Running a script on a grid file.

use std::io::{self, BufRead};

use super::edit::Edit;
use super::lines::{Commit, Script};
use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect};
use crate::store::{GridFile, Transaction};

const MAX_LINE: usize = 8192;

/// Runs a script on a grid as it arrives. The end of input commits what is pending.
///
/// Once each commit is durable, `committed` is told how many there have been. A bad line is an
/// [`Error::Script`], and leaves the file at its last commit.
///
/// ```
/// use bytegrid::{FileOptions, GridFile, Terrain, script};
///
/// # let dir = tempfile::tempdir()?;
/// # let path = dir.path().join("world.bgrid");
/// // SAFETY: only bytegrid writes to this file while it is open.
/// let mut file = unsafe { GridFile::create(&path, (16, 16), &FileOptions::new())? };
/// script::run(&mut file, "terrain 0,0,8x8 water\nwall 3,4 left on\n".as_bytes(), |_| Ok(()))?;
/// assert_eq!(file.count(file.bounds(), Terrain::Water)?, 64);
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub fn run(
    file: &mut GridFile,
    input: impl BufRead,
    committed: impl FnMut(u64) -> io::Result<()>,
) -> Result<()> {
    let transact = |script: &mut Script<_>| {
        let mut tx = file.begin()?;
        if script.edits(|words| edit(&mut tx, words))? == Commit::Deferred {
            return Err(script.error(needs_a_world("commit deferred")));
        }
        tx.commit().map(|_| Some(Commit::Durable))
    };
    Script::new(input, MAX_LINE).run(transact, committed)
}

fn edit(tx: &mut Transaction<'_>, words: &[&str]) -> Result<()> {
    match Edit::<Pos, Rect>::parse(words)? {
        Some(Edit::Terrain(pos, terrain)) => tx.set_terrain(pos, terrain),
        Some(Edit::Fill(rect, terrain)) => tx.fill(rect, terrain),
        Some(Edit::Wall(pos, side, on)) => tx.set_wall(pos, side, on),
        Some(Edit::Flags(pos, flags)) => tx.set_flags(pos, flags),
        Some(Edit::Place(pos, id, shape)) => tx.place_block(pos, id, &shape).map(drop),
        Some(Edit::Remove(pos)) => tx
            .remove_block(pos)?
            .map(drop)
            .ok_or_else(|| Error::invalid("removal", format!("there is no block at cell {pos}"))),
        None => Err(needs_a_world(words[0])),
    }
}

fn needs_a_world(command: &str) -> Error {
    Error::invalid(
        "command",
        format!("`{command}` needs a world, and this is a grid: import it into one"),
    )
}
