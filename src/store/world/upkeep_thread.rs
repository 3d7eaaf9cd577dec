//! The thread on which a world does its own upkeep. It sleeps until a task is due, or a commit wakes it.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle, Thread};

use super::fair_mutex::FairMutex;
use super::schedule::Schedule;
use super::writer::Writer;
use crate::error::Result;
use crate::mutex::lock;
use crate::world::host::Instant;

pub(super) struct UpkeepThread {
    thread: Thread,
    handle: Mutex<Option<JoinHandle<()>>>,
    is_stopping: Arc<AtomicBool>,
}

impl UpkeepThread {
    pub(super) fn start(writer: &Arc<Writer>, schedule: &Arc<FairMutex<Schedule>>) -> Result<Self> {
        let is_stopping = Arc::new(AtomicBool::new(false));
        let shared = (writer.clone(), schedule.clone(), is_stopping.clone());
        let handle = thread::Builder::new()
            .name("bytegrid upkeep".into())
            .spawn(move || run_reporting_panics(&shared.0, &shared.1, &shared.2))
            .map_err(|cause| writer.error("start a thread for", cause))?;
        Ok(Self { thread: handle.thread().clone(), handle: Mutex::new(Some(handle)), is_stopping })
    }

    /// Has the thread look at the schedule again.
    pub(super) fn wake(&self) {
        self.thread.unpark();
    }

    /// Waits for the thread to end its present step, and then itself.
    pub(super) fn stop(&self) {
        self.is_stopping.store(true, Relaxed);
        self.wake();
        if let Some(handle) = lock(&self.handle).take() {
            // A panic has been reported by the thread itself.
            let _ = handle.join();
        }
    }
}

/// A panic may have left a step half done, and nothing would sync the deferred commits after it. So it
/// poisons the writer.
fn run_reporting_panics(
    writer: &Arc<Writer>,
    schedule: &FairMutex<Schedule>,
    is_stopping: &AtomicBool,
) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| run(writer, schedule, is_stopping))) {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let error =
            || writer.error("keep up", io::Error::other(format!("upkeep panicked: {text}")));
        writer.health.poison.set(&writer.name, error());
        // The writer may have been poisoned first, with no word of the panic.
        writer.report(error());
    }
}

fn run(writer: &Arc<Writer>, schedule: &FairMutex<Schedule>, is_stopping: &AtomicBool) {
    while !is_stopping.load(Relaxed) {
        let mut schedule = schedule.lock();
        let next = schedule.next_task(writer).map(|task| schedule.step(writer, task));
        drop(schedule);
        match next {
            Ok(outcome) => outcome.unwrap_or_else(|error| writer.report(error)),
            Err(Some(due)) => thread::park_timeout(due.saturating_duration_since(Instant::now())),
            Err(None) => thread::park(),
        }
    }
}
