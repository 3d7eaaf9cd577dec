//! A run of commits to one store, with the time of each and a check of the result.

use std::time::{Duration, Instant};

use bytegrid::{Cell, Grid};
use hdrhistogram::Histogram;
use tempfile::TempDir;

use crate::common::{LARGE, Random};
use crate::data::RANDOM;
use crate::store::{Contender, SIZE, Store, VIEW, blank_view, mebibytes, saved, view_of};

pub struct Run {
    name: &'static str,
    pub store: Box<dyn Store>,
    pub dir: TempDir,
    random: Random,
    /// What the store must hold.
    expected: Grid,
    nanoseconds: Histogram<u64>,
}

/// The slow end of a run's commits.
#[derive(Clone, Copy)]
pub struct Tail {
    pub commits: u64,
    /// The 99.9th percentile.
    pub slow: Duration,
    pub slowest: Duration,
}

impl Run {
    /// Starts from random cells, with the store's cache warm.
    pub fn new(contender: Contender) -> Self {
        let (store, dir) = saved(contender, &RANDOM);
        let (name, nanoseconds) = (contender.0, Histogram::new(3).unwrap());
        let run = Self {
            name,
            store,
            dir,
            random: Random::new(6),
            expected: RANDOM.clone(),
            nanoseconds,
        };
        run.check();
        run
    }

    /// Commits a change to `count` random cells, and returns the time that it took.
    pub fn commit(&mut self, count: usize) -> Duration {
        let cells: Vec<_> = (0..count).map(|_| self.random.pos(SIZE)).collect();
        let start = Instant::now();
        self.store.commit(&cells);
        let time = start.elapsed();
        for pos in cells {
            self.expected.set(pos, Cell::from_byte(!self.expected[pos].to_byte())).unwrap();
        }
        self.nanoseconds.record(time.as_nanos() as u64).unwrap();
        time
    }

    /// Checks every cell, and prints the slowest commits and the size on disk.
    pub fn finish(self) -> Tail {
        let (times, size) = (&self.nanoseconds, mebibytes(self.dir.path()));
        let [slow, slowest] =
            [times.value_at_quantile(0.999), times.max()].map(Duration::from_nanos);
        self.check();
        println!(
            "{}: the slowest of {} commits took {slowest:.1?}, and the 99.9th percentile {slow:.1?}; \
             {size:.1} MiB while open\n",
            self.name,
            times.len()
        );
        Tail { commits: times.len(), slow, slowest }
    }

    fn check(&self) {
        let (mut found, mut expected) = (blank_view(), blank_view());
        let starts = || (0..LARGE).step_by(VIEW as usize);
        for corner in starts().flat_map(|y| starts().map(move |x| (x, y).into())) {
            self.store.view(corner, &mut found);
            view_of(self.expected.view(), corner, &mut expected);
            assert!(found == expected, "{} has other cells at {corner}", self.name);
        }
    }
}
