//! How positions, sizes and rectangles are typed: `3,4`, `64x48` and `3,4,8x8`.

use alloc::format;
use alloc::string::String;
use core::str::FromStr;

use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect, Size};

fn pair(text: &str, separators: &[char]) -> Option<(u32, u32)> {
    let (first, second) = text.split_once(separators)?;
    first.trim().parse().ok().zip(second.trim().parse().ok())
}

fn expected(what: &'static str, text: &str, form: &str) -> Error {
    Error::invalid(
        what,
        format!("{} is not {form}, in whole numbers from 0 to 4294967295", quoted(text)),
    )
}

/// A user's text, made safe and short enough to print.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Reads `X,Y`.
impl FromStr for Pos {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        pair(text, &[',']).map(Self::from).ok_or_else(|| expected("position", text, "X,Y"))
    }
}

/// Reads `WxH`.
impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        pair(text, &['x', 'X', '×']).map(Self::from).ok_or_else(|| expected("size", text, "WxH"))
    }
}

/// Reads `X,Y,WxH`.
impl FromStr for Rect {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text
            .rsplit_once(',')
            .and_then(|(pos, size)| pos.parse::<Pos>().ok().zip(size.parse::<Size>().ok()));
        parts
            .map(|(pos, size)| Self::new(pos, size))
            .ok_or_else(|| expected("rectangle", text, "X,Y,WxH"))
    }
}
