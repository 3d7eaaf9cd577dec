//! Past snapshots and logs, held to the ledger.

use std::collections::BTreeSet;
use std::time::Duration;

use bytegrid::world::{AnyLayer, Changes, Entry, History, Part, Selection};
use bytegrid::{Area, ErrorKind, Snapshot};

use super::super::super::dice::Dice;
use super::super::listing::assert_lists_all;
use super::super::model::Model;
use super::super::selection::Choice;
use super::super::story::Story;
use super::ledger::{Commit, Label, Ledger};

pub const AUTHORS: [&str; 3] = ["ada", "mallory", "zoë\n"];

impl Ledger {
    /// Checks the present, the tags, every entry's label, and up to `most` of the commits whole.
    pub fn assert_matches(&self, dice: &mut Dice<'_>, now: &Snapshot, most: usize) {
        self.last().model.assert_matches(now);
        assert_eq!(now.commit_number(), self.last().number);
        assert_eq!(now.history_policy(), self.policy.as_ref());
        assert!(now.tags().eq(self.tags.iter().map(|(name, number, _)| (&**name, *number))));
        for (name, _, model) in self.tags.iter().rev().take(most) {
            model.assert_matches(&now.as_of(&**name).unwrap());
        }
        self.assert_has_entries(now, self.commits.len());
        self.assert_refuses_the_rest(now);

        let (count, mut noise) = (self.commits.len(), dice.noise());
        let some = (1..most).map(|_| noise.below(count as u32) as usize).chain([0]);
        for index in if count <= most { (0..count).collect() } else { BTreeSet::from_iter(some) } {
            let then = now.as_of(self.commits[index].number).unwrap();
            self.assert_is_commit(index, &then);
            if !self.is_tagged(then.commit_number()) {
                self.assert_has_entries(&then, index + 1);
                self.assert_is_commit(0, &then.as_of(self.commits[0].number).unwrap());
            }
            self.assert_found_by_time(index, now);
        }
    }

    /// `then` has the history of the first `count` commits.
    fn assert_has_entries(&self, then: &Snapshot, count: usize) {
        assert_eq!(then.oldest_commit().unwrap(), self.commits[0].number, "the oldest commit");
        let (found, expected) = (entries(everything(then)), &self.commits[1..count]);
        assert_eq!(numbers(&found), Vec::from_iter(expected.iter().rev().map(|it| it.number)));
        for (entry, Commit { label, .. }) in found.iter().zip(expected.iter().rev()) {
            let Label { author, note, time } = *label;
            assert_eq!((entry.author(), entry.note(), Some(entry.time())), (author, note, time));
        }
    }

    fn assert_refuses_the_rest(&self, now: &Snapshot) {
        let oldest = self.commits[0].number;
        for number in oldest.saturating_sub(2)..=self.last().number + 1 {
            if self.index_of(number).is_none() && !self.is_tagged(number) {
                let error = now.as_of(number).expect_err("a commit that is not kept");
                assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
                let names_the_oldest = error.to_string().contains(&oldest.to_string());
                assert!(names_the_oldest || number > oldest || self.policy.is_none(), "{error}");
            }
        }
    }

    fn assert_found_by_time(&self, index: usize, now: &Snapshot) {
        let Some(time) = self.commits[index].label.time else { return };
        for time in [time, time - Duration::from_micros(1)] {
            let last = self.commits.iter().rfind(|commit| commit.label.time <= Some(time));
            let found = now.as_of(time).map(|then| then.commit_number());
            assert_eq!(found.ok(), last.map(|commit| commit.number), "as of {time:?}");
        }
    }

    /// `then` reads as the commit at this index did, but for the layers that it says it leaves out.
    pub fn assert_is_commit(&self, index: usize, then: &Snapshot) {
        let Commit { number, model, .. } = &self.commits[index];
        assert_eq!(then.commit_number(), *number);
        let is_whole = self.is_tagged(*number) || index + 1 == self.commits.len();
        let rule = if is_whole { Default::default() } else { self.left_out(index) };
        let (names, mut kept) = (BTreeSet::from_iter(then.layers_left_out()), (**model).clone());
        for layer in &model.layers {
            let (name, is_out) = (&layer.name, names.contains(&*layer.name));
            assert!(is_out || !rule.must.contains(&layer.serial), "{name} is in commit {number}");
            assert!(!is_out || rule.may.contains(&layer.serial), "{name} is not in {number}");
            assert_eq!(AnyLayer::find(then, name).is_err(), is_out);
        }
        kept.layers.retain(|layer| !names.contains(&*layer.name));
        assert_eq!(kept.layers.len() + names.len(), model.layers.len());
        kept.assert_matches(then);
    }

    /// Checks a log of a random selection, with random filters, and the changes of a few entries.
    pub fn assert_logs(&self, dice: &mut Dice<'_>, now: &Snapshot, story: &Story) {
        let choice = Choice::new(dice, story);
        let (selection, filter) = (choice.selection(), Filter::new(dice, self));
        let found = entries(filter.apply(now.history(&selection).unwrap()));
        assert!(numbers(&found).is_sorted_by(|newer, older| newer > older));
        let mut unmatched = BTreeSet::from_iter(numbers(&found));
        let mut whole_checks = 0..4;
        for (index, pair) in self.commits.windows(2).enumerate().rev() {
            let entry = found.iter().find(|entry| entry.commit() == pair[1].number);
            unmatched.remove(&pair[1].number);
            if !filter.takes(&pair[1]) {
                assert!(entry.is_none(), "{filter:?} took commit {}", pair[1].number);
                continue;
            }
            // In changes, a block always has its data.
            let is_plain = choice.has(Part::Blocks, "") == choice.has(Part::BlockData, "")
                && pair[0].model.has_schema_of(&pair[1].model);
            if !is_plain {
                continue;
            }
            let rule = self.left_out(index);
            let without = |serials: &BTreeSet<u64>| {
                [&pair[0], &pair[1]].map(|commit| choice.of(&commit.model).without(serials))
            };
            let Some(entry) = entry else {
                let [old, new] = without(&rule.may);
                assert!(old == new && selection != Selection::all(), "{}", pair[1].number);
                continue;
            };
            if whole_checks.next().is_some() {
                let changes = entry.changes().unwrap();
                assert!(!changes.is_empty() || selection == Selection::all());
                let is_listed = |name: &str| changes.layers().iter().any(|it| it.name() == name);
                let mut unlisted = rule.may.clone();
                for layer in pair[1].model.layers.iter().filter(|layer| is_listed(&layer.name)) {
                    assert!(!pair[1].excepts(&layer.name), "{} is listed", layer.name);
                    unlisted.remove(&layer.serial);
                }
                let [old, new] = without(&unlisted);
                assert_lists_all(&changes, &old, &new);
            }
        }
        assert_eq!(unmatched, BTreeSet::new());
    }

    /// The log of one cell finds its changes in a way of its own, which must agree with two past snapshots.
    pub fn assert_logs_of_a_cell(&self, dice: &mut Dice<'_>, now: &Snapshot, story: &Story) {
        let filter = Filter::new(dice, self);
        let cell = Selection::area(story.stage.point(dice, Area::ALL).into());
        for entry in entries(filter.apply(now.history(&cell).unwrap())).iter().take(8) {
            let index = self.index_of(entry.commit()).unwrap();
            if self.left_out(index - 1).may.is_empty() {
                let [old, new] =
                    [index - 1, index].map(|at| now.as_of(self.commits[at].number).unwrap());
                assert_eq!(entry.changes().unwrap(), Changes::within(&old, &new, &cell).unwrap());
            }
        }
    }

    /// Undoes some of the newest entries in a fork, whatever they did to the schema.
    pub fn assert_entries_undo(&self, now: &Snapshot) {
        let mut fork = now.without_past().fork();
        for (index, entry) in (0..self.commits.len() - 1).rev().zip(everything(now)).take(5) {
            if !self.left_out(index).may.is_empty() {
                return;
            }
            let changes = entry.and_then(|entry| entry.changes()).unwrap();
            let mut tx = fork.begin().unwrap();
            tx.apply(&Changes::from_bytes(&changes.to_bytes()).unwrap().inverted()).unwrap();
            tx.commit().unwrap();
            self.commits[index].model.assert_matches(&fork);
        }
    }
}

/// A choice of entries by their author and their age.
#[derive(Debug)]
pub struct Filter {
    author: Option<&'static str>,
    after: Option<u64>,
    until: Option<u64>,
    from: Option<std::time::SystemTime>,
}

impl Filter {
    pub fn new(dice: &mut Dice<'_>, ledger: &Ledger) -> Self {
        let start = &ledger.commits[dice.below(ledger.commits.len() as u32) as usize];
        let end = &ledger.commits[dice.below(ledger.commits.len() as u32) as usize];
        let kind = dice.below(4);
        Self {
            author: AUTHORS.get(dice.below(5) as usize).copied(),
            after: (kind == 0).then_some(start.number),
            until: (dice.below(3) == 0).then_some(end.number),
            from: start.label.time.filter(|_| kind == 1),
        }
    }

    pub fn apply(&self, history: History) -> History {
        let history = self.author.into_iter().fold(history, History::by);
        let history = self.until.into_iter().fold(history, History::until);
        self.from
            .into_iter()
            .fold(self.after.into_iter().fold(history, History::since), History::since)
    }

    pub fn takes(&self, commit: &Commit) -> bool {
        self.author.is_none_or(|author| commit.label.author == Some(author))
            && Some(commit.number) > self.after
            && self.until.is_none_or(|until| commit.number <= until)
            && commit.label.time >= self.from
    }
}

impl Model {
    /// Whether the two have the same bounds, flag names, catalog and table of layers.
    pub fn has_schema_of(&self, other: &Self) -> bool {
        let table = |model: &Self| {
            Vec::from_iter(model.layers.iter().map(|it| (it.serial, it.name.clone())))
        };
        (self.bounds, &self.flag_names, &self.catalog, table(self))
            == (other.bounds, &other.flag_names, &other.catalog, table(other))
    }

    fn without(mut self, serials: &BTreeSet<u64>) -> Self {
        self.layers.retain(|layer| !serials.contains(&layer.serial));
        self
    }
}

fn everything(now: &Snapshot) -> History {
    now.history(&Selection::all()).unwrap()
}

fn entries(history: History) -> Vec<Entry> {
    history.map(Result::unwrap).collect()
}

fn numbers(entries: &[Entry]) -> Vec<u64> {
    entries.iter().map(Entry::commit).collect()
}
