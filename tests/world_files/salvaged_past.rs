//! `salvage` keeps all of the history and the tags that the damage has spared.

use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use bytegrid::world::{Changes, Keep, Layer, Selection, View};
use bytegrid::{Area, BlockId, Cell, Cut, Damage, Error, Result, Shape, Snapshot, World};

use crate::history::{commits, scribble};
use crate::layout::{self, Kind};
use crate::salvage::assert_only_named_losses;
use crate::{
    assert_refused, assert_same, cells, furnish, noise, noisy_cells, quick, scratch, write_noise,
};

const TILE: Area = Area { x: 0, y: 0, width: 64, height: 64 };
const NEIGHBOUR: Area = Area { x: 64, ..TILE };
const SECTOR: usize = 512;

/// Salvages a copy of the world in which the tile that `write_noise` made of this seed has rotted.
fn salvaged_without(world: &World, seed: u64) -> Result<(World, Vec<String>)> {
    salvaged(with_rot(world.to_bytes()?, seed))
}

fn with_rot(mut bytes: Vec<u8>, seed: u64) -> Vec<u8> {
    let at = bytes.windows(32).position(|window| window == &noise(seed, 4096)[..32]).unwrap();
    bytes[at] ^= 1;
    bytes
}

fn salvaged(bytes: Vec<u8>) -> Result<(World, Vec<String>)> {
    let (dir, path) = scratch();
    fs::write(&path, bytes)?;
    let lost = quick().salvage(&path, dir.path().join("rescued"))?.lost;
    Ok((World::load(dir.path().join("rescued"))?, lost.iter().map(Damage::to_string).collect()))
}

fn is_blank(view: &View, area: Area) -> Result<bool> {
    Ok(cells(view, area)?.iter().all(|&cell| cell == Cell::default()))
}

#[test]
fn a_lost_tile_costs_only_the_past_that_needs_it() -> Result<()> {
    let mut world = World::new();
    world.keep_history(Keep::all())?;
    for (seed, area) in [(1, TILE), (2, NEIGHBOUR), (3, TILE), (4, NEIGHBOUR)] {
        write_noise(&mut world, seed, area)?;
    }
    let (rescued, lost) = salvaged_without(&world, 3)?;
    assert!(lost.len() == 1 && is_blank(&rescued, TILE)?, "{lost:?}");
    assert_eq!(commits(&rescued, &Selection::all())?, [5, 4, 3, 2, 1]);
    assert_refused(cells(&*rescued.as_of(3)?, TILE), "the history of commit 5");
    assert!(cells(&*rescued.as_of(3)?, NEIGHBOUR)? == noisy_cells(2, NEIGHBOUR));
    assert_same(&*rescued.as_of(2)?, &*world.as_of(2)?);
    Ok(())
}

#[test]
fn save_slots_outlive_a_tile_that_they_share() -> Result<()> {
    let mut world = World::new();
    world.tag("empty")?;
    write_noise(&mut world, 1, TILE)?;
    for slot in 2..5 {
        write_noise(&mut world, slot, NEIGHBOUR).and(world.tag(&format!("slot {slot}")))?;
    }
    write_noise(&mut world, 5, NEIGHBOUR)?;

    let (rescued, lost) = salvaged_without(&world, 1)?;
    assert!(rescued.tags().eq([("empty", 0), ("slot 2", 7), ("slot 3", 8), ("slot 4", 9)]));
    for slot in 2..5 {
        let (name, words) = (format!("slot {slot}"), format!("in the tag \"slot {slot}\""));
        let then = rescued.as_of(&*name)?;
        assert!(is_blank(&then, TILE)? && cells(&then, NEIGHBOUR)? == noisy_cells(slot, NEIGHBOUR));
        assert!(lost.iter().any(|lost| lost.contains(&words)), "{lost:?}");
    }
    assert!(is_blank(&rescued, TILE)? && cells(&rescued, NEIGHBOUR)? == noisy_cells(5, NEIGHBOUR));
    Ok(())
}

#[test]
fn mending_a_tag_leaves_the_history_as_it_was() -> Result<()> {
    let mut world = World::new();
    world.keep_history(Keep::for_time(Duration::from_secs(1)).except_layer("heat"))?;
    let mut tx = world.begin()?;
    let heat = tx.add_layer("heat", 0_u8)?;
    tx.write(TILE, Layer::CELLS, &noisy_cells(1, TILE))?;
    tx.set_time(UNIX_EPOCH).and(tx.commit()).and(world.tag("slot"))?;
    for value in 1..4 {
        let mut tx = world.begin()?;
        if value == 1 {
            tx.rename_layer("heat", "warmth")?;
        }
        tx.set_value((0, 0), heat, value)?;
        tx.set_time(UNIX_EPOCH).and(tx.commit())?;
    }
    let (rescued, _) = salvaged_without(&world, 1)?;
    assert_eq!(commits(&rescued, &Selection::all())?[1..], [4, 3, 2, 1]);
    assert_eq!(rescued.as_of(3)?.value((0, 0), heat)?, 2);
    Ok(())
}

#[test]
fn a_node_that_is_put_right_costs_no_history_and_no_tag() -> Result<()> {
    let mut world = World::new();
    write_noise(&mut world, 1, Area::new((0, 0), (256, 256)))?;
    let sound = world.to_bytes()?;
    let node = layout::parts(&sound).into_iter().find(|part| part.kind == Kind::Node).unwrap();
    world.keep_history(Keep::all()).and(world.tag("slot"))?;
    write_noise(&mut world, 2, Area { x: 4096, ..TILE })?;
    // The tag is written first, and so just as the present was.
    let mut bytes = world.to_bytes()?;
    assert!(node.twin.is_none() && bytes[node.bytes.clone()] == sound[node.bytes.clone()]);
    bytes[node.bytes.start + 5] ^= 1;

    let (rescued, lost) = salvaged(bytes)?;
    assert!(lost.is_empty() && rescued.tags().eq([("slot", 1)]), "{lost:?}");
    assert_same(&rescued, &world);
    assert_same(&*rescued.as_of(1)?, &*world.as_of(1)?);
    Ok(())
}

#[test]
fn rot_in_an_old_value_that_only_the_log_refers_to_is_reported() -> Result<()> {
    let (_dir, path) = scratch();
    let mut world = quick().manual_upkeep().create(&path)?;
    world.keep_history(Keep::all())?;
    let mut tx = world.begin()?;
    tx.set_data((0, 0), noise(1, 4096)).and(tx.commit()).and(world.close())?;
    let mut world = quick().manual_upkeep().open(&path)?;
    let mut tx = world.begin()?;
    tx.set_data((0, 0), "new").and(tx.commit())?;

    let (rescued, lost) = salvaged(with_rot(fs::read(&path)?, 1))?;
    assert!(lost.len() == 1 && lost[0].contains("a part of the history"), "{lost:?}");
    assert_refused(rescued.as_of(1)?.data((0, 0)), "the history of commit 2");
    Ok(())
}

/// Returns a world with history and two tags, and some of its commits.
fn with_a_past() -> Result<(World, Vec<Snapshot>)> {
    let (mut world, mut kept) = (World::new(), Vec::new());
    world.keep_history(Keep::all())?;
    scribble(&mut world, 4, 300)?;
    for round in 0..3 {
        furnish(&mut world, round)?;
        kept.push(world.snapshot());
        // These cross the edges of tiles, so that losing one tile takes bricks from its neighbour.
        let (mut tx, y) = (world.begin()?, 190 + 64 * i32::from(round));
        for x in [-2, 62, 126] {
            tx.place_block((x, y), BlockId::new(99)?, &Shape::parse("####/#..#/#.##/#..#")?)?;
        }
        tx.set_metadata("notes", noise(round.into(), 700)).and(tx.commit())?;
        if round < 2 {
            world.tag(&format!("round {round}"))?;
        }
    }
    Ok((world, kept))
}

#[test]
fn whichever_sector_is_zeroed_the_past_is_right_or_an_error_and_each_tag_stays() -> Result<()> {
    let ((dir, path), (mut world, kept)) = (scratch(), with_a_past()?);
    let mut tx = world.begin()?;
    tx.clear(Area::new((-100, 0), (300, 300)), Cut::LeaveOut).and(tx.commit())?;
    let (sound, mut counts) = (world.to_bytes()?, [0; 3]);
    for start in (0..sound.len()).step_by(SECTOR) {
        let (mut bytes, rescued) = (sound.clone(), dir.path().join(start.to_string()));
        bytes[start..sound.len().min(start + SECTOR)].fill(0);
        fs::write(&path, &bytes)?;
        let lost = quick().salvage(&path, &rescued)?.lost;
        let rescued = Snapshot::open(&rescued)?;
        rescued.verify()?;
        assert_only_named_losses(&world, &rescued, &lost)?;

        for (name, _) in world.tags() {
            let changes = Changes::between(&*world.as_of(name)?, &*rescued.as_of(name)?)?;
            let words = format!("in the tag {name:?}");
            assert!(changes.is_empty() || lost.iter().any(|it| it.to_string().contains(&words)));
            assert!(changes.cell_entries().all(|(_, _, new)| new == Cell::default()));
            assert!(changes.blocks().all(|(_, old, _)| old.is_some()));
            counts[0] += usize::from(!changes.is_empty());
        }
        for then in &kept {
            let past = rescued.as_of(then.commit_number());
            match past.and_then(|past| Changes::between(then, &past)) {
                Ok(changes) => {
                    assert!(changes.is_empty(), "sector at {start}: {changes:?}");
                    counts[1] += usize::from(!lost.is_empty());
                }
                Err(Error::Damaged { .. }) if !lost.is_empty() => counts[2] += 1,
                Err(error) => panic!("sector at {start}: {error}"),
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 5), "{counts:?}");
    Ok(())
}
