//! Which process may change a file, when a fork has given two of them the same handle and lock.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};
use std::{io, process, thread};

use super::os::SharedWord;

/// No process has either number: the owner is unlocking the file, or has given it up for good.
const UNLOCKING: u64 = 0;
const ABANDONED: u64 = u64::MAX;

/// The owner's process id in the high half of a word, and a count of its changes in the low half.
///
/// At first the opener owns the file, and no child can. Once the word is [shared](Self::share), a child
/// can take over if nothing has changed since the fork, and all others then find that they are stale.
#[derive(Debug)]
pub(super) struct Owner {
    /// The word as this process last knew it.
    seen: AtomicU64,
    shared: Option<SharedWord>,
}

fn mine(count: u64) -> u64 {
    u64::from(process::id()) << 32 | u64::from(count as u32)
}

fn is_mine(word: u64) -> bool {
    word == mine(word)
}

impl Owner {
    pub(super) fn new() -> Self {
        Self { seen: mine(0).into(), shared: None }
    }

    pub(super) fn share(&mut self) -> io::Result<()> {
        let shared = self.shared.insert(SharedWord::new()?);
        shared.get().store(self.seen.load(SeqCst), SeqCst);
        Ok(())
    }

    pub(super) fn is_this_process(&self) -> bool {
        is_mine(self.word().load(SeqCst))
    }

    /// Returns whether this process may make a change. If so, all forks so far become stale.
    pub(super) fn count_change(&self) -> bool {
        let next = |word| is_mine(word).then(|| mine(word + 1));
        let counted = self.word().fetch_update(SeqCst, SeqCst, next);
        if let (Ok(word), Some(_)) = (counted, &self.shared) {
            self.seen.store(mine(word + 1), SeqCst);
        }
        counted.is_ok()
    }

    /// Returns whether this process now owns the file.
    pub(super) fn take_over(&self) -> bool {
        let Some(shared) = &self.shared else { return false };
        let (seen, start) = (self.seen.load(SeqCst), Instant::now());
        loop {
            match shared.get().compare_exchange(seen, mine(seen), SeqCst, SeqCst) {
                // The wait has a limit, since the owner may have been killed just then.
                Err(UNLOCKING) if start.elapsed() < Duration::from_secs(5) => thread::yield_now(),
                _ => return self.count_change(),
            }
        }
    }

    pub(super) fn abandon(&self) {
        self.word().store(ABANDONED, SeqCst);
    }

    /// Runs `unlock` if this process owns the file. No child takes over meanwhile.
    pub(super) fn release(&self, unlock: impl FnOnce()) {
        let busy = |word| is_mine(word).then_some(UNLOCKING);
        if let Ok(word) = self.word().fetch_update(SeqCst, SeqCst, busy) {
            unlock();
            self.word().store(word, SeqCst);
        }
    }

    fn word(&self) -> &AtomicU64 {
        self.shared.as_ref().map_or(&self.seen, SharedWord::get)
    }
}
