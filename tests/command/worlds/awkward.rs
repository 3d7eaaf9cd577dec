//! Worlds that are empty, bounded, vast, damaged, or full of text that a terminal would obey.

use std::fs;

use bytegrid::World;
use serde_json::json;

use super::{COLONY, world};
use crate::Shell;

#[test]
fn an_empty_world_has_no_extent_and_nothing_to_count() {
    let shell = world("");
    let (info, stats) = (shell.json("info w.bworld"), shell.json("stats w.bworld"));
    assert_eq!(
        json!([
            info["commit"],
            info["extent"],
            info["layers"],
            stats["region"],
            stats["terrain"]["grass"]
        ]),
        json!([0, null, [], null, 0])
    );
    let (text, message) = shell.exits(0, "show w.bworld", "");
    assert!(text.is_empty() && message.contains("the world is empty"));
    assert_eq!(shell.run("show w.bworld --region -1,-1,2x2").lines().count(), 2);
    assert_eq!(shell.json("path w.bworld -3,4 -9,-9")["cost"], 19.0);
    shell.fails("export w.bworld out.png", "no cells");
    for line in [
        "backup w.bworld b",
        "mirror w.bworld m",
        "compact w.bworld",
        "diff b m p",
        "apply b p",
        "verify m",
    ] {
        shell.run(line);
    }
}

#[test]
fn nothing_outside_the_bounds_is_read_or_written() {
    let shell = Shell::new();
    shell.run("new w.bworld --size 8x4");
    assert_eq!(shell.json("stats w.bworld")["terrain"]["grass"], 32);
    for line in [
        "get w.bworld -1,0",
        "stats w.bworld --region 0,0,9x4",
        "show w.bworld --region -1,0,2x2",
        "path w.bworld 0,0 8,0",
        "path w.bworld 0,0 1,0 --region 0,0,9x9",
    ] {
        shell.fails(line, "outside");
    }
    assert!(shell.exits(1, "edit w.bworld", "terrain 0,4 rock").1.contains("outside the bounds"));
    shell.fails("new big.bworld --size 2000000000x1", "outside");
    assert!(!shell.path("big.bworld").exists());
}

#[test]
fn a_vast_sparse_world_is_answered_or_refused_at_once() {
    let shell = world(
        "layer a u8\nset a -1073741824,-1073741824 1\nplace 1073741822,1073741822 3 2x2\nterrain 0,0 lava",
    );
    let stats = shell.json("stats w.bworld");
    assert_eq!(
        json!([stats["terrain"]["grass"], stats["blocks"], stats["layers"]["a"]]),
        json!([(1u64 << 62) - 1, 1, 1])
    );
    for line in ["show w.bworld", "show w.bworld --layer a"] {
        let (text, message) = shell.exits(0, line, "");
        assert!(text.len() < 100_000 && message.contains("--region X,Y,WxH"));
    }
    assert!(shell.run("show w.bworld --region 1073741820,1073741820,4x4").contains('3'));
    for line in [
        "show w.bworld --region 0,0,100000x100000",
        "show w.bworld --region 0,0,100000x100000 --layer a",
        "stats w.bworld --3bv",
        "export w.bworld out.csv",
        "export w.bworld out.png",
        "path w.bworld 1,1 40000,40000 --png out.png",
        "export w.bworld out.bgrid --lossy",
        "export w.bworld out.map --lossy",
        "export w.bworld out.png --format png-values",
    ] {
        shell.fails(line, "2^");
    }
    assert_eq!(shell.json("path w.bworld -1,0 1,0")["cost"], 4.0);
    shell.run("backup w.bworld copy");
    assert!(fs::metadata(shell.path("copy")).unwrap().len() < 64 << 10);
}

#[test]
fn no_command_answers_from_a_damaged_tile_and_clearing_it_repairs_it() {
    let noise = (0..4096).map(|n: u32| {
        format!(
            "flags {},{} {}\n",
            n % 64,
            n / 64,
            (n.wrapping_mul(n).wrapping_mul(2_654_435_761)) >> 28
        )
    });
    let shell = world(&format!("terrain -100,-100 lava\n{}", noise.collect::<String>()));
    shell.run("backup w.bworld sound");
    shell.run("new empty.bworld");
    let sound = fs::read(shell.path("sound")).unwrap();
    let hits_the_noisy_tile = |at: usize| {
        let mut damaged = sound.clone();
        damaged[at] ^= 1;
        fs::write(shell.path("w"), damaged).unwrap();
        let message = shell.command("verify w").output().unwrap().stderr;
        String::from_utf8_lossy(&message).contains("64x64 at (0, 0)")
    };
    assert!((0..sound.len()).step_by(1000).any(hits_the_noisy_tile));
    for line in [
        "verify w",
        "stats w",
        "get w 1,1",
        "show w --region 0,0,8x8",
        "export w out.png",
        "export w out.bgrid",
        "path w 0,0 3,3",
        "diff empty.bworld w out",
        "backup w out",
        "mirror w out",
    ] {
        shell.fails(line, "64x64 at (0, 0)");
    }
    assert_eq!(fs::read_dir(shell.path("")).unwrap().count(), 4, "nothing is left half made");
    assert_eq!(shell.json("get w -100,-100")["terrain"], "lava");
    shell.edit("w", "clear 0,0,64x64");
    assert_eq!(shell.run("verify w"), "ok\n");

    for len in [0, 5, 100, sound.len() / 2] {
        fs::write(shell.path("cut"), &sound[..len]).unwrap();
        shell.fails("info cut", "\"cut\"");
    }
}

#[test]
fn control_characters_are_escaped_and_json_stays_json() {
    let (shell, name) = (Shell::new(), "a_\u{1b}[2J\u{9b}\n");
    let mut world = World::create(shell.path("w")).unwrap();
    let mut tx = world.begin().unwrap();
    tx.add_layer(name, f32::NAN).unwrap();
    tx.add_edge_layer(&format!("{name}2"), f64::NEG_INFINITY).unwrap();
    tx.set_metadata(name, name).unwrap();
    tx.set_data((0, 0), b"\x1b\xff").unwrap();
    tx.commit().and(world.close()).unwrap();
    shell.edit(
        "w",
        "layer big u64 18446744073709551615\nlayer f f32 0.1\nlayer s side LEFT\nlayer b bool on",
    );

    let cell = shell.json("get w 0,0");
    let layers = &cell["layers"];
    assert_eq!(
        json!([
            layers[name],
            layers[format!("{name}2")]["up"],
            layers["big"],
            layers["f"],
            layers["s"],
            layers["b"]
        ]),
        json!(["NaN", "-inf", u64::MAX, 0.1, "left", true])
    );
    assert_eq!(json!([cell["data"], cell["data_base64"]]), json!(["\u{1b}\u{FFFD}", "G/8="]));
    assert!(shell.run("get w 0,0").contains("a_\\u{1b}[2J\\u{9b}\\n: NaN"));
    let (meta, layer) = (format!("meta w {name}"), format!("show w --layer {name}"));
    for line in
        ["info w", "get w 0,0", "stats w", "show w", &meta, &layer, "export w - --format png"]
    {
        for line in [line.into(), format!("{line} --json")] {
            let (out, message) = shell.exits(0, &line, "");
            let all = if line.starts_with("export") { message } else { out + &message };
            assert!(!all.contains(|letter: char| letter.is_control() && letter != '\n'), "{all:?}");
        }
    }
}

#[test]
fn a_script_that_is_not_utf8_stores_no_text() {
    let shell = world("");
    let mut edit = assert_cmd::Command::from_std(shell.command("edit w.bworld"));
    let failed = edit.write_stdin(&b"# caf\xe9\ndata 0,0 caf\xe9\n"[..]).assert().code(1);
    assert!(String::from_utf8_lossy(&failed.get_output().stderr).contains("line 2: "));
    assert_eq!(shell.json("get w.bworld 0,0")["data"], json!(null));
}

#[test]
fn a_closed_pipe_ends_quietly_unless_work_is_left_undone() {
    let shell = world(COLONY);
    for (line, code) in [
        ("export w.bworld - --format csv --layer heat --region 0,0,999x999", 0),
        ("show w.bworld --region 0,0,999x999", 0),
        ("show w.bworld --follow", 0),
        ("path w.bworld 0,0 99999,0 --json", 0),
        ("backup w.bworld -", 0),
        ("mirror w.bworld copy --follow", 1),
        ("edit w.bworld", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut child = shell.command(line).stdout(writer).spawn().unwrap();
        let _ = std::io::Write::write_all(&mut child.stdin.take().unwrap(), b"commit\ncommit\n");
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr.is_empty()),
            (Some(code), code == 0),
            "{line}"
        );
    }
}
