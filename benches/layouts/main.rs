//! Naive layouts against the compact one.

#[path = "../common/mod.rs"]
mod common;
mod naive;

use std::alloc::System;
use std::cell::{LazyCell, RefCell};
use std::hint::black_box;

use bytegrid::mines::{self, MINE, Placement};
use bytegrid::{BlockId, Grid, Pos, Shape, Side, Terrain};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, criterion_group, criterion_main};
use ndarray::{Array2, s};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use self::common::{LARGE, Random, bench, group, random_cells, random_grid};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Enough that the cells looked at do not stay in cache from one pass to the next.
const LOOKS: usize = 1 << 21;
const PAGE: usize = 4096;
const LAVA: i32 = Terrain::Lava as i32;

fn grid_crate(grid: &Grid) -> grid::Grid<u8> {
    grid::Grid::from_vec(grid.cell_bytes().to_vec(), grid.width() as usize)
}

fn memcpy(group: &mut BenchmarkGroup<'_, WallTime>, grid: impl Fn() -> Vec<u8>) {
    let buffers = LazyCell::new(|| (grid(), RefCell::new([grid(), vec![1; PAGE]].concat())));
    group.bench_function("memcpy", |bencher| {
        let (from, mut to) = (&buffers.0, buffers.1.borrow_mut());
        // Some processors copy many times slower between nearly the same places in two pages.
        let skip = (from.as_ptr().addr() + PAGE / 2).wrapping_sub(to.as_ptr().addr()) % PAGE;
        bencher.iter(|| black_box(&mut to[skip..][..from.len()]).copy_from_slice(from));
    });
}

fn cells(criterion: &mut Criterion) {
    for side in [512, LARGE] {
        let grid = LazyCell::new(|| random_grid((side, side)));
        let (cells, walls) = (
            LazyCell::new(|| naive::Cells::new(&grid)),
            LazyCell::new(|| naive::Walls::new(&grid)),
        );
        let bytes = LazyCell::new(|| grid_crate(&grid));

        let mut count = group(criterion, &format!("count/{side}"));
        let ours = || black_box(&*grid).count(grid.bounds(), Terrain::Lava).unwrap() as usize;
        bench(&mut count, "bytegrid", ours, ours);
        bench(&mut count, "naive_cells", ours, || {
            black_box(&cells.cells).iter().filter(|cell| cell.terrain == LAVA).count()
        });
        bench(&mut count, "naive_walls", ours, || {
            black_box(&walls.walls)
                .iter()
                .filter(|wall| !wall.horizontal && wall.sides[0] == LAVA)
                .count()
        });
        memcpy(&mut count, || grid.cell_bytes().to_vec());
        count.finish();
        if side != LARGE {
            continue;
        }

        let looks = LazyCell::new(|| random_cells(grid.size(), LOOKS));
        let mut get = group(criterion, "get/8192");
        let ours = || sum(&looks, &*grid, |grid, pos| grid.get(pos).unwrap().terrain() as u32);
        bench(&mut get, "bytegrid", ours, ours);
        bench(&mut get, "naive_cells", ours, || {
            sum(&looks, &*cells, |cells, pos| cells.get(pos).terrain as u32)
        });
        bench(&mut get, "grid_crate", ours, || {
            sum(&looks, &*bytes, |bytes, pos| u32::from(bytes.get(pos.y, pos.x).unwrap() & 3))
        });
        get.finish();

        let mut around = group(criterion, "walls/8192");
        let number = |walls: [bool; 4]| {
            walls.into_iter().rev().fold(0, |number, wall| 2 * number + u32::from(wall))
        };
        let ours = || {
            sum(&looks, &*grid, |grid, pos| {
                grid.walls(pos).map(|walls| number(Side::ALL.map(|side| walls.has(side)))).unwrap()
            })
        };
        bench(&mut around, "bytegrid", ours, ours);
        bench(&mut around, "naive_cells", ours, || {
            sum(&looks, &*cells, |cells, pos| number(cells.get(pos).walls))
        });
        bench(&mut around, "naive_walls", ours, || {
            sum(&looks, &*walls, |walls, pos| number(walls.around(pos)))
        });
        around.finish();
    }
}

#[inline(never)]
fn sum<T>(looks: &[Pos], layout: &T, look: impl Fn(&T, Pos) -> u32) -> u64 {
    looks.iter().map(|&pos| u64::from(look(layout, pos))).sum()
}

fn fill(criterion: &mut Criterion) {
    let original = LazyCell::new(|| random_grid((LARGE, LARGE)));
    let (mut grid, mut cells) = (None, None);
    let mut group = group(criterion, "fill/8192");
    group.bench_function("bytegrid", |bencher| {
        let grid = grid.get_or_insert_with(|| original.clone());
        bencher.iter(|| grid.fill(grid.bounds(), black_box(Terrain::Water)).unwrap());
    });
    group.bench_function("naive_cells", |bencher| {
        let cells = cells.get_or_insert_with(|| naive::Cells::new(&original));
        bencher.iter(|| {
            black_box(&mut cells.cells)
                .iter_mut()
                .for_each(|cell| cell.terrain = Terrain::Water as i32)
        });
    });
    memcpy(&mut group, || original.cell_bytes().to_vec());
    if let Some((grid, cells)) = grid.zip(cells) {
        assert!(grid.cells().iter().zip(cells.cells).all(|(ours, theirs)| (
            ours.terrain() as i32,
            ours.right_wall()
        ) == (
            theirs.terrain,
            theirs.walls[1]
        )));
    }
}

/// 4x2 blocks on 70% of the cells.
fn bricked(side: u32) -> Grid {
    let (mut grid, mut random, shape) =
        (Grid::new((side, side)).unwrap(), Random::new(3), Shape::rect((4, 2)).unwrap());
    for corner in (0..side).step_by(2).flat_map(|y| (0..side).step_by(4).map(move |x| (x, y))) {
        if random.below(10) < 7 {
            grid.place_block(corner, BlockId::new(1 + random.below(127) as u8).unwrap(), &shape)
                .unwrap();
        }
    }
    grid
}

fn block_at(criterion: &mut Criterion) {
    let grid = LazyCell::new(|| bricked(LARGE));
    let (pairs, looks) = (
        LazyCell::new(|| naive::Pairs::new(&grid)),
        LazyCell::new(|| random_cells(grid.size(), LOOKS)),
    );
    let mut one_by_one = group(criterion, "block_at/8192");
    let ours = || {
        sum(&looks, &*grid, |grid, pos| {
            grid.block_at(pos)
                .unwrap()
                .map_or(0, |block| u32::from(block.id.get()) + block.origin.x + block.origin.y)
        })
    };
    bench(&mut one_by_one, "bytegrid", ours, ours);
    bench(&mut one_by_one, "naive_pairs", ours, || {
        sum(&looks, &*pairs, |pairs, pos| {
            pairs.block_at(pos).map_or(0, |(id, origin)| u32::from(id) + origin.x + origin.y)
        })
    });
    one_by_one.finish();

    // Each writes its answers to a buffer that is used again.
    let mut together = group(criterion, "blocks_at/8192");
    let (mut blocks, mut ids_and_origins) = (Vec::new(), Vec::new());
    together.bench_function("bytegrid", |bencher| {
        blocks.resize(looks.len(), None);
        let grid = &*grid;
        bencher.iter(|| grid.blocks_at(&looks, black_box(&mut blocks)).unwrap());
    });
    together.bench_function("naive_pairs", |bencher| {
        ids_and_origins.resize(looks.len(), None);
        let pairs = &*pairs;
        bencher.iter(|| {
            for (found, &pos) in black_box(&mut ids_and_origins).iter_mut().zip(&*looks) {
                *found = pairs.block_at(pos);
            }
        });
    });
    for (ours, theirs) in blocks.into_iter().zip(ids_and_origins) {
        assert_eq!(ours.map(|block| (block.id.get().into(), block.origin)), theirs);
    }
}

fn neighbours(criterion: &mut Criterion) {
    for side in [512, LARGE] {
        let grid = LazyCell::new(|| {
            let mut grid = Grid::new((side, side)).unwrap();
            let all = grid.bounds();
            mines::place(&mut grid, all, Placement::new(all.area() / 5, 4)).unwrap();
            grid
        });
        let n = side as usize;
        let matrix = LazyCell::new(|| naive::Matrix::new(&grid));
        let is_mine = |(y, x): (usize, usize)| {
            u8::from(
                grid.get(((x as u32).wrapping_sub(1), (y as u32).wrapping_sub(1)))
                    .is_some_and(|cell| cell.flag(MINE)),
            )
        };
        let padded = LazyCell::new(|| Array2::from_shape_fn((n + 2, n + 2), is_mine));

        let mut group = group(criterion, &format!("neighbours/{side}"));
        let (mut counts, mut first) = (Array2::<u8>::zeros((n, n)), None);
        let mut bench = |name, work: &dyn Fn(&mut Array2<u8>)| {
            let mut has_run = false;
            group.bench_function(name, |bencher| {
                if !std::mem::replace(&mut has_run, true) {
                    counts.fill(0xEE);
                    work(&mut counts);
                    assert!(
                        *first.get_or_insert_with(|| counts.clone()) == counts,
                        "{name} gives another answer"
                    );
                }
                bencher.iter(|| work(black_box(&mut counts)));
            });
        };
        bench("bytegrid", &|counts| {
            grid.count_neighbours_into(grid.bounds(), MINE, counts.as_slice_mut().unwrap()).unwrap()
        });
        bench("naive_matrix", &|counts| matrix.count_neighbours(counts.as_slice_mut().unwrap()));
        bench("ndarray", &|counts| {
            counts.fill(0);
            for (y, x) in [(0, 0), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)] {
                *counts += &padded.slice(s![y..y + n, x..x + n]);
            }
        });
        memcpy(&mut group, || grid.cell_bytes().to_vec());
    }
}

/// What each layout asks of the allocator, at 1024x1024.
fn bytes_per_cell(_: &mut Criterion) {
    fn report<T>(name: &str, make: impl FnOnce() -> T) -> T {
        let region = Region::new(ALLOCATOR);
        let (made, change) = (make(), region.change());
        println!(
            "bytes a cell: {name:<22}{:.4}",
            (change.bytes_allocated - change.bytes_deallocated) as f64 / f64::from(1 << 20)
        );
        made
    }
    let (grid, bricked) = (
        report("bytegrid", || random_grid((1024, 1024))),
        report("bytegrid with bricks", || bricked(1024)),
    );
    report("grid_crate", || grid_crate(&grid));
    report("naive_matrix", || naive::Matrix::new(&grid));
    report("naive_cells", || naive::Cells::new(&grid));
    report("naive_pairs", || naive::Pairs::new(&bricked));
    report("naive_walls", || naive::Walls::new(&grid));
}

criterion_group!(benches, bytes_per_cell, cells, fill, block_at, neighbours);
criterion_main!(benches);
