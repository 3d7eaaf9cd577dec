//! A back end that needs no rename.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::pool_record::Record;
use super::{Backend, File, PromoteError, Source};
use crate::error::{Error, Result};
use crate::mutex::lock;
use crate::store::fs::Barrier;
use crate::world::source::SourceExt;

/// A few files that were opened up front, and a record of which one is live. It serves hosts where an
/// open file cannot be renamed, such as a browser's private file system.
///
/// A compaction copies the world to a spare file, and then changes the record. The old file is emptied,
/// and becomes a spare, once no snapshot reads it. If old snapshots hold every spare, the compaction is
/// skipped, and [`World::upkeep_error`](crate::World::upkeep_error) says why.
///
/// The pool takes no lock, so the host must keep a second writer away from its files. Snapshots that
/// outlive the pool must be dropped before another pool opens those files.
///
/// ```
/// use bytegrid::WorldOptions;
/// use bytegrid::backend::Pool;
///
/// # let dir = tempfile::tempdir()?;
/// let open = |name| {
///     let path = dir.path().join(name);
///     std::fs::File::options().read(true).write(true).create(true).truncate(false).open(path)
/// };
/// let pool = Pool::new(open("record")?, [open("0")?, open("1")?, open("2")?]);
/// let world = WorldOptions::new().open_on(pool)?;
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub struct Pool {
    record_file: Box<dyn File>,
    record: Record,
    files: Vec<Arc<dyn File>>,
    uses: Arc<Mutex<Vec<Use>>>,
    staged: Option<usize>,
}

/// What a file of the pool is being used for. One that is neither needed nor leased is a spare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Use {
    /// It is live or staged, or a failed promotion may have made it live.
    is_needed: bool,
    /// The world or a snapshot still holds it.
    is_leased: bool,
}

impl Use {
    const SPARE: Self = Self { is_needed: false, is_leased: false };

    /// Empties a file that has just become a spare. That only frees its space early, since a spare is
    /// emptied again before it is staged.
    fn free_if_spare(self, file: &dyn File) {
        if self == Self::SPARE && file.len().is_ok_and(|len| len > 0) {
            let _ = file.set_len(0);
        }
    }
}

impl Pool {
    /// A pool of these files, which must be given in the same order each time. Files that are all empty
    /// hold no world yet. It needs at least two besides the record, and each further one lets a
    /// compaction go ahead while one more old snapshot is kept.
    pub fn new<F: File + 'static>(record: F, files: impl IntoIterator<Item = F>) -> Self {
        let files: Vec<_> = files.into_iter().map(|file| Arc::new(file) as Arc<dyn File>).collect();
        let uses = Arc::new(Mutex::new(vec![Use::SPARE; files.len()]));
        Self { record_file: Box::new(record), record: Record::default(), files, uses, staged: None }
    }

    fn open_live(&mut self) -> Result<Option<Arc<dyn File>>> {
        if self.files.len() < 2 {
            return Err(Error::invalid("pool", "it needs at least two files besides its record"));
        }
        self.record = match Record::read(&*self.record_file)? {
            Some(record) => record,
            None if self.is_empty()? => Record::default(),
            None => return Err(self.record_file.damage("neither copy of the record is sound")),
        };
        let live = self.record.live;
        if let Some(live) = live.filter(|&live| live >= self.files.len()) {
            let cause = format!("its record names file {live}, but it has {}", self.files.len());
            return Err(Error::invalid("pool", cause));
        }
        // A killed writer may have left a record that can be read, but is not yet durable. A new pool
        // gets a record that names no file, so that files with no record always mean damage.
        self.record.write(&*self.record_file, live)?;
        let file = live.map(|index| self.lease(index));
        // A killed writer may have left a replaced file, or half a copy.
        lock(&self.uses)
            .iter()
            .zip(&self.files)
            .for_each(|(usage, file)| usage.free_if_spare(&**file));
        Ok(file)
    }

    fn is_empty(&self) -> Result<bool> {
        self.files.iter().try_fold(true, |is_empty, file| Ok(is_empty && file.length()? == 0))
    }

    fn retire(&self, index: usize) {
        let usage = &mut lock(&self.uses)[index];
        usage.is_needed = false;
        usage.free_if_spare(&*self.files[index]);
    }

    fn lease(&self, index: usize) -> Arc<dyn File> {
        lock(&self.uses)[index] = Use { is_needed: true, is_leased: true };
        Arc::new(Lease { file: self.files[index].clone(), index, uses: self.uses.clone() })
    }
}

impl Backend for Pool {
    fn open(&mut self) -> io::Result<Option<Arc<dyn File>>> {
        self.open_live().map_err(Error::into_io)
    }

    fn stage(&mut self) -> io::Result<Arc<dyn File>> {
        self.discard();
        let spare = lock(&self.uses).iter().position(|&usage| usage == Use::SPARE);
        let cause = "old snapshots hold every spare file of the pool: drop them, or add a file";
        let index = spare.ok_or_else(|| io::Error::new(ErrorKind::ResourceBusy, cause))?;
        self.files[index].set_len(0)?;
        self.files[index].sync_for(Barrier::Pacing)?;
        self.staged = Some(index);
        Ok(self.lease(index))
    }

    fn promote(&mut self) -> Result<(), PromoteError> {
        let staged = self.staged.take().ok_or(PromoteError::Refused(ErrorKind::NotFound.into()))?;
        let old = self.record.live;
        self.record.write(&*self.record_file, Some(staged)).map_err(Error::into_io)?;
        old.into_iter().for_each(|old| self.retire(old));
        Ok(())
    }

    fn discard(&mut self) {
        self.staged.take().into_iter().for_each(|staged| self.retire(staged));
    }
}

impl Drop for Pool {
    /// From here on another pool may use the files, so no lease may empty one.
    fn drop(&mut self) {
        lock(&self.uses).iter_mut().for_each(|usage| usage.is_needed = true);
    }
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pool").field("files", &lock(&self.uses)).finish_non_exhaustive()
    }
}

/// A file of the pool, for as long as the world or any snapshot uses it.
struct Lease {
    file: Arc<dyn File>,
    index: usize,
    uses: Arc<Mutex<Vec<Use>>>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        let usage = &mut lock(&self.uses)[self.index];
        usage.is_leased = false;
        usage.free_if_spare(&*self.file);
    }
}

impl Source for Lease {
    fn len(&self) -> io::Result<u64> {
        self.file.len()
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.file.read_at(offset, bytes)
    }

    fn name(&self) -> &Path {
        self.file.name()
    }
}

impl File for Lease {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.write_at(offset, bytes)
    }

    fn set_len(&self, len: u64) -> io::Result<()> {
        self.file.set_len(len)
    }

    fn sync(&self) -> io::Result<()> {
        self.file.sync()
    }

    fn sync_for(&self, why: Barrier) -> io::Result<()> {
        self.file.sync_for(why)
    }
}
