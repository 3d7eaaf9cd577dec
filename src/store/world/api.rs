//! The methods that worlds, readers and snapshots have because of files.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::options::WorldOptions;
use super::salvage::Salvage;
use super::{builder, header};
use crate::error::{Error, Result};
use crate::store::backend::Source;
use crate::store::fs::{Disk, DiskFile, Lock, RealDisk};
use crate::world::{Reader, Snapshot, View, World};

impl World {
    /// Makes an empty `.bworld` file, and opens it as its one writer. For choices, see [`WorldOptions`].
    ///
    /// Tiles are read as they are needed, through a bounded cache, and each read is checked. A thread
    /// of the world's own does its checkpoints and compactions, beside the commits.
    ///
    /// ```
    /// use bytegrid::world::Reader;
    /// use bytegrid::{Terrain, World};
    ///
    /// # let dir = tempfile::tempdir()?;
    /// # let path = dir.path().join("colony.bworld");
    /// let mut world = World::create(&path)?;
    /// let mut tx = world.begin()?;
    /// tx.set_terrain((-3, 4), Terrain::Lava)?;
    /// tx.commit()?; // from here on, it survives a power cut
    ///
    /// let now = Reader::open(&path)?.latest()?; // in any process, beside the writer
    /// assert_eq!(now.get((-3, 4))?.terrain(), Terrain::Lava);
    /// world.close()?;
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        WorldOptions::new().create(path)
    }

    /// Opens a file as its one writer. One that a crash left behind is brought to its last commit.
    ///
    /// While it is open, other writers are refused as [in use](Error::InUse), and readers are welcome. In
    /// a forked child, it can only be read, and dropping it does nothing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        WorldOptions::new().open(path)
    }

    /// Opens a file, or makes it if there is none.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self> {
        WorldOptions::new().open_or_create(path)
    }

    /// Reads a file's latest commit into memory, and checks all of it. The result has no more to do with
    /// the file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        WorldOptions::new().load(path)
    }

    /// A world in memory, from the bytes of a `.bworld` file. All of them are checked. To read only the
    /// tiles that are needed, use [`Snapshot::from_source`].
    ///
    /// ```
    /// use bytegrid::{Terrain, World};
    ///
    /// let mut world = World::new();
    /// let mut tx = world.begin()?;
    /// tx.set_terrain((3, 4), Terrain::Lava)?;
    /// tx.commit()?;
    ///
    /// let copy = World::from_bytes(world.to_bytes()?)?; // or include_bytes!("level.bworld")
    /// assert_eq!(copy.get((3, 4))?.terrain(), Terrain::Lava);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        let mut copy = Vec::new();
        crate::memory::extend(&mut copy, bytes.as_ref())?;
        WorldOptions::new().load_snapshot(&Snapshot::from_source(Cursor::new(copy))?)
    }

    /// Writes a sound world of all that can be read of a damaged file, and says what was lost. The file
    /// itself is left alone, and `destination` must not exist.
    ///
    /// Each value in the result is either as it was at the [reported commit](Salvage::commit), or blank
    /// and within a reported area. The history and the tags are kept in the same way, except that a past
    /// value which was lost is an error to read. It fails only if both copies of the header or of the root are gone.
    pub fn salvage(path: impl AsRef<Path>, destination: impl AsRef<Path>) -> Result<Salvage> {
        WorldOptions::new().salvage(path, destination)
    }

    /// Moves the commits from the log to tiles in the file, now, and frees their memory. This also
    /// happens by itself. In memory, it does nothing.
    pub fn checkpoint(&mut self) -> Result<()> {
        self.store.checkpoint(&mut self.current)
    }

    /// Rewrites the file with only what the last commit needs, now. That takes disk space for a second
    /// copy meanwhile. This also happens by itself. In memory, it does nothing.
    ///
    /// A damaged tile is carried over as damaged. A damaged index is an error, since sound tiles may lie
    /// below it: overwrite its area, or [salvage](Self::salvage) the file.
    pub fn compact(&mut self) -> Result<()> {
        self.store.compact(&mut self.current)
    }

    /// Does [manual upkeep](WorldOptions::manual_upkeep) for about this long, and returns whether more
    /// is due. Call it between frames, or from a timer.
    ///
    /// It saves lazy commits, syncs deferred ones, and goes on with any checkpoint or compaction. If work
    /// is due it takes at least one step, which is mostly one sync or about 32 KiB of tiles.
    ///
    /// It fails only if the world can take no more commits. Any other failure loses nothing, goes to
    /// [`upkeep_error`](Self::upkeep_error), and is tried again later.
    pub fn upkeep(&mut self, time: Duration) -> Result<bool> {
        let has_more = self.store.upkeep(time);
        self.refresh();
        has_more
    }

    /// Takes the oldest failure of upkeep that no call has returned, if there is one. Each is also
    /// reported through the `log` crate.
    ///
    /// After a full disk, or a file that cannot be replaced, nothing is lost and the work is tried again.
    pub fn upkeep_error(&self) -> Option<Error> {
        self.store.upkeep_error()
    }

    /// Makes every commit durable, trims the log, compacts the file if much of it is dead, and unlocks it.
    /// Dropping does the same, but can only log an error.
    ///
    /// If all is stored but the compaction failed, the error is [`Error::NotCompacted`].
    pub fn close(mut self) -> Result<()> {
        self.store.close(&mut self.current)
    }

    /// Brings this replica up to `primary` by an [update](Snapshot::update_since), and returns whether it
    /// was behind. A replica in a file that is too far behind for one update is rewritten whole instead.
    pub fn catch_up(&mut self, primary: &Snapshot) -> Result<bool> {
        match self.follow(primary) {
            Err(error @ (Error::TooLong { .. } | Error::TransactionTooLarge { .. }))
                if self.shares_numbers_with(primary) =>
            {
                // A replica keeps its own tags and policy, as it does through an update.
                let ledger = self.ledger.as_ref().map(|ledger| ledger.restarted(primary.commit));
                let view =
                    View { tags: Arc::new(self.portable_tags()?), ledger, ..primary.duplicate() };
                if self.store.replace(&mut self.current, &view)? { Ok(true) } else { Err(error) }
            }
            applied => applied,
        }
    }
}

impl Reader {
    /// Follows a file from any process, through its writer's checkpoints, compactions and restarts.
    ///
    /// It takes no lock and writes nothing, so it works on read-only media, and cannot hold the writer
    /// up. It may see a commit just before that is durable. Opening a large world takes no longer than
    /// opening a small one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        WorldOptions::new().reader(path)
    }
}

impl Snapshot {
    /// The latest commit of a file, which may have a writer. It is short for [`Reader::open`] and
    /// [`latest`](Reader::latest).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Reader::open(path)?.latest()
    }

    /// The latest commit in the bytes of a `.bworld` file, wherever they are. Tiles are read as they are
    /// needed. Each read of the source is taken to be costly, so neighbouring tiles are fetched together.
    ///
    /// ```
    /// # let bytes = bytegrid::World::new().to_bytes()?;
    /// let now = bytegrid::Snapshot::from_source(std::io::Cursor::new(bytes))?;
    /// assert_eq!(now.commit_number(), 0);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn from_source(source: impl Source + 'static) -> Result<Self> {
        WorldOptions::new().snapshot(source)
    }

    /// The bytes that [`save`](Self::save) would put in a file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        builder::to_bytes(self)
    }

    /// Stores this snapshot as a compact, closed file, with its [version](Self::version). After a crash,
    /// the path has all of the old file or all of the new.
    ///
    /// This is also how to back a world up: from any thread or process, while its writer goes on. All
    /// that is read is checked. An existing file is replaced, unless a writer has it open.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        WorldOptions::new().replace(true).save(path, self)
    }

    /// Reads all of the snapshot from its file, and checks every checksum, every block and the bounds, and
    /// the file's header and log. The [error](Error::Damaged) names each damaged area.
    pub fn verify(&self) -> Result<()> {
        WorldOptions::new().verify(self)
    }

    /// The absolute path of the file that it reads, if any. A [fork](Self::fork) reads that of its
    /// snapshot, and never writes to it.
    pub fn path(&self) -> Option<&Path> {
        self.file_path()
    }
}

/// Whether the file at `path` is a world, sound or not. Its content tells, and not its name.
///
/// ```
/// # let dir = tempfile::tempdir()?;
/// # let path = dir.path().join("save");
/// bytegrid::World::new().save(&path)?;
/// assert!(bytegrid::is_world_file(&path)?);
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub fn is_world_file(path: impl AsRef<Path>) -> Result<bool> {
    let disk: Arc<dyn Disk> = Arc::new(RealDisk);
    header::starts_as_a_world(&DiskFile::open(path.as_ref(), Lock::None, &disk)?)
}
