//! The tile codec, apart from any file.

use crate::world::ValueType;
use crate::world::tile::codec::{Effort, Form};

/// The length of a tile of these values in memory.
pub fn tile_len(values: ValueType) -> usize {
    Form::Tiles(values.width()).max_len()
}

/// A tile as a checkpoint stores it, or else as the log does.
pub fn encode_tile(values: ValueType, tile: &[u8], for_checkpoint: bool) -> Vec<u8> {
    let (mut out, effort) =
        (Vec::new(), if for_checkpoint { Effort::Small } else { Effort::Quick });
    Form::Tiles(values.width()).encode(tile, effort, &mut out);
    out
}

/// The tile, unless the bytes are refused.
pub fn decode_tile(values: ValueType, bytes: &[u8]) -> Option<Vec<u8>> {
    Form::Tiles(values.width()).decode(bytes).map(|tile| tile.to_vec())
}
