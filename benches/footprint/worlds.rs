//! The memory and disk that worlds take, each beside the most that it should.

use std::alloc::System;
use std::path::Path;
use std::time::{Duration, Instant};

use bytegrid::world::Layer;
use bytegrid::{Area, Cell, Point, Result, Size, Terrain, World};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use crate::common::{LARGE, Random};
use crate::{Job, peak_kibibytes};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

pub const JOBS: [(&str, Job); 3] = [
    ("worlds in memory", in_memory),
    ("world files, closed", closed),
    ("world of 4 GiB: write, scan, read", larger_than_memory),
];

const KIB: f64 = 1024.0;
const MIB: f64 = 1024.0 * KIB;

pub fn report(name: &str, figure: f64, limit: f64, unit: &str) {
    let verdict = if figure <= limit { "within" } else { "OVER" };
    println!("  {name:<40}{figure:>10.3} {unit}, {verdict} {limit}");
}

/// What `make` returns, and the bytes of heap that it still holds.
pub fn held<T>(make: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let region = Region::new(ALLOCATOR);
    let (made, change) = (make()?, region.change());
    Ok((made, change.bytes_allocated as f64 - change.bytes_deallocated as f64))
}

/// A random cell that depends only on its place, so that a read can be checked with nothing stored.
fn noise(point: Point) -> Cell {
    let place = u64::from(point.x as u32) << 32 | u64::from(point.y as u32);
    let stir = |word: u64| (word ^ word >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    Cell::from_byte((stir(stir(place)) >> 56) as u8)
}

/// Commits random cells to `area`, in bands of 16 MiB. Returns how many are lava.
pub fn write_noise(world: &mut World, area: Area) -> Result<u64> {
    let (rows, mut cells, mut lava) = ((16 << 20) / area.width, Vec::new(), 0);
    for top in (0..area.height).step_by(rows as usize) {
        let band =
            Area::new((area.x, area.y + top as i32), (area.width, rows.min(area.height - top)));
        cells.clear();
        for y in band.y..band.y + band.height as i32 {
            cells.extend((band.x..band.x + band.width as i32).map(|x| noise(Point::new(x, y))));
        }
        lava += cells.iter().filter(|cell| cell.terrain() == Terrain::Lava).count() as u64;
        let mut tx = world.begin()?;
        tx.write(band, Layer::CELLS, &cells)?;
        tx.commit()?;
    }
    Ok(lava)
}

pub fn square(side: u32) -> Area {
    Size::new(side, side).into()
}

pub fn random_point(random: &mut Random, side: u32) -> Point {
    Point::new(random.below(side) as i32, random.below(side) as i32)
}

fn in_memory(_: &Path) -> Result<()> {
    let (mut world, bytes) = held(|| Ok(World::new()))?;
    report("empty", bytes / KIB, 16.0, "KiB");
    let (_, bytes) = held(|| write_noise(&mut world, square(LARGE)))?;
    report("8192x8192 random cells", bytes / f64::from(LARGE * LARGE), 1.02, "bytes a cell");

    // Each commit changes 100 cells of a 64x64 square at a random place, which lies in up to four tiles.
    let mut random = Random::new(9);
    let mut keep_and_change = || {
        let (kept, corner) = (world.snapshot(), random_point(&mut random, LARGE - 64));
        let mut tx = world.begin()?;
        for _ in 0..100 {
            let point = corner.offset(random.below(64) as i32, random.below(64) as i32);
            tx.set(point, Cell::from_byte(!noise(point).to_byte()))?;
        }
        tx.commit().map(|_| kept)
    };
    let (_, bytes) = held(|| (0..100).map(|_| keep_and_change()).collect::<Result<Vec<_>>>())?;
    report("100 snapshots, 100 nearby cells apart", bytes / MIB, 5.0, "MiB more");
    Ok(())
}

/// The length of a new file that holds random cells in `areas`, once it is closed.
fn closed_len(path: &Path, areas: impl IntoIterator<Item = Area>) -> Result<f64> {
    let mut world = World::create(path)?;
    areas.into_iter().try_for_each(|area| write_noise(&mut world, area).map(drop))?;
    world.close()?;
    Ok(path.metadata().unwrap().len() as f64)
}

fn closed(path: &Path) -> Result<()> {
    report("empty", closed_len(&path.with_extension("empty"), [])? / KIB, 16.0, "KiB");
    let bytes = closed_len(&path.with_extension("random"), [square(LARGE)])?;
    report("8192x8192 random cells", bytes / f64::from(LARGE * LARGE), 1.02, "bytes a cell");
    // They fall anywhere, so nearly every patch lies in four tiles.
    let mut random = Random::new(10);
    let patches = (0..100).map(|_| Area::new(random_point(&mut random, 1 << 20), (64, 64)));
    let bytes = closed_len(&path.with_extension("patches"), patches)?;
    report("100 scattered patches of 64x64", bytes / KIB, 600.0, "KiB");
    Ok(())
}

fn larger_than_memory(path: &Path) -> Result<()> {
    const SIDE: u32 = 1 << 16;
    let mut start = Instant::now();
    let mut lap = |name: &str| {
        println!("  {name:<40}{:>10.1?}", start.elapsed());
        start = Instant::now();
    };
    let mut world = World::create(path)?;
    let lava = write_noise(&mut world, square(SIDE))?;
    world.close()?;
    lap("make the cells, commit them and close");
    let world = World::open(path)?;
    assert_eq!(world.count(Area::ALL, Terrain::Lava)?, lava);
    lap("count the lava");
    let mut random = Random::new(11);
    for point in (0..100_000).map(|_| random_point(&mut random, SIDE)) {
        assert_eq!(world.get(point)?, noise(point));
    }
    lap("read 100,000 random cells");
    world.close()?;
    report("peak memory", peak_kibibytes() as f64 / KIB, 768.0, "MiB");

    let small = path.with_extension("small");
    closed_len(&small, [square(LARGE)])?;
    let (large, small) = (time_to_open(path)?, time_to_open(&small)?);
    println!("  {:<40}{large:>10.1?}, and {small:.1?} for 64 MiB", "open for writing");
    Ok(())
}

/// The median of nine.
pub fn time_to_open(path: &Path) -> Result<Duration> {
    let mut times = [Duration::ZERO; 9];
    for time in &mut times {
        let (start, world) = (Instant::now(), World::open(path)?);
        *time = start.elapsed();
        world.close()?;
    }
    times.sort_unstable();
    Ok(times[4])
}
