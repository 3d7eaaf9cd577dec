//! Turning arbitrary bytes into choices.

use std::collections::BTreeSet;

use arbitrary::Unstructured;
use bytegrid::{BlockId, Cell, Flag, Grid, Pattern, Pos, Rect, Shape, Size, Terrain};

/// The sizes at which an off-by-one in a vector, a word or a link would show.
pub const AWKWARD_SIZES: [(u32, u32); 13] = [
    (0, 0),
    (0, 3),
    (3, 0),
    (1, 1),
    (65, 1),
    (1, 65),
    (64, 36),
    (126, 5),
    (127, 9),
    (128, 3),
    (129, 10),
    (130, 4),
    (67, 70),
];

pub struct Dice<'a>(Unstructured<'a>);

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub fn is_spent(&self) -> bool {
        self.0.is_empty()
    }

    /// 0 if `bound` is, or if the bytes have run out.
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0.int_in_range(0..=bound.saturating_sub(1)).unwrap_or(0)
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn byte(&mut self) -> u8 {
        self.below(256) as u8
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// For choices that are too many to take a byte each.
    pub fn noise(&mut self) -> Noise {
        Noise(self.below(u32::MAX).into())
    }

    pub fn size(&mut self) -> Size {
        if self.one_in(2) {
            self.pick(&AWKWARD_SIZES).into()
        } else {
            Size::new(1 + self.below(24), 1 + self.below(24))
        }
    }

    pub fn inside(&mut self, rect: Rect) -> Pos {
        Pos::new(rect.x + self.below(rect.width), rect.y + self.below(rect.height))
    }

    /// Mostly inside, and often on an edge.
    pub fn pos(&mut self, size: Size) -> Pos {
        let mut along = |len: u32| match self.below(32) {
            0..3 => 0,
            3..6 => len.saturating_sub(1),
            31 => self.pick(&[len, u32::MAX]),
            _ => self.below(len),
        };
        Pos::new(along(size.width), along(size.height))
    }

    /// Inside, and perhaps empty.
    pub fn rect_in(&mut self, size: Size) -> Rect {
        let mut span = |len: u32| {
            let start = self.below(len);
            if self.one_in(3) { (0, len) } else { (start, self.below(len - start + 1)) }
        };
        let ((x, width), (y, height)) = (span(size.width), span(size.height));
        Rect { x, y, width, height }
    }

    pub fn pattern(&mut self) -> Pattern {
        let (cell, any) = (Cell::from_byte(self.byte()), Pattern::ANY);
        let (terrain, flag) = (self.pick(&Terrain::ALL), self.pick(&Flag::ALL));
        match self.below(8) {
            0 => cell.into(),
            1 => Cell::default().into(),
            2 => any.with_flag(flag, cell.right_wall()),
            3 => any.with_right_wall(cell.right_wall()).with_terrain(terrain),
            4 => any.with_down_wall(cell.down_wall()),
            5 => any.with_flags_of(cell),
            _ => terrain.into(),
        }
    }

    /// Rocks and walls, one in `odds` of each, with a walled room and some blocks.
    pub fn obstacles(&mut self, size: Size, odds: u32) -> Grid {
        let mut noise = self.noise();
        let mut chance = || noise.below(odds) == 0;
        let mut grid = Grid::from_fn(size, |_| {
            let cell = Cell::new(if chance() { Terrain::Rock } else { Terrain::Grass });
            cell.with_right_wall(chance()).with_down_wall(chance())
        })
        .unwrap();
        grid.set_border(self.rect_in(size), true).unwrap();
        for _ in 0..self.below(20) {
            let (top_left, shape) = (self.inside(size.into()), self.shape(Size::new(6, 3)));
            let _ = grid.place_block(top_left, BlockId::new(1).unwrap(), &shape);
        }
        grid
    }

    /// A rectangle, a tetromino, or a wandering line that may be long enough to need chains.
    pub fn shape(&mut self, within: Size) -> Shape {
        let most = self.pick(&[3, 3, 9, 20, 64]);
        let size = Size::new(
            1 + self.below(within.width.min(most)),
            1 + self.below(within.height.min(most)),
        );
        match self.below(4) {
            0 if size.area() < 500 => Shape::rect(size).unwrap(),
            1 => self.pick(&Shape::TETROMINOES),
            _ => {
                let (mut noise, mut pos) = (self.noise(), self.inside(size.into()));
                let mut cells = BTreeSet::from([pos]);
                for _ in 0..self.below(24) {
                    let (dx, dy) = (noise.below(3) as i32 - 1, noise.below(3) as i32 - 1);
                    for _ in 0..noise.below(most) {
                        pos = pos
                            .offset(dx, dy)
                            .filter(|&next| Rect::from(size).contains(next))
                            .unwrap_or(pos);
                        cells.insert(pos);
                    }
                }
                Shape::from_cells(cells).unwrap()
            }
        }
    }
}

/// Knuth's linear congruential generator, of which only the top bits are used.
pub struct Noise(pub u64);

impl Noise {
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * u64::from(bound)) >> 32) as u32
    }

    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.below(256) as u8).collect()
    }
}
