//! The same grid in bytegrid and in three databases, which hold it as 32x32 chunks, one to a key.

use std::collections::BTreeMap;
use std::path::Path;

use bytegrid::{Cell, Grid, GridFile, Pos};
use heed::byteorder::BigEndian;
use heed::types::{Bytes, U32};
use redb::{ReadableDatabase, ReadableTable, TableDefinition};

use crate::common::LARGE;

const CHUNK: u32 = 32;
type Chunk = [u8; (CHUNK * CHUNK) as usize];

pub trait Store {
    /// The sum of these cells' bytes.
    fn read(&self, cells: &[Pos]) -> u64;
    /// Inverts these cells' bytes, durably.
    fn commit(&mut self, cells: &[Pos]);
}

/// Stores all of a grid durably, in an empty directory.
pub type Save = fn(&Path, &Grid) -> Box<dyn Store>;

pub const STORES: [(&str, Save); 4] =
    [("bytegrid", bytegrid), ("sqlite", sqlite), ("lmdb", lmdb), ("redb", redb)];

/// A cell's key, and its place in that chunk.
fn locate(pos: Pos) -> (u32, usize) {
    (
        pos.y / CHUNK * (LARGE / CHUNK) + pos.x / CHUNK,
        (pos.y % CHUNK * CHUNK + pos.x % CHUNK) as usize,
    )
}

fn chunks(grid: &Grid) -> impl Iterator<Item = (u32, Chunk)> {
    (0..(LARGE / CHUNK).pow(2)).map(|key| {
        let (x, y, mut chunk) =
            (key % (LARGE / CHUNK) * CHUNK, key / (LARGE / CHUNK) * CHUNK, [0; size_of::<Chunk>()]);
        for (y, row) in (y..).zip(chunk.chunks_mut(CHUNK as usize)) {
            row.copy_from_slice(&grid.cell_bytes()[(y * LARGE + x) as usize..][..CHUNK as usize]);
        }
        (key, chunk)
    })
}

/// Reads each chunk that is needed once, and returns them changed, in the order of their keys.
fn changed(cells: &[Pos], mut get: impl FnMut(u32) -> Chunk) -> BTreeMap<u32, Chunk> {
    let mut places: Vec<_> = cells.iter().copied().map(locate).collect();
    places.sort_unstable();
    let mut chunks = BTreeMap::new();
    places
        .into_iter()
        .for_each(|(key, place)| chunks.entry(key).or_insert_with(|| get(key))[place] ^= 0xFF);
    chunks
}

fn bytegrid(dir: &Path, grid: &Grid) -> Box<dyn Store> {
    grid.save(dir.join("grid")).unwrap();
    // SAFETY: nothing else knows of the file.
    Box::new(unsafe { GridFile::open(dir.join("grid")) }.unwrap())
}

impl Store for GridFile {
    fn read(&self, cells: &[Pos]) -> u64 {
        cells.iter().map(|&pos| u64::from(self.get(pos).unwrap().to_byte())).sum()
    }

    fn commit(&mut self, cells: &[Pos]) {
        let mut tx = self.begin().unwrap();
        cells.iter().for_each(|&pos| tx.set(pos, Cell::from_byte(!tx[pos].to_byte())).unwrap());
        tx.commit().unwrap();
    }
}

const SELECT: &str = "SELECT cells FROM chunks WHERE key = ?";

fn sqlite(dir: &Path, grid: &Grid) -> Box<dyn Store> {
    let mut db = rusqlite::Connection::open(dir.join("db")).unwrap();
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE chunks (key INTEGER PRIMARY KEY, cells BLOB)").unwrap();
    let tx = db.transaction().unwrap();
    for (key, chunk) in chunks(grid) {
        tx.prepare_cached("INSERT INTO chunks VALUES (?, ?)")
            .unwrap()
            .execute((key, &chunk[..]))
            .unwrap();
    }
    tx.commit().unwrap();
    Box::new(db)
}

impl Store for rusqlite::Connection {
    fn read(&self, cells: &[Pos]) -> u64 {
        let tx = self.unchecked_transaction().unwrap();
        let mut select = tx.prepare_cached(SELECT).unwrap();
        let byte = |(key, place): (u32, usize)| {
            select.query_row([key], |row| Ok(u64::from(row.get_ref(0)?.as_blob()?[place]))).unwrap()
        };
        cells.iter().copied().map(locate).map(byte).sum()
    }

    fn commit(&mut self, cells: &[Pos]) {
        let tx = self.transaction().unwrap();
        for (key, chunk) in changed(cells, |key| {
            tx.prepare_cached(SELECT).unwrap().query_row([key], |row| row.get(0)).unwrap()
        }) {
            tx.prepare_cached("UPDATE chunks SET cells = ? WHERE key = ?")
                .unwrap()
                .execute((&chunk[..], key))
                .unwrap();
        }
        tx.commit().unwrap();
    }
}

struct Lmdb(heed::Env, heed::Database<U32<BigEndian>, Bytes>);

fn lmdb(dir: &Path, grid: &Grid) -> Box<dyn Store> {
    // SAFETY: nothing else knows of the file.
    let env = unsafe { heed::EnvOpenOptions::new().map_size(4 << 30).open(dir) }.unwrap();
    let mut tx = env.write_txn().unwrap();
    let db: heed::Database<U32<BigEndian>, Bytes> = env.create_database(&mut tx, None).unwrap();
    chunks(grid).for_each(|(key, chunk)| {
        db.put_with_flags(&mut tx, heed::PutFlags::APPEND, &key, &chunk).unwrap()
    });
    tx.commit().unwrap();
    Box::new(Lmdb(env, db))
}

impl Store for Lmdb {
    fn read(&self, cells: &[Pos]) -> u64 {
        let tx = self.0.read_txn().unwrap();
        cells
            .iter()
            .copied()
            .map(locate)
            .map(|(key, place)| u64::from(self.1.get(&tx, &key).unwrap().unwrap()[place]))
            .sum()
    }

    fn commit(&mut self, cells: &[Pos]) {
        let mut tx = self.0.write_txn().unwrap();
        for (key, chunk) in
            changed(cells, |key| self.1.get(&tx, &key).unwrap().unwrap().try_into().unwrap())
        {
            self.1.put(&mut tx, &key, &chunk).unwrap();
        }
        tx.commit().unwrap();
    }
}

const TABLE: TableDefinition<u32, &Chunk> = TableDefinition::new("chunks");

fn redb(dir: &Path, grid: &Grid) -> Box<dyn Store> {
    let db = redb::Database::create(dir.join("db")).unwrap();
    let tx = db.begin_write().unwrap();
    let mut table = tx.open_table(TABLE).unwrap();
    chunks(grid).for_each(|(key, chunk)| drop(table.insert(key, &chunk).unwrap()));
    drop(table);
    tx.commit().unwrap();
    Box::new(db)
}

impl Store for redb::Database {
    fn read(&self, cells: &[Pos]) -> u64 {
        let table = self.begin_read().unwrap().open_table(TABLE).unwrap();
        cells
            .iter()
            .copied()
            .map(locate)
            .map(|(key, place)| u64::from(table.get(key).unwrap().unwrap().value()[place]))
            .sum()
    }

    fn commit(&mut self, cells: &[Pos]) {
        let tx = self.begin_write().unwrap();
        let mut table = tx.open_table(TABLE).unwrap();
        for (key, chunk) in changed(cells, |key| *table.get(key).unwrap().unwrap().value()) {
            table.insert(key, &chunk).unwrap();
        }
        drop(table);
        tx.commit().unwrap();
    }
}
