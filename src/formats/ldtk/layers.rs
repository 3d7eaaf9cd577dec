//! Putting the layers of LDtk's levels into a world.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::schema::{Layer, LayerKind, Level};
use crate::encoding::notation::quoted;
use crate::error::{Error, Result};
use crate::formats::exchange::target::{Target, check_layer_size};
use crate::geometry::{Area, Point, Size};
use crate::world;

/// The blank of a tile layer, since 0 is a tile.
const NO_TILE: i32 = -1;

/// Where the cells of one of the project's layers go.
#[derive(Clone, Copy)]
enum Cells {
    Values(world::Layer<u32>),
    Tiles(world::Layer<i32>),
    Entities,
}

pub(super) struct Levels<'a, 'b, 'c> {
    target: &'a mut Target<'b, 'c>,
    layers: BTreeMap<String, (LayerKind, Cells)>,
    entities: BTreeMap<Point, Vec<Value>>,
    /// What goes into the metadata.
    layer_facts: Vec<Value>,
    level_facts: Vec<Value>,
    /// For each kind of thing that is left out, the layers that have it.
    left_out: BTreeMap<&'static str, BTreeSet<String>>,
}

impl<'a, 'b, 'c> Levels<'a, 'b, 'c> {
    pub(super) fn new(target: &'a mut Target<'b, 'c>) -> Self {
        let (layers, entities, left_out) = Default::default();
        Self {
            target,
            layers,
            entities,
            left_out,
            layer_facts: Vec::new(),
            level_facts: Vec::new(),
        }
    }

    /// Adds a level whose top-left corner is at this pixel.
    pub(super) fn add(&mut self, level: Level, [x, y]: [i64; 2]) -> Result<()> {
        let name = quoted(&level.identifier);
        let cause =
            || Error::invalid("LDtk project", format!("the level {name} has no `layerInstances`"));
        for layer in level.layer_instances.ok_or_else(cause)? {
            let (size, layer_name) = (i64::from(layer.grid_size.get()), quoted(&layer.identifier));
            self.add_layer(layer, [x / size, y / size]).map_err(|error| match error {
                Error::Invalid { what, cause } => {
                    Error::invalid(what, format!("level {name}, layer {layer_name}: {cause}"))
                }
                other => other,
            })?;
        }
        self.level_facts.push(json!({
            "identifier": level.identifier,
            "worldX": x, "worldY": y, "pxWid": level.px_wid, "pxHei": level.px_hei,
            "fieldInstances": level.field_instances,
        }));
        Ok(())
    }

    fn add_layer(&mut self, layer: Layer, corner: [i64; 2]) -> Result<()> {
        let size = Size::new(layer.width, layer.height);
        check_layer_size(size)?;
        let area = self.target.place(corner, size)?;
        self.leave_out(
            "their offsets in pixels",
            (layer.offset_x, layer.offset_y) != (0, 0),
            &layer,
        );
        match self.cells(&layer)? {
            Cells::Values(handle) => {
                self.leave_out(
                    "the tiles that their rules draw",
                    !layer.auto_layer_tiles.is_empty(),
                    &layer,
                );
                self.values(&layer, handle, area)
            }
            Cells::Tiles(handle) => self.tiles(&layer, handle, area),
            Cells::Entities => {
                let mut entities = layer.entity_instances.into_iter();
                entities.try_for_each(|entity| self.entity(entity, &layer.identifier, corner))
            }
        }
    }

    fn cells(&mut self, layer: &Layer) -> Result<Cells> {
        match self.layers.get(&layer.identifier) {
            Some(&(kind, cells)) if kind == layer.kind => return Ok(cells),
            Some(_) => return Err(bad("another layer of that name has another type")),
            None => {}
        }
        let cells = match layer.kind {
            LayerKind::IntGrid => Cells::Values(self.target.layer(&layer.identifier, 0)?),
            LayerKind::Entities => Cells::Entities,
            _ => Cells::Tiles(self.target.layer(&layer.identifier, NO_TILE)?),
        };
        self.layers.insert(layer.identifier.clone(), (layer.kind, cells));
        self.layer_facts.push(json!({
            "identifier": layer.identifier,
            "type": format!("{:?}", layer.kind),
            "gridSize": layer.grid_size,
            "pxOffsetX": layer.offset_x, "pxOffsetY": layer.offset_y,
            "tilesetRelPath": layer.tileset,
        }));
        Ok(cells)
    }

    fn values(&mut self, layer: &Layer, handle: world::Layer<u32>, area: Area) -> Result<()> {
        if let Some(values) = &layer.int_grid_csv {
            let mut rows = self.target.rows(handle, area)?;
            return rows.push(values).and_then(|()| rows.finish());
        }
        for old in layer.int_grid.as_ref().ok_or_else(|| bad("it has no `intGridCsv`"))? {
            let value = u32::try_from(i64::from(old.v) + 1).ok();
            let value = value.filter(|_| u64::from(old.coord_id) < area.cell_count());
            let value =
                value.ok_or_else(|| bad("its `intGrid` has a cell or a value out of range"))?;
            self.target.tx.set_value(
                area.global(area.size().pos(old.coord_id as usize)),
                handle,
                value,
            )?;
        }
        Ok(())
    }

    /// Tiles are listed from the bottom up, so the last on a cell is its top one.
    fn tiles(&mut self, layer: &Layer, handle: world::Layer<i32>, area: Area) -> Result<()> {
        let (size, mut top) = (i32::from(layer.grid_size.get()), BTreeMap::new());
        let (mut is_stacked, mut is_flipped, mut is_off_grid, mut is_outside) = Default::default();
        for tile in layer.auto_layer_tiles.iter().chain(&layer.grid_tiles) {
            let point =
                area.top_left().offset(tile.px[0].div_euclid(size), tile.px[1].div_euclid(size));
            is_flipped |= tile.f != 0;
            is_off_grid |= tile.px.iter().any(|pixel| pixel % size != 0);
            is_outside |= !area.contains(point);
            is_stacked |= area.contains(point) && top.insert(point, tile.t).is_some();
        }
        self.leave_out("the tiles under their top ones", is_stacked, layer);
        self.leave_out("the flips of their tiles", is_flipped, layer);
        self.leave_out("where in its cell each tile lies", is_off_grid, layer);
        self.leave_out("their tiles beyond a level's edge", is_outside, layer);
        top.into_iter().try_for_each(|(point, tile)| self.target.tx.set_value(point, handle, tile))
    }

    fn entity(
        &mut self,
        mut entity: Map<String, Value>,
        layer: &str,
        [x, y]: [i64; 2],
    ) -> Result<()> {
        let cell = entity.get("__grid").and_then(|cell| serde_json::from_value(cell.clone()).ok());
        let [dx, dy]: [i32; 2] = cell.ok_or_else(|| bad("an entity has no `__grid`"))?;
        let area = self.target.place([x + i64::from(dx), y + i64::from(dy)], Size::new(1, 1))?;
        entity.insert("__layer".into(), layer.into());
        self.entities.entry(area.top_left()).or_default().push(entity.into());
        Ok(())
    }

    fn leave_out(&mut self, what: &'static str, is_there: bool, layer: &Layer) {
        if is_there {
            self.left_out.entry(what).or_default().insert(layer.identifier.clone());
        }
    }

    pub(super) fn finish(self) -> Result<()> {
        for (point, entities) in self.entities {
            self.target.tx.set_data(point, Value::from(entities).to_string().as_bytes())?;
        }
        let report = &mut self.target.report;
        let sizes: BTreeSet<_> =
            self.layer_facts.iter().filter_map(|facts| facts["gridSize"].as_u64()).collect();
        if sizes.len() > 1 {
            report.notes.push(format!("each layer keeps its own cell size, of {sizes:?} pixels"));
        }
        for (what, layers) in self.left_out {
            report.note_names(&format!("left out of these layers {what}"), layers);
        }
        report
            .notes
            .push("left out the project's definitions, rules, tilesets and backgrounds".into());
        let facts = json!({ "layers": self.layer_facts, "levels": self.level_facts });
        let name = self.target.free_metadata_name("ldtk");
        self.target.tx.set_metadata(&name, facts.to_string().as_bytes())
    }
}

fn bad(cause: &str) -> Error {
    Error::invalid("LDtk project", cause)
}
