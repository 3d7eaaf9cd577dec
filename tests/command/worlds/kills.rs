//! A real writer, killed again and again while other processes read.
#![cfg(unix)]

use std::fs;
use std::io::Write;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Running, world};
use crate::{Shell, send};

pub const FOLLOW: &str = "show w.bworld --follow --json --layer a --region -2,0,4x1";

#[test]
fn no_reader_sees_a_torn_or_older_state_as_writers_are_killed() {
    kill_writers(16, usize::MAX);
}

#[test]
#[ignore = "writes about a gigabyte"]
fn two_hundred_kills_with_compactions_beside_the_commits() {
    let written = kill_writers(200, 10);
    assert!(
        written > 512 << 20,
        "too little was written for the bound on the file to mean anything"
    );
}

pub fn noise() -> String {
    let mut state = 1_u64;
    let letter = |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        char::from(b'0' + (state >> 58) as u8)
    };
    (0..256 << 10).map(letter).collect()
}

/// Commit `n` writes its number to two tiles of one layer, to another layer and to a cell's data.
/// It also replaces one of four rows of noise, which leaves dead bytes for compactions.
pub fn script(n: u64, noise: &str) -> String {
    let piece = |x: usize| &noise[x * 8000 + n as usize % 1000..][..8000];
    let row: String = (0..32).map(|x| format!("data {x},{} {}\n", 1 + n % 4, piece(x))).collect();
    format!("set a -2,0,2x1 {n}\nset b 0,0 {n}\n{row}data 0,0 {n}\nset a 0,0,2x1 {n}\ncommit\n")
}

/// What the threads of the test share.
#[derive(Default)]
struct Watch {
    /// The highest commit that a writer has reported or a reader has seen.
    known: AtomicU64,
    longest_file: AtomicU64,
    is_over: AtomicBool,
}

/// Returns about how many bytes were committed. One in `long_every` writers runs until it starts a
/// compaction by itself.
fn kill_writers(kills: usize, long_every: usize) -> u64 {
    let noise = noise();
    let shell = world(&format!("layer a u32\nlayer b u64\n{}", script(1, &noise)));
    let (mut follower, mut stopped) =
        (Running::start(&shell, FOLLOW), Running::start(&shell, FOLLOW));
    assert_eq!(commit_of_frame(&stopped.json()), 1);
    send(&stopped.child, libc::SIGSTOP);

    let watch = Watch::default();
    let (mut last, mut in_compaction) = (1, 0);
    let (frames, reads) = thread::scope(|scope| {
        let Running { child, lines } = &mut follower;
        let frames = scope.spawn(|| {
            let frames = lines.map(|line| commit_of_frame(&line.unwrap().parse().unwrap()));
            frames.collect::<Vec<_>>()
        });
        let reads = scope.spawn(|| keep_reading(&shell, &watch));
        let writers = scope.spawn(|| {
            for round in 0..kills {
                let is_long = round % long_every == long_every - 1;
                in_compaction +=
                    usize::from(kill_one(&shell, &watch, &noise, &mut last, round, is_long));
            }
        });
        let killed = writers.join();
        watch.is_over.store(true, SeqCst);
        let ended = child.try_wait().unwrap();
        child.kill().unwrap();
        assert!(killed.is_ok() && ended.is_none(), "the follower ended with {ended:?}");
        (frames.join().unwrap(), reads.join().unwrap())
    });
    assert!(frames.len() > 1 && frames.is_sorted_by(|a, b| a < b), "{frames:?}");
    assert!(in_compaction > 0, "no kill came during a compaction");

    send(&stopped.child, libc::SIGCONT);
    while commit_of_frame(&stopped.json()) != last {}
    assert_eq!(shell.json("verify w.bworld")["commit"], last);
    shell.run("backup w.bworld live");
    let (live, longest) =
        (fs::metadata(shell.path("live")).unwrap().len(), watch.longest_file.into_inner());
    println!(
        "{last} commits, {kills} kills ({in_compaction} in a compaction), {} frames, {reads} reads; \
         {live} live bytes, and at most {longest} in the file",
        frames.len()
    );
    assert!(longest <= 2 * live + (128 << 20));
    last * noise.len() as u64
}

pub fn commit_of_frame(frame: &Value) -> u64 {
    let words: Vec<_> = frame["text"].as_str().unwrap().split_whitespace().collect();
    assert_eq!(words, ["AAAAAAAA", "AA", &frame["commit"].to_string()], "a torn frame");
    frame["commit"].as_u64().unwrap()
}

/// The commit that a new process finds in a file, which must be whole.
pub fn whole_commit(shell: &Shell, file: &str) -> u64 {
    let cell = shell.json(&format!("get {file} 0,0"));
    let commit = cell["commit"].as_u64().unwrap();
    assert_eq!(
        json!([cell["layers"], cell["data"]]),
        json!([{ "a": commit, "b": commit }, commit.to_string()])
    );
    commit
}

/// Checks that a new process sees one whole commit, which is no older than any known before.
fn read_whole_commit(shell: &Shell, watch: &Watch) -> u64 {
    let (known, commit) = (watch.known.load(SeqCst), whole_commit(shell, "w.bworld"));
    assert!(commit >= known, "commit {commit} was read after {known}");
    watch.known.fetch_max(commit, SeqCst);
    commit
}

fn keep_reading(shell: &Shell, watch: &Watch) -> u64 {
    let mut reads = 0;
    while !watch.is_over.load(SeqCst) {
        let commit = read_whole_commit(shell, watch);
        reads += 1;
        if reads % 8 == 0 {
            assert!(shell.json("verify w.bworld")["commit"].as_u64() >= Some(commit));
        }
    }
    reads
}

/// A compaction's new file is there from its start until it takes the world's name.
fn is_compacting(shell: &Shell) -> bool {
    fs::read_dir(shell.path("")).unwrap().count() > 1
}

/// Kills a writer: in turn while it recovers, at its first commits, later, and as it compacts on
/// closing. Updates `last`, and returns whether a compaction was under way.
fn kill_one(
    shell: &Shell,
    watch: &Watch,
    noise: &str,
    last: &mut u64,
    round: usize,
    is_long: bool,
) -> bool {
    let (first, awaited) = (*last + 1, if is_long { 1 } else { [0, 1, 3, 12][round % 4] });
    let closes = round % 4 == 3 && !is_long;
    let mut writer = Running::start(shell, "edit w.bworld");
    let Running { child, lines } = &mut writer;
    let (mut input, reported) = (child.stdin.take().unwrap(), AtomicU64::new(0));
    thread::scope(|scope| {
        let commits = first..if closes { first + awaited } else { first + 2000 };
        scope.spawn(move || {
            commits.into_iter().try_for_each(|n| input.write_all(script(n, noise).as_bytes()))
        });
        scope.spawn(|| {
            for (commit, _) in (first..).zip(lines) {
                watch.known.fetch_max(commit, SeqCst);
                reported.fetch_add(1, SeqCst);
            }
        });
        let is_time =
            || reported.load(SeqCst) >= awaited && (!(closes || is_long) || is_compacting(shell));
        while !is_time() && child.try_wait().unwrap().is_none() {
            watch
                .longest_file
                .fetch_max(fs::metadata(shell.path("w.bworld")).unwrap().len(), SeqCst);
            thread::sleep(Duration::from_micros(500));
        }
        // The later kills of a compaction come as it catches up, or takes the name.
        let most = if is_long { 200_000 } else { 20_000 };
        thread::sleep(Duration::from_micros((round as u64 / 4).pow(2) * 7919 % most));
        child.kill().unwrap();
        assert!(child.wait().unwrap().code().is_none_or(|code| code == 0), "the writer failed");
    });
    let (reported, found) = (*last + reported.into_inner(), read_whole_commit(shell, watch));
    assert!(
        found == reported || found == reported + 1,
        "{reported} were reported, and {found} are there"
    );
    *last = found;
    awaited > 0 && is_compacting(shell)
}
