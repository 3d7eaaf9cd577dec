//! Placement is uniform and prompt to refuse.

use std::collections::BTreeMap;

use bytegrid::mines::{self, Placement, Status};
use bytegrid::{Grid, Scope};

use crate::assert_refused;
use crate::seeds::pins::laid;

/// Whether counts that should be equal pass a chi-square test, four deviations wide on both sides.
fn is_uniform(counts: &[u32]) -> bool {
    let (mean, freedom) =
        (f64::from(counts.iter().sum::<u32>()) / counts.len() as f64, counts.len() as f64 - 1.0);
    let chi_square: f64 =
        counts.iter().map(|&count| (f64::from(count) - mean).powi(2) / mean).sum();
    (chi_square - freedom).abs() < 4.0 * (2.0 * freedom).sqrt()
}

#[test]
fn every_board_is_equally_likely_whether_sparse_or_dense() {
    // One for each way of drawing: into a set, into bits, and drawing the cells that stay empty.
    for (size, count, free, boards) in
        [((40, 10), 1, 391, 391), ((5, 4), 3, 11, 165), ((5, 4), 8, 11, 165)]
    {
        let mut seen = BTreeMap::new();
        for seed in 0..40_000 {
            *seen
                .entry(laid(size, Placement::new(count, seed).clear_around((2, 2))))
                .or_insert(0) += 1;
        }
        let mut counts: Vec<u32> = seen.into_values().collect();
        assert_eq!(counts.len(), boards, "{count} mines in {free} cells");
        assert!(is_uniform(&counts));
        counts[0] *= 3;
        assert!(!is_uniform(&counts), "the test cannot see bias");
    }
}

#[test]
fn too_many_mines_are_refused_with_the_most_that_fit() {
    let mut board = Grid::new((3, 3)).unwrap();
    let all = board.bounds();
    assert_refused(
        mines::place(&mut board, all, Placement::new(1, 0).clear_around((1, 1))),
        "room for at most 0",
    );
    assert_refused(
        mines::place(&mut board, all, Placement::new(u64::MAX, 0).clear((0, 0))),
        "room for at most 8",
    );
    assert_refused(mines::place(&mut board, all, Placement::new(1, 0).clear((3, 0))), "outside");
    mines::place(&mut board, all, Placement::new(9, 0)).unwrap();
    assert_eq!(board.count(all, mines::MINE).unwrap(), 9);
}

#[test]
fn one_click_reveals_an_empty_4096_square() {
    let mut board = Grid::new((4096, 4096)).unwrap();
    assert_eq!(mines::reveal(&mut board, (1234, 4000)).unwrap().count, 4096 * 4096);
    assert_eq!(mines::status(&board, board.bounds()).unwrap(), Status::Won);
}

#[test]
fn a_chord_wins_on_a_right_mark_and_loses_on_a_wrong_one() {
    for (mark, status) in [(0, Status::Won), (2, Status::Lost)] {
        let mut board = Grid::new((3, 1)).unwrap();
        board.set_flag((0, 0), mines::MINE, true).and(mines::reveal(&mut board, (1, 0))).unwrap();
        assert_eq!(mines::chord(&mut board, (1, 0), Scope::ALL).unwrap().count, 0);
        assert!(
            mines::toggle_mark(&mut board, (mark, 0)).unwrap()
                && !mines::toggle_mark(&mut board, (1, 0)).unwrap()
        );
        mines::chord(&mut board, (1, 0), Scope::ALL).unwrap();
        assert_eq!(mines::status(&board, board.bounds()).unwrap(), status);
    }
}
