//! Keeping history, listing it, reading past commits, and taking edits back.

use bytegrid::World;
use bytegrid::world::Keep;
use serde_json::{Value, json};

use super::world;
use crate::Shell;

/// Commit 1 has two layers, and starts the history. Commits 2 to 5 are a raid and its repairs.
fn raided(policy: &str) -> Shell {
    let shell = world("layer floors u8\nlayer heat f32 20");
    shell.run(&format!("history w.bworld {policy}"));
    let script = "\
author Alice\nnote laid a floor\nset floors 0,0,4x1 1\nset heat 0,0 30\ncommit\ntag built
author mallory\nterrain 0,0 lava\nset floors 0,0,4x1 9\nset heat 0,0 900\ncommit deferred
AUTHOR Alice\nset floors 3,0 2\ncommit
author mallory\nterrain 500,500 lava";
    assert_eq!(shell.edit("w.bworld", script), "committed 1\ncommitted 3\ncommitted 4\n");
    shell
}

fn logged(shell: &Shell, options: &str, key: &str) -> Value {
    let log = shell.json(format!("log w.bworld {options}").trim());
    log["commits"].as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

fn floors(shell: &Shell, options: &str) -> String {
    shell.run(
        format!("export w.bworld - --format csv --layer floors --region 0,0,4x1 {options}").trim(),
    )
}

fn time_of(shell: &Shell, commit: u64) -> String {
    logged(shell, &format!("--as-of {commit} --limit 1"), "time")[0].as_str().unwrap().into()
}

#[test]
fn the_policy_is_shown_set_added_to_and_dropped() {
    let shell = world("layer heat f32");
    let policy = |options: &str| {
        let facts = shell.json(format!("history w.bworld {options}").trim());
        json!([facts["keep"], facts["max_bytes"], facts["except"], facts["oldest"]])
    };
    assert_eq!(policy(""), json!(["none", null, [], 1]));
    assert_eq!(policy("--keep 30d --except heat"), json!(["30d", null, ["heat"], 1]));
    shell.edit("w.bworld", "terrain 0,0 lava");
    assert_eq!(policy("--max-size 2"), json!(["30d", 2 << 20, ["heat"], 1]));
    assert_eq!(policy("--keep 90m"), json!(["1h 30m", null, [], 1]));
    assert_eq!(policy("--keep ALL"), json!(["all", null, [], 1]));
    assert!(shell.json("history w.bworld")["bytes"].as_u64().unwrap() > 0);
    assert!(
        shell.exits(0, "history w.bworld --except haet", "").1.contains("no layer named \"haet\"")
    );

    for wrong in [
        "--keep 30",
        "--keep 0d",
        "--keep=-1d",
        "--keep 1y",
        "--keep none --max-size 1",
        "--keep all --as-of 1",
    ] {
        shell.exits(2, &format!("history w.bworld {wrong}"), "");
    }
    assert_eq!(policy("--keep none"), json!(["none", null, [], 2]));
    assert_eq!(shell.json("log w.bworld"), json!({ "commits": [] }));
    shell.fails("revert w.bworld --author mallory", "keeps no history");
}

#[test]
fn the_log_is_filtered_by_place_author_and_time() {
    let shell = raided("--keep all");
    assert_eq!(logged(&shell, "", "commit"), json!([5, 4, 3, 2]));
    assert_eq!(logged(&shell, "", "author"), json!(["mallory", "Alice", "mallory", "Alice"]));
    assert_eq!(logged(&shell, "", "note"), json!([null, null, null, "laid a floor"]));
    assert_eq!(logged(&shell, "", "tags"), json!([[], [], [], ["built"]]));
    for (options, commits) in [
        ("--region -1,0,2x1", json!([3, 2])),
        ("--author mallory", json!([5, 3])),
        ("--author mallory --region 3,0,1x1", json!([3])),
        ("--since built --limit 2", json!([5, 4])),
        ("--since 4", json!([5])),
        ("--since built --until 4", json!([4, 3])),
        ("--until 2001-01-01T00:00:00Z", json!([])),
        ("--since 2001-01-01T00:00:00+01:00", json!([5, 4, 3, 2])),
        (&format!("--since {}", time_of(&shell, 4)), json!([5, 4])),
    ] {
        assert_eq!(logged(&shell, options, "commit"), commits, "{options}");
    }
    shell.fails("log w.bworld --since 2026-01-01", "nor a time such as");
    assert!(shell.exits(2, "log w.bworld --since 2026-01-01T10:00:00", "").1.contains("offset"));
}

#[test]
fn a_person_is_shown_the_newest_commits_with_their_texts_escaped() {
    let shell = raided("--keep all");
    let many: String = (0..30).map(|x| format!("terrain {x},9 rock\ncommit deferred\n")).collect();
    shell.edit(
        "w.bworld",
        &(many + "author e\u{1b}[2J\" note \"x\nnote a\u{9b}b\u{202e}\nterrain 7,7 rock"),
    );
    let (out, message) = shell.exits(0, "log w.bworld", "");
    let expected = r#"by "e\u{1b}[2J\" note \"x" note "a\u{9b}b\u{202e}""#;
    assert_eq!(out.lines().next().unwrap(), format!("36 {} {expected}", time_of(&shell, 36)));
    assert!(out.lines().count() == 20 && message.contains("--limit"));
    assert_eq!(logged(&shell, "", "commit").as_array().unwrap().len(), 35);
    assert!(!shell.run("log w.bworld --json").trim().contains(char::is_control));

    let (_, message) = shell.exits(1, "edit w.bworld", &format!("author {}", "x".repeat(256)));
    assert!(message.contains("line 1") && message.contains("255"), "{message}");
    shell.run("new g --size 4x4");
    for line in ["author me", "commit deferred"] {
        assert!(shell.exits(1, "edit g", line).1.contains("needs a world"));
    }
}

#[test]
fn a_past_commit_is_named_by_its_number_its_tag_or_a_time() {
    let shell = raided("--keep all");
    assert_eq!(floors(&shell, "--as-of 1"), "0,0,0,0\n");
    assert_eq!(floors(&shell, "--as-of built"), "1,1,1,1\n");
    assert_eq!(floors(&shell, &format!("--as-of {}", time_of(&shell, 3))), "9,9,9,9\n");
    assert_eq!(floors(&shell, "--as-of 9000-01-01t00:00:00z"), "9,9,9,2\n");
    shell.fails("info w.bworld --as-of 2001-01-01T00:00:00Z", "oldest");

    assert_eq!(shell.json("diff w.bworld --from 3 --to 4")["layers"], json!({ "floors": 1 }));
    assert_eq!(shell.json("diff w.bworld --from 3")["cells"], 2);
    assert_eq!(shell.json("diff w.bworld --from 3 --region 0,0,9x9")["cells"], 1);
    assert_eq!(shell.run("diff w.bworld --from built --to 2"), "the commits are equal\n");
    shell.run("diff w.bworld --from 2 --to 3 --png d.png");
    for wrong in
        ["diff w.bworld", "diff w.bworld --to 2", "diff w.bworld other --from 2", "revert w.bworld"]
    {
        shell.exits(2, wrong, "");
    }

    let reverted = shell.json(&format!("revert w.bworld --to {}", time_of(&shell, 3)));
    assert_eq!((&reverted["commit"], floors(&shell, "")), (&json!(6), "9,9,9,9\n".into()));
    assert_eq!(logged(&shell, "--limit 1", "note"), json!(["went back to commit 3"]));
}

#[test]
fn an_author_is_taken_back_except_where_others_came_later() {
    let shell = raided("--keep all");
    let terrain = |cell: &str| shell.json(&format!("get w.bworld {cell}"))["terrain"].clone();
    assert_eq!(shell.json("revert w.bworld --author nobody")["commit"], 5);
    shell.exits(2, "revert w.bworld --author=", "");
    let reverted = shell.json("revert w.bworld --author mallory --region -9,-9,20x20");
    assert_eq!((&reverted["commit"], &reverted["skipped"]), (&json!(6), &json!(1)));
    assert_eq!(floors(&shell, ""), "1,1,1,2\n");
    assert_eq!([terrain("0,0"), terrain("500,500")], ["grass", "lava"]);

    let reverted = shell.json("revert w.bworld --author mallory --since 4");
    assert_eq!((&reverted["reverted"], &reverted["skipped"]), (&json!(1), &json!(0)));
    assert_eq!(terrain("500,500"), "grass");
}

#[test]
fn several_authors_are_taken_back_together_as_far_as_the_history_reaches() {
    let shell = raided("--keep all");
    shell.run("history w.bworld --forget-before 2");
    let messages =
        shell.exits(0, "revert w.bworld --author mallory --author Alice --since 1", "").1;
    assert!(messages.contains("took back 3 commits"), "{messages}");
    assert!(messages.contains("any edits up to commit 2 stay"), "{messages}");
    assert_eq!(shell.json("diff w.bworld --from 2")["equal"], true);
}

#[test]
fn a_layer_that_is_left_out_is_skipped_with_a_message() {
    let shell = raided("--keep all --except heat");
    let heat =
        |options: &str| shell.json(&format!("get w.bworld 0,0{options}"))["layers"]["heat"].clone();
    assert_eq!(heat(" --as-of built"), 30.0);
    shell.fails("show w.bworld --layer heat --as-of 3", "heat");
    shell.edit("w.bworld", "set heat 0,0 50");
    for line in [
        "diff w.bworld --from 3",
        "backup w.bworld then.bworld --as-of 3",
        "revert w.bworld --author Alice --since 3",
        "revert w.bworld --to 1",
    ] {
        assert!(shell.exits(0, line, "").1.contains("skipped the layer \"heat\""), "{line}");
    }
    assert_eq!((heat(""), floors(&shell, "")), (json!(50.0), "0,0,0,0\n".into()));
}

#[test]
fn a_backup_has_the_past_unless_told_not_to_and_forgetting_erases_it() {
    let shell = raided("--keep all");
    shell.run("backup w.bworld all.bworld");
    shell.run("backup w.bworld bare.bworld --no-history");
    assert_eq!(shell.json("log all.bworld"), shell.json("log w.bworld"));
    assert_eq!(shell.json("log bare.bworld"), json!({ "commits": [] }));
    assert_eq!(shell.json("tag bare.bworld"), json!({ "tags": {} }));
    assert_eq!(shell.json("diff bare.bworld w.bworld")["equal"], true);

    shell.fails("history w.bworld --keep none --forget-before 99", "99");
    assert_eq!(shell.json("history w.bworld --forget-before 4")["oldest"], 4);
    assert_eq!(logged(&shell, "", "commit"), json!([5]));
    shell.fails("get w.bworld 0,0 --as-of 3", "4");
    assert_eq!(floors(&shell, "--as-of built"), "1,1,1,1\n");
}

/// The pixels of each frame of a PNG.
fn frames(shell: &Shell, options: &str) -> Vec<Vec<u8>> {
    shell.run(&format!("export w.bworld out.png --force --scale 1 {options}"));
    let file = std::io::Cursor::new(std::fs::read(shell.path("out.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let count = reader.info().animation_control.map_or(1, |control| control.num_frames);
    let next = |_| {
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).map(|_| pixels).unwrap()
    };
    (0..count).map(next).collect()
}

#[test]
fn a_time_lapse_has_the_picture_of_each_commit_and_one_legend() {
    let shell = raided("--keep all");
    let region = "--region -1,0,502x501";
    let stills =
        [1, 4, 5].map(|commit| frames(&shell, &format!("{region} --as-of {commit}")).remove(0));
    assert!(
        frames(&shell, &format!("{region} --from 1 --every 3")) == stills && stills[1] != stills[2]
    );
    assert_eq!(frames(&shell, "--from built --as-of 4").len(), 3);

    // The four cells are 0 0 0 0, 1 1 1 1, 9 9 9 9 and 9 9 9 2. Drawn apart, 1 and 9 would share a colour.
    let film = frames(&shell, "--from 1 --as-of 4 --layer floors");
    let colour = |frame: usize, x: usize| &film[frame][3 * x..][..3];
    assert!(
        colour(0, 0) != colour(1, 0)
            && colour(1, 0) != colour(2, 0)
            && colour(3, 0) != colour(3, 3)
    );
    assert_eq!(colour(2, 0), colour(3, 0));

    shell.edit("w.bworld", "layer late u8\nset late 0,0 1");
    assert_eq!(frames(&shell, "--from 5 --layer late").len(), 2);
    for wrong in ["out.csv --from 1", "x.png --every 2", "x.png --from 1 --every 0"] {
        shell.exits(2, &format!("export w.bworld {wrong}"), "");
    }
    shell.fails("export w.bworld x.png --from 0", "oldest");
}

#[test]
fn another_process_sees_each_commit_with_its_entry_beside_the_writer() {
    let shell = world("layer floors u32");
    let mut world = World::open(shell.path("w.bworld")).unwrap();
    world.keep_history(Keep::all()).and(world.tag("empty")).unwrap();
    let (layer, commits) = (world.layer::<u32>("floors").unwrap(), world.reader());
    let write = || {
        let mut tx = world.begin()?;
        let number = tx.commit_number() + 1;
        tx.set_value((0, 0), layer, number as u32).and(tx.set_author(&number.to_string()))?;
        match tx.commit_deferred()? % 50 {
            10 => world.checkpoint(),
            30 => world.compact(),
            _ => Ok(()),
        }
    };
    let read = || {
        let known = commits.latest().unwrap().commit_number();
        let newest = &shell.json("log w.bworld --limit 1")["commits"][0];
        let Some(commit) = newest["commit"].as_u64() else { return assert_eq!(known, 1) };
        assert!(commit >= known && newest["author"] == json!(commit.to_string()), "{newest}");
        assert_eq!(floors(&shell, &format!("--as-of {commit}")), format!("{commit},0,0,0\n"));
        assert_eq!(floors(&shell, "--as-of empty"), "0,0,0,0\n");
    };
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| (0..15).for_each(|_| read()));
        std::iter::repeat_with(write)
            .take_while(|_| !reader.is_finished())
            .for_each(Result::unwrap);
    });
}
