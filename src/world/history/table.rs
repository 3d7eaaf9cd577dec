//! The table: a row for each entry, with its time, author and note, and the squares that it touched.
//!
//! A sheet of rows is a *section*. It is stored in columns, and each text as what it adds to the one above.

use std::ops::ControlFlow;
use std::sync::Arc;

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
/// One for each of three numbers, and two for each of four texts.
const COLUMNS: usize = 11;
/// A commit that touched more tiles than this is said to have touched larger squares.
const MAX_TOUCHED: usize = 256;
/// A text that starts with fewer bytes of the one above is stored whole, since they agree only by chance.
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
        let mut columns: [Vec<u8>; COLUMNS] = Default::default();
        let (mut above, mut texts_above) = (start, [&[][..]; 4]);
        for row in rows {
            let [commits, times, weights, texts @ ..] = &mut columns;
            commits.varint(row.mark.commit - above.commit);
            times.varint(row.mark.time.saturating_sub(above.time) / unit);
            weights.varint(row.mark.weight.saturating_sub(above.weight));
            for ([lens, bytes], (text, above)) in
                texts.as_chunks_mut().0.iter_mut().zip(row.texts().into_iter().zip(texts_above))
            {
                let shared = text.iter().zip(above).take_while(|(a, b)| a == b).count();
                let shared = if shared < MIN_SHARED { 0 } else { shared.min(MAX_NOTE) };
                lens.varint(shared as u64);
                lens.varint((text.len() - shared) as u64);
                bytes.extend_from_slice(&text[shared..]);
            }
            (above, texts_above) = (row.mark, row.texts());
        }
        let mut body = Vec::new();
        start.encode(&mut body);
        [rows.len() as u64, unit].into_iter().for_each(|number| body.varint(number));
        columns.iter().for_each(|column| body.varint(column.len() as u64));
        body.extend(columns.concat());
        Sheet::new(Kind::Section, Vec::new(), Vec::new(), &body)
    }

    fn decode(sheet: &Sheet) -> Option<Vec<Self>> {
        let mut section = Section::new(sheet)?;
        (0..section.left).map(|_| section.next_mark().and_then(|_| section.row(0, true))).collect()
    }
}

/// Reads the rows of a section in order.
pub(super) struct Section<'a> {
    left: usize,
    unit: u64,
    previous: u64,
    mark: Mark,
    numbers: [Reader<'a>; 3],
    texts: [Texts<'a>; 4],
}

struct Texts<'a> {
    lens: Reader<'a>,
    bytes: Reader<'a>,
    text: Vec<u8>,
}

impl<'a> Section<'a> {
    pub(super) fn new(sheet: &'a Sheet) -> Option<Self> {
        let mut input = Reader(&sheet.body);
        let mark = Mark::decode(&mut input).filter(|_| sheet.kind == Kind::Section)?;
        let (left, unit) = (input.varint().filter(|&count| count <= MAX_ROWS)?, input.varint()?);
        let mut lens = [0; COLUMNS];
        lens.iter_mut().try_for_each(|len| input.varint().map(|found| *len = found))?;
        let mut lens = lens.into_iter();
        let mut column = || input.bytes(lens.next()?).map(Reader);
        let numbers = [column()?, column()?, column()?];
        let mut texts = || Some(Texts { lens: column()?, bytes: column()?, text: Vec::new() });
        let texts = [texts()?, texts()?, texts()?, texts()?];
        Some(Self { left, unit, previous: mark.commit, mark, numbers, texts })
    }

    /// Goes on to the next row, but leaves its texts unread. Returns `None` at the end, or at a row that is
    /// malformed.
    #[inline]
    pub(super) fn next_mark(&mut self) -> Option<Mark> {
        let ([commits, times, weights], Mark { commit, time, weight }) =
            (&mut self.numbers, self.mark);
        self.left = self.left.checked_sub(1)?;
        self.previous = commit;
        self.mark = Mark {
            commit: commit.checked_add(commits.varint().filter(|&step| step > 0)?)?,
            time: time.checked_add(self.unit.checked_mul(times.varint()?)?)?,
            weight: weight.checked_add(weights.varint()?)?,
        };
        (self.mark.time <= MAX_TIME).then_some(self.mark)
    }

    /// Returns the present row, after passing over the texts of the `skipped` rows before it.
    fn row(&mut self, skipped: usize, has_touched: bool) -> Option<TableRow> {
        let [author, note, groups, places] = &mut self.texts;
        let text = |texts: &mut Texts<'_>| String::from_utf8(texts.nth(skipped)?).ok();
        let touched = match has_touched {
            true => Touched { groups: groups.nth(skipped)?, places: places.nth(skipped)? },
            false => Touched::default(),
        };
        let (author, note) = (text(author)?, text(note)?);
        Some(TableRow { previous: self.previous, mark: self.mark, author, note, touched })
    }
}

impl Texts<'_> {
    fn nth(&mut self, skipped: usize) -> Option<Vec<u8>> {
        // Many columns are empty throughout.
        if self.bytes.0.is_empty() && self.text.is_empty() {
            return Some(Vec::new());
        }
        for _ in 0..=skipped {
            let (shared, more) =
                (self.lens.varint().filter(|&shared| shared <= MAX_NOTE)?, self.lens.varint()?);
            self.text.truncate(shared);
            self.text.extend_from_slice(self.bytes.bytes(more)?);
        }
        Some(self.text.clone())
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
            found = Section::new(&sheet).and_then(|mut section| {
                let skipped = std::iter::from_fn(|| section.next_mark())
                    .position(|mark| mark.commit >= commit)?;
                section.row(skipped, has_touched)
            });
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
