//! Putting new sheets in memory or in a file, and taking old ones along.

use std::sync::Arc;

use super::sheet::{Blob, Link, MAX_DEPTH, Sheet, Sheets, Target};
use crate::error::Result;
use crate::world::job::{Job, STEP, pause};
use crate::world::tree::slot::Place;

/// A sheet of up to this many bytes is written within its parent, and likewise a blob within its sheet.
const MAX_INLINE_SHEET: usize = 256;
pub(super) const MAX_INLINE_BLOB: usize = 128;

/// Appends bytes to a file, twice if the flag says so. Returns their place, and the offset of the twin.
pub(crate) type Append<'a> =
    &'a mut (dyn FnMut(&[u8], bool) -> Result<(Place, Option<u64>)> + Send);

/// What becomes of the sheets that are in the view's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OldSheets {
    /// They stay where they are.
    Stay,
    /// They are copied, and one that has rotted is marked as damaged.
    Move,
    /// They are copied, and one that has rotted is marked as lost.
    Load,
    /// They are copied, and damage is an error.
    Copy,
    /// Like `Copy`, and damage to one of two twins is an error too.
    Check,
}

/// Where history is filed to.
pub(crate) struct Destination<'a> {
    /// `None` is memory.
    pub(crate) file: Option<Append<'a>>,
    pub(crate) old_sheets: OldSheets,
}

/// It reads only the source, and never what it has written.
pub(super) struct SheetWriter<'a, 'd> {
    pub(super) source: Sheets<'a>,
    destination: Destination<'d>,
    /// The bytes that it has gone through since its last pause.
    work: u64,
}

impl<'a, 'd> SheetWriter<'a, 'd> {
    pub(super) fn new(source: Sheets<'a>, destination: Destination<'d>) -> Self {
        Self { source, destination, work: 0 }
    }

    /// Counts some work, and ends the job's step if there has been enough.
    pub(super) async fn pace(&mut self, work: u64) {
        self.work += work;
        if self.work >= STEP {
            self.work = 0;
            pause().await;
        }
    }

    /// Adds a sheet whose links and blobs have come from this writer.
    pub(super) fn put(
        &mut self,
        mut sheet: Sheet,
        extent @ (first, last): (u64, u64),
    ) -> Result<Link> {
        self.work += sheet.body.len() as u64;
        let Some(append) = &mut self.destination.file else {
            return Ok(Link::in_memory(sheet, extent));
        };
        sheet.pack();
        let mut bytes = Vec::new();
        sheet.encode(&mut bytes);
        if bytes.len() <= MAX_INLINE_SHEET {
            return Ok(Link::in_memory(sheet, extent));
        }
        let (place, twin) = append(&bytes, !sheet.has_rows())?;
        let own: u64 = place.with_twin(twin).map(|copy| u64::from(copy.len)).sum();
        self.work += own;
        let len = own.saturating_add(sheet.stored_below());
        Ok(Link { first, last, len, target: Target::Stored { place, twin } })
    }

    /// Takes along a sheet of the source, and all below it, unchanged.
    pub(super) fn keep<'s>(&'s mut self, link: &'s Link, depth: usize) -> Job<'s, Link> {
        Box::pin(async move {
            let stays = self.destination.old_sheets == OldSheets::Stay;
            let is_in_place = match link.target {
                Target::Memory(_) => stays && self.destination.file.is_none(),
                Target::Stored { .. } => stays,
                Target::Lost => true,
            };
            if is_in_place {
                return Ok(link.clone());
            }
            let Some(sheet) = self.read(link, depth, Sheets::read, Some)? else {
                return Ok(self.stand_in(link));
            };
            let mut sheet = Arc::unwrap_or_clone(sheet);
            for below in &mut sheet.links {
                *below = self.keep(below, depth + 1).await?;
            }
            for blob in &mut sheet.blobs {
                *blob = self.keep_blob(blob, link.last).await?;
            }
            self.pace(64).await;
            self.put(sheet, (link.first, link.last))
        })
    }

    /// Takes along a blob that is in memory or in the source, and is needed up to this commit.
    pub(super) async fn keep_blob(&mut self, blob: &Blob, commit: u64) -> Result<Blob> {
        let (source, old_sheets) = (self.source, self.destination.old_sheets);
        let read = || source.blob(blob)?.ok_or_else(|| source.unreadable(commit, commit));
        let bytes = match blob {
            Blob::Lost => return Ok(Blob::Lost),
            Blob::Stored(_) if old_sheets == OldSheets::Stay => return Ok(blob.clone()),
            _ => self.unless_given_up(read)?,
        };
        self.pace(blob.len()).await;
        Ok(match (bytes, &mut self.destination.file) {
            (None, _) if old_sheets == OldSheets::Load => Blob::Lost,
            (None, _) => Blob::Stored(Place::DAMAGED),
            (Some(bytes), Some(append)) if bytes.len() > MAX_INLINE_BLOB => {
                Blob::Stored(append(&bytes, false)?.0)
            }
            (Some(bytes), _) => Blob::Memory(bytes),
        })
    }

    /// Reads a sheet that is to be rewritten, through `parse`. Returns `None` if it must be done without.
    pub(super) fn open<T>(
        &self,
        link: &Link,
        depth: usize,
        parse: impl Fn(Arc<Sheet>) -> Option<T>,
    ) -> Result<Option<T>> {
        // A sheet that is rewritten to a file is never read again, and would only fill the cache.
        let get = if self.destination.file.is_some() { Sheets::unpack } else { Sheets::open };
        self.read(link, depth, get, parse)
    }

    fn read<T>(
        &self,
        link: &Link,
        depth: usize,
        get: fn(Sheets<'a>, &Link) -> Result<Arc<Sheet>>,
        parse: impl Fn(Arc<Sheet>) -> Option<T>,
    ) -> Result<Option<T>> {
        let source = self.source;
        match link.target {
            Target::Lost => return Ok(None),
            Target::Stored { place, twin: twin @ Some(_) }
                if self.destination.old_sheets == OldSheets::Check =>
            {
                let is_sound = |copy| matches!(source.bytes(copy), Ok(Some(_)));
                if place.with_twin(twin).filter(|&copy| is_sound(copy)).count() == 1 {
                    let what = "a copy of an index of the history is damaged, but its twin is \
                                sound: compacting the file repairs it";
                    return Err(source.damage(what.into()));
                }
            }
            _ => {}
        }
        self.unless_given_up(|| {
            let parsed = parse(get(source, link)?).filter(|_| depth < MAX_DEPTH);
            parsed.ok_or_else(|| source.damaged(link))
        })
    }

    fn unless_given_up<T>(&self, read: impl Fn() -> Result<T>) -> Result<Option<T>> {
        match self.destination.old_sheets {
            OldSheets::Copy | OldSheets::Check => read().map(Some),
            _ => self.source.unless_lost(read),
        }
    }

    /// Returns what takes the place of a sheet that could not be read, so that reading it stays an error.
    pub(super) fn stand_in(&self, link: &Link) -> Link {
        let is_lost = matches!(link.target, Target::Lost)
            || self.destination.old_sheets == OldSheets::Load
            || self.source.0.is_none();
        let damaged = Target::Stored { place: Place::DAMAGED, twin: None };
        Link { len: 0, target: if is_lost { Target::Lost } else { damaged }, ..*link }
    }
}
