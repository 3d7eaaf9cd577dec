//! The table: a row for each entry, with its time, author and note, and the squares that it touched.
//!
//! A sheet of rows is a *section*. It is stored in columns, and each text as what it adds to that of the first row.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::columns::{ColumnReader, ColumnWriter, Numbers};
use super::label::{MAX_NOTE, MAX_TIME, decode_time};
use super::series::Row;
use super::sheet::{Kind, Link, Sheet, Sheets, Span};
use crate::encoding::reader::Reader;
use crate::error::Result;
use crate::geometry::Point;
use crate::world::tile::SHIFT;
use crate::world::tree::square::{EVERYWHERE, MAX_SHIFT, STEP, Square};
use crate::world::wire::Put;

const MAX_ROWS: usize = 256;
/// A commit that touched more tiles than this is said to have touched larger squares.
const MAX_TOUCHED: usize = 256;
/// A text that starts with fewer bytes of the first row's is stored whole, since they agree only by chance.
const MIN_SHARED: usize = 3;

/// A point in history: just after a commit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) commit: u64,
    pub(super) time: u64,
    /// About how many bytes all the entries up to here have taken, including those that have expired.
    pub(super) weight: u64,
}

impl Mark {
    pub(super) fn encode(self, out: &mut Vec<u8>) {
        [self.commit, self.time, self.weight].into_iter().for_each(|number| out.varint(number));
    }

    pub(super) fn decode(input: &mut Reader<'_>) -> Option<Self> {
        Some(Self { commit: input.varint()?, time: decode_time(input)?, weight: input.varint()? })
    }
}

/// An entry as the table has it. An empty text is none.
#[derive(Clone, Debug)]
pub(super) struct TableRow {
    /// The commit of the entry before.
    pub(super) previous: u64,
    pub(super) mark: Mark,
    pub(super) author: String,
    pub(super) note: String,
    pub(super) touched: Touched,
}

/// The squares in which a commit changed something, with the id of each one's plane.
///
/// The planes and sizes are kept apart from the places, since they seldom differ from those of the commit
/// before.
#[derive(Clone, Debug, Default)]
pub(super) struct Touched {
    groups: Vec<u8>,
    places: Vec<u8>,
}

impl Touched {
    /// Adds a plane's squares, which are in the order of a walk through its tree.
    pub(super) fn add(&mut self, plane: u64, squares: &mut Vec<Square>) {
        for shift in (SHIFT..=MAX_SHIFT).step_by(STEP.into()) {
            for square in squares.iter_mut() {
                *square = Square::around(square.area().top_left(), square.shift.max(shift));
            }
            squares.dedup();
            if squares.len() <= MAX_TOUCHED {
                break;
            }
        }
        for group in squares.chunk_by(|a, b| a.shift == b.shift) {
            self.groups.varint(plane);
            self.groups.push(group[0].shift);
            self.groups.varint(group.len() as u64);
            for corner in group.iter().map(|square| square.area().top_left()) {
                self.places.point(Point::new(corner.x >> SHIFT, corner.y >> SHIFT));
            }
        }
    }

    pub(super) fn squares(&self) -> Option<Vec<(u64, Square)>> {
        let (mut groups, mut places) = (Reader(&self.groups), Reader(&self.places));
        let mut squares = Vec::new();
        while !groups.0.is_empty() {
            let (plane, shift) =
                (groups.varint()?, groups.u8().filter(|&shift| shift <= MAX_SHIFT)?);
            for _ in 0..groups.varint::<usize>()? {
                let tile = places.point()?;
                let corner = Point::new(tile.x << SHIFT, tile.y << SHIFT);
                EVERYWHERE
                    .contains(corner)
                    .then(|| squares.push((plane, Square::around(corner, shift))))?;
            }
        }
        Some(squares)
    }
}

impl TableRow {
    fn texts(&self) -> [&[u8]; 4] {
        [self.author.as_bytes(), self.note.as_bytes(), &self.touched.groups, &self.touched.places]
    }
}

impl Row for TableRow {
    const SHEET_SIZE: usize = MAX_ROWS * 64;

    fn commit(&self) -> u64 {
        self.mark.commit
    }

    fn size(&self) -> usize {
        self.texts().iter().map(|text| text.len()).sum::<usize>().max(Self::SHEET_SIZE / MAX_ROWS)
    }

    fn encode(rows: &[Self]) -> Sheet {
        let start = Mark { commit: rows[0].previous, ..rows[0].mark };
        let is_in_milliseconds =
            rows.iter().all(|row| row.mark.time.abs_diff(start.time).is_multiple_of(1000));
        let unit = if is_in_milliseconds { 1000 } else { 1 };
        let mut body = ColumnWriter::default();
        start.encode(&mut body.footer);
        [rows.len() as u64, unit].into_iter().for_each(|number| body.footer.varint(number));

        let (mut above, mut steps) = (start, [const { Vec::new() }; 3]);
        for &Self { mark, .. } in rows {
            let [commits, times, weights] = &mut steps;
            commits.push((mark.commit - above.commit).saturating_sub(1));
            times.push(mark.time.saturating_sub(above.time) / unit);
            weights.push(mark.weight.saturating_sub(above.weight));
            above = mark;
        }
        steps.iter().for_each(|column| body.numbers(column));

        let mut bytes = Vec::new();
        for (column, first) in rows[0].texts().into_iter().enumerate() {
            let (mut shared, mut own) = (vec![0], vec![first.len() as u64]);
            bytes.extend_from_slice(first);
            for text in rows[1..].iter().map(|row| row.texts()[column]) {
                let len = text.iter().zip(first).take_while(|(a, b)| a == b).count();
                let len = if len < MIN_SHARED { 0 } else { len.min(MAX_NOTE) };
                shared.push(len as u64);
                own.push((text.len() - len) as u64);
                bytes.extend_from_slice(&text[len..]);
            }
            body.numbers(&shared);
            body.numbers(&own);
        }
        body.columns.append(&mut bytes);
        Sheet::new(Kind::Section, Vec::new(), Vec::new(), &body.finish())
    }

    fn decode(sheet: &Sheet) -> Option<Vec<Self>> {
        let section = Section::new(sheet)?;
        (0..section.count).map(|row| section.row(row, true)).collect()
    }
}

/// The columns of a section.
pub(super) struct Section<'a> {
    count: usize,
    /// The commit before the first row's, with that row's time and weight.
    start: Mark,
    /// The microseconds in a step of time.
    unit: u64,
    /// How many commits each row skips, and what it adds to the time and to the weight.
    steps: [Numbers<'a>; 3],
    texts: [Texts<'a>; 4],
}

/// A column of texts.
struct Texts<'a> {
    /// How many bytes of the first row's text each starts with.
    shared: Numbers<'a>,
    /// How many more it has, which are in `bytes`.
    own: Numbers<'a>,
    bytes: &'a [u8],
}

impl<'a> Section<'a> {
    pub(super) fn new(sheet: &'a Sheet) -> Option<Self> {
        let mut body = ColumnReader::new(&sheet.body).filter(|_| sheet.kind == Kind::Section)?;
        let start = Mark::decode(&mut body.footer)?;
        let count = body.footer.varint().filter(|count| (1..=MAX_ROWS).contains(count))?;
        let unit = body.footer.varint()?;
        let mut numbers = || body.numbers(count);
        let steps = [numbers()?, numbers()?, numbers()?];
        let mut lens = || Some(Texts { shared: numbers()?, own: numbers()?, bytes: &[] });
        let mut texts = [lens()?, lens()?, lens()?, lens()?];
        for Texts { own, bytes, .. } in &mut texts {
            *bytes = body.columns.bytes(own.sum(0..count).try_into().ok()?)?;
        }
        Some(Self { count, start, unit, steps, texts })
    }

    /// The marks of its rows, up to any that is malformed.
    pub(super) fn marks(&self) -> impl Iterator<Item = Mark> {
        (0..self.count).map_while(|row| self.mark(row))
    }

    /// The first row whose commit is no earlier than this one, if there is any.
    fn first_from(&self, commit: u64) -> Option<usize> {
        let room = commit.saturating_sub(self.start.commit).saturating_sub(1);
        Some(self.steps[0].count_within(room, 1)).filter(|&row| row < self.count)
    }

    fn mark(&self, row: usize) -> Option<Mark> {
        let [skipped, time, weight] = self.steps.map(|steps| steps.sum(0..row + 1));
        let time = self.start.time.checked_add(self.unit.checked_mul(time)?)?;
        Some(Mark {
            commit: self.start.commit.checked_add(skipped)?.checked_add(row as u64 + 1)?,
            time: Some(time).filter(|&time| time <= MAX_TIME)?,
            weight: self.start.weight.checked_add(weight)?,
        })
    }

    fn row(&self, row: usize, has_touched: bool) -> Option<TableRow> {
        let ([author, note, groups, places], mark) = (&self.texts, self.mark(row)?);
        let text = |texts: &Texts<'_>| String::from_utf8(texts.get(row)?).ok();
        let touched = match has_touched {
            true => Touched { groups: groups.get(row)?, places: places.get(row)? },
            false => Touched::default(),
        };
        let previous = mark.commit - 1 - self.steps[0].get(row);
        Some(TableRow { previous, mark, author: text(author)?, note: text(note)?, touched })
    }
}

impl Texts<'_> {
    fn get(&self, row: usize) -> Option<Vec<u8>> {
        let shared = self.shared.get(row);
        let shared = (shared <= self.own.get(0).min(MAX_NOTE as u64)).then_some(shared as usize)?;
        let own = &self.bytes[self.own.sum(0..row) as usize..][..self.own.get(row) as usize];
        Some([&self.bytes[..shared], own].concat())
    }
}

/// The table of a history, for reading.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub(super) sheets: Sheets<'a>,
    pub(super) link: Option<&'a Link>,
    /// The entries that are kept. The sheets may still have others.
    pub(super) kept: Span,
}

impl Table<'_> {
    /// Returns the entry of this commit or, if it has none, the next one. The commit must be kept. Only if
    /// `has_touched` are its squares read.
    pub(super) fn row_from(self, commit: u64, has_touched: bool) -> Result<TableRow> {
        let mut found = None;
        let mut search = |_: &Link, sheet: Result<Arc<Sheet>>| {
            let sheet = sheet?;
            found = Section::new(&sheet)
                .and_then(|section| section.row(section.first_from(commit)?, has_touched));
            Ok(ControlFlow::Break(()))
        };
        self.sheets.visit(self.link, Span { after: commit - 1, ..self.kept }, &mut search)?;
        found.ok_or_else(|| self.sheets.unreadable(commit, commit))
    }

    /// Returns the last kept commit whose entry is no later than `time`, or else the oldest.
    pub(super) fn last_until(self, time: u64) -> Result<u64> {
        let Span { after: mut low, until: mut high } = self.kept;
        while low < high {
            let middle = low + (high - low).div_ceil(2);
            let mark = self.row_from(middle, false)?.mark;
            if mark.time <= time { low = mark.commit } else { high = middle - 1 }
        }
        Ok(low)
    }
}
