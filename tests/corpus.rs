//! Real files with known answers, from the directory that `BYTEGRID_CORPUS` names.
//! `docs/architecture.md` says what it holds.

use std::fs;
use std::path::PathBuf;

use bytegrid::formats::{Format, Level, Loss};
use bytegrid::search::{Movement, Searcher};
use bytegrid::{Grid, HitOutcome, Scope, mines};

fn corpus(part: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("BYTEGRID_CORPUS").expect("set BYTEGRID_CORPUS")).join(part)
}

/// Each file's path and bytes.
fn files(folder: &str, suffix: &str) -> Vec<(String, Vec<u8>)> {
    let paths = fs::read_dir(corpus(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path().display().to_string());
    let files: Vec<_> = paths
        .filter(|path| path.ends_with(suffix))
        .map(|path| (path.clone(), fs::read(path).unwrap()))
        .collect();
    assert!(!files.is_empty());
    files
}

/// Through a file, as an import would go.
fn import(bytes: &[u8], format: Format) -> Grid {
    assert_eq!(Format::detect(bytes).unwrap(), format);
    let dir = tempfile::tempdir().unwrap();
    format.read(bytes).unwrap().save(dir.path().join("grid")).unwrap();
    Grid::load(dir.path().join("grid")).unwrap()
}

fn export(grid: &Grid, format: Format) -> String {
    let mut text = Vec::new();
    format.write(&mut text, grid, grid.bounds(), Loss::Refuse).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn maps_export_as_they_came() {
    for (path, bytes) in files("movingai", ".map") {
        let text = export(&import(&bytes, Format::MovingAi), Format::MovingAi);
        assert!(text.lines().eq(String::from_utf8(bytes).unwrap().lines()), "{path}");
    }
    for (_, bytes) in files("movingai", ".unsupported") {
        assert!(
            Format::detect(&bytes)
                .unwrap()
                .read(&bytes)
                .unwrap_err()
                .to_string()
                .contains("octile-corner")
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn mazes_export_as_they_came_and_twins_agree() {
    for (path, bytes) in files("mazes/drawn", "").into_iter().chain(files("mazes/twins", ".txt")) {
        let grid = import(&bytes, Format::Maze);
        assert!(
            export(&grid, Format::Maze)
                .lines()
                .eq(String::from_utf8(bytes).unwrap().replace('o', "+").lines()),
            "{path}"
        );
        if let Some(stem) = path.strip_suffix(".txt") {
            assert_eq!(
                import(&fs::read(format!("{stem}.maz")).unwrap(), Format::Maze),
                grid,
                "{path}"
            );
        }
    }
    for (path, bytes) in files("mazes/numeric", "") {
        let grid =
            import(export(&import(&bytes, Format::Maze), Format::Maze).as_bytes(), Format::Maze);
        for line in String::from_utf8(bytes).unwrap().lines() {
            let numbers: Vec<u32> =
                line.split_whitespace().map(|number| number.parse().unwrap()).collect();
            let walls = grid.walls((numbers[0], grid.height() - 1 - numbers[1])).unwrap();
            assert_eq!(
                bytegrid::Side::ALL.map(|side| u32::from(walls.has(side))),
                numbers[2..],
                "{path}"
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_scenario_has_its_published_length() {
    let (mut searcher, mut count) = (Searcher::new(Movement::new().diagonal(true)), 0);
    for (path, bytes) in files("movingai", ".scen") {
        let grid = import(&fs::read(path.trim_end_matches(".scen")).unwrap(), Format::MovingAi);
        for line in
            String::from_utf8(bytes).unwrap().lines().skip(1).filter(|line| !line.trim().is_empty())
        {
            let fields: Vec<_> = line.split_whitespace().collect();
            let [x, y, to_x, to_y] = [4, 5, 6, 7].map(|field| fields[field].parse().unwrap());
            let (published, found): (f64, _) = (
                fields[8].parse().unwrap(),
                searcher.route(&grid, (x, y), (to_x, to_y), Scope::ALL).unwrap().unwrap(),
            );
            // Lengths have two decimals, or at least six significant digits.
            let rounding =
                if fields[8].split('.').nth(1).is_some_and(|decimals| decimals.len() == 2) {
                    0.0051
                } else {
                    0.0
                };
            assert!(
                (found.cost - published).abs() <= f64::max(rounding, published * 6e-6),
                "{line}: {}",
                found.cost
            );
            count += 1;
        }
    }
    println!("{count} scenarios");
}

#[test]
#[ignore = "needs the corpus"]
fn minefields_have_their_counts_and_3bv() {
    let cases: serde_json::Value =
        serde_json::from_slice(&fs::read(corpus("mines/annotate.json")).unwrap()).unwrap();
    for case in cases["cases"].as_array().unwrap() {
        let rows = |value: &serde_json::Value| {
            serde_json::from_value::<Vec<String>>(value.clone()).unwrap()
        };
        let (input, expected) = (rows(&case["input"]["garden"]), rows(&case["expected"]));
        if input.concat().is_empty() {
            let grid = Grid::new((0, input.len() as u32)).unwrap();
            grid.count_neighbours_into(grid.bounds(), mines::MINE, &mut []).unwrap();
            assert!(grid.rows().map(<[_]>::len).eq(expected.iter().map(String::len)));
        } else {
            assert!(
                export(&import(input.join("\n").as_bytes(), Format::Mines), Format::Mines)
                    .replace('0', " ")
                    .lines()
                    .eq(expected),
                "{case}"
            );
        }
    }
    for (path, bytes) in files("mines/boards", ".txt") {
        assert!(
            path.ends_with(&format!(
                "-3bv{}.txt",
                mines::three_bv(&import(&bytes, Format::Mines)).unwrap()
            )),
            "{path}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn hitting_each_brick_its_stated_times_leaves_only_the_unbreakable() {
    for (path, bytes) in files("lbreakout", "") {
        assert_eq!(Format::detect(&bytes).unwrap(), Format::LBreakout);
        let (levels, text) = (Level::read_set(&bytes).unwrap(), String::from_utf8_lossy(&bytes));
        assert_eq!(levels.len(), text.matches("Bricks:").count());
        for (level, text) in levels.iter().zip(text.split("Bricks:").skip(1)) {
            let rows = (0..18).zip(text.lines().skip(1));
            let bricks: Vec<_> = rows
                .flat_map(|(y, row)| {
                    (0..14).zip(row.chars()).map(move |(x, letter)| ((2 * x + 1, y), letter))
                })
                .filter(|(_, letter)| *letter != '.')
                .collect();
            let mut grid = level.to_grid().unwrap();
            assert_eq!(grid.count_blocks(), bricks.len() as u64, "{path}");
            for &(pos, letter) in &bricks {
                let hits = ["", "by", "cz", "v"]
                    .iter()
                    .position(|letters| letters.contains(letter))
                    .unwrap_or(0);
                (0..hits).for_each(|_| {
                    assert_eq!(grid.hit(pos).unwrap().unwrap().outcome, HitOutcome::Damaged)
                });
                assert_eq!(
                    grid.hit(pos).unwrap().unwrap().outcome,
                    if "E#@".contains(letter) { HitOutcome::Unharmed } else { HitOutcome::Broken }
                );
            }
            let unbreakable = bricks.iter().filter(|(_, letter)| "E#@".contains(*letter)).count();
            assert_eq!((grid.count_blocks(), grid.count_breakable()), (unbreakable as u64, 0));
        }
    }
}
