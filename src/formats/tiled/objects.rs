//! Listing a map's objects, from the document that an import keeps.

use std::collections::BTreeMap;
use std::sync::Arc;

use quick_xml::events::{BytesStart, Event};
use serde_json::Value;

use super::map::Syntax;
use super::xml::{Xml, attribute};
use crate::error::Result;
use crate::formats::exchange::{MapObject, Report};
use crate::geometry::{Area, Point};

const MAX_OBJECTS: usize = 1 << 20;

/// Adds the objects to the report. `at` is the cell that the map's tile (0, 0) became.
pub(super) fn list(syntax: Syntax, document: &[u8], at: Point, report: &mut Report) -> Result<()> {
    let mut list = List { at, tile: None, is_isometric: false, objects: Vec::new(), left_out: 0 };
    match syntax {
        Syntax::Xml => list.read_xml(document)?,
        Syntax::Json => {
            let map = serde_json::from_slice(document).map_err(std::io::Error::from)?;
            list.start(|key| json_text(&map, key));
            list.read_json(&map);
        }
    }
    if list.left_out > 0 {
        report.notes.push(format!("the report lists 2^20 objects, and not {} more", list.left_out));
    }
    report.objects = list.objects;
    Ok(())
}

struct List {
    at: Point,
    /// The size of a tile in the units of the objects' places, if those are on a square grid.
    tile: Option<[f64; 2]>,
    is_isometric: bool,
    objects: Vec<MapObject>,
    left_out: u64,
}

impl List {
    /// `map` gives the text of each of the map's fields.
    fn start(&mut self, map: impl Fn(&str) -> Option<String>) {
        let [width, height] = ["tilewidth", "tileheight"].map(|key| number(map(key)));
        self.tile = match map("orientation").as_deref() {
            None | Some("orthogonal") => width.zip(height).map(Into::into),
            Some("isometric") => height.map(|height| [height; 2]),
            Some(_) => None,
        };
        self.is_isometric = map("orientation").as_deref() == Some("isometric");
    }

    /// `object` gives the text of each of the object's fields. Returns its properties, to be filled.
    fn add(
        &mut self,
        layer: &Arc<str>,
        object: impl Fn(&str) -> Option<String>,
    ) -> Option<&mut BTreeMap<String, String>> {
        if self.objects.len() == MAX_OBJECTS {
            self.left_out += 1;
            return None;
        }
        self.objects.push(MapObject {
            layer: layer.clone(),
            name: object("name").unwrap_or_default(),
            class: object("class").or_else(|| object("type")).unwrap_or_default(),
            cell: self.cell(&object),
            properties: BTreeMap::new(),
        });
        self.objects.last_mut().map(|object| &mut object.properties)
    }

    fn cell(&self, object: impl Fn(&str) -> Option<String>) -> Option<Point> {
        // A tile object is placed by its lowest corner, which is on the far edge of its cell.
        let is_tile = object("gid").is_some();
        let along = |key, size: f64, start: i32, is_far_edge: bool| {
            let tiles = object(key).map_or(Some(0.0), |text| number(Some(text)))? / size;
            let tile = if is_far_edge { tiles.ceil() - 1.0 } else { tiles.floor() };
            tile.is_finite().then(|| (f64::from(start) + tile) as i32)
        };
        let [width, height] = self.tile?;
        let x = along("x", width, self.at.x, is_tile && self.is_isometric)?;
        let y = along("y", height, self.at.y, is_tile)?;
        Some(Point::new(x, y)).filter(|&cell| Area::ALL.contains(cell))
    }

    fn read_json(&mut self, parent: &Value) {
        for layer in json_list(parent, "layers") {
            let name = json_text(layer, "name").unwrap_or_default().into();
            for object in json_list(layer, "objects") {
                let found = json_list(object, "properties").filter_map(|property| {
                    json_text(property, "name").zip(json_text(property, "value"))
                });
                if let Some(properties) = self.add(&name, |key| json_text(object, key)) {
                    properties.extend(found);
                }
            }
            self.read_json(layer);
        }
    }

    fn read_xml(&mut self, document: &[u8]) -> Result<()> {
        let (mut xml, mut layer) = (Xml::new(document), Arc::from(""));
        // The open elements tell the map's objects from those in a tileset, which are shapes of tiles.
        let mut open: Vec<String> = Vec::new();
        loop {
            let (tag, has_content) = match xml.next()? {
                Event::Start(tag) => (tag, true),
                Event::Empty(tag) => (tag, false),
                Event::End(_) => {
                    open.pop();
                    continue;
                }
                Event::Eof => return Ok(()),
                _ => continue,
            };
            let field = |key: &str| attribute(&tag, key).ok().flatten();
            open.push(tag.name().0.to_owned());
            let path: Vec<_> =
                open.iter().map(String::as_str).filter(|&name| name != "group").collect();
            match path[..] {
                ["map"] if open.len() == 1 => self.start(field),
                ["map", "objectgroup"] => layer = field("name").unwrap_or_default().into(),
                ["map", "objectgroup", "object"] => drop(self.add(&layer, field)),
                ["map", "objectgroup", "object", "properties", "property"] => {
                    let value = xml_value(&mut xml, &tag, has_content)?;
                    if let Some(object) = self.objects.last_mut().filter(|_| self.left_out == 0) {
                        object.properties.extend(field("name").zip(value));
                    }
                }
                _ => {}
            }
            if !has_content {
                open.pop();
            }
        }
    }
}

/// A property's value, which is inside its element if it has several lines. That of a class is `None`.
fn xml_value(
    xml: &mut Xml<&[u8]>,
    tag: &BytesStart<'_>,
    has_content: bool,
) -> Result<Option<String>> {
    Ok(match attribute(tag, "value")? {
        _ if attribute(tag, "type")?.as_deref() == Some("class") => None,
        None if has_content => Some(std::io::read_to_string(xml)?.replace("\r\n", "\n")),
        value => Some(value.unwrap_or_default()),
    })
}

fn number(text: Option<String>) -> Option<f64> {
    text?.trim().parse().ok()
}

fn json_list<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    object[key].as_array().into_iter().flatten()
}

fn json_text(object: &Value, key: &str) -> Option<String> {
    match &object[key] {
        Value::String(text) => Some(text.clone()),
        value @ (Value::Number(_) | Value::Bool(_)) => Some(value.to_string()),
        _ => None,
    }
}
