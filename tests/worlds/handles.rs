//! Handles to layers, used rightly and wrongly.

use bytegrid::{Error, Side, World};

use crate::{edit, refusal};

#[test]
fn a_wrong_type_or_name_says_what_is_there() {
    let mut world = World::new();
    edit(&mut world, |tx| tx.add_layer("heat", 20.0_f32));
    let message = world.layer::<u32>("heat").unwrap_err().to_string();
    assert_eq!(message, "layer \"heat\" holds f32 on cells, not u32 on cells");
    let message = world.edge_layer::<f32>("heat").unwrap_err().to_string();
    assert_eq!(message, "layer \"heat\" holds f32 on cells, not f32 on edges");
    assert!(matches!(world.layer::<f32>("Heat"), Err(Error::NoSuchLayer { .. })));
    assert_eq!(
        refusal(&mut world, |tx| tx.add_edge_layer("heat", 0_u8)),
        "there is already a layer named \"heat\""
    );
}

#[test]
fn a_handle_from_another_world_is_refused_though_its_layer_has_a_twin() {
    let mut worlds = [World::new(), World::new()];
    let [(heat, doors), _] = worlds.each_mut().map(|world| {
        edit(world, |tx| Ok((tx.add_layer("heat", 0_u8)?, tx.add_edge_layer("doors", 0_u8)?)))
    });
    let other = &mut worlds[1];
    assert!(matches!(other.value((0, 0), heat), Err(Error::UnknownLayer)));
    assert!(refusal(other, |tx| tx.set_value((0, 0), heat, 1)).contains("another world's"));
    assert!(
        refusal(other, |tx| tx.set_edge((0, 0), Side::Up, doors, 1)).contains("another world's")
    );
}

#[test]
fn a_handle_outlives_renames_and_other_layers_but_not_its_own() {
    let mut world = World::new();
    let (first, heat) =
        edit(&mut world, |tx| Ok((tx.add_layer("first", 1_u8)?, tx.add_layer("heat", 2_u8)?)));
    let before = world.snapshot();
    edit(&mut world, |tx| {
        tx.remove_layer("first")?;
        tx.rename_layer("heat", "warmth")?;
        tx.add_layer("first", 1_u8)
    });
    assert_eq!((world.value((0, 0), heat).unwrap(), before.value((0, 0), first).unwrap()), (2, 1));
    assert!(refusal(&mut world, |tx| tx.set_value((0, 0), first, 9)).contains("was removed"));
}

#[test]
fn a_handle_that_was_rolled_back_does_not_pass_for_the_next_layer() {
    let mut world = World::new();
    let lost = world.begin().unwrap().add_layer("heat", 0_u8).unwrap();
    edit(&mut world, |tx| tx.add_layer("heat", 0_u8));
    assert!(matches!(world.value((0, 0), lost), Err(Error::UnknownLayer)));
}

#[test]
fn a_layer_that_may_exist_is_added_once() {
    let mut world = World::new();
    let [first, second] = [1_u8, 2].map(|blank| {
        edit(&mut world, |tx| {
            Ok((tx.layer_or_add("heat", blank)?, tx.edge_layer_or_add("doors", blank)?))
        })
    });
    assert_eq!((first, world.value((0, 0), second.0).unwrap()), (second, 1));
    assert!(refusal(&mut world, |tx| tx.layer_or_add("heat", 0.5_f32)).contains("holds u8"));
}
