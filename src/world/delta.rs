//! The bytes that bring a world's planes from one commit to a later one. Each record of the log ends
//! with them, and so does an update in format 1. `docs/world-format.md` has the layout.

use super::tile::Width;
use super::tile::codec::{Effort, Form};
use super::tile::overlay::Overlay;
use super::tree::load::Loader;
use super::tree::pack;
use super::tree::plane::{Plane, Spec};
use super::tree::slot::{Content, Node, Slot};
use super::tree::square::{EVERYWHERE, Square};
use super::tree::write::{Meter, TreeMut};
use super::view::View;
use super::wire::Put;
use crate::encoding::reader::Reader;
use crate::error::{Error, Result, check_len};
use crate::geometry::{Area, Point};
use crate::memory;

const END: u8 = 0;
/// The entries that follow are for the plane with this index.
const PLANE: u8 = 1;
/// The plane starts again, blank.
const RESET: u8 = 2;
const FILL: u8 = 3;
const LEAF: u8 = 4;
const RUNS: u8 = 5;

/// A record's length is a `u32`.
const MAX_RECORD: usize = u32::MAX as usize - (1 << 20);

/// Appends the entries that make `view` of `base`, which is an earlier commit of the same writer.
///
/// Every slot whose number has risen gets an entry, even if its value is as it was, since a reader of
/// the log must raise that number too.
pub(crate) fn encode_delta(base: &View, view: &View, out: &mut Vec<u8>) -> Result<()> {
    // A tile knows only the rows that its own commit touched, so after several commits any may differ.
    let also_touched = if view.commit == base.commit + 1 { 0 } else { u32::MAX };
    let mut runs = Vec::new();
    for (index, plane) in view.planes.iter().enumerate() {
        if plane.root.commit <= base.commit {
            continue;
        }
        let is_new = plane.born > base.commit;
        out.push(if is_new { RESET } else { PLANE });
        out.varint(index as u64);
        let old = base.tree_like(plane.spec, index).filter(|_| !is_new);
        let shift = plane.shift.max(old.map_or(0, |old| old.plane.shift));
        let old_root = old.map(|old| (old.loader, old.plane.root_at(shift)));
        let (loader, since) = (view.tree(index).loader, (!is_new).then_some(base.commit));
        PlaneWriter { out, loader, since, also_touched, runs: &mut runs }.slot(
            Square::root(shift),
            &plane.root_at(shift),
            old_root.as_ref().map(|(loader, root)| (*loader, root)),
        )?;
    }
    out.push(END);
    Ok(())
}

/// A slot of the base, with the means to read it.
type Old<'a> = Option<(Loader<'a>, &'a Slot)>;

struct PlaneWriter<'a> {
    out: &'a mut Vec<u8>,
    loader: Loader<'a>,
    /// The base's commit, or `None` if the plane starts blank.
    since: Option<u64>,
    /// The rows to compare besides those that a tile says were touched.
    also_touched: u32,
    /// The runs of the tile that is being written.
    runs: &'a mut Vec<u8>,
}

impl PlaneWriter<'_> {
    fn wants(&self, slot: &Slot) -> bool {
        match self.since {
            Some(commit) => slot.commit > commit,
            None => slot.content.uniform() != Some(self.loader.spec.blank),
        }
    }

    /// Writes the wanted leaves and uniform slots below `slot`. `old` is the base's slot in the same place.
    fn slot(&mut self, square: Square, slot: &Slot, old: Old<'_>) -> Result<()> {
        if !self.wants(slot) {
            return Ok(());
        }
        if !slot.content.is_node() {
            self.entry(square.area(), slot, old)?;
            return check_len("the commit", self.out.len(), MAX_RECORD);
        }
        if let Content::Pack(bytes) = &slot.content {
            let first_commit = self.since.map_or(0, |commit| commit + 1);
            let mut write = |square, slot: &Slot| self.slot(square, slot, None);
            return pack::visit_leaves(bytes, square, first_commit, &mut write);
        }
        let node = self.loader.node(slot, square)?;
        // If the base's node cannot be read, the tiles are written whole.
        let old_node = old.and_then(|(loader, old)| Some((loader, loader.node(old, square).ok()?)));
        if let Some((_, old_node)) = &old_node {
            prefetch_touched(self, &node, old_node);
        }
        for (i, child) in node.iter().enumerate() {
            if self.wants(child) && !square.child(i).area().is_empty() {
                let old = old_node.as_ref().map(|(loader, node)| (*loader, &node[i]));
                self.slot(square.child(i), child, old)?;
            }
        }
        Ok(())
    }

    /// Finds the runs that make the `new` tile of the `old` one. Returns whether they are worth it.
    fn find_runs(
        &mut self,
        width: Width,
        (old, over_old): (&[u8], &Overlay),
        new: &Content,
    ) -> bool {
        let Some((bytes, over_new)) = new.overlaid() else { return false };
        self.runs.clear();
        // Mostly the two share their bytes, and differ only in what lies over them.
        let is_shared = std::ptr::eq(old, bytes);
        let touched =
            if over_new.is_empty() { new.touched() | self.also_touched } else { u32::MAX };
        if !is_shared && !changed_runs(width, old, bytes, touched, self.runs) {
            return false;
        }
        let only_in_old = over_old.edits().filter(|&(index, _)| over_new.get(index).is_none());
        for (index, value) in
            over_new.edits().chain(only_in_old.map(|(index, _)| (index, bytes[index])))
        {
            if !is_shared || over_old.get(index) != Some(value) {
                self.runs.varint(index as u64);
                self.runs.sized(&[value]);
            }
        }
        true
    }

    fn entry(&mut self, piece: Area, slot: &Slot, old: Old<'_>) -> Result<()> {
        let point = piece.top_left();
        if let Some(value) = slot.content.uniform() {
            self.out.push(FILL);
            self.out.area(piece);
            self.out.varint(value);
            return Ok(());
        }
        let has_runs = match (self.loader.spec.form, old) {
            (Form::Tiles(width), Some((loader, old))) => match old.content.overlaid() {
                Some(old) => self.find_runs(width, old, &slot.content),
                None => loader.leaf(old, point).is_ok_and(|old| {
                    self.find_runs(width, (&old.into_tile(width), &Overlay::EMPTY), &slot.content)
                }),
            },
            _ => false,
        };
        let (tag, body) = match has_runs {
            true => (RUNS, &*self.runs),
            false => (LEAF, &self.loader.encoded(slot, point, Effort::Quick)?),
        };
        memory::reserve(self.out, body.len() + 32)?;
        self.out.push(tag);
        self.out.point(point);
        self.out.sized(body);
        Ok(())
    }
}

/// Reads the first changed rows of each tile, old and new. These waits for memory overlap, and those of
/// the comparisons would not.
fn prefetch_touched(writer: &PlaneWriter<'_>, node: &Node, old_node: &Node) {
    let len = 2 * writer.loader.spec.width().row_len();
    let read = |(slot, old): (&Slot, &Slot)| match (slot.content.bytes(), old.content.bytes()) {
        (Some(bytes), Some(old)) if writer.wants(slot) => {
            let start = slot.content.touched().trailing_zeros() as usize * len;
            let byte = |at| bytes.get(at).unwrap_or(&0) ^ old.get(at).unwrap_or(&0);
            byte(start) ^ byte(start + len / 2) ^ byte(start + len - 1)
        }
        _ => 0,
    };
    std::hint::black_box(node.iter().zip(old_node).map(read).fold(0, |all, byte| all ^ byte));
}

/// Adds to `runs` the stretches of a tile that differ from `old`, as in `Pending::runs`. Returns whether
/// they are few enough to be worth it.
fn changed_runs(width: Width, old: &[u8], new: &[u8], touched: u32, runs: &mut Vec<u8>) -> bool {
    let len = 2 * width.row_len();
    crate::kernel::bits::ones(touched.into()).map(|pair| pair as usize * len).all(|start| {
        let (old, new) = (&old[start..][..len], &new[start..][..len]);
        if let Some(span) = super::tile::differing_span(old, new) {
            runs.varint((start + span.start) as u64);
            runs.sized(&new[span]);
        }
        runs.len() <= width.tile_len() / 4
    })
}

/// A leaf, as a delta gives it.
pub(crate) enum Encoded<'a> {
    Whole(&'a [u8]),
    /// As in `Pending::runs`.
    Runs(&'a [u8]),
}

/// Applies a delta to a view that already has the new schema. `put_leaf` returns whether the leaf made
/// sense. After an error the view is half changed.
pub(crate) fn apply(
    input: &mut Reader<'_>,
    view: &mut View,
    meter: &mut Meter,
    malformed: impl Fn() -> Error,
    mut put_leaf: impl FnMut(TreeMut<'_>, Point, Encoded<'_>) -> Result<bool>,
) -> Result<()> {
    let mut index = None;
    loop {
        match (input.u8(), index) {
            (Some(END), _) if input.0.is_empty() => return Ok(()),
            (Some(tag @ (PLANE | RESET)), _) => {
                index = input.varint();
                let plane = index
                    .and_then(|index: usize| view.planes.get_mut(index))
                    .ok_or_else(&malformed)?;
                if tag == RESET {
                    *plane = Plane::new(plane.spec, meter.commit);
                }
            }
            (Some(FILL), Some(index)) => {
                let (area, value) =
                    read_fill(input, view.planes[index].spec).ok_or_else(&malformed)?;
                view.tree_mut(index, meter).fill_and_renumber(area, value)?;
            }
            (Some(tag @ (LEAF | RUNS)), Some(index)) => {
                let point = input.point().filter(|&point| EVERYWHERE.contains(point));
                let (point, bytes) = point.zip(input.sized()).ok_or_else(&malformed)?;
                let leaf = if tag == LEAF { Encoded::Whole(bytes) } else { Encoded::Runs(bytes) };
                if !put_leaf(view.tree_mut(index, meter), point, leaf)? {
                    return Err(malformed());
                }
            }
            _ => return Err(malformed()),
        }
    }
}

/// An area of whole leaves, so that filling it reads none, and a value for it.
fn read_fill(input: &mut Reader<'_>, spec: Spec) -> Option<(Area, u64)> {
    let area = input
        .area(EVERYWHERE)
        .filter(|&area| spec.leaf_shift() == 0 || super::tile::rounded_out(area) == area)?;
    Some((area, input.varint().filter(|&value| spec.may_be_uniform(value, area.cell_count()))?))
}
