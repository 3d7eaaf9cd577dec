//! What a revert must do, worked out from whole models, one unit at a time.

use std::collections::{BTreeMap, BTreeSet};

use bytegrid::world::{Skipped, View};
use bytegrid::{Area, Point};

use super::super::model::{Map, Model, ModelBlock, Spot};

/// The bits of a cell's terrain, and of each of its flags.
const GROUND_UNITS: [u8; 5] = [0x03, 0x10, 0x20, 0x40, 0x80];

/// A commit, or the edits that the reverting transaction has made already.
pub struct Step<'a> {
    pub number: u64,
    pub is_chosen: bool,
    pub before: &'a Model,
    pub after: &'a Model,
}

pub struct Revert<'a> {
    /// Newest first.
    steps: Vec<Step<'a>>,
    area: Option<Area>,
    /// Each unit that must be listed as skipped, by its commit and its place.
    stays: Vec<(u64, Option<Spot>)>,
    /// The other commits of which something may be listed.
    may_stay: BTreeSet<u64>,
}

impl<'a> Revert<'a> {
    pub fn new(steps: Vec<Step<'a>>, area: Option<Area>) -> Self {
        Self { steps, area, stays: Vec::new(), may_stay: BTreeSet::new() }
    }

    /// Checks `found`, which was `present` before the revert, and returns its model. The layers
    /// with the serials in `unknown` may have lost history, so they are taken as they are found.
    pub fn check(
        mut self,
        present: &Model,
        (found, skipped): (&View, &[Skipped]),
        unknown: &BTreeSet<u64>,
    ) -> Model {
        let (mut model, found_model) = (present.clone(), Model::of(found));
        let bounds = present.writable();
        model.walls.values = self.on_spots(present, bounds, |model| model.walls.values.clone());
        model.data.values = self.on_spots(present, bounds, |model| model.data.values.clone());
        model.ground = Map::new(0);
        for mask in GROUND_UNITS {
            let bits = |model: &Model| {
                let masked = model.ground.values.iter().map(|(&spot, byte)| (spot, byte & mask));
                masked.filter(|&(_, bits)| bits != 0).collect()
            };
            for (spot, bits) in self.on_spots(present, bounds, bits) {
                model.ground.set(spot, model.ground.get(spot) | bits);
            }
        }
        for (layer, found) in model.layers.iter_mut().zip(&found_model.layers) {
            let values = |model: &Model| {
                let index = model.layer_index(layer.serial);
                index.map(|index| model.layers[index].map.values.clone()).unwrap_or_default()
            };
            layer.map.values = match unknown.contains(&layer.serial) {
                true => found.map.values.clone(),
                false => self.on_spots(present, bounds, values),
            };
        }
        if self.area.is_none() {
            model.metadata = self.undo(present, |model| model.metadata.clone(), |_| None, |_| true);
        }
        self.check_blocks(present, &found_model.blocks);
        model.blocks = found_model.blocks;
        model.assert_matches(found);
        self.check_skipped(present, skipped, !unknown.is_empty());
        model
    }

    fn on_spots<T: Clone + PartialEq>(
        &mut self,
        present: &Model,
        bounds: Area,
        part: impl Fn(&Model) -> BTreeMap<Spot, T>,
    ) -> BTreeMap<Spot, T> {
        self.undo(present, part, |&spot| Some(spot), |spot| spot.touches(bounds))
    }

    /// Returns what becomes of one part of `present`. A part has no key for a unit that is blank.
    fn undo<K: Clone + Ord, T: Clone + PartialEq>(
        &mut self,
        present: &Model,
        part: impl Fn(&Model) -> BTreeMap<K, T>,
        place: impl Fn(&K) -> Option<Spot>,
        fits: impl Fn(&K) -> bool,
    ) -> BTreeMap<K, T> {
        let (mut values, mut stopped) = (part(present), BTreeSet::new());
        for step in &self.steps {
            let (before, after) = (part(step.before), part(step.after));
            let keys = BTreeSet::from_iter(before.keys().chain(after.keys()));
            for key in keys.into_iter().filter(|key| before.get(key) != after.get(key)) {
                if self.area.zip(place(key)).is_some_and(|(area, spot)| !spot.touches(area)) {
                    continue;
                } else if !step.is_chosen {
                    stopped.insert(key.clone());
                } else if stopped.contains(key) {
                    self.stays.push((step.number, place(key)));
                } else if !fits(key) {
                    self.may_stay.insert(step.number);
                } else {
                    values.remove(key);
                    values.extend(before.get(key).map(|old| (key.clone(), old.clone())));
                }
            }
        }
        values
    }

    /// A commit's blocks must all go back if nothing that stays has come near them since. Where
    /// something has, the model does not say which of them are halves of one move, and only requires
    /// that no block appears from nowhere.
    fn check_blocks(&mut self, present: &Model, found: &BTreeSet<ModelBlock>) {
        let (mut blocks, mut may_return) = (present.blocks.clone(), BTreeSet::new());
        let (mut contested, mut unsure) = (BTreeSet::<Point>::new(), BTreeSet::new());
        let mut has_catalog = true;
        for step in &self.steps {
            has_catalog &= step.before.catalog == present.catalog;
            let gone = Vec::from_iter(step.before.blocks.difference(&step.after.blocks));
            let come = Vec::from_iter(step.after.blocks.difference(&step.before.blocks));
            let changed = || gone.iter().chain(&come);
            let cells = || changed().flat_map(|block| &block.cells);
            let is_selected =
                |block: &&ModelBlock| self.area.is_none_or(|area| block.touches(area));
            if !step.is_chosen || !changed().any(is_selected) {
                contested.extend(cells());
                continue;
            }
            may_return.extend(gone.iter().map(|block| (&block.cells, &block.data)));
            let is_free =
                |cell: &Point| !contested.contains(cell) && present.allows(*cell).is_some();
            if has_catalog && changed().all(is_selected) && cells().all(is_free) {
                come.iter().for_each(|block| assert!(blocks.remove(*block)));
                blocks.extend(gone.iter().map(|&block| block.clone()));
            } else {
                self.may_stay.insert(step.number);
                contested.extend(cells());
                unsure.extend(cells().copied());
            }
        }
        for block in blocks.symmetric_difference(found) {
            assert!(!block.cells.is_disjoint(&unsure), "{block:?} is wrong after a revert");
        }
        for block in found.difference(&present.blocks) {
            assert!(may_return.contains(&(&block.cells, &block.data)), "{block:?} never was");
        }
    }

    fn check_skipped(&self, present: &Model, skipped: &[Skipped], is_unsure: bool) {
        let stays = BTreeSet::from_iter(self.stays.iter().map(|(commit, _)| *commit));
        let mut areas = BTreeMap::<_, Vec<_>>::new();
        skipped.iter().for_each(|it| areas.entry(it.commit).or_default().push(it.area));
        for &(commit, spot) in self.stays.iter().step_by(1 + self.stays.len() / 200) {
            let is_there = |area: &Option<Area>| match (area, spot) {
                (Some(area), Some(spot)) => spot.touches(*area),
                (area, _) => area.is_none(),
            };
            let is_listed = areas.get(&commit).is_some_and(|areas| areas.iter().any(is_there));
            assert!(is_listed, "{spot:?} of commit {commit} stayed, and is not listed");
        }
        for step in &self.steps {
            let keeps_schema = step.before.has_schema_of(step.after);
            let has_lost_a_layer =
                step.after.layers.iter().any(|layer| present.layer_index(layer.serial).is_none());
            let is_listed = areas.remove(&step.number).is_some();
            let may_be = stays.contains(&step.number)
                || self.may_stay.contains(&step.number)
                || (!keeps_schema || has_lost_a_layer || is_unsure);
            let must_be = !keeps_schema && self.area.is_none() && !is_unsure;
            match is_listed {
                true => assert!(step.is_chosen && may_be, "commit {}: {skipped:?}", step.number),
                false => assert!(!(step.is_chosen && must_be), "commit {}'s schema", step.number),
            }
        }
        assert!(areas.is_empty(), "{skipped:?}");
    }
}
