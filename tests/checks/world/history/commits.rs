//! Commits of each kind, with their labels, and reverts.

use std::collections::BTreeSet;
use std::time::Duration;

use bytegrid::world::{Selection, Transaction};
use bytegrid::{Area, Cell, Error, World};

use super::super::super::dice::Dice;
use super::super::model::Model;
use super::ledger::{Label, Ledger, first_time};
use super::reads::{AUTHORS, Filter};
use super::revert::{Revert, Step};
use super::{Lazy, Run};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Durable,
    Deferred,
    Lazy,
}

const KINDS: [Kind; 4] = [Kind::Durable, Kind::Deferred, Kind::Lazy, Kind::Lazy];

impl Run<'_> {
    /// One transaction of any edits, which at times has a tight budget or is rolled back.
    pub fn transact(&mut self, world: &mut World) {
        let budget = world.transaction_budget();
        if self.dice.one_in(8) {
            world.set_transaction_budget(self.dice.below(64) as usize * 1000);
        }
        let mut tx = world.begin().unwrap();
        let model = self.story.edit(&mut self.dice, &mut tx);
        let (label, kind) = (label(&mut self.dice, &self.ledger), self.dice.pick(&KINDS));
        if self.dice.one_in(12) {
            tx.set_author("nobody").and(tx.set_note("never")).unwrap();
            tx.rollback();
            self.ledger.expire(world);
        } else {
            let number = commit(tx, label, kind);
            self.enter(world, number, model.clone(), label, kind);
            self.story.record(world, model);
        }
        world.set_transaction_budget(budget);
        self.check_reader();
    }

    /// Commits of one cell each, which are more than the input has bytes for.
    pub fn make_many_commits(&mut self, world: &mut World) {
        let count = self.dice.pick(&[10, 10, 40, 300]);
        let (bytes, mut model) = (self.dice.noise().bytes(16 * count), self.story.model().clone());
        let mut dice = Dice::new(&bytes);
        for _ in 0..count {
            let point = self.story.stage.point(&mut dice, model.writable());
            let (cell, mut tx) = (Cell::from_byte(dice.byte()), world.begin().unwrap());
            if tx.set(point, cell).is_ok() {
                model.set_cell(point, cell);
            }
            let (label, kind) = (label(&mut dice, &self.ledger), dice.pick(&KINDS[1..3]));
            let number = commit(tx, label, kind);
            self.enter(world, number, model.clone(), label, kind);
        }
        self.story.record(world, model);
    }

    /// Reverts a random choice of entries, at times after other edits in the same transaction.
    pub fn revert(&mut self, world: &mut World) {
        let filter = Filter::new(&mut self.dice, &self.ledger);
        let area =
            self.story.stage.area(&mut self.dice, Area::ALL).grown(4).intersection(Area::ALL);
        let area = self.dice.one_in(3).then_some(area);
        let history = world.history(&area.map_or_else(Selection::all, Selection::area)).unwrap();
        let mut tx = world.begin().unwrap();
        let last = self.story.model();
        let present = match self.dice.one_in(4) {
            true => self.story.edit(&mut self.dice, &mut tx),
            false => last.clone(),
        };
        let own = Step { number: u64::MAX, is_chosen: false, before: last, after: &present };
        let steps = self.ledger.commits.windows(2).rev().map(|pair| Step {
            number: pair[1].number,
            is_chosen: filter.takes(&pair[1]),
            before: &pair[0].model,
            after: &pair[1].model,
        });
        let revert = Revert::new([own].into_iter().chain(steps).collect(), area);
        let unknown: BTreeSet<_> = self.ledger.left_out(0).may;
        let model = match tx.revert(filter.apply(history)) {
            Ok(skipped) => revert.check(&present, (&tx, &skipped), &unknown),
            Err(Error::TransactionTooLarge { .. }) => present,
            Err(error) => panic!("a revert was refused: {error}"),
        };
        let label = label(&mut self.dice, &self.ledger);
        let number = commit(tx, label, Kind::Durable);
        self.enter(world, number, model.clone(), label, Kind::Durable);
        self.story.record(world, model);
    }

    /// Puts a commit in the ledger, unless it wrote nothing and so was none.
    fn enter(&mut self, world: &World, number: u64, model: Model, label: Label, kind: Kind) {
        let (previous, was) = (self.ledger.last().number, self.lazy);
        if number == previous {
            assert!(model == *self.ledger.last().model);
            self.lazy = if was == Lazy::Saved { was } else { Lazy::MayBeSaved };
            return self.ledger.expire(world);
        }
        assert_eq!(number, previous + 1);
        self.ledger.push(number, model, label);
        let has_text = self.ledger.policy.is_some() && label.author.or(label.note).is_some();
        let is_lazy = kind == Kind::Lazy && self.home.is_stored() && !has_text;
        if is_lazy && was != Lazy::Saved && self.ledger.commits.len() > 2 {
            // Only the world knows whether its upkeep saved the one before.
            let is_joined =
                world.oldest_commit().unwrap() < previous && world.as_of(previous).is_err();
            assert!(is_joined || was == Lazy::MayBeSaved || !self.home.is_roomy);
            if is_joined {
                self.ledger.join_last_two();
            }
        }
        self.lazy = if is_lazy { Lazy::Unsaved } else { Lazy::Saved };
        self.ledger.expire(world);
    }
}

/// Times stand still, creep and leap, and now and then come from the clock, which is far behind.
fn label(dice: &mut Dice<'_>, ledger: &Ledger) -> Label {
    let gap = Duration::from_micros(dice.pick(&[0, 1, 999, 1_000_000, 1_000_000, 7_000_001]));
    Label {
        author: AUTHORS.get(dice.below(6) as usize).copied(),
        note: dice.pick(&[None, None, None, None, Some("dug"), Some("\u{1b}[2J é")]),
        time: match ledger.last().label.time {
            Some(last) => (!dice.one_in(12)).then_some(last + gap),
            None => Some(first_time()),
        },
    }
}

fn commit(mut tx: Transaction<'_>, label: Label, kind: Kind) -> u64 {
    tx.set_author(label.author.unwrap_or_default()).unwrap();
    tx.set_note(label.note.unwrap_or_default()).unwrap();
    label.time.into_iter().for_each(|time| tx.set_time(time).unwrap());
    match kind {
        Kind::Durable => tx.commit(),
        Kind::Deferred => tx.commit_deferred(),
        Kind::Lazy => tx.commit_lazy(),
    }
    .unwrap()
}
