//! Undoing chosen commits.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::entries::Entry;
use super::sheet::Sheets;
use crate::error::{Error, Result};
use crate::memory;
use crate::world::changes::{Skipped, Undo};
use crate::world::edit::Transaction;
use crate::world::selection::{Part, Selection};
use crate::world::view::Snapshot;

/// # History
impl Transaction<'_> {
    /// Undoes what these entries changed of their selection, and returns what it had to leave. They come from
    /// this world's [history](Snapshot::history), which can be filtered in any way.
    ///
    /// It goes newest first, by terrain, flag, wall, value or block. For each of those it stops at the first
    /// change by a commit that was not chosen, or by this transaction, whatever the value is now. Blocks
    /// that no longer fit or that crossed the edge of the selection are left too, and so are changes to the
    /// bounds, flag names, catalog and table of layers.
    pub fn revert(
        &mut self,
        entries: impl IntoIterator<Item = Result<Entry>>,
    ) -> Result<Vec<Skipped>> {
        let mut chosen = Vec::new();
        entries.into_iter().try_for_each(|entry| memory::push(&mut chosen, entry?))?;
        self.revert_all(chosen)
    }

    /// It is apart from `revert` so that it is compiled only once.
    fn revert_all(&mut self, mut chosen: Vec<Entry>) -> Result<Vec<Skipped>> {
        chosen.sort_by_key(|entry| Reverse(entry.commit()));
        chosen.dedup_by(|a, b| a.commit() == b.commit() && a.selection() == b.selection());
        let (mut others, mut undo) =
            (later_commits(&self.world.current, &chosen)?, Undo::default());
        undo.hold(&self.changes()?)?;
        // Comparing all that another commit changed could cost far more than the revert itself.
        let area = |entry: &Entry| entry.selection().area;
        let areas = chosen.iter().map(area).reduce(|a, b| Some(a?.union(b?))).flatten();
        let around =
            areas.map_or(Selection::all(), |area| Selection::area(area).with(Part::Metadata));
        let planes = match self.world.current.whole_history()? {
            Some(filed) => filed.planes(Sheets::of(&self.world.current))?,
            None => Vec::new(),
        };
        let blocks = Selection::none().with(Part::Blocks).with(Part::BlockData);
        self.atomically(|tx| {
            for entry in &chosen {
                for other in others.split_off(&entry.commit()).values() {
                    undo.hold(&other.changes_after(entry, &around)?)?;
                }
                // A layer that has been left out of history since may have been changed by anyone.
                let unknown = planes.iter().filter(|plane| plane.known_from > entry.commit());
                unknown.for_each(|plane| undo.hold_plane(plane.spec.id));
                let changes = entry.changes()?;
                if let Some(area) = area(entry).filter(|_| changes.has_blocks()) {
                    undo.hold_blocks_beyond(area, &entry.changes_within(&blocks)?);
                }
                undo.undo(tx, entry.commit(), &changes)?;
            }
            Ok(undo.skipped)
        })
    }
}

/// Returns the entries that were not chosen, and may have changed again what one that was chosen changed.
fn later_commits(now: &Snapshot, chosen: &[Entry]) -> Result<BTreeMap<u64, Entry>> {
    let (oldest, mut parts) = (now.oldest_commit()?, HashMap::new());
    for entry in chosen {
        let commit = entry.commit();
        if shared_commit(now, entry.source()) < commit.max(oldest) {
            let cause = format!("commit {commit} is not among those that this world keeps");
            return Err(Error::invalid("entry", cause));
        }
        parts.extend(entry.changes()?.parts().map(|part| (part, entry)));
    }
    let commits: HashSet<_> = chosen.iter().map(Entry::commit).collect();
    let mut others = BTreeMap::new();
    for (part, first) in parts {
        // Commits may have expired since the entry was listed, but the snapshot that listed it has them.
        let expired = (first.commit() < oldest).then(|| first.source().history(&part));
        let expired = expired.transpose()?.map(|history| history.until(oldest));
        let histories = [now.history(&part)?].into_iter().chain(expired);
        for entry in histories.flat_map(|history| history.since(first.commit())) {
            let entry = entry?;
            if !commits.contains(&entry.commit()) {
                others.insert(entry.commit(), entry);
            }
        }
    }
    Ok(others)
}

/// Returns the last commit that both histories have. A past snapshot that lacks a layer passes for another
/// commit than it is, but it has that commit's entry.
fn shared_commit(now: &Snapshot, source: &Snapshot) -> u64 {
    let is_past = source.commit <= now.commit
        && !source.left_out().is_empty()
        && *source.lineage == now.lineage.until(source.commit, false);
    if is_past { source.commit } else { now.common_commit(source) }
}
