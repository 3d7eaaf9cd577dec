//! One line of a file, and errors that point into it.

use crate::error::{Error, Result};

/// Whether a character is white space. A byte that is not UTF-8 counts too, since between the
/// words of a map it can only be an old encoding's no-break space.
pub(crate) fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter == char::REPLACEMENT_CHARACTER
}

/// Some of a line, which knows where in the file it starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub(crate) text: &'a str,
    /// The first line is 1.
    pub(crate) number: usize,
    /// How many characters were cut from its start.
    pub(crate) indent: usize,
}

impl Line<'_> {
    pub(crate) fn trim(self) -> Self {
        let line = self.unindent(usize::MAX);
        Self { text: line.text.trim_end_matches(is_blank), ..line }
    }

    /// Cuts up to `most` blanks from the start.
    pub(crate) fn unindent(self, most: usize) -> Self {
        let blanks = self.text.chars().take(most).take_while(|&letter| is_blank(letter));
        let (count, len) = blanks.fold((0, 0), |(n, len), blank| (n + 1, len + blank.len_utf8()));
        Self { text: &self.text[len..], indent: self.indent + count, ..self }
    }

    /// An error at the character with this index.
    pub(crate) fn error(&self, index: usize, cause: impl Into<String>) -> Error {
        Error::Parse { line: self.number, column: self.indent + index + 1, cause: cause.into() }
    }

    /// Fills `cells` with what each letter stands for. Letters beyond them are not read.
    pub(crate) fn read_row(
        &self,
        cells: &mut [u8],
        expected: &str,
        cell: impl Fn(char) -> Option<u8>,
    ) -> Result<()> {
        for (index, (out, letter)) in cells.iter_mut().zip(self.text.chars()).enumerate() {
            *out = cell(letter).ok_or_else(|| self.unknown(index, letter, expected))?;
        }
        Ok(())
    }

    pub(crate) fn unknown(&self, index: usize, letter: char, expected: &str) -> Error {
        self.error(index, format!("unknown letter {letter:?}: expected {expected}"))
    }

    /// Refuses a row that is not `width` letters long.
    pub(crate) fn check_width(&self, width: usize, note: &str) -> Result<()> {
        match self.text.chars().count() {
            len if len == width => Ok(()),
            len => Err(self.error(
                len.min(width),
                format!("ragged row: it has {len} letters, but the width is {width}{note}"),
            )),
        }
    }
}
