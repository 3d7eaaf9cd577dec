//! Standard streams and plain files: what `-` means, limits, and never leaving half a file.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::progress;

const MAX_INPUT: u64 = 2 << 30;
/// Enough of an input to tell that it is not what it should be.
const SNIFF: u64 = 64 << 10;

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A result, on standard output.
pub fn print(text: impl Display) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    write!(out, "{text}")?;
    Ok(out.flush()?)
}

/// A message, on standard error. If that is closed, there is no one left to tell.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Whether standard output is a pipe that nobody reads any longer.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn is_output_closed() -> bool {
    let mut output = libc::pollfd { fd: libc::STDOUT_FILENO, events: 0, revents: 0 };
    // SAFETY: `poll` is given one valid entry. With no events asked for, it reports only faults.
    let ready = unsafe { libc::poll(&mut output, 1, 0) };
    ready == 1 && output.revents & (libc::POLLERR | libc::POLLHUP) != 0
}

/// Elsewhere, the next write finds that out.
#[cfg(not(unix))]
pub fn is_output_closed() -> bool {
    false
}

/// All of a file or standard input, unless its start fails `check_start`.
pub fn read(source: &Path, check_start: impl Fn(&[u8]) -> Result<()>) -> Result<Vec<u8>> {
    let read = || {
        let (input, len): (Box<dyn Read>, _) = if is_dash(source) {
            (Box::new(io::stdin().lock()), None)
        } else {
            let file = File::open(source)?;
            let len =
                Some(file.metadata()?).filter(fs::Metadata::is_file).map(|metadata| metadata.len());
            (Box::new(file), len)
        };
        ensure!(len.unwrap_or(0) <= MAX_INPUT, "it is over the limit of 2 GiB");
        let (mut input, mut bytes) = (progress::bar("reading", len).wrap_read(input), Vec::new());
        if input.by_ref().take(SNIFF).read_to_end(&mut bytes)? as u64 == SNIFF {
            check_start(&bytes)?;
            bytes.try_reserve_exact(len.unwrap_or(0).saturating_sub(SNIFF) as usize)?;
            input.take(MAX_INPUT + 1 - SNIFF).read_to_end(&mut bytes)?;
        }
        ensure!(bytes.len() as u64 <= MAX_INPUT, "it is over the limit of 2 GiB");
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {source:?}"))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Text,
    Binary,
}

/// Whether `dest` is standard output, a device or a pipe, which is written to and not replaced.
pub fn is_stream(dest: &Path) -> bool {
    is_dash(dest) || fs::metadata(dest).is_ok_and(|old| !old.is_file())
}

/// Writes to standard output, or to a file that appears whole or not at all.
pub fn write(
    dest: &Path,
    force: bool,
    content: Content,
    fill: impl FnOnce(&mut dyn Write) -> bytegrid::Result<()>,
) -> Result<()> {
    if is_dash(dest) {
        ensure!(
            content == Content::Text || !io::stdout().is_terminal(),
            "binary output would garble the terminal: redirect it"
        );
        fill(&mut io::stdout().lock())?;
        return Ok(io::stdout().flush()?);
    }
    if is_stream(dest) {
        let opened = File::options().write(true).open(dest);
        return Ok(fill(&mut opened.with_context(|| format!("cannot write {dest:?}"))?)?);
    }
    Ok(bytegrid::write_atomically(dest, force, |out| {
        fill(&mut progress::bar("writing", None).wrap_write(out))
    })?)
}
