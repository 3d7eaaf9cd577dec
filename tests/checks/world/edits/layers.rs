//! Edits to the values of layers and edge layers.

use bytegrid::world::Value;
use bytegrid::{Area, Error, Side, with_value_type};

use super::super::model::{Model, Spot};
use super::super::values::{Bits, COMMON};
use super::Editor;

impl Editor<'_, '_, '_> {
    pub fn edit_layer(&mut self) -> bool {
        let index = self.dice.below(self.model.layers.len() as u32) as usize;
        let layer = &self.model.layers[index];
        with_value_type!(layer.value_type, T => match layer.on_edges {
            true => self.edit_edges::<T>(index),
            false => self.edit_values::<T>(index),
        })
    }

    fn edit_values<T: Value + Bits>(&mut self, index: usize) -> bool {
        let layer = self.tx.layer::<T>(&self.model.layers[index].name).unwrap();
        let (area, from, to) = (self.area(), self.value::<T>(), self.value::<T>());
        match self.dice.below(5) {
            0 => {
                let point = area.top_left();
                let result = self.tx.set_value(point, layer, to);
                self.agree(result, |model| model.write(index, point.into(), None, &[to]))
            }
            1 => {
                let result = self.tx.fill_value(area, layer, to);
                self.agree(result, |model| model.replace_values(index, area, None, to).map(drop))
            }
            2 => {
                let result = self.tx.replace_value(area, layer, from, to);
                self.agree(result, |model| model.replace_values(index, area, Some(from), to))
            }
            3 => {
                let values = self.values::<T>(area);
                let result = self.tx.write(area, layer, &values);
                self.agree(result, |model| model.write(index, area, None, &values))
            }
            _ => {
                let steps: Vec<_> = (0..6).map(|_| (self.point(), self.value::<T>())).collect();
                let mut cursor = self.tx.cursor_mut(layer).unwrap();
                for (point, value) in steps {
                    match (cursor.set(point, value), self.model.allows(point)) {
                        (Ok(()), Some(())) => {
                            self.model.layers[index].map.set(Spot::cell(point), value.bits());
                        }
                        (Err(Error::TransactionTooLarge { .. }), _) | (Err(_), None) => {}
                        other => panic!("{other:?} at {point}"),
                    }
                    let expected = self.model.layers[index].map.get(Spot::cell(point));
                    let expected = Area::ALL.contains(point).then_some(expected);
                    assert_eq!(cursor.get(point).ok().map(T::bits), expected);
                }
                true
            }
        }
    }

    fn edit_edges<T: Value + Bits>(&mut self, index: usize) -> bool {
        let layer = self.tx.edge_layer::<T>(&self.model.layers[index].name).unwrap();
        let (area, from, to) = (self.area(), self.value::<T>(), self.value::<T>());
        let side = self.dice.pick(&Side::ALL);
        match self.dice.below(4) {
            0 => {
                let point = area.top_left();
                let result = self.tx.set_edge(point, side, layer, to);
                self.agree(result, |model| model.write(index, point.into(), Some(side), &[to]))
            }
            1 => {
                let result = self.tx.fill_edges(area, layer, to);
                self.agree(result, |model| model.replace_values(index, area, None, to).map(drop))
            }
            2 => {
                let result = self.tx.replace_edges(area, layer, from, to);
                self.agree(result, |model| model.replace_values(index, area, Some(from), to))
            }
            _ => {
                let values = self.values::<T>(area);
                let result = self.tx.write_edges(area, side, layer, &values);
                self.agree(result, |model| model.write(index, area, Some(side), &values))
            }
        }
    }

    fn value<T: Bits>(&mut self) -> T {
        T::of(self.dice.pick(&COMMON))
    }

    /// A few values that repeat, or many that do not.
    fn values<T: Bits>(&mut self, area: Area) -> Vec<T> {
        let (mut noise, variety) = (self.dice.noise(), self.dice.pick(&[1, 2, 5, 200, u32::MAX]));
        let value = |_| T::of(u64::from(noise.below(variety)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        area.positions().map(value).collect()
    }
}

impl Model {
    fn write<T: Bits>(
        &mut self,
        index: usize,
        area: Area,
        side: Option<Side>,
        values: &[T],
    ) -> Option<()> {
        for (point, value) in area.positions().zip(values) {
            let spot = side.map_or(Spot::cell(point), |side| Spot::edge(point, side));
            self.layers[index].map.set(spot, value.bits());
        }
        self.allows(area)
    }

    fn replace_values<T: Bits>(
        &mut self,
        index: usize,
        area: Area,
        from: Option<T>,
        to: T,
    ) -> Option<u64> {
        self.allows(area)?;
        let layer = &mut self.layers[index];
        let mut spots = Spot::all_in(area, layer.on_edges);
        spots.retain(|&spot| from.is_none_or(|from| layer.map.get(spot) == from.bits()));
        spots.iter().for_each(|&spot| layer.map.set(spot, to.bits()));
        Some(spots.len() as u64)
    }
}
