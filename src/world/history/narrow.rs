//! Bytes stored as what they add to the least of their neighbours, in as few bits as that takes.
//!
//! Columns of scattered cells or of many authors are too random for deflate to do much better, and this is
//! undone several times as fast.

use crate::encoding::reader::Reader;
use crate::world::wire::Put;

/// This many bytes share one width. They are packed eight at a time.
const BLOCK: usize = 64;

/// Appends the length, and then each block as its width in bits, its least byte and its packed bytes.
pub(super) fn encode(bytes: &[u8], out: &mut Vec<u8>) {
    out.varint(bytes.len() as u64);
    for block in bytes.chunks(BLOCK) {
        let (least, most) = block
            .iter()
            .fold((u8::MAX, 0), |(least, most), &byte| (byte.min(least), byte.max(most)));
        let width = 8 - (most - least).leading_zeros() as usize;
        out.extend([width as u8, least]);
        for group in block.chunks(8) {
            let excesses = group.iter().rev().map(|&byte| u64::from(byte - least));
            let word = excesses.fold(0, |word, excess| word << width | excess);
            out.extend_from_slice(&word.to_le_bytes()[..width]);
        }
    }
}

/// The inverse of `encode`. Returns `None` if the bytes are malformed, or would give more than `limit`.
pub(super) fn decode(bytes: &[u8], limit: usize) -> Option<Vec<u8>> {
    let mut input = Reader(bytes);
    let len: usize =
        input.varint().filter(|&len| len <= limit.min(bytes.len().saturating_mul(BLOCK)))?;
    let mut groups = vec![[0; 8]; len.div_ceil(8)];
    for block in groups.chunks_mut(BLOCK / 8) {
        let width = usize::from(input.u8().filter(|&width| width <= 8)?);
        let least = u64::from_le_bytes([input.u8()?; 8]);
        // A whole word is read where each group starts, so the last blocks are read from a longer copy.
        let (rest, mut copy) = (input.0, None);
        let packed = input.bytes(width * block.len())?;
        let packed = rest.first_chunk().unwrap_or_else(|| {
            let copy = copy.insert([0; BLOCK + 8]);
            copy[..packed.len()].copy_from_slice(packed);
            copy
        });
        if width == 0 {
            block.fill(least.to_le_bytes());
            continue;
        }
        for (i, group) in block.iter_mut().enumerate() {
            let word = u64::from_le_bytes(*packed[i * width..].first_chunk()?);
            *group = spread(word, width).wrapping_add(least).to_le_bytes();
        }
    }
    let mut out = groups.into_flattened();
    out.truncate(len);
    input.0.is_empty().then_some(out)
}

/// Gives each of the word's first eight numbers of `width` bits a byte of its own, by halving three times.
#[inline]
fn spread(word: u64, width: usize) -> u64 {
    let halve = |word: u64, count: usize, lanes: u64| {
        let mask = ((1 << (count * width)) - 1) * lanes;
        word & mask | (word >> (count * width) & mask) << (count * 8)
    };
    halve(halve(halve(word, 4, 1), 2, 0x1_0000_0001), 1, 0x1_0001_0001_0001)
}

#[cfg(test)]
mod tests {
    use super::{decode, encode};

    #[test]
    fn every_width_and_length_comes_back_and_a_cut_copy_is_refused() {
        for (width, len) in (0..=8).flat_map(|width| (0..200_usize).map(move |len| (width, len))) {
            let byte = |i: usize| 255 - ((i * 151 + 255) % (1 << width)) as u8;
            let bytes = Vec::from_iter((0..len).map(byte));
            let mut packed = Vec::new();
            encode(&bytes, &mut packed);
            assert!(packed.len() <= 10 + len.div_ceil(8) * width);
            assert_eq!(decode(&packed, len), Some(bytes));
            assert_eq!(decode(&packed[..packed.len() - 1], len), None);
            assert!(len == 0 || decode(&packed, len - 1).is_none());
        }
    }
}
