//! Finding the layers or objects of the base that a side seems to have under other ids.
//!
//! The map does not record that a merge has renumbered a thing. If the old id now has something of another
//! name or type, and the thing is unchanged under a new id, there is no other explanation. But someone may
//! also have moved a coin and added another, and that can look the same. A person must then decide.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::things::{Thing, Things};
use crate::formats::common::merging::{BASE, other_side};

/// A thing that has no exact copy is compared with this many others of its name and type.
const MOST_COMPARED: usize = 256;

/// What a side has, under another id, that may be a thing of the base.
#[derive(Clone, Copy)]
pub(super) struct Lookalike {
    pub(super) id: i64,
    /// Whether it is a better guess than what has the old id.
    pub(super) is_likelier: bool,
    pub(super) is_certain: bool,
}

/// Returns the lookalikes on this side, by their ids in the base.
pub(super) fn lookalikes(side: usize, things: &[Things<'_>; 3]) -> BTreeMap<i64, Lookalike> {
    let [base, own, others] = [BASE, side, other_side(side)].map(|version| &things[version].by_id);
    // The candidates are new, or have taken the id of something that is plainly another thing.
    let (mut copies, mut namesakes) =
        (HashMap::<_, Vec<i64>>::new(), HashMap::<_, BTreeSet<i64>>::new());
    for (&id, thing) in own.iter().rev() {
        if base.get(&id).is_none_or(|old| old.identity != thing.identity) {
            copies.entry((&thing.traits, thing.layer.text("name"))).or_default().push(id);
            namesakes.entry(thing.identity).or_default().insert(id);
        }
    }

    let (mut found, mut edited) = (BTreeMap::new(), Vec::new());
    for (&old, thing) in base.iter().filter(|&(&id, _)| differs_on(side, id, things)) {
        let has_namesake = own.get(&old).is_some_and(|now| now.identity == thing.identity);
        // A merge gives out new ids in order, so copies that are all alike are matched in order.
        let copy = copies.get_mut(&(&thing.traits, thing.layer.text("name"))).and_then(Vec::pop);
        match copy {
            // Both sides have the copy beside the original, so it was made by a person.
            Some(id)
                if has_namesake
                    && !differs_on(other_side(side), old, things)
                    && others.get(&id).is_some_and(|other| other.traits == thing.traits) => {}
            Some(id) => {
                namesakes.entry(thing.identity).or_default().remove(&id);
                found.insert(old, Lookalike { id, is_likelier: true, is_certain: !has_namesake });
            }
            None => edited.extend(own.get(&old).map(|now| (old, thing, now))),
        }
    }
    for (old, thing, now) in edited {
        let Some(candidates) = namesakes.get_mut(&thing.identity) else { continue };
        let rank = |&id: &i64| (likeness(thing, &own[&id]), Reverse(id));
        let Some((most, Reverse(id))) = candidates.iter().take(MOST_COMPARED).map(rank).max()
        else {
            continue;
        };
        let is_namesake = now.identity == thing.identity;
        let is_likelier = !is_namesake && most > likeness(thing, now);
        if is_likelier || is_namesake && most >= likeness(thing, now) {
            found.insert(old, Lookalike { id, is_likelier, is_certain: false });
        }
        if is_likelier {
            candidates.remove(&id);
        }
    }
    found
}

fn likeness(one: &Thing<'_>, other: &Thing<'_>) -> usize {
    one.traits.iter().filter(|it| other.traits.contains(it)).count()
}

/// Whether a side has removed or edited the thing that has this id in the base.
fn differs_on(side: usize, id: i64, things: &[Things<'_>; 3]) -> bool {
    let traits = |version: usize| things[version].by_id.get(&id).map(|thing| &thing.traits);
    traits(side) != traits(BASE)
}

/// Whether it matters to a side what has become of a thing of the base: it has changed the thing, moved it to
/// another layer, or changed the references to it.
pub(super) fn is_wanted_by(side: usize, id: i64, things: &[Things<'_>; 3]) -> bool {
    let state = |version: usize| {
        let thing = things[version].by_id.get(&id)?;
        Some((thing.text, thing.layer.number("id"), things[version].references.get(&id)))
    };
    state(side) != state(BASE)
}
