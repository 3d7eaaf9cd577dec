//! Reading from other threads while a world is written.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::thread;
use std::time::Duration;

use bytegrid::world::{Changes, EdgeLayer, Layer, Reader, Stamp, Update, Version};
use bytegrid::{Area, Snapshot, Terrain, World};

use crate::edit;

const _: () = {
    const fn travels<T: Send + Sync + UnwindSafe + RefUnwindSafe + 'static>() {}
    const fn is_shared<T: Clone + Send + Sync + 'static>() {}
    travels::<(World, Snapshot, Reader)>();
    is_shared::<(Snapshot, Reader, Changes, Update, Version, Stamp, Layer<f32>, EdgeLayer<u8>)>();
};

/// If the reader waited, this would never end.
#[test]
fn a_reader_neither_waits_for_a_transaction_nor_sees_it() {
    let mut world = World::new();
    let reader = world.reader();
    let mut tx = world.begin().unwrap();
    tx.set_terrain((0, 0), Terrain::Lava).unwrap();
    let seen = thread::scope(|scope| scope.spawn(|| reader.latest().unwrap()).join().unwrap());
    assert!(reader.wait_after(&seen, Duration::from_millis(1)).unwrap().is_none());
    tx.commit().unwrap();
    assert_eq!(seen.get((0, 0)).unwrap().terrain(), Terrain::Grass);
    assert_eq!(reader.latest().unwrap().get((0, 0)).unwrap().terrain(), Terrain::Lava);
}

#[test]
fn a_reader_tells_a_world_that_is_gone_from_one_that_is_quiet() {
    let world = World::new();
    let reader = world.reader();
    assert!(!reader.is_closed());
    drop(world);
    assert!(reader.is_closed());
}

#[test]
fn followers_see_whole_commits_in_order_and_stop_with_the_world() {
    let (mut world, area) = (World::new(), Area::new((-70, -70), (140, 140)));
    let tick = edit(&mut world, |tx| tx.add_layer("tick", 1_u64));
    let followers = [(); 3].map(|()| {
        let (reader, mut seen) = (world.reader(), world.snapshot());
        thread::spawn(move || {
            while let Some(next) = reader.wait_after(&seen, Duration::MAX).unwrap() {
                assert!(next.commit_number() > seen.commit_number());
                assert_eq!(
                    next.count_value(area, tick, next.commit_number()).unwrap(),
                    area.cell_count()
                );
                seen = next;
            }
            seen.commit_number()
        })
    });
    for number in 2..=300 {
        edit(&mut world, |tx| tx.fill_value(area, tick, number));
    }
    drop(world);
    assert_eq!(followers.map(|follower| follower.join().unwrap()), [300; 3]);
}
