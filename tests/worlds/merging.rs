//! Two people edit one world.

use bytegrid::world::{Conflict, Prefer, Transaction, merge};
use bytegrid::{Area, Flag, Kind, Result, Shape, Terrain, World};

use crate::{edit, id};

type Edit<'a> = &'a dyn Fn(&mut Transaction<'_>) -> Result<()>;

/// Returns the conflicts as text, and the merged world with each side preferred.
fn merged(base: Edit<'_>, ours: Edit<'_>, theirs: Edit<'_>) -> (Vec<String>, [World; 2]) {
    // Each world is built apart, as imported ones are, so they share no commit and no layer's id.
    let [base, ours, theirs] = [&|_: &mut Transaction<'_>| Ok(()), ours, theirs].map(|side| {
        let mut world = World::new();
        edit(&mut world, |tx| base(tx).and_then(|()| side(tx)));
        world
    });
    let merge = merge(&base, &ours, &theirs).unwrap();
    let worlds = [Prefer::Ours, Prefer::Theirs].map(|prefer| {
        let mut world = ours.fork();
        edit(&mut world, |tx| tx.apply(&merge.changes(prefer)?));
        world
    });
    (merge.conflicts().iter().map(Conflict::to_string).collect(), worlds)
}

fn floors(tx: &mut Transaction<'_>, area: Area, value: u16) -> Result<()> {
    tx.layer_or_add("floors", 0).and_then(|floors| tx.fill_value(area, floors, value))
}

#[test]
fn neighbours_merge_and_a_conflict_names_its_layer_and_cell() -> Result<()> {
    let row = |x, width| Area::new((x, 0), (width, 1));
    let (conflicts, worlds) =
        merged(&|tx| floors(tx, row(0, 4), 1), &|tx| floors(tx, row(0, 2), 2), &|tx| {
            floors(tx, row(1, 2), 3)
        });
    assert_eq!(conflicts, [r#"layer "floors" at cell (1, 0)"#]);
    let values = worlds.map(|world| world.read(row(0, 4), world.layer::<u16>("floors")?));
    assert_eq!(values.map(Result::unwrap), [[2, 2, 3, 1], [2, 3, 3, 1]]);
    Ok(())
}

#[test]
fn two_terrains_never_mix_into_a_third() -> Result<()> {
    let (conflicts, worlds) =
        merged(&|_| Ok(()), &|tx| tx.set_terrain((0, 0), Terrain::Rock), &|tx| {
            tx.set_terrain((0, 0), Terrain::Water).and(tx.set_flag((0, 0), Flag::F1, true))
        });
    assert_eq!(conflicts, ["the terrain of cell (0, 0)"]);
    let cells = worlds.map(|world| world.get((0, 0)).unwrap());
    assert_eq!(
        cells.map(|cell| (cell.terrain(), cell.flag(Flag::F1))),
        [(Terrain::Rock, true), (Terrain::Water, true)]
    );
    Ok(())
}

#[test]
fn two_wide_fills_are_one_conflict() {
    let ocean = |x| Area::new((x, -9), (5000, 3001));
    let (conflicts, _) =
        merged(&|_| Ok(()), &|tx| floors(tx, ocean(-7), 1), &|tx| floors(tx, ocean(993), 2));
    assert_eq!(conflicts, [r#"layer "floors" at the 4000x3001 cells from (993, -9)"#]);
}

#[test]
fn a_chest_that_both_sides_move_is_not_doubled() -> Result<()> {
    let (conflicts, worlds) = merged(
        &|tx| tx.place_block((0, 0), id(1), &Shape::O).and(tx.set_block_data((0, 0), "gold")),
        &|tx| tx.move_block((0, 0), (10, 0)).map(drop),
        &|tx| tx.move_block((0, 0), (20, 0)).map(drop),
    );
    assert_eq!(conflicts, ["the block at cell (0, 0)"]);
    for (world, x) in worlds.iter().zip([10, 20]) {
        assert_eq!(
            (world.count_blocks()?, world.block_data((x, 0))?.as_deref()),
            (1, Some(&b"gold"[..]))
        );
    }
    Ok(())
}

#[test]
fn a_barrel_that_both_sides_move_is_not_doubled_though_others_like_it_move_too() -> Result<()> {
    // Each side's moves are of the barrels in rows 0, 10 and 20, to these columns.
    let cases = [
        ([5, 5, 0], [9, 0, 0], [0].as_slice(), [[5, 5, 0], [9, 5, 0]]),
        ([5, 5, 0], [0, 9, 9], &[10], [[5, 5, 9], [5, 9, 9]]),
        ([5, 5, 0], [5, 0, 9], &[], [[5, 5, 9], [5, 5, 9]]),
    ];
    for (ours, theirs, rows_in_conflict, expected) in cases {
        let moves = |tx: &mut Transaction<'_>, columns: [i32; 3]| {
            let mut moves = columns.into_iter().zip([0, 10, 20]);
            moves.try_for_each(|(x, y)| tx.move_block((0, y), (x, y)).map(drop))
        };
        let (conflicts, worlds) = merged(
            &|tx| {
                [0, 10, 20]
                    .into_iter()
                    .try_for_each(|y| tx.place_block((0, y), id(1), &Shape::O).map(drop))
            },
            &|tx| moves(tx, ours),
            &|tx| moves(tx, theirs),
        );
        for (world, columns) in worlds.iter().zip(expected) {
            assert_eq!(world.count_blocks()?, 3, "{ours:?} and {theirs:?}");
            for at in columns.into_iter().zip([0, 10, 20]) {
                assert!(world.block_at(at)?.is_some(), "{at:?} of {ours:?} and {theirs:?}");
            }
        }
        let named = rows_in_conflict.iter().map(|y| format!("the block at cell (0, {y})"));
        assert_eq!(conflicts, Vec::from_iter(named));
    }
    Ok(())
}

#[test]
fn two_new_kinds_with_one_id_both_keep_their_blocks() -> Result<()> {
    let build = |tx: &mut Transaction<'_>, name, x| {
        tx.declare_kind(Kind::new(name, Shape::O), 2)
            .and_then(|id| tx.place_kind((x, 0), id))
            .map(drop)
    };
    let (conflicts, [world, _]) =
        merged(&|_| Ok(()), &|tx| build(tx, "stove", 0), &|tx| build(tx, "bed", 5));
    assert!(conflicts.is_empty());
    for (name, x) in [("stove", 0), ("bed", 5)] {
        let block = world.blocks_of_kind(name)?.next().unwrap()?;
        assert_eq!((block.origin.x, world.catalog().hits_left(block.id)), (x, Some(2)));
    }
    Ok(())
}

#[test]
fn what_one_side_removes_and_the_other_uses_is_a_conflict() -> Result<()> {
    let (conflicts, [ours, theirs]) = merged(
        &|tx| {
            floors(tx, Area::default(), 0)
                .and(tx.declare_kind(Kind::new("bed", Shape::O), 1).map(drop))
        },
        &|tx| tx.remove_layer("floors").and(tx.set_catalog(Default::default())),
        &|tx| floors(tx, Area::new((0, 0), (1, 1)), 7).and(tx.place_kind((0, 0), id(1)).map(drop)),
    );
    assert_eq!(conflicts, [r#"layer "floors""#, r#"the kind "bed""#]);
    assert_eq!((ours.extent()?, ours.layers().len(), ours.catalog().len()), (None, 0, 0));
    assert_eq!(
        (
            theirs.value((0, 0), theirs.layer::<u16>("floors")?)?,
            theirs.blocks_of_kind("bed")?.count()
        ),
        (7, 1)
    );
    Ok(())
}

#[test]
fn writing_outside_the_other_sides_new_bounds_is_a_conflict() -> Result<()> {
    let (conflicts, worlds) =
        merged(&|_| Ok(()), &|tx| tx.set_bounds(Area::new((0, 0), (4, 4))), &|tx| {
            tx.fill(Area::new((0, 0), (9, 1)), Terrain::Lava)
        });
    assert_eq!(conflicts, ["the bounds"]);
    assert_eq!(worlds.map(|world| world.count(Area::ALL, Terrain::Lava).unwrap()), [4, 9]);
    Ok(())
}
