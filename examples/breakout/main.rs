//! Breakout in the terminal.
//!
//! ```text
//! cargo run --example breakout -- [--auto] [FILE] [LEVEL]
//! ```
//!
//! FILE is a `.bgrid` file or an LBreakout level set. With `--auto` it plays itself. With no
//! terminal, it does that at full speed and prints the result.

mod game;
mod level;
mod screen;

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyModifiers};

use self::game::Game;
use self::screen::Screen;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const FRAME: Duration = Duration::from_millis(33);
/// Some levels wall their bricks in, for a power-up that this game lacks.
const MOST_UNSEEN_FRAMES: u32 = 1_000_000;

fn main() -> Outcome {
    let (flags, args): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg == "--auto");
    let level = match &args[..] {
        [] => level::built_in()?,
        [path] => level::load(path, 1)?,
        [path, number, ..] => level::load(path, number.parse()?)?,
    };
    let mut game = Game::new(&level)?;
    if io::stdout().is_terminal() {
        play(&mut game, !flags.is_empty())?;
    } else {
        while game.ending().is_none() && game.frames < MOST_UNSEEN_FRAMES {
            game.steer()?;
            game.advance()?;
        }
    }
    let ending = game.ending().unwrap_or("stopped");
    println!(
        "{ending} after {} frames: score {}, {} lives, {} bricks left",
        game.frames,
        game.score,
        game.lives,
        game.field.count_breakable()
    );
    Ok(())
}

fn play(game: &mut Game, mut is_auto: bool) -> Outcome {
    let (screen, mut is_paused) = (Screen::open(game)?, !is_auto);
    while game.ending().is_none() {
        screen
            .draw(game, if is_paused { "space starts" } else { "arrows move, a auto, q quits" })?;
        let next_frame = Instant::now() + FRAME;
        while event::poll(next_frame.saturating_duration_since(Instant::now()))? {
            let Some(key) = Event::as_key_press_event(&event::read()?) else { continue };
            match key.code {
                KeyCode::Left => game.move_paddle(-2)?,
                KeyCode::Right => game.move_paddle(2)?,
                KeyCode::Char(' ') => is_paused = !is_paused,
                KeyCode::Char('a') => (is_auto, is_paused) = (!is_auto, false),
                KeyCode::Char('q') | KeyCode::Esc => return Ok(()),
                KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => return Ok(()),
                _ => {}
            }
        }
        if !is_paused {
            let lives = game.lives;
            is_auto.then(|| game.steer()).transpose()?;
            game.advance()?;
            is_paused = game.lives < lives && !is_auto;
        }
    }
    Ok(())
}
