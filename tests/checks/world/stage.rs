//! Choosing places that are close together, and awkward for tiles, nodes and the limits.

use bytegrid::{Area, Point};

use super::super::dice::Dice;

const FIRST: i32 = Area::ALL.x;
const LAST: i32 = -FIRST - 1;

/// The origin, places where nodes of each of three levels meet, and the limits.
const CENTRES: [(i32, i32); 9] = [
    (0, 0),
    (0, 0),
    (128, -128),
    (-384, 640),
    (-2432, 1664),
    (FIRST, FIRST),
    (LAST, LAST),
    (FIRST, LAST),
    (0, FIRST),
];

/// Most places are near one centre, and a few near another.
#[derive(Clone, Copy, Debug)]
pub struct Stage([Point; 2]);

impl Stage {
    pub fn new(dice: &mut Dice<'_>) -> Self {
        Self([(); 2].map(|()| dice.pick(&CENTRES).into()))
    }

    pub fn point(self, dice: &mut Dice<'_>, bounds: Area) -> Point {
        self.placed(dice, (1, 1), bounds).top_left()
    }

    /// Small, thin, empty, or with whole tiles in it.
    pub fn area(self, dice: &mut Dice<'_>, bounds: Area) -> Area {
        let size = match dice.below(24) {
            0 => {
                let Point { x, y } = self.point(dice, bounds);
                return Area::new((x & !63, y & !63), (64, 64));
            }
            1 => (60 + dice.below(20), 60 + dice.below(20)),
            2 => (130, 1 + dice.below(2)),
            3 => (1 + dice.below(2), 130),
            4 => (dice.below(2), dice.below(2)),
            _ => (1 + dice.below(12), 1 + dice.below(12)),
        };
        self.placed(dice, size, bounds)
    }

    /// An area of this size, which is seldom outside `bounds` and often touches them.
    pub fn placed(self, dice: &mut Dice<'_>, size: (u32, u32), bounds: Area) -> Area {
        let kind = dice.below(64);
        let (centre, is_free) = (self.0[usize::from(kind % 16 == 15)], kind >= 60);
        let mut along = |centre: i32, len: u32, start: i32, room: u32| {
            let offset = match dice.byte() {
                byte @ 0..192 => i32::from(byte % 16) - 8,
                byte @ 192..224 => i32::from(byte % 4) - 2 + if byte < 208 { 64 } else { -64 },
                byte => (i32::from(byte) - 240) * 5,
            };
            let wanted = centre + offset - len as i32 / 2;
            let last = start.wrapping_add_unsigned(room.saturating_sub(len));
            if is_free { wanted } else { wanted.clamp(start, last) }
        };
        let x = along(centre.x, size.0, bounds.x, bounds.width);
        Area::new((x, along(centre.y, size.1, bounds.y, bounds.height)), size)
    }
}
