//! Times the exported functions, called through pointers as C calls them, against the same work in Rust.
//!
//! The two sides take turns in short batches, so that both meet the same noise. Each line gives the median
//! of the rounds' times, and the median of their ratios.

use std::cell::RefCell;
use std::ffi::CString;
use std::hint::black_box;
use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::Instant;

use bytegrid::world::{Layer, Transaction};
use bytegrid::{Area, Point, World};
use bytegrid_c::geometry::{BYTEGRID_SIDE_NONE, bytegrid_point};
use bytegrid_c::layers::BYTEGRID_TYPE_U16;
use bytegrid_c::status::{BYTEGRID_OK, bytegrid_status};
use bytegrid_c::transaction::*;
use bytegrid_c::values::{bytegrid_read, bytegrid_set_values};
use bytegrid_c::view::{bytegrid_snapshot, bytegrid_view, bytegrid_view_free};
use bytegrid_c::world::*;

const SIDE: u32 = 2048;
const ROUNDS: usize = 201;

/// Calls an exported function so that it cannot be inlined, and checks its status.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let function = black_box($function as unsafe extern "C" fn($(call!(@any $argument)),*) -> bytegrid_status);
        // SAFETY: each pointer is to a live handle, or to a buffer of the length that is given.
        assert_eq!(unsafe { function($($argument),*) }, BYTEGRID_OK);
    }};
    (@any $argument:expr) => { _ };
}

type Commit = fn(Transaction<'_>) -> bytegrid::Result<u64>;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let (ours, theirs) = (folder.path().join("c.bworld"), folder.path().join("rust.bworld"));
    make_world(&ours)?;
    make_world(&theirs)?;
    let (mut rust, mut c) = (World::open(theirs)?, null_mut());
    let path = CString::new(ours.to_str().ok_or("the path is not UTF-8")?)?;
    call!(bytegrid_world_open(path.as_ptr(), BYTEGRID_MODE_OPEN, null(), &raw mut c));
    let floors = rust.layer::<u16>("floors")?;

    for side in [16, 64, 256] {
        compare_reads(c, &rust, floors, side);
    }
    let kinds: [(&str, _, Commit); 3] = [
        ("durable", BYTEGRID_COMMIT_DURABLE, |tx| tx.commit()),
        ("deferred", BYTEGRID_COMMIT_DEFERRED, |tx| tx.commit_deferred()),
        ("lazy", BYTEGRID_COMMIT_LAZY, |tx| tx.commit_lazy()),
    ];
    for kind in kinds {
        for count in [100, 1] {
            compare_commits(c, &mut rust, floors, kind, count);
        }
    }
    call!(bytegrid_world_close(c));
    // SAFETY: the handle is not used again.
    unsafe { bytegrid_world_free(c) };

    let (ours, all) = (World::open(ours)?, Area::new((0, 0), (SIDE, SIDE)));
    assert!(ours.read(all, ours.layer::<u16>("floors")?)? == rust.read(all, floors)?);
    Ok(())
}

fn make_world(path: &Path) -> bytegrid::Result<()> {
    let mut world = World::create(path)?;
    let mut tx = world.begin()?;
    let floors = tx.add_layer("floors", 0_u16)?;
    let noise: Vec<_> = (0..u64::from(SIDE * SIDE)).map(|index| scramble(index) as u16).collect();
    tx.write(Area::new((0, 0), (SIDE, SIDE)), floors, &noise)?;
    tx.commit()?;
    world.close()
}

fn compare_reads(c: *mut bytegrid_world, rust: &World, floors: Layer<u16>, side: u32) {
    let (mut view, snapshot) = (null_mut::<bytegrid_view>(), rust.snapshot());
    call!(bytegrid_snapshot(c.cast_const(), &raw mut view));
    let area = |turn| Area::new(scattered(turn, SIDE - side), (side, side));
    // Both sides fill one buffer, since its alignment alone can change the time by a tenth.
    let buffer = RefCell::new(vec![0_u16; (side * side) as usize]);
    let size = size_of_val(&**buffer.borrow());
    let in_c = |turn| {
        let (view, area, layer) = (view.cast_const(), area(turn).into(), c"floors".as_ptr());
        let values = buffer.borrow_mut().as_mut_ptr().cast();
        call!(bytegrid_read(
            view,
            area,
            layer,
            BYTEGRID_SIDE_NONE,
            BYTEGRID_TYPE_U16,
            values,
            size
        ));
    };
    compare(&format!("read {side}x{side}"), 200, in_c, |turn| {
        snapshot.read_into(area(turn), floors, &mut buffer.borrow_mut()).unwrap();
    });
    in_c(0);
    assert_eq!(*buffer.borrow(), snapshot.read(area(0), floors).unwrap());
    // SAFETY: the handle is not used again.
    unsafe { bytegrid_view_free(view) };
}

fn compare_commits(
    c: *mut bytegrid_world,
    rust: &mut World,
    floors: Layer<u16>,
    (name, kind, commit): (&str, bytegrid_commit_kind, Commit),
    count: usize,
) {
    let edits = |turn: u64| {
        let seeds = (0..count as u64).map(move |index| (turn * 100 + index) * 4 + u64::from(kind));
        seeds.map(move |seed| (scattered(seed, SIDE), seed as u16 ^ count as u16))
    };
    let (mut cells, mut values) = (Vec::<bytegrid_point>::new(), Vec::new());
    compare(
        &format!("{name} commit of {count}"),
        if kind == BYTEGRID_COMMIT_DURABLE { 5 } else { 40 },
        |turn| {
            cells.clear();
            values.clear();
            for (cell, value) in edits(turn) {
                cells.push(cell.into());
                values.push(value);
            }
            let (mut tx, layer, values) = (null_mut(), c"floors".as_ptr(), values.as_ptr().cast());
            call!(bytegrid_begin(c, &raw mut tx));
            call!(bytegrid_set_values(
                tx,
                cells.as_ptr(),
                count,
                layer,
                BYTEGRID_SIDE_NONE,
                BYTEGRID_TYPE_U16,
                values,
                2 * count
            ));
            call!(bytegrid_commit(tx, kind, null_mut()));
            // SAFETY: the handle is not used again.
            unsafe { bytegrid_transaction_free(tx) };
        },
        |turn| {
            let mut tx = rust.begin().unwrap();
            edits(turn).for_each(|(cell, value)| tx.set_value(cell, floors, value).unwrap());
            commit(tx).unwrap();
        },
    );
}

fn compare(name: &str, calls: u64, mut c: impl FnMut(u64), mut rust: impl FnMut(u64)) {
    let time = |batch: u64, work: &mut dyn FnMut(u64)| {
        let start = Instant::now();
        (batch * calls..(batch + 1) * calls).for_each(work);
        start.elapsed().as_secs_f64() * 1e6 / calls as f64
    };
    // Whichever side has just run finds its world in the processor's cache, so each goes first once.
    let times: Vec<_> = (0..ROUNDS as u64)
        .map(|round| {
            let (c_first, rust_second) = (time(2 * round, &mut c), time(2 * round, &mut rust));
            let (rust_first, c_second) =
                (time(2 * round + 1, &mut rust), time(2 * round + 1, &mut c));
            ((c_first + c_second) / 2.0, (rust_first + rust_second) / 2.0)
        })
        .collect();
    let median = |figure: fn(&(f64, f64)) -> f64| {
        let mut figures: Vec<_> = times.iter().map(figure).collect();
        *figures.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    };
    let (c, rust, ratio) = (median(|it| it.0), median(|it| it.1), median(|it| it.0 / it.1));
    println!("{name:24} C {c:9.2} µs   Rust {rust:9.2} µs   ratio {ratio:.3}");
}

fn scattered(seed: u64, limit: u32) -> Point {
    let bits = scramble(seed);
    Point::new((bits as u32 % limit) as i32, ((bits >> 32) as u32 % limit) as i32)
}

fn scramble(seed: u64) -> u64 {
    let mixed = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(29)
}
