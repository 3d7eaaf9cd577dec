//! Getting all that can be read out of a damaged file.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::builder;
use super::header::HeaderPages;
use super::log_reader::Ending;
use super::options::WorldOptions;
use super::replay::Replay;
use super::tree_writer::Purpose;
use super::verify::sound_tags;
use crate::error::{Damage, Error, Result};
use crate::store::backend::{FileSystem, Source, open_file};
use crate::store::fs::{DiskFile, Lock};
use crate::world::history::label::Label;
use crate::world::tags::{Tag, TagRoot};
use crate::world::tree::backing::Backing;
use crate::world::tree::cache::Cache;
use crate::world::{Selection, View, World};

/// The least that a disk fails to read.
const SECTOR: u64 = 512;

/// What [`World::salvage`](crate::World::salvage) got out of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Salvage {
    /// The last commit that could be read. In the new file, any repairs are further commits.
    pub commit: u64,
    /// The areas that are now blank, in the present or in a tag, and any history and later commits that are
    /// missing. If there is nothing here, the new file is an exact backup. Otherwise it is another world to the
    /// replicas of the old file, which must start again.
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

    let (mut view, mut lost) = repaired(&replay.view)?;
    if replay.view.has_damaged_history() {
        let what = "a part of the history cannot be read, and the past that needs it is an error";
        lost.push(Damage::Other(what.into()));
    }
    let (commit, mut last) = (replay.view.commit, replay.view.commit);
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
    builder::save(&mut backend, &view, Purpose::Salvage, &options.progress)?;
    Ok(Salvage { commit, lost })
}

/// Returns a view whose present and tags are blank where they could not be read, and a list of what that was.
///
/// Views share a tile if they give it one commit number, so each repair is a new commit. History gets one entry
/// for them all, in which the old values that could not be read are lost.
fn repaired(damaged: &View) -> Result<(View, Vec<Damage>)> {
    let (mut tags, mut lost) = (Vec::new(), Vec::new());
    for tag in damaged.tags.iter() {
        match damaged.read_tag(tag) {
            Err(Error::Damaged { .. }) => {
                lost.push(Damage::Other(format!("the tag {:?} cannot be read at all", tag.name)));
            }
            read => {
                let root = TagRoot::Memory(read?.with_nodes_repaired().into());
                tags.push(Tag { root, ..tag.clone() });
            }
        }
    }
    let mut base =
        View { tags: Arc::new(tags.iter().cloned().collect()), ..damaged.with_nodes_repaired() };
    base.tags = Arc::new(sound_tags(&base)?);

    let (mut world, blanked) = base.salvaged()?;
    let present = world.snapshot();
    lost.splice(..0, blanked);
    for tag in tags.iter().filter(|tag| base.tags.named(&tag.name).is_none()) {
        let (tagged, blanked) = base.read_tag(tag)?.salvaged()?;
        restore(&mut world, &tagged)?;
        let (name, old, new) = (&tag.name, tag.commit, world.tag(&tag.name)?);
        lost.extend(blanked.iter().map(|damage| tag.describe(damage)));
        lost.push(Damage::Other(format!(
            "the tag {name:?} was damaged, so it names commit {new}, which is what is left of commit {old}"
        )));
    }
    if world.commit > present.commit {
        restore(&mut world, &present)?;
    }
    let mut view = View { ledger: base.ledger.clone(), ..world.duplicate() };
    if view.commit > base.commit {
        view.record(&base, &Label::with_note("salvage"))?;
    }
    Ok((view, lost))
}

fn restore(world: &mut World, earlier: &View) -> Result<()> {
    let mut tx = world.begin()?;
    tx.restore_within(&Selection::all(), earlier)?;
    tx.commit().map(drop)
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
