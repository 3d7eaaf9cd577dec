//! The cases that collision code gets wrong.

use bytegrid::collide::{Collider, Contact, Space, Vec2};
use bytegrid::{Grid, Pos, Shape, Side};

use crate::{assert_refused, id};

fn bricks(cells: impl IntoIterator<Item = (u32, u32)>) -> Grid {
    let mut grid = Grid::new((40, 40)).unwrap();
    for cell in cells {
        grid.place_block(cell, id(1), &Shape::rect((1, 1)).unwrap()).unwrap();
    }
    grid
}

fn sweep(
    grid: &Grid,
    from: impl Into<Vec2>,
    step: impl Into<Vec2>,
    radius: f64,
) -> Option<Contact> {
    let from = from.into();
    Collider::default().walls(true).sweep(grid, from, from + step.into(), radius).unwrap()
}

#[track_caller]
fn assert_near(found: Vec2, expected: impl Into<Vec2> + Copy) {
    assert!((found - expected.into()).length() < 1e-6, "{found:?} is not {:?}", expected.into());
}

#[test]
fn a_ball_moving_ten_cells_a_step_hits_a_one_cell_brick() {
    let contact = sweep(&bricks([(15, 5)]), (10.0, 5.5), (10.0, 0.0), 0.25).unwrap();
    assert_eq!((contact.time, contact.cell), (0.475, Pos::new(15, 5)));
    assert_near(contact.point, (15.0, 5.5));
}

#[test]
fn each_side_and_corner_gives_its_cell_and_normal() {
    let mut grid = Grid::new((40, 40)).unwrap();
    grid.place_block((10, 10), id(1), &Shape::rect((3, 3)).unwrap()).unwrap();
    for (dx, dy) in [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)] {
        for radius in [0.0, 0.3, 2.0] {
            let outward = Vec2::new(dx.into(), dy.into());
            let contact =
                sweep(&grid, Vec2::new(11.5, 11.5) + outward * 7.0, outward * -7.0, radius)
                    .unwrap();
            assert_eq!(
                (Some(contact.cell), contact.blocks().len()),
                (Pos::new(11, 11).offset(dx, dy), 1)
            );
            assert_near(contact.normal, outward * (1.0 / outward.length()));
            assert_near(contact.point, Vec2::new(11.5, 11.5) + outward * 1.5);
        }
    }
}

#[test]
fn a_ball_aimed_into_an_inside_corner_reports_both_bricks_and_comes_back_out() {
    for (grid, radius) in [
        (bricks([(5, 4), (4, 5)]), 0.4),
        (bricks([(5, 4), (4, 5), (4, 4)]), 0.4),
        (bricks([(5, 4), (4, 5)]), 0.0),
    ] {
        let contact = sweep(&grid, (8.0, 8.0), (-5.0, -5.0), radius).unwrap();
        assert!(
            contact.blocks().iter().map(|block| block.origin).eq([Pos::new(5, 4), Pos::new(4, 5)])
        );
        assert_near(contact.bounce((-5.0, -5.0)), (5.0, 5.0));
        assert_eq!(sweep(&grid, contact.centre, (5.0, 5.0), radius), None);
    }
}

#[test]
fn a_ball_skimming_a_row_meets_no_edge_at_the_seams() {
    let grid = bricks((5..35).map(|x| (x, 10)));
    assert_eq!(sweep(&grid, (0.0, 9.7), (40.0, 0.0), 0.3), None);
    assert_eq!(sweep(&grid, (6.5, 9.9), (25.0, 0.0), 0.3), None, "not even if it has sunk in");
    for landing in (0..100).map(|step| 20.0 + f64::from(step) / 100.0) {
        assert_near(
            sweep(&grid, (landing - 10.0, 9.699), (20.0, 0.002), 0.3).unwrap().normal,
            (0.0, -1.0),
        );
    }
}

#[test]
fn a_ball_that_starts_touching_or_overlapping_can_leave_but_not_go_in() {
    let grid = bricks([(10, 10)]);
    for start in [(9.5, 10.5), (9.9, 10.5), (9.8, 9.8)] {
        assert_eq!(sweep(&grid, start, (-3.0, -1.0), 0.5), None);
        assert_eq!(sweep(&grid, start, (3.0, 0.0), 0.5).unwrap().time, 0.0);
    }
    for step in [(3.0, 0.0), (-3.0, 1.0), (0.0, -3.0), (2.0, 2.0)] {
        assert_eq!(sweep(&grid, (10.4, 10.5), step, 0.5), None);
    }
}

#[test]
fn a_ray_bounces_off_a_thin_wall_and_stays_on_its_side() {
    let mut grid = bricks([]);
    grid.set_wall((5, 5), Side::Left, true).unwrap();
    let contact = sweep(&grid, (2.0, 5.5), (9.0, 0.0), 0.0).unwrap();
    assert_eq!(sweep(&grid, contact.centre, (-9.0, 0.0), 0.0), None);
    assert!(sweep(&grid, contact.centre, (9.0, 0.0), 0.0).is_some());
    assert_eq!(
        Collider::default().ray(&grid, (2.0, 5.5), (11.0, 5.5)).unwrap(),
        None,
        "walls count only if asked for"
    );
}

#[test]
fn absurd_numbers_get_a_defined_answer() {
    let (grid, collider) = (bricks([(10, 10)]), Collider::default());
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for (from, to, radius) in
            [(bad, 1.0, 1.0), (1.0, bad, 1.0), (1.0, 2.0, bad), (1.0, 2.0, -1.0)]
        {
            assert_refused(collider.sweep(&grid, (from, 0.0), (0.0, to), radius), "must be finite");
        }
        assert_refused(Space::new((0.0, 0.0), (bad, 1.0)), "invalid space");
        assert_eq!(Space::UNIT.cell_at((bad, 0.0)), None);
    }
    assert_eq!(sweep(&grid, (9.9, 10.5), (0.0, 0.0), 0.5), None);
    assert_eq!(sweep(&grid, (1e300, 1e300), (1e299, 0.0), 0.5), None);
    assert_eq!(sweep(&grid, (-1e9, -5.0), (2e9, 0.0), 0.5), None);
    assert!((sweep(&grid, (-1e9, 10.5), (2e9, 0.0), 0.5).unwrap().centre.x - 9.5).abs() < 1e-4);
    assert_near(sweep(&grid, (0.0, 10.5), (f64::MAX, 0.0), 0.5).unwrap().centre, (9.5, 10.5));
    assert_eq!(sweep(&grid, (-1e6 - 90.0, 10.5), (200.0, 0.0), 1e6).unwrap().time, 0.5);
    assert_refused(collider.sweep(&grid, (-f64::MAX, 10.5), (f64::MAX, 10.5), 0.5), "too far away");
}
