//! Edits that would take a transaction past its memory budget.

use bytegrid::world::Layer;
use bytegrid::{Area, Cell, Cut, Error, PasteOptions, Terrain, World};

use crate::{edit, refusal};

#[test]
fn an_edit_past_the_budget_changes_nothing() {
    let (mut world, area) = (World::new(), Area::new((0, 0), (512, 512)));
    let cells: Vec<_> = (0..area.cell_count()).map(|at| Cell::from_byte(at as u8)).collect();
    edit(&mut world, |tx| tx.write(area, Layer::CELLS, &cells));
    let stamp = world.copy(area, Cut::Refuse).unwrap();

    world.set_transaction_budget(100_000);
    for message in [
        refusal(&mut world, |tx| tx.fill(area, Terrain::Lava)),
        refusal(&mut world, |tx| tx.write(Area { x: 1, ..area }, Layer::CELLS, &cells)),
        refusal(&mut world, |tx| tx.paste((-7, -7), &stamp, PasteOptions::new())),
        refusal(&mut world, |tx| tx.set_metadata("save", vec![1; 100_000])),
    ] {
        assert!(message.contains("memory budget of 100000 bytes"), "{message}");
    }
}

#[test]
fn the_edits_before_it_can_still_be_committed() {
    let mut world = World::new();
    world.set_transaction_budget(100_000);
    let mut tx = world.begin().unwrap();
    let made = (0..100).take_while(|x| tx.set_terrain((64 * x, 0), Terrain::Lava).is_ok()).count();
    assert!(matches!(
        tx.set_terrain((0, -64), Terrain::Lava),
        Err(Error::TransactionTooLarge { .. })
    ));
    // A tile that has been paid for costs nothing more.
    tx.set_terrain((1, 1), Terrain::Lava).unwrap();
    tx.commit().unwrap();
    assert!((15..25).contains(&made), "{made} tiles of 4 KiB");
    assert_eq!(world.count(Area::ALL, Terrain::Lava).unwrap(), made as u64 + 1);
}
