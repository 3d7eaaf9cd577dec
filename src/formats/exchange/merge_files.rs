//! Merging into a file, as a merge driver of git does.

use std::path::Path;

use super::files::Opened;
use super::merge::merge;
use crate::encoding::notation::quoted;
use crate::error::{Error, Result};
use crate::formats::common::merging::{BASE, FileConflict, OURS, THEIRS, other_side, side_name};
use crate::formats::common::source::Source;
use crate::store::write_atomically;
use crate::world::{self, Changes, Prefer, Snapshot, World};

/// What [`merge_files`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergeReport {
    /// What the two sides changed in different ways.
    pub conflicts: Vec<FileConflict>,
    /// What the user should know, such as that an object has a new id. Each is safe to print.
    pub notes: Vec<String>,
}

/// Merges into the file `ours` what `theirs` has changed since `base`. An empty `base` stands for none.
///
/// `ours` is a Tiled map or a table, which [`merge`] merges with two more of its format. Or it is a world,
/// which gets one commit, and the others may be any files that [`open`](super::files::open) reads.
///
/// If there are conflicts and no side is preferred, nothing is changed. That is not an error.
pub fn merge_files(
    base: impl AsRef<Path>,
    ours: impl AsRef<Path>,
    theirs: impl AsRef<Path>,
    prefer: Option<Prefer>,
) -> Result<MergeReport> {
    let (base, ours, theirs) = (base.as_ref(), ours.as_ref(), theirs.as_ref());
    if crate::is_world_file(ours)? {
        return merge_into_world([base, ours, theirs], prefer);
    }
    let source = Source::file(ours)?;
    let merged = merge(
        &Source::file(base)?,
        &source,
        &Source::file(theirs)?,
        prefer.unwrap_or(Prefer::Ours),
    )?;
    if !merged.conflicts.is_empty() && prefer.is_none() {
        return Ok(MergeReport { conflicts: merged.conflicts, notes: Vec::new() });
    }
    if merged.bytes != *source.whole()? {
        drop(source);
        write_atomically(ours, true, |out| Ok(out.write_all(&merged.bytes)?))?;
    }
    Ok(MergeReport { conflicts: merged.conflicts, notes: merged.notes })
}

fn merge_into_world(paths: [&Path; 3], prefer: Option<Prefer>) -> Result<MergeReport> {
    let mut file = World::open(paths[OURS])?;
    let ours = file.snapshot();
    let base = match paths[BASE].metadata() {
        Ok(base) if base.len() == 0 => World::new().snapshot(),
        _ => Opened::new(paths[BASE])?.like(&ours)?,
    };
    let theirs = Opened::new(paths[THEIRS])?.like(&ours)?;

    let (conflicts, changes) = match change_of_meaning([&base, &ours, &theirs])? {
        Some(conflict) => {
            let changes = prefer
                .filter(|&side| side == Prefer::Theirs)
                .map(|_| Changes::between(&ours, &theirs));
            (vec![conflict.total()], changes)
        }
        None => {
            let merged = world::merge(&base, &ours, &theirs)?;
            let conflicts = merged.conflicts().iter().map(|conflict| {
                FileConflict::new(conflict.to_string()).at(conflict.layer(), conflict.area())
            });
            let is_settled = prefer.is_some() || merged.conflicts().is_empty();
            (conflicts.collect(), is_settled.then(|| merged.changes(prefer)))
        }
    };
    if let Some(changes) = changes.transpose()?.filter(|changes| !changes.is_empty()) {
        // The changes are in memory already, so a budget would protect nothing.
        file.set_transaction_budget(usize::MAX);
        let mut tx = file.begin()?;
        tx.apply(&changes)?;
        tx.commit()?;
    }
    let notes = match file.close() {
        Err(error @ Error::NotCompacted { .. }) => vec![error.to_string()],
        closed => closed.map(|()| Vec::new())?,
    };
    Ok(MergeReport { conflicts, notes })
}

/// Finds values that one side wrote, and that the other side's tileset or palette would give another meaning.
fn change_of_meaning(worlds: [&Snapshot; 3]) -> Result<Option<FileConflict>> {
    let records =
        [worlds[BASE].provenances()?, worlds[OURS].provenances()?, worlds[THEIRS].provenances()?];
    for side in [OURS, THEIRS] {
        let other = other_side(side);
        let is_kept = |name: &str| {
            Ok::<_, Error>(worlds[other].metadata(name)? == worlds[BASE].metadata(name)?)
        };
        if records[other] == records[BASE] && is_kept("tiled")? {
            continue;
        }
        let changes = Changes::between(worlds[BASE], worlds[side])?;
        for layer in
            changes.layers().iter().filter(|layer| layer.after().is_some() && layer.count() > 0)
        {
            let [old, own, others] =
                [BASE, side, other].map(|side| records[side].get(layer.name()));
            if let Some(what) = own
                .zip(others)
                .filter(|_| others != old)
                .and_then(|(own, others)| own.conflict_with(others))
            {
                let (name, side, other) = (quoted(layer.name()), side_name(side), side_name(other));
                let text = format!(
                    "layer {name} was edited in {side}, and has another {} in {other}",
                    what.escape_debug()
                );
                return Ok(Some(FileConflict::new(text).at(Some(layer.name()), None)));
            }
        }
        #[cfg(feature = "tiled")]
        if let Some(conflict) = crate::formats::tiled::mixed_tilesets(worlds, side, &changes)? {
            return Ok(Some(conflict));
        }
    }
    Ok(None)
}
