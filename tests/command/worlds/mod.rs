//! The command on worlds.

mod awkward;
mod copies;
mod differences;
mod endurance;
mod exchange;
#[cfg(unix)]
mod git;
mod history;
mod kills;
mod live;
mod merging;
mod reading;
mod routes;
mod tags;
mod zooms;

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout};

use serde_json::Value;

use crate::Shell;

const COLONY: &str = "\
layer heat f32 20
edge-layer \"Oak doors\" u8
set heat -8,-8,4x2 0
set heat -3,4 35.5
edge \"Oak doors\" -3,4 left 1
terrain -3,4 lava
wall -3,4 up on
flags -3,4 5
place 10,-2 7 4x2
data -3,4 Hot,  Very hot
block-data 11,-2 owner: 7
meta title My Colony
";

/// A shell with the world `w.bworld`, in which the script has been run.
fn world(script: &str) -> Shell {
    let shell = Shell::new();
    shell.run("new w.bworld");
    shell.edit("w.bworld", script);
    shell
}

/// A command that goes on running. It is killed when this is dropped, so a failed test leaves none.
struct Running {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    fn start(shell: &Shell, line: &str) -> Self {
        let mut child = shell.command(line).stderr(std::process::Stdio::inherit()).spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    #[track_caller]
    fn line(&mut self) -> String {
        self.lines.next().expect("the command has ended").unwrap()
    }

    #[track_caller]
    fn json(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    fn type_in(&mut self, text: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{text}").unwrap();
    }

    /// Has `edit` make a commit, and waits for it.
    #[track_caller]
    fn commit(&mut self, edits: &str) {
        self.type_in(&format!("{edits}\ncommit"));
        assert!(self.line().starts_with("committed"));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and(self.child.wait());
    }
}
