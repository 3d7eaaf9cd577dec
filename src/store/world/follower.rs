//! Following a file's commits, with no lock and no write.
//!
//! Each look at the file takes these steps:
//!
//! 1. If a compaction has given the name to another file, open that one.
//! 2. Read the header. If it is as before, apply the records that have been added. Otherwise start again
//!    from its root.
//! 3. Read the header once more. If its log has been retired meanwhile, go back to step 2.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::header::Header;
use super::log_reader::LogReader;
use super::options::WorldOptions;
use super::replay::{Replay, while_the_log_lasts};
use crate::error::Result;
use crate::mutex::lock;
use crate::store::backend::open_file;
use crate::store::fs::{DiskFile, Lock};
use crate::world::reader::Feed;
use crate::world::tree::backing::Backing;
use crate::world::tree::cache::Cache;
use crate::world::version::Version;
use crate::world::view::Snapshot;

/// How long to sleep between looks at the file: at first, and once nothing has happened for a while.
const POLL: (Duration, Duration) = (Duration::from_millis(1), Duration::from_millis(20));

#[derive(Debug)]
pub(super) struct Follower {
    options: WorldOptions,
    state: Mutex<State>,
}

#[derive(Clone, Debug)]
struct State {
    file: Arc<DiskFile>,
    header: Header,
    log: Option<LogReader>,
    snapshot: Snapshot,
    cache: Arc<Cache>,
}

impl Follower {
    pub(super) fn open(path: &Path, options: &WorldOptions) -> Result<Self> {
        let file = Arc::new(open_file(path, Lock::None, &options.disk)?);
        let cache = Arc::new(Cache::new(options.cache));
        let state = while_the_log_lasts(&*file, |header| State::read(&file, header, &cache))?;
        Ok(Self { options: options.clone(), state: Mutex::new(state) })
    }

    fn advanced(&self, old: &State) -> Result<State> {
        let file = if old.file.is_still_named()? { old.file.clone() } else { old.successor()? };
        while_the_log_lasts(&*file, |header| {
            if Arc::ptr_eq(&file, &old.file) && header == old.header {
                return old.caught_up();
            }
            let new = State::read(&file, header.clone(), &old.cache)?;
            if new.snapshot.lineage.includes(new.snapshot.commit, old.snapshot.version()) {
                return Ok(new);
            }
            // In another history, the same commit numbers stand for other tiles.
            State::read(&file, header, &Arc::new(Cache::new(self.options.cache)))
        })
    }
}

impl State {
    fn read(file: &Arc<DiskFile>, header: Header, cache: &Arc<Cache>) -> Result<Self> {
        let Replay { view, log, .. } =
            Replay::all(Backing::new(file.clone(), cache.clone()), &header)?;
        let snapshot = Snapshot(Arc::new(view));
        Ok(Self { file: file.clone(), header, log, snapshot, cache: cache.clone() })
    }

    fn caught_up(&self) -> Result<Self> {
        let (view, log) = (self.snapshot.duplicate(), self.log.clone());
        let mut replay = Replay { view, log, has_commits: false };
        replay.catch_up(false)?;
        let snapshot = if replay.has_commits {
            Snapshot(Arc::new(replay.view))
        } else {
            self.snapshot.clone()
        };
        Ok(Self { log: replay.log, snapshot, ..self.clone() })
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
        let mut state = lock(&self.state);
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
