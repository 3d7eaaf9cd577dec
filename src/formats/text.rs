//! Text as people really save it.

use std::borrow::Cow;

use crate::error::{Error, Result};

/// Drops a byte-order mark and a DOS end-of-file mark, and decodes what is not UTF-8.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (units, odd) = rest.as_chunks();
        let text =
            char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<String, _>>();
        text.ok()
            .filter(|_| odd.is_empty())
            .map(Cow::Owned)
            .ok_or_else(|| Error::invalid("text", "it is marked as UTF-16, but is not"))
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => {
            let rest = rest.strip_suffix(b"\x1A").unwrap_or(rest);
            if rest.iter().take(64).any(|&byte| byte == 0) {
                return Err(Error::invalid(
                    "text",
                    "it has NUL bytes, so it is binary, or UTF-16 with no byte-order mark",
                ));
            }
            Ok(std::str::from_utf8(rest)
                .map_or_else(|_| rest.iter().copied().map(char::from).collect(), Cow::Borrowed))
        }
    }
}

/// Some of a line, which knows where in the file it starts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    pub(super) text: &'a str,
    pub(super) number: usize,
    /// How many characters were trimmed from its start.
    indent: usize,
}

impl Line<'_> {
    pub(super) fn trim(self) -> Self {
        let indent =
            self.indent + self.text.chars().take_while(|letter| letter.is_whitespace()).count();
        Self { text: self.text.trim(), indent, ..self }
    }

    /// An error at the character with this index.
    pub(super) fn error(&self, index: usize, cause: impl Into<String>) -> Error {
        Error::Parse { line: self.number, column: self.indent + index + 1, cause: cause.into() }
    }

    /// Fills `cells` with what each letter stands for. The line must have just that many.
    pub(super) fn read_row(
        &self,
        cells: &mut [u8],
        letters: &str,
        cell: impl Fn(char) -> Option<u8>,
    ) -> Result<()> {
        let mut chars = self.text.chars();
        for (index, (out, letter)) in cells.iter_mut().zip(&mut chars).enumerate() {
            *out = cell(letter).ok_or_else(|| self.unknown(index, letter, letters))?;
        }
        Ok(())
    }

    pub(super) fn unknown(&self, index: usize, letter: char, letters: &str) -> Error {
        self.error(index, format!("unknown letter {letter:?}: expected {letters}"))
    }

    /// Refuses a row that is not `width` letters long.
    pub(super) fn check_width(&self, width: usize, note: &str) -> Result<()> {
        match self.text.chars().count() {
            len if len == width => Ok(()),
            len => Err(self.error(
                len.min(width),
                format!("ragged row: it has {len} letters, but the width is {width}{note}"),
            )),
        }
    }
}

/// Lines end in LF, CRLF or CR.
#[derive(Clone, Debug)]
pub(super) struct Lines<'a> {
    rest: &'a str,
    number: usize,
    /// Without this check, each search for a line's end would be for either of two characters.
    has_cr: bool,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, number: 0, has_cr: text.contains('\r') }
    }

    /// The next line that is not blank, trimmed.
    pub(super) fn next_filled(&mut self) -> Option<Line<'a>> {
        self.map(Line::trim).find(|line| !line.text.is_empty())
    }

    /// All such lines.
    pub(super) fn filled(mut self) -> impl Iterator<Item = Line<'a>> + Clone {
        std::iter::from_fn(move || self.next_filled())
    }

    /// An error just past the last line that was read.
    pub(super) fn ended(&self, cause: impl Into<String>) -> Error {
        Error::Parse { line: self.number + 1, column: 1, cause: cause.into() }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let end = if self.has_cr {
            self.rest.bytes().position(|byte| byte == b'\n' || byte == b'\r')
        } else {
            self.rest.find('\n')
        };
        let (text, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        // Converting a Windows file to Windows line endings gives the first of these.
        self.rest = ["\r\r\n", "\r\n", "\r", "\n"]
            .iter()
            .find_map(|ending| rest.strip_prefix(ending))
            .unwrap_or(rest);
        self.number += 1;
        Some(Line { text, number: self.number, indent: 0 })
    }
}

/// A count as a grid's side. One that is too large stays too large.
pub(super) fn side(count: usize) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}
