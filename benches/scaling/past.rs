//! History, merges, updates by the cell, zooms and the other bulk operations on whole worlds.

use bytegrid::world::{Changes, Keep, Layer, Prefer, Publisher, Reduce, Selection, Zoom, merge};
use bytegrid::{Area, Cell, Point, Result, Size, Snapshot, Terrain, World};

use crate::common::{Random, random_grid};
use crate::worlds::edited;
use crate::{Row, measure};

pub fn measure_all(rows: &mut Vec<Row>, size: Size) -> Result<()> {
    let (all, grid, mut random) = (Area::from(size), random_grid(size), Random::new(5));
    let mut cell = || Point::new(random.below(size.width) as i32, random.below(size.height) as i32);
    let scattered: Vec<_> = (0..all.cell_count() / 100).map(|_| cell()).collect();
    let base = edited(&*World::from_grid(&grid)?, |tx| {
        tx.add_layer("floors", 0_u8).and_then(|floors| tx.write(all, floors, grid.cell_bytes()))
    })?;
    let floors = base.layer::<u8>("floors")?;

    let mut cells = vec![Cell::default(); scattered.len()];
    measure(rows, "world values_at", || base.values_at(&scattered, Layer::CELLS, &mut cells));
    measure(rows, "world used_areas", || base.used_areas("floors").map(Iterator::count));
    measure(rows, "world convert_layer", || {
        edited(&base, |tx| tx.convert_layer(floors, f32::from))
    });
    measure(rows, "zoom", || Zoom::terrain(&base, all, 16, Reduce::Mode));
    let bytes = base.to_bytes()?;
    measure(rows, "world to_bytes", || base.to_bytes());
    measure(rows, "world from_bytes", || World::from_bytes(&bytes));

    let painted = |cells: &[Point], terrain| {
        edited(&base, |tx| cells.iter().try_for_each(|&cell| tx.set_terrain(cell, terrain)))
    };
    let (ours, theirs) = scattered.split_at(scattered.len() / 2);
    let (ours, theirs) = (painted(ours, Terrain::Lava)?, painted(theirs, Terrain::Water)?);
    let selection = Selection::area(all).without_layer("floors");
    measure(rows, "changes within", || Changes::within(&base, &ours, &selection));
    measure(rows, "merge", || merge(&base, &ours, &theirs)?.changes(Prefer::Theirs));
    measure(rows, "update by the cell", || {
        let mut publisher = Publisher::new(base.clone());
        publisher.publish(ours.clone());
        publisher.update(base.version(), &Selection::all())
    });

    let mut world = base.fork();
    world.keep_history(Keep::all())?;
    for (index, &cell) in scattered.iter().enumerate() {
        let mut tx = world.begin()?;
        tx.set_author(if index % 10 == 0 { "mallory" } else { "alice" })?;
        tx.set_value(cell, floors, !tx.value(cell, floors)?).and_then(|()| tx.commit())?;
    }
    let dir = tempfile::tempdir().unwrap();
    let (path, salvaged) = (dir.path().join("world"), dir.path().join("salvaged"));
    measure(rows, "history save", || world.save(&path));
    measure(rows, "history salvage", || {
        World::salvage(&path, &salvaged).and_then(|_| Ok(std::fs::remove_file(&salvaged)?))
    });
    measure(rows, "history as_of", || {
        Snapshot::open(&path)?.as_of(base.commit_number())?.read(all, floors)
    });
    measure(rows, "history log", || {
        Snapshot::open(&path)?.history(&Selection::area(all)).map(Iterator::count)
    });
    measure(rows, "history revert", || {
        edited(&world, |tx| tx.revert(world.history(&Selection::all())?.by("mallory")))
    });
    measure(rows, "history forget_before", || {
        world
            .save(&path)
            .and_then(|()| World::open(&path)?.forget_before(world.commit_number() / 2))
    });
    Ok(())
}
