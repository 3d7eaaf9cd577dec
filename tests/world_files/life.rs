//! A file's plain life: it is made, changed, closed, opened, copied and compacted.

use std::fs;

use bytegrid::world::{Reader, Snapshot};
use bytegrid::{Area, Error, Result, World, WorldOptions};

use crate::{assert_refused, assert_same, cells, furnish, len, noisy_cells, scratch, write_noise};

#[test]
fn commits_outlast_closings_checkpoints_and_compactions() -> Result<()> {
    let (_dir, path) = scratch();
    let mut world = World::create(&path)?;
    let reader = Reader::open(&path)?;
    for round in 0..9 {
        assert_eq!(furnish(&mut world, round)?, u64::from(round) + 1);
        let committed = world.snapshot();
        assert_same(&*reader.latest()?, &committed);
        match round % 4 {
            0 => world.checkpoint()?,
            1 => world.compact()?,
            2 => world = world.close().and_then(|()| World::open(&path))?,
            _ => {}
        }
        for snapshot in [world.snapshot(), reader.latest()?, Snapshot::open(&path)?] {
            assert_same(&snapshot, &committed);
            assert_eq!(snapshot.version(), committed.version());
            snapshot.verify()?;
        }
    }
    Ok(())
}

#[test]
fn a_file_that_was_not_closed_opens_at_its_last_commit() -> Result<()> {
    let (dir, path) = scratch();
    let (mut world, copy) = (World::create(&path)?, dir.path().join("copy"));
    (0..3).try_for_each(|round| furnish(&mut world, round).map(drop))?;
    fs::copy(&path, &copy)?;
    let mut adopted = World::open(&copy)?;
    assert_same(&adopted, &world);
    furnish(&mut adopted, 3)?;
    assert_same(&*World::load(&copy)?, &adopted);
    Ok(())
}

#[test]
fn there_is_one_writer_and_a_save_does_not_replace_its_file() -> Result<()> {
    let (_dir, path) = scratch();
    let world = World::open_or_create(&path)?;
    assert!(matches!(World::open(&path), Err(Error::InUse { .. })));
    assert!(matches!(World::open_or_create(&path), Err(Error::InUse { .. })));
    assert!(matches!(World::new().save(&path), Err(Error::InUse { .. })));
    let snapshot = world.snapshot();
    drop(world);
    assert!(matches!(World::create(&path), Err(Error::AlreadyExists { .. })));
    assert_eq!(World::open_or_create(&path)?.version(), snapshot.version());
    Ok(())
}

#[test]
fn a_save_loads_as_it_was_and_opening_it_changes_no_byte() -> Result<()> {
    let (dir, path) = scratch();
    let mut world = World::new();
    (0..3).try_for_each(|round| furnish(&mut world, round).map(drop))?;
    world.save(&path)?;
    let bytes = fs::read(&path)?;
    let opened = World::open(&path)?;
    opened.save(dir.path().join("backup"))?;
    opened.close()?;
    assert!(fs::read(&path)? == bytes && fs::read(dir.path().join("backup"))? == bytes);

    let loaded = World::load(&path)?;
    fs::write(&path, "gone")?;
    assert_same(&loaded, &world);
    assert_eq!((loaded.version(), loaded.path()), (world.version(), None));
    Ok(())
}

#[test]
fn a_world_built_through_many_commits_gets_its_name_only_when_whole() -> Result<()> {
    let (dir, path) = scratch();
    let options = WorldOptions::new().unsaved(64 << 10).cache(64 << 10);
    let band = |row: u64| Area::new((-500, row as i32 * 48), (1000, 48));
    let build = |outcome: fn(&mut World) -> Result<u64>| {
        options.create_with(&path, |world| {
            (0..20).try_for_each(|row| write_noise(world, row, band(row)).map(drop))?;
            assert!(!path.exists());
            outcome(world)
        })
    };
    assert_refused(build(|world| world.layer::<u8>("none").map(|_| 0)), "none");
    assert_eq!(fs::read_dir(dir.path())?.count(), 0);

    assert_eq!(build(|world| furnish(world, 100))?, 21);
    let built = Snapshot::open(&path)?;
    built.verify()?;
    for row in 0..20 {
        assert!(cells(&built, band(row))? == noisy_cells(row, band(row)));
    }
    assert!(len(&path) < 2 << 20);
    Ok(())
}

#[test]
fn a_mirror_resumes_after_either_side_restarts() -> Result<()> {
    let (dir, path) = scratch();
    let (options, copy) = (WorldOptions::new(), dir.path().join("mirror"));
    let mut primary = World::create(&path)?;
    let mut replica = options.mirror(&copy, &primary)?;
    for round in 0..8 {
        furnish(&mut primary, round)?;
        write_noise(&mut primary, round.into(), Area::new((0, 500), (70, 70)))?;
        if round % 2 == 0 {
            primary = primary.close().and_then(|()| World::open(&path))?;
        }
        if round % 3 == 0 {
            replica = replica.close().and_then(|()| options.mirror(&copy, &primary))?;
        } else {
            assert!(replica.catch_up(&primary)?);
        }
        assert!(!replica.catch_up(&primary)?);
        assert_same(&replica, &primary);
        assert_same(&*Snapshot::open(&copy)?, &primary);
        assert_eq!(Snapshot::open(&copy)?.version(), primary.version());
    }
    furnish(&mut replica, 50)?;
    furnish(&mut primary, 51)?;
    assert!(matches!(replica.catch_up(&primary), Err(Error::Diverged { .. })));
    Ok(())
}

/// With the `rayon` feature, a scan this long is shared among threads.
#[test]
fn a_long_scan_of_a_file_gives_what_memory_does_in_the_same_order() -> Result<()> {
    let ((_dir, path), mut twin) = (scratch(), World::new());
    crate::write_noise(&mut twin, 1, Area::new((-700, -333), (2100, 1500)))?;
    twin.save(&path)?;
    let mut world = World::open(&path)?;
    for world in [&mut world, &mut twin] {
        crate::write_noise(world, 2, Area::new((0, 0), (300, 100)))?;
    }
    let (area, rare) = (Area::new((-901, -300), (2222, 1400)), bytegrid::Cell::from_byte(7));
    assert_eq!(world.count(area, rare)?, twin.count(area, rare)?);
    let found = |world: &World| world.find(area, rare)?.collect::<Result<Vec<_>>>();
    assert!(found(&world)? == found(&twin)? && found(&world)?.len() > 5000);
    assert!(crate::cells(&world, area)? == crate::cells(&twin, area)?);
    Ok(())
}
