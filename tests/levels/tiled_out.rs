//! Writing Tiled's maps.

use std::fs;

use bytegrid::formats::WorldFormat::Tiled;
use serde_json::json;

use crate::tiled_in::{tmj, tmx};
use crate::*;

const MAP: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE map SYSTEM "map.dtd">
<map orientation="hexagonal" width="2" height="2" nextlayerid="4">
 <!-- a note -->
 <tileset firstgid="1" source="sets/a&amp;b.tsx"/>
 <layer id="1" name="ground" width="2" height="2" opacity="0.5">
  <properties><property name="sound" type="file" value="../step.ogg"/><property name="text">a
&lt;b&gt;</property></properties>
  <data encoding="csv">
1,2,
3,4
</data>
 </layer>
 <objectgroup id="2"><object template="door.tx" x="1.5"/></objectgroup>
 <imagelayer id="3"><image source="/abs/sky.png"/></imagelayer>
 <future kind='unknown'><data>kept</data></future>
</map>
"#;

#[test]
fn a_map_comes_back_as_it_was_with_its_new_tiles() {
    let mut world =
        import_with(&Source::bytes(MAP.as_bytes()), |options| options.at((-5, 7))).unwrap();
    assert_eq!(export_text(&world, Tiled), MAP);
    let mut tx = world.begin().unwrap();
    tx.set_value((-4, 8), tx.layer("ground").unwrap(), 9_u32).unwrap();
    assert_eq!(export_text(&tx, Tiled), MAP.replace("3,4", "3,9"));
}

#[test]
fn a_json_map_comes_back_as_it_was_with_its_new_tiles() {
    let map = |last: u32| {
        json!({ "width": 2, "height": 1, "tilewidth": 8, "future": [1.25, null], "layers": [
            { "type": "group", "name": "g", "layers": [
                { "type": "tilelayer", "name": "\"a\"\n", "width": 2, "height": 1, "data": [1, last] }] },
            { "type": "objectgroup", "objects": [{ "x": 46.3333333333333, "data": [7] }] }] })
    };
    let mut world = import(map(2).to_string()).unwrap();
    let mut tx = world.begin().unwrap();
    tx.set_value((1, 0), tx.layer("g/\"a\"\n").unwrap(), 9_u32).unwrap();
    assert_eq!(export_text(&tx, Tiled).parse::<serde_json::Value>().unwrap(), map(9));
}

#[test]
fn layers_may_be_renamed_removed_and_added() {
    let json = tmj(r#"{"name": "a", "type": "tilelayer"}, {"name": "b", "type": "tilelayer"}"#);
    for map in [tmx("<layer name=\"a\"><data/></layer><layer name=\"b\"/>"), json] {
        let mut world = import(map).unwrap();
        let (mut tx, odd) = (world.begin().unwrap(), "<\"&'\n]]>");
        tx.remove_layer("a").and(tx.rename_layer("b", odd)).unwrap();
        tx.add_layer("route", 3_u32).and(tx.add_layer("cost", 1_u8)).unwrap();
        let again = import(export_text(&tx, Tiled)).unwrap();
        assert_eq!((names(&again), values(&again, "route")), (vec![odd, "route"], vec![3.0; 4]));
    }
}

#[test]
fn relative_paths_lead_to_the_same_files_from_another_folder() {
    let dir = tempfile::tempdir().unwrap();
    let path = |name: &str| dir.path().join(name);
    fs::create_dir_all(path("maps")).and(fs::create_dir_all(path("out/deep"))).unwrap();
    let json = |up: &str| {
        json!({ "width": 1, "height": 1, "tilewidth": 8, "layers": [{ "type": "imagelayer", "image": format!("{up}a.png") }],
            "tilesets": [{ "source": format!("{up}b.tsj") }, { "source": ":/built-in.tsx" }],
            "properties": [{ "type": "file", "value": format!("{up}c") }, { "type": "string", "value": "d" }] })
    };
    fs::write(path("maps/a.tmx"), MAP)
        .and(fs::write(path("maps/a.json"), json("").to_string()))
        .unwrap();
    let moved = |from: &str, to: &str| {
        export_file(&import_file(path(from)).unwrap(), &path(to), |options| options)
            .map(|_| fs::read_to_string(path(to)).unwrap())
    };
    let expected = MAP.replace("sets/", "../../maps/sets/").replace("door", "../../maps/door");
    assert_eq!(
        moved("maps/a.tmx", "out/deep/a.tmx").unwrap(),
        expected.replace("../step", "../../step")
    );
    assert_eq!(moved("maps/a.tmx", "maps/b.tmx").unwrap(), MAP);
    assert_eq!(
        moved("maps/a.json", "out/a.tmj").unwrap().parse::<serde_json::Value>().unwrap(),
        json("../maps/")
    );
    assert_refused(moved("maps/a.tmx", "out/a.json"), "end the file's name in .tmx");
}

#[test]
fn a_region_that_would_move_the_objects_is_refused() {
    let (world, region) = (import(MAP).unwrap(), Some(Area::new((1, 0), (1, 2))));
    assert_refused(
        export_with(&world, Tiled, |options| options.area(region)),
        "places of its objects",
    );
    let cropped = export_with(&world, Tiled, |options| options.area(region).lossy(true));
    assert_eq!(values(&import(cropped.unwrap()).unwrap(), "ground"), [2.0, 4.0]);
}

#[test]
fn a_world_that_never_was_a_map_exports_its_integer_layers_given_a_tileset() {
    let dir = tempfile::tempdir().unwrap();
    let tileset = dir.path().join("set.tsx");
    fs::write(&tileset, "<tileset tilewidth=\"24\" tileheight=\"12\"/>").unwrap();
    let mut world = World::new();
    let mut tx = world.begin().unwrap();
    let (ids, numbers) =
        (tx.add_layer("ids", 0_u8).unwrap(), tx.add_layer("numbers", -1_i16).unwrap());
    tx.add_layer("heat", 0.0_f32).unwrap();
    tx.set_value((-900, 5), ids, 7).and(tx.set_value((70_000, -1), numbers, 0)).unwrap();

    for name in ["a.tmx", "a.tmj"] {
        let path = dir.path().join(name);
        assert_refused(export_file(&tx, &path, |options| options), "needs a tileset");
        let report = export_file(&tx, &path, |options| options.tileset(&*tileset)).unwrap();
        assert_eq!(report.notes, ["left out the layers: \"heat\""]);
        let (text, again) = (fs::read_to_string(&path).unwrap(), import_file(&path).unwrap());
        assert!(text.contains("\"set.tsx\"") && text.contains("24") && text.len() < 4000, "{text}");
        let at = |name, point| again.value(point, again.layer::<u32>(name).unwrap()).unwrap();
        assert_eq!(
            [at("ids", (-900, 5)), at("numbers", (70_000, -1)), at("numbers", (70_001, -1))],
            [7, 1, 0]
        );
    }
    tx.set_value((0, 0), numbers, -2).unwrap();
    assert_refused(
        export_with(&tx, Tiled, |options| options.tileset(&*tileset)),
        "-2, which is no tile id",
    );
}
