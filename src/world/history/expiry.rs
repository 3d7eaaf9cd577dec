//! Finding the oldest commit that a policy keeps.

use std::ops::ControlFlow;

use super::filed::Filed;
use super::label::micros;
use super::sheet::{Link, Sheets, Span};
use super::table::{Mark, Section, Table};
use crate::error::Result;

/// All the entries of a history: those of a table, and some that follow them.
#[derive(Clone, Copy)]
pub(super) struct Marks<'a> {
    pub(super) table: Table<'a>,
    pub(super) later: &'a [Mark],
}

impl Filed {
    /// Raises the oldest commit past the entries that are too old.
    pub(super) fn expire_by_age(&mut self, marks: Marks<'_>) -> Result<()> {
        let Some(age) = self.keep.age() else { return Ok(()) };
        let start = self.clock.horizon.saturating_sub(micros(age));
        marks.advance(self.oldest, &|_, next| next.time < start).map(|oldest| self.oldest = oldest)
    }

    /// Returns the first mark from `commit` on that can be read. The newest is known even if the table is lost.
    pub(super) fn first_readable(&self, commit: u64, sheets: Sheets<'_>) -> Result<Mark> {
        let marks = Marks { table: self.table(sheets), later: &[self.newest] };
        marks.advance(self.oldest, &|oldest, _| oldest.commit < commit)
    }

    /// Raises the oldest commit until the rest is small enough.
    pub(super) fn expire_by_size(&mut self, marks: Marks<'_>) -> Result<()> {
        let Some(limit) = self.keep.max_size().filter(|&limit| self.len() > limit) else {
            return Ok(());
        };
        let oldest = marks.advance(self.oldest, &|oldest, _| self.len_after(oldest) > limit)?;
        self.oldest = oldest;
        Ok(())
    }
}

impl Marks<'_> {
    /// Goes on from `oldest` for as long as `has_expired`, which is given that and the next mark, says so.
    /// A section that is lost expires with the first entry after it.
    fn advance(self, mut oldest: Mark, has_expired: &dyn Fn(Mark, Mark) -> bool) -> Result<Mark> {
        let (Table { sheets, link, kept }, mut has_ended) = (self.table, false);
        let span = Span { after: oldest.commit, ..kept };
        let mut take = |next: Mark| {
            has_ended |= next.commit > oldest.commit && !has_expired(oldest, next);
            if !has_ended && next.commit > oldest.commit {
                oldest = next;
            }
            !has_ended
        };
        sheets.visit(link, span, &mut |link: &Link, sheet| {
            let sheet = sheet.map(Some).or_else(|_| sheets.unless_lost(|| sheets.open(link)))?;
            let section = sheet.as_deref().and_then(Section::new);
            let marks = section.iter().flat_map(Section::marks);
            let goes_on = marks.take_while(|mark| mark.commit <= span.until).all(&mut take);
            Ok(if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        self.later.iter().copied().all(take);
        Ok(oldest)
    }
}
