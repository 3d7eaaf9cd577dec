//! Generated mazes are perfect.

use bytegrid::search::Searcher;
use bytegrid::{Scope, maze};

#[test]
fn mazes_are_connected_and_have_no_loop() {
    for (seed, (width, height)) in
        (0..).zip([(1, 1), (1, 65), (65, 1), (2, 2), (3, 9), (64, 36), (130, 130)].repeat(20))
    {
        let grid = maze::generate((width, height), seed).unwrap();
        let (all, cells) = (grid.bounds(), u64::from(width * height));
        assert_eq!(
            Searcher::default().flood(&grid, (0, 0), Scope::ALL).unwrap().cell_count(),
            cells
        );
        // A connected graph with one edge fewer than its nodes is a tree. Every other wall is up.
        assert_eq!(
            grid.count_walls(all).unwrap(),
            2 * cells + u64::from(width + height) - (cells - 1)
        );
    }
    assert_eq!(maze::generate((0, 5), 1).unwrap().size(), (0, 5).into());
}
