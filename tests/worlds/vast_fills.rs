//! Edits whose areas are far larger than memory.

use bytegrid::{Area, Cut, Error, Terrain, World};

use crate::{edit, recorded, refusal};

#[test]
fn a_fill_of_the_whole_world_is_refused_whether_or_not_it_cuts_tiles() {
    let mut world = World::new();
    let heat = edit(&mut world, |tx| tx.add_layer("heat", 20.0_f32));
    for area in [Area::ALL, Area { x: Area::ALL.x + 1, width: (1 << 31) - 2, ..Area::ALL }] {
        assert!(refusal(&mut world, |tx| tx.fill(area, Terrain::Water)).contains("budget"));
        assert!(refusal(&mut world, |tx| tx.fill_value(area, heat, 0.0)).contains("budget"));
        assert!(refusal(&mut world, |tx| tx.set_border(area, true)).contains("budget"));
    }
    assert!(matches!(world.copy(Area::ALL, Cut::Refuse), Err(Error::TooLarge { .. })));
}

#[test]
fn blanking_the_whole_world_costs_only_its_data() {
    let mut world = World::new();
    edit(&mut world, |tx| tx.fill(Area::new((-100, -100), (999, 999)), Terrain::Lava));
    let count = edit(&mut world, |tx| tx.replace(Area::ALL, Terrain::Lava, Terrain::Rock));
    assert_eq!(count, 999 * 999);
    edit(&mut world, |tx| tx.clear(Area::ALL, Cut::Refuse));
    assert_eq!(
        (world.count(Area::ALL, Terrain::Grass).unwrap(), world.extent().unwrap()),
        (1 << 62, None)
    );
}

#[test]
fn an_ocean_can_be_filled_sent_and_undone() {
    for ocean in [Area::new((0, 0), (1 << 18, 1 << 18)), Area::new((-7, -9), (30_001, 30_003))] {
        let (mut world, mut replica) = (World::new(), World::new());
        let flooded = recorded(&mut world, |tx| tx.fill(ocean, Terrain::Water));
        replica
            .apply_update(&world.update_since(replica.replica_version(), None).unwrap())
            .unwrap();
        assert_eq!(replica.count(Area::ALL, Terrain::Water).unwrap(), ocean.cell_count());
        assert_eq!(replica.extent().unwrap(), Some(ocean));
        edit(&mut world, |tx| tx.apply(&flooded.inverted()));
        assert_eq!(world.extent().unwrap(), None);
    }
}
