//! Worlds in bytes, on read-only sources, and on back ends other than the file system.

use std::fs;
use std::io::{self, Cursor};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use bytegrid::backend::{FileSystem, Memory, Pool, Source};
use bytegrid::search::{Movement, Rules, WorldSearcher};
use bytegrid::world::Snapshot;
use bytegrid::{Area, Error, Result, World, WorldOptions};

use crate::storage::{Reading, Storage};
use crate::{
    assert_refused, assert_same, cells, furnish, lava_at, len, noise, noisy_cells, quick, scratch,
    write_noise,
};

fn manual() -> WorldOptions {
    WorldOptions::new().manual_upkeep()
}

fn pool(folder: &Path, files: usize) -> Pool {
    let open = |name: usize| {
        let mut options = fs::File::options();
        options.read(true).write(true).create(true).truncate(false);
        options.open(folder.join(name.to_string())).unwrap()
    };
    Pool::new(open(0), (1..=files).map(open))
}

#[test]
fn bytes_are_those_of_a_file() -> Result<()> {
    let ((_dir, path), mut world) = (scratch(), World::new());
    (0..2).try_for_each(|round| furnish(&mut world, round).map(drop))?;
    quick().save(&path, &world)?;
    let mut bytes = world.to_bytes()?;
    assert!(bytes == fs::read(&path)?);
    let copy = World::from_bytes(&bytes)?;
    assert_same(&copy, &world);
    assert_eq!(copy.version(), world.version());
    assert_same(&*Snapshot::from_source(fs::File::open(&path)?)?, &world);

    assert_refused(World::from_bytes(&bytes[..bytes.len() - 1]), "it is truncated");
    assert_refused(World::from_bytes(b"P6 1 1 255"), "is not a world file");
    bytes[8192] ^= 1;
    assert_refused(World::from_bytes(&bytes), "cannot be read");
    Ok(())
}

/// Returns a world in memory with the same commits.
fn reopen_and_compact(open: impl Fn() -> Result<World>) -> Result<World> {
    let mut twin = World::new();
    for round in 0..4 {
        let mut world = open()?;
        assert_eq!(world.commit_number(), round);
        for world in [&mut world, &mut twin] {
            write_noise(world, round, Area::new((round as i32 * 50, 0), (100, 100)))?;
        }
        if round % 2 == 0 { world.compact() } else { world.checkpoint() }?;
        assert_same(&world, &twin);
        world.close()?;
    }
    assert_same(&*open()?, &twin);
    Ok(twin)
}

#[test]
fn a_pool_keeps_a_world_through_reopenings_and_compactions() -> Result<()> {
    let (dir, _) = scratch();
    reopen_and_compact(|| manual().open_on(pool(dir.path(), 2))).map(drop)
}

#[test]
fn memory_and_the_file_system_keep_one_through_compactions_too() -> Result<()> {
    let ((_dir, path), memory) = (scratch(), Memory::new());
    reopen_and_compact(|| manual().open_on(FileSystem::new(&path)))?;
    let twin = reopen_and_compact(|| manual().open_on(memory.clone()))?;
    assert_same(&*World::from_bytes(memory.to_bytes())?, &twin);
    Ok(())
}

#[test]
fn a_back_end_starts_as_a_copy_only_if_it_holds_no_world() -> Result<()> {
    let (memory, mut original) = (Memory::new(), World::new());
    furnish(&mut original, 0).and(original.tag("first")).and(furnish(&mut original, 1))?;
    manual().create_on(memory.clone(), &original)?.close()?;
    let refused = manual().create_on(memory.clone(), &World::new());
    assert!(matches!(refused, Err(Error::AlreadyExists { .. })));

    let copy = manual().open_on(memory)?;
    assert_same(&copy, &original);
    assert_same(&*copy.as_of("first")?, &*original.as_of("first")?);
    Ok(())
}

#[test]
fn memory_takes_one_writer_at_a_time() -> Result<()> {
    let memory = Memory::from(World::new().to_bytes()?);
    let world = manual().open_on(memory.clone())?;
    for _ in 0..2 {
        assert!(matches!(manual().open_on(memory.clone()), Err(Error::InUse { .. })));
    }
    world.close().and(manual().open_on(memory).map(drop))
}

#[test]
fn a_pool_skips_compaction_while_old_snapshots_hold_every_spare() -> Result<()> {
    let ((dir, _), area) = (scratch(), Area::new((0, 0), (512, 512)));
    let mut world = WorldOptions::new().cache(0).dead(0).open_on(pool(dir.path(), 2))?;
    write_noise(&mut world, 1, area).and(world.compact())?;
    let old = world.snapshot();
    world.compact()?;
    (2..6).try_for_each(|seed| write_noise(&mut world, seed, area).map(drop))?;
    crate::wait_until(|| world.upkeep_error().is_some_and(|e| e.to_string().contains("spare")));
    assert_refused(world.compact(), "old snapshots hold every spare file");
    assert!(cells(&old, area)? == noisy_cells(1, area));

    drop(old);
    crate::wait_until(|| ["1", "2"].iter().any(|name| len(&dir.path().join(name)) < 400_000));
    world.compact()?;
    assert!(cells(&world, area)? == noisy_cells(5, area));
    Ok(())
}

#[test]
fn the_worlds_own_view_does_not_hold_a_pools_spare_file() -> Result<()> {
    let ((dir, _), area) = (scratch(), Area::new((0, 0), (512, 512)));
    let mut world = manual().open_on(pool(dir.path(), 2))?;
    write_noise(&mut world, 1, area)?;
    let upkeep = bytegrid::testing::Upkeep::of(&world);
    upkeep.start_compaction();
    upkeep.finish().and(world.compact())
}

#[test]
fn a_pool_keeps_no_copy_once_it_is_closed_or_opened() -> Result<()> {
    let ((dir, _), area) = (scratch(), Area::new((0, 0), (512, 512)));
    let used = || len(&dir.path().join("1")) + len(&dir.path().join("2"));
    let mut world = manual().open_on(pool(dir.path(), 2))?;
    (0..4).try_for_each(|seed| write_noise(&mut world, seed, area).map(drop))?;
    world.close()?;
    assert!(used() < 300_000);

    let spare =
        ["1", "2"].map(|name| dir.path().join(name)).into_iter().find(|path| len(path) == 0);
    fs::write(spare.unwrap(), vec![7; 300_000])?;
    assert!(cells(&*manual().open_on(pool(dir.path(), 2))?, area)? == noisy_cells(3, area));
    assert!(used() < 300_000);
    Ok(())
}

#[test]
fn a_pool_that_has_lost_its_record_is_damaged_and_not_empty() -> Result<()> {
    let (dir, _) = scratch();
    furnish(&mut manual().open_on(pool(dir.path(), 3))?, 0)?;
    assert_refused(manual().open_on(pool(dir.path(), 1)), "at least two files");
    let mut record = fs::read(dir.path().join("0"))?;
    record[9] ^= 1;
    fs::write(dir.path().join("0"), record)?;
    assert_eq!(manual().open_on(pool(dir.path(), 3))?.commit_number(), 1);
    fs::write(dir.path().join("0"), [])?;
    assert_refused(manual().open_on(pool(dir.path(), 3)), "neither copy of the record is sound");
    Ok(())
}

#[test]
fn a_back_end_that_misreads_gives_errors_and_loses_nothing() -> Result<()> {
    use Reading::*;

    let area = Area::new((-300, -300), (900, 600));
    for reading in [Fails, EndsEarly, GivesZeroes, GivesNoise] {
        let (storage, options) = (Storage::default(), manual().cache(0));
        let mut world = options.open_on(storage.clone())?;
        write_noise(&mut world, 1, area).and(world.checkpoint())?;
        lava_at(&mut world, 0)?.commit()?;
        let expected = World::from_bytes(world.to_bytes()?)?;

        storage.state().reading = reading;
        assert!(cells(&world, area).is_err() && world.verify().is_err(), "{reading:?}");
        // Overwriting a whole tile needs only the nodes above it.
        assert!(write_noise(&mut world, 2, Area::new((448, 128), (64, 64))).is_err());
        assert!(world.compact().is_err(), "{reading:?}");
        let _ = (world.checkpoint(), world.close());
        assert!(options.open_on(storage.clone()).is_err());

        storage.state().reading = Right;
        let world = options.open_on(storage)?;
        assert_same(&world, &expected);
        world.verify()?;
    }
    Ok(())
}

#[test]
fn an_area_of_a_source_is_fetched_in_few_reads() -> Result<()> {
    // The far cell makes the tree as deep as that of 32768x32768 cells.
    let (storage, whole) = (Storage::default(), Area::new((0, 0), (4096, 2048)));
    let mut world = manual().open_on(storage.clone())?;
    write_noise(&mut world, 1, whole).and(lava_at(&mut world, 32767)?.commit())?;
    world.compact()?;
    for corner in [(0, 0), (500, 500), (1500, 1500), (2500, 400), (3840, 1792)] {
        (storage.state().reads, storage.state().bytes_read) = (0, 0);
        let area = Area::new(corner, (256, 256));
        let read = cells(&*Snapshot::from_source(storage.live_file())?, area)?;
        let reads = storage.state().reads;
        let bytes = storage.state().bytes_read;
        assert!(reads <= 16 && bytes < 512 << 10, "{reads} reads of {bytes} bytes at {corner:?}");
        assert!(read == cells(&world, area)?);
    }
    Ok(())
}

#[test]
fn a_source_with_a_log_gives_its_last_commit() -> Result<()> {
    let memory = Memory::new();
    let mut world = manual().open_on(memory.clone())?;
    (0..3).try_for_each(|round| furnish(&mut world, round).map(drop))?;
    world.upkeep(Duration::MAX)?;
    assert_same(&*Snapshot::from_source(Cursor::new(memory.to_bytes()))?, &world);
    Ok(())
}

/// A source that is interrupted once, after this many more reads.
struct Interrupting(Cursor<Arc<[u8]>>, AtomicI64);

impl Source for Interrupting {
    fn len(&self) -> io::Result<u64> {
        self.0.len()
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        match self.1.fetch_sub(1, Relaxed) {
            0 => Err(io::ErrorKind::Interrupted.into()),
            _ => self.0.read_at(offset, bytes),
        }
    }
}

#[test]
fn an_interrupted_read_is_never_tried_again_or_passed_over() -> Result<()> {
    let (mut world, area) = (World::new(), Area::new((0, 0), (640, 128)));
    let mut tx = world.begin()?;
    let costs = tx.add_layer("costs", 1_u8)?;
    tx.write(area, costs, &Vec::from_iter(noise(1, 640 * 128).iter().map(|byte| byte | 1)))?;
    tx.set_bounds(area).and(tx.commit())?;
    let bytes = Arc::<[u8]>::from(world.to_bytes()?);
    for reads in 0.. {
        let source = Arc::new(Interrupting(Cursor::new(bytes.clone()), reads.into()));
        let outcome = Snapshot::from_source(source.clone()).and_then(|now| {
            // So many reads of one cell bring the tiles around it into memory.
            (0..99).try_for_each(|_| now.value((0, 0), costs).map(drop))?;
            let rules = Rules::new(Movement::new()).cost_layer(costs);
            WorldSearcher::new(rules).route(&now, (0, 0), (639, 127))
        });
        if source.1.load(Relaxed) >= 0 {
            assert!(reads > 6 && outcome?.is_some());
            break;
        }
        assert_refused(outcome.map(|_| reads), "interrupted");
    }
    Ok(())
}
