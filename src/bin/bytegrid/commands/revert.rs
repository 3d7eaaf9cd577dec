//! `revert`: going back to a commit, or taking back some authors' edits, in one new commit.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use bytegrid::World;
use bytegrid::world::Revision;
use serde_json::{Value, json};

use super::change::{close_world, open_world};
use super::history::{HOW_TO_KEEP, entries};
use crate::args::{Region, Revert};
use crate::report::print_json;
use crate::streams::note;
use crate::{open, progress};

/// How many of the things that were skipped are named.
const MOST_NAMED: usize = 20;

pub fn revert(args: &Revert, json: bool) -> Result<()> {
    open::expect_world(&args.target.file, "revert")?;
    let mut world = open_world(&args.target)?;
    let facts = match &args.to {
        Some(revision) => go_back(&mut world, revision, args.region.as_ref())?,
        None => take_back(&mut world, args)?,
    };
    close_world(world)?;
    if json { print_json(&facts) } else { Ok(()) }
}

fn go_back(world: &mut World, revision: &Revision, region: Option<&Region>) -> Result<Value> {
    let then = open::as_of(world, revision)?;
    let went_back = format!("went back to commit {}", then.commit_number());
    let commit = progress::spin("reverting", || {
        let mut tx = world.begin()?;
        tx.restore_within(&Region::selection(region), &then)?;
        tx.set_note(&went_back)?;
        tx.commit()
    })?;
    open::note_layers_left_out(&then);
    note(format_args!("{went_back}, and is now at commit {commit}"));
    // Going back to a commit restores all of it that is selected and was kept, or else fails.
    Ok(
        json!({ "commit": commit, "skipped": 0, "layers_left_out": then.layers_left_out().collect::<Value>() }),
    )
}

fn take_back(world: &mut World, args: &Revert) -> Result<Value> {
    let Some(policy) = world.history_policy() else {
        bail!("the world keeps no history, so it knows no authors: {HOW_TO_KEEP}");
    };
    let left_out: Vec<_> = policy.excepted_layers().map(String::from).collect();
    let authors = BTreeSet::from_iter(args.author.iter().map(String::as_str));
    let entries_by =
        |&author: &&str| entries(world, args.region.as_ref(), Some(author), &args.period);
    let chosen = authors.iter().map(entries_by).collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let (oldest, mut count) = (world.oldest_commit()?, 0_u64);
    let is_kept = |since: &Revision| {
        world.as_of(since.clone()).is_ok_and(|then| then.commit_number() >= oldest)
    };
    let reaches_too_far = oldest > 0 && !args.period.since.as_ref().is_some_and(is_kept);
    let (commit, skipped) = progress::spin("reverting", || {
        let mut tx = world.begin()?;
        let skipped = tx.revert(chosen.inspect(|_| count += 1))?;
        tx.set_note(&format!("took back the edits of {}", args.author.join(", ")))?;
        tx.commit().map(|commit| (commit, skipped))
    })?;
    left_out.iter().for_each(|name| open::note_layer_left_out(name));
    skipped.iter().take(MOST_NAMED).for_each(|item| note(format_args!("skipped {item}")));
    if skipped.len() > MOST_NAMED {
        note(format_args!("skipped {} more", skipped.len() - MOST_NAMED));
    }
    let names = Vec::from_iter(authors.iter().map(|name| format!("{name:?}"))).join(" or ");
    note(match count {
        0 => format!("found no such commits by {names}; the history starts after commit {oldest}"),
        1 => format!("took back 1 commit by {names}, and is now at commit {commit}"),
        _ => format!("took back {count} commits by {names}, and is now at commit {commit}"),
    });
    if count > 0 && reaches_too_far {
        note(format_args!(
            "any edits up to commit {oldest} stay, since the history starts after it"
        ));
    }
    Ok(
        json!({ "commit": commit, "skipped": skipped.len(), "reverted": count, "layers_left_out": left_out }),
    )
}
