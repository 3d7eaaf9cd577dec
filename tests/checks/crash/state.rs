//! The two models of a file: a small one in every detail, and a large one that is mostly holes.

use std::collections::BTreeMap;

use bytegrid::{Cell, Grid, GridMut, GridRef, Pos, Size};

use super::super::dice::Dice;
use super::super::edits::{edit, world};
use super::super::model::Model;

/// Its checksum table has four pages, or seven with a brick layer.
pub const SPARSE: (u32, u32) = (65_000, 200);

/// What a file should hold.
#[derive(Clone)]
pub enum State {
    Dense(Box<(Model, Grid)>),
    /// The cells that are not blank.
    Sparse(BTreeMap<Pos, Cell>),
}

impl State {
    pub fn dense(model: Model) -> Self {
        let grid = model.to_grid();
        Self::Dense(Box::new((model, grid)))
    }

    pub fn is(&self, grid: GridRef<'_>) -> bool {
        match self {
            Self::Dense(dense) => dense.1 == grid,
            Self::Sparse(cells) => {
                let blank = grid.count(grid.bounds(), Cell::default()).unwrap();
                blank + cells.len() as u64 == grid.size().area()
                    && cells.iter().all(|(&pos, &cell)| grid[pos] == cell)
            }
        }
    }

    /// Makes a few edits to `grid`, which is in this state, and returns its new one.
    pub fn edited(&self, dice: &mut Dice<'_>, mut grid: GridMut<'_>, with_blocks: bool) -> Self {
        let count = 1 + dice.below(4);
        match self.clone() {
            Self::Dense(dense) => {
                let mut model = dense.0;
                (0..count).for_each(|_| edit(dice, grid.view_mut(), &mut model, with_blocks));
                Self::dense(model)
            }
            Self::Sparse(mut cells) => {
                for _ in 0..count {
                    // Blanking a page's only cell takes its checksum back to 0.
                    let (pos, cell) = match cells.keys().nth(dice.below(8) as usize) {
                        Some(&pos) => (pos, Cell::default()),
                        None => (dice.inside(grid.bounds()), Cell::from_byte(dice.byte())),
                    };
                    grid.set(pos, cell).unwrap();
                    cells.insert(pos, cell);
                    cells.retain(|_, cell| *cell != Cell::default());
                }
                Self::Sparse(cells)
            }
        }
    }

    /// An unrelated state of the same kind, and a grid that is in it.
    pub fn another(&self, dice: &mut Dice<'_>, size: Size) -> (Self, Grid) {
        match self {
            Self::Dense(_) => {
                let model = world(dice, size).1;
                let grid = model.to_grid();
                (Self::dense(model), grid)
            }
            Self::Sparse(_) => {
                let mut grid = Grid::new(size).unwrap();
                (Self::Sparse(BTreeMap::new()).edited(dice, grid.view_mut(), false), grid)
            }
        }
    }
}
