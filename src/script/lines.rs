//! Reading a script as it arrives, one transaction at a time.

use std::io::{self, BufRead};

use super::words;
use crate::encoding::text::PipedLines;
use crate::error::{Error, Result};

/// How a transaction of a script is to end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Commit {
    Durable,
    Deferred,
}

/// The commands of a script.
pub(super) struct Script<R> {
    lines: PipedLines<R>,
    /// A command that has been read, and not yet carried out.
    pending: Option<String>,
}

impl<R: BufRead> Script<R> {
    pub(super) fn new(input: R, max_line: usize) -> Self {
        Self { lines: PipedLines::new(input, max_line), pending: None }
    }

    /// Calls `transact` whenever a command arrives outside a transaction. It must begin one, pass
    /// it the [edits](Self::edits), and commit, or else take a [tag](Self::tag). It returns the kind of
    /// commit that it made, if it made one.
    pub(super) fn run(
        mut self,
        mut transact: impl FnMut(&mut Self) -> Result<Option<Commit>>,
        mut committed: impl FnMut(u64) -> io::Result<()>,
    ) -> Result<()> {
        let mut commits = 0;
        while let Some(first) = self.next_command()? {
            self.pending = Some(first);
            let made = transact(&mut self)?;
            commits += u64::from(made.is_some());
            if made == Some(Commit::Durable) {
                committed(commits)?;
            }
        }
        Ok(())
    }

    /// If the next command is `tag`, gives its name to `tag` and returns true.
    #[cfg(feature = "world")]
    pub(super) fn tag(&mut self, tag: impl FnOnce(&str) -> Result<u64>) -> Result<bool> {
        match self.pending.as_deref().map(words::split) {
            Some(Ok(words)) if words[0] == "tag" => {
                self.pending = None;
                tag(&words[1]).map(|_| true).map_err(|cause| self.error(cause))
            }
            _ => Ok(false),
        }
    }

    /// Gives `edit` the words of each command, up to the next `commit` or the end of input.
    pub(super) fn edits(&mut self, mut edit: impl FnMut(&[&str]) -> Result<()>) -> Result<Commit> {
        while let Some(line) = self.next_command()? {
            let words = words::split(&line).map_err(|cause| self.error(cause))?;
            match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["commit"] => break,
                ["commit", _] => return Ok(Commit::Deferred),
                words => edit(words).map_err(|cause| self.error(cause))?,
            }
        }
        Ok(Commit::Durable)
    }

    /// The next line that is neither blank nor a comment, trimmed.
    fn next_command(&mut self) -> Result<Option<String>> {
        if let Some(line) = self.pending.take() {
            return Ok(Some(line));
        }
        loop {
            let text = match self.lines.next_line() {
                Ok(Some(text)) if text.contains('\0') => {
                    let cause = "it is binary, or UTF-16 with no byte-order mark: save it as UTF-8";
                    return Err(self.error(Error::invalid("script", cause)));
                }
                Ok(Some(text)) => text,
                Err(cause @ Error::TooLong { .. }) => return Err(self.error(cause)),
                ended_or_failed => return ended_or_failed,
            };
            // Scripts that were joined end to end have a byte-order mark at each joint.
            let line = text.trim_start_matches('\u{FEFF}').trim();
            if !line.is_empty() && !line.starts_with('#') {
                return Ok(Some(line.into()));
            }
        }
    }

    pub(super) fn error(&self, cause: Error) -> Error {
        Error::Script { line: self.lines.number, cause: Box::new(cause) }
    }
}
