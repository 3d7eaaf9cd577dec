//! Who made a commit, why and when. Times are microseconds since the start of 1970, in UTC.

use std::time::{Duration, SystemTime};

use crate::encoding::reader::Reader;
use crate::world::host;
use crate::world::wire::Put;

pub(super) const MAX_AUTHOR: usize = u8::MAX as usize;
pub(super) const MAX_NOTE: usize = u16::MAX as usize;
/// The end of the year 9999, which is the last that RFC 3339 can write.
pub(super) const MAX_TIME: u64 = 253_402_300_799_999_999;

/// What the caller has said about a commit. An empty text is none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    pub(super) time: Option<u64>,
    pub(super) author: String,
    pub(super) note: String,
}

impl Label {
    pub(crate) fn with_note(note: &str) -> Self {
        Self { note: note.into(), ..Self::default() }
    }

    pub(crate) fn has_text(&self) -> bool {
        !(self.author.is_empty() && self.note.is_empty())
    }

    /// The time that was given, or else the clock's.
    pub(super) fn reading(&self) -> u64 {
        self.time.unwrap_or_else(now)
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        out.varint(self.reading());
        out.put_text(&self.author);
        out.sized(self.note.as_bytes());
    }

    /// Returns the reading of the clock, the author and the note.
    pub(super) fn decode<'a>(input: &mut Reader<'a>) -> Option<(u64, &'a str, &'a str)> {
        let (reading, author) = (decode_time(input)?, input.text()?);
        let note = input.sized().filter(|note| note.len() <= MAX_NOTE)?;
        Some((reading, author, str::from_utf8(note).ok()?))
    }
}

/// The times of the commits so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    /// The time of the last commit, which is never less than that of the one before.
    pub(super) time: u64,
    /// What the clock read at the last commit.
    reading: u64,
    /// The latest time that two commits in a row have both reached. Age counts from here. It goes by the
    /// readings, since one that is far ahead also raises the time of every later commit.
    pub(super) horizon: u64,
}

impl Clock {
    /// The clock of a history that ends with a commit of this time, and from which nothing more is to expire.
    pub(super) fn stopped_at(time: u64) -> Self {
        Self { time, ..Self::default() }
    }

    /// Returns the clock after one more commit.
    pub(super) fn after(self, reading: u64) -> Self {
        let horizon = self.horizon.max(self.reading.min(reading));
        Self { time: self.time.max(reading), reading, horizon }
    }

    pub(super) fn encode(self, out: &mut Vec<u8>) {
        [self.time, self.reading, self.horizon].into_iter().for_each(|time| out.varint(time));
    }

    pub(super) fn decode(input: &mut Reader<'_>) -> Option<Self> {
        let mut next = || decode_time(input);
        Some(Self { time: next()?, reading: next()?, horizon: next()? })
    }
}

pub(super) fn now() -> u64 {
    micros(host::since_1970())
}

pub(super) fn micros(duration: Duration) -> u64 {
    duration.as_micros().min(MAX_TIME.into()) as u64
}

pub(super) fn system_time(micros: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_micros(micros)
}

pub(super) fn decode_time(input: &mut Reader<'_>) -> Option<u64> {
    input.varint().filter(|&time| time <= MAX_TIME)
}
