//! What cheap commits write, upkeep included, and what scattered data costs.

use std::path::Path;
use std::time::{Duration, Instant};

use bytegrid::{Area, Cell, Result, World};

use crate::Job;
use crate::common::{LARGE, Random};
use crate::worlds::{held, random_point, report, square, write_noise};

pub const JOBS: [(&str, Job); 3] = [
    ("commits: 3,000,000 deferred", deferred),
    ("commits: 60 lazy ones a second", lazy),
    ("commits: a million scattered values", scattered_values),
];

/// The bytes that all of this process's threads have passed to `write` and its like.
fn bytes_written() -> f64 {
    let counts = std::fs::read_to_string("/proc/self/io").unwrap();
    counts.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse().unwrap()
}

fn deferred(path: &Path) -> Result<()> {
    const COUNT: u32 = 3_000_000;
    let (mut world, mut random) = (World::create(path)?, Random::new(12));
    write_noise(&mut world, square(LARGE)).and(world.compact())?;
    let before = bytes_written();
    for _ in 0..COUNT {
        let (cell, mut tx) = (random_point(&mut random, LARGE), world.begin()?);
        tx.set(cell, Cell::from_byte(!tx.get(cell)?.to_byte()))?;
        tx.commit_deferred()?;
    }
    world.checkpoint()?;
    let each = (bytes_written() - before) / f64::from(COUNT);
    report("a random cell of 8192x8192", each, 400.0, "bytes written");
    world.close()
}

fn lazy(path: &Path) -> Result<()> {
    let (mut world, mut random, area) = (World::create(path)?, Random::new(13), square(256));
    let mut tx = world.begin()?;
    let heat = tx.add_layer("heat", 20.0_f32)?;
    tx.commit()?;
    let (before, start) = (bytes_written(), Instant::now());
    for _ in 0..60 * 21 {
        let values = Vec::from_iter(area.positions().map(|_| random.below(1 << 24) as f32));
        let mut tx = world.begin()?;
        tx.write(area, heat, &values).and(tx.commit_lazy())?;
        std::thread::sleep(Duration::from_secs(1) / 60);
    }
    let hourly = (bytes_written() - before) / start.elapsed().as_secs_f64() * 3600.0;
    report("256x256 random f32 values", hourly / 1e9, 1.0, "GB an hour");
    world.close()
}

fn scattered_values(path: &Path) -> Result<()> {
    const COUNT: u32 = 1_000_000;
    let (mut world, mut random, start) = (World::create(path)?, Random::new(14), Instant::now());
    let ((), bytes) = held(|| {
        let mut tx = world.begin()?;
        for value in 0..u128::from(COUNT) {
            tx.set_data(random_point(&mut random, LARGE), value.to_le_bytes())?;
        }
        tx.commit().map(drop)
    })?;
    report("16 bytes each, in one commit", bytes / f64::from(COUNT), 150.0, "bytes of memory");
    assert!(world.data_in(Area::ALL)?.count() > COUNT as usize * 99 / 100);
    println!("  {:<40}{:>10.1?}", "put, commit and count them", start.elapsed());
    world.close()
}
