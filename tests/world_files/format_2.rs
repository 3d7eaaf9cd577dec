//! What release 2.0.0 wrote, in format 2, must open whole in every later release. Never make it again.

use std::fs;
use std::path::Path;

use bytegrid::backend::Pool;
use bytegrid::world::{Changes, Keep, Publisher, Selection, Update, Version, View};
use bytegrid::{Area, Point, Result, Snapshot, World, WorldOptions};

use crate::{furnish, noise, quick, scratch};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/2.0");
const POOL: [&str; 3] = ["pool.record", "pool.1", "pool.2"];
/// Enough edits of one tile for its chain to have several chunks and a keyframe.
const PAINTS: u64 = 4500;
/// The commit before the paints, and the last of them.
const FURNISHED: u64 = 2;
const PAINTED: u64 = FURNISHED + PAINTS;
const LAST: u64 = PAINTED + 2;

fn seen_by_a_client() -> Selection {
    Selection::area(Area::new((-30, -5), (60, 30))).without_layer("heat 0")
}

fn policy() -> Keep {
    Keep::all().at_most(1 << 30).except_layer("unused")
}

/// Makes the commit with this number. Short data on many cells is stored as a pack.
fn make_commit(world: &mut World, commit: u64) -> Result<u64> {
    if commit == 1 || commit == LAST - 1 {
        return furnish(world, u8::from(commit > 1));
    }
    let mut tx = world.begin()?;
    let paint = tx.layer_or_add("paint", 0_u8)?;
    if commit == FURNISHED {
        Area::new((0, 0), (8, 8)).positions().try_for_each(|at| tx.set_data(at, at.to_string()))?;
    } else {
        let random = noise(commit, 3);
        let cell = Point::new((random[0] % 64).into(), (random[1] % 16).into());
        let old = tx.value(cell, paint)?;
        tx.set_value(cell, paint, old ^ (random[2] % 31 + 1))?;
        tx.set_author(&format!("painter {}", commit % 7))?;
    }
    tx.set_note(if commit == LAST { "the last" } else { "" })?;
    tx.commit_deferred()
}

fn pool_in(folder: &Path) -> Pool {
    let mut options = fs::File::options();
    options.read(true).write(true).create(true).truncate(false);
    let [record, files @ ..] = POOL.map(|name| options.open(folder.join(name)).unwrap());
    Pool::new(record, files)
}

fn write(folder: &Path) -> Result<()> {
    let (options, closed) =
        (quick().manual_upkeep().stretch_pages(3), folder.join("closed.bworld"));
    let mut world = World::new();
    world.keep_history(policy())?;
    for commit in 1..=PAINTED {
        make_commit(&mut world, commit)?;
        if commit == FURNISHED {
            world.tag("furnished")?;
        }
    }
    options.save(folder.join("killed.bworld"), &world)?;
    let mut world = options.open(folder.join("killed.bworld"))?;
    make_commit(&mut world, LAST - 1)?;

    let (before, mut client) = (world.snapshot(), options.create(folder.join("client.bworld"))?);
    let mut publisher = Publisher::new(before.clone());
    client.apply_update(&publisher.update(client.replica_version(), &seen_by_a_client())?)?;
    make_commit(&mut world, LAST)?;
    publisher.publish(world.snapshot());
    let by_the_cell = publisher.update(client.replica_version(), &seen_by_a_client())?;
    fs::write(folder.join("client.version"), client.replica_version().to_bytes())?;
    fs::write(folder.join("client.update"), by_the_cell.as_bytes())?;
    let whole = world.update_within(World::new().replica_version(), &Selection::all())?;
    fs::write(folder.join("whole.update"), whole.as_bytes())?;
    fs::write(folder.join("all.changes"), Changes::between(&World::new(), &world)?.to_bytes())?;
    options.save(closed, &world)?;

    let mut pooled = WorldOptions::new().manual_upkeep().open_on(pool_in(folder))?;
    pooled.apply_update(&whole)?;
    pooled.compact().and_then(|()| pooled.close())?;
    // A file that is copied while its writer has it open is as a kill would leave it.
    let killed = fs::read(folder.join("killed.bworld"))?;
    world.close().and(client.close())?;
    Ok(fs::write(folder.join("killed.bworld"), killed)?)
}

#[track_caller]
fn assert_holds(view: &View, expected: &View, selection: &Selection) -> Result<()> {
    let changes = Changes::within(view, expected, selection)?;
    assert!(changes.is_empty(), "{changes:?}");
    Ok(())
}

/// Compares all that is in the folder with a world that makes the same commits now, and keeps no history.
fn check(original: &Path) -> Result<()> {
    let (dir, _) = scratch();
    for entry in fs::read_dir(original)? {
        let name = entry?.file_name();
        fs::write(dir.path().join(&name), fs::read(original.join(&name))?)?;
    }
    let (mut model, mut kept) = (World::new(), Vec::new());
    for commit in 1..=LAST {
        make_commit(&mut model, commit)?;
        kept.extend((commit % 500 == FURNISHED || commit >= PAINTED).then(|| model.snapshot()));
    }
    let (all, bytes) = (Selection::all(), |name| fs::read(dir.path().join(name)));
    for path in ["closed.bworld", "killed.bworld"].map(|name| dir.path().join(name)) {
        let read = Snapshot::open(&path)?;
        for now in [read, quick().open(&path)?.snapshot()] {
            now.verify()?;
            assert!(now.tags().eq([("furnished", FURNISHED)]) && now.commit_number() == LAST);
            assert_eq!(now.history_policy(), Some(&policy()));
            for then in &kept {
                assert_holds(&*now.as_of(then.commit_number())?, then, &all)?;
            }
            let entries = now.history(&all)?.collect::<Result<Vec<_>>>()?;
            assert_eq!((entries.len() as u64, entries[0].note()), (LAST, Some("the last")));
            assert_eq!(entries[2].author(), Some(&*format!("painter {}", PAINTED % 7)));
        }
    }
    assert_holds(&*WorldOptions::new().open_on(pool_in(dir.path()))?, &model, &all)?;

    let (mut replica, mut patched) = (World::new(), World::new());
    replica.apply_update(&Update::from_bytes(bytes("whole.update")?)?)?;
    let mut tx = patched.begin()?;
    tx.apply(&Changes::from_bytes(&bytes("all.changes")?)?)?;
    assert_holds(&tx, &model, &all).and(assert_holds(&replica, &model, &all))?;

    let mut client = quick().open(dir.path().join("client.bworld"))?;
    assert_eq!(client.replica_version(), Version::from_bytes(&bytes("client.version")?)?);
    assert!(client.apply_update(&Update::from_bytes(bytes("client.update")?)?)?);
    assert!(client.layer_info("heat 0").is_err());
    assert_holds(&client, &model, &seen_by_a_client())
}

#[test]
fn what_the_release_wrote_opens_whole() -> Result<()> {
    let mut paths = Vec::from_iter(fs::read_dir(FIXTURES)?.map(|entry| entry.unwrap().path()));
    paths.sort();
    let all: Vec<_> = paths.iter().flat_map(|path| fs::read(path).unwrap()).collect();
    assert_eq!(crc32fast::hash(&all), 0x4891_9B4A, "a fixture has been changed");
    check(FIXTURES.as_ref())
}

#[test]
fn so_does_what_is_written_in_the_same_way_today() -> Result<()> {
    let (dir, _) = scratch();
    write(dir.path())?;
    check(dir.path())
}
