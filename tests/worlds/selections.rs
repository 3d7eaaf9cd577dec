//! Reading, choosing and forcing changes, and sending them by the cell.

use bytegrid::world::{Changes, Layer, Part, Publisher, Selection, Version};
use bytegrid::{Area, Cell, Error, Kind, Result, Shape, Side, Terrain, World};

use crate::{edit, id, recorded, refusal};

const VIEWPORT: Area = Area { x: 100_000, y: -100_000, width: 80, height: 45 };

#[test]
fn a_wide_fill_is_one_entry() -> Result<()> {
    let (mut world, ocean) = (World::new(), Area::new((-7, -9), (3001, 3003)));
    let depth = edit(&mut world, |tx| tx.add_layer("depth", 0_u8));
    let changes = recorded(&mut world, |tx| {
        tx.fill(ocean, Terrain::Water).and(tx.fill_value(ocean, depth, 9))
    });
    assert!(changes.cell_entries().eq([(ocean, Cell::default(), Terrain::Water.into())]));
    assert!(changes.layers()[0].entries().eq([(ocean, None, 0_u8.into(), 9_u8.into())]));
    assert_eq!(changes.cell_count()?, ocean.cell_count());
    assert!(changes.to_bytes().len() < 120);
    Ok(())
}

#[test]
fn edges_are_listed_by_their_handle() -> Result<()> {
    let mut world = World::new();
    let doors = edit(&mut world, |tx| tx.add_edge_layer("doors", 0_u8));
    let changes = recorded(&mut world, |tx| tx.set_edge((3, 4), Side::Left, doors, 2));
    assert!(changes.edges(doors).eq([((2, 4).into(), Side::Right, 0, 2)]));
    assert_eq!(changes.selected(&Selection::all().without_layer("doors")).edges(doors).count(), 0);
    Ok(())
}

#[test]
fn worlds_that_were_built_apart_compare_their_kinds_by_name() -> Result<()> {
    let [old, new] = [["bed", "stove"], ["stove", "bed"]].map(|names| {
        let mut world = World::new();
        edit(&mut world, |tx| {
            names
                .into_iter()
                .try_for_each(|name| tx.declare_kind(Kind::new(name, Shape::O), 1).map(drop))?;
            tx.place_kind((0, 0), tx.catalog().find("bed").unwrap())
                .and(tx.place_kind((5, 0), id(1)))
        });
        world
    });
    let changes = Changes::between(&old, &new)?;
    let names = changes
        .blocks()
        .map(|(at, old, new)| (at.x, [old, new].map(|block| &*block.unwrap().kind.unwrap().name)));
    assert_eq!(names.collect::<Vec<_>>(), [(5, ["bed", "stove"])]);
    Ok(())
}

#[test]
fn building_a_stove_can_be_undone_by_force_after_it_has_burned_fuel() -> Result<()> {
    let mut world = World::new();
    let built = recorded(&mut world, |tx| {
        tx.place_block((0, 0), id(1), &Shape::O).and(tx.set_block_data((0, 0), "9 logs"))?;
        tx.set_terrain((0, 0), Terrain::Rock)
    });
    edit(&mut world, |tx| {
        tx.set_block_data((0, 0), "3 logs").and(tx.set_terrain((0, 0), Terrain::Lava))?;
        tx.set_wall((0, 0), Side::Right, true)
    });
    refusal(&mut world, |tx| tx.apply(&built.inverted()));
    edit(&mut world, |tx| tx.force(&built.inverted()));
    assert_eq!(
        (world.count_blocks()?, world.get((0, 0))?),
        (0, Cell::default().with_right_wall(true))
    );
    world.verify()
}

#[test]
fn restoring_a_selection_leaves_the_rest_alone() -> Result<()> {
    let mut world = World::new();
    let heat = edit(&mut world, |tx| tx.add_layer("heat", 0_u8));
    edit(&mut world, |tx| tx.place_block((0, 0), id(1), &Shape::O));
    let earlier = world.snapshot();
    edit(&mut world, |tx| {
        tx.set_value((0, 0), heat, 9).and(tx.set_terrain((0, 0), Terrain::Lava))?;
        tx.set_block_data((0, 0), "gold").and(tx.set_metadata("score", "7"))
    });
    let selection =
        Selection::area(Area::new((0, 0), (9, 9))).without_layer("heat").without(Part::BlockData);
    let changes = recorded(&mut world, |tx| tx.restore_within(&selection, &earlier));
    assert_eq!(
        (changes.cells().count(), changes.cell_count()?, changes.metadata().count()),
        (1, 1, 0)
    );
    assert_eq!(world.value((0, 0), heat)?, 9);
    edit(&mut world, |tx| tx.restore_within(&Selection::all(), &earlier));
    assert!(Changes::between(&world, &earlier)?.is_empty());
    Ok(())
}

#[test]
fn one_changed_cell_takes_at_most_100_bytes_whatever_the_schema() -> Result<()> {
    let mut world = World::new();
    let last = edit(&mut world, |tx| {
        (0..127).try_for_each(|n| {
            tx.declare_kind(Kind::new(format!("kind {n}"), Shape::T), 1).map(drop)
        })?;
        (0..999).try_for_each(|n| tx.add_layer(&format!("layer {n}"), 0_u8).map(drop))?;
        let noise = (0..VIEWPORT.cell_count()).map(|at| crc32fast::hash(&at.to_le_bytes()) as u8);
        tx.write(VIEWPORT, Layer::CELLS, &noise.map(Cell::from_byte).collect::<Vec<_>>())?;
        tx.add_layer("last", 0.0_f64)
    });
    for selection in [Selection::all(), Selection::area(VIEWPORT).without_layer("layer 7")] {
        let (mut world, mut client) = (world.fork(), World::new());
        let mut publisher = Publisher::new(world.snapshot());
        client.apply_update(&publisher.update(Version::default(), &selection)?)?;
        edit(&mut world, |tx| tx.set_value(VIEWPORT.top_left(), last, -1.5));
        publisher.publish(world.snapshot());
        let update = publisher.update(client.replica_version(), &selection)?;
        assert!(update.as_bytes().len() <= 100, "{update:?}");
        assert!(client.apply_update(&update)? && client.value(VIEWPORT.top_left(), last)? == -1.5);
    }
    Ok(())
}

#[test]
fn an_update_by_the_cell_fits_only_its_own_version() -> Result<()> {
    let (mut world, mut client) = (World::new(), World::new());
    let (mut publisher, selection) = (Publisher::new(world.snapshot()), Selection::area(VIEWPORT));
    let mut versions = Vec::new();
    for terrain in [Terrain::Rock, Terrain::Lava, Terrain::Rock] {
        client.apply_update(&publisher.update(client.replica_version(), &selection)?)?;
        versions.push(client.replica_version());
        edit(&mut world, |tx| tx.set_terrain(VIEWPORT.top_left(), terrain));
        publisher.publish(world.snapshot());
    }
    // The client has the lava, of which an update from rock to rock knows nothing.
    let skipping = publisher.update(versions[1], &selection)?;
    assert!(matches!(client.apply_update(&skipping), Err(Error::UpdateGap { .. })));
    assert!(client.apply_update(&world.update_within(versions[1], &selection)?)?);
    assert_eq!(client.get(VIEWPORT.top_left())?.terrain(), Terrain::Rock);
    Ok(())
}

#[test]
fn a_publisher_never_goes_back_within_one_world() -> Result<()> {
    let (mut world, mut other) = (World::new(), World::new());
    let [first, second] = [1, 2].map(|x| {
        edit(&mut world, |tx| tx.set_data((x, 0), "here"));
        world.snapshot()
    });
    let mut publisher = Publisher::new(second.clone());
    publisher.publish(first);
    assert_eq!(publisher.latest().version(), second.version());

    edit(&mut other, |tx| tx.set_data((0, 0), "elsewhere"));
    publisher.publish(other.snapshot());
    assert_eq!(publisher.latest().version(), other.version());
    Ok(())
}
