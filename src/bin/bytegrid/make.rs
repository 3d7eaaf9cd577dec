//! The commands that make a grid from nothing.

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use bytegrid::mines::{self, Placement};
use bytegrid::{Cell, FileBuilder, Pos, Rect, Side, maze};

use crate::args::{Blank, Maze, Mines, New};
use crate::progress;
use crate::streams::note;

pub fn new(New { blank, bricks, metadata_capacity }: &New) -> Result<()> {
    Ok(blank
        .force
        .options()
        .bricks(*bricks)
        .metadata_capacity(*metadata_capacity)
        .create_empty(&blank.file, blank.size)?)
}

pub fn mines(args: &Mines) -> Result<()> {
    let mut builder = builder(&args.blank)?;
    let placement = Placement::new(args.count, seed(args.seed));
    let placement = args
        .safe
        .map(|pos| placement.clear_around(pos))
        .or(args.safe_cell.map(|pos| placement.clear(pos)))
        .unwrap_or(placement);
    let positions =
        progress::spin("laying mines", || mines::positions(args.blank.size.into(), placement))?;
    let bar = progress::bar("writing", Some(args.count));
    for (laid, pos) in (0..).zip(positions) {
        builder.put(pos, &[Cell::default().with_flag(mines::MINE, true)])?;
        if laid % 65_536 == 0 {
            bar.set_position(laid);
        }
    }
    mines::FLAG_NAMES
        .iter()
        .copied()
        .try_for_each(|(flag, name)| builder.set_flag_name(flag, name))?;
    Ok(builder.finish()?)
}

pub fn maze(Maze { blank, seed: chosen }: &Maze) -> Result<()> {
    let mut builder = builder(blank)?;
    let mut rows = maze::Rows::new(blank.size, seed(*chosen))?;
    let bar = progress::bar("digging", Some(blank.size.height.into()));
    let mut y = 0;
    while let Some(row) = rows.next_row() {
        builder.push_row(row)?;
        builder.set_outer_wall(Pos::new(0, y), Side::Left, true)?;
        y += 1;
        bar.inc(1);
    }
    let top = Rect::new((0, 0), (blank.size.width, y.min(1)));
    top.positions().try_for_each(|pos| builder.set_outer_wall(pos, Side::Up, true))?;
    Ok(builder.finish()?)
}

fn builder(blank: &Blank) -> bytegrid::Result<FileBuilder> {
    FileBuilder::new(&blank.file, blank.size, &blank.force.options())
}

/// A random seed is told, so that the result can be made again.
fn seed(chosen: Option<u64>) -> u64 {
    chosen.unwrap_or_else(|| {
        let seed = RandomState::new().hash_one(()) >> 32;
        note(format_args!("seed {seed}"));
        seed
    })
}
