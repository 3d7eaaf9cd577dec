//! Series: rows in the order of their commits, in sheets under a tree of lists. The table is one, and so is
//! each chain. Rows are added at the end and expire at the start, so only those sheets are rewritten.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::sheet::{Kind, Link, MAX_DEPTH, Sheet, Sheets, Span};
use super::sheet_writer::SheetWriter;
use crate::error::Result;
use crate::world::job::Job;

/// The most links in a list.
const FANOUT: usize = 64;

/// What a series holds.
pub(super) trait Row: Sized + Send + Sync + 'static {
    /// A sheet is full once the sizes of its rows add up to this. The rows of one commit stay together.
    const SHEET_SIZE: usize;

    fn commit(&self) -> u64;

    fn size(&self) -> usize;

    fn encode(rows: &[Self]) -> Sheet;

    fn decode(sheet: &Sheet) -> Option<Vec<Self>>;
}

enum Opened<R> {
    List(Arc<Sheet>),
    Rows(Vec<R>),
}

impl SheetWriter<'_, '_> {
    /// Writes a series of the `kept` rows of an old one, followed by `new` rows.
    pub(super) async fn series<R: Row>(
        &mut self,
        old: Option<&Link>,
        kept: Span,
        new: Vec<R>,
    ) -> Result<Option<Link>> {
        let mut links = self.extend(old, kept, new, 0).await?;
        while links.len() > 1 {
            links = self.lists(&links)?;
        }
        Ok(links.pop())
    }

    /// Returns the sheets that take the place of `old`, at its level.
    fn extend<'s, R: Row>(
        &'s mut self,
        old: Option<&'s Link>,
        kept: Span,
        mut new: Vec<R>,
        depth: usize,
    ) -> Job<'s, Vec<Link>> {
        Box::pin(async move {
            let Some(old) = old.filter(|old| kept.overlaps(old)) else {
                return self.rows(&new).await;
            };
            if new.is_empty() && kept.covers(old) {
                return Ok(vec![self.keep(old, depth).await?]);
            }
            let parse = |sheet: Arc<Sheet>| match sheet.kind {
                Kind::List => Some(Opened::List(sheet)),
                _ => R::decode(&sheet).map(Opened::Rows),
            };
            match self.open(old, depth, parse)? {
                None => {
                    let mut links = self.rows(&new).await?;
                    links.insert(0, self.stand_in(&kept.clip(old)));
                    Ok(links)
                }
                Some(Opened::Rows(mut rows)) => {
                    rows.retain(|row| kept.contains(row.commit()));
                    rows.append(&mut new);
                    self.rows(&rows).await
                }
                Some(Opened::List(list)) => {
                    let mut parts: Vec<_> =
                        list.links.iter().filter(|part| kept.overlaps(part)).collect();
                    let (last, mut links) = (parts.pop(), Vec::new());
                    for part in parts {
                        links.extend(
                            self.extend::<R>(Some(part), kept, Vec::new(), depth + 1).await?,
                        );
                    }
                    links.extend(self.extend(last, kept, new, depth + 1).await?);
                    self.lists(&links)
                }
            }
        })
    }

    async fn rows<R: Row>(&mut self, mut rows: &[R]) -> Result<Vec<Link>> {
        let mut links = Vec::new();
        while let Some(first) = rows.first() {
            let (mut count, mut size) = (1, first.size());
            while let Some(next) = rows.get(count)
                && (size < R::SHEET_SIZE || next.commit() == rows[count - 1].commit())
            {
                (count, size) = (count + 1, size + next.size());
            }
            let (mut sheet, last) = (R::encode(&rows[..count]), rows[count - 1].commit());
            rows = &rows[count..];
            for blob in &mut sheet.blobs {
                *blob = self.keep_blob(blob, last).await?;
            }
            // The last sheet will soon be rewritten, so in memory it is not worth compressing.
            if !rows.is_empty() {
                sheet.pack();
            }
            links.push(self.put(sheet, (first.commit(), last))?);
            self.pace(size as u64).await;
        }
        Ok(links)
    }

    fn lists(&mut self, links: &[Link]) -> Result<Vec<Link>> {
        let list = |links: &[Link]| {
            let extent = Link::extent(links).expect("no part of a slice is empty");
            self.put(Sheet::new(Kind::List, links.to_vec(), Vec::new(), &[]), extent)
        };
        links.chunks(FANOUT).map(list).collect()
    }
}

impl Span {
    /// Returns a link that it overlaps, with only the commits that are in both.
    pub(super) fn clip(self, link: &Link) -> Link {
        let (first, last) = (link.first.max(self.after + 1), link.last.min(self.until));
        Link { first, last, ..link.clone() }
    }
}

/// Is given each sheet of rows in turn, or the failure to read a sheet, together with its link.
pub(super) type Visit<'a> = dyn FnMut(&Link, Result<Arc<Sheet>>) -> Result<ControlFlow<()>> + 'a;

impl Sheets<'_> {
    /// Visits the sheets of a series that overlap `span`, oldest first, until `visit` breaks.
    pub(super) fn visit(
        self,
        series: Option<&Link>,
        span: Span,
        visit: &mut Visit<'_>,
    ) -> Result<()> {
        series.map_or(Ok(()), |link| self.visit_below(link, span, 0, visit).map(drop))
    }

    fn visit_below(
        self,
        link: &Link,
        span: Span,
        depth: usize,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        if !span.overlaps(link) {
            return Ok(ControlFlow::Continue(()));
        }
        match self.open(link) {
            Ok(list) if list.kind == Kind::List && depth < MAX_DEPTH => {
                let start = list.links.partition_point(|part| part.last <= span.after);
                for part in &list.links[start..] {
                    if self.visit_below(part, span, depth + 1, visit)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                Ok(ControlFlow::Continue(()))
            }
            sheet => visit(link, sheet),
        }
    }
}
