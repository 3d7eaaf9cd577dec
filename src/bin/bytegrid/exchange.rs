//! The commands that turn files into other things, and back.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytegrid::formats::{Format, Level, Loss};
use bytegrid::render::Drawing;
use bytegrid::{Grid, Patch};
use clap::CommandFactory;
use clap::error::ErrorKind;

use crate::args::{Cli, Diff, Export, ExportFormat, Force, Import, ImportFormat, Scale};
use crate::streams::{self, Content, note};
use crate::{open, progress};

pub fn import(args: &Import) -> Result<()> {
    let bytes = streams::read(&args.source, |start| {
        let is_utf16 = start.starts_with(&[0xFF, 0xFE]) || start.starts_with(&[0xFE, 0xFF]);
        ensure!(
            is_utf16 || !start.contains(&0),
            "it has NUL bytes, so it is binary, or UTF-16 with no byte-order mark"
        );
        Ok(())
    })?;
    let (grid, what) = progress::spin("importing", || read(args, &bytes))
        .with_context(|| format!("cannot import {:?}", args.source))?;
    drop(bytes);
    progress::spin("saving", || args.force.options().save(&args.file, &grid))?;
    note(format_args!("imported {what}: {} cells", grid.size()));
    Ok(())
}

/// The grid, and what it was.
fn read(args: &Import, bytes: &[u8]) -> Result<(Grid, String)> {
    let format = match args.format {
        Some(ImportFormat::Movingai) => Format::MovingAi,
        Some(ImportFormat::Maze) => Format::Maze,
        Some(ImportFormat::Mines) => Format::Mines,
        Some(ImportFormat::Lbreakout) => Format::LBreakout,
        None => Format::detect(bytes)?,
    };
    let in_format = || format!("as {format}");
    if format != Format::LBreakout {
        ensure!(
            args.level == 1,
            "there is no level {}: the {format} format holds only one grid",
            args.level
        );
        return Ok((format.read(bytes).with_context(in_format)?, format.to_string()));
    }
    let levels = Level::read_set(bytes).with_context(in_format)?;
    let level = levels.get(args.level as usize - 1).with_context(|| {
        format!("there is no level {}: the set has {}", args.level, levels.len())
    })?;
    Ok((
        level.to_grid()?,
        format!(
            "{format} level {} of {}, {:?} by {:?}",
            args.level,
            levels.len(),
            level.title,
            level.author
        ),
    ))
}

pub fn export(args: &Export) -> Result<()> {
    let format = args.format.or_else(|| format_of(&args.dest)).unwrap_or_else(|| {
        let message = format!("cannot tell the format of {:?}: pass --format, or end its name in .map, .maze, .mines or .png", args.dest);
        Cli::command().error(ErrorKind::MissingRequiredArgument, message).exit()
    });
    let grid = open::reader(&args.file)?;
    let rect = args.region.unwrap_or(grid.bounds());
    progress::spin("checking", || {
        if args.region.is_some() { grid.verify_rect(rect) } else { grid.verify() }
    })?;
    let format = match format {
        ExportFormat::Movingai => Format::MovingAi,
        ExportFormat::Maze => Format::Maze,
        ExportFormat::Mines => Format::Mines,
        ExportFormat::Png => {
            return write_png(
                Drawing::new(&grid).within(rect),
                &args.dest,
                &args.scale,
                &args.force,
            );
        }
    };
    let loss = if args.lossy { Loss::Allow } else { Loss::Refuse };
    streams::write(&args.dest, args.force.force, Content::Text, |out| {
        format.write(out, &grid, rect, loss)
    })
}

fn format_of(dest: &Path) -> Option<ExportFormat> {
    match dest.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "map" | "movingai" => Some(ExportFormat::Movingai),
        "maze" => Some(ExportFormat::Maze),
        "mines" => Some(ExportFormat::Mines),
        "png" => Some(ExportFormat::Png),
        _ => None,
    }
}

pub fn write_png(drawing: Drawing<'_>, dest: &Path, scale: &Scale, force: &Force) -> Result<()> {
    let drawing = scale.scale.map_or(drawing, |scale| drawing.scale(scale));
    streams::write(dest, force.force, Content::Binary, |out| drawing.write_png(out))
}

pub fn diff(args: &Diff) -> Result<()> {
    let (old, new) = (open::reader(&args.old)?, open::reader(&args.new)?);
    let patch = progress::spin("comparing", || {
        old.verify().and_then(|()| new.verify()).and_then(|()| Patch::between(&old, &new))
    })?;
    let bytes = patch.try_to_bytes()?;
    streams::write(&args.patch, args.force.force, Content::Binary, |out| {
        Ok(out.write_all(&bytes)?)
    })?;
    note(if patch.is_empty() {
        "the grids are equal, so the patch changes nothing".into()
    } else {
        format!("the patch has {} bytes", bytes.len())
    });
    Ok(())
}
