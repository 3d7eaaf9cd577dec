//! The commands that make a grid or a world from nothing.

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use bytegrid::mines::{self, Placement};
use bytegrid::world::Layer;
use bytegrid::{Area, Cell, FileBuilder, Point, Pos, Rect, Side, World, maze};

use crate::args::{Blank, Maze, Mines, New, refuse};
use crate::streams::note;
use crate::{open, progress};

/// The most mines in one of a new world's commits. Each may take a tile of its own.
const MINES_A_COMMIT: u64 = 1 << 15;
/// A maze goes into a world a row of tiles at a time, or in fewer rows if they are this many cells.
const MOST_IN_A_BAND: usize = 1 << 24;

pub fn new(args: &New) -> Result<()> {
    if open::names_a_world(&args.file) {
        let options = args.force.for_world().bounds(args.size.map(Area::from));
        return Ok(options.create(&args.file)?.close()?);
    }
    let Some(size) = args.size else {
        refuse("a grid needs --size <WxH>. For a world, which needs none, end the name in .bworld")
    };
    let options = args.force.for_grid().bricks(args.bricks);
    Ok(options.metadata_capacity(args.metadata_capacity).create_empty(&args.file, size)?)
}

pub fn mines(args: &Mines) -> Result<()> {
    let lay = || -> bytegrid::Result<_> {
        let placement = Placement::new(args.count, seed(args.seed));
        let placement = args
            .safe
            .map(|pos| placement.clear_around(pos))
            .or(args.safe_cell.map(|pos| placement.clear(pos)))
            .unwrap_or(placement);
        let positions =
            progress::spin("laying mines", || mines::positions(args.blank.size.into(), placement))?;
        let bar = progress::bar("writing", Some(args.count));
        Ok((0..).zip(positions).map(move |(laid, pos)| {
            if laid % 65_536 == 0 {
                bar.set_position(laid);
            }
            pos
        }))
    };
    let mut names = mines::FLAG_NAMES.iter().copied();
    if open::names_a_world(&args.blank.file) {
        return make_world(&args.blank, |world| {
            let mut tx = world.begin()?;
            names.try_for_each(|(flag, name)| tx.set_flag_name(flag, name))?;
            for (laid, pos) in (1..).zip(lay()?) {
                tx.set_flag(point(pos), mines::MINE, true)?;
                if laid % MINES_A_COMMIT == 0 {
                    tx.commit_deferred()?;
                    tx = world.begin()?;
                }
            }
            tx.commit().map(drop)
        });
    }
    let mut builder = builder(&args.blank)?;
    lay()?.try_for_each(|pos| builder.put(pos, &[Cell::default().with_flag(mines::MINE, true)]))?;
    names.try_for_each(|(flag, name)| builder.set_flag_name(flag, name))?;
    Ok(builder.finish()?)
}

pub fn maze(Maze { blank, seed: chosen }: &Maze) -> Result<()> {
    let size = blank.size;
    let dig = |put: &mut dyn FnMut(u32, &[Cell]) -> bytegrid::Result<()>| {
        let mut rows = maze::Rows::new(size, seed(*chosen))?;
        let (bar, mut y) = (progress::bar("digging", Some(size.height.into())), 0);
        while let Some(row) = rows.next_row() {
            put(y, row)?;
            y += 1;
            bar.inc(1);
        }
        Ok::<_, bytegrid::Error>(y)
    };
    if open::names_a_world(&blank.file) {
        return make_world(blank, |world| {
            let (mut band, mut top) = (Vec::new(), 0);
            dig(&mut |y, row| {
                band.extend_from_slice(row);
                if (y + 1) % 64 == 0 || y + 1 == size.height || band.len() >= MOST_IN_A_BAND {
                    let area = Area::new(point(Pos::new(0, top)), (size.width, y + 1 - top));
                    let mut tx = world.begin()?;
                    tx.write(area, Layer::CELLS, &band)?;
                    tx.commit_deferred()?;
                    band.clear();
                    top = y + 1;
                }
                Ok(())
            })?;
            let mut tx = world.begin()?;
            tx.enclose()?;
            tx.commit().map(drop)
        });
    }
    let mut builder = builder(blank)?;
    let height = dig(&mut |y, row| {
        builder.push_row(row)?;
        builder.set_outer_wall(Pos::new(0, y), Side::Left, true)
    })?;
    let top = Rect::new((0, 0), (size.width, height.min(1)));
    top.positions().try_for_each(|pos| builder.set_outer_wall(pos, Side::Up, true))?;
    Ok(builder.finish()?)
}

fn builder(blank: &Blank) -> bytegrid::Result<FileBuilder> {
    FileBuilder::new(&blank.file, blank.size, &blank.force.for_grid())
}

fn make_world(blank: &Blank, fill: impl FnOnce(&mut World) -> bytegrid::Result<()>) -> Result<()> {
    Ok(blank.force.for_world().bounds(Area::from(blank.size)).create_with(&blank.file, fill)?)
}

/// A cell within a world's bounds, which start at 0,0 and so fit an `i32`.
fn point(pos: Pos) -> Point {
    Point::new(pos.x as i32, pos.y as i32)
}

/// A random seed is told, so that the result can be made again.
fn seed(chosen: Option<u64>) -> u64 {
    chosen.unwrap_or_else(|| {
        let seed = RandomState::new().hash_one(()) >> 32;
        note(format_args!("seed {seed}"));
        seed
    })
}
