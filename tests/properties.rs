//! The checks as seeded property tests.

mod checks;

use std::collections::BTreeSet;

use bytegrid::formats::Format;
use bytegrid::search::Searcher;
use bytegrid::testing::{Barrier, Fault};
use bytegrid::{BlockId, Cell, Grid, Pos, Scope, Shape, Terrain};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use strum::VariantArray;

use self::checks::crash::{self, Faults, Plan, Report};
use self::checks::dice::{AWKWARD_SIZES, Noise};
use self::checks::world_file::{self, tiles};
use self::checks::{file_reader, links, mines, patch, round_trip, search, sweep, text, transform};

/// `BYTEGRID_CASES=100` runs a hundred times as many.
fn holds(cases: u32, check: impl Fn(&[u8])) {
    let factor = std::env::var("BYTEGRID_CASES").map_or(1, |factor| factor.parse().unwrap());
    let config = Config {
        cases: cases * factor,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&vec(any::<u8>(), 1200), |bytes| {
        check(&bytes);
        Ok(())
    });
    result.unwrap_or_else(|failure| {
        panic!("{}", failure.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    });
}

fn workload(seed: u64) -> Vec<u8> {
    Noise(seed).bytes(2000)
}

#[test]
fn grids_agree_with_the_model_and_round_trip() {
    holds(100, round_trip::check);
}

#[test]
fn worlds_agree_with_the_model_and_undo_restores_everything() {
    holds(100, checks::world::check);
}

#[test]
fn replicas_of_worlds_converge_whatever_becomes_of_their_updates() {
    holds(60, checks::world::replica::check);
}

#[test]
fn changes_and_replicas_have_exactly_their_selection() {
    holds(60, checks::world::selection::check);
}

#[test]
fn merges_agree_with_the_model_whichever_side_is_ours() {
    holds(100, checks::world::merge::check);
}

#[test]
fn tags_read_as_their_commits_did() {
    holds(16, checks::world::tags::check);
}

#[test]
fn kept_commits_read_as_they_did_and_logs_and_reverts_agree_with_the_model() {
    holds(40, checks::world::history::check);
}

#[test]
fn changed_bytes_for_worlds_are_refused_or_harmless() {
    holds(40, checks::world::bytes::check);
}

#[test]
fn every_operation_is_right_at_awkward_sizes() {
    for (seed, size) in (0..).zip(AWKWARD_SIZES.repeat(3)) {
        for check in [
            round_trip::check_at,
            mines::check_at,
            search::check_at,
            transform::check_at,
            patch::check_at,
        ] {
            check(size.into(), &workload(seed));
        }
    }
}

fn assert_documented_links(cells: &BTreeSet<Pos>) {
    let shape = Shape::from_cells(cells).unwrap();
    let mut grid = Grid::new(shape.size()).unwrap();
    grid.place_block((0, 0), BlockId::new(1).unwrap(), &shape).unwrap();
    let bytes = grid.brick_bytes().unwrap().iter().copied().filter(|&byte| byte != 0);
    assert!(bytes.eq(links::encode(1, cells).into_values()), "{shape}");
}

#[test]
fn wide_ragged_blocks_get_the_documented_links() {
    holds(60, |bytes| {
        let mut noise = Noise(crc32fast::hash(bytes).into());
        // The middle row is all grass, so the block is always wide.
        let rubble = Grid::from_fn((48, 24), |pos| {
            if pos.y == 12 || noise.below(100) < 62 { Terrain::Grass } else { Terrain::Rock }
        })
        .unwrap();
        let patch = Searcher::default().flood(&rubble, (24, 12), Scope::ALL).unwrap();
        assert_documented_links(&patch.positions().collect());
    });
}

/// Back-offsets jump the small gaps of a ragged block. It takes wide ones to need forward links,
/// and to offer a cell that needs none a short cut through a cell that does.
#[test]
fn thin_winding_blocks_get_the_documented_links() {
    holds(200, |bytes| {
        let mut noise = Noise(crc32fast::hash(bytes).into());
        let height = 4 << noise.below(5);
        let mut corner = || Pos::new(noise.below(64), noise.below(height));
        let mut pos = corner();
        let mut cells = BTreeSet::from([pos]);
        for goal in [(); 6].map(|()| corner()) {
            while pos != goal {
                pos = pos.offset(goal.x.cmp(&pos.x) as i32, goal.y.cmp(&pos.y) as i32).unwrap();
                cells.insert(pos);
            }
        }
        assert_documented_links(&cells);
    });
}

#[test]
fn changed_files_are_refused_or_sound() {
    holds(300, file_reader::check);
}

#[test]
fn text_is_refused_or_survives_export() {
    for format in [Format::MovingAi, Format::Maze, Format::Mines, Format::LBreakout] {
        holds(300, |bytes| text::check(format, bytes));
    }
}

#[test]
fn a_script_does_what_calls_do_or_leaves_the_last_commit() {
    holds(200, checks::script::check);
}

#[test]
fn minesweeper_agrees_with_a_naive_one() {
    holds(150, mines::check);
}

#[test]
fn sweeps_agree_with_brute_force() {
    holds(600, sweep::check);
}

#[test]
fn searches_agree_with_dijkstra() {
    holds(80, search::check);
}

#[test]
fn searches_agree_with_dijkstra_in_all_wall_patterns_of_four_cells() {
    for (walls, diagonal) in (0..16).flat_map(|walls| [(walls, false), (walls, true)]) {
        let cell = |Pos { x, y }| {
            Cell::default()
                .with_right_wall(x == 0 && walls >> y & 1 != 0)
                .with_down_wall(y == 0 && walls >> (2 + x) & 1 != 0)
        };
        let grid = Grid::from_fn((2, 2), cell).unwrap();
        let cells: Vec<_> = grid.bounds().positions().collect();
        let rule = search::Rule {
            grid: &grid,
            area: grid.bounds(),
            costs: [1, 0, 0, 0],
            through_blocks: false,
            diagonal,
        };
        cells.iter().for_each(|&goal| rule.check(&mut Searcher::default(), &[goal], &cells));
    }
}

#[test]
fn turns_copies_and_pastes_agree_with_the_model() {
    holds(200, transform::check);
}

#[test]
fn patches_keep_a_replica_and_undo_exactly() {
    holds(200, patch::check);
}

#[test]
fn changed_patches_are_refused_or_harmless() {
    holds(1000, patch::check_bytes);
}

#[test]
fn transactions_agree_with_the_model() {
    holds(20, crash::check);
}

#[test]
fn tiles_round_trip_at_every_width_and_size_of_palette() {
    for (values, count) in
        tiles::TYPES.into_iter().flat_map(|values| (1..=258).map(move |count| (values, count)))
    {
        let tile = tiles::tile(values, count, [1, 40][count % 2], Noise(count as u64));
        tiles::round_trip(values, &tile, false);
        tiles::round_trip(values, &tile, true);
    }
}

#[test]
fn changed_tiles_are_refused_or_whole() {
    holds(1000, tiles::check);
}

#[test]
fn changed_world_files_are_refused_or_sound() {
    holds(100, world_file::reader::check);
}

#[test]
fn world_files_hold_what_was_committed() {
    holds(4, world_file::crash::check);
}

/// Runs a workload on one kind of file, and says what was lost.
type Run = fn(&[u8], Plan) -> Result<Report, String>;

fn survives_power_cuts(run: Run, images: usize, plan: Plan) {
    let (mut seen, mut seed) = (0, 0);
    while seen < images {
        seen += run(&workload(seed), Plan { cuts_per_call: 2, ..plan })
            .unwrap_or_else(|loss| panic!("seed {seed}: {loss}"))
            .images;
        seed += 1;
    }
    println!("{seen} crash images from {seed} workloads");
}

#[test]
fn no_power_cut_loses_a_commit() {
    survives_power_cuts(crash::run, 4000, Plan::default());
}

#[test]
fn no_power_cut_loses_a_commit_among_holes() {
    survives_power_cuts(crash::run, 600, Plan { is_sparse: true, ..Plan::default() });
}

#[test]
#[ignore = "takes minutes"]
fn no_power_cut_loses_a_commit_in_100_000() {
    survives_power_cuts(crash::run, 90_000, Plan::default());
    survives_power_cuts(crash::run, 10_000, Plan { is_sparse: true, ..Plan::default() });
}

#[test]
fn no_power_cut_loses_a_commit_of_a_world() {
    survives_power_cuts(world_file::crash::run, 4000, Plan::default());
}

#[test]
fn no_power_cut_loses_a_commit_of_a_world_in_a_pool() {
    survives_power_cuts(world_file::crash::run, 3000, pooled());
}

#[test]
fn no_power_cut_loses_a_commit_of_a_world_that_is_upgraded() {
    let plan = Plan { starts_in_format_1: true, ..Plan::default() };
    survives_power_cuts(world_file::crash::run, 3000, plan);
}

fn pooled() -> Plan {
    Plan { is_pooled: true, ..Plan::default() }
}

#[test]
#[ignore = "takes minutes"]
fn no_power_cut_loses_a_commit_of_a_world_in_100_000() {
    survives_power_cuts(world_file::crash::run, 60_000, Plan::default());
    survives_power_cuts(world_file::crash::run, 25_000, pooled());
    let plan = Plan { starts_in_format_1: true, ..Plan::default() };
    survives_power_cuts(world_file::crash::run, 15_000, plan);
}

/// Returns how many calls failed with no error reported, and how many there were.
fn survives_a_fault_at_each_call(run: Run, seed: u64, plan: Plan) -> (u64, u64) {
    let run = |faults, cuts_per_call| {
        run(&workload(seed), Plan { cuts_per_call, faults, ..plan })
            .unwrap_or_else(|loss| panic!("seed {seed}, {faults:?}: {loss}"))
    };
    let (calls, mut unreported, mut full_disk_errors) = (run(Faults::None, 0).calls, 0, 0);
    for call in 0..calls {
        // Cutting the power too in every run would take minutes.
        let cuts = |turn| usize::from(call % 12 == turn);
        for (fault, turn) in [(Fault::Error, 0), (Fault::Kill, 4)] {
            unreported += u64::from(run(Faults::At(call, fault), cuts(turn)).errors == 0);
        }
        full_disk_errors += run(Faults::At(call, Fault::Full), cuts(8)).errors;
    }
    assert!(full_disk_errors > 0);
    (unreported, 2 * calls)
}

#[test]
fn no_fault_at_any_call_loses_a_commit() {
    for seed in [3, 4] {
        assert_eq!(survives_a_fault_at_each_call(crash::run, seed, Plan::default()).0, 0);
    }
}

#[test]
fn no_fault_at_any_call_loses_a_commit_of_a_world() {
    for (seed, plan) in [(0, Plan::default()), (3, pooled())] {
        let (unreported, faults) =
            survives_a_fault_at_each_call(world_file::crash::run, seed, plan);
        // Cutting off bytes that nothing needs may fail unreported.
        println!("{unreported} of {faults} faults needed no report");
        assert!(unreported < faults / 10);
    }
}

/// The syncs of all files, of those that have names, and of each kind alone. A grid rewrites its file too
/// seldom here to need the two syncs of a successor, and no promise waits on `Pacing`.
const SHARED_SYNCS: [Barrier; 7] = {
    use Barrier::*;
    [NewFile, LogExists, FirstHeader, SecondHeader, Commit, Sync, Pages]
};
const NAME_SYNCS: [Barrier; 2] = [Barrier::NewName, Barrier::AdoptedName];
const GRID_SYNCS: [Barrier; 2] = [Barrier::LogBeforePages, Barrier::Recovery];
const WORLD_SYNCS: [Barrier; 2] = [Barrier::Successor, Barrier::LastPages];

fn needs_each_sync(run: Run, plan: Plan, own: &[&[Barrier]]) {
    let others = [Barrier::SuccessorName, Barrier::PoolRecord, Barrier::Pacing];
    let all = [&SHARED_SYNCS[..], &NAME_SYNCS, &GRID_SYNCS, &WORLD_SYNCS, &others].concat();
    assert!(Barrier::VARIANTS.iter().all(|barrier| all.contains(barrier)));
    let run =
        |seed, skipped| run(&workload(seed), Plan { cuts_per_call: 1, skipped, ..plan }).map(drop);
    for &barrier in SHARED_SYNCS.iter().chain(&own.concat()) {
        let (seed, loss) = (0..300)
            .find_map(|seed| Some((seed, run(seed, Some(barrier)).err()?)))
            .unwrap_or_else(|| panic!("nothing shows that {barrier:?} is needed"));
        assert_eq!(run(seed, None), Ok(()), "seed {seed} loses data even with {barrier:?}");
        println!("without {barrier:?}, seed {seed}: {loss}");
    }
}

#[test]
#[cfg_attr(not(feature = "cli"), ignore = "needs every format")]
fn levels_are_refused_or_survive_export() {
    for reader in checks::levels::Reader::ALL {
        holds(200, |bytes| checks::levels::check(reader, bytes));
    }
}

#[test]
fn skipping_any_one_sync_loses_data() {
    needs_each_sync(crash::run, Plan::default(), &[&NAME_SYNCS, &GRID_SYNCS]);
}

#[test]
fn skipping_any_one_sync_loses_data_of_a_world() {
    let own = [&NAME_SYNCS[..], &WORLD_SYNCS, &[Barrier::SuccessorName]];
    needs_each_sync(world_file::crash::run, Plan::default(), &own);
}

#[test]
fn skipping_any_one_sync_loses_data_of_a_world_in_a_pool() {
    needs_each_sync(world_file::crash::run, pooled(), &[&WORLD_SYNCS, &[Barrier::PoolRecord]]);
}
