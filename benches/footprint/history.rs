//! What a long history costs: the shared canvas, and the same with ten times as many edits.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use bytegrid::{Area, Result, Snapshot, World};

use crate::Job;
use crate::canvas::{self, EDITS, SIDE};
use crate::common::Random;
use crate::worlds::{held, report, time_to_open};

pub const JOBS: [(&str, Job); 1] = [("history at 2 and 20 million edits", ten_times)];

const FIGURES: [&str; 8] = [
    "opening to write, µs",
    "memory once open, KiB",
    "memory after the reads, KiB",
    "a past area, first read, µs",
    "a past area, mean of 500, µs",
    "a busy cell's ten entries, first read, µs",
    "a busy cell's ten entries, mean, µs",
    "a random cell, for each entry found, µs",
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
fn figures(path: &Path, count: usize) -> Result<[f64; 8]> {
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
    // A random cell has under two entries at first, and nearly ten at ten times the edits. Only cells that
    // have ten at both sizes give the same work.
    let mut counts = HashMap::<_, u32>::new();
    canvas::edits().take(EDITS).for_each(|edit| *counts.entry(edit.cell).or_default() += 1);
    let cells = Area::new((0, 0), (SIDE, SIDE)).positions();
    let busy = Vec::from_iter(cells.filter(|cell| counts.get(cell) >= Some(&10)));
    let read_cell = |now: &Snapshot, random: &mut Random| {
        canvas::newest_edits(now, busy[random.below(busy.len() as u32) as usize]).map(drop)
    };
    let first_area = mean_micros(50, |random| read_area(&Snapshot::open(path)?, random))?;
    let first_cell = mean_micros(500, |random| read_cell(&Snapshot::open(path)?, random))?;
    let opening = time_to_open(path)?.as_secs_f64() * 1e6;
    let (world, open) = held(|| World::open(path))?;
    let ((area, cell), cached) = held(|| {
        let area = mean_micros(500, |random| read_area(&world, random))?;
        Ok((area, mean_micros(20_000, |random| read_cell(&world, random))?))
    })?;
    let found = Cell::new(0);
    let any_cell = mean_micros(20_000, |random| {
        let edits = canvas::newest_edits(&world, canvas::random_cell(random, SIDE))?;
        found.update(|found| found + edits.len());
        Ok(())
    })?;
    let entries = found.get() as f64 / 20_000.0;
    println!("  a random cell's {entries:.1} entries take {any_cell:.1} µs");
    let [open, cached] = [open, open + cached].map(|bytes| bytes / 1024.0);
    Ok([opening, open, cached, first_area, area, first_cell, cell, any_cell / entries])
}

fn mean_micros(times: u32, work: impl Fn(&mut Random) -> Result<()>) -> Result<f64> {
    let (start, mut random) = (Instant::now(), Random::new(times.into()));
    (0..times).try_for_each(|_| work(&mut random))?;
    Ok(start.elapsed().as_secs_f64() * 1e6 / f64::from(times))
}
