//! The file calls on Windows.
#![allow(unsafe_code)]

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::FileExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::{null, null_mut};

use same_file::Handle;
use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GROUP_SECURITY_INFORMATION, GetFileSecurityW,
    OWNER_SECURITY_INFORMATION, SetFileSecurityW,
};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, GetDiskFreeSpaceExW, GetFileInformationByHandle,
    LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, UnlockFile,
};
use windows_sys::Win32::System::IO::{DeviceIoControl, OVERLAPPED, OVERLAPPED_0_0};
use windows_sys::Win32::System::Ioctl::FSCTL_SET_SPARSE;

/// The high half of the offset of the one byte that is locked, which is 2^62.
///
/// A lock on Windows also stops other handles from reading what it covers, so it covers a byte far
/// past the end of any file. `File::try_lock`, which bytegrid 1.0 used, covers every offset, so
/// the two kinds of lock exclude each other.
const LOCKED_BYTE_HIGH: u32 = 1 << 30;

pub(crate) fn page_size() -> usize {
    4096
}

/// Each call carries its own offset, so threads need no mutex round the file's cursor.
pub(crate) fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        match file.seek_read(&mut bytes[done..], offset + done as u64)? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            len => done += len,
        }
    }
    Ok(())
}

pub(crate) fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        match file.seek_write(&bytes[done..], offset + done as u64)? {
            0 => return Err(ErrorKind::WriteZero.into()),
            len => done += len,
        }
    }
    Ok(())
}

pub(crate) fn try_lock(file: &File, exclusive: bool) -> Result<(), TryLockError> {
    let flags = LOCKFILE_FAIL_IMMEDIATELY | if exclusive { LOCKFILE_EXCLUSIVE_LOCK } else { 0 };
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous = OVERLAPPED_0_0 { Offset: 0, OffsetHigh: LOCKED_BYTE_HIGH };
    // SAFETY: the handle is open and synchronous, so the call is done with `place` when it returns.
    match check(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut place) }) {
        Err(error) if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) => {
            Err(TryLockError::WouldBlock)
        }
        result => result.map_err(TryLockError::Error),
    }
}

pub(crate) fn unlock(file: &File) -> io::Result<()> {
    // SAFETY: the handle is open, and the other arguments are plain numbers.
    check(unsafe { UnlockFile(file.as_raw_handle(), 0, LOCKED_BYTE_HIGH, 1, 0) })
}

/// Whether `path` leads to this very file.
pub(crate) fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    Ok(Handle::from_file(file.try_clone()?)? == Handle::from_path(path)?)
}

/// Whether any directory still has a name for the file.
pub(crate) fn has_links(file: &File) -> io::Result<bool> {
    let mut facts = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and `facts` outlives the call.
    check(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut facts) })?;
    Ok(facts.nNumberOfLinks > 0)
}

/// Stores the file's bytes, its length and the rest of its metadata.
pub(crate) fn sync(file: &File, _with_metadata: bool) -> io::Result<()> {
    file.sync_all()
}

/// Another handle for reading, with a file object of its own. Windows runs the calls on one file
/// object in turn, so reads through a duplicate of the writer's handle would wait for its syncs.
#[cfg(feature = "world")]
pub(crate) fn reading_handle(file: &File) -> Option<File> {
    use std::os::windows::io::FromRawHandle;

    use windows_sys::Win32::Foundation::{GENERIC_READ, INVALID_HANDLE_VALUE};
    use windows_sys::Win32::Storage::FileSystem::{
        FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE, ReOpenFile,
    };

    let sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // SAFETY: the handle is open, and the other arguments are plain numbers.
    match unsafe { ReOpenFile(file.as_raw_handle(), GENERIC_READ, sharing, 0) } {
        // A file that has been deleted cannot be opened again, but can still be read.
        INVALID_HANDLE_VALUE => None,
        // SAFETY: the handle is new, so nothing else owns it.
        handle => Some(unsafe { File::from_raw_handle(handle) }),
    }
}

/// The answer allows for the user's quota.
pub(crate) fn free_space(_: &File, directory: &Path) -> Option<u64> {
    let (directory, mut free) = (wide(directory), 0);
    // SAFETY: `directory` ends in a zero, and `free` outlives the call.
    let told =
        unsafe { GetDiskFreeSpaceExW(directory.as_ptr(), &mut free, null_mut(), null_mut()) };
    check(told).ok().map(|()| free)
}

/// Windows documents no way to sync a directory. Flushing the file stores its metadata.
pub(crate) fn sync_directory(file: &File, _: &Path) -> io::Result<()> {
    file.sync_all()
}

/// A new file has its directory's access list until it is given another.
pub(crate) fn make_private(_: &mut OpenOptions) {}

/// A file's security descriptor, which holds its owner, its group and its access list. It is empty
/// on a file system that has none. Words keep it aligned.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct FileAccess(Vec<u32>);

impl FileAccess {
    const OWNERS: u32 = OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION;

    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        path.metadata()?;
        let (path, parts) = (wide(path), Self::OWNERS | DACL_SECURITY_INFORMATION);
        // An access list takes at most 64 KiB, and the rest of a descriptor is small.
        let (mut words, mut len) = (vec![0_u32; 17 << 10], 0);
        let (start, room) = (words.as_mut_ptr().cast(), 4 * words.len() as u32);
        // SAFETY: `path` ends in a zero, `words` has `room` bytes, and `len` outlives the call.
        let is_read = unsafe { GetFileSecurityW(path.as_ptr(), parts, start, room, &mut len) } != 0;
        Ok(Self(if is_read { words } else { Vec::new() }))
    }

    /// Gives this access to the file at `path`, and returns what could not be kept.
    pub(crate) fn give_to(&self, _: &File, path: &Path) -> io::Result<Vec<String>> {
        if self.0.is_empty() || Self::of(path)? == *self {
            return Ok(Vec::new());
        }
        let (path, descriptor) = (wide(path), self.0.as_ptr().cast_mut().cast());
        // SAFETY: `path` ends in a zero, and the call only reads the descriptor, which the system made.
        let set = |parts| unsafe { SetFileSecurityW(path.as_ptr(), parts, descriptor) } != 0;
        // Only an administrator can give a file away. The list names its users, so they keep their
        // rights whoever owns the file.
        let is_kept =
            set(Self::OWNERS | DACL_SECURITY_INFORMATION) || set(DACL_SECURITY_INFORMATION);
        Ok(if is_kept { Vec::new() } else { vec!["its access list".into()] })
    }
}

fn wide(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().chain([0]).collect()
}

/// NTFS leaves holes only in files that ask for them. If it fails, as on FAT, the file has none.
pub(crate) fn request_holes(file: &File) {
    let (handle, mut returned) = (file.as_raw_handle(), 0);
    // SAFETY: the handle is open and synchronous, this control code needs no buffers, and
    // `returned` outlives the call.
    unsafe {
        DeviceIoControl(
            handle,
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

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(all(test, feature = "world"))]
mod tests {
    use std::io::{Seek, Write};

    /// Handles that share a file object share its position, and also wait for each other's calls.
    #[test]
    fn a_reading_handle_has_a_file_object_of_its_own() -> std::io::Result<()> {
        let mut file = tempfile::NamedTempFile::new()?;
        let mut reading = super::reading_handle(file.as_file()).unwrap();
        file.write_all(b"moves the position")?;
        assert_eq!(reading.stream_position()?, 0);
        Ok(())
    }
}
