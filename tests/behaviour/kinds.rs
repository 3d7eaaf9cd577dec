//! The catalog stays sound.

use bytegrid::{Catalog, Grid, Kind, OnHit, PasteOptions, Shape};

use crate::{assert_refused, id};

fn kind(name: &str, on_hit: OnHit) -> Kind {
    Kind::new(name, Shape::O).with_on_hit(on_hit)
}

#[test]
fn running_out_of_ids_is_refused() {
    let mut catalog = Catalog::new();
    assert_refused(catalog.declare(kind("x", OnHit::Break), u32::MAX), "127 of the 127 are free");
    catalog.declare(kind("tough", OnHit::Break), 125).unwrap();
    assert_refused(catalog.declare(kind("x", OnHit::Break), 3), "3 needed, but 2");
    assert_eq!((catalog.len(), catalog.hits_left(id(1))), (125, Some(125)));
}

#[test]
fn a_chain_may_not_loop_or_lead_nowhere() {
    let mut catalog = Catalog::new();
    assert_refused(catalog.insert(id(1), kind("a", OnHit::Become(id(9)))), "leads nowhere: id 9");
    assert_refused(catalog.insert(id(1), kind("a", OnHit::Become(id(1)))), "loops");
    catalog.declare(kind("a", OnHit::Break), 2).unwrap();
    let before = catalog.clone();
    assert_refused(catalog.insert(id(2), kind("a", OnHit::Become(id(1)))), "loops");
    assert_refused(catalog.remove(id(2)), "leads nowhere");
    assert_eq!(catalog, before);
}

#[test]
fn a_catalog_past_32_kib_is_refused() {
    let large = Kind::new("large", Shape::rect((64, 64)).unwrap());
    assert_refused(Catalog::new().declare(large, 100), "the limit is 32768");
    assert_refused(
        Catalog::new().declare(kind(&"x".repeat(256), OnHit::Break), 1),
        "the limit is 255",
    );
    assert_refused(Grid::new((4, 4)).unwrap().place_kind((0, 0), id(5)), "id 5 has no kind");
}

#[test]
fn pasting_an_id_that_means_something_else_is_refused_or_remapped() {
    let [mut source, mut target] = [(); 2].map(|()| Grid::new((4, 4)).unwrap());
    let glass = source.declare_kind(kind("glass", OnHit::Break), 2).unwrap();
    source.place_kind((0, 0), glass).unwrap();
    target.declare_kind(kind("steel", OnHit::Nothing), 1).unwrap();
    assert_refused(target.paste((0, 0), &source, PasteOptions::new()), "id 1 means another kind");
    for _ in 0..2 {
        target.paste((0, 0), &source, PasteOptions::new().remap_ids(true)).unwrap();
        let pasted = target.block_at((1, 1)).unwrap().unwrap().id;
        assert_eq!(
            (
                target.catalog().get(pasted).unwrap().name.as_str(),
                target.catalog().hits_left(pasted)
            ),
            ("glass", Some(2))
        );
        assert_eq!(target.catalog().len(), 3, "the second paste finds the kinds of the first");
    }
}
