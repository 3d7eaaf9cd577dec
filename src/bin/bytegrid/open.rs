//! Telling a world from a grid or a file to import, and opening each.
//!
//! This is the one place where the command accepts the contract of a memory mapping. Like any tool
//! that maps its input, it trusts other programs not to write to a grid file or truncate it
//! meanwhile. `docs/command-line.md` tells users so.
#![allow(unsafe_code)]

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};
use bytegrid::formats::{self, Source, WorldFormat};
use bytegrid::world::{Revision, View};
use bytegrid::{Area, GridFile, MappedGrid, Snapshot};

use crate::args::Region;
use crate::progress;
use crate::streams::{is_dash, note};

/// A file that is open for reading.
#[allow(clippy::large_enum_variant, reason = "a command has at most two")]
pub enum Opened {
    Grid(MappedGrid),
    World(Snapshot),
}

/// Whether an existing file is a world, by its content. If it cannot be read, opening it as a grid
/// says why.
pub fn is_world(path: &Path) -> bool {
    path.is_file() && bytegrid::is_world_file(path).unwrap_or(false)
}

/// Whether a new file is to be a world, by its name.
pub fn names_a_world(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bworld"))
}

/// The value of `--as-of`, which holds for the whole run.
static AS_OF: OnceLock<Revision> = OnceLock::new();

pub fn read_worlds_as_of(revision: Revision) {
    AS_OF.get_or_init(|| revision);
}

/// A world's latest commit, or the one that `--as-of` names.
pub fn snapshot(path: &Path) -> Result<Snapshot> {
    let latest = Snapshot::open(path)?;
    AS_OF.get().map_or(Ok(latest.clone()), |revision| as_of(&latest, revision))
}

pub fn as_of(world: &Snapshot, revision: &Revision) -> Result<Snapshot> {
    expect_known_tag(world, revision)?;
    Ok(world.as_of(revision.clone())?)
}

/// Any REV that is no number and no time is taken for a tag, so the message says what a time looks like.
pub fn expect_known_tag(world: &View, revision: &Revision) -> Result<()> {
    let Revision::Tag(name) = revision else { return Ok(()) };
    ensure!(
        world.tags().any(|(tag, _)| tag == name),
        "of the world's tags there is none named {name:?}, and it is no commit's number, nor a time \
         such as 2026-03-01T14:30:00Z"
    );
    Ok(())
}

/// Tells the user of the layers that a past commit lacks.
pub fn note_layers_left_out(world: &View) {
    world.layers_left_out().for_each(note_layer_left_out);
}

pub fn note_layer_left_out(name: &str) {
    note(format_args!("skipped the layer {name:?}, which is left out of history"));
}

pub fn reader(path: &Path) -> Result<Opened> {
    if is_world(path) {
        return Ok(Opened::World(snapshot(path)?));
    }
    // SAFETY: see above.
    Ok(Opened::Grid(unsafe { MappedGrid::open(path) }?))
}

/// Like [`reader`], but a map, a table or any other file that can be imported becomes a world in memory.
pub fn any(path: &Path) -> Result<Opened> {
    if !is_importable(path) {
        return reader(path);
    }
    Ok(Opened::World(progress::spin("importing", || formats::open(path))?))
}

/// Like [`any`], but refuses a grid, since `what` needs a world.
pub fn any_world(path: &Path, what: &str) -> Result<Snapshot> {
    match any(path)? {
        Opened::World(world) => Ok(world),
        Opened::Grid(_) => Err(needs_a_world(path, what)),
    }
}

/// Whether a file is in a format that `import` reads, other than that of a grid file.
pub fn is_importable(path: &Path) -> bool {
    let format = || WorldFormat::detect(&Source::file(path)?);
    path.is_file() && !is_world(path) && format().is_ok_and(|format| format != WorldFormat::Grid)
}

pub fn grid_writer(path: &Path) -> Result<GridFile> {
    // SAFETY: see above.
    Ok(unsafe { GridFile::open(path) }?)
}

/// Refuses anything but a world, which `what` needs.
pub fn expect_world(path: &Path, what: &str) -> Result<()> {
    let is_world = is_world(path) || matches!(reader(path)?, Opened::World(_));
    if is_world { Ok(()) } else { Err(needs_a_world(path, what)) }
}

fn needs_a_world(path: &Path, what: &str) -> anyhow::Error {
    anyhow!(
        "{what} needs a world, and {path:?} is a grid: `bytegrid import` makes a .bworld file of it"
    )
}

/// Refuses to write over the file that is being read. A world's readers hold no lock that would.
pub fn expect_distinct(file: &Path, dest: &Path) -> Result<()> {
    ensure!(
        is_dash(dest) || !dest.is_file() || !same_file::is_same_file(file, dest).unwrap_or(false),
        "{dest:?} is in use: it is the file that is being read"
    );
    Ok(())
}

/// The region that was asked for, or else the bounds, or else the extent. It is `None` in an empty
/// world with no bounds.
pub fn region(world: &View, asked: Option<&Region>) -> Result<Option<Area>> {
    match asked.map(Region::in_world).or(world.bounds()) {
        Some(area) => expect_inside(world, area).map(|()| Some(area)),
        None => Ok(world.extent()?),
    }
}

/// Refuses an area that is too large to copy out as a grid. Copying visits every cell, even where
/// the world is blank.
pub fn expect_window(area: Area) -> Result<()> {
    ensure!(
        area.cell_count() <= 1 << 30,
        "the area {area} has more than 2^30 cells: choose a part with --region X,Y,WxH"
    );
    Ok(())
}

/// The library reads the ground outside a world's bounds as blank. The command refuses it, as it
/// does for a grid.
pub fn expect_inside(world: &View, area: Area) -> Result<()> {
    let bounds = world.bounds().unwrap_or(Area::ALL);
    let place = match area.cell_count() {
        1 => format!("cell {} is", area.top_left()),
        _ => format!("the area {area} reaches"),
    };
    ensure!(bounds.covers(area), "{place} outside the world, which is {bounds}");
    Ok(())
}
