//! Splitting text into lines.

use super::line::Line;
use crate::error::Error;

/// Finds the ends of lines: LF, CRLF, CR, or the CRCRLF of a Windows file converted once too often.
///
/// A line is given out at its first CR, and the rest of its ending is skipped with the next line.
/// So a reader of a pipe never waits for more than the line itself.
#[derive(Clone, Debug, Default)]
pub(super) struct Splitter {
    is_after_cr: bool,
    /// How many lines have been given out.
    pub(super) count: usize,
}

impl Splitter {
    /// Takes a line from the front of `text`. If more text may follow, only a line that has ended.
    pub(super) fn take<'a>(&mut self, text: &mut &'a str, is_all: bool) -> Option<Line<'a>> {
        let mut rest = *text;
        if self.is_after_cr {
            if rest == "\r" && !is_all {
                return None;
            }
            rest = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest);
        }
        let end =
            line_end(rest.as_bytes()).or((is_all && !rest.is_empty()).then_some(rest.len()))?;
        let (line, ending) = rest.split_at(end);
        self.is_after_cr = ending.starts_with('\r');
        self.count += 1;
        *text = ending.get(1..).unwrap_or_default();
        Some(Line { text: line, number: self.count, indent: 0 })
    }
}

/// The index of the first CR or LF.
pub(super) fn line_end(bytes: &[u8]) -> Option<usize> {
    find_either(bytes, b'\r', b'\n')
}

/// The index of the first byte that is one of the two.
#[inline]
pub(crate) fn find_either(bytes: &[u8], one: u8, other: u8) -> Option<usize> {
    let is_end = |byte: &u8| (*byte == one) | (*byte == other);
    // With no early exit inside a chunk, the compiler tests all its bytes at once.
    let has_none = |chunk: &&[u8; 32]| !chunk.iter().fold(false, |any, byte| any | is_end(byte));
    let skipped = 32 * bytes.as_chunks().0.iter().take_while(has_none).count();
    Some(skipped + bytes[skipped..].iter().position(is_end)?)
}

/// The lines of a whole text.
#[derive(Clone, Debug)]
pub(crate) struct Lines<'a> {
    rest: &'a str,
    splitter: Splitter,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { rest: text, splitter: Splitter::default() }
    }

    /// The next line that is not blank, trimmed.
    pub(crate) fn next_filled(&mut self) -> Option<Line<'a>> {
        self.map(Line::trim).find(|line| !line.text.is_empty())
    }

    /// All such lines.
    pub(crate) fn filled(mut self) -> impl Iterator<Item = Line<'a>> + Clone {
        std::iter::from_fn(move || self.next_filled())
    }

    /// An error just past the last line that was read.
    pub(crate) fn ended(&self, cause: impl Into<String>) -> Error {
        Error::Parse { line: self.splitter.count + 1, column: 1, cause: cause.into() }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        self.splitter.take(&mut self.rest, true)
    }
}
