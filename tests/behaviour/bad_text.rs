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
fn what_could_mean_something_else_is_refused() {
    let empty = "..............\n".repeat(18);
    let level = format!("Level:\n\n\nBricks:\n{empty}Bonus:\n{empty}");
    let cases = [
        ("1000\n0010\n0000\n", "line 2, column 3: a digit counts the mines"),
        ("0100\n0000\n0001\n", "line 1, column 2: a digit counts the mines"),
        ("191\n111\n", "line 1, column 2: a digit counts the mines"),
        ("*2.\n...\n", "this is 2 and there are 1"),
        ("1 * 1\n1 1 1\n", "this is 1 and there are 0"),
        ("2 3\n*..\n..*\n", "line 1, column 1: this line gives the board's size"),
        ("4 2 1\n*...\n....\n0 0\n", "this line gives the board's size"),
        (". * .\n. . .\n", "line 1, column 2: the board has both '.' and ' '"),
        ("*1. \n11. \n", "both '.' and ' '"),
        ("*..\n..0\n", "both '.' and '0'"),
        ("+---+---+\n|   X   |\n+---+---+\n", "line 2, column 5: unknown letter 'X'"),
        ("+---+---+\nX       |\n+---+---+\n", "line 2, column 1: unknown letter 'X'"),
        ("+---+\n|   |\n+ * +\n|   |\n+---+\n", "line 3, column 3: unknown letter '*'"),
        ("+---+\n|   |\n+- -+\n|   |\n+---+\n", "line 3, column 2: this wall has a gap"),
        ("+---+\n|   |\n+---+\n\n+---+\n|   |\n+---+\n", "line 4, column 1: a second maze"),
        ("x y north south east west\n0 0 1 0 1 1\n", "the columns must be in the order"),
        ("height 1\nwidth 3\nmap\nw.e\n", "line 4, column 1: in a map with `e`"),
        (&format!("{level}Level 2\n\n\nBricks:\n"), "expected `Level:`"),
    ];
    for (text, cause) in cases {
        let bytes = text.as_bytes();
        assert_refused(Format::detect(bytes).and_then(|format| format.read(bytes)), cause);
    }
}

#[test]
fn a_file_in_no_format_is_blamed_on_none() {
    for text in [
        "1,0,1\n0,1,0\n",
        "-1,-1,-1\n-1,-1,-1\n-1,-1,-1\n",
        "3,5,7,2,9,1\n4,4,8,1,0,2\n",
        &"0,1,1,0,0,1\n".repeat(6),
        "1.5 2.5\n3.5 4.5\n",
        "12 7 3\n4 5 6\n",
        "..@..\n.@@..\n@...@\n",
        "#####\n# # #\n#####\n",
        "version 1\n0\tarena.map\t49\t49\t1\t11\t1\t12\t1\n",
        "type something\nand press enter\n",
        "| a | b |\n|---|---|\n| 1 | 2 |\n",
        "# Notes\n\n* one - two\n* three\n---\n",
        "{\n  \"data\": [1, 2,\n    3, 4]\n}\n",
        "<!-- a - b -->\n<map>\n</map>\n",
    ] {
        assert_refused(Format::detect(text.as_bytes()), "none of the formats");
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
