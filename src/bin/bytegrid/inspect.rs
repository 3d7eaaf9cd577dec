//! The commands that only read. Each checks the pages on which its answer rests.

use std::fmt;
use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::Result;
use bytegrid::render::Drawing;
use bytegrid::search::{Movement, Searcher};
use bytegrid::{Flag, MappedGrid, Pos, Rect, Scope, Side, Terrain, mines};
use serde_json::{Map, Value, json};

use crate::args::Route;
use crate::streams::{is_dash, note, print, print_json};
use crate::{exchange, open, progress};

/// The columns and lines that a drawing may take when it does not go to a terminal.
const PIPE_SIZE: (u32, u32) = (260, 130);

pub fn info(path: &Path, json: bool) -> Result<()> {
    let grid = open::reader(path)?;
    grid.verify_rect(Rect::default())?;
    let info = grid.file_info();
    let facts = json!({
        "width": grid.width(),
        "height": grid.height(),
        "format_version": info.format_version,
        "cells_offset": info.cells_offset,
        "bricks_offset": info.bricks_offset,
        "commit": grid.commit_number(),
        "pending_log": info.has_pending_log,
        "flag_names": Flag::ALL.map(|flag| grid.flag_name(flag)),
        "kinds": grid.catalog().len(),
        "metadata_bytes": grid.metadata().len(),
        "metadata_capacity": info.metadata_capacity,
    });
    report(&facts, json)
}

pub fn stats(path: &Path, three_bv: bool, json: bool) -> Result<()> {
    let grid = open::reader(path)?;
    let all = grid.bounds();
    let facts = progress::spin("counting", || -> Result<Value> {
        grid.verify()?;
        let terrain = Terrain::ALL
            .iter()
            .map(|&terrain| Ok((terrain.name().into(), grid.count(all, terrain)?.into())));
        let mut facts = json!({
            "terrain": terrain.collect::<Result<Map<_, _>>>()?,
            "walls": grid.count_walls(all)?,
            "flags": Flag::ALL.iter().map(|&flag| grid.count(all, flag)).collect::<Result<Vec<_>, _>>()?,
            "blocks": grid.count_blocks(),
            "breakable_blocks": grid.count_breakable(),
        });
        if three_bv {
            facts["3bv"] = mines::three_bv(&grid)?.into();
        }
        Ok(facts)
    })?;
    report(&facts, json)
}

pub fn get(path: &Path, pos: Pos, json: bool) -> Result<()> {
    let grid = open::reader(path)?;
    let walls = grid.walls(pos)?;
    grid.verify_rect(pos.into())?;
    let mut block = Value::Null;
    if let Some(found) = grid.footprint(pos)? {
        grid.verify_rect(found.bounds)?;
        let (id, kind) = (found.block.id, grid.catalog().get(found.block.id));
        block = json!({
            "id": id.get(),
            "origin": pair(found.block.origin),
            "cells": found.positions().map(pair).collect::<Vec<_>>(),
            "shape": found.shape.to_string(),
            "kind": kind.map(|kind| &kind.name),
            "effect": kind.map(|kind| &kind.effect),
            "hits_left": grid.catalog().hits_left(id),
        });
    }
    let walls: Map<_, _> =
        Side::ALL.into_iter().map(|side| (side.name().into(), walls.has(side).into())).collect();
    report(
        &json!({ "terrain": grid[pos].terrain().name(), "walls": walls, "flags": grid[pos].flags(), "block": block }),
        json,
    )
}

pub fn verify(path: &Path, json: bool) -> Result<()> {
    let grid = open::reader(path)?;
    progress::spin("verifying", || grid.verify())?;
    if json { print_json(&json!({ "ok": true })) } else { print("ok\n") }
}

pub fn show(path: &Path, region: Option<Rect>) -> Result<()> {
    let grid = open::reader(path)?;
    draw(&grid, Drawing::new(&grid), region)
}

/// Draws all of `region`, or else as much of the drawing as fits.
fn draw(grid: &MappedGrid, whole: Drawing<'_>, region: Option<Rect>) -> Result<()> {
    let size = console::Term::stdout().size_checked().filter(|_| io::stdout().is_terminal());
    let (columns, lines) = size
        .map_or(PIPE_SIZE, |(lines, columns)| (columns.into(), u32::from(lines).saturating_sub(3)));
    let drawing = region.map_or_else(|| whole.fit(columns, lines), |rect| whole.within(rect));
    let (text, shown) = (drawing.colour(console::colors_enabled()).to_text()?, drawing.bounds());
    grid.verify_rect(shown)?;
    print(text)?;
    if region.is_none() && shown != whole.bounds() {
        note(format_args!(
            "showing {shown} of {}: choose another part with --region X,Y,WxH",
            grid.size()
        ));
    }
    Ok(())
}

pub fn path(args: &Route, json: bool) -> Result<()> {
    let grid = open::reader(&args.file)?;
    let area = args.region.unwrap_or(grid.bounds());
    let scope = Scope::ALL.within(area).budget(args.budget.unwrap_or(u64::MAX));
    let mut searcher = Searcher::new(Movement::new().diagonal(args.diagonal));
    let route = progress::spin("searching", || searcher.route(&grid, args.from, args.to, scope))?;
    let cells = route.as_ref().map_or(&[][..], |route| &route.cells);
    let extent = |pick: fn(u32, u32) -> u32| {
        cells
            .iter()
            .chain([&args.to])
            .fold(args.from, |a, b| Pos::new(pick(a.x, b.x), pick(a.y, b.y)))
    };
    let near = Rect::between(extent(u32::min), extent(u32::max)).grown(2).intersection(area);
    progress::spin("checking", || grid.verify_rect(near))?;

    // A small grid is drawn whole, and a large one around the route.
    let drawing = |most: u32| {
        Drawing::new(&grid).route(cells).within(if area.width.max(area.height) <= most {
            area
        } else {
            near
        })
    };
    if let Some(dest) = &args.png {
        grid.verify_rect(drawing(1024).bounds())?;
        exchange::write_png(drawing(1024), dest, &args.scale, &args.force)?;
    }
    if args.png.as_deref().is_some_and(is_dash) {
        // Anything more would spoil the picture.
        return Ok(());
    }
    if args.draw {
        draw(&grid, drawing(64), args.region)?;
    }
    let length = route.as_ref().map(|route| route.cost);
    match length {
        // A route can have millions of cells, so they are printed without a copy in memory.
        _ if json => {
            print(format_args!("{{\"length\":{},\"cells\":{}}}\n", json!(length), JsonPairs(cells)))
        }
        Some(length) => print(format_args!(
            "length {} in {} steps\n",
            (length * 1e6).round() / 1e6,
            cells.len() - 1
        )),
        None => print("no route\n"),
    }
}

struct JsonPairs<'a>(&'a [Pos]);

impl fmt::Display for JsonPairs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[")?;
        for (i, Pos { x, y }) in self.0.iter().enumerate() {
            write!(f, "{}[{x},{y}]", if i == 0 { "" } else { "," })?;
        }
        f.write_str("]")
    }
}

fn pair(pos: Pos) -> [u32; 2] {
    [pos.x, pos.y]
}

/// Prints an object as JSON, or as a line for each key.
fn report(facts: &Value, json: bool) -> Result<()> {
    if json {
        return print_json(facts);
    }
    let facts = facts.as_object().into_iter().flatten();
    print(
        facts
            .map(|(key, value)| format!("{:<19}{}\n", key.replace('_', " "), readable(value)))
            .collect::<String>(),
    )
}

fn readable(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Null => "none".into(),
        Value::Bool(on) => if *on { "yes" } else { "no" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) if text.is_empty() => "\"\"".into(),
        Value::String(text) => text.escape_debug().to_string(),
        Value::Array(items) if items.len() > 16 => items.len().to_string(),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(readable).collect())),
        Value::Object(fields) => joined(
            fields
                .iter()
                .map(|(key, value)| format!("{} {}", key.replace('_', " "), readable(value)))
                .collect(),
        ),
    }
}
