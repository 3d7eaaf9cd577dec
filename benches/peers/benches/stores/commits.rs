//! Commits of scattered cells. Each run is long enough to include checkpoints and compactions.

use std::fs::File;
use std::hint::black_box;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion};

use crate::common::group;
use crate::ours::{GRID_FILE, WORLD};
use crate::reads::corners;
use crate::run::Run;
use crate::store::{Contender, FOR_WRITES, blank_view, scratch};

const MEASUREMENT: Duration = Duration::from_secs(5);

pub fn all(criterion: &mut Criterion) {
    for (prefix, ours) in [("commit", GRID_FILE), ("world_commit", WORLD)] {
        for count in [1, 100, 10_000] {
            let mut group = group(criterion, &format!("{prefix}/{count}"));
            // A world's log of large commits takes longer to reach its first checkpoint.
            group.measurement_time(MEASUREMENT * if count == 10_000 { 2 } else { 1 });
            for contender in [ours].into_iter().chain(FOR_WRITES) {
                alone(&mut group, contender, count);
            }
            if count == 1 {
                bare_sync(&mut group);
            }
        }
    }
    let mut group = group(criterion, "world_served");
    group.measurement_time(MEASUREMENT);
    let [_, lmdb, _] = FOR_WRITES;
    [WORLD, lmdb].into_iter().for_each(|contender| beside_a_reader(&mut group, contender));
}

fn alone(group: &mut BenchmarkGroup<'_, WallTime>, contender: Contender, count: usize) {
    let mut run = None;
    group.bench_function(contender.0, |bencher| {
        let run = run.get_or_insert_with(|| Run::new(contender));
        bencher.iter_custom(|times| (0..times).map(|_| run.commit(count)).sum());
    });
    if let Some(run) = run {
        run.finish();
    }
}

/// Commits 100 cells at a time, while another thread reads areas without rest.
fn beside_a_reader(group: &mut BenchmarkGroup<'_, WallTime>, contender: Contender) {
    let (mut run, mut views, mut time) = (None, 0, Duration::ZERO);
    group.bench_function(contender.0, |bencher| {
        let run = run.get_or_insert_with(|| Run::new(contender));
        let (reader, is_done) = (run.store.reader().unwrap(), &AtomicBool::new(false));
        thread::scope(|scope| {
            let viewer = scope.spawn(move || {
                let (corners, mut out) = (corners(10_000), blank_view());
                let corners =
                    corners.iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed));
                corners
                    .map(|&corner| reader.view(corner, black_box(&mut out)))
                    .fold(0, |views, ()| views + 1)
            });
            let start = Instant::now();
            bencher.iter_custom(|times| (0..times).map(|_| run.commit(100)).sum());
            is_done.store(true, Ordering::Relaxed);
            (views, time) = (views + viewer.join().unwrap(), time + start.elapsed());
        });
    });
    if let Some(run) = run {
        println!(
            "{}: {:.0} areas read a second",
            contender.0,
            f64::from(views) / time.as_secs_f64()
        );
        run.finish();
    }
}

/// The least that a durable commit can cost: a small write and a sync, in a file that is already there.
fn bare_sync(group: &mut BenchmarkGroup<'_, WallTime>) {
    const PAGES: u64 = 1024;
    let (mut log, mut page) = (None, 0);
    group.measurement_time(Duration::from_secs(2)).bench_function("bare_sync", |bencher| {
        let (file, _) = log.get_or_insert_with(|| {
            let dir = scratch();
            let mut file = File::create(dir.path().join("log")).unwrap();
            (0..PAGES).try_for_each(|_| file.write_all(&[0; 4096])).and(file.sync_all()).unwrap();
            (file, dir)
        });
        bencher.iter(|| {
            page = (page + 1) % PAGES;
            file.write_all_at(&[1; 64], page * 4096).and(file.sync_data()).unwrap();
        });
    });
}
