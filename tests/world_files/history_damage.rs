//! Damage to history is an error for the past that needs it, and for nothing else.

use std::fs;
use std::io::Cursor;

use bytegrid::world::{Keep, Selection};
use bytegrid::{Area, Cell, Error, Result, Snapshot, World};

use crate::history::{commits, scribble};
use crate::{assert_refused, cells, noise, noisy_cells, quick, scratch, write_noise};

const ALL: Area = Area { x: 0, y: 0, width: 128, height: 128 };
const TILE: Area = Area { x: 0, y: 0, width: 64, height: 64 };

/// Returns whether the read gave what was expected, or else met damage. Any other outcome is a failure.
#[track_caller]
fn is_sound<T: PartialEq>(read: Result<T>, expected: &T) -> bool {
    match read {
        Ok(found) => assert!(found == *expected, "a wrong answer"),
        Err(Error::Damaged { .. }) => return false,
        Err(error) => panic!("{error}"),
    }
    true
}

#[test]
fn a_flipped_bit_spoils_only_the_past_that_needs_it() -> Result<()> {
    let (dir, path) = scratch();
    let mut world = quick().manual_upkeep().create(&path)?;
    world.keep_history(Keep::all())?;
    let mut kept = Vec::new();
    for round in 0..4 {
        scribble(&mut world, ALL.width, 1500)?;
        kept.push((world.commit_number(), cells(&world, ALL)?));
        let mut tx = world.begin()?;
        tx.write(TILE, bytegrid::world::Layer::CELLS, &noisy_cells(round, TILE))?;
        tx.set_time(world_time(tx.commit_number()))?;
        tx.commit()?;
    }
    let (present, log) = (cells(&world, ALL)?, commits(&world, &Selection::all())?);
    let (bytes, size) = (world.to_bytes()?, world.history_size()? as usize);

    // History is the first thing after the two header pages.
    let (copy, mut harmed) = (dir.path().join("copy"), [0; 3]);
    for at in (8192..8192 + size * 9 / 10).step_by(size / 40) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        fs::write(&copy, flipped)?;
        let read = Snapshot::open(&copy)?;
        if cells(&read, ALL).is_err() {
            continue;
        }
        let past = |now: &Snapshot| -> Vec<_> {
            let read = |commit| cells(&*now.as_of(commit)?, ALL);
            kept.iter().map(|(commit, then)| is_sound(read(*commit), then)).collect()
        };
        let before = past(&read);
        let is_log_sound = is_sound(commits(&read, &Selection::all()), &log);
        harmed[0] += usize::from(before.contains(&false));
        harmed[1] += usize::from(before.contains(&false) && before.contains(&true));
        harmed[2] += usize::from(!is_log_sound);
        if before.contains(&false) || !is_log_sound {
            assert_refused(read.verify(), "the history of commit");
            assert_refused(read.to_bytes(), "the history of commit");
        }
        assert!(cells(&*World::load(&copy)?, ALL)? == present);

        let mut world = quick().manual_upkeep().open(&copy)?;
        let start = world.commit_number();
        scribble(&mut world, ALL.width, 50)?;
        world.checkpoint()?;
        world.compact()?;
        assert!(world.upkeep_error().is_none());
        let after = past(&world);
        assert!(before.iter().zip(after).all(|(&before, after)| after || !before));
        assert!(
            cells(&*world.as_of(start + 1)?, ALL)?
                .iter()
                .zip(&present)
                .filter(|(a, b)| a != b)
                .count()
                == 1
        );
        world.forget_before(start + 1)?;
        world.verify()?;
    }
    assert!(harmed.iter().all(|&count| count > 0), "{harmed:?}");
    Ok(())
}

/// Returns copies of a world's bytes that each have one bit of the history flipped, with the error for that.
fn with_flips(world: &World) -> Result<impl Iterator<Item = (Vec<u8>, Error)>> {
    let (bytes, size) = (world.to_bytes()?, world.history_size()? as usize);
    Ok((8192..8192 + size * 9 / 10).step_by(size / 40).filter_map(move |at| {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1;
        let error = Snapshot::from_source(Cursor::new(flipped.clone())).ok()?.verify().err()?;
        error.to_string().contains("forgetting all").then_some((flipped, error))
    }))
}

#[test]
fn forgetting_what_the_error_names_drops_the_damage() -> Result<()> {
    let ((_dir, path), mut world) = (scratch(), World::new());
    world.keep_history(Keep::all())?;
    scribble(&mut world, ALL.width, 3000)?;
    let mut count = 0;
    for (bytes, error) in with_flips(&world)? {
        let message = error.to_string();
        let named = message.split("all before commit ").nth(1).unwrap().split(' ').next().unwrap();
        fs::write(&path, bytes)?;
        let mut world = quick().manual_upkeep().open(&path)?;
        world.forget_before(named).and(world.verify())?;
        assert!(world.oldest_commit()? <= named.parse::<u64>().unwrap() + 1);
        count += 1;
    }
    assert!(count > 20);
    Ok(())
}

#[test]
fn past_damage_the_log_of_a_cell_gives_no_entry_with_changes_missing() -> Result<()> {
    let (mut world, cell) = (World::new(), Selection::area(Area::new((0, 0), (1, 1))));
    let mut tx = world.begin()?;
    let heat = tx.add_layer("heat", 0_u64)?;
    tx.commit()?;
    world.keep_history(Keep::all())?;
    for step in 1..300_u64 {
        let mut tx = world.begin()?;
        tx.set((0, 0), Cell::from_byte(step as u8))?;
        tx.set_value((0, 0), heat, step.wrapping_mul(0x9E37_79B9_7F4A_7C15)).and(tx.commit())?;
    }
    let mut refusals = 0;
    for (bytes, _) in with_flips(&world)? {
        let Ok(history) = Snapshot::from_source(Cursor::new(bytes))?.history(&cell) else {
            continue;
        };
        for entry in history.flatten().take(3) {
            let Ok(changes) = entry.changes().inspect_err(|_| refusals += 1) else { continue };
            assert_eq!((changes.cells().count(), changes.values(heat).count()), (1, 1));
        }
    }
    assert!(refusals > 0);
    Ok(())
}

/// A time that is after that of this commit of `scribble`, and not after that of the next.
fn world_time(commit: u64) -> std::time::SystemTime {
    std::time::UNIX_EPOCH
        + std::time::Duration::from_millis(20_000 * 86_400_000 + 15 * (commit + 1))
}

#[test]
fn an_old_value_that_cannot_be_read_is_lost_and_fails_nothing() -> Result<()> {
    let ((_dir, path), other) = (scratch(), Area { x: 64, ..TILE });
    let mut world = quick().create(&path)?;
    world.keep_history(Keep::all())?;
    write_noise(&mut world, 1, TILE)?;
    write_noise(&mut world, 2, other)?;
    let mut bytes = world.to_bytes()?;
    drop(world);
    let at = bytes.windows(32).position(|window| window == &noise(1, 4096)[..32]).unwrap();
    bytes[at] ^= 1;
    fs::write(&path, bytes)?;

    let mut world = quick().open(&path)?;
    let mut tx = world.begin()?;
    tx.fill(TILE, Cell::default())?;
    tx.commit()?;
    world.compact()?;
    world.verify()?;
    let backup = World::from_bytes(world.to_bytes()?)?;
    assert_refused(cells(&*backup.as_of(2)?, TILE), "the history of commit 3");
    assert!(cells(&*backup.as_of(2)?, other)? == noisy_cells(2, other));
    assert!(cells(&*backup.as_of(0)?, ALL)?.iter().all(|&cell| cell == Cell::default()));
    Ok(())
}
