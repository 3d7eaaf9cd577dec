//! Saving, verifying and scanning a world with the `rayon` feature, on two threads against one.

mod common;

use std::time::Duration;

use bytegrid::{Area, Grid, Rect, Result, Snapshot, Terrain, World};
use common::{LARGE, Random, group};
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use rayon::ThreadPoolBuilder;

type Job<'a> = &'a (dyn Fn(&Snapshot) -> Result<u64> + Sync);

/// Rocks and ponds of up to 8 cells a side, on about a third of the ground.
fn landscape() -> Result<World> {
    let (mut grid, mut random) = (Grid::new((LARGE, LARGE))?, Random::new(3));
    for _ in 0..LARGE * LARGE / 50 {
        let size = (1 + random.below(8), 1 + random.below(8));
        let rect = Rect::new(random.pos(grid.size()), size).intersection(grid.bounds());
        grid.fill(rect, [Terrain::Rock, Terrain::Water][random.below(2) as usize])?;
    }
    World::from_grid(&grid)
}

fn all(criterion: &mut Criterion) {
    // Two threads are called as a program would call them: from outside their pool.
    ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    let alone = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (world, dir) = (landscape().unwrap(), tempfile::tempdir().unwrap());
    let (path, copy) = (dir.path().join("world"), dir.path().join("copy"));
    world.save(&path).unwrap();
    let (len, rocks) =
        (path.metadata().unwrap().len(), world.count(Area::ALL, Terrain::Rock).unwrap());

    // Each job starts from a file that has just been opened. Opening and closing are not timed.
    let jobs: [(&str, u64, Job<'_>); 3] = [
        ("threads_save", len, &|_| world.save(&copy).and_then(|()| Ok(copy.metadata()?.len()))),
        ("threads_verify", 0, &|cold| cold.verify().map(|()| 0)),
        ("threads_scan", rocks, &|cold| cold.count(Area::ALL, Terrain::Rock)),
    ];
    for (name, expected, job) in jobs {
        let mut group = group(criterion, name);
        group.measurement_time(Duration::from_secs(3));
        for (name, pool) in [("bytegrid", None), ("one_thread", Some(&alone))] {
            let run = |cold: &mut Snapshot| {
                let answer = pool.map_or_else(|| job(cold), |pool| pool.install(|| job(cold)));
                assert_eq!(answer.unwrap(), expected);
            };
            group.bench_function(name, |bencher| {
                bencher.iter_batched_ref(
                    || Snapshot::open(&path).unwrap(),
                    run,
                    BatchSize::PerIteration,
                );
            });
        }
    }
}

criterion_group!(benches, all);
criterion_main!(benches);
