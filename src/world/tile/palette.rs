//! A tile of few values, as a list of them and an index of 1, 2, 4 or 8 bits for each cell.
#![allow(
    clippy::needless_range_loop,
    reason = "a build for size, as the npm package's is, does not inline iterator adapters"
)]

use hashbrown::HashMap;

use super::{LEN, SIDE, Width};
use crate::kernel::bits::ones;
use crate::kernel::scan::{self, Test};

/// Appends the count less one, the values and the packed indexes, and returns the bits of an
/// index. Returns `None` if that would be no shorter than the tile.
pub(super) fn encode(width: Width, tile: &[u8], out: &mut Vec<u8>) -> Option<u8> {
    let mut indexes = [0; LEN];
    let values = match width.bytes() {
        _ if width == Width::BIT => None,
        1 => return encode_bytes(tile, out),
        2 => index_words::<2>(tile, &mut indexes),
        4 => index_words::<4>(tile, &mut indexes),
        _ => index_words::<8>(tile, &mut indexes),
    }?;
    let index_bits = put_values(&values, values.len() / width.bytes(), out);
    match index_bits {
        1 => pack::<8>(&indexes, out),
        2 => pack::<4>(&indexes, out),
        4 => pack::<2>(&indexes, out),
        _ => pack::<1>(&indexes, out),
    }
    Some(index_bits)
}

/// Returns the bits that an index into so many values needs.
fn put_values(values: &[u8], count: usize, out: &mut Vec<u8>) -> u8 {
    out.push((count - 1) as u8);
    out.extend(values);
    ((count.max(2) - 1).ilog2() + 1).next_power_of_two() as u8
}

/// Finds all the cells of one value at a time, which vector loops do far sooner than a look-up for
/// each cell would.
fn encode_bytes(tile: &[u8], out: &mut Vec<u8>) -> Option<u8> {
    // For each bit of an index, the cells that have it, a word for each row.
    let (mut values, mut left, mut planes) = (Vec::new(), [u64::MAX; SIDE], [[0; SIDE]; 4]);
    while let Some(row) = left.iter().position(|&cells| cells != 0) {
        if values.len() == 1 << planes.len() {
            return None;
        }
        let (value, mut found) =
            (tile[row * SIDE + left[row].trailing_zeros() as usize], [0; SIDE]);
        scan::to_bits(tile, Test::equal(u8::MAX, value), &mut found);
        left.iter_mut().zip(&found).for_each(|(left, found)| *left &= !found);
        for bit in ones(values.len() as u64) {
            planes[bit as usize].iter_mut().zip(&found).for_each(|(cells, found)| *cells |= found);
        }
        values.push(value);
    }
    let index_bits = put_values(&values, values.len(), out);
    match index_bits {
        1 => out.extend_from_slice(planes[0].map(u64::to_le_bytes).as_flattened()),
        2 => interleave::<2>(&planes, out),
        _ => interleave::<4>(&planes, out),
    }
    Some(index_bits)
}

/// Appends indexes of `BITS` bits, given a plane for each bit.
fn interleave<const BITS: usize>(planes: &[[u64; SIDE]; 4], out: &mut Vec<u8>) {
    // Each byte with its bits `BITS` apart.
    let spread: &[u32; 256] = &const {
        let (mut table, mut i) = ([0; 256], 0);
        while i < 8 * 256 {
            table[i / 8] |= ((i / 8) as u32 >> (i % 8) & 1) << (i % 8 * BITS);
            i += 1;
        }
        table
    };
    let mut packed = [[0; BITS]; LEN / 8];
    for (i, group) in packed.iter_mut().enumerate() {
        let of_plane =
            |bit: usize| spread[usize::from((planes[bit][i / 8] >> (i % 8 * 8)) as u8)] << bit;
        group.copy_from_slice(
            &(0..BITS).fold(0, |word, bit| word | of_plane(bit)).to_le_bytes()[..BITS],
        );
    }
    out.extend_from_slice(packed.as_flattened());
}

fn index_words<const N: usize>(tile: &[u8], indexes: &mut [u8; LEN]) -> Option<Vec<u8>> {
    let (mut values, mut index_of, mut last) = (Vec::new(), HashMap::new(), None);
    for (index, &value) in indexes.iter_mut().zip(tile.as_chunks::<N>().0) {
        *index = match last {
            Some((previous, index)) if previous == value => index,
            _ => u8::try_from(*index_of.entry(value).or_insert_with(|| {
                values.extend(value);
                values.len() / N - 1
            }))
            .ok()?,
        };
        last = Some((value, *index));
    }
    Some(values)
}

/// Packs `N` indexes into each byte, lowest first.
fn pack<const N: usize>(indexes: &[u8; LEN], out: &mut Vec<u8>) {
    let byte = |group: &[u8; N]| (0..N).fold(0, |byte, i| byte | group[i] << (i * 8 / N));
    out.extend(indexes.as_chunks().0.iter().map(byte));
}

/// The inverse of `encode`. Returns `None` for bytes that it could not have written.
pub(super) fn decode(width: Width, index_bits: u8, bytes: &[u8], tile: &mut [u8]) -> Option<()> {
    let (&last, rest) = bytes.split_first().filter(|_| width != Width::BIT)?;
    let (values, packed) = rest.split_at_checked((usize::from(last) + 1) * width.bytes())?;
    match index_bits {
        _ if packed.len() * 8 != LEN * usize::from(index_bits) => None,
        1 => decode_packed::<8>(width, values, packed, tile),
        2 => decode_packed::<4>(width, values, packed, tile),
        4 => decode_packed::<2>(width, values, packed, tile),
        8 => decode_packed::<1>(width, values, packed, tile),
        _ => None,
    }
}

/// For `N` indexes in each byte.
fn decode_packed<const N: usize>(
    width: Width,
    values: &[u8],
    packed: &[u8],
    tile: &mut [u8],
) -> Option<()> {
    let count = values.len() / width.bytes();
    let has_every_index = count >> (8 / N) != 0;
    (has_every_index || usize::from(highest_index::<N>(packed)) < count).then(|| {
        match width.bytes() {
            1 => look_up_bytes::<N>(values, packed, tile),
            2 => look_up::<N, 2>(values, packed, tile),
            4 => look_up::<N, 4>(values, packed, tile),
            _ => look_up::<N, 8>(values, packed, tile),
        }
    })
}

/// The `i`th of the `N` indexes in a byte.
#[inline(always)]
fn index_in<const N: usize>(byte: u8, i: usize) -> u8 {
    byte >> (i * 8 / N) & u8::MAX >> (8 - 8 / N)
}

fn highest_index<const N: usize>(packed: &[u8]) -> u8 {
    let mut highest = 0;
    for &byte in packed {
        for i in 0..N {
            let index = index_in::<N>(byte, i);
            highest = if index > highest { index } else { highest };
        }
    }
    highest
}

/// The values, with room for any index.
fn table<const SIZE: usize>(values: &[u8]) -> [[u8; SIZE]; 256] {
    let mut table = [[0; SIZE]; 256];
    table.as_flattened_mut()[..values.len()].copy_from_slice(values);
    table
}

fn look_up<const N: usize, const SIZE: usize>(values: &[u8], packed: &[u8], tile: &mut [u8]) {
    let table = table::<SIZE>(values);
    let groups = &mut tile.as_chunks_mut::<SIZE>().0.as_chunks_mut::<N>().0[..packed.len()];
    for at in 0..packed.len() {
        for i in 0..N {
            groups[at][i] = table[usize::from(index_in::<N>(packed[at], i))];
        }
    }
}

/// Works out the cells of each possible byte first, so that a byte takes one look-up and not `N`.
fn look_up_bytes<const N: usize>(values: &[u8], packed: &[u8], tile: &mut [u8]) {
    let (table, mut cells_of) = (table::<1>(values), [[0; N]; 256]);
    for byte in 0..256 {
        for i in 0..N {
            cells_of[byte][i] = table[usize::from(index_in::<N>(byte as u8, i))][0];
        }
    }
    let groups = &mut tile.as_chunks_mut().0[..packed.len()];
    for at in 0..packed.len() {
        groups[at] = cells_of[usize::from(packed[at])];
    }
}
