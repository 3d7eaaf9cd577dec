//! Long routes, no route, and the difference between that and a spent budget.

use bytegrid::search::{Movement, Searcher};
use bytegrid::{Error, Grid, Rect, Scope, Side, Terrain};

use crate::{assert_refused, create, scratch};

#[test]
fn a_513_square_serpentine_is_solved_in_rock_and_in_walls() {
    let is_gap = |x, turn: u32| x == if turn.is_multiple_of(2) { 512 } else { 0 };
    let rock = Grid::from_fn((513, 513), |pos| {
        if pos.y % 2 == 1 && !is_gap(pos.x, pos.y / 2) { Terrain::Rock } else { Terrain::Grass }
    })
    .unwrap();
    let walls = Grid::from_fn((513, 513), |pos| {
        bytegrid::Cell::default().with_down_wall(!is_gap(pos.x, pos.y))
    })
    .unwrap();
    for (grid, cells) in [(rock, 257 * 513 + 256), (walls, 513 * 513)] {
        for diagonal in [false, true] {
            let mut searcher = Searcher::new(Movement::new().diagonal(diagonal));
            assert_eq!(
                searcher.route(&grid, (0, 0), (512, 512), Scope::ALL).unwrap().unwrap().cells.len(),
                cells
            );
            assert_eq!(
                searcher.flood(&grid, (512, 512), Scope::ALL).unwrap().cell_count(),
                cells as u64
            );
        }
    }
}

#[test]
fn no_route_a_spent_budget_and_a_cell_outside_are_three_answers() {
    let (mut grid, mut searcher) = (Grid::new((100, 100)).unwrap(), Searcher::default());
    grid.set_border(Rect::new((90, 90), (2, 2)), true).unwrap();
    assert_eq!(searcher.route(&grid, (0, 0), (90, 90), Scope::ALL).unwrap(), None);
    let hurried = Scope::ALL.budget(10);
    for result in [
        searcher.route(&grid, (0, 0), (80, 80), hurried).map(drop),
        searcher.flood(&grid, (0, 0), hurried).map(drop),
        searcher.regions(&grid, hurried).map(drop),
        searcher.distances(&grid, [(0, 0)], hurried).map(drop),
        searcher.sees(&grid, (0, 0), (80, 0), hurried).map(drop),
    ] {
        assert!(matches!(result, Err(Error::BudgetSpent { cells: 10, .. })));
    }
    assert_refused(searcher.route(&grid, (100, 0), (0, 0), Scope::ALL), "cell (100, 0) is outside");
    assert_refused(
        searcher.route(&grid, (1, 1), (9, 9), Scope::ALL.within(Rect::new((1, 1), (5, 5)))),
        "outside the area 5x5 at (1, 1)",
    );
}

#[test]
fn a_searcher_notices_edits_rollbacks_and_other_grids() {
    let (_dir, path) = scratch();
    let (mut file, mut searcher) = (create(&path, (9, 1)), Searcher::default());
    let mut is_open = |grid: bytegrid::GridRef<'_>| {
        searcher.route(&grid, (0, 0), (8, 0), Scope::ALL).unwrap().is_some()
    };
    assert!(is_open(file.view()));
    let mut tx = file.begin().unwrap();
    tx.set_terrain((4, 0), Terrain::Rock).unwrap();
    assert!(!is_open(tx.view()));
    tx.rollback();
    assert!(is_open(file.view()));
    // Each of these has had one edit, and may have the last one's address.
    for on in [false, true, false] {
        let mut grid = Grid::new((9, 1)).unwrap();
        grid.set_wall((4, 0), Side::Left, on).unwrap();
        assert_eq!(is_open(grid.view()), !on);
    }
}
