//! Making one id mean one layer or object in all three versions.
//!
//! Tiled takes each id from a counter in the map, so two people who each add an object get one id. A merge
//! gives one of those objects another. In a later merge, such as the next step of a rebase, that object
//! then has one id in the base and another on a side, and must be known by what it is like.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::things::{Kind, NewIds, Thing, Things};
use crate::formats::common::merging::{
    BASE, FileConflict, Merging, OURS, THEIRS, other_side, side_name,
};

/// A thing that has been edited as well as renumbered is sought among this many of the highest ids, since a
/// merge gives out those.
const MOST_COMPARED: usize = 256;

/// Returns the new ids for each version, by which a thing that one side has renumbered gets that id in all.
pub(super) fn follow(kind: Kind, things: &[Things<'_>; 3], merging: &mut Merging) -> [NewIds; 3] {
    let found = [BASE, OURS, THEIRS].map(|side| match side {
        BASE => NewIds::new(),
        _ => renumbered_on(side, things),
    });
    let (mut new_ids, mut free_id) = (<[NewIds; 3]>::default(), Things::free_ids(things));
    let mut taken = BTreeSet::new();
    for side in [OURS, THEIRS] {
        for (&old, &new) in
            found[side].iter().filter(|(old, _)| side == OURS || !found[OURS].contains_key(old))
        {
            if is_wanted_by(other_side(side), old, things) {
                report(kind, side, [old, new], things, merging);
            }
            let common = if taken.insert(new) { new } else { free_id() };
            for version in [BASE, OURS, THEIRS] {
                new_ids[version].insert(found[version].get(&old).copied().unwrap_or(old), common);
            }
        }
    }
    for (ids, things) in new_ids.iter_mut().zip(things) {
        let is_in_the_way = |id: &&i64| things.by_id.contains_key(id) && !ids.contains_key(id);
        let in_the_way: Vec<_> = taken.iter().filter(is_in_the_way).copied().collect();
        ids.extend(in_the_way.into_iter().map(|id| (id, free_id())));
        ids.retain(|old, new| old != new);
    }
    new_ids
}

/// Returns the id on this side of each thing of the base that has another there.
fn renumbered_on(side: usize, things: &[Things<'_>; 3]) -> NewIds {
    let (base, own) = (&things[BASE].by_id, &things[side].by_id);
    let candidates: Vec<_> = own.iter().filter(|&(&id, _)| differs_on(side, id, things)).collect();
    let by_traits: HashMap<_, _> =
        candidates.iter().map(|&(&id, thing)| (&thing.traits, id)).collect();
    let most_alike = |id: i64| {
        let likeness = |other: &Thing<'_>| {
            other.traits.iter().filter(|one| base[&id].traits.contains(one)).count()
        };
        let highest = candidates.iter().rev().take(MOST_COMPARED);
        let (most, &new) = highest.map(|&(new, thing)| (likeness(thing), new)).max()?;
        (most > likeness(own.get(&id)?)).then_some(new)
    };

    // Where the other side has left a thing alone, it does not matter what this side has made of it.
    let is_sought =
        |&id: &i64| differs_on(side, id, things) && is_wanted_by(other_side(side), id, things);
    let (mut found, mut taken) = (NewIds::new(), BTreeSet::new());
    for first in base.keys().copied().filter(is_sought) {
        // A thing can have the id of another thing of the base only if that has a new one too.
        let (mut chain, mut old) = (NewIds::new(), first);
        while let Some(new) = by_traits.get(&base[&old].traits).copied().or_else(|| most_alike(old))
            && !found.contains_key(&old)
            && taken.insert(new)
        {
            chain.insert(old, new);
            if new == first || !base.contains_key(&new) || found.contains_key(&new) {
                found.append(&mut chain);
                break;
            }
            old = new;
        }
    }
    found
}

/// Whether a side has added, removed or edited the thing with this id.
fn differs_on(side: usize, id: i64, things: &[Things<'_>; 3]) -> bool {
    let traits = |version: usize| things[version].by_id.get(&id).map(|thing| &thing.traits);
    traits(side) != traits(BASE)
}

/// Whether a side has changed a thing of the base, or has a new reference to it.
fn is_wanted_by(side: usize, id: i64, things: &[Things<'_>; 3]) -> bool {
    differs_on(side, id, things)
        || things[side].references.get(&id) > things[BASE].references.get(&id)
}

/// A thing that is just as it was is surely the same. Otherwise a person must look.
fn report(
    kind: Kind,
    side: usize,
    [old, new]: [i64; 2],
    things: &[Things<'_>; 3],
    merging: &mut Merging,
) {
    let is_same = things[BASE].by_id[&old].traits == things[side].by_id[&new].traits;
    let (kind, other, side) = (kind.name(), side_name(other_side(side)), side_name(side));
    if is_same {
        merging.notes.push(format!(
            "{kind} {old} of {other} is {kind} {new} in {side}, and now has that id"
        ));
    } else {
        merging.conflicts.push(FileConflict::new(format!(
            "{kind} {old} of {other} is more like {kind} {new} in {side} than {kind} {old} there, \
             so it is taken to be {new}"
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
        let is_alike = ours.traits == theirs.traits;
        let is_one = ours.layer.text("name") == theirs.layer.text("name")
            && if kind == Kind::Layer { layer_type(ours) == layer_type(theirs) } else { is_alike };
        if !is_one {
            let new = *moved.entry(id).or_insert(free_id());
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

fn layer_type<'a>(layer: &Thing<'a>) -> &'a str {
    if layer.node.tag == "layers" { layer.node.text("type") } else { &layer.node.tag }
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
                "both sides added an object {id}, and a member of a class in {} may refer to it",
                side_name(side)
            )));
        }
    }
}
