//! Line of sight, in whole numbers, so that it is exactly the same from both ends.

use core::cmp::Ordering;

use super::ground::Ground;
use super::meter::Meter;
use crate::error::Result;
use crate::geometry::Pos;

/// Follows the line between the two cells' centres through every cell that it touches.
pub(super) fn sees(ground: &Ground<'_>, from: Pos, to: Pos, meter: &mut Meter) -> Result<bool> {
    let (dx, dy) = (to.x as i32 - from.x as i32, to.y as i32 - from.y as i32);
    let (width, height) = (i64::from(dx.abs()), i64::from(dy.abs()));
    let passes = |a: Pos, b: Pos| !ground.is_walled(a, b) && (b == to || ground.is_open(b));
    // Below zero if the line next leaves the cell sideways, and zero if it does so by the corner.
    let mut lead = height - width;
    let mut pos = from;
    while pos != to {
        meter.visit(1)?;
        let (across, down) = (pos.shifted(dx.signum(), 0), pos.shifted(0, dy.signum()));
        let corner = Pos::new(across.x, down.y);
        let (next, is_clear, change) = match lead.cmp(&0) {
            Ordering::Less => (across, passes(pos, across), height),
            Ordering::Greater => (down, passes(pos, down), -width),
            Ordering::Equal => (
                corner,
                [across, down].into_iter().all(|side| passes(pos, side) && passes(side, corner)),
                height - width,
            ),
        };
        if !is_clear {
            return Ok(false);
        }
        (pos, lead) = (next, lead + 2 * change);
    }
    Ok(true)
}
