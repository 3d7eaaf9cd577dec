//! A shared canvas with history: a 1024x1024 layer of bytes, of which each commit sets one cell.

use std::iter::repeat_with;
use std::path::Path;
use std::time::{Duration, SystemTime};

use bytegrid::world::{Keep, Selection};
use bytegrid::{Area, Point, Result, Snapshot, World};

use crate::common::Random;

pub const SIDE: u32 = 1024;
pub const EDITS: usize = 2_000_000;
/// The side of an area that is read as it was.
pub const VIEW: u32 = 256;
/// The commit that adds the layer, after which history is turned on.
pub const FIRST_COMMIT: u64 = 1;

const LAYER: &str = "colour";
const SPOT: u32 = 32;
/// In the year 2096, since a commit's time may not be before the one at which history was turned on.
const START_MILLIS: u64 = 4_000_000_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub commit: u64,
    /// Since 1970.
    pub millis: u64,
    pub author: String,
    pub cell: Point,
    pub old: u8,
    pub new: u8,
}

pub fn random_cell(random: &mut Random, side: u32) -> Point {
    Point::new(random.below(side) as i32, random.below(side) as i32)
}

/// Endless edits by 100,000 authors, 0 to 29 ms apart. Half fall in 64 spots of 32x32. Each gives
/// its cell another of 32 values, so that each is a commit.
pub fn edits() -> impl Iterator<Item = Edit> {
    let (mut random, mut values) = (Random::new(12), vec![0; (SIDE * SIDE) as usize]);
    let spots: Vec<_> = (0..64).map(|_| random_cell(&mut random, SIDE - SPOT)).collect();
    let (mut commit, mut millis) = (FIRST_COMMIT, START_MILLIS);
    repeat_with(move || {
        let cell = match spots.get(random.below(128) as usize) {
            Some(spot) => spot.offset(random.below(SPOT) as i32, random.below(SPOT) as i32),
            None => random_cell(&mut random, SIDE),
        };
        let value = &mut values[cell.y as usize * SIDE as usize + cell.x as usize];
        let (old, new) = (*value, (*value + 1 + random.below(31) as u8) % 32);
        (*value, commit, millis) = (new, commit + 1, millis + u64::from(random.below(30)));
        Edit { commit, millis, author: format!("user{}", random.below(100_000)), cell, old, new }
    })
}

/// A random area, as of a random one of the first `count` edits.
pub fn random_past(random: &mut Random, count: usize) -> (Area, u64) {
    let area = Area::new(random_cell(random, SIDE - VIEW), (VIEW, VIEW));
    (area, FIRST_COMMIT + u64::from(random.below(count as u32)))
}

/// Makes a new file, commits each edit as deferred, and closes the file.
pub fn paint(path: &Path, edits: impl Iterator<Item = Edit>) -> Result<()> {
    let mut world = World::create(path)?;
    let mut tx = world.begin()?;
    let layer = tx.add_layer(LAYER, 0_u8)?;
    tx.commit()?;
    world.keep_history(Keep::all())?;
    for edit in edits {
        let mut tx = world.begin()?;
        tx.set_author(&edit.author)?;
        tx.set_time(SystemTime::UNIX_EPOCH + Duration::from_millis(edit.millis))?;
        tx.set_value(edit.cell, layer, edit.new)?;
        tx.commit_deferred()?;
    }
    world.close()
}

pub fn past_area(now: &Snapshot, area: Area, commit: u64) -> Result<Vec<u8>> {
    let then = now.as_of(commit)?;
    then.read(area, then.layer(LAYER)?)
}

/// The newest ten edits of a cell, newest first.
pub fn newest_edits(now: &Snapshot, cell: Point) -> Result<Vec<Edit>> {
    let (layer, mut found) = (now.layer::<u8>(LAYER)?, Vec::new());
    for entry in now.history(&Selection::area(cell.into()))?.take(10) {
        let entry = entry?;
        let (cell, old, new) = entry.changes()?.values(layer).next().unwrap();
        let millis =
            entry.time().duration_since(SystemTime::UNIX_EPOCH).unwrap().as_millis() as u64;
        let author = entry.author().unwrap().into();
        found.push(Edit { commit: entry.commit(), millis, author, cell, old, new });
    }
    Ok(found)
}

/// What [`past_area`] must give.
pub fn expected_area(area: Area, commit: u64) -> Vec<u8> {
    let mut values = vec![0; area.cell_count() as usize];
    for Edit { cell, new, .. } in edits().take((commit - FIRST_COMMIT) as usize) {
        if area.contains(cell) {
            values[((cell.y - area.y) * area.width as i32 + cell.x - area.x) as usize] = new;
        }
    }
    values
}

/// The cell of the `count`th edit, and what [`newest_edits`] must give for it after that edit.
pub fn expected_edits(count: usize) -> (Point, Vec<Edit>) {
    let cell = edits().nth(count - 1).unwrap().cell;
    let all: Vec<_> = edits().take(count).filter(|edit| edit.cell == cell).collect();
    (cell, all.into_iter().rev().take(10).collect())
}
