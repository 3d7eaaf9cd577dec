//! The colours that the terminal and pictures share.

use crate::encoding::link::BlockId;

pub(super) type Rgb = [u8; 3];

pub(super) const TERRAIN: [Rgb; 4] =
    [[176, 208, 140], [96, 158, 214], [232, 104, 52], [112, 112, 122]];
pub(super) const SWAMP: Rgb = [138, 162, 112];
pub(super) const TREE: Rgb = [62, 116, 78];
pub(super) const UNOPENED: Rgb = [196, 202, 212];
pub(super) const OPENED: Rgb = [238, 240, 244];
pub(super) const INK: Rgb = [34, 36, 46];
pub(super) const ROUTE: Rgb = [214, 32, 96];
/// For a count of mines from 0 to 8.
pub(super) const COUNTS: [Rgb; 9] = [
    [150, 156, 168],
    [36, 84, 204],
    [28, 128, 56],
    [204, 44, 44],
    [88, 48, 160],
    [140, 60, 24],
    [16, 128, 132],
    INK,
    [96, 96, 104],
];

/// For blocks with no kind.
pub(super) fn for_id(id: BlockId) -> Rgb {
    const WHEEL: [Rgb; 7] = [
        [226, 84, 76],
        [238, 156, 58],
        [240, 208, 84],
        [70, 170, 130],
        [72, 186, 214],
        [96, 120, 226],
        [176, 108, 214],
    ];
    WHEEL[usize::from(id.get() - 1) % WHEEL.len()]
}

/// `from`, moved `percent` of the way to `to`.
pub(super) fn blend(from: Rgb, to: Rgb, percent: u32) -> Rgb {
    std::array::from_fn(|i| {
        ((u32::from(from[i]) * (100 - percent) + u32::from(to[i]) * percent) / 100) as u8
    })
}
