//! A leaf's bytes in a file or a message: plain or as a palette, and deflated where that pays.
//!
//! The first byte holds the bits of a palette's indexes, or 0 for plain values, and `DEFLATED`.

use std::cell::Cell;
use std::sync::Arc;
use std::thread::LocalKey;

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use super::{SIDE, Width, palette};
use crate::encoding::reader::Reader;
use crate::world::wire::Put;

/// The rest is the inflated length as a varint, and then a raw deflate stream.
const DEFLATED: u8 = 0x80;

/// No deflate stream inflates to more than this many times its length.
const MAX_RATIO: usize = 1032;

/// A shorter string is not deflated. It would seldom shrink, and resetting the deflater takes far longer
/// than storing it.
const MIN_DEFLATED_STRING: usize = 64;

thread_local! {
    // Setting one up costs more than a tile takes to pass through it.
    static FIXED_CODES: Cell<Option<Compress>> = const { Cell::new(None) };
    static FITTED_CODES: Cell<Option<Compress>> = const { Cell::new(None) };
    static INFLATER: Cell<Option<Decompress>> = const { Cell::new(None) };
}

/// Lends `work` this thread's coder. A world that is dropped as its thread ends may find that gone
/// already, and then gets a new one.
fn with_coder<C, T>(
    kept: &'static LocalKey<Cell<Option<C>>>,
    new: impl FnOnce() -> C,
    work: impl FnOnce(&mut C) -> T,
) -> T {
    let mut coder = kept.try_with(Cell::take).ok().flatten().unwrap_or_else(new);
    let result = work(&mut coder);
    let _ = kept.try_with(|kept| kept.set(Some(coder)));
    result
}

/// What the leaves of a plane are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// A tile of values.
    Tiles(Width),
    /// One cell's byte string, which is not empty and has at most this length.
    Strings(u32),
}

/// Whether encoding may take its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// For the log, which someone is waiting on, and which is soon dead.
    Quick,
    Small,
}

impl Form {
    /// The most bytes that a leaf takes in memory. Its encoding takes at most one more.
    pub(crate) fn max_len(self) -> usize {
        match self {
            Self::Tiles(width) => width.tile_len(),
            Self::Strings(limit) => limit as usize,
        }
    }

    pub(crate) fn encode(self, leaf: &[u8], effort: Effort, out: &mut Vec<u8>) {
        let start = out.len();
        out.reserve(1 + leaf.len());
        out.push(0);
        let is_noise = match self {
            Self::Tiles(width) => is_noise(leaf, width.bytes(), width.row_len()),
            // A sample says too little about a long string.
            Self::Strings(_) => false,
        };
        match self {
            // Noise in wide values may still have few enough of them.
            Self::Tiles(width) if !(is_noise && width == Width::BYTE) => {
                out[start] = palette::encode(width, leaf, out).unwrap_or(0);
            }
            _ => {}
        }
        if out[start] == 0 {
            out.extend_from_slice(leaf);
        }
        if effort == Effort::Small
            && !is_noise
            && leaf.len() >= MIN_DEFLATED_STRING
            && let Some(deflated) =
                deflate(&out[start + 1..], self == Self::Tiles(Width::BYTE) && out[start] != 0)
        {
            out.truncate(start + 1);
            out[start] |= DEFLATED;
            out.extend(deflated);
        }
    }

    /// The inverse of `encode`. Returns `None` for bytes that it could not have written.
    pub(crate) fn decode(self, bytes: &[u8]) -> Option<Arc<[u8]>> {
        let (&kind, mut body) = bytes.split_first()?;
        let inflated;
        if kind & DEFLATED != 0 {
            inflated = inflate(body, self.max_len())?;
            body = &inflated;
        }
        match (self, kind & !DEFLATED) {
            (Self::Tiles(width), 0) => (body.len() == width.tile_len()).then(|| body.into()),
            (Self::Tiles(width), index_bits) => {
                let mut tile = width.filled_tile(0);
                palette::decode(width, index_bits, body, Arc::make_mut(&mut tile)).map(|()| tile)
            }
            (Self::Strings(_), 0) => {
                (1..=self.max_len()).contains(&body.len()).then(|| body.into())
            }
            (Self::Strings(_), _) => None,
        }
    }
}

/// Whether a sample of the bytes, and of their differences from those to the left and above, is
/// as varied as random bytes are.
fn is_noise(tile: &[u8], value_len: usize, row_len: usize) -> bool {
    // Of 256 random bytes, 162 differ on average, and one is zero.
    const SAMPLES: usize = 256;
    let step = ((tile.len() - row_len) / SAMPLES).saturating_sub(1) | 1;
    let is_varied = |back: Option<usize>| {
        let mut counts = [0_u16; 256];
        let has_few_zeroes = (row_len..tile.len()).step_by(step).take(SAMPLES).all(|at| {
            counts[usize::from(tile[at].wrapping_sub(back.map_or(0, |back| tile[at - back])))] += 1;
            counts[0] < 10
        });
        has_few_zeroes && counts.iter().filter(|&&count| count > 0).count() > 140
    };
    debug_assert_eq!(tile.len(), SIDE * row_len);
    [Some(value_len), Some(row_len), None].into_iter().all(is_varied)
}

/// The length and the deflated bytes, if together they are shorter.
///
/// Fitting Huffman codes takes 2.5 times as long as using the fixed ones, and saves a quarter. For the
/// palette of a tile of bytes that is some 50 bytes, so it goes without.
fn deflate(bytes: &[u8], is_small_palette: bool) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(bytes.len());
    out.varint(bytes.len() as u64);
    let (kept, level) = if is_small_palette { (&FIXED_CODES, 1) } else { (&FITTED_CODES, 2) };
    let new = || Compress::new(Compression::new(level), false);
    let status = with_coder(kept, new, |deflater| {
        deflater.reset();
        deflater.compress_vec(bytes, &mut out, FlushCompress::Finish)
    });
    (status.ok()? == Status::StreamEnd && out.len() < bytes.len()).then_some(out)
}

fn inflate(bytes: &[u8], limit: usize) -> Option<Vec<u8>> {
    let mut input = Reader(bytes);
    let len: usize =
        input.varint().filter(|&len| len <= limit.min(bytes.len().saturating_mul(MAX_RATIO)))?;
    let mut out = Vec::new();
    out.try_reserve_exact(len + 1).ok()?;
    let new = || Decompress::new(false);
    with_coder(&INFLATER, new, |inflater| {
        inflater.reset(false);
        let status = inflater.decompress_vec(input.0, &mut out, FlushDecompress::Finish).ok()?;
        let is_whole = status == Status::StreamEnd && inflater.total_in() == input.0.len() as u64;
        (is_whole && out.len() == len).then_some(out)
    })
}
