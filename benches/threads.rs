//! Saving, verifying and scanning a world with the `rayon` feature, on two threads against one.

mod common;

use bytegrid::{Area, Snapshot, Terrain, World};
use common::{LARGE, Random, bench, group};
use criterion::{Criterion, criterion_group, criterion_main};
use rayon::ThreadPoolBuilder;

/// Rocks and ponds of up to 8 cells a side, on about a third of the ground.
fn landscape() -> bytegrid::Result<World> {
    let (mut grid, mut random) = (bytegrid::Grid::new((LARGE, LARGE))?, Random::new(3));
    for _ in 0..LARGE * LARGE / 50 {
        let size = (1 + random.below(8), 1 + random.below(8));
        let rect = bytegrid::Rect::new(random.pos(grid.size()), size).intersection(grid.bounds());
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

    let open = || Snapshot::open(&path).unwrap();
    let jobs: [(&str, u64, &(dyn Fn() -> u64 + Sync)); 3] = [
        ("threads_save", len, &|| {
            world.save(&copy).map(|()| copy.metadata().unwrap().len()).unwrap()
        }),
        ("threads_verify", 1, &|| open().verify().is_ok().into()),
        ("threads_scan", rocks, &|| open().count(Area::ALL, Terrain::Rock).unwrap()),
    ];
    for (name, expected, job) in jobs {
        let mut group = group(criterion, name);
        group.measurement_time(std::time::Duration::from_secs(3));
        bench(&mut group, "bytegrid", || expected, job);
        bench(&mut group, "one_thread", || expected, || alone.install(job));
    }
}

criterion_group!(benches, all);
criterion_main!(benches);
