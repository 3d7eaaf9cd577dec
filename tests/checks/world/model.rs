//! A world as plain maps, with no tiles, no links and no owners of edges.

use std::collections::{BTreeMap, BTreeSet};

use bytegrid::world::ValueType;
use bytegrid::{Area, BlockId, Catalog, Cell, Point, Shape, Side};

/// The middle of a cell or of an edge, in doubled coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot(pub i64, pub i64);

impl Spot {
    pub fn cell(point: Point) -> Self {
        Self(2 * i64::from(point.x) + 1, 2 * i64::from(point.y) + 1)
    }

    pub fn edge(point: Point, side: Side) -> Self {
        let (Self(ax, ay), Self(bx, by)) = (Self::cell(point), Self::cell(point.step(side)));
        Self((ax + bx) / 2, (ay + by) / 2)
    }

    /// The cells of `area`, or the edges on any side of them.
    pub fn all_in(area: Area, on_edges: bool) -> BTreeSet<Self> {
        let edges = |point| Side::ALL.map(|side| Self::edge(point, side));
        match on_edges {
            true => area.positions().flat_map(edges).collect(),
            false => area.positions().map(Self::cell).collect(),
        }
    }

    /// The cell itself, or the one on the left of the edge or above it.
    pub fn point(self) -> Point {
        Point::new(((self.0 - 1) >> 1) as i32, ((self.1 - 1) >> 1) as i32)
    }

    /// The cell itself, or the one on the right of the edge or below it.
    pub fn other_point(self) -> Point {
        Point::new((self.0 >> 1) as i32, (self.1 >> 1) as i32)
    }

    pub fn touches(self, area: Area) -> bool {
        area.contains(self.point()) || area.contains(self.other_point())
    }

    /// An edge as a side of a cell that a world can have.
    pub fn as_side(self) -> (Point, Side) {
        let (point, other) = (self.point(), self.other_point());
        let (from, to) = if Area::ALL.contains(point) { (point, other) } else { (other, point) };
        (from, from.side_towards(to).unwrap())
    }
}

/// A value on every spot. Only those that are not blank are kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Map<T> {
    pub blank: T,
    pub values: BTreeMap<Spot, T>,
}

impl<T: Clone + PartialEq> Map<T> {
    pub fn new(blank: T) -> Self {
        Self { blank, values: BTreeMap::new() }
    }

    pub fn get(&self, spot: Spot) -> T {
        self.values.get(&spot).unwrap_or(&self.blank).clone()
    }

    pub fn set(&mut self, spot: Spot, value: T) {
        match value == self.blank {
            true => self.values.remove(&spot),
            false => self.values.insert(spot, value),
        };
    }

    pub fn clear(&mut self, area: Area) {
        self.values.retain(|spot, _| !spot.touches(area));
    }

    /// The spots at which the two differ.
    pub fn differences(&self, other: &Self) -> BTreeSet<Spot> {
        let spots = self.values.keys().chain(other.values.keys()).copied();
        spots.filter(|&spot| self.get(spot) != other.get(spot)).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelLayer {
    /// Stays through renames, and is given to no other layer.
    pub serial: u64,
    pub name: String,
    pub value_type: ValueType,
    pub on_edges: bool,
    pub map: Map<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModelBlock {
    pub cells: BTreeSet<Point>,
    pub id: BlockId,
    pub data: Vec<u8>,
}

impl ModelBlock {
    pub fn new(top_left: Point, id: BlockId, shape: &Shape, data: Vec<u8>) -> Self {
        let cells = shape.positions().map(|pos| top_left.offset(pos.x as i32, pos.y as i32));
        Self { cells: cells.collect(), id, data }
    }

    pub fn origin(&self) -> Point {
        *self.cells.first().unwrap()
    }

    pub fn bounds(&self) -> Area {
        self.cells.iter().map(|&cell| Area::from(cell)).fold(Area::default(), Area::union)
    }

    pub fn shape(&self) -> Shape {
        let Area { x, y, .. } = self.bounds();
        Shape::from_cells(self.cells.iter().map(|cell| (cell.x.abs_diff(x), cell.y.abs_diff(y))))
            .unwrap()
    }

    pub fn touches(&self, area: Area) -> bool {
        self.cells.iter().any(|cell| area.contains(cell))
    }

    pub fn is_cut_by(&self, area: Area) -> bool {
        self.touches(area) && !area.covers(self.bounds())
    }
}

/// All that a world holds. The default is a new world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    pub bounds: Option<Area>,
    pub flag_names: [String; 4],
    pub catalog: Catalog,
    pub metadata: BTreeMap<String, Vec<u8>>,
    /// The byte of each cell's terrain and flags.
    pub ground: Map<u8>,
    pub walls: Map<bool>,
    pub data: Map<Vec<u8>>,
    pub layers: Vec<ModelLayer>,
    pub blocks: BTreeSet<ModelBlock>,
}

/// `None` stands for an edit that the world must refuse.
pub fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

impl Model {
    pub fn writable(&self) -> Area {
        self.bounds.unwrap_or(Area::ALL)
    }

    pub fn allows(&self, area: impl Into<Area>) -> Option<()> {
        require(self.writable().covers(area.into()))
    }

    pub fn cell(&self, point: Point) -> Cell {
        Cell::from_byte(self.ground.get(Spot::cell(point)))
            .with_right_wall(self.walls.get(Spot::edge(point, Side::Right)))
            .with_down_wall(self.walls.get(Spot::edge(point, Side::Down)))
    }

    pub fn set_cell(&mut self, point: Point, cell: Cell) {
        let ground = cell.with_right_wall(false).with_down_wall(false);
        self.ground.set(Spot::cell(point), ground.to_byte());
        self.walls.set(Spot::edge(point, Side::Right), cell.right_wall());
        self.walls.set(Spot::edge(point, Side::Down), cell.down_wall());
    }

    pub fn block_at(&self, point: Point) -> Option<&ModelBlock> {
        self.blocks.iter().find(|block| block.cells.contains(&point))
    }

    pub fn take_block(&mut self, point: Point) -> Option<ModelBlock> {
        self.blocks.take(&self.block_at(point)?.clone())
    }

    pub fn put_block(&mut self, block: ModelBlock) -> Option<()> {
        self.allows(block.bounds())?;
        require(self.blocks.iter().all(|other| other.cells.is_disjoint(&block.cells)))?;
        self.blocks.insert(block);
        Some(())
    }

    pub fn layer_index(&self, serial: u64) -> Option<usize> {
        self.layers.iter().position(|layer| layer.serial == serial)
    }

    pub fn has_layer_named(&self, name: &str) -> bool {
        self.layers.iter().any(|layer| layer.name == name)
    }

    /// Every spot that is not blank.
    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        let of_layers = self.layers.iter().flat_map(|layer| layer.map.values.keys());
        let of_blocks = self.blocks.iter().flat_map(|block| &block.cells).copied().map(Spot::cell);
        let of_cells = self.ground.values.keys().chain(self.data.values.keys());
        of_cells.chain(self.walls.values.keys()).chain(of_layers).copied().chain(of_blocks)
    }

    pub fn keeps_its_bounds(&self) -> Option<()> {
        require(self.spots().all(|spot| spot.touches(self.writable())))
    }

    /// Blanks all but the blocks on the spots that `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(Spot) -> bool) {
        self.ground.values.retain(|&spot, _| keep(spot));
        self.walls.values.retain(|&spot, _| keep(spot));
        self.data.values.retain(|&spot, _| keep(spot));
        self.layers.iter_mut().for_each(|layer| layer.map.values.retain(|&spot, _| keep(spot)));
    }
}
