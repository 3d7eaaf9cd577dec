//! A real process, killed while it commits.

use std::io::{BufRead, BufReader, Write};
use std::time::Duration;

use bytegrid::{Grid, Pos, Terrain};

use crate::Shell;

/// Commit `n` paints the `n`th cell from each end, so a whole one leaves them equal in number.
fn cells(n: u32) -> [Pos; 2] {
    [Pos::new(n / 500, n % 500), Pos::new(999 - n / 500, 499 - n % 500)]
}

#[test]
fn no_kill_loses_a_reported_commit_or_leaves_half_of_one() {
    let shell = Shell::new();
    shell.run("new w --size 1000x500");
    let mut done = 0;
    for round in 0..150 {
        let mut child = shell.command("edit w").spawn().unwrap();
        let script = (done..done + 300).map(cells).map(|[a, b]| {
            format!("terrain {},{} lava\nterrain {},{} rock\ncommit\n", a.x, a.y, b.x, b.y)
        });
        child.stdin.take().unwrap().write_all(script.collect::<String>().as_bytes()).unwrap();
        let mut reports = BufReader::new(child.stdout.take().unwrap()).lines();
        // In turn: while it recovers from the last kill, while it commits, and while it closes.
        let awaited = reports.by_ref().take([0, 1, 20, 300][round % 4]).count();
        std::thread::sleep(Duration::from_micros(round as u64 * 131 % 2500));
        child.kill().and(child.wait()).unwrap();
        let reported = done + (awaited + reports.count()) as u32;

        let grid = Grid::load(shell.path("w")).unwrap();
        done = grid.count(grid.bounds(), Terrain::Lava).unwrap() as u32;
        assert!(
            done == reported || done == reported + 1,
            "round {round}: {reported} were reported, and {done} are there"
        );
        assert_eq!(grid.count(grid.bounds(), Terrain::Rock).unwrap(), u64::from(done));
        assert!(
            (0..done)
                .all(|n| cells(n).map(|pos| grid[pos].terrain()) == [Terrain::Lava, Terrain::Rock])
        );
    }
}
