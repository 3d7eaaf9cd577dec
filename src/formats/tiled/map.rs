//! What importing a map comes to in either syntax, and what is kept for its export.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::objects;
use crate::encoding::notation::{printable, quoted};
use crate::error::{Error, Result};
use crate::formats::exchange::target::{Rows, Target, check_layer_size};
use crate::geometry::{Area, Size};
use crate::world::{Layer, View};

/// The metadata that holds the document, less its tiles. Its [`Origin`] has `/origin` added.
pub(super) const DOCUMENT: &str = "tiled";

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq)]
pub(super) enum Syntax {
    Xml,
    Json,
}

/// How a kept document relates to the world.
#[derive(Deserialize, Serialize)]
pub(super) struct Origin {
    pub(super) syntax: Syntax,
    /// Where its relative paths start from.
    pub(super) folder: Option<String>,
    /// The cell that its tile (0, 0) became.
    pub(super) at: (i32, i32),
    /// `None` if it is infinite.
    pub(super) size: Option<(u32, u32)>,
    /// The id and the name of the layer that each of its tile layers became.
    pub(super) layers: Vec<(u64, String)>,
}

impl Origin {
    pub(super) fn of(world: &View) -> Result<Option<Self>> {
        let Some(bytes) = world.metadata(&format!("{DOCUMENT}/origin"))? else { return Ok(None) };
        serde_json::from_slice(&bytes).map_err(|_| changed())
    }
}

/// The error for a kept document that cannot be used.
pub(super) fn changed() -> Error {
    Error::invalid(
        "metadata",
        "the Tiled map that is kept in `tiled` and `tiled/origin` was changed",
    )
}

pub(super) struct MapImport<'a, 'b, 'c> {
    target: &'a mut Target<'b, 'c>,
    /// The names of the groups that the reader is in.
    pub(super) groups: Vec<String>,
    size: Option<Size>,
    layers: Vec<(u64, String)>,
    current: Option<Layer<u32>>,
}

impl<'a, 'b, 'c> MapImport<'a, 'b, 'c> {
    pub(super) fn new(target: &'a mut Target<'b, 'c>) -> Self {
        Self { target, groups: Vec::new(), size: None, layers: Vec::new(), current: None }
    }

    /// `size` is `None` for an infinite map.
    pub(super) fn start(&mut self, size: Option<Size>) -> Result<()> {
        self.size = size;
        match size {
            Some(size) => {
                check_layer_size(size).and_then(|()| self.target.place([0, 0], size)).map(drop)
            }
            None => self.target.forgo_bounds(),
        }
    }

    pub(super) fn start_layer(&mut self, name: &str) -> Result<()> {
        let name = if name.is_empty() { "layer" } else { name };
        let path: Vec<_> = self.groups.iter().map(String::as_str).chain([name]).collect();
        let layer = self.target.layer(&path.join("/"), 0)?;
        self.layers.extend(self.target.report.layers.last().map(|name| (layer.id, name.clone())));
        self.current = Some(layer);
        Ok(())
    }

    pub(super) fn end_layer(&mut self) {
        self.current = None;
    }

    /// Takes the tiles of the current layer in an area of the map.
    pub(super) fn rows(&mut self, area: Area) -> Result<Rows<'_, 'c, u32>> {
        check_layer_size(area.size())?;
        if self.size.is_some() && area.x.min(area.y) < 0 {
            return Err(Error::invalid(
                "Tiled map",
                "a chunk is left of the map or above it, but the map is not infinite",
            ));
        }
        let area = self.target.place([area.x, area.y].map(i64::from), area.size())?;
        self.target.rows(self.current.expect("tiles are read only inside a layer"), area)
    }

    /// Names the current layer in an error. Decoders report bad data as errors of input and output.
    pub(super) fn explain(&self, error: Error) -> Error {
        let cause = match error {
            Error::Invalid { cause, .. } => cause,
            Error::Stream(cause) if cause.raw_os_error().is_none() => {
                format!("its tiles cannot be decoded: {}", printable(&cause.to_string()))
            }
            other => return other,
        };
        let layer = self.layers.last().filter(|_| self.current.is_some());
        let layer = layer.map(|(_, name)| format!("layer {}: ", quoted(name)));
        Error::invalid("Tiled map", layer.unwrap_or_default() + &cause)
    }

    /// Keeps the document. It takes the place of an earlier one only if it covers that one's tiles.
    pub(super) fn finish(
        self,
        syntax: Syntax,
        document: &[u8],
        folder: Option<PathBuf>,
    ) -> Result<()> {
        let at = self.target.options.at;
        objects::list(syntax, document, at, &mut self.target.report)?;
        let origin = Origin {
            syntax,
            folder: folder.and_then(|folder| folder.into_os_string().into_string().ok()),
            at: (at.x, at.y),
            size: self.size.map(|size| (size.width, size.height)),
            layers: self.layers,
        };
        let is_covered = |old: Origin| {
            old.at == origin.at && old.layers.iter().all(|layer| origin.layers.contains(layer))
        };
        let mut name = DOCUMENT.to_owned();
        if !Origin::of(self.target.tx)?.is_none_or(is_covered) {
            name = self.target.free_metadata_name(DOCUMENT);
            self.target.report.notes.push(format!(
                "exports will have the tilesets and objects of the world's first map: this one's are in the metadata {name:?}"
            ));
        }
        let origin = serde_json::to_vec(&origin).map_err(std::io::Error::from)?;
        self.target.tx.set_metadata(&name, document)?;
        self.target.tx.set_metadata(&format!("{name}/origin"), &origin)
    }
}
