//! Edit scripts, with one command a line.
//!
//! | Command | Does |
//! |---|---|
//! | `terrain X,Y NAME`, `terrain X,Y,WxH NAME` | sets the terrain of a cell or a rectangle |
//! | `wall X,Y SIDE on`, `wall X,Y SIDE off` | sets the wall `up`, `right`, `down` or `left` |
//! | `flags X,Y N` | sets all four flags, from 0 to 15 |
//! | `place X,Y ID WxH`, `place X,Y ID .##/##.` | places a block by its bounding box's top-left corner |
//! | `remove X,Y` | removes the block that covers the cell |
//! | `commit` | makes the edits so far durable |
//!
//! Letter case, extra spaces, blank lines and lines that start with `#` make no difference. A line
//! may have up to 8,192 bytes.

use std::io::{self, BufRead};

use crate::encoding::cell::Terrain;
use crate::encoding::link::BlockId;
use crate::encoding::notation::{named, quoted};
use crate::encoding::shape::Shape;
use crate::encoding::text::PipedLines;
use crate::error::{Error, Result};
use crate::geometry::{Pos, Rect, Side, Size};
use crate::store::{GridFile, Transaction};

const MAX_LINE: usize = 8192;

/// Runs a script as it arrives. The end of input commits what is pending.
///
/// Once each commit is durable, `committed` is told how many there have been. A bad line is an
/// [`Error::Script`], and leaves the file at its last commit.
///
/// ```
/// use bytegrid::{FileOptions, GridFile, Terrain, script};
///
/// # let dir = tempfile::tempdir()?;
/// # let path = dir.path().join("world.bgrid");
/// // SAFETY: only bytegrid writes to this file while it is open.
/// let mut file = unsafe { GridFile::create(&path, (16, 16), &FileOptions::new())? };
/// script::run(&mut file, "terrain 0,0,8x8 water\nwall 3,4 left on\n".as_bytes(), |_| Ok(()))?;
/// assert_eq!(file.count(file.bounds(), Terrain::Water)?, 64);
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub fn run(
    file: &mut GridFile,
    input: impl BufRead,
    mut committed: impl FnMut(u64) -> io::Result<()>,
) -> Result<()> {
    let mut lines = Commands(PipedLines::new(input, MAX_LINE));
    let mut commits = 0;
    while let Some(first) = lines.next_command()? {
        let mut tx = file.begin()?;
        let mut next = Some(first);
        while let Some(line) = next.filter(|line| line != "commit") {
            edit(&mut tx, &line).map_err(|cause| lines.error(cause))?;
            next = lines.next_command()?;
        }
        tx.commit()?;
        commits += 1;
        committed(commits)?;
    }
    Ok(())
}

fn edit(tx: &mut Transaction<'_>, line: &str) -> Result<()> {
    let words: Vec<_> = line.split_whitespace().collect();
    match words[..] {
        ["terrain", place, name] => {
            let terrain: Terrain = name.parse()?;
            match place.matches(',').count() {
                0 | 1 => tx.set_terrain(place.parse::<Pos>()?, terrain),
                _ => tx.fill(place.parse::<Rect>()?, terrain),
            }
        }
        ["wall", pos, side, state] => {
            let side: Side = side.parse()?;
            tx.set_wall(
                pos.parse::<Pos>()?,
                side,
                named("state", state, [("on", true), ("off", false)])?,
            )
        }
        ["flags", pos, flags] => {
            tx.set_flags(pos.parse::<Pos>()?, number("flags", flags, "0 to 15")?)
        }
        ["place", pos, id, shape] => {
            let is_size = shape.starts_with(|letter: char| letter.is_ascii_digit());
            let shape =
                if is_size { Shape::rect(shape.parse::<Size>()?)? } else { Shape::parse(shape)? };
            tx.place_block(
                pos.parse::<Pos>()?,
                BlockId::new(number("block id", id, "1 to 127")?)?,
                &shape,
            )
            .map(drop)
        }
        ["remove", pos] => {
            let pos: Pos = pos.parse()?;
            tx.remove_block(pos)?.map(drop).ok_or_else(|| {
                Error::invalid("removal", format!("there is no block at cell {pos}"))
            })
        }
        _ => {
            let forms = [
                ("terrain", "terrain X,Y[,WxH] NAME"),
                ("wall", "wall X,Y SIDE on|off"),
                ("flags", "flags X,Y N"),
                ("place", "place X,Y ID SHAPE"),
                ("remove", "remove X,Y"),
                ("commit", "commit"),
            ];
            let form = named("command", words.first().unwrap_or(&""), forms)?;
            Err(Error::invalid("command", format!("expected `{form}`, not {}", quoted(line))))
        }
    }
}

fn number(what: &'static str, word: &str, range: &str) -> Result<u8> {
    word.parse().map_err(|_| Error::invalid(what, format!("{} is not from {range}", quoted(word))))
}

/// The lines of a script that hold commands.
struct Commands<R>(PipedLines<R>);

impl<R: BufRead> Commands<R> {
    /// The next command, in lower case and with no spaces around it or its commas.
    fn next_command(&mut self) -> Result<Option<String>> {
        loop {
            let text = match self.0.next_line() {
                Ok(Some(text)) if text.contains('\0') => {
                    let cause = "it is binary, or UTF-16 with no byte-order mark: save it as UTF-8";
                    return Err(self.error(Error::invalid("script", cause)));
                }
                Ok(Some(text)) => text,
                Err(cause @ Error::TooLong { .. }) => return Err(self.error(cause)),
                ended_or_failed => return ended_or_failed,
            };
            // Scripts that were joined end to end have a byte-order mark at each joint.
            let text = text.trim_start_matches('\u{FEFF}').to_ascii_lowercase();
            let line = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
            if !line.is_empty() && !line.starts_with('#') {
                return Ok(Some(line));
            }
        }
    }

    fn error(&self, cause: Error) -> Error {
        Error::Script { line: self.0.number, cause: Box::new(cause) }
    }
}
