//! LBreakout level sets. A brick is twice as wide as it is high, so a level is a 28x18 grid.

use std::collections::BTreeMap;

use crate::catalog::Catalog;
use crate::catalog::kind::{Kind, OnHit};
use crate::encoding::link::BlockId;
use crate::encoding::notation::quoted;
use crate::encoding::shape::Shape;
use crate::encoding::text::{Line, Lines, Text};
use crate::error::{Error, Result};
use crate::grid::Grid;

const COLUMNS: usize = 14;
const ROWS: usize = 18;

type Letters = [[u8; COLUMNS]; ROWS];

/// One level of an LBreakout level set.
///
/// ```
/// use bytegrid::formats::Level;
///
/// let empty = "..............\n".repeat(17);
/// let text = format!("Level:\nAda\nFirst\nBricks:\nbb............\n{empty}Bonus:\n+.............\n{empty}");
/// let levels = Level::read_set(text.as_bytes())?;
/// assert_eq!((levels.len(), levels[0].title.as_str()), (1, "First"));
/// assert_eq!(levels[0].to_grid()?.count_breakable(), 2);
/// # Ok::<(), bytegrid::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    /// Who made it. Like the title, it may be empty, and may hold control characters.
    pub author: String,
    /// What it is called.
    pub title: String,
    bricks: Letters,
    bonuses: Letters,
}

pub(super) fn is_header(line: &str) -> bool {
    line.eq_ignore_ascii_case("Level:")
}

impl Level {
    /// Reads all the levels of a set, of which there is at least one.
    pub fn read_set(bytes: &[u8]) -> Result<Vec<Self>> {
        let text = Text::decode(bytes);
        // The sets that came with the game have their authors and titles in Latin-1.
        let latin1 = if text.is_lossy { encoding_rs::mem::decode_latin1(bytes) } else { "".into() };
        let mut latin1_lines = Lines::new(&latin1);
        let mut name = |line: Line<'_>| {
            let is_latin1 = line.text.contains(char::REPLACEMENT_CHARACTER);
            let again = is_latin1.then(|| latin1_lines.find(|again| again.number == line.number));
            again.flatten().unwrap_or(line).text.trim().to_owned()
        };
        let mut lines = Lines::new(&text);
        let is_version = |line: Line<'_>| {
            line.text.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("Version:"))
        };
        if lines.clone().next_filled().is_some_and(is_version) {
            lines.next_filled();
        }
        let mut levels = Vec::new();
        // Text after the last level is a note, unless it has the headings of another.
        let is_heading =
            |line: Line<'_>| is_header(line.text) || line.text.eq_ignore_ascii_case("Bricks:");
        while levels.is_empty() || lines.clone().filled().any(is_heading) {
            expect(&mut lines, "Level:")?;
            let [author, title] = [(); 2].map(|()| lines.next().map(&mut name).unwrap_or_default());
            let bricks = read_letters(
                &mut lines,
                "Bricks:",
                "a brick's letter, `.` or a space",
                |letter| letter == b'.' || brick(letter).is_some(),
            )?;
            let bonuses =
                read_letters(&mut lines, "Bonus:", "a bonus letter, `.` or a space", |letter| {
                    letter.is_ascii_graphic()
                })?;
            levels.push(Self { author, title, bricks, bonuses });
        }
        Ok(levels)
    }

    /// The level as a 28x18 grid of 2x1 blocks. Each pair of brick letter and bonus letter is a kind,
    /// named for the first, with the second as its effect.
    ///
    /// A kind takes an id for each hit. If that would be more than the 127 that there are, a damaged
    /// brick instead becomes the brick with one hit fewer and the same bonus, as it does in the game.
    pub fn to_grid(&self) -> Result<Grid> {
        let result = match self.build(false) {
            Err(Error::OutOfIds { .. }) => self.build(true),
            other => other,
        };
        result.map_err(|error| match error {
            Error::OutOfIds { .. } => Error::invalid(
                "level",
                "its bricks need more than the 127 block ids, one for each hit of each pair of \
                 brick and bonus: give bricks of several hits fewer different bonuses",
            ),
            other => other,
        })
    }

    fn build(&self, share_tails: bool) -> Result<Grid> {
        let mut kinds = Kinds { catalog: Catalog::new(), ids: BTreeMap::new(), share_tails };
        let letters = self.bricks.as_flattened().iter().zip(self.bonuses.as_flattened());
        let ids = letters.map(|(&letter, &bonus)| kinds.id(letter, bonus));
        let ids = ids.collect::<Result<Vec<_>>>()?;
        let mut grid = Grid::from_layers(
            (2 * COLUMNS as u32, ROWS as u32),
            vec![0; 2 * COLUMNS * ROWS],
            Some(vec![0; 2 * COLUMNS * ROWS]),
        )?;
        grid.set_catalog(kinds.catalog)?;
        for (index, id) in ids.into_iter().enumerate() {
            if let Some(id) = id {
                grid.place_kind((2 * (index % COLUMNS) as u32, (index / COLUMNS) as u32), id)?;
            }
        }
        Ok(grid)
    }
}

/// The kinds of a level, declared as its bricks are met.
struct Kinds {
    catalog: Catalog,
    ids: BTreeMap<(u8, u8), BlockId>,
    share_tails: bool,
}

impl Kinds {
    /// The undamaged id of a brick with a bonus, or `None` for an empty cell.
    fn id(&mut self, letter: u8, bonus: u8) -> Result<Option<BlockId>> {
        let Some((hits, colour)) = brick(letter) else { return Ok(None) };
        if let Some(&id) = self.ids.get(&(letter, bonus)) {
            return Ok(Some(id));
        }
        let weaker = match letter {
            b'v' if self.share_tails => self.id(b'c', bonus)?,
            b'b' | b'c' | b'y' | b'z' if self.share_tails => self.id(letter - 1, bonus)?,
            _ => None,
        };
        let (on_hit, ids) = match (weaker, hits) {
            (Some(weaker), _) => (OnHit::Become(weaker), 1),
            (None, Some(hits)) => (OnHit::Break, hits),
            (None, None) => (OnHit::Nothing, 1),
        };
        let kind = Kind::new(char::from(letter), Shape::rect((2, 1))?)
            .with_colour(colour)
            .with_effect(if bonus == b'.' { String::new() } else { char::from(bonus).into() })
            .with_on_hit(on_hit);
        let id = self.catalog.declare(kind, ids)?;
        self.ids.insert((letter, bonus), id);
        Ok(Some(id))
    }
}

/// The hits that a brick takes, if an ordinary ball can break it, and a colour for it.
fn brick(letter: u8) -> Option<(Option<u32>, [u8; 3])> {
    const PLAIN: [[u8; 3]; 8] = [
        [226, 84, 76],
        [238, 140, 58],
        [240, 204, 78],
        [108, 190, 96],
        [72, 186, 196],
        [84, 132, 226],
        [168, 108, 214],
        [226, 226, 226],
    ];
    Some(match letter {
        b'E' => (None, [96, 102, 114]),
        b'#' => (None, [128, 134, 146]),
        b'@' => (None, [112, 92, 138]),
        b'a'..=b'c' => (
            Some(u32::from(letter - b'a') + 1),
            [[196, 168, 130], [170, 136, 98], [142, 106, 70]][usize::from(letter - b'a')],
        ),
        b'x'..=b'z' => (
            Some(u32::from(letter - b'x') + 1),
            [[236, 160, 190], [220, 122, 164], [196, 84, 136]][usize::from(letter - b'x')],
        ),
        b'v' => (Some(4), [150, 180, 206]),
        b'd'..=b'k' => (Some(1), PLAIN[usize::from(letter - b'd')]),
        b'F'..=b'K' => (Some(1), PLAIN[usize::from(letter - b'D')]),
        b'*' => (Some(1), [255, 96, 32]),
        b'!' => (Some(1), [160, 220, 60]),
        _ => return None,
    })
}

fn expect<'a>(lines: &mut Lines<'a>, heading: &str) -> Result<Line<'a>> {
    match lines.next_filled() {
        Some(line) if line.text.eq_ignore_ascii_case(heading) => Ok(line),
        Some(line) => {
            Err(line.error(0, format!("expected `{heading}`, not {}", quoted(line.text))))
        }
        None => Err(lines.ended(format!("the file ends before `{heading}`"))),
    }
}

/// As in the game, a space is an empty cell, and letters past the 14th are ignored. Only an indent
/// that the heading has too is taken off a row.
fn read_letters(
    lines: &mut Lines<'_>,
    heading: &str,
    expected: &str,
    is_known: fn(u8) -> bool,
) -> Result<Letters> {
    let indent = expect(lines, heading)?.indent;
    let is_row = |line: &Line<'_>| line.text.len() >= COLUMNS || !line.text.trim().is_empty();
    let mut letters = Letters::default();
    for (found, row) in letters.iter_mut().enumerate() {
        let cause = format!("`{heading}` has {found} rows, but needs {ROWS}");
        let line = lines.by_ref().map(|line| line.unindent(indent)).find(is_row);
        let line = line.ok_or_else(|| lines.ended(&cause))?;
        if line.text.chars().count() < COLUMNS {
            return if line.text.trim_end().ends_with(':') {
                Err(line.error(0, cause))
            } else {
                line.check_width(COLUMNS, "").map(|()| letters)
            };
        }
        line.read_row(row, expected, |letter| {
            u8::try_from(if letter == ' ' { '.' } else { letter })
                .ok()
                .filter(|&letter| is_known(letter))
        })?;
    }
    Ok(letters)
}
