//! Each bulk operation and importer at a usual size and at ten times that, in time and memory.
//!
//! Work that grows only as fast as its job shows ratios near 10. Time can be some times more where
//! the smaller job fits in a cache.

#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "world")]
mod past;
#[cfg(feature = "world")]
mod worlds;

use std::alloc::System;
use std::hint::black_box;
use std::time::{Duration, Instant};

use bytegrid::formats::{Format, Level, Loss};
use bytegrid::search::{Movement, Searcher};
use bytegrid::{
    BlockId, Cut, Grid, PasteOptions, Patch, Rect, Scope, Shape, Side, Size, Terrain, Transform,
    maze, mines,
};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

type Row = (&'static str, Duration, usize);

/// The best time of three, and the bytes allocated.
fn measure<T>(
    rows: &mut Vec<Row>,
    name: &'static str,
    mut work: impl FnMut() -> bytegrid::Result<T>,
) {
    let mut once = || {
        let (region, start) = (Region::new(ALLOCATOR), Instant::now());
        black_box(work().unwrap());
        (start.elapsed(), region.change().bytes_allocated)
    };
    let (time, bytes) = (0..3).map(|_| once()).min().unwrap();
    rows.push((name, time, bytes));
}

fn text(format: Format, grid: &Grid) -> bytegrid::Result<Vec<u8>> {
    let mut text = Vec::new();
    format.write(&mut text, grid, grid.bounds(), Loss::Allow).map(|()| text)
}

fn measure_all(size: Size) -> Vec<Row> {
    let (mut table, all) = (Vec::new(), Rect::from(size));
    let rows = &mut table;
    let (grid, labyrinth, mut scratch) =
        (common::random_grid(size), maze::generate(size, 1).unwrap(), Grid::new(size).unwrap());
    measure(rows, "count", || grid.count(all, Terrain::Lava));
    measure(rows, "find", || grid.find(all, Terrain::Lava).map(Iterator::count));
    measure(rows, "mask", || grid.mask(all, Terrain::Lava));
    measure(rows, "walls_in", || grid.walls_in(all).map(Iterator::count));
    measure(rows, "fill", || scratch.fill(all, Terrain::Lava));
    measure(rows, "replace", || scratch.replace(all, Terrain::Lava, Terrain::Lava));
    measure(rows, "copy", || grid.copy(all, Cut::Refuse));
    measure(rows, "paste", || scratch.paste((0, 0), &grid, PasteOptions::new()));
    measure(rows, "transformed", || grid.transformed(Transform::RotateLeft));
    measure(rows, "patch and apply", || {
        labyrinth.clone().apply(&Patch::between(&labyrinth, &grid)?)
    });

    let mut bricked = Grid::new(size).unwrap();
    for corner in all.positions().filter(|pos| pos.x % 4 == 0 && pos.y % 4 == 0) {
        let _ = bricked.place_block(corner, BlockId::new(1).unwrap(), &Shape::T);
    }
    measure(rows, "blocks_in", || bricked.blocks_in(all).map(Iterator::count));
    let (cells, mut blocks) = (Vec::from_iter(all.positions()), vec![None; all.area() as usize]);
    measure(rows, "blocks_at", || bricked.blocks_at(&cells, &mut blocks));
    measure(rows, "paste blocks", || scratch.paste((0, 0), &bricked, PasteOptions::new()));
    measure(rows, "turn blocks", || bricked.transformed(Transform::RotateLeft));
    let dir = tempfile::tempdir().unwrap();
    measure(rows, "save", || bricked.save(dir.path().join("grid")));
    measure(rows, "load", || Grid::load(dir.path().join("grid")));
    #[cfg(feature = "png")]
    measure(rows, "picture", || {
        bytegrid::render::Drawing::new(&labyrinth).scale(1).write_png(std::io::sink())
    });

    let mut board = Grid::new(size).unwrap();
    measure(rows, "lay mines", || {
        mines::place(
            &mut board,
            all,
            mines::Placement::new(all.area() / 25, 1).clear_around((99, 99)),
        )
    });
    measure(rows, "reveal", || mines::reveal(&mut board.clone(), (99, 99)));
    measure(rows, "3BV", || mines::three_bv(&board));
    let searcher = || Searcher::new(Movement::new());
    measure(rows, "maze", || maze::generate(size, 1));
    measure(rows, "flood", || searcher().flood(&labyrinth, (0, 0), Scope::ALL));
    measure(rows, "regions", || searcher().regions(&labyrinth, Scope::ALL));
    measure(rows, "distances", || searcher().distances(&labyrinth, [(0, 0)], Scope::ALL));

    for (format, grid, import, export) in [
        (Format::MovingAi, &grid, "import movingai", "export movingai"),
        (Format::Maze, &labyrinth, "import drawn maze", "export maze"),
        (Format::Mines, &board, "import mines", "export mines"),
    ] {
        let text = text(format, grid).unwrap();
        measure(rows, import, || Format::detect(&text)?.read(&text));
        measure(rows, export, || format.write(std::io::sink(), grid, all, Loss::Allow));
    }
    let line = |pos: bytegrid::Pos| {
        let [north, east, south, west] =
            Side::ALL.map(|side| u8::from(labyrinth.wall(pos, side).unwrap()));
        format!("{} {} {north} {east} {south} {west}\n", pos.x, size.height / 8 - 1 - pos.y)
    };
    let numeric: String = Rect { height: size.height / 8, ..all }.positions().map(line).collect();
    measure(rows, "import numeric maze", || Format::Maze.read(numeric.as_bytes()));
    let level = format!("Level:\n\n\nBricks:\n{0}Bonus:\n{0}", "abcdefghijkvxy\n".repeat(18));
    let set = level.repeat(all.area() as usize / 10_000);
    measure(rows, "import lbreakout", || Level::read_set(set.as_bytes()));
    #[cfg(feature = "world")]
    worlds::measure_all(rows, size).and_then(|()| past::measure_all(rows, size)).unwrap();
    table
}

fn main() {
    // `cargo bench NAME` is after something else.
    if std::env::args()
        .skip(1)
        .any(|filter| !filter.starts_with('-') && !"scaling".contains(&filter))
    {
        return;
    }
    println!(
        "{:<22}{:>12}{:>12}{:>7}{:>12}{:>7}",
        "", "1000x1000", "3162x3162", "ratio", "KiB", "ratio"
    );
    for ((name, time, bytes), (_, large_time, large_bytes)) in
        measure_all(Size::new(1000, 1000)).into_iter().zip(measure_all(Size::new(3162, 3162)))
    {
        let ratios = (large_time.div_duration_f64(time), large_bytes as f64 / bytes.max(1) as f64);
        println!(
            "{name:<22}{time:>12.2?}{large_time:>12.2?}{:>7.1}{:>12}{:>7.1}",
            ratios.0,
            large_bytes / 1024,
            ratios.1
        );
    }
}
