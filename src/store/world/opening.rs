//! Making, opening and saving worlds with chosen options.

use std::path::Path;
use std::sync::Arc;

use super::file_store::FileStore;
use super::follower::Follower;
use super::options::WorldOptions;
use super::replay::{Replay, while_the_log_lasts};
use super::salvage::{self, Salvage};
use super::tree_writer::Purpose;
use super::{builder, verify};
use crate::error::{Error, Result};
use crate::store::backend::{Backend, File, FileSystem, Source};
use crate::world::source::SourceExt;
use crate::world::tree::backing::Backing;
use crate::world::tree::cache::Cache;
use crate::world::view::{Snapshot, View};
use crate::world::{Reader, World};

/// # Making, opening and saving
impl WorldOptions {
    /// As [`World::create`].
    pub fn create(&self, path: impl AsRef<Path>) -> Result<World> {
        self.create_from(self.file_system(path.as_ref()), &self.blank()?)
    }

    /// Makes a file through any number of commits, which keep no log and wait for no sync. It gets its
    /// name only once `fill` has succeeded and all of it is durable.
    ///
    /// ```
    /// use bytegrid::{Area, Terrain, World, WorldOptions};
    ///
    /// # let dir = tempfile::tempdir()?;
    /// # let path = dir.path().join("generated.bworld");
    /// WorldOptions::new().create_with(&path, |world| {
    ///     let mut tx = world.begin()?;
    ///     tx.fill(Area::new((0, 0), (1000, 64)), Terrain::Water)?;
    ///     tx.commit()
    /// })?;
    /// assert_eq!(World::load(&path)?.count(Area::ALL, Terrain::Water)?, 64_000);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn create_with<T>(
        &self,
        path: impl AsRef<Path>,
        fill: impl FnOnce(&mut World) -> Result<T>,
    ) -> Result<T> {
        builder::build(&mut self.file_system(path.as_ref()), self.blank()?, self, fill)
    }

    /// As [`World::open`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<World> {
        let mut backend = self.file_system(path.as_ref());
        let file = backend.open_existing()?;
        FileStore::open(Box::new(backend), file, self)
    }

    /// Opens the world that a [back end](crate::backend) holds, as its one writer. If it holds none, an
    /// empty one is made.
    pub fn open_on(&self, mut backend: impl Backend + 'static) -> Result<World> {
        match live_file(&mut backend)? {
            Some(file) => FileStore::open(Box::new(backend), file, self),
            None => self.create_from(backend, &self.blank()?),
        }
    }

    /// Gives a back end a copy of `snapshot`, with its history and tags, and opens that as its one writer. It is
    /// an [error](Error::AlreadyExists) if the back end holds a world already.
    pub fn create_on(
        &self,
        mut backend: impl Backend + 'static,
        snapshot: &Snapshot,
    ) -> Result<World> {
        match live_file(&mut backend)? {
            Some(file) => Err(Error::AlreadyExists { path: file.name().into() }),
            None => self.create_from(backend, snapshot),
        }
    }

    /// As [`World::open_or_create`].
    pub fn open_or_create(&self, path: impl AsRef<Path>) -> Result<World> {
        match self.clone().replace(false).create(&path) {
            Err(Error::AlreadyExists { .. }) => self.open(path),
            created => created,
        }
    }

    /// As [`World::load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<World> {
        self.load_snapshot(&self.reader(path)?.latest()?)
    }

    /// As [`Reader::open`].
    pub fn reader(&self, path: impl AsRef<Path>) -> Result<Reader> {
        Ok(Reader(Arc::new(Follower::open(path.as_ref(), self)?)))
    }

    /// Like [`Snapshot::save`], but an existing file is replaced only if [`replace`](Self::replace) says so.
    pub fn save(&self, path: impl AsRef<Path>, snapshot: &Snapshot) -> Result<()> {
        let mut backend = self.file_system(path.as_ref());
        builder::save(&mut backend, snapshot, Purpose::Backup, &self.progress).map(drop)
    }

    /// As [`Snapshot::verify`].
    pub fn verify(&self, snapshot: &Snapshot) -> Result<()> {
        verify::verify(snapshot, &self.progress)
    }

    /// Opens the replica at `path` and [brings it up to](World::catch_up) `primary`. If there is none, it
    /// is made. It gets neither the primary's history nor its tags, since no update could erase those later.
    pub fn mirror(&self, path: impl AsRef<Path>, primary: &Snapshot) -> Result<World> {
        let new_file = self.clone().replace(false).file_system(path.as_ref());
        match self.create_from(new_file, &primary.without_past()) {
            Err(Error::AlreadyExists { .. }) => {
                let mut replica = self.open(path)?;
                replica.catch_up(primary).map(|_| replica)
            }
            created => created,
        }
    }

    /// As [`Snapshot::from_source`].
    pub fn snapshot(&self, source: impl Source + 'static) -> Result<Snapshot> {
        let (file, cache) = (Arc::new(source), Arc::new(Cache::new(self.cache)));
        while_the_log_lasts(&*file, |header| {
            let backing = Backing::new(file.clone(), cache.clone()).joining_reads(file.length()?);
            Ok(Snapshot(Arc::new(Replay::all(backing, &header)?.view)))
        })
    }

    /// As [`World::salvage`]. A file at `destination` is replaced only if [`replace`](Self::replace) says so.
    pub fn salvage(
        &self,
        path: impl AsRef<Path>,
        destination: impl AsRef<Path>,
    ) -> Result<Salvage> {
        salvage::salvage(path.as_ref(), destination.as_ref(), self)
    }

    pub(super) fn load_snapshot(&self, snapshot: &Snapshot) -> Result<World> {
        Ok(Snapshot(Arc::new(verify::load(snapshot, &self.progress)?)).fork())
    }

    /// Stores `view` on a back end that has no live file, and opens it.
    fn create_from(&self, mut backend: impl Backend + 'static, view: &View) -> Result<World> {
        let file = builder::save(&mut backend, view, Purpose::Backup, &self.progress)?;
        FileStore::open(Box::new(backend), file, self)
    }

    fn file_system(&self, path: &Path) -> FileSystem {
        FileSystem::on_disk(path, self.existing, self.disk.clone())
    }

    fn blank(&self) -> Result<View> {
        self.bounds
            .map_or_else(|| Ok(World::new()), World::with_bounds)
            .map(|world| world.duplicate())
    }
}

fn live_file(backend: &mut dyn Backend) -> Result<Option<Arc<dyn File>>> {
    backend.open().map_err(|cause| Error::from_io("open", Path::new(builder::UNNAMED), cause))
}
