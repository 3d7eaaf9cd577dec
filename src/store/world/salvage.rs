//! Getting all that can be read out of a damaged file.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::builder;
use super::header::HeaderPages;
use super::log_reader::Ending;
use super::options::WorldOptions;
use super::replay::Replay;
use super::verify::sound_tags;
use crate::error::{Damage, Error, Result};
use crate::store::backend::{FileSystem, Source, open_file};
use crate::store::fs::{DiskFile, Lock};
use crate::world::tree::backing::Backing;
use crate::world::tree::cache::Cache;

/// The least that a disk fails to read.
const SECTOR: u64 = 512;

/// What [`World::salvage`](crate::World::salvage) got out of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Salvage {
    /// The commit that the new file holds.
    pub commit: u64,
    /// The areas that are now blank, and any history, tags and later commits that are missing. If there is nothing here,
    /// the new file is an exact backup. Otherwise it starts a history of its own, so replicas of the old
    /// file must start again.
    pub lost: Vec<Damage>,
}

pub(super) fn salvage(path: &Path, destination: &Path, options: &WorldOptions) -> Result<Salvage> {
    let file = Arc::new(WithoutBadSectors(open_file(path, Lock::None, &options.disk)?));
    if same_file::is_same_file(path, destination).unwrap_or(false) {
        return Err(Error::invalid("destination", "it is the damaged file itself: choose another"));
    }
    // A file that has been cut short still has all that came before the cut.
    let (pages, _) = HeaderPages::read_unchecked(&*file)?;
    let backing = Backing::new(file.clone(), Arc::new(Cache::new(options.cache)));
    let mut replay = Replay::at_root(backing, &pages.header)?;
    let ending = replay.apply_whole_records()?;

    let (mut view, mut lost) = replay.view.salvaged()?;
    // The past is worked out from the present, so it would be wrong wherever that is now blank.
    let is_history_lost = !lost.is_empty() || replay.view.has_damaged_history();
    if let Some(ledger) = view.ledger.as_mut().filter(|_| is_history_lost) {
        *ledger = ledger.restarted(view.commit);
        lost.push(Damage::Other(format!(
            "the history before commit {} cannot be read whole",
            view.commit
        )));
    }
    view.tags = Arc::new(sound_tags(&replay.view, &mut lost)?);
    let (commit, mut last) = (view.commit, view.commit);
    if let Some(log) = &replay.log {
        log.any_later_head(&*file, |head| {
            last = last.max(head.commit);
            false
        })?;
    }
    if last > commit || ending != Ending::Clean {
        let later = if last > commit { format!("up to at least {last}") } else { "if any".into() };
        lost.push(Damage::Other(format!(
            "the commits after {commit}, {later}, cannot be read: the log is broken there"
        )));
    }
    if !lost.is_empty() {
        view = view.with_fresh_lineage();
    }
    let mut backend = FileSystem::on_disk(destination, options.existing, options.disk.clone());
    builder::save(&mut backend, &view, &options.progress).map(|_| Salvage { commit, lost })
}

/// Gives zeroes for each sector that the disk cannot read, so that only the checksums over it fail.
struct WithoutBadSectors(DiskFile);

impl Source for WithoutBadSectors {
    fn len(&self) -> io::Result<u64> {
        Source::len(&self.0)
    }

    fn read_at(&self, mut offset: u64, mut bytes: &mut [u8]) -> io::Result<()> {
        match self.0.read_at(offset, bytes) {
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {}
            read => return read,
        }
        while !bytes.is_empty() {
            let len = (bytes.len() as u64).min(SECTOR - offset % SECTOR);
            let (sector, rest) = bytes.split_at_mut(len as usize);
            self.0.read_at(offset, sector).unwrap_or_else(|_| sector.fill(0));
            (offset, bytes) = (offset + len, rest);
        }
        Ok(())
    }

    fn name(&self) -> &Path {
        self.0.name()
    }
}
