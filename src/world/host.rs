//! What worlds need from the program's host, which may be an operating system or a browser.

/// Whether the host can run threads and fork processes.
pub(crate) const IS_NATIVE: bool = cfg!(not(target_family = "wasm"));

/// A number that tells a forked child from its parent.
pub(crate) fn process_id() -> u32 {
    if IS_NATIVE { std::process::id() } else { 0 }
}

pub(crate) use self::provider::Instant;

/// What the clock reads. One that is set before 1970 reads as zero.
pub(crate) fn since_1970() -> std::time::Duration {
    provider::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// A random number that no other call, in any process, is likely to give.
pub(crate) fn unique() -> u64 {
    provider::random().expect("the host has a source of random numbers")
}

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod provider {
    pub(crate) use std::time::{Instant, SystemTime};

    pub(super) use getrandom::u64 as random;
}

#[cfg(all(target_family = "wasm", target_os = "unknown", feature = "web"))]
mod provider {
    pub(super) use getrandom_web::u64 as random;
    pub(crate) use web_time::{Instant, SystemTime};
}

/// A program that uses only grids never calls this, and so needs nothing from its host.
#[cfg(all(target_family = "wasm", target_os = "unknown", not(feature = "web")))]
mod provider {
    pub(crate) use std::time::{Instant, SystemTime};

    pub(super) fn random() -> Result<u64, &'static str> {
        Err("on this target, worlds need bytegrid's feature `web`")
    }
}
