//! History as a plain list, with a whole model for each commit.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use bytegrid::Snapshot;
use bytegrid::world::Keep;

use super::super::changes::layer_pairs;
use super::super::model::{Model, ModelLayer};

/// What a transaction says of itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Label {
    pub author: Option<&'static str>,
    pub note: Option<&'static str>,
    /// With `None` the clock is read, and is earlier than every time that is given.
    pub time: Option<SystemTime>,
}

#[derive(Clone)]
pub struct Commit {
    pub number: u64,
    pub model: Rc<Model>,
    /// Its time is the one that history must give, or `None` if that came from the clock.
    pub label: Label,
    /// The names that the policy excepted when the commit was made.
    excepted_then: BTreeSet<String>,
    /// Those that any policy excepted from then until the next commit.
    excepted_at_all: BTreeSet<String>,
    /// The time that it was given.
    given: Option<SystemTime>,
    /// Age counts from here: the latest time that two entries in a row have both reached.
    horizon: Option<SystemTime>,
}

#[derive(Clone)]
pub struct Ledger {
    pub policy: Option<Keep>,
    /// The commits that can be read, oldest first. All but the first have an entry.
    pub commits: Vec<Commit>,
    pub tags: Vec<(String, u64, Rc<Model>)>,
}

/// The serials of the layers that a past snapshot must leave out, and of those that it may.
#[derive(Debug, Default)]
pub struct LeftOut {
    pub must: BTreeSet<u64>,
    pub may: BTreeSet<u64>,
}

impl Ledger {
    /// That of a new world.
    pub fn new() -> Self {
        let mut ledger = Self { policy: None, commits: Vec::new(), tags: Vec::new() };
        ledger.push(0, Model::default(), Label::default());
        ledger
    }

    pub fn last(&self) -> &Commit {
        self.commits.last().unwrap()
    }

    pub fn index_of(&self, number: u64) -> Option<usize> {
        self.commits.iter().position(|commit| commit.number == number)
    }

    pub fn is_tagged(&self, number: u64) -> bool {
        self.tags.iter().any(|tag| tag.1 == number)
    }

    fn excepted(&self) -> BTreeSet<String> {
        self.policy.iter().flat_map(Keep::excepted_layers).map(String::from).collect()
    }

    pub fn set_policy(&mut self, policy: Option<Keep>) {
        let was_off = std::mem::replace(&mut self.policy, policy).is_none();
        if was_off || self.policy.is_none() {
            let last = self.commits.pop().unwrap();
            self.commits.clear();
            self.push(last.number, (*last.model).clone(), Label::default());
        }
        let excepted = self.excepted();
        self.commits.last_mut().unwrap().excepted_at_all.extend(excepted);
    }

    pub fn push(&mut self, number: u64, model: Model, mut label: Label) {
        if self.policy.is_none() {
            (self.commits, label) = (Vec::new(), Label::default());
        }
        let given = label.time;
        let horizon = self.commits.last().and_then(|last| last.horizon_after(given));
        label.time = label.time.or(self.commits.last().and_then(|last| last.label.time));
        let (excepted_then, excepted_at_all) = (self.excepted(), self.excepted());
        let model = model.into();
        self.commits.push(Commit {
            number,
            model,
            label,
            excepted_then,
            excepted_at_all,
            given,
            horizon,
        });
    }

    /// Makes the last two commits one entry, as saving two lazy commits together does.
    pub fn join_last_two(&mut self) {
        let first = self.commits.remove(self.commits.len() - 2);
        let [.., before, joined] = &mut self.commits[..] else { unreachable!("one is the oldest") };
        joined.given = joined.given.max(first.given);
        joined.horizon = before.horizon_after(joined.given);
    }

    /// Drops what is too old.
    pub fn expire(&mut self, now: &Snapshot) {
        let age = self.policy.as_ref().and_then(Keep::age);
        let limit = self.last().horizon.zip(age).map(|(horizon, age)| horizon - age);
        let expired = self.commits[1..].iter().take_while(|entry| entry.label.time < limit).count();
        self.commits.drain(..expired);
        self.follow_size_limit(now);
    }

    /// How many commits a size limit drops is not promised, so under one the world's word is taken,
    /// provided that it names a commit that was still kept.
    pub fn follow_size_limit(&mut self, now: &Snapshot) {
        if self.policy.as_ref().and_then(Keep::max_size).is_some() {
            let oldest = self.index_of(now.oldest_commit().unwrap());
            self.commits.drain(..oldest.expect("the oldest commit never falls"));
        }
    }

    /// What the commit at this index leaves out, unless it is tagged or the latest.
    pub fn left_out(&self, index: usize) -> LeftOut {
        let (mut found, commits) = (LeftOut::default(), &self.commits[index..]);
        let named = |commit: &Commit, names: &BTreeSet<String>| -> Vec<u64> {
            let layers = commit.model.layers.iter().filter(|layer| names.contains(&layer.name));
            layers.map(|layer| layer.serial).collect()
        };
        found.may.extend(commits.iter().flat_map(|it| named(it, &it.excepted_at_all)));
        found.may.extend(commits.iter().flat_map(|it| named(it, &self.excepted())));
        for pair in commits.windows(2) {
            let is_excepted = |layer: &ModelLayer| pair[1].excepted_then.contains(&layer.name);
            for layers in layer_pairs(&pair[0].model, &pair[1].model) {
                if let [Some(old), Some(new)] = layers
                    && is_excepted(old)
                    && is_excepted(new)
                    && old.map != new.map
                {
                    found.must.insert(old.serial);
                }
            }
        }
        let mut always = self.excepted();
        always.retain(|name| commits.iter().all(|commit| commit.excepted_then.contains(name)));
        found.must.extend(named(&commits[0], &always));
        found
    }
}

/// The first time that is given to a commit: in the year 2286, which no clock has reached.
pub fn first_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(10_000_000_000)
}

impl Commit {
    fn horizon_after(&self, next: Option<SystemTime>) -> Option<SystemTime> {
        self.horizon.max(self.given.min(next))
    }

    pub fn excepts(&self, name: &str) -> bool {
        self.excepted_then.contains(name)
    }
}
