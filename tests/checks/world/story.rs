//! Random transactions on a world, with the model of each commit.

use bytegrid::world::Transaction;
use bytegrid::{Area, Snapshot, World};

use super::super::dice::Dice;
use super::edits::Editor;
use super::model::Model;
use super::probe::probe;
use super::stage::Stage;

#[derive(Clone)]
pub struct Story {
    pub stage: Stage,
    /// The commits that edits may copy from or go back to, oldest first. The last is the world's own.
    pub past: Vec<(Snapshot, Model)>,
}

impl Story {
    /// The story of a world that has nothing in it yet.
    pub fn new(dice: &mut Dice<'_>, world: &World) -> Self {
        let model = Model { bounds: world.bounds(), ..Model::default() };
        Self { stage: Stage::new(dice), past: vec![(world.snapshot(), model)] }
    }

    /// The model of the last commit.
    pub fn model(&self) -> &Model {
        &self.past.last().unwrap().1
    }

    /// Makes a few edits, checks the transaction after each, and returns its model. The caller may
    /// commit it and then [`record`](Self::record) that, or drop it.
    pub fn edit(&self, dice: &mut Dice<'_>, tx: &mut Transaction<'_>) -> Model {
        let mut model = self.model().clone();
        for _ in 0..=dice.below(10) {
            let mut editor = Editor { dice, tx, model: model.clone(), story: self };
            if editor.edit() {
                model = editor.model;
            }
            model.assert_matches(tx);
        }
        let area = self.stage.area(dice, Area::ALL);
        probe(dice, tx, &model, area);
        model
    }

    /// Checks the world against `model`, and makes that the last commit.
    pub fn record(&mut self, world: &World, model: Model) {
        model.assert_matches(world);
        self.past.push((world.snapshot(), model));
    }

    /// One transaction, which at times has a tight budget or is rolled back.
    pub fn transact(&mut self, dice: &mut Dice<'_>, world: &mut World) {
        let budget = world.transaction_budget();
        if dice.one_in(6) {
            world.set_transaction_budget(dice.below(64) as usize * 1000);
        }
        let mut tx = world.begin().unwrap();
        let model = self.edit(dice, &mut tx);
        if dice.one_in(10) {
            tx.rollback();
            self.model().assert_matches(world);
        } else {
            let before = tx.commit_number();
            let after = tx.commit().unwrap();
            assert!(after == before + 1 || (after == before && model == *self.model()));
            self.record(world, model);
        }
        world.set_transaction_budget(budget);
    }
}
