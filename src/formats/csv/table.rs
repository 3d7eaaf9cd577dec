//! The rows of a table, one at a time.

use std::io::{Read, Take};

use csv::{ByteRecord, ReaderBuilder};

use super::dialect;
use super::field::{Field, Mark, bare, is_failed_number};
use crate::encoding::notation::quoted;
use crate::encoding::text::{Text, TextStream};
use crate::error::{Error, Result};
use crate::formats::exchange::number::Number;
use crate::formats::exchange::source::{Reader, Source};

/// The most bytes in a row. It also stops a stray quote from swallowing the file.
const MAX_ROW: u64 = 32 << 20;

/// Where a field is: the offset of its row, and its index in that.
pub(super) type Place = (u64, usize);

pub(super) struct Table<'a> {
    source: &'a Source<'a>,
    pub(super) separator: u8,
    reader: csv::Reader<Take<TextStream<Reader<'a>>>>,
    record: ByteRecord,
    /// The numbers of the row that was last read.
    pub(super) row: Vec<(Number, Option<Mark>)>,
    width: Option<usize>,
    /// How many lines of text there were above the numbers.
    pub(super) titles: usize,
    /// The last title that had something like a number in it: its width, and its first text.
    doubtful: Option<(usize, Place, String)>,
}

impl<'a> Table<'a> {
    pub(super) fn open(source: &'a Source<'a>) -> Result<Self> {
        let separator = dialect::separator(&Text::decode(&source.head()?))?;
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let reader = builder.from_reader(source.text()?.take(0));
        let (record, row) = (ByteRecord::new(), Vec::new());
        Ok(Self { source, separator, reader, record, row, width: None, titles: 0, doubtful: None })
    }

    /// Reads the next row of numbers, past any titles and empty rows. Tells whether there was one.
    pub(super) fn next_row(&mut self) -> Result<bool> {
        while self.next_record()? {
            if self.parse_record()? {
                return self.check_width().map(|()| true);
            }
        }
        match self.width {
            Some(_) => Ok(false),
            None => Err(self.doubt().unwrap_or(Error::invalid("CSV", "it has no row of numbers"))),
        }
    }

    pub(super) fn place(&self, index: usize) -> Place {
        (self.record.position().map_or(0, csv::Position::byte), index)
    }

    /// An error whose column is the field's, as a spreadsheet counts them.
    pub(super) fn error(&self, (offset, index): Place, cause: impl Into<String>) -> Error {
        Error::Parse { line: self.source.locate(offset).0, column: index + 1, cause: cause.into() }
    }

    /// A field of the last row as it was written, ready to print.
    pub(super) fn written(&self, index: usize) -> String {
        quoted(bare(self.fields().nth(index).unwrap_or_default()))
    }

    fn next_record(&mut self) -> Result<bool> {
        self.reader.get_mut().set_limit(MAX_ROW);
        let is_there =
            self.reader.read_byte_record(&mut self.record).map_err(std::io::Error::from)?;
        if self.reader.get_ref().limit() == 0 {
            return Err(
                self.error(self.place(0), "the row is over 32 MiB long: is a quote left open?")
            );
        }
        Ok(is_there)
    }

    fn fields(&self) -> impl Iterator<Item = &[u8]> {
        self.record.iter().filter(|field| self.separator != b' ' || !field.is_empty())
    }

    /// Fills `row`, unless the record is empty or a title.
    fn parse_record(&mut self) -> Result<bool> {
        let mut row = std::mem::take(&mut self.row);
        row.clear();
        let mut fields = self.fields().map(Field::parse).enumerate();
        let stop = fields.find(|&(_, field)| match field {
            Field::Number(number, mark) => {
                row.push((number, mark));
                false
            }
            _ => true,
        });
        // Separators at the end of a row make empty fields, which do no harm.
        let next = stop.into_iter().chain(fields).find(|&(_, field)| field != Field::Empty);
        self.row = row;
        let (Some((index, stop)), Some((next_index, next))) = (stop, next) else {
            return Ok(!self.row.is_empty());
        };
        if self.width.is_none() && self.row.is_empty() && next == Field::Text {
            self.note_title(next_index);
            return Ok(false);
        }
        Err(match stop {
            Field::Empty => {
                self.error(self.place(index), "an empty field among numbers: write 0, or nan")
            }
            _ => self.not_a_number(self.place(index), &self.written(index)),
        })
    }

    fn note_title(&mut self, first_text: usize) {
        self.titles += 1;
        let is_like_number = |field: &[u8]| is_failed_number(bare(field));
        let filled = self.fields().enumerate().filter(|(_, field)| !bare(field).is_empty());
        let width = filled.last().map_or(0, |(index, _)| index + 1);
        // Once two such lines have come, the first is the one to explain.
        let is_first = self.doubtful.as_ref().is_none_or(|(other, ..)| *other != width);
        if is_first && self.fields().any(is_like_number) {
            self.doubtful = Some((width, self.place(first_text), self.written(first_text)));
        }
    }

    fn check_width(&mut self) -> Result<()> {
        let (len, is_first) = (self.row.len(), self.width.is_none());
        let width = *self.width.get_or_insert(len);
        // A line that is as wide as the rows, and partly like them, is a row with a fault.
        if is_first && self.doubtful.as_ref().is_some_and(|(other, ..)| *other == width) {
            return self.doubt().map_or(Ok(()), Err);
        }
        if len != width {
            let hint = if self.separator == b',' { " (a decimal comma would do that)" } else { "" };
            let cause =
                format!("ragged row: it has {len} numbers, but the first has {width}{hint}");
            return Err(self.error(self.place(len.min(width)), cause));
        }
        Ok(())
    }

    fn doubt(&self) -> Option<Error> {
        self.doubtful.as_ref().map(|(_, place, written)| self.not_a_number(*place, written))
    }

    fn not_a_number(&self, place: Place, written: &str) -> Error {
        let hint = "write it with no unit and no mark between thousands, and label no rows";
        self.error(place, format!("{written} is not a number: {hint}"))
    }
}
