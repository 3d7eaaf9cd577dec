//! Editing blocks and their kinds.

use bytegrid::world::Transaction;
use bytegrid::{Block, HitOutcome, Kind, OnHit, Point, Transform};
use wasm_bindgen::prelude::*;

use crate::args::{Argument, Bytes, Options, refusal};
use crate::errors::Result;
use crate::handle::Handle;
use crate::records::ToJs;

const TURNS: [(&str, Transform); 6] = [
    ("rotateRight", Transform::RotateRight),
    ("rotateHalf", Transform::RotateHalf),
    ("rotateLeft", Transform::RotateLeft),
    ("flipHorizontal", Transform::FlipHorizontal),
    ("flipVertical", Transform::FlipVertical),
    ("transpose", Transform::Transpose),
];

#[wasm_bindgen]
impl Handle {
    pub fn declare_kind(&self, name: &JsValue, shape: &JsValue, options: &JsValue) -> Result<u8> {
        let options = Options::new(options, &["hits", "colour", "effect"])?;
        let mut kind = Kind::new(name.to::<String>()?, shape.to()?);
        kind.effect = options.get("effect")?.unwrap_or_default();
        kind.colour = options.get("colour")?.unwrap_or(kind.colour);
        if options.0.iter().any(|(key, value)| key == "hits" && value.is_null()) {
            kind.on_hit = OnHit::Nothing;
        }
        let hits = options.get("hits")?.unwrap_or(1);
        self.editing(|tx| Ok(tx.declare_kind(kind, hits)?.get()))
    }

    pub fn place_block(&self, corner: &JsValue, id: &JsValue, shape: &JsValue) -> Result<JsValue> {
        self.placing(|tx| Ok(tx.place_block(corner.to::<Point>()?, id.to()?, &shape.to()?)?))
    }

    pub fn place_kind(&self, corner: &JsValue, kind: &JsValue) -> Result<JsValue> {
        self.placing(|tx| {
            let id = match kind.as_string() {
                Some(name) => tx.kind(&name)?,
                None => kind.to()?,
            };
            Ok(tx.place_kind(corner.to::<Point>()?, id)?)
        })
    }

    pub fn move_block(&self, cell: &JsValue, corner: &JsValue) -> Result<JsValue> {
        self.placing(|tx| Ok(tx.move_block(cell.to::<Point>()?, corner.to::<Point>()?)?))
    }

    pub fn turn_block(&self, cell: &JsValue, how: &JsValue) -> Result<JsValue> {
        let unknown = || refusal(how, &format!("one of {}", TURNS.map(|turn| turn.0).join(", ")));
        let (_, turn) = TURNS.into_iter().find(|turn| *how == turn.0).ok_or_else(unknown)?;
        self.placing(|tx| Ok(tx.turn_block(cell.to::<Point>()?, turn)?))
    }

    pub fn remove_block(&self, cell: &JsValue) -> Result<JsValue> {
        self.editing(|tx| Ok(tx.remove_block(cell.to::<Point>()?)?.to_js()))
    }

    pub fn hit(&self, cell: &JsValue) -> Result<JsValue> {
        let hit = self.editing(|tx| Ok(tx.hit(cell.to::<Point>()?)?))?;
        let outcome = hit.map(|hit| match hit.outcome {
            HitOutcome::Damaged => "damaged",
            HitOutcome::Broken => "broken",
            _ => "unharmed",
        });
        Ok(outcome.to_js())
    }

    pub fn set_block_data(&self, cell: &JsValue, data: &JsValue) -> Result {
        self.editing(|tx| Ok(tx.set_block_data(cell.to::<Point>()?, data.to::<Bytes>()?.0)?))
    }
}

impl Handle {
    /// Runs an edit that puts a block somewhere, and describes the block.
    fn placing(
        &self,
        place: impl FnOnce(&mut Transaction<'_>) -> Result<Block<Point>>,
    ) -> Result<JsValue> {
        self.editing(|tx| {
            let block = place(tx)?;
            Ok(tx.footprint(block.origin)?.to_js())
        })
    }
}
