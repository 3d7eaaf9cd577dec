//! Drawing the game, two characters to a cell, and putting the terminal back afterwards.

use std::io::{self, Write};

use bytegrid::{Pos, Side};
use crossterm::style::{Color, Colors, Print, ResetColor, SetColors};
use crossterm::{cursor, execute, queue, terminal};

use crate::Outcome;
use crate::game::Game;

pub struct Screen;

impl Screen {
    pub fn open(game: &Game) -> Outcome<Self> {
        let (needed, (columns, lines)) =
            ((2 * game.field.width(), game.field.height() + 1), terminal::size()?);
        if needed.0 > columns.into() || needed.1 > lines.into() {
            return Err(format!("this level needs a terminal of {}x{}", needed.0, needed.1).into());
        }
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide)?;
        Ok(Self)
    }

    pub fn draw(&self, game: &Game, note: &str) -> Outcome {
        let (field, mut frame) = (&game.field, Vec::new());
        let status = format!(
            "score {}  lives {}  left {}  {note}",
            game.score,
            game.lives,
            field.count_breakable()
        );
        queue!(
            frame,
            cursor::MoveTo(0, 0),
            ResetColor,
            Print(status),
            terminal::Clear(terminal::ClearType::UntilNewLine)
        )?;
        for pos in field.bounds().positions() {
            if pos.x == 0 {
                queue!(frame, cursor::MoveTo(0, pos.y as u16 + 1))?;
            }
            let block = field.block_at(pos)?;
            let ends = |side| {
                pos.step(side).is_none_or(|next: Pos| field.block_at(next).ok().flatten() != block)
            };
            let (mut letters, mut colours) =
                ([' '; 2], (Color::White, Color::Rgb { r: 24, g: 26, b: 36 }));
            if let Some(block) = block {
                let floor = if ends(Side::Down) { '_' } else { ' ' };
                letters = [
                    if ends(Side::Left) { '[' } else { floor },
                    if ends(Side::Right) { ']' } else { floor },
                ];
                if let Some(hits @ 2..10) =
                    field.catalog().hits_left(block.id).filter(|_| block.origin == pos)
                {
                    letters[1] = char::from(b'0' + hits as u8);
                }
                let [r, g, b] =
                    field.catalog().get(block.id).map_or([200, 90, 70], |kind| kind.colour);
                colours = (Color::Black, Color::Rgb { r, g, b });
            }
            if Pos::new(game.ball.x as u32, game.ball.y as u32) == pos {
                letters[usize::from(game.ball.x.fract() >= 0.5)] = 'O';
            }
            queue!(
                frame,
                SetColors(Colors::new(colours.0, colours.1)),
                Print(letters[0]),
                Print(letters[1])
            )?;
        }
        io::stdout().write_all(&frame)?;
        Ok(io::stdout().flush()?)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(io::stdout(), ResetColor, cursor::Show, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
