//! A mutex that two busy threads really share.

use std::sync::{Mutex, MutexGuard};

use crate::mutex::lock;

/// A plain mutex lets the thread that has just released it take it again before a waiter wakes, so a
/// writer that commits without rest could starve its own upkeep. Here the next thread in line holds a
/// second mutex while it waits, and any other must queue behind that.
#[derive(Debug, Default)]
pub(super) struct FairMutex<T> {
    next_in_line: Mutex<()>,
    value: Mutex<T>,
}

impl<T> FairMutex<T> {
    pub(super) fn lock(&self) -> MutexGuard<'_, T> {
        let _next_in_line = lock(&self.next_in_line);
        lock(&self.value)
    }
}
