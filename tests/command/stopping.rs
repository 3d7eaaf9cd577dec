//! Being stopped by a signal, and running out of memory.
#![cfg(unix)]

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::{Shell, send};

/// Runs the command after a line of shell that changes what it inherits.
fn after(shell: &Shell, setup: &str, line: &str) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{setup}; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_bytegrid")])
        .current_dir(shell.path(""))
        .stdin(Stdio::null());
    command
}

fn count_files(shell: &Shell) -> usize {
    fs::read_dir(shell.path("")).unwrap().count()
}

/// Waits until the command has written something to its temporary file.
fn start_writing(shell: &Shell, mut command: Command) -> Child {
    let mut child = command.spawn().unwrap();
    let is_under_way = |entry: fs::DirEntry| {
        entry.file_name().to_string_lossy().ends_with(".tmp") && entry.metadata().unwrap().len() > 0
    };
    while !fs::read_dir(shell.path("")).unwrap().flatten().any(is_under_way) {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it could be stopped");
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

/// Undoes any ignoring of the signal that this process has inherited.
#[allow(unsafe_code)]
fn heeding(signal: i32, mut command: Command) -> Command {
    use std::os::unix::process::CommandExt;

    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, libc::SIG_DFL);
            Ok(())
        })
    };
    command
}

#[test]
fn a_signal_leaves_the_old_file_and_no_temporary_one() {
    let shell = Shell::new();
    shell.run("new w --size 40000x40000");
    fs::write(shell.path("x"), "precious").unwrap();
    for line in
        ["maze x --size 40000x40000 --seed 1 --force", "export w x --format movingai --force"]
    {
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            let mut child = start_writing(&shell, heeding(signal, shell.command(line)));
            send(&child, signal);
            assert_eq!(child.wait().unwrap().signal(), Some(signal));
            assert_eq!(count_files(&shell), 2, "{line}");
            assert_eq!(fs::read(shell.path("x")).unwrap(), b"precious");
        }
    }
}

#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    let shell = Shell::new();
    let command = after(&shell, "trap '' HUP", "maze x --size 40000x40000 --seed 1");
    let mut child = start_writing(&shell, command);
    send(&child, libc::SIGHUP);
    std::thread::sleep(Duration::from_millis(100));
    send(&child, libc::SIGTERM);
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
}

#[test]
#[cfg(target_os = "linux")]
fn under_any_memory_cap_a_command_finishes_or_says_why_not() {
    let shell = Shell::new();
    shell.run("new line --size 300000x1");
    shell.run("new blank --size 2000x2000");
    shell.run("new lava --size 2000x2000");
    shell.exits(0, "edit lava", "terrain 0,0,2000x2000 lava\ncommit\n");
    for line in
        ["path line 0,0 299999,0 --json", "diff blank lava - ", "show lava --region 0,0,2000x2000"]
    {
        // The cap is on data alone, so the size of the program does not matter.
        let finishes = |mib: u32| {
            let run = after(&shell, &format!("ulimit -d {}", mib << 10), line).output().unwrap();
            let message = String::from_utf8_lossy(&run.stderr);
            let is_told = run.status.code() == Some(1) && message.contains("out of memory");
            assert!(run.status.success() || is_told, "{line} in {mib} MiB: {message}");
            run.status.success()
        };
        let enough = (4..400).step_by(3).find(|&mib| finishes(mib));
        assert!(enough.is_some_and(|mib| mib > 4), "{line} finished in {enough:?} MiB");
    }
}
