//! Finding where two trees differ, at a cost that follows the difference.

use std::sync::Arc;

use super::slot::{Content, SharedNode, Slot};
use super::square::Square;
use super::walk::Tree;
use crate::error::Result;
use crate::geometry::Area;

/// Two versions of a plane, whose leaves have the same form.
pub(crate) struct Comparison<'a> {
    pub(crate) old: Tree<'a>,
    pub(crate) new: Tree<'a>,
    /// A commit that is in the history of both. Slots that neither has changed since are equal.
    pub(crate) common_commit: Option<u64>,
}

impl Comparison<'_> {
    /// Gives `visit` each piece of `area` that may differ, with its leaf or uniform slot in each tree.
    pub(crate) fn differences(
        &self,
        area: Area,
        visit: &mut dyn FnMut(Area, &Slot, &Slot) -> Result<()>,
    ) -> Result<()> {
        let (old, new) = (self.old.plane, self.new.plane);
        let mut shift = old.shift.max(new.shift);
        if old.spec.blank != new.spec.blank {
            shift = shift.max(old.shift_to_cover(area));
        }
        self.compare(&old.root_at(shift), &new.root_at(shift), Square::root(shift), area, visit)
    }

    fn compare(
        &self,
        old: &Slot,
        new: &Slot,
        square: Square,
        area: Area,
        visit: &mut dyn FnMut(Area, &Slot, &Slot) -> Result<()>,
    ) -> Result<()> {
        if self.are_equal(old, new) {
            return Ok(());
        }
        let piece = square.clip(area);
        if !old.content.is_node() && !new.content.is_node() {
            return if piece.is_empty() { Ok(()) } else { visit(piece, old, new) };
        }
        let (old, new) = (self.old.loader.node(old, square)?, self.new.loader.node(new, square)?);
        square
            .children_in(piece)
            .try_for_each(|i| self.compare(&old[i], &new[i], square.child(i), area, visit))
    }

    /// Whether the slots can be seen to be equal without reading them.
    #[inline]
    fn are_equal(&self, old: &Slot, new: &Slot) -> bool {
        self.common_commit.is_some_and(|common| old.commit.max(new.commit) <= common)
            || match (&old.content, &new.content) {
                (Content::Uniform(old), Content::Uniform(new)) => old == new,
                (Content::Node(old), Content::Node(new)) => SharedNode::ptr_eq(old, new),
                (old, new) => old.bytes().zip(new.bytes()).is_some_and(|(a, b)| Arc::ptr_eq(a, b)),
            }
    }
}
