//! Where a world lives: in memory, on a back end, or in a file that a reader follows.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytegrid::backend::Memory;
use bytegrid::testing::NoSync;
use bytegrid::world::Reader;
use bytegrid::{Snapshot, World, WorldOptions};
use tempfile::TempDir;

use super::super::super::dice::Dice;

pub struct Home {
    kind: Kind,
    options: WorldOptions,
    folder: TempDir,
    /// Whether the budgets are so large that no upkeep ever falls due.
    pub is_roomy: bool,
}

enum Kind {
    Memory,
    Backend(Memory),
    File(Reader),
}

impl Home {
    pub fn new(dice: &mut Dice<'_>) -> (Self, World) {
        let (folder, is_roomy) = (tempfile::tempdir().unwrap(), dice.one_in(3));
        let never = Duration::from_secs(1 << 20);
        let mut options = WorldOptions::new().disk(Arc::new(NoSync)).manual_upkeep();
        options = options.save_within(never).sync_within(never).replace(true);
        if !is_roomy {
            options = options
                .cache(dice.pick(&[0, 200_000, 1 << 20]))
                .unsaved(dice.pick(&[20_000, 1 << 20]))
                .log(dice.pick(&[2000, 20_000, 1 << 20]))
                .dead(dice.pick(&[10_000, 1 << 20]));
        }
        let path = folder.path().join("world");
        let (world, kind) = match dice.below(3) {
            0 => (Ok(World::new()), Kind::Memory),
            1 => {
                let backend = Memory::default();
                (options.open_on(backend.clone()), Kind::Backend(backend))
            }
            _ => (options.create(&path), Kind::File(options.reader(&path).unwrap())),
        };
        (Self { kind, options, folder, is_roomy }, world.unwrap())
    }

    pub fn is_stored(&self) -> bool {
        !matches!(self.kind, Kind::Memory)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A world in memory goes through its bytes instead.
    pub fn reopen(&self, world: World) -> World {
        match &self.kind {
            Kind::Memory => World::from_bytes(world.to_bytes().unwrap()),
            Kind::Backend(backend) => {
                world.close().and_then(|()| self.options.open_on(backend.clone()))
            }
            Kind::File(_) => world.close().and_then(|()| self.options.open(self.path("world"))),
        }
        .unwrap()
    }

    /// The last commit as a reader of the file has it, if there is a file.
    pub fn followed(&self) -> Option<Snapshot> {
        match &self.kind {
            Kind::File(reader) => Some(reader.latest().unwrap()),
            _ => None,
        }
    }

    /// A copy of `snapshot`, made in one of the ways that there are.
    pub fn copy(&self, dice: &mut Dice<'_>, snapshot: &Snapshot) -> Snapshot {
        let path = self.path("backup");
        let saved = || self.options.save(&path, snapshot).unwrap();
        let copy = match dice.below(5) {
            0 => snapshot.fork().snapshot(),
            1 => World::from_bytes(snapshot.to_bytes().unwrap()).unwrap().snapshot(),
            2 => self.options.snapshot(std::io::Cursor::new(snapshot.to_bytes().unwrap())).unwrap(),
            3 => {
                saved();
                World::load(&path).unwrap().snapshot()
            }
            _ => {
                saved();
                Snapshot::open(&path).unwrap()
            }
        };
        copy.verify().unwrap();
        copy
    }
}
