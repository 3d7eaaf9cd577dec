//! The file calls on Linux, Android, macOS and the BSDs.

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;

pub(crate) use rustix::param::page_size;

pub(crate) fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.read_exact_at(bytes, offset)
}

pub(crate) fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// This is the `flock` that `File::try_lock` takes, but `std` refuses that call on Android.
#[cfg(any(target_os = "linux", target_os = "android"))]
pub(crate) fn try_lock(file: &File, exclusive: bool) -> Result<(), TryLockError> {
    use rustix::fs::FlockOperation::{NonBlockingLockExclusive, NonBlockingLockShared};

    let operation = if exclusive { NonBlockingLockExclusive } else { NonBlockingLockShared };
    rustix::fs::flock(file, operation).map_err(|error| match error {
        rustix::io::Errno::WOULDBLOCK => TryLockError::WouldBlock,
        other => TryLockError::Error(other.into()),
    })
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
pub(crate) fn try_lock(file: &File, exclusive: bool) -> Result<(), TryLockError> {
    if exclusive { file.try_lock() } else { file.try_lock_shared() }
}

pub(crate) fn unlock(file: &File) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    return Ok(rustix::fs::flock(file, rustix::fs::FlockOperation::Unlock)?);
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    return file.unlock();
}

/// Whether `path` leads to this very file.
pub(crate) fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    let (ours, named) = (file.metadata()?, fs::metadata(path)?);
    Ok((ours.dev(), ours.ino()) == (named.dev(), named.ino()))
}

/// Whether any directory still has a name for the file.
pub(crate) fn has_links(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.nlink() > 0)
}

/// Stores the name that `file` has in `directory`.
pub(crate) fn sync_directory(file: &File, directory: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, PermissionDenied};

    match File::open(directory).and_then(|directory| directory.sync_all()) {
        // A directory that may not be listed cannot be opened, and some file systems cannot sync
        // one alone. Syncing the whole file system is slower, but stores the name too.
        Err(error) if matches!(error.kind(), PermissionDenied | InvalidInput) => {
            #[cfg(target_os = "linux")]
            rustix::fs::syncfs(file)?;
            #[cfg(any(target_os = "android", target_os = "freebsd", target_vendor = "apple"))]
            rustix::fs::sync();
            file.sync_all()
        }
        result => result,
    }
}

/// Makes a new file readable by its owner alone.
pub(crate) fn make_private(options: &mut OpenOptions) {
    options.mode(0o600);
}

/// Gives `new` the permissions of the file at `old_path`, and its owner and group where we may.
pub(crate) fn copy_access(_old_path: &Path, old: &Metadata, new: &File) -> io::Result<()> {
    // Only root can give a file away, but any member of a group can give one to that group.
    let _ = fchown(new, Some(old.uid()), Some(old.gid()))
        .or_else(|_| fchown(new, None, Some(old.gid())));
    #[cfg(target_os = "linux")]
    {
        const ACL: &str = "system.posix_acl_access";
        let mut acl = vec![0; 64 << 10];
        if let Ok(len) = rustix::fs::getxattr(_old_path, ACL, &mut acl[..]) {
            // An entry for a user who is unknown in this namespace is refused.
            let _ = rustix::fs::fsetxattr(new, ACL, &acl[..len], rustix::fs::XattrFlags::empty());
        }
    }
    // A file system that gives all files one mode may refuse any attempt to set it.
    if new.metadata()?.mode() == old.mode() {
        Ok(())
    } else {
        new.set_permissions(old.permissions())
    }
}

/// Every file can have holes without asking.
pub(crate) fn request_holes(_: &File) {}
