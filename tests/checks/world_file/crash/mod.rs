//! Commits, upkeep, faults, kills and reopenings of a world on a simulated disk that also garbles.
//!
//! The power is cut at every write, sync and rename. Each image is written out as a real file, which
//! must verify and hold exactly a commit from the last durable one to the one in flight.

mod judge;

use std::fs;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use bytegrid::testing::{Fault, Upkeep};
use bytegrid::world::Keep;
use bytegrid::{Error, Result, World, WorldOptions};

use super::super::crash::{Faults, Plan, Report};
use super::super::dice::Dice;
use super::contents::{Contents, GROUND};
use super::edits::edit;
use super::home::Home;
use super::past::Past;
use super::watched::Watched;

/// Files that release 1.1.0 wrote: one that was killed, and one that was closed.
const FORMAT_1: [&[u8]; 2] = [
    include_bytes!("../../../fixtures/1.1/killed.bworld"),
    include_bytes!("../../../fixtures/1.1/behind-mirror.bworld"),
];

/// A description of what was lost.
type Loss = String;

pub fn check(bytes: &[u8]) {
    let [is_pooled, starts_in_format_1] = [0, 1].map(|kind| bytes.len() % 4 == kind);
    run(bytes, Plan { cuts_per_call: 1, is_pooled, starts_in_format_1, ..Plan::default() })
        .unwrap();
}

pub fn run(bytes: &[u8], plan: Plan) -> Result<Report, Loss> {
    let (mut dice, dir) = (Dice::new(bytes), tempfile::tempdir().unwrap());
    let (home, mut first) =
        (Home::new(&dir.path().canonicalize().unwrap(), plan.is_pooled), World::new());
    if plan.starts_in_format_1 {
        fs::write(&home.path, dice.pick(&FORMAT_1)).unwrap();
        first = World::load(&home.path).unwrap();
    }
    let disk = Watched::new(home.simulate(dice.below(u32::MAX).into(), plan), &home);
    if let Faults::At(call, fault) = plan.faults {
        disk.sim.arm(call, fault);
    }
    let mut run = Run {
        home,
        plan,
        disk,
        world: None,
        states: vec![Contents::of(&first).unwrap()],
        past: Past::default(),
        shown: 0,
        made: 0,
        may_be_missing: !plan.starts_in_format_1,
        loss: None,
        report: Report { images: 0, calls: 0, errors: 0 },
    };
    run.past.add(&run.states[0]);
    for _ in 0..24 {
        if !dice.is_spent() {
            run.step(&mut dice)?;
        }
    }
    run.kill();
    Ok(Report { calls: run.disk.sim.calls(), ..run.report })
}

/// No work is ever due by the clock, so that a run depends only on its bytes.
fn options() -> WorldOptions {
    WorldOptions::new().manual_upkeep().sync_within(Duration::MAX).save_within(Duration::MAX)
}

struct Run {
    home: Home,
    plan: Plan,
    disk: Arc<Watched>,
    world: Option<World>,
    /// What the file may hold after a power cut, oldest first.
    states: Vec<Contents>,
    past: Past,
    /// The latest commit that has been logged or read. Nothing but a power cut may take it back.
    shown: u64,
    /// The latest commit that has returned, which may be a lazy one.
    made: u64,
    may_be_missing: bool,
    /// What was lost between the steps of upkeep.
    loss: Option<Loss>,
    report: Report,
}

/// What happens. Each action returns whether it has made the present state durable.
impl Run {
    fn step(&mut self, dice: &mut Dice<'_>) -> Result<(), Loss> {
        let is_wild = self.plan.faults == Faults::Anywhere;
        if is_wild && dice.one_in(4) {
            let fault = dice.pick(&[Fault::Error, Fault::Full, Fault::Kill, Fault::Kill]);
            self.disk.sim.arm(dice.below(12).into(), fault);
        }
        self.disk.dies_after_rename.store(is_wild && dice.one_in(6), SeqCst);
        let result = if self.world.is_none() { self.open(dice) } else { self.act(dice) };
        self.loss.take().map_or(Ok(()), Err)?;
        self.settle(*result.as_ref().unwrap_or(&false))?;
        self.recover(result.err())?;
        if is_wild && dice.one_in(16) {
            self.kill();
            self.home.cut_power(&self.disk.sim);
            self.disk =
                Watched::new(self.home.simulate(self.disk.sim.calls(), self.plan), &self.home);
            (self.shown, self.made) = (0, 0);
        }
        Ok(())
    }

    fn open(&mut self, dice: &mut Dice<'_>) -> Result<bool> {
        let options = options()
            .stretch_pages(dice.pick(&[2, 4, 6]))
            .unsaved(dice.pick(&[1 << 20, 30_000]))
            .cache(dice.pick(&[1 << 20, 10_000]));
        let world = self.world.insert(self.home.open(options, self.disk.clone())?);
        // A commit whose outcome was unknown has now either happened or not.
        self.states.retain(|state| state.commit <= world.commit_number());
        self.made = world.commit_number();
        self.past.reopened_at(self.made);
        world.sync().map(|()| true)
    }

    fn act(&mut self, dice: &mut Dice<'_>) -> Result<bool> {
        let world = self.world.as_mut().unwrap();
        let upkeep = Upkeep::of(world);
        match dice.below(24) {
            0 => world.sync().map(|()| true),
            1 => world.checkpoint().map(|()| true),
            2 => world.compact().map(|()| true),
            3 | 4 => self.world.take().unwrap().close().map(|()| true),
            5 if self.plan.faults == Faults::Anywhere => {
                self.kill();
                Ok(false)
            }
            6..=8 => {
                upkeep.start_checkpoint();
                self.keep_up(dice, &upkeep)
            }
            9 => {
                upkeep.start_compaction();
                self.keep_up(dice, &upkeep)
            }
            10 => self.keep_up(dice, &upkeep),
            11 => self.follow_a_primary(dice),
            12 if dice.one_in(2) && !self.home.is_pool() => {
                let later = later_fork(dice, world, &mut self.past)?;
                self.world.take().unwrap().close()?;
                self.states.push(Contents::of(&later)?);
                let options = options().disk(self.disk.clone()).replace(true);
                options.save(&self.home.path, &later).map(|()| true)
            }
            13 => {
                let commit = self.made.saturating_sub(dice.below(3).into());
                world.durability().wait_for(commit)?;
                // Until it returned, a power cut could still leave an earlier commit.
                self.shown = self.shown.max(commit);
                self.loss = self.settle(false).err();
                self.states.retain(|state| state.commit >= commit);
                Ok(false)
            }
            14 => self.change_tags(dice),
            15 => self.change_policy(dice),
            16 if world.history_policy().is_none() => self.change_policy(dice),
            _ => self.commit(dice, Some(&upkeep)),
        }
    }

    /// Makes a tag. If it is there, it is deleted, or if it names an earlier commit, perhaps moved.
    fn change_tags(&mut self, dice: &mut Dice<'_>) -> Result<bool> {
        let (world, name) = (self.world.as_mut().unwrap(), dice.pick(&["dawn", "noon"]));
        let mut state = Contents::of(world)?;
        let old = state.tags.extract_if(.., |(other, _)| other == name).last();
        let result = if old.is_some_and(|(_, commit)| (state.commit - commit).is_multiple_of(2)) {
            world.delete_tag(name)
        } else {
            state.tags.push((name.into(), state.commit));
            world.replace_tag(name).map(drop)
        };
        self.amended(state, result)
    }

    /// Turns history on or off, limits it, or forgets some of it.
    fn change_policy(&mut self, dice: &mut Dice<'_>) -> Result<bool> {
        let world = self.world.as_mut().unwrap();
        let mut state = Contents::of(world)?;
        let policy = dice.pick(&[None, Some(u64::MAX), Some(u64::MAX), Some(20_000)]);
        let policy = policy.map(|size| Keep::all().at_most(size));
        let result = if policy == state.policy {
            world.forget_before(world.snapshot().oldest_commit()?.max(self.shown))
        } else {
            state.policy.clone_from(&policy);
            world.keep_history(policy)
        };
        self.amended(state, result)
    }

    /// Takes the outcome of a change that is no commit.
    fn amended(&mut self, state: Contents, result: Result<()>) -> Result<bool> {
        self.note(state, result)?;
        // Until it returned, a power cut could still leave things as they were.
        self.loss = self.settle(false).err();
        self.states.drain(..self.states.len() - 1);
        Ok(true)
    }

    /// Takes steps of upkeep with commits between them. Now and then it leaves a job half done.
    fn keep_up(&mut self, dice: &mut Dice<'_>, upkeep: &Upkeep) -> Result<bool> {
        let steps = if dice.one_in(4) { dice.below(10) } else { u32::MAX };
        for _ in 0..steps {
            if !upkeep.step()? || self.loss.is_some() {
                break;
            } else if !dice.is_spent() && dice.one_in(4) {
                let is_durable = self.commit(dice, None)?;
                self.loss = self.settle(is_durable).err();
            }
        }
        Ok(false)
    }

    /// Any `upkeep` may run while the transaction is open.
    fn commit(&mut self, dice: &mut Dice<'_>, upkeep: Option<&Upkeep>) -> Result<bool> {
        let mut tx = self.world.as_mut().unwrap().begin()?;
        edit(dice, &mut tx)?;
        match (upkeep, dice.below(10)) {
            (Some(upkeep), job @ (0 | 1)) => {
                if job == 0 {
                    upkeep.start_checkpoint()
                } else {
                    upkeep.start_compaction()
                }
                upkeep.finish()?;
            }
            (_, 2) => return Ok(false),
            _ => {}
        }
        edit(dice, &mut tx)?;
        let state = Contents::of(&tx)?.at(tx.commit_number() + 1);
        let (kind, shown) = (dice.below(5), self.shown);
        if kind <= 2 {
            tx.set_author(&Past::author_of(state.commit))?;
        }
        let result = match kind {
            0 | 1 => tx.commit(),
            2 => tx.commit_deferred(),
            _ => tx.commit_lazy(),
        };
        if kind <= 2 && matches!(result, Ok(_) | Err(Error::Poisoned { .. })) {
            self.past.signed.push(state.commit);
        }
        self.note(state, result)?;
        if kind > 2 {
            self.shown = shown;
        }
        Ok(kind < 2)
    }

    /// Jumps ahead as a replica does: by an update, by one for an area, or by being rewritten whole.
    fn follow_a_primary(&mut self, dice: &mut Dice<'_>) -> Result<bool> {
        let world = self.world.as_mut().unwrap();
        if world.replica_version() != world.version() {
            return Ok(false);
        }
        let primary = later_fork(dice, world, &mut self.past)?;
        if dice.one_in(4) {
            let update = primary.update_since(world.version(), GROUND[0])?;
            let mut twin = world.fork();
            twin.apply_update(&update)?;
            let result = world.apply_update(&update);
            return self.note(Contents::of(&twin)?, result).map(|()| true);
        }
        let budget = world.transaction_budget();
        world.set_transaction_budget(dice.pick(&[budget, budget, 0]));
        let result = world.catch_up(&primary);
        world.set_transaction_budget(budget);
        self.note(Contents::of(&primary)?, result).map(|()| true)
    }

    /// A commit that fails must never be found, unless it poisoned the writer.
    fn note<T>(&mut self, state: Contents, result: Result<T>) -> Result<()> {
        if result.is_ok() {
            (self.shown, self.made) = (state.commit, state.commit);
        }
        if matches!(result, Ok(_) | Err(Error::Poisoned { .. })) {
            self.past.add(&state);
            self.states.push(state);
        }
        result.map(drop)
    }

    fn recover(&mut self, error: Option<Error>) -> Result<(), Loss> {
        let fault = self.disk.sim.struck();
        let is_poisoned = matches!(error, Some(Error::Poisoned { .. }));
        // Work that a transaction did unasked reports its failures in this way.
        let unasked = Vec::from_iter(std::iter::from_fn(|| self.world.as_ref()?.upkeep_error()));
        for error in error.into_iter().chain(unasked) {
            self.report.errors += 1;
            match (fault, &mut self.world) {
                (None, _) if error.to_string().contains("every spare") => {}
                (None, _) => return Err(format!("an error with no fault: {error}")),
                (Some(Fault::Full), _) if is_poisoned => {
                    return Err(format!("on a full disk: {error}"));
                }
                (_, Some(world)) if is_poisoned => assert!(
                    world.begin().is_err() && world.sync().is_err() && world.compact().is_err(),
                    "a poisoned handle went on"
                ),
                _ => {}
            }
        }
        if fault == Some(Fault::Kill) || is_poisoned {
            self.kill();
        }
        if fault == Some(Fault::Full) && self.world.is_none() && self.home.live_path().is_some() {
            let opened = self.home.open(options(), self.disk.clone());
            opened.map_err(|error| format!("on a full disk: {error}"))?;
        }
        if fault.is_some() {
            self.disk.sim.heal();
        }
        Ok(())
    }

    /// Drops the handle without letting it write.
    fn kill(&mut self) {
        self.disk.sim.arm(0, Fault::Kill);
        self.world = None;
        self.disk.sim.heal();
    }
}

/// A fork in memory that is a few commits ahead.
fn later_fork(dice: &mut Dice<'_>, world: &World, past: &mut Past) -> Result<World> {
    let mut fork = world.fork();
    for _ in 0..=dice.below(3) {
        let mut tx = fork.begin()?;
        edit(dice, &mut tx)?;
        tx.commit()?;
        past.add(&Contents::of(&fork)?);
    }
    Ok(fork)
}
