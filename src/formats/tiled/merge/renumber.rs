//! Making one id mean one layer or object in all three versions.
//!
//! Tiled takes each id from a counter in the map, so two people who each add an object get one id. A merge
//! gives one of those objects another. In a later merge, such as the next step of a rebase, that object
//! then has one id in the base and another on a side, and is known by what it is like (`lookalikes`).

use std::collections::{BTreeMap, BTreeSet};

use super::lookalikes::{Lookalike, is_wanted_by, lookalikes};
use super::things::{Kind, NewIds, Things};
use crate::formats::common::merging::{
    BASE, FileConflict, Merging, OURS, THEIRS, other_side, side_name,
};

/// Returns the new ids for each version, by which a thing that one side has renumbered gets that id in all.
pub(super) fn follow(kind: Kind, things: &[Things<'_>; 3], merging: &mut Merging) -> [NewIds; 3] {
    let mut found = <[NewIds; 3]>::default();
    for side in [OURS, THEIRS] {
        for (old, lookalike) in lookalikes(side, things) {
            if is_wanted_by(other_side(side), old, things) {
                report(kind, side, old, lookalike, merging);
            }
            found[side].extend(lookalike.is_likelier.then_some((old, lookalike.id)));
        }
    }

    let (mut new_ids, mut free_id) = (<[NewIds; 3]>::default(), Things::free_ids(things));
    let give = |new_ids: &mut [NewIds; 3], old: i64, common: i64| {
        for (ids, found) in new_ids.iter_mut().zip(&found) {
            ids.entry(found.get(&old).copied().unwrap_or(old)).or_insert(common);
        }
    };
    // Where both sides have renumbered a thing, ours comes last, and so its id is the one that stays.
    let renumbered: NewIds =
        found[THEIRS].iter().chain(&found[OURS]).map(|(&a, &b)| (a, b)).collect();
    let mut taken = BTreeSet::new();
    for (&old, &new) in &renumbered {
        give(&mut new_ids, old, if taken.insert(new) { new } else { free_id() });
    }
    // Any other thing that has one of those ids must make room.
    for id in taken {
        if things[BASE].by_id.contains_key(&id) && !renumbered.contains_key(&id) {
            give(&mut new_ids, id, free_id());
        }
        for side in [OURS, THEIRS].into_iter().filter(|&side| things[side].by_id.contains_key(&id))
        {
            new_ids[side].entry(id).or_insert_with(&mut free_id);
        }
    }
    new_ids.iter_mut().for_each(|ids| ids.retain(|old, new| old != new));
    new_ids
}

fn report(kind: Kind, side: usize, old: i64, lookalike: Lookalike, merging: &mut Merging) {
    let (kind, other, side) = (kind.name(), side_name(other_side(side)), side_name(side));
    let new = lookalike.id;
    if lookalike.is_certain {
        let text =
            format!("{kind} {old} of {other} is {kind} {new} in {side}, and now has that id");
        merging.notes.push(text);
    } else {
        merging.conflicts.push(FileConflict::new(format!(
            "{kind} {old} of {other} may be {old} in {side}, or {new} if a merge has renumbered it; \
             with a side preferred, it is taken to be {}",
            if lookalike.is_likelier { new } else { old }
        )));
    }
}

/// Returns the new ids for each version, by which the things that theirs added get ids that ours has not
/// given to others.
pub(super) fn separate(kind: Kind, things: &[Things<'_>; 3], merging: &mut Merging) -> [NewIds; 3] {
    let (mut moved, mut free_id, name) = (BTreeMap::new(), Things::free_ids(things), kind.name());
    let added = things[THEIRS].by_id.iter().filter(|(id, _)| !things[BASE].by_id.contains_key(id));
    for (&id, theirs) in added {
        let Some(ours) = things[OURS].by_id.get(&id) else { continue };
        let is_alike = ours.text == theirs.text;
        let is_one = ours.layer.text("name") == theirs.layer.text("name")
            && if kind == Kind::Layer { ours.identity == theirs.identity } else { is_alike };
        if !is_one {
            let new = free_id();
            moved.insert(id, new);
            merging.notes.push(format!(
                "both sides added a new {name} with the id {id}, so that of theirs is now {new}"
            ));
        } else if !is_alike {
            merging.notes.push(format!(
                "both sides added a new layer with the id {id} and one name, so it has the edits of both"
            ));
        }
    }
    [NewIds::new(), NewIds::new(), moved]
}

/// Lists a conflict for each object that gets a new id, if a reference to it may have been missed.
pub(super) fn check_classes(
    things: &[Things<'_>; 3],
    new_ids: &[NewIds; 3],
    merging: &mut Merging,
) {
    for side in [OURS, THEIRS].into_iter().filter(|&side| !new_ids[side].is_empty()) {
        let [old, new] = [BASE, side].map(|version| things[version].members_of_classes());
        for id in new_ids[side].keys().filter(|id| new.get(id) > old.get(id)) {
            merging.conflicts.push(FileConflict::new(format!(
                "object {id} of {} needs another id, and a member of a class may refer to it",
                side_name(side)
            )));
        }
    }
}
