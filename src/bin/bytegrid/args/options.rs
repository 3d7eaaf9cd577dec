//! The arguments of each command that has more than a file.

use std::path::PathBuf;

use bytegrid::formats::WorldFormat;
use bytegrid::search::Rules;
use bytegrid::world::{Prefer, Revision, ValueType};
use bytegrid::{FileOptions, Point, Pos, Size, WorldOptions};
use clap::Args;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};

use super::past::revision;
use super::place::{Cell, Region};

#[derive(Debug, Args)]
pub struct Force {
    /// Replace an existing file
    #[arg(long, short)]
    pub force: bool,
}

impl Force {
    pub fn for_grid(&self) -> FileOptions {
        FileOptions::new().replace(self.force)
    }

    pub fn for_world(&self) -> WorldOptions {
        WorldOptions::new().replace(self.force)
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
    pub file: PathBuf,
    /// The width and height in cells. A grid needs them, and a world takes them as bounds from 0,0
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    #[command(flatten)]
    pub force: Force,
    /// Give a grid a brick layer, for blocks. A world always has one
    #[arg(long)]
    pub bricks: bool,
    /// A grid's room for an application's metadata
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

#[derive(Debug, Args)]
pub struct Stats {
    pub file: PathBuf,
    /// The part to count [default: the bounds, or else all that is not blank]
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    pub region: Option<Region>,
    /// Also work out a minefield's 3BV
    #[arg(long = "3bv")]
    pub three_bv: bool,
}

#[derive(Debug, Args)]
pub struct Show {
    pub file: PathBuf,
    /// The part to draw [default: as much of the top-left corner as fits]
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    pub region: Option<Region>,
    /// Draw this layer of a world, with a legend
    #[arg(long, value_name = "NAME")]
    pub layer: Option<String>,
    /// Draw a world again at each commit, until stopped
    #[arg(long)]
    pub follow: bool,
}

/// Any format but those named.
fn format_but(left_out: &[&str]) -> impl TypedValueParser<Value = WorldFormat> {
    let names = WorldFormat::ALL.iter().map(|format| format.name());
    PossibleValuesParser::new(names.filter(|name| !left_out.contains(name)))
        .try_map(|name| name.parse::<WorldFormat>())
}

#[derive(Debug, Args)]
pub struct Import {
    /// What to read, or - for standard input
    pub source: PathBuf,
    /// What to make: a world if its name ends in .bworld, and otherwise a grid
    pub file: PathBuf,
    /// The source's format [default: told from its content]
    #[arg(long, value_name = "F", ignore_case = true, value_parser = format_but(&[]))]
    pub format: Option<WorldFormat>,
    /// Which level to import, counting from 1 [default: all of an LDtk world, or the first of a set]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub level: Option<u32>,
    /// Which world of an LDtk project to import
    #[arg(long, value_name = "NAME")]
    pub world: Option<String>,
    /// Add to the world that FILE already is, in one commit
    #[arg(long, conflicts_with = "force")]
    pub into: bool,
    /// Where in the world the source's cell 0,0 goes [default: 0,0]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    pub at: Option<Point>,
    /// The layer that CSV or PNG fills [default: values]
    #[arg(long, value_name = "NAME")]
    pub layer: Option<String>,
    /// That layer's type, such as u8, i32 or f32 [default: the smallest that holds the values]
    #[arg(long = "type", value_name = "TYPE")]
    pub value_type: Option<ValueType>,
    /// That layer's blank value, which missing values in CSV also get. Tiled's own CSV has -1 [default: 0]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub blank: Option<f64>,
    /// Whether CSV has a line of column labels [default: told from its content]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub header: Option<bool>,
    /// Whether each row of CSV starts with a label [default: told from its content]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub row_labels: Option<bool>,
    /// The memory that a world's new tiles may use
    #[arg(long, value_name = "MiB", default_value_t = 2048, value_parser = clap::value_parser!(u32).range(1..))]
    pub memory: u32,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Debug, Args)]
pub struct Export {
    pub file: PathBuf,
    /// What to write, or - for standard output
    pub dest: PathBuf,
    /// The format [default: told from DEST's extension]
    #[arg(long, value_name = "F", ignore_case = true, value_parser = format_but(&["lbreakout", "ldtk"]))]
    pub format: Option<WorldFormat>,
    /// The part to write [default: the bounds, or else all that is not blank]
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    pub region: Option<Region>,
    /// The layer to write as CSV, as PNG or as tiles
    #[arg(long, value_name = "NAME")]
    pub layer: Option<String>,
    /// The tileset file of a Tiled map, for a world that never was one
    #[arg(long, value_name = "FILE")]
    pub tileset: Option<PathBuf>,
    /// The number of the tileset's first tile in the layers: 0 if -1 is no tile, or 1 if 0 is [default: told from each layer]
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u32).range(0..=1))]
    pub first_tile: Option<u32>,
    /// Write one value for each NxN cells of the layer, or else of the terrain. N is a power of two
    #[arg(long, value_name = "N", value_parser = power_of_two)]
    pub zoom: Option<u32>,
    /// How --zoom chooses that value: max, min, mean, or mode for the most common [default: max]
    #[arg(long, value_name = "HOW", requires = "zoom")]
    pub reduce: Option<bytegrid::world::Reduce>,
    /// Write an animated PNG: a time-lapse from this commit, tag or time to the last commit
    #[arg(long, value_name = "REV", value_parser = revision, conflicts_with_all = ["zoom", "tileset", "first_tile"])]
    pub from: Option<Revision>,
    /// The commits from one frame of it to the next
    #[arg(long, value_name = "N", default_value_t = 1, requires = "from", value_parser = clap::value_parser!(u64).range(1..))]
    pub every: u64,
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
    #[arg(value_name = "X,Y", allow_hyphen_values = true)]
    pub from: Cell,
    /// The goal
    #[arg(value_name = "X,Y", allow_hyphen_values = true)]
    pub to: Cell,
    /// Step in eight directions, without cutting corners
    #[arg(long)]
    pub diagonal: bool,
    /// Another goal: the route goes to whichever is cheapest to reach
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    pub or: Vec<Cell>,
    /// End beside the goal, or beside the block that covers it
    #[arg(long)]
    pub next_to: bool,
    /// Do not go where this layer is not zero or passes a test such as 'LAYER>65', or where this flag is set (by its name, or flag0 to flag3)
    #[arg(long, value_name = "LAYER")]
    pub avoid: Vec<String>,
    /// A step costs this layer's value where it ends. With NAME=N, a layer, test or flag adds N where it is set
    #[arg(long, value_name = "LAYER")]
    pub cost: Vec<String>,
    /// Move an agent of NxN cells, placed and charged by its top-left cell
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Rules::MAX_WIDTH)))]
    pub width: Option<u32>,
    /// Fail after visiting this many cells
    #[arg(long, value_name = "N")]
    pub budget: Option<u64>,
    /// The memory that the search may use
    #[arg(long, value_name = "MiB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    pub memory: u32,
    /// Search, and draw, only this part
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    pub region: Option<Region>,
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
    /// The older file, or with --from the one world
    pub old: PathBuf,
    #[arg(required_unless_present = "from", conflicts_with = "from")]
    pub new: Option<PathBuf>,
    /// The patch to write, or - for standard output [default: only say what differs]
    #[arg(conflicts_with_all = ["list", "png", "region"])]
    pub patch: Option<PathBuf>,
    /// Compare two commits of one world, from this commit, tag or time
    #[arg(long, value_name = "REV", value_parser = revision)]
    pub from: Option<Revision>,
    /// The other of those commits [default: the last]
    #[arg(long, value_name = "REV", value_parser = revision, conflicts_with = "new")]
    pub to: Option<Revision>,
    /// Give each change
    #[arg(long)]
    pub list: bool,
    /// Compare only this part, which leaves out the metadata
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    pub region: Option<Region>,
    /// Write a picture of the cells that differ
    #[arg(long, value_name = "DEST")]
    pub png: Option<PathBuf>,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Debug, Args)]
pub struct Merge {
    /// The version that both sides were edited from
    pub base: PathBuf,
    /// One side, which becomes the result
    pub ours: PathBuf,
    /// The other side
    pub theirs: PathBuf,
    /// Settle conflicts for this side [default: exit 1, and change nothing]
    #[arg(long, value_name = "SIDE", value_parser = PossibleValuesParser::new(["ours", "theirs"])
        .map(|side| if side == "ours" { Prefer::Ours } else { Prefer::Theirs }))]
    pub prefer: Option<Prefer>,
}

#[derive(Debug, Args)]
pub struct Copying {
    pub file: PathBuf,
    /// What to write, or - for standard output
    pub dest: PathBuf,
    #[command(flatten)]
    pub force: Force,
}

#[derive(Debug, Args)]
pub struct Backup {
    #[command(flatten)]
    pub copying: Copying,
    /// Leave out a world's history and its tags
    #[arg(long)]
    pub no_history: bool,
}

#[derive(Debug, Args)]
pub struct Mirror {
    pub file: PathBuf,
    pub copy: PathBuf,
    /// Go on copying each commit, until stopped
    #[arg(long)]
    pub follow: bool,
    /// Start again if COPY was edited, or is no copy of this world
    #[arg(long, short)]
    pub force: bool,
}

fn power_of_two(text: &str) -> Result<u32, &'static str> {
    let number = text.trim().parse::<u32>().ok();
    number.filter(|number| number.is_power_of_two()).ok_or("it must be a power of two, such as 16")
}
