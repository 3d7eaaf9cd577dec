//! A writer does not hide trouble, and does not make more of it than it must.

use std::cell::RefCell;
use std::fs;
use std::sync::Mutex;
use std::time::Duration;

use bytegrid::world::Snapshot;
use bytegrid::{Area, Error, Result, Terrain, World, WorldOptions};

use crate::storage::Storage;
use crate::{assert_refused, furnish, lava_at, quick, scratch, wait_until, write_noise};

#[test]
fn a_panic_in_upkeep_is_reported_and_stops_the_writer() -> Result<()> {
    record_messages();
    let storage = Storage::default();
    let options = WorldOptions::new().sync_within(Duration::ZERO);
    let mut world = options.open_on(storage.clone())?;
    lava_at(&mut world, 0)?.commit()?;
    let tx = lava_at(&mut world, 1)?;
    storage.state().panics_at_sync = true;
    tx.commit_deferred()?;
    wait_until(|| {
        world.upkeep_error().is_some_and(|e| e.to_string().contains("the driver has a bug"))
    });
    assert!(was_logged("WARN upkeep failed", "the driver has a bug"));
    assert!(matches!(world.begin(), Err(Error::Poisoned { .. })));
    assert!(matches!(world.close(), Err(Error::Poisoned { .. })));
    assert_eq!(storage.after_a_kill()?.commit_number(), 2);
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_deleted_file_takes_nothing_that_claims_to_be_durable() -> Result<()> {
    let (_dir, path) = scratch();
    let mut world = quick().manual_upkeep().create(&path)?;
    lava_at(&mut world, 0)?.commit()?;
    let (before, mut deleted) = (fs::read(&path)?, fs::File::open(&path)?);
    fs::remove_file(&path)?;
    assert_refused(lava_at(&mut world, 1)?.commit(), "removed while open");
    assert_refused(world.checkpoint(), "removed while open");
    assert_refused(world.durability().wait_for(1), "removed while open");
    let mut after = Vec::new();
    assert!(std::io::Read::read_to_end(&mut deleted, &mut after).is_ok() && after == before);
    // Its commits can still be rescued.
    world.save(&path)?;
    assert_refused(world.close(), "removed while open");
    assert_eq!(World::load(&path)?.commit_number(), 1);
    Ok(())
}

static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        MESSAGES.lock().unwrap().push(format!("{} {}", record.level(), record.args()));
    }

    fn flush(&self) {}
}

fn record_messages() {
    // Another test may have set it already.
    let _ = log::set_logger(&Recorder);
    log::set_max_level(log::LevelFilter::Debug);
}

fn was_logged(start: &str, words: &str) -> bool {
    MESSAGES.lock().unwrap().iter().any(|text| text.starts_with(start) && text.contains(words))
}

#[test]
fn a_close_that_cannot_compact_says_so_and_upkeep_is_logged() -> Result<()> {
    record_messages();
    let (dir, _) = scratch();
    let (path, moved) = (dir.path().join("logged"), dir.path().join("moved"));
    let mut world = quick().create(&path)?;
    furnish(&mut world, 0).and(world.checkpoint()).and(world.compact())?;
    (1..9).try_for_each(|round| furnish(&mut world, round).map(drop))?;
    fs::rename(&path, &moved)?;
    let closed = world.close();
    assert!(matches!(closed, Err(Error::NotCompacted { .. })));
    assert_refused(closed, "every commit is stored, but the file could not be compacted");
    assert_eq!(World::load(&moved)?.commit_number(), 9);

    for start in ["DEBUG checkpointed", "INFO compacted", "WARN closing failed"] {
        assert!(was_logged(start, "logged"), "{start}");
    }
    Ok(())
}

#[test]
fn a_file_that_cannot_be_compacted_grows_little_with_each_edit() -> Result<()> {
    let storage = Storage::default();
    let open = || WorldOptions::new().manual_upkeep().open_on(storage.clone());
    open()?.close()?;
    storage.state().refuses_replacement = true;
    for x in 0..10 {
        let before = storage.state().used;
        let mut world = open()?;
        lava_at(&mut world, x)?.commit()?;
        let closed = world.close();
        assert!(x == 0 || matches!(closed, Err(Error::NotCompacted { .. })));
        let growth = storage.state().used - before;
        assert!(growth <= 32 << 10, "{growth}");
    }
    Ok(())
}

/// The world is older than the thread's tile coders, so they are destroyed before it is.
#[test]
fn a_world_can_be_dropped_while_its_thread_ends() -> Result<()> {
    thread_local!(static WORLD: RefCell<Option<World>> = const { RefCell::new(None) });
    let (_dir, path) = scratch();
    let work = |slot: &mut Option<World>| {
        let world = slot.insert(quick().create(&path)?);
        furnish(world, 0).and(world.checkpoint())?;
        world.verify().and(furnish(world, 1))
    };
    // Joining a thread waits for its destructors.
    std::thread::scope(|scope| scope.spawn(|| WORLD.with_borrow_mut(work)).join().unwrap())?;
    assert_eq!(World::open(&path)?.commit_number(), 2);
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn a_compaction_that_runs_out_of_descriptors_does_not_poison_the_writer() -> Result<()> {
    // The limit is the whole process's, so the test runs again in one of its own.
    if std::env::var_os("BYTEGRID_FEW_DESCRIPTORS").is_none() {
        let name = "trouble::a_compaction_that_runs_out_of_descriptors_does_not_poison_the_writer";
        let mut command = std::process::Command::new(std::env::current_exe()?);
        let output =
            command.args(["--exact", name]).env("BYTEGRID_FEW_DESCRIPTORS", "1").output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(text.contains("1 passed"), "{text}");
        return Ok(());
    }
    let (_dir, path) = scratch();
    let limit = libc::rlimit { rlim_cur: 64, rlim_max: 64 };
    // SAFETY: `limit` outlives the call.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &limit) }, 0);
    let take_all = || Vec::from_iter(std::iter::from_fn(|| fs::File::open("/dev/null").ok()));
    let (mut world, mut compactions) = (WorldOptions::new().manual_upkeep().create(&path)?, 0);
    for spare in 0..6 {
        write_noise(&mut world, spare, Area::new((0, 64), (64, 64)))?;
        let mut held = take_all();
        held.truncate(held.len() - spare as usize);
        compactions += usize::from(world.compact().is_ok());
        lava_at(&mut world, spare as i32)?.commit()?;
    }
    assert!((1..6).contains(&compactions));

    // The rest of the program takes the last descriptors once the copy has been started.
    let upkeep = bytegrid::testing::Upkeep::of(&world);
    upkeep.finish().map(|()| upkeep.start_compaction())?;
    let before = take_all().len();
    while take_all().len() == before {
        assert!(upkeep.step()?);
    }
    let held = take_all();
    upkeep.finish()?;
    drop(held);
    assert_eq!(Snapshot::open(&path)?.count(Area::new((0, 0), (9, 1)), Terrain::Lava)?, 6);
    Ok(())
}
