//! Saying which parts of a world are meant.

use std::ffi::c_char;

use bytegrid::world::{Part, Selection};

use crate::args::{self, Growable, texts};
use crate::geometry::{bytegrid_area, optional_area};
use crate::status::{Failure, Result};

/// Any of the BYTEGRID_PART_ constants, joined with `|`.
pub type bytegrid_parts = u32;

/// Terrain, flags and walls.
pub const BYTEGRID_PART_CELLS: bytegrid_parts = 1;
/// Blocks and their kinds.
pub const BYTEGRID_PART_BLOCKS: bytegrid_parts = 2;
/// The data on blocks.
pub const BYTEGRID_PART_BLOCK_DATA: bytegrid_parts = 4;
/// The data on cells.
pub const BYTEGRID_PART_DATA: bytegrid_parts = 8;
/// Every layer and edge layer.
pub const BYTEGRID_PART_LAYERS: bytegrid_parts = 16;
/// All metadata.
pub const BYTEGRID_PART_METADATA: bytegrid_parts = 32;

/// Which parts of a world are meant. It is always optional, and by default is the whole world.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bytegrid_selection {
    /// The sizeof this struct.
    pub size: usize,
    /// Optional: only what is in this area or touches it, and no metadata but that named in `metadata`.
    pub area: *const bytegrid_area,
    /// The parts to leave out.
    pub without: bytegrid_parts,
    /// Optional: the names of the only layers to take in. NULL means all, and an empty list means none.
    pub layers: *const *const c_char,
    /// The length of `layers`.
    pub layer_count: usize,
    /// The names of layers to leave out.
    pub without_layers: *const *const c_char,
    /// The length of `without_layers`.
    pub without_layer_count: usize,
    /// Optional: the names of the only metadata to take in.
    pub metadata: *const *const c_char,
    /// The length of `metadata`.
    pub metadata_count: usize,
}

unsafe impl Growable for bytegrid_selection {}

pub(crate) unsafe fn selection_of(selection: *const bytegrid_selection) -> Result<Selection> {
    const PARTS: [Part; 6] =
        [Part::Cells, Part::Blocks, Part::BlockData, Part::Data, Part::Layers, Part::Metadata];
    let given = args::options(selection, "selection")?;
    if given.without >> PARTS.len() != 0 {
        return Err(Failure::invalid(format!("{} is not a bytegrid_parts", given.without)));
    }
    let mut selection = optional_area(given.area)?.map_or_else(Selection::all, Selection::area);
    for (bit, part) in PARTS.into_iter().enumerate() {
        let is_listed = part == Part::Layers && !given.layers.is_null()
            || part == Part::Metadata && !given.metadata.is_null();
        if given.without & 1 << bit != 0 || is_listed {
            selection = selection.without(part);
        }
    }
    let wanted = texts(given.layers, given.layer_count, "selection->layers")?;
    let unwanted =
        texts(given.without_layers, given.without_layer_count, "selection->without_layers")?;
    let metadata = texts(given.metadata, given.metadata_count, "selection->metadata")?;
    selection = metadata.into_iter().fold(selection, Selection::with_metadata);
    selection = wanted.into_iter().fold(selection, Selection::with_layer);
    Ok(unwanted.into_iter().fold(selection, Selection::without_layer))
}
