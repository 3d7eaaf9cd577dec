//! What to draw, and what its flags and blocks mean.

use std::fmt;

use super::palette::{self, Rgb};
use crate::encoding::cell::{Cell, Flag, Terrain};
use crate::encoding::flag_names::{MAP_FLAGS, MAZE_FLAGS, SWAMP, TREE};
use crate::geometry::{Pos, Rect};
use crate::grid::Grid;
use crate::grid::borrowed::GridRef;
use crate::grid::storage::Storage;
use crate::grid::trace::Block;
use crate::mines;

/// A grid, or a part of one, to be drawn as text or as a picture.
#[derive(Clone, Copy)]
#[must_use]
pub struct Drawing<'a> {
    pub(super) grid: GridRef<'a>,
    pub(super) rect: Rect,
    pub(super) route: &'a [Pos],
    pub(super) colour: bool,
    #[cfg(feature = "png")]
    pub(super) scale: Option<u32>,
    /// The bits of the flags that have the names that each format gives them.
    pub(super) mine_flags: u8,
    pub(super) maze_flags: u8,
    map_flags: u8,
}

impl<'a> Drawing<'a> {
    /// All of the grid.
    pub fn new(grid: &'a Grid<impl Storage>) -> Self {
        let named = |names: &[(Flag, &str)]| {
            names
                .iter()
                .filter(|&&(flag, name)| grid.flag_name(flag) == name)
                .map(|(flag, _)| flag.bit())
                .sum()
        };
        Self {
            grid: grid.view(),
            rect: grid.bounds(),
            route: &[],
            colour: false,
            #[cfg(feature = "png")]
            scale: None,
            mine_flags: if mines::is_minefield(grid) { named(mines::FLAG_NAMES) } else { 0 },
            maze_flags: named(&MAZE_FLAGS),
            map_flags: named(&MAP_FLAGS),
        }
    }

    /// Only this rectangle.
    pub fn within(self, rect: Rect) -> Self {
        Self { rect, ..self }
    }

    /// With a route over it, such as a [search](crate::search::Route) finds.
    pub fn route(self, cells: &'a [Pos]) -> Self {
        Self { route: cells, ..self }
    }

    /// Whether text is coloured, with 24-bit ANSI escape codes. By default it is not.
    pub fn colour(self, colour: bool) -> Self {
        Self { colour, ..self }
    }

    /// A picture's pixels for each side of a cell. Walls and outlines need at least 3.
    #[cfg(feature = "png")]
    pub fn scale(self, pixels: u32) -> Self {
        Self { scale: Some(pixels), ..self }
    }

    /// The rectangle that will be drawn.
    pub fn bounds(&self) -> Rect {
        self.rect
    }

    /// A broken link in a damaged file is drawn as no block.
    pub(super) fn block(&self, pos: Pos) -> Option<Block> {
        self.grid.block_at(pos).ok().flatten()
    }

    pub(super) fn block_colour(&self, block: Block) -> Rgb {
        self.grid
            .catalog()
            .get(block.id)
            .map_or_else(|| palette::for_id(block.id), |kind| kind.colour)
    }

    pub(super) fn ground_colour(&self, cell: Cell) -> Rgb {
        match cell.terrain() {
            Terrain::Grass if has(cell, mines::REVEALED, self.mine_flags) => palette::OPENED,
            Terrain::Grass if self.mine_flags != 0 => palette::UNOPENED,
            Terrain::Grass if has(cell, SWAMP, self.map_flags) => palette::SWAMP,
            Terrain::Rock if has(cell, TREE, self.map_flags) => palette::TREE,
            terrain => palette::TERRAIN[terrain as usize],
        }
    }

    /// The cell's flags that have no drawing of their own, as [`Cell::flags`] gives them.
    pub(super) fn other_flags(&self, cell: Cell) -> u8 {
        let in_ground = match cell.terrain() {
            Terrain::Grass => SWAMP.bit(),
            Terrain::Rock => TREE.bit(),
            Terrain::Water | Terrain::Lava => 0,
        };
        Cell::from_byte(
            cell.to_byte() & !(self.mine_flags | self.maze_flags | self.map_flags & in_ground),
        )
        .flags()
    }

    /// The cell's terrain in text, with the letters of a map for swamps and trees.
    pub(super) fn ground_letter(&self, cell: Cell) -> char {
        match self.ground_colour(cell) {
            palette::SWAMP => ',',
            palette::TREE => 'T',
            _ => ['.', '~', '^', '#'][cell.terrain() as usize],
        }
    }
}

/// Whether the cell has the flag, and it is among those that mean what they should.
pub(super) fn has(cell: Cell, flag: Flag, meaningful: u8) -> bool {
    cell.to_byte() & flag.bit() & meaningful != 0
}

impl fmt::Debug for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Drawing").field("bounds", &self.rect).finish_non_exhaustive()
    }
}
