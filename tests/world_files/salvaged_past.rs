//! `salvage` keeps all of the history and the tags that the damage has spared.

use std::fs;

use bytegrid::world::{Changes, Keep, Selection, View};
use bytegrid::{Area, BlockId, Cell, Cut, Damage, Error, Result, Shape, Snapshot, World};

use crate::history::{commits, scribble};
use crate::salvage::assert_only_named_losses;
use crate::{
    assert_refused, assert_same, cells, furnish, noise, noisy_cells, quick, scratch, write_noise,
};

const TILE: Area = Area { x: 0, y: 0, width: 64, height: 64 };
const NEIGHBOUR: Area = Area { x: 64, ..TILE };
const SECTOR: usize = 512;

/// Salvages a copy of the world in which the tile that `write_noise` made of this seed has rotted.
fn salvaged_without(world: &World, seed: u64) -> Result<(World, Vec<String>)> {
    let ((dir, path), mut bytes) = (scratch(), world.to_bytes()?);
    let at = bytes.windows(32).position(|window| window == &noise(seed, 4096)[..32]).unwrap();
    bytes[at] ^= 1;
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
    assert!(rescued.tags().eq([("empty", 0), ("slot 2", 6), ("slot 3", 7), ("slot 4", 8)]));
    for slot in 2..5 {
        let (name, words) = (format!("slot {slot}"), format!("in the tag \"slot {slot}\""));
        let then = rescued.as_of(&*name)?;
        assert!(is_blank(&then, TILE)? && cells(&then, NEIGHBOUR)? == noisy_cells(slot, NEIGHBOUR));
        assert!(lost.iter().any(|lost| lost.contains(&words)), "{lost:?}");
    }
    assert!(is_blank(&rescued, TILE)? && cells(&rescued, NEIGHBOUR)? == noisy_cells(5, NEIGHBOUR));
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
