//! Making, deleting and reading tags.
//!
//! A change of tags is a checkpoint whose root lists the new tags, so a crash leaves the old list or the
//! new one. A new tag's root is written just before the present's, and has the same slots.

use std::sync::Arc;

use super::root;
use crate::error::{Error, Result};
use crate::world::handle::World;
use crate::world::tags::{Revision, Tag, TagRoot, Tags};
use crate::world::view::{Snapshot, View};

/// # Tags
impl World {
    /// Keeps the last commit under a name, until the tag is deleted. Returns the commit's number.
    ///
    /// In a file, the tag and the commit are durable once this returns. A tag shares its tiles with the
    /// present, so it takes space only for those that change later. It is no commit, and changes no
    /// [version](Snapshot::version). Backups have the tags, and updates do not.
    ///
    /// A world can have 1,024 tags. Their names differ, have up to 255 bytes, and cannot look like a
    /// number or a time.
    ///
    /// ```
    /// use bytegrid::{Area, Terrain, World};
    ///
    /// let mut world = World::new();
    /// world.tag("before the raid")?;
    /// let mut tx = world.begin()?;
    /// tx.set_terrain((3, 4), Terrain::Lava)?;
    /// tx.commit()?;
    ///
    /// let then = world.as_of("before the raid")?;
    /// let mut tx = world.begin()?;
    /// tx.restore(Area::new((0, 0), (8, 8)), &then)?;
    /// assert_eq!(tx.get((3, 4))?.terrain(), Terrain::Grass);
    /// # Ok::<(), bytegrid::Error>(())
    /// ```
    pub fn tag(&mut self, name: &str) -> Result<u64> {
        self.change_tags(|latest| latest.tags_with(name, false)).map(|()| self.commit_number())
    }

    /// Like [`tag`](Self::tag), but if the name is in use, it moves to the last commit. That is one step, so
    /// a crash leaves a save slot either as it was or as it is now.
    pub fn replace_tag(&mut self, name: &str) -> Result<u64> {
        self.change_tags(|latest| latest.tags_with(name, true)).map(|()| self.commit_number())
    }

    /// Deletes a tag. What only it needed is gone from the file after the next compaction.
    pub fn delete_tag(&mut self, name: &str) -> Result<()> {
        self.change_tags(|latest| latest.tags_without(name))
    }

    fn change_tags(&mut self, change: impl Fn(&View) -> Result<Tags> + Sync) -> Result<()> {
        self.amend(&|latest| Ok(View { tags: Arc::new(change(latest)?), ..latest.duplicate() }))
    }
}

/// # Tags
impl View {
    /// The name and commit number of each [tag](World::tag), oldest first.
    pub fn tags(&self) -> impl ExactSizeIterator<Item = (&str, u64)> + Clone {
        self.tags.iter().map(|tag| (&*tag.name, tag.commit))
    }

    /// Returns the tagged view, which has no tags of its own.
    pub(super) fn read_tag(&self, tag: &Tag) -> Result<Self> {
        self.read_tag_root(tag).map_err(|error| tag.blame(error))
    }

    /// Like `read_tag`, but an error does not name the tag.
    pub(super) fn read_tag_root(&self, tag: &Tag) -> Result<Self> {
        match (&tag.root, &self.backing) {
            (TagRoot::Memory(view), _) => Ok(view.duplicate()),
            (&TagRoot::Stored { place, twin }, backing) => {
                let file = &*backing.as_ref().expect("a view with stored tags has a file").file;
                let view = root::read_tagged(file, place.with_twin(Some(twin)), tag.commit)?;
                // The tag and the present descend from one copy of any commits that are in doubt.
                Ok(Self { backing: backing.clone(), doubt: self.doubt, ..view })
            }
        }
    }

    /// Returns its tags in a form that another view can take, whatever file that reads.
    pub(super) fn portable_tags(&self) -> Result<Tags> {
        let in_memory = |tag: &Tag| {
            Ok(Tag { root: TagRoot::Memory(self.read_tag(tag)?.into()), ..tag.clone() })
        };
        self.tags.iter().map(in_memory).collect()
    }
}

/// # History
impl Snapshot {
    /// The world as of a commit, a [tag](World::tag) or a time.
    ///
    /// The result is an ordinary snapshot, which has the history and the tags up to its commit. Its tiles are
    /// worked out as they are read. A commit that is neither tagged nor [kept](World::keep_history) is an
    /// error, which names the oldest that is.
    pub fn as_of(&self, revision: impl Into<Revision>) -> Result<Self> {
        let Some(commit) = self.find_commit(&revision.into())? else {
            let cause = format!(
                "it is before the oldest commit that is kept, which is {}",
                self.oldest_commit()?
            );
            return Err(Error::invalid("time", cause));
        };
        let view = match self.tags.iter().find(|tag| tag.commit == commit) {
            _ if commit == self.commit => return Ok(self.clone()),
            None => self.rewound(commit)?,
            Some(tag) => View {
                tags: Arc::new(self.tags.until(commit)),
                ledger: self.ledger_until(commit),
                backing: self.backing.clone(),
                ..self.read_tag(tag)?
            },
        };
        Ok(Self(Arc::new(view)))
    }
}
