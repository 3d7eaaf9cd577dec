//! The file that a view's stored slots point into, and checked reads of it.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex, OnceLock};

use super::cache::Cache;
use super::slot::Place;
use crate::error::Result;
use crate::memory;
use crate::world::host::unique;
use crate::world::source::{Source, SourceExt};

/// How many joined reads are kept, and the most bytes that one of them fetches.
const KEPT_SPANS: usize = 32;
const MAX_SPAN: u64 = 576 << 10;

/// How often bytes that fail their checksum are read before they count as damaged.
const READS: usize = 3;

pub(crate) struct Backing {
    pub(crate) file: Arc<dyn Source>,
    /// Tells this file's nodes in the cache from those of the files before it.
    pub(crate) file_id: u64,
    pub(crate) cache: Arc<Cache>,
    /// Bytes that were once found sound, by which [`is_reliable`](Self::is_reliable) tests the file.
    pub(crate) known_good: OnceLock<Place>,
    /// Present for a source on which each read is costly.
    joined: Option<JoinedReads>,
}

struct JoinedReads {
    file_len: u64,
    /// The latest reads, newest first.
    spans: Mutex<VecDeque<Span>>,
}

struct Span {
    offset: u64,
    bytes: Vec<u8>,
}

// Stored bytes never change, and a panic leaves only whole spans.
impl UnwindSafe for Backing {}
impl RefUnwindSafe for Backing {}

impl Backing {
    pub(crate) fn new(file: Arc<dyn Source>, cache: Arc<Cache>) -> Self {
        Self { file, file_id: unique(), cache, known_good: OnceLock::new(), joined: None }
    }

    /// Makes each read fetch the neighbouring bytes that are likely to be needed next.
    pub(crate) fn joining_reads(self, file_len: u64) -> Self {
        Self { joined: Some(JoinedReads { file_len, spans: Mutex::default() }), ..self }
    }

    /// The bytes at `place`, or `None` if they are damaged. If reads are joined, all of `span`, which
    /// includes the place, may be fetched.
    pub(crate) fn read_within(&self, place: Place, span: Range<u64>) -> Result<Option<Vec<u8>>> {
        match self.read_from_span(place, span).transpose()? {
            Some(bytes) => Ok(Some(bytes)),
            None => self.read(place),
        }
    }

    /// The bytes at `place`, straight from the file, or `None` if they are damaged.
    pub(crate) fn read(&self, place: Place) -> Result<Option<Vec<u8>>> {
        Ok(self.read_unchecked(place)?.filter(|bytes| place.holds(bytes)))
    }

    /// Whatever is at `place`, or `None` if the file ends first.
    pub(crate) fn read_unchecked(&self, place: Place) -> Result<Option<Vec<u8>>> {
        let mut bytes = memory::zeroed(place.len.into())?;
        Ok(self.file.fill(place.offset, &mut bytes)?.then_some(bytes))
    }

    /// Whether the bytes at `place` have rotted in the file, and are not merely being misread. Only then
    /// may a writer give up on them.
    pub(crate) fn has_rotted(&self, place: Place) -> Result<bool> {
        let first = self.read_unchecked(place)?;
        for _ in 1..READS {
            if self.read_unchecked(place)? != first {
                return Ok(false);
            }
        }
        Ok(first.is_none_or(|bytes| !place.holds(&bytes)) && self.is_reliable()?)
    }

    /// Whether the file still gives the right bytes where it is known to have had them.
    pub(crate) fn is_reliable(&self) -> Result<bool> {
        self.known_good.get().map_or(Ok(false), |&place| Ok(self.read(place)?.is_some()))
    }

    /// Returns `None` at any trouble but an interruption. The plain read that follows then meets that
    /// trouble or gets past it.
    fn read_from_span(&self, place: Place, span: Range<u64>) -> Option<Result<Vec<u8>>> {
        let JoinedReads { file_len, spans } = self.joined.as_ref()?;
        // A forked child must not wait for a lock that a thread of its parent held.
        let lock = || (0..1000).find_map(|_| spans.try_lock().ok());
        if let Some(bytes) = lock()?.iter().find_map(|span| span.bytes_at(place)) {
            return Some(Ok(bytes));
        }
        let len = span.end.min(*file_len).checked_sub(span.start).filter(|&len| len <= MAX_SPAN)?;
        let mut span = Span { offset: span.start, bytes: memory::zeroed(len).ok()? };
        if let Err(cause) = self.file.read_at(span.offset, &mut span.bytes) {
            return self.file.failed("read", cause).unless_interrupted().err().map(Err);
        }
        let bytes = span.bytes_at(place)?;
        if let Some(mut spans) = lock() {
            spans.truncate(KEPT_SPANS - 1);
            spans.push_front(span);
        }
        Some(Ok(bytes))
    }
}

impl Span {
    fn bytes_at(&self, place: Place) -> Option<Vec<u8>> {
        let start = usize::try_from(place.offset.checked_sub(self.offset)?).ok()?;
        let bytes = self.bytes.get(start..)?.get(..place.len as usize)?;
        place.holds(bytes).then(|| bytes.to_vec())
    }
}

impl fmt::Debug for Backing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Backing").field("file", &self.file.name()).finish_non_exhaustive()
    }
}
