//! The difference between two commits.

use bytegrid::world::{ChangedBlock, Changes};
use wasm_bindgen::prelude::*;

use crate::args::{Argument, Bytes};
use crate::errors::{Result, failure};
use crate::records::{ToJs, list, object};

/// The most walls that are listed. A wide fill can change far more than memory holds.
const MAX_WALLS: usize = 1 << 22;

#[wasm_bindgen]
pub struct ChangesHandle(pub(crate) Changes);

impl From<Changes> for ChangesHandle {
    fn from(changes: Changes) -> Self {
        Self(changes)
    }
}

#[wasm_bindgen]
impl ChangesHandle {
    pub fn from_bytes(bytes: &JsValue) -> Result<Self> {
        Ok(Self(Changes::from_bytes(&bytes.to::<Bytes>()?.0)?))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn areas(&self) -> JsValue {
        list(self.0.areas())
    }

    pub fn inverted(&self) -> Self {
        Self(self.0.inverted())
    }

    pub fn selected(&self, selection: &JsValue) -> Result<Self> {
        Ok(Self(self.0.selected(&selection.to()?)))
    }

    pub fn cell_count(&self) -> Result<JsValue> {
        Ok(self.0.cell_count()?.to_js())
    }

    pub fn layers(&self) -> JsValue {
        list(self.0.layers().iter().map(|change| (change.name(), change.count())))
    }

    pub fn cells(&self) -> JsValue {
        list(self.0.cell_entries().map(|(area, old, new)| {
            (area, object! { before: old.to_byte(), after: new.to_byte() })
        }))
    }

    pub fn walls(&self) -> Result<JsValue> {
        if self.0.walls().nth(MAX_WALLS).is_some() {
            let cause = format!("over {MAX_WALLS} walls changed: select a smaller area");
            return Err(failure("limit", cause));
        }
        Ok(list(self.0.walls().map(|(cell, side, on)| object! { cell: cell, side: side, on: on })))
    }

    pub fn values(&self, layer: &JsValue, on_edges: bool) -> Result<JsValue> {
        let entries = self.0.layer_entries(&layer.to::<String>()?, on_edges)?;
        Ok(list(entries.map(|(area, side, old, new)| match side {
            Some(side) => (area, object! { side: side, before: old, after: new }),
            None => (area, object! { before: old, after: new }),
        })))
    }

    pub fn blocks(&self) -> JsValue {
        let convert = |ChangedBlock { footprint, kind, data, .. }| {
            object! { block: footprint, kind: kind.map(|kind| &kind.name), data: data }
        };
        list(self.0.blocks().map(|(origin, old, new)| {
            object! { origin: origin, before: old.map(convert), after: new.map(convert) }
        }))
    }

    pub fn data(&self) -> JsValue {
        list(self.0.data().map(|(cell, old, new)| object! { cell: cell, before: old, after: new }))
    }

    pub fn metadata(&self) -> JsValue {
        let entries = self.0.metadata();
        list(entries.map(|(name, old, new)| object! { name: name, before: old, after: new }))
    }
}
