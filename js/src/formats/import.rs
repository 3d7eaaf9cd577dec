//! Reading other formats.

use bytegrid::Point;
use bytegrid::formats::{self, ImportOptions, Source, WorldFormat};
use bytegrid::world::ValueType;
use wasm_bindgen::prelude::*;

use crate::args::{Argument, Bytes, Options};
use crate::errors::Result;
use crate::handle::Handle;
use crate::records::ToJs;

const KEYS: &[&str] = &[
    "at",
    "layer",
    "type",
    "format",
    "level",
    "world",
    "setBounds",
    "blank",
    "header",
    "rowLabels",
];

pub fn import(handle: &Handle, bytes: &JsValue, options: &JsValue) -> Result<JsValue> {
    let (Bytes(bytes), given) = (bytes.to()?, Options::new(options, KEYS)?);
    let options = ImportOptions::new()
        .at(given.get::<Point>("at")?.unwrap_or_default())
        .layer(given.get::<String>("layer")?.as_deref())
        .value_type(given.get::<ValueType>("type")?)
        .format(given.get::<WorldFormat>("format")?)
        .level(given.get::<u32>("level")?)
        .world(given.get::<String>("world")?.as_deref())
        .set_bounds(given.is_set("setBounds")?)
        .blank(given.get::<f64>("blank")?)
        .header(given.get::<bool>("header")?)
        .row_labels(given.get::<bool>("rowLabels")?);
    handle.editing(|tx| Ok(formats::import(tx, &Source::bytes(&bytes), &options)?.to_js()))
}
