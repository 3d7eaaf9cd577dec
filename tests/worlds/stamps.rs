//! A prefab that is made in one world and pasted into another.

use bytegrid::world::Stamp;
use bytegrid::{Area, Cut, Kind, PasteOptions, Shape, Side, Transform, World};

use crate::{edit, refusal};

/// 4x2, with a door on its left, and on its right a bed that faces up.
fn prefab() -> Stamp {
    let mut world = World::new();
    edit(&mut world, |tx| {
        let (doors, facing) =
            (tx.add_edge_layer("doors", 0_u8)?, tx.add_layer("facing", Side::Down)?);
        let bed = tx.declare_kind(Kind::new("bed", Shape::rect((1, 2))?), 2)?;
        tx.set_edge((0, 0), Side::Left, doors, 7)?;
        tx.place_kind((3, 0), bed)?;
        tx.set_value((3, 0), facing, Side::Up)?;
        tx.set_block_data((3, 1), "made")?;
        tx.copy(Area::new((0, 0), (4, 2)), Cut::Refuse)
    })
}

#[test]
fn it_turns_as_a_whole_and_brings_its_layers_and_kinds() {
    let (mut world, turned) = (World::new(), prefab().transformed(Transform::RotateRight).unwrap());
    edit(&mut world, |tx| tx.paste((-1, -1), &turned, PasteOptions::new()));
    assert_eq!(world.edge((0, -1), Side::Up, world.edge_layer::<u8>("doors").unwrap()).unwrap(), 7);
    assert_eq!(world.value((0, 2), world.layer::<Side>("facing").unwrap()).unwrap(), Side::Right);
    let bed = world.footprint((0, 2)).unwrap().unwrap();
    assert_eq!(
        (bed.bounds, Some(bed.block.id)),
        (Area::new((-1, 2), (2, 1)), world.catalog().find("bed"))
    );
    assert_eq!(*world.block_data((0, 2)).unwrap().unwrap(), *b"made");
}

#[test]
fn a_layer_or_a_kind_that_means_something_else_is_refused() {
    let (mut world, options) = (World::new(), PasteOptions::new());
    edit(&mut world, |tx| {
        tx.declare_kind(Kind::new("statue", Shape::O), 1)?;
        tx.add_layer("doors", 0_u8)
    });
    assert!(refusal(&mut world, |tx| tx.paste((0, 0), &prefab(), options)).contains("remap_ids"));
    let paste = |tx: &mut bytegrid::world::Transaction<'_>| {
        tx.paste((0, 0), &prefab(), options.remap_ids(true))
    };
    assert_eq!(refusal(&mut world, paste), "layer \"doors\" holds u8 on cells, not u8 on edges");

    edit(&mut world, |tx| tx.remove_layer("doors"));
    edit(&mut world, paste);
    let bed = world.block_at((3, 0)).unwrap().unwrap();
    assert_eq!(world.catalog().get(bed.id).unwrap().name, "bed");
    assert!(world.block_data((3, 0)).unwrap().is_some());
}

#[test]
fn it_can_leave_layers_and_data_behind() {
    let (mut world, bare) =
        (World::new(), prefab().without_data().retain_layers(|layer| layer.on_edges()));
    edit(&mut world, |tx| tx.paste((0, 0), &bare, PasteOptions::new()));
    assert!(world.layer_info("doors").is_ok() && world.layer_info("facing").is_err());
    assert!(
        world.block_at((3, 0)).unwrap().is_some() && world.block_data((3, 0)).unwrap().is_none()
    );
}
