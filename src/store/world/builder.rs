//! Making a whole file: a save, a backup, or a world that is built through many commits.

use std::fmt;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::growing_file::GrowingFile;
use super::header::BODY;
use super::options::WorldOptions;
use super::progress::Progress;
use super::tree_writer::{Purpose, TreeWriter};
use crate::error::{Error, Result};
use crate::mutex::lock;
use crate::store::backend::{Backend, File, FileExt, MemoryFile, PromoteError};
use crate::store::fs::Barrier;
use crate::world::handle::World;
use crate::world::history::label::Label;
use crate::world::job;
use crate::world::parallel;
use crate::world::reader::Latest;
use crate::world::source::SourceExt;
use crate::world::store::{CommitKind, Store};
use crate::world::tree::backing::Backing;
use crate::world::tree::cache::Cache;
use crate::world::tree::write::Meter;
use crate::world::view::{Snapshot, View};

/// Makes a closed, compact file of one view the live file of a back end that has none, and returns it.
pub(super) fn save(
    backend: &mut dyn Backend,
    view: &View,
    purpose: Purpose,
    progress: &Progress,
) -> Result<Arc<dyn File>> {
    let out = stage(backend)?;
    finish(backend, &out, view, purpose, progress).map(|()| out.file)
}

/// The bytes of a closed, compact file of one view.
pub(super) fn to_bytes(view: &View) -> Result<Vec<u8>> {
    let file = Arc::new(MemoryFile::default());
    write(&GrowingFile::new(file.clone(), BODY), view, Purpose::Backup, &Progress::default())?;
    Ok(file.take())
}

fn stage(backend: &mut dyn Backend) -> Result<GrowingFile> {
    let file =
        backend.stage().map_err(|cause| Error::from_io("create", Path::new(UNNAMED), cause))?;
    Ok(GrowingFile::new(file, BODY))
}

/// What messages call a back end that has not given a file.
pub(super) const UNNAMED: &str = "<back end>";

/// Writes what the staged file lacks of `view`, and promotes it.
fn finish(
    backend: &mut dyn Backend,
    out: &GrowingFile,
    view: &View,
    purpose: Purpose,
    progress: &Progress,
) -> Result<()> {
    write(out, view, purpose, progress).inspect_err(|_| backend.discard())?;
    backend.promote().map_err(|(PromoteError::Refused(cause) | PromoteError::Unknown(cause))| {
        out.file.failed("name", cause)
    })
}

fn write(out: &GrowingFile, view: &View, purpose: Purpose, progress: &Progress) -> Result<()> {
    let writer = TreeWriter::new(out, purpose).reporting(progress);
    let (header, _) = parallel::job(view.weight(), || job::run(writer.write(view, None)))?;
    out.file.write(0, &header.encode_both())?;
    out.file.flush(Barrier::NewFile)
}

/// Keeps no log, and moves tiles to the file whenever they pass the budget.
struct Builder {
    /// It is taken when the file is finished.
    out: Mutex<Option<GrowingFile>>,
    latest: Arc<Latest>,
    unsaved: AtomicUsize,
    budget: usize,
}

pub(super) fn build<T>(
    backend: &mut dyn Backend,
    mut blank: View,
    options: &WorldOptions,
    fill: impl FnOnce(&mut World) -> Result<T>,
) -> Result<T> {
    let out = stage(backend)?;
    let backing = Backing::new(out.file.clone(), Arc::new(Cache::new(options.cache)));
    blank.backing = Some(Arc::new(backing));
    let latest = Arc::new(Latest::new(Snapshot(Arc::new(blank))));
    let builder = Arc::new(Builder {
        out: Mutex::new(Some(out)),
        latest: latest.clone(),
        unsaved: 0.into(),
        budget: options.unsaved,
    });
    let mut world = World::with_store(latest.clone(), builder.clone());
    let filled = fill(&mut world);

    let out = lock(&builder.out).take().ok_or_else(finished)?;
    let result = filled?;
    // `fill` may have put another world in this one's place, whose stored slots are in another file.
    let is_own = Arc::ptr_eq(&world.snapshot().0, &latest.get().0);
    let purpose = if is_own { Purpose::Checkpoint } else { Purpose::Backup };
    finish(backend, &out, &world.snapshot(), purpose, &Progress::default()).map(|()| result)
}

impl Store for Builder {
    fn prepare(&self, _: &mut Snapshot) -> Result<()> {
        let out = lock(&self.out);
        let out = out.as_ref().ok_or_else(finished)?;
        if self.unsaved.load(Relaxed) > self.budget {
            let (view, writer) = (self.latest.get(), TreeWriter::new(out, Purpose::Checkpoint));
            self.latest.publish(job::run(writer.write(&view, view.backing.clone()))?.1);
            self.unsaved.store(0, Relaxed);
        }
        Ok(())
    }

    fn commit(
        &self,
        base: &View,
        mut view: View,
        meter: Meter,
        label: &Label,
        _: CommitKind,
    ) -> Result<()> {
        view.record(base, label)?;
        self.unsaved
            .fetch_add(meter.grown + view.history_memory() - base.history_memory(), Relaxed);
        self.latest.publish(view);
        Ok(())
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}

fn finished() -> Error {
    Error::invalid("world", "its file has been finished: open it to change it")
}
