//! Sharing out the end of a file between the log and the tiles.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use super::PAGE;
use crate::mutex::lock;
use crate::store::backend::File;

pub(super) struct GrowingFile {
    pub(super) file: Arc<dyn File>,
    /// All before this offset has been given out.
    end: AtomicU64,
    /// Held while `end` changes, so that no pages are given out while the file is being cut short.
    changing: Mutex<()>,
}

/// Whole pages that have been given out. Dropping this gives them back, as far as that can be done, so
/// that work which fails on a nearly full disk does not use up the last room for good.
pub(super) struct Reservation<'a> {
    owner: &'a GrowingFile,
    pub(super) pages: Range<u64>,
}

impl GrowingFile {
    /// For a file whose first `len` bytes are in use.
    pub(super) fn new(file: Arc<dyn File>, len: u64) -> Self {
        Self { file, end: len.next_multiple_of(PAGE).into(), changing: Mutex::new(()) }
    }

    pub(super) fn end(&self) -> u64 {
        self.end.load(SeqCst)
    }

    /// Gives out enough pages for `len` bytes.
    pub(super) fn reserve(&self, len: u64) -> Reservation<'_> {
        let (_changing, len) = (lock(&self.changing), len.next_multiple_of(PAGE));
        let start = self.end.fetch_add(len, SeqCst);
        Reservation { owner: self, pages: start..start + len }
    }

    /// Takes back pages that nothing leads to. If later ones have been given out, they stay as dead
    /// bytes until the next compaction.
    pub(super) fn give_back(&self, pages: Range<u64>) {
        let _changing = lock(&self.changing);
        if !pages.is_empty() && self.end() == pages.end {
            self.end.store(pages.start, SeqCst);
            if self.file.len().is_ok_and(|len| len > pages.start) {
                // If this fails, the bytes are merely overwritten later.
                let _ = self.file.set_len(pages.start);
            }
        }
    }
}

impl Reservation<'_> {
    /// The pages, which are now in use for good.
    pub(super) fn keep(mut self) -> Range<u64> {
        std::mem::take(&mut self.pages)
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.owner.give_back(self.pages.clone());
    }
}
