//! The commands that change a file in place.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytegrid::{GridFile, Patch, script};

use crate::args::Target;
use crate::streams::{self, note};
use crate::{open, progress};

fn open(target: &Target) -> Result<GridFile> {
    let mut file = open::writer(&target.file)?;
    let mut limits = file.limits();
    limits.transaction = usize::from(target.memory) << 20;
    file.set_limits(limits);
    Ok(file)
}

fn close(file: GridFile) -> Result<()> {
    file.close().context("every commit is safe in the log, but the file could not be closed")
}

pub fn edit(target: &Target) -> Result<()> {
    let mut file = open(target)?;
    let mut out = io::stdout().lock();
    script::run(&mut file, io::stdin().lock(), |commits| {
        let reported = writeln!(out, "committed {commits}").and_then(|()| out.flush());
        reported.map_err(|cause| {
            io::Error::new(
                cause.kind(),
                format!("stopped after commit {commits}, which could not be reported: {cause}"),
            )
        })
    })?;
    close(file)
}

pub fn apply(target: &Target, patch: &Path) -> Result<()> {
    let bytes = streams::read(patch, |start| {
        ensure!(start.starts_with(b"\x89BGP"), "it is not a patch");
        Ok(())
    })?;
    let patch = Patch::from_bytes(&bytes).with_context(|| format!("cannot read {patch:?}"))?;
    let mut file = open(target)?;
    progress::spin("applying", || {
        let mut tx = file.begin()?;
        tx.apply(&patch)?;
        tx.commit()
    })?;
    close(file)
}

pub fn add_bricks(path: &Path) -> Result<()> {
    let mut file = open::writer(path)?;
    if file.has_bricks() {
        note(format_args!("{path:?} already has a brick layer"));
    }
    progress::spin("rewriting", || file.add_bricks())?;
    close(file)
}
