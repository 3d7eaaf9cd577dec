//! Computations on plain slices and words. Each vector loop is written once and compiled for every
//! instruction set.

pub(crate) mod bits;
pub(crate) mod neighbours;
pub(crate) mod paint;
pub(crate) mod random;
pub(crate) mod scan;
pub(crate) mod turn;

use fearless_simd::Level;

/// Bytes in a vector, and bits in the word that it compares to.
pub(crate) const LANES: usize = 64;

/// The best instruction set that this processor has. Without `std` to ask it, the one that the
/// build targets.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(feature = "testing")]
    if let Some(level) = FORCED_LEVEL.get() {
        return level;
    }
    Level::try_detect().unwrap_or(Level::baseline())
}

#[cfg(feature = "testing")]
std::thread_local! {
    pub(crate) static FORCED_LEVEL: core::cell::Cell<Option<Level>> = const { core::cell::Cell::new(None) };
}

/// Runs an `#[inline(always)]` function, whose first argument is the SIMD token, at `level()`.
macro_rules! vectorised {
    ($kernel:ident($($argument:expr),* $(,)?)) => {
        fearless_simd::dispatch!($crate::kernel::level(), simd => $kernel(simd, $($argument),*))
    };
}
pub(crate) use vectorised;
