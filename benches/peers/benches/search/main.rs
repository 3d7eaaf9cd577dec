//! Floods, regions and routes, beside `pathfinding`, `imageproc` and `grid_pathfinding`.
//!
//! With `BYTEGRID_CORPUS` set, these run over five of the Moving AI Lab's maps. Otherwise they run
//! over generated ones, under other group names.

#[path = "../../common/mod.rs"]
mod common;

use std::cell::RefCell;
use std::fs;
use std::path::Path;

use bytegrid::formats::Format;
use bytegrid::search::{Movement, Searcher};
use bytegrid::{Grid, Pos, Rect, Scope, Terrain};
use criterion::{Criterion, criterion_group, criterion_main};
use grid_pathfinding::PathingGrid;
use grid_util::{Point, ValueGrid};
use imageproc::image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};
use pathfinding::prelude::{astar, bfs_reach};

use self::common::{Random, bench, group};

struct Map {
    grid: Grid,
    /// 100 starts and goals, from near to far.
    queries: Vec<(Pos, Pos)>,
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

impl Map {
    /// A cell in the map's main region.
    fn seed(&self) -> (i32, i32) {
        (self.queries[99].0.x as i32, self.queries[99].0.y as i32)
    }

    fn is_open(&self, (x, y): (i32, i32)) -> bool {
        self.grid.get((x as u32, y as u32)).is_some_and(|cell| cell.terrain() == Terrain::Grass)
    }

    /// In millionths of a straight step.
    fn a_star(&self, from: Pos, to: Pos) -> u64 {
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

    fn pathing_grid(&self) -> PathingGrid {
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

fn search(criterion: &mut Criterion) {
    let (maps, prefix) = match std::env::var_os("BYTEGRID_CORPUS") {
        Some(corpus) => (
            ["brc202d", "Aftershock", "64room_000", "maze512-32-0", "random512-10-0"]
                .map(|name| published(corpus.as_ref(), name)),
            "",
        ),
        None => ([1, 3, 8, 20, 50].map(generated), "generated_"),
    };
    let searcher = RefCell::new(Searcher::default());

    let mut flood = group(criterion, &format!("{prefix}flood"));
    let ours = || {
        maps.each_ref().map(|map| {
            searcher
                .borrow_mut()
                .flood(&map.grid, map.queries[99].0, Scope::ALL)
                .unwrap()
                .cell_count() as usize
        })
    };
    bench(&mut flood, "bytegrid", ours, ours);
    let reach = |map: &Map| {
        bfs_reach(map.seed(), |&(x, y)| {
            [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
                .into_iter()
                .filter(|&next| map.is_open(next))
        })
        .count()
    };
    bench(&mut flood, "pathfinding", ours, || maps.each_ref().map(reach));
    flood.finish();

    // Both end with a new `u32` for every cell.
    let our_labels = |map: &Map| {
        let mut labels = vec![0; map.grid.cells().len()];
        searcher
            .borrow_mut()
            .regions(&map.grid, Scope::ALL)
            .unwrap()
            .write_labels(&mut labels)
            .unwrap();
        labels
    };
    let image = |map: &Map| {
        GrayImage::from_fn(map.grid.width(), map.grid.height(), |x, y| {
            Luma([map.is_open((x as i32, y as i32)).into()])
        })
    };
    let (images, their_labels) = (maps.each_ref().map(image), |image: &GrayImage| {
        connected_components(image, Connectivity::Four, Luma([0])).into_raw()
    });
    assert!(maps.iter().map(our_labels).eq(images.iter().map(their_labels)));
    let mut regions = group(criterion, &format!("{prefix}regions"));
    regions.bench_function("bytegrid", |bencher| {
        bencher.iter(|| {
            maps.iter().map(our_labels).for_each(|labels| drop(std::hint::black_box(labels)))
        })
    });
    regions.bench_function("imageproc", |bencher| {
        bencher.iter(|| {
            images.iter().map(their_labels).for_each(|labels| drop(std::hint::black_box(labels)))
        })
    });
    regions.finish();

    let mut path = group(criterion, &format!("{prefix}path"));
    searcher.borrow_mut().set_movement(Movement::new().diagonal(true));
    let total = |length: &dyn Fn(usize, Pos, Pos) -> f64| {
        (maps
            .iter()
            .enumerate()
            .flat_map(|(i, map)| map.queries.iter().map(move |&(from, to)| length(i, from, to)))
            .sum::<f64>()
            / 2.0)
            .round()
    };
    // One searcher goes from map to map, so our time includes building its masks.
    let ours = || {
        total(&|i, from, to| {
            searcher.borrow_mut().route(&maps[i].grid, from, to, Scope::ALL).unwrap().unwrap().cost
        })
    };
    bench(&mut path, "bytegrid", ours, ours);
    bench(&mut path, "pathfinding", ours, || {
        total(&|i, from, to| maps[i].a_star(from, to) as f64 / 1e6)
    });
    // It cuts corners, so its lengths differ.
    let (pathing, point) =
        (maps.each_ref().map(Map::pathing_grid), |pos: Pos| Point::new(pos.x as i32, pos.y as i32));
    path.bench_function("grid_pathfinding", |bencher| {
        bencher.iter(|| {
            total(&|i, from, to| {
                pathing[i].get_path_single_goal(point(from), point(to), false).unwrap().len() as f64
            })
        });
    });
}

criterion_group!(benches, search);
criterion_main!(benches);
