//! The way that a ball travels, and when it meets a line or a point.

use core::ops::Range;

use super::scene::Scene;
use super::space::{Space, Vec2};
use crate::geometry::Rect;

/// In coordinates from the space's origin. Places on the path are distances from its start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Path {
    pub(super) start: Vec2,
    /// Of unit length.
    pub(super) direction: Vec2,
    pub(super) radius: f64,
    /// Lengths that differ by no more than this are the same, as far as rounding can tell.
    pub(super) slack: f64,
}

impl Path {
    #[inline]
    pub(super) fn at(&self, distance: f64) -> Vec2 {
        self.start + self.direction * distance
    }

    /// How far from the centre's track anything that matters can be.
    #[inline]
    pub(super) fn reach(&self) -> f64 {
        self.radius + 8.0 * self.slack
    }

    /// The part of `0..=length` in which the ball is near the box between two corners.
    pub(super) fn clip(&self, [first, last]: [Vec2; 2], length: f64) -> (f64, f64) {
        let axes = [
            (self.start.x, self.direction.x, first.x, last.x),
            (self.start.y, self.direction.y, first.y, last.y),
        ];
        axes.into_iter().fold((0.0, length), |(enter, leave), (start, speed, first, last)| {
            let (low, high) = (first - self.reach() - start, last + self.reach() - start);
            match speed {
                0.0 if low <= 0.0 && high >= 0.0 => (enter, leave),
                0.0 => (f64::INFINITY, 0.0),
                _ => (
                    f64::max(enter, (low / speed).min(high / speed)),
                    f64::min(leave, (low / speed).max(high / speed)),
                ),
            }
        })
    }

    /// The cells that the ball could touch while its centre is between two points.
    #[inline]
    pub(super) fn cells<S: Scene>(
        &self,
        space: &Space,
        bounds: Rect,
        from: Vec2,
        to: Vec2,
    ) -> Rect {
        let span = |a: f64, b: f64, density: f64, cells: Range<u32>| {
            let (low, high) = if a < b { (a, b) } else { (b, a) };
            let end = S::from_float((high + self.reach()) * density + 1.0)
                .min(cells.end)
                .max(cells.start);
            let start = S::from_float((low - self.reach()) * density).min(end).max(cells.start);
            (start, end - start)
        };
        let ((x, width), (y, height)) = (
            span(from.x, to.x, space.density.x, bounds.columns()),
            span(from.y, to.y, space.density.y, bounds.rows()),
        );
        Rect { x, y, width, height }
    }

    /// Where the ball runs into the front of a face. `normal` is along an axis, and the face runs
    /// from `end` for `length` along the other.
    #[inline]
    pub(super) fn meet_face(&self, end: Vec2, length: f64, normal: Vec2) -> Option<f64> {
        let tangent = Vec2::new(normal.y.abs(), normal.x.abs());
        let (closing, gap) = (-self.direction.dot(normal), (self.start - end).dot(normal));
        if closing <= 0.0 || gap < -self.slack {
            return None;
        }
        let distance = if gap <= self.radius { 0.0 } else { (gap - self.radius) / closing };
        let drift = self.direction.dot(tangent);
        let along = (self.start - end).dot(tangent) + drift * distance;
        if along >= -self.slack && along <= length + self.slack {
            return Some(distance);
        }
        // A ball that began inside something can come in front of the face already too near.
        let later = (if along < 0.0 { -along } else { length - along }) / drift;
        (later > 0.0 && gap - closing * (distance + later) >= -self.slack)
            .then_some(distance + later)
    }

    /// Where the ball runs into a point. Only grazing it does not count.
    #[inline]
    pub(super) fn meet_point(&self, point: Vec2) -> Option<f64> {
        let (ahead, aside) = (
            (point - self.start).dot(self.direction),
            (point - self.start).cross(self.direction).abs(),
        );
        let is_met = (ahead > self.slack) & (aside < self.radius - self.slack);
        is_met.then(|| (ahead - libm::sqrt((self.radius - aside) * (self.radius + aside))).max(0.0))
    }
}
