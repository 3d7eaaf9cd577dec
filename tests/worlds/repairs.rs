//! Any damage in a file can be got rid of by an edit.

use std::fs;
use std::path::PathBuf;

use bytegrid::world::{Changes, Layer, Selection, Transaction};
use bytegrid::{Area, Cell, Cut, Damage, Error, Result, Shape, Side, Snapshot, World};
use tempfile::TempDir;

use crate::{edit, id, layout, refusal};

const LEFT: Area = Area { x: 0, y: 0, width: 64, height: 64 };
const RIGHT: Area = Area { x: 64, ..LEFT };
const BOTH: Area = Area { width: 128, ..LEFT };

/// A sound world, and the bytes of its file.
struct Saved {
    sound: Snapshot,
    bytes: Vec<u8>,
    path: PathBuf,
    _dir: TempDir,
}

impl Saved {
    fn new(build: impl FnOnce(&mut Transaction<'_>) -> Result<()>) -> Self {
        let (mut world, dir) = (World::new(), tempfile::tempdir().unwrap());
        edit(&mut world, build);
        let path = dir.path().join("world");
        world.save(&path).unwrap();
        Self { sound: world.snapshot(), bytes: fs::read(&path).unwrap(), path, _dir: dir }
    }

    /// Opens the file with a bit flipped at each of these offsets.
    fn flipped(&self, offsets: &[usize]) -> Result<Snapshot> {
        let mut bytes = self.bytes.clone();
        offsets.iter().for_each(|&at| bytes[at] ^= 1);
        fs::write(&self.path, bytes)?;
        Snapshot::open(&self.path)
    }

    /// For each leaf or node that one flip can damage: its part, its area, and an offset in it.
    fn weak_spots(&self) -> Vec<(String, Area, usize)> {
        let is_used = |&at: &usize| at >= 8192 && self.bytes[at] != 0;
        let mut spots: Vec<_> = (0..self.bytes.len())
            .filter(is_used)
            .step_by(3)
            .filter_map(|at| match self.flipped(&[at]).and_then(|world| world.verify()) {
                Err(Error::Damaged { damage, .. }) => match &damage[..] {
                    [Damage::Area { part, area, .. }] => Some((part.clone(), *area, at)),
                    _ => None,
                },
                _ => None,
            })
            .collect();
        spots.dedup_by(|a, b| (&a.0, a.1) == (&b.0, b.1));
        assert!(!spots.is_empty());
        spots
    }

    fn open_with(&self, offsets: &[usize]) -> World {
        self.flipped(offsets).unwrap();
        World::open(&self.path).unwrap()
    }
}

/// Puts some of everything in both tiles, with a block across the line between them.
fn furnish(tx: &mut Transaction<'_>) -> Result<()> {
    let (heat, doors) = (tx.add_layer("heat", 0_u8)?, tx.add_edge_layer("doors", 0_u8)?);
    for x in [5, 70] {
        tx.write(Area::new((x, 5), (1, 1)), Layer::CELLS, &[Cell::from_byte(7)])?;
        tx.set_value((x, 5), heat, 9).and(tx.set_edge((x, 5), Side::Right, doors, 1))?;
        tx.place_block((x, 20), id(1), &Shape::O)?;
        tx.set_data((x, 5), "a note").and(tx.set_block_data((x, 20), "an owner"))?;
    }
    tx.place_block((60, 30), id(2), &Shape::rect((8, 1))?).map(drop)
}

#[test]
fn restoring_from_a_backup_repairs_whatever_is_damaged() -> Result<()> {
    let saved = Saved::new(furnish);
    for (part, area, at) in saved.weak_spots() {
        let mut world = saved.open_with(&[at]);
        // The same damage cannot be restored from.
        let damaged = world.snapshot();
        assert!(refusal(&mut world, |tx| tx.restore(area, &damaged)).contains(&part));
        edit(&mut world, |tx| tx.restore(area, &saved.sound));
        world.verify()?;
        assert!(
            Changes::between(&World::new(), &world)?
                == Changes::between(&World::new(), &saved.sound)?
        );
    }
    Ok(())
}

#[test]
fn restoring_a_part_of_a_damaged_tile_is_refused() {
    let saved = Saved::new(furnish);
    let is_tile = |(part, area, _): &(String, Area, _)| *area == LEFT && !part.contains("data");
    for (part, _, at) in saved.weak_spots().into_iter().filter(is_tile) {
        let restore =
            |tx: &mut Transaction<'_>| tx.restore(Area::new((1, 1), (9, 9)), &saved.sound);
        assert!(refusal(&mut saved.open_with(&[at]), restore).contains(&part));
    }
}

#[test]
fn damaged_tiles_side_by_side_can_be_cleared_in_either_order() -> Result<()> {
    let saved = Saved::new(furnish);
    let spots = saved.weak_spots();
    for name in ["the blocks", "the cells", "layer \"doors\""] {
        let tiles = spots.iter().filter(|(part, area, _)| part == name && area.width == 64);
        let offsets: Vec<_> = tiles.map(|&(.., at)| at).collect();
        assert_eq!(offsets.len(), 2);
        for order in [[LEFT, RIGHT], [RIGHT, LEFT]] {
            let mut world = saved.open_with(&offsets);
            order.iter().for_each(|&tile| edit(&mut world, |tx| tx.clear(tile, Cut::LeaveOut)));
            world.verify()?;
            assert_eq!(world.extent()?, None);
        }
    }
    Ok(())
}

#[test]
fn damage_to_the_walls_round_the_bounds_can_be_repaired() -> Result<()> {
    let saved = Saved::new(|tx| tx.set_bounds(BOTH).and(tx.enclose()));
    for (_, _, at) in saved.weak_spots() {
        for is_restored in [false, true] {
            let mut world = saved.open_with(&[at]);
            edit(&mut world, |tx| match is_restored {
                true => tx.restore(BOTH, &saved.sound),
                false => tx.clear(BOTH, Cut::LeaveOut),
            });
            world.verify()?;
            assert_eq!(world.count_walls(BOTH)?, if is_restored { 2 * (128 + 64) } else { 0 });
        }
    }
    Ok(())
}

#[test]
fn damaged_metadata_is_repaired_by_setting_it_again() -> Result<()> {
    let names = ["a", "b", "c", "d", "e", "f"];
    let set = |tx: &mut Transaction<'_>, name| tx.set_metadata(name, "some text");
    let saved = Saved::new(|tx| names.into_iter().try_for_each(|name| set(tx, name)));
    let parts = layout::parts(&saved.bytes);
    assert!(parts.iter().any(|part| part.kind == layout::Kind::Node && part.twin.is_some()));
    for part in
        parts.iter().filter(|part| matches!(part.kind, layout::Kind::Leaf | layout::Kind::Node))
    {
        // A node survives the loss of one copy, and one flipped bit in both.
        let copies = [part.bytes.start].into_iter().chain(part.twin);
        let mut world = saved.open_with(&Vec::from_iter(copies.flat_map(|at| [at, at + 1])));
        let lost: Vec<_> = names.into_iter().filter(|name| world.metadata(name).is_err()).collect();
        for name in lost {
            assert!(world.verify().is_err());
            edit(&mut world, |tx| set(tx, name));
        }
        world.save(saved.path.with_extension("backup"))?;
        Snapshot::open(&saved.path)?.verify()?;
    }
    Ok(())
}

#[test]
fn restoring_all_repairs_bricks_though_the_bounds_have_shrunk_since() -> Result<()> {
    let saved = Saved::new(|tx| {
        tx.set_bounds(Area { height: 25, ..BOTH })?;
        tx.place_block((70, 5), id(1), &Shape::O).map(drop)
    });
    let mut earlier = saved.sound.fork();
    edit(&mut earlier, |tx| {
        tx.set_bounds(BOTH)?;
        tx.place_block((60, 30), id(2), &Shape::rect((8, 1))?).map(drop)
    });
    let spots = saved.weak_spots();
    let (.., at) = spots.iter().find(|spot| spot.0.contains("blocks") && spot.1 == RIGHT).unwrap();
    let mut world = saved.open_with(&[*at]);
    edit(&mut world, |tx| tx.restore_within(&Selection::all(), &earlier));
    assert!(Changes::between(&world, &earlier)?.is_empty());
    world.verify()
}
