//! Writing a whole grid or world durably, and the space that it then takes.

use std::cell::LazyCell;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use bytegrid::{Grid, World};
use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion};

use crate::common::{group, random_cells};
use crate::data::{MOSAIC, RANDOM, mosaic_group};
use crate::ours::{GRID_FILE, world_path};
use crate::store::{Contender, FOR_WRITES, SIZE, SQLITE_ZSTD, mebibytes, saved, scratch};

pub fn all(criterion: &mut Criterion) {
    let mut save = group(criterion, "save");
    save.measurement_time(Duration::from_secs(2));
    for contender in [GRID_FILE].into_iter().chain(FOR_WRITES) {
        save_grid(&mut save, contender, || &RANDOM);
    }
    let write = |dir: &Path| {
        let mut file = File::create(dir.join("bytes")).unwrap();
        file.write_all(RANDOM.cell_bytes()).and(file.sync_data()).unwrap();
    };
    time(&mut save, "plain_write", write, || {
        let dir = scratch();
        write(dir.path());
        mebibytes(dir.path())
    });
    save.finish();

    let mut save = group(criterion, &mosaic_group("world_save"));
    save.measurement_time(Duration::from_secs(2));
    let world = LazyCell::new(|| World::from_grid(&MOSAIC).unwrap());
    let write = |dir: &Path| world.save(world_path(dir)).unwrap();
    time(&mut save, "bytegrid", write, || {
        let dir = scratch();
        write(dir.path());
        assert!(World::load(world_path(dir.path())).unwrap().to_grid().unwrap() == *MOSAIC);
        mebibytes(dir.path())
    });
    save_grid(&mut save, SQLITE_ZSTD, || &MOSAIC);
}

fn save_grid(
    group: &mut BenchmarkGroup<'_, WallTime>,
    contender: Contender,
    grid: fn() -> &'static Grid,
) {
    let (name, save) = contender;
    let check = || {
        let ((store, dir), cells) = (saved(contender, grid()), random_cells(SIZE, 10_000));
        let expected: u64 = cells.iter().map(|&pos| u64::from(grid()[pos].to_byte())).sum();
        assert_eq!(store.sum(&cells), expected, "{name} gives another answer");
        drop(store);
        mebibytes(dir.path())
    };
    time(group, name, |dir| save(dir, grid()), check);
}

/// Times `save` into new directories, without dropping what it returns. First `check` runs once,
/// and gives the size on disk.
fn time<T>(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    save: impl Fn(&Path) -> T,
    check: impl Fn() -> f64,
) {
    let mut size = None;
    group.bench_function(name, |bencher| {
        size.get_or_insert_with(&check);
        bencher.iter_batched(scratch, |dir| (save(dir.path()), dir), BatchSize::PerIteration);
    });
    size.inspect(|size| println!("{name}: {size:.2} MiB when closed\n"));
}
