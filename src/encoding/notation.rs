//! How values are typed: `3,4`, `64x48`, `3,4,8x8`, `lava` and `left`. What they display as reads too.

use alloc::format;
use alloc::string::String;
use core::str::FromStr;

use crate::encoding::cell::Terrain;
use crate::error::{Error, Result};
use crate::geometry::{Area, Point, Pos, Rect, Side, Size};

fn pair<T: FromStr>(text: &str, separators: &[char]) -> Option<(T, T)> {
    let (first, second) = text.split_once(separators)?;
    first.trim().parse().ok().zip(second.trim().parse().ok())
}

fn expected(what: &'static str, text: &str, form: &str) -> Error {
    Error::invalid(
        what,
        format!("{} is not {form}, in whole numbers from 0 to 4294967295", quoted(text)),
    )
}

fn expected_signed(what: &'static str, text: &str, form: &str) -> Error {
    let range = "in whole numbers, with X and Y from -1073741824 to 1073741823";
    Error::invalid(what, format!("{} is not {form}, {range}", quoted(text)))
}

fn coordinates<T: FromStr>(text: &str) -> Option<(T, T)> {
    let bare = text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    pair(bare.unwrap_or(text), &[','])
}

fn corner_and_size<T: FromStr>(text: &str) -> Option<((T, T), Size)> {
    let displayed = text.split_once(" at ").map(|(size, corner)| (corner, size));
    let (corner, size) = displayed.or(text.rsplit_once(','))?;
    coordinates(corner).zip(size.parse().ok())
}

/// A user's text, made safe and short enough to print.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// A message that may quote a user's text, made safe and short enough to print.
#[cfg(any(feature = "ldtk", feature = "tiled", all(feature = "png", feature = "world")))]
pub(crate) fn printable(message: &str) -> String {
    let escaped = |letter: char| match letter.is_control() {
        true => letter.escape_default().collect(),
        false => String::from(letter),
    };
    message.chars().take(200).map(escaped).collect()
}

/// The choice with this name, in any letter case.
pub(crate) fn named<T: Copy, const N: usize>(
    what: &'static str,
    word: &str,
    choices: [(&str, T); N],
) -> Result<T> {
    let found = choices
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(word.trim()))
        .map(|&(_, choice)| choice);
    found.ok_or_else(|| {
        Error::invalid(
            what,
            format!("{} is not one of {}", quoted(word), choices.map(|(name, _)| name).join(", ")),
        )
    })
}

impl FromStr for Terrain {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        named("terrain", text, Self::ALL.map(|terrain| (terrain.name(), terrain)))
    }
}

impl FromStr for Side {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        named("side", text, Self::ALL.map(|side| (side.name(), side)))
    }
}

/// Reads `X,Y`.
impl FromStr for Pos {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        coordinates(text).map(Self::from).ok_or_else(|| expected("position", text, "X,Y"))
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
        corner_and_size(text)
            .map(|(pos, size)| Self::new(pos, size))
            .ok_or_else(|| expected("rectangle", text, "X,Y,WxH"))
    }
}

/// Reads `X,Y`.
impl FromStr for Point {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        coordinates(text).map(Self::from).ok_or_else(|| expected_signed("position", text, "X,Y"))
    }
}

/// Reads `X,Y,WxH`.
impl FromStr for Area {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        corner_and_size(text)
            .map(|(point, size)| Self::new(point, size))
            .ok_or_else(|| expected_signed("area", text, "X,Y,WxH"))
    }
}

#[cfg(test)]
mod tests {
    use alloc::string::ToString;

    use super::*;

    #[test]
    fn typed_and_displayed_forms_both_read() {
        let rect = Rect::new((3, 4), (8, 9));
        for text in ["3,4,8x9", " 3, 4, 8X9", &rect.to_string()] {
            assert_eq!(text.parse::<Rect>().unwrap(), rect);
        }
        assert_eq!(
            Pos::new(3, 4).side_towards("(2, 4)".parse::<Pos>().unwrap()),
            "Left".parse().ok()
        );
        let area = Area::new((-3, 4), (8, 9));
        assert!(["-3,4,8x9", &area.to_string()].iter().all(|text| text.parse().ok() == Some(area)));
        assert!(["3", "3,4,5", "-1,0", "(3,4"].iter().all(|text| text.parse::<Pos>().is_err()));
    }
}
