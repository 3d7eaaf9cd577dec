//! Backups, mirrors, patches and compaction.

use std::fs;

use serde_json::json;

use super::{COLONY, Running, world};
use crate::Shell;

/// Checks that two worlds hold the same.
#[track_caller]
fn assert_equal(shell: &Shell, one: &str, other: &str) {
    let message = shell.exits(0, &format!("diff {one} {other} -"), "").1;
    assert!(message.contains("are equal"), "{message}");
}

#[test]
fn a_backup_keeps_the_commit_of_a_world_or_a_grid() {
    let shell = world(COLONY);
    shell.run("new g --size 4x4");
    for (file, commit) in [("w.bworld", 3), ("g", 2)] {
        shell.edit(file, "flags 1,1 1\ncommit\nflags 1,1 2");
        assert_eq!(shell.json(&format!("backup {file} copy --force")), json!({ "commit": commit }));
        let piped = shell.command(&format!("backup {file} -")).output().unwrap();
        fs::write(shell.path("piped"), piped.stdout).unwrap();
        for copy in ["copy", "piped"] {
            assert_eq!(shell.json(&format!("info {copy}")), shell.json(&format!("info {file}")));
            assert_equal(&shell, file, copy);
        }
    }
}

#[test]
fn nothing_is_replaced_without_force_and_never_the_source() {
    let shell = world(COLONY);
    fs::write(shell.path("t.csv"), "1,2\n3,4\n").unwrap();
    for line in [
        "new x.bworld",
        "maze x.bworld --size 2x2",
        "import t.csv x.bworld",
        "backup w.bworld x.bworld",
        "mirror w.bworld x.bworld",
        "export w.bworld x.bworld --format bgrid --lossy",
        "export w.bworld x.bworld --format csv --layer heat",
        "diff w.bworld w.bworld x.bworld",
        "path w.bworld 0,0 1,1 --png x.bworld",
    ] {
        fs::write(shell.path("x.bworld"), "precious").unwrap();
        shell.fails(line, "pass --force");
        assert_eq!(fs::read(shell.path("x.bworld")).unwrap(), b"precious");
        shell.run(&format!("{line} --force"));
        assert_ne!(fs::read(shell.path("x.bworld")).unwrap(), b"precious");
        if line.contains("w.bworld") {
            shell.fails(&format!("{} --force", line.replace("x.bworld", "./w.bworld")), "in use");
        }
    }
    assert_eq!(fs::read_dir(shell.path("")).unwrap().count(), 3, "no temporary file is left");
}

#[test]
fn a_mirror_catches_up_and_refuses_to_lose_its_own_edits() {
    let shell = world(COLONY);
    assert_eq!(shell.run("mirror w.bworld copy"), "mirrored commit 1\n");
    shell.edit("w.bworld", "remove 11,-2\ncommit\nremove-layer heat\ncommit\nmeta title");
    assert_eq!(shell.json("mirror w.bworld copy"), json!({ "commit": 4 }));
    assert_eq!(shell.json("info copy"), shell.json("info w.bworld"));
    assert_equal(&shell, "w.bworld", "copy");

    shell.edit("copy", "terrain 0,0 rock");
    shell.fails("mirror w.bworld copy", "pass --force");
    assert_eq!(shell.json("get copy 0,0")["terrain"], "rock");
    shell.run("tag w.bworld private");
    shell.run("mirror w.bworld copy --force");
    assert_eq!(shell.json("tag copy"), json!({ "tags": {} }));
    assert_equal(&shell, "w.bworld", "copy");
}

#[test]
fn a_patch_applies_once_and_only_to_its_own_kind_of_file() {
    let shell = world(COLONY);
    for line in ["new old.bworld", "diff old.bworld w.bworld patch", "apply old.bworld patch"] {
        shell.run(line);
    }
    assert_eq!(shell.json("get old.bworld -3,4"), shell.json("get w.bworld -3,4"));
    assert_equal(&shell, "old.bworld", "w.bworld");
    shell.fails("apply old.bworld patch", "do not fit");

    shell.run("new g --size 4x4");
    shell.run("diff g g grid-patch");
    shell.fails("diff g w.bworld -", "one file is a grid");
    shell.fails("apply g patch", "needs a world");
    shell.fails("apply w.bworld grid-patch", "between grids");
    shell.fails("apply w.bworld g", "patch");
}

#[test]
fn compaction_gives_back_the_space_of_what_was_cleared() {
    let noise: String = (0..60_000u32).map(|n| format!("{:x}", n.wrapping_pow(5))).collect();
    let shell = world(&format!("{COLONY}data 99,99 {noise}"));
    // The writer is killed, since one that closes the file may compact it by itself.
    Running::start(&shell, "edit w.bworld").commit("clear 99,99");
    let (before, facts) = (shell.json("info w.bworld"), shell.json("compact w.bworld"));
    let len = fs::metadata(shell.path("w.bworld")).unwrap().len();
    assert!(facts["bytes"] == len && facts["bytes_before"].as_u64() > Some(3 * len), "{facts}");
    assert_eq!(shell.json("info w.bworld"), before);
}

#[test]
fn salvage_writes_a_sound_world_and_lists_what_was_lost() {
    let shell = world(COLONY);
    assert_eq!(shell.json("salvage w.bworld whole"), json!({ "commit": 1, "lost": [] }));
    assert_equal(&shell, "w.bworld", "whole");

    // The first tile of a compact file is straight after its header.
    let mut bytes = fs::read(shell.path("whole")).unwrap();
    bytes[8192] ^= 1;
    fs::write(shell.path("hurt"), &bytes).unwrap();
    shell.fails("verify hurt", "cannot be read");
    shell.fails("salvage hurt whole", "pass --force");
    let lost = &shell.json("salvage hurt whole --force")["lost"];
    assert_eq!((&lost[0]["what"], &lost[0]["area"][2]), (&json!("the cells"), &json!(64)));
    assert_eq!(shell.json("verify whole")["ok"], true);
    assert_eq!(fs::read(shell.path("hurt")).unwrap(), bytes);
}
