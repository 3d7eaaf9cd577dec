//! All that describes a world and is not in its tiles: bounds, names, kinds and the table of layers.

use std::collections::{BTreeMap, HashSet};

use super::kinds::Renames;
use super::layer::LayerInfo;
use super::tile::SIDE;
use super::tree::plane::{BLOCK_DATA, BRICKS, CELL_DATA, CELLS, FIXED, METADATA, Spec};
use super::wire::{FormatVersion, Put};
use crate::catalog::Catalog;
use crate::encoding::labels;
use crate::encoding::reader::Reader;
use crate::error::{Error, Result, check_len};
use crate::geometry::{Area, Point};

pub(crate) const MAX_LAYERS: usize = 1024;
/// Each entry of metadata has a cell of its own in the first tile of its plane.
pub(crate) const MAX_METADATA_NAMES: usize = SIDE * SIDE;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Schema {
    pub(crate) bounds: Option<Area>,
    pub(crate) flag_names: [String; 4],
    pub(crate) catalog: Catalog,
    pub(crate) renames: Renames,
    /// The layers and edge layers, oldest first.
    pub(crate) layers: Vec<LayerInfo>,
    /// The number of each entry of metadata.
    pub(crate) metadata: BTreeMap<String, usize>,
}

impl Schema {
    pub(crate) fn layer_named(&self, name: &str) -> Option<&LayerInfo> {
        self.layers.iter().find(|layer| layer.name == name)
    }

    /// Returns the layer that has the id of `other`, which is from another world or commit, or else the one
    /// that has its name.
    pub(crate) fn counterpart(&self, other: &LayerInfo) -> Option<&LayerInfo> {
        self.layers
            .iter()
            .find(|layer| layer.id == other.id)
            .or_else(|| self.layer_named(&other.name))
    }

    /// What each plane holds: the fixed ones, and then those of each layer.
    pub(crate) fn plane_specs(&self) -> impl Iterator<Item = Spec> {
        let fixed = (0..).zip(FIXED).map(|(id, form)| Spec { id, form, blank: 0 });
        fixed.chain(self.layers.iter().flat_map(LayerInfo::plane_specs))
    }

    /// About how much memory it holds.
    pub(crate) fn memory(&self) -> usize {
        const ENTRY: usize = 128;
        size_of::<Self>() + ENTRY * (self.layers.len() + self.metadata.len() + self.catalog.len())
    }

    /// Returns, for each number, whether an entry of metadata has it.
    pub(crate) fn metadata_numbers(&self) -> [bool; MAX_METADATA_NAMES] {
        let mut is_taken = [false; MAX_METADATA_NAMES];
        self.metadata.values().for_each(|&number| is_taken[number] = true);
        is_taken
    }

    /// Returns the cell that holds an entry of metadata in its plane.
    pub(crate) fn metadata_point(number: usize) -> Point {
        Point::new((number % SIDE) as i32, (number / SIDE) as i32)
    }

    /// Says in words what a plane holds in `area`, for an error's message.
    pub(crate) fn describe(&self, plane_id: u64, area: Area) -> String {
        if let Some(layer) = self.layers.iter().find(|layer| layer.plane_ids().contains(&plane_id))
        {
            return format!("layer {:?}", layer.name);
        }
        match plane_id as usize {
            CELLS => "the cells".into(),
            BRICKS => "the blocks".into(),
            CELL_DATA => "the data on cells".into(),
            BLOCK_DATA => "the data on blocks".into(),
            other => {
                debug_assert_eq!(other, METADATA);
                let inside =
                    |(_, number): &(_, &usize)| area.contains(Self::metadata_point(**number));
                let names: Vec<_> =
                    self.metadata.iter().filter(inside).map(|(name, _)| name).take(8).collect();
                format!("the metadata {names:?}")
            }
        }
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        out.option(self.bounds, Put::area);
        self.flag_names.iter().for_each(|name| out.put_text(name));
        out.sized(&self.catalog.to_bytes());
        out.list(self.layers.iter(), |out, layer| layer.encode(out));
        out.list(self.metadata.iter(), |out, (name, &number)| {
            out.put_text(name);
            out.varint(number as u64);
        });
        self.renames.encode(out);
    }

    pub(crate) fn decode(input: &mut Reader<'_>, format: FormatVersion) -> Option<Self> {
        let bounds = input.option(|input| input.area(Area::ALL))?;
        let mut name = || decode_flag_name(input);
        let flag_names = [name()?, name()?, name()?, name()?];
        let catalog = Catalog::from_bytes(input.sized()?).ok()?;
        let layers = input.list(MAX_LAYERS, LayerInfo::decode)?;
        let metadata = input.list(MAX_METADATA_NAMES, |input| {
            Some((
                input.text()?.to_owned(),
                input.varint().filter(|&number| number < MAX_METADATA_NAMES)?,
            ))
        })?;
        let renames = Renames::decode(input, format)?;
        let are_distinct = all_differ(layers.iter().map(|layer| layer.id))
            && all_differ(layers.iter().map(|layer| &layer.name))
            && all_differ(metadata.iter().map(|(_, number)| number))
            && metadata.is_sorted_by(|(a, _), (b, _)| a < b);
        are_distinct.then(|| Self {
            bounds,
            flag_names,
            catalog,
            renames,
            layers,
            metadata: metadata.into_iter().collect(),
        })
    }
}

pub(crate) fn decode_flag_name(input: &mut Reader<'_>) -> Option<String> {
    input.text().filter(|name| labels::encode_name(name).is_ok()).map(String::from)
}

fn all_differ<T: Eq + std::hash::Hash>(mut items: impl Iterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.all(|item| seen.insert(item))
}

/// Refuses a name for a layer or for metadata that is empty or over 255 bytes.
pub(crate) fn check_name(name: &str) -> Result<()> {
    if name.is_empty() {
        return Err(Error::invalid("name", "it is empty"));
    }
    check_len("the name", name.len(), u8::MAX.into())
}
