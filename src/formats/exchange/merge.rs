//! Merging two versions of a map or a table.

use crate::encoding::text::Text;
use crate::error::{Error, Result};
use crate::formats::common::format::WorldFormat;
use crate::formats::common::merging::{
    BASE, FileConflict, Merging, OURS, Stop, THEIRS, changed_side, side_name,
};
use crate::formats::common::source::Source;
use crate::world::Prefer;

/// The most bytes in a file that is merged. All three are held in memory.
const MAX_FILE: usize = 512 << 20;

/// What a [`merge`] made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergedFile {
    /// The new content of ours, in which each conflict is settled for the preferred side.
    pub bytes: Vec<u8>,
    /// What the two sides changed in different ways.
    pub conflicts: Vec<FileConflict>,
    /// What the user should know, such as that an object has a new id. Each is safe to print.
    pub notes: Vec<String>,
}

/// Merges two versions of a Tiled map or a table that were both edited from `base`.
///
/// The format is told by content. The result differs from `ours` only where `theirs` differs from `base`,
/// which may be empty. The manual's page on merging has the rules.
///
/// ```
/// # #[cfg(feature = "csv")] {
/// use bytegrid::formats::{self, Source};
/// use bytegrid::world::Prefer;
///
/// let [base, ours, theirs] = [b"1,1\n1,1\n", b"7,1\n1,1\n", b"1,8\n1,1\n"].map(|text| Source::bytes(text));
/// let merged = formats::merge(&base, &ours, &theirs, Prefer::Ours)?;
/// assert!(merged.conflicts.is_empty());
/// assert_eq!(merged.bytes, b"7,8\n1,1\n");
/// # }
/// # Ok::<(), bytegrid::Error>(())
/// ```
pub fn merge(
    base: &Source<'_>,
    ours: &Source<'_>,
    theirs: &Source<'_>,
    prefer: Prefer,
) -> Result<MergedFile> {
    let (sources, format) = ([base, ours, theirs], format_of(ours, OURS)?);
    for side in [BASE, THEIRS].into_iter().filter(|&side| side == THEIRS || base.len() > 0) {
        let other = format_of(sources[side], side)?;
        if other != format {
            return Err(Error::invalid(
                "format",
                format!("ours is {format}, but {} is {other}", side_name(side)),
            ));
        }
    }
    let files = [base.whole()?, ours.whole()?, theirs.whole()?];
    let forms = files.each_ref().map(|bytes| Form::of(bytes));
    let mut texts = [BASE, OURS, THEIRS].map(|side| forms[side].decode(&files[side]));
    let ends = texts
        .each_ref()
        .map(|text| ["\r\n", "\n", "\r"].into_iter().find(|end| text.contains(end)));
    for (text, end) in texts.iter_mut().zip(ends) {
        if let Some((own, ours)) = end.zip(ends[OURS]).filter(|(own, ours)| own != ours) {
            *text = text.replace(own, ours);
        }
    }

    let (mut merging, texts) = (Merging::new(prefer), texts.each_ref().map(String::as_str));
    let merged: Result<String, Stop> = match format {
        #[cfg(feature = "tiled")]
        WorldFormat::Tiled => crate::formats::tiled::merge(texts, &mut merging),
        #[cfg(feature = "csv")]
        WorldFormat::Csv => crate::formats::csv::merge(texts, &mut merging),
        other => Err(other.missing().into()),
    };
    let form = forms[changed_side(forms).unwrap_or(OURS)];
    let unwritable = || Stop::because("the sides have letters in different encodings");
    match merged.and_then(|text| form.encode(&text).ok_or_else(unwritable)) {
        Ok(bytes) => Ok(MergedFile { bytes, conflicts: merging.conflicts, notes: merging.notes }),
        Err(Stop::Conflict(conflict)) => Ok(MergedFile {
            bytes: files[merging.preferred].to_vec(),
            conflicts: vec![conflict.total()],
            notes: Vec::new(),
        }),
        Err(Stop::Error(error)) => Err(error),
    }
}

/// The format of one version, if it is one that can be merged.
fn format_of(source: &Source<'_>, side: usize) -> Result<WorldFormat> {
    const ONLY: &str = "only Tiled maps, CSV tables of numbers and worlds are merged";
    let refuse = |cause: String| Error::invalid("input", format!("{}: {cause}", side_name(side)));
    crate::error::check_len(
        side_name(side),
        source.len().try_into().unwrap_or(usize::MAX),
        MAX_FILE,
    )?;
    match WorldFormat::detect(source) {
        Ok(format @ (WorldFormat::Tiled | WorldFormat::Csv)) => Ok(format),
        // With no extension to go by, a table of six columns or of one can look like a maze or a minefield.
        Ok(WorldFormat::Text(_)) if super::detect::is_table(&Text::decode(&source.head()?), 1) => {
            Ok(WorldFormat::Csv)
        }
        Ok(other) => Err(refuse(format!("it is {other}, and {ONLY}"))),
        Err(Error::Invalid { cause, .. }) => Err(refuse(format!("{cause}; {ONLY}"))),
        Err(error) => Err(error),
    }
}

/// How a file holds its text, so that the merged text can be saved in the same way.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Utf8 {
        has_mark: bool,
    },
    Utf16 {
        is_big_endian: bool,
    },
    /// Any other encoding. Each byte stands for itself, so it comes back unchanged.
    Bytes,
}

impl Form {
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Self::Utf16 { is_big_endian: bytes[0] == 0xFE },
            _ if str::from_utf8(bytes).is_ok() => {
                Self::Utf8 { has_mark: bytes.starts_with(b"\xEF\xBB\xBF") }
            }
            _ => Self::Bytes,
        }
    }

    fn decode(self, bytes: &[u8]) -> String {
        match self {
            Self::Bytes => encoding_rs::mem::decode_latin1(bytes).into(),
            _ => encoding_rs::UTF_8.decode(bytes).0.into(),
        }
    }

    fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 { has_mark } => {
                Some([if has_mark { "\u{FEFF}" } else { "" }, text].concat().into())
            }
            Self::Utf16 { is_big_endian } => {
                let bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Some([0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(bytes).collect())
            }
            Self::Bytes => text.chars().map(|letter| u8::try_from(letter).ok()).collect(),
        }
    }
}
