//! A mutex that two busy threads really share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A plain mutex lets the thread that has just released it take it again before a waiter wakes, so a
/// writer that commits without rest could starve its own upkeep. Here a waiter holds the way in.
#[derive(Debug, Default)]
pub(crate) struct Turns<T> {
    entrance: Mutex<()>,
    value: Mutex<T>,
}

impl<T> Turns<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { entrance: Mutex::new(()), value: Mutex::new(value) }
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        let _entrance = self.entrance.lock().unwrap_or_else(PoisonError::into_inner);
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
