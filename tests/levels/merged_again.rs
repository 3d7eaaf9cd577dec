//! Merging a Tiled map again, as a rebase does, after a merge has given a layer or an object a new id.

use crate::*;

/// A map with these objects, each an id and its other attributes.
fn with_objects(objects: &[(u32, &str)]) -> String {
    let next = objects.iter().map(|(id, _)| id + 1).max().unwrap_or(1);
    let objects = objects.iter().map(|(id, rest)| format!("  <object id=\"{id}\" {rest}\n"));
    format!(
        "<map width=\"1\" height=\"1\" tilewidth=\"8\" tileheight=\"8\" nextobjectid=\"{next}\">\n \
         <objectgroup id=\"1\" name=\"things\">\n{} </objectgroup>\n</map>\n",
        objects.collect::<String>()
    )
}

/// A map in JSON with these layers, each an id, a name and its one tile.
fn with_layers(layers: &[(u32, &str, u32)]) -> String {
    let next = layers.iter().map(|(id, ..)| id + 1).max().unwrap_or(1);
    let layers = layers.iter().map(|(id, name, tile)| {
        format!(
            r#"{{"data":[{tile}],"height":1,"id":{id},"name":"{name}","type":"tilelayer","width":1}}"#
        )
    });
    format!(
        r#"{{"height":1,"layers":[{}],"nextlayerid":{next},"tileheight":8,"tilesets":[],"tilewidth":8,"width":1}}"#,
        Vec::from_iter(layers).join(",")
    )
}

const CHEST: &str = r#"name="chest" x="90" y="7" height="32"/>"#;
const GOBLIN: &str = r#"name="goblin" x="5" y="5" height="32"/>"#;
const TALL_GOBLIN: &str = r#"name="goblin" x="5" y="5" height="64"/>"#;
const MOVED_GOBLIN: &str = r#"name="goblin" x="6" y="5" height="32"/>"#;

fn switch_for(id: u32) -> String {
    format!(
        r#"><properties><property name="to" type="object" value="{id}"/></properties></object>"#
    )
}

#[track_caller]
fn assert_merges_either_way(base: &str, one: &str, other: &str, expected: &str) {
    assert_eq!(merged([base, one, other]), expected);
    assert_eq!(merged([base, other, one]), expected);
}

#[test]
fn a_later_edit_follows_an_object_to_its_new_id() {
    let (chest, goblin) = (with_objects(&[(1, CHEST)]), with_objects(&[(1, GOBLIN)]));
    let both = merged([&with_objects(&[]), &chest, &goblin]);
    assert_eq!(both, with_objects(&[(1, CHEST), (2, GOBLIN)]));

    let (tall, removed) = (
        with_objects(&[(1, TALL_GOBLIN)]),
        goblin.replace(&format!("  <object id=\"1\" {GOBLIN}\n"), ""),
    );
    assert_merges_either_way(&goblin, &both, &tall, &with_objects(&[(1, CHEST), (2, TALL_GOBLIN)]));
    let expected = chest.replace("nextobjectid=\"2\"", "nextobjectid=\"3\"");
    assert_merges_either_way(&goblin, &both, &removed, &expected);
}

#[test]
fn a_new_object_makes_room_for_one_that_was_renumbered_and_still_refers_to_it() {
    let (base, both) = (with_objects(&[(1, GOBLIN)]), with_objects(&[(1, CHEST), (2, GOBLIN)]));
    let with_switch = with_objects(&[(1, GOBLIN), (2, &switch_for(1))]);
    let expected = with_objects(&[(1, CHEST), (2, GOBLIN), (3, &switch_for(2))]);
    assert_merges_either_way(&base, &both, &with_switch, &expected);
}

#[test]
fn objects_whose_ids_were_swapped_keep_their_own_edits() {
    let base = with_objects(&[(1, CHEST), (2, GOBLIN)]);
    let tall = with_objects(&[(1, CHEST), (2, TALL_GOBLIN)]);
    let swapped = with_objects(&[(2, CHEST), (1, GOBLIN)]);
    assert_merges_either_way(
        &base,
        &tall,
        &swapped,
        &with_objects(&[(2, CHEST), (1, TALL_GOBLIN)]),
    );
}

#[test]
fn an_object_that_was_renumbered_and_edited_too_is_a_conflict() {
    let (base, tall) = (with_objects(&[(1, GOBLIN)]), with_objects(&[(1, TALL_GOBLIN)]));
    let both = with_objects(&[(1, CHEST), (2, MOVED_GOBLIN)]);
    let settled = conflicting([&base, &both, &tall], "object 1 of theirs may be 1 in ours, or 2");
    let expected = with_objects(&[(1, CHEST), (2, &MOVED_GOBLIN.replace("32", "64"))]);
    assert_eq!(settled, [expected.clone(), expected]);
}

#[test]
fn objects_that_all_moved_to_their_neighbours_places_keep_their_ids() {
    let [a, b, c] = [1, 2, 3].map(|x| format!(r#"x="{x}" y="0"/>"#));
    let (base, shifted) = (with_objects(&[(1, &a), (2, &b)]), with_objects(&[(1, &b), (2, &c)]));
    let lower = |map: &str| map.replace("y=\"0\"", "y=\"9\"");
    assert_merges_either_way(&base, &shifted, &lower(&base), &lower(&shifted));
}

#[test]
fn later_tiles_follow_a_layer_to_its_new_id_but_not_to_a_namesake() {
    let (base, painted) = (with_layers(&[(1, "trees", 4)]), with_layers(&[(1, "trees", 5)]));
    let both = with_layers(&[(1, "roads", 4), (2, "trees", 4)]);
    assert_merges_either_way(
        &base,
        &both,
        &painted,
        &with_layers(&[(1, "roads", 4), (2, "trees", 5)]),
    );

    let renamed = with_layers(&[(1, "old trees", 4), (2, "trees", 0)]);
    let expected = with_layers(&[(1, "old trees", 5), (2, "trees", 0)]);
    assert_merges_either_way(&base, &renamed, &painted, &expected);
}

#[test]
fn a_new_reference_to_an_object_that_the_other_side_removed_is_a_conflict() {
    let (base, removed) = (with_objects(&[(1, GOBLIN), (2, CHEST)]), with_objects(&[(2, CHEST)]));
    let switch = switch_for(1);
    let theirs = with_objects(&[(1, GOBLIN), (2, CHEST), (3, &switch)]);
    let words = "object 1 was removed in ours, and a new property refers to it in theirs";
    let settled = conflicting([&base, &removed, &theirs], words);
    assert_eq!(settled, [with_objects(&[(2, CHEST), (3, &switch)]), theirs]);
}

#[test]
fn an_object_that_may_be_either_of_two_like_ones_is_a_conflict() {
    let coin =
        |x: u32, y: u32, height: u32| format!(r#"gid="7" x="{x}" y="{y}" height="{height}"/>"#);
    let (old, moved, tall) = (coin(1, 1, 8), coin(5, 5, 8), coin(1, 1, 9));
    let (base, theirs) = (with_objects(&[(1, &old)]), with_objects(&[(1, &tall)]));
    let ours = with_objects(&[(1, &moved), (2, &old)]);
    let [settled, _] = conflicting([&base, &ours, &theirs], "it is taken to be 2");
    assert_eq!(settled, with_objects(&[(1, &moved), (2, &tall)]));

    let (added, both) = (coin(9, 9, 8), coin(5, 5, 9));
    let ours = with_objects(&[(1, &moved), (2, &added)]);
    let [settled, _] = conflicting([&base, &ours, &theirs], "it is taken to be 1");
    assert_eq!(settled, with_objects(&[(1, &both), (2, &added)]));
    assert_merges_either_way(&base, &ours, &base, &ours);

    let ours = with_objects(&[(1, &coin(5, 1, 8)), (2, &added)]);
    let expected = with_objects(&[(1, &coin(5, 1, 9)), (2, &added)]);
    assert_merges_either_way(&base, &ours, &theirs, &expected);
}

#[test]
fn twins_and_the_references_between_renumbered_objects_follow_too() {
    let switch = |id| format!(r#"name="switch"{}"#, switch_for(id));
    let base = with_objects(&[(1, GOBLIN), (2, GOBLIN), (3, &switch(2))]);
    let chests = [(1, CHEST), (2, CHEST), (3, CHEST)];
    let after_chests = |objects: [(u32, &str); 3]| with_objects(&[chests, objects].concat());
    let ours = after_chests([(4, GOBLIN), (5, GOBLIN), (6, &switch(5))]);
    let theirs = with_objects(&[(1, TALL_GOBLIN), (2, GOBLIN), (3, &switch(1))]);
    let expected = after_chests([(4, TALL_GOBLIN), (5, GOBLIN), (6, &switch(4))]);
    assert_merges_either_way(&base, &ours, &theirs, &expected);
}

#[test]
fn a_layer_that_is_only_reordered_is_followed() {
    let base = with_layers(&[(1, "ground", 1), (2, "trees", 4)]);
    let ours = with_layers(&[(1, "ground", 1), (2, "roads", 3), (3, "trees", 4)]);
    let theirs = with_layers(&[(2, "trees", 4), (1, "ground", 1)]);
    let expected = with_layers(&[(3, "trees", 4), (1, "ground", 1), (2, "roads", 3)]);
    assert_eq!(merged([&base, &ours, &theirs]), expected);
}
