//! The ledger: a view's history, as what has been filed and the entries that have come since.

use std::sync::{Arc, OnceLock};

use arc_swap::ArcSwapOption;

use super::filed::Filed;
use super::filing;
use super::keep::Keep;
use super::label::{Clock, Label};
use super::record::{Recorded, encode_entry};
use super::sheet_writer::{Destination, OldSheets};
use crate::error::Result;
use crate::world::job;
use crate::world::layer::LayerInfo;
use crate::world::tree::slot::Place;
use crate::world::view::{Snapshot, View};

/// A world in memory files its entries once they hold this much memory, or a quarter of its size limit.
const FILING_MEMORY: u64 = 1 << 20;

#[derive(Debug)]
pub(crate) struct Ledger {
    filed: Arc<Filed>,
    recent: Option<Arc<Recent>>,
    /// Present while there are lazy commits that have not been saved.
    lazy: Option<Lazy>,
    /// The last filing that a query made for this ledger or a relative, which the next can start from.
    last_filing: Arc<ArcSwapOption<(Arc<Recent>, Arc<Filed>)>>,
    /// All of it, filed in memory, once a query has needed that.
    whole: OnceLock<Arc<Filed>>,
}

/// The entries that have not been filed, newest first. Each view shares all but one with the view before.
struct Recent {
    entry: Recorded,
    earlier: Option<Arc<Recent>>,
    /// The memory of this entry and the earlier ones.
    memory: usize,
}

/// Lazy commits become one entry, which is recorded when they are saved.
#[derive(Clone, Debug)]
struct Lazy {
    /// The view before the first of them.
    base: Snapshot,
    label: Label,
}

impl Ledger {
    pub(crate) fn new(filed: Filed) -> Arc<Self> {
        let (filed, last_filing, whole) = (Arc::new(filed), Arc::default(), OnceLock::new());
        Arc::new(Self { filed, recent: None, lazy: None, last_filing, whole })
    }

    /// What has been filed, which for a stored view is all.
    pub(crate) fn filed(&self) -> &Filed {
        &self.filed
    }

    pub(crate) fn keep(&self) -> &Keep {
        &self.filed.keep
    }

    /// Returns a ledger that has the same policy, and starts at this commit.
    pub(crate) fn restarted(&self, commit: u64) -> Arc<Self> {
        Self::new(Filed::starting(self.filed.keep.clone(), commit))
    }

    /// The memory of the entries that have not been filed.
    pub(crate) fn memory(&self) -> usize {
        self.recent.as_ref().map_or(0, |recent| recent.memory)
    }

    /// About how many bytes of the file it needs.
    pub(crate) fn stored_len(&self) -> u64 {
        self.filed.len()
    }

    /// The time of the last commit.
    pub(super) fn time(&self) -> u64 {
        self.clock().time.max(self.lazy.as_ref().and_then(|lazy| lazy.label.time).unwrap_or(0))
    }

    /// Returns the ledger after a commit that follows `base`, and has this entry.
    pub(crate) fn with_entry(&self, entry: &[u8], base: &View, commit: u64) -> Result<Arc<Self>> {
        let entry = Recorded::new(entry, base, self.clock(), commit)?;
        Ok(self.with(Some(Recent::after(self.recent.clone(), entry)), None))
    }

    /// Returns the ledger after a lazy commit that follows `base`.
    pub(crate) fn with_lazy(&self, base: &Snapshot, label: &Label) -> Arc<Self> {
        let time = self.lazy.as_ref().and_then(|lazy| lazy.label.time).max(Some(label.reading()));
        let base = self.lazy.as_ref().map_or(base, |lazy| &lazy.base).clone();
        self.with(
            self.recent.clone(),
            Some(Lazy { base, label: Label { time, ..Label::default() } }),
        )
    }

    /// Returns the entry of the lazy commits that made `view`, if there are any, and the ledger that has it.
    pub(crate) fn with_lazy_saved(&self, view: &View) -> Result<Option<(Vec<u8>, Arc<Self>)>> {
        let Some(Lazy { base, label }) = &self.lazy else { return Ok(None) };
        let entry = encode_entry(base, view, self.keep(), label)?;
        let ledger = self.with_entry(&entry, base, view.commit)?;
        Ok(Some((entry, ledger)))
    }

    /// Returns the same entries, of which those that `base` has filed are taken from there.
    pub(crate) fn rebased(self: &Arc<Self>, base: &Self) -> Arc<Self> {
        if Arc::ptr_eq(&self.filed, &base.filed) {
            return self.clone();
        }
        let filed = base.filed.newest.commit;
        let later = self.recent().take_while(|recent| recent.entry.commit > filed);
        let entries: Vec<_> = later.map(|recent| recent.entry.clone()).collect();
        let after = |earlier, entry| Some(Recent::after(earlier, entry));
        let lazy = self.lazy.clone().filter(|lazy| lazy.base.commit >= filed);
        base.with(entries.into_iter().rev().fold(None, after), lazy)
    }

    fn with(&self, recent: Option<Arc<Recent>>, lazy: Option<Lazy>) -> Arc<Self> {
        let (filed, last_filing) = (self.filed.clone(), self.last_filing.clone());
        Arc::new(Self { filed, recent, lazy, last_filing, whole: OnceLock::new() })
    }

    fn clock(&self) -> Clock {
        self.recent.as_ref().map_or(self.filed.clock, |recent| recent.entry.clock)
    }

    fn recent(&self) -> impl Iterator<Item = &Arc<Recent>> {
        std::iter::successors(self.recent.as_ref(), |recent| recent.earlier.as_ref())
    }

    /// Files all of the history of `view`, whose ledger this is.
    pub(crate) async fn file(
        &self,
        view: &View,
        destination: Destination<'_>,
    ) -> Result<Arc<Self>> {
        let saved = self.with_lazy_saved(view)?;
        let ledger = saved.as_ref().map_or(self, |(_, ledger)| ledger);
        let mut entries: Vec<_> = ledger.recent().map(|recent| &recent.entry).collect();
        entries.reverse();
        filing::file(view, &self.filed, &entries, destination).await.map(Self::new)
    }

    /// Returns all of the history of `view`, whose ledger this is, in the form that queries read.
    pub(super) fn whole(&self, view: &View) -> Result<Arc<Filed>> {
        if let Some(whole) = self.whole.get() {
            return Ok(whole.clone());
        }
        let saved = self.with_lazy_saved(view)?;
        let ledger = saved.as_ref().map_or(self, |(_, ledger)| ledger);
        let Some(newest) = &ledger.recent else { return Ok(self.filed.clone()) };

        let (last, mut start, mut entries) =
            (self.last_filing.load_full(), &self.filed, Vec::new());
        for recent in ledger.recent() {
            match &last {
                Some(last) if Arc::ptr_eq(&last.0, recent) => {
                    start = &last.1;
                    break;
                }
                _ => entries.push(&recent.entry),
            }
        }
        entries.reverse();
        // A size limit is left to upkeep, so that no query finds less than a later one would.
        let mut unlimited = Filed::clone(start);
        unlimited.keep = Arc::new(self.keep().without_size_limit());
        let filed = job::run(filing::file(view, &unlimited, &entries, in_memory(OldSheets::Stay)))?;
        let whole = Arc::new(Filed { keep: self.filed.keep.clone(), ..filed });
        // The entry of unsaved lazy commits is in no other ledger.
        if saved.is_none() {
            self.last_filing.store(Some(Arc::new((newest.clone(), whole.clone()))));
        }
        Ok(self.whole.get_or_init(|| whole).clone())
    }
}

pub(crate) fn in_memory(old_sheets: OldSheets) -> Destination<'static> {
    Destination { file: None, old_sheets }
}

impl Recent {
    fn after(earlier: Option<Arc<Self>>, entry: Recorded) -> Arc<Self> {
        let memory = entry.memory() + earlier.as_ref().map_or(0, |earlier| earlier.memory);
        Arc::new(Self { entry, earlier, memory })
    }
}

/// The list can be far longer than the stack is deep.
impl Drop for Recent {
    fn drop(&mut self) {
        let mut earlier = self.earlier.take();
        while let Some(mut recent) = earlier.and_then(Arc::into_inner) {
            earlier = recent.earlier.take();
        }
    }
}

impl std::fmt::Debug for Recent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recent").field("commit", &self.entry.commit).finish_non_exhaustive()
    }
}

impl View {
    /// Returns the entry of the commit that makes `view` of this one, if history is on.
    pub(crate) fn entry_for(&self, view: &Self, label: &Label) -> Result<Option<Vec<u8>>> {
        self.ledger
            .as_ref()
            .map(|ledger| encode_entry(self, view, ledger.keep(), label))
            .transpose()
    }

    /// Gives this view, which is the commit after `base`, its entry. It is for worlds that have no log.
    pub(crate) fn record(&mut self, base: &Self, label: &Label) -> Result<()> {
        let Some((ledger, entry)) = base.ledger.as_ref().zip(base.entry_for(self, label)?) else {
            return Ok(());
        };
        // A fork may start from lazy commits that have not been saved.
        let saved = ledger.with_lazy_saved(base)?;
        let ledger = saved.as_ref().map_or(ledger, |(_, saved)| saved);
        self.ledger = Some(ledger.with_entry(&entry, base, self.commit)?);
        Ok(())
    }

    /// Whether a world in memory should file its recent entries now.
    pub(crate) fn is_filing_due(&self) -> bool {
        self.ledger.as_ref().is_some_and(|ledger| {
            let quarter = ledger.keep().max_size().map_or(u64::MAX, |limit| limit / 4);
            ledger.memory() as u64 > FILING_MEMORY.min(quarter)
        })
    }

    pub(crate) fn file_in_memory(&mut self, old_sheets: OldSheets) -> Result<()> {
        if let Some(ledger) = &self.ledger {
            self.ledger = Some(job::run(ledger.file(self, in_memory(old_sheets)))?);
        }
        Ok(())
    }

    /// Reads and checks all the sheets of its history that are in its file.
    pub(crate) fn check_history(&self) -> Result<()> {
        self.read_history(OldSheets::Check)
    }

    /// Whether a part of its history has no sound copy.
    pub(crate) fn has_damaged_history(&self) -> bool {
        let mut recent = self.ledger.iter().flat_map(|ledger| ledger.recent());
        recent.any(|recent| recent.entry.has_damage())
            || self.read_history(OldSheets::Copy).is_err()
    }

    fn read_history(&self, old_sheets: OldSheets) -> Result<()> {
        let Some(ledger) = &self.ledger else { return Ok(()) };
        let mut discard = |_: &[u8], _| Ok((Place::DAMAGED, None));
        let destination = Destination { file: Some(&mut discard), old_sheets };
        job::run(filing::file(self, &ledger.filed, &[], destination)).map(drop)
    }

    /// Whether an entry that has not been filed keeps old values in a file that has since been replaced.
    pub(crate) fn has_history_in_another_file(&self) -> bool {
        let recent = self.ledger.iter().flat_map(|ledger| ledger.recent());
        let mut files =
            recent.filter_map(|recent| recent.entry.replaced.as_ref()?.backing.as_ref());
        files.any(|file| !self.is_backed_by(file))
    }

    /// The view before the lazy commits whose entry has not been recorded yet, if there are any.
    pub(crate) fn before_lazy_entry(&self) -> Option<&Snapshot> {
        Some(&self.ledger.as_ref()?.lazy.as_ref()?.base)
    }

    /// In a past snapshot, the layers that it had but whose values history did not keep.
    pub(crate) fn left_out(&self) -> &[LayerInfo] {
        let filed = self.ledger.as_ref().map(|ledger| &ledger.filed);
        filed
            .filter(|filed| filed.newest.commit == self.commit)
            .map_or(&[], |filed| &filed.left_out)
    }
}
