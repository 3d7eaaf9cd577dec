//! Making a whole file: a save, a backup, or a world that is built through many commits.

use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use super::new_file::NewFile;
use super::options::WorldOptions;
use super::progress::Progress;
use super::source::source_of;
use super::tree_writer::{Purpose, TreeWriter};
use crate::error::{Error, Result};
use crate::store::fs::{DiskFile, Lock, StagedFile};
use crate::world::handle::{Store, World};
use crate::world::parallel;
use crate::world::reader::Latest;
use crate::world::tree::cache::Cache;
use crate::world::tree::write::Meter;
use crate::world::view::{Snapshot, View};

fn create(path: &Path, options: &WorldOptions) -> Result<NewFile> {
    StagedFile::create(path, options.existing, Lock::Exclusive, &options.disk).map(NewFile::new)
}

/// Writes what the file lacks of `view`, and gives it its name. It is returned still locked.
fn publish(file: NewFile, view: &View, purpose: Purpose, progress: &Progress) -> Result<DiskFile> {
    let (header, _) = parallel::job(view.weight(), || {
        TreeWriter::new(file.appender(&mut || Ok(())), purpose)
            .reporting(progress)
            .write(view, None)
    })?;
    file.finish(&header)?.publish()
}

/// Writes a closed, compact file of one view, and returns it still locked.
pub(super) fn save(path: &Path, view: &View, options: &WorldOptions) -> Result<DiskFile> {
    publish(create(path, options)?, view, Purpose::Backup, &options.progress)
}

/// Keeps no log, and moves tiles to the file whenever they pass the budget.
#[derive(Debug)]
struct Builder {
    file: Arc<Mutex<Option<NewFile>>>,
    latest: Arc<Latest>,
    unsaved: AtomicUsize,
    budget: usize,
}

pub(super) fn build<T>(
    path: &Path,
    blank: View,
    options: &WorldOptions,
    fill: impl FnOnce(&mut World) -> Result<T>,
) -> Result<T> {
    let file = create(path, options)?;
    let source = source_of(&file.staged.file, &Arc::new(Cache::new(options.cache)))?;
    let latest = Arc::new(Latest::new(Snapshot(Arc::new(View { source: Some(source), ..blank }))));
    let file = Arc::new(Mutex::new(Some(file)));
    let builder = Builder {
        file: file.clone(),
        latest: latest.clone(),
        unsaved: 0.into(),
        budget: options.unsaved,
    };
    let mut world = World::with_store(latest.clone(), Some(Box::new(builder)));
    let filled = fill(&mut world);

    let file = file.lock().unwrap_or_else(PoisonError::into_inner).take().ok_or_else(finished)?;
    let result = filled?;
    // `fill` may have put another world in this one's place, whose stored slots are in another file.
    let is_own = Arc::ptr_eq(&world.snapshot().0, &latest.get().0);
    let purpose = if is_own { Purpose::Checkpoint } else { Purpose::Backup };
    publish(file, &world.snapshot(), purpose, &Progress::default()).map(|_| result)
}

impl Store for Builder {
    fn prepare(&self) -> Result<()> {
        let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let file = file.as_ref().ok_or_else(finished)?;
        if self.unsaved.load(Relaxed) > self.budget {
            let (view, pause) = (self.latest.get(), &mut || Ok(()));
            let writer = TreeWriter::new(file.appender(pause), Purpose::Checkpoint);
            self.latest.publish(writer.write(&view, view.source.clone())?.1);
            self.unsaved.store(0, Relaxed);
        }
        Ok(())
    }

    fn commit(&self, _: &View, view: View, meter: Meter, _: bool) -> Result<()> {
        self.unsaved.fetch_add(meter.grown, Relaxed);
        self.latest.publish(view);
        Ok(())
    }

    fn sync(&self) -> Result<()> {
        Ok(())
    }
}

fn finished() -> Error {
    Error::invalid("world", "its file has been finished: open it to change it")
}
