//! `export`: a grid or a world, in any format that can be written.

use anyhow::Result;
use bytegrid::formats::{self, Destination, ExportOptions, Loss, WorldFormat};
use bytegrid::render::{Drawing, TimeLapse};
use bytegrid::world::{Revision, View};
use bytegrid::{MappedGrid, World};

use crate::args::{Export, Region, refuse};
use crate::open::{self, Opened};
use crate::streams::{self, Content, note};
use crate::{progress, sketch};

pub fn export(args: &Export) -> Result<()> {
    let format = args.format.or_else(|| WorldFormat::for_path(&args.dest)).unwrap_or_else(|| {
        let remedy = match open::names_a_world(&args.dest) {
            true => "`bytegrid backup` copies a world, and `bytegrid import` makes one of a grid",
            false => "pass --format, or end its name in .tmx, .tmj, .csv, .png, .bgrid, .map, .maze or .mines",
        };
        refuse(format!("cannot tell the format of {:?}: {remedy}", args.dest))
    });
    open::expect_distinct(&args.file, &args.dest)?;
    if let Some(first) = &args.from {
        return time_lapse(first, format, args);
    }
    if args.layer.is_some() {
        return from_world(&*open::any_world(&args.file, "--layer")?, format, args);
    }
    match open::any(&args.file)? {
        Opened::Grid(grid) => from_grid(&grid, format, args),
        Opened::World(world) => from_world(&world, format, args),
    }
}

fn time_lapse(first: &Revision, format: WorldFormat, args: &Export) -> Result<()> {
    if format != WorldFormat::Png {
        refuse("--from makes an animated picture: end DEST's name in .png, or pass --format png");
    }
    open::expect_world(&args.file, "--from")?;
    let last = open::snapshot(&args.file)?;
    let film = TimeLapse::new(&last, open::as_of(&last, first)?.commit_number(), args.every)?
        .within(args.region.as_ref().map(Region::in_world))
        .layer(args.layer.as_deref())
        .scale(args.scale.scale);
    let area = film.area()?;
    if args.layer.is_none() {
        open::expect_window(area)?;
    }
    let film = film.within(area);
    streams::write(&args.dest, args.force.force, Content::Binary, |out| film.write_png(out))?;
    let (first, count) = (film.commits()[0], film.commits().len());
    note(format_args!("drew {count} of the commits from {first} to {}", last.commit_number()));
    Ok(())
}

fn from_grid(grid: &MappedGrid, format: WorldFormat, args: &Export) -> Result<()> {
    let region = args.region.as_ref().map(Region::in_grid);
    let rect = region.unwrap_or(grid.bounds());
    let check = |only: Option<_>| {
        progress::spin("checking", || {
            only.map_or_else(|| grid.verify(), |rect| grid.verify_rect(rect))
        })
    };
    match format {
        WorldFormat::Text(format) if args.zoom.is_none() => {
            check(region)?;
            let loss = if args.lossy { Loss::Allow } else { Loss::Refuse };
            streams::write(&args.dest, args.force.force, Content::Text, |out| {
                format.write(out, grid, rect, loss)
            })
        }
        WorldFormat::Png if args.zoom.is_none() => {
            check(region)?;
            sketch::write_png(Drawing::new(grid).within(rect), &args.dest, &args.scale, &args.force)
        }
        _ => {
            check(None)?;
            let world = progress::spin("reading", || World::from_grid(grid))?;
            from_world(&world, format, args)
        }
    }
}

fn from_world(world: &View, format: WorldFormat, args: &Export) -> Result<()> {
    let zoomed =
        args.zoom.map(|factor| super::zoom::zoomed_out(world, factor, args)).transpose()?;
    let (world, layer, region) = match &zoomed {
        Some((small, layer)) => (&***small, layer.as_deref(), None),
        None => (world, args.layer.as_deref(), args.region.as_ref().map(Region::in_world)),
    };
    let is_window = matches!(format, WorldFormat::Text(_) | WorldFormat::Grid)
        || (format == WorldFormat::Png && layer.is_none());
    if is_window && region.is_none() {
        open::region(world, None)?.into_iter().try_for_each(open::expect_window)?;
    }
    let options = ExportOptions::new()
        .format(format)
        .area(region)
        .layer(layer)
        .tileset(args.tileset.as_deref())
        .first_tile(args.first_tile)
        .scale(args.scale.scale)
        .lossy(args.lossy)
        .replace(args.force.force);

    let mut notes = Vec::new();
    let mut write = |destination: Destination<'_>| {
        formats::export(world, destination, &options).map(|report| notes = report.notes)
    };
    if streams::is_stream(&args.dest) {
        let content = if format.is_binary() { Content::Binary } else { Content::Text };
        streams::write(&args.dest, false, content, |out| write(Destination::Stream(out)))?;
    } else {
        progress::spin("writing", || write(Destination::File(&args.dest)))?;
    }
    notes.iter().for_each(note);
    if layer.is_none() {
        open::note_layers_left_out(world);
    }
    Ok(())
}
