//! Opens a world's file with the native crate, does one thing to it, and prints the answer.

use std::io::{Read, Write, stdin, stdout};

use anyhow::{Result, bail};
use bytegrid::world::{Entry, Selection, Update, Version};
use bytegrid::{Area, Terrain, World};

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let [action, path] = args.as_slice() else { bail!("usage: bytegrid-peer ACTION FILE") };
    let (mut world, mut input) = (World::open_or_create(path)?, Vec::new());
    stdin().read_to_end(&mut input)?;
    world.verify()?;
    let answer = match action.as_str() {
        "heat" => {
            let values = world.read(Area::new((-2, -2), (4, 4)), world.layer::<f32>("heat")?)?;
            format!("{values:?}").into_bytes()
        }
        "edit" => {
            let mut tx = world.begin()?;
            let heat = tx.layer_or_add("heat", 20.0_f32)?;
            tx.set_value((1, 1), heat, tx.commit_number() as f32 + 0.5)?;
            tx.set_terrain((-900, 70), Terrain::Rock)?;
            tx.set_author("native")?;
            tx.commit()?.to_string().into_bytes()
        }
        "authors" => {
            let entries = world.history(&Selection::all())?.collect::<Result<Vec<_>, _>>()?;
            format!("{:?}", entries.iter().filter_map(Entry::author).collect::<Vec<_>>())
                .into_bytes()
        }
        "version" => world.replica_version().to_bytes(),
        "update" => world.update_since(Version::from_bytes(&input)?, None)?.into_bytes(),
        "apply" => world.apply_update(&Update::from_bytes(input)?)?.to_string().into_bytes(),
        _ => bail!("there is no action {action:?}"),
    };
    world.close()?;
    Ok(stdout().write_all(&answer)?)
}
