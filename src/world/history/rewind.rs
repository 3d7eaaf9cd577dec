//! Past snapshots, whose nodes and leaves are worked out as they are read.
//!
//! A slot of the present that is no newer than the commit is taken as it is. For any other, the first later
//! row that gives its whole square, in its own chain or in one above, says what to start from. If there is
//! none, that is the present. The rows of single cells before that row are then undone.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::chunk::{Chunk, Old};
use super::filed::Filed;
use super::index::{Branch, CHAIN, PlaneIndex, SCHEMAS};
use super::label::Clock;
use super::ledger::Ledger;
use super::sheet::{Blob, Link, Sheet, Sheets, Span};
use super::table::Mark;
use crate::encoding::reader::Reader;
use crate::error::{Error, Result};
use crate::world::layer::LayerInfo;
use crate::world::lineage::Doubt;
use crate::world::schema::Schema;
use crate::world::tile::codec::Form;
use crate::world::tree::load::Loader;
use crate::world::tree::plane::{Plane, Spec};
use crate::world::tree::slot::{Content, Derived, SharedNode, Slot};
use crate::world::tree::square::Square;
use crate::world::view::{Snapshot, View};
use crate::world::wire::FormatVersion;

/// The number of an old slot that history gives, which is never taken for unchanged.
const UNNUMBERED: u64 = u64::MAX;

/// What one commit touched. Elsewhere a slot can bear the number of the commit before, so that comparing
/// the two views costs only what the commit changed.
#[derive(Clone, Copy)]
pub(super) struct Touch<'a> {
    pub(super) previous: u64,
    pub(super) squares: &'a [(u64, Square)],
}

/// What a past view is made for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Snapshot,
    /// To be compared once with the view after the next entry.
    BeforeEntry,
    AfterEntry(Touch<'a>),
}

/// Returns the view of `present` as of a kept commit. `filed` is all of its history.
pub(super) fn rewind(
    present: &Snapshot,
    filed: &Filed,
    mark: Mark,
    purpose: Purpose<'_>,
) -> Result<View> {
    let (commit, indexes) = (mark.commit, filed.planes(Sheets::of(present))?);
    let index_of = |spec: Spec| indexes.iter().find(|index| index.spec == spec);
    let rewound = |spec: Spec, hint: usize| {
        let now = present.tree_like(spec, hint).map(|tree| tree.plane.clone());
        PastPlane::root(
            present,
            now.unwrap_or(Plane::new(spec, UNNUMBERED)),
            index_of(spec),
            commit,
            purpose,
        )
    };

    let mut schema = present.schema.clone();
    if index_of(SCHEMAS)
        .and_then(|index| index.root.as_ref())
        .is_some_and(|root| root.last > commit)
        && let Content::DerivedLeaf(old) = rewound(SCHEMAS, 0).root.content
    {
        let decoded = Schema::decode(&mut Reader(&old.leaf()?), FormatVersion::Two);
        let unreadable = || Sheets::of(present).unreadable(commit + 1, present.commit);
        schema = Arc::new(decoded.ok_or_else(unreadable)?);
    }
    let inherited = present.left_out();
    let is_unknown = |layer: &&LayerInfo| {
        let is_later = |spec| index_of(spec).is_some_and(|index| index.known_from > commit);
        filed.keep.excepts(&layer.name)
            || layer.plane_specs().any(is_later)
            || inherited.iter().any(|other| other.id == layer.id)
    };
    let mut left_out: Vec<_> = schema.layers.iter().filter(is_unknown).cloned().collect();
    if Arc::ptr_eq(&schema, &present.schema) {
        left_out.extend_from_slice(inherited);
    }
    if !left_out.is_empty() {
        Arc::make_mut(&mut schema)
            .layers
            .retain(|layer| left_out.iter().all(|it| it.id != layer.id));
    }

    // A copy that lacks a layer must not pass for this commit, or no update would ever bring it that layer.
    let lineage = Arc::new(present.lineage.until(commit, left_out.is_empty()));
    Ok(View {
        planes: schema.plane_specs().enumerate().map(|(hint, spec)| rewound(spec, hint)).collect(),
        schema,
        backing: present.backing.clone(),
        commit,
        lineage,
        upstream: None,
        doubt: Doubt { until: present.doubt.until.min(commit), ..present.doubt },
        tags: Arc::new(present.tags.until(commit)),
        ledger: Some(filed.until(mark, left_out)),
    })
}

impl Filed {
    /// Returns the ledger of a past snapshot.
    pub(super) fn until(&self, newest: Mark, left_out: Vec<LayerInfo>) -> Arc<Ledger> {
        Ledger::new(Self {
            newest,
            clock: Clock::stopped_at(newest.time),
            left_out,
            ..self.clone()
        })
    }
}

/// One plane as of one commit.
struct PastPlane {
    present: Snapshot,
    spec: Spec,
    commit: u64,
    /// The commit before, and the squares that this one touched, if they are known.
    touch: Option<(u64, Vec<Square>)>,
    /// Stands for the plane's id in the cache. A fork shares its file's cache, but not its commits.
    cache_id: u64,
    /// Whether its view serves only to find one entry's changes, so that its leaves are not worth caching.
    is_brief: bool,
}

/// A slot of a past plane that has not been worked out.
struct PastSlot {
    plane: Arc<PastPlane>,
    square: Square,
    /// What the square held after the commit `until`.
    start: Start,
    until: u64,
    branch: Option<Link>,
    node: OnceLock<SharedNode>,
    /// The leaf is kept here if the world has no cache, or if the view lasts only for one comparison.
    leaf: OnceLock<Arc<[u8]>>,
}

#[derive(Clone)]
enum Start {
    Slot(Slot),
    Blob(Blob),
}

/// The way back through one chain.
struct Path {
    start: Start,
    until: u64,
    /// The rows of single cells to undo, oldest first.
    rows: Vec<(Arc<Sheet>, Range<usize>)>,
}

impl PastPlane {
    fn root(
        present: &Snapshot,
        now: Plane,
        index: Option<&PlaneIndex>,
        commit: u64,
        purpose: Purpose<'_>,
    ) -> Plane {
        static NEXT_ID: AtomicU64 = AtomicU64::new(SCHEMAS.id + 1);
        if now.root.commit <= commit {
            return now;
        }
        let (spec, mut index) = (now.spec, index.cloned().unwrap_or(PlaneIndex::new(now.spec)));
        index.grow(now.shift);
        let touch = match purpose {
            Purpose::AfterEntry(Touch { previous, squares }) => {
                let ours = squares.iter().filter(|(id, _)| *id == spec.id);
                Some((previous, ours.map(|&(_, square)| square).collect()))
            }
            _ => None,
        };
        let is_brief = !matches!(purpose, Purpose::Snapshot);
        let (cache_id, shift) = (NEXT_ID.fetch_add(1, Relaxed), index.shift);
        let plane =
            Arc::new(Self { present: present.clone(), spec, commit, touch, cache_id, is_brief });
        let start = Start::Slot(now.root_at(shift));
        let root = plane.slot(Square::root(shift), start, present.commit, index.root.as_ref());
        Plane { spec, born: now.born.min(root.commit), shift, root }
    }

    fn slot(
        self: &Arc<Self>,
        square: Square,
        start: Start,
        until: u64,
        branch: Option<&Link>,
    ) -> Slot {
        let branch =
            branch.filter(|link| Span { after: self.commit, until }.overlaps(link)).cloned();
        let commit = match &self.touch {
            Some((previous, touched)) if !touched.iter().any(|it| it.overlaps(square)) => *previous,
            _ => self.commit,
        };
        let (node, leaf) = Default::default();
        let mut past = PastSlot { plane: self.clone(), square, start, until, branch, node, leaf };
        if let Start::Slot(slot) = &past.start
            && slot.commit <= self.commit
        {
            return slot.clone();
        }
        // Whether a cell has a string must be known before it is read.
        if square.shift == 0
            && let Ok((path, _)) = past.path()
        {
            (past.start, past.until, past.branch) = (path.start, path.until, None);
        }
        let content = match (&past.start, &past.branch) {
            (Start::Slot(slot), None) if !slot.content.is_node() => slot.content.clone(),
            _ if square.shift == self.spec.leaf_shift() => Content::DerivedLeaf(Arc::new(past)),
            _ => Content::DerivedNode(Arc::new(past)),
        };
        Slot { commit, content }
    }

    fn loader(&self) -> Loader<'_> {
        Loader {
            spec: self.spec,
            schema: &self.present.schema,
            backing: self.present.backing.as_deref(),
        }
    }

    fn sheets(&self) -> Sheets<'_> {
        Sheets::of(&self.present)
    }
}

impl PastSlot {
    /// Reads the square's chain, from the commit on to the first row that gives the whole square.
    fn path(&self) -> Result<(Path, Option<Branch>)> {
        let (sheets, spec) = (self.plane.sheets(), self.plane.spec);
        let span = Span { after: self.plane.commit, until: self.until };
        let branch = self.branch.as_ref().map(|link| Branch::open(sheets, link)).transpose()?;
        let mut path = Path { start: self.start.clone(), until: self.until, rows: Vec::new() };
        let mut take = |sheet: Arc<Sheet>| {
            let chunk = Chunk::new(&sheet)?;
            let mut rows = chunk.count_until(span.after)..chunk.count_until(span.until);
            let whole = chunk.first_whole(rows.clone());
            if let Some(row) = whole {
                (rows.end, path.until) = (row, chunk.with_commits([row]).next()?.1 - 1);
                path.start = match chunk.old(row)? {
                    Old::Uniform(value)
                        if spec.may_be_uniform(value, self.square.area().cell_count()) =>
                    {
                        Start::Slot(Slot::uniform(value, UNNUMBERED))
                    }
                    Old::Leaf(blob) | Old::Keyframe(blob) => Start::Blob(blob),
                    _ => return None,
                };
            }
            path.rows.push((sheet, rows));
            Some(if whole.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        };
        let chain = branch.as_ref().and_then(|branch| branch.link(CHAIN));
        sheets.visit(chain, span, &mut |link, sheet| {
            take(sheet?).ok_or_else(|| sheets.damaged(link))
        })?;
        Ok((path, branch))
    }

    fn work_out_leaf(&self) -> Result<Arc<[u8]>> {
        let (plane, (path, _)) = (&self.plane, self.path()?);
        let (form, width) = (plane.spec.form, plane.spec.width());
        let bytes = match &path.start {
            Start::Blob(blob) => plane.sheets().blob(blob)?.and_then(|bytes| form.decode(&bytes)),
            Start::Slot(slot) => {
                match (plane.loader().leaf(slot, self.square.area().top_left())?, form) {
                    (leaf, Form::Tiles(_)) => Some(leaf.into_tile(width)),
                    (leaf, Form::Strings(_)) => leaf.into_bytes(),
                }
            }
        };
        let mut bytes = bytes.ok_or_else(|| self.unreadable(path.until))?;
        if let Form::Tiles(_) = form {
            let tile = Arc::make_mut(&mut bytes);
            for (sheet, rows) in path.rows.iter().rev() {
                Chunk::new(sheet).expect("it has been read before").undo(rows.clone(), width, tile);
            }
        }
        Ok(bytes)
    }

    /// The error for what the square held after this commit.
    fn unreadable(&self, commit: u64) -> Error {
        self.plane.sheets().unreadable(commit + 1, commit + 1)
    }
}

impl Derived for PastSlot {
    fn node(&self) -> Result<&SharedNode> {
        if let Some(node) = self.node.get() {
            return Ok(node);
        }
        let (Path { start, until, .. }, branch) = self.path()?;
        let starts = match &start {
            Start::Slot(slot) => Some(self.plane.loader().node(slot, self.square)?),
            Start::Blob(_) => None,
        };
        let node = SharedNode::new(std::array::from_fn(|i| {
            // Below a square that was lost, a child may still have an earlier row that gives all of it.
            let start = starts
                .as_ref()
                .map_or(Start::Blob(Blob::Lost), |node| Start::Slot(node[i].clone()));
            let link = branch.as_ref().and_then(|branch| branch.link(i));
            self.plane.slot(self.square.child(i), start, until, link)
        }));
        match (&start, &branch) {
            (Start::Blob(_), None) => Err(self.unreadable(until)),
            _ => Ok(self.node.get_or_init(|| node)),
        }
    }

    fn leaf(&self) -> Result<Arc<[u8]>> {
        let PastPlane { present, commit, cache_id, is_brief, .. } = &*self.plane;
        let cache = present.backing.as_ref().filter(|_| !is_brief).map(|backing| &backing.cache);
        let mut name = self.plane.loader().leaf_name(self.square.area().top_left());
        name.plane = *cache_id;
        if let Some(bytes) =
            cache.map_or(self.leaf.get().cloned(), |cache| cache.leaf(name, *commit))
        {
            return Ok(bytes);
        }
        let bytes = self.work_out_leaf()?;
        match cache {
            Some(cache) => cache.insert_leaf(name, *commit, bytes.clone()),
            None => drop(self.leaf.set(bytes.clone())),
        }
        Ok(bytes)
    }
}

impl std::fmt::Debug for PastSlot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PastSlot").field("square", &self.square).finish_non_exhaustive()
    }
}
