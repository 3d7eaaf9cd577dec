//! Arbitrary edits, made to a grid and to its model alike.

use std::collections::BTreeSet;

use bytegrid::{
    BlockId, Cell, Error, Flag, Grid, GridMut, HitOutcome, Kind, OnHit, Pos, Rect, Side, Size,
    Terrain,
};

use super::dice::Dice;
use super::model::Model;

/// A grid with something of everything, and its model.
pub fn world(dice: &mut Dice<'_>, size: Size) -> (Grid, Model) {
    let mut model = Model::new(size);
    let (mut noise, odds) = (dice.noise(), dice.pick(&[1, 8, 200]));
    for pos in model.bounds().positions() {
        if noise.below(odds) == 0 {
            model.set(pos, Cell::from_byte(noise.below(256) as u8));
            model.set_wall(pos, Side::ALL[noise.below(4) as usize], true);
        }
    }
    let mut grid = model.to_grid();
    for _ in 0..dice.below(16) {
        edit(dice, grid.view_mut(), &mut model, true);
    }
    (grid, model)
}

/// Makes one edit, and checks its answer. One that is refused leaves the model as it is.
pub fn edit(dice: &mut Dice<'_>, mut grid: GridMut<'_>, model: &mut Model, with_blocks: bool) {
    let (pos, rect, on) = (dice.pos(model.size), dice.rect_in(model.size), !dice.one_in(3));
    let mut paint = |result: bytegrid::Result<()>, change: &dyn Fn(Cell) -> Cell| match result {
        Ok(()) => model.set(pos, change(model.cell(pos))),
        Err(error) => assert!(!model.bounds().contains(pos), "{error}"),
    };
    match dice.below(if with_blocks { 18 } else { 10 }) {
        0 => {
            let cell = Cell::from_byte(dice.byte());
            paint(grid.set(pos, cell), &|_| cell);
        }
        1 => {
            let terrain = dice.pick(&Terrain::ALL);
            paint(grid.set_terrain(pos, terrain), &|cell| cell.with_terrain(terrain));
        }
        2 => {
            let flag = dice.pick(&Flag::ALL);
            paint(grid.set_flag(pos, flag, on), &|cell| cell.with_flag(flag, on));
        }
        3 => {
            let flags = dice.byte() % 16;
            paint(grid.set_flags(pos, flags), &|cell| {
                Cell::from_byte(cell.to_byte() % 16 + 16 * flags)
            });
        }
        4 => {
            let side = dice.pick(&Side::ALL);
            assert_eq!(grid.set_wall(pos, side, on).is_ok(), model.bounds().contains(pos));
            model.bounds().contains(pos).then(|| model.set_wall(pos, side, on));
        }
        5 => {
            let (rect, on) = if dice.one_in(4) {
                grid.enclose().map(|()| (model.bounds(), true))
            } else {
                grid.set_border(rect, on).map(|()| (rect, on))
            }
            .unwrap();
            for (pos, side) in rect.positions().flat_map(|pos| Side::ALL.map(|side| (pos, side))) {
                if !pos.step(side).is_some_and(|next| rect.contains(next)) {
                    model.set_wall(pos, side, on);
                }
            }
        }
        6 => {
            let paint = dice.pattern();
            assert!(grid.fill(Rect { width: model.size.width + 1, ..rect }, paint).is_err());
            grid.fill(rect, paint).unwrap();
            rect.positions().for_each(|pos| model.set(pos, paint.apply(model.cell(pos))));
        }
        7 => {
            let (from, to) = (dice.pattern(), dice.pattern());
            let matching: Vec<_> =
                rect.positions().filter(|&pos| from.matches(model.cell(pos))).collect();
            assert_eq!(grid.replace(rect, from, to).unwrap(), matching.len() as u64);
            matching.into_iter().for_each(|pos| model.set(pos, to.apply(model.cell(pos))));
        }
        8 => {
            let (flag, name) =
                (dice.pick(&Flag::ALL), dice.pick(&["", "door", "mine", "é\u{1b}\0"]));
            grid.set_flag_name(flag, name).unwrap();
            model.names[flag as usize] = name.into();
        }
        9 => {
            model.metadata = dice.noise().bytes(dice.pick(&[0, 3, 100, 4090]));
            model.metadata.extend(vec![0; dice.below(6) as usize]);
            grid.set_metadata(&model.metadata).unwrap();
        }
        10 => declare(dice, grid, model),
        11 => {
            let pos = block_cell(dice, model).unwrap_or(pos);
            let removed = grid
                .remove_block(pos)
                .ok()
                .flatten()
                .map(|found| (found.block.id, found.positions().collect()));
            assert_eq!(removed, model.block_at(pos).map(|index| model.blocks.remove(index)));
        }
        12 | 13 => hit(block_cell(dice, model).unwrap_or(pos), grid, model),
        _ => place(dice, pos, grid, model),
    }
}

fn block_cell(dice: &mut Dice<'_>, model: &Model) -> Option<Pos> {
    let (_, cells) = model.blocks.get(dice.below(model.blocks.len() as u32 + 1) as usize)?;
    cells.iter().nth(dice.below(cells.len() as u32) as usize).copied()
}

fn place(dice: &mut Dice<'_>, pos: Pos, mut grid: GridMut<'_>, model: &mut Model) {
    let (id, shape) =
        (BlockId::new(dice.pick(&[1, 2, 3, 4, 5, 127])).unwrap(), dice.shape(model.size));
    let room = Size::new(
        model.size.width.saturating_sub(shape.size().width) + 1,
        model.size.height.saturating_sub(shape.size().height) + 1,
    );
    let corner = if dice.one_in(4) { pos } else { dice.inside(room.into()) };
    let cells: Vec<_> = shape
        .positions()
        .map(|cell| Pos::new(corner.x.saturating_add(cell.x), corner.y.saturating_add(cell.y)))
        .collect();
    let in_the_way = cells
        .iter()
        .copied()
        .find(|&pos| !model.bounds().contains(pos) || model.block_at(pos).is_some());
    assert_eq!(grid.fits(corner, &shape), in_the_way.is_none());
    match grid.place_block(corner, id, &shape) {
        Ok(block) => {
            assert_eq!((in_the_way, block.origin), (None, cells[0]));
            model.blocks.push((id, BTreeSet::from_iter(cells)));
        }
        Err(Error::Occupied { pos, .. } | Error::OutOfBounds { pos, .. }) => {
            assert_eq!(Some(pos), in_the_way)
        }
        Err(error) => panic!("{error}"),
    }
}

fn declare(dice: &mut Dice<'_>, mut grid: GridMut<'_>, model: &mut Model) {
    let kind = Kind::new(dice.pick(&["clay", "steel"]), dice.shape(Size::new(12, 3)))
        .with_effect(dice.pick(&["", "gold"]));
    let (kind, hits) = if dice.one_in(4) {
        (kind.with_on_hit(OnHit::Nothing), 1)
    } else {
        (kind, 1 + dice.below(3))
    };
    let Ok(id) = grid.declare_kind(kind.clone(), hits) else {
        return assert!(model.catalog.len() > 100);
    };
    assert_eq!(grid.catalog().hits_left(id), (kind.on_hit == OnHit::Break).then_some(hits));
    assert_eq!(grid.catalog().len(), model.catalog.len() + hits as usize);
    let ids = model.blocks.iter().map(|(id, _)| *id).chain(model.catalog.iter().map(|(id, _)| id));
    ids.for_each(|id| {
        assert_eq!(
            grid.catalog().get(id),
            model.catalog.get(id),
            "declaring changed what id {id} means"
        )
    });
    model.catalog = grid.catalog().clone();
}

fn hit(pos: Pos, mut grid: GridMut<'_>, model: &mut Model) {
    let hit = grid.hit(pos).ok().flatten();
    let Some(index) = model.block_at(pos) else { return assert_eq!(hit, None) };
    let (hit, kind) = (hit.unwrap(), model.catalog.get(model.blocks[index].0).cloned());
    let (outcome, hits_left, freed) = match kind.as_ref().map_or(OnHit::Break, |kind| kind.on_hit) {
        OnHit::Nothing => (HitOutcome::Unharmed, None, BTreeSet::new()),
        OnHit::Become(next) => {
            model.blocks[index].0 = next;
            (HitOutcome::Damaged, model.catalog.hits_left(next), BTreeSet::new())
        }
        _ => (HitOutcome::Broken, Some(0), model.blocks.remove(index).1),
    };
    assert_eq!(
        (hit.outcome, hit.hits_left, hit.freed().collect(), &hit.kind),
        (outcome, hits_left, freed, &kind)
    );
}
