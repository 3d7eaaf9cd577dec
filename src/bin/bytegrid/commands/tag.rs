//! `tag`: keeping a commit of a world under a name.

use anyhow::{Result, bail};
use bytegrid::{Snapshot, World};
use serde_json::{Map, json};

use super::change::close_world;
use crate::args::Tag;
use crate::open;
use crate::report::print_json;
use crate::streams::{note, print};

pub fn tag(Tag { file, name, delete, force }: &Tag, json: bool) -> Result<()> {
    open::expect_world(file, "tag")?;
    let Some(name) = name else { return list(&open::snapshot(file)?, json) };
    let mut world = World::open(file)?;
    if *delete {
        world.delete_tag(name)?;
        note(format_args!("deleted the tag {name:?}"));
    } else {
        if let Some((_, commit)) = world.tags().find(|&(other, _)| other == name && !force) {
            bail!("{name:?} already names commit {commit}: pass --force to move it");
        }
        let commit = world.replace_tag(name)?;
        note(format_args!("tagged commit {commit} as {name:?}"));
    }
    let now = world.snapshot();
    close_world(world)?;
    if json { list(&now, json) } else { Ok(()) }
}

fn list(world: &Snapshot, json: bool) -> Result<()> {
    if json {
        let tags: Map<_, _> =
            world.tags().map(|(name, commit)| (name.into(), commit.into())).collect();
        return print_json(&json!({ "tags": tags }));
    }
    world.tags().try_for_each(|(name, commit)| print(format_args!("{commit} {name:?}\n")))
}
