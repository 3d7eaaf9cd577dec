//! Seeded randomness that is the same on every platform and in every release.
//!
//! `rand_pcg` promises stable output. Seeding and range reduction are here because `rand` makes
//! no such promise for them. Any change to this file changes people's boards and mazes.

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::Rng;

/// The finaliser of SplitMix64: a bijection in which each input bit stirs all the output bits.
pub(crate) const fn mix(mut value: u64) -> u64 {
    value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}

#[derive(Clone, Debug)]
pub(crate) struct Random(Pcg64Mcg);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        let half =
            |n: u64| u128::from(mix(seed.wrapping_add(n.wrapping_mul(0x9E37_79B9_7F4A_7C15))));
        Self(Pcg64Mcg::new(half(1) << 64 | half(2)))
    }

    #[inline]
    pub(crate) fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number in `0..bound` with no bias, by Lemire's multiply and reject.
    #[inline]
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        loop {
            let wide = u128::from(self.word()) * u128::from(bound);
            let low = wide as u64;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (wide >> 64) as u64;
            }
        }
    }
}
