//! Changing one leaf of a tree, in place where nothing else shares it.

use super::load::Loader;
use super::pack;
use super::plane::{Plane, Spec};
use super::slot::{Content, SharedNode, Slot};
use super::square::{MAX_SHIFT, STEP, Square};
use super::walk::Tree;
use crate::error::{Error, Result};
use crate::geometry::{Area, Point};
use crate::world::tile::codec::Form;
use crate::world::tile::{self, Leaf, SIDE, Width};

/// The commit that is being made, and what it has cost so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meter {
    pub(crate) commit: u64,
    pub(crate) budget: usize,
    /// The memory of the leaves and nodes that it has made.
    pub(crate) spent: usize,
    /// The part of that which did not take the place of other memory.
    pub(crate) grown: usize,
    /// Whether any content differs from the last commit's.
    pub(crate) has_changes: bool,
    /// Short strings are packed once `spent` has reached this.
    next_packing: usize,
    /// The corner of the tile in which the last string was put.
    last_string_tile: Option<Point>,
}

/// A transaction packs its short strings each time that it has spent this much more memory.
const PACKING_STEP: usize = 32 << 20;

impl Meter {
    pub(crate) fn new(commit: u64, budget: usize) -> Self {
        Self {
            commit,
            budget,
            spent: 0,
            grown: 0,
            has_changes: false,
            next_packing: PACKING_STEP,
            last_string_tile: None,
        }
    }

    /// Refuses if this much more memory would pass the budget.
    #[inline]
    pub(crate) fn check(&self, bytes: u64) -> Result<()> {
        if bytes > self.budget.saturating_sub(self.spent) as u64 {
            return Err(Error::TransactionTooLarge { budget: self.budget });
        }
        Ok(())
    }

    /// Pays for `content`, and returns the slot that is to replace `old`.
    #[inline]
    pub(crate) fn replace(&mut self, old: &Slot, content: Content) -> Result<Slot> {
        let (new_len, old_len) = (content.memory(), old.content.memory());
        let refund = if old.commit == self.commit { old_len } else { 0 };
        self.check(new_len.saturating_sub(refund) as u64)?;
        self.spent = (self.spent + new_len).saturating_sub(refund);
        self.grown += new_len.saturating_sub(old_len);
        Ok(Slot { commit: self.commit, content })
    }

    /// The rows of a leaf that this commit may already have changed, as in `Content::touched`.
    #[inline]
    pub(super) fn touched(&self, slot: &Slot) -> u32 {
        if slot.commit == self.commit { slot.content.touched() } else { 0 }
    }
}

/// The rows of `piece`, which lies within a tile, as in `Content::touched`.
#[inline]
pub(super) fn rows_of(piece: Area) -> u32 {
    let top = piece.y as u32 % SIDE as u32;
    u32::MAX << (top / 2) & u32::MAX >> (31 - (top + piece.height - 1) / 2)
}

/// A plane that is being changed. A method that fails leaves its values as they were.
pub(crate) struct TreeMut<'a> {
    pub(crate) plane: &'a mut Plane,
    pub(crate) loader: Loader<'a>,
    pub(crate) meter: &'a mut Meter,
}

impl TreeMut<'_> {
    pub(crate) fn as_tree(&self) -> Tree<'_> {
        Tree { plane: self.plane, loader: self.loader }
    }

    /// Gives the `mask` bits of the value at `point` those of `value`.
    #[inline]
    pub(crate) fn set(&mut self, point: Point, mask: u64, value: u64) -> Result<()> {
        let old = self.as_tree().value(point)?;
        let new = old & !mask | value;
        if new != old {
            self.store(point, new)?;
            self.meter.has_changes = true;
        }
        Ok(())
    }

    /// A tile of bytes that earlier commits share is copied only once its overlay is full.
    #[inline]
    fn store(&mut self, point: Point, value: u64) -> Result<()> {
        let (loader, index) = (self.loader, tile::index(point));
        let (slot, meter) = self.slot_mut(point)?;
        let is_own = slot.commit == meter.commit && slot.content.bytes().is_some();
        if !is_own
            && loader.spec.form == Form::Tiles(Width::BYTE)
            && let (Leaf::Bytes(tile), overlay) = loader.leaf_and_overlay(slot.clone(), point)?
            && let Some(overlay) = overlay.with(index, value as u8)
        {
            let tile = tile.try_into().expect("a tile of bytes has one for each cell");
            *slot = meter.replace(slot, Content::Overlaid { tile, overlay })?;
        } else {
            loader.spec.width().set(own_tile(loader, slot, meter, point.into())?, index, value);
        }
        Ok(())
    }

    /// The tile round `piece`, in whose rows it may be changed. Once this has succeeded for a
    /// tile, it cannot fail for it.
    pub(crate) fn tile_mut(&mut self, piece: Area) -> Result<&mut [u8]> {
        let loader = self.loader;
        let (slot, meter) = self.slot_mut(piece.top_left())?;
        own_tile(loader, slot, meter, piece)
    }

    /// Replaces the leaf that holds `point`, without reading it.
    pub(crate) fn put(&mut self, point: Point, content: Content) -> Result<()> {
        let (spec, commit) = (self.loader.spec, self.meter.commit);
        // A string is written straight into a pack, unless others nearby are likely to share its nodes.
        let is_apart = spec.has_packs()
            && self.meter.last_string_tile.replace(tile::corner(point))
                != Some(tile::corner(point));
        let (string, mut packed) = (content.bytes().filter(|_| is_apart), None);
        let (slot, meter) = self.descend_mut(point, |slot, shift| {
            shift == spec.leaf_shift()
                || string.is_some_and(|string| {
                    packed = pack::with_string(slot, shift, point, (commit, string));
                    packed.is_some()
                })
        })?;
        *slot = meter.replace(slot, packed.unwrap_or(content))?;
        meter.has_changes = true;
        if meter.spent >= meter.next_packing && spec.has_packs() {
            self.pack();
        }
        Ok(())
    }

    /// Scattered strings take over a kilobyte each in nodes, which would soon spend the budget.
    #[cold]
    fn pack(&mut self) {
        let (meter, before) = (&mut *self.meter, self.plane.root.content.total_memory());
        self.plane.settle(meter.commit);
        let freed = before.saturating_sub(self.plane.root.content.total_memory());
        (meter.spent, meter.grown) =
            (meter.spent.saturating_sub(freed), meter.grown.saturating_sub(freed));
        meter.next_packing = meter.spent + PACKING_STEP;
    }

    /// Like `fill`, but if `area` is one slot's square, that slot takes this commit's number even if it
    /// holds the value already. A replica may have skipped commits in which it held another.
    pub(crate) fn fill_and_renumber(&mut self, area: Area, value: u64) -> Result<()> {
        let point = area.top_left();
        let mut shifts = (self.loader.spec.leaf_shift()..=MAX_SHIFT).step_by(STEP.into());
        let Some(shift) = shifts.find(|&shift| Square::around(point, shift).area() == area) else {
            return self.fill(area, value);
        };
        self.grow_to_cover(area);
        let (slot, meter) = self.descend_mut(point, |_, at| at == shift)?;
        *slot = meter.replace(slot, Content::Uniform(value))?;
        meter.has_changes = true;
        Ok(())
    }

    /// The slot of the leaf that holds `point`, below nodes that are this commit's own.
    #[inline]
    pub(crate) fn slot_mut(&mut self, point: Point) -> Result<(&mut Slot, &mut Meter)> {
        let leaf_shift = self.loader.spec.leaf_shift();
        self.descend_mut(point, |_, shift| shift == leaf_shift)
    }

    /// Like `slot_mut`, for the first slot on the way that `is_last` accepts, given it and its shift.
    #[inline]
    fn descend_mut(
        &mut self,
        point: Point,
        mut is_last: impl FnMut(&Slot, u8) -> bool,
    ) -> Result<(&mut Slot, &mut Meter)> {
        if !self.plane.square().contains(point) {
            self.grow_to_cover(point.into());
        }
        let (mut slot, mut shift) = (&mut self.plane.root, self.plane.shift);
        while !is_last(slot, shift) {
            if slot.commit != self.meter.commit || !matches!(slot.content, Content::Node(_)) {
                let node = self.loader.node_to_change(slot, Square::around(point, shift))?;
                Slot::prefetch(node.iter());
                *slot = self.meter.replace(slot, Content::Node(node))?;
            }
            let Content::Node(node) = &mut slot.content else {
                unreachable!("it was just made so")
            };
            slot = &mut SharedNode::make_mut(node)[Square::child_index(point, shift)];
            shift -= STEP;
        }
        Ok((slot, self.meter))
    }

    pub(super) fn grow_to_cover(&mut self, area: Area) {
        let shift = self.plane.shift_to_cover(area);
        (self.plane.root, self.plane.shift) = (self.plane.root_at(shift), shift);
    }
}

/// Makes the slot's tile this commit's own, so that the rows of `piece` can be changed in it.
#[inline]
fn own_tile<'a>(
    loader: Loader<'_>,
    slot: &'a mut Slot,
    meter: &mut Meter,
    piece: Area,
) -> Result<&'a mut [u8]> {
    if slot.commit != meter.commit || slot.content.bytes().is_none() {
        let tile = Leaf::Bytes(loader.leaf(slot, piece.top_left())?.into_tile(loader.spec.width()));
        *slot = meter.replace(slot, Content::edited(tile, meter.touched(slot)))?;
    }
    Ok(slot.content.bytes_mut(rows_of(piece)).expect("the tile is now in memory"))
}

impl Plane {
    /// Makes uniform each tile and node of this commit that has come to hold one value, and packs
    /// short strings.
    pub(crate) fn settle(&mut self, commit: u64) {
        if self.root.commit == commit {
            settle(&mut self.root, self.spec);
        }
        if self.spec.has_packs() {
            pack::pack_changed(&mut self.root, commit);
        }
    }
}

/// Settles a slot, and those below it that have the same commit.
fn settle(slot: &mut Slot, spec: Spec) {
    let only_value = match &mut slot.content {
        Content::Node(node) => {
            let node = SharedNode::make_mut(node);
            let changed = node.iter_mut().filter(|child| child.commit == slot.commit);
            changed.for_each(|child| settle(child, spec));
            Slot::merged(node).filter(|&value| spec.may_be_uniform(value, u64::MAX))
        }
        Content::Overlaid { tile, overlay } => overlay.only_value(tile).map(u64::from),
        _ if spec.leaf_shift() == 0 => None,
        leaf => leaf.bytes().and_then(|tile| spec.width().only_value(tile)),
    };
    if let Some(value) = only_value {
        slot.content = Content::Uniform(value);
    }
}
