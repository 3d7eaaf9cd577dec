//! The lines of a pipe, as they arrive.

use std::io::{BufRead, ErrorKind};

use super::decode::Decoder;
use super::lines::{Splitter, line_end};
use crate::error::{Result, check_len};

/// Reads no further than each line's end, since the writer may be waiting for an answer.
pub(crate) struct PipedLines<R> {
    input: R,
    decoder: Decoder,
    splitter: Splitter,
    /// Text that has arrived, and has not been given out.
    pending: String,
    has_ended: bool,
    max_len: usize,
    /// The number of the line that was last asked for.
    pub(crate) number: usize,
}

impl<R: BufRead> PipedLines<R> {
    /// A line of more than `max_len` bytes is an [`Error::TooLong`](crate::Error::TooLong).
    pub(crate) fn new(input: R, max_len: usize) -> Self {
        let (decoder, splitter, pending) = (Decoder::new(), Splitter::default(), String::new());
        Self { input, decoder, splitter, pending, has_ended: false, max_len, number: 0 }
    }

    pub(crate) fn next_line(&mut self) -> Result<Option<String>> {
        self.number = self.splitter.count + 1;
        loop {
            let mut rest = self.pending.as_str();
            if let Some(line) = self.splitter.take(&mut rest, self.has_ended) {
                let (line, used) = (line.text.to_owned(), self.pending.len() - rest.len());
                self.pending.drain(..used);
                return check_len("the line", line.len(), self.max_len).map(|()| Some(line));
            }
            if self.has_ended {
                return Ok(None);
            }
            check_len("the line", rest.trim_start_matches(['\r', '\n']).len(), self.max_len)?;
            let arrived = match self.input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                other => other?,
            };
            let arrived = &arrived[..arrived.len().min(self.max_len + 1)];
            let len = line_end(arrived).map_or(arrived.len(), |end| end + 1);
            self.decoder.push(&arrived[..len], &mut self.pending);
            self.input.consume(len);
            self.has_ended = len == 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use super::*;
    use crate::encoding::text::Lines;

    #[test]
    fn a_pipe_gives_the_same_lines_however_its_bytes_arrive() {
        let text = "\u{FEFF}é\r\nb\r\r\nc\r\rd\n\ne\r";
        let expected = ["é", "b", "c", "", "d", "", "e"];
        assert!(Lines::new(&text[3..]).map(|line| line.text).eq(expected));
        let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (bytes, piece) in [text.as_bytes(), &utf16].into_iter().flat_map(|b| [(b, 1), (b, 99)])
        {
            let mut lines = PipedLines::new(BufReader::with_capacity(piece, bytes), 2);
            assert!(std::iter::from_fn(|| lines.next_line().unwrap()).eq(expected));
        }
    }
}
