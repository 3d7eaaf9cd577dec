//! bytegrid's two kinds of file, with their default options.

use std::path::{Path, PathBuf};

use bytegrid::world::{Layer, Reader};
use bytegrid::{Area, Cell, Grid, GridFile, Point, Pos, World};

use crate::store::{Contender, Read, Store, VIEW, View, view_of};

pub const GRID_FILE: Contender = ("bytegrid", grid_file);
pub const WORLD: Contender = ("bytegrid", world);

pub fn point(pos: Pos) -> Point {
    Point::new(pos.x as i32, pos.y as i32)
}

pub fn world_path(dir: &Path) -> PathBuf {
    dir.join("world.bworld")
}

fn grid_file(dir: &Path, grid: &Grid) -> Box<dyn Store> {
    grid.save(dir.join("grid")).unwrap();
    // SAFETY: nothing else knows of the file.
    Box::new(unsafe { GridFile::open(dir.join("grid")) }.unwrap())
}

impl Read for GridFile {
    fn sum(&self, cells: &[Pos]) -> u64 {
        cells.iter().map(|&pos| u64::from(self.get(pos).unwrap().to_byte())).sum()
    }

    fn view(&self, corner: Pos, out: &mut View) {
        view_of(Grid::view(self), corner, out);
    }
}

impl Store for GridFile {
    fn commit(&mut self, cells: &[Pos]) {
        let mut tx = self.begin().unwrap();
        cells.iter().for_each(|&pos| tx.set(pos, Cell::from_byte(!tx[pos].to_byte())).unwrap());
        tx.commit().unwrap();
    }
}

fn world(dir: &Path, grid: &Grid) -> Box<dyn Store> {
    World::from_grid(grid).and_then(|world| world.save(world_path(dir))).unwrap();
    Box::new(World::open(world_path(dir)).unwrap())
}

impl Read for Reader {
    fn sum(&self, cells: &[Pos]) -> u64 {
        let now = self.latest().unwrap();
        cells.iter().map(|&pos| u64::from(now.get(point(pos)).unwrap().to_byte())).sum()
    }

    fn view(&self, corner: Pos, out: &mut View) {
        let area = Area::new(point(corner), (VIEW, VIEW));
        self.latest().and_then(|now| now.read_into(area, Layer::CELLS, out)).unwrap();
    }
}

impl Read for World {
    fn sum(&self, cells: &[Pos]) -> u64 {
        World::reader(self).sum(cells)
    }

    fn view(&self, corner: Pos, out: &mut View) {
        World::reader(self).view(corner, out);
    }
}

impl Store for World {
    fn commit(&mut self, cells: &[Pos]) {
        let mut tx = self.begin().unwrap();
        for &pos in cells {
            let old = tx.get(point(pos)).unwrap();
            tx.set(point(pos), Cell::from_byte(!old.to_byte())).unwrap();
        }
        tx.commit().unwrap();
    }

    fn reader(&self) -> Option<Box<dyn Read>> {
        Some(Box::new(World::reader(self)))
    }
}
