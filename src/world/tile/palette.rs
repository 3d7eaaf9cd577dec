//! A tile of few values, as a list of them and an index of 1, 2, 4 or 8 bits for each cell.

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
        1 => interleave::<1>(&planes, out),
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
    let mut indexes = [0; LEN];
    match index_bits {
        _ if packed.len() * 8 != LEN * usize::from(index_bits) => return None,
        1 => unpack::<8>(packed, &mut indexes),
        2 => unpack::<4>(packed, &mut indexes),
        4 => unpack::<2>(packed, &mut indexes),
        8 => unpack::<1>(packed, &mut indexes),
        _ => return None,
    }
    (indexes.iter().fold(0, |most, &index| most.max(index)) <= last).then(|| match width.bytes() {
        1 => look_up::<1>(values, &indexes, tile),
        2 => look_up::<2>(values, &indexes, tile),
        4 => look_up::<4>(values, &indexes, tile),
        _ => look_up::<8>(values, &indexes, tile),
    })
}

fn unpack<const N: usize>(packed: &[u8], indexes: &mut [u8; LEN]) {
    for (group, &byte) in indexes.as_chunks_mut::<N>().0.iter_mut().zip(packed) {
        *group = std::array::from_fn(|i| byte >> (i * 8 / N) & u8::MAX >> (8 - 8 / N));
    }
}

fn look_up<const N: usize>(values: &[u8], indexes: &[u8; LEN], tile: &mut [u8]) {
    let mut table = [[0; N]; 256];
    table.as_flattened_mut()[..values.len()].copy_from_slice(values);
    for (value, &index) in tile.as_chunks_mut().0.iter_mut().zip(indexes) {
        *value = table[usize::from(index)];
    }
}
