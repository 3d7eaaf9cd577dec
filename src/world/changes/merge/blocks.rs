//! Merging the blocks that went and came on the two sides.
//!
//! Blocks that share a cell, or that are one block before and after a move, form a *group*. A group is
//! taken whole or not at all, so no block is lost or doubled by half a change.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::conflict::Conflict;
use super::kinds::MergedKinds;
use super::merger::{LOSER, Merger, WINNER};
use crate::encoding::link::BlockId;
use crate::error::Result;
use crate::world::changes::Changes;
use crate::world::changes::blocks::Placed;
use crate::world::selection::{Part, Selection};

/// A block of the base that one side removed, or a block that it placed.
struct Step<'a> {
    side: usize,
    is_placed: bool,
    block: &'a Placed,
}

impl Merger<'_> {
    pub(super) fn merge_blocks(&mut self, of_the_loser: &Changes) -> Result<()> {
        let (winner, loser) = (self.sides[WINNER], self.sides[LOSER]);
        if of_the_loser.catalogs.is_none() && of_the_loser.blocks.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let of_the_winner =
            self.changes_of(WINNER, &Selection::none().with(Part::Blocks).with(Part::BlockData))?;
        let mut kinds = self.merge_kinds();
        let groups = groups([&of_the_winner, of_the_loser]);
        let taken: Vec<_> =
            groups.into_iter().filter(|group| self.takes(group, &kinds)).flatten().collect();
        let (placed, removed): (Vec<_>, Vec<_>) =
            taken.into_iter().partition(|step| step.is_placed);
        for Step { block, .. } in removed {
            self.tx.remove_block(block.origin())?;
        }

        // With one catalog throughout, no id can change, and the other blocks need not be looked at.
        let has_one_catalog = of_the_winner.catalogs.is_none() && of_the_loser.catalogs.is_none();
        let in_use = if has_one_catalog { Default::default() } else { self.tx.ids_in_use()? };
        let catalog = self
            .catalog_of(&mut kinds, [in_use, placed.iter().map(|step| step.block.id).collect()])?;
        let mut map = std::array::from_fn(|byte| byte as u8);
        for id in in_use.iter() {
            map[usize::from(id.get())] =
                kinds.merged_id(WINNER, winner.catalog(), &catalog, id).get();
        }
        if in_use.iter().any(|id| map[usize::from(id.get())] != id.get()) {
            self.tx.renumber_blocks(&map)?;
        }
        let mut ids = HashMap::<BlockId, BlockId>::new();
        for Step { block, .. } in placed {
            let id = *ids
                .entry(block.id)
                .or_insert_with(|| kinds.merged_id(LOSER, loser.catalog(), &catalog, block.id));
            self.tx.put_block(block.top_left, id, &block.shape, block.data.clone())?;
        }
        let renamer =
            if winner.schema.renames == self.base.schema.renames { loser } else { winner };
        self.tx.change_schema(|schema| {
            (schema.catalog, schema.renames) = (catalog, renamer.schema.renames.clone())
        })
    }

    /// Returns whether a group is the loser's alone and can be taken. If it conflicts, that is noted.
    fn takes(&mut self, group: &[Step<'_>], kinds: &MergedKinds) -> bool {
        let [winners, losers] = [WINNER, LOSER].map(|side| {
            let describe = |&Step { is_placed, block, .. }| {
                let kind = is_placed.then(|| kinds.label(side, block.id).ok_or(block.id));
                (block.top_left, &block.shape, &block.data, kind)
            };
            group.iter().filter(|step| step.side == side).map(describe).collect::<HashSet<_>>()
        });
        if !winners.is_empty() {
            let at = group.iter().map(|step| step.block.origin()).min();
            self.conflicts.extend(
                at.filter(|_| !losers.is_empty() && losers != winners)
                    .map(|at| Conflict::Block { at }),
            );
            return false;
        }
        let mut placed = group.iter().filter(|step| step.is_placed).map(|step| step.block);
        let missing = placed
            .clone()
            .filter_map(|block| kinds.label(LOSER, block.id))
            .find(|(name, _)| !kinds.has(name));
        self.conflicts.extend(missing.map(|(name, _)| Conflict::Kind { name: name.clone() }));
        missing.is_none()
            && placed.all(|block| self.limit.is_none_or(|limit| limit.covers(block.bounds())))
    }
}

fn groups(changes: [&Changes; 2]) -> Vec<Vec<Step<'_>>> {
    let mut steps = Vec::new();
    for (side, changes) in changes.into_iter().enumerate() {
        for (_, pair) in changes.blocks_by_origin() {
            let step =
                |(block, is_placed): (Option<_>, _)| Some(Step { side, is_placed, block: block? });
            steps.extend(pair.into_iter().zip([false, true]).filter_map(step));
        }
    }
    // Each step leads to an earlier one of its group, and the first of a group leads to itself.
    let mut leads: Vec<_> = (0..steps.len()).collect();
    let (mut on_cells, mut alike) = (HashMap::new(), HashMap::<_, Vec<usize>>::new());
    for (at, Step { side, block, .. }) in steps.iter().enumerate() {
        block
            .positions()
            .for_each(|point| unite(&mut leads, *on_cells.entry(point).or_insert(at), at));
        alike.entry((side, block.id, block.shape.cell_count(), &block.data)).or_default().push(at);
    }
    let mut sides_taking = HashMap::<_, usize>::new();
    let keys =
        steps.iter().map(|it| (it.is_placed, it.block.top_left, &it.block.shape, &it.block.data));
    keys.clone().for_each(|key| *sides_taking.entry(key).or_default() += 1);
    let is_shared = Vec::from_iter(keys.map(|key| sides_taking[&key] > 1));
    for alike in alike.into_values() {
        let (placed, removed) = alike.into_iter().partition(|&at| steps[at].is_placed);
        for (from, to) in moves(removed, placed, &is_shared) {
            unite(&mut leads, from, to);
        }
    }
    let mut groups = BTreeMap::<usize, Vec<_>>::new();
    for (at, step) in steps.into_iter().enumerate() {
        groups.entry(first_of(&mut leads, at)).or_default().push(step);
    }
    groups.into_values().collect()
}

/// Pairs the steps by which one side removed blocks with those by which it placed blocks just like them,
/// where they must be taken together. `is_shared` tells which steps the other side took too.
fn moves(
    mut removed: Vec<usize>,
    mut placed: Vec<usize>,
    is_shared: &[bool],
) -> Vec<(usize, usize)> {
    if let (&[from], &[to]) = (&removed[..], &placed[..]) {
        return vec![(from, to)];
    }
    // Nothing tells which block went where, but the counts tell how many of those that both sides
    // removed this side has put somewhere of its own. Only those could be doubled.
    let mut agreed = placed.extract_if(.., |to| is_shared[*to]).count();
    let mut contested =
        placed.len().saturating_sub(removed.iter().filter(|&&from| !is_shared[from]).count());
    let take_one = |count: &mut usize| count.checked_sub(1).map(|rest| *count = rest).is_some();
    removed
        .retain(|&from| !is_shared[from] || (!take_one(&mut agreed) && take_one(&mut contested)));
    removed.into_iter().zip(placed).filter(|&(from, _)| is_shared[from]).collect()
}

fn first_of(leads: &mut [usize], mut at: usize) -> usize {
    while leads[at] != at {
        leads[at] = leads[leads[at]];
        at = leads[at];
    }
    at
}

fn unite(leads: &mut [usize], a: usize, b: usize) {
    let (a, b) = (first_of(leads, a), first_of(leads, b));
    leads[a.max(b)] = a.min(b);
}
