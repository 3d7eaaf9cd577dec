//! Finding the posts of a drawn maze among titles, stray marks and gaps.

use std::collections::BTreeMap;

use crate::encoding::text::{Line, Lines};
use crate::error::{Error, Result};
use crate::geometry::Size;

/// The post and its spacing are judged from this many characters.
const SAMPLE: usize = 1 << 16;

/// Where a drawing's posts are.
pub(super) struct Lattice {
    pub(super) post: char,
    /// From one post to the next: a cell's width and one.
    pub(super) pitch: usize,
    /// The index of the leftmost posts in their lines.
    pub(super) indent: usize,
    /// The number of the top line.
    pub(super) first: usize,
    pub(super) size: Size,
}

/// Whether a line of posts has a wall between two of them, as in `+---+`.
pub(super) fn has_drawn_wall(text: &str) -> bool {
    let Some(post) = find_post(text).filter(|&post| !post.is_numeric() && post != '|') else {
        return false;
    };
    let is_wall = |gap: &str| !gap.is_empty() && gap.bytes().all(|byte| byte == b'-');
    Lines::new(text).filter(|&line| is_post_line(line, post)).any(|line| {
        line.text.trim_start().starts_with(post) && line.text.split(post).rev().skip(1).any(is_wall)
    })
}

/// The most common item. Of equally common ones, the greatest.
fn mode<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0usize) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(item, _)| item)
}

/// What stands at the ends of the walls, or failing any, at the starts of the lines.
fn find_post(text: &str) -> Option<char> {
    let pairs = text.chars().zip(text.chars().skip(1)).take(SAMPLE);
    let beside_dash = pairs.filter_map(|pair| match pair {
        ('-', other) | (other, '-') => Some(other),
        _ => None,
    });
    let starts = Lines::new(text).filter_map(|line| line.text.trim().chars().next()).take(SAMPLE);
    let is_possible = |letter: &char| *letter != '-' && !letter.is_whitespace();
    // A title may have dashes too.
    let candidates =
        [mode(beside_dash.filter(is_possible)), mode(starts.filter(|&letter| letter != '|'))];
    let lines_with = |&post: &char| {
        Lines::new(text).take(64).filter(|&line| is_post_line(line, post)).count().min(2)
    };
    candidates.into_iter().flatten().rev().filter(is_possible).max_by_key(lines_with)
}

/// A line of posts, less any note after it.
fn without_note(mut text: &str, post: char) -> &str {
    while let Some((rest, word)) = text.trim_end().rsplit_once(char::is_whitespace) {
        let is_plain = word.chars().all(|letter| letter == post || letter == '-' || letter == '.');
        if is_plain && (word.contains(post) || word.len() > 1)
            || word.starts_with(post) && word.ends_with([post, '-']) && word.contains('-')
        {
            break;
        }
        text = rest;
    }
    text
}

/// Mostly posts and walls, with no two posts side by side.
fn is_post_line(line: Line<'_>, post: char) -> bool {
    let (mut posts, mut dashes, mut others, mut last) = (0, 0, 0, ' ');
    for letter in without_note(line.text, post).chars().take(SAMPLE) {
        match letter {
            _ if letter == post && last == post => return false,
            _ if letter == post => posts += 1,
            '-' => dashes += 1,
            _ => others += usize::from(letter != '.' && !letter.is_whitespace()),
        }
        last = letter;
    }
    posts > 0 && posts + dashes > 1 + others
}

impl Lattice {
    pub(super) fn find(text: &str) -> Result<Self> {
        let all = Lines::new(text);
        let no_maze =
            || all.ended("there is no maze: expected a line of posts and walls, like `+---+---+`");
        let post = find_post(text).ok_or_else(no_maze)?;
        let mut post_lines = all.clone().filter(|&line| is_post_line(line, post));
        let top = post_lines.next().ok_or_else(no_maze)?;
        let bottom = post_lines
            .last()
            .ok_or_else(|| top.error(0, "the maze has only this one line of posts"))?;

        let lines = all.clone().take(bottom.number).skip(top.number - 1).step_by(2);
        if let Some(line) = lines.clone().find(|line| !line.text.contains(post)) {
            return Err(line.error(
                0,
                format!("expected a line of {post:?} posts: is a line missing, or one too many?"),
            ));
        }
        if (bottom.number - top.number) % 2 == 1 {
            return Err(bottom.error(0, "expected a row of cells before this line of posts"));
        }
        let posts = |line: Line<'_>| {
            without_note(line.text, post)
                .chars()
                .enumerate()
                .filter(|&(_, letter)| letter == post)
                .map(|(index, _)| index)
                .take(SAMPLE)
                .collect::<Vec<_>>()
        };
        // Dots are unknown walls too, but never in the top line.
        let gaps = lines.clone().take(if post == '.' { 1 } else { 64 }).flat_map(|line| {
            posts(line).windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>()
        });
        let std::cmp::Reverse(pitch) = mode(gaps.map(std::cmp::Reverse)).ok_or_else(no_maze)?;
        if !(2..=4).contains(&pitch) {
            return Err(top.error(
                0,
                format!(
                    "the posts make cells {} characters wide, but they must be 1, 2 or 3",
                    pitch - 1
                ),
            ));
        }
        let std::cmp::Reverse(indent) = mode(
            lines
                .clone()
                .filter_map(|line| line.text.chars().position(|letter| letter == post))
                .map(std::cmp::Reverse),
        )
        .unwrap_or_default();

        let mut lattice = Self { post, pitch, indent, first: top.number, size: Size::default() };
        let width = mode(lines.clone().map(|line| lattice.cells_in(line))).unwrap_or(0);
        // The last post may be missing, with a gap before it and the line's end trimmed.
        if let Some(line) = lines
            .into_iter()
            .find(|&line| !(width.saturating_sub(1)..=width).contains(&lattice.cells_in(line)))
        {
            let found = lattice.cells_in(line);
            return Err(line.error(
                indent + found.min(width) * pitch + 1,
                format!("ragged row: it is {found} cells long, but most are {width}"),
            ));
        }
        for line in
            all.clone().filter(|line| line.number < top.number || line.number > bottom.number)
        {
            let is_beside = line.number + 1 == top.number || line.number == bottom.number + 1;
            let in_wall_places = line
                .text
                .chars()
                .skip(indent)
                .step_by(pitch)
                .take(width + 1)
                .any(|letter| letter == '|');
            if line.text.trim_start().starts_with('|') || is_beside && in_wall_places {
                return Err(line.trim().error(
                    0,
                    "this row of cells is not between two lines of posts: is the file cut short?",
                ));
            }
        }
        let side = |count: usize| count.try_into().unwrap_or(u32::MAX);
        lattice.size = Size::new(side(width), side((bottom.number - top.number) / 2));
        if width == 0 { Err(no_maze()) } else { Ok(lattice) }
    }

    /// How many cells a line of posts reaches across.
    fn cells_in(&self, line: Line<'_>) -> usize {
        let drawn = without_note(line.text, self.post)
            .trim_end_matches(|letter| letter != self.post && letter != '-');
        drawn.chars().count().saturating_sub(self.indent + 1).div_ceil(self.pitch)
    }

    pub(super) fn misplaced(&self, line: Line<'_>, index: usize, letter: char) -> Error {
        line.error(
            index,
            format!(
                "{letter:?} is out of line with the posts, which are {} characters apart",
                self.pitch
            ),
        )
    }
}
