//! Tricks on 64-bit words, in which bit x stands for the cell x places to the right.

/// The lowest `count` bits, for `count` up to 64.
#[inline]
pub(crate) const fn low_bits(count: u32) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// The places of the set bits, lowest first.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = u32> + Clone {
    core::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        place
    })
}

/// Spreads `seeds` left and right. Bit x of `joined` lets them pass between x and x + 1.
#[inline(always)]
pub(crate) fn spread_along(seeds: u64, joined: u64) -> u64 {
    // Rightwards, the carry of one addition runs to the end of each stretch.
    let mut reached = seeds | (joined.wrapping_add(seeds & joined) ^ joined);
    // Leftwards there is no carry, so double the stride.
    if reached >> 1 & joined & !reached != 0 {
        let mut joined = joined;
        for stride in [1, 2, 4, 8, 16, 32] {
            reached |= reached >> stride & joined;
            joined &= joined >> stride;
        }
    }
    reached
}

/// Swaps the rows and columns of a 64x64 bit matrix, by swapping ever smaller quarters.
pub(crate) fn transpose(rows: &mut [u64; 64]) {
    let mut mask = u64::from(u32::MAX);
    for half in [32, 16, 8, 4, 2, 1] {
        for block in rows.chunks_exact_mut(2 * half) {
            let (upper, lower) = block.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differ = (*upper >> half ^ *lower) & mask;
                *upper ^= differ << half;
                *lower ^= differ;
            }
        }
        mask ^= mask << (half / 2);
    }
}
