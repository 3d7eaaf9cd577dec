//! Finding the entries that may change a selection, newest first.
//!
//! The search keeps a heap of the sheets that it has not opened, by their last commits, and always opens the
//! one on top. So it reads only as far back as its caller does.
//!
//! A search of one cell also learns that cell's values on the way, since the old value of each row is the new
//! value of the row before. That saves making two past snapshots for each entry's changes.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::chunk::{Chunk, Old};
use super::filed::Filed;
use super::index::{Branch, CHAIN, SCHEMAS};
use super::series::Row;
use super::sheet::{CellMask, Kind, Link, MAX_DEPTH, Sheet, Sheets, Span};
use super::table::TableRow;
use super::target::{Target, Value};
use crate::error::Result;
use crate::kernel::bits::low_bits;
use crate::world::selection::Selection;
use crate::world::tile::{self, SIDE};
use crate::world::tree::square::Square;
use crate::world::view::View;

/// What the search has found.
pub(super) enum Found {
    /// A row of the table, when all is selected.
    Row(Box<TableRow>),
    /// A commit that changes the selection. Unless it is certain, its changes must be made to confirm that.
    Commit { commit: u64, is_certain: bool, edits: Option<CellEdits> },
}

/// All that a commit changed of a selection of one cell.
pub(super) type CellEdits = SmallVec<[CellEdit; 1]>;

#[derive(Clone, Copy)]
pub(super) struct CellEdit {
    /// The id of the plane.
    pub(super) plane: u64,
    pub(super) old: u64,
    pub(super) new: Value,
}

pub(super) struct Search {
    heap: BinaryHeap<Item>,
    targets: Vec<Target>,
    /// The commits that are still to be searched.
    span: Span,
    /// A cell's edits are given only for later commits. It is the last that changed the schema, unless a part of
    /// the history has been found damaged.
    edits_after: u64,
}

/// A row of a chain that may change the selection.
#[derive(Clone, Copy, PartialEq)]
struct Hit {
    target: usize,
    is_certain: bool,
    /// The old value, if the row is about the one cell that is selected.
    old: Option<u64>,
}

struct Item {
    last: u64,
    what: Pending,
}

/// Among items with one last commit, sheets come first. So a commit is reported only once all is known of it.
enum Pending {
    Row(Box<TableRow>),
    Hit(Hit),
    Series(Part),
    Branch { link: Link, target: usize, square: Square },
}

/// A sheet of the table, or of a chain.
struct Part {
    link: Link,
    depth: usize,
    /// The target and the square whose chain it is in.
    chain: Option<(usize, Square)>,
    /// The list that links to it, and its place among those links.
    list: Option<(Arc<Sheet>, usize)>,
}

impl Part {
    fn top(link: &Link, chain: Option<(usize, Square)>) -> Self {
        Self { link: link.clone(), depth: 0, chain, list: None }
    }
}

impl Search {
    pub(super) fn empty() -> Self {
        let span = Span { after: 0, until: 0 };
        Self { heap: BinaryHeap::new(), targets: Vec::new(), span, edits_after: 0 }
    }

    pub(super) fn new(view: &View, filed: &Filed, selection: &Selection) -> Result<Self> {
        let mut search = Self { span: filed.kept(), ..Self::empty() };
        if *selection == Selection::all() {
            filed.table.iter().for_each(|link| search.push_series(Part::top(link, None)));
            return Ok(search);
        }
        let planes = filed.planes(Sheets::of(view))?;
        let schemas = planes.iter().find(|plane| plane.spec == SCHEMAS);
        let last_schema = schemas.and_then(|plane| plane.root.as_ref()).map_or(0, |root| root.last);
        search.edits_after = last_schema;
        for plane in &planes {
            if let Some((link, target)) =
                plane.root.as_ref().zip(Target::new(view, selection, plane, last_schema))
            {
                search.targets.push(target);
                search.push_branch(link, search.targets.len() - 1, Square::root(plane.shift));
            }
        }
        Ok(search)
    }

    /// Leaves out this commit and those before it.
    pub(super) fn stop_at(&mut self, commit: u64) {
        self.span.after = self.span.after.max(commit);
    }

    /// Leaves out the commits after this one.
    pub(super) fn skip_to(&mut self, commit: u64) {
        if commit < self.span.until {
            self.span.until = commit;
            // The commits that are passed over may have changed the cell.
            self.targets.iter_mut().for_each(|target| target.value = None);
        }
    }

    /// Returns the next entry. After an error it goes on with what it can read.
    pub(super) fn next(
        &mut self,
        sheets: Sheets<'_>,
        author: Option<&str>,
    ) -> Option<Result<Found>> {
        loop {
            let Item { last, what } = self.heap.pop().filter(|item| item.last > self.span.after)?;
            let opened = match what {
                Pending::Row(_) | Pending::Hit(_) if last > self.span.until => continue,
                Pending::Row(row) => return Some(Ok(Found::Row(row))),
                Pending::Hit(hit) => return Some(Ok(self.take_hits(last, hit))),
                Pending::Branch { link, target, square } => {
                    self.open_branch(sheets, &link, target, square)
                }
                Pending::Series(part) => self.open_series(sheets, &part, author),
            };
            if let Err(error) = opened {
                self.edits_after = u64::MAX;
                return Some(Err(error));
            }
        }
    }

    /// Takes the rest of a commit's hits from the heap.
    fn take_hits(&mut self, commit: u64, first: Hit) -> Found {
        let rest = std::iter::from_fn(|| {
            let top = self.heap.peek_mut().filter(|item| item.last == commit)?;
            let Pending::Hit(hit) = PeekMut::pop(top).what else {
                unreachable!("sheets come first")
            };
            Some(hit)
        });
        let (mut is_certain, mut edits) = (false, (commit > self.edits_after).then(CellEdits::new));
        for hit in [first].into_iter().chain(rest) {
            let Target { plane, value, .. } = &mut self.targets[hit.target];
            let new = mem::replace(value, hit.old.map(Value::Known));
            match (hit.old.filter(|_| hit.is_certain), new, &mut edits) {
                (Some(old), Some(new), Some(edits)) => {
                    edits.push(CellEdit { plane: *plane, old, new })
                }
                _ => edits = None,
            }
            is_certain |= hit.is_certain;
        }
        self.span.until = commit - 1;
        Found::Commit { commit, is_certain, edits }
    }

    fn span_of(&self, target: Option<usize>) -> Span {
        let until = target.map_or(u64::MAX, |target| self.targets[target].until);
        Span { until: until.min(self.span.until), ..self.span }
    }

    fn push_branch(&mut self, link: &Link, target: usize, square: Square) {
        if self.span_of(Some(target)).overlaps(link)
            && !square.clip(self.targets[target].around).is_empty()
        {
            let what = Pending::Branch { link: link.clone(), target, square };
            self.heap.push(Item { last: link.last, what });
        }
    }

    fn push_series(&mut self, part: Part) {
        if self.span_of(part.chain.map(|(target, _)| target)).overlaps(&part.link) {
            self.heap.push(Item { last: part.link.last, what: Pending::Series(part) });
        }
    }

    fn open_branch(
        &mut self,
        sheets: Sheets<'_>,
        link: &Link,
        target: usize,
        square: Square,
    ) -> Result<()> {
        let (branch, Target { leaf_shift, around, .. }) =
            (Branch::open(sheets, link)?, self.targets[target]);
        branch
            .link(CHAIN)
            .into_iter()
            .for_each(|link| self.push_series(Part::top(link, Some((target, square)))));
        if square.shift > leaf_shift {
            for i in square.children_in(around) {
                branch
                    .link(i)
                    .into_iter()
                    .for_each(|link| self.push_branch(link, target, square.child(i)));
            }
        }
        Ok(())
    }

    fn open_series(&mut self, sheets: Sheets<'_>, part: &Part, author: Option<&str>) -> Result<()> {
        let sheet = sheets.open(&part.link)?;
        let opened = match (sheet.kind, part.chain) {
            (Kind::List, _) => (part.depth < MAX_DEPTH).then(|| self.push_parts(&sheet, part)),
            (_, Some((target, square))) => Chunk::new(&sheet).map(|chunk| {
                if let Some((list, place)) = &part.list {
                    list.changed_cells()[*place].get_or_init(|| chunk.changed_cells());
                }
                self.push_hits(chunk, target, square);
            }),
            (_, None) => TableRow::decode(&sheet).map(|rows| {
                let wanted =
                    rows.into_iter().filter(|row| author.is_none_or(|author| row.author == author));
                let item =
                    |row: TableRow| Item { last: row.mark.commit, what: Pending::Row(row.into()) };
                self.heap.extend(wanted.map(item));
            }),
        };
        opened.ok_or_else(|| sheets.damaged(&part.link))
    }

    /// Adds the parts of a list, except the chunks that earlier searches have shown to miss the target.
    fn push_parts(&mut self, list: &Arc<Sheet>, &Part { depth, chain, .. }: &Part) {
        let wanted = chain.map(|(target, square)| self.targets[target].columns_and_rows(square));
        for (place, link) in list.links.iter().enumerate() {
            let is_missed = wanted.as_ref().is_some_and(|(xs, ys)| {
                list.changed_cells()[place].get().is_some_and(|cells| !has_any(cells, xs, ys))
            });
            if !is_missed {
                let (link, list) = (link.clone(), Some((list.clone(), place)));
                self.push_series(Part { link, depth: depth + 1, chain, list });
            }
        }
    }

    fn push_hits(&mut self, chunk: Chunk<'_>, target: usize, square: Square) {
        let (span, Target { around, inside, certain_after, has_one_value, .. }) =
            (self.span_of(Some(target)), self.targets[target]);
        let (xs, ys) = self.targets[target].columns_and_rows(square);
        let rows = chunk.rows_within(xs, ys);
        let (corner, mut above) = (tile::corner(square.clip(around).top_left()), None);
        for (row, commit) in chunk.with_commits(rows).filter(|&(_, commit)| span.contains(commit)) {
            let is_inside =
                |at: usize| inside.contains(corner.offset((at % SIDE) as i32, (at / SIDE) as i32));
            let is_inside = chunk.cell(row).is_some_and(is_inside);
            let old = match (is_inside && has_one_value).then(|| chunk.old(row)) {
                Some(Some(Old::Cell { value, .. })) => Some(value),
                _ => None,
            };
            let hit = Hit { target, is_certain: is_inside && commit > certain_after, old };
            if above.replace((commit, hit)) != Some((commit, hit)) {
                self.heap.push(Item { last: commit, what: Pending::Hit(hit) });
            }
        }
    }
}

fn has_any(cells: &CellMask, xs: &Range<u8>, ys: &Range<u8>) -> bool {
    let columns = low_bits(xs.len() as _) << xs.start;
    ys.clone().any(|y| cells[usize::from(y)] & columns != 0)
}

impl Item {
    fn key(&self) -> (u64, bool) {
        (self.last, matches!(self.what, Pending::Series(_) | Pending::Branch { .. }))
    }
}

impl Ord for Item {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Item {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Item {}
