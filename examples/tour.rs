//! Stores a map, changes it in a transaction, and reads it back through a memory mapping.
//!
//! ```text
//! cargo run --example tour
//! ```
//!
//! With `--features png`, it also draws `tour.png`.
#![allow(unsafe_code)]

use std::error::Error;
use std::io::IsTerminal;

use bytegrid::formats::Format;
use bytegrid::render::Drawing;
use bytegrid::search::{Movement, Searcher};
use bytegrid::{FileOptions, GridFile, MappedGrid, Rect, Scope, Shape, Side, Terrain};

const PATH: &str = "tour.bgrid";

fn main() -> Result<(), Box<dyn Error>> {
    let grid = Format::MovingAi.read(include_bytes!("maps/island.map"))?;
    FileOptions::new().bricks(true).replace(true).save(PATH, &grid)?;

    // SAFETY: only bytegrid writes to this file while it is open.
    let mut file = unsafe { GridFile::open(PATH)? };
    let mut tx = file.begin()?;
    tx.set_border(Rect::new((28, 9), (4, 2)), true)?;
    tx.set_wall((29, 9), Side::Up, false)?;
    tx.fill(Rect::new((25, 3), (2, 2)), Terrain::Lava)?;
    for (id, corner, shape) in
        [(1, (13, 4), Shape::T), (2, (8, 9), Shape::S), (6, (20, 8), Shape::O)]
    {
        tx.place_block(corner, id.try_into()?, &shape)?;
    }
    tx.commit()?;
    file.close()?;

    // SAFETY: as above.
    let island = unsafe { MappedGrid::open(PATH)? };
    island.verify()?;
    let route = Searcher::new(Movement::new().diagonal(true))
        .route(&island, (3, 6), (31, 10), Scope::ALL)?
        .ok_or("no route")?;
    let drawing = Drawing::new(&island).route(&route.cells);
    // The eastern half fits in 80 columns.
    let east = drawing.within(Rect::new((17, 2), (19, 10)));
    print!("{}", east.colour(std::io::stdout().is_terminal()).to_text()?);
    #[cfg(feature = "png")]
    drawing.write_png(std::fs::File::create("tour.png")?)?;

    println!("{PATH}: {} cells, mapped and verified", island.size());
    for terrain in Terrain::ALL {
        println!("{terrain:>7} {}", island.count(island.bounds(), terrain)?);
    }
    println!(
        "  walls {}\n blocks {}\n  route {:.2} long",
        island.count_walls(island.bounds())?,
        island.count_blocks(),
        route.cost
    );
    Ok(())
}
