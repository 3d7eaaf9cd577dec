//! Which parts the merged map has, what each is inside, and in what order they come.

use std::collections::{BTreeMap, BTreeSet};

use super::parts::Key;
use super::version::Version;
use crate::formats::common::merging::{
    BASE, FileConflict, Merging, OURS, Stop, THEIRS, other_side, side_name,
};
use crate::formats::tiled::text::MAX_DEPTH;

/// The parent of each part that the merged map has, but for the map itself.
pub(super) struct Tree<'a> {
    versions: &'a [Version<'a>; 3],
    parents: BTreeMap<&'a Key, &'a Key>,
}

impl<'a> Tree<'a> {
    pub(super) fn new(versions: &'a [Version<'a>; 3], merging: &mut Merging) -> Result<Self, Stop> {
        let kept = kept_parts(versions, merging);
        let mut parents = BTreeMap::new();
        for &key in kept.iter().filter(|&&key| *key != Key::Map) {
            let [base, ours, theirs] = versions
                .each_ref()
                .map(|version| version.part(key).and_then(|part| part.parent.as_ref()));
            let homes = [base, ours.or(theirs), theirs.or(ours)];
            let side = merging.choose(homes, || {
                conflict(&versions[OURS], key, "was moved to two different places")
            });
            // A conflict has been listed for a parent that is gone, and what was new in it goes with it.
            let home = [homes[side], homes[other_side(side)]]
                .into_iter()
                .flatten()
                .find(|home| kept.contains(home));
            parents.extend(home.map(|home| (key, home)));
        }
        let ancestors = |key| std::iter::successors(Some(key), |key| parents.get(key).copied());
        if parents.keys().any(|&key| ancestors(key).nth(MAX_DEPTH).is_some()) {
            return Err(Stop::because("the sides moved groups of layers into each other"));
        }
        Ok(Self { versions, parents })
    }

    /// The parts inside a part. Those that one side added stay after the part that they followed there.
    pub(super) fn children(&self, key: &Key, merging: &mut Merging) -> Vec<&'a Key> {
        let lists = self.versions.each_ref().map(|version| {
            let children = version.part(key).into_iter().flat_map(|part| &part.children);
            children.filter(|child| self.parents.get(child) == Some(&key)).collect::<Vec<_>>()
        });
        let sets = lists.each_ref().map(|list| list.iter().copied().collect::<BTreeSet<_>>());
        let orders = lists.each_ref().map(|list| {
            list.iter()
                .filter(|child| sets.iter().all(|set| set.contains(*child)))
                .collect::<Vec<_>>()
        });
        let host = merging.choose(orders, || {
            conflict(&self.versions[OURS], key, "has its layers or objects in two different orders")
        });
        let guest = other_side(host);

        let (mut added, mut last) = (BTreeMap::<_, Vec<_>>::new(), None);
        for &child in &lists[guest] {
            match sets[host].contains(child) {
                true => last = Some(child),
                false => added.entry(last).or_default().push(child),
            }
        }
        let (mut children, mut waiting) = (Vec::new(), added.remove(&None).unwrap_or_default());
        for &child in &lists[host] {
            if sets[guest].contains(child) {
                children.append(&mut waiting);
                waiting = added.remove(&Some(child)).unwrap_or_default();
            }
            children.push(child);
        }
        children.append(&mut waiting);
        children
    }
}

/// The parts that no side has removed, and those whose removal lost a conflict with an edit.
///
/// Every chunk of either side is among them, since only its merged tiles tell whether it is needed.
fn kept_parts<'a>(versions: &'a [Version<'a>; 3], merging: &mut Merging) -> BTreeSet<&'a Key> {
    let (mut kept, mut restored) = (BTreeSet::new(), BTreeSet::new());
    let references = versions.each_ref().map(|version| {
        version.part(&Key::Map).map(|map| map.node.reference_counts()).unwrap_or_default()
    });
    for side in [OURS, THEIRS] {
        let (version, other) = (&versions[side], other_side(side));
        let is_newly_named = |key: &Key| matches!(key, Key::Object(id) if references[side].get(id) > references[BASE].get(id));
        for key in &version.parts.keys {
            let part = &version.parts.by_key[key];
            let is_kept = match (versions[BASE].part(key), versions[other].part(key), key) {
                (None, ..) | (_, Some(_), _) | (.., Key::Chunk(..) | Key::Data(_)) => true,
                _ if part.parent.as_ref().is_some_and(|parent| restored.contains(parent)) => {
                    restored.insert(key)
                }
                (Some(old), ..) => {
                    let how = match (old.text, &old.parent) == (part.text, &part.parent) {
                        false => "edited",
                        true if is_newly_named(key) => "a new property refers to it",
                        true => continue,
                    };
                    let (other, side_name) = (side_name(other), side_name(side));
                    let what = format!("was removed in {other}, and {how} in {side_name}");
                    merging.conflicts.push(conflict(version, key, &what));
                    merging.preferred == side && restored.insert(key)
                }
            };
            kept.extend(is_kept.then_some(key));
        }
    }
    kept
}

pub(super) fn conflict(version: &Version<'_>, key: &Key, what: &str) -> FileConflict {
    FileConflict::new(format!("{} {what}", version.describe(key))).at(version.layer_name(key), None)
}
