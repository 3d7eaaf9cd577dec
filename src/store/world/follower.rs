//! Following a file's commits, with no lock and no write.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::header::{Header, Slots};
use super::options::WorldOptions;
use super::replay::{self, Replay};
use super::source::open_file;
use super::source::source_of;
use crate::error::Result;
use crate::store::fs::{DiskFile, Lock};
use crate::world::reader::Feed;
use crate::world::tree::cache::Cache;
use crate::world::version::Version;
use crate::world::view::Snapshot;

/// How long to sleep between looks at the file: at first, and once nothing has happened for a while.
const POLL: (Duration, Duration) = (Duration::from_millis(1), Duration::from_millis(20));

/// How often to start again because the log was retired while it was being read.
const ATTEMPTS: usize = 64;

#[derive(Debug)]
pub(super) struct Follower {
    options: WorldOptions,
    state: Mutex<State>,
}

#[derive(Clone, Debug)]
struct State {
    file: Arc<DiskFile>,
    header: Header,
    replay: Option<Replay>,
    snapshot: Snapshot,
    cache: Arc<Cache>,
}

impl Follower {
    pub(super) fn open(path: &std::path::Path, options: &WorldOptions) -> Result<Self> {
        let file = Arc::new(open_file(path, Lock::None, &options.disk)?);
        let cache = Arc::new(Cache::new(options.cache));
        let state = while_the_log_lasts(&file, |header| State::read(&file, header, &cache))?;
        Ok(Self { options: options.clone(), state: Mutex::new(state) })
    }

    fn advanced(&self, old: &State) -> Result<State> {
        let file = if old.file.is_still_named()? { old.file.clone() } else { old.successor()? };
        while_the_log_lasts(&file, |header| {
            if Arc::ptr_eq(&file, &old.file) && header == old.header {
                return old.caught_up();
            }
            let mut new = State::read(&file, header, &old.cache)?;
            // In another history, the same commit numbers stand for other tiles.
            if !new.snapshot.lineage.includes(new.snapshot.commit, old.snapshot.version()) {
                let mut view = new.snapshot.duplicate();
                new.cache = Arc::new(Cache::new(self.options.cache));
                view.source = Some(source_of(&file, &new.cache)?);
                new.snapshot = Snapshot(Arc::new(view));
            }
            Ok(new)
        })
    }
}

/// Runs `read` on the file's header, and again if a writer retired that header's log meanwhile. The
/// log may then have been trimmed, and so have seemed shorter than it was.
pub(super) fn while_the_log_lasts<T>(
    file: &DiskFile,
    read: impl Fn(Header) -> Result<T>,
) -> Result<T> {
    let salt = |header: &Header| header.log.as_ref().map(|log| log.salt);
    let mut header = Slots::read(file)?.header;
    for _ in 0..ATTEMPTS {
        let (old_salt, result) = (salt(&header), read(header));
        if old_salt.is_none() {
            return result;
        }
        header = Slots::read(file)?.header;
        if salt(&header) == old_salt {
            return result;
        }
    }
    Err(file.error("read")(std::io::Error::other(
        "writers keep opening and closing it too quickly",
    )))
}

impl State {
    fn read(file: &Arc<DiskFile>, header: Header, cache: &Arc<Cache>) -> Result<Self> {
        let (view, replay) = replay::open(file, &header, cache)?;
        Ok(Self {
            file: file.clone(),
            header,
            replay,
            snapshot: Snapshot(Arc::new(view)),
            cache: cache.clone(),
        })
    }

    fn caught_up(&self) -> Result<Self> {
        let mut new = self.clone();
        if let Some(replay) = &mut new.replay {
            let mut view = self.snapshot.duplicate();
            replay.catch_up(&self.file, &mut view, false)?;
            if view.commit != self.snapshot.commit {
                new.snapshot = Snapshot(Arc::new(view));
            }
        }
        Ok(new)
    }

    /// The file that now has the name. If none has, this one is still the best there is.
    fn successor(&self) -> Result<Arc<DiskFile>> {
        match open_file(&self.file.real_path, Lock::None, &self.file.disk) {
            Err(error) if error.is_io(std::io::ErrorKind::NotFound) => Ok(self.file.clone()),
            opened => opened.map(|mut file| {
                file.path.clone_from(&self.file.path);
                Arc::new(file)
            }),
        }
    }
}

impl Feed for Follower {
    fn latest(&self) -> Result<Snapshot> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        *state = self.advanced(&state)?;
        Ok(state.snapshot.clone())
    }

    fn wait_after(&self, seen: Version, timeout: Duration) -> Result<Option<Snapshot>> {
        let (start, mut pause) = (Instant::now(), POLL.0);
        loop {
            let (latest, left) = (self.latest()?, timeout.saturating_sub(start.elapsed()));
            if latest.version() != seen || left.is_zero() {
                return Ok(Some(latest).filter(|latest| latest.version() != seen));
            }
            std::thread::sleep(pause.min(left));
            pause = (2 * pause).min(POLL.1);
        }
    }
}
