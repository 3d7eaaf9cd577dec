//! Patches that must be refused, and how large they are.

use bytegrid::{Grid, Patch, Shape, Terrain};

use crate::{assert_refused, id};

fn recorded(grid: &mut Grid, edit: impl FnOnce(&mut Grid) -> bytegrid::Result<()>) -> Patch {
    grid.record_edits(true);
    edit(grid).and_then(|()| grid.take_patch()).unwrap()
}

#[test]
fn undoing_a_block_where_a_longer_one_now_stands_is_refused() {
    let mut grid = Grid::new((8, 1)).unwrap();
    let place = |grid: &mut Grid, width| {
        grid.place_block((2, 0), id(1), &Shape::rect((width, 1)).unwrap()).map(drop)
    };
    let patch = recorded(&mut grid, |grid| place(grid, 2));
    grid.remove_block((2, 0)).and(place(&mut grid, 3)).unwrap();
    let before = grid.clone();
    assert_refused(grid.apply(&patch.inverted()), "a part would be left");
    assert_eq!(grid, before);
}

#[test]
fn a_block_of_another_shape_is_not_trimmed_grown_or_relabelled() {
    let with = |number, size| {
        let mut grid = Grid::new((4, 4)).unwrap();
        grid.place_block((0, 0), id(number), &Shape::rect(size).unwrap()).unwrap();
        grid
    };
    for (before, (number, after), found) in [
        ((2, 1), (7, (1, 1)), (2, 2)),
        ((1, 1), (7, (2, 1)), (1, 2)),
        ((2, 1), (9, (2, 1)), (3, 1)),
    ] {
        let patch = Patch::between(&with(7, before), &with(number, after)).unwrap();
        assert_refused(with(7, found).apply(&patch), "the shape of a block");
        with(7, before).apply(&patch).unwrap();
    }
}

#[test]
fn a_grid_in_another_state_is_refused_whole() {
    let mut grid = Grid::new((8, 8)).unwrap();
    assert_refused(grid.take_patch(), "not being recorded");
    let mut other = grid.clone();
    let patch = recorded(&mut grid, |grid| {
        grid.set_terrain((0, 0), Terrain::Lava).and(grid.set_terrain((7, 7), Terrain::Lava))
    });
    other.set_terrain((7, 7), Terrain::Rock).unwrap();
    assert_refused(other.apply(&patch), "cell (7, 7) is not as it expects");
    assert_eq!(other[(0, 0)].terrain(), Terrain::Grass);
    assert_refused(Grid::new((8, 9)).unwrap().apply(&patch), "expected a 8x8 grid");

    grid.set_metadata(b"hp 10 mp 10")
        .and(grid.take_patch())
        .and(other.set_metadata(b"hp 99 mp 10"))
        .unwrap();
    assert_refused(
        other.apply(&recorded(&mut grid, |grid| grid.set_metadata(b"hp 10 mp 11"))),
        "metadata",
    );
}

#[test]
fn one_cell_takes_under_64_bytes_and_any_change_to_them_is_caught() {
    let bytes = recorded(&mut Grid::new((8192, 8192)).unwrap(), |grid| {
        grid.set_terrain((8191, 8191), Terrain::Lava)
    })
    .to_bytes();
    assert!(bytes.len() < 64);
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert_refused(Patch::from_bytes(&changed), "invalid patch");
        assert_refused(Patch::from_bytes(&bytes[..at]), "invalid patch");
    }
    let newer = b"\x89BGP\x02";
    assert_refused(
        Patch::from_bytes(&[&newer[..], &crc32fast::hash(newer).to_le_bytes()].concat()),
        "too new",
    );
}
