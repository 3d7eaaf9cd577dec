//! Reading layers, areas and zooms.

use bytegrid::world::{AnyLayer, ValueType, View};
use bytegrid::{Area, Point, Side};
use wasm_bindgen::prelude::*;

use crate::args::{Argument, Options, refusal, value_of, zeroed};
use crate::errors::Result;
use crate::handle::Handle;
use crate::records::{list, object};

#[wasm_bindgen]
impl Handle {
    pub fn layers(&self) -> Result<JsValue> {
        self.reading(|view| Ok(list(view.layers())))
    }

    pub fn layer_type(&self, layer: &JsValue) -> Result<JsValue> {
        self.reading(|view| Ok(find_layer(view, layer, None)?.value_type().name()))
    }

    pub fn read(&self, area: &JsValue, layer: &JsValue, options: &JsValue) -> Result<JsValue> {
        let (area, side) = (area.to::<Area>()?, Options::new(options, &["side"])?.get("side")?);
        self.reading(|view| {
            let layer = find_layer(view, layer, side)?;
            let size = layer.value_type().size() as u64;
            let mut bytes = zeroed(area.cell_count().saturating_mul(size))?;
            layer.read(view, area, &mut bytes)?;
            Ok(values(layer.value_type(), area, &bytes))
        })
    }

    pub fn value(&self, cell: &JsValue, side: &JsValue, layer: &JsValue) -> Result<JsValue> {
        self.reading(
            |view| Ok(find_layer(view, layer, side.to()?)?.get(view, cell.to::<Point>()?)?),
        )
    }

    pub fn count_value(&self, area: &JsValue, layer: &JsValue, value: &JsValue) -> Result<JsValue> {
        self.reading(|view| {
            let layer = find_layer(view, layer, None)?;
            Ok(layer.count(view, area.to()?, value_of(value, layer.value_type())?)?)
        })
    }

    pub fn zoom(
        &self,
        area: &JsValue,
        layer: &JsValue,
        factor: &JsValue,
        reduce: &JsValue,
        options: &JsValue,
    ) -> Result<JsValue> {
        let (area, factor, reduce) = (area.to()?, factor.to()?, reduce.to()?);
        let side = Options::new(options, &["side"])?.get("side")?;
        self.reading(|view| {
            let (layer, mut zooms) = (find_layer(view, layer, side)?, self.zooms.take());
            let zoom = zooms.get(view, layer, area, factor, reduce)?;
            let found = values(zoom.value_type(), zoom.squares(), &zoom.to_bytes()?);
            self.zooms.replace(zooms);
            Ok(found)
        })
    }
}

fn values(value_type: ValueType, area: Area, bytes: &[u8]) -> JsValue {
    object! { type: value_type.name(), area: area, bytes: bytes }
}

/// Returns the layer with this name, or the cells for `null`. A name that was left out is an error.
pub fn find_layer(view: &View, name: &JsValue, side: Option<Side>) -> Result<AnyLayer> {
    let layer = match name.as_string() {
        Some(name) => AnyLayer::find(view, &name)?,
        None if name.is_null() => AnyLayer::CELLS,
        None => return Err(refusal(name, "a layer's name, or null for the cells")),
    };
    Ok(layer.side(side))
}
