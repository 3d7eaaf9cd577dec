//! A back end in memory that has a capacity, counts its calls, and can misbehave.

use std::io::{self, Cursor, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytegrid::backend::{Backend, File, PromoteError, Source};
use bytegrid::{Result, Snapshot};

#[derive(Clone, Default)]
pub struct Storage {
    state: Arc<Mutex<State>>,
    live: Arc<Mutex<Option<Arc<StoredFile>>>>,
    staged: Option<Arc<StoredFile>>,
}

#[derive(Default)]
pub struct State {
    pub capacity: Option<u64>,
    pub hides_free_space: bool,
    pub refuses_replacement: bool,
    pub used: u64,
    pub reading: Reading,
    pub sync_time: Duration,
    pub panics_at_sync: bool,
    pub reads: u64,
    pub bytes_read: u64,
    pub bytes_written: u64,
    pub syncs: u64,
    pub promotions: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reading {
    #[default]
    Right,
    Fails,
    EndsEarly,
    GivesZeroes,
    /// Each read gives other wrong bytes.
    GivesNoise,
}

struct StoredFile {
    bytes: Mutex<Vec<u8>>,
    /// What it held when the latest sync that has ended began.
    synced: Mutex<Vec<u8>>,
    state: Arc<Mutex<State>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Storage {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn live_file(&self) -> Arc<dyn File> {
        lock(&self.live).clone().unwrap()
    }

    /// The world as a kill would leave it now.
    pub fn after_a_kill(&self) -> Result<Snapshot> {
        let bytes = lock(&lock(&self.live).as_ref().unwrap().bytes).clone();
        Snapshot::from_source(Cursor::new(bytes))
    }

    /// The world as a power cut would leave it now, if syncs take time.
    pub fn after_a_power_cut(&self) -> Result<Snapshot> {
        let bytes = lock(&lock(&self.live).as_ref().unwrap().synced).clone();
        Snapshot::from_source(Cursor::new(bytes))
    }
}

impl Backend for Storage {
    fn open(&mut self) -> io::Result<Option<Arc<dyn File>>> {
        Ok(lock(&self.live).clone().map(|file| file as _))
    }

    fn stage(&mut self) -> io::Result<Arc<dyn File>> {
        let (bytes, synced) = Default::default();
        let file = Arc::new(StoredFile { bytes, synced, state: self.state.clone() });
        Ok(self.staged.insert(file).clone())
    }

    fn promote(&mut self) -> Result<(), PromoteError> {
        *lock(&self.live) = self.staged.take();
        self.state().promotions += 1;
        Ok(())
    }

    fn discard(&mut self) {
        self.staged = None;
    }

    fn check_replacement(&self) -> io::Result<()> {
        if self.state().refuses_replacement {
            Err(ErrorKind::PermissionDenied.into())
        } else {
            Ok(())
        }
    }

    fn free_space(&self) -> Option<u64> {
        let state = self.state();
        Some(state.capacity.filter(|_| !state.hides_free_space)?.saturating_sub(state.used))
    }
}

impl Source for StoredFile {
    fn len(&self) -> io::Result<u64> {
        Ok(lock(&self.bytes).len() as u64)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        Cursor::new(&*lock(&self.bytes)).read_at(offset, bytes)?;
        let mut state = lock(&self.state);
        (state.reads, state.bytes_read) = (state.reads + 1, state.bytes_read + bytes.len() as u64);
        match state.reading {
            Reading::Right => {}
            Reading::Fails => return Err(io::Error::other("the cable is loose")),
            Reading::EndsEarly => return Err(ErrorKind::UnexpectedEof.into()),
            Reading::GivesZeroes => bytes.fill(0),
            Reading::GivesNoise => bytes.copy_from_slice(&crate::noise(state.reads, bytes.len())),
        }
        Ok(())
    }
}

impl StoredFile {
    fn resize(&self, bytes: &mut Vec<u8>, len: u64) -> io::Result<()> {
        let mut state = lock(&self.state);
        let used = state.used + len - bytes.len() as u64;
        if used > state.used && state.capacity.is_some_and(|capacity| used > capacity) {
            return Err(ErrorKind::StorageFull.into());
        }
        state.used = used;
        bytes.resize(len as usize, 0);
        Ok(())
    }
}

impl File for StoredFile {
    fn write_at(&self, offset: u64, new: &[u8]) -> io::Result<()> {
        let mut bytes = lock(&self.bytes);
        let len = (bytes.len() as u64).max(offset + new.len() as u64);
        self.resize(&mut bytes, len)?;
        bytes[offset as usize..][..new.len()].copy_from_slice(new);
        lock(&self.state).bytes_written += new.len() as u64;
        Ok(())
    }

    fn set_len(&self, len: u64) -> io::Result<()> {
        self.resize(&mut lock(&self.bytes), len)
    }

    fn sync(&self) -> io::Result<()> {
        let mut state = lock(&self.state);
        assert!(!state.panics_at_sync, "the driver has a bug");
        state.syncs += 1;
        let time = state.sync_time;
        drop(state);
        if !time.is_zero() {
            let bytes = lock(&self.bytes).clone();
            std::thread::sleep(time);
            *lock(&self.synced) = bytes;
        }
        Ok(())
    }
}

impl Drop for StoredFile {
    fn drop(&mut self) {
        let len = lock(&self.bytes).len() as u64;
        lock(&self.state).used -= len;
    }
}
