//! A ticking world of 2^40 cells that resumes where it was killed.
//!
//! ```text
//! cargo run --example world_server [FILE] [TICKS]
//! ```
//!
//! Langton's ants walk the world, leaving rock. Their places are the file's metadata, so ants and
//! cells commit together. Kill it however you like and start it again: the next tick follows the
//! last one that was stored. Meanwhile another thread reads the same open file.
#![allow(unsafe_code)]

use std::error::Error;
use std::sync::RwLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use bytegrid::{FileOptions, GridFile, Pos, Side, Terrain};

const SIDE: u32 = 1 << 20;
const TICK: Duration = Duration::from_millis(20);

/// An ant's x, y and heading, as little-endian numbers.
type Ant = [[u8; 4]; 3];

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let path = args.next().unwrap_or("world.bgrid".into());
    let ticks = args.next().map_or(Ok(u64::MAX), |ticks| ticks.parse())?;

    // SAFETY: only bytegrid writes to this file while it is open.
    let world = unsafe { GridFile::open_or_create(&path, (SIDE, SIDE), &FileOptions::new())? };
    // Every tick is one commit, so the commit number is the clock.
    println!("{path}: resuming after tick {}", world.commit_number());
    let world = RwLock::new(world);

    std::thread::scope(|scope| {
        let (_running, stopped) = mpsc::channel::<()>();
        let world = &world;
        scope.spawn(move || {
            while stopped.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                let Ok(world) = world.read() else { break };
                let rocks = world.count(world.bounds(), Terrain::Rock).unwrap_or(0);
                eprintln!("census at tick {}: {rocks} rocks in 2^40 cells", world.commit_number());
            }
        });
        for _ in 0..ticks {
            let tick = step(&mut *world.write().map_err(|_| "a thread panicked")?)?;
            // Waiting for the disk needs only a read lock, so the census can go on.
            world.read().map_err(|_| "a thread panicked")?.sync()?;
            println!("tick {tick} is saved");
            std::thread::sleep(TICK);
        }
        Ok::<_, Box<dyn Error>>(())
    })?;
    Ok(world.into_inner()?.close()?)
}

fn step(world: &mut GridFile) -> bytegrid::Result<u64> {
    let mut tx = world.begin()?;
    let mut ants: Vec<Ant> = tx.metadata().as_chunks().0.as_chunks().0.to_vec();
    if ants.is_empty() {
        ants.extend(
            (1..8).map(|n| [SIDE / 8 * n, SIDE / 8 * (8 - n), n % 4].map(u32::to_le_bytes)),
        );
    }
    for ant in &mut ants {
        let [x, y, heading] = ant.map(u32::from_le_bytes);
        let is_on_rock = tx.get((x, y)).is_some_and(|cell| cell.terrain() == Terrain::Rock);
        tx.set_terrain((x, y), if is_on_rock { Terrain::Grass } else { Terrain::Rock })?;
        let heading = (heading % 4 + if is_on_rock { 3 } else { 1 }) % 4;
        // The world's edges join.
        let next =
            Pos::new(x + SIDE, y + SIDE).step(Side::ALL[heading as usize]).unwrap_or_default();
        *ant = [next.x % SIDE, next.y % SIDE, heading].map(u32::to_le_bytes);
    }
    tx.set_metadata(ants.as_flattened().as_flattened())?;
    tx.commit_deferred()
}
