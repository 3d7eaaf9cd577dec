//! Making, editing and describing a world, with the keys that scripts rely on.

use serde_json::json;

use super::{COLONY, world};
use crate::Shell;

#[test]
fn info_and_get_describe_what_a_script_wrote() {
    let shell = world(COLONY);
    let info = shell.json("info w.bworld");
    assert_eq!(
        json!([info["kind"], info["commit"], info["bounds"], info["extent"], info["metadata"]]),
        json!(["world", 1, null, [-8, -8, 22, 13], ["title"]])
    );
    assert_eq!(
        info["layers"],
        json!([
            { "name": "heat", "type": "f32", "edges": false, "blank": 20.0 },
            { "name": "Oak doors", "type": "u8", "edges": true, "blank": 0 },
        ])
    );
    assert_eq!(
        shell.json("get w.bworld -3,4"),
        json!({
            "terrain": "lava",
            "walls": { "up": true, "right": false, "down": false, "left": false },
            "flags": 5,
            "block": null,
            "layers": { "heat": 35.5, "Oak doors": { "up": 0, "right": 0, "down": 0, "left": 1 } },
            "data": "Hot,  Very hot",
            "commit": 1,
        })
    );
    let cell = shell.json("get w.bworld 13,-1");
    assert_eq!(
        json!([cell["data"], cell["block"]["origin"], cell["block"]["data"]]),
        json!([null, [10, -2], "owner: 7"])
    );
    assert_eq!(shell.run("get w.bworld --json -3,4"), shell.run("--json get w.bworld -- -3,4"));
    assert_eq!(shell.json("meta w.bworld title")["data"], "My Colony");
    shell.fails("meta w.bworld Title", "no metadata named \"Title\"");
    assert_eq!(shell.json("verify w.bworld"), json!({ "ok": true, "commit": 1 }));
}

#[test]
fn stats_counts_the_extent_or_a_region() {
    let shell = world(COLONY);
    assert_eq!(
        shell.json("stats w.bworld"),
        json!({
            "terrain": { "grass": 285, "water": 0, "lava": 1, "rock": 0 },
            "walls": 1,
            "flags": [1, 0, 1, 0],
            "blocks": 1,
            "breakable_blocks": 1,
            "layers": { "heat": 9, "Oak doors": 1 },
            "region": [-8, -8, 22, 13],
            "commit": 1,
        })
    );
    let part = shell.json("stats w.bworld --region -8,-100,16x200");
    assert_eq!(json!([part["terrain"]["grass"], part["blocks"]]), json!([3199, 0]));
}

#[test]
fn a_world_is_drawn_and_counted_like_the_same_grid() {
    let shell = Shell::new();
    for file in ["g.bgrid", "w.BWORLD"] {
        shell.run(&format!("new {file} --size 16x6 --bricks"));
        shell.edit(file, "terrain 0,0,3x3 water\nwall 0,4 left on\nplace 5,1 7 4x3\nflags 9,5 3");
    }
    assert_eq!(shell.json("info g.bgrid")["kind"], "grid");
    assert_eq!(shell.json("info w.BWORLD")["bounds"], json!([0, 0, 16, 6]));
    // The second region cuts the block.
    for region in ["", " --region 6,2,8x4"] {
        let of = |command: &str, file: &str| format!("{command} {file}{region}");
        assert_eq!(shell.run(&of("show", "w.BWORLD")), shell.run(&of("show", "g.bgrid")));
        let (world, grid) =
            (shell.json(&of("stats", "w.BWORLD")), shell.json(&of("stats", "g.bgrid")));
        assert!(grid.as_object().unwrap().iter().all(|(key, value)| world[key] == *value));
    }
}

#[test]
fn mazes_and_minefields_can_be_worlds() {
    let shell = Shell::new();
    for (make, format) in [("maze", "maze"), ("mines --count 40000", "mines")] {
        let [grid, world] = ["g.bgrid", "w.bworld"].map(|file| {
            shell.run(&format!("{make} {file} --size 300x150 --seed 5 --force"));
            shell.run(&format!("export {file} - --format {format}"))
        });
        assert!(grid == world && shell.json("info w.bworld")["kind"] == "world");
    }
    assert_eq!(shell.json("stats w.bworld --3bv")["3bv"], shell.json("stats g.bgrid --3bv")["3bv"]);
}

#[test]
fn show_draws_a_layer_with_its_legend() {
    let shell = world(COLONY);
    let text = shell.run("show w.bworld --layer heat --region -4,4,3x1");
    assert!(text.starts_with(". AA.\n") && text.contains("35.5"), "{text}");
    let frame = shell.json("show w.bworld --layer heat --region -4,4,3x1");
    assert_eq!(frame, json!({ "commit": 1, "region": [-4, 4, 3, 1], "text": text }));
    shell.fails("show w.bworld --layer cold", "no layer named \"cold\"");
}

#[test]
fn layers_and_bounds_are_changed_by_script() {
    let shell = world(COLONY);
    let script = "rename-layer heat Warmth\nremove-layer \"Oak doors\"\nclear -8,-8,20x8\nbounds -5,0,9x9\ndata -3,4";
    assert_eq!(shell.edit("w.bworld --json", script), "{\"committed\":1,\"commit\":2}\n");
    let (info, cell) = (shell.json("info w.bworld"), shell.json("get w.bworld -3,4"));
    assert_eq!(
        json!([info["bounds"], info["extent"], cell["layers"], cell["data"]]),
        json!([[-5, 0, 9, 9], [-3, 3, 1, 2], { "Warmth": 35.5 }, null])
    );
}

#[test]
fn a_bad_line_is_numbered_and_leaves_the_last_commit() {
    let shell = world(COLONY);
    let too_much = format!("data 0,0 {}", "x".repeat((1 << 20) + 1));
    for (line, cause) in [
        ("set cold 0,0 1", "no layer named \"cold\""),
        ("set heat 0,0 warm", "\"warm\" is no f32"),
        ("edge \"Oak doors\" 0,0 up 256", "from 0 to 255"),
        ("edge heat 0,0 up 1", "holds f32 on cells"),
        ("layer heat u8", "already a layer"),
        ("layer x u7", "not one of bool"),
        ("block-data 0,0 x", "no block at cell (0, 0)"),
        ("terrain 1073741824,0 rock", "outside"),
        ("bounds 0,0,1x1", "outside"),
        (&too_much, "the limit is 1048576"),
    ] {
        let (out, message) =
            shell.exits(1, "edit w.bworld", &format!("flags 0,0 1\n{line}\ncommit"));
        assert!(
            out.is_empty() && message.contains("line 2: ") && message.contains(cause),
            "{message}"
        );
    }
    assert_eq!(shell.json("info w.bworld")["commit"], 1);
}

#[test]
fn a_grid_refuses_what_needs_a_world() {
    let shell = Shell::new();
    shell.run("new g --size 4x4");
    for line in
        ["show g --layer a", "show g --follow", "mirror g c", "meta g a", "import g g --into"]
    {
        shell.fails(line, "needs a world");
    }
    assert!(shell.exits(1, "edit g", "layer a u8").1.contains("`layer` needs a world"));
    assert!(shell.exits(2, "get g -1,0", "").1.contains("the file is a grid"));
    shell.fails("get g 3000000000,0", "outside");
}
