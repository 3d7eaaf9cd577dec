//! What an import reads.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::format::check_not_binary;
#[cfg(any(feature = "csv", feature = "tiled"))]
use crate::encoding::text::TextStream;
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::memory;
use crate::store::fs::FileBytes;
use crate::world::host::IS_NATIVE;

/// The most bytes that are taken from a stream, or held in memory.
const MAX_HELD: u64 = 2 << 30;
/// A longer stream goes to a temporary file.
const MAX_UNSPOOLED: u64 = 64 << 20;
/// A format is told from this many bytes.
const HEAD: u64 = 64 << 10;

/// A file, a stream or some bytes, for [`import`](crate::formats::import) to read.
pub struct Source<'a> {
    body: Body<'a>,
    len: u64,
    path: Option<PathBuf>,
    progress: Option<Box<dyn Fn(u64, u64) + 'a>>,
    /// How many times it will be read through, and how many bytes have been read in all.
    passes: Cell<u64>,
    done: Cell<u64>,
}

enum Body<'a> {
    Bytes(Cow<'a, [u8]>),
    File(File),
    /// A file with no name, so that nothing is left behind however the process ends.
    Spooled(File),
}

impl<'a> Source<'a> {
    /// A file. Its extension helps to tell its format, and the files that it names are beside it.
    pub fn file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let failed = |cause| Error::Io { action: "read", path: path.into(), cause };
        let file = File::open(path).map_err(failed)?;
        let source = match file.metadata().map_err(failed)? {
            metadata if metadata.is_file() => Self::new(Body::File(file), metadata.len()),
            _ => Self::stream(file).map_err(|error| match error {
                Error::Stream(cause) => failed(cause),
                other => other,
            })?,
        };
        Ok(Self { path: Some(path.into()), ..source })
    }

    /// Bytes in memory.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self::new(Body::Bytes(bytes.into()), bytes.len() as u64)
    }

    /// Up to 2 GiB from a stream. Some formats are read twice, so it is kept: in memory, or
    /// from 64 MiB on in a temporary file.
    pub fn stream(mut input: impl Read) -> Result<Self> {
        let mut head = Vec::new();
        if input.by_ref().take(HEAD).read_to_end(&mut head)? as u64 == HEAD {
            check_not_binary(&head)?;
        }
        let len = head.len() + input.by_ref().take(MAX_UNSPOOLED - HEAD).read_to_end(&mut head)?;
        if (len as u64) < MAX_UNSPOOLED {
            return Ok(Self::new(Body::Bytes(head.into()), len as u64));
        }
        let mut file = tempfile::tempfile()?;
        let len = io::copy(&mut head.chain(input).take(MAX_HELD + 1), &mut file)?;
        check_held(len).map(|()| Self::new(Body::Spooled(file), len))
    }

    /// Tells `progress`, now and then, how much of the reading is done and how much there is in all.
    #[must_use]
    pub fn with_progress(self, progress: impl Fn(u64, u64) + 'a) -> Self {
        Self { progress: Some(Box::new(progress)), ..self }
    }

    fn new(body: Body<'a>, len: u64) -> Self {
        Self { body, len, path: None, progress: None, passes: Cell::new(1), done: Cell::new(0) }
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The folder that its relative paths start from.
    pub(crate) fn folder(&self) -> Option<PathBuf> {
        let path = self.path().filter(|_| matches!(self.body, Body::File(_)))?;
        std::path::absolute(path).ok()?.parent()?.canonicalize().ok()
    }

    /// A reader from the start. Only the newest reader may be used.
    pub(crate) fn reader(&self) -> Result<Reader<'_>> {
        let mut input: Box<dyn Input> = match &self.body {
            Body::Bytes(bytes) => Box::new(Cursor::new(&**bytes)),
            Body::File(file) | Body::Spooled(file) => Box::new(file),
        };
        input.rewind()?;
        Ok(Reader { input, source: self })
    }

    /// The first bytes. Reading them is no progress.
    pub(crate) fn head(&self) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.reader()?.input.take(HEAD).read_to_end(&mut head)?;
        Ok(head)
    }

    /// All the bytes, for a format that is not read piece by piece.
    pub(crate) fn whole(&self) -> Result<Cow<'_, [u8]>> {
        if let Body::Bytes(bytes) = &self.body {
            return Ok(Cow::Borrowed(bytes));
        }
        check_held(self.len)?;
        let mut bytes = Vec::new();
        memory::reserve(&mut bytes, self.len as usize)?;
        self.reader()?.take(self.len).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    /// The grid, if this is a grid file.
    pub(crate) fn load_grid(&self) -> Result<Grid> {
        match (&self.body, &self.path) {
            (Body::Bytes(bytes), _) => Grid::load_from(FileBytes(bytes)),
            _ if !IS_NATIVE => Grid::load_from(FileBytes(&self.whole()?)),
            (Body::File(_), Some(path)) => Grid::load(path),
            _ => {
                let mut file = NamedTempFile::new()?;
                io::copy(&mut self.reader()?, &mut file)?;
                Grid::load(file)
            }
        }
    }
}

/// What the readers of long text need.
#[cfg(any(feature = "csv", feature = "tiled"))]
impl Source<'_> {
    pub(crate) fn expect_passes(&self, passes: u64) {
        self.passes.set(passes);
    }

    pub(crate) fn text(&self) -> Result<TextStream<Reader<'_>>> {
        let head = self.head()?;
        Ok(TextStream::new(self.reader()?, &head))
    }

    /// The line and the column at an offset in the text. They are found by reading it again, so
    /// that reading need not count them.
    pub(crate) fn locate(&self, offset: u64) -> (usize, usize) {
        self.text().and_then(|text| Ok(text.locate(offset)?)).unwrap_or((1, 1))
    }
}

/// A grid file is written in place, so even one for a stream passes through a temporary file.
pub(crate) fn check_grid_files() -> Result<()> {
    let cause = "writing a .bgrid file needs a file system, and WebAssembly has none: \
        use the command to convert a .bworld file";
    if IS_NATIVE { Ok(()) } else { Err(Error::invalid("format", cause)) }
}

fn check_held(len: u64) -> Result<()> {
    if len > MAX_HELD {
        Err(Error::invalid("input", "it is over the limit of 2 GiB"))
    } else {
        Ok(())
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}

trait Input: Read + Seek {}

impl<T: Read + Seek> Input for T {}

/// Reports its progress.
pub(crate) struct Reader<'a> {
    input: Box<dyn Input + 'a>,
    source: &'a Source<'a>,
}

impl Read for Reader<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let (len, source) = (self.input.read(out)?, self.source);
        let total = source.len.saturating_mul(source.passes.get());
        source.done.set(total.min(source.done.get() + len as u64));
        source.progress.iter().for_each(|progress| progress(source.done.get(), total));
        Ok(len)
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.input.seek(to)
    }
}
