//! A grid as plain sets and maps, with nothing packed or shared.

use std::collections::{BTreeMap, BTreeSet};

use bytegrid::{
    BlockId, Catalog, Cell, Flag, Grid, GridRef, Pos, Rect, Shape, Side, Size, Terrain,
};

use super::links;

/// Twice the coordinates of a cell's corner, plus one for its middle. Walls lie between middles.
pub type Spot = (u32, u32);

pub fn spot(pos: Pos, side: Side) -> Spot {
    let (dx, dy) = [(1, 0), (2, 1), (1, 2), (0, 1)][side as usize];
    (2 * pos.x + dx, 2 * pos.y + dy)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub size: Size,
    /// The terrain and flags of each cell.
    pub ground: Vec<(Terrain, u8)>,
    pub walls: BTreeSet<Spot>,
    pub blocks: Vec<(BlockId, BTreeSet<Pos>)>,
    pub catalog: Catalog,
    pub names: [String; 4],
    pub metadata: Vec<u8>,
}

impl Model {
    pub fn new(size: Size) -> Self {
        Self { size, ground: vec![Default::default(); size.area() as usize], ..Self::default() }
    }

    pub fn bounds(&self) -> Rect {
        self.size.into()
    }

    pub fn index(&self, pos: Pos) -> usize {
        (pos.y * self.size.width + pos.x) as usize
    }

    pub fn wall(&self, pos: Pos, side: Side) -> bool {
        self.walls.contains(&spot(pos, side))
    }

    pub fn set_wall(&mut self, pos: Pos, side: Side, on: bool) {
        let _ = if on {
            self.walls.insert(spot(pos, side))
        } else {
            self.walls.remove(&spot(pos, side))
        };
    }

    pub fn cell(&self, pos: Pos) -> Cell {
        let (terrain, flags) = self.ground[self.index(pos)];
        Cell::from_byte(
            terrain as u8
                + 4 * u8::from(self.wall(pos, Side::Right))
                + 8 * u8::from(self.wall(pos, Side::Down))
                + 16 * flags,
        )
    }

    pub fn set(&mut self, pos: Pos, cell: Cell) {
        let index = self.index(pos);
        self.ground[index] = (cell.terrain(), cell.flags());
        self.set_wall(pos, Side::Right, cell.right_wall());
        self.set_wall(pos, Side::Down, cell.down_wall());
    }

    /// Its place in `blocks`.
    pub fn block_at(&self, pos: Pos) -> Option<usize> {
        self.blocks.iter().position(|(_, cells)| cells.contains(&pos))
    }

    /// Built cell by cell, with none of the bulk operations.
    pub fn to_grid(&self) -> Grid {
        let mut grid = Grid::from_fn(self.size, |pos| self.cell(pos)).unwrap();
        for pos in self.bounds().positions().filter(|pos| pos.x == 0 || pos.y == 0) {
            [Side::Up, Side::Left]
                .into_iter()
                .for_each(|side| grid.set_wall(pos, side, self.wall(pos, side)).unwrap());
        }
        for (id, cells) in &self.blocks {
            let corner =
                Pos::new(cells.iter().map(|pos| pos.x).min().unwrap(), cells.first().unwrap().y);
            let shape =
                Shape::from_cells(cells.iter().map(|pos| (pos.x - corner.x, pos.y - corner.y)))
                    .unwrap();
            grid.place_block(corner, *id, &shape).unwrap();
        }
        Flag::ALL
            .into_iter()
            .zip(&self.names)
            .for_each(|(flag, name)| grid.set_flag_name(flag, name).unwrap());
        grid.set_metadata(&self.metadata).unwrap();
        grid.set_catalog(self.catalog.clone()).unwrap();
        grid
    }

    /// Compares everything that can be read from a single cell.
    pub fn assert_matches(&self, grid: GridRef<'_>) {
        assert_eq!(grid.size(), self.size);
        assert_eq!(Flag::ALL.map(|flag| grid.flag_name(flag)), self.names);
        assert_eq!((grid.metadata(), grid.catalog()), (&self.metadata[..], &self.catalog));
        assert!(
            grid.iter().eq(self.bounds().positions().map(|pos| (pos, self.cell(pos)))),
            "{grid:?}"
        );
        assert!(grid.rows().flatten().eq(grid.cells()));

        let mut owners = BTreeMap::new();
        for (id, cells) in &self.blocks {
            let origin = *cells.first().unwrap();
            for (pos, byte) in links::encode(id.get(), cells) {
                owners.insert(pos, (*id, origin, byte));
            }
            let footprint = grid.footprint(*cells.last().unwrap()).unwrap().unwrap();
            assert!(footprint.positions().eq(cells.iter().copied()), "{footprint:?}");
            assert!(
                cells.iter().all(|&pos| footprint.bounds.contains(pos))
                    && footprint.bounds.size() == footprint.shape.size()
            );
        }
        assert_eq!(grid.count_blocks(), self.blocks.len() as u64);
        let breakable = self.blocks.iter().filter(|(id, _)| self.catalog.hits_left(*id).is_some());
        assert_eq!(grid.count_breakable(), breakable.count() as u64);

        for pos in self.bounds().positions() {
            let block = grid.block_at(pos).unwrap();
            let byte = grid.brick_bytes().map_or(0, |bricks| bricks[self.index(pos)]);
            assert_eq!(
                block.map(|block| (block.id, block.origin, byte)),
                owners.get(&pos).copied(),
                "at {pos}"
            );
            assert_eq!(grid.get(pos), Some(grid[pos]));
            let walls = Side::ALL.map(|side| self.wall(pos, side));
            assert_eq!(Side::ALL.map(|side| grid.wall(pos, side).unwrap()), walls, "at {pos}");
            assert_eq!(Side::ALL.map(|side| grid.walls(pos).unwrap().has(side)), walls, "at {pos}");
            let open = Side::ALL.into_iter().filter_map(|side| Some((pos.step(side)?, side)));
            assert!(grid.open_neighbours(pos).unwrap().eq(
                open.filter(|&(next, side)| !walls[side as usize] && self.bounds().contains(next))
            ));
        }
        assert_eq!((grid.get((self.size.width, 0)), grid.get((0, self.size.height))), (None, None));
    }
}
