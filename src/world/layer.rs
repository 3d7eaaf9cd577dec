//! Handles to layers, and what describes a layer.

use std::fmt;
use std::marker::PhantomData;

use super::tile::Width;
use super::tile::codec::Form;
use super::tree::plane::{CELLS, Spec};
use super::value::{Value, ValueType};
use super::view::edges::Half;
use super::wire::Put;
use crate::encoding::cell::Cell;
use crate::encoding::reader::Reader;
use crate::error::{Error, Result};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It works on the world that made it, on that world's snapshots, backups and replicas, and
        /// after a rename. Anywhere else it is an [error](Error::UnknownLayer).
        #[derive(Clone, Copy)]
        pub struct $name<T> {
            pub(crate) id: u64,
            /// Where the layer's plane was when the handle was made, to save a search.
            pub(crate) hint: usize,
            values: PhantomData<T>,
        }

        impl<T> $name<T> {
            pub(crate) const fn new(id: u64, hint: usize) -> Self {
                Self { id, hint, values: PhantomData }
            }
        }

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({:#x})", stringify!($name), self.id)
            }
        }
    )*};
}

handles! {
    /// A handle to a `T` on each cell, from [`Transaction::add_layer`](super::Transaction::add_layer)
    /// or [`View::layer`](super::View::layer).
    Layer;
    /// A handle to a `T` on each edge, stored once like a wall, from
    /// [`Transaction::add_edge_layer`](super::Transaction::add_edge_layer) or
    /// [`View::edge_layer`](super::View::edge_layer).
    EdgeLayer;
}

impl Layer<Cell> {
    /// The cells of any world, for the methods that take a layer.
    pub const CELLS: Self = Self::new(CELLS as u64, CELLS);
}

/// The description of a layer or an edge layer, from [`View::layers`](super::View::layers).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayerInfo {
    /// Random, so that no other layer of any world or fork has it. It is even and above all the
    /// fixed planes' ids, and the plane of an edge layer's lower edges has the next number.
    pub(crate) id: u64,
    pub(crate) name: String,
    pub(crate) value_type: ValueType,
    pub(crate) on_edges: bool,
    pub(crate) blank: u64,
}

impl LayerInfo {
    /// The name, which no other layer of the world has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type of its values.
    pub fn value_type(&self) -> ValueType {
        self.value_type
    }

    /// Whether it is an [`EdgeLayer`].
    pub fn on_edges(&self) -> bool {
        self.on_edges
    }

    /// Its value wherever none was written. `T` must be its type.
    pub fn blank<T: Value>(&self) -> Result<T> {
        self.expect(T::TYPE, self.on_edges).map(|()| T::from_word(self.blank))
    }

    pub(crate) fn new_id() -> u64 {
        (super::host::unique() | 1 << 63) & !1
    }

    pub(crate) fn width(&self) -> Width {
        self.value_type.width()
    }

    /// The ids of its planes: one, or those of the right and the lower edges.
    pub(crate) fn plane_ids(&self) -> std::ops::RangeInclusive<u64> {
        self.id..=self.id + u64::from(self.on_edges)
    }

    /// What each of its planes holds.
    pub(crate) fn plane_specs(&self) -> impl Iterator<Item = Spec> {
        self.plane_ids().map(|id| Spec { id, form: Form::Tiles(self.width()), blank: self.blank })
    }

    /// For each of its planes, the half of the edges that it holds, if it is an edge layer.
    pub(crate) fn halves(&self) -> &'static [Option<Half>] {
        if self.on_edges { &[Some(Half::Right), Some(Half::Down)] } else { &[None] }
    }

    /// Whether the two hold values of the same form, whatever their names.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (self.value_type, self.on_edges, self.blank)
            == (other.value_type, other.on_edges, other.blank)
    }

    pub(crate) fn expect(&self, value_type: ValueType, on_edges: bool) -> Result<()> {
        if (self.value_type, self.on_edges) == (value_type, on_edges) {
            return Ok(());
        }
        let describe = |value_type, on_edges| {
            format!("{value_type} on {}", if on_edges { "edges" } else { "cells" })
        };
        Err(Error::WrongLayerType {
            name: self.name.clone(),
            expected: describe(value_type, on_edges),
            found: describe(self.value_type, self.on_edges),
        })
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        out.extend(self.id.to_le_bytes());
        out.put_text(&self.name);
        out.extend([self.value_type as u8, self.on_edges.into()]);
        out.varint(self.blank);
    }

    pub(crate) fn decode(input: &mut Reader<'_>) -> Option<Self> {
        let id = input.u64().filter(|id| id >> 63 == 1 && id & 1 == 0)?;
        let name = input.text().filter(|name| !name.is_empty())?.into();
        let value_type = *ValueType::ALL.get(usize::from(input.u8()?))?;
        let (on_edges, blank) = (input.flag()?, input.varint()?);
        value_type.width().holds(blank).then_some(Self { id, name, value_type, on_edges, blank })
    }
}
