//! Splitting a line into the words that its command's form calls for.

use crate::encoding::notation::{named, quoted};
use crate::error::{Error, Result};

/// Each command with its arguments. `NAME` and `TEXT` are kept as typed, and any other part is one
/// word in lower case. A part in brackets may be left out.
const FORMS: [(&str, &str); 20] = [
    ("terrain", "X,Y[,WxH] TERRAIN"),
    ("wall", "X,Y SIDE on|off"),
    ("flags", "X,Y N"),
    ("place", "X,Y ID SHAPE"),
    ("remove", "X,Y"),
    ("commit", "[deferred]"),
    ("layer", "NAME TYPE [BLANK]"),
    ("edge-layer", "NAME TYPE [BLANK]"),
    ("rename-layer", "NAME NAME"),
    ("remove-layer", "NAME"),
    ("set", "NAME X,Y[,WxH] VALUE"),
    ("edge", "NAME X,Y SIDE VALUE"),
    ("data", "X,Y TEXT"),
    ("block-data", "X,Y TEXT"),
    ("meta", "NAME TEXT"),
    ("clear", "X,Y[,WxH]"),
    ("tag", "NAME"),
    ("author", "TEXT"),
    ("note", "TEXT"),
    ("bounds", "X,Y,WxH|none"),
];

/// The command of a trimmed line, and then a word for each part of its form that is there.
pub(super) fn split(line: &str) -> Result<Vec<String>> {
    let mut rest = Rest(line);
    let command = rest.word(usize::MAX);
    let form = named("command", &command, FORMS)?;
    let misfit = || {
        let form = format!("{command} {form}");
        Error::invalid("command", format!("expected `{}`, not {}", form.trim(), quoted(line)))
    };
    let mut words = vec![command.clone()];
    for part in form.split_whitespace() {
        words.push(match part {
            "TEXT" => check_decoded(std::mem::take(&mut rest.0).into())?,
            _ if rest.0.is_empty() && part.starts_with('[') => break,
            _ if rest.0.is_empty() => return Err(misfit()),
            "[deferred]" => {
                Some(rest.word(0)).filter(|word| word == "deferred").ok_or_else(misfit)?
            }
            "NAME" => check_decoded(rest.name()?)?,
            // Text may follow, and may itself start with a comma.
            "X,Y" => rest.word(1),
            _ => rest.word(usize::MAX),
        });
    }
    if rest.0.is_empty() { Ok(words) } else { Err(misfit()) }
}

/// Bytes that are not UTF-8 have been replaced by now, so storing the text would lose them.
fn check_decoded(text: String) -> Result<String> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        let cause = format!("{} has bytes that are not UTF-8: save it as UTF-8", quoted(&text));
        return Err(Error::invalid("script", cause));
    }
    Ok(text)
}

/// What is left of a line. It never starts with a space.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn up_to_space(&mut self) -> &'a str {
        let (taken, rest) = self.0.split_once(char::is_whitespace).unwrap_or((self.0, ""));
        self.0 = rest.trim_start();
        taken
    }

    /// A word in lower case, which runs on past any spaces around its first `most_commas` commas.
    fn word(&mut self, most_commas: usize) -> String {
        let (mut word, mut commas) = (String::new(), 0);
        loop {
            let piece = self.up_to_space();
            word += piece;
            commas += piece.matches(',').count();
            let runs_on = (piece.ends_with(',') && commas <= most_commas)
                || (self.0.starts_with(',') && commas < most_commas);
            if !runs_on {
                return word.to_ascii_lowercase();
            }
        }
    }

    fn name(&mut self) -> Result<String> {
        let Some(inside) = self.0.strip_prefix('"') else { return Ok(self.up_to_space().into()) };
        let (mut name, mut letters) = (String::new(), inside.chars());
        let cause = loop {
            let (letter, after) = (letters.next(), letters.as_str());
            match letter {
                None => break "has no closing quote",
                Some('"') if after.starts_with(|next: char| !next.is_whitespace()) => {
                    break "needs a space after its closing quote";
                }
                Some('"') => {
                    self.0 = after.trim_start();
                    return Ok(name);
                }
                Some('\\') if after.starts_with(['"', '\\']) => name.extend(letters.next()),
                Some(letter) => name.push(letter),
            }
        };
        Err(Error::invalid("name", format!("{} {cause}", quoted(self.0))))
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn names_and_text_are_kept_as_typed_and_all_else_is_tidied() {
        let cases: [(&str, &[&str]); 7] = [
            ("TERRAIN  0 , 0, 2X2\tWater", &["terrain", "0,0,2x2", "water"]),
            ("Set \"Top  Soil\" -8, -8 NaN", &["set", "Top  Soil", "-8,-8", "nan"]),
            (r#"layer "a \"b\" \\ \c" U8"#, &["layer", r#"a "b" \ \c"#, "u8"]),
            ("rename-layer A, ,B", &["rename-layer", "A,", ",B"]),
            ("data -3 , 4  , Hi ,  \"You\" # 1", &["data", "-3,4", ", Hi ,  \"You\" # 1"]),
            ("meta Motd Commit", &["meta", "Motd", "Commit"]),
            ("block-data 1,2", &["block-data", "1,2", ""]),
        ];
        for (line, words) in cases {
            assert_eq!(split(line).unwrap(), words);
        }
    }

    #[test]
    fn a_line_that_does_not_fit_its_form_is_told_why() {
        for (line, cause) in [
            ("commit now", "expected `commit [deferred]`"),
            ("layer top soil u8 0", "expected `layer NAME TYPE [BLANK]`"),
            ("meta", "expected `meta NAME TEXT`"),
            ("layer \"top soil u8", "no closing quote"),
            ("layer \"top\"soil u8", "needs a space"),
            ("data 1,1 caf\u{FFFD}", "not UTF-8"),
        ] {
            let message = split(line).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
