//! The command line's spellings and help. Scripts rely on the spellings.

use std::path::PathBuf;

use bytegrid::{FileOptions, Pos, Rect, Size};
use clap::{Args, Parser, Subcommand, ValueEnum};

/// Makes, inspects, edits and converts .bgrid files: 2D grids at one byte a cell.
///
/// Cell 0,0 is the top-left one. The exit status is 0 on success, 1 on failure and 2 on wrong usage.
#[derive(Debug, Parser)]
#[command(
    name = "bytegrid",
    version,
    after_help = "\
Examples:
  bytegrid maze demo.bgrid --size 16x8 --seed 1
  bytegrid path demo.bgrid 0,0 15,7 --draw
  echo 'terrain 3,4 lava' | bytegrid edit demo.bgrid
  bytegrid export demo.bgrid demo.png"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result of info, stats, get, verify or path as JSON
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Make an empty, sparse file
    #[command(after_help = "Example:\n  bytegrid new world.bgrid --size 1048576x1048576 --bricks")]
    New(New),
    /// Make a file from a map, maze, minefield or breakout level
    #[command(after_help = "Example:\n  bytegrid import island.map island.bgrid")]
    Import(Import),
    /// Write a file as text or as a picture
    #[command(
        after_help = "Example:\n  bytegrid export world.bgrid corner.png --region 0,0,64x48 --scale 16"
    )]
    Export(Export),
    /// Print the size and layout, with no scan
    Info { file: PathBuf },
    /// Count the terrain, walls, flags and blocks
    Stats {
        file: PathBuf,
        /// Also work out a minefield's 3BV
        #[arg(long = "3bv")]
        three_bv: bool,
    },
    /// Print one cell
    #[command(after_help = "Example:\n  bytegrid get world.bgrid 3,4 --json")]
    Get {
        file: PathBuf,
        #[arg(value_name = "X,Y")]
        pos: Pos,
    },
    /// Draw in the terminal
    #[command(
        after_help = "Grass is . or blank, water ~, lava ^, rock #, swamp , and a tree T. Other flags are a hexadecimal
digit. Walls are heavy lines. Blocks are outlined, with their id at their origin.

Example:\n  bytegrid show world.bgrid --region 100,200,20x10"
    )]
    Show {
        file: PathBuf,
        /// The part to draw [default: as much of the top-left corner as fits]
        #[arg(long, value_name = "X,Y,WxH")]
        region: Option<Rect>,
    },
    /// Check everything, and name any damaged cells
    Verify { file: PathBuf },
    /// Apply the script on standard input
    #[command(after_help = "The script has one command a line:
  terrain 3,4 lava        grass, water, lava or rock
  terrain 0,0,8x8 water
  wall 3,4 left on        up, right, down or left; on or off
  flags 3,4 5             0 to 15
  place 10,2 7 4x2        the top-left corner, an id, and a size
  place 20,2 9 .##/##.    or rows of # and .
  remove 11,3             any cell of the block
  commit                  prints `committed N` once it is durable

The end of input commits what is pending. A bad line leaves the file at its last commit.")]
    Edit(Target),
    /// Give a file its brick layer
    AddBricks { file: PathBuf },
    /// Make a minefield
    #[command(
        after_help = "Example:\n  bytegrid mines expert.bgrid --size 30x16 --count 99 --safe 15,8"
    )]
    Mines(Mines),
    /// Make a perfect maze
    #[command(after_help = "Example:\n  bytegrid maze maze.bgrid --size 100x100 --seed 7")]
    Maze(Maze),
    /// Find a shortest route over grass, around walls and blocks
    #[command(after_help = "Example:\n  bytegrid path maze.bgrid 0,0 99,99 --png solved.png")]
    Path(Route),
    /// Write the patch that turns one file into another
    #[command(after_help = "Example:\n  bytegrid diff old.bgrid new.bgrid change.patch")]
    Diff(Diff),
    /// Apply a patch as a single commit
    #[command(after_help = "Example:\n  bytegrid apply replica.bgrid change.patch")]
    Apply {
        #[command(flatten)]
        target: Target,
        /// The patch, or - for standard input
        patch: PathBuf,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(bytegrid completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub struct Force {
    /// Replace an existing file
    #[arg(long, short)]
    pub force: bool,
}

impl Force {
    pub fn options(&self) -> FileOptions {
        FileOptions::new().replace(self.force)
    }
}

/// A file to be made.
#[derive(Debug, Args)]
pub struct Blank {
    pub file: PathBuf,
    /// The width and height in cells
    #[arg(long, value_name = "WxH")]
    pub size: Size,
    #[command(flatten)]
    pub force: Force,
}

/// A file to be changed.
#[derive(Debug, Args)]
pub struct Target {
    pub file: PathBuf,
    /// The memory that one commit may use
    #[arg(long, value_name = "MiB", default_value_t = 256, value_parser = clap::value_parser!(u16).range(1..4096))]
    pub memory: u16,
}

#[derive(Debug, Args)]
pub struct New {
    #[command(flatten)]
    pub blank: Blank,
    /// Give it a brick layer, for blocks
    #[arg(long)]
    pub bricks: bool,
    /// The room for an application's metadata
    #[arg(long, value_name = "BYTES", default_value_t = 4096)]
    pub metadata_capacity: usize,
}

#[derive(Debug, Args)]
pub struct Mines {
    #[command(flatten)]
    pub blank: Blank,
    /// The number of mines
    #[arg(long, value_name = "N")]
    pub count: u64,
    /// The same seed always gives the same board [default: random]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Keep this cell and its neighbours clear
    #[arg(long, value_name = "X,Y")]
    pub safe: Option<Pos>,
    /// Keep only this cell clear
    #[arg(long, value_name = "X,Y", conflicts_with = "safe")]
    pub safe_cell: Option<Pos>,
}

#[derive(Debug, Args)]
pub struct Maze {
    #[command(flatten)]
    pub blank: Blank,
    /// The same seed always gives the same maze [default: random]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum ImportFormat {
    Movingai,
    Maze,
    Mines,
    Lbreakout,
}

#[derive(Debug, Args)]
pub struct Import {
    /// What to read, of up to 2 GiB, or - for standard input
    pub source: PathBuf,
    pub file: PathBuf,
    /// The source's format [default: told from its content]
    #[arg(long, value_name = "F", ignore_case = true)]
    pub format: Option<ImportFormat>,
    /// Which level of a set to import, counting from 1
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub level: u32,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ExportFormat {
    Movingai,
    Maze,
    Mines,
    Png,
}

#[derive(Debug, Args)]
pub struct Export {
    pub file: PathBuf,
    /// What to write, or - for standard output
    pub dest: PathBuf,
    /// The format [default: told from DEST's extension, .map, .maze, .mines or .png]
    #[arg(long, value_name = "F", ignore_case = true)]
    pub format: Option<ExportFormat>,
    /// The part to write [default: all]
    #[arg(long, value_name = "X,Y,WxH")]
    pub region: Option<Rect>,
    /// Write it even if the format cannot hold all of it
    #[arg(long)]
    pub lossy: bool,
    #[command(flatten)]
    pub scale: Scale,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Debug, Args)]
pub struct Scale {
    /// A picture's pixels for each side of a cell [default: to suit, with an overview of a huge grid]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub scale: Option<u32>,
}

#[derive(Debug, Args)]
pub struct Route {
    pub file: PathBuf,
    /// The start
    #[arg(value_name = "X,Y")]
    pub from: Pos,
    /// The goal
    #[arg(value_name = "X,Y")]
    pub to: Pos,
    /// Step in eight directions, without cutting corners
    #[arg(long)]
    pub diagonal: bool,
    /// Fail after visiting this many cells
    #[arg(long, value_name = "N")]
    pub budget: Option<u64>,
    /// Search, and draw, only this part
    #[arg(long, value_name = "X,Y,WxH")]
    pub region: Option<Rect>,
    /// Draw the route in the terminal
    #[arg(long, conflicts_with = "json")]
    pub draw: bool,
    /// Draw the route as a picture. With -, nothing else is printed
    #[arg(long, value_name = "DEST")]
    pub png: Option<PathBuf>,
    #[command(flatten)]
    pub scale: Scale,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Debug, Args)]
pub struct Diff {
    pub old: PathBuf,
    pub new: PathBuf,
    /// What to write, or - for standard output
    pub patch: PathBuf,
    #[command(flatten)]
    pub force: Force,
}
