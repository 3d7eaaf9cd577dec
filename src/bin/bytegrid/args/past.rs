//! The arguments of the commands that keep a world's past, read it and go back to it.

use std::path::PathBuf;
use std::time::Duration;

use bytegrid::world::Revision;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::options::Target;
use super::place::Region;
use crate::times;

#[derive(Debug, Args)]
pub struct Tag {
    pub file: PathBuf,
    /// The name to give the last commit [default: list the tags]
    pub name: Option<String>,
    /// Delete the tag instead
    #[arg(long, requires = "name")]
    pub delete: bool,
    /// If the name is in use, move it to the last commit
    #[arg(long, short, requires = "name", conflicts_with = "delete")]
    pub force: bool,
}

#[derive(Debug, Args)]
pub struct History {
    pub file: PathBuf,
    /// Start a new policy: all, an age such as 30d or 12h, or none, which erases the history
    #[arg(long, value_name = "all|none|AGE", value_parser = how_long)]
    pub keep: Option<HowLong>,
    /// Let the oldest commits go when the history is larger than this
    #[arg(long, value_name = "MiB", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_size: Option<u32>,
    /// Keep this layer only at tags. It may be repeated
    #[arg(long, value_name = "LAYER")]
    pub except: Vec<String>,
    /// Erase the commits before this one from the file, now. Tags stay
    #[arg(long, value_name = "REV", value_parser = revision)]
    pub forget_before: Option<Revision>,
}

impl History {
    pub fn sets_a_policy(&self) -> bool {
        self.keep.is_some() || self.max_size.is_some() || !self.except.is_empty()
    }

    pub fn only_reads(&self) -> bool {
        !self.sets_a_policy() && self.forget_before.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HowLong {
    Never,
    For(Duration),
    Always,
}

#[derive(Debug, Args)]
pub struct Log {
    pub file: PathBuf,
    /// Only the commits that changed this part
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    pub region: Option<Region>,
    /// Only this author's commits
    #[arg(long, value_name = "NAME")]
    pub author: Option<String>,
    #[command(flatten)]
    pub period: Period,
    /// The most commits to list [default: 20, or with --json all]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Debug, Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["to", "author"]))]
pub struct Revert {
    #[command(flatten)]
    pub target: Target,
    /// Put everything back as it was at this commit, tag or time
    #[arg(long, value_name = "REV", value_parser = revision, conflicts_with_all = ["since", "until"])]
    pub to: Option<Revision>,
    /// Take back this author's edits, except where others have made later ones. It may be repeated
    // An empty name, as from a variable that is not set, would choose every commit that has no author.
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub author: Vec<String>,
    #[command(flatten)]
    pub period: Period,
    /// The part to put back [default: the whole world, with its layers, kinds and metadata]
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    pub region: Option<Region>,
}

#[derive(Debug, Args)]
pub struct Period {
    /// Only the commits after this commit or tag, or from this time on
    #[arg(long, value_name = "REV", value_parser = revision)]
    pub since: Option<Revision>,
    /// Only the commits up to this commit, tag or time
    #[arg(long, value_name = "REV", value_parser = revision)]
    pub until: Option<Revision>,
}

/// Reads a REV. No tag can look like a number or a time.
pub fn revision(text: &str) -> Result<Revision, String> {
    match Revision::looks_like_a_time(text.trim()) {
        true => times::parse_time(text.trim()).map(Revision::Time),
        false => Ok(text.into()),
    }
}

fn how_long(text: &str) -> Result<HowLong, String> {
    match text.trim().to_ascii_lowercase().as_str() {
        "all" => Ok(HowLong::Always),
        "none" => Ok(HowLong::Never),
        _ => times::parse_age(text.trim()).map(HowLong::For),
    }
}
