//! Holding a whole view to a model. Each value of the model is read, and the blanks are counted over
//! all the world, so nothing can hide anywhere.

use std::collections::BTreeSet;

use bytegrid::world::View;
use bytegrid::{Area, Cell, Flag, Pattern, Point, Terrain, with_value_type};

use super::model::{Model, ModelBlock, ModelLayer};
use super::values::Bits;

impl Model {
    pub fn assert_matches(&self, view: &View) {
        self.assert_matches_but_for_blocks(view);
        self.assert_blocks_match(view, Area::ALL);
        assert_eq!(view.count_blocks().unwrap(), self.blocks.len() as u64);
        let Area { x, y, .. } = self.writable();
        let cells = self.spots().map(|spot| spot.point());
        let cells = cells.map(|point| Area::from(Point::new(point.x.max(x), point.y.max(y))));
        assert_eq!(view.extent().unwrap(), cells.reduce(Area::union));
    }

    pub fn assert_matches_but_for_blocks(&self, view: &View) {
        assert_eq!((view.bounds(), view.catalog()), (self.bounds, &self.catalog));
        assert_eq!(Flag::ALL.map(|flag| view.flag_name(flag)), self.flag_names);
        let named = |name: &str| (name.to_owned(), view.metadata(name).unwrap().unwrap().to_vec());
        assert_eq!(self.metadata, view.metadata_names().map(named).collect());

        for spot in self.ground.values.keys() {
            let cell = view.get(spot.point()).unwrap().with_right_wall(false).with_down_wall(false);
            assert_eq!(cell.to_byte(), self.ground.get(*spot), "cell {}", spot.point());
        }
        let bare = Pattern::from(Terrain::Grass).with_flags_of(Cell::default());
        assert_eq!(
            self.writable().cell_count() - view.count(Area::ALL, bare).unwrap(),
            self.ground.values.len() as u64
        );
        for (point, side) in self.walls.values.keys().map(|spot| spot.as_side()) {
            assert!(view.wall(point, side).unwrap(), "wall {point} {side}");
        }
        assert_eq!(view.count_walls(Area::ALL).unwrap(), self.walls.values.len() as u64);

        let found = view.data_in(Area::ALL).unwrap().map(Result::unwrap);
        let expected = self.data.values.iter().map(|(spot, data)| (spot.point(), data.clone()));
        assert_eq!(
            found.map(|(point, data)| (point, data.to_vec())).collect::<BTreeSet<_>>(),
            expected.collect()
        );

        let table =
            view.layers().iter().map(|info| (info.name(), info.value_type(), info.on_edges()));
        let expected =
            self.layers.iter().map(|layer| (&*layer.name, layer.value_type, layer.on_edges));
        assert_eq!(table.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        self.layers.iter().for_each(|layer| assert_layer_matches(layer, view));
    }

    pub fn assert_blocks_match(&self, view: &View, area: Area) {
        let whole = |origin| {
            let footprint = view.footprint(origin).unwrap().unwrap();
            let cells: BTreeSet<_> = footprint.positions().collect();
            let data = view.block_data(cells.last().unwrap()).unwrap().unwrap_or_default();
            assert_eq!(cells.first(), Some(&origin));
            ModelBlock { cells, id: footprint.block.id, data: data.to_vec() }
        };
        let mut found: Vec<_> =
            view.blocks_in(area).unwrap().map(|block| whole(block.unwrap().origin)).collect();
        found.sort();
        let expected = self.blocks.iter().filter(|block| block.touches(area));
        assert_eq!(found, expected.cloned().collect::<Vec<_>>());
    }
}

fn assert_layer_matches(
    ModelLayer { name, value_type, on_edges, map, .. }: &ModelLayer,
    view: &View,
) {
    let all = view.bounds().unwrap_or(Area::ALL);
    let edge_count = 2 * all.cell_count() + u64::from(all.width) + u64::from(all.height);
    let others = with_value_type!(*value_type, T => {
        assert_eq!(view.layer_info(name).unwrap().blank::<T>().unwrap().bits(), map.blank);
        if *on_edges {
            let layer = view.edge_layer::<T>(name).unwrap();
            for (spot, &value) in &map.values {
                let (point, side) = spot.as_side();
                assert_eq!(view.edge(point, side, layer).unwrap().bits(), value, "{name} {point} {side}");
            }
            edge_count - view.count_edges(Area::ALL, layer, T::of(map.blank)).unwrap()
        } else {
            let layer = view.layer::<T>(name).unwrap();
            for (point, &value) in map.values.iter().map(|(spot, value)| (spot.point(), value)) {
                assert_eq!(view.value(point, layer).unwrap().bits(), value, "{name} {point}");
            }
            all.cell_count() - view.count_value(Area::ALL, layer, T::of(map.blank)).unwrap()
        }
    });
    assert_eq!(others, map.values.len() as u64, "values in {name}");
}
