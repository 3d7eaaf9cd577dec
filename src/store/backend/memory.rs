//! A world's file in memory.

use std::io::{self, Cursor, ErrorKind};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

use super::{Backend, File, PromoteError, Source};
use crate::error::Error;
use crate::mutex::lock;

/// A world's file, held in memory. Clones share it, so it outlives the `World` that is open on it.
///
/// Unlike [`World::new`](crate::World::new), such a world keeps its tiles compressed, and only those
/// that are in its [cache](crate::WorldOptions::cache) unpacked. One world at a time can be open on it.
#[derive(Debug, Default)]
pub struct Memory {
    shared: Arc<Mutex<Shared>>,
    /// Whether this clone is the one that a world has opened.
    is_writer: bool,
    staged: Option<Arc<MemoryFile>>,
}

#[derive(Debug, Default)]
struct Shared {
    live: Option<Arc<MemoryFile>>,
    has_writer: bool,
}

impl Memory {
    /// Storage that holds no world yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A copy of the file's bytes, which is empty if there is no world yet. While a world is open, they
    /// are what a killed process would have left.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.shared().live.as_ref().map_or_else(Vec::new, |file| file.bytes().clone())
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        lock(&self.shared)
    }
}

/// Storage that starts with the bytes of a world's file.
impl From<Vec<u8>> for Memory {
    fn from(bytes: Vec<u8>) -> Self {
        let memory = Self::new();
        memory.shared().live = Some(Arc::new(MemoryFile(bytes.into())));
        memory
    }
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), is_writer: false, staged: None }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.shared().has_writer &= !self.is_writer;
    }
}

impl Backend for Memory {
    fn open(&mut self) -> io::Result<Option<Arc<dyn File>>> {
        if std::mem::replace(&mut self.shared().has_writer, true) {
            return Err(Error::InUse { path: NAME.into() }.into_io());
        }
        self.is_writer = true;
        Ok(self.shared().live.clone().map(|file| file as _))
    }

    fn stage(&mut self) -> io::Result<Arc<dyn File>> {
        Ok(self.staged.insert(Arc::default()).clone())
    }

    fn promote(&mut self) -> Result<(), PromoteError> {
        let staged = self.staged.take().ok_or(PromoteError::Refused(ErrorKind::NotFound.into()))?;
        self.shared().live = Some(staged);
        Ok(())
    }

    fn discard(&mut self) {
        self.staged = None;
    }
}

const NAME: &str = "<memory>";

#[derive(Default)]
pub(crate) struct MemoryFile(RwLock<Vec<u8>>);

impl MemoryFile {
    /// Leaves the file empty.
    pub(crate) fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.write().unwrap_or_else(PoisonError::into_inner))
    }

    fn bytes(&self) -> RwLockReadGuard<'_, Vec<u8>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `change` once the file has at least `len` bytes. Running out of memory is a full disk.
    fn grown_to(&self, len: u64, change: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        let mut bytes = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let len = usize::try_from(len).map_err(|_| ErrorKind::StorageFull)?;
        if let Some(more) = len.checked_sub(bytes.len()) {
            bytes.try_reserve(more).map_err(|_| ErrorKind::StorageFull)?;
            bytes.resize(len, 0);
        }
        change(&mut bytes);
        Ok(())
    }
}

impl Source for MemoryFile {
    fn len(&self) -> io::Result<u64> {
        Ok(self.bytes().len() as u64)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        Cursor::new(&*self.bytes()).read_at(offset, bytes)
    }

    fn name(&self) -> &Path {
        Path::new(NAME)
    }
}

impl File for MemoryFile {
    fn write_at(&self, offset: u64, new: &[u8]) -> io::Result<()> {
        self.grown_to(offset.saturating_add(new.len() as u64), |bytes| {
            bytes[offset as usize..][..new.len()].copy_from_slice(new);
        })
    }

    fn set_len(&self, len: u64) -> io::Result<()> {
        self.grown_to(len, |bytes| bytes.truncate(len as usize))
    }

    fn sync(&self) -> io::Result<()> {
        Ok(())
    }
}

impl std::fmt::Debug for MemoryFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MemoryFile").field("len", &self.bytes().len()).finish()
    }
}
