//! Reading, saving and committing an 8192x8192 grid, beside SQLite, LMDB and redb.

#[path = "../../../common/mod.rs"]
mod common;
mod peers;

use std::cell::LazyCell;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::{Duration, Instant};

use bytegrid::{Grid, Size};
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use tempfile::TempDir;

use self::common::{LARGE, Random, bench, group, random_cells, random_grid};
use self::peers::STORES;

const SIZE: Size = Size::new(LARGE, LARGE);

/// Beside the build, since the system's temporary directory may not be on a disk.
fn scratch() -> TempDir {
    File::open(env!("CARGO_TARGET_TMPDIR")).unwrap().sync_all().unwrap();
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

fn mebibytes(dir: &Path) -> f64 {
    fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().metadata().unwrap().blocks()).sum::<u64>()
        as f64
        / 2048.0
}

fn read(criterion: &mut Criterion, grid: &Grid) {
    let cells = random_cells(SIZE, 1 << 20);
    let mut group = group(criterion, "read");
    for (name, save) in STORES {
        let dir = scratch();
        let store = LazyCell::new(|| save(dir.path(), grid));
        bench(
            &mut group,
            name,
            || cells.iter().map(|&pos| u64::from(grid[pos].to_byte())).sum(),
            || store.read(&cells),
        );
    }
}

fn save(criterion: &mut Criterion, grid: &Grid) {
    let mut group = group(criterion, "save");
    group.measurement_time(Duration::from_secs(4));
    for (name, save) in STORES {
        let mut closed_size = None;
        group.bench_function(name, |bencher| {
            closed_size.get_or_insert_with(|| {
                let dir = scratch();
                drop(save(dir.path(), grid));
                mebibytes(dir.path())
            });
            bencher.iter_batched(
                scratch,
                |dir| (save(dir.path(), grid), dir),
                BatchSize::PerIteration,
            );
        });
        closed_size.inspect(|size| println!("save/{name}: {size:.1} MiB when closed"));
    }
    group.bench_function("plain_write", |bencher| {
        let write = |dir: &mut TempDir| {
            File::create(dir.path().join("bytes"))
                .and_then(|mut file| file.write_all(grid.cell_bytes()).and(file.sync_data()))
                .unwrap()
        };
        bencher.iter_batched_ref(scratch, write, BatchSize::PerIteration);
    });
}

fn commit(criterion: &mut Criterion, grid: &Grid) {
    for count in [1, 100, 10_000] {
        let mut group = group(criterion, &format!("commit/{count}"));
        // Long enough for several checkpoints.
        group.warm_up_time(Duration::from_secs(1)).measurement_time(Duration::from_secs(10));
        for (name, save) in STORES {
            let (dir, mut store, mut random) = (scratch(), None, Random::new(6));
            let (mut worst, mut commits, mut expected) =
                (Duration::ZERO, 0, grid.cell_bytes().to_vec());
            group.bench_function(name, |bencher| {
                let store = store.get_or_insert_with(|| save(dir.path(), grid));
                let mut once = || {
                    let cells: Vec<_> = (0..count).map(|_| random.pos(SIZE)).collect();
                    let start = Instant::now();
                    store.commit(&cells);
                    let time = start.elapsed();
                    cells.iter().for_each(|pos| expected[(pos.y * LARGE + pos.x) as usize] ^= 0xFF);
                    (worst, commits) = (worst.max(time), commits + 1);
                    time
                };
                bencher.iter_custom(|times| (0..times).map(|_| once()).sum());
            });
            if let Some(store) = store {
                let mut random = Random::new(6);
                let first: Vec<_> = (0..10_000).map(|_| random.pos(SIZE)).collect();
                assert_eq!(
                    store.read(&first),
                    first
                        .iter()
                        .map(|pos| u64::from(expected[(pos.y * LARGE + pos.x) as usize]))
                        .sum::<u64>()
                );
                println!(
                    "commit/{count}/{name}: worst of {commits} is {worst:.1?}, {:.1} MiB while open",
                    mebibytes(dir.path())
                );
            }
        }
        if count == 1 {
            let (dir, mut page) = (scratch(), 0);
            let mut file = File::create(dir.path().join("log")).unwrap();
            (0..1024).try_for_each(|_| file.write_all(&[0; 4096])).and(file.sync_all()).unwrap();
            group.bench_function("bare_sync", |bencher| {
                bencher.iter(|| {
                    page = (page + 1) % 1024;
                    file.write_all_at(&[1; 64], page * 4096).and(file.sync_data()).unwrap();
                });
            });
        }
    }
}

fn stores(criterion: &mut Criterion) {
    let grid = random_grid(SIZE);
    [read, save, commit].into_iter().for_each(|benchmark| benchmark(criterion, &grid));
}

criterion_group!(benches, stores);
criterion_main!(benches);
