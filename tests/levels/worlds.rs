//! What all the formats share: detection, offsets, bounds, and changing nothing on an error.

use bytegrid::formats::Format;
use bytegrid::{Grid, Side};

use crate::*;

const MAZE: &str = "+---+---+\n| S     |\n+---+---+\n";

#[test]
fn the_content_tells_the_format_and_the_extension_settles_the_rest() {
    let dir = tempfile::tempdir().unwrap();
    let detect = |name: &str, text: &str| {
        std::fs::write(dir.path().join(name), text).unwrap();
        WorldFormat::detect(&Source::file(dir.path().join(name))?).map(WorldFormat::name)
    };
    for (name, text, format) in [
        ("a.json", r#"{"__header__": {}}"#, "ldtk"),
        ("a.json", r#"{"name": "__header__"}"#, "tiled"),
        ("a.txt", "<map/>", "tiled"),
        ("a.json", "// a note\n1,\n2,\n", "tiled"),
        ("a.txt", "0 1 0\n1 0 1\n", "csv"),
        ("a.txt", "0,1,1,0,0,1\n0,1,1,0,0,1\n0,1,1,0,0,1\n", "csv"),
        ("a.txt", "0\n0\n", "mines"),
        ("a.CSV", "0\n0\n", "csv"),
        ("a.csv", "0,0,1,1,1,1\n", "csv"),
        ("a.txt", "0 0 1 0 1 1\n1 0 1 1 1 0\n", "maze"),
        ("a.csv", "x,y,north,east,south,west\n0,0,1,0,1,1\n1,0,1,1,1,0\n", "maze"),
        ("a.map", MAZE, "maze"),
    ] {
        assert_eq!(detect(name, text).unwrap(), format, "{name} {text}");
    }
    assert_refused(detect("a.txt", "dear diary"), "none of the formats");
    assert_refused(detect("a.csv", "PK\x03\x04\0\0"), "save the sheet as CSV");
    assert_refused(Source::stream(std::io::repeat(0)), "binary");
}

#[test]
fn imports_widen_their_own_bounds_but_no_others() {
    let add = |world: &mut World, text: &str, layer: &str| {
        import_into(world, &Source::bytes(text.as_bytes()), |options| {
            options.at((-2, 0)).layer(layer)
        })
    };
    let mut world = import("1,2").unwrap();
    add(&mut world, "3,4", "values").and(add(&mut world, "5,600", "other")).unwrap();
    assert_eq!((world.commit_number(), values(&world, "values")), (3, vec![3.0, 4.0, 1.0, 2.0]));
    assert_refused(
        add(&mut world, &format!("{}7,600", "7,7\n".repeat(99)), "values"),
        "does not fit the type u8",
    );
    assert_eq!((world.commit_number(), values(&world, "values")), (3, vec![3.0, 4.0, 1.0, 2.0]));

    let mut fixed = World::with_bounds(Area::new((0, 0), (9, 9))).unwrap();
    assert!(add(&mut fixed, "3,4", "values").is_err() && fixed.layers().is_empty());
}

#[test]
fn grids_go_through_windows_and_drop_nothing_unasked() {
    let maze = WorldFormat::Text(Format::Maze);
    let mut world =
        import_with(&Source::bytes(MAZE.as_bytes()), |options| options.at((-1, -1))).unwrap();
    assert!(world.wall((-1, -1), Side::Left).unwrap());
    assert_eq!(export_text(&world, maze), MAZE);
    assert_eq!(
        export_text(
            &import(export_with(&world, WorldFormat::Grid, |options| options).unwrap()).unwrap(),
            maze
        ),
        MAZE
    );

    let dir = tempfile::tempdir().unwrap();
    let (mut tx, path) = (world.begin().unwrap(), dir.path().join("a.bgrid"));
    tx.add_layer("heat", 0_u8).and(tx.set_data((0, -1), "x")).unwrap();
    assert_refused(
        export_file(&tx, &path, |options| options),
        "would drop the layers \"heat\", data on cells",
    );
    assert!(!path.exists());
    export_file(&tx, &path, |options| options.lossy(true)).unwrap();
    assert_eq!(Grid::load(&path).unwrap(), Format::Maze.read(MAZE.as_bytes()).unwrap());
}

#[test]
fn an_option_that_the_format_has_no_use_for_is_refused() {
    let source = Source::bytes(MAZE.as_bytes());
    assert_refused(import_with(&source, |options| options.layer("a")), "no layer to choose");
    assert_refused(import_with(&source, |options| options.level(2)), "there is no level 2");
}

#[test]
fn a_world_file_is_neither_imported_nor_exported_and_the_error_says_what_to_do() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("copy.bworld");
    assert_refused(export_file(&World::new(), &path, |options| options), "Snapshot::save");
    World::new().save(&path).unwrap();
    assert_refused(crate::import_file(&path), "it is a world");
}
