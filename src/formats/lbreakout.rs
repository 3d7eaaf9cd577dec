//! LBreakout level sets. A brick is twice as wide as it is high, so a level is a 28x18 grid.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::text::{self, Line, Lines};
use crate::catalog::kind::{Kind, OnHit};
use crate::encoding::notation::quoted;
use crate::encoding::shape::Shape;
use crate::error::Result;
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
        let text = text::decode(bytes)?;
        let mut lines = Lines::new(&text);
        let is_version = |line: Line<'_>| {
            line.text.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("Version:"))
        };
        if lines.clone().next_filled().is_some_and(is_version) {
            lines.next_filled();
        }
        let mut levels = Vec::new();
        while levels.is_empty() || lines.clone().next_filled().is_some() {
            expect(&mut lines, "Level:")?;
            let [author, title] =
                [(); 2].map(|()| lines.next().map_or("", |line| line.text.trim()).into());
            let bricks =
                read_letters(&mut lines, "Bricks:", "a brick's letter or `.`", |letter| {
                    letter == b'.' || brick(letter).is_some()
                })?;
            let bonuses = read_letters(&mut lines, "Bonus:", "a bonus letter or `.`", |letter| {
                letter.is_ascii_graphic()
            })?;
            levels.push(Self { author, title, bricks, bonuses });
        }
        Ok(levels)
    }

    /// The level as a 28x18 grid of 2x1 blocks. Each pair of brick letter and bonus letter is a kind,
    /// named for the first, with the second as its effect.
    pub fn to_grid(&self) -> Result<Grid> {
        let mut grid = Grid::from_layers(
            (2 * COLUMNS as u32, ROWS as u32),
            vec![0; 2 * COLUMNS * ROWS],
            Some(vec![0; 2 * COLUMNS * ROWS]),
        )?;
        let mut ids = BTreeMap::new();
        for (index, (&letter, &bonus)) in
            self.bricks.as_flattened().iter().zip(self.bonuses.as_flattened()).enumerate()
        {
            let Some((hits, colour)) = brick(letter) else { continue };
            let id = match ids.entry((letter, bonus)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let kind = Kind::new(char::from(letter), Shape::rect((2, 1))?)
                        .with_colour(colour)
                        .with_effect(if bonus == b'.' {
                            String::new()
                        } else {
                            char::from(bonus).into()
                        })
                        .with_on_hit(if hits.is_some() { OnHit::Break } else { OnHit::Nothing });
                    *new.insert(grid.declare_kind(kind, hits.unwrap_or(1))?)
                }
            };
            grid.place_kind((2 * (index % COLUMNS) as u32, (index / COLUMNS) as u32), id)?;
        }
        Ok(grid)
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

fn expect(lines: &mut Lines<'_>, heading: &str) -> Result<()> {
    match lines.next_filled() {
        Some(line) if line.text.eq_ignore_ascii_case(heading) => Ok(()),
        Some(line) => {
            Err(line.error(0, format!("expected `{heading}`, not {}", quoted(line.text))))
        }
        None => Err(lines.ended(format!("the file ends before `{heading}`"))),
    }
}

/// Letters past the 14th are ignored, as they are in the game.
fn read_letters(
    lines: &mut Lines<'_>,
    heading: &str,
    expected: &str,
    is_known: fn(u8) -> bool,
) -> Result<Letters> {
    expect(lines, heading)?;
    let mut letters = Letters::default();
    for (found, row) in letters.iter_mut().enumerate() {
        let cause = format!("`{heading}` has {found} rows, but needs {ROWS}");
        let line = lines.next_filled().ok_or_else(|| lines.ended(&cause))?;
        if line.text.chars().count() < COLUMNS {
            return if line.text.ends_with(':') {
                Err(line.error(0, cause))
            } else {
                line.check_width(COLUMNS, "").map(|()| letters)
            };
        }
        line.read_row(row, expected, |letter| {
            u8::try_from(letter).ok().filter(|&letter| is_known(letter))
        })?;
    }
    Ok(letters)
}
