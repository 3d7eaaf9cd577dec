//! The grids that are stored, each made when it is first needed.

use std::path::PathBuf;
use std::sync::LazyLock;

use bytegrid::formats::Format;
use bytegrid::{Cut, Grid, PasteOptions, Rect, Terrain};

use crate::common::{LARGE, Random, random_grid};
use crate::store::SIZE;

const MAPS: [&str; 5] = ["brc202d", "Aftershock", "64room_000", "maze512-32-0", "random512-10-0"];
/// The height of the tallest map.
const BAND: u32 = 512;

pub static RANDOM: LazyLock<Grid> = LazyLock::new(|| random_grid(SIZE));

/// Five maps, side by side again and again, in bands from the top.
pub static MOSAIC: LazyLock<Grid> = LazyLock::new(|| {
    let maps = match corpus() {
        Some(corpus) => MAPS.map(|name| {
            let text = std::fs::read(corpus.join(format!("movingai/{name}.map"))).unwrap();
            Format::MovingAi.read(&text).unwrap()
        }),
        None => [1, 3, 8, 20, 50].map(rocks),
    };
    let (mut mosaic, mut maps) = (Grid::new(SIZE).unwrap(), maps.iter().cycle());
    for y in (0..LARGE).step_by(BAND as usize) {
        let mut x = 0;
        while x < LARGE {
            let map = maps.next().unwrap();
            let map = map.resized((map.width().min(LARGE - x), map.height()), Cut::Refuse).unwrap();
            mosaic.paste((x, y), &map, PasteOptions::new().allow_other_flag_names(true)).unwrap();
            x += map.width();
        }
    }
    mosaic
});

/// The name of a group that runs on the mosaic.
pub fn mosaic_group(name: &str) -> String {
    if corpus().is_some() { name.into() } else { format!("generated_{name}") }
}

fn corpus() -> Option<PathBuf> {
    std::env::var_os("BYTEGRID_CORPUS").map(Into::into)
}

/// A map with rocks of this side on about a fifth of it.
fn rocks(side: u32) -> Grid {
    let (mut map, mut random) = (Grid::new((BAND, BAND)).unwrap(), Random::new(side.into()));
    for _ in 0..BAND * BAND / 5 / (side * side) {
        let rock = Rect::new(random.pos(map.size()), (side, side));
        map.fill(rock.intersection(map.bounds()), Terrain::Rock).unwrap();
    }
    map
}
