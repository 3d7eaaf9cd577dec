//! What a long history costs: the shared canvas, and the same with ten times as many edits.

use std::path::Path;
use std::time::Instant;

use bytegrid::{Result, Snapshot, World};

use crate::Job;
use crate::canvas::{self, EDITS, SIDE};
use crate::common::Random;
use crate::worlds::{held, report, time_to_open};

pub const JOBS: [(&str, Job); 1] = [("history at 2 and 20 million edits", ten_times)];

const FIGURES: [&str; 7] = [
    "opening to write, µs",
    "memory once open, KiB",
    "memory after the reads, KiB",
    "a past area, first read, µs",
    "a past area, mean of 500, µs",
    "a cell's entries, first read, µs",
    "a cell's entries, mean of 20,000, µs",
];

fn ten_times(path: &Path) -> Result<()> {
    let few = figures(&path.with_extension("few"), EDITS)?;
    let many = figures(&path.with_extension("many"), 10 * EDITS)?;
    for ((name, few), many) in FIGURES.into_iter().zip(few).zip(many) {
        report(name, many / few, 2.0, &format!("times, from {few:.1} to {many:.1}"));
    }
    Ok(())
}

/// Paints the canvas, checks it, and returns the [`FIGURES`].
fn figures(path: &Path, count: usize) -> Result<[f64; 7]> {
    canvas::paint(path, canvas::edits().take(count))?;
    let bytes = path.metadata().unwrap().len() as f64 / count as f64;
    report(&format!("{count} edits"), bytes, 12.0, "bytes an edit");
    let mut random = Random::new(13);
    let (now, (area, commit)) = (Snapshot::open(path)?, canvas::random_past(&mut random, count));
    assert!(canvas::past_area(&now, area, commit)? == canvas::expected_area(area, commit));
    let (cell, expected) = canvas::expected_edits(count);
    assert_eq!(canvas::newest_edits(&now, cell)?, expected);

    let read_area = |now: &Snapshot, random: &mut Random| {
        let (area, commit) = canvas::random_past(random, count);
        canvas::past_area(now, area, commit).map(drop)
    };
    let read_cell = |now: &Snapshot, random: &mut Random| {
        canvas::newest_edits(now, canvas::random_cell(random, SIDE)).map(drop)
    };
    let first_area = mean_micros(50, |random| read_area(&Snapshot::open(path)?, random))?;
    let first_cell = mean_micros(500, |random| read_cell(&Snapshot::open(path)?, random))?;
    let opening = time_to_open(path)?.as_secs_f64() * 1e6;
    let (world, open) = held(|| World::open(path))?;
    let ((area, cell), cached) = held(|| {
        let area = mean_micros(500, |random| read_area(&world, random))?;
        Ok((area, mean_micros(20_000, |random| read_cell(&world, random))?))
    })?;
    Ok([opening, open / 1024.0, (open + cached) / 1024.0, first_area, area, first_cell, cell])
}

fn mean_micros(times: u32, work: impl Fn(&mut Random) -> Result<()>) -> Result<f64> {
    let (start, mut random) = (Instant::now(), Random::new(times.into()));
    (0..times).try_for_each(|_| work(&mut random))?;
    Ok(start.elapsed().as_secs_f64() * 1e6 / f64::from(times))
}
