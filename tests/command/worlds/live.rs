//! Reading and following a world while another process writes it.

use super::{COLONY, Running, world};

#[test]
fn every_reading_command_works_beside_a_writer_and_no_other_writer_does() {
    let shell = world(COLONY);
    shell.run("backup w.bworld old");
    let mut writer = Running::start(&shell, "edit w.bworld");
    writer.commit("set heat 0,0 1");
    writer.type_in("set heat 0,0 2");
    for line in [
        "info w.bworld",
        "stats w.bworld",
        "get w.bworld 0,0",
        "meta w.bworld title",
        "show w.bworld",
        "verify w.bworld",
        "path w.bworld 0,0 -9,-9",
        "backup w.bworld backup",
        "mirror w.bworld mirror",
    ] {
        assert_eq!(shell.json(line)["commit"], 2, "{line}");
    }
    assert_eq!(
        shell.run("export w.bworld - --format csv --layer heat --region 0,0,2x1"),
        "1.0,20.0\n"
    );
    shell.run("diff old w.bworld patch");
    for line in [
        "edit w.bworld",
        "compact w.bworld",
        "apply w.bworld patch",
        "new w.bworld --force",
        "backup old w.bworld --force",
        "mirror old w.bworld --force",
        "export old w.bworld --format png --force",
        "import patch w.bworld --into",
    ] {
        shell.fails(line, "is in use");
    }
    writer.commit("");
    assert_eq!(shell.json("get w.bworld 0,0")["layers"]["heat"], 2.0);
}

#[test]
fn followers_see_each_commit_through_restarts_and_compactions() {
    let shell = world("");
    let mut show = Running::start(&shell, "show w.bworld --follow --json");
    let mut mirror = Running::start(&shell, "mirror w.bworld copy --follow");
    assert_eq!(
        (show.json()["text"].clone(), mirror.line()),
        ("".into(), "mirrored commit 0".into())
    );
    for commit in 1..=3 {
        shell.edit("w.bworld", &format!("terrain -{commit},0 rock"));
        let frame = show.json();
        assert_eq!(frame["commit"], commit);
        assert_eq!(frame["text"], shell.run("show w.bworld"));
        assert_eq!(mirror.line(), format!("mirrored commit {commit}"));
        assert_eq!(shell.json("stats copy")["terrain"]["rock"], commit);
        shell.run("compact w.bworld");
    }
    drop(mirror);
    shell.edit("w.bworld", "terrain 0,0 rock");
    assert_eq!(shell.run("mirror w.bworld copy"), "mirrored commit 4\n");
}

#[test]
#[cfg(unix)]
fn a_follower_ends_with_its_pipe_even_if_no_commit_comes() {
    use std::io::{BufRead, BufReader};

    let shell = world("");
    let mut child = shell.command("show w.bworld --follow").spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "commit 0: empty");
    assert!(child.wait().unwrap().success());
}
