//! What applying the difference between two models does to a third.

use std::collections::BTreeSet;

use bytegrid::world::Changes;
use bytegrid::{Area, BlockId, Grid, Shape};

use super::model::{Map, Model, ModelBlock, ModelLayer, Spot, require};

impl Model {
    /// Makes the changes from `old` to `new`, or only those in `crop`. Layers that come are put last.
    pub fn apply(&mut self, [old, new]: [&Self; 2], crop: Option<Area>) -> Option<()> {
        let crop = crop.map(|area| area.intersection(Area::ALL));
        let area = crop.unwrap_or(Area::ALL);
        for spot in spots_in(area, &old.ground, &new.ground) {
            let (was, found) = (old.ground.get(spot), self.ground.get(spot));
            let bits = was ^ new.ground.get(spot);
            let terrain = if bits & 3 == 0 { 0 } else { 3 };
            require((found ^ was) & (bits | terrain) == 0)?;
            self.ground.set(spot, found ^ bits);
        }
        apply_to_map(&mut self.walls, [&old.walls, &new.walls], area)?;
        apply_to_map(&mut self.data, [&old.data, &new.data], area)?;
        for pair in layer_pairs(old, new) {
            self.apply_to_layer(pair, crop)?;
        }
        let names: BTreeSet<_> = self.layers.iter().map(|layer| &layer.name).collect();
        require(names.len() == self.layers.len())?;

        let [going, coming] = changed_blocks([old, new], area);
        for block in going {
            require(self.blocks.remove(&self.migrated(block, old)?))?;
        }
        if crop.is_none() {
            self.apply_to_schema([old, new])?;
        }
        for block in coming {
            self.put_block(self.migrated(block, new)?)?;
        }
        self.keeps_its_bounds()
    }

    /// Another model's block, with the id that a grid would give it on taking this one's catalog.
    pub fn migrated(&self, block: &ModelBlock, from: &Self) -> Option<ModelBlock> {
        let mut grid = Grid::new((2, 2)).unwrap();
        grid.set_catalog(from.catalog.clone()).unwrap();
        grid.place_block((0, 0), block.id, &Shape::O).unwrap();
        if self.catalog != from.catalog {
            grid.migrate_catalog(self.catalog.clone(), &[]).ok()?;
        }
        Some(ModelBlock { id: grid.block_at((0, 0)).unwrap().unwrap().id, ..block.clone() })
    }

    fn apply_to_layer(&mut self, pair: [Option<&ModelLayer>; 2], crop: Option<Area>) -> Option<()> {
        let (layer, area) = (pair[0].or(pair[1]).unwrap(), crop.unwrap_or(Area::ALL));
        let blank = Map::new(layer.map.blank);
        let maps = pair.map(|layer| layer.map_or(&blank, |layer| &layer.map));
        let names = pair.map(|layer| layer.map(|layer| &layer.name));
        let Some(index) = self.layer_index(layer.serial) else {
            return match (pair, crop) {
                ([None, _], None) => {
                    self.layers.push(layer.clone());
                    Some(())
                }
                ([None, _] | [_, None], Some(_)) => Some(()),
                _ => require(
                    spots_in(area, maps[0], maps[1]).is_empty()
                        && (crop.is_some() || names[0] == names[1]),
                ),
            };
        };
        let ours = &mut self.layers[index];
        apply_to_map(&mut ours.map, maps, area)?;
        if crop.is_none() && names[0] != names[1] {
            require(names[0] == Some(&ours.name))?;
            match names[1] {
                Some(name) => ours.name.clone_from(name),
                None => require(self.layers.remove(index).map.values.is_empty())?,
            }
        }
        Some(())
    }

    fn apply_to_schema(&mut self, [old, new]: [&Self; 2]) -> Option<()> {
        self.bounds = changed(self.bounds, old.bounds, new.bounds)?;
        for (flag, name) in self.flag_names.iter_mut().enumerate() {
            *name = changed(&*name, &old.flag_names[flag], &new.flag_names[flag])?.clone();
        }
        for name in old.metadata.keys().chain(new.metadata.keys()).collect::<BTreeSet<_>>() {
            let [ours, old, new] =
                [&*self, old, new].map(|model| model.metadata.get(name).cloned());
            match changed(ours, old, new)? {
                Some(bytes) => self.metadata.insert(name.clone(), bytes),
                None => self.metadata.remove(name),
            };
        }
        let mut kinds = Vec::new();
        for id in (1..128).map(|id| BlockId::new(id).unwrap()) {
            let [ours, old, new] = [&*self, old, new].map(|model| model.catalog.get(id));
            kinds.extend(changed(ours, old, new)?.map(|kind| (id, kind.clone())));
        }
        // A kind turns only into one with a higher id, which must be there first.
        self.catalog = Default::default();
        kinds
            .into_iter()
            .rev()
            .try_for_each(|(id, kind)| self.catalog.insert(id, kind).ok().map(drop))
    }
}

fn changed<T: PartialEq>(ours: T, old: T, new: T) -> Option<T> {
    if old == new { Some(ours) } else { (ours == old).then_some(new) }
}

fn spots_in<T: Clone + PartialEq>(area: Area, old: &Map<T>, new: &Map<T>) -> Vec<Spot> {
    old.differences(new).into_iter().filter(|spot| spot.touches(area)).collect()
}

fn apply_to_map<T: Clone + PartialEq>(
    map: &mut Map<T>,
    [old, new]: [&Map<T>; 2],
    area: Area,
) -> Option<()> {
    spots_in(area, old, new).into_iter().try_for_each(|spot| {
        require(map.get(spot) == old.get(spot)).map(|()| map.set(spot, new.get(spot)))
    })
}

pub fn layer_pairs<'a>(old: &'a Model, new: &'a Model) -> Vec<[Option<&'a ModelLayer>; 2]> {
    let serials: BTreeSet<_> =
        old.layers.iter().chain(&new.layers).map(|layer| layer.serial).collect();
    let pair = |serial| [old, new].map(|model| Some(&model.layers[model.layer_index(serial)?]));
    serials.into_iter().map(pair).collect()
}

/// The blocks that go and come, and touch `area`.
fn changed_blocks([old, new]: [&Model; 2], area: Area) -> [Vec<&ModelBlock>; 2] {
    let changed = [old.blocks.difference(&new.blocks), new.blocks.difference(&old.blocks)];
    changed.map(|blocks| blocks.filter(|block| block.touches(area)).collect())
}

/// Every cell that differs, or has a side that does, is in one of the areas.
pub fn assert_areas_cover(changes: &Changes, old: &Model, new: &Model) {
    let mut spots = old.ground.differences(&new.ground);
    spots.extend(old.walls.differences(&new.walls));
    spots.extend(old.data.differences(&new.data));
    let blocks = old.blocks.symmetric_difference(&new.blocks);
    spots.extend(blocks.flat_map(|block| &block.cells).copied().map(Spot::cell));
    for pair in layer_pairs(old, new) {
        match pair {
            [Some(old), Some(new)] => spots.extend(old.map.differences(&new.map)),
            _ => spots.extend(pair.iter().flatten().flat_map(|layer| layer.map.values.keys())),
        }
    }
    let areas = changes.areas();
    for point in spots.iter().flat_map(|spot| [spot.point(), spot.other_point()]) {
        let is_covered = areas.iter().any(|area| area.contains(point));
        assert_eq!(is_covered, Area::ALL.contains(point), "{point} in {areas:?}");
    }
}
