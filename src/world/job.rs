//! Long work that can stop after any bounded step, and go on later on any thread.
//!
//! A job is an `async` function that awaits nothing but [`pause`]. The compiler turns it into a state
//! machine, and no runtime is involved. A job holds no lock across a pause, and dropping it at one
//! cancels it safely.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use crate::error::Result;

/// About how many bytes of tiles a job goes through between two pauses.
pub(crate) const STEP: u64 = 32 << 10;

pub(crate) type Job<'a, T = ()> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// Ends the job's present step.
pub(crate) async fn pause() {
    let mut has_paused = false;
    poll_fn(
        |_| if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
}

/// Runs a job up to its next pause. Returns its outcome if it has ended.
pub(crate) fn step<F: Future + ?Sized>(job: Pin<&mut F>) -> Option<F::Output> {
    match job.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => Some(outcome),
        Poll::Pending => None,
    }
}

/// Runs a job to its end.
pub(crate) fn run<T>(job: impl Future<Output = T>) -> T {
    let mut job = pin!(job);
    loop {
        if let Some(outcome) = step(job.as_mut()) {
            return outcome;
        }
    }
}
