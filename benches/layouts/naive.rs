//! The layouts that people write by hand, each holding the same grid.

use bytegrid::{Grid, Pos, Side, mines};

#[derive(Clone, Copy)]
pub struct NaiveCell {
    pub terrain: i32,
    /// Up, right, down and left.
    pub walls: [bool; 4],
}

/// Each cell has its type and all four of its walls.
pub struct Cells {
    pub width: usize,
    pub cells: Vec<NaiveCell>,
}

impl Cells {
    pub fn new(grid: &Grid) -> Self {
        let mut cells = Vec::with_capacity(grid.cells().len());
        cells.extend(grid.iter().map(|(pos, cell)| NaiveCell {
            terrain: cell.terrain() as i32,
            walls: Side::ALL.map(|side| grid.wall(pos, side).unwrap()),
        }));
        Self { width: grid.width() as usize, cells }
    }

    pub fn get(&self, pos: Pos) -> &NaiveCell {
        &self.cells[pos.y as usize * self.width + pos.x as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Wall {
    pub active: bool,
    pub horizontal: bool,
    /// The types on its two sides.
    pub sides: [i32; 2],
}

/// Two records for each cell: the wall on its right, and the one below.
pub struct Walls {
    width: usize,
    pub walls: Vec<Wall>,
}

impl Walls {
    pub fn new(grid: &Grid) -> Self {
        let terrain = |pos: Option<Pos>| {
            pos.and_then(|pos| grid.get(pos)).map_or(-1, |cell| cell.terrain() as i32)
        };
        let wall = |pos: Pos, side| Wall {
            active: grid.wall(pos, side).unwrap(),
            horizontal: side == Side::Down,
            sides: [terrain(Some(pos)), terrain(pos.step(side))],
        };
        let mut walls = Vec::with_capacity(2 * grid.cells().len());
        walls.extend(
            grid.bounds()
                .positions()
                .flat_map(|pos| [wall(pos, Side::Right), wall(pos, Side::Down)]),
        );
        Self { width: grid.width() as usize, walls }
    }

    pub fn around(&self, pos: Pos) -> [bool; 4] {
        let right = 2 * (pos.y as usize * self.width + pos.x as usize);
        let up = pos.y > 0 && self.walls[right + 1 - 2 * self.width].active;
        [
            up,
            self.walls[right].active,
            self.walls[right + 1].active,
            pos.x > 0 && self.walls[right - 2].active,
        ]
    }
}

/// Each cell has its block's id, or 0, and the address of its origin.
pub struct Pairs {
    width: u32,
    cells: Vec<(u16, u32)>,
}

impl Pairs {
    pub fn new(grid: &Grid) -> Self {
        let pair = |pos| {
            grid.block_at(pos).unwrap().map_or((0, 0), |block| {
                (block.id.get().into(), block.origin.y * grid.width() + block.origin.x)
            })
        };
        let mut cells = Vec::with_capacity(grid.cells().len());
        cells.extend(grid.bounds().positions().map(pair));
        Self { width: grid.width(), cells }
    }

    pub fn block_at(&self, pos: Pos) -> Option<(u16, Pos)> {
        let (id, origin) = self.cells[(pos.y * self.width + pos.x) as usize];
        (id != 0).then(|| (id, Pos::new(origin % self.width, origin / self.width)))
    }
}

/// Rows of numbers, with 9 for a mine.
pub struct Matrix(Vec<Vec<i32>>);

impl Matrix {
    pub fn new(grid: &Grid) -> Self {
        Self(
            grid.rows()
                .map(|row| {
                    row.iter().map(|cell| if cell.flag(mines::MINE) { 9 } else { 0 }).collect()
                })
                .collect(),
        )
    }

    pub fn count_neighbours(&self, counts: &mut [u8]) {
        const AROUND: [(isize, isize); 8] =
            [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
        for (y, row) in counts.chunks_mut(self.0[0].len()).enumerate() {
            for (x, count) in row.iter_mut().enumerate() {
                let look = |(dx, dy)| {
                    self.0
                        .get(y.wrapping_add_signed(dy))
                        .and_then(|row| row.get(x.wrapping_add_signed(dx)))
                };
                *count = AROUND.into_iter().filter(|&step| look(step) == Some(&9)).count() as u8;
            }
        }
    }
}
