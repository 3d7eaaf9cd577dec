//! The `bytegrid` command, run as a script would run it.

mod conventions;
mod kills;
mod stopping;
mod workflows;
mod worlds;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

/// A directory to run commands in.
struct Shell(tempfile::TempDir);

impl Shell {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bytegrid"));
        command
            .args(line.split(' '))
            .current_dir(self.0.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Standard output and standard error.
    #[track_caller]
    fn exits(&self, code: i32, line: &str, input: &str) -> (String, String) {
        let run = assert_cmd::Command::from_std(self.command(line))
            .write_stdin(input)
            .assert()
            .code(code);
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        (text(&run.get_output().stdout), text(&run.get_output().stderr))
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        self.exits(0, line, "").0
    }

    #[track_caller]
    fn edit(&self, file: &str, script: &str) -> String {
        self.exits(0, &format!("edit {file}"), script).0
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    fn fails(&self, line: &str, words: &str) {
        let (out, message) = self.exits(1, line, "");
        assert!(out.is_empty() && message.contains(words), "{message:?} does not say {words:?}");
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn send(child: &std::process::Child, signal: i32) {
    // SAFETY: `kill` takes plain numbers, and the id is that of a child that has not been reaped.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}
