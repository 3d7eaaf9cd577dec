//! The pinned seeds, as a function that a WebAssembly host can call. A failure traps.

#[path = "../../tests/behaviour/seeds/pins.rs"]
mod pins;

/// Returns the number of bits in a pointer.
#[unsafe(no_mangle)]
pub extern "C" fn check_seeds() -> u32 {
    pins::check();
    usize::BITS
}
