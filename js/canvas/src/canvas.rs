//! The stored canvas: its layers, its commits, and what each client may see of it.

use std::collections::BTreeMap;
use std::sync::{Mutex, RwLock};
use std::time::Duration;

use bytegrid::world::{Durability, Keep, Layer, Publisher, Selection, Transaction, Version};
use bytegrid::{Area, Point, Result, Snapshot, World, WorldOptions};

pub const BOUNDS: Area = Area { x: -2048, y: -2048, width: 4096, height: 4096 };
const HISTORY: Duration = Duration::from_secs(30 * 86_400);
pub const WHITE: u32 = 0xff_ffff;

/// Each paint flips this bit above the colour. History records only the values that change, so
/// without it a revert would erase an honest paint that has the same colour as the vandal's.
const FLIP: u32 = 1 << 24;

pub struct Canvas {
    world: Mutex<World>,
    durability: Durability,
    /// It is given only durable commits, so no client sees one that a power cut could take back.
    publisher: RwLock<Publisher>,
    colours: Layer<u32>,
    /// This is the secret layer, in which a moderator marks cells with the number of a case.
    cases: Layer<u64>,
}

/// Selects the colours of an area. It names what is public, so any new layer starts out secret.
fn colours_in(area: Area) -> Selection {
    Selection::none().with_layer("colours").within(area)
}

impl Canvas {
    pub fn open(path: &str) -> Result<Self> {
        let mut world = WorldOptions::new().bounds(BOUNDS).open_or_create(path)?;
        world.keep_history(Keep::for_time(HISTORY))?;
        let mut tx = world.begin()?;
        let colours = tx.layer_or_add("colours", WHITE)?;
        let cases = tx.layer_or_add("moderation-cases", 0)?;
        tx.commit()?;

        let durability = world.durability();
        let publisher = RwLock::new(Publisher::new(world.snapshot()));
        Ok(Self { world: Mutex::new(world), durability, publisher, colours, cases })
    }

    /// Commits an edit, and returns once it is durable. The wait comes after the lock is released,
    /// so other threads commit meanwhile, and all that wait share one sync.
    fn commit<T>(&self, edit: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        let mut world = self.world.lock().unwrap();
        let mut tx = world.begin()?;
        let outcome = edit(&mut tx)?;
        let commit = tx.commit_deferred()?;
        let snapshot = world.snapshot();
        drop(world);
        self.durability.wait_for(commit)?;
        self.publisher.write().unwrap().publish(snapshot);
        Ok(outcome)
    }

    fn latest(&self) -> Snapshot {
        self.publisher.read().unwrap().latest().clone()
    }

    pub fn paint(&self, at: Point, colour: u32, author: &str) -> Result<()> {
        self.commit(|tx| {
            let flipped = !tx.value(at, self.colours)? & FLIP;
            tx.set_value(at, self.colours, flipped | (colour & WHITE))?;
            tx.set_author(author)
        })
    }

    /// Returns the bytes that bring a client's replica from its version to the present viewport.
    pub fn update(&self, version: Version, viewport: Area) -> Result<Vec<u8>> {
        Ok(self.publisher.read().unwrap().update(version, &colours_in(viewport))?.into_bytes())
    }

    /// Counts each author's paints in an area.
    pub fn painters(&self, area: Area) -> Result<BTreeMap<String, u64>> {
        let mut paints = BTreeMap::new();
        for entry in self.latest().history(&colours_in(area))? {
            if let Some(author) = entry?.author() {
                *paints.entry(author.to_owned()).or_default() += 1;
            }
        }
        Ok(paints)
    }

    /// Takes back these authors' paints in an area. Returns how many there were, and how many of them stay
    /// because someone else has painted over them. Name all the vandals at once, since the rest count as honest.
    pub fn revert(&self, area: Area, authors: &[&str]) -> Result<(usize, usize)> {
        let (now, mut paints) = (self.latest(), Vec::new());
        for author in authors {
            paints.extend(now.history(&colours_in(area))?.by(author));
        }
        self.commit(|tx| {
            tx.set_note(&format!("A moderator reverted {authors:?}."))?;
            Ok((paints.len(), tx.revert(paints)?.len()))
        })
    }

    pub fn mark(&self, area: Area, case: u64) -> Result<()> {
        self.commit(|tx| tx.fill_value(area, self.cases, case))
    }

    pub fn case(&self, at: Point) -> Result<u64> {
        self.latest().value(at, self.cases)
    }
}
