//! Tagging a commit, reading it, and going back to it.

use serde_json::json;

use super::{COLONY, world};

#[test]
fn a_tagged_commit_can_be_read_and_gone_back_to() {
    let shell = world(COLONY);
    let (cell, info) = (shell.json("get w.bworld -3,4"), shell.json("info w.bworld"));
    assert_eq!(shell.json("tag w.bworld dawn"), json!({ "tags": { "dawn": 1 } }));
    shell.edit(
        "w.bworld",
        "clear -9,-9,30x30\nmeta title\ncommit\ntag \"no\u{1b}on\"\nterrain 50,50 rock",
    );
    assert_eq!(shell.run("tag w.bworld"), "1 \"dawn\"\n2 \"no\\u{1b}on\"\n");
    assert_eq!(shell.json("get w.bworld -3,4 --as-of dawn"), cell);
    assert_eq!(shell.json("info w.bworld --as-of 1"), info);
    assert_eq!(shell.json("meta w.bworld title --as-of dawn")["data"], "My Colony");
    shell.run("backup w.bworld then.bworld --as-of dawn");
    assert_eq!(shell.json("tag then.bworld"), json!({ "tags": { "dawn": 1 } }));

    let reverted = shell.json("revert w.bworld --to dawn --region -3,4,1x1");
    assert_eq!(reverted, json!({ "commit": 4, "skipped": 0, "layers_left_out": [] }));
    assert_eq!(shell.json("get w.bworld -3,4")["data"], cell["data"]);
    assert_eq!(shell.json("get w.bworld 50,50")["terrain"], "rock");
    shell.run("revert w.bworld --to dawn");
    assert_eq!(shell.json("info w.bworld")["extent"], info["extent"]);

    shell.fails("tag w.bworld dawn", "already names commit 1");
    shell.fails("get w.bworld 0,0 --as-of 3", "3 is not kept");
    assert_eq!(shell.json("tag w.bworld dawn --force")["tags"]["dawn"], 5);
    shell.run("tag w.bworld dawn --delete");
    shell.fails("stats w.bworld --as-of dawn", "none named");
    let output = shell.command("compact w.bworld --as-of 2").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    shell.run("new g --size 4x4");
    shell.fails("info g --as-of 1", "--as-of needs a world");
}
