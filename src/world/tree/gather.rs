//! Reading many scattered values, so that the waits for memory overlap.

use prefetch_index::prefetch_index;

use super::slot::{Content, Slot};
use super::square::{STEP, Square};
use super::walk::Tree;
use crate::error::Result;
use crate::geometry::Point;
use crate::world::tile::{self, SHIFT, Width};

/// How many descents go on at once. It is more than the misses that a processor can have in flight.
const GROUP: usize = 64;

impl Tree<'_> {
    /// Gives `put` the value at each point, with that point's index. The plane's values have this width.
    ///
    /// A group of descents goes down one level at a time. Each asks for its next slot and leaves it to
    /// arrive while the others take their step.
    #[inline]
    pub(crate) fn gather(
        &self,
        points: &[Point],
        width: Width,
        mut put: impl FnMut(usize, u64),
    ) -> Result<()> {
        let (plane, outside) = (self.plane, Slot::uniform(self.plane.spec.blank, 0));
        let given_up = Slot { commit: 0, content: Content::damaged(true) };
        for (first, points) in (0..).step_by(GROUP).zip(points.chunks(GROUP)) {
            let mut slots = [&plane.root; GROUP];
            for (slot, &point) in slots.iter_mut().zip(points) {
                if !plane.square().contains(point) {
                    *slot = &outside;
                }
            }
            for shift in (SHIFT + STEP..=plane.shift).rev().step_by(STEP.into()) {
                for (slot, &point) in slots.iter_mut().zip(points) {
                    let node = match &slot.content {
                        Content::Node(node) => Some(node),
                        Content::StoredNode(stored) => stored.node_in_memory(shift),
                        Content::DerivedNode(_) => None,
                        _ => continue,
                    };
                    let Some(node) = node else {
                        *slot = &given_up;
                        continue;
                    };
                    let index = Square::child_index(point, shift);
                    prefetch_index(&node[..], index);
                    *slot = &node[index];
                }
            }
            for (slot, &point) in slots.iter().zip(points) {
                if let Some((tile, _)) = slot.content.overlaid() {
                    prefetch_index(tile, tile::index(point) * tile.len() / tile::LEN);
                }
            }
            for (index, (slot, &point)) in (first..).zip(slots.iter().zip(points)) {
                let value =
                    match slot.content.value_in_memory(width, point).or(slot.content.uniform()) {
                        Some(value) => value,
                        // This descent needs the cache or the file, so it starts again alone.
                        None => self.value(point)?,
                    };
                put(index, value);
            }
        }
        Ok(())
    }
}
