//! Damage is found and named, and never hidden.

use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use bytegrid::{Cell, Damage, Error, Grid, Kind, Pos, Rect, Shape, Terrain};

use crate::{assert_refused, create, map, open, scratch};

const PAGE: usize = 4096;

fn overwrite(path: &Path, at: usize, bytes: &[u8]) {
    let mut file = fs::File::options().write(true).open(path).unwrap();
    file.seek(SeekFrom::Start(at as u64)).and_then(|_| file.write_all(bytes)).unwrap();
}

/// 64 rows to a page, and not quite ten pages. Returns the file's bytes and where its cells and
/// their checksums start.
fn saved(path: &Path) -> (Vec<u8>, usize, usize) {
    Grid::from_fn((64, 630), |pos| Cell::from_byte((pos.x + pos.y) as u8))
        .unwrap()
        .save(path)
        .unwrap();
    let (bytes, cells) =
        (fs::read(path).unwrap(), map(path).unwrap().file_info().cells_offset as usize);
    (bytes, cells, cells + 10 * PAGE + 4 * (cells / PAGE - 2))
}

fn blank_rows(path: &Path, rows: std::ops::Range<u32>) -> bytegrid::Result<u64> {
    let mut file = open(path)?;
    let mut tx = file.begin()?;
    tx.fill(Rect::new((0, rows.start), (64, rows.len() as u32)), Cell::default())?;
    tx.commit()
}

#[test]
fn a_flipped_bit_in_any_byte_is_caught() {
    let (_dir, path) = scratch();
    let mut grid = Grid::new((70, 9)).unwrap();
    grid.enclose().unwrap();
    let brick = grid.declare_kind(Kind::new("brick", Shape::T), 2).unwrap();
    grid.place_kind((60, 2), brick).unwrap();
    grid.save(&path).unwrap();
    for (at, byte) in fs::read(&path).unwrap().into_iter().enumerate() {
        overwrite(&path, at, &[byte ^ 1 << (at % 8)]);
        let found = if at % 2 == 0 {
            Grid::load(&path).map(drop)
        } else {
            map(&path).and_then(|grid| grid.verify())
        };
        assert!(matches!(found, Err(Error::Damaged { .. })), "byte {at}: {found:?}");
        overwrite(&path, at, &[byte]);
    }
    assert_eq!(Grid::load(&path).unwrap(), grid);
}

#[test]
fn foreign_truncated_extended_and_too_new_files_each_get_their_own_error() {
    let (dir, path) = scratch();
    let (bytes, ..) = saved(&path);
    let with_header = |at: usize, byte: u8| {
        let mut changed = bytes.clone();
        changed[at] = byte;
        let checksum = crc32fast::hash(&changed[..PAGE - 4]);
        changed[PAGE - 4..PAGE].copy_from_slice(&checksum.to_le_bytes());
        changed
    };
    let cases = [
        (Vec::new(), "not a bytegrid file: it is empty"),
        (b"type octile\n".to_vec(), "not a bytegrid file"),
        (bytes[..100].to_vec(), "truncated"),
        (bytes[..bytes.len() - 1].to_vec(), "truncated"),
        ([&bytes[..], b"x"].concat(), "should have"),
        ([&bytes[..], &[1; PAGE]].concat(), "should have"),
        (with_header(8, 2), "too new (format version 2"),
        (with_header(12, 2), "too new"),
    ];
    for (bytes, cause) in cases {
        fs::write(&path, &bytes).unwrap();
        assert_refused(Grid::load(&path), cause);
        assert_refused(open(&path), cause);
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
    assert_refused(Grid::load(dir.path()), "not a regular file");
    assert_refused(Grid::load(dir.path().join("missing")), "cannot open");
}

#[test]
fn a_damaged_page_is_named_refused_and_not_hidden_until_it_is_overwritten() {
    let (dir, path) = scratch();
    let (bytes, cells, _) = saved(&path);
    overwrite(&path, cells + PAGE + 5, &[!bytes[cells + PAGE + 5]]);
    let assert_still_damaged = || match map(&path).unwrap().verify() {
        Err(Error::Damaged { damage, .. }) => assert!(
            matches!(
                damage[..],
                [Damage::Cells { first: Pos { x: 0, y: 64 }, last: Pos { x: 63, y: 127 }, .. }]
            ),
            "{damage:?}"
        ),
        other => panic!("{other:?}"),
    };
    assert_still_damaged();

    let mut file = open(&path).unwrap();
    let mut tx = file.begin().unwrap();
    assert_refused(tx.set_terrain((63, 127), Terrain::Lava), "cells (0, 64) to (63, 127)");
    assert_refused(tx.fill(tx.bounds(), Terrain::Lava), "damaged");
    tx.set_terrain((0, 0), Terrain::Lava).unwrap();
    tx.commit().unwrap();
    let mut tx = file.begin().unwrap();
    tx.fill(tx.bounds(), Cell::default()).unwrap();
    tx.rollback();
    assert_refused(file.begin().unwrap().set_terrain((0, 64), Terrain::Lava), "damaged");
    assert_refused(file.save(dir.path().join("copy")), "damaged");
    assert_refused(file.backup_to(dir.path().join("copy")), "damaged");
    assert_refused(file.add_bricks(), "damaged");
    file.verify_rect(Rect::new((0, 129), (64, 9))).unwrap();
    file.close().unwrap();
    assert_still_damaged();

    assert_refused(blank_rows(&path, 65..128), "damaged");
    blank_rows(&path, 64..128).unwrap();
    assert_eq!(Grid::load(&path).unwrap()[(0, 0)].terrain(), Terrain::Lava);
}

#[test]
fn overwriting_repairs_damaged_padding_and_damaged_checksums() {
    let (_dir, path) = scratch();
    let (_, cells, entries) = saved(&path);
    overwrite(&path, cells + 10 * PAGE - 1, &[1]);
    blank_rows(&path, 576..630).unwrap();
    Grid::load(&path).unwrap();

    overwrite(&path, entries, &[0xAB; 12]);
    blank_rows(&path, 64..192).unwrap();
    assert_refused(Grid::load(&path), "cells (0, 0) to (63, 63)");
    blank_rows(&path, 0..64).unwrap();
    Grid::load(&path).unwrap();
}

#[test]
fn a_page_lost_together_with_its_checksum_is_caught_by_the_digest() {
    let (_dir, path) = scratch();
    let (_, cells, entries) = saved(&path);
    overwrite(&path, cells, &[0; PAGE]);
    overwrite(&path, entries, &[0; 4]);
    blank_rows(&path, 300..301).unwrap();
    assert_refused(Grid::load(&path), "digest");
}

#[test]
fn a_page_that_has_become_a_hole_is_found_and_can_be_blanked() {
    let (_dir, path) = scratch();
    let (bytes, cells, _) = saved(&path);
    fs::remove_file(&path).and_then(|()| fs::write(&path, &bytes[..cells + PAGE])).unwrap();
    overwrite(&path, cells + 2 * PAGE, &bytes[cells + 2 * PAGE..]);
    assert_refused(
        map(&path).unwrap().verify_rect(Rect::new((0, 0), (64, 630))),
        "cells (0, 64) to (63, 127)",
    );
    blank_rows(&path, 0..630).unwrap();
    Grid::load(&path).unwrap();
}

#[test]
fn rot_in_the_middle_of_a_log_is_damage_but_a_torn_tail_is_not() {
    let (dir, path) = scratch();
    let mut file = create(&path, (8, 8));
    let first_record = fs::metadata(&path).unwrap().len() as usize + PAGE;
    for x in 0..3 {
        let mut tx = file.begin().unwrap();
        tx.set_terrain((x, 0), Terrain::Lava).unwrap();
        tx.commit().unwrap();
    }
    let crashed = dir.path().join("crashed");
    for record in 0..3 {
        fs::write(&crashed, fs::read(&path).unwrap()).unwrap();
        overwrite(&crashed, first_record + record * PAGE + 70, &[0xFF]);
        match record {
            2 => assert_eq!(map(&crashed).unwrap().commit_number(), 2),
            _ => assert_refused(open(&crashed), &format!("record of commit {} fails", record + 1)),
        }
    }
}

#[test]
fn a_copy_whose_log_is_cut_opens_at_a_whole_commit_or_not_at_all() {
    let (dir, path) = scratch();
    let mut file = create(&path, (64, 640));
    let end = fs::metadata(&path).unwrap().len() as usize;
    // The second commit changes the same page as the first, and the third another.
    for pos in [(0, 0), (0, 9), (0, 600)] {
        let mut tx = file.begin().unwrap();
        tx.set_terrain(pos, Terrain::Lava).unwrap();
        tx.commit().unwrap();
    }
    let logged = fs::read(&path).unwrap();
    file.close().unwrap();
    let (closed, copy) = (fs::read(&path).unwrap(), dir.path().join("copy"));

    // A checkpoint was killed before it began, before it wrote the checksums, and after that.
    for written in [2 * PAGE, end - PAGE, end] {
        let mut killed = logged.clone();
        killed[2 * PAGE..written].copy_from_slice(&closed[2 * PAGE..written]);
        let cuts = (0..=3).flat_map(|whole| [0, 20, 60].map(|extra| (whole, extra)));
        for ((records, extra), is_padded) in cuts.flat_map(|cut| [(cut, false), (cut, true)]) {
            let mut bytes = killed[..end + (1 + records) * PAGE + extra].to_vec();
            if is_padded {
                // A download into reserved space that stopped there ends in zeroes.
                bytes.resize(killed.len(), 0);
            }
            fs::write(&copy, bytes).unwrap();
            if written == 2 * PAGE || records == 3 {
                assert_eq!(open(&copy).unwrap().commit_number(), records as u64);
                let grid = Grid::load(&copy).unwrap();
                assert_eq!(grid.count(grid.bounds(), Terrain::Lava).unwrap(), records as u64);
            } else {
                assert_refused(map(&copy), "truncated");
                assert_refused(open(&copy), "truncated");
            }
        }
    }
}

#[test]
fn a_copy_made_while_a_writer_came_and_checkpointed_is_refused() {
    let (dir, path) = scratch();
    drop(create(&path, (64, 640)));
    let before = fs::read(&path).unwrap();
    let mut file = open(&path).unwrap();
    let mut tx = file.begin().unwrap();
    tx.set_terrain((0, 0), Terrain::Lava).and(tx.set_terrain((0, 600), Terrain::Lava)).unwrap();
    tx.commit().and(file.checkpoint()).unwrap();

    // The copier had read the header and the first half of the cells before the writer came.
    let (mut mixed, copy) = (fs::read(&path).unwrap(), dir.path().join("copy"));
    let half = file.file_info().cells_offset as usize + 5 * PAGE;
    mixed[..half].copy_from_slice(&before[..half]);
    fs::write(&copy, &mixed).unwrap();
    assert_refused(map(&copy), "mix of commits");
    assert_refused(open(&copy), "cells (0, 0) to (63, 63)");
    assert_eq!(fs::read(&copy).unwrap(), mixed);
    // SAFETY: nothing writes to the copy.
    let rescued = unsafe { bytegrid::MappedGrid::open_unverified(&copy) }.unwrap();
    assert_eq!(rescued.to_grid().unwrap()[(0, 600)].terrain(), Terrain::Lava);
}

#[test]
fn a_copy_made_while_a_writer_came_and_went_is_refused_though_it_looks_closed() {
    let (dir, path) = scratch();
    let (before, cells, _) = saved(&path);
    blank_rows(&path, 0..630).unwrap();
    let (after, copy) = (fs::read(&path).unwrap(), dir.path().join("copy"));
    for seam in (1..10).map(|pages| cells + pages * PAGE) {
        fs::write(&copy, [&before[..seam], &after[seam..]].concat()).unwrap();
        assert_refused(map(&copy), "mix of commits");
        assert_refused(open(&copy), "mix of commits");
    }

    // With the seam after the last cell, the copy holds all of the earlier commit, and is no mix.
    let (seam, whole) = (cells + 10 * PAGE, dir.path().join("whole"));
    fs::write(&copy, [&before[..seam], &after[seam..]].concat()).unwrap();
    fs::write(&whole, &before).unwrap();
    assert_eq!(map(&copy).unwrap().to_grid().unwrap(), map(&whole).unwrap().to_grid().unwrap());
}

#[test]
fn a_bad_header_page_is_named() {
    let (_dir, path) = scratch();
    saved(&path);
    overwrite(&path, PAGE + 99, &[1]);
    assert_refused(open(&path), "header page 1 fails its checksum");
}

#[test]
fn scans_see_damage_in_a_page_that_should_be_blank() {
    let (_dir, path) = scratch();
    drop(create(&path, (4096, 100)));
    let cells = map(&path).unwrap().file_info().cells_offset as usize;
    overwrite(&path, cells + 3 * PAGE, &[2]);
    overwrite(&path, cells + 50 * PAGE, &[2; 20 * PAGE]);
    let grid = map(&path).unwrap();
    assert_eq!(grid.count(grid.bounds(), Terrain::Lava).unwrap(), 1 + 20 * 4096);
    assert_refused(grid.verify_rect(Rect::new((0, 60), (4096, 20))), "cells (0, 59) to (4095, 69)");
}
