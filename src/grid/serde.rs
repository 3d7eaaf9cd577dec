//! `Serialize` and a checked `Deserialize` for grids, catalogs and shapes.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Grid;
use super::storage::Storage;
use crate::catalog::Catalog;
use crate::encoding::cell::Flag;
use crate::encoding::labels;
use crate::encoding::region::Region;
use crate::encoding::shape::Shape;
use crate::error::Result;
use crate::geometry::Size;

/// Nothing is allocated on the word of `size`: it is only compared with the bytes that came.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Grid", deny_unknown_fields)]
struct Parts<'a> {
    size: Size,
    flag_names: [Cow<'a, str>; 4],
    #[serde(borrow, with = "serde_bytes")]
    metadata: Cow<'a, [u8]>,
    #[serde(borrow, with = "serde_bytes")]
    top_walls: Cow<'a, [u8]>,
    #[serde(borrow, with = "serde_bytes")]
    left_walls: Cow<'a, [u8]>,
    catalog: Cow<'a, Catalog>,
    #[serde(borrow, with = "serde_bytes")]
    cells: Cow<'a, [u8]>,
    #[serde(borrow, with = "serde_bytes")]
    bricks: Option<Cow<'a, [u8]>>,
}

impl Parts<'_> {
    fn into_grid(self) -> Result<Grid> {
        let front = [
            alloc::vec![0; labels::METADATA],
            self.top_walls.into(),
            self.left_walls.into(),
            Vec::new(),
        ];
        let mut grid = Grid::from_regions(
            self.size,
            front,
            self.cells.into(),
            self.bricks.map(Cow::into_owned),
        )?;
        Flag::ALL
            .into_iter()
            .zip(self.flag_names)
            .try_for_each(|(flag, name)| grid.set_flag_name(flag, &name))?;
        grid.set_metadata(&self.metadata)?;
        grid.set_catalog(self.catalog.into_owned())?;
        Ok(grid)
    }
}

/// A grid that is in a file is checked first, and it is an error if it is damaged.
impl<S: Storage> Serialize for Grid<S> {
    fn serialize<T: Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        self.storage.check().map_err(serde::ser::Error::custom)?;
        let parts = Parts {
            size: self.size(),
            flag_names: Flag::ALL.map(|flag| self.flag_name(flag).into()),
            metadata: self.metadata().into(),
            top_walls: self.bytes(Region::TopWalls).into(),
            left_walls: self.bytes(Region::LeftWalls).into(),
            catalog: Cow::Borrowed(self.catalog()),
            cells: self.cell_bytes().into(),
            bricks: self.brick_bytes().map(Into::into),
        };
        parts.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Parts::deserialize(deserializer)?.into_grid().map_err(D::Error::custom)
    }
}

/// A map from id to kind.
impl Serialize for Catalog {
    fn serialize<T: Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Catalog {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_kinds(Deserialize::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// A string such as `"###/.#."`.
impl Serialize for Shape {
    fn serialize<T: Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        serializer.serialize_str(&alloc::format!("{self}"))
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
