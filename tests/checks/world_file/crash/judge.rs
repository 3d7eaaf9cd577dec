//! What must hold after each action of a run, for its readers, its writer and each image of its disk.

use std::sync::Arc;

use bytegrid::testing::{DiskImage, NoSync};
use bytegrid::{Error, Snapshot, World, WorldOptions};

use super::super::contents::Contents;
use super::super::home::replace;
use super::{Loss, Run};

impl Run {
    pub(super) fn settle(&mut self, is_durable: bool) -> Result<(), Loss> {
        self.disk.sim.take_images().into_iter().try_for_each(|image| self.check_image(image))?;
        let mut latest = 0;
        if is_durable {
            self.shown = self.shown.max(self.made);
        }
        for snapshot in self.disk.take_seen()? {
            let commit = self.allowed(&snapshot).map_err(|loss| format!("a reader: {loss}"))?;
            if std::mem::replace(&mut latest, commit) > commit {
                return Err(format!("a reader went back to commit {commit}"));
            }
        }
        if std::mem::replace(&mut self.shown, latest) > latest {
            return Err(format!("a reader is left at commit {latest}"));
        }
        if let Some(world) = &self.world {
            let commit = self.allowed(&world.snapshot())?;
            assert_eq!(commit, self.made);
            assert!(commit >= latest || world.sync().is_err(), "the writer is at {commit}");
        }
        if is_durable {
            self.states.retain(|state| state.commit >= latest);
            self.may_be_missing = false;
        }
        (0..self.plan.cuts_per_call).try_for_each(|_| self.check_image(self.disk.sim.cut_power()))
    }

    /// The number of the view's commit, if it holds just what that should.
    fn allowed(&self, view: &Snapshot) -> Result<u64, Loss> {
        let contents = Contents::of(view).map_err(|error| error.to_string())?;
        if self.states.contains(&contents) {
            return self.past.check_entries(view).map(|()| contents.commit);
        }
        let allowed: Vec<_> = self.states.iter().map(|state| state.commit).collect();
        Err(format!("commit {} is not as any of {allowed:?} was", contents.commit))
    }

    fn check_image(&mut self, image: Option<DiskImage>) -> Result<(), Loss> {
        self.report.images += 1;
        if image.is_none() {
            return if self.may_be_missing { Ok(()) } else { Err("the file is gone".into()) };
        }
        let (path, text) =
            (self.home.path.with_extension("crashed"), |error: Error| error.to_string());
        let options = WorldOptions::new().disk(Arc::new(NoSync)).manual_upkeep().cache(1 << 20);
        replace(&path, image.as_ref());
        let read = options.reader(&path).and_then(|reader| reader.latest()).map_err(text)?;
        let commit = self.allowed(&read)?;
        read.verify().map_err(text)?;
        self.past.check_snapshots(&read, self.report.images)?;
        // Recovering takes as long as all the rest, and the workloads do it too.
        if self.report.images.is_multiple_of(4) {
            options.open(&path).and_then(World::close).map_err(text)?;
            assert_eq!(self.allowed(&options.load(&path).map_err(text)?.snapshot())?, commit);
        }
        Ok(())
    }
}
