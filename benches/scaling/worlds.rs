//! The bulk operations of worlds. Edits are timed in a fork, so that each run starts alike.

use bytegrid::world::{Changes, Layer, Transaction, Update};
use bytegrid::{
    Area, BlockId, Cut, PasteOptions, Result, Shape, Side, Size, Snapshot, Terrain, Transform,
    World,
};

use crate::common::random_grid;
use crate::{Row, measure};

/// What `base` becomes when `edit` is committed to a fork of it.
pub fn edited<T>(
    base: &Snapshot,
    edit: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
) -> Result<Snapshot> {
    let mut fork = base.fork();
    fork.set_transaction_budget(usize::MAX);
    let mut tx = fork.begin()?;
    edit(&mut tx)?;
    tx.commit().map(|_| fork.snapshot())
}

pub fn measure_all(rows: &mut Vec<Row>, size: Size) -> Result<()> {
    // Round the origin, and not in line with the tiles.
    let all = Area::new((-333, -333), size);
    let grid = random_grid(size);
    let mut heats: Vec<f32> = grid.cell_bytes().iter().map(|&byte| byte.into()).collect();
    let mut bytes: Vec<u8> = grid.cell_bytes().iter().map(|byte| byte % 4).collect();
    let blank = edited(&World::new(), |tx| {
        tx.add_layer("heat", 20.0_f32).and(tx.add_edge_layer("doors", 0_u8))
    })?;
    let (heat, doors) = (blank.layer::<f32>("heat")?, blank.edge_layer::<u8>("doors")?);

    measure(rows, "world from_grid", || World::from_grid(&grid));
    measure(rows, "world put_window", || edited(&blank, |tx| tx.put_window(all.top_left(), &grid)));
    measure(rows, "world write", || edited(&blank, |tx| tx.write(all, heat, &heats)));
    measure(rows, "world write_edges", || {
        edited(&blank, |tx| tx.write_edges(all, Side::Left, doors, &bytes))
    });
    let full = edited(&blank, |tx| {
        tx.put_window(all.top_left(), &grid)?;
        tx.write(all, heat, &heats)?;
        tx.write_edges(all, Side::Left, doors, &bytes)
    })?;

    measure(rows, "world count", || full.count(all, Terrain::Lava));
    measure(rows, "world count_value", || full.count_value(all, heat, 7.0));
    measure(rows, "world count_edges", || full.count_edges(all, doors, 1));
    measure(rows, "world find", || full.find(all, Terrain::Lava).map(Iterator::count));
    measure(rows, "world find_value", || full.find_value(all, heat, 7.0).map(Iterator::count));
    measure(rows, "world find_edges", || full.find_edges(all, doors, 1).map(Iterator::count));
    measure(rows, "world walls_in", || full.walls_in(all).map(Iterator::count));
    measure(rows, "world neighbours", || {
        full.count_neighbours_into(all, Terrain::Lava, &mut bytes)
    });
    measure(rows, "world read_into", || full.read_into(all, heat, &mut heats));
    measure(rows, "world cursor", || {
        let mut cursor = full.cursor(Layer::CELLS)?;
        all.positions().try_fold(0, |sum: u8, at| Ok(sum ^ cursor.get(at)?.to_byte()))
    });
    measure(rows, "world extent", || full.extent());
    measure(rows, "world window", || full.window(all));
    measure(rows, "world fill", || edited(&full, |tx| tx.fill(all, Terrain::Lava)));
    measure(rows, "world fill_value", || edited(&full, |tx| tx.fill_value(all, heat, 1.0)));
    measure(rows, "world fill_edges", || edited(&full, |tx| tx.fill_edges(all, doors, 1)));
    measure(rows, "world replace", || {
        edited(&full, |tx| tx.replace(all, Terrain::Lava, Terrain::Rock))
    });
    measure(rows, "world replace_value", || {
        edited(&full, |tx| tx.replace_value(all, heat, 7.0, 8.0))
    });
    measure(rows, "world clear", || edited(&full, |tx| tx.clear(all, Cut::Refuse)));

    let furnished = edited(&blank, |tx| {
        let corners = all.positions().filter(|at| at.x % 16 == 0 && at.y % 16 == 0);
        corners.filter(|at| all.contains(at.offset(2, 1))).try_for_each(|at| {
            let block = tx.place_block(at, BlockId::new(1)?, &Shape::T)?;
            tx.set_block_data(block.origin, b"owner: 7").and(tx.set_data(at, b"sign"))
        })
    })?;
    measure(rows, "world blocks_in", || furnished.blocks_in(all).map(Iterator::count));
    measure(rows, "world data_in", || furnished.data_in(all).map(Iterator::count));
    let names = [
        ["world copy", "world turn", "world paste"],
        ["world copy blocks", "world turn blocks", "world paste blocks"],
    ];
    for (source, [copy, turn, paste]) in [&full, &furnished].into_iter().zip(names) {
        let stamp = source.copy(all, Cut::Refuse)?;
        measure(rows, copy, || source.copy(all, Cut::Refuse));
        measure(rows, turn, || stamp.transformed(Transform::RotateLeft));
        measure(rows, paste, || edited(&blank, |tx| tx.paste((7, 7), &stamp, PasteOptions::new())));
    }

    let changes = Changes::between(&blank, &full)?;
    let message = changes.to_bytes();
    measure(rows, "changes between", || Changes::between(&blank, &full));
    measure(rows, "changes to_bytes", || Ok(changes.to_bytes()));
    measure(rows, "changes from_bytes", || Changes::from_bytes(&message));
    measure(rows, "changes inverted", || Ok(changes.inverted()));
    measure(
        rows,
        "changes cropped",
        || Ok(changes.cropped(Area { height: all.height / 2, ..all })),
    );
    measure(rows, "changes apply", || edited(&blank, |tx| tx.apply(&changes)));
    measure(rows, "world restore", || edited(&full, |tx| tx.restore(all, &blank)));

    let nothing = World::new().replica_version();
    let update = full.update_since(nothing, None)?;
    measure(rows, "update since", || full.update_since(nothing, None));
    measure(rows, "update apply", || {
        World::new().apply_update(&Update::from_bytes(update.as_bytes())?)
    });

    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("world");
    measure(rows, "world save", || full.save(&path));
    measure(rows, "world load", || World::load(&path));
    measure(rows, "world open and count", || World::open(&path)?.count(all, Terrain::Lava));
    measure(rows, "world verify", || World::open(&path)?.verify());
    measure(rows, "world compact", || World::open(&path)?.compact());
    Ok(())
}
