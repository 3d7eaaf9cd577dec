//! What is asked of the allocator and the system. This is one test, since the count is for the whole process.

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
fn memory_follows_the_data() {
    grids_take_a_byte_a_layer_sweeps_nothing_and_false_claims_little();
    #[cfg(target_os = "linux")]
    copies_of_a_sparse_grid_leave_its_blank_pages_alone();
}

/// Each layer is 256 MiB, so a copy that wrote its zeroes would take at least that.
#[cfg(target_os = "linux")]
fn copies_of_a_sparse_grid_leave_its_blank_pages_alone() {
    use bytegrid::{Cut, PasteOptions, Rect, Terrain, Transform};

    let resident_kib = || -> u64 {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let mut grid = Grid::new((16384, 16384)).unwrap();
    grid.fill(Rect::new((700, 9000), (9, 9)), Terrain::Lava).unwrap();
    grid.place_block((9, 9), BlockId::new(1).unwrap(), &Shape::T).unwrap();
    let pasted = |grid: &Grid| {
        let mut target = Grid::new(grid.size())?;
        target.paste((0, 0), grid, PasteOptions::new()).map(|()| target)
    };
    type Copy = fn(&Grid) -> bytegrid::Result<Grid>;
    let copies: [(&str, Copy); 6] = [
        ("clone", |grid| Ok(grid.clone())),
        ("to_grid", Grid::to_grid),
        ("resized", |grid| grid.resized((16000, 17000), Cut::Refuse)),
        ("turned", |grid| grid.transformed(Transform::RotateRight)),
        ("flipped", |grid| grid.transformed(Transform::FlipVertical)),
        ("pasted", pasted),
    ];
    for (name, copy) in copies {
        let before = resident_kib();
        let copy = copy(&grid).unwrap();
        let grown = resident_kib().saturating_sub(before);
        assert!(grown < 32 << 10, "{name} takes {grown} KiB");
        assert_eq!(copy.count(copy.bounds(), Terrain::Lava).unwrap(), 81, "{name}");
        assert_eq!(copy.count_blocks(), 1, "{name}");
    }
}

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
