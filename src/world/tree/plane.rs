//! A plane: one tree, together with the form and the blank value of its leaves.

use super::slot::{Content, SharedNode, Slot};
use super::square::{MAX_SHIFT, STEP, Square};
use crate::geometry::{Area, Point};
use crate::world::tile::codec::Form;
use crate::world::tile::{SHIFT, Width};

// The planes that every world starts with. Each number is the plane's id and its place in the list.
pub(crate) const CELLS: usize = 0;
pub(crate) const BRICKS: usize = 1;
pub(crate) const CELL_DATA: usize = 2;
/// A block's data is at its origin.
pub(crate) const BLOCK_DATA: usize = 3;
pub(crate) const METADATA: usize = 4;

pub(crate) const MAX_DATA: u32 = 1 << 20;
pub(crate) const MAX_METADATA: u32 = 64 << 20;

pub(crate) const FIXED: [Form; 5] = [
    Form::Tiles(Width::BYTE),
    Form::Tiles(Width::BYTE),
    Form::Strings(MAX_DATA),
    Form::Strings(MAX_DATA),
    Form::Strings(MAX_METADATA),
];

/// What a plane holds, which never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spec {
    pub(crate) id: u64,
    pub(crate) form: Form,
    pub(crate) blank: u64,
}

impl Spec {
    /// A leaf is `1 << leaf_shift` cells a side.
    #[inline]
    pub(crate) fn leaf_shift(self) -> u8 {
        match self.form {
            Form::Tiles(_) => SHIFT,
            Form::Strings(_) => 0,
        }
    }

    /// The width of its values. Byte strings are taken as bytes.
    #[inline]
    pub(crate) fn width(self) -> Width {
        match self.form {
            Form::Tiles(width) => width,
            Form::Strings(_) => Width::BYTE,
        }
    }

    /// Whether its tree has a level of this shift, under a root of the shift `top`.
    pub(crate) fn has_shift(self, shift: u8, top: u8) -> bool {
        (self.leaf_shift()..=top).contains(&shift) && shift.is_multiple_of(STEP)
    }

    /// Whether one slot may hold `value` throughout this many cells. A slot of blocks covers at most
    /// one tile, so that a small file or update cannot stand for billions of blocks.
    pub(crate) fn may_be_uniform(self, value: u64, cells: u64) -> bool {
        match self.form {
            Form::Tiles(_) if self.id == BRICKS as u64 && cells > 1 << (2 * SHIFT) => value == 0,
            Form::Tiles(width) => width.holds(value),
            Form::Strings(_) => value == 0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Plane {
    pub(crate) spec: Spec,
    /// The commit that made the plane. All outside the root has been blank since then.
    pub(crate) born: u64,
    /// The root is `1 << shift` cells a side.
    pub(crate) shift: u8,
    pub(crate) root: Slot,
}

impl Plane {
    pub(crate) fn new(spec: Spec, born: u64) -> Self {
        Self { spec, born, shift: spec.leaf_shift(), root: Slot::uniform(spec.blank, born) }
    }

    pub(crate) fn square(&self) -> Square {
        Square::root(self.shift)
    }

    /// The least shift, no less than its own, of a root that covers `area`.
    pub(crate) fn shift_to_cover(&self, area: Area) -> u8 {
        let covers = |&shift: &u8| area.is_empty() || Square::root(shift).clip(area) == area;
        (self.shift..MAX_SHIFT).step_by(STEP.into()).find(covers).unwrap_or(MAX_SHIFT)
    }

    /// The root of the same tree with levels added above it, up to `shift`.
    pub(crate) fn root_at(&self, shift: u8) -> Slot {
        let mut root = self.root.clone();
        let is_untouched =
            root.commit == self.born && root.content.uniform() == Some(self.spec.blank);
        for shift in (self.shift + STEP..=shift).step_by(STEP.into()).filter(|_| !is_untouched) {
            let (commit, mut node) = (root.commit, Slot::split(self.spec.blank, self.born));
            SharedNode::make_mut(&mut node)[Square::child_index(Point::default(), shift)] = root;
            root = Slot { commit, content: Content::Node(node) };
        }
        root
    }
}
