//! The library's errors and panics as Python's exceptions.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use bytegrid::{Error, ErrorKind};
use pyo3::exceptions::{PyBlockingIOError, PyFileExistsError, PyMemoryError, PyOSError};
use pyo3::import_exception;
use pyo3::prelude::*;
use pyo3::types::PyType;

import_exception!(bytegrid._errors, ConflictError);
import_exception!(bytegrid._errors, DamagedError);
import_exception!(bytegrid._errors, DivergedError);
import_exception!(bytegrid._errors, FormatError);
import_exception!(bytegrid._errors, InternalError);
import_exception!(bytegrid._errors, InvalidError);
import_exception!(bytegrid._errors, LimitError);
import_exception!(bytegrid._errors, NoSuchLayerError);
import_exception!(bytegrid._errors, StateError);
import_exception!(bytegrid._errors, UpdateGapError);

pub type Result<T> = std::result::Result<T, Failure>;

/// An exception that `?` can make from either the library's error or Python's.
pub struct Failure(pub PyErr);

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use Error::*;
        let message = error.to_string();
        Self(match error {
            Stream(cause) if cause.raw_os_error().is_some() => os_error(&cause, message, None),
            // This also unwraps an exception that `into_library` wrapped.
            Stream(cause) => cause.into(),
            // A Python source's exception comes out unchanged.
            Io { cause, .. } if cause.get_ref().is_some_and(|inner| inner.is::<PyErr>()) => {
                cause.into()
            }
            Io { action, path, cause, .. } => {
                os_error(&cause, format!("cannot {action}: {cause}"), Some(&path))
            }
            Poisoned { cause, .. } => os_error(&cause, message, None),
            AlreadyExists { path, .. } => {
                let message = "the file exists, and `replace` is not set";
                named_os_error::<PyFileExistsError>("EEXIST", message, &path)
            }
            InUse { path, .. } => {
                named_os_error::<PyBlockingIOError>("EWOULDBLOCK", "the file is in use", &path)
            }
            TransactionTooLarge { .. } => LimitError::new_err(
                message + "; or raise World.transaction_budget, or use World.write_dask",
            ),
            other => match other.kind() {
                ErrorKind::NoSuchLayer => NoSuchLayerError::new_err(message),
                ErrorKind::State => StateError::new_err(message),
                ErrorKind::Conflict => ConflictError::new_err(message),
                ErrorKind::UpdateGap => UpdateGapError::new_err(message),
                ErrorKind::Diverged => DivergedError::new_err(message),
                ErrorKind::Format => FormatError::new_err(message),
                ErrorKind::Damaged => DamagedError::new_err(message),
                ErrorKind::Limit => LimitError::new_err(message),
                ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
                ErrorKind::Io => PyOSError::new_err(message),
                _ => InvalidError::new_err(message),
            },
        })
    }
}

impl Failure {
    /// Carries the exception through a callback of the library. It comes out unchanged.
    pub fn into_library(self) -> Error {
        Error::Stream(self.0.into())
    }
}

pub fn invalid(message: impl Into<String>) -> Failure {
    InvalidError::new_err(message.into()).into()
}

pub fn wrong_state(message: &'static str) -> Failure {
    StateError::new_err(message).into()
}

/// Runs `call`, and turns a panic into an `InternalError`, which `except Exception` catches.
pub fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(InternalError::new_err(format!("this is a bug in bytegrid: {text}")).into())
    })
}

/// Runs a call of the library, [`guarded`] and without the GIL.
pub fn detached<T: Send>(
    py: Python<'_>,
    call: impl FnOnce() -> bytegrid::Result<T> + Send,
) -> Result<T> {
    guarded(|| Ok(py.detach(call)?))
}

/// `OSError` picks its subclass by the number, such as `FileNotFoundError`.
fn os_error(cause: &io::Error, message: String, path: Option<&Path>) -> PyErr {
    let path = path.map(|path| path.as_os_str().to_owned());
    match cause.raw_os_error() {
        Some(code) if cfg!(windows) => PyOSError::new_err((0, message, path, code)),
        Some(code) => PyOSError::new_err((code, message, path)),
        None => {
            let message = path.map_or(message.clone(), |path| format!("{message}: {path:?}"));
            io::Error::new(cause.kind(), message).into()
        }
    }
}

fn named_os_error<T: pyo3::PyTypeInfo>(errno: &str, message: &str, path: &Path) -> PyErr {
    Python::attach(|py| {
        let number = py.import("errno").and_then(|module| module.getattr(errno));
        number
            .and_then(|number| PyType::new::<T>(py).call1((number, message, path.as_os_str())))
            .map_or_else(|error| error, PyErr::from_value)
    })
}
