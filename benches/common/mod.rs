//! Seeded data and settings that the benchmarks share.
#![allow(dead_code, reason = "each benchmark uses a part")]

use std::time::Duration;

use bytegrid::{Cell, Grid, Pos, Size};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

pub const LARGE: u32 = 8192;

pub struct Random(Pcg64Mcg);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(bound)) >> 32) as u32
    }

    pub fn pos(&mut self, size: Size) -> Pos {
        Pos::new(self.below(size.width), self.below(size.height))
    }
}

pub fn random_grid(size: impl Into<Size>) -> Grid {
    let mut random = Random::new(1);
    Grid::from_fn(size, |_| Cell::from_byte(random.below(256) as u8)).unwrap()
}

pub fn random_cells(size: Size, count: usize) -> Vec<Pos> {
    let mut random = Random::new(2);
    (0..count).map(|_| random.pos(size)).collect()
}

pub fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10).nresamples(2000);
    group.warm_up_time(Duration::from_millis(250)).measurement_time(Duration::from_millis(1000));
    group
}

/// Times `work`, once it has given the right answer. Its data is best made lazily, so that a run
/// of one group does not build the data of all the others.
pub fn bench<T: PartialEq + std::fmt::Debug>(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    expected: impl Fn() -> T,
    work: impl Fn() -> T,
) {
    let mut is_checked = false;
    group.bench_function(name, |bencher| {
        if !std::mem::replace(&mut is_checked, true) {
            assert_eq!(work(), expected(), "{name} gives another answer");
        }
        bencher.iter(&work);
    });
}
