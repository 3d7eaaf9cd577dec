//! The top of a history that has been filed, which a file's root holds.

use std::sync::Arc;

use super::index::PlaneIndex;
use super::keep::Keep;
use super::label::{self, Clock};
use super::sheet::{Link, Sheets, Span};
use super::table::{Mark, Table};
use crate::encoding::reader::Reader;
use crate::error::Result;
use crate::world::layer::LayerInfo;
use crate::world::wire::Put;

/// The policy, and the sheets of all the entries up to one commit.
///
/// The sheets may also have rows of commits that have expired or, in a past snapshot, that come later.
/// Readers pass over those, and the next filing leaves them out.
#[derive(Clone, Debug)]
pub(crate) struct Filed {
    pub(super) keep: Arc<Keep>,
    /// The oldest commit that can be read. Its own entry is not kept.
    pub(super) oldest: Mark,
    pub(super) newest: Mark,
    pub(super) clock: Clock,
    /// The weight of all the entries that the sheets have.
    pub(super) weight: u64,
    pub(super) table: Option<Link>,
    pub(super) directory: Option<Link>,
    /// In a past snapshot, the layers that it had but whose values are unknown.
    pub(super) left_out: Vec<LayerInfo>,
}

impl Filed {
    /// A history that starts now, at this commit.
    pub(super) fn starting(keep: Arc<Keep>, commit: u64) -> Self {
        let mark = Mark { commit, time: label::now(), weight: 0 };
        Self {
            keep,
            oldest: mark,
            newest: mark,
            clock: Clock::default(),
            weight: 0,
            table: None,
            directory: None,
            left_out: Vec::new(),
        }
    }

    /// The commits whose entries are kept.
    pub(super) fn kept(&self) -> Span {
        Span { after: self.oldest.commit, until: self.newest.commit }
    }

    pub(super) fn table<'a>(&'a self, sheets: Sheets<'a>) -> Table<'a> {
        Table { sheets, link: self.table.as_ref(), kept: self.kept() }
    }

    pub(super) fn planes(&self, sheets: Sheets<'_>) -> Result<Vec<PlaneIndex>> {
        let Some(link) = &self.directory else { return Ok(Vec::new()) };
        PlaneIndex::from_directory(sheets.open(link)?).ok_or_else(|| sheets.damaged(link))
    }

    /// About how many bytes of its sheets are needed for the entries after `mark`.
    pub(super) fn len_after(&self, mark: Mark) -> u64 {
        let len: u128 =
            self.table.iter().chain(&self.directory).map(|link| u128::from(link.len)).sum();
        let weight = self.newest.weight.saturating_sub(mark.weight).min(self.weight);
        (len.min(u64::MAX.into()) * u128::from(weight) / u128::from(self.weight.max(1))) as u64
    }

    /// About how many bytes the entries take that are kept.
    pub(super) fn len(&self) -> u64 {
        self.len_after(self.oldest)
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        self.keep.encode(out);
        self.oldest.encode(out);
        self.newest.encode(out);
        self.clock.encode(out);
        out.varint(self.weight);
        for link in [&self.table, &self.directory] {
            out.option(link.as_ref(), |out, link| link.encode(out));
        }
    }

    /// Reads the history of a view whose last commit is `commit`, from a file of this length.
    pub(crate) fn decode(input: &mut Reader<'_>, commit: u64, file_len: u64) -> Option<Self> {
        let keep = Arc::new(Keep::decode(input)?);
        let (oldest, newest) = (Mark::decode(input)?, Mark::decode(input)?);
        let (clock, weight) = (Clock::decode(input)?, input.varint()?);
        let mut link =
            || input.option(|input| Link::decode(input, 0).filter(|link| link.len <= file_len));
        let (table, directory, left_out) = (link()?, link()?, Vec::new());
        let is_sound = oldest.commit <= commit && newest.commit == commit;
        is_sound.then_some(Self { keep, oldest, newest, clock, weight, table, directory, left_out })
    }
}
