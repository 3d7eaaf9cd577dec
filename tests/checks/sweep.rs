//! Sweeps against the distance to every cell and wall, found by plain numerical search.

use bytegrid::collide::{Collider, Contact, Space, Vec2};
use bytegrid::{Block, Rect, Side, Size, Terrain};

use super::dice::Dice;

/// Nearer than this to touching, either answer will do.
const BLUR: f64 = 1e-5;

/// A cell, or a wall as a box with no thickness.
struct Body {
    low: Vec2,
    high: Vec2,
    block: Option<Block>,
}

impl Body {
    /// Negative inside. It is convex, and so it is along any line.
    fn distance(&self, point: Vec2) -> f64 {
        let (dx, dy) = (
            (self.low.x - point.x).max(point.x - self.high.x),
            (self.low.y - point.y).max(point.y - self.high.y),
        );
        if dx > 0.0 && dy > 0.0 { dx.hypot(dy) } else { dx.max(dy) }
    }

    /// When the point moving from `from` by `step` first comes within `radius`.
    fn reached(&self, from: Vec2, step: Vec2, radius: f64) -> Option<f64> {
        let at = |time: f64| self.distance(from + step * time);
        let (mut low, mut high) = (0.0, 1.0);
        for _ in (0..70).take_while(|_| at(0.0) + at(1.0) - step.length() <= 2.0 * (radius + BLUR))
        {
            let third = (high - low) / 3.0;
            if at(low + third) <= at(high - third) { high -= third } else { low += third }
        }
        low = 0.0;
        (at(high) <= radius).then(|| {
            for _ in 0..50 {
                let middle = (low + high) / 2.0;
                if at(middle) <= radius { high = middle } else { low = middle }
            }
            high
        })
    }

    /// When a ray plainly goes through a wall, which it can never be inside.
    fn crossed(&self, from: Vec2, step: Vec2) -> Option<f64> {
        let time = match (self.low.x == self.high.x, self.low.y == self.high.y) {
            (true, _) if step.x.abs() > BLUR => (self.low.x - from.x) / step.x,
            (_, true) if step.y.abs() > BLUR => (self.low.y - from.y) / step.y,
            _ => return None,
        };
        (time > 0.0 && time < 1.0 - BLUR && self.distance(from + step * time) < 1e-12)
            .then_some(time)
    }
}

pub fn check(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let size = Size::new(1 + dice.below(40), 1 + dice.below(40));
    let odds = dice.pick(&[6, 30, 300]);
    let grid = dice.obstacles(size, odds);
    let cell = Vec2::from(dice.pick(&[(1.0, 1.0), (2.0, 1.0), (0.3, 0.7)]));
    let space = Space::new(dice.pick(&[(0.0, 0.0), (-17.1, 1000.0)]), cell).unwrap();
    let (walls, rocks) = (dice.one_in(2), dice.one_in(2));
    let collider =
        if rocks { Collider::new(space).solid(Terrain::Rock) } else { Collider::new(space) }
            .walls(walls);

    let mut bodies = Vec::new();
    for (pos, cell) in grid.iter() {
        let ((low, high), block) = (space.corners(pos.into()), grid.block_at(pos).unwrap());
        assert_eq!((space.cell_at(low), space.cell_at(space.centre(pos))), (Some(pos), Some(pos)));
        if block.is_some() || (rocks && cell.terrain() == Terrain::Rock) {
            bodies.push(Body { low, high, block });
        }
        for side in grid.walls(pos).unwrap().sides().filter(|_| walls) {
            let (corner, size) =
                [((0, 0), (1, 0)), ((1, 0), (0, 1)), ((0, 1), (1, 0)), ((0, 0), (0, 1))]
                    [side as usize];
            let (low, high) =
                space.corners(Rect::new(pos.offset(corner.0, corner.1).unwrap(), size));
            bodies.extend(
                (pos.step(side).is_none() || matches!(side, Side::Right | Side::Down))
                    .then_some(Body { low, high, block: None }),
            );
        }
    }

    for _ in 0..6 {
        // Quarters of a cell line things up exactly, which is where the hard cases are.
        let grain = dice.pick(&[1, 4, 4, 997]);
        let mut cells = |most: u32, less: u32| {
            f64::from(dice.below(most * grain + 1)) / f64::from(grain) - f64::from(less)
        };
        let margin = cells(1, 0) as u32 * 20 + 2;
        let mut from = space.corner((0, 0))
            + Vec2::new(
                cells(size.width + 2 * margin, margin) * cell.x,
                cells(size.height + 2 * margin, margin) * cell.y,
            );
        let mut step =
            Vec2::new(cells(4, 2) * cell.x, cells(4, 2) * cell.y) * dice.pick(&[1.0, 5.0, 20.0]);
        let radius: f64 = dice.pick(&[0.0, 0.1, 0.25, 0.5, 0.5, 1.0, 2.5, 18.0]);
        if bodies.iter().any(|body| body.distance(from) < radius.max(2.0 * BLUR) - 1e-12) {
            let contact = collider.sweep(&grid, from, from + step, radius).unwrap();
            assert!(contact.is_none_or(
                |contact| contact.normal.dot(step) < 0.0 && (0.0..=1.0).contains(&contact.time)
            ));
            continue;
        }
        // Every sweep after the first starts where the last one touched.
        for _ in 0..5 {
            let contact = collider.sweep(&grid, from, from + step, radius).unwrap();
            judge(&bodies, from, step, radius, contact.as_ref(), !walls && !rocks);
            let Some(contact) = contact else { break };
            (from, step) = (contact.centre, contact.bounce(step));
        }
    }
}

fn judge(
    bodies: &[Body],
    from: Vec2,
    step: Vec2,
    radius: f64,
    contact: Option<&Contact>,
    only_blocks: bool,
) {
    let case = format!("{from:?} by {step:?} with radius {radius} gave {contact:?}");
    let sunk =
        |body: &Body| body.reached(from, step, radius - BLUR).or_else(|| body.crossed(from, step));
    let latest = bodies.iter().filter_map(sunk).fold(f64::INFINITY, f64::min);
    let Some(contact) = contact else {
        return assert!(latest.is_infinite(), "it tunnels at {latest}: {case}");
    };
    assert!(contact.time <= latest + 1e-9, "it is late for {latest}: {case}");

    let centre = from + step * contact.time;
    let touched: Vec<_> =
        bodies.iter().filter(|body| (body.distance(centre) - radius).abs() < BLUR).collect();
    assert!(
        touched.iter().any(|body| body.distance(contact.point) < BLUR),
        "it touches nothing: {case}"
    );
    assert!(
        ((centre - contact.point).length() - radius).abs() < BLUR
            && (centre - contact.centre).length() < BLUR,
        "{case}"
    );
    assert!(
        contact.normal.dot(step) < 1e-9 && (contact.normal.length() - 1.0).abs() < 1e-9,
        "{case}"
    );
    assert!(
        contact.blocks().iter().all(|&block| touched.iter().any(|body| body.block == Some(block))),
        "{case}"
    );
    if radius > 0.0 {
        let inward = step * (1e-3 / step.length());
        let run_into = touched.iter().filter(|body| {
            body.distance(centre) < radius + 1e-11 && body.distance(centre + inward) < radius - 1e-4
        });
        assert!(
            !only_blocks
                || run_into.into_iter().all(|body| contact.blocks().contains(&body.block.unwrap())),
            "a block is missing: {case}"
        );
        assert!(
            touched.len() > 1
                || (contact.normal - (centre - contact.point) * (1.0 / radius)).length() < 1e-3,
            "{case}"
        );
    }
}
