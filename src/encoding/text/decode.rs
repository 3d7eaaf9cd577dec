//! Bytes become text: UTF-8, or what a byte-order mark says. Malformed bytes become U+FFFD.

use std::borrow::Cow;
use std::ops::Deref;

use encoding_rs::UTF_8;

/// The text of a whole file.
pub(crate) struct Text<'a> {
    text: Cow<'a, str>,
    /// Whether any bytes were malformed.
    pub(crate) is_lossy: bool,
}

impl<'a> Text<'a> {
    pub(crate) fn decode(bytes: &'a [u8]) -> Self {
        let (text, _, is_lossy) = UTF_8.decode(bytes);
        Self { text, is_lossy }
    }
}

impl Deref for Text<'_> {
    type Target = str;

    /// The text, less the mark with which DOS ends a file.
    fn deref(&self) -> &str {
        self.text.strip_suffix('\x1A').unwrap_or(&self.text)
    }
}

/// The same decoding, for bytes that arrive in pieces.
#[cfg(any(feature = "mmap", feature = "world"))]
pub(super) struct Decoder(pub(super) encoding_rs::Decoder);

#[cfg(any(feature = "mmap", feature = "world"))]
impl Decoder {
    pub(super) fn new() -> Self {
        Self(UTF_8.new_decoder())
    }

    /// Appends a piece to `text`. An empty piece ends the input, and must be the last.
    /// Tells whether any bytes were malformed.
    pub(super) fn push(&mut self, piece: &[u8], text: &mut String) -> bool {
        text.reserve(self.0.max_utf8_buffer_length(piece.len()).unwrap_or_default());
        let (_, read, is_lossy) = self.0.decode_to_string(piece, text, piece.is_empty());
        debug_assert_eq!(read, piece.len());
        is_lossy
    }
}
