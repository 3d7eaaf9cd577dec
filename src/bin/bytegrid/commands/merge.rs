//! `merge`: both sides' edits to a map, a table or a world, as a merge driver of git.

use anyhow::{Context, Result, ensure};
use bytegrid::formats::{self, FileConflict};
use serde_json::{Value, json};

use crate::args::Merge;
use crate::progress;
use crate::report::{self, print_json};
use crate::streams::note;

/// Further conflicts are only counted, except in JSON.
const MOST_LISTED: usize = 20;

pub fn merge(Merge { base, ours, theirs, prefer }: &Merge, json: bool) -> Result<()> {
    let report = progress::spin("merging", || formats::merge_files(base, ours, theirs, *prefer))
        .with_context(|| format!("cannot merge into {ours:?}"))?;
    let conflicts = &report.conflicts;
    conflicts.iter().take(MOST_LISTED).for_each(|one| note(format_args!("conflict: {one}")));
    if conflicts.len() > MOST_LISTED {
        note(format_args!("and {} more, which --json lists", conflicts.len() - MOST_LISTED));
    }
    report.notes.iter().for_each(note);
    if json {
        let conflicts: Vec<_> = conflicts.iter().map(of_conflict).collect();
        // A script must not take a conflict for success because its pipe was closed.
        let printed = print_json(&json!({ "conflicts": conflicts, "notes": report.notes }));
        if conflicts.is_empty() || prefer.is_some() {
            printed?;
        }
    }
    let remedy = match conflicts.iter().any(|one| one.is_total) {
        true => "takes the whole of one side, since the two cannot be mixed",
        false => "settles each conflict for one side, and keeps the other edits of both",
    };
    ensure!(
        conflicts.is_empty() || prefer.is_some(),
        "the sides conflict, so nothing was changed, and ours has none of their edits yet: \
         merging again with --prefer ours or --prefer theirs {remedy}"
    );
    if !conflicts.is_empty() {
        note(format_args!("--prefer {remedy}"));
    }
    Ok(())
}

fn of_conflict(conflict: &FileConflict) -> Value {
    json!({
        "text": conflict.to_string(),
        "layer": conflict.layer,
        "cell": conflict.area.map(|area| [area.x, area.y]),
        "area": report::area(conflict.area),
        "total": conflict.is_total,
    })
}
