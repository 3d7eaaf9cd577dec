//! Bringing together what two sides have changed since a common base.
//!
//! One side *wins* the conflicts. The merge starts from a fork of that side, and takes each change of
//! the *losing* side that does not conflict. Whatever is not a conflict is decided without regard to
//! which side is which.

mod blocks;
mod conflict;
mod kinds;
mod layers;
mod merger;

pub use self::conflict::Conflict;
use self::merger::Merger;
use super::Changes;
use super::make::{Differ, Matching};
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::world::selection::Selection;
use crate::world::view::Snapshot;

/// Merges what `ours` and `theirs` have each changed since `base`.
///
/// The three may be snapshots of one world, or worlds that were imported apart: layers and kinds are
/// matched by name. The same change on both sides is no conflict. Within a cell, the terrain, each flag and
/// each wall are merged separately. A block is one thing with its data, and moving it is one change.
///
/// ```
/// use bytegrid::world::{Prefer, merge};
/// use bytegrid::{Side, Terrain, World};
///
/// let mut ours = World::new();
/// let (base, mut theirs) = (ours.snapshot(), ours.fork());
/// let mut tx = ours.begin()?;
/// tx.set_terrain((3, 4), Terrain::Lava)?;
/// tx.commit()?;
/// let mut tx = theirs.begin()?;
/// tx.set_wall((3, 4), Side::Right, true)?;
/// tx.commit()?;
///
/// let merged = merge(&base, &ours, &theirs)?;
/// assert!(merged.conflicts().is_empty());
/// let mut tx = ours.begin()?;
/// tx.apply(&merged.changes(Prefer::Ours)?)?;
/// assert!(tx.wall((3, 4), Side::Right)? && tx.get((3, 4))?.terrain() == Terrain::Lava);
/// # Ok::<(), bytegrid::Error>(())
/// ```
///
/// # Errors
///
/// Conflicts are not errors. It is one if the two sides together pass a limit, such as the 127 block ids.
pub fn merge(base: &Snapshot, ours: &Snapshot, theirs: &Snapshot) -> Result<Merge> {
    let (merged, conflicts) = combine(base, ours, theirs)?;
    Ok(Merge { base: base.clone(), ours: ours.clone(), theirs: theirs.clone(), merged, conflicts })
}

/// The outcome of a [`merge`]: its conflicts, and the changes to apply.
#[derive(Clone, Debug)]
pub struct Merge {
    base: Snapshot,
    ours: Snapshot,
    theirs: Snapshot,
    /// The result if our side wins.
    merged: Snapshot,
    conflicts: Vec<Conflict>,
}

/// The side for which the conflicts of a [`Merge`] are settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefer {
    /// The side to which the changes will be applied.
    Ours,
    /// The other side.
    Theirs,
}

impl Merge {
    /// All that the two sides changed in different ways.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The changes that turn our side into the merged world, with each conflict settled for the side that is
    /// preferred.
    ///
    /// # Errors
    ///
    /// [`Error::MergeConflict`] if there are conflicts, and `prefer` is `None`.
    pub fn changes(&self, prefer: impl Into<Option<Prefer>>) -> Result<Changes> {
        let merged = match (self.conflicts.first(), prefer.into()) {
            (Some(first), None) => return Err(Error::MergeConflict { place: first.to_string() }),
            (Some(_), Some(Prefer::Theirs)) => &combine(&self.base, &self.theirs, &self.ours)?.0,
            _ => &self.merged,
        };
        Differ::new([&self.ours, merged], &Selection::all(), Matching::ByName).changes()
    }
}

fn combine(
    base: &Snapshot,
    winner: &Snapshot,
    loser: &Snapshot,
) -> Result<(Snapshot, Vec<Conflict>)> {
    let attempt = |limit: Option<Area>| {
        let mut world = winner.fork();
        world.set_transaction_budget(usize::MAX);
        let conflicts = Merger::run(world.begin()?, base, [winner, loser], limit)?;
        Ok((world.snapshot(), conflicts))
    };
    match attempt(None) {
        // One side has written where the other's new bounds do not reach.
        Err(Error::OutOfArea { .. }) => attempt(Some(winner.writable())),
        outcome => outcome,
    }
}
