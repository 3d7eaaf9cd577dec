//! The history of a shared canvas, in a world and in SQLite.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use bytegrid::{Area, Point, Snapshot};
use criterion::Criterion;
use rusqlite::{Connection, MAIN_DB};
use tempfile::TempDir;

use crate::canvas::{self, EDITS, Edit, SIDE};
use crate::common::{Random, group};
use crate::databases::Sqlite;
use crate::ours::world_path;
use crate::pauses::report;
use crate::store::{mebibytes, scratch};

trait Past {
    fn area(&self, area: Area, commit: u64) -> Vec<u8>;
    fn newest_edits(&self, cell: Point) -> Vec<Edit>;
}

/// A store that has taken all the edits, and has been closed and opened again.
struct Painted {
    store: Box<dyn Past>,
    /// The mean time of a commit, with its share of the closing.
    commit: Duration,
    _dir: TempDir,
}

type Paint = fn(&Path, Vec<Edit>);
type Open = fn(&Path) -> Box<dyn Past>;

const CONTENDERS: [(&str, Paint, Open); 2] = [
    (
        "bytegrid",
        |dir, edits| canvas::paint(&world_path(dir), edits.into_iter()).unwrap(),
        |dir| Box::new(Snapshot::open(world_path(dir)).unwrap()),
    ),
    ("sqlite", paint_sqlite, |dir| Box::new(Sqlite::open(&dir.join("db")).0)),
];

pub fn all(criterion: &mut Criterion) {
    let stores = CONTENDERS.map(|it| (it.0, LazyCell::new(move || painted(it))));

    let mut commits = group(criterion, "history_commit");
    stores.iter().for_each(|(name, painted)| report(&mut commits, name, || painted.commit));
    commits.finish();

    let mut areas = group(criterion, "history_area");
    for (name, painted) in &stores {
        let mut random = Random::new(13);
        areas.measurement_time(Duration::from_secs(3)).bench_function(*name, |bencher| {
            let store = &painted.store;
            bencher.iter(|| {
                let (area, commit) = canvas::random_past(&mut random, EDITS);
                store.area(area, commit)
            });
        });
    }
    areas.finish();

    let mut cells = group(criterion, "history_cell");
    for (name, painted) in &stores {
        let mut random = Random::new(14);
        cells.measurement_time(Duration::from_secs(3)).bench_function(*name, |bencher| {
            let store = &painted.store;
            bencher.iter(|| store.newest_edits(canvas::random_cell(&mut random, SIDE)));
        });
    }
}

/// Prints the bytes that an edit takes, and checks the store's answers.
fn painted((name, paint, open): (&str, Paint, Open)) -> Painted {
    let (dir, edits) = (scratch(), canvas::edits().take(EDITS).collect());
    let start = Instant::now();
    paint(dir.path(), edits);
    let commit = start.elapsed() / EDITS as u32;
    let bytes = mebibytes(dir.path()) * f64::from(1 << 20) / EDITS as f64;
    println!("{name}: {commit:.1?} a commit, and {bytes:.1} bytes an edit once closed\n");

    let (store, mut random) = (open(dir.path()), Random::new(15));
    for (area, commit) in (0..3).map(|_| canvas::random_past(&mut random, EDITS)) {
        let expected = canvas::expected_area(area, commit);
        assert!(store.area(area, commit) == expected, "{name} has other values in {area}");
    }
    let (cell, expected) = canvas::expected_edits(EDITS);
    assert_eq!(store.newest_edits(cell), expected, "{name} gives another answer");
    Painted { store, commit, _dir: dir }
}

impl Past for Snapshot {
    fn area(&self, area: Area, commit: u64) -> Vec<u8> {
        canvas::past_area(self, area, commit).unwrap()
    }

    fn newest_edits(&self, cell: Point) -> Vec<Edit> {
        canvas::newest_edits(self, cell).unwrap()
    }
}

const CHUNK: i32 = 32;
const CHUNK_LEN: i64 = (CHUNK * CHUNK) as i64;

/// A cell's chunk and its index there, in one number.
fn place(Point { x, y }: Point) -> i64 {
    let chunk = y / CHUNK * (SIDE as i32 / CHUNK) + x / CHUNK;
    i64::from(chunk) * CHUNK_LEN + i64::from(y % CHUNK * CHUNK + x % CHUNK)
}

/// With `synchronous=NORMAL`, a commit survives a kill but not a power cut, as a deferred one does.
/// The authors' ids are cached, and a cell is written in its chunk's place.
fn paint_sqlite(dir: &Path, edits: Vec<Edit>) {
    let Sqlite(db) = Sqlite::open(&dir.join("db"));
    let schema = "
        PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
        CREATE TABLE chunks (key INTEGER PRIMARY KEY, cells BLOB);
        CREATE TABLE authors (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
        CREATE TABLE edits (number INTEGER PRIMARY KEY, time INT, author INT, place INT, old INT, new INT);
        CREATE INDEX by_author ON edits (author);
        CREATE INDEX by_place ON edits (place, number, old);
        WITH RECURSIVE keys (key) AS (VALUES (0) UNION ALL SELECT key + 1 FROM keys LIMIT 1024)
        INSERT INTO chunks SELECT key, zeroblob(1024) FROM keys";
    db.execute_batch(schema).unwrap();
    let [mut begin, mut add_author, mut add_edit, mut commit] = [
        "BEGIN",
        "INSERT INTO authors (name) VALUES (?)",
        "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?)",
        "COMMIT",
    ]
    .map(|statement| db.prepare(statement).unwrap());
    let mut authors = HashMap::new();
    for edit in edits {
        begin.execute([]).unwrap();
        let author = authors.entry(edit.author);
        let author = *author.or_insert_with_key(|name| add_author.insert([name]).unwrap());
        let (place, mut old) = (place(edit.cell), [0]);
        let mut chunk =
            db.blob_open(MAIN_DB, c"chunks", c"cells", place / CHUNK_LEN, false).unwrap();
        chunk.read_at_exact(&mut old, (place % CHUNK_LEN) as usize).unwrap();
        chunk.write_at(&[edit.new], (place % CHUNK_LEN) as usize).unwrap();
        chunk.close().unwrap();
        let row = (edit.commit as i64, edit.millis as i64, author, place, old[0], edit.new);
        add_edit.execute(row).and_then(|_| commit.execute([])).unwrap();
    }
}

impl Past for Connection {
    /// Starts from each chunk as it is now, and gives each cell the old value of its first later edit.
    /// That is one scan of the covering index for each chunk.
    fn area(&self, area: Area, commit: u64) -> Vec<u8> {
        let tx = self.unchecked_transaction().unwrap();
        let mut select = tx.prepare_cached("SELECT cells FROM chunks WHERE key = ?").unwrap();
        let first_later = "SELECT place, old, min(number) FROM edits
            WHERE place BETWEEN ? AND ? AND number > ? GROUP BY place";
        let mut first_later = tx.prepare_cached(first_later).unwrap();
        let mut values = vec![0; area.cell_count() as usize];
        let starts =
            |from: i32, len: u32| (from & -CHUNK..from + len as i32).step_by(CHUNK as usize);
        for corner in starts(area.y, area.height)
            .flat_map(|y| starts(area.x, area.width).map(move |x| Point::new(x, y)))
        {
            let part = area.intersection(Area::new(corner, (CHUNK as u32, CHUNK as u32)));
            let last = place(part.top_left().offset(part.width as i32 - 1, part.height as i32 - 1));
            let mut chunk: Vec<u8> =
                select.query_row([last / CHUNK_LEN], |row| row.get(0)).unwrap();
            let mut rows =
                first_later.query((place(part.top_left()), last, commit as i64)).unwrap();
            while let Some(row) = rows.next().unwrap() {
                chunk[(row.get_unwrap::<_, i64>(0) % CHUNK_LEN) as usize] = row.get_unwrap(1);
            }
            for y in part.y..part.y + part.height as i32 {
                let from = (place(Point::new(part.x, y)) % CHUNK_LEN) as usize;
                let to = ((y - area.y) * area.width as i32 + part.x - area.x) as usize;
                let len = part.width as usize;
                values[to..][..len].copy_from_slice(&chunk[from..][..len]);
            }
        }
        values
    }

    fn newest_edits(&self, cell: Point) -> Vec<Edit> {
        let newest = "SELECT number, time, name, old, new FROM edits JOIN authors ON author = id
            WHERE place = ? ORDER BY number DESC LIMIT 10";
        let mut newest = self.prepare_cached(newest).unwrap();
        let rows = newest.query_map([place(cell)], |row| {
            let (commit, millis) = (row.get::<_, i64>(0)? as u64, row.get::<_, i64>(1)? as u64);
            let (author, old, new) = (row.get(2)?, row.get(3)?, row.get(4)?);
            Ok(Edit { commit, millis, author, cell, old, new })
        });
        rows.unwrap().map(Result::unwrap).collect()
    }
}
