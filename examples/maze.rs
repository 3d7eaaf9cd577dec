//! Makes a maze, solves it and draws it.
//!
//! ```text
//! cargo run --example maze [WxH] [SEED]
//! ```

use std::error::Error;
use std::io::IsTerminal;

use bytegrid::render::Drawing;
use bytegrid::search::Searcher;
use bytegrid::{Scope, Size, maze};

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let size: Size = args.next().as_deref().unwrap_or("19x10").parse()?;
    let grid = maze::generate(size, args.next().map_or(Ok(1), |seed| seed.parse())?)?;

    let goal = (size.width.saturating_sub(1), size.height.saturating_sub(1));
    let route = Searcher::default().route(&grid, (0, 0), goal, Scope::ALL)?.ok_or("no route")?;
    print!(
        "{}",
        Drawing::new(&grid)
            .route(&route.cells)
            .colour(std::io::stdout().is_terminal())
            .to_text()?
    );
    println!("{} steps from corner to corner", route.cost);
    Ok(())
}
