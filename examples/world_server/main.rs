//! An endless minesweeper that many threads view and play. It is backed up and mirrored while it
//! runs, and resumes where it was killed.
//!
//! ```text
//! cargo run --example world_server [FILE] [TICKS]
//! ```
//!
//! Players read snapshots, which block nobody, and send their moves to the one thread that writes.
//! Each tick is one deferred commit, so no tick waits for the disk, and another thread tells when it
//! is durable. Kill the server however you like and start it again: the next tick follows the last
//! one that was stored. Meanwhile, watch it from another terminal:
//!
//! ```text
//! bytegrid show world.bworld --region -24,-12,48x24 --follow
//! bytegrid log world.bworld --region 0,0,1x1
//! ```
//!
//! The players take turns, so that each commit has one author. One of them is a vandal, whose moves a
//! moderator takes back now and then.

mod game;
mod moderator;
mod player;

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use bytegrid::mines::{MINE, REVEALED};
use bytegrid::world::{Changes, Durability, Keep, Reader};
use bytegrid::{Area, Error, Pattern, Result, Snapshot, World, WorldOptions};

use crate::game::Move;
use crate::moderator::VANDAL;

const PLAYERS: u8 = 8;
const TICK: Duration = Duration::from_millis(5);
/// The moderator has one tick in this many.
const MODERATE_EVERY: u64 = 101;
const DAY: Duration = Duration::from_secs(24 * 3600);
const BACKUP_EVERY: Duration = Duration::from_secs(1);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let path = args.next().unwrap_or("world.bworld".into());
    let ticks = args.next().map_or(Ok(u64::MAX), |ticks| ticks.parse())?;
    let (backup_path, mirror_path) = (format!("{path}.backup"), format!("{path}.mirror"));

    let mut world = World::open_or_create(&path)?;
    world.keep_history(Keep::for_time(DAY).at_most(16 << 20))?;
    // Every tick is one commit, so the commit number is the clock.
    println!("{path}: resuming after tick {}", world.commit_number());
    let (reader, mirror) = (&world.reader(), open_mirror(&mirror_path, &world)?);

    thread::scope(|scope| {
        let (moves, inbox) = mpsc::channel();
        let (running, stopped) = mpsc::channel();
        let (durability, first) = (world.durability(), world.snapshot());
        let mut helpers = vec![
            scope.spawn(|| announce_saves(reader, durability, first)),
            scope.spawn(|| keep_mirror(reader, mirror)),
            scope.spawn(|| keep_backup(reader, &backup_path, stopped)),
        ];
        for number in (1..=PLAYERS).filter(|&number| number != VANDAL) {
            let moves = moves.clone();
            helpers.push(scope.spawn(move || player::play(number, reader, &moves)));
        }
        // Closing the world, or dropping it after an error, ends each reader's wait.
        serve(world, &inbox, ticks)?;
        drop(running);
        helpers.into_iter().try_for_each(|helper| helper.join().expect("no thread panics"))
    })?;

    let last = Snapshot::open(&path)?;
    for copy in [&backup_path, &mirror_path] {
        if !Changes::between(&*Snapshot::open(copy)?, &last)?.is_empty() {
            return Err(format!("{copy} differs from {path}").into());
        }
    }
    println!("tick {} is saved, backed up and mirrored: {}", last.commit_number(), score(&last)?);
    Ok(())
}

fn serve(mut world: World, inbox: &Receiver<Move>, ticks: u64) -> Result<()> {
    let mut waiting = Vec::new();
    for _ in 0..ticks {
        thread::sleep(TICK);
        waiting.extend(inbox.try_iter());
        let now = world.snapshot();
        let (mut tx, tick) = (world.begin()?, now.commit_number() + 1);
        if tick.is_multiple_of(MODERATE_EVERY) {
            moderator::moderate(&mut tx, &now, tick - MODERATE_EVERY)?;
        } else {
            let player = (tick % u64::from(PLAYERS)) as u8 + 1;
            waiting.extend((player == VANDAL).then(|| moderator::vandalise(tick)));
            tx.set_author(&moderator::author(player))?;
            game::play(&mut tx, waiting.extract_if(.., |next| next.player == player))?;
        }
        // A transaction that changed nothing would be no commit, and so no tick.
        tx.set_metadata("tick", tick.to_string())?;
        tx.commit_deferred()?;
    }
    world.close()
}

/// If the disk is slower than the ticks, one sync serves several of them.
fn announce_saves(reader: &Reader, durability: Durability, mut seen: Snapshot) -> Result<()> {
    while let Some(now) = reader.wait_after(&seen, Duration::MAX)? {
        durability.wait_for(now.commit_number())?;
        for tick in seen.commit_number() + 1..=now.commit_number() {
            println!("tick {tick} is saved");
        }
        seen = now;
    }
    Ok(())
}

/// A mirror that was left by an earlier game at the same path starts again.
fn open_mirror(path: &str, world: &Snapshot) -> Result<World> {
    match WorldOptions::new().mirror(path, world) {
        Err(Error::Diverged { .. }) => world.save(path).and_then(|()| World::open(path)),
        opened => opened,
    }
}

/// A mirror that falls behind skips ticks: one update covers them all.
fn keep_mirror(reader: &Reader, mut mirror: World) -> Result<()> {
    let mut next = Some(reader.latest()?);
    while let Some(now) = next {
        mirror.catch_up(&now)?;
        next = reader.wait_after(&now, Duration::MAX)?;
    }
    mirror.close()
}

/// Saves a snapshot now and then, and once more at the end. The server never waits for it.
fn keep_backup(reader: &Reader, path: &str, stopped: Receiver<()>) -> Result<()> {
    while stopped.recv_timeout(BACKUP_EVERY) == Err(RecvTimeoutError::Timeout) {
        let now = reader.latest()?;
        now.save(path)?;
        eprintln!("backed up tick {}: {}", now.commit_number(), score(&now)?);
    }
    reader.latest()?.save(path)
}

fn score(now: &Snapshot) -> Result<String> {
    let count = |mine| now.count(Area::ALL, Pattern::from(REVEALED).with_flag(MINE, mine));
    Ok(format!("{} cells cleared, {} mines set off", count(false)?, count(true)?))
}
