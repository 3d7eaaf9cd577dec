//! A world's store on a back end: a writer, with its schedule and perhaps a thread.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use super::commit::Commit;
use super::compaction::{GAIN, Occasion};
use super::fair_mutex::FairMutex;
use super::options::WorldOptions;
use super::schedule::{Schedule, Task};
use super::upkeep_thread::UpkeepThread;
use super::writer::Writer;
use crate::error::{Error, Result};
use crate::mutex::lock;
use crate::store::backend::{Backend, File};
use crate::world::handle::World;
use crate::world::history::label::Label;
use crate::world::host::Instant;
use crate::world::job::{self, STEP};
use crate::world::store::{Amendment, CommitKind, Store};
use crate::world::tree::write::Meter;
use crate::world::view::{Snapshot, View};

/// Work is overdue, and a transaction does it before it begins, at this many times its budget.
const OVERDUE: u64 = 2;

pub(super) struct FileStore {
    writer: Arc<Writer>,
    schedule: Arc<FairMutex<Schedule>>,
    thread: Option<Arc<UpkeepThread>>,
    /// A transaction measures the room before it begins, once the writer's pressure has reached this.
    next_look: AtomicU64,
    /// The bytes of work that commits owe to a compaction which has fallen behind them.
    debt: AtomicU64,
    is_closed: AtomicBool,
}

// A panic in a step drops its job, and one that may have left the file in doubt poisons the writer.
impl std::panic::UnwindSafe for FileStore {}
impl std::panic::RefUnwindSafe for FileStore {}

impl FileStore {
    /// A world on the live file of a back end that has been opened.
    pub(super) fn open(
        backend: Box<dyn Backend>,
        file: Arc<dyn File>,
        options: &WorldOptions,
    ) -> Result<World> {
        let (writer, schedule) = (Arc::new(Writer::new(backend, file, options)?), Arc::default());
        match writer.recover() {
            // The log holds everything, and the first transaction will try again.
            Err(error) if !error.is_disk_full() => return Err(error),
            _ => writer.free_retired(),
        }
        let thread = options.has_thread.then(|| UpkeepThread::start(&writer, &schedule));
        let store = Self {
            thread: thread.transpose()?.map(Arc::new),
            writer,
            schedule,
            next_look: 0.into(),
            debt: 0.into(),
            is_closed: false.into(),
        };
        Ok(World::with_store(store.writer.latest.clone(), Arc::new(store)))
    }

    /// Refuses if the writer cannot go on, and makes an adopted log's commits durable.
    fn check_and_recover(&self) -> Result<()> {
        self.writer.check_process().and_then(|()| self.writer.check())?;
        if self.writer.is_adopted() {
            self.with_schedule(|schedule| {
                schedule.cancel();
                self.writer.recover()
            })?;
        }
        Ok(())
    }

    /// Runs `work` with the schedule locked, and then has the thread look at what is due.
    fn with_schedule<T>(&self, work: impl FnOnce(&mut Schedule) -> T) -> T {
        let result = work(&mut self.schedule.lock());
        self.wake();
        result
    }

    fn wake(&self) {
        self.thread.iter().for_each(|thread| thread.wake());
    }

    /// Runs a job that the caller has asked for, and frees what it has replaced.
    fn run_asked(
        &self,
        current: &mut Snapshot,
        job: impl FnOnce(&mut Schedule) -> Result<()>,
    ) -> Result<()> {
        self.check_and_recover()?;
        let result = self.with_schedule(|schedule| {
            // The world's own view may hold a file that upkeep has replaced, and whose room the job needs.
            self.let_go(current);
            job(schedule)
        });
        self.let_go(current);
        self.next_look.store(0, Relaxed);
        result
    }

    /// Frees a tree or a file that has been replaced, unless a snapshot of the user's still reads it.
    fn let_go(&self, current: &mut Snapshot) {
        *current = self.writer.latest.get();
        self.writer.free_retired();
    }

    /// Keeps the failure of work that the caller did not ask for. Only poison stops the caller.
    fn report(&self, outcome: Result<()>) -> Result<()> {
        outcome.unwrap_or_else(|error| self.writer.report(error));
        self.writer.check()
    }

    /// Compacts now, if the next commits might otherwise take the room that a compaction needs. With no
    /// thread, it also does so if one is overdue.
    fn make_room(&self, schedule: &mut Schedule, current: &mut Snapshot) -> Result<()> {
        let (writer, is_manual) = (&self.writer, self.thread.is_none());
        self.let_go(current);
        let mut room = schedule.measure(writer);
        let allowance = writer.options.dead.saturating_mul(OVERDUE);
        let is_urgent = room.is_short() || (is_manual && room.is_mostly_dead(allowance));
        let may_work = schedule.running() == Some(Task::Compaction)
            || (room.check_copy_fits().is_ok() && !schedule.keeps_failing(Task::Compaction));
        // Once commits fail there is nothing to lose by trying, however little room there seems to be.
        let is_stuck = writer.gauges.was_disk_full.swap(false, Relaxed) && room.has_much_dead();
        if is_stuck || (is_urgent && may_work) {
            if schedule.running() != Some(Task::Compaction) {
                schedule.start(writer, Task::Compaction);
            }
            self.report(schedule.finish_long_job(writer))?;
            self.let_go(current);
            room = schedule.measure(writer);
        }
        let most = if is_manual { room.notable_growth() } else { u64::MAX };
        self.next_look.store(writer.pressure() + (room.slack() / 4).clamp(STEP, most), Relaxed);
        Ok(())
    }

    /// Does what a thread would have done by now, for a caller who has not called for upkeep.
    fn do_overdue_upkeep(&self, current: &mut Snapshot) -> Result<()> {
        let (writer, options) = (&self.writer, &self.writer.options);
        let is_older =
            |since: Option<Instant>, age| since.is_some_and(|since| since.elapsed() >= age);
        if is_older(*lock(&writer.gauges.lazy_since), options.save_within) {
            self.save()?;
        }
        if is_older(
            writer.live.load().with_log(|log| log.unsynced_since).flatten(),
            options.sync_within,
        ) {
            self.schedule.lock().step(writer, Task::Sync)?;
        }
        if writer.is_over_budget(OVERDUE) && !self.schedule.lock().is_delayed(Task::Checkpoint) {
            self.report(self.with_schedule(|schedule| self.checkpoint_now(schedule)))?;
        }
        if writer.retired_count() > 0 {
            self.let_go(current);
        }
        Ok(())
    }

    /// Ends the job that is under way, and checkpoints whatever that has left unsaved.
    fn checkpoint_now(&self, schedule: &mut Schedule) -> Result<()> {
        self.report(schedule.finish_long_job(&self.writer))?;
        schedule.start(&self.writer, Task::Checkpoint);
        schedule.finish_long_job(&self.writer)
    }

    /// Takes the steps that the last commit owes to a compaction which has fallen behind.
    fn help_compaction(&self) -> Result<()> {
        let debt = self.debt.load(Relaxed) + GAIN * self.writer.usual_change();
        self.debt.store(debt % STEP, Relaxed);
        if debt < STEP {
            return Ok(());
        }
        let help = |schedule: &mut Schedule| {
            (0..debt / STEP).try_for_each(|_| schedule.step_long_job(&self.writer))
        };
        self.report(self.with_schedule(help))
    }
}

impl Store for FileStore {
    fn prepare(&self, current: &mut Snapshot) -> Result<()> {
        let (writer, gauges) = (&self.writer, &self.writer.gauges);
        self.check_and_recover()?;
        if gauges.was_disk_full.load(Relaxed) || writer.pressure() >= self.next_look.load(Relaxed) {
            self.with_schedule(|schedule| self.make_room(schedule, current))?;
        }
        if gauges.has_save_failed.load(Relaxed) {
            self.save()?;
        }
        if gauges.is_compaction_behind.load(Relaxed) {
            self.help_compaction()?;
        }
        if writer.has_too_much_unsaved(OVERDUE) {
            self.with_schedule(|schedule| {
                self.report(schedule.finish_long_job(writer))?;
                let is_still_due = writer.has_too_much_unsaved(OVERDUE);
                if is_still_due { self.checkpoint_now(schedule) } else { Ok(()) }
            })?;
        }
        if self.thread.is_none() { self.do_overdue_upkeep(current) } else { Ok(()) }
    }

    fn commit(
        &self,
        base: &View,
        view: View,
        meter: Meter,
        label: &Label,
        kind: CommitKind,
    ) -> Result<()> {
        let writer = &self.writer;
        writer.check_process()?;
        let commit = Commit::new(base, view, meter, label, kind)?;
        let mut commits = writer.commits.lock();
        while commits.are_held {
            drop(commits);
            self.report(self.with_schedule(|schedule| schedule.step_long_job(writer)))?;
            commits = writer.commits.lock();
        }
        let has_work = writer.commit(&mut commits, commit);
        drop(commits);
        // A commit that failed may have saved lazy ones, which now need a sync.
        if !matches!(has_work, Ok(false)) {
            self.wake();
        }
        has_work.map(drop)
    }

    fn save(&self) -> Result<()> {
        self.writer.check_process()?;
        self.writer.save(&mut self.writer.commits.lock()).inspect(|()| self.wake())
    }

    fn make_durable(&self, commit: u64) -> Result<()> {
        let writer = &self.writer;
        writer.check_process()?;
        if self.is_closed.load(SeqCst) {
            // The thread that is closing the world holds the schedule until it has done so.
            let _closed = self.schedule.lock();
            let is_durable = writer.health.durable_commit.load(SeqCst) >= commit;
            return if is_durable { Ok(()) } else { writer.check().and(writer.check_live()) };
        }
        self.check_and_recover()?;
        writer.make_durable(commit)?;
        writer
            .check_live()
            .or_else(|error| if self.is_closed.load(SeqCst) { Ok(()) } else { Err(error) })
    }

    fn checkpoint(&self, current: &mut Snapshot) -> Result<()> {
        self.run_asked(current, |schedule| self.checkpoint_now(schedule))?;
        self.make_durable(current.commit)
    }

    fn compact(&self, current: &mut Snapshot) -> Result<()> {
        self.run_asked(current, |schedule| {
            schedule.cancel();
            self.writer.free_retired();
            self.writer.sync_before_long_work()?;
            job::run(self.writer.clone().compact(Occasion::Asked))
        })
    }

    fn replace(&self, current: &mut Snapshot, view: &View) -> Result<bool> {
        let replace = |schedule: &mut Schedule| {
            schedule.cancel();
            self.writer.sync_before_long_work()?;
            self.writer.replace_with(view)
        };
        self.run_asked(current, replace).map(|()| true)
    }

    fn amend(&self, current: &mut Snapshot, change: Amendment<'_>) -> Result<bool> {
        let store = |schedule: &mut Schedule| {
            // A compaction that is under way gives the tags and the history new places, so it must end first.
            self.report(schedule.finish_long_job(&self.writer))?;
            job::run(self.writer.clone().checkpoint_with(Some(change)))
        };
        self.run_asked(current, store).map(|()| true)
    }

    fn upkeep(&self, time: Duration) -> Result<bool> {
        self.check_and_recover()?;
        let start = Instant::now();
        self.with_schedule(|schedule| {
            let mut is_first = true;
            while let Ok(task) = schedule.next_task(&self.writer) {
                if !std::mem::take(&mut is_first) && start.elapsed() >= time {
                    return Ok(true);
                }
                self.report(schedule.step(&self.writer, task))?;
            }
            Ok(false)
        })
    }

    #[cfg(feature = "testing")]
    fn start_job(&self, is_compaction: bool) {
        let task = if is_compaction { Task::Compaction } else { Task::Checkpoint };
        self.with_schedule(|schedule| schedule.start(&self.writer, task));
    }

    fn upkeep_error(&self) -> Option<Error> {
        self.writer.check_process().err().or_else(|| self.writer.take_failure())
    }

    fn close(&self, current: &mut Snapshot) -> Result<()> {
        if let Err(error) = self.writer.check_process() {
            // The thread is the parent's, and so are the locks that it may hold.
            std::mem::forget((self.thread.clone(), self.schedule.clone(), self.writer.clone()));
            return Err(error);
        }
        self.thread.iter().for_each(|thread| thread.stop());
        let mut schedule = self.schedule.lock();
        if self.is_closed.swap(true, SeqCst) {
            return Ok(());
        }
        schedule.cancel();
        self.writer.free_retired();
        let closed = self.writer.write_closed_file();
        // A back end can free a file that the close has replaced only while it is still there.
        self.let_go(current);
        self.writer.drop_backend();
        closed.inspect_err(|error| log::warn!("closing failed: {error}"))
    }
}

impl fmt::Debug for FileStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileStore").field("name", &self.writer.name).finish_non_exhaustive()
    }
}
