//! Exit codes, `--force`, pipes and damage, across the commands.

use std::fs;
use std::io::{BufRead, BufReader, Write};

use crate::Shell;

#[test]
fn wrong_usage_exits_2() {
    let shell = Shell::new();
    shell.run("new w --size 4x4");
    for line in [
        "frobnicate",
        "new x",
        "new x --size 4",
        "get w 1",
        "show w --region 1,2",
        "export w out.txt",
        "export w - --format lbreakout",
        "import - x --level 0",
    ] {
        assert_eq!(shell.exits(2, line, "").0, "");
    }
    assert!(
        shell.run("--version").contains(env!("CARGO_PKG_VERSION"))
            && shell.run("completions bash").contains("add-bricks")
    );
    shell.fails("new x --size 4000000000x1", "too large");
}

#[test]
fn a_usage_error_escapes_control_characters() {
    let shell = Shell::new();
    for line in
        ["bad\r\u{9b}", "new x --size 4\r\u{9b}", "new --\r\u{9b}", "export w x --format=\r\u{9b}"]
    {
        let (_, message) = shell.exits(2, line, "");
        assert!(message.contains("\\r\\u{9b}"), "{message:?}");
        assert!(!message.contains(|letter: char| letter.is_control() && letter != '\n'));
    }
}

#[test]
fn nothing_is_replaced_without_force() {
    let shell = Shell::new();
    shell.run("new w --size 4x4");
    shell.run("export w w.map");
    for line in [
        "new x --size 2x2",
        "maze x --size 2x2",
        "mines x --size 2x2 --count 1",
        "import w.map x",
        "export w x --format png",
        "diff w w x",
        "path w 0,0 1,1 --png x",
    ] {
        fs::write(shell.path("x"), "precious").unwrap();
        shell.fails(line, "already exists: pass --force");
        assert_eq!(fs::read(shell.path("x")).unwrap(), b"precious");
        shell.run(&format!("{line} --force"));
        assert_ne!(fs::read(shell.path("x")).unwrap(), b"precious");
    }
    shell.fails("export w w --format maze --force", "in use");
    assert_eq!(fs::read_dir(shell.path("")).unwrap().count(), 3, "no temporary file is left");
}

#[test]
fn no_command_answers_from_a_damaged_page() {
    let shell = Shell::new();
    shell.run("new w --size 8x8");
    let mut bytes = fs::read(shell.path("w")).unwrap();
    bytes[shell.json("info w")["cells_offset"].as_u64().unwrap() as usize + 9] = 2;
    fs::write(shell.path("w"), bytes).unwrap();
    for line in [
        "verify w",
        "stats w",
        "get w 1,1",
        "show w",
        "export w w.png",
        "path w 0,0 3,3",
        "diff w w p",
        "add-bricks w",
    ] {
        shell.fails(line, "cells (0, 0) to (7, 7) fail their checksum");
    }
}

#[test]
fn a_closed_pipe_ends_quietly_except_in_an_edit() {
    let shell = Shell::new();
    shell.run("new w --size 2000x2000");
    for (line, code) in
        [("export w - --format maze", 0), ("show w --region 0,0,999x999", 0), ("edit w", 1)]
    {
        let mut child = shell.command(line).spawn().unwrap();
        drop(child.stdout.take());
        let _ = child.stdin.take().unwrap().write_all(b"commit\ncommit\n");
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr.is_empty()), (Some(code), code == 0));
    }
}

#[test]
fn another_process_finds_a_file_in_use_at_once() {
    let shell = Shell::new();
    shell.run("new w --size 4x4");
    let mut writer = shell.command("edit w").spawn().unwrap();
    writeln!(writer.stdin.as_ref().unwrap(), "commit").unwrap();
    assert_eq!(
        BufReader::new(writer.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap(),
        "committed 1"
    );
    for line in ["info w", "edit w", "new w --size 1x1 --force"] {
        shell.fails(line, "is in use");
    }
    assert!(writer.wait().unwrap().success());
}
