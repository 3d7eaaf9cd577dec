//! A new world file that gets its name only when it is whole: a save, a backup, or a world that is
//! built through many commits.

use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use super::appender::{Appender, Space};
use super::header::BODY;
use super::options::WorldOptions;
use super::source::source_of;
use super::tree_writer::{Purpose, TreeWriter};
use crate::error::{Error, Result};
use crate::store::fs::{DiskFile, Lock, StagedFile};
use crate::world::handle::{Store, World};
use crate::world::reader::Latest;
use crate::world::tree::cache::Cache;
use crate::world::tree::load::Source;
use crate::world::view::{Snapshot, View};

#[derive(Debug)]
struct NewFile {
    staged: StagedFile,
    space: Space,
    options: WorldOptions,
}

impl NewFile {
    fn create(path: &Path, options: &WorldOptions) -> Result<Self> {
        let staged = StagedFile::create(path, options.existing, Lock::Exclusive, &options.disk)?;
        Ok(Self { staged, space: Space::after(BODY), options: options.clone() })
    }

    /// Writes a view and names it in the slots. Returns an equal view that reads it through `source`.
    fn write(&self, view: &View, purpose: Purpose, source: Option<Arc<Source>>) -> Result<View> {
        let (file, pause) = (&self.staged.file, &mut || Ok(()));
        let progress = if purpose == Purpose::Backup {
            self.options.progress.clone()
        } else {
            Default::default()
        };
        let writer = TreeWriter {
            out: Appender::new(file, &self.space, pause),
            purpose,
            cache: None,
            progress,
        };
        let (header, stored) = writer.write(view, source)?;
        file.write(0, &header.encode_both()).map(|()| stored)
    }
}

/// Writes a closed, compact file of one view, and returns it still locked.
pub(super) fn save(path: &Path, view: &View, options: &WorldOptions) -> Result<DiskFile> {
    let file = NewFile::create(path, options)?;
    file.write(view, Purpose::Backup, None)?;
    file.staged.publish()
}

/// Keeps no log, and moves tiles to the file whenever they pass the budget.
#[derive(Debug)]
struct Builder {
    file: Arc<Mutex<Option<NewFile>>>,
    latest: Arc<Latest>,
    unsaved: AtomicUsize,
}

pub(super) fn build<T>(
    path: &Path,
    blank: View,
    options: &WorldOptions,
    fill: impl FnOnce(&mut World) -> Result<T>,
) -> Result<T> {
    let file = NewFile::create(path, options)?;
    let source = source_of(&file.staged.file, &Arc::new(Cache::new(options.cache)))?;
    let latest = Arc::new(Latest::new(Snapshot(Arc::new(View { source: Some(source), ..blank }))));
    let file = Arc::new(Mutex::new(Some(file)));
    let builder = Builder { file: file.clone(), latest: latest.clone(), unsaved: 0.into() };
    let mut world = World::with_store(latest.clone(), Some(Box::new(builder)));
    let filled = fill(&mut world);

    let file = file.lock().unwrap_or_else(PoisonError::into_inner).take().ok_or_else(finished)?;
    let result = filled?;
    // `fill` may have put another world in this one's place, whose stored slots are in another file.
    let is_own = Arc::ptr_eq(&world.snapshot().0, &latest.get().0);
    file.write(
        &world.snapshot(),
        if is_own { Purpose::Checkpoint } else { Purpose::Backup },
        None,
    )?;
    file.staged.publish().map(|_| result)
}

impl Store for Builder {
    fn prepare(&self) -> Result<()> {
        let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let file = file.as_ref().ok_or_else(finished)?;
        if self.unsaved.load(Relaxed) > file.options.unsaved {
            let view = self.latest.get();
            self.latest.publish(file.write(&view, Purpose::Checkpoint, view.source.clone())?);
            self.unsaved.store(0, Relaxed);
        }
        Ok(())
    }

    fn commit(&self, _: &View, view: View, grown: usize, _: bool) -> Result<()> {
        self.unsaved.fetch_add(grown, Relaxed);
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
