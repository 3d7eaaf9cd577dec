//! A world's file in a store that `fsspec` reads.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use bytegrid::backend::Source;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::records::Object;

/// Reads through a `bytegrid._remote.RemoteFile`. The library holds no lock while it reads, so taking
/// the GIL here cannot deadlock.
pub struct Remote {
    file: Py<PyAny>,
    name: PathBuf,
    len: u64,
}

impl Remote {
    pub fn new(file: Object<'_>) -> PyResult<Self> {
        let (name, len) = (file.getattr("name")?.extract()?, file.getattr("size")?.extract()?);
        Ok(Self { file: file.unbind(), name, len })
    }
}

impl Source for Remote {
    fn len(&self) -> io::Result<u64> {
        Ok(self.len)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        if offset.saturating_add(bytes.len() as u64) > self.len {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let read = Python::attach(|py| -> PyResult<PyBackedBytes> {
            Ok(self.file.call_method1(py, "read", (offset, bytes.len()))?.extract(py)?)
        });
        // What is not an `Exception`, such as Ctrl-C, must not be taken for a failed request.
        let read = read.map_err(|error| {
            match Python::attach(|py| error.is_instance_of::<PyException>(py)) {
                true => io::Error::from(error),
                false => io::Error::new(ErrorKind::Interrupted, error),
            }
        })?;
        io::Read::read_exact(&mut &*read, bytes)
    }

    fn name(&self) -> &Path {
        &self.name
    }
}
