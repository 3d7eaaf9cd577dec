//! Long text, decoded piece by piece.

use std::io::{self, BufRead, Read};

use encoding_rs::Encoding;

use super::decode::Decoder;

const PIECE: usize = 64 << 10;

/// Reads as UTF-8, with no byte-order mark. An offset counts the bytes of that.
pub(crate) struct TextStream<R> {
    input: R,
    decoder: Decoder,
    bytes: Vec<u8>,
    text: String,
    /// The offset of `text`, and how much of it has been read.
    start: u64,
    used: usize,
    has_ended: bool,
    /// The offset of the first bytes that were malformed.
    pub(crate) first_malformed: Option<u64>,
}

impl<R: Read> TextStream<R> {
    /// `head` is the start of the input. If that is XML, it may declare its encoding.
    pub(crate) fn new(input: R, head: &[u8]) -> Self {
        let decoder =
            declared(head).map_or_else(Decoder::new, |known| Decoder(known.new_decoder()));
        let (bytes, text) = (Vec::with_capacity(PIECE), String::new());
        Self {
            input,
            decoder,
            bytes,
            text,
            start: 0,
            used: 0,
            has_ended: false,
            first_malformed: None,
        }
    }

    pub(crate) fn offset(&self) -> u64 {
        self.start + self.used as u64
    }

    /// The line and the column of the first letter, at or after `offset`, that ends no line.
    pub(crate) fn locate(mut self, offset: u64) -> io::Result<(usize, usize)> {
        let (mut line, mut column, mut last) = (1, 1, 0);
        while !self.fill_buf()?.is_empty() {
            for (at, byte) in (self.start..).zip(self.text.bytes()) {
                match (std::mem::replace(&mut last, byte), byte) {
                    (b'\r', b'\n') => {}
                    (_, b'\r' | b'\n') => (line, column) = (line + 1, 1),
                    _ if at >= offset => return Ok((line, column)),
                    _ => {
                        column +=
                            usize::from(self.text.is_char_boundary((at - self.start) as usize))
                    }
                }
            }
            self.used = self.text.len();
        }
        Ok((line, column))
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        while self.used == self.text.len() && !self.has_ended {
            (self.start, self.used) = (self.offset(), 0);
            self.bytes.clear();
            self.text.clear();
            self.has_ended =
                self.input.by_ref().take(PIECE as u64).read_to_end(&mut self.bytes)? == 0;
            if self.decoder.push(&self.bytes, &mut self.text) {
                let at = self.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
                self.first_malformed.get_or_insert(self.start + at as u64);
            }
            // DOS ends a file with this mark.
            if self.bytes.len() < PIECE && self.text.ends_with('\x1A') {
                self.text.pop();
            }
        }
        Ok(())
    }
}

/// The encoding in an XML declaration. One that can be read as ASCII is not in UTF-16, whatever it says.
fn declared(head: &[u8]) -> Option<&'static Encoding> {
    let declaration = head.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let mut parts = declaration.split(|byte| b"\"'".contains(byte));
    parts.find(|part| part.trim_ascii().starts_with(b"encoding"))?;
    Some(Encoding::for_label(parts.next()?)?.output_encoding())
}

impl<R: Read> BufRead for TextStream<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used == self.text.len() {
            self.refill()?;
        }
        Ok(&self.text.as_bytes()[self.used..])
    }

    #[inline]
    fn consume(&mut self, len: usize) {
        self.used += len;
    }
}

impl<R: Read> Read for TextStream<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(out)?;
        self.consume(len);
        Ok(len)
    }
}
