//! Merging what is not tiles in two versions of a Tiled map: layers, objects, properties and tilesets.

use serde_json::{Value as Json, json};

use crate::*;

const MAP: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<map width="3" height="2" tilewidth="8" tileheight="8" nextlayerid="4" nextobjectid="3">
 <tileset firstgid="1" source="grass.tsx"/>
 <!-- The floor -->
 <layer id="1" name="ground" width="3" height="2">
  <data encoding="csv">
1,2,3,
4,5,6
</data>
 </layer>
 <objectgroup id="2" name="people">
  <object id="1" name="hero" x="8" y="8"/>
  <object id="2" name="boss" x="16" y="0"/>
 </objectgroup>
 <objectgroup id="3" name="things"/>
</map>
"#;

type Edit = (&'static str, &'static str);

const PAINT: Edit = ("4,5,6", "4,5,9");

fn edited(edits: &[Edit]) -> String {
    edits.iter().fold(MAP.into(), |text: String, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

#[track_caller]
fn assert_both_are_kept(one: &[Edit], other: &[Edit]) {
    let both = edited(&[one, other].concat());
    assert_eq!(merged([MAP, &edited(one), &edited(other)]), both);
    assert_eq!(merged([MAP, &edited(other), &edited(one)]), both);
}

#[track_caller]
fn assert_conflict(ours: &[Edit], theirs: &[Edit], words: &str) -> [String; 2] {
    conflicting([MAP, &edited(ours), &edited(theirs)], words)
}

#[test]
fn edits_on_one_line_or_on_neighbouring_lines_are_both_kept() {
    let edits = [
        PAINT,
        ("1,2,3", "1,7,3"),
        ("ground", "floor"),
        ("hero", "heroine"),
        ("x=\"8\"", "x=\"9.5\""),
        ("  <object id=\"2\" name=\"boss\" x=\"16\" y=\"0\"/>\n", ""),
        ("name=\"people\"", "name=\"people\" visible=\"0\""),
        (" <objectgroup id=\"3\" name=\"things\"/>\n", ""),
        (" <!--", " <tileset firstgid=\"99\" source=\"lava.tsx\"/>\n <!--"),
    ];
    for (index, &one) in edits.iter().enumerate() {
        edits[..index].iter().for_each(|&other| assert_both_are_kept(&[one], &[other]));
    }
}

#[test]
fn a_layer_or_an_object_that_moves_takes_the_other_sides_edits_with_it() {
    let boss = ("  <object id=\"2\" name=\"boss\" x=\"16\" y=\"0\"/>\n", "");
    let home = (
        "\"things\"/>",
        "\"things\">\n  <object id=\"2\" name=\"boss\" x=\"16\" y=\"0\"/>\n </objectgroup>",
    );
    assert_both_are_kept(&[boss, home], &[("boss", "dragon")]);
    let group = [
        (" <layer", " <group id=\"4\" name=\"low\">\n <layer"),
        ("</layer>", "</layer>\n </group>"),
    ];
    assert_both_are_kept(&group, &[PAINT]);
}

#[test]
fn a_conflict_in_one_field_is_settled_apart_from_the_other_edits() {
    let (ours, theirs) = (("x=\"8\"", "x=\"1\""), ("x=\"8\"", "x=\"2\""));
    let rename = ("hero", "heroine");
    let settled = assert_conflict(
        &[ours, PAINT],
        &[theirs, rename],
        "layer \"people\", object 1 has \"1\" in ours",
    );
    assert_eq!(settled, [ours, theirs].map(|x| edited(&[x, PAINT, rename])));
}

#[test]
fn removing_what_the_other_side_edited_is_a_conflict() {
    let people = &MAP[MAP.find(" <objectgroup").unwrap()..MAP.rfind(" <objectgroup").unwrap()];
    let (remove, rename) = ((people, ""), ("boss", "dragon"));
    let settled =
        assert_conflict(&[remove, PAINT], &[rename], "layer \"people\" was removed in ours");
    assert_eq!(settled, [edited(&[remove, PAINT]), edited(&[rename, PAINT])]);
    let ground = &MAP[MAP.find(" <layer").unwrap()..MAP.find(" <objectgroup").unwrap()];
    let settled =
        assert_conflict(&[PAINT], &[(ground, "")], "layer \"ground\" was removed in theirs");
    assert_eq!(settled, [edited(&[PAINT]), edited(&[(ground, "")])]);
}

#[test]
fn two_new_objects_with_one_id_get_two_and_references_follow() {
    let count = ("nextobjectid=\"3\"", "nextobjectid=\"4\"");
    let key = ("\"things\"/>", "\"things\">\n  <object id=\"3\" name=\"key\"/>\n </objectgroup>");
    let door = ("\"things\"/>", "\"things\">\n  <object id=\"3\" name=\"door\"/>\n </objectgroup>");
    let aim = (
        "y=\"8\"/>",
        "y=\"8\"><properties><property name=\"to\" type=\"object\" value=\"3\"/></properties></object>",
    );
    let expected = edited(&[
        ("nextobjectid=\"3\"", "nextobjectid=\"5\""),
        key,
        ("\"key\"/>", "\"key\"/>\n  <object id=\"4\" name=\"door\"/>"),
        aim,
        ("value=\"3\"", "value=\"4\""),
    ]);
    assert_eq!(merged([MAP, &edited(&[count, key]), &edited(&[count, door, aim])]), expected);
    // The same object on both sides is one object.
    assert_eq!(
        merged([MAP, &edited(&[count, key]), &edited(&[count, key, PAINT])]),
        edited(&[count, key, PAINT])
    );
}

#[test]
fn two_new_layers_with_one_id_keep_their_own_tiles() {
    let with = |name: &str, id: u8| {
        let layer = format!(
            " <layer id=\"4\" name=\"{name}\"><data encoding=\"csv\">{id},0,0,0,0,0</data></layer>\n</map>"
        );
        MAP.replace("</map>", &layer).replace("nextlayerid=\"4\"", "nextlayerid=\"5\"")
    };
    let text = merged([MAP, &with("roof", 7), &with("sky", 8)]);
    assert!(text.contains("id=\"5\" name=\"sky\"") && text.contains("nextlayerid=\"6\""), "{text}");
    let world = import(text).unwrap();
    assert_eq!(["roof", "sky"].map(|name| values(&world, name)[0]), [7.0, 8.0]);
}

#[test]
fn tile_ids_of_different_tilesets_are_never_mixed() {
    let lava = ("grass.tsx", "lava.tsx");
    let settled =
        assert_conflict(&[lava], &[PAINT], "layer \"ground\", cell (2, 1) has the tile id 9");
    assert_eq!(settled, [edited(&[lava]), edited(&[PAINT])]);
    assert_conflict(&[PAINT], &[PAINT, lava], "\"grass.tsx\" in ours");
    assert_conflict(&[("name=\"hero\"", "gid=\"2\"")], &[lava], "object 1 has the tile id 2");
    assert_conflict(
        &[lava],
        &[("grass.tsx", "snow.tsx")],
        "both sides changed the list of tilesets",
    );
    assert_conflict(
        &[(" <!--", " <tileset firstgid=\"7\" source=\"a.tsx\"/><!--")],
        &[PAINT],
        "tile id 9",
    );
    assert_both_are_kept(&[lava], &[("hero", "heroine"), ("4,5,6", "4,5,0")]);
}

#[test]
fn a_resized_map_merges_only_while_its_tiles_stay_in_place() {
    let taller = ("height=\"2\"", "height=\"3\"");
    assert_both_are_kept(
        &[taller, ("\n</data>", ",\n0,8,0\n</data>"), ("1,2,3", "7,2,3")],
        &[PAINT],
    );
    assert_conflict(&[taller, ("1,2,3", "0,0,0,\n1,2,3")], &[PAINT], "moved its tiles");
    let shorter = [("height=\"2\"", "height=\"1\""), (",\n4,5,6", "")];
    assert_conflict(&shorter, &[PAINT], "cell (2, 1) was cut off in ours");
    assert_both_are_kept(&shorter, &[("1,2,3", "1,7,3")]);
}

#[test]
fn a_file_keeps_its_own_line_ends_and_encoding() {
    let [ours, theirs] = [("hero", "héroïne"), ("x=\"8\"", "x=\"1\"")];
    for (saved, both) in
        as_saved(&edited(&[ours])).into_iter().zip(as_saved(&edited(&[ours, theirs])))
    {
        let merged =
            merge_for(Prefer::Ours, [MAP.into(), saved, edited(&[theirs]).into()]).unwrap();
        assert_eq!((merged.conflicts, merged.bytes), (vec![], both));
    }
}

#[test]
fn two_maps_with_no_base_merge_where_they_do_not_disagree() {
    let [left, right] = [("1,2,3", "1,0,0"), ("1,2,3", "0,2,3")].map(|edit| edited(&[edit]));
    assert_eq!(merged(["", &left, &right]), MAP);
    conflicting(["", MAP, &edited(&[PAINT])], "cell (2, 1) is 6 in ours and 9 in theirs");
}

#[test]
fn objects_in_json_merge_on_one_line_or_on_many() {
    let map = |objects: Json, next: u8| {
        json!({ "width": 1, "height": 1, "tilewidth": 8, "nextobjectid": next,
            "layers": [{ "id": 1, "type": "objectgroup", "name": "things", "objects": objects }] })
    };
    let thing = |id: u8, name: &str, x: u8| json!({ "id": id, "name": name, "x": x });
    let maps = [
        map(json!([thing(1, "a", 0), thing(2, "b", 0)]), 3),
        map(json!([thing(2, "b", 5), thing(3, "ours", 0)]), 4),
        map(json!([thing(3, "theirs", 0), thing(1, "a", 0), thing(2, "c", 0)]), 4),
        map(json!([thing(4, "theirs", 0), thing(2, "c", 5), thing(3, "ours", 0)]), 5),
    ];
    for [base, ours, theirs, both] in
        [maps.each_ref().map(Json::to_string), maps.each_ref().map(|map| format!("{map:#}"))]
    {
        assert_eq!(merged([&base, &ours, &theirs]), both);
    }
    let mut theirs = maps[2].clone();
    theirs["properties"] = json!([{ "name": "door", "type": "class", "value": { "to": 3 } }]);
    let texts = [&maps[0], &maps[1], &theirs].map(Json::to_string);
    conflicting(
        texts.each_ref().map(String::as_str),
        "of theirs needs another id, and a member of a class may refer to it",
    );
}

#[test]
fn a_broken_map_is_refused_by_its_side_and_line() {
    let broken = edited(&[("4,5,6", "4,5")]);
    assert_refused(merge_for(Prefer::Ours, [MAP, MAP, &broken]), "theirs: line 9");
}
