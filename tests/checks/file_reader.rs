//! Arbitrary changes to a file, with its checksums repaired so that they get past them.
//!
//! The repairs are written from `docs/format.md`, and share no code with the library.
#![allow(unsafe_code)]

use std::fs;
use std::sync::Arc;

use bytegrid::render::Drawing;
use bytegrid::testing::NoSync;
use bytegrid::{FileOptions, Grid, GridFile, MappedGrid, Rect, Size, Terrain};

use super::dice::Dice;
use super::edits::{edit, world};

const PAGE: usize = 4096;

pub fn check(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    let dir = tempfile::tempdir().unwrap();
    let (path, options) =
        (dir.path().join("original"), FileOptions::new().bricks(true).disk(Arc::new(NoSync)));
    let size = Size::new(1 + dice.below(80), 1 + dice.below(20));
    let (grid, mut model) = world(&mut dice, size);
    options.save(&path, &grid).unwrap();
    // SAFETY: nothing else writes to the file.
    let mut file = unsafe { GridFile::open_or_create(&path, size, &options) }.unwrap();
    for _ in 0..dice.below(3) {
        let mut tx = file.begin().unwrap();
        edit(&mut dice, tx.view_mut(), &mut model, true);
        tx.commit().unwrap();
    }
    let (mut image, info) = (fs::read(&path).unwrap(), file.file_info());
    let original = image.clone();
    repair(&mut image);
    assert!(image == original, "the documented checksums are not the library's");

    // Most of a file is padding, so aim at the start of something.
    let (cells, bricks) = (info.cells_offset as usize, info.bricks_offset.unwrap() as usize);
    let (log, area) = (bricks + 3 * PAGE, size.area() as u32);
    let targets = [
        (8, 56),
        (2 * PAGE, 280),
        (12_608, 256),
        (cells, area),
        (bricks, area),
        (bricks, area),
        (log, 160),
        (log + PAGE, 160),
        (0, image.len() as u32),
    ];
    for _ in 0..=dice.below(8) {
        let (start, len) = dice.pick(&targets);
        let at = start + dice.below(len) as usize;
        image
            .iter_mut()
            .skip(at)
            .take(1 + dice.below(4) as usize)
            .for_each(|byte| *byte = dice.byte());
    }
    if !dice.one_in(4) {
        image.copy_within(..PAGE, PAGE);
    }
    if dice.one_in(8) {
        image.resize(dice.below(2 * image.len() as u32) as usize, 0);
    }
    if !dice.one_in(8) {
        repair(&mut image);
    }
    for (name, bytes) in [("changed", &image[..]), ("raw", bytes)] {
        fs::write(dir.path().join(name), bytes).unwrap();
        read(&dir.path().join(name), &options, &mut dice);
    }
}

/// Nothing may panic, the ways in must agree, and whatever is accepted must be a sound grid.
fn read(path: &std::path::Path, options: &FileOptions, dice: &mut Dice<'_>) {
    let loaded = Grid::load(path)
        .inspect_err(|error| assert!(!error.to_string().contains(char::is_control)));
    // SAFETY: nothing else writes to the file.
    let Ok(mapped) = (unsafe { MappedGrid::open(path) }) else { return assert!(loaded.is_err()) };
    assert_eq!(mapped.verify().is_ok(), loaded.is_ok());
    let window = mapped.bounds().intersection(Rect::new((0, 0), (100, 30)));
    let broken = window.positions().filter(|&pos| mapped.footprint(pos).is_err()).count();
    let _ = (
        Drawing::new(&mapped).within(window).to_text(),
        mapped.transformed(bytegrid::Transform::RotateLeft),
    );
    if let Ok(grid) = &loaded {
        assert!(mapped == *grid && broken == 0);
        let mut rebuilt = Grid::new(grid.size()).unwrap();
        for block in grid.blocks_in(grid.bounds()).unwrap() {
            let found = grid.footprint(block.unwrap().origin).unwrap().unwrap();
            rebuilt.place_block(found.bounds.top_left(), found.block.id, &found.shape).unwrap();
        }
        assert!(rebuilt.brick_bytes().is_none_or(|bricks| Some(bricks) == grid.brick_bytes()));
    }
    let size = mapped.size();
    drop(mapped);

    // SAFETY: as above.
    if let Ok(mut file) = unsafe { GridFile::open_or_create(path, size, options) } {
        let mut tx = file.begin().unwrap();
        let _ = (tx.set_terrain(dice.pos(size), Terrain::Lava), tx.remove_block(dice.pos(size)));
        tx.commit().unwrap();
        file.close().unwrap();
        assert!(loaded.is_err() || Grid::load(path).is_ok());
    }
}

fn number(bytes: &[u8], at: usize, len: usize) -> usize {
    bytes[at..at + len]
        .iter()
        .rev()
        .fold(0usize, |number, &byte| number.wrapping_shl(8) | usize::from(byte))
}

fn seal(bytes: &mut [u8]) {
    let (rest, last) = bytes.split_last_chunk_mut().unwrap();
    *last = crc32fast::hash(rest).to_le_bytes();
}

fn mix(mut z: u64) -> u64 {
    z = (z ^ z >> 30).wrapping_mul(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27).wrapping_mul(0x94D049BB133111EB);
    z ^ z >> 31
}

/// Where the table starts and the closed file ends, by the first header.
fn layout(image: &[u8]) -> Option<(usize, usize)> {
    let [bricks, width, height, capacity] = [12, 16, 20, 24].map(|at| number(image, at, 4));
    let area = width.checked_mul(height).filter(|&area| area.max(capacity) < image.len())?;
    let walls = [width, height].map(|side| if area == 0 { 0 } else { side.div_ceil(8) });
    let front = [260 + capacity, walls[0], walls[1], 32_768 * (bricks & 1)]
        .iter()
        .fold(2 * PAGE, |end, len| end.next_multiple_of(64) + len);
    let table = front.next_multiple_of(PAGE) + area.next_multiple_of(PAGE) * (1 + (bricks & 1));
    Some((table, (table + 4 * (table / PAGE - 2)).next_multiple_of(PAGE)))
        .filter(|&(_, end)| end <= image.len())
}

fn repair(image: &mut [u8]) {
    if image.len() < 2 * PAGE {
        return;
    }
    if let Some((table, end)) = layout(image) {
        let mut digest = 0u64;
        for page in 2..table / PAGE {
            let checksum = crc32fast::hash(&image[page * PAGE..][..PAGE]) ^ 0xC71C0011;
            image[table + 4 * (page - 2)..][..4].copy_from_slice(&checksum.to_le_bytes());
            digest = digest.wrapping_add(if checksum == 0 {
                0
            } else {
                mix((page as u64) << 32 | u64::from(checksum))
            });
        }
        [48, PAGE + 48]
            .into_iter()
            .for_each(|at| image[at..at + 8].copy_from_slice(&digest.to_le_bytes()));

        let (mut at, mut previous) = (end + PAGE, [0; 4]);
        while let Some(record) =
            image.get_mut(at..).filter(|rest| rest.len() >= 48 && rest[..8] != [0; 8])
        {
            let len = number(record, 32, 4).min(record.len() - 48);
            let body = crc32fast::hash(&record[48..48 + len]);
            record[36..44].copy_from_slice([body.to_le_bytes(), previous].as_flattened());
            seal(&mut record[..48]);
            previous.copy_from_slice(&record[44..48]);
            at += (48 + len).next_multiple_of(PAGE);
        }
    }
    image[..2 * PAGE].chunks_mut(PAGE).for_each(seal);
}
