//! Putting new pages in memory or in a file, and taking old ones along.

use std::sync::Arc;

use super::page::{Blob, Link, MAX_DEPTH, Page, Pages, Target};
use crate::error::Result;
use crate::world::job::{Job, STEP, pause};
use crate::world::tree::slot::Place;

/// A page of up to this many bytes is written within its parent, and likewise a blob within its page.
const MAX_INLINE_PAGE: usize = 256;
pub(super) const MAX_INLINE_BLOB: usize = 128;

/// Appends bytes to a file, twice if the flag says so. Returns their place, and the offset of the twin.
pub(crate) type Append<'a> =
    &'a mut (dyn FnMut(&[u8], bool) -> Result<(Place, Option<u64>)> + Send);

/// What becomes of the pages that are in the view's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OldPages {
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
    pub(crate) old_pages: OldPages,
}

/// It reads only the source, and never what it has written.
pub(super) struct PageWriter<'a, 'd> {
    pub(super) source: Pages<'a>,
    destination: Destination<'d>,
    /// The bytes that it has gone through since its last pause.
    work: u64,
}

impl<'a, 'd> PageWriter<'a, 'd> {
    pub(super) fn new(source: Pages<'a>, destination: Destination<'d>) -> Self {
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

    /// Adds a page whose links and blobs have come from this writer.
    pub(super) fn put(
        &mut self,
        mut page: Page,
        extent @ (first, last): (u64, u64),
    ) -> Result<Link> {
        self.work += page.body.len() as u64;
        let Some(append) = &mut self.destination.file else {
            return Ok(Link::in_memory(page, extent));
        };
        page.pack();
        let mut bytes = Vec::new();
        page.encode(&mut bytes);
        if bytes.len() <= MAX_INLINE_PAGE {
            return Ok(Link::in_memory(page, extent));
        }
        let (place, twin) = append(&bytes, !page.has_rows())?;
        let own: u64 = place.with_twin(twin).map(|copy| u64::from(copy.len)).sum();
        self.work += own;
        let len = own.saturating_add(page.stored_below());
        Ok(Link { first, last, len, target: Target::Stored { place, twin } })
    }

    /// Takes along a page of the source, and all below it, unchanged.
    pub(super) fn keep<'s>(&'s mut self, link: &'s Link, depth: usize) -> Job<'s, Link> {
        Box::pin(async move {
            let stays = self.destination.old_pages == OldPages::Stay;
            let is_in_place = match link.target {
                Target::Memory(_) => stays && self.destination.file.is_none(),
                Target::Stored { .. } => stays,
                Target::Lost => true,
            };
            if is_in_place {
                return Ok(link.clone());
            }
            let Some(page) = self.read(link, depth, Pages::read, Some)? else {
                return Ok(self.stand_in(link));
            };
            let mut page = Arc::unwrap_or_clone(page);
            for below in &mut page.links {
                *below = self.keep(below, depth + 1).await?;
            }
            for blob in &mut page.blobs {
                *blob = self.keep_blob(blob, link.last).await?;
            }
            self.pace(64).await;
            self.put(page, (link.first, link.last))
        })
    }

    /// Takes along a blob that is in memory or in the source, and is needed up to this commit.
    pub(super) async fn keep_blob(&mut self, blob: &Blob, commit: u64) -> Result<Blob> {
        let (source, old_pages) = (self.source, self.destination.old_pages);
        let read = || source.blob(blob)?.ok_or_else(|| source.unreadable(commit, commit));
        let bytes = match blob {
            Blob::Lost => return Ok(Blob::Lost),
            Blob::Stored(_) if old_pages == OldPages::Stay => return Ok(blob.clone()),
            _ => self.unless_given_up(read)?,
        };
        self.pace(blob.len()).await;
        Ok(match (bytes, &mut self.destination.file) {
            (None, _) if old_pages == OldPages::Load => Blob::Lost,
            (None, _) => Blob::Stored(Place::DAMAGED),
            (Some(bytes), Some(append)) if bytes.len() > MAX_INLINE_BLOB => {
                Blob::Stored(append(&bytes, false)?.0)
            }
            (Some(bytes), _) => Blob::Memory(bytes),
        })
    }

    /// Reads a page that is to be rewritten, through `parse`. Returns `None` if it must be done without.
    pub(super) fn open<T>(
        &self,
        link: &Link,
        depth: usize,
        parse: impl Fn(Arc<Page>) -> Option<T>,
    ) -> Result<Option<T>> {
        self.read(link, depth, Pages::open, parse)
    }

    fn read<T>(
        &self,
        link: &Link,
        depth: usize,
        get: fn(Pages<'a>, &Link) -> Result<Arc<Page>>,
        parse: impl Fn(Arc<Page>) -> Option<T>,
    ) -> Result<Option<T>> {
        let source = self.source;
        match link.target {
            Target::Lost => return Ok(None),
            Target::Stored { place, twin: twin @ Some(_) }
                if self.destination.old_pages == OldPages::Check =>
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
        match self.destination.old_pages {
            OldPages::Copy | OldPages::Check => read().map(Some),
            _ => self.source.unless_lost(read),
        }
    }

    /// Returns what takes the place of a page that could not be read, so that reading it stays an error.
    pub(super) fn stand_in(&self, link: &Link) -> Link {
        let is_lost = matches!(link.target, Target::Lost)
            || self.destination.old_pages == OldPages::Load
            || self.source.0.is_none();
        let damaged = Target::Stored { place: Place::DAMAGED, twin: None };
        Link { len: 0, target: if is_lost { Target::Lost } else { damaged }, ..*link }
    }
}
