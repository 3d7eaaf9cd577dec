//! Upkeep's tasks, and when each is due. The same schedule serves a world's own thread, calls of
//! `World::upkeep`, and transactions that cannot begin until some work is done.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::compaction::Occasion;
use super::room::Room;
use super::writer::Writer;
use crate::error::Result;
use crate::mutex::lock;
use crate::store::fs::Barrier;
use crate::world::host::Instant;
use crate::world::job::{self, Job};

/// After its first failure a task waits this long, and after each further one twice as long.
const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(60);

/// Measuring the room visits every unsaved node. So it waits at least this long, and at least
/// `MEASURE_SHARE` times as long as it took, unless the file has grown much.
const MEASURE_PERIOD: Duration = Duration::from_millis(250);
const MEASURE_SHARE: u32 = 50;

/// How soon to look again at what is retired, but still held elsewhere.
const FREE_PERIOD: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Task {
    /// Log the lazy commits.
    Save,
    /// Make the deferred commits durable.
    Sync,
    /// Fill the log's next stretch.
    Stretch,
    /// Find out whether a compaction is due.
    Measure,
    Compaction,
    Checkpoint,
    /// Free the trees and files that have been replaced.
    Free,
}

const TASKS: [Task; 7] = {
    use Task::*;
    [Save, Sync, Stretch, Measure, Compaction, Checkpoint, Free]
};

#[derive(Default)]
pub(super) struct Schedule {
    /// The checkpoint or compaction that is under way. They take turns.
    long_job: Option<(Task, Job<'static>)>,
    stretch_job: Option<Job<'static>>,
    is_compaction_wanted: bool,
    /// The writer's pressure at which the last measurement is out of date.
    next_measure: u64,
    /// For each task, the time before which it must not start, and its delay after the last failure.
    not_before: [Option<Instant>; TASKS.len()],
    delays: [Duration; TASKS.len()],
    /// Tasks that are due take turns, starting with this one, so that none can starve another.
    next_turn: usize,
}

impl Schedule {
    /// The task whose turn it is, or else the time at which one will be due, if any will.
    pub(super) fn next_task(&self, writer: &Writer) -> Result<Task, Option<Instant>> {
        let (now, mut soonest) = (Instant::now(), None);
        for &task in TASKS.iter().cycle().skip(self.next_turn).take(TASKS.len()) {
            match self.due(writer, task, now) {
                Some(due) if due <= now => return Ok(task),
                due => soonest = soonest.into_iter().chain(due).min(),
            }
        }
        Err(soonest)
    }

    fn due(&self, writer: &Writer, task: Task, now: Instant) -> Option<Instant> {
        let (live, is_idle) = (writer.live.load(), self.long_job.is_none());
        let now_if = |is_due: bool| is_due.then_some(now);
        let due = match task {
            Task::Free => now_if(writer.retired_count() > 0),
            _ if writer.check().is_err() => None,
            _ if self.running() == Some(task) => return Some(now),
            Task::Save => lock(&writer.gauges.lazy_since)
                .and_then(|since| since.checked_add(writer.options.save_within)),
            // Half of the time allowed is left for the step that is under way, and for the sync itself.
            Task::Sync => live
                .with_log(|log| log.unsynced_since)??
                .checked_add(writer.options.sync_within / 2),
            Task::Stretch => {
                now_if(self.stretch_job.is_some() || live.with_log(|log| log.needs_spare())?)
            }
            Task::Measure if writer.gauges.is_measured.load(Relaxed) => None,
            Task::Measure if writer.pressure() > self.next_measure => {
                return Some(now);
            }
            Task::Measure => Some(now),
            Task::Compaction => now_if(is_idle && self.is_compaction_wanted),
            Task::Checkpoint => {
                now_if(is_idle && !writer.is_adopted() && writer.is_checkpoint_due())
            }
        }?;
        Some(self.not_before[task as usize].map_or(due, |not_before| not_before.max(due)))
    }

    /// Whether a task that has failed is still waiting to be tried again.
    pub(super) fn is_delayed(&self, task: Task) -> bool {
        self.not_before[task as usize].is_some_and(|time| time > Instant::now())
    }

    /// Like `is_delayed`, but only if the task has failed more than once in a row.
    pub(super) fn keeps_failing(&self, task: Task) -> bool {
        self.is_delayed(task) && self.delays[task as usize] > FIRST_DELAY
    }

    /// Takes one bounded step of a task, which may start or end its job.
    pub(super) fn step(&mut self, writer: &Arc<Writer>, task: Task) -> Result<()> {
        self.next_turn = task as usize + 1;
        let outcome = match task {
            Task::Save => Some(writer.save(&mut writer.commits.lock())),
            Task::Sync => Some(writer.live().sync(Barrier::Sync)),
            Task::Stretch => {
                let started = || Box::pin(writer.clone().make_spare_stretch()) as Job<'static>;
                let mut job = self.stretch_job.take().unwrap_or_else(started);
                let outcome = job::step(job.as_mut());
                self.stretch_job = outcome.is_none().then_some(job);
                outcome
            }
            Task::Measure => {
                self.measure(writer);
                None
            }
            Task::Free => {
                writer.free_retired();
                self.not_before[task as usize] =
                    (writer.retired_count() > 0).then(|| Instant::now() + FREE_PERIOD);
                None
            }
            _ if self.long_job.is_some() => return self.step_long_job(writer),
            Task::Compaction | Task::Checkpoint => return self.start_due_job(writer),
        };
        outcome.map_or(Ok(()), |outcome| self.note(task, outcome))
    }

    /// A compaction does a checkpoint's work too, and a checkpoint might take the room that it needs.
    fn start_due_job(&mut self, writer: &Arc<Writer>) -> Result<()> {
        let room = self.measure(writer);
        if self.is_compaction_wanted && !self.is_delayed(Task::Compaction) {
            match room.check_copy_fits() {
                Ok(()) => self.start(writer, Task::Compaction),
                // The file that the last compaction replaced may be about to be freed.
                Err(_) if writer.retired_count() > 0 => self.is_compaction_wanted = false,
                Err(cause) => {
                    return self.note(Task::Compaction, Err(writer.error("compact", cause)));
                }
            }
        }
        if self.long_job.is_none()
            && writer.is_checkpoint_due()
            && !self.is_delayed(Task::Checkpoint)
        {
            self.start(writer, Task::Checkpoint);
        }
        Ok(())
    }

    pub(super) fn measure(&mut self, writer: &Writer) -> Room {
        writer.free_retired();
        writer.gauges.is_measured.store(true, Relaxed);
        let (start, room) = (Instant::now(), writer.measure_room());
        let upcoming = if writer.is_checkpoint_due() { writer.unsaved() } else { 0 };
        self.is_compaction_wanted = room.is_compaction_due(writer.options.dead, upcoming);
        self.next_measure = writer.pressure() + room.notable_growth();
        let period = MEASURE_PERIOD.max(start.elapsed() * MEASURE_SHARE);
        self.not_before[Task::Measure as usize] = Some(start + period);
        room
    }

    /// The long job that is under way.
    pub(super) fn running(&self) -> Option<Task> {
        self.long_job.as_ref().map(|(task, _)| *task)
    }

    /// Starts a compaction or a checkpoint, in the place of any that is under way.
    pub(super) fn start(&mut self, writer: &Arc<Writer>, task: Task) {
        let job: Job<'static> = match task {
            Task::Compaction => Box::pin(writer.clone().compact(Occasion::Due)),
            _ => Box::pin(writer.clone().checkpoint()),
        };
        self.long_job = Some((task, job));
    }

    /// Takes a step of the long job, if there is one. A job that panics is dropped.
    pub(super) fn step_long_job(&mut self, writer: &Writer) -> Result<()> {
        let Some((task, mut job)) = self.long_job.take() else { return Ok(()) };
        let Some(outcome) = job::step(job.as_mut()) else {
            self.long_job = Some((task, job));
            return Ok(());
        };
        if task == Task::Compaction && outcome.is_ok() {
            // The stretch was for the old file.
            (self.stretch_job, self.is_compaction_wanted) = (None, false);
        }
        writer.gauges.is_measured.store(false, Relaxed);
        self.not_before[Task::Free as usize] = None;
        self.note(task, outcome)
    }

    pub(super) fn finish_long_job(&mut self, writer: &Writer) -> Result<()> {
        if self.long_job.is_some() {
            writer.sync_before_long_work()?;
        }
        while self.long_job.is_some() {
            self.step_long_job(writer)?;
        }
        Ok(())
    }

    /// Drops the jobs that are under way, and forgets what was due.
    pub(super) fn cancel(&mut self) {
        *self = Self::default();
    }

    /// Notes how a task ended, so that one which keeps failing is tried less and less often.
    fn note(&mut self, task: Task, outcome: Result<()>) -> Result<()> {
        let delay = &mut self.delays[task as usize];
        *delay = match outcome {
            Ok(()) => Duration::ZERO,
            Err(_) => (2 * *delay).clamp(FIRST_DELAY, LONGEST_DELAY),
        };
        self.not_before[task as usize] = outcome.is_err().then(|| Instant::now() + *delay);
        outcome
    }
}
