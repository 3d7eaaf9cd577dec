//! `history` and `log`: choosing how much of its past a world keeps, and listing it.

use std::collections::HashMap;

use anyhow::Result;
use bytegrid::world::{self, Entry, Keep};
use bytegrid::{Snapshot, World};
use serde_json::{Value, json};

use super::change::close_world;
use crate::args::{History, HowLong, Log, Period, Region, refuse};
use crate::report::{json_text, report};
use crate::streams::{note, print};
use crate::{open, progress, times};

/// How many commits a person is shown, unless they ask for another number.
const USUAL_LIMIT: usize = 20;
pub const HOW_TO_KEEP: &str = "`bytegrid history FILE --keep all` starts one";

pub fn history(args: &History, json: bool) -> Result<()> {
    if args.keep == Some(HowLong::Never) && (args.max_size.is_some() || !args.except.is_empty()) {
        refuse("--keep none keeps nothing, so it takes no --max-size or --except");
    }
    open::expect_world(&args.file, "history")?;
    if !args.only_reads() {
        let mut world = World::open(&args.file)?;
        change(&mut world, args)?;
        close_world(world)?;
    }
    report(&facts(&open::snapshot(&args.file)?)?, json)
}

fn change(world: &mut World, args: &History) -> Result<()> {
    // A REV that names nothing must be refused before the policy changes.
    if let Some(revision) = &args.forget_before {
        let oldest = open::as_of(world, revision)?.commit_number();
        progress::spin("erasing", || world.forget_before(oldest))?;
    }
    if !args.sets_a_policy() {
        return Ok(());
    }
    let mut keep = match args.keep {
        Some(HowLong::Never) => return Ok(world.keep_history(None)?),
        Some(HowLong::For(age)) => Keep::for_time(age),
        Some(HowLong::Always) => Keep::all(),
        None => world.history_policy().cloned().unwrap_or_else(Keep::all),
    };
    if let Some(mebibytes) = args.max_size {
        keep = keep.at_most(u64::from(mebibytes) << 20);
    }
    for name in args.except.iter().filter(|name| world.layer_info(name).is_err()) {
        note(format_args!("warning: the world has no layer named {name:?} yet"));
    }
    Ok(world.keep_history(args.except.iter().map(String::as_str).fold(keep, Keep::except_layer))?)
}

fn facts(world: &Snapshot) -> Result<Value> {
    let policy = world.history_policy();
    Ok(json!({
        "keep": policy.map_or("none".into(), |keep| keep.age().map_or("all".into(), times::age)),
        "max_bytes": policy.and_then(Keep::max_size),
        "except": policy.into_iter().flat_map(Keep::excepted_layers).collect::<Value>(),
        "oldest": world.oldest_commit()?,
        "commit": world.commit_number(),
        "bytes": world.history_size()?,
    }))
}

/// The entries that the options of `log` and `revert` choose, newest first.
pub fn entries(
    world: &Snapshot,
    region: Option<&Region>,
    author: Option<&str>,
    Period { since, until }: &Period,
) -> Result<world::History> {
    since.iter().chain(until).try_for_each(|end| open::expect_known_tag(world, end))?;
    let entries =
        author.into_iter().fold(world.history(&Region::selection(region))?, world::History::by);
    let entries = since.iter().cloned().fold(entries, world::History::since);
    Ok(until.iter().cloned().fold(entries, world::History::until))
}

pub fn log(args: &Log, json: bool) -> Result<()> {
    open::expect_world(&args.file, "log")?;
    let world = open::snapshot(&args.file)?;
    if world.history_policy().is_none() {
        note(format_args!("the world keeps no history: {HOW_TO_KEEP}"));
    }
    let mut entries = entries(&world, args.region.as_ref(), args.author.as_deref(), &args.period)?;
    let mut tags = HashMap::<_, Vec<_>>::new();
    world.tags().for_each(|(name, commit)| tags.entry(commit).or_default().push(name));
    let tags_of = |entry: &Entry| tags.get(&entry.commit()).map_or(&[][..], Vec::as_slice);

    if json {
        // Text takes a tenth of the memory that values would, and nothing is printed unless all can be.
        let mut items = Vec::new();
        for entry in entries.take(args.limit.unwrap_or(usize::MAX)) {
            let entry = entry?;
            items.push(json_text(&as_json(&entry, tags_of(&entry))));
        }
        return print(format_args!("{{\"commits\":[{}]}}\n", items.join(",")));
    }
    for entry in entries.by_ref().take(args.limit.unwrap_or(USUAL_LIMIT)) {
        let entry = entry?;
        print(as_line(&entry, tags_of(&entry)))?;
    }
    if args.limit.is_none() && entries.next().is_some() {
        note("there are older commits: --limit N lists more");
    }
    Ok(())
}

fn as_json(entry: &Entry, tags: &[&str]) -> Value {
    json!({
        "commit": entry.commit(),
        "time": times::time(entry.time()),
        "author": entry.author(),
        "note": entry.note(),
        "tags": tags,
    })
}

/// Each of a user's texts is quoted and escaped, so none can pass for another field or another line.
fn as_line(entry: &Entry, tags: &[&str]) -> String {
    let texts = [("by", entry.author()), ("note", entry.note())].into_iter();
    let texts = texts.chain(tags.iter().map(|&tag| ("tag", Some(tag))));
    let fields: String =
        texts.filter_map(|(label, text)| Some(format!(" {label} {:?}", text?))).collect();
    format!("{} {}{fields}\n", entry.commit(), times::time(entry.time()))
}
