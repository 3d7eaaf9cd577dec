//! `serde` round trips, and what deserialising refuses.
#![cfg(feature = "serde")]

use bytegrid::{Flag, Grid, Kind, Patch, Shape};
use serde_json::json;

fn sample() -> Grid {
    let mut grid = Grid::new((3, 2)).unwrap();
    let tee = grid.declare_kind(Kind::new("tee", Shape::T), 2).unwrap();
    grid.place_kind((0, 0), tee).and(grid.enclose()).and(grid.set_metadata(b"x\0")).unwrap();
    grid.set_flag_name(Flag::F1, "\"door\"").unwrap();
    grid
}

#[test]
fn grids_and_patches_round_trip_as_text_and_as_bytes() {
    let both = (sample(), Patch::between(&Grid::new((3, 2)).unwrap(), &sample()).unwrap());
    assert_eq!(
        serde_json::from_str::<(Grid, Patch)>(&serde_json::to_string(&both).unwrap()).unwrap(),
        both
    );
    assert_eq!(
        postcard::from_bytes::<(Grid, Patch)>(&postcard::to_allocvec(&both).unwrap()).unwrap(),
        both
    );
}

#[test]
fn an_unsound_grid_is_refused() {
    let cases = [
        ("/size", json!({ "width": 1 << 20, "height": 1 << 20 }), "needs 131072 bytes, not 1"),
        ("/size/width", json!(u32::MAX), "too large"),
        ("/cells", json!([0]), "needs 6 bytes"),
        ("/top_walls/0", json!(255), "past the last wall"),
        ("/bricks/0", json!(0), "broken"),
        ("/catalog/2/on_hit", json!({ "Become": 1 }), "loops"),
        ("/catalog/1/shape", json!("#.#"), "do not all touch"),
        ("/flag_names/0", json!("x".repeat(64)), "the limit is 63"),
    ];
    for (pointer, wrong, cause) in cases {
        let mut value = serde_json::to_value(sample()).unwrap();
        *value.pointer_mut(pointer).unwrap() = wrong;
        let message = serde_json::from_str::<Grid>(&value.to_string()).unwrap_err().to_string();
        assert!(message.contains(cause), "{pointer}: {message}");
    }
}
