//! Moving a tree onto a stored copy of one of its ancestors, which frees the memory of all that the
//! copy holds.

use super::load::Loader;
use super::plane::Plane;
use super::slot::{Content, SharedNode, Slot};
use super::square::Square;
use super::walk::Tree;
use crate::error::Result;

impl Plane {
    /// The same plane, made of `base`, which is as of `base_commit`, and its own newer slots.
    ///
    /// Those are in memory, since only a checkpoint or a compaction stores a slot, and they take
    /// turns. So the result points into no file but the base's.
    pub(crate) fn rebased(&self, base: Tree<'_>, base_commit: u64) -> Result<Self> {
        let shift = self.shift.max(base.plane.shift);
        let rebase = Rebase { loader: base.loader, base_commit };
        let root =
            rebase.slot(&self.root_at(shift), &base.plane.root_at(shift), Square::root(shift))?;
        Ok(Self { root, shift, ..*self })
    }
}

struct Rebase<'a> {
    loader: Loader<'a>,
    base_commit: u64,
}

impl Rebase<'_> {
    fn slot(&self, own: &Slot, base: &Slot, square: Square) -> Result<Slot> {
        match &own.content {
            _ if own.commit <= self.base_commit => Ok(base.clone()),
            // A node with nothing old in it needs nothing of the base's, which may be damaged.
            Content::Node(node) if self.has_old_parts(own) => {
                let (base, mut children) =
                    (self.loader.node_to_change(base, square)?, Slot::split(0, 0));
                for (i, child) in SharedNode::make_mut(&mut children).iter_mut().enumerate() {
                    *child = self.slot(&node[i], &base[i], square.child(i))?;
                }
                Ok(Slot { commit: own.commit, content: Content::Node(children) })
            }
            content => {
                debug_assert_eq!(content.stored_len(), 0);
                Ok(own.clone())
            }
        }
    }

    fn has_old_parts(&self, slot: &Slot) -> bool {
        slot.commit <= self.base_commit
            || matches!(&slot.content, Content::Node(node) if node.iter().any(|child| self.has_old_parts(child)))
    }
}
