//! What a sweep met.

use smallvec::SmallVec;

use super::space::Vec2;
use crate::geometry::Pos;
use crate::grid::trace::Block;

/// The first contact of a ball or a ray.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact<P = Pos> {
    /// The part of the way that was covered, from 0 to 1.
    pub time: f64,
    /// Where the ball's centre is then: start the next sweep here. For a ray it is a hair short of
    /// the surface, so that it is plain which side of a wall it is on.
    pub centre: Vec2,
    /// Where it touches. If that is in several places, one of them.
    pub point: Vec2,
    /// The unit normal, pointing at the ball. If it meets surfaces that face different ways at the
    /// same instant, as in an inside corner, this is their mean.
    pub normal: Vec2,
    /// The cell whose block, terrain or wall is at `point`.
    pub cell: P,
    pub(super) blocks: SmallVec<[Block<P>; 8]>,
}

impl<P> Contact<P> {
    /// Every block that it runs into at that instant, once each, in the reading order of their
    /// origins. Empty if it met only walls or terrain.
    pub fn blocks(&self) -> &[Block<P>] {
        &self.blocks
    }

    /// `velocity`, mirrored in the surface.
    pub fn bounce(&self, velocity: impl Into<Vec2>) -> Vec2 {
        let velocity = velocity.into();
        velocity - self.normal * (2.0 * velocity.dot(self.normal))
    }
}
