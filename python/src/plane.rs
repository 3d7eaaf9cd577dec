//! The values that an array stands for, with their type erased.
//!
//! Values cross as the bytes of NumPy's own layout, so only this and `item` are generic.

use bytegrid::world::{EdgeLayer, Layer, Transaction, Value, ValueType, View};
use bytegrid::{Area, Cell, Point, Result, Side, with_value_type};

use crate::item::Item;

/// The cells, a layer, or one side of an edge layer.
pub trait Plane: Send + Sync {
    /// The type of the array's items.
    fn value_type(&self) -> ValueType;
    fn blank(&self) -> Vec<u8>;
    fn read(&self, view: &View, area: Area, bytes: &mut [u8]) -> Result<()>;
    fn write(&self, tx: &mut Transaction<'_>, area: Area, bytes: &[u8]) -> Result<()>;
    fn set(&self, tx: &mut Transaction<'_>, cell: Point, value: &[u8]) -> Result<()>;
    /// For an edge layer, this and `fill` take in all four sides.
    fn count(&self, view: &View, area: Area, value: &[u8]) -> Result<u64>;
    fn fill(&self, tx: &mut Transaction<'_>, area: Area, value: &[u8]) -> Result<()>;
}

/// The cells if there is no name, and otherwise a layer, which is on edges if there is a side.
pub fn find(view: &View, name: Option<&str>, side: Option<Side>) -> Result<Box<dyn Plane>> {
    let Some(name) = name else {
        return Ok(Box::new(OnCells {
            layer: Layer::CELLS,
            blank: Cell::default(),
            value_type: ValueType::U8,
        }));
    };
    let info = view.layer_info(name)?;
    with_value_type!(info.value_type(), T => Ok(match side {
        None => Box::new(OnCells { layer: view.layer::<T>(name)?, blank: info.blank()?, value_type: T::TYPE }),
        Some(side) => Box::new(OnEdges { layer: view.edge_layer::<T>(name)?, blank: info.blank()?, side }),
    }))
}

/// A layer of either kind, where the side does not matter.
pub fn find_any(view: &View, name: Option<&str>) -> Result<Box<dyn Plane>> {
    let info = name.map(|name| view.layer_info(name)).transpose()?;
    find(view, name, info.is_some_and(|info| info.on_edges()).then_some(Side::Right))
}

pub fn add(
    tx: &mut Transaction<'_>,
    name: &str,
    value_type: ValueType,
    blank: &[u8],
    on_edges: bool,
) -> Result<()> {
    with_value_type!(value_type, T => match on_edges {
        true => tx.add_edge_layer(name, T::one(blank)).map(drop),
        false => tx.add_layer(name, T::one(blank)).map(drop),
    })
}

struct OnCells<T> {
    layer: Layer<T>,
    blank: T,
    value_type: ValueType,
}

impl<T: Item> Plane for OnCells<T> {
    fn value_type(&self) -> ValueType {
        self.value_type
    }

    fn blank(&self) -> Vec<u8> {
        self.blank.to_bytes()
    }

    fn read(&self, view: &View, area: Area, bytes: &mut [u8]) -> Result<()> {
        T::read(area, bytes, &|area, values| view.read_into(area, self.layer, values))
    }

    fn write(&self, tx: &mut Transaction<'_>, area: Area, bytes: &[u8]) -> Result<()> {
        tx.write(area, self.layer, &T::all(bytes))
    }

    fn set(&self, tx: &mut Transaction<'_>, cell: Point, value: &[u8]) -> Result<()> {
        tx.set_value(cell, self.layer, T::one(value))
    }

    fn count(&self, view: &View, area: Area, value: &[u8]) -> Result<u64> {
        view.count_value(area, self.layer, T::one(value))
    }

    fn fill(&self, tx: &mut Transaction<'_>, area: Area, value: &[u8]) -> Result<()> {
        tx.fill_value(area, self.layer, T::one(value))
    }
}

struct OnEdges<T> {
    layer: EdgeLayer<T>,
    blank: T,
    side: Side,
}

impl<T: Item + Value> Plane for OnEdges<T> {
    fn value_type(&self) -> ValueType {
        T::TYPE
    }

    fn blank(&self) -> Vec<u8> {
        self.blank.to_bytes()
    }

    fn read(&self, view: &View, area: Area, bytes: &mut [u8]) -> Result<()> {
        T::read(area, bytes, &|area, values| {
            view.read_edges_into(area, self.side, self.layer, values)
        })
    }

    fn write(&self, tx: &mut Transaction<'_>, area: Area, bytes: &[u8]) -> Result<()> {
        tx.write_edges(area, self.side, self.layer, &T::all(bytes))
    }

    fn set(&self, tx: &mut Transaction<'_>, cell: Point, value: &[u8]) -> Result<()> {
        tx.set_edge(cell, self.side, self.layer, T::one(value))
    }

    fn count(&self, view: &View, area: Area, value: &[u8]) -> Result<u64> {
        view.count_edges(area, self.layer, T::one(value))
    }

    fn fill(&self, tx: &mut Transaction<'_>, area: Area, value: &[u8]) -> Result<()> {
        tx.fill_edges(area, self.layer, T::one(value))
    }
}
