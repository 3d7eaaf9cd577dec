//! Edit scripts: a line does what the same call does however it is typed, and arbitrary input is
//! refused in plain words, leaving the last commit.

use bytegrid::testing::NoSync;
use bytegrid::world::{Changes, Transaction};
use bytegrid::{Area, FileOptions, GridFile, Point, Result, Side, Terrain, World, script};

use super::dice::Dice;

const SHARED_LINES: [&str; 8] = [
    "terrain 3,4 lava",
    "terrain 0,0,8x8 water",
    "wall 3,4 left on",
    "flags 3,4 5",
    "place 1,2 7 4x2",
    "place 5,5 9 .##/##.",
    "remove 2,3",
    "commit",
];
const WORLD_LINES: [&str; 17] = [
    "author Some One",
    "note Why, and how",
    "commit deferred",
    "layer heat f32 20",
    "edge-layer \"oak doors\" u8",
    "set heat -3,4 35.5",
    "set heat -8,-8,16x16 0",
    "edge \"oak doors\" -3,4 left 1",
    "place -1,-1 7 4x4",
    "data -3,4 Some text",
    "block-data 1,2 More, text",
    "meta title A \"title\"",
    "rename-layer heat cold",
    "remove-layer heat",
    "clear -2,-2,3x3",
    "bounds -9,-9,99x99",
    "commit",
];

pub fn check(bytes: &[u8]) {
    let mut dice = Dice::new(bytes);
    check_typing(&mut dice);
    check_grid_beside_world([&mutated(&mut dice, &SHARED_LINES), bytes]);
    let mut world = World::new();
    for _ in 0..3 {
        run_on_world(&mut world, &mutated(&mut dice, &WORLD_LINES));
    }
}

fn mutated(dice: &mut Dice<'_>, lines: &[&str]) -> Vec<u8> {
    let lines: Vec<_> = (0..dice.below(8)).map(|_| dice.pick(lines)).collect();
    let mut text = lines.join("\n").into_bytes();
    for _ in 0..dice.below(3) {
        text.insert(dice.below(text.len() as u32) as usize, dice.byte());
    }
    text
}

/// The number of commits that a run makes.
fn count_commits(run: impl FnOnce(&mut u64) -> Result<()>) -> u64 {
    let mut commits = 0;
    if let Err(error) = run(&mut commits) {
        let message = error.to_string();
        assert!(message.starts_with("line ") && !message.contains(char::is_control), "{message:?}");
    }
    commits
}

fn keep_in(commits: &mut u64) -> impl FnMut(u64) -> std::io::Result<()> {
    move |count| {
        *commits = count;
        Ok(())
    }
}

fn run_on_world(world: &mut World, input: &[u8]) -> u64 {
    let before = world.snapshot();
    let commits = count_commits(|commits| script::run_on_world(world, input, keep_in(commits)));
    // A deferred commit is not told of, so a script that may have one counts as one more.
    let text = String::from_utf8_lossy(input).replace('\0', "").to_ascii_lowercase();
    let commits = commits + u64::from(text.contains("deferred"));
    assert!(commits > 0 || Changes::between(&before, world).unwrap().is_empty());
    commits
}

/// What a grid accepts, a world with its bounds accepts too, and with the same result.
#[allow(unsafe_code)]
fn check_grid_beside_world(inputs: [&[u8]; 2]) {
    let dir = tempfile::tempdir().unwrap();
    let options = FileOptions::new().bricks(true).disk(std::sync::Arc::new(NoSync));
    // SAFETY: nothing else knows of the file.
    let mut file =
        unsafe { GridFile::create(dir.path().join("grid"), (16, 16), &options) }.unwrap();
    for input in inputs {
        let before = file.to_grid().unwrap();
        let commits = count_commits(|commits| script::run(&mut file, input, keep_in(commits)));
        assert!(commits > 0 || *file == before);
        file.verify().unwrap();

        let mut world = World::from_grid(&before).unwrap();
        let in_world = run_on_world(&mut world, input);
        assert!(in_world >= commits);
        assert!(in_world > commits || *file == world.to_grid().unwrap());
    }
}

/// Types edits in any case and spacing, and makes the same ones by calls.
fn check_typing(dice: &mut Dice<'_>) {
    let (mut typed, mut called) = (World::new(), World::new());
    let mut tx = called.begin().unwrap();
    let lines: String = (0..dice.below(6)).map(|n| type_and_call(dice, &mut tx, n)).collect();
    tx.commit().unwrap();
    script::run_on_world(&mut typed, lines.as_bytes(), |_| Ok(())).unwrap();
    assert!(Changes::between(&typed, &called).unwrap().is_empty(), "{lines}");
}

fn type_and_call(dice: &mut Dice<'_>, tx: &mut Transaction<'_>, number: u32) -> String {
    let letters = ['a', 'B', ' ', ',', '"', '\\', '#', 'É', '\t', '\u{1b}'];
    let text: String = (0..dice.below(6)).map(|_| dice.pick(&letters)).collect();
    let name = format!("{text}{number}");
    let quoted = format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
    let point = Point::new(dice.below(200) as i32 - 100, dice.below(200) as i32 - 100);
    let (comma, gap) = (dice.pick(&[",", ", ", " , "]), dice.pick(&[" ", "\t", "   "]));
    let (cell, value) = (format!("{}{comma}{}", point.x, point.y), dice.byte() as i8);
    let line = match dice.below(5) {
        0 => tx.set_data(point, text.trim()).map(|()| format!("Data{gap}{cell}{gap}{text}")),
        1 => tx.set_metadata(&name, text.trim()).map(|()| format!("META {quoted}{gap}{text}")),
        2 => tx
            .fill(Area::new(point, (70, 2)), Terrain::Lava)
            .map(|()| format!("terrain {cell}{comma}70X2{gap}LAVA")),
        3 => tx
            .add_layer(&name, -1_i8)
            .and_then(|layer| tx.set_value(point, layer, value))
            .map(|()| format!("layer {quoted} I8 -1\nset{gap}{quoted}{gap}{cell}{gap}{value}")),
        _ => tx
            .add_edge_layer(&name, 0_i8)
            .and_then(|layer| tx.set_edge(point, Side::Up, layer, value))
            .map(|()| format!("edge-layer {quoted} i8\nedge {quoted} {cell}{gap}Up {value}")),
    };
    format!("{gap}{}{}", line.unwrap(), dice.pick(&["\n", " \r\n", "\n\n# note\n"]))
}
