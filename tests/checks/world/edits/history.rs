//! Undoing, redoing and restoring, whatever has happened since.

use bytegrid::world::Changes;

use super::super::changes::layer_pairs;
use super::super::model::{Model, ModelLayer};
use super::Editor;

impl Editor<'_, '_, '_> {
    pub fn apply(&mut self) -> bool {
        let past = &self.story.past;
        let first = self.dice.below(past.len() as u32) as usize;
        let second = if self.dice.one_in(2) { first + 1 } else { self.dice.below(16) as usize };
        let [(before, old), (after, new)] = [&past[first], &past[second.min(past.len() - 1)]];
        let (mut changes, mut models) = (Changes::between(before, after).unwrap(), [old, new]);
        if !self.dice.one_in(4) {
            (changes, models) = (changes.inverted(), [new, old]);
        }
        let crop = self.dice.one_in(2).then(|| self.area());
        changes = crop.map_or(changes.clone(), |area| changes.cropped(area));
        assert_eq!(Changes::from_bytes(&changes.to_bytes()).unwrap(), changes);
        if self.model.needs_a_namesake(models) {
            return false;
        }

        let serials =
            |model: &Model| model.layers.iter().map(|layer| layer.serial).collect::<Vec<_>>();
        let order = (crop.is_none() && serials(&self.model) == serials(models[0]))
            .then(|| serials(models[1]));
        let result = self.tx.apply(&changes);
        let is_made = self.agree(result, |model| model.apply(models, crop));
        // Where the table has changed since, no one place is the right one for a layer that comes back.
        self.model.layers.sort_by_key(|layer| match &order {
            Some(order) => order.iter().position(|&serial| serial == layer.serial),
            None => self.tx.layers().iter().position(|info| info.name() == layer.name),
        });
        is_made
    }

    pub fn restore(&mut self) -> bool {
        let (snapshot, earlier) =
            &self.story.past[self.dice.below(self.story.past.len() as u32) as usize];
        let area = if self.dice.one_in(8) { self.model.writable() } else { self.area() };
        let has_another_kind =
            |block| self.model.migrated(block, earlier).is_some_and(|now| now != *block);
        if self.model.needs_a_namesake([earlier, earlier])
            || earlier.blocks.intersection(&self.model.blocks).any(has_another_kind)
        {
            return false;
        }
        let result = self.tx.restore(area, snapshot);
        self.agree(result, |model| {
            model.allows(area).and(model.apply([&model.clone(), earlier], Some(area)))
        })
    }
}

impl Model {
    /// Whether a layer of the changes has gone, and another like it has its name.
    fn needs_a_namesake(&self, [old, new]: [&Self; 2]) -> bool {
        let is_replaced = |gone: &ModelLayer| {
            let is_like =
                |layer: &ModelLayer| layer.name == gone.name && layer.value_type == gone.value_type;
            self.layer_index(gone.serial).is_none() && self.layers.iter().any(is_like)
        };
        layer_pairs(old, new).into_iter().filter_map(|[old, _]| old).any(is_replaced)
    }
}
