//! Drawing as text.
//!
//! Where there are walls or blocks, a cell is three characters, with a lattice between cells for
//! heavy walls and light outlines. Elsewhere it is two characters, and there is no lattice.

use std::collections::HashSet;
use std::fmt::Write;

use super::drawing::{Drawing, has};
use super::palette::{self, Rgb};
use crate::encoding::flag_names::{DOWN_UNKNOWN, GOAL, RIGHT_UNKNOWN, START};
use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect, Side};
use crate::{memory, mines};

pub(super) const MAX_CELLS: u64 = 1 << 22;

/// By the arms that meet there: up 1, right 2, down 4, left 8.
const HEAVY: [char; 16] =
    [' ', '╹', '╺', '┗', '╻', '┃', '┏', '┣', '╸', '┛', '━', '┻', '┓', '┫', '┳', '╋'];
const LIGHT: [char; 16] =
    [' ', '╵', '╶', '└', '╷', '│', '┌', '├', '╴', '┘', '─', '┴', '┐', '┤', '┬', '┼'];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    Open,
    /// Between two cells of one block.
    Inside,
    Unknown,
    Outline,
    Wall,
}

impl Drawing<'_> {
    /// Narrows the region to the top-left part whose text fits in a terminal of this size.
    pub fn fit(self, columns: u32, lines: u32) -> Self {
        let within = |width: u32, height: u32| {
            self.within(Rect {
                width: self.rect.width.min(width.max(1)),
                height: self.rect.height.min(height.max(1)),
                ..self.rect
            })
        };
        let plain = within(columns / 2, lines);
        if plain.needs_lattice() {
            within(columns.saturating_sub(1) / 4, lines.saturating_sub(1) / 2)
        } else {
            plain
        }
    }

    /// The drawing as lines of text, for up to 2^22 cells.
    ///
    /// Grass is `.` or blank, water `~`, lava `^`, rock `#`, swamp `,` and a tree `T`. Other flags are
    /// a hexadecimal digit. A block has its id at its origin, and a route is `o`.
    pub fn to_text(&self) -> Result<String> {
        self.grid.check_rect(self.rect)?;
        if self.rect.area() > MAX_CELLS {
            return Err(Error::invalid(
                "region",
                format!("it is {}, but at most 2^22 cells are drawn as text", self.rect.size()),
            ));
        }
        let on_page = self.route.iter().copied().filter(|&pos| self.rect.contains(pos));
        let (mut route, len) = (HashSet::new(), on_page.clone().count());
        route.try_reserve(len).map_err(|_| memory::out_of_memory::<Pos>(len as u64))?;
        route.extend(on_page);
        let mut page =
            Page { drawing: self, route, text: String::new(), style: None, is_full: false };
        match self.rect.rows() {
            _ if self.rect.is_empty() => {}
            rows if self.needs_lattice() => {
                page.lattice_line(rows.start);
                rows.for_each(|y| page.lattice_row(y));
            }
            rows => rows.for_each(|y| page.plain_row(y)),
        }
        if page.is_full {
            return Err(memory::out_of_memory::<u8>(2 * page.text.capacity() as u64));
        }
        Ok(page.text)
    }

    fn needs_lattice(&self) -> bool {
        self.grid.walls_in(self.rect).is_ok_and(|mut walls| walls.next().is_some())
            || self.grid.blocks_in(self.rect).is_ok_and(|mut blocks| blocks.next().is_some())
    }

    /// The top or left edge of a cell, which may be just off the grid.
    fn edge(&self, pos: Pos, side: Side) -> Edge {
        let (dx, dy) = side.delta();
        let (before, size) = (pos.shifted(dx, dy), self.grid.size());
        let has_wall = |pos, side| size.contains(pos) && self.grid.has_wall(pos, side);
        let unknown = if side == Side::Up { DOWN_UNKNOWN } else { RIGHT_UNKNOWN };
        match (self.block(pos), self.block(before)) {
            _ if !self.rect.contains(pos) && !self.rect.contains(before) => Edge::Open,
            _ if has_wall(pos, side) || has_wall(before, side.opposite()) => Edge::Wall,
            (one, other) if one != other => Edge::Outline,
            (Some(_), _) => Edge::Inside,
            _ if self.grid.get(before).is_some_and(|cell| has(cell, unknown, self.maze_flags)) => {
                Edge::Unknown
            }
            _ => Edge::Open,
        }
    }

    fn background(&self, pos: Pos) -> Rgb {
        self.block(pos)
            .map_or_else(|| self.ground_colour(self.grid[pos]), |block| self.block_colour(block))
    }

    /// Between cells: their colour if they share one, and otherwise that of plain ground.
    fn between(&self, cells: &[Pos]) -> Rgb {
        let mut colours =
            cells.iter().filter(|&&pos| self.rect.contains(pos)).map(|&pos| self.background(pos));
        let first = colours.next().filter(|&first| colours.all(|colour| colour == first));
        first.unwrap_or_else(|| self.ground_colour(Default::default()))
    }
}

struct Page<'a> {
    drawing: &'a Drawing<'a>,
    route: HashSet<Pos>,
    text: String,
    style: Option<(Rgb, Rgb)>,
    /// Whether the text could not grow, so that the rest is being left out.
    is_full: bool,
}

impl Page<'_> {
    fn plain_row(&mut self, y: u32) {
        for pos in self.drawing.rect.columns().map(|x| Pos::new(x, y)) {
            let (ground, background) = (self.ground(pos), self.drawing.background(pos));
            match self.mark(pos) {
                Some((mark, ink)) if self.drawing.mine_flags != 0 => {
                    self.put(&[mark, ground.0], ink, background)
                }
                Some((mark, ink)) => self.put(&[mark, ' '], ink, background),
                None if ground.0 == ' ' => self.put(&['.', ' '], ground.1, background),
                None => self.put(&[ground.0; 2], ground.1, background),
            }
        }
        self.end_line();
    }

    /// The cells of row `y`, and the line below them.
    fn lattice_row(&mut self, y: u32) {
        let drawing = self.drawing;
        for pos in (drawing.rect.x..=drawing.rect.right()).map(|x| Pos::new(x, y)) {
            let edge = [' ', '░', '·', '│', '┃'][drawing.edge(pos, Side::Left) as usize];
            self.put(&[edge], palette::INK, drawing.between(&[pos, pos.shifted(-1, 0)]));
            if !drawing.rect.contains(pos) {
                break;
            }
            let (background, (ground, ink)) = (drawing.background(pos), self.ground(pos));
            match (drawing.block(pos), self.mark(pos)) {
                (Some(block), _) if block.origin == pos => {
                    self.put(
                        &format!("{:░<3}", block.id).chars().collect::<Vec<_>>(),
                        palette::INK,
                        background,
                    );
                }
                (Some(_), _) => self.put(&['░'; 3], palette::INK, background),
                (None, Some((mark, ink))) => self.put(&[ground, mark, ground], ink, background),
                (None, None) => self.put(&[ground; 3], ink, background),
            }
        }
        self.end_line();
        self.lattice_line(y + 1);
    }

    /// The line above row `y`.
    fn lattice_line(&mut self, y: u32) {
        let drawing = self.drawing;
        for pos in (drawing.rect.x..=drawing.rect.right()).map(|x| Pos::new(x, y)) {
            let (above, left) = (pos.shifted(0, -1), pos.shifted(-1, 0));
            let arms = [(above, Side::Left), (pos, Side::Up), (pos, Side::Left), (left, Side::Up)]
                .map(|(pos, side)| drawing.edge(pos, side));
            let bits = |wanted: Edge| {
                arms.iter().rev().fold(0, |bits, &arm| bits << 1 | usize::from(arm == wanted))
            };
            let post = match (bits(Edge::Wall), bits(Edge::Outline)) {
                (0, 0) if bits(Edge::Inside) != 0 => '░',
                (0, outline) => LIGHT[outline],
                (walls, _) => HEAVY[walls],
            };
            self.put(
                &[post],
                palette::INK,
                drawing.between(&[pos, above, left, pos.shifted(-1, -1)]),
            );
            if pos.x < drawing.rect.right() {
                let edge =
                    [[' '; 3], ['░'; 3], [' ', '·', ' '], ['─'; 3], ['━'; 3]][arms[1] as usize];
                self.put(&edge, palette::INK, drawing.between(&[pos, above]));
            }
        }
        self.end_line();
    }

    /// The terrain's letter, with a space for plain grass, and an ink that suits it.
    fn ground(&self, pos: Pos) -> (char, Rgb) {
        let cell = self.drawing.grid[pos];
        let letter =
            Some(self.drawing.ground_letter(cell)).filter(|&letter| letter != '.').unwrap_or(' ');
        (letter, palette::blend(self.drawing.ground_colour(cell), palette::INK, 35))
    }

    /// What stands on the cell.
    fn mark(&self, pos: Pos) -> Option<(char, Rgb)> {
        let (drawing, cell) = (self.drawing, self.drawing.grid[pos]);
        let digit = |number: u8| char::from_digit(number.into(), 16).unwrap_or('?');
        Some(match drawing.other_flags(cell) {
            _ if has(cell, START, drawing.maze_flags) => ('S', palette::INK),
            _ if has(cell, GOAL, drawing.maze_flags) => ('G', palette::INK),
            _ if self.route.contains(&pos) => ('o', palette::ROUTE),
            _ if has(cell, mines::MINE, drawing.mine_flags) => ('*', palette::INK),
            _ if drawing.mine_flags != 0 => {
                let count = drawing.grid.count_neighbours(pos, mines::MINE).ok()?;
                (digit(count), palette::COUNTS[usize::from(count)])
            }
            0 => return None,
            flags => (digit(flags), palette::INK),
        })
    }

    /// Makes room for a colour code and three letters, or for the end of a line.
    fn make_room(&mut self) -> bool {
        self.is_full = self.is_full || self.text.try_reserve(64).is_err();
        !self.is_full
    }

    fn put(&mut self, letters: &[char], ink: Rgb, background: Rgb) {
        if !self.make_room() {
            return;
        }
        if self.drawing.colour && self.style.replace((ink, background)) != Some((ink, background)) {
            let ([r, g, b], [back_r, back_g, back_b]) = (ink, background);
            let _ = write!(self.text, "\x1b[38;2;{r};{g};{b};48;2;{back_r};{back_g};{back_b}m");
        }
        // In colour, a block's background is its shading.
        self.text.extend(
            letters
                .iter()
                .map(|&letter| if letter == '░' && self.drawing.colour { ' ' } else { letter }),
        );
    }

    fn end_line(&mut self) {
        if !self.make_room() {
            return;
        }
        match self.style.take() {
            Some(_) => self.text.push_str("\x1b[0m"),
            None => self.text.truncate(self.text.trim_end_matches(' ').len()),
        }
        self.text.push('\n');
    }
}
