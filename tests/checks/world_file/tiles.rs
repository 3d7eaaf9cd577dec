//! The tile codec: round trips of every width and size of palette, and arbitrary bytes.

use bytegrid::testing::{decode_tile, encode_tile, tile_len};
use bytegrid::world::ValueType;

use super::super::dice::{Dice, Noise};

/// A type of each width. Any bytes are a tile of each.
pub const TYPES: [ValueType; 5] =
    [ValueType::Bool, ValueType::U8, ValueType::U16, ValueType::U32, ValueType::U64];

pub fn check(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (values, count) = (dice.pick(&TYPES), 1 + dice.below(300) as usize);
    let tile = tile(values, count, dice.pick(&[1, 5, 200]), dice.noise());
    let mut encoded = round_trip(values, &tile, dice.one_in(2));
    for _ in 0..=dice.below(3) {
        let reach = dice.pick(&[4, 64, encoded.len()]).min(encoded.len());
        match (dice.below(reach as u32) as usize, dice.below(4)) {
            (at, 0) => encoded.truncate(at + 1),
            (_, 1) => encoded.push(dice.byte()),
            (at, _) => encoded[at] = dice.byte(),
        }
    }
    for tile in [&encoded, bytes].into_iter().filter_map(|bytes| decode_tile(values, bytes)) {
        assert_eq!(tile.len(), tile_len(values));
        round_trip(values, &tile, true);
    }
}

/// A tile that has each of `count` values, if its width allows, and then runs of them.
pub fn tile(values: ValueType, count: usize, longest_run: u32, mut noise: Noise) -> Vec<u8> {
    let (len, mut tile) = (tile_len(values), Vec::new());
    let (width, first) = (len.div_ceil(4096), u64::from(noise.below(u32::MAX)));
    // An odd factor keeps the low bytes of the values apart.
    let value =
        |index: usize| (first + index as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).to_le_bytes();
    (0..count).for_each(|index| tile.extend(&value(index)[..width]));
    while tile.len() < len {
        let value = value(noise.below(count as u32) as usize);
        (0..=noise.below(longest_run)).for_each(|_| tile.extend(&value[..width]));
    }
    tile.truncate(len);
    tile
}

/// Returns the encoding.
pub fn round_trip(values: ValueType, tile: &[u8], for_checkpoint: bool) -> Vec<u8> {
    let encoded = encode_tile(values, tile, for_checkpoint);
    assert!(encoded.len() <= tile.len() + 1, "{values}: {} bytes", encoded.len());
    assert!(decode_tile(values, &encoded).as_deref() == Some(tile), "{values}");
    encoded
}
