//! What is asked of the allocator. This is one test, since the count is for the whole process.

use std::alloc::System;

use bytegrid::collide::Collider;
use bytegrid::formats::Format;
use bytegrid::{BlockId, Grid, Patch, Shape};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn allocated<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let region = Region::new(ALLOCATOR);
    (work(), region.change().bytes_allocated)
}

#[test]
fn grids_take_a_byte_a_layer_sweeps_nothing_and_false_claims_little() {
    // Small enough that its layers come from the allocator.
    let layer = 1024 * 1024..1024 * 1024 + 1024;
    let (mut grid, bytes) = allocated(|| Grid::new((1024, 1024)).unwrap());
    assert!(layer.contains(&bytes));
    assert!(layer.contains(
        &allocated(|| grid.place_block((9, 9), BlockId::new(1).unwrap(), &Shape::T).unwrap()).1
    ));

    let (contact, bytes) =
        allocated(|| Collider::default().walls(true).sweep(&grid, (900.0, 901.0), (0.0, 1.0), 0.4));
    assert_eq!((contact.unwrap().unwrap().blocks().len(), bytes), (1, 0));

    // A 65536x65536 grid, with one run of 2^31 cells.
    let mut patch =
        b"\x89BGP\x01\x80\x80\x04\x80\x80\x04\0\0\0\0\x01\0\x80\x80\x80\x80\x08".to_vec();
    patch.extend(crc32fast::hash(&patch).to_le_bytes());
    let mut claims: Vec<Box<dyn Fn() -> bool>> = Vec::new();
    claims.push(Box::new(move || Patch::from_bytes(&patch).is_err()));
    claims.push(Box::new(|| {
        Format::MovingAi.read(b"type octile\nheight 60000\nwidth 60000\nmap\n.\n").is_err()
    }));
    claims.push(Box::new(|| Format::Maze.read(b"60000 60000 1 1 1 1\n").is_err()));
    #[cfg(feature = "serde")]
    {
        let text =
            serde_json::to_string(&Grid::new((1, 1)).unwrap()).unwrap().replace(":1", ":60000");
        claims.push(Box::new(move || serde_json::from_str::<Grid>(&text).is_err()));
    }
    for claim in claims {
        let (is_refused, bytes) = allocated(claim);
        assert!(is_refused && bytes < 4096, "{bytes} bytes");
    }
}
