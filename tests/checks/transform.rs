//! Turning, copying, resizing and pasting against the model.

use std::collections::BTreeSet;

use bytegrid::testing::at_each_simd_level;
use bytegrid::{
    BlockId, Catalog, Cut, Error, Flag, Grid, Kind, OnHit, PasteOptions, Pos, Rect, Side, Size,
    Transform,
};

use super::dice::Dice;
use super::edits::world;
use super::model::Model;

pub const ALL: [Transform; 6] = {
    use Transform::*;
    [RotateRight, RotateHalf, RotateLeft, FlipHorizontal, FlipVertical, Transpose]
};

pub fn check(bytes: &[u8]) {
    check_at(Dice::new(bytes).size(), bytes);
}

pub fn check_at(size: Size, bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (grid, model) = world(&mut dice, size);
    let transform = dice.pick(&ALL);
    let turned = grid.transformed(transform).unwrap();
    transformed(&model, transform).assert_matches(turned.view());
    at_each_simd_level(|| assert_eq!(grid.transformed(transform).unwrap(), turned));
    let times =
        if matches!(transform, Transform::RotateRight | Transform::RotateLeft) { 4 } else { 2 };
    assert_eq!((0..times).fold(grid.clone(), |grid, _| grid.transformed(transform).unwrap()), grid);

    let (rect, cut, new_size) =
        (dice.rect_in(size), dice.pick(&[Cut::Refuse, Cut::LeaveOut]), dice.size());
    let kept = model.bounds().intersection(new_size.into());
    for (result, rect, size) in
        [(grid.copy(rect, cut), rect, rect.size()), (grid.resized(new_size, cut), kept, new_size)]
    {
        assert_eq!(result.is_err(), cut == Cut::Refuse && is_cutting(&model, rect));
        let mut expected = Model {
            ground: Model::new(size).ground,
            size,
            walls: BTreeSet::new(),
            blocks: Vec::new(),
            ..model.clone()
        };
        transfer(&model, rect, &mut expected, Pos::new(0, 0));
        assert!(result.is_err() || result.unwrap() == expected.to_grid());
    }

    let (source, source_model) = world(&mut dice, rect.size());
    paste(&mut dice, (grid, model), rect, (source, source_model), cut);
}

/// Moves the middles of cells and walls alike, in doubled coordinates.
fn transformed(model: &Model, transform: Transform) -> Model {
    let (right, bottom) = (2 * model.size.width, 2 * model.size.height);
    let moved = |(x, y): (u32, u32)| {
        [
            (bottom - y, x),
            (right - x, bottom - y),
            (y, right - x),
            (right - x, y),
            (x, bottom - y),
            (y, x),
        ][ALL.iter().position(|&other| other == transform).unwrap()]
    };
    let moved_cell = |pos: Pos| {
        Some(moved((2 * pos.x + 1, 2 * pos.y + 1))).map(|(x, y)| Pos::new(x / 2, y / 2)).unwrap()
    };
    let (a, b) = (moved((0, 0)), moved((right, bottom)));
    let mut result = Model {
        size: Size::new(a.0.abs_diff(b.0) / 2, a.1.abs_diff(b.1) / 2),
        walls: model.walls.iter().copied().map(moved).collect(),
        blocks: model
            .blocks
            .iter()
            .map(|(id, cells)| (*id, cells.iter().copied().map(moved_cell).collect()))
            .collect(),
        ..model.clone()
    };
    for pos in model.bounds().positions() {
        assert_eq!(transform.apply(pos, model.size), Some(moved_cell(pos)));
        let index = result.index(moved_cell(pos));
        result.ground[index] = model.ground[model.index(pos)];
    }
    result
}

fn is_cutting(model: &Model, rect: Rect) -> bool {
    model.blocks.iter().any(|(_, cells)| {
        cells.iter().any(|&pos| rect.contains(pos)) && cells.iter().any(|&pos| !rect.contains(pos))
    })
}

/// Copies the cells of `rect`, their four walls each, and its whole blocks.
fn transfer(from: &Model, rect: Rect, to: &mut Model, corner: Pos) {
    let moved = |pos: &Pos| Pos::new(pos.x - rect.x + corner.x, pos.y - rect.y + corner.y);
    for pos in rect.positions() {
        to.set(moved(&pos), from.cell(pos));
        Side::ALL.into_iter().for_each(|side| to.set_wall(moved(&pos), side, from.wall(pos, side)));
    }
    let whole = from.blocks.iter().filter(|(_, cells)| cells.iter().all(|&pos| rect.contains(pos)));
    to.blocks.extend(whole.map(|(id, cells)| (*id, cells.iter().map(moved).collect())));
}

/// The kinds that a block goes through as it is hit, with the ids left out.
fn meaning(catalog: &Catalog, id: BlockId) -> Vec<Kind> {
    match catalog.get(id).cloned() {
        Some(kind @ Kind { on_hit: OnHit::Become(next), .. }) => {
            [vec![kind.with_on_hit(OnHit::Break)], meaning(catalog, next)].concat()
        }
        kind => Vec::from_iter(kind),
    }
}

fn paste(
    dice: &mut Dice<'_>,
    (mut grid, mut model): (Grid, Model),
    rect: Rect,
    (source, from): (Grid, Model),
    cut: Cut,
) {
    let (remap, allow) = (!dice.one_in(3), !dice.one_in(3));
    let options = PasteOptions::new().cut(cut).remap_ids(remap).allow_other_flag_names(allow);
    let has_other_flags = Flag::ALL.into_iter().any(|flag| {
        grid.flag_name(flag) != source.flag_name(flag)
            && source.iter().any(|(_, cell)| cell.flag(flag))
    });
    let (refuses_flags, refuses_cut) =
        (has_other_flags && !allow, cut == Cut::Refuse && is_cutting(&model, rect));
    let before = grid.clone();
    if let Err(error) = grid.paste(rect.top_left(), &source, options) {
        let is_due = match error {
            Error::FlagConflict { .. } => refuses_flags,
            Error::CutBlock { .. } => refuses_cut,
            Error::KindConflict { .. } => !remap && source.catalog() != grid.catalog(),
            _ => false,
        };
        return assert!(is_due && grid == before, "{error}");
    }
    assert!(!refuses_flags && !refuses_cut);

    model.blocks.retain(|(_, cells)| !cells.iter().any(|&pos| rect.contains(pos)));
    let old_ids =
        model.blocks.iter().map(|(id, _)| *id).chain(model.catalog.iter().map(|(id, _)| id));
    old_ids.for_each(|id| assert_eq!(meaning(grid.catalog(), id), meaning(&model.catalog, id)));
    let first_new = model.blocks.len();
    transfer(&from, from.bounds(), &mut model, rect.top_left());
    for (id, cells) in &mut model.blocks[first_new..] {
        let new_id = grid.block_at(*cells.first().unwrap()).unwrap().unwrap().id;
        assert!(
            meaning(grid.catalog(), new_id) == meaning(&from.catalog, *id)
                && (remap || new_id == *id)
        );
        *id = new_id;
    }
    model.catalog = grid.catalog().clone();
    model.assert_matches(grid.view());
}
