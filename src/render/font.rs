//! Letters three dots wide and five high: those of numbers, and of the names of a layer's values.

/// From the start of one letter to the start of the next, in dots.
pub(super) const ADVANCE: u32 = 4;

/// An octal digit for each row, from the top. A letter that the font lacks is a space.
pub(super) fn glyph(letter: char) -> u16 {
    const DIGITS: [u16; 10] =
        [0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71222, 0o75757, 0o75717];
    match letter.to_ascii_lowercase() {
        digit @ '0'..='9' => DIGITS[digit as usize - '0' as usize],
        '-' => 0o00700,
        '.' => 0o00002,
        'a' => 0o25755,
        'd' => 0o65556,
        'e' => 0o74647,
        'f' => 0o74644,
        'g' => 0o34553,
        'h' => 0o55755,
        'i' => 0o72227,
        'l' => 0o44447,
        'n' => 0o65555,
        'o' => 0o25552,
        'p' => 0o65644,
        'r' => 0o65655,
        's' => 0o34216,
        't' => 0o72222,
        'u' => 0o55557,
        'w' => 0o55775,
        _ => 0,
    }
}
