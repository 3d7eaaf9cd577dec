//! The entries of an update, which say what to write where. `docs/world-format.md` has the layout.
//!
//! The entries for a portion must follow from its values alone, and not from the shape of the tree, since
//! that also depends on what lies beside the portion. So a square that changes from one value to another
//! is reported to its parent, which joins it to its siblings if they all change alike.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::update::UpdateHead;
use crate::error::{Result, check_len};
use crate::geometry::{Area, Point};
use crate::memory;
use crate::mutex::lock;
use crate::world::tile::codec::{Effort, Form};
use crate::world::tile::{self, Leaf, SIDE, Width};
use crate::world::tree::load::Loader;
use crate::world::tree::plane::Spec;
use crate::world::tree::slot::Slot;
use crate::world::tree::square::{FANOUT, Square};
use crate::world::tree::walk::Tree;
use crate::world::wire::Put;

pub(super) const END: u8 = 0;
pub(super) const PLANE: u8 = 1;
pub(super) const RESET: u8 = 2;
pub(super) const FILL: u8 = 3;
pub(super) const LEAF: u8 = 4;
pub(super) const PIECE: u8 = 5;
pub(super) const CELLS: u8 = 6;
pub(super) const NAMED: u8 = 7;

/// A replica that needs more than this should start from a backup.
const MAX_UPDATE: usize = 256 << 20;
/// Up to this many cells of a tile are listed, without a try at compressing the tile instead.
const FEW_CELLS: usize = 32;

/// The entries for whole tiles in which many cells changed, by plane id and corner. All the clients at one
/// snapshot share them.
#[derive(Debug, Default)]
pub(super) struct SharedTiles(Mutex<HashMap<TileKey, Arc<[u8]>>>);

type TileKey = (u64, Point);

/// What the replica has in a portion.
#[derive(Clone, Copy)]
pub(super) enum Held<'a> {
    Blank,
    /// What the primary had there at the update's first commit or at a later one.
    Unknown,
    Tree(Tree<'a>),
}

/// A rectangle of one plane that the replica is to have, with only the `mask` bits of each value.
pub(super) struct Portion<'a> {
    pub(super) tree: Tree<'a>,
    pub(super) area: Area,
    pub(super) mask: u64,
    pub(super) held: Held<'a>,
}

/// A square that is all to take the value `new`, and that all held `old`, if that is known.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Fill {
    old: Option<u64>,
    new: u64,
}

/// A changed cell: its place in its tile, its old value and its new one.
type Change = (usize, u64, u64);

pub(super) struct EntryWriter<'a> {
    out: &'a mut Vec<u8>,
    head: &'a UpdateHead,
    shared: Option<&'a SharedTiles>,
    /// Where the tag of the current plane starts and ends, if it can be dropped when no entry follows.
    plane_tag: Option<(usize, usize)>,
    /// The changed cells of the current tile.
    changes: Vec<Change>,
}

impl<'a> EntryWriter<'a> {
    pub(super) fn new(
        out: &'a mut Vec<u8>,
        head: &'a UpdateHead,
        shared: Option<&'a SharedTiles>,
    ) -> Self {
        Self { out, head, shared, plane_tag: None, changes: Vec::new() }
    }

    pub(super) fn start_plane(&mut self, index: usize, is_reset: bool) {
        let start = self.out.len();
        self.out.push(if is_reset { RESET } else { PLANE });
        self.out.varint(index as u64);
        self.plane_tag = (!is_reset).then_some((start, self.out.len()));
    }

    pub(super) fn finish_plane(&mut self) {
        if let Some((start, _)) = self.plane_tag.filter(|&(_, end)| end == self.out.len()) {
            self.out.truncate(start);
        }
    }

    pub(super) fn finish(self) {
        self.out.push(END);
    }

    pub(super) fn portion(&mut self, portion: Portion<'_>) -> Result<()> {
        if portion.area.is_empty() {
            return Ok(());
        }
        let plane = portion.tree.plane;
        let mut shift = plane.shift_to_cover(portion.area);
        let old = match portion.held {
            Held::Unknown => None,
            // It is newer than any commit, so that it is never taken for unchanged.
            Held::Blank => Some(Slot::uniform(plane.spec.blank, u64::MAX)),
            Held::Tree(old) => {
                shift = shift.max(old.plane.shift);
                Some(old.plane.root_at(shift))
            }
        };
        let fill = self.slot(&portion, Square::root(shift), &plane.root_at(shift), old.as_ref())?;
        fill.map_or(Ok(()), |fill| self.fill(portion.area, fill.new))
    }

    /// Writes single values, or byte strings, wherever they are.
    pub(super) fn scattered(&mut self, spec: Spec, leaves: BTreeMap<Point, Leaf>) -> Result<()> {
        let mut tiles = BTreeMap::<Point, Vec<Change>>::new();
        for (point, leaf) in leaves {
            match (spec.form, leaf) {
                (Form::Tiles(_), Leaf::Uniform(value)) => tiles
                    .entry(tile::corner(point))
                    .or_default()
                    .push((tile::index(point), 0, value)),
                (_, Leaf::Uniform(value)) => self.fill(point.into(), value)?,
                (form, Leaf::Bytes(bytes)) => {
                    let mut encoded = Vec::new();
                    form.encode(&bytes, Effort::Small, &mut encoded);
                    self.leaf(point, &encoded)?;
                }
            }
        }
        for (corner, mut changes) in tiles {
            changes.sort_unstable();
            put_cells(self.out, corner, &changes);
        }
        self.check_len()
    }

    pub(super) fn metadata(
        &mut self,
        name: &str,
        loader: Loader<'_>,
        slot: &Slot,
        point: Point,
    ) -> Result<()> {
        if slot.content.uniform().is_none() {
            let encoded = loader.encoded(slot, point, Effort::Small)?;
            memory::reserve(self.out, encoded.len() + 512)?;
            self.out.push(NAMED);
            self.out.put_text(name);
            self.out.sized(&encoded);
        }
        self.check_len()
    }

    /// Writes the entries for the part of `square` that is in the portion, unless that is one fill.
    fn slot(
        &mut self,
        portion: &Portion<'_>,
        square: Square,
        new: &Slot,
        old: Option<&Slot>,
    ) -> Result<Option<Fill>> {
        if self.is_held(portion, square, new, old) {
            return Ok(None);
        }
        if let Some(value) = new.content.uniform().map(|value| value & portion.mask) {
            match old.filter(|_| !self.renumbers(portion)).map(|old| old.content.uniform()) {
                None => return Ok(Some(Fill { old: None, new: value })),
                Some(Some(old)) => {
                    let old = old & portion.mask;
                    return Ok((old != value).then_some(Fill { old: Some(old), new: value }));
                }
                Some(None) => {}
            }
        }
        let (loader, old_loader) = (portion.tree.loader, portion.old_loader());
        if square.shift == loader.spec.leaf_shift() {
            return self.changed_leaf(portion, square.clip(portion.area), new, old);
        }
        let (new, old) =
            (loader.node(new, square)?, old.map(|old| old_loader.node(old, square)).transpose()?);
        let (mut fills, mut count) = ([(0, Fill { old: None, new: 0 }); FANOUT], 0);
        let mut is_all_filled = true;
        for i in square.children_in(portion.area) {
            match self.slot(portion, square.child(i), &new[i], old.as_ref().map(|old| &old[i]))? {
                Some(fill) => (fills[count], count) = ((i, fill), count + 1),
                None => is_all_filled = false,
            }
        }
        let (fills, first) = (&fills[..count], fills[0].1);
        if is_all_filled
            && fills.iter().all(|&(_, fill)| fill == first)
            && loader.spec.may_be_uniform(first.new, square.clip(portion.area).cell_count())
        {
            return Ok(Some(first));
        }
        for &(i, fill) in fills {
            self.fill(square.child(i).clip(portion.area), fill.new)?;
        }
        Ok(None)
    }

    /// Whether the commit numbers show that the replica has the slot.
    #[inline]
    fn is_held(
        &self,
        portion: &Portion<'_>,
        square: Square,
        new: &Slot,
        old: Option<&Slot>,
    ) -> bool {
        // Edits outside the area renumber the slots that reach out of it, and the uniform slots that
        // were once part of those. Sending them or not would betray the edits.
        let could_betray = || {
            self.head.hides_ground()
                && (new.content.uniform().is_some() || !portion.area.covers(square.area()))
        };
        new.commit <= self.head.from.commit
            && old.map_or_else(|| !could_betray(), |old| old.commit <= self.head.from.commit)
    }

    /// Whether the replica must hear of each slot whose number rose, even if its values came back. A
    /// replica of the whole world takes the primary's numbers, and may be asked for an update in turn.
    fn renumbers(&self, portion: &Portion<'_>) -> bool {
        self.head.to.holding.is_none() && matches!(portion.held, Held::Tree(_))
    }

    fn changed_leaf(
        &mut self,
        portion: &Portion<'_>,
        piece: Area,
        new: &Slot,
        old: Option<&Slot>,
    ) -> Result<Option<Fill>> {
        let (loader, point) = (portion.tree.loader, piece.top_left());
        let is_whole = loader.spec.leaf_shift() == 0 || piece == tile::around(point);
        let Some(old) = old.filter(|_| !is_whole || matches!(portion.held, Held::Tree(_))) else {
            return self.leaf(point, &loader.encoded(new, point, Effort::Small)?).map(|()| None);
        };
        let leaves = [portion.old_loader().leaf(old, point)?, loader.leaf(new, point)?];
        match (loader.spec.form, &leaves) {
            (Form::Tiles(width), _) => self.changed_tile(portion, width, piece, leaves),
            (_, [_, Leaf::Uniform(_)]) => Ok(Some(Fill { old: None, new: 0 })),
            (_, [old, new]) if old == new && !self.renumbers(portion) => Ok(None),
            _ => self.leaf(point, &loader.encoded(new, point, Effort::Small)?).map(|()| None),
        }
    }

    fn changed_tile(
        &mut self,
        portion: &Portion<'_>,
        width: Width,
        piece: Area,
        leaves: [Leaf; 2],
    ) -> Result<Option<Fill>> {
        let (spec, corner) = (portion.tree.plane.spec, tile::corner(piece.top_left()));
        let shared = self.shared.filter(|_| piece == tile::around(corner));
        let shared = shared.map(|shared| || lock(&shared.0));
        if let Some(entry) =
            shared.as_ref().and_then(|lock| lock().get(&(spec.id, corner)).cloned())
        {
            self.out.extend_from_slice(&entry);
            return self.check_len().map(|()| None);
        }
        let [old, new] = leaves.map(|leaf| leaf.into_tile(width));
        self.changes.clear();
        find_changes(width, [&old, &new], piece, portion.mask, &mut self.changes);
        match self.changes[..] {
            [] if !self.renumbers(portion) => return Ok(None),
            [(_, old, new), ..]
                if self.changes.len() as u64 == piece.cell_count()
                    && self.changes.iter().all(|change| (change.1, change.2) == (old, new)) =>
            {
                return Ok(Some(Fill { old: Some(old), new }));
            }
            _ => {}
        }
        let start = self.out.len();
        memory::reserve(self.out, 12 * self.changes.len() + 32)?;
        put_cells(self.out, corner, &self.changes);
        if self.changes.len() > FEW_CELLS {
            let mut masked = width.filled_tile(spec.blank);
            let values = Arc::make_mut(&mut masked);
            for at in tile::runs(piece).flatten() {
                width.set(values, at, width.get(&new, at) & portion.mask);
            }
            let (mut encoded, mut entry) = (Vec::new(), vec![PIECE]);
            spec.form.encode(values, Effort::Small, &mut encoded);
            entry.area(piece);
            entry.sized(&encoded);
            if entry.len() < self.out.len() - start {
                self.out.splice(start.., entry);
            }
            shared.inspect(|lock| _ = lock().insert((spec.id, corner), self.out[start..].into()));
        }
        self.check_len().map(|()| None)
    }

    fn fill(&mut self, area: Area, value: u64) -> Result<()> {
        self.out.push(FILL);
        self.out.area(area);
        self.out.varint(value);
        self.check_len()
    }

    fn leaf(&mut self, point: Point, encoded: &[u8]) -> Result<()> {
        memory::reserve(self.out, encoded.len() + 32)?;
        self.out.push(LEAF);
        self.out.point(point);
        self.out.sized(encoded);
        self.check_len()
    }

    fn check_len(&self) -> Result<()> {
        check_len("the update", self.out.len(), MAX_UPDATE)
    }
}

impl<'a> Portion<'a> {
    fn old_loader(&self) -> Loader<'a> {
        if let Held::Tree(old) = self.held { old.loader } else { self.tree.loader }
    }
}

/// Lists the cells of `piece` whose `mask` bits differ between two tiles, in reading order.
fn find_changes(
    width: Width,
    [old, new]: [&[u8]; 2],
    piece: Area,
    mask: u64,
    changes: &mut Vec<Change>,
) {
    let (first, len) = (tile::index(piece.top_left()), width.row_len());
    let columns = first % SIDE..first % SIDE + piece.width as usize;
    for y in (first / SIDE..).take(piece.height as usize) {
        let Some(span) = tile::differing_span(&old[y * len..][..len], &new[y * len..][..len])
        else {
            continue;
        };
        let span = (span.start * SIDE / len).max(columns.start)
            ..(span.end * SIDE).div_ceil(len).min(columns.end);
        let cells = span
            .map(|x| y * SIDE + x)
            .map(|at| (at, width.get(old, at) & mask, width.get(new, at) & mask));
        changes.extend(cells.filter(|(_, old, new)| old != new));
    }
}

fn put_cells(out: &mut Vec<u8>, corner: Point, changes: &[Change]) {
    out.push(CELLS);
    out.point(corner);
    let mut last = 0;
    out.list(changes.iter(), |out, &(at, _, value)| {
        out.varint((at - std::mem::replace(&mut last, at)) as u64);
        out.varint(value);
    });
}
