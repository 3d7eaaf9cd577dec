//! The time, peak memory and disk of large jobs, each in a process of its own. Linux only, since
//! the peak comes from `/proc`.
#![allow(unsafe_code)]

#[cfg(feature = "world")]
#[path = "../common/canvas.rs"]
mod canvas;
#[cfg(feature = "world")]
mod commits;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "world")]
mod history;
#[cfg(feature = "world")]
mod worlds;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use bytegrid::search::{Movement, Searcher};
use bytegrid::{
    BlockId, Cell, FileBuilder, FileOptions, Grid, GridFile, MappedGrid, Result, Scope, Shape,
    Terrain, maze,
};

const HUGE: (u32, u32) = (1 << 20, 1 << 20);

type Job = fn(&Path) -> Result<()>;

const JOBS: [(&str, Job); 10] = [
    ("nothing", |_| Ok(())),
    ("8192x8192, filled and saved", |path| full(path, false)),
    ("the same with bricks", |path| full(path, true)),
    ("2^40 cells: make, open, count, verify", huge),
    ("1,000,000 deferred commits, 2^40 cells", million_commits),
    ("a column of 2^17 cells, 2^20 wide", column),
    ("1,000 short routes, 512x512", |path| routes(path, (512, 512))),
    ("1,000 short routes, 2^40 cells", |path| routes(path, HUGE)),
    ("maze of 3,000 a side, to a file", |path| dig(path, 3000)),
    ("maze of 10,000 a side, to a file", |path| dig(path, 10_000)),
];

fn create(path: &Path, size: (u32, u32)) -> Result<GridFile> {
    // SAFETY: nothing else knows of the file.
    unsafe { GridFile::create(path, size, &FileOptions::new()) }
}

fn full(path: &Path, bricks: bool) -> Result<()> {
    let mut grid = Grid::new((8192, 8192))?;
    grid.fill(grid.bounds(), Terrain::Water)?;
    for corner in (0..8192).step_by(2).flat_map(|y| [(0, y), (4096, y)]).filter(|_| bricks) {
        grid.place_block(corner, BlockId::new(1)?, &Shape::O)?;
    }
    grid.save(path)
}

fn huge(path: &Path) -> Result<()> {
    FileOptions::new().bricks(true).create_empty(path, HUGE)?;
    // SAFETY: nothing else knows of the file.
    let grid = unsafe { MappedGrid::open(path) }?;
    assert_eq!(
        (grid[(999_999, 999_999)], grid.count(grid.bounds(), Terrain::Grass)?),
        (Cell::default(), 1 << 40)
    );
    grid.verify()
}

fn million_commits(path: &Path) -> Result<()> {
    let (mut file, mut random) = (create(path, HUGE)?, common::Random::new(7));
    for commit in 0..1_000_000 {
        let mut tx = file.begin()?;
        tx.set(random.pos((1 << 14, 1 << 14).into()), Cell::from_byte((commit % 255 + 1) as u8))?;
        tx.commit_deferred()?;
    }
    file.close()
}

/// Commits whenever the budget is spent.
fn column(path: &Path) -> Result<()> {
    let (mut file, mut rows) = (create(path, HUGE)?, (0..1 << 17).peekable());
    while rows.peek().is_some() {
        let mut tx = file.begin()?;
        while rows.next_if(|&y| tx.set_terrain((7, y), Terrain::Lava).is_ok()).is_some() {}
        tx.commit()?;
    }
    file.close()
}

/// Each by a new searcher, so that nothing is prepared.
fn routes(path: &Path, size: (u32, u32)) -> Result<()> {
    let file = create(path, size)?;
    (0..1000).try_for_each(|_| {
        Searcher::new(Movement::new().diagonal(true))
            .route(&file, (250, 250), (280, 230), Scope::ALL)
            .map(drop)
    })
}

fn dig(path: &Path, side: u32) -> Result<()> {
    let (mut builder, mut rows) = (
        FileBuilder::new(path, (side, side), &FileOptions::new())?,
        maze::Rows::new((side, side), 1)?,
    );
    while let Some(row) = rows.next_row() {
        builder.push_row(row)?;
    }
    builder.finish()
}

fn peak_kibibytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse().unwrap()
}

/// Prints a line for the job, below any figures of its own.
fn measure(name: &str, job: Job) {
    let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let start = Instant::now();
    job(&dir.path().join("file")).unwrap();
    let (time, peak) = (start.elapsed(), peak_kibibytes());
    let usage = Command::new("du").arg("-sk").arg(dir.path()).output().unwrap().stdout;
    let disk = String::from_utf8_lossy(&usage);
    println!("{name:<42}{time:>10.1?}{peak:>12}{:>12}", disk.split('\t').next().unwrap());
}

/// `cargo bench --bench footprint world` runs only the jobs that have `world` in their names.
fn main() {
    let jobs = JOBS.into_iter();
    #[cfg(feature = "world")]
    let jobs = jobs.chain(worlds::JOBS).chain(commits::JOBS).chain(history::JOBS);
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let jobs: Vec<_> =
        jobs.filter(|(name, _)| name.contains(&filter) || filter == "footprint").collect();
    if let Some(&(name, job)) = jobs.iter().find(|(name, _)| *name == filter) {
        measure(name, job);
    } else if cfg!(target_os = "linux") && !jobs.is_empty() {
        println!("{:<42}{:>10}{:>12}{:>12}", "", "time", "peak KiB", "disk KiB");
        for (name, _) in jobs {
            let status = Command::new(std::env::current_exe().unwrap()).arg(name).status();
            assert!(status.unwrap().success());
        }
    }
}
