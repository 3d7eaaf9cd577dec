//! Upkeep with no thread.

use std::time::Duration;

use bytegrid::backend::Source;
use bytegrid::testing::Upkeep;
use bytegrid::world::{Keep, Layer};
use bytegrid::{Area, Cell, Cut, Result, Terrain, World, WorldOptions};

use crate::layout::{self, Kind};
use crate::storage::Storage;
use crate::{assert_refused, assert_same, cells, lava_at, noisy_cells, write_noise};

#[test]
fn each_step_has_at_most_one_sync_and_a_bounded_write() -> Result<()> {
    let (storage, area) = (Storage::default(), Area::new((0, 0), (2048, 1024)));
    let mut world =
        WorldOptions::new().manual_upkeep().unsaved(3 << 19).open_on(storage.clone())?;
    let mut steps = 0;
    for seed in 0..8 {
        write_noise(&mut world, seed, area)?;
        let mut has_more = true;
        while has_more {
            let syncs = storage.state().syncs;
            let written = storage.state().bytes_written;
            has_more = world.upkeep(Duration::ZERO)?;
            assert!(storage.state().syncs <= syncs + 1);
            assert!(storage.state().bytes_written <= written + (300 << 10));
            steps += 1;
        }
    }
    assert!(steps > 8 * 60 && storage.state().promotions > 1);
    assert_same(&*storage.after_a_kill()?, &world);
    Ok(())
}

/// Such tiles fill a batch so slowly that a checkpoint must count the work, and not only the writes.
#[test]
fn a_checkpoint_of_compressible_tiles_does_not_hold_up_a_sync() -> Result<()> {
    let (storage, area) = (Storage::default(), Area::new((0, 0), (2048, 1024)));
    let options = WorldOptions::new().manual_upkeep().sync_within(Duration::ZERO);
    let mut world = options.open_on(storage.clone())?;
    let mut tx = world.begin()?;
    let stripes = Vec::from_iter((0..area.cell_count()).map(|i| Cell::from_byte(i as u8 & 1)));
    tx.write(area, Layer::CELLS, &stripes).and(tx.commit())?;
    let upkeep = Upkeep::of(&world);
    upkeep.start_checkpoint();
    for x in 1..10 {
        lava_at(&mut world, -x)?.commit_deferred()?;
        let syncs = storage.state().syncs;
        assert!(upkeep.step()? && upkeep.step()? && upkeep.step()?, "the checkpoint goes on");
        assert!(storage.state().syncs > syncs);
    }
    Ok(())
}

#[test]
fn commits_do_what_is_overdue_if_upkeep_is_never_called() -> Result<()> {
    let (storage, area) = (Storage::default(), Area::new((0, 0), (128, 128)));
    storage.state().capacity = Some(u64::MAX);
    let options = WorldOptions::new().manual_upkeep().log(100 << 10).dead(200 << 10);
    let options = options.save_within(Duration::ZERO).sync_within(Duration::ZERO);
    let mut world = options.open_on(storage.clone())?;
    for seed in 0..300 {
        write_noise(&mut world, seed, area)?;
        assert!(storage.live_file().len()? < 1 << 20);
    }
    storage.state().sync_time = Duration::from_nanos(1);
    let lazy = lava_at(&mut world, -1)?.commit_lazy()?;
    world.begin()?.rollback();
    assert_eq!(storage.after_a_power_cut()?.commit_number(), lazy);
    Ok(())
}

#[test]
fn an_idle_world_has_nothing_to_do() -> Result<()> {
    let storage = Storage::default();
    let options = WorldOptions::new().manual_upkeep().sync_within(Duration::ZERO);
    let mut world = options.open_on(storage.clone())?;
    lava_at(&mut world, 0)?.commit_deferred()?;
    assert!(!world.upkeep(Duration::MAX)?);
    let syncs = storage.state().syncs;
    assert!(!world.upkeep(Duration::ZERO)? && storage.state().syncs == syncs);
    Ok(())
}

/// Each commit changes every tile, so writing tiles could never catch up with them.
#[test]
fn a_compaction_beside_scattered_commits_leaves_none_of_them_much_work() -> Result<()> {
    let (storage, area) = (Storage::default(), Area::new((0, 0), (2048, 1024)));
    storage.state().capacity = Some(u64::MAX);
    let mut world = WorldOptions::new().manual_upkeep().open_on(storage.clone())?;
    let mut expected = noisy_cells(1, area);
    write_noise(&mut world, 1, area).and(world.compact())?;
    let (upkeep, promotions) = (Upkeep::of(&world), storage.state().promotions);
    upkeep.start_compaction();
    for round in (0..).take_while(|_| storage.state().promotions == promotions) {
        let written = storage.state().bytes_written;
        let mut tx = world.begin()?;
        for tile in Area::new((0, 0), (32, 16)).positions() {
            let (x, y) = (64 * tile.x + round % 64, 64 * tile.y + round / 64);
            expected[(y * 2048 + x) as usize] = Cell::from_byte(round as u8);
            tx.set((x, y), Cell::from_byte(round as u8))?;
        }
        if round % 3 == 2 { tx.commit_lazy() } else { tx.commit_deferred() }?;
        assert!(storage.state().bytes_written < written + (1 << 20), "round {round}");
        (0..4).try_for_each(|_| upkeep.step().map(drop))?;
    }

    // The records were copied to the new file, where rot in one must not pass for the end of the log.
    let mut bytes = vec![0; storage.live_file().len()? as usize];
    storage.live_file().read_at(0, &mut bytes)?;
    let first = layout::parts(&bytes).into_iter().find(|part| part.kind == Kind::RecordBody);
    bytes[first.unwrap().bytes.start] ^= 1;
    assert_refused(World::from_bytes(bytes), "it was once durable");

    world.sync()?;
    assert!(
        cells(&world, area)? == expected && cells(&*storage.after_a_kill()?, area)? == expected
    );
    Ok(())
}

/// History keeps what a wide fill overwrote by reference, which here is to the file that is being replaced.
#[test]
fn history_lets_go_of_the_file_that_a_compaction_has_replaced() -> Result<()> {
    let (storage, area) = (Storage::default(), Area::new((0, 0), (2048, 1024)));
    let mut world = WorldOptions::new().manual_upkeep().open_on(storage.clone())?;
    write_noise(&mut world, 1, area).and(world.compact())?;
    world.keep_history(Keep::all())?;
    let (upkeep, before) = (Upkeep::of(&world), world.commit_number());
    let promotions = storage.state().promotions;
    upkeep.start_compaction();
    (0..4).try_for_each(|_| upkeep.step().map(drop))?;
    let mut tx = world.begin()?;
    tx.clear(Area::new((0, 0), (64, 64)), Cut::Refuse)?;
    for tile in Area::new((1, 0), (31, 16)).positions() {
        tx.set_terrain((64 * tile.x, 64 * tile.y), Terrain::Lava)?;
    }
    tx.commit()?;
    upkeep.finish()?;
    drop(world.begin()?);
    upkeep.finish()?;

    assert_eq!(storage.state().promotions, promotions + 1);
    let live = storage.live_file().len().unwrap();
    assert_eq!(storage.state().used, live);
    assert!(cells(&*world.as_of(before)?, area)? == noisy_cells(1, area));
    Ok(())
}
