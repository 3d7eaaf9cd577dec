//! A word of memory that a process shares with the children that it forks.

use std::io;
use std::sync::atomic::AtomicU64;
#[cfg(unix)]
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

#[cfg(unix)]
#[derive(Debug)]
pub(crate) struct SharedWord(AtomicPtr<AtomicU64>);

#[cfg(unix)]
#[allow(unsafe_code)]
impl SharedWord {
    pub(crate) fn new() -> io::Result<Self> {
        use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous};

        let (len, access) = (size_of::<AtomicU64>(), ProtFlags::READ | ProtFlags::WRITE);
        // SAFETY: the system chooses the address, so nothing else is replaced.
        let page = unsafe { mmap_anonymous(std::ptr::null_mut(), len, access, MapFlags::SHARED) }?;
        Ok(Self(AtomicPtr::new(page.cast())))
    }

    pub(crate) fn get(&self) -> &AtomicU64 {
        // SAFETY: the page is aligned, starts as zeroes, is only used atomically, and outlives `self`.
        unsafe { &*self.0.load(Relaxed) }
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
impl Drop for SharedWord {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and no reference to it is left.
        let _ = unsafe { rustix::mm::munmap(self.0.get_mut().cast(), size_of::<AtomicU64>()) };
    }
}

/// Where no process forks, any word will do.
#[cfg(not(unix))]
#[derive(Debug)]
pub(crate) struct SharedWord(AtomicU64);

#[cfg(not(unix))]
impl SharedWord {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self(AtomicU64::new(0)))
    }

    pub(crate) fn get(&self) -> &AtomicU64 {
        &self.0
    }
}
