//! Rot is found and named, harms nothing else, and can be repaired.

use std::fs;
use std::path::Path;

use bytegrid::world::{Reader, Snapshot};
use bytegrid::{Area, Cut, Damage, Error, Result, Terrain, World};

use crate::layout::{self, Kind, Part};
use crate::{
    assert_refused, assert_same, cells, furnish, lava_at, noisy_cells, quick, scratch, write_noise,
};

/// Each is two tiles, under a node of their own.
const HURT: Area = Area { x: 1024, y: 0, width: 128, height: 64 };
const SPARED: Area = Area { x: 2048, y: 0, width: 128, height: 64 };

fn flip(path: &Path, at: usize) {
    use std::io::{Read, Seek, SeekFrom, Write};

    let (mut file, mut byte) =
        (fs::File::options().read(true).write(true).open(path).unwrap(), [0]);
    file.seek(SeekFrom::Start(at as u64)).and_then(|_| file.read_exact(&mut byte)).unwrap();
    file.seek(SeekFrom::Start(at as u64))
        .and_then(|_| file.write_all(&[byte[0] ^ 1 << (at % 8)]))
        .unwrap();
}

#[track_caller]
fn damaged_area<T: std::fmt::Debug>(result: Result<T>) -> Area {
    match result {
        Err(Error::Damaged { damage, .. }) => match damage[..] {
            [Damage::Area { area, .. }] => area,
            _ => panic!("{damage:?} is not one area"),
        },
        other => panic!("{other:?} is not damage"),
    }
}

/// Saves a world in which the first leaf or node has rotted, and returns the area that `verify` names.
fn rotten(path: &Path, kind: Kind) -> Result<Area> {
    let mut world = World::new();
    write_noise(&mut world, 1, HURT).and(write_noise(&mut world, 2, SPARED))?;
    quick().save(path, &world)?;
    let parts = layout::parts(&fs::read(path)?);
    // One flipped bit in a node could be put right.
    let start = parts.iter().find(|part| part.kind == kind).unwrap().bytes.start;
    [3, 4].into_iter().for_each(|at| flip(path, start + at));
    let area = damaged_area(Snapshot::open(path)?.verify());
    assert!(area.contains(HURT.top_left()) && !area.contains(SPARED.top_left()));
    assert_eq!(area.width, if kind == Kind::Leaf { 64 } else { 256 });
    Ok(area)
}

#[test]
fn a_flipped_bit_in_any_live_byte_is_located() -> Result<()> {
    let (_dir, path) = scratch();
    let mut world = World::new();
    furnish(&mut world, 0)?;
    quick().save(&path, &world)?;
    let options = quick().cache(1 << 16);
    for Part { kind, bytes, twin, .. } in layout::parts(&fs::read(&path)?) {
        // Most of a header page is zeroes.
        let twin_bytes = twin.into_iter().flat_map(|twin| twin..twin + bytes.len());
        for at in bytes
            .clone()
            .chain(twin_bytes)
            .filter(|at| kind != Kind::Header || at % 4096 < 96 || at % 61 == 0)
        {
            flip(&path, at);
            let verified = options.reader(&path).and_then(|reader| reader.latest()?.verify());
            match kind {
                Kind::Header => assert_refused(verified, &format!("header page {}", at / 4096)),
                _ if twin.is_some() => assert_refused(verified, "its twin is sound"),
                _ => assert!(!damaged_area(verified).is_empty()),
            }
            if at == bytes.start && (twin.is_some() || kind == Kind::Header) {
                assert_same(&*options.load(&path)?, &world);
            }
            flip(&path, at);
        }
    }
    Snapshot::open(&path)?.verify()
}

#[test]
fn the_rest_stays_readable_and_compaction_keeps_the_damage_in_sight() -> Result<()> {
    for kind in [Kind::Leaf, Kind::Node] {
        let (dir, path) = scratch();
        let area = rotten(&path, kind)?;
        let mut world = quick().open(&path)?;
        for _ in 0..2 {
            assert_eq!(damaged_area(world.get(HURT.top_left())), area);
            assert_eq!(
                damaged_area(world.begin()?.set_terrain(HURT.top_left(), Terrain::Lava)),
                area
            );
            assert_eq!(damaged_area(world.save(dir.path().join("backup"))), area);
            assert_eq!(damaged_area(World::load(&path)), area);
            assert!(cells(&world, SPARED)? == noisy_cells(2, SPARED));
            write_noise(&mut world, 3, Area::new((0, 0), (9, 9)))?;
            match kind {
                Kind::Leaf => world.compact()?,
                _ => assert_eq!(damaged_area(world.compact()), area),
            }
        }
        assert_eq!(fs::read_dir(dir.path())?.count(), 1);
    }
    Ok(())
}

#[test]
fn overwriting_or_clearing_repairs_damage_in_the_log_and_in_the_tiles() -> Result<()> {
    for (kind, way) in
        [Kind::Leaf, Kind::Node].into_iter().flat_map(|kind| (0..3).map(move |way| (kind, way)))
    {
        let (_dir, path) = scratch();
        let area = rotten(&path, kind)?;
        let (mut world, reader) = (quick().open(&path)?, Reader::open(&path)?);
        if way == 0 {
            write_noise(&mut world, 3, area)?;
        } else {
            let mut tx = world.begin()?;
            tx.clear(area, Cut::LeaveOut)?;
            if way == 2 {
                tx.set_terrain(HURT.top_left(), Terrain::Lava)?;
            }
            tx.commit()?;
        }
        for _ in 0..2 {
            reader.latest()?.verify()?;
            assert_same(&*reader.latest()?, &world);
            world.checkpoint()?;
        }
        assert!(cells(&world, SPARED)? == noisy_cells(2, SPARED));
    }
    Ok(())
}

#[test]
fn a_file_opens_though_its_log_edits_what_has_since_rotted() -> Result<()> {
    for kind in [Kind::Leaf, Kind::Node] {
        let (dir, path) = scratch();
        let (mut world, copy) = (quick().manual_upkeep().create(&path)?, dir.path().join("copy"));
        write_noise(&mut world, 1, HURT).and(write_noise(&mut world, 2, SPARED))?;
        world.checkpoint()?;
        write_noise(&mut world, 3, Area::new(HURT.top_left(), (9, 2)))?;
        fs::copy(&path, &copy)?;
        let parts = layout::parts(&fs::read(&copy)?);
        let start = parts.iter().find(|part| part.kind == kind).unwrap().bytes.start;
        [0, 1].into_iter().for_each(|at| flip(&copy, start + at));

        let adopted = quick().open(&copy)?;
        assert_eq!(adopted.commit_number(), 3);
        assert!(damaged_area(adopted.get(HURT.top_left())).contains(HURT.top_left()));
        assert!(cells(&adopted, SPARED)? == noisy_cells(2, SPARED));
    }
    Ok(())
}

#[test]
fn rot_in_any_record_or_link_that_was_synced_is_damage() -> Result<()> {
    let (dir, path) = scratch();
    let (mut world, copy) =
        (quick().manual_upkeep().stretch_pages(3).create(&path)?, dir.path().join("copy"));
    (0..6).try_for_each(|round| furnish(&mut world, round).map(drop))?;
    fs::copy(&path, &copy)?;
    let mut records = layout::parts(&fs::read(&copy)?);
    records.retain(|part| matches!(part.kind, Kind::RecordHead | Kind::RecordBody));
    assert!(records.len() > 2 * 6, "the log has links");
    for Part { bytes, .. } in &records {
        flip(&copy, bytes.start + 9);
        assert_refused(Snapshot::open(&copy), "fails its checksum, but it was once durable");
        flip(&copy, bytes.start + 9);
    }
    Ok(())
}

#[test]
fn a_receipt_tells_a_record_that_is_gone_from_rot_in_the_filler() -> Result<()> {
    let (_dir, path) = scratch();
    let mut world = quick().manual_upkeep().create(&path)?;
    lava_at(&mut world, 1)?.commit_deferred()?;
    lava_at(&mut world, 2)?.commit()?;
    let sound = fs::read(&path)?;
    let [.., body, head] = &layout::parts(&sound)[..] else { unreachable!() };

    let mut bytes = sound.clone();
    bytes[body.bytes.end + 16] ^= 1;
    assert_eq!(World::from_bytes(&bytes)?.commit_number(), 2);
    bytes[head.bytes.start..body.bytes.end + 48].fill(0xFF);
    assert_refused(World::from_bytes(&bytes), "after commit 1 fails its checksum");
    Ok(())
}
