//! `backup`, `mirror` and `salvage`: copies of a file.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bytegrid::world::Reader;
use bytegrid::{Damage, Error, FileOptions, Salvage, Snapshot, World, WorldOptions};
use serde_json::json;

use super::change::close_world;
use crate::args::{Backup, Copying, Mirror, refuse};
use crate::open::{self, Opened};
use crate::progress;
use crate::report::print_json;
use crate::streams::{self, Content, note, print};

pub fn backup(Backup { copying, no_history }: &Backup, json: bool) -> Result<()> {
    let Copying { file, dest, force } = copying;
    open::expect_distinct(file, dest)?;
    let mut opened = open::reader(file)?;
    if let Opened::World(world) = &mut opened {
        open::note_layers_left_out(world);
        if *no_history {
            *world = world.without_past();
        }
    }
    let commit = if streams::is_stream(dest) {
        // A file's header is written last, so a stream is given a finished one.
        let folder = tempfile::tempdir()?;
        let whole = folder.path().join("backup");
        let commit = save(&opened, &whole, false)?;
        let mut whole = File::open(whole)?;
        drop(folder);
        streams::write(dest, false, Content::Binary, |out| {
            Ok(io::copy(&mut whole, out).map(drop)?)
        })?;
        commit
    } else {
        save(&opened, dest, force.force)?
    };
    note(format_args!("backed up commit {commit}"));
    if json && !streams::is_dash(dest) { print_json(&json!({ "commit": commit })) } else { Ok(()) }
}

/// Returns the commit that was saved.
fn save(opened: &Opened, dest: &Path, replace: bool) -> Result<u64> {
    match opened {
        Opened::Grid(grid) => {
            progress::spin("copying", || FileOptions::new().replace(replace).backup(dest, grid))?;
            Ok(grid.commit_number())
        }
        Opened::World(world) => save_world(world, dest, replace).map(|()| world.commit_number()),
    }
}

fn save_world(world: &Snapshot, dest: &Path, replace: bool) -> Result<()> {
    let options = WorldOptions::new().replace(replace);
    Ok(progress::track("copying", |bar| options.progress(bar).save(dest, world))?)
}

pub fn salvage(Copying { file, dest, force }: &Copying, json: bool) -> Result<()> {
    if streams::is_stream(dest) {
        refuse("a salvaged world must go to a file");
    }
    let options = WorldOptions::new().replace(force.force);
    let Salvage { commit, lost, .. } =
        progress::track("salvaging", |bar| options.progress(bar).salvage(file, dest))?;
    if json {
        return print_json(
            &json!({ "commit": commit, "lost": Vec::from_iter(lost.iter().map(loss)) }),
        );
    }
    lost.iter().try_for_each(|damage| print(format_args!("lost: {damage}\n")))?;
    let outcome = if lost.is_empty() { ", and nothing was lost" } else { "" };
    print(format_args!("salvaged commit {commit}{outcome}\n"))
}

fn loss(damage: &Damage) -> serde_json::Value {
    match damage {
        Damage::Area { part, area, .. } => {
            json!({ "what": part, "area": [area.x, area.y, area.width, area.height] })
        }
        other => json!({ "what": other.to_string() }),
    }
}

pub fn mirror(args: &Mirror, json: bool) -> Result<()> {
    if streams::is_stream(&args.copy) {
        refuse("a mirror must be a file: `bytegrid backup` can write to a stream");
    }
    open::expect_world(&args.file, "mirror")?;
    open::expect_distinct(&args.file, &args.copy)?;
    let reader = Reader::open(&args.file)?;
    let mut latest = reader.latest()?;
    let mut copy = open_copy(args, &latest)?;
    if !args.follow {
        close_world(copy)?;
        return tell(&latest, json);
    }
    loop {
        tell(&latest, json).with_context(|| {
            format!("stopped after commit {}, which could not be reported", latest.commit_number())
        })?;
        latest = loop {
            if let Some(next) = reader.wait_after(&latest, Duration::from_secs(3600))? {
                break next;
            }
        };
        match copy.catch_up(&latest) {
            Err(Error::Diverged { .. }) if args.force => {
                drop(copy);
                copy = open_copy(args, &latest)?;
            }
            other => drop(other?),
        }
    }
}

/// Opens or makes the copy, and brings it up to date.
fn open_copy(args: &Mirror, latest: &Snapshot) -> Result<World> {
    let open = || {
        progress::track("copying", |bar| {
            WorldOptions::new().progress(bar).mirror(&args.copy, latest)
        })
    };
    match open() {
        Err(Error::Diverged { .. } | Error::Damaged { .. } | Error::NotAWorldFile { .. })
            if args.force =>
        {
            save_world(&latest.without_past(), &args.copy, true)?;
            Ok(open()?)
        }
        Err(Error::NotAWorldFile { .. }) if args.copy.is_file() => {
            bail!("{:?} already exists, and is no world: pass --force to replace it", args.copy)
        }
        other => Ok(other?),
    }
}

fn tell(latest: &Snapshot, json: bool) -> Result<()> {
    let commit = latest.commit_number();
    match json {
        true => print_json(&json!({ "commit": commit })),
        false => print(format_args!("mirrored commit {commit}\n")),
    }
}
