//! Writing a view's trees to a file, children before their parents.

use std::sync::Arc;

use hashbrown::HashMap;

use super::appender::{Appender, BATCH};
use super::growing_file::GrowingFile;
use super::header::Header;
use super::progress::Progress;
use super::root;
use crate::error::{Error, Result};
use crate::world::history::ledger::Ledger;
use crate::world::history::sheet_writer::{Destination, OldSheets};
use crate::world::job::{Job, STEP, pause};
use crate::world::parallel;
use crate::world::tags::{Tag, TagRoot, Tags};
use crate::world::tile::codec::Effort;
use crate::world::tree::backing::Backing;
use crate::world::tree::codec::encode_node;
use crate::world::tree::load::{Loader, SlotName};
use crate::world::tree::pack::pack;
use crate::world::tree::plane::{METADATA, Plane};
use crate::world::tree::slot::{Base, Content, Place, SharedNode, Slot};
use crate::world::tree::square::{FANOUT, Square};
use crate::world::view::View;

/// A node is stored twice if it covers more than a square of this shift, which is 4x4 tiles.
const MAX_SINGLE_SHIFT: u8 = 8;

/// The work of a slot besides its bytes, in bytes that would take as long.
const SLOT_WORK: u64 = 64;

/// What a write is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Stored slots are in this file already, and are left where they are.
    Checkpoint,
    /// Stored slots are copied, and the file that they are in will then be gone. A leaf that has rotted
    /// is copied as it is. A node that cannot be read is an error, since sound tiles may be below it.
    Compaction,
    /// Stored slots are copied, and any damage is an error.
    Backup,
    /// Like `Backup`, but a part of the history that has rotted is marked as lost.
    Salvage,
}

impl Purpose {
    fn is_upkeep(self) -> bool {
        matches!(self, Self::Checkpoint | Self::Compaction)
    }
}

pub(super) type SyncBatch<'a> = &'a (dyn Fn() -> Result<()> + Sync);

pub(super) struct TreeWriter<'a> {
    out: Appender<'a>,
    purpose: Purpose,
    sync_batch: Option<SyncBatch<'a>>,
    progress: Progress,
    /// The bytes that it has gone through since its last pause.
    work: u64,
    /// How many bytes had been written at the last sync.
    synced: u64,
    /// If there are tags to write, this has every slot that has been stored, so that views can share them.
    shared: Option<HashMap<SlotName, Content>>,
    /// The `Doubt::copy` of the views that those slots came from.
    shared_copy: u64,
}

impl<'a> TreeWriter<'a> {
    pub(super) fn new(out: &'a GrowingFile, purpose: Purpose) -> Self {
        let (out, progress) = (Appender::new(out), Progress::default());
        Self {
            out,
            purpose,
            sync_batch: None,
            progress,
            work: 0,
            synced: 0,
            shared: None,
            shared_copy: 0,
        }
    }

    /// For a world that takes commits meanwhile. Each batch is synced by itself, so that no commit's sync
    /// has much of it to flush, and the cache is given the tiles that are about to leave memory.
    pub(super) fn beside_commits(self, sync_batch: SyncBatch<'a>) -> Self {
        Self { sync_batch: Some(sync_batch), ..self }
    }

    pub(super) fn reporting(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// Writes the view, with its root. Returns the header of a closed file that holds it, and an equal
    /// view that is all in the file, which it reads through `backing`.
    pub(super) async fn write(
        mut self,
        view: &View,
        backing: Option<Arc<Backing>>,
    ) -> Result<(Header, View)> {
        self.progress = self.progress.through(view);
        let tags = Arc::new(self.tags(view).await?);
        let ledger = self.history(view).await?;
        let stored = View { backing, tags, ledger, ..self.planes(view).await? };
        let (root, root_twin) = self.root(&stored).map(|(place, twin)| (place, Some(twin)))?;
        let end = self.out.finish()?;
        if let Some(backing) = &stored.backing {
            backing.known_good.get_or_init(|| root);
        }
        Ok((Header { root, root_twin, end, log: None }, stored))
    }

    /// Files the view's history, if it keeps any.
    async fn history(&mut self, view: &View) -> Result<Option<Arc<Ledger>>> {
        let Some(ledger) = &view.ledger else { return Ok(None) };
        let old_sheets = match self.purpose {
            Purpose::Checkpoint => OldSheets::Stay,
            Purpose::Compaction => OldSheets::Move,
            Purpose::Backup => OldSheets::Copy,
            Purpose::Salvage => OldSheets::Load,
        };
        let mut append = |bytes: &[u8], has_twin: bool| {
            if let Some(sync) = self.take_due_sync() {
                sync()?;
            }
            Ok((self.out.push(bytes)?, has_twin.then(|| self.out.push_twin(bytes)).transpose()?))
        };
        ledger.file(view, Destination { file: Some(&mut append), old_sheets }).await.map(Some)
    }

    /// Writes the tags that are not in this file yet, oldest first.
    async fn tags(&mut self, view: &View) -> Result<Tags> {
        let (mut stored, is_checkpoint) = (Vec::<Tag>::new(), self.purpose == Purpose::Checkpoint);
        for tag in view.tags.iter() {
            if is_checkpoint && matches!(tag.root, TagRoot::Stored { .. }) {
                stored.push(tag.clone());
                continue;
            }
            let (tagged, before) = (view.read_tag(tag)?, self.out.pushed());
            self.shared.get_or_insert_default();
            let planes = self.planes(&tagged).await.map_err(|error| tag.blame(error))?;
            let (place, twin) = self.root(&planes)?;
            let since = stored.last().map_or(0, |earlier| earlier.commit);
            let kept = if is_checkpoint { tagged.stored_len_since(since) } else { 0 };
            let stored_len = kept + self.out.pushed() - before;
            stored.push(Tag { root: TagRoot::Stored { place, twin }, stored_len, ..tag.clone() });
            self.end_step().await?;
        }
        Ok(stored.into_iter().collect())
    }

    /// Writes the view's trees, and returns an equal view whose slots are all uniform or stored.
    async fn planes(&mut self, view: &View) -> Result<View> {
        let mut stored = view.duplicate();
        // Two copies of commits that are in doubt may give one number to different contents.
        if std::mem::replace(&mut self.shared_copy, view.doubt.copy) != view.doubt.copy {
            self.shared.iter_mut().for_each(HashMap::clear);
        }
        for (index, plane) in stored.planes.iter_mut().enumerate() {
            let tree = view.tree(index);
            let root = self.slot(tree.loader, &tree.plane.root, tree.plane.square(), None).await?;
            *plane = Plane { root, ..*tree.plane };
        }
        Ok(stored)
    }

    /// Writes a root twice, and returns its place and the offset of its twin.
    fn root(&mut self, stored: &View) -> Result<(Place, u64)> {
        let bytes = root::encode(stored);
        Ok((self.out.push(&bytes)?, self.out.push_twin(&bytes)?))
    }

    /// `encoded` is a leaf's encoding, if that has been made ahead.
    async fn slot(
        &mut self,
        loader: Loader<'_>,
        slot: &Slot,
        square: Square,
        encoded: Option<Result<Vec<u8>>>,
    ) -> Result<Slot> {
        if self.keeps(loader, slot, square) {
            return Ok(slot.clone());
        }
        let name = loader.slot_name(slot, square);
        if let Some(content) = self.shared.as_ref().and_then(|shared| shared.get(&name)) {
            return Ok(Slot { commit: slot.commit, content: content.clone() });
        }
        let content = match slot.content.is_node() {
            true => self.node(loader, slot, square).await?,
            false => Content::Stored(self.leaf(loader, slot, square, encoded)?),
        };
        self.shared.iter_mut().for_each(|shared| _ = shared.insert(name, content.clone()));
        self.work += SLOT_WORK;
        if self.work >= STEP {
            self.end_step().await?;
        }
        Ok(Slot { commit: slot.commit, content })
    }

    async fn end_step(&mut self) -> Result<()> {
        self.work = 0;
        pause().await;
        if let Some(sync) = self.take_due_sync() {
            sync()?;
            pause().await;
        }
        Ok(())
    }

    /// Returns the sync to make, if a batch has been written since the last.
    fn take_due_sync(&mut self) -> Option<SyncBatch<'a>> {
        let sync = self.sync_batch.filter(|_| self.out.written >= self.synced + BATCH)?;
        self.synced = self.out.written;
        Some(sync)
    }

    fn keeps(&self, loader: Loader<'_>, slot: &Slot, square: Square) -> bool {
        match &slot.content {
            Content::Uniform(_) => true,
            _ if self.purpose != Purpose::Checkpoint => false,
            Content::Stored(_) => true,
            // A node of format 1 has no twin, so it is written again to give it one.
            Content::StoredNode(node) => node.twin.is_some() || !needs_twin(loader, square),
            _ => false,
        }
    }

    fn node<'s>(
        &'s mut self,
        loader: Loader<'s>,
        slot: &'s Slot,
        square: Square,
    ) -> Job<'s, Content> {
        Box::pin(async move {
            if let Content::Pack(bytes) = &slot.content {
                self.progress.advance(slot.content.weight());
                return self.push_node(loader, square, bytes, 0);
            }
            let node = match loader.node(slot, square) {
                Err(Error::Damaged { .. }) if self.purpose == Purpose::Checkpoint => {
                    return Ok(slot.content.clone());
                }
                node => node?,
            };
            if let Some(bytes) = loader.spec.has_packs().then(|| pack(&node)).flatten() {
                self.progress.advance(slot.content.weight());
                return self.push_node(loader, square, &bytes, 0);
            }
            // Upkeep leaves the other cores to the program.
            let ahead = &node[..if self.purpose.is_upkeep() { 0 } else { FANOUT }];
            let mut encoded = parallel::tiles(loader, ahead, square, |slot, point| {
                slot.content.uniform().is_none().then(|| loader.encoded(slot, point, Effort::Small))
            });
            let mut children = Slot::split(0, 0);
            for (i, child) in SharedNode::make_mut(&mut children).iter_mut().enumerate() {
                *child =
                    self.slot(loader, &node[i], square.child(i), encoded.next().flatten()).await?;
            }

            let mut bytes = Vec::new();
            encode_node(&children, &mut bytes);
            let below = children.iter().map(|child| child.content.stored_len()).sum();
            self.push_node(loader, square, &bytes, below)
        })
    }

    /// Stores a node's bytes, below which there are `below` more in the file.
    fn push_node(
        &mut self,
        loader: Loader<'_>,
        square: Square,
        bytes: &[u8],
        below: u64,
    ) -> Result<Content> {
        let place = self.out.push(bytes)?;
        let twin = needs_twin(loader, square).then(|| self.out.push_twin(bytes)).transpose()?;
        let own: u64 = place.with_twin(twin).map(|copy| u64::from(copy.len)).sum();
        self.work += own;
        Ok(Content::stored_node(place, twin, own + below))
    }

    fn leaf(
        &mut self,
        loader: Loader<'_>,
        slot: &Slot,
        square: Square,
        encoded: Option<Result<Vec<u8>>>,
    ) -> Result<Place> {
        let (point, weight) = (square.area().top_left(), slot.content.weight());
        self.work += weight;
        self.progress.advance(weight);
        if self.sync_batch.is_some() && slot.content.overlaid().is_some() {
            let bytes = loader.leaf(slot, point)?.into_tile(loader.spec.width());
            loader.backing().cache.insert_leaf(loader.leaf_name(point), slot.commit, bytes);
        }
        match encoded.unwrap_or_else(|| loader.encoded(slot, point, Effort::Small)) {
            Err(damage @ Error::Damaged { .. }) if self.purpose.is_upkeep() => {
                self.rotten_leaf(loader, &slot.content)?.ok_or(damage)
            }
            encoded => self.out.push(&encoded?),
        }
    }

    /// Stores a leaf that cannot be read in such a way that it stays an error. Returns `None` if the
    /// trouble may be with the reading, or with a node above it, so that the leaf itself may be sound.
    #[cold]
    fn rotten_leaf(&mut self, loader: Loader<'_>, content: &Content) -> Result<Option<Place>> {
        let (place, is_edited) = match content {
            Content::Stored(place) => (Some(*place), false),
            Content::Pending(pending) => match pending.base {
                Base::Stored(place) => (Some(place), true),
                _ => (None, true),
            },
            _ => (None, true),
        };
        let (backing, mut bytes) = (loader.backing(), None);
        match place {
            Some(Place::DAMAGED) => {
                return Ok(Some(Place::DAMAGED).filter(|_| self.purpose == Purpose::Checkpoint));
            }
            Some(place) if loader.may_be_leaf(place) => {
                // Bytes that pass their checksum and still make no leaf were written like that.
                if !backing.has_rotted(place)? && !loader.is_malformed(content, place)? {
                    return Ok(None);
                }
                bytes = backing.read_unchecked(place)?.filter(|_| !is_edited).zip(Some(place));
            }
            _ => {}
        }
        // The rotten bytes keep their old checksum. Where there are none to keep, one byte gets a wrong one.
        let (bytes, checksum) = bytes.map_or((vec![0], 0), |(bytes, old)| (bytes, old.checksum));
        Ok(Some(Place { checksum, ..self.out.push(&bytes)? }))
    }
}

/// All of the metadata is below a few nodes, so each of those has a twin.
pub(super) fn needs_twin(loader: Loader<'_>, square: Square) -> bool {
    square.shift > MAX_SINGLE_SHIFT || loader.spec.id == METADATA as u64
}
