//! Writing other formats.

use std::path::Path;

use bytegrid::Area;
use bytegrid::formats::{self, Destination, ExportOptions, WorldFormat};
use wasm_bindgen::prelude::*;

use crate::args::{Argument, Options};
use crate::errors::Result;
use crate::handle::Handle;
use crate::records::{list, object};

pub fn export(handle: &Handle, format: &JsValue, options: &JsValue) -> Result<JsValue> {
    let given =
        Options::new(options, &["area", "layer", "scale", "tileset", "firstTile", "lossy"])?;
    let options = ExportOptions::new()
        .format(format.to::<WorldFormat>()?)
        .area(given.get::<Area>("area")?)
        .layer(given.get::<String>("layer")?.as_deref())
        .scale(given.get::<u32>("scale")?)
        .tileset(given.get::<String>("tileset")?.as_ref().map(Path::new))
        .first_tile(given.get::<u32>("firstTile")?)
        .lossy(given.is_set("lossy")?);
    handle.reading(|view| {
        let mut bytes = Vec::new();
        let report = formats::export(view, Destination::Stream(&mut bytes), &options)?;
        Ok(object! { bytes: &bytes[..], notes: list(&report.notes) })
    })
}
