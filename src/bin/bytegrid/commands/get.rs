//! `get` and `meta`: all about one cell, or one name's metadata.

use std::path::Path;

use anyhow::{Context, Result};
use bytegrid::world::{LayerInfo, View};
use bytegrid::{
    BlockId, Catalog, MappedGrid, Point, Pos, Shape, Side, Snapshot, Walls, with_value_type,
};
use serde_json::{Map, Value, json};

use crate::args::Cell;
use crate::open::{self, Opened};
use crate::report::{self, Coordinates, report};

pub fn get(path: &Path, cell: &Cell, json: bool) -> Result<()> {
    let facts = match open::reader(path)? {
        Opened::Grid(grid) => in_grid(&grid, cell.in_grid())?,
        Opened::World(world) => in_world(&world, cell.in_world())?,
    };
    report(&facts, json)
}

pub fn meta(path: &Path, name: &str, json: bool) -> Result<()> {
    open::expect_world(path, "meta")?;
    let world = Snapshot::open(path)?;
    let bytes = world.metadata(name)?.with_context(|| {
        format!("there is no metadata named {name:?}: `bytegrid info` lists the names")
    })?;
    let mut facts = json!({ "commit": world.commit_number() });
    report::add_data(&mut facts, Some(&bytes));
    report(&facts, json)
}

fn in_grid(grid: &MappedGrid, pos: Pos) -> Result<Value> {
    let walls = grid.walls(pos)?;
    grid.verify_rect(pos.into())?;
    let mut facts = of_cell(grid[pos], walls);
    if let Some(found) = grid.footprint(pos)? {
        grid.verify_rect(found.bounds)?;
        let (id, origin) = (found.block.id, found.block.origin);
        facts["block"] = of_block(grid.catalog(), id, origin, found.positions(), &found.shape);
    }
    Ok(facts)
}

fn in_world(world: &View, point: Point) -> Result<Value> {
    open::expect_inside(world, point.into())?;
    let mut facts = of_cell(world.get(point)?, world.walls(point)?);
    if let Some(found) = world.footprint(point)? {
        let (id, origin) = (found.block.id, found.block.origin);
        facts["block"] = of_block(world.catalog(), id, origin, found.positions(), &found.shape);
        report::add_data(&mut facts["block"], world.block_data(point)?.as_deref());
    }
    let named = |layer: &LayerInfo| Ok((layer.name().into(), of_layer(world, layer, point)?));
    facts["layers"] = world.layers().iter().map(named).collect::<Result<Map<_, _>>>()?.into();
    report::add_data(&mut facts, world.data(point)?.as_deref());
    facts["commit"] = world.commit_number().into();
    Ok(facts)
}

fn of_cell(cell: bytegrid::Cell, walls: Walls) -> Value {
    let walls: Value = Side::ALL.into_iter().map(|side| (side.name(), walls.has(side))).collect();
    json!({ "terrain": cell.terrain().name(), "walls": walls, "flags": cell.flags(), "block": null })
}

fn of_block<P: Coordinates>(
    catalog: &Catalog,
    id: BlockId,
    origin: P,
    cells: impl Iterator<Item = P>,
    shape: &Shape,
) -> Value {
    let kind = catalog.get(id);
    json!({
        "id": id.get(),
        "origin": origin.pair(),
        "cells": cells.map(P::pair).collect::<Vec<_>>(),
        "shape": shape.to_string(),
        "kind": kind.map(|kind| &kind.name),
        "effect": kind.map(|kind| &kind.effect),
        "hits_left": catalog.hits_left(id),
    })
}

fn of_layer(world: &View, info: &LayerInfo, point: Point) -> Result<Value> {
    with_value_type!(info.value_type(), T => {
        if !info.on_edges() {
            return Ok(report::value(world.value(point, world.layer::<T>(info.name())?)?));
        }
        let layer = world.edge_layer::<T>(info.name())?;
        let edge = |side: Side| Ok((side.name(), report::value(world.edge(point, side, layer)?)));
        Side::ALL.into_iter().map(edge).collect()
    })
}
