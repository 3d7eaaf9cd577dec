//! What world files promise, tested through the public API. Each file is one scenario.
#![cfg(feature = "testing")]
#![allow(unsafe_code)]

mod access;
mod backends;
mod damage;
mod format_2;
mod full_disks;
mod history;
mod history_damage;
#[path = "../checks/world_file/layout.rs"]
mod layout;
mod lazy;
mod life;
mod manual;
mod old_files;
mod readers;
mod refusals;
mod reverts;
mod salvage;
mod salvaged_past;
mod sizes;
mod storage;
mod tags;
mod trouble;
mod upkeep;

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytegrid::testing::NoSync;
use bytegrid::world::{Changes, Layer, Transaction, View};
use bytegrid::{
    Area, BlockId, Cell, Flag, Kind, Result, Shape, Side, Terrain, World, WorldOptions,
};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use tempfile::TempDir;

/// A path in a directory that lasts as long as the first value.
fn scratch() -> (TempDir, PathBuf) {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("colony.bworld");
    (dir, path)
}

/// For tests in which no power is cut.
fn quick() -> WorldOptions {
    WorldOptions::new().disk(Arc::new(NoSync))
}

/// Waits for what a world's own thread is to do.
#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn len(path: &Path) -> u64 {
    path.metadata().unwrap().len()
}

/// Opens a transaction that has made one cell lava.
fn lava_at(world: &mut World, x: i32) -> Result<Transaction<'_>> {
    let mut tx = world.begin()?;
    tx.set_terrain((x, 0), Terrain::Lava).map(|()| tx)
}

/// Bytes that do not compress.
fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    Pcg64Mcg::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

fn noisy_cells(seed: u64, area: Area) -> Vec<Cell> {
    noise(seed, area.cell_count() as usize).into_iter().map(Cell::from_byte).collect()
}

/// Commits random cells.
fn write_noise(world: &mut World, seed: u64, area: Area) -> Result<u64> {
    let mut tx = world.begin()?;
    tx.write(area, Layer::CELLS, &noisy_cells(seed, area))?;
    tx.commit()
}

fn cells(view: &View, area: Area) -> Result<Vec<Cell>> {
    let mut cells = vec![Cell::default(); area.cell_count() as usize];
    view.read_into(area, Layer::CELLS, &mut cells).map(|()| cells)
}

/// Commits some of every kind of content. Each round adds its own, further to the right.
fn furnish(world: &mut World, round: u8) -> Result<u64> {
    let (mut tx, x) = (world.begin()?, i32::from(round) * 50 - 70);
    tx.fill(Area::new((x, -200), (300, 150)), Terrain::ALL[usize::from(round % 3 + 1)])?;
    let patch = Area::new((x, 100), (40, 40));
    tx.write(patch, Layer::CELLS, &noisy_cells(round.into(), patch))?;
    tx.set_wall((x, 4), Side::Left, true)?;
    tx.set_flag_name(Flag::F1, &format!("seen {round}"))?;
    let heat = tx.add_layer(&format!("heat {round}"), 20.0_f32)?;
    tx.set_value((x, 1_000_000), heat, 35.5)?;
    let doors = tx.add_edge_layer(&format!("doors {round}"), false)?;
    tx.set_edge((x, 4), Side::Up, doors, true)?;
    let stove: BlockId = tx.declare_kind(Kind::new(format!("stove {round}"), Shape::T), 1)?;
    tx.place_kind((x + 5, -1), stove)?;
    tx.set_block_data((x + 5, -1), [b'b', round])?;
    tx.set_data((x, 9), [b'c', round])?;
    tx.set_metadata("round", [round])?;
    tx.commit()
}

/// Compares the contents in full, and takes nothing on trust from the versions.
#[track_caller]
fn assert_same(a: &View, b: &View) {
    let all = |view| Changes::between(&World::new(), view).unwrap().to_bytes();
    assert_eq!(a.commit_number(), b.commit_number());
    assert!(all(a) == all(b), "{a:?} and {b:?} differ");
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}
