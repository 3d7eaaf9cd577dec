//! A second version of a game brings a second version of its catalog.

use bytegrid::world::Changes;
use bytegrid::{Area, BlockId, Catalog, Grid, Kind, Shape, World};

use crate::{edit, id, recorded, refusal};

fn catalog(kinds: &[(&str, u32)]) -> Catalog {
    let mut catalog = Catalog::new();
    for &(name, hits) in kinds {
        catalog.declare(Kind::new(name, Shape::O), hits).unwrap();
    }
    catalog
}

/// A stove that has taken two of its three hits, and a bed.
fn save() -> Grid {
    let mut grid = Grid::new((8, 2)).unwrap();
    grid.set_catalog(catalog(&[("stove", 3), ("bed", 1), ("unused", 1)])).unwrap();
    grid.place_kind((0, 0), id(3)).unwrap();
    grid.place_kind((2, 0), id(4)).unwrap();
    grid
}

/// Migrates a grid and a world, which must agree, and gives the name and hits left of both blocks.
fn migrated(
    mut grid: Grid,
    new: Catalog,
    renames: &[(&str, &str)],
) -> Result<[(String, u32); 2], String> {
    let (before, mut world) = (grid.clone(), World::from_grid(&grid).unwrap());
    edit(&mut world, |tx| tx.set_block_data((0, 0), "soup"));
    if let Err(error) = grid.migrate_catalog(new.clone(), renames) {
        assert_eq!(grid, before);
        assert_eq!(refusal(&mut world, |tx| tx.migrate_catalog(new, renames)), error.to_string());
        return Err(error.to_string());
    }
    edit(&mut world, |tx| tx.migrate_catalog(new.clone(), renames));
    assert_eq!((grid.catalog(), &world.to_grid().unwrap()), (&new, &grid));
    assert_eq!(*world.block_data((1, 1)).unwrap().unwrap(), *b"soup");
    let describe = |id: BlockId| (new.get(id).unwrap().name.clone(), new.hits_left(id).unwrap());
    Ok([0, 2].map(|x| describe(grid.block_at((x, 0)).unwrap().unwrap().id)))
}

#[test]
fn a_stove_stays_a_stove_and_keeps_its_damage() {
    let found = migrated(save(), catalog(&[("statue", 3), ("bed", 2), ("stove", 5)]), &[]);
    assert_eq!(found.unwrap(), [("stove".into(), 3), ("bed".into(), 2)]);
}

#[test]
fn a_kind_that_has_grown_weaker_does_not_break_its_blocks() {
    let found = migrated(save(), catalog(&[("stove", 1), ("bed", 1)]), &[]);
    assert_eq!(found.unwrap(), [("stove".into(), 1), ("bed".into(), 1)]);
}

#[test]
fn kinds_can_be_renamed_and_even_swapped() {
    let found = migrated(
        save(),
        catalog(&[("stove", 3), ("bed", 3)]),
        &[("stove", "bed"), ("bed", "stove")],
    );
    assert_eq!(found.unwrap(), [("bed".into(), 1), ("stove".into(), 3)]);
}

#[test]
fn a_block_is_never_left_to_guesswork() {
    let missing = migrated(save(), catalog(&[("bed", 1)]), &[]).unwrap_err();
    assert!(missing.contains("no kind named \"stove\""), "{missing}");
    let twice =
        migrated(save(), catalog(&[("bed", 1), ("stove", 1), ("stove", 3)]), &[]).unwrap_err();
    assert!(twice.contains("several of its kinds are named \"stove\""), "{twice}");

    let mut grid = save();
    grid.place_block((4, 0), id(6), &Shape::O).unwrap();
    let taken =
        migrated(grid, catalog(&[("bed", 1), ("stove", 3), ("statue", 2)]), &[]).unwrap_err();
    assert!(taken.contains("would become \"statue\""), "{taken}");
}

fn kind_at(world: &World, x: i32) -> Option<&str> {
    Some(&world.catalog().get(world.block_at((x, 0)).unwrap()?.id).unwrap().name)
}

#[test]
fn undoing_and_restoring_find_a_kind_by_its_name_after_a_migration() {
    let mut world = World::from_grid(&save()).unwrap();
    let (morning, all) = (world.snapshot(), world.bounds().unwrap());
    let removed = recorded(&mut world, |tx| tx.remove_block((2, 0)));
    let removed = Changes::from_bytes(&removed.to_bytes()).unwrap();
    // The bomb takes the bed's id.
    let second = catalog(&[("stove", 3), ("bomb", 1), ("bed", 1)]);
    edit(&mut world, |tx| tx.migrate_catalog(second, &[]));

    edit(&mut world, |tx| tx.apply(&removed.inverted()));
    assert_eq!(kind_at(&world, 2), Some("bed"));
    edit(&mut world, |tx| tx.apply(&removed));
    assert_eq!(kind_at(&world, 2), None);
    edit(&mut world, |tx| tx.restore(all, &morning));
    assert_eq!(kind_at(&world, 2), Some("bed"));

    edit(&mut world, |tx| {
        tx.apply(&removed)?;
        tx.migrate_catalog(catalog(&[("stove", 3), ("bomb", 1)]), &[])
    });
    assert!(refusal(&mut world, |tx| tx.apply(&removed.inverted())).contains("the kind \"bed\""));
}

#[test]
fn a_kind_that_gains_a_stage_comes_back_undamaged() {
    let mut world = World::new();
    edit(&mut world, |tx| tx.set_catalog(catalog(&[("wood", 1), ("stone", 2)])));
    let placed = recorded(&mut world, |tx| tx.place_kind((0, 0), id(2)));
    // Id 2 is still a stone with two hits left, but now that is a damaged one.
    edit(&mut world, |tx| tx.migrate_catalog(catalog(&[("stone", 3)]), &[]));
    edit(&mut world, |tx| tx.apply(&placed.inverted()).and(tx.apply(&placed)));
    assert_eq!(world.block_at((0, 0)).unwrap().unwrap().id, id(1));
}

#[test]
fn restoring_replaces_a_block_of_another_kind_that_has_the_same_bytes() {
    let mut world = World::from_grid(&save()).unwrap();
    let (morning, all) = (world.snapshot(), world.bounds().unwrap());
    edit(&mut world, |tx| tx.set_catalog(catalog(&[("stove", 3), ("bomb", 1), ("bed", 1)])));
    assert_eq!(kind_at(&world, 2), Some("bomb"));
    edit(&mut world, |tx| tx.restore(all, &morning));
    assert_eq!(kind_at(&world, 2), Some("bed"));
}

#[test]
fn a_rename_to_a_missing_kind_names_both() {
    let message = migrated(save(), catalog(&[("oven", 3), ("bed", 1)]), &[("stove", "ovn")]);
    assert!(message.unwrap_err().contains(r#""stove" is renamed to "ovn""#));
}

#[test]
fn all_is_redrawn_when_an_id_gains_or_loses_a_kind() {
    let mut world = World::new();
    edit(&mut world, |tx| tx.place_block((0, 0), id(1), &Shape::O));
    let gained = recorded(&mut world, |tx| tx.set_catalog(catalog(&[("bed", 1)])));
    assert_eq!([gained.areas(), gained.inverted().areas()], [[Area::ALL]; 2]);
}

#[test]
fn a_block_takes_a_new_shape_with_its_data_unless_another_is_in_the_way() {
    let mut world = World::from_grid(&save()).unwrap();
    let long = Shape::rect((5, 1)).unwrap();
    edit(&mut world, |tx| tx.set_block_data((2, 0), "owner"));
    assert!(refusal(&mut world, |tx| tx.reshape_block((0, 0), &long)).contains("(2, 0)"));
    edit(&mut world, |tx| tx.reshape_block((3, 1), &long));
    assert_eq!((kind_at(&world, 6), world.block_at((3, 1)).unwrap()), (Some("bed"), None));
    assert_eq!(*world.block_data((6, 0)).unwrap().unwrap(), *b"owner");
}
