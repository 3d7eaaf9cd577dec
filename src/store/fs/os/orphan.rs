//! Giving back the space of a file that has lost its name, a little at a time.
//!
//! Closing such a file frees all its blocks at once. On ext4 with `discard`, every sync on the disk waits
//! for that: about 0.4 ms for each MiB, where it was measured. Short steps let the syncs in between.

use std::fs::File;
use std::time::{Duration, Instant};

const STEP: u64 = 512 << 10;
/// How often to look whether the file's other users have gone. The first wait also lets an `open` end
/// that found the file just before it lost its name.
const PATIENCE: Duration = Duration::from_millis(200);

/// A handle of its own on a file that is being replaced. Dropping it leaves the rest to the system.
#[derive(Debug)]
pub(crate) struct Orphan {
    file: File,
    state: State,
}

#[derive(Clone, Copy, Debug)]
enum State {
    Waiting { until: Instant },
    Shrinking { len: u64 },
}

impl Orphan {
    /// Returns `None` if the file still has a name, or the system cannot tell who else has it open.
    pub(crate) fn adopt(file: &File) -> Option<Self> {
        let state = State::Waiting { until: Instant::now() + PATIENCE };
        Some(Self { file: system::reopen(file)?, state })
    }

    /// Whether the next [`step`](Self::step) should come soon.
    pub(crate) fn is_shrinking(&self) -> bool {
        matches!(self.state, State::Shrinking { .. })
    }

    /// Frees a little of the file, once no one else has it open. Returns whether there is more to do.
    pub(crate) fn step(&mut self) -> bool {
        self.state = match self.state {
            State::Waiting { until } if Instant::now() < until => return true,
            State::Waiting { .. } => match system::is_only_handle(&self.file) {
                Some(true) => State::Shrinking { len: self.file.metadata().map_or(0, |m| m.len()) },
                Some(false) => State::Waiting { until: Instant::now() + PATIENCE },
                None => return false,
            },
            State::Shrinking { len } if len <= STEP || self.file.set_len(len - STEP).is_err() => {
                return false;
            }
            State::Shrinking { len } => State::Shrinking { len: len - STEP },
        };
        true
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs::File;
    use std::io::{Error, ErrorKind};
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;

    pub(super) const EXT4: rustix::fs::FsWord = 0xEF53;
    /// The `libc` crate lacks this one.
    const F_SETSIG: libc::c_int = 10;

    /// A handle that no duplicate and no earlier fork shares. Only ext4 is trusted, since a file system
    /// that is shared or stacked may have readers which this kernel does not see.
    pub(super) fn reopen(file: &File) -> Option<File> {
        let is_orphan =
            rustix::fs::fstatfs(file).ok()?.f_type == EXT4 && file.metadata().ok()?.nlink() == 0;
        let path = is_orphan.then(|| format!("/proc/self/fd/{}", file.as_raw_fd()))?;
        let reopened = File::options().write(true).open(path).ok()?;
        // A thread may have a table of descriptors that is not its process's.
        let identity = |file: &File| file.metadata().map(|of| (of.dev(), of.ino())).ok();
        (identity(&reopened)? == identity(file)?).then_some(reopened)
    }

    /// The kernel grants a write lease only on a file that has no other handle, in any process.
    #[allow(unsafe_code)]
    pub(super) fn is_only_handle(file: &File) -> Option<bool> {
        let control = |command, argument: libc::c_int| {
            // SAFETY: the descriptor is open, and these commands take an integer and touch no memory.
            let result = unsafe { libc::fcntl(file.as_raw_fd(), command, argument) };
            if result == -1 { Err(Error::last_os_error()) } else { Ok(()) }
        };
        // A lease that is broken sends a signal. The usual one ends the process, and this one is ignored.
        control(F_SETSIG, libc::SIGURG).ok()?;
        match control(libc::F_SETLEASE, libc::F_WRLCK) {
            Ok(()) => control(libc::F_SETLEASE, libc::F_UNLCK).ok().map(|()| true),
            Err(error) => (error.kind() == ErrorKind::WouldBlock).then_some(false),
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::fs::File;

    pub(super) fn reopen(_: &File) -> Option<File> {
        None
    }

    pub(super) fn is_only_handle(_: &File) -> Option<bool> {
        None
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_file_shrinks_only_once_it_has_no_name_and_no_other_handle() -> std::io::Result<()> {
        let named = tempfile::NamedTempFile::new()?;
        named.as_file().set_len(3 * STEP)?;
        let reader = File::open(&named)?;
        assert!(Orphan::adopt(named.as_file()).is_none());

        let writer = named.into_file();
        let Some(mut orphan) = Orphan::adopt(&writer) else {
            assert_ne!(rustix::fs::fstatfs(&writer)?.f_type, system::EXT4);
            return Ok(());
        };
        let mut starts_shrinking = || {
            orphan.state = State::Waiting { until: Instant::now() };
            orphan.step() && orphan.is_shrinking()
        };
        assert!(!starts_shrinking());
        drop(reader);
        assert!(!starts_shrinking());
        drop(writer);
        assert!(starts_shrinking() && orphan.step());
        assert_eq!(orphan.file.metadata()?.len(), 2 * STEP);
        assert_eq!([orphan.step(), orphan.step()], [true, false]);
        Ok(())
    }
}
