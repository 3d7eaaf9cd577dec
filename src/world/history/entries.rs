//! Reading the entries of a history.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use super::filed::Filed;
use super::label::{micros, system_time};
use super::rewind::{Purpose, Touch, rewind};
use super::search::{CellEdit, CellEdits, Found, Search};
use super::sheet::Sheets;
use super::table::{Mark, Table, TableRow};
use super::target::Value;
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::world::changes::Changes;
use crate::world::lineage::Lineage;
use crate::world::selection::Selection;
use crate::world::tags::Revision;
use crate::world::view::{Snapshot, View};

/// The commits that changed a part of a world, newest first, from [`Snapshot::history`].
///
/// It reads only as far back as it is taken. Where history is damaged it gives an error, and then goes on.
#[must_use = "it reads nothing until it is iterated"]
pub struct History {
    /// There is none if history is off.
    query: Option<Arc<Query>>,
    search: Search,
    author: Option<String>,
    /// An error that is to be the next item, and the last.
    failure: Option<Error>,
}

/// One commit in a [`History`].
#[derive(Clone)]
pub struct Entry {
    query: Arc<Query>,
    row: TableRow,
    /// Present if the search has learned all that it changed of the selection.
    edits: Option<CellEdits>,
}

struct Query {
    present: Snapshot,
    filed: Arc<Filed>,
    selection: Selection,
}

impl Query {
    fn table(&self) -> Table<'_> {
        self.filed.table(Sheets::of(&self.present))
    }
}

/// # History
impl Snapshot {
    /// The [kept](crate::World::keep_history) commits that changed what is selected, newest first. With
    /// [`Selection::all`], that is every commit after the [oldest](Self::oldest_commit). There are none if
    /// history is off.
    pub fn history(&self, selection: &Selection) -> Result<History> {
        let mut history =
            History { query: None, search: Search::empty(), author: None, failure: None };
        if let Some(filed) = self.whole_history()? {
            history.search = Search::new(self, &filed, selection)?;
            let (present, selection) = (self.clone(), selection.clone());
            history.query = Some(Arc::new(Query { present, filed, selection }));
        }
        Ok(history)
    }
}

impl History {
    /// Only the commits that have this [author](crate::world::Transaction::set_author).
    pub fn by(mut self, author: &str) -> Self {
        if self.author.replace(author.into()).is_some_and(|other| other != author) {
            self.search = Search::empty();
        }
        self
    }

    /// Only the commits after a commit or a tag, or those at or after a time. A tag that the world lacks
    /// makes the first item an error.
    pub fn since(self, revision: impl Into<Revision>) -> Self {
        self.narrowed(|query, search| {
            let after = match revision.into() {
                Revision::Time(time) => {
                    let time = time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, micros);
                    time.checked_sub(1).map_or(Ok(0), |before| query.table().last_until(before))?
                }
                other => query.present.find_commit(&other)?.unwrap_or(0),
            };
            search.stop_at(after);
            Ok(())
        })
    }

    /// Only the commits up to a commit, a tag or a time, and with that one. A tag that the world lacks
    /// makes the first item an error.
    pub fn until(self, revision: impl Into<Revision>) -> Self {
        self.narrowed(|query, search| {
            search.skip_to(query.present.find_commit(&revision.into())?.unwrap_or(0));
            Ok(())
        })
    }

    fn narrowed(mut self, narrow: impl FnOnce(&Query, &mut Search) -> Result<()>) -> Self {
        if let Some(Err(error)) = self.query.as_ref().map(|query| narrow(query, &mut self.search)) {
            (self.search, self.failure) = (Search::empty(), Some(error));
        }
        self
    }

    /// Returns the entry of what has been found, if it is wanted.
    fn confirm(&self, query: &Arc<Query>, found: Found) -> Result<Option<Entry>> {
        let (row, is_certain, edits) = match found {
            Found::Row(row) => (*row, true, None),
            Found::Commit { commit, is_certain, edits } => {
                (query.table().row_from(commit, false)?, is_certain, edits)
            }
        };
        let entry = Entry { query: query.clone(), row, edits };
        let is_wanted = self.author.as_ref().is_none_or(|author| entry.row.author == *author)
            && (is_certain || !entry.changes()?.is_empty());
        Ok(is_wanted.then_some(entry))
    }
}

impl Iterator for History {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(error) = self.failure.take() {
            return Some(Err(error));
        }
        let query = self.query.as_ref()?;
        loop {
            let found = self.search.next(query.table().sheets, self.author.as_deref())?;
            if let Some(entry) = found.and_then(|found| self.confirm(query, found)).transpose() {
                return Some(entry);
            }
        }
    }
}

impl Entry {
    /// The commit's number. Lazy commits that were saved together are one entry, with the last one's number.
    pub fn commit(&self) -> u64 {
        self.row.mark.commit
    }

    /// When it was made, to the microsecond. That is never before the commit that it follows.
    pub fn time(&self) -> SystemTime {
        system_time(self.row.mark.time)
    }

    /// Its [author](crate::world::Transaction::set_author), if it has one.
    pub fn author(&self) -> Option<&str> {
        Some(&*self.row.author).filter(|text| !text.is_empty())
    }

    /// Its [note](crate::world::Transaction::set_note), if it has one.
    pub fn note(&self) -> Option<&str> {
        Some(&*self.row.note).filter(|text| !text.is_empty())
    }

    /// Works out what it changed of the selection.
    pub fn changes(&self) -> Result<Changes> {
        let Some((edits, area)) = self.edits.as_ref().zip(self.selection().area) else {
            return self.changes_within(self.selection());
        };
        let (present, cell) = (self.source(), area.intersection(Area::ALL).top_left());
        let values = |&CellEdit { plane, old, new }| {
            let new = match new {
                Value::Present => present.tree(present.plane_index(plane)?).value(cell)?,
                Value::Known(value) => value,
            };
            Ok((plane, [old, new]))
        };
        Ok(Changes::of_cell(present, cell, &edits.iter().map(values).collect::<Result<Vec<_>>>()?))
    }

    pub(crate) fn selection(&self) -> &Selection {
        &self.query.selection
    }

    /// The snapshot whose history it is from.
    pub(crate) fn source(&self) -> &Snapshot {
        &self.query.present
    }

    /// Like `changes_within`, less what an earlier entry changed. That one may have been listed before its lazy
    /// commits were saved, and have become a part of this one.
    pub(super) fn changes_after(&self, earlier: &Self, selection: &Selection) -> Result<Changes> {
        if self.row.previous >= earlier.commit() {
            return self.changes_within(selection);
        }
        Changes::within(earlier.source(), &self.source().rewound(self.commit())?, selection)
    }

    pub(crate) fn changes_within(&self, selection: &Selection) -> Result<Changes> {
        let (Query { present, filed, .. }, table) = (&*self.query, self.query.table());
        let TableRow { previous, mark, touched, .. } = table.row_from(self.commit(), true)?;
        let squares =
            touched.squares().ok_or_else(|| table.sheets.unreadable(mark.commit, mark.commit))?;
        // The world may have forgotten who made these commits, but they are of one history.
        let lineage = Arc::new(Lineage::fresh(mark.commit));
        let view = |mark, purpose| {
            rewind(present, filed, mark, purpose)
                .map(|view| View { lineage: lineage.clone(), ..view })
        };
        let before = view(Mark { commit: previous, ..mark }, Purpose::BeforeEntry)?;
        let after = view(mark, Purpose::AfterEntry(Touch { previous, squares: &squares }))?;
        Changes::within(&before, &after, selection)
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("History").field("author", &self.author).finish_non_exhaustive()
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("commit", &self.commit())
            .field("time", &self.time())
            .field("author", &self.author())
            .field("note", &self.note())
            .finish_non_exhaustive()
    }
}
