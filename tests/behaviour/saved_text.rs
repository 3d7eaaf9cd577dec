//! Text as people save and edit it reads like clean text.

use bytegrid::formats::{Format, Level, Loss};
use bytegrid::{Flag, Grid, Rect, Side, Terrain, mines};

use crate::assert_refused;

const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n.GSW\n@OT.\n";
const NUMERIC: &str = "0 0 1 0 1 1\n1 0 1 1 1 0\n";
const MINES: &str = "*. \n12*\n";
const DRAWN: &str = "\
+---+---+---+
| S     | G .
+---+ . +   +
|       |   |
+---+---+---+
";

fn level() -> String {
    let empty = "..............\n".repeat(17);
    format!(
        "Version: 1.0\nLevel:\nRené\n\nBricks:\nc.#...........ignored\n{empty}Bonus:\n+m............\n{empty}"
    )
}

#[track_caller]
fn read(text: impl AsRef<[u8]>) -> Grid {
    Format::detect(text.as_ref()).and_then(|format| format.read(text.as_ref())).unwrap()
}

fn written(grid: &Grid, format: Format, loss: Loss) -> bytegrid::Result<String> {
    let mut text = Vec::new();
    format.write(&mut text, grid, grid.bounds(), loss).map(|()| String::from_utf8(text).unwrap())
}

#[test]
fn clean_text_gives_the_right_cells() {
    assert_eq!(read(MAP).cell_bytes(), [0, 0, 0x10, 1, 3, 3, 0x23, 0]);
    assert_eq!(read(MINES).cell_bytes(), [0x10, 0, 0, 0, 0, 0x10]);
    assert_eq!(read(DRAWN).cell_bytes(), [0x18, 0x84, 0x60, 0x08, 0x0C, 0x0C]);
    assert_eq!(read(NUMERIC), read("+---+---+\n|       |\n+---+---+\n"));
    assert_eq!(written(&read(DRAWN), Format::Maze, Loss::Refuse).unwrap(), DRAWN);
    assert_eq!(written(&read(MINES), Format::Mines, Loss::Refuse).unwrap(), "*21\n12*\n");

    let grid = read(level());
    let brick = grid.block_at((1, 0)).unwrap().unwrap().id;
    assert_eq!((grid.size(), grid.count_blocks(), grid.count_breakable()), ((28, 18).into(), 2, 1));
    assert_eq!(
        (grid.catalog().hits_left(brick), grid.catalog().get(brick).unwrap().effect.as_str()),
        (Some(3), "+")
    );
}

#[test]
fn line_endings_encodings_and_blank_lines_make_no_difference() {
    for clean in [MAP, NUMERIC, MINES, DRAWN, &level()] {
        let mut saved: Vec<Vec<u8>> = vec![
            format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).into(),
            clean.replace('\n', "\r").into(),
            format!("\n\r\n{clean}\n\n").into(),
            clean.trim_end_matches('\n').into(),
            format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            clean.chars().map(|letter| letter as u8).chain([0x1A]).collect(),
        ];
        if clean != MINES {
            saved.push(format!("  \n{} \n", clean.replace('\n', " \t\n")).into());
            saved.push(clean.lines().map(|line| format!("   {line}\n")).collect::<String>().into());
        }
        saved
            .into_iter()
            .for_each(|bytes| assert_eq!(read(&bytes), read(clean), "{}", bytes.escape_ascii()));
    }
    assert_eq!(read("TYPE  Octile\nWidth 4\nHEIGHT\t2\nMap\n.gsw\n@ot.\n"), read(MAP));
    assert_eq!(read("x,y,north,east,south,west\n1,0,1,1,1,0\n0,0,1,0,1,1\n"), read(NUMERIC));
}

#[test]
fn edited_and_narrow_drawings_read_like_the_clean_one() {
    let drawings = [
        "Final of 2020 - o-ring cup\n--------------\no---o---o---o\n| S     | G .\no---o . o   o\n|       |   |\no---o---o---o\nbest time: 4.2 s\n",
        "+---+---+---+\n|*S   x | G .\n+-^-+ . +   +\n| 1>  2 | ? |\n+---+-- +---+\n",
        " ---+---+---+\n| S     | G .\n+---  . +\n|       |   |\n+---+-------+\n",
        "Type A\no---o---o---o  north of here\n| S     | G .\no---o . o   o <- a door - open\n|       |   |\no---o---o---o\n",
        "+--+--+--+\n|S    |G .\n+--+. +  +\n|     |  |\n+--+--+--+\n",
        "+-+-+-+\n|s  |g.\n+-+.+ +\n|   | |\n+-+-+-+\n",
        "·---·---·---·\n| S     | G .\n·---· . ·   ·\n|       |   |\n·---·---·---·\n",
        ".---.---.---.\n| S     | G .\n.---. . .   .\n|       |   |\n.---.---.---.\n",
    ];
    drawings.into_iter().for_each(|drawing| assert_eq!(read(drawing), read(DRAWN), "{drawing}"));

    assert_eq!(read("+---+---+ <- top\n| S |   |\n+---+---+\n").size(), (2, 1).into());
    assert_eq!(
        read(".---.---.\n| S |   |\n. . . . .\n|   |   |\n.---.---.\n").size(),
        (2, 2).into()
    );
    assert_eq!(
        read("1 1 1 1 1 1\n* * * * * *\n").size(),
        (11, 2).into(),
        "this one is a minefield"
    );

    let gaps = read("+   +---+\n\n+---+   +\n    |\n+   +---+\n");
    assert_eq!((gaps.size(), gaps.count_walls(gaps.bounds()).unwrap()), ((2, 2).into(), 4));
}

#[test]
fn latin1_is_kept_in_a_level_and_harmless_elsewhere() {
    let latin1 = |text: &str| text.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    assert_eq!(Level::read_set(&latin1(&level())).unwrap()[0].author, "René");
    assert_eq!(Level::read_set(level().as_bytes()).unwrap()[0].author, "René");
    assert_eq!(read(latin1(&format!("Café\n{}", DRAWN.replace('+', "·")))), read(DRAWN));
    assert_eq!(read(latin1(&MAP.replace(' ', "\u{A0}"))), read(MAP));
    assert_eq!(read(latin1(&format!("é\n{}", NUMERIC.replace(' ', "\u{A0}")))), read(NUMERIC));
}

#[test]
fn a_map_needs_no_type_and_may_be_a_warehouse() {
    assert_eq!(read("height 2\nwidth 4\nmap\n.ESW\n@OTE\n"), read(MAP));
}

#[test]
fn every_exported_region_of_a_minefield_reads_back() {
    let mut board = Grid::new((7, 6)).unwrap();
    let all = board.bounds();
    mines::place(&mut board, all, mines::Placement::new(8, 1)).unwrap();
    for rect in all.positions().flat_map(|a| all.positions().map(move |b| Rect::between(a, b))) {
        let mut text = Vec::new();
        Format::Mines.write(&mut text, &board, rect, Loss::Refuse).unwrap();
        let region = board.copy(rect, bytegrid::Cut::LeaveOut).unwrap();
        assert_eq!(read(&text).cell_bytes(), region.cell_bytes(), "{rect}");
    }
}

#[test]
fn a_space_in_a_level_is_an_empty_cell_and_a_last_note_is_ignored() {
    let rest = format!("{}\n", " ".repeat(14)).repeat(16);
    let text = format!(
        "Level:\n\n\nBricks:\ndd  dd..dd  dd\n  d...........dd\n{rest}Bonus:\n{0}\n{0}\n{rest}The end.\n",
        " +            "
    );
    let grid = read(text);
    assert_eq!(grid.count_blocks(), 9);
    let effect = |pos| &grid.catalog().get(grid.block_at(pos).unwrap().unwrap().id).unwrap().effect;
    assert_eq!([(0, 0), (2, 0), (4, 1)].map(effect), ["", "+", ""]);
}

#[test]
fn a_level_with_many_bonuses_shares_the_tails_of_its_hit_chains() {
    let level = |bonuses: Vec<u8>| {
        let rows = |letters: &[u8]| {
            let all = [letters, &[b'.'; 14 * 18][letters.len()..]].concat();
            String::from_utf8(all.chunks(14).collect::<Vec<_>>().join(&b'\n')).unwrap()
        };
        let bricks = rows(&[&[b'v'; 29][..], b"cccc"].concat());
        let text = format!("Level:\n\n\nBricks:\n{bricks}\nBonus:\n{}", rows(&bonuses));
        Format::LBreakout.read(text.as_bytes())
    };
    let bonuses: Vec<u8> = (b'A'..).take(29).chain(*b"ABCD").collect();
    let mut grid = level(bonuses.clone()).unwrap();
    for (index, bonus) in (0..).zip(bonuses) {
        let hits = std::iter::from_fn(|| grid.hit((2 * (index % 14), index / 14)).unwrap());
        let effects: Vec<_> = hits.map(|hit| hit.effect().map(|name| name.as_bytes()[0])).collect();
        assert_eq!(effects, [None, None, None, Some(bonus)][usize::from(index >= 29)..]);
    }
    assert_refused(level((b'A'..).take(33).collect()), "fewer different bonuses");
}

#[test]
fn a_region_of_a_sparse_file_is_written_as_it_is_from_memory() {
    let (_dir, path) = crate::scratch();
    let mut file = crate::create(&path, (1 << 14, 300));
    let mut tx = file.begin().unwrap();
    tx.set_wall((0, 50), Side::Left, true).unwrap();
    for pos in [(0, 9), (4095, 100), (4096, 150), (4098, 200), (4096, 299)] {
        tx.set_flag(pos, mines::MINE, true).and(tx.set_wall(pos, Side::Right, true)).unwrap();
    }
    tx.commit().unwrap();
    let dense = Grid::from_fn(file.size(), |pos| file[pos])
        .and_then(|mut grid| grid.set_wall((0, 50), Side::Left, true).map(|()| grid));
    let dense = dense.unwrap();
    for format in [Format::MovingAi, Format::Maze, Format::Mines] {
        for rect in [Rect::new((0, 0), (1, 300)), Rect::new((4096, 10), (2, 290))] {
            let (mut sparse_text, mut dense_text) = (Vec::new(), Vec::new());
            format.write(&mut sparse_text, &file, rect, Loss::Allow).unwrap();
            format.write(&mut dense_text, &dense, rect, Loss::Allow).unwrap();
            assert_eq!(sparse_text, dense_text, "{format} {rect}");
        }
    }
}

#[test]
fn a_binary_maze_counts_y_upwards() {
    let mut bytes = [0; 256];
    (bytes[16 * 2], bytes[16 * 2 + 1]) = (1 | 4, 4);
    let grid = read(bytes);
    assert!(
        grid.walls((2, 15)).unwrap().sides().eq([Side::Up, Side::Down])
            && grid.count_walls(grid.bounds()).unwrap() == 2
    );
}

#[test]
fn what_a_format_would_drop_is_named() {
    let mut grid = read(MINES);
    grid.set_terrain((1, 0), Terrain::Lava)
        .and(grid.enclose())
        .and(grid.set_flag((2, 0), Flag::F1, true))
        .unwrap();
    assert_refused(
        written(&grid, Format::MovingAi, Loss::Refuse),
        "lava (1), walls (10), flag 0 \"mine\" (2), flag 1 \"revealed\" (1)",
    );
    assert_refused(written(&grid, Format::Mines, Loss::Refuse), "lava (1), walls (10), flag 1");
    assert_refused(written(&read(level()), Format::Maze, Loss::Refuse), "blocks (2)");
    assert!(
        written(&grid, Format::MovingAi, Loss::Allow).unwrap().ends_with("map\n.@.\n...\n"),
        "a mine is no swamp"
    );
}
