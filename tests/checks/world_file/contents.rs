//! All that a test's world holds, as plain values that owe nothing to its file.

use std::sync::Arc;

use bytegrid::world::{AnyLayer, Keep, Layer, LayerInfo, View};
use bytegrid::{Area, Block, Catalog, Cell, Flag, Point, Result, Side};

/// The tests edit only here: in four tiles round the origin, and in one that needs a deep tree.
pub const GROUND: [Area; 2] = [
    Area { x: -64, y: -64, width: 128, height: 128 },
    Area { x: 1 << 24, y: -(1 << 20), width: 64, height: 64 },
];

type Data = Option<Arc<[u8]>>;

#[derive(Clone, Default, PartialEq)]
pub struct Contents {
    pub commit: u64,
    bounds: Option<Area>,
    flag_name: String,
    catalog: Catalog,
    layers: Vec<LayerInfo>,
    cells: Vec<Vec<Cell>>,
    /// The bytes of each layer's values, and of each side of each edge layer's.
    values: Vec<Vec<u8>>,
    blocks: Vec<(Block<Point>, Data)>,
    data: Vec<(Point, Arc<[u8]>)>,
    metadata: Vec<(String, Data)>,
    pub tags: Vec<(String, u64)>,
    pub policy: Option<Keep>,
}

impl Contents {
    pub fn of(view: &View) -> Result<Self> {
        let mut all = Self {
            commit: view.commit_number(),
            bounds: view.bounds(),
            flag_name: view.flag_name(Flag::F0).into(),
            catalog: view.catalog().clone(),
            layers: view.layers().into(),
            tags: view.tags().map(|(name, commit)| (name.into(), commit)).collect(),
            policy: view.history_policy().cloned(),
            ..Self::default()
        };
        for name in view.metadata_names() {
            all.metadata.push((name.into(), view.metadata(name)?));
        }
        for area in GROUND {
            all.cells.push(read(area, |out| view.read_into(area, Layer::CELLS, out))?);
            for info in view.layers() {
                let layer = AnyLayer::find(view, info.name())?;
                let sides = [Some(Side::Right), Some(Side::Down)];
                for &side in if info.on_edges() { &sides[..] } else { &[None] } {
                    let mut bytes = vec![0; area.cell_count() as usize * layer.value_type().size()];
                    layer.side(side).read(view, area, &mut bytes)?;
                    all.values.push(bytes);
                }
            }
            for block in view.blocks_in(area)? {
                let block = block?;
                let data = view.block_data(block.origin)?;
                all.blocks.push((block, data));
            }
            all.data.extend(view.data_in(area)?.collect::<Result<Vec<_>>>()?);
        }
        Ok(all)
    }

    pub fn without_past(self) -> Self {
        Self { tags: Vec::new(), policy: None, ..self }
    }

    /// The same contents, once they have been committed.
    pub fn at(self, commit: u64) -> Self {
        Self { commit, ..self }
    }
}

fn read<T: Clone + Default>(
    area: Area,
    fill: impl FnOnce(&mut [T]) -> Result<()>,
) -> Result<Vec<T>> {
    let mut values = vec![T::default(); area.cell_count() as usize];
    fill(&mut values).map(|()| values)
}
