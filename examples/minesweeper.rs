//! Minesweeper in the terminal. Each move is a commit, and the next start resumes the game.
//!
//! ```text
//! cargo run --example minesweeper [FILE] [WxH] [MINES]
//! ```
#![allow(unsafe_code)]

use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::Path;

use bytegrid::mines::{self, MARKED, MINE, Placement, REVEALED, Status};
use bytegrid::{Cell, FileOptions, GridFile, GridRef, Pos, Scope, Size};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const HELP: &str =
    "X Y reveals a cell, or chords a revealed one. m X Y marks. n starts a new game. q quits.";

fn main() -> Outcome {
    let mut args = std::env::args().skip(1);
    let path = args.next().unwrap_or("minesweeper.bgrid".into());
    let size: Size = args.next().as_deref().unwrap_or("10x10").parse()?;
    let count: u64 = args.next().map_or(Ok(10), |count| count.parse())?;

    // SAFETY: only bytegrid writes to this file while it is open.
    let mut game = unsafe {
        if Path::new(&path).exists() {
            GridFile::open(&path)?
        } else {
            GridFile::create(&path, size, &FileOptions::new())?
        }
    };
    if game.commit_number() == 0
        && !mines::is_minefield(&game)
        && game.count(game.bounds(), Cell::default())? == game.size().area()
    {
        start(&mut game, count)?;
    }
    if !mines::is_minefield(&game) || game.width().max(game.height()) > 100 {
        return Err(format!("{path} is not a minefield of up to 100x100").into());
    }

    println!("{HELP}");
    loop {
        draw(game.view())?;
        let Some(line) = io::stdin().lines().next().transpose()?.filter(|line| line.trim() != "q")
        else {
            break;
        };
        if let Err(error) = play(&mut game, &line.to_lowercase()) {
            println!("{error}");
        }
    }
    Ok(game.close()?)
}

/// The mines are laid at the first click, so that it is safe. Until then, their number is the metadata.
fn start(game: &mut GridFile, count: u64) -> Outcome {
    let mut tx = game.begin()?;
    let all = tx.bounds();
    mines::place(&mut tx, all, Placement::new(0, 0))?;
    tx.set_metadata(&count.min(all.area().saturating_sub(9)).to_le_bytes())?;
    tx.commit()?;
    Ok(())
}

fn unlaid(board: GridRef<'_>) -> Option<u64> {
    board.metadata().try_into().ok().map(u64::from_le_bytes)
}

fn mine_count(board: GridRef<'_>) -> Outcome<u64> {
    Ok(unlaid(board).unwrap_or(board.count(board.bounds(), MINE)?))
}

fn status(board: GridRef<'_>) -> Outcome<Status> {
    Ok(mines::status(&board, board.bounds())?)
}

fn play(game: &mut GridFile, line: &str) -> Outcome {
    let words: Vec<_> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let (is_mark, x, y) = match words[..] {
        ["n"] => return start(game, mine_count(game.view())?),
        _ if status(game.view())? != Status::Playing => {
            return Err("The game is over: n starts a new one.".into());
        }
        ["m", x, y] => (true, x, y),
        [x, y] => (false, x, y),
        _ => return Err(HELP.into()),
    };
    let pos = Pos::new(x.parse().map_err(|_| HELP)?, y.parse().map_err(|_| HELP)?);

    let mut tx = game.begin()?;
    if is_mark {
        mines::toggle_mark(&mut tx, pos)?;
    } else if tx.get(pos).is_some_and(|cell| cell.flag(REVEALED)) {
        mines::chord(&mut tx, pos, Scope::ALL)?;
    } else {
        if let Some(count) = unlaid(tx.view()) {
            let all = tx.bounds();
            mines::place(
                &mut tx,
                all,
                Placement::new(count, RandomState::new().hash_one(())).clear_around(pos),
            )?;
            tx.set_metadata(&[])?;
        }
        mines::reveal(&mut tx, pos)?;
    }
    tx.commit()?;
    Ok(())
}

fn draw(board: GridRef<'_>) -> Outcome {
    let (mut out, status) = (io::stdout().lock(), status(board)?);
    write!(out, "\n y\\x")?;
    (0..board.width()).try_for_each(|x| write!(out, "{x:>3}"))?;
    for (pos, cell) in board.iter() {
        if pos.x == 0 {
            write!(out, "\n{:>3} ", pos.y)?;
        }
        let face = match board.count_neighbours(pos, MINE)? {
            _ if cell.flag(MINE) && cell.flag(REVEALED) => 'X',
            _ if cell.flag(MINE) && status != Status::Playing => '*',
            _ if cell.flag(MARKED) => 'F',
            _ if !cell.flag(REVEALED) => '#',
            0 => '.',
            count => char::from(b'0' + count),
        };
        write!(out, "{face:>3}")?;
    }
    match status {
        Status::Playing => write!(
            out,
            "\n{} mines, {} marked",
            mine_count(board)?,
            board.count(board.bounds(), MARKED)?
        )?,
        Status::Won => write!(out, "\nYou win! The board's 3BV was {}", mines::three_bv(&board)?)?,
        Status::Lost => write!(out, "\nBoom. You lose")?,
    }
    write!(out, " > ")?;
    Ok(out.flush()?)
}
