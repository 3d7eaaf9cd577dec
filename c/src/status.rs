//! Status codes and their messages, and the guard that stops a panic from reaching C.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytegrid::{Error, ErrorKind};

pub use self::bytegrid_status::*;

/// How a call ended: BYTEGRID_OK, BYTEGRID_NONE or a negative BYTEGRID_ERROR_ code. Later releases may
/// add errors.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum bytegrid_status {
    /// The call succeeded.
    BYTEGRID_OK = 0,
    /// Nothing failed, but there is nothing to give. Only a function whose comment says so returns this.
    BYTEGRID_NONE = 1,
    /// A pointer is NULL that must not be.
    BYTEGRID_ERROR_NULL = -1,
    /// A buffer is too short. Nothing was written to it.
    BYTEGRID_ERROR_SHORT_BUFFER = -2,
    /// The layer holds another type.
    BYTEGRID_ERROR_WRONG_TYPE = -3,
    /// A text is not UTF-8.
    BYTEGRID_ERROR_NOT_UTF8 = -4,
    /// The call cannot be made now: the transaction is finished, another is open, or the world is closed.
    BYTEGRID_ERROR_STATE = -5,
    /// An argument makes no sense, such as a cell that is out of bounds.
    BYTEGRID_ERROR_INVALID = -6,
    /// The world has no layer of that name.
    BYTEGRID_ERROR_NO_SUCH_LAYER = -7,
    /// A block is in the way, or changes do not fit what is there.
    BYTEGRID_ERROR_CONFLICT = -8,
    /// An earlier update was lost. Send the replica's version again.
    BYTEGRID_ERROR_UPDATE_GAP = -9,
    /// The replica is no copy of this primary. Start it again from a new world.
    BYTEGRID_ERROR_DIVERGED = -10,
    /// A file or a text is not in the right format.
    BYTEGRID_ERROR_FORMAT = -11,
    /// Stored bytes are not as they were written.
    BYTEGRID_ERROR_DAMAGED = -12,
    /// The call would pass a limit or a budget.
    BYTEGRID_ERROR_LIMIT = -13,
    /// Memory could not be allocated.
    BYTEGRID_ERROR_OUT_OF_MEMORY = -14,
    /// There is already a file where a new one was to go.
    BYTEGRID_ERROR_ALREADY_EXISTS = -15,
    /// The file has another writer.
    BYTEGRID_ERROR_IN_USE = -16,
    /// The operating system refused something.
    BYTEGRID_ERROR_IO = -17,
    /// The library has a bug, and panicked. A transaction that the call was using is rolled back.
    BYTEGRID_ERROR_INTERNAL = -18,
    /// A write failed in a way that leaves the file's state unknown. Close the world, and open it again.
    BYTEGRID_ERROR_POISONED = -19,
    /// The world was closed with every commit stored, but its file could not be made smaller.
    BYTEGRID_ERROR_NOT_COMPACTED = -20,
}

/// Returns the version of the library that is loaded, such as "2.0.0". The text lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn bytegrid_library_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Returns the message of the calling thread's last error, or "" if it has had none.
///
/// The text is the library's. It lasts until the next call that fails on this thread, or the thread's end.
#[unsafe(no_mangle)]
pub extern "C" fn bytegrid_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a call does not return `BYTEGRID_OK`.
pub(crate) struct Failure {
    status: bytegrid_status,
    message: String,
}

impl Failure {
    /// There is nothing to give, which is no error and leaves no message.
    pub(crate) fn none() -> Self {
        Self { status: BYTEGRID_NONE, message: String::new() }
    }

    #[cold]
    pub(crate) fn new(status: bytegrid_status, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(BYTEGRID_ERROR_INVALID, message)
    }

    fn from_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("it left no message");
        Self::new(BYTEGRID_ERROR_INTERNAL, format!("bytegrid panicked, which is a bug: {text}"))
    }

    #[cold]
    fn report(self) -> bytegrid_status {
        if self.status != BYTEGRID_NONE {
            let message = CString::new(self.message.replace('\0', "\\0")).unwrap_or_default();
            // A thread that is ending has nowhere to keep a message.
            let _ = LAST_ERROR.try_with(|last| last.replace(message));
        }
        self.status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::NoSuchLayer => BYTEGRID_ERROR_NO_SUCH_LAYER,
            ErrorKind::State => BYTEGRID_ERROR_STATE,
            ErrorKind::Conflict => BYTEGRID_ERROR_CONFLICT,
            ErrorKind::UpdateGap => BYTEGRID_ERROR_UPDATE_GAP,
            ErrorKind::Diverged => BYTEGRID_ERROR_DIVERGED,
            ErrorKind::Format => BYTEGRID_ERROR_FORMAT,
            ErrorKind::Damaged => BYTEGRID_ERROR_DAMAGED,
            ErrorKind::Limit => BYTEGRID_ERROR_LIMIT,
            ErrorKind::OutOfMemory => BYTEGRID_ERROR_OUT_OF_MEMORY,
            ErrorKind::AlreadyExists => BYTEGRID_ERROR_ALREADY_EXISTS,
            ErrorKind::InUse => BYTEGRID_ERROR_IN_USE,
            ErrorKind::Io => BYTEGRID_ERROR_IO,
            ErrorKind::Poisoned => BYTEGRID_ERROR_POISONED,
            ErrorKind::NotCompacted => BYTEGRID_ERROR_NOT_COMPACTED,
            _ => BYTEGRID_ERROR_INVALID,
        };
        Self::new(status, error.to_string())
    }
}

/// Runs the body of an exported function, and turns its failure or its panic into a status.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> bytegrid_status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => BYTEGRID_OK,
        Ok(Err(failure)) => failure.report(),
        Err(panic) => Failure::from_panic(&*panic).report(),
    }
}
