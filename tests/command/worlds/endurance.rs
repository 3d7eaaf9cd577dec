//! A world under a writer, readers, a mirror, backups, tags, expiry and kills, for minutes on end.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::thread;
use std::time::{Duration, Instant};

use super::kills::{FOLLOW, commit_of_frame, noise, script, whole_commit};
use super::{Running, world};
use crate::Shell;

const TICK: Duration = Duration::from_millis(25);
const MIB: u64 = 1 << 20;

/// What must level off, and by how much each may still differ between two stretches of time.
const MEASURES: [(&str, u64); 7] = [
    ("writer's memory, MiB", 32),
    ("mirror's memory, MiB", 32),
    ("follower's memory, MiB", 32),
    ("writer's open files", 3),
    ("mirror's open files", 3),
    ("follower's open files", 3),
    ("disk, MiB", 96),
];

/// In the first third of the time, the writer and the mirror are killed in turn, and tags are moved. The two
/// that are then left run to the end, and the peaks of the last third are held to those of the second.
#[test]
#[ignore = "takes `BYTEGRID_MINUTES`, which is 20 by default"]
fn memory_files_and_disk_level_off_and_all_copies_agree() {
    let minutes = std::env::var("BYTEGRID_MINUTES").map_or(20, |text| text.parse().unwrap());
    let (noise, start, third) = (noise(), Instant::now(), Duration::from_secs(minutes * 20));
    let shell = world(&format!("layer a u32\nlayer b u64\n{}", script(1, &noise)));
    // By age alone, the size of the history would follow the rate of commits, and so the load on the machine.
    shell.run("history w.bworld --keep 30s --max-size 128");
    let start_mirror = || Running::start(&shell, "mirror w.bworld mirror.bworld --follow");
    let (mut writer, mut mirror) = (Running::start(&shell, "edit w.bworld"), start_mirror());
    let mut follower = Running::start(&shell, FOLLOW);
    let watcher_id = follower.child.id();
    let (mut last, mut kills, mut peaks) = (1, 0, [[0; MEASURES.len()]; 3]);

    let (frames, backups) = thread::scope(|scope| {
        let Running { child: watcher, lines } = &mut follower;
        let frames = scope.spawn(|| {
            let frames = lines.map(|line| commit_of_frame(&line.unwrap().parse().unwrap()));
            frames.collect::<Vec<_>>()
        });
        let backups = scope.spawn(|| keep_backing_up(&shell, start + 3 * third));
        let writing = scope.spawn(|| {
            while let Some(peaks) = peaks.get_mut(start.elapsed().div_duration_f64(third) as usize)
            {
                thread::sleep(TICK);
                writer.type_in(&(scattered(last + 1) + &script(last + 1, &noise)));
                if start.elapsed() < third && last % 157 == 0 {
                    // The commit that was just typed may or may not have been made.
                    thread::sleep(Duration::from_micros(last % 4000));
                    writer.child.kill().and(writer.child.wait()).unwrap();
                    let found = whole_commit(&shell, "w.bworld");
                    assert!(found == last || found == last + 1, "{found} after {last}");
                    shell.run(&format!("tag w.bworld slot{} --force", found % 3));
                    (writer, kills) = (Running::start(&shell, "edit w.bworld"), kills + 1);
                    last = found + 1;
                    writer.type_in(&script(last, &noise));
                } else {
                    last += 1;
                }
                assert!(writer.line().starts_with("committed"));
                // Reading the mirror's reports keeps its pipe from filling, and lets it fall a little behind.
                while last % 16 == 0 && mirror.line() != format!("mirrored commit {last}") {}
                if start.elapsed() < third && last % 211 == 0 {
                    mirror.child.kill().and(mirror.child.wait()).unwrap();
                    whole_commit(&shell, "mirror.bworld");
                    (mirror, kills) = (start_mirror(), kills + 1);
                }
                let now = measure(&shell, [writer.child.id(), mirror.child.id(), watcher_id]);
                peaks.iter_mut().zip(now).for_each(|(peak, now)| *peak = now.max(*peak));
            }
            while whole_commit(&shell, "mirror.bworld") != last {
                mirror.line();
            }
        });
        let written = writing.join();
        watcher.kill().unwrap();
        assert!(written.is_ok());
        (frames.join().unwrap(), backups.join().unwrap())
    });

    println!("{last} commits, {kills} kills, {} frames and {backups} backups", frames.len());
    assert!(frames.is_sorted_by(|a, b| a < b) && frames.last() > Some(&(last - 100)));
    shell.run("backup w.bworld backup.bworld --force");
    for copy in ["mirror.bworld", "backup.bworld"] {
        assert_eq!(shell.json(&format!("verify {copy}"))["commit"], last);
        assert!(contents(&shell, copy) == contents(&shell, "w.bworld"), "{copy} differs");
    }
    let tags = shell.json("tag w.bworld")["tags"].as_object().unwrap().clone();
    let oldest = shell.json("history w.bworld")["oldest"].as_u64().unwrap();
    assert!(!tags.is_empty() && oldest > 1);
    tags.values().for_each(|commit| assert_is_kept(&shell, commit.as_u64().unwrap()));
    for (i, (name, _)) in MEASURES.iter().enumerate() {
        println!("{name}: {:?}", peaks.map(|peaks| peaks[i]));
    }
    for (i, (name, slack)) in MEASURES.iter().enumerate() {
        assert!(peaks[2][i] <= peaks[1][i] + slack, "the {name} still grows");
    }
}

/// Writes to 20 of the 1,024 tiles below the cells that the other checks read.
fn scattered(commit: u64) -> String {
    let cells = (0..20).map(|i| (commit * 20 + i).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 42);
    cells.map(|cell| format!("set a {},{} {commit}\n", cell % 2048, 64 + cell / 2048)).collect()
}

/// Returns how many backups it made.
fn keep_backing_up(shell: &Shell, end: Instant) -> u64 {
    let (mut count, mut last) = (0, 0);
    while Instant::now() < end {
        shell.run("backup w.bworld backup.bworld --force");
        let commit = whole_commit(shell, "backup.bworld");
        assert!(commit >= last && shell.json("verify w.bworld")["commit"].as_u64() >= Some(commit));
        assert_is_kept(shell, commit.saturating_sub(count % 8).max(1));
        (count, last) = (count + 1, commit);
        thread::sleep(Duration::from_secs(3));
    }
    count
}

fn assert_is_kept(shell: &Shell, commit: u64) {
    shell.run(&format!("backup w.bworld past.bworld --as-of {commit} --no-history --force"));
    assert_eq!(whole_commit(shell, "past.bworld"), commit);
}

/// All that the commits write, read in full. A `diff` would take equal versions on trust.
fn contents(shell: &Shell, file: &str) -> String {
    let cells =
        (0..32).flat_map(|x| (0..5).map(move |y| shell.run(&format!("get {file} {x},{y}"))));
    let layer = |name| shell.run(&format!("export {file} - --format csv --layer {name}"));
    cells.chain(["a", "b"].map(layer)).collect()
}

/// The `MEASURES` now. The disk includes files that have lost their names, but are still open.
fn measure(shell: &Shell, processes: [u32; 3]) -> [u64; MEASURES.len()] {
    let list = |dir| Vec::from_iter(fs::read_dir(dir).unwrap().flatten().map(|entry| entry.path()));
    let memory = processes.map(|id| {
        let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap();
        let resident = status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap();
        resident.parse::<u64>().unwrap() / 1024
    });
    let open = processes.map(|id| list(format!("/proc/{id}/fd").into()));
    let paths = open.concat().into_iter().chain(list(shell.path("")));
    let files = paths.filter_map(|path| fs::metadata(path).ok()).filter(fs::Metadata::is_file);
    let sizes: std::collections::HashMap<_, _> =
        files.map(|file| (file.ino(), file.blocks() * 512)).collect();
    let ([a, b, c], [d, e, f]) = (memory, open.map(|files| files.len() as u64));
    [a, b, c, d, e, f, sizes.values().sum::<u64>() / MIB]
}
