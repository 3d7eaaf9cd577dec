//! Five maps of obstacles, each with 100 routes, in the forms that the peers take.

use std::fs;
use std::path::Path;

use bytegrid::formats::Format;
use bytegrid::search::Searcher;
use bytegrid::{Grid, Pos, Rect, Scope, Terrain};
use grid_pathfinding::PathingGrid;
use grid_util::ValueGrid;
use pathfinding::prelude::astar;

use crate::common::Random;
use crate::flat::Flat;

pub struct Map {
    pub grid: Grid,
    /// 100 starts and goals, from near to far.
    pub queries: Vec<(Pos, Pos)>,
}

fn published(corpus: &Path, name: &str) -> Map {
    let grid = Format::MovingAi
        .read(&fs::read(corpus.join(format!("movingai/{name}.map"))).unwrap())
        .unwrap();
    let scenarios = fs::read_to_string(corpus.join(format!("movingai/{name}.map.scen"))).unwrap();
    let numbers = |line: &str| {
        line.split_whitespace()
            .skip(4)
            .take(4)
            .map(|number| number.parse().unwrap())
            .collect::<Vec<u32>>()
    };
    let all: Vec<_> = scenarios
        .lines()
        .skip(1)
        .map(numbers)
        .map(|at| (Pos::new(at[0], at[1]), Pos::new(at[2], at[3])))
        .collect();
    Map { grid, queries: (0..100).map(|i| all[i * all.len() / 100]).collect() }
}

/// Rocks of this size on about a fifth of the map.
fn generated(rock: u32) -> Map {
    let (mut grid, mut random) = (Grid::new((512, 512)).unwrap(), Random::new(rock.into()));
    for _ in 0..512 * 512 / 5 / (rock * rock) {
        grid.fill(
            Rect::new(random.pos(grid.size()), (rock, rock)).intersection(grid.bounds()),
            Terrain::Rock,
        )
        .unwrap();
    }
    let regions = Searcher::default().regions(&grid, Scope::ALL).unwrap();
    let pairs = std::iter::repeat_with(|| (random.pos(grid.size()), random.pos(grid.size())));
    let queries = pairs
        .filter(|&(from, to)| regions.get(from).is_some() && regions.get(from) == regions.get(to))
        .take(100)
        .collect();
    Map { grid, queries }
}

/// Five maps, and what the names of their groups start with.
pub fn maps() -> ([Map; 5], &'static str) {
    let names = ["brc202d", "Aftershock", "64room_000", "maze512-32-0", "random512-10-0"];
    match std::env::var_os("BYTEGRID_CORPUS") {
        Some(corpus) => (names.map(|name| published(corpus.as_ref(), name)), ""),
        None => ([1, 3, 8, 20, 50].map(generated), "generated_"),
    }
}

impl Map {
    pub fn flat(&self) -> Flat {
        Flat::new(self.grid.size(), |x, y| self.is_open((x as i32, y as i32)).into())
    }

    /// A cell in the map's main region.
    pub fn seed(&self) -> (i32, i32) {
        (self.queries[99].0.x as i32, self.queries[99].0.y as i32)
    }

    pub fn is_open(&self, (x, y): (i32, i32)) -> bool {
        self.grid.get((x as u32, y as u32)).is_some_and(|cell| cell.terrain() == Terrain::Grass)
    }

    /// In millionths of a straight step.
    pub fn a_star(&self, from: Pos, to: Pos) -> u64 {
        const STEPS: [(i32, i32); 8] =
            [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
        let span =
            |dx: u32, dy: u32| 1_000_000 * u64::from(dx.max(dy)) + 414_214 * u64::from(dx.min(dy));
        let successors = |&(x, y): &(i32, i32)| {
            let is_clear = move |&(dx, dy): &(i32, i32)| {
                self.is_open((x + dx, y + dy))
                    && (dx == 0
                        || dy == 0
                        || self.is_open((x + dx, y)) && self.is_open((x, y + dy)))
            };
            STEPS
                .into_iter()
                .filter(is_clear)
                .map(move |(dx, dy)| ((x + dx, y + dy), span(dx.unsigned_abs(), dy.unsigned_abs())))
        };
        let goal = (to.x as i32, to.y as i32);
        astar(
            &(from.x as i32, from.y as i32),
            successors,
            |&(x, y)| span(x.abs_diff(goal.0), y.abs_diff(goal.1)),
            |&at| at == goal,
        )
        .unwrap()
        .1
    }

    pub fn pathing_grid(&self) -> PathingGrid {
        let mut pathing =
            PathingGrid::new(self.grid.width() as usize, self.grid.height() as usize, false);
        self.grid.iter().for_each(|(pos, cell)| {
            pathing.set(pos.x as i32, pos.y as i32, cell.terrain() != Terrain::Grass)
        });
        pathing.initialize();
        pathing.generate_components();
        pathing
    }
}
