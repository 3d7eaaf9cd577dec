//! The file calls that differ between operating systems.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

pub(crate) use imp::*;

#[cfg(unix)]
mod imp {
    use std::os::unix::fs::{FileExt, PermissionsExt};

    use super::*;

    pub(crate) fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        file.read_exact_at(bytes, offset)
    }

    pub(crate) fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        file.write_all_at(bytes, offset)
    }

    pub(crate) fn sync_directory(path: &Path) -> io::Result<()> {
        match File::open(path).and_then(|directory| directory.sync_all()) {
            // A directory that may not be listed cannot be synced, nor can any on some file systems.
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::PermissionDenied | io::ErrorKind::InvalidInput
                ) =>
            {
                Ok(())
            }
            result => result,
        }
    }

    /// What a new file has before the umask. A temporary one would be private to its owner.
    pub(crate) fn usual_permissions() -> Option<std::fs::Permissions> {
        Some(PermissionsExt::from_mode(0o666))
    }
}

/// Without positioned I/O, seeking and then reading must not be interleaved by other threads.
#[cfg(not(unix))]
mod imp {
    use std::io::{Read, Seek, SeekFrom, Write};
    use std::sync::{Mutex, PoisonError};

    use super::*;

    fn at(
        mut file: &File,
        offset: u64,
        act: impl FnOnce(&File) -> io::Result<()>,
    ) -> io::Result<()> {
        static CURSOR: Mutex<()> = Mutex::new(());
        let _held = CURSOR.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        act(file)
    }

    pub(crate) fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        at(file, offset, |mut file| file.read_exact(bytes))
    }

    pub(crate) fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        at(file, offset, |mut file| file.write_all(bytes))
    }

    /// Windows documents no way to sync a directory. NTFS journals a rename.
    pub(crate) fn sync_directory(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub(crate) fn usual_permissions() -> Option<std::fs::Permissions> {
        None
    }
}

/// The first stretch at or after `from` that is not a hole. Where the system cannot tell, that is
/// all the rest.
pub(crate) fn next_data(file: &File, from: u64) -> Option<Range<u64>> {
    #[cfg(any(
        target_os = "linux",
        target_os = "android",
        target_os = "freebsd",
        target_vendor = "apple"
    ))]
    {
        use rustix::fs::{SeekFrom, seek};
        match seek(file, SeekFrom::Data(from)) {
            Ok(start) => {
                return Some(
                    start..seek(file, SeekFrom::Hole(start)).unwrap_or(u64::MAX).max(start + 1),
                );
            }
            Err(rustix::io::Errno::NXIO) => return None,
            Err(_) => {}
        }
    }
    let _ = file;
    Some(from..u64::MAX)
}

/// The size of the system's pages of memory.
#[cfg(feature = "mmap")]
pub(crate) fn page_size() -> usize {
    #[cfg(unix)]
    return rustix::param::page_size();
    #[cfg(not(unix))]
    return 4096;
}

/// NTFS leaves holes only in files that ask for them. Elsewhere there is nothing to do.
#[cfg_attr(windows, allow(unsafe_code))]
pub(crate) fn request_holes(file: &File) {
    #[cfg(windows)]
    {
        use std::os::windows::io::AsRawHandle;
        use std::ptr::{null, null_mut};

        use windows_sys::Win32::System::{IO::DeviceIoControl, Ioctl::FSCTL_SET_SPARSE};

        let mut returned = 0;
        // SAFETY: the handle is open and synchronous, this control code needs no buffers, and
        // `returned` outlives the call. If it fails, as on FAT, the file is merely not sparse.
        unsafe {
            DeviceIoControl(
                file.as_raw_handle(),
                FSCTL_SET_SPARSE,
                null(),
                0,
                null_mut(),
                0,
                &mut returned,
                null_mut(),
            )
        };
    }
    let _ = file;
}
