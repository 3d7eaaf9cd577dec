//! Importing a Tiled map into a world, beside the `tiled` crate parsing it.
//!
//! The smaller maps have a tenth of the cells of the larger.

#[path = "../../common/mod.rs"]
mod common;

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};

use bytegrid::formats::{self, Destination, ExportOptions, ImportOptions, Source};
use bytegrid::{Area, World};
use criterion::{Criterion, criterion_group, criterion_main};

use self::common::{Random, bench, group};

const TILES: u32 = 256;

/// Runs of a few equal tiles, as painted ground has.
fn ids(side: u32) -> Vec<u32> {
    let mut random = Random::new(1);
    let runs = std::iter::repeat_with(|| (1 + random.below(TILES), 1 + random.below(8)));
    let ids = runs.flat_map(|(id, len)| std::iter::repeat_n(id, len as usize));
    ids.take((side * side) as usize).collect()
}

/// A map of one layer, whose `data` has these attributes.
fn write_map(folder: &Path, side: u32, attributes: &str) -> PathBuf {
    let path = folder.join("map.tmx");
    let empty = format!(
        r#"<map version="1.10" orientation="orthogonal" width="{side}" height="{side}" tilewidth="16" tileheight="16">
 <tileset firstgid="1" name="a" tilewidth="16" tileheight="16" tilecount="{TILES}" columns="16">
  <image source="a.png" width="256" height="256"/>
 </tileset>
 <layer id="1" name="ground" width="{side}" height="{side}"><data {attributes}/></layer>
</map>"#
    );
    fs::write(&path, empty).unwrap();
    let (mut world, options) = (import(&path), ExportOptions::new().replace(true));
    let mut tx = world.begin().unwrap();
    tx.write(Area::new((0, 0), (side, side)), tx.layer("ground").unwrap(), &ids(side)).unwrap();
    formats::export(&tx, Destination::File(&path), &options).unwrap();
    path
}

fn import(path: &Path) -> World {
    let mut world = World::new();
    let mut tx = world.begin().unwrap();
    formats::import(&mut tx, &Source::file(path).unwrap(), &ImportOptions::default()).unwrap();
    tx.commit().unwrap();
    world
}

fn tmx(criterion: &mut Criterion) {
    for (name, attributes) in [
        ("csv", r#"encoding="csv""#),
        ("base64", r#"encoding="base64""#),
        ("zlib", r#"encoding="base64" compression="zlib""#),
    ] {
        for side in [1295, 4096] {
            let folder = tempfile::tempdir().unwrap();
            let path = LazyCell::new(|| write_map(folder.path(), side, attributes));
            // Each is checked by the ids on the diagonal.
            let expected = || ids(side).into_iter().step_by(side as usize + 1).collect::<Vec<_>>();
            let mut group = group(criterion, &format!("tmx_{name}/{side}"));
            bench(&mut group, "bytegrid", expected, || {
                let world = import(&path);
                let layer = world.layer("ground").unwrap();
                (0..side as i32).map(|at| world.value((at, at), layer).unwrap()).collect()
            });
            bench(&mut group, "tiled", expected, || {
                let map = tiled::Loader::new().load_tmx_map(&*path).unwrap();
                let layer = map.get_layer(0).unwrap().as_tile_layer().unwrap();
                (0..side as i32).map(|at| layer.get_tile(at, at).unwrap().id() + 1).collect()
            });
        }
    }
}

criterion_group!(benches, tmx);
criterion_main!(benches);
