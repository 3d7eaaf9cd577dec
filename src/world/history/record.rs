//! Recording a commit: the bytes of its entry, which are its label and its *overwrites*.
//!
//! An overwrite is the old values of a few cells of a tile, or else just a square. The slot that was there is
//! then kept by reference, so that recording a wide fill or the removal of a layer reads no tile.

use std::sync::Arc;

use super::index::{decode_plane, encode_plane};
use super::keep::Keep;
use super::label::{Clock, Label};
use super::sheet::Sheets;
use crate::encoding::reader::Reader;
use crate::error::{Error, Result};
use crate::world::schema::Schema;
use crate::world::tile::codec::Form;
use crate::world::tile::overlay::Overlay;
use crate::world::tile::{self, LEN, Leaf, SIDE, Width};
use crate::world::tree::backing::Backing;
use crate::world::tree::load::Loader;
use crate::world::tree::plane::{FIXED, Plane, Spec};
use crate::world::tree::slot::{Content, Slot};
use crate::world::tree::square::{EVERYWHERE, Square};
use crate::world::tree::walk::Tree;
use crate::world::view::View;
use crate::world::wire::Put;

/// The overwrites that follow are for this plane.
const PLANE: u8 = 0;
/// The plane was changed, but is left out of history.
const LEFT_OUT: u8 = 1;
const CELLS: u8 = 2;
const WHOLE: u8 = 3;

/// A tile of which more cells have changed is kept whole.
const MAX_CELLS: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Overwrite<'a> {
    LeftOut,
    /// A tile, and for each changed cell its index in two bytes and its old value in the plane's width.
    Cells(Square, &'a [u8]),
    /// A square, and the one value that it holds now, if it holds no other.
    Whole(Square, Option<u64>),
}

/// Returns the index and old value of each cell of a [`Overwrite::Cells`].
pub(super) fn cells_of(bytes: &[u8], width: Width) -> impl Iterator<Item = (u16, u64)> {
    bytes.chunks_exact(2 + width.bytes()).map(move |cell| {
        (u16::from_le_bytes([cell[0], cell[1]]) % LEN as u16, width.unpacked().get(&cell[2..], 0))
    })
}

/// Returns the entry of the commits that make `view` of `base`.
pub(super) fn encode_entry(
    base: &View,
    view: &View,
    keep: &Keep,
    label: &Label,
) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(64);
    label.encode(&mut out);
    let has_same_schema = Arc::ptr_eq(&base.schema, &view.schema);
    out.push((!has_same_schema).into());
    let is_left_out = |spec: Spec| {
        let mut layers = base.layers().iter().chain(view.layers());
        keep.excepted_layers().next().is_some()
            && layers.any(|layer| layer.plane_ids().contains(&spec.id) && keep.excepts(&layer.name))
    };
    let mut record = |old: Option<Tree<'_>>, new: Option<Tree<'_>>| {
        let Some(known) = old.or(new) else { return Ok(()) };
        let blank = Plane::new(known.plane.spec, view.commit);
        let [old, new] = [old, new].map(|tree| tree.unwrap_or(Tree { plane: &blank, ..known }));
        let shift = old.plane.shift.max(new.plane.shift);
        out.push(PLANE);
        encode_plane(blank.spec, shift, &mut out);
        if is_left_out(blank.spec) {
            out.push(LEFT_OUT);
            return Ok(());
        }
        let mut recorder = Recorder { out: &mut out, old: old.loader, new: new.loader, base, view };
        recorder.slot(Square::root(shift), &old.plane.root_at(shift), &new.plane.root_at(shift))
    };
    for (index, new) in view.trees().enumerate() {
        if new.plane.root.commit > base.commit {
            record(base.tree_like(new.plane.spec, index), Some(new))?;
        }
    }
    for (index, old) in base.trees().enumerate().skip(FIXED.len()).filter(|_| !has_same_schema) {
        if view.tree_like(old.plane.spec, index).is_none() {
            record(Some(old), None)?;
        }
    }
    Ok(out)
}

struct Recorder<'a> {
    out: &'a mut Vec<u8>,
    old: Loader<'a>,
    new: Loader<'a>,
    base: &'a View,
    view: &'a View,
}

impl Recorder<'_> {
    /// Whatever cannot be read of the old side is left to be kept by reference, so that it fails no commit.
    fn slot(&mut self, square: Square, old: &Slot, new: &Slot) -> Result<()> {
        let value = new.content.uniform();
        if new.commit <= self.base.commit || (value.is_some() && value == old.content.uniform()) {
            return Ok(());
        }
        if new.content.is_node() {
            if let Ok(old) = self.old.node(old, square) {
                let new = self.new.node(new, square)?;
                let mut children = square.children_in(EVERYWHERE);
                return children.try_for_each(|i| self.slot(square.child(i), &old[i], &new[i]));
            }
        } else if square.shift == self.new.spec.leaf_shift()
            && self.cells(square, old, new).is_some()
        {
            return Ok(());
        }
        self.out.push(WHOLE);
        self.out.point(square.area().top_left());
        self.out.push(square.shift);
        self.out.option(value, Put::varint);
        Ok(())
    }

    /// Records the cells that differ, unless they are many or the leaves are not tiles.
    fn cells(&mut self, square: Square, old: &Slot, new: &Slot) -> Option<()> {
        let (Form::Tiles(width), corner) = (self.new.spec.form, square.area().top_left()) else {
            return None;
        };
        let tile = |loader: Loader<'_>, slot: &Slot| {
            let (leaf, overlay) = loader.leaf_and_overlay(slot.clone(), corner).ok()?;
            Some((Leaf::into_tile(leaf, width), overlay))
        };
        if old.content.uniform().is_some() && new.content.uniform().is_some() {
            return None;
        }
        let ((old_tile, over_old), (new_tile, over_new)) =
            (tile(self.old, old)?, tile(self.new, new)?);
        let value = |tile: &[u8], overlay: Overlay, index| {
            overlay.get(index).map_or_else(|| width.get(tile, index), u64::from)
        };

        let mut suspects: Vec<_> =
            over_old.edits().chain(over_new.edits()).map(|(at, _)| at).collect();
        if !Arc::ptr_eq(&old_tile, &new_tile) {
            // A tile knows only the rows that its own commit touched.
            let is_known = over_new.is_empty() && self.view.commit == self.base.commit + 1;
            let touched = if is_known { new.content.touched() } else { u32::MAX };
            let len = 2 * width.row_len();
            for pair in crate::kernel::bits::ones(touched.into()).map(|pair| pair as usize) {
                let [old, new] = [&old_tile, &new_tile].map(|tile| &tile[pair * len..][..len]);
                let Some(span) = tile::differing_span(old, new) else { continue };
                let cells = span.start * 2 * SIDE / len..(span.end * 2 * SIDE).div_ceil(len);
                let differing = cells.filter(|&cell| width.get(old, cell) != width.get(new, cell));
                suspects.extend(differing.map(|cell| pair * 2 * SIDE + cell));
                if suspects.len() > MAX_CELLS {
                    return None;
                }
            }
        }
        suspects.sort_unstable();
        suspects.dedup();
        suspects.retain(|&at| value(&old_tile, over_old, at) != value(&new_tile, over_new, at));
        if !suspects.is_empty() {
            self.out.push(CELLS);
            self.out.point(corner);
            self.out.varint(suspects.len() as u64);
            for index in suspects {
                self.out.extend((index as u16).to_le_bytes());
                self.out.extend(&value(&old_tile, over_old, index).to_le_bytes()[..width.bytes()]);
            }
        }
        Some(())
    }
}

/// An entry that has not been filed yet.
#[derive(Clone, Debug)]
pub(super) struct Recorded {
    pub(super) commit: u64,
    pub(super) clock: Clock,
    bytes: Arc<[u8]>,
    /// Present if it keeps anything by reference.
    pub(super) replaced: Option<Arc<Replaced>>,
}

/// The parts of the view before a commit that its entry refers to.
#[derive(Debug)]
pub(super) struct Replaced {
    pub(super) schema: Arc<Schema>,
    pub(super) has_changed_schema: bool,
    pub(super) backing: Option<Arc<Backing>>,
    /// The old slot of each [`Overwrite::Whole`], in order.
    pub(super) slots: Vec<Slot>,
}

impl Recorded {
    /// Takes the entry of the commit that follows `base`, whose clock is `clock`.
    pub(super) fn new(bytes: &[u8], base: &View, clock: Clock, commit: u64) -> Result<Self> {
        let (mut input, sheets) = (Reader(bytes), Sheets::of(base));
        let mut wholes = Vec::new();
        let head = Label::decode(&mut input).zip(input.flag());
        let overwrites = visit_overwrites(input, &mut |spec, _, overwrite| {
            if let Overwrite::Whole(square, _) = overwrite {
                wholes.push((spec, square));
            }
        });
        let malformed = || sheets.damage(format!("the history of commit {commit} is malformed"));
        let ((reading, ..), has_changed_schema) = overwrites.and(head).ok_or_else(malformed)?;

        let old_slot = |(spec, square): (Spec, Square)| {
            let Some(tree) = base.tree_like(spec, 0) else {
                return Ok(Slot::uniform(spec.blank, 0));
            };
            let content = Content::damaged(square.shift == spec.leaf_shift());
            let slot = sheets.unless_lost(|| tree.slot_of(square))?;
            Ok::<_, Error>(slot.unwrap_or(Slot { commit: 0, content }))
        };
        let slots: Vec<_> = wholes.into_iter().map(old_slot).collect::<Result<_>>()?;
        let replaced = (has_changed_schema || !slots.is_empty()).then(|| {
            let (schema, backing) = (base.schema.clone(), base.backing.clone());
            Arc::new(Replaced { schema, has_changed_schema, backing, slots })
        });
        Ok(Self { commit, clock: clock.after(reading), bytes: bytes.into(), replaced })
    }

    /// About how much memory it holds that the present does not.
    pub(super) fn memory(&self) -> usize {
        let replaced = self.replaced.iter().map(|replaced| {
            let slots =
                replaced.slots.iter().map(|slot| size_of::<Slot>() + slot.content.total_memory());
            let schema = if replaced.has_changed_schema { replaced.schema.memory() } else { 0 };
            slots.sum::<usize>() + schema
        });
        2 * size_of::<Self>() + self.bytes.len() + replaced.sum::<usize>()
    }

    /// Whether an old slot that it keeps by reference cannot be read whole.
    pub(super) fn has_damage(&self) -> bool {
        let Some(Replaced { schema, backing, slots, .. }) = self.replaced.as_deref() else {
            return false;
        };
        let (mut slots, mut found, mut has_failed) = (slots.iter(), Vec::new(), false);
        self.visit(&mut |spec, _, overwrite| {
            if let Overwrite::Whole(square, _) = overwrite
                && let Some(slot) = slots.next()
            {
                let loader = Loader { spec, schema, backing: backing.as_deref() };
                has_failed |= loader.find_damage(slot, square, EVERYWHERE, &mut found).is_err();
            }
        });
        has_failed || !found.is_empty()
    }

    /// Gives `visit` each overwrite, with its plane and the shift of a root above it. Returns the author and the
    /// note.
    pub(super) fn visit<'a>(
        &'a self,
        visit: &mut dyn FnMut(Spec, u8, Overwrite<'a>),
    ) -> (&'a str, &'a str) {
        let mut input = Reader(&self.bytes);
        let head = Label::decode(&mut input).zip(input.flag());
        let ((_, author, note), _) =
            visit_overwrites(input, visit).and(head).expect("it has been checked");
        (author, note)
    }
}

/// Returns `None` if the overwrites are malformed.
fn visit_overwrites<'a>(
    mut input: Reader<'a>,
    visit: &mut dyn FnMut(Spec, u8, Overwrite<'a>),
) -> Option<()> {
    let mut plane = None;
    while let Some(tag) = input.u8() {
        if tag == PLANE {
            plane = Some(decode_plane(&mut input)?);
            continue;
        }
        let (spec, top) = plane?;
        let point = |input: &mut Reader<'_>| {
            input.point().filter(|&point| Square::root(top).area().contains(point))
        };
        let overwrite = match (tag, spec.form) {
            (LEFT_OUT, _) => Overwrite::LeftOut,
            (CELLS, Form::Tiles(width)) => {
                let square = Square::around(point(&mut input)?, spec.leaf_shift());
                let count: usize = input.varint().filter(|&count| count <= 2 * MAX_CELLS)?;
                Overwrite::Cells(square, input.bytes(count * (2 + width.bytes()))?)
            }
            (WHOLE, _) => {
                let point = point(&mut input)?;
                let shift = input.u8().filter(|&shift| spec.has_shift(shift, top))?;
                Overwrite::Whole(Square::around(point, shift), input.option(Reader::varint)?)
            }
            _ => return None,
        };
        visit(spec, top, overwrite);
    }
    Some(())
}
