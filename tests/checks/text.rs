//! The text readers: arbitrary input is refused in plain words, or gives a grid that survives export.

use bytegrid::formats::{Format, Level, Loss};
use bytegrid::{Grid, Size};

use super::dice::Dice;
use super::edits::world;

pub fn check(format: Format, bytes: &[u8]) {
    read(format, bytes);
    // Arbitrary bytes seldom get past a header, so also change a good file here and there.
    let mut dice = Dice::new(bytes);
    let mut text = sample(format, &mut dice);
    assert_eq!(Format::detect(&text).ok(), Some(format), "{}", String::from_utf8_lossy(&text));
    format.read(&text).unwrap();
    for _ in 0..dice.below(6) {
        let at = dice.below(text.len() as u32) as usize;
        let letter = if dice.one_in(4) { dice.byte() } else { dice.pick(b" \n\r\t+-|.*019SGT@") };
        text.splice(
            at..text.len().min(at + dice.below(3) as usize),
            dice.one_in(2).then_some(letter),
        );
    }
    read(format, &text);
}

fn read(format: Format, bytes: &[u8]) {
    let _ = Format::detect(bytes);
    match format.read(bytes) {
        Err(error) => assert!(
            !error.to_string().contains(char::is_control) && error.to_string().len() < 600,
            "{error:?}"
        ),
        Ok(_) if format == Format::LBreakout => {
            Level::read_set(bytes).unwrap().iter().for_each(|level| drop(level.to_grid()))
        }
        Ok(grid) => assert_eq!(format.read(&written(format, &grid, Loss::Refuse)).unwrap(), grid),
    }
}

fn written(format: Format, grid: &Grid, loss: Loss) -> Vec<u8> {
    let mut text = Vec::new();
    format.write(&mut text, grid, grid.bounds(), loss).unwrap();
    text
}

fn sample(format: Format, dice: &mut Dice<'_>) -> Vec<u8> {
    if format == Format::LBreakout {
        let mut rows = |letters: &[u8]| -> String {
            (0..18 * 15)
                .map(|i| if i % 15 == 14 { '\n' } else { dice.pick(letters).into() })
                .collect()
        };
        return format!(
            "Version: 1\nLevel:\n\nTitle\nBricks:\n{}Bonus:\n{}",
            rows(b"..acv#d*"),
            rows(b"...+g")
        )
        .into_bytes();
    }
    let size = Size::new(1 + dice.below(9), 1 + dice.below(9));
    let grid = world(dice, size).0;
    if format == Format::Maze && dice.one_in(3) {
        let walls = |pos| grid.walls(pos).unwrap().bits();
        let line = |pos: bytegrid::Pos| {
            format!(
                "{} {}{}\n",
                pos.x,
                size.height - 1 - pos.y,
                [0, 1, 2, 3].map(|bit| format!(" {}", walls(pos) >> bit & 1)).concat()
            )
        };
        return grid.bounds().positions().map(line).collect::<String>().into_bytes();
    }
    written(format, &grid, Loss::Allow)
}
