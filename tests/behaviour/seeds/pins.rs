//! Boards and mazes that seeds must always give. `.ci/portability` also runs this on a 32-bit target.

use bytegrid::mines::{self, Placement};
use bytegrid::{Rect, maze};

pub fn laid(size: (u32, u32), placement: Placement) -> Vec<(u32, u32)> {
    mines::positions(Rect::new((0, 0), size), placement)
        .unwrap()
        .map(|pos| (pos.x, pos.y))
        .collect()
}

pub fn check() {
    assert_eq!(laid((10, 10), Placement::new(5, 0)), [(8, 0), (4, 3), (7, 3), (7, 5), (6, 7)]);
    assert_eq!(
        laid((4, 4), Placement::new(5, 7).clear_around((1, 1))),
        [(3, 0), (3, 1), (0, 3), (2, 3), (3, 3)]
    );
    assert_eq!(
        laid((1 << 20, 1 << 20), Placement::new(2, u64::MAX)),
        [(462721, 100381), (63352, 315206)]
    );

    assert_eq!(
        maze::generate((4, 3), 1).unwrap().cell_bytes(),
        [4, 4, 0, 4, 4, 0, 4, 4, 8, 12, 12, 12]
    );
    assert_eq!(
        crc32fast::hash(maze::generate((100, 50), u64::MAX).unwrap().cell_bytes()),
        0x454B373
    );
}
