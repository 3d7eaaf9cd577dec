//! History against a list of models: each kept commit reads as it did when it was the last, and logs
//! and reverts match the list, through every kind of edit and all that can happen to a world.

mod commits;
mod home;
mod ledger;
mod reads;
mod revert;

use std::time::Duration;

use bytegrid::world::{Keep, Selection};
use bytegrid::{Snapshot, World};

use self::home::Home;
use self::ledger::Ledger;
use super::super::dice::{Dice, Noise};
use super::story::Story;

struct Run<'a> {
    dice: Dice<'a>,
    home: Home,
    story: Story,
    ledger: Ledger,
    lazy: Lazy,
}

/// What has become of the last commit, if it was a lazy one in a stored world.
#[derive(Clone, Copy, PartialEq)]
enum Lazy {
    Saved,
    MayBeSaved,
    Unsaved,
}

pub fn check(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (home, mut world) = Home::new(&mut dice);
    let story = Story::new(&mut dice, &world);
    let mut run = Run { dice, home, story, ledger: Ledger::new(), lazy: Lazy::Saved };
    if run.dice.one_in(3) {
        run.transact(&mut world);
    }
    run.set_policy(&mut world, true);
    let mut held = None;
    for step in 0..40 {
        if run.dice.is_spent() {
            break;
        }
        match run.dice.below(32) {
            0..14 => run.transact(&mut world),
            14 => run.make_many_commits(&mut world),
            15..18 => run.revert(&mut world),
            18 => held = Some((world.snapshot(), run.ledger.clone())),
            19 => run.copy(&world),
            20 => run.edit_from_the_past(&world),
            choice => world = run.tend(world, choice - 21, step),
        }
        run.ledger.assert_matches(&mut run.dice, &world, 2);
        if run.dice.one_in(3) {
            run.ledger.assert_logs(&mut run.dice, &world, &run.story);
        }
    }
    // The input may have no bytes left for the last choices.
    let bytes = Noise(bytes.len() as u64).bytes(200);
    let mut dice = Dice::new(&bytes);
    world.verify().unwrap();
    run.ledger.assert_entries_undo(&world);
    for (snapshot, ledger) in held.into_iter().chain([(world.snapshot(), run.ledger)]) {
        ledger.assert_matches(&mut dice, &snapshot, 24);
        ledger.assert_logs(&mut dice, &snapshot, &run.story);
        (0..8).for_each(|_| ledger.assert_logs_of_a_cell(&mut dice, &snapshot, &run.story));
    }
}

impl Run<'_> {
    fn set_policy(&mut self, world: &mut World, is_on: bool) {
        let mut keep = match self.dice.pick(&[None, None, None, Some(0), Some(3), Some(40)]) {
            Some(seconds) => Keep::for_time(Duration::from_secs(seconds)),
            None => Keep::all(),
        };
        if self.dice.one_in(5) {
            keep = keep.at_most(self.dice.pick(&[1000, 20_000, 200_000]));
        }
        for name in ["heat", "doors"].into_iter().filter(|_| self.dice.one_in(4)) {
            keep = keep.except_layer(name);
        }
        let policy = is_on.then_some(keep);
        world.keep_history(policy.clone()).unwrap();
        self.ledger.set_policy(policy);
        self.ledger.expire(world);
    }

    /// Does one of the things that make no commit.
    fn tend(&mut self, mut world: World, choice: u32, step: u32) -> World {
        let (version, ledger) = (world.version(), &mut self.ledger);
        let mut saves = true;
        match choice {
            0 | 1 => {
                let name = format!("step {step}");
                let number = world.tag(&name).unwrap();
                ledger.tags.push((name, number, ledger.last().model.clone()));
            }
            2 if !ledger.tags.is_empty() => {
                let index = self.dice.below(ledger.tags.len() as u32);
                world.delete_tag(&ledger.tags.remove(index as usize).0).unwrap();
            }
            2 | 3 => world.checkpoint().unwrap(),
            4 => world.compact().unwrap(),
            5 | 6 => world = self.home.reopen(world),
            7 if ledger.policy.is_some() => {
                let index = self.dice.below(ledger.commits.len() as u32) as usize;
                world.forget_before(ledger.commits[index].number).unwrap();
                ledger.commits.drain(..index);
            }
            7 | 8 => {
                let is_on = ledger.policy.is_none() || !self.dice.one_in(4);
                self.set_policy(&mut world, is_on);
                saves = false;
            }
            _ => {
                (0..self.dice.below(8)).for_each(|_| _ = world.upkeep(Duration::ZERO).unwrap());
                saves = false;
            }
        }
        self.lazy = if saves || self.lazy == Lazy::Saved { Lazy::Saved } else { Lazy::MayBeSaved };
        assert_eq!(world.version(), version);
        self.ledger.expire(&world);
        self.check_reader();
        world
    }

    fn check_reader(&mut self) {
        if let Some(followed) = self.home.followed().filter(|_| self.lazy == Lazy::Saved) {
            self.ledger.assert_matches(&mut self.dice, &followed, 2);
        }
    }

    /// A copy of the present or of a past commit has the history up to there, unless it is told not to.
    fn copy(&mut self, now: &Snapshot) {
        let bare = self.home.copy(&mut self.dice, &now.without_past());
        self.story.model().assert_matches(&bare);
        assert!(bare.history_policy().is_none() && bare.tags().next().is_none());
        assert!(bare.history(&Selection::all()).unwrap().next().is_none());

        let (mut ledger, count) = (self.ledger.clone(), self.ledger.commits.len());
        let index = (self.dice.below(2 * count as u32) as usize).min(count - 1);
        let number = ledger.commits[index].number;
        let copy = self.home.copy(&mut self.dice, &now.as_of(number).unwrap());
        if index + 1 == count || (!ledger.is_tagged(number) && ledger.left_out(0).may.is_empty()) {
            ledger.commits.truncate(index + 1);
            ledger.tags.retain(|tag| tag.1 <= number);
            ledger.follow_size_limit(&copy);
            ledger.assert_matches(&mut self.dice, &copy, 6);
        }
    }

    /// Has later edits paste, undo and restore from past snapshots, in place of those that were held.
    fn edit_from_the_past(&mut self, now: &Snapshot) {
        for (snapshot, _) in &mut self.story.past {
            let kept = self.ledger.index_of(snapshot.commit_number());
            if kept.is_some_and(|index| self.ledger.left_out(index).may.is_empty()) {
                *snapshot = now.as_of(snapshot.commit_number()).unwrap();
            }
        }
    }
}
