//! The commits that take longest. These figures come from one long run each, not from sampling.

use std::cell::LazyCell;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use bytegrid::{Area, FileOptions, GridFile, Limits, Rect, Terrain, World};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion};

use crate::common::group;
use crate::ours::{GRID_FILE, WORLD, world_path};
use crate::run::{Run, Tail};
use crate::store::{Contender, FOR_WRITES, scratch};

const COMPACTIONS: u32 = 5;
const COLUMN: u32 = 1 << 17;

pub fn all(criterion: &mut Criterion) {
    let ours = LazyCell::new(through_compactions);
    let as_many = |contender: Contender| {
        let commits = ours.commits;
        let mut run = Run::new(contender);
        (0..commits).for_each(|_| _ = run.commit(1));
        run.finish()
    };
    let [_, lmdb, _] = FOR_WRITES;

    let mut tail = group(criterion, "world_tail");
    report(&mut tail, "bytegrid", || ours.slow);
    report(&mut tail, "lmdb", || as_many(lmdb).slow);
    tail.finish();

    let mut worst = group(criterion, "world_worst");
    report(&mut worst, "bytegrid", || ours.slowest);
    report(&mut worst, "grid_file", || as_many(("grid_file", GRID_FILE.1)).slowest);
    worst.finish();

    let mut column = group(criterion, "world_column");
    report(&mut column, "bytegrid", || (0..20).map(|_| world_column()).sum::<Duration>() / 20);
    report(&mut column, "grid_file", grid_column);
}

/// Has criterion record a figure that is measured once.
pub fn report(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    measure: impl Fn() -> Duration,
) {
    let mut figure = None;
    group.warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_millis(100));
    group.bench_function(name, |bencher| {
        let figure = *figure.get_or_insert_with(&measure);
        bencher.iter_custom(|times| {
            // Criterion plans its samples by the clock, so some time must pass.
            std::thread::sleep(Duration::from_millis(times));
            figure * times as u32
        });
    });
}

/// One-cell commits to a world, until compaction has replaced its file five times.
fn through_compactions() -> Tail {
    let mut run = Run::new(WORLD);
    let path = world_path(run.dir.path());
    let inode = || path.metadata().unwrap().ino();
    for _ in 0..COMPACTIONS {
        let (old, start) = (inode(), Instant::now());
        while inode() == old {
            (0..100).for_each(|_| _ = run.commit(1));
            assert!(start.elapsed().as_secs() < 600, "no compaction has come in ten minutes");
        }
    }
    run.finish()
}

fn world_column() -> Duration {
    let (dir, column) = (scratch(), Area::new((7, 0), (1, COLUMN)));
    let mut world = World::create(world_path(dir.path())).unwrap();
    let start = Instant::now();
    let mut tx = world.begin().unwrap();
    tx.fill(column, Terrain::Lava).and_then(|()| tx.commit()).unwrap();
    let time = start.elapsed();
    assert_eq!(world.count(Area::ALL, Terrain::Lava).unwrap(), u64::from(COLUMN));
    time
}

/// Each cell is in a page of its own. The budgets are raised to let them all through in one commit.
/// The checkpoint that must follow is left out.
fn grid_column() -> Duration {
    let (dir, column) = (scratch(), Rect::new((7, 0), (1, COLUMN)));
    let (path, size) = (dir.path().join("grid"), (1 << 20, 1 << 20));
    // SAFETY: nothing else knows of the file.
    let mut file = unsafe { GridFile::create(path, size, &FileOptions::new()) }.unwrap();
    let mut limits = Limits::default();
    (limits.transaction, limits.changed_pages) = (2 << 30, 2 << 30);
    file.set_limits(limits);
    let start = Instant::now();
    let mut tx = file.begin().unwrap();
    tx.fill(column, Terrain::Lava).and_then(|()| tx.commit()).unwrap();
    let time = start.elapsed();
    assert_eq!(file.count(column, Terrain::Lava).unwrap(), u64::from(COLUMN));
    // Closing would write each of those pages to its place, which can take minutes.
    std::mem::forget(file);
    time
}
