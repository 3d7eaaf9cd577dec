//! `diff`: what differs between two files or two commits, as a summary, a list, a picture or a patch.

mod list;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail};
use bytegrid::render::LayerDrawing;
use bytegrid::world::{Changes, Revision};
use bytegrid::{Area, Patch, Snapshot, World, formats};
use serde_json::{Map, Value, json};

use self::list::Change;
use crate::args::{Diff, Region};
use crate::open::{self, Opened};
use crate::progress;
use crate::report::{self, print_json};
use crate::streams::{self, Content, note};

/// The most changes that are listed as JSON, which is built in memory.
const MOST_IN_JSON: usize = 1 << 20;

pub fn diff(args: &Diff, json: bool) -> Result<()> {
    for dest in args.patch.iter().chain(&args.png) {
        args.new
            .iter()
            .chain([&args.old])
            .try_for_each(|file| open::expect_distinct(file, dest))?;
    }
    match (&args.new, &args.patch, &args.from) {
        (Some(new), Some(patch), _) => write_patch(args, new, patch),
        (Some(new), None, _) => tell(&compare(args, new)?, "files", || open::any(new), args, json),
        (None, _, from) => {
            let (changes, new) = compare_commits(args, from.as_ref().expect("clap requires it"))?;
            tell(&changes, "commits", || Ok(Opened::World(new)), args, json)
        }
    }
}

/// Prints or draws the changes between two `things`. Only a picture needs to open the new one.
fn tell(
    changes: &Changes,
    things: &str,
    open_new: impl FnOnce() -> Result<Opened>,
    args: &Diff,
    json: bool,
) -> Result<()> {
    if let Some(dest) = &args.png {
        draw(changes, open_new, args, dest)?;
    }
    match json {
        _ if args.png.as_deref().is_some_and(streams::is_dash) => Ok(()),
        true => print_as_json(changes, args.list),
        false => print_as_text(changes, things, args.list),
    }
}

/// Returns the changes, and the commit that they lead to.
fn compare_commits(args: &Diff, from: &Revision) -> Result<(Changes, Snapshot)> {
    open::expect_world(&args.old, "--from")?;
    let last = open::snapshot(&args.old)?;
    let old = open::as_of(&last, from)?;
    let new = args.to.as_ref().map_or(Ok(last.clone()), |to| open::as_of(&last, to))?;
    let left_out: BTreeSet<_> = old.layers_left_out().chain(new.layers_left_out()).collect();
    left_out.into_iter().for_each(open::note_layer_left_out);
    let selection = Region::selection(args.region.as_ref());
    Ok((progress::spin("comparing", || Changes::within(&old, &new, &selection))?, new))
}

fn compare(args: &Diff, new: &Path) -> Result<Changes> {
    let selection = Region::selection(args.region.as_ref());
    let is_grid = |path: &Path| !open::is_world(path) && !open::is_importable(path);
    if is_grid(&args.old)
        && is_grid(new)
        && let (Opened::Grid(old), Opened::Grid(new)) =
            (open::reader(&args.old)?, open::reader(new)?)
    {
        // Mapped grids are read only where they have data, so they may be far larger than memory.
        return Ok(progress::spin("comparing", || {
            old.verify().and_then(|()| new.verify())?;
            Changes::within(
                &World::from_grid(&old)?.snapshot(),
                &World::from_grid(&new)?.snapshot(),
                &selection,
            )
        })?);
    }
    Ok(progress::spin("comparing", || formats::diff_files(&args.old, new, &selection))?)
}

fn print_as_json(changes: &Changes, is_listed: bool) -> Result<()> {
    let layers = changes.layers().iter().map(|layer| (layer.name().into(), layer.count().into()));
    let mut facts = json!({
        "equal": changes.is_empty(),
        "cells": changes.cell_count()?,
        "layers": layers.collect::<Map<_, _>>(),
        "areas": changes.areas().into_iter().map(|area| report::area(Some(area))).collect::<Value>(),
        "metadata": changes.metadata().map(|(name, ..)| name).collect::<Value>(),
    });
    if is_listed {
        if list::all(changes).nth(MOST_IN_JSON).is_some() {
            bail!(
                "there are over 2^20 changes: list them as text, or choose a part with --region X,Y,WxH"
            );
        }
        facts["changes"] = list::all(changes).map(Change::into_json).collect();
    }
    print_json(&facts)
}

fn print_as_text(changes: &Changes, things: &str, is_listed: bool) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let on_the_ground = list::on_the_ground(changes);
    match (
        changes.cell_count()?,
        on_the_ground.filter_map(|change| change.area).reduce(Area::union),
    ) {
        _ if changes.is_empty() => writeln!(out, "the {things} are equal")?,
        (1, Some(area)) => writeln!(out, "1 cell differs, in {area}")?,
        (count, Some(area)) => writeln!(out, "{count} cells differ, in {area}")?,
        (_, None) => writeln!(out, "no cells differ")?,
    }
    for layer in changes.layers().iter().filter(|layer| layer.count() > 0) {
        writeln!(out, "layer {:?}: {} changed", layer.name(), layer.count())?;
    }
    for change in list::overall(changes)
        .chain(is_listed.then(|| list::on_the_ground(changes)).into_iter().flatten())
    {
        writeln!(out, "{change}")?;
    }
    Ok(out.flush()?)
}

/// Draws the region, or else all of the new file, with the cells that differ marked.
fn draw(
    changes: &Changes,
    open_new: impl FnOnce() -> Result<Opened>,
    args: &Diff,
    dest: &Path,
) -> Result<()> {
    let mut marks = World::new();
    let mut tx = marks.begin()?;
    let layer = tx.add_layer("differs", false)?;
    for area in list::on_the_ground(changes).filter_map(|change| change.area) {
        tx.fill_value(area, layer, true)?;
    }
    let whole = || -> Result<Area> {
        let new = match open_new()? {
            Opened::Grid(grid) => Some(grid.size().into()),
            Opened::World(world) => open::region(&world, None)?,
        };
        Ok(new
            .into_iter()
            .chain(tx.extent()?)
            .reduce(Area::union)
            .unwrap_or(Area::new((0, 0), (1, 1))))
    };
    let area = args.region.as_ref().map_or_else(whole, |region| Ok(region.in_world()))?;
    let drawing = LayerDrawing::new(&tx, "differs", area)?;
    streams::write(dest, args.force.force, Content::Binary, |out| drawing.write_png(out))
}

fn write_patch(args: &Diff, new: &Path, dest: &Path) -> Result<()> {
    let of_worlds = |changes: Changes| (changes.to_bytes(), changes.is_empty(), "worlds");
    let (bytes, is_empty, kind) = if open::is_importable(&args.old) || open::is_importable(new) {
        of_worlds(compare(args, new)?)
    } else {
        match (open::reader(&args.old)?, open::reader(new)?) {
            (Opened::Grid(old), Opened::Grid(new)) => {
                let patch = progress::spin("comparing", || {
                    old.verify()
                        .and_then(|()| new.verify())
                        .and_then(|()| Patch::between(&old, &new))
                })?;
                (patch.try_to_bytes()?, patch.is_empty(), "grids")
            }
            (Opened::World(old), Opened::World(new)) => {
                of_worlds(progress::spin("comparing", || Changes::between(&old, &new))?)
            }
            _ => bail!(
                "one file is a grid and the other a world: `bytegrid import` makes a world of a grid"
            ),
        }
    };
    streams::write(dest, args.force.force, Content::Binary, |out| Ok(out.write_all(&bytes)?))?;
    note(match is_empty {
        true => format!("the {kind} are equal, so the patch changes nothing"),
        false => format!("the patch has {} bytes", bytes.len()),
    });
    Ok(())
}
