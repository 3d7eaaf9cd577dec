//! Reading all of a world, to find damage or to bring it into memory.

use std::sync::Arc;

use hashbrown::HashMap;

use super::header::HeaderPages;
use super::progress::Progress;
use super::replay::{Replay, while_the_log_lasts};
use super::root;
use crate::error::{Damage, Error, Result};
use crate::world::history::sheet_writer::OldSheets;
use crate::world::parallel;
use crate::world::source::{Source, SourceExt};
use crate::world::tags::{Tag, TagRoot, Tags};
use crate::world::tile::Leaf;
use crate::world::tree::backing::Backing;
use crate::world::tree::cache::Cache;
use crate::world::tree::load::{Loader, SlotName};
use crate::world::tree::pack::pack;
use crate::world::tree::plane::Plane;
use crate::world::tree::slot::{Content, SharedNode, Slot, StoredNode};
use crate::world::tree::square::{EVERYWHERE, Square};
use crate::world::tree::walk::Tree;
use crate::world::view::View;

/// Checking stops at this many damaged places.
const MAX_REPORTED: usize = 100;

const ONE_OF_TWO: &str = "is damaged, but its twin is sound: compacting the file repairs it";

pub(super) fn verify(view: &View, progress: &Progress) -> Result<()> {
    parallel::job(view.weight(), || Scan::new(view, progress, false).run(view)).map(drop)
}

/// An equal view that is all in memory, and has been checked. Of what is stored twice, one sound copy
/// is enough. Damage to its history is an error only for the past that needs it.
pub(super) fn load(view: &View, progress: &Progress) -> Result<View> {
    parallel::job(view.weight(), || Scan::new(view, progress, true).run(view))
}

/// Returns the tags that can be read whole.
pub(super) fn sound_tags(view: &View) -> Result<Tags> {
    let (mut scan, mut sound) = (Scan::new(view, &Progress::default(), false), Vec::new());
    for tag in view.tags.iter() {
        let (tagged, damage) = scan.tag(view, tag)?;
        let is_lost = |damage: &Damage| matches!(damage, Damage::Area { .. });
        if tagged.is_some() && damage.len() < MAX_REPORTED && !damage.iter().any(is_lost) {
            sound.push(tag.clone());
        }
    }
    Ok(sound.into_iter().collect())
}

/// Reads from the file, and never from the cache.
struct Scan {
    keeps_leaves: bool,
    damage: Vec<Damage>,
    progress: Progress,
    /// If the view has tags, this has every slot that has been found sound.
    shared: Option<HashMap<SlotName, Slot>>,
}

impl Scan {
    fn new(view: &View, progress: &Progress, keeps_leaves: bool) -> Self {
        let shared = (view.tags.iter().len() > 0).then(HashMap::new);
        Self { keeps_leaves, damage: Vec::new(), progress: progress.through(view), shared }
    }

    fn run(mut self, view: &View) -> Result<View> {
        let (file, mut loaded) =
            (view.backing.as_ref().map(|backing| &backing.file), view.duplicate());
        loaded.planes = self.planes(view)?;
        let mut tags = Vec::new();
        for tag in view.tags.iter() {
            let (tagged, damage) = self.tag(view, tag)?;
            self.damage.extend(damage.iter().map(|damage| tag.describe(damage)));
            tags.extend(tagged.map(|view| Tag {
                root: TagRoot::Memory(view.into()),
                stored_len: 0,
                ..tag.clone()
            }));
        }
        if let Some(file) = file {
            if !self.keeps_leaves {
                self.note(view.check_history())?;
                self.note(check_header_and_log(file))?;
            }
            if !self.damage.is_empty() {
                return Err(Error::Damaged { path: file.name().into(), damage: self.damage });
            }
        }
        if self.keeps_leaves {
            loaded.file_in_memory(OldSheets::Load)?;
            (loaded.backing, loaded.tags) = (None, Arc::new(tags.into_iter().collect()));
        }
        let checked =
            loaded.check_blocks().and_then(|()| loaded.check_inside(EVERYWHERE, loaded.writable()));
        match (checked, file) {
            (Err(error @ (Error::BrokenBlockAt { .. } | Error::OutOfArea { .. })), Some(file)) => {
                Err(file.damage(error))
            }
            (checked, _) => checked.map(|()| loaded),
        }
    }

    fn planes(&mut self, view: &View) -> Result<Vec<Plane>> {
        let check = |tree: Tree<'_>| {
            let root = self.slot(tree.loader, &tree.plane.root, tree.plane.square(), None)?;
            Ok(Plane { root, ..*tree.plane })
        };
        view.trees().map(check).collect()
    }

    /// Returns a tag's view as it is to be kept, unless its root cannot be read, and the tag's own damage.
    fn tag(&mut self, view: &View, tag: &Tag) -> Result<(Option<View>, Vec<Damage>)> {
        let others = std::mem::take(&mut self.damage);
        let mut tagged = self.note(view.read_tag_root(tag))?;
        if let Some(tagged) = &mut tagged {
            (tagged.planes, tagged.backing) = (self.planes(tagged)?, None);
            if let (&TagRoot::Stored { place, twin }, Some(backing)) = (&tag.root, &view.backing)
                && !self.keeps_leaves
                && place
                    .with_twin(Some(twin))
                    .any(|copy| root::read_copy(&*backing.file, copy).is_err())
            {
                self.damage.push(Damage::Other(format!("a copy of its root {ONE_OF_TWO}")));
            }
        }
        Ok((tagged, std::mem::replace(&mut self.damage, others)))
    }

    /// Like `check_slot`, but a sound slot that several tags share is read once, and kept once.
    fn slot(
        &mut self,
        loader: Loader<'_>,
        slot: &Slot,
        square: Square,
        read: Option<Result<Arc<[u8]>>>,
    ) -> Result<Slot> {
        let (name, known) = (loader.slot_name(slot, square), self.damage.len());
        if let Some(kept) = self.shared.as_ref().and_then(|shared| shared.get(&name)) {
            return Ok(kept.clone());
        }
        let kept = self.check_slot(loader, slot, square, read)?;
        let is_sound = self.damage.len() == known && known < MAX_REPORTED;
        if let Some(shared) =
            self.shared.as_mut().filter(|_| is_sound && slot.content.uniform().is_none())
        {
            shared.insert(name, kept.clone());
        }
        Ok(kept)
    }

    /// The slot as it is to be kept. `read` is its leaf, if that has been read ahead.
    fn check_slot(
        &mut self,
        loader: Loader<'_>,
        slot: &Slot,
        square: Square,
        read: Option<Result<Arc<[u8]>>>,
    ) -> Result<Slot> {
        let content = match &slot.content {
            _ if self.damage.len() >= MAX_REPORTED => None,
            content if content.is_self_contained() => None,
            Content::Node(node) => self.children(loader, node.clone(), square)?,
            Content::DerivedNode(derived) => match self.note(derived.node())? {
                Some(node) => self.children(loader, node.clone(), square)?,
                None => None,
            },
            Content::StoredNode(stored) => {
                match self.note(loader.read_node(stored, slot.commit, square))? {
                    Some(node) => {
                        self.check_copies(loader, stored, square);
                        self.children(loader, node, square)?
                    }
                    None => None,
                }
            }
            leaf => {
                self.progress.advance(leaf.weight());
                let read = read.unwrap_or_else(|| loader.read_leaf(leaf, square.area().top_left()));
                self.note(read)?.map(|bytes| Content::new(Leaf::Bytes(bytes)))
            }
        };
        Ok(content
            .filter(|_| self.keeps_leaves)
            .map_or_else(|| slot.clone(), |content| Slot { commit: slot.commit, content }))
    }

    fn children(
        &mut self,
        loader: Loader<'_>,
        mut node: SharedNode,
        square: Square,
    ) -> Result<Option<Content>> {
        let mut read = parallel::tiles(loader, &node[..], square, |slot, point| {
            let is_in_file = matches!(slot.content, Content::Stored(_) | Content::Pending(_));
            is_in_file.then(|| loader.read_leaf(&slot.content, point))
        });
        for (i, child) in SharedNode::make_mut(&mut node).iter_mut().enumerate() {
            *child = self.slot(loader, child, square.child(i), read.next().flatten())?;
        }
        let packed = (self.keeps_leaves && loader.spec.has_packs()).then(|| pack(&node)).flatten();
        Ok(Some(packed.map_or(Content::Node(node), |bytes| Content::Pack(bytes.into()))))
    }

    /// Reports a node of which only one copy is sound, since the next bad sector may take the other.
    fn check_copies(&mut self, loader: Loader<'_>, node: &StoredNode, square: Square) {
        let is_bad = |place| !matches!(loader.backing().read(place), Ok(Some(_)));
        if !self.keeps_leaves && node.twin.is_some() && node.place.with_twin(node.twin).any(is_bad)
        {
            let (part, area) =
                (loader.schema.describe(loader.spec.id, square.area()), square.area());
            self.damage.push(Damage::Other(format!(
                "a copy of the index of {part} in {area} {ONE_OF_TWO}"
            )));
        }
    }

    /// Adds any damage to the list, and goes on.
    fn note<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(Error::Damaged { damage, .. }) => {
                self.damage.extend(damage);
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}

/// Checks that the file would open again as it is now, and that both copies of its root are sound.
fn check_header_and_log(file: &Arc<dyn Source>) -> Result<()> {
    while_the_log_lasts(&**file, |header| {
        Replay::all(Backing::new(file.clone(), Arc::new(Cache::new(1 << 20))), &header)?;
        let mut copies = header.root.with_twin(header.root_twin);
        let checked = copies.try_for_each(|place| root::read_copy(&**file, place).map(drop));
        checked.map_err(|_| file.damage(format!("a copy of its root {ONE_OF_TWO}")))
    })?;
    // A writer makes the file longer before it writes a header, and trims it only afterwards.
    let torn_while_closed = || -> Result<_> {
        let pages = HeaderPages::read(&**file)?;
        let is_closed = pages.header.log.is_none() && file.length()? == pages.header.end;
        Ok((pages.is_torn && is_closed).then_some(pages.suspect_page))
    };
    match torn_while_closed()? {
        Some(page) if torn_while_closed()? == Some(page) => {
            Err(file.damage(format!("header page {page} {ONE_OF_TWO}")))
        }
        _ => Ok(()),
    }
}
