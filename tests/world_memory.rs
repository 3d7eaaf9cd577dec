//! The memory that worlds hold. This is one test, since the count is for the whole process.
#![cfg(feature = "world")]

use std::alloc::System;

use bytegrid::world::{Keep, Layer};
use bytegrid::{Area, Cell, Terrain, World, WorldOptions};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// What `work` returns, and how much more memory is held afterwards.
fn held<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let region = Region::new(ALLOCATOR);
    let (result, change) = (work(), region.change());
    (result, change.bytes_allocated - change.bytes_deallocated)
}

#[test]
fn memory_follows_the_data() {
    let (mut world, empty) = held(World::new);
    assert!(empty < 16 << 10, "an empty world holds {empty} bytes");

    // A refusal that came only as the budget ran out would allocate all of it.
    for area in [Area::ALL, Area { y: Area::ALL.y + 1, height: 1 << 30, ..Area::ALL }] {
        let region = Region::new(ALLOCATOR);
        assert!(world.begin().unwrap().fill(area, Terrain::Lava).is_err());
        assert!(region.change().bytes_allocated < 64 << 10);
    }

    let mut state = 1_u64;
    let mut random = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 56) as u8
    };
    let ((), full) = held(|| {
        let mut tx = world.begin().unwrap();
        for y in (-4096..4096).step_by(64) {
            let cells: Vec<_> = (0..8192 * 64).map(|_| Cell::from_byte(random())).collect();
            tx.write(Area::new((-4096, y), (8192, 64)), Layer::CELLS, &cells).unwrap();
        }
        tx.commit().unwrap();
    });
    let bytes_a_cell = full as f64 / (8192.0 * 8192.0);
    assert!((1.0..=1.02).contains(&bytes_a_cell), "{bytes_a_cell} bytes a cell");

    // Each commit changes 100 cells within a square of 64, which mostly lies across four tiles.
    let first = world.snapshot();
    let (snapshots, more) = held(|| {
        [(); 100].map(|()| {
            let [x, y] = [(); 2].map(|()| i32::from(random() as i8) * 31);
            let mut tx = world.begin().unwrap();
            for _ in 0..100 {
                let point = (x + i32::from(random() % 64), y + i32::from(random() % 64));
                tx.set(point, Cell::from_byte(random())).unwrap();
            }
            tx.commit().unwrap();
            world.snapshot()
        })
    });
    assert_eq!(snapshots[99].commit_number(), first.commit_number() + 100);
    assert!(more <= 5 << 20, "100 snapshots hold {more} bytes");

    let (count, before) = (200_000, world.commit_number());
    let ((), data) = held(|| {
        let mut tx = world.begin().unwrap();
        // Without packing as it goes, this transaction would pass its budget.
        for _ in 0..count {
            let [x, y] =
                [(); 2].map(|()| i32::from_le_bytes([random(), random(), random(), 0]) >> 4);
            tx.set_data((x, y), [(); 16].map(|()| random())).unwrap();
        }
        tx.commit().unwrap();
    });
    assert!(
        data / count < 150 && world.commit_number() > before,
        "{} bytes for each",
        data / count
    );
    println!("scattered data of 16 bytes: {} bytes each", data / count);
    println!("empty: {empty} bytes; full: {bytes_a_cell:.4} bytes a cell; snapshots: {more} bytes");

    let dir = tempfile::tempdir().unwrap();
    let options = WorldOptions::new().manual_upkeep().cache(1 << 17).unsaved(1 << 18);
    history_levels_off(World::new(), &mut random);
    history_levels_off(options.create(dir.path().join("world")).unwrap(), &mut random);
}

/// Makes twenty times as much history as is kept.
fn history_levels_off(mut world: World, random: &mut impl FnMut() -> u8) {
    const LIMIT: usize = 256 << 10;
    world.keep_history(Keep::all().at_most(LIMIT as u64)).unwrap();
    let (region, mut peaks) = (Region::new(ALLOCATOR), [0; 2]);
    for peak in &mut peaks {
        for _ in 0..10 * LIMIT / 400 {
            let mut tx = world.begin().unwrap();
            for _ in 0..100 {
                let point = (i32::from(random() % 128), i32::from(random() % 128));
                tx.set(point, Cell::from_byte(random())).unwrap();
            }
            tx.commit_deferred().unwrap();
            let change = region.change();
            *peak = change.bytes_allocated.saturating_sub(change.bytes_deallocated).max(*peak);
        }
    }
    assert!(world.oldest_commit().unwrap() > world.commit_number() * 9 / 10);
    assert!(peaks[1] <= peaks[0] + peaks[0] / 10 && peaks[1] < 8 * LIMIT, "{peaks:?}");
    println!("history of {LIMIT} bytes: peaks of {peaks:?}");
}
