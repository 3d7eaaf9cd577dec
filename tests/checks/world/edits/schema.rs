//! Edits to the table of layers, the names, the metadata and the bounds.

use std::sync::atomic::{AtomicU64, Ordering};

use bytegrid::world::ValueType;
use bytegrid::{Area, Flag, with_value_type};

use super::super::model::{Map, ModelLayer, require};
use super::super::values::{self, Bits};
use super::Editor;

const NAMES: [&str; 6] = ["heat", "doors", "owner", "höhe", "two words", ""];

impl Editor<'_, '_, '_> {
    pub fn edit_table(&mut self) -> bool {
        let (name, count) = (self.dice.pick(&NAMES), self.model.layers.len() as u32);
        let is_free = !name.is_empty() && !self.model.has_layer_named(name);
        let index = self.dice.below(count + 2) as usize;
        let Some(old_name) = self.model.layers.get(index).map(|layer| layer.name.clone()) else {
            return self.add_layer(name, is_free);
        };
        if self.dice.one_in(2) {
            let result = self.tx.remove_layer(&old_name);
            self.model.layers.remove(index);
            return self.agree(result, |_| Some(()));
        }
        let result = self.tx.rename_layer(&old_name, name);
        self.model.layers[index].name = name.into();
        self.agree(result, |_| require(is_free || name == old_name))
    }

    fn add_layer(&mut self, name: &str, is_free: bool) -> bool {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let (value_type, on_edges) = (self.dice.pick(ValueType::ALL), self.dice.one_in(3));
        let blank = values::value(self.dice, value_type);
        let result = with_value_type!(value_type, T => match on_edges {
            true => self.tx.add_edge_layer(name, T::of(blank)).map(drop),
            false => self.tx.add_layer(name, T::of(blank)).map(drop),
        });
        let (serial, map) = (SERIAL.fetch_add(1, Ordering::Relaxed), Map::new(blank));
        self.model.layers.push(ModelLayer { serial, name: name.into(), value_type, on_edges, map });
        self.agree(result, |_| require(is_free))
    }

    pub fn set_names(&mut self) -> bool {
        let name = self.dice.pick(&NAMES);
        if self.dice.one_in(4) {
            let flag = self.dice.pick(&Flag::ALL);
            let result = self.tx.set_flag_name(flag, name);
            self.model.flag_names[flag as usize] = name.into();
            return self.agree(result, |_| Some(()));
        }
        let bytes = self.bytes();
        let result = self.tx.set_metadata(name, &bytes);
        self.model.metadata.insert(name.into(), bytes);
        self.model.metadata.retain(|_, bytes| !bytes.is_empty());
        self.agree(result, |_| require(!name.is_empty()))
    }

    /// Often as tight as the data allows, or a cell tighter.
    pub fn set_bounds(&mut self) -> bool {
        let extent = self.tx.extent().unwrap();
        let bounds = match self.dice.below(5) {
            0 => None,
            1 => Some(self.area().grown(20)),
            2 => extent.map(|area| area.grown(3).intersection(Area::ALL)),
            3 => extent.map(|area| Area { x: area.x + 1, width: area.width - 1, ..area }),
            _ => extent,
        };
        let result = self.tx.set_bounds(bounds);
        self.agree(result, |model| {
            model.bounds = bounds;
            require(Area::ALL.covers(model.writable())).and(model.keeps_its_bounds())
        })
    }
}
