//! The command line's spellings and help. Scripts rely on the spellings.

mod options;
mod past;
mod place;
mod usage;

use std::path::PathBuf;

use bytegrid::world::Revision;
use clap::{Parser, Subcommand};

pub use self::options::*;
pub use self::past::*;
pub use self::place::{Cell, Region};
pub use self::usage::{parse, refuse};

/// Makes, inspects, edits and converts 2D grids at one byte a cell.
///
/// A .bgrid file is a grid: it has a fixed size, and cell 0,0 is its top-left one. A .bworld file is
/// a world: it grows in every direction, has layers, and can be read while it is written.
///
/// The exit status is 0 on success, 1 on failure and 2 on wrong usage.
#[derive(Debug, Parser)]
#[command(
    name = "bytegrid",
    version,
    after_help = "\
Examples:
  bytegrid maze demo.bgrid --size 16x8 --seed 1
  bytegrid path demo.bgrid 0,0 15,7 --draw
  echo 'terrain 3,4 lava' | bytegrid edit demo.bgrid
  bytegrid export demo.bgrid demo.png

  bytegrid import level.tmx level.bworld
  bytegrid path level.bworld -3,4 20,9 --avoid Collision --draw"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
    /// Read a world as of a commit's number, a tag, or an RFC 3339 time
    #[arg(long, global = true, value_name = "REV", value_parser = revision, display_order = 101)]
    pub as_of: Option<Revision>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Make an empty grid, or an empty world if FILE ends in .bworld
    #[command(after_help = "Examples:
  bytegrid new colony.bworld
  bytegrid new level.bgrid --size 1048576x1048576 --bricks")]
    New(New),
    /// Make a file from a Tiled or LDtk level, a table, a picture, a map, a maze or a grid
    #[command(after_help = "Examples:
  bytegrid import island.map island.bgrid
  bytegrid import level.tmx level.bworld
  bytegrid import heights.csv level.bworld --into --layer height --at -5,3")]
    Import(Import),
    /// Write a file as a Tiled map, a table, a picture, text or a grid
    #[command(after_help = "Examples:
  bytegrid export level.bgrid corner.png --region 0,0,64x48 --scale 16
  bytegrid export colony.bworld heat.csv --layer heat --region -8,-8,16x16
  bytegrid export level.bworld edited.tmx
  bytegrid export colony.bworld growth.png --from monday --every 100")]
    Export(Export),
    /// Print the kind, the size and the layout or layers
    Info { file: PathBuf },
    /// Count the terrain, walls, flags and blocks
    #[command(after_help = "Example:\n  bytegrid stats colony.bworld --region -8,-8,16x16")]
    Stats(Stats),
    /// Print one cell
    #[command(after_help = "Example:\n  bytegrid get colony.bworld -3,4 --json")]
    Get {
        file: PathBuf,
        #[arg(value_name = "X,Y", allow_hyphen_values = true)]
        cell: Cell,
    },
    /// Print a world's metadata of one name
    #[command(after_help = "Example:\n  bytegrid meta colony.bworld title")]
    Meta { file: PathBuf, name: String },
    /// Draw in the terminal
    #[command(
        after_help = "Grass is . or blank, water ~, lava ^, rock #, swamp , and a tree T. Other flags are a hexadecimal
digit. Walls are heavy lines. Blocks are outlined, with their id at their origin.

Examples:
  bytegrid show level.bgrid --region 100,200,20x10
  bytegrid show colony.bworld --layer heat --follow"
    )]
    Show(Show),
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

In a world, coordinates may be negative, and there are more commands:
  layer heat f32 20       bool, u8 to u64, i8 to i64, f32, f64 or side; its blank value
  edge-layer doors u8
  set heat -3,4 35.5
  set heat -8,-8,16x16 0
  edge doors -3,4 left 1
  data -3,4 TEXT          the rest of the line
  block-data 11,-2 TEXT
  meta NAME TEXT
  rename-layer heat \"air heat\"
  remove-layer doors
  clear -8,-8,16x16       makes everything there blank
  bounds -50,-50,100x100  or none
  author TEXT             of the commit in hand, if the world keeps history
  note TEXT
  commit deferred         does not wait for the disk, and prints nothing
  tag NAME                after a commit, keeps it under that name

The end of input commits what is pending. A bad line leaves the file at its last commit.")]
    Edit(Target),
    /// Give a grid its brick layer
    AddBricks { file: PathBuf },
    /// Make a minefield
    #[command(
        after_help = "Example:\n  bytegrid mines expert.bgrid --size 30x16 --count 99 --safe 15,8"
    )]
    Mines(Mines),
    /// Make a perfect maze
    #[command(after_help = "Example:\n  bytegrid maze maze.bgrid --size 100x100 --seed 7")]
    Maze(Maze),
    /// Find a cheapest route over grass, around walls and blocks
    #[command(after_help = "Examples:
  bytegrid path maze.bgrid 0,0 99,99 --png solved.png
  bytegrid path colony.bworld -3,4 -9,-9 --avoid fire --cost floor --width 2")]
    Path(Route),
    /// Say what differs between two files or commits, or write the patch that turns one file into the other
    #[command(after_help = "Examples:
  bytegrid diff old.tmx new.tmx --list
  bytegrid diff colony.bworld --from monday --to 2026-03-01T14:30:00Z
  bytegrid diff old.bgrid new.bgrid change.patch")]
    Diff(Diff),
    /// Merge both sides' edits to a Tiled map, a table or a world into OURS
    #[command(after_help = "Example:
  bytegrid merge base.tmx ours.tmx theirs.tmx --prefer theirs

To have git use it, put `*.tmx merge=bytegrid` in .gitattributes, and run:
  git config merge.bytegrid.driver 'bytegrid merge %O %A %B'")]
    Merge(Merge),
    /// Apply a patch as a single commit
    #[command(after_help = "Example:\n  bytegrid apply replica.bgrid change.patch")]
    Apply {
        #[command(flatten)]
        target: Target,
        /// The patch, or - for standard input
        patch: PathBuf,
    },
    /// Write a compact copy of the last commit. A world may be in use
    #[command(after_help = "Example:\n  bytegrid backup colony.bworld monday.bworld")]
    Backup(Backup),
    /// Write a sound world of all that can be read of a damaged one, and say what was lost
    #[command(after_help = "Example:\n  bytegrid salvage colony.bworld rescued.bworld")]
    Salvage(Copying),
    /// Keep a world's last commit under a name, or list or delete its tags
    #[command(after_help = "Examples:
  bytegrid tag colony.bworld 'before the raid'
  bytegrid show colony.bworld --as-of 'before the raid'")]
    Tag(Tag),
    /// Show or set how much of its past a world keeps
    #[command(
        after_help = "Without --keep, --max-size and --except add to the policy that there is.

Examples:
  bytegrid history colony.bworld --keep 30d --max-size 1024 --except heat
  bytegrid history colony.bworld --forget-before monday"
    )]
    History(History),
    /// List a world's commits, newest first, with their times, authors, notes and tags
    #[command(after_help = "Examples:
  bytegrid log colony.bworld --region -3,4,1x1 --limit 1
  bytegrid log colony.bworld --author mallory --since 2026-03-01T12:00:00Z")]
    Log(Log),
    /// Put a world, or a part of it, back as it was, or take back one author's edits, in one new commit
    #[command(after_help = "Examples:
  bytegrid revert colony.bworld --to monday --region -8,-8,16x16
  bytegrid revert colony.bworld --author mallory --since 2026-03-01T12:00:00Z")]
    Revert(Revert),
    /// Give back the disk space that a world no longer needs
    Compact { file: PathBuf },
    /// Bring a copy of a world up to date, or make it
    #[command(after_help = "Example:\n  bytegrid mirror colony.bworld spare.bworld --follow")]
    Mirror(Mirror),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(bytegrid completions bash)")]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    /// The file of a command that reads one commit of one file, and so can take `--as-of`.
    pub fn file_to_read(&self) -> Option<&PathBuf> {
        match self {
            Self::Info { file }
            | Self::Verify { file }
            | Self::Get { file, .. }
            | Self::Meta { file, .. } => Some(file),
            Self::Export(Export { file, .. }) | Self::Log(Log { file, .. }) => Some(file),
            Self::Backup(args) => Some(&args.copying.file),
            Self::Tag(Tag { file, name: None, .. }) => Some(file),
            Self::History(args) if args.only_reads() => Some(&args.file),
            Self::Diff(Diff { old, from: Some(_), .. }) => Some(old),
            Self::Stats(Stats { file, .. }) | Self::Path(Route { file, .. }) => Some(file),
            Self::Show(Show { file, follow: false, .. }) => Some(file),
            _ => None,
        }
    }
}
