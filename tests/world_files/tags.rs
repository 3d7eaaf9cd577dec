//! Tags cost only what changes after them, and their damage leaves the present alone.

use std::fs;
use std::path::Path;

use bytegrid::world::{Keep, Layer, Reader};
use bytegrid::{Area, Result, Snapshot, Terrain, World, script};

use crate::{
    assert_refused, assert_same, cells, len, noise, noisy_cells, quick, scratch, write_noise,
};

const TILE: Area = Area { x: 0, y: 0, width: 64, height: 64 };

fn find(path: &Path, bytes: &[u8]) -> Option<usize> {
    fs::read(path).unwrap().windows(bytes.len()).position(|window| window == bytes)
}

#[test]
fn a_hundred_tags_of_a_large_world_add_under_a_tenth() -> Result<()> {
    let ((dir, path), all) = (scratch(), Area::new((0, 0), (3072, 3072)));
    let mut world = quick().manual_upkeep().create(&path)?;
    write_noise(&mut world, 1, all)?;
    world.compact()?;
    let untagged = len(&path);
    for day in 0..100 {
        world.tag(&format!("day {day}"))?;
        write_noise(&mut world, 2 + day, Area::new((30 * day as i32, 70), (2, 2)))?;
    }
    world.save(dir.path().join("backup"))?;
    world.compact()?;
    world.close()?;
    for file in [path, dir.path().join("backup")] {
        assert!(len(&file) < untagged + untagged / 10, "{} of {untagged}", len(&file));
        let first = Snapshot::open(file)?.as_of("day 0")?;
        assert!(cells(&first, all)? == noisy_cells(1, all));
    }
    Ok(())
}

#[test]
fn what_tags_need_counts_as_live_until_they_are_deleted() -> Result<()> {
    let ((_dir, path), all) = (scratch(), Area::new((0, 0), (512, 512)));
    let mut world = quick().manual_upkeep().create(&path)?;
    for day in 0..8 {
        write_noise(&mut world, day, all)?;
        world.tag(&format!("day {day}"))?;
    }
    world.compact()?;
    let (full, start) = (len(&path), fs::read(&path)?[8192..12288].to_vec());
    // A close that took the tags for dead would compact, and then the file would have no more room in it.
    write_noise(&mut world, 9, TILE)?;
    world.close()?;
    assert!(len(&path) > full + 3 * 4096 && fs::read(&path)?[8192..12288] == start);

    let mut world = quick().manual_upkeep().open(&path)?;
    (0..7).try_for_each(|day| world.delete_tag(&format!("day {day}")))?;
    world.close()?;
    assert!(len(&path) < full / 4, "{} of {full}", len(&path));
    Ok(())
}

#[test]
fn a_deleted_tag_takes_its_secrets_with_it() -> Result<()> {
    let ((_dir, path), secret) = (scratch(), noise(7, 300));
    let mut world = quick().create(&path)?;
    for data in [&secret[..], b""] {
        let mut tx = world.begin()?;
        tx.set_data((0, 0), data)?;
        tx.commit_lazy()?;
        world.tag(if data.is_empty() { "after" } else { "before" })?;
    }
    world.compact()?;
    assert!(find(&path, &secret).is_some());
    world.delete_tag("before")?;
    world.compact()?;
    assert_eq!(find(&path, &secret), None);
    Ok(())
}

#[test]
fn damage_to_a_tag_is_named_and_leaves_the_present_alone() -> Result<()> {
    let (dir, path) = scratch();
    let mut world = World::new();
    for (seed, name) in [(1, "hurt"), (2, "spared"), (3, "last")] {
        write_noise(&mut world, seed, TILE)?;
        world.tag(name)?;
    }
    world.save(&path)?;
    let old_tile: Vec<_> = noisy_cells(1, TILE).iter().map(|cell| cell.to_byte()).collect();
    let (at, mut bytes) = (find(&path, &old_tile).unwrap(), fs::read(&path)?);
    bytes[at] ^= 1;
    fs::write(&path, bytes)?;

    let mut world = quick().open(&path)?;
    for _ in 0..2 {
        assert_refused(world.as_of("hurt")?.read(TILE, Layer::CELLS), "cannot be read");
        assert_refused(world.verify(), r#"in the tag "hurt""#);
        assert_refused(world.save(dir.path().join("backup")), r#"in the tag "hurt""#);
        assert!(cells(&world, TILE)? == noisy_cells(3, TILE));
        write_noise(&mut world, 4, Area { x: 64, ..TILE })?;
        world.compact()?;
    }
    world.delete_tag("hurt")?;
    world.verify()
}

#[test]
fn a_mirror_keeps_its_own_tags_when_it_is_rewritten_whole() -> Result<()> {
    let ((_dir, path), mut primary) = (scratch(), World::new());
    write_noise(&mut primary, 1, TILE)?;
    let mut mirror = quick().mirror(&path, &primary)?;
    mirror.tag("the mirror's")?;
    primary.tag("the primary's")?;
    write_noise(&mut primary, 2, TILE)?;
    mirror.set_transaction_budget(0);
    assert!(mirror.catch_up(&primary)?);
    assert_same(&mirror, &primary);
    assert!(mirror.tags().eq([("the mirror's", 1)]));
    assert_same(&*mirror.as_of(1)?, &*primary.as_of("1")?);
    Ok(())
}

#[test]
fn a_new_mirror_has_none_of_its_primarys_past() -> Result<()> {
    let ((_dir, path), mut primary, secret) = (scratch(), World::new(), noise(7, 40));
    primary.keep_history(Keep::all())?;
    for data in [&secret[..], b"public"] {
        let mut tx = primary.begin()?;
        tx.set_data((0, 0), data)?;
        let commit = tx.commit()?;
        primary.tag(&format!("day {commit}"))?;
    }
    let mirror = quick().mirror(&path, &primary)?;
    assert_same(&mirror, &primary);
    assert!(mirror.tags().len() == 0 && mirror.history_policy().is_none());
    assert_eq!(find(&path, &secret), None);
    Ok(())
}

#[test]
fn a_reader_finds_a_replaced_tag_at_its_new_commit() -> Result<()> {
    let (_dir, path) = scratch();
    let mut world = quick().create(&path)?;
    let reader = Reader::open(&path)?;
    for seed in 1..4 {
        let commit = write_noise(&mut world, seed, TILE)?;
        assert_eq!(world.replace_tag("slot")?, commit);
        write_noise(&mut world, 0, TILE)?;
        let now = reader.latest()?;
        assert_eq!(now.tags().len(), 1);
        assert!(cells(&*now.as_of("slot")?, TILE)? == noisy_cells(seed, TILE));
    }
    Ok(())
}

#[test]
fn a_file_of_format_1_can_be_tagged() -> Result<()> {
    let (_dir, path) = scratch();
    fs::write(&path, include_bytes!("../fixtures/1.1/behind-mirror.bworld"))?;
    let (before, mut world) = (World::load(&path)?, quick().open(&path)?);
    world.tag("old")?;
    write_noise(&mut world, 1, TILE)?;
    world.compact()?;
    assert_same(&*Snapshot::open(&path)?.as_of("old")?, &before);
    Ok(())
}

#[test]
fn names_and_limits_are_checked() -> Result<()> {
    let mut world = World::new();
    script::run_on_world(
        &mut world,
        &b"terrain 0,0 lava\ncommit\ntag \"Day One\"\nterrain 0,0 rock"[..],
        |_| Ok(()),
    )?;
    assert_eq!(world.as_of("Day One")?.get((0, 0))?.terrain(), Terrain::Lava);
    assert_refused(
        script::run_on_world(&mut world, &b"terrain 0,0 water\ntag late"[..], |_| Ok(())),
        "put `commit` before",
    );
    for (name, cause) in [
        ("", "empty"),
        ("12", "a commit's number"),
        ("2026-01-02t03:04:05Z", "a time"),
        ("Day One", "already names commit 1"),
        (&"n".repeat(256), "255"),
    ] {
        assert_refused(world.tag(name), cause);
    }
    assert_refused(world.as_of(0), "0 is not kept");
    assert_refused(world.as_of("day one"), "none named");
    assert_refused(world.delete_tag("day one"), "none named");
    (1..1024).try_for_each(|number| world.tag(&format!("2026-01-{number}")).map(drop))?;
    assert_refused(world.tag("more"), "at most 1024");
    assert_eq!(World::from_bytes(world.to_bytes()?)?.tags().len(), 1024);
    Ok(())
}
