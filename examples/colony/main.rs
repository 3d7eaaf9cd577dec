//! A colony in a world: huts with doors and furniture, heat that spreads, 200 colonists who find
//! their way, a build order that is undone, and a thread that draws while the simulation runs.
//!
//! ```text
//! cargo run --example colony
//! ```

mod base;
mod colonists;
mod heat;
mod screen;

use std::io::IsTerminal;
use std::time::Duration;

use bytegrid::world::Changes;
use bytegrid::{Result, World};

use self::base::{Base, MAP};
use self::colonists::Colonists;

const COLONISTS: usize = 200;
const TICKS: u32 = 120;

fn main() -> Result<()> {
    let mut world = World::new(); // or World::create("colony.bworld")?
    let mut tx = world.begin()?;
    let base = Base::found(&mut tx)?;
    let mut colonists = Colonists::land(&base, COLONISTS);
    tx.commit()?;

    let (reader, is_live) = (world.reader(), std::io::stdout().is_terminal());
    let drawing = std::thread::spawn(move || screen::follow(&reader, base, is_live));

    let (mut order, mut rooms) = (Changes::default(), vec![base.count_rooms(&world)?]);
    for tick in 0..TICKS {
        let mut tx = world.begin()?;
        if tick == 30 {
            base.build_spare_hut(&mut tx)?;
            order = tx.changes()?;
        } else if tick == 70 {
            // Forty ticks have changed the heat and the people there, but not what the order built.
            tx.apply(&order.inverted())?;
        }
        if matches!(tick, 30 | 70) {
            colonists.forget_routes();
            rooms.push(base.count_rooms(&tx)?);
        }
        heat::burn_stoves(&mut tx, &base)?;
        heat::spread(&mut tx, &base)?;
        colonists.step(&mut tx, &base)?;
        tx.set_metadata("tick", tick.to_le_bytes())?;
        tx.commit()?;
        if is_live {
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    let warmest = world.read(MAP, base.heat)?.into_iter().fold(f32::MIN, f32::max);
    let seen = world.count_value(MAP, base.seen, true)?;
    drop(world); // which tells the reader that there will be no more commits
    let frames = drawing.join().expect("the drawing does not panic")?;
    println!("{frames} frames drawn, {seen} cells seen, {warmest:.0} degrees by the warmest stove");
    println!("{COLONISTS} colonists made {} trips, and the rooms went {rooms:?}", colonists.trips);
    Ok(())
}
