//! Tags: commits that a world keeps whole, by name.
//!
//! Tags are no part of a commit, so changing them changes no version. In a file, a tag is a second root
//! whose trees share their stored slots with the present's. `store/world/tags.rs` stores and reads them.

use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use super::schema::check_name;
use super::tree::slot::{Place, Slot};
use super::tree::square::Square;
use super::tree::walk::Tree;
use super::view::View;
use crate::error::{Damage, Error, Result};

pub(crate) const MAX_TAGS: usize = 1024;

/// Names an earlier commit, for [`Snapshot::as_of`](super::Snapshot::as_of).
///
/// It converts from a commit's number, from a time, and from text. Text of nothing but digits is a number, and any
/// other is the name of a tag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Revision {
    /// The commit with this number.
    Commit(u64),
    /// The commit that has this tag.
    Tag(String),
    /// The last commit that was made no later than this.
    Time(SystemTime),
}

/// The tags of a view, in the order of their commits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tags {
    list: Vec<Tag>,
    /// The stored bytes of the present that are newer than the last tag, once they have been counted.
    newer_len: OnceLock<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub(crate) name: String,
    pub(crate) commit: u64,
    pub(crate) root: TagRoot,
    /// About how many bytes of the file it needs that the tags before it do not.
    pub(crate) stored_len: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum TagRoot {
    /// The tagged view itself, which has no tags or history of its own.
    Memory(Arc<View>),
    /// A root in the file of the view that has the tag, and the offset of its second copy.
    Stored { place: Place, twin: u64 },
}

impl Tags {
    pub(crate) fn iter(&self) -> std::slice::Iter<'_, Tag> {
        self.list.iter()
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Tag> {
        self.iter().find(|tag| tag.name == name)
    }

    /// The tags of this commit and the earlier ones.
    pub(crate) fn until(&self, commit: u64) -> Self {
        self.iter().filter(|tag| tag.commit <= commit).cloned().collect()
    }

    /// About how many bytes of the file the tags need, some of which the present needs too.
    pub(crate) fn stored_len(&self) -> u64 {
        self.iter().fold(0, |sum, tag| sum.saturating_add(tag.stored_len))
    }
}

impl FromIterator<Tag> for Tags {
    fn from_iter<I: IntoIterator<Item = Tag>>(tags: I) -> Self {
        Self { list: tags.into_iter().collect(), newer_len: OnceLock::new() }
    }
}

impl Tag {
    /// Makes an error that was met while reading this tag name the tag.
    pub(crate) fn blame(&self, error: Error) -> Error {
        let Error::Damaged { path, damage } = error else { return error };
        Error::Damaged { path, damage: damage.iter().map(|damage| self.describe(damage)).collect() }
    }

    pub(crate) fn describe(&self, damage: &Damage) -> Damage {
        Damage::Other(format!("in the tag {:?}, {damage}", self.name))
    }
}

impl View {
    /// Returns its tags, and one more for its own commit. That one can replace another of the same name.
    pub(crate) fn tags_with(&self, name: &str, may_replace: bool) -> Result<Tags> {
        check_tag_name(name)?;
        let others = match self.tags.named(name) {
            Some(_) if may_replace => self.tags_without(name)?.list,
            Some(tag) => {
                let cause = format!(
                    "{name:?} already names commit {}: replace it, or choose another name",
                    tag.commit
                );
                return Err(Error::invalid("tag", cause));
            }
            None => self.tags.list.clone(),
        };
        if others.len() >= MAX_TAGS {
            return Err(Error::invalid("tag", format!("a world can have at most {MAX_TAGS}")));
        }
        let root = TagRoot::Memory(Arc::new(Self {
            tags: Arc::default(),
            ledger: None,
            ..self.duplicate()
        }));
        let tag = Tag { name: name.into(), commit: self.commit, root, stored_len: 0 };
        Ok(others.into_iter().chain([tag]).collect())
    }

    /// Returns its tags, less the one that has this name.
    pub(crate) fn tags_without(&self, name: &str) -> Result<Tags> {
        let mut list = self.tags.list.clone();
        let at = list.iter().position(|tag| tag.name == name).ok_or_else(|| no_such_tag(name))?;
        let deleted = list.remove(at);
        // The next tag may share the deleted one's bytes. A guess that is too low only brings forward the
        // next compaction, which counts them exactly.
        if let Some(next) = list.get_mut(at) {
            next.stored_len = next.stored_len.max(deleted.stored_len);
        }
        Ok(list.into_iter().collect())
    }

    /// About how many bytes of the file its trees and its tags need between them.
    pub(crate) fn stored_len_with_tags(&self) -> u64 {
        let Some(last) = self.tags.list.last() else { return self.stored_len() };
        let newer = self.tags.newer_len.get_or_init(|| self.stored_len_since(last.commit));
        self.tags.stored_len().saturating_add(*newer)
    }

    /// The stored bytes of the slots that are newer than `commit`. It reads the nodes among them.
    pub(crate) fn stored_len_since(&self, commit: u64) -> u64 {
        self.trees()
            .map(|tree| len_since(tree, &tree.plane.root, tree.plane.square(), commit))
            .sum()
    }
}

fn len_since(tree: Tree<'_>, slot: &Slot, square: Square, commit: u64) -> u64 {
    if slot.commit <= commit {
        return 0;
    }
    let all = slot.content.stored_len();
    let node =
        (commit > 0 && all > 0 && slot.content.is_node()).then(|| tree.loader.node(slot, square));
    let Some(Ok(node)) = node else { return all };
    let older = |(i, child): (_, &Slot)| {
        child.content.stored_len() - len_since(tree, child, square.child(i), commit)
    };
    all.saturating_sub(node.iter().enumerate().map(older).sum())
}

pub(crate) fn no_such_tag(name: &str) -> Error {
    Error::invalid("tag", format!("the world has none named {name:?}"))
}

/// Refuses a name that could be taken for a commit's number or for an RFC 3339 time.
pub(crate) fn check_tag_name(name: &str) -> Result<()> {
    check_name(name)?;
    let is_time = Revision::looks_like_a_time(name);
    if is_time || name.bytes().all(|byte| byte.is_ascii_digit()) {
        let other = if is_time { "a time" } else { "a commit's number" };
        return Err(Error::invalid(
            "tag",
            format!("{name:?} looks like {other}: start it with a letter"),
        ));
    }
    Ok(())
}

impl Revision {
    /// Whether the text starts as an RFC 3339 time does, with a date and an hour. No tag's name can, so a
    /// program that takes both as text can tell them apart by this.
    pub fn looks_like_a_time(text: &str) -> bool {
        const FORM: &[u8] = b"0000-00-00T00:";
        let fits = |(letter, form): (u8, &u8)| match form {
            b'0' => letter.is_ascii_digit(),
            b'T' => b"Tt ".contains(&letter),
            _ => letter == *form,
        };
        text.len() >= FORM.len() && text.bytes().zip(FORM).all(fits)
    }
}

impl From<u64> for Revision {
    fn from(commit: u64) -> Self {
        Self::Commit(commit)
    }
}

impl From<SystemTime> for Revision {
    fn from(time: SystemTime) -> Self {
        Self::Time(time)
    }
}

impl From<&str> for Revision {
    fn from(text: &str) -> Self {
        let number = text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()));
        number.map_or_else(|| Self::Tag(text.into()), Self::Commit)
    }
}
