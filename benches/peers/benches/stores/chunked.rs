//! A grid in a key-value database, as a square chunk of cells for each key.

use std::path::Path;

use bytegrid::{Grid, Pos, Rect};

use crate::common::LARGE;
use crate::store::{Read, Store, VIEW, View};

/// Each method is one transaction, and those that write are durable.
pub trait Database: Send + Sized + 'static {
    /// Makes a database in an empty directory. The keys ascend.
    fn create(dir: &Path, chunks: impl Iterator<Item = (u32, Vec<u8>)>) -> Self;

    /// Gives `visit` the chunk of each key in turn, and whatever came with the key.
    fn get<T>(&self, keys: impl Iterator<Item = (u32, T)>, visit: impl FnMut(&[u8], T));

    /// Like `get`, but stores the chunks as `edit` leaves them. The keys ascend.
    fn update<T>(
        &mut self,
        keys: impl Iterator<Item = (u32, T)>,
        edit: impl FnMut(&mut Vec<u8>, T),
    );

    /// A second handle, for another thread.
    fn share(&self) -> Self;
}

pub struct Chunked<D, const SIDE: u32>(pub D);

impl<D: Database, const SIDE: u32> Chunked<D, SIDE> {
    const ACROSS: u32 = LARGE / SIDE;

    pub fn save(dir: &Path, grid: &Grid) -> Box<dyn Store> {
        let chunk = |key: u32| {
            let (x, y) = (key % Self::ACROSS * SIDE, key / Self::ACROSS * SIDE);
            let mut chunk = Vec::with_capacity((SIDE * SIDE) as usize);
            for y in y..y + SIDE {
                chunk.extend(&grid.cell_bytes()[(y * LARGE + x) as usize..][..SIDE as usize]);
            }
            (key, chunk)
        };
        Box::new(Self(D::create(dir, (0..Self::ACROSS.pow(2)).map(chunk))))
    }

    /// A cell's key, and its place in that chunk.
    fn locate(pos: Pos) -> (u32, usize) {
        (pos.y / SIDE * Self::ACROSS + pos.x / SIDE, (pos.y % SIDE * SIDE + pos.x % SIDE) as usize)
    }
}

impl<D: Database, const SIDE: u32> Read for Chunked<D, SIDE> {
    fn sum(&self, cells: &[Pos]) -> u64 {
        let mut sum = 0;
        self.0
            .get(cells.iter().copied().map(Self::locate), |chunk, at| sum += u64::from(chunk[at]));
        sum
    }

    fn view(&self, corner: Pos, out: &mut View) {
        let area = Rect::new(corner, (VIEW, VIEW));
        let out: &mut [u8] = bytemuck::cast_slice_mut(out);
        let starts = |from: u32| (from / SIDE * SIDE..from + VIEW).step_by(SIDE as usize);
        let parts = starts(corner.y)
            .flat_map(|y| starts(corner.x).map(move |x| Rect::new((x, y), (SIDE, SIDE))))
            .map(|chunk| (Self::locate(chunk.top_left()).0, chunk.intersection(area)));
        self.0.get(parts, |chunk, part| {
            let (from, len) = (Self::locate(part.top_left()).1, part.width as usize);
            let to = ((part.y - corner.y) * VIEW + part.x - corner.x) as usize;
            let rows = chunk[from..].chunks(SIDE as usize).zip(out[to..].chunks_mut(VIEW as usize));
            for (from, to) in rows.take(part.height as usize) {
                // A length that the compiler knows saves a call for each whole row.
                if len == SIDE as usize {
                    to[..SIDE as usize].copy_from_slice(&from[..SIDE as usize]);
                } else {
                    to[..len].copy_from_slice(&from[..len]);
                }
            }
        });
    }
}

impl<D: Database, const SIDE: u32> Store for Chunked<D, SIDE> {
    /// Reads and writes each chunk once, in the order of their keys.
    fn commit(&mut self, cells: &[Pos]) {
        let mut places: Vec<_> = cells.iter().copied().map(Self::locate).collect();
        places.sort_unstable();
        let by_key = places.chunk_by(|a, b| a.0 == b.0).map(|places| (places[0].0, places));
        self.0.update(by_key, |chunk, places| places.iter().for_each(|&(_, at)| chunk[at] ^= 0xFF));
    }

    fn reader(&self) -> Option<Box<dyn Read>> {
        Some(Box::new(Self(self.0.share())))
    }
}
