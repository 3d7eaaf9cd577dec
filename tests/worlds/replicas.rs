//! Updates that are lost, repeated or damaged, and replicas of an area.

use bytegrid::world::{Changes, Layer, Update};
use bytegrid::{Area, Cell, Error, Shape, Terrain, World};

use crate::{edit, id};

#[test]
fn a_gap_is_an_error_and_a_repeat_changes_nothing() {
    let (mut primary, mut replica) = (World::new(), World::new());
    let [first, second] = [0, 1].map(|x| {
        let before = primary.version();
        edit(&mut primary, |tx| tx.set_terrain((x, 0), Terrain::Lava));
        primary.update_since(before, None).unwrap()
    });
    assert!(matches!(
        replica.apply_update(&second),
        Err(Error::UpdateGap { from: 1, replica: 0, .. })
    ));
    let is_news =
        [&first, &first, &second, &first].map(|update| replica.apply_update(update).unwrap());
    assert_eq!((is_news, replica.version()), ([true, false, true, false], primary.version()));
}

#[test]
fn an_update_has_only_the_tiles_that_changed_and_a_checksum() {
    let (mut primary, area) = (World::new(), Area::new((0, 0), (512, 512)));
    let noise =
        (0..area.cell_count()).map(|at| Cell::from_byte(crc32fast::hash(&at.to_le_bytes()) as u8));
    edit(&mut primary, |tx| tx.write(area, Layer::CELLS, &noise.collect::<Vec<_>>()));
    let before = primary.version();
    edit(&mut primary, |tx| tx.fill(Area::new((70, 70), (9, 9)), Terrain::Lava));

    let mut bytes = primary.update_since(before, None).unwrap().into_bytes();
    assert!(bytes.len() < 4096 + 200, "{} bytes", bytes.len());
    bytes[40] ^= 1;
    assert!(Update::from_bytes(bytes).unwrap_err().to_string().contains("checksum"));
}

#[test]
fn a_replica_of_an_area_says_what_it_holds() {
    let (mut primary, mut replica) = (World::new(), World::new());
    edit(&mut primary, |tx| tx.set_terrain((0, 0), Terrain::Lava));
    let update =
        primary.update_since(replica.replica_version(), Area::new((0, 0), (8, 8))).unwrap();
    replica.apply_update(&update).unwrap();
    assert_eq!(replica.replica_version().area(), Some(Area::new((-64, -64), (192, 192))));
    assert_eq!(primary.replica_version().area(), None);
    let error = primary.update_since(replica.version(), None).unwrap_err();
    assert!(error.to_string().contains("`replica_version`"), "{error}");
}

#[test]
fn a_block_that_the_edge_of_the_halo_cuts_does_not_stop_a_redraw() {
    let (mut primary, mut replica) = (World::new(), World::new());
    edit(&mut primary, |tx| tx.place_block((-65, 0), id(1), &Shape::O));
    for (x, count) in [(0, 0), (-64, 1), (0, 0)] {
        let (before, area) = (replica.snapshot(), Area::new((x, 0), (8, 8)));
        replica
            .apply_update(&primary.update_since(replica.replica_version(), area).unwrap())
            .unwrap();
        assert_eq!(replica.blocks_in(Area::ALL).unwrap().map(Result::unwrap).count(), count);
        assert_eq!(
            Changes::between(&before, &replica).unwrap().is_empty(),
            before.commit_number() == 0
        );
    }
}
