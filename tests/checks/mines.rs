//! Neighbour counts, placement, reveals and 3BV against cell-by-cell versions.

use std::collections::BTreeSet;

use bytegrid::mines::{self, MARKED, MINE, Placement, REVEALED, Status};
use bytegrid::testing::at_each_simd_level;
use bytegrid::{Grid, Pattern, Pos, Rect, Scope, Size};

use super::dice::Dice;
use super::edits::world;

fn around(grid: &Grid, pos: Pos) -> impl Iterator<Item = Pos> {
    (0..9)
        .filter(|&i| i != 4)
        .filter_map(move |i| pos.offset(i % 3 - 1, i / 3 - 1))
        .filter(|&near| grid.get(near).is_some())
}

fn count(grid: &Grid, pos: Pos, pattern: impl Into<Pattern> + Copy) -> u8 {
    around(grid, pos).filter(|&near| pattern.into().matches(grid[near])).count() as u8
}

fn is_zero(grid: &Grid, pos: Pos) -> bool {
    !grid[pos].flag(MINE) && count(grid, pos, MINE) == 0
}

/// Reveals from `start`, and returns the frontier.
fn reveal(grid: &mut Grid, start: Pos, area: Rect) -> BTreeSet<Pos> {
    let (mut stack, mut frontier) = (vec![start], BTreeSet::new());
    while let Some(pos) = stack.pop() {
        match grid[pos].flag(REVEALED) || grid[pos].flag(MARKED) {
            true => {}
            false if !area.contains(pos) => drop(frontier.insert(pos)),
            false => {
                grid.set_flag(pos, REVEALED, true).unwrap();
                stack.extend(around(grid, pos).filter(|_| is_zero(grid, pos)));
            }
        }
    }
    frontier
}

/// Clicks every opening, and then whatever is left.
fn three_bv(grid: &Grid) -> u64 {
    let (mut grid, all) = (grid.clone(), grid.bounds());
    grid.fill(all, Pattern::ANY.with_flag(REVEALED, false).with_flag(MARKED, false)).unwrap();
    let (zeroes, others): (Vec<_>, Vec<_>) =
        all.positions().filter(|&pos| !grid[pos].flag(MINE)).partition(|&pos| is_zero(&grid, pos));
    let mut clicks = 0;
    for pos in zeroes.into_iter().chain(others) {
        if !grid[pos].flag(REVEALED) {
            reveal(&mut grid, pos, all);
            clicks += 1;
        }
    }
    clicks
}

pub fn check(bytes: &[u8]) {
    check_at(Dice::new(bytes).size(), bytes);
}

pub fn check_at(size: Size, bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let (mut grid, all) = (world(&mut dice, size).0, Rect::from(size));
    let (rect, pattern) = (dice.rect_in(size), dice.pattern());
    let expected: Vec<_> = rect.positions().map(|pos| count(&grid, pos, pattern)).collect();
    assert!(
        rect.positions()
            .map(|pos| grid.count_neighbours(pos, pattern).unwrap())
            .eq(expected.iter().copied())
    );
    at_each_simd_level(|| {
        let mut counts = vec![0xEE; expected.len()];
        grid.count_neighbours_into(rect, pattern, &mut counts).unwrap();
        assert_eq!(counts, expected, "in {rect}");
    });

    place(&mut dice, &mut grid, rect);
    place(&mut dice, &mut grid, all);
    assert_eq!(mines::three_bv(&grid).unwrap(), three_bv(&grid));
    for _ in (0..3).filter(|_| !all.is_empty()) {
        (0..dice.below(8)).for_each(|_| drop(mines::toggle_mark(&mut grid, dice.inside(all))));
        play(&mut dice, &mut grid);
    }
}

fn place(dice: &mut Dice<'_>, grid: &mut Grid, rect: Rect) {
    let click = dice.inside(rect);
    let margin = dice.pick(&[None, Some(0), Some(1)]).filter(|_| !rect.is_empty());
    let clear =
        margin.map_or(Rect::default(), |margin| Rect::from(click).grown(margin).intersection(rect));
    let most = (rect.area() - clear.area()) as u32;
    let wanted = dice.pick(&[most, most / 8, most / 50, most / 300]);
    let (wanted, seed) = (
        u64::from(if dice.one_in(8) { wanted } else { dice.below(wanted + 1) }),
        dice.byte().into(),
    );
    let placement = |count| match margin {
        None => Placement::new(count, seed),
        Some(0) => Placement::new(count, seed).clear(click),
        Some(_) => Placement::new(count, seed).clear_around(click),
    };
    let before = grid.clone();
    assert!(mines::place(grid, rect, placement(u64::from(most) + 1)).is_err() && *grid == before);

    let laid: Vec<_> = mines::positions(rect, placement(wanted)).unwrap().collect();
    assert!(
        laid.len() as u64 == wanted
            && laid.is_sorted_by(|a, b| a < b)
            && laid.iter().all(|&pos| rect.contains(pos) && !clear.contains(pos))
    );
    at_each_simd_level(|| {
        *grid = before.clone();
        mines::place(grid, rect, placement(wanted)).unwrap();
        for (pos, old) in before.iter() {
            let fresh = old
                .with_flag(MINE, laid.binary_search(&pos).is_ok())
                .with_flag(REVEALED, false)
                .with_flag(MARKED, false);
            assert_eq!(grid[pos], if rect.contains(pos) { fresh } else { old }, "at {pos}");
        }
    });
}

fn play(dice: &mut Dice<'_>, grid: &mut Grid) {
    let area =
        Some(dice.rect_in(grid.size())).filter(|area| !area.is_empty()).unwrap_or(grid.bounds());
    let (click, budget) = (dice.inside(area), dice.pick(&[u64::MAX, 7, 200]));
    let (before, mut expected) = (grid.clone(), grid.clone());
    let frontier = reveal(&mut expected, click, area);

    let (mut next, mut found, mut total, mut mine) = (vec![click], BTreeSet::new(), 0, None);
    while !next.is_empty() {
        let step = mines::reveal_from(grid, next, Scope::ALL.within(area).budget(budget)).unwrap();
        assert!(step.count == budget || (step.count < budget && step.pending.is_empty()));
        found.extend(step.frontier);
        (next, total, mine) = (step.pending, total + step.count, mine.or(step.mine));
    }
    assert_eq!((&*grid, found), (&expected, frontier));
    assert_eq!(total, grid.iter().filter(|&(pos, cell)| cell != before[pos]).count() as u64);
    assert_eq!(mine, Some(click).filter(|&pos| total > 0 && grid[pos].flag(MINE)));

    if grid[click].flag(REVEALED)
        && !grid[click].flag(MINE)
        && count(grid, click, MARKED) == count(grid, click, MINE)
    {
        around(grid, click).for_each(|near| drop(reveal(&mut expected, near, grid.bounds())));
    }
    mines::chord(grid, click, Scope::ALL).unwrap();
    assert_eq!(*grid, expected);

    let any = |mine, revealed| {
        area.positions()
            .any(|pos| (grid[pos].flag(MINE), grid[pos].flag(REVEALED)) == (mine, revealed))
    };
    let status = [
        (any(true, true), Status::Lost),
        (any(false, false), Status::Playing),
        (true, Status::Won),
    ];
    assert_eq!(
        mines::status(grid, area).unwrap(),
        status.into_iter().find(|(holds, _)| *holds).unwrap().1
    );
}
