//! A tile of few values, as a list of them and an index of 1, 2, 4 or 8 bits for each cell.

use hashbrown::HashMap;

use super::{LEN, Width};

/// Appends the count less one, the values and the packed indexes, and returns the bits of an
/// index. Returns `None` if that would be no shorter than the tile.
pub(super) fn encode(width: Width, tile: &[u8], out: &mut Vec<u8>) -> Option<u8> {
    let mut indexes = [0; LEN];
    let values = match width.bytes() {
        _ if width == Width::BIT => None,
        1 => index_bytes(tile, &mut indexes),
        2 => index_words::<2>(tile, &mut indexes),
        4 => index_words::<4>(tile, &mut indexes),
        _ => index_words::<8>(tile, &mut indexes),
    }?;
    let count = values.len() / width.bytes();
    out.push((count - 1) as u8);
    out.extend(values);
    Some(match count {
        ..=2 => pack::<8>(&indexes, out),
        3..=4 => pack::<4>(&indexes, out),
        5..=16 => pack::<2>(&indexes, out),
        _ => pack::<1>(&indexes, out),
    })
}

fn index_bytes(tile: &[u8], indexes: &mut [u8; LEN]) -> Option<Vec<u8>> {
    let mut seen = [false; 256];
    tile.iter().for_each(|&byte| seen[usize::from(byte)] = true);
    let values: Vec<u8> = (0..=u8::MAX).filter(|&byte| seen[usize::from(byte)]).collect();
    if values.len() > 16 {
        return None;
    }
    let mut index_of = [0; 256];
    (0..).zip(&values).for_each(|(index, &value)| index_of[usize::from(value)] = index);
    indexes.iter_mut().zip(tile).for_each(|(index, &byte)| *index = index_of[usize::from(byte)]);
    Some(values)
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
fn pack<const N: usize>(indexes: &[u8; LEN], out: &mut Vec<u8>) -> u8 {
    let byte = |group: &[u8; N]| (0..N).fold(0, |byte, i| byte | group[i] << (i * 8 / N));
    out.extend(indexes.as_chunks().0.iter().map(byte));
    (8 / N) as u8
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
