//! Bad text gets its line, column and cause.

use bytegrid::formats::Format;

use crate::assert_refused;

#[test]
fn each_fault_is_placed_and_named() {
    let map = |rows: &str| format!("type octile\nheight 2\nwidth 3\nmap\n{rows}");
    let level = |rows: usize, last: &str| {
        format!("Level:\n\n\nBricks:\n{}{last}\nBonus:\n", "..............\n".repeat(rows))
    };
    let cases = [
        ("", "it is empty"),
        ("dear diary", "none of the formats"),
        ("t\0y\0p\0e\0", "UTF-16"),
        (&map("...\n"), "line 6, column 1: the header promises 2 rows, but only 1 follow"),
        (&map("...\n...\n...\n"), "line 7, column 1: the header promises 2 rows, but more follow"),
        (&map("...\n..\n"), "line 6, column 3: ragged row"),
        (&map("...\n  .\u{1b}.\n"), "line 6, column 4: unknown letter '\\u{1b}'"),
        (
            "type octile-corner\nheight 1\n",
            "line 1, column 6: maps of type \"octile-corner\" are not supported",
        ),
        ("type octile\nheight -1\n", "line 2, column 8: \"-1\" is not a whole number"),
        ("type octile\nheight 1\nmap\n", "line 3, column 1: expected `width W`"),
        ("type octile\nheight 1000000\nwidth 1000000\nmap\n", "only 0 follow"),
        ("type octile\nheight 4000000000\nwidth 4000000000\nmap\n", "too large"),
        ("*..\n*.. \n", "line 2, column 4: ragged row"),
        ("*..\n\n*..\n", "line 2, column 1: ragged row"),
        ("*..\n.x.\n", "line 2, column 2: unknown letter 'x'"),
        (
            "0 0 1 1 1 1\n1 0 1 1 1 0\n",
            "line 1, column 1: the two sides of a wall disagree: cell (0, 0) has its east wall",
        ),
        ("0 0 1 1 1 1\n0 0 1 1 1 1\n", "line 2, column 1: cell (0, 0) is listed twice"),
        ("0 0 1 1 1 1\n2 0 1 1 1 1\n", "cell (1, 0) of the 3x1 maze is not listed"),
        ("0 0 1 1 1 1\n999999 999999 1 1 1 1\n", "only 2 of its cells"),
        ("0 0 1 1 1 1\n1 0 1 2 1 1\n", "line 2, column 7: the east wall is \"2\""),
        ("+---+\n|   |\n+---+\n|   |\n", "line 4, column 1: this row of cells is not between"),
        ("+---+\n|   |\n+   +\n  S |\n", "line 4, column 3: this row of cells is not between"),
        ("+---+---+\n|    |  |\n+---+---+\n", "line 2, column 6: '|' is out of line"),
        ("+---+---+\n|   !   |\n+---+---+\n", "line 2, column 5: unknown letter '!'"),
        ("+---+---+\n|\t|\n+---+---+\n", "line 2, column 2: a tab"),
        ("+---+\n|   |\n|   |\n+---+\n", "line 3, column 1: expected a line of '+' posts"),
        ("+---+\n|   |\n+---+---+\n|   |\n+---+\n", "line 3, column 6: ragged row"),
        ("+-----+\n|     |\n+-----+\n", "cells 5 characters wide"),
        (&level(17, "..Q..........."), "line 22, column 3: unknown letter 'Q'"),
        (&level(17, "....."), "line 22, column 6: ragged row"),
        (&level(3, ""), "`Bricks:` has 3 rows"),
    ];
    for (text, cause) in cases {
        assert_refused(
            Format::detect(text.as_bytes()).and_then(|format| format.read(text.as_bytes())),
            cause,
        );
    }
}

#[test]
fn a_bad_binary_maze_is_explained() {
    let mut bytes = [15; 256];
    assert_refused(Format::Maze.read(&bytes[..255]), "it has 255 bytes");
    bytes[17] = 14;
    assert_refused(
        Format::Maze.read(&bytes),
        "cell (1, 2) has its south wall, but cell (1, 1) lacks its north one",
    );
    bytes[17] = 16;
    assert_refused(Format::Maze.read(&bytes), "byte 17 is 16");
}
