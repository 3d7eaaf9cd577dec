//! Reverts that meet the edge of an area, or a history that has moved on since it was listed.

use std::time::{Duration, SystemTime};

use bytegrid::world::{History, Keep, Selection, Transaction};
use bytegrid::{Area, BlockId, Result, Shape, Terrain, World};

use crate::{lava_at, quick, scratch};

fn edit<T>(world: &mut World, edit: impl FnOnce(&mut Transaction<'_>) -> Result<T>) -> Result<T> {
    let mut tx = world.begin()?;
    let result = edit(&mut tx)?;
    tx.commit().map(|_| result)
}

/// Reverts the entries, and returns what was skipped.
fn revert(world: &mut World, entries: History) -> Result<Vec<String>> {
    Ok(edit(world, |tx| tx.revert(entries))?.iter().map(ToString::to_string).collect())
}

#[test]
fn a_block_that_crossed_the_edge_of_the_area_is_neither_doubled_nor_lost() -> Result<()> {
    for (from, to) in [((1, 1), (50, 50)), ((50, 50), (1, 1))] {
        let mut world = World::new();
        edit(&mut world, |tx| {
            tx.place_block(from, BlockId::new(1)?, &Shape::O)?;
            tx.set_block_data(from, "gold")
        })?;
        world.keep_history(Keep::all())?;
        edit(&mut world, |tx| tx.move_block(from, to))?;
        let in_area =
            |world: &World, side| world.history(&Selection::area(Area::new((0, 0), (side, side))));

        let entries = in_area(&world, 8)?;
        assert_eq!(revert(&mut world, entries)?.len(), 1);
        assert!(world.block_data(to)?.is_some() && world.block_at(from)?.is_none());
        let entries = in_area(&world, 64)?;
        assert!(revert(&mut world, entries)?.is_empty());
        assert!(world.block_data(from)?.is_some() && world.block_at(to)?.is_none());
    }
    Ok(())
}

#[test]
fn a_layer_that_has_been_left_out_since_is_not_overwritten() -> Result<()> {
    let mut world = World::new();
    let heat = edit(&mut world, |tx| tx.add_layer("heat", 20_u8))?;
    world.keep_history(Keep::all())?;
    edit(&mut world, |tx| tx.set_value((0, 0), heat, 90))?;
    let entries = world.history(&Selection::all())?;
    world.keep_history(Keep::all().except_layer("heat"))?;
    edit(&mut world, |tx| tx.set_value((0, 0), heat, 35))?;
    assert_eq!(revert(&mut world, entries)?, ["commit 2: layer \"heat\""]);
    assert_eq!(world.value((0, 0), heat)?, 35);

    // A past snapshot that lacks that layer still has entries that can be reverted.
    (0..2).try_for_each(|x| lava_at(&mut world, x)?.commit().map(drop))?;
    let entries = world.as_of(4)?.history(&Selection::all())?.since(3);
    assert!(revert(&mut world, entries)?.is_empty());
    assert_eq!(world.count(Area::ALL, Terrain::Lava)?, 1);
    Ok(())
}

#[test]
fn an_entry_of_lazy_commits_is_reverted_after_others_have_joined_it() -> Result<()> {
    let (_dir, path) = scratch();
    let mut world = quick().manual_upkeep().save_within(Duration::MAX).create(&path)?;
    world.keep_history(Keep::all())?;
    lava_at(&mut world, 0)?.commit_lazy()?;
    let entries = world.history(&Selection::all())?;
    lava_at(&mut world, 1)?.commit_lazy()?;
    assert!(revert(&mut world, entries)?.is_empty());
    let terrain = |x| world.get((x, 0)).map(|cell| cell.terrain());
    assert_eq!([terrain(0)?, terrain(1)?], [Terrain::Grass, Terrain::Lava]);
    Ok(())
}

#[test]
fn entries_that_have_expired_since_they_were_listed_still_stop_at_later_changes() -> Result<()> {
    let mut world = World::new();
    world.keep_history(Keep::for_time(Duration::from_secs(1)))?;
    let paint = |world: &mut World, width, terrain| {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(10 * world.commit_number());
        edit(world, |tx| tx.set_time(time).and(tx.fill(Area::new((0, 0), (width, 1)), terrain)))
    };
    paint(&mut world, 2, Terrain::Lava).and(paint(&mut world, 1, Terrain::Water))?;
    let entries = world.history(&Selection::all())?.until(1);
    paint(&mut world, 1, Terrain::Rock)?;
    assert_eq!(world.oldest_commit()?, 1);
    assert_eq!(revert(&mut world, entries)?, ["commit 1: the cell at (0, 0)"]);
    assert_eq!(world.count(Area::ALL, Terrain::Lava)?, 0);
    Ok(())
}
