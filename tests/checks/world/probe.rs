//! Every way of reading an area, against the model.

use bytegrid::world::{Layer, Value, View};
use bytegrid::{Area, Cell, Point, Result, Side, with_value_type};

use super::super::dice::Dice;
use super::model::{Model, ModelLayer, Spot};
use super::values::{self, Bits};

pub fn probe(dice: &mut Dice<'_>, view: &View, model: &Model, area: Area) {
    if !Area::ALL.covers(area) {
        assert!(view.count(area, Cell::default()).is_err() && view.window(area).is_err());
        return;
    }
    cells(dice, view, model, area);
    model.assert_blocks_match(view, area);
    let breakable = model.blocks.iter().filter(|block| model.catalog.hits_left(block.id).is_some());
    assert_eq!(view.count_breakable().unwrap(), breakable.count() as u64);
    for layer in &model.layers {
        let (value, side) = (values::value(dice, layer.value_type), dice.pick(&Side::ALL));
        with_value_type!(layer.value_type, T => match layer.on_edges {
            true => edges(view, layer, area, side, T::of(value)),
            false => values(view, layer, area, T::of(value)),
        });
    }
}

fn cells(dice: &mut Dice<'_>, view: &View, model: &Model, area: Area) {
    let expected: Vec<_> = area.positions().map(|point| model.cell(point)).collect();
    let mut cells = vec![Cell::from_byte(0xA5); expected.len()];
    view.read_into(area, Layer::CELLS, &mut cells).unwrap();
    assert_eq!(cells, expected);

    let pattern = dice.pattern();
    let matches = |point: &Point| pattern.matches(model.cell(*point));
    let found = view.find(area, pattern).unwrap().map(|point| point.map(Spot::cell));
    let count = view.count(area, pattern);
    assert_finds(found, count, inside(view, area), false, |spot| matches(&spot.point()));
    let walls = view.walls_in(area).unwrap().map(|edge| edge.map(|edge| inner_edge(area, edge)));
    assert_finds(walls, view.count_walls(area), inside(view, area), true, |spot| {
        model.walls.get(spot)
    });

    for point in area.positions().take(30) {
        let has_wall = |side| model.walls.get(Spot::edge(point, side));
        let walls = view.walls(point).unwrap();
        assert_eq!(Side::ALL.map(|side| walls.has(side)), Side::ALL.map(has_wall));
        let beside = Side::ALL.map(|side| (point.step(side), side)).into_iter();
        let open =
            beside.filter(|&(next, side)| !has_wall(side) && model.writable().contains(next));
        assert!(view.open_neighbours(point).unwrap().eq(open));

        let around = Area::from(point).grown(1).intersection(model.writable()).positions();
        let count = around.filter(|other| *other != point && matches(other)).count() as u8;
        assert_eq!(view.count_neighbours(point, pattern).ok(), model.allows(point).map(|()| count));
        let block = view.block_at(point).unwrap().map(|block| (block.origin, block.id));
        assert_eq!(block, model.block_at(point).map(|block| (block.origin(), block.id)));
        assert_eq!(
            *view.data(point).unwrap().unwrap_or_default(),
            model.data.get(Spot::cell(point))
        );
    }
}

fn values<T: Value + Bits>(view: &View, model: &ModelLayer, area: Area, value: T) {
    let layer = view.layer::<T>(&model.name).unwrap();
    let (mut read, mut cursor) =
        (vec![value; area.cell_count() as usize], view.cursor(layer).unwrap());
    view.read_into(area, layer, &mut read).unwrap();
    for (point, read) in area.positions().zip(read) {
        let expected = model.map.get(Spot::cell(point));
        assert_eq!([read.bits(), cursor.get(point).unwrap().bits()], [expected; 2], "{point}");
    }
    let found = view.find_value(area, layer, value).unwrap().map(|point| point.map(Spot::cell));
    let count = view.count_value(area, layer, value);
    assert_finds(found, count, inside(view, area), false, |spot| {
        model.map.get(spot) == value.bits()
    });
}

fn edges<T: Value + Bits>(view: &View, model: &ModelLayer, area: Area, side: Side, value: T) {
    let layer = view.edge_layer::<T>(&model.name).unwrap();
    let read = view.read_edges(area, side, layer).unwrap();
    for (point, read) in area.positions().zip(read) {
        assert_eq!(read.bits(), model.map.get(Spot::edge(point, side)), "{point} {side}");
    }
    let found = view.find_edges(area, layer, value).unwrap();
    let found = found.map(|edge| edge.map(|edge| inner_edge(area, edge)));
    let count = view.count_edges(area, layer, value);
    assert_finds(found, count, inside(view, area), true, |spot| {
        model.map.get(spot) == value.bits()
    });
}

fn inside(view: &View, area: Area) -> Area {
    area.intersection(view.bounds().unwrap_or(Area::ALL))
}

fn inner_edge(area: Area, (point, side): (Point, Side)) -> Spot {
    assert!(area.contains(point));
    Spot::edge(point, side)
}

fn assert_finds(
    found: impl Iterator<Item = Result<Spot>>,
    count: Result<u64>,
    area: Area,
    on_edges: bool,
    is_wanted: impl Fn(Spot) -> bool,
) {
    let mut found: Vec<_> = found.map(Result::unwrap).collect();
    found.sort();
    let expected = Spot::all_in(area, on_edges).into_iter().filter(|&spot| is_wanted(spot));
    assert_eq!(found, expected.collect::<Vec<_>>());
    assert_eq!(count.unwrap(), found.len() as u64);
}
