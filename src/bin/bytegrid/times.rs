//! Times and ages, as people type and read them.

use std::time::{Duration, SystemTime};

use jiff::{Span, SpanRelativeTo, SpanRound, Timestamp, Unit};

pub fn parse_time(text: &str) -> Result<SystemTime, String> {
    let example = "such as 2026-03-01T14:30:00Z or 2026-03-01T14:30:00+01:00";
    let time = text.parse::<Timestamp>().and_then(SystemTime::try_from);
    time.map_err(|_| format!("it must be an RFC 3339 time with its offset, {example}"))
}

/// RFC 3339, in UTC. It always has six decimals, so that times sort as text and line up.
pub fn time(time: SystemTime) -> String {
    // A world's times can reach a day further into the year 9999 than `jiff`'s.
    format!("{:.6}", Timestamp::try_from(time).unwrap_or(Timestamp::MAX))
}

pub fn parse_age(text: &str) -> Result<Duration, String> {
    let span = text.parse::<Span>().ok().filter(|span| span.is_positive());
    let age = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    age.map(|age| age.unsigned_abs()).ok_or_else(|| {
        "it must be all, none, or an age in weeks, days, hours, minutes or seconds, such as 30d or 1h30m".into()
    })
}

/// Writes what `parse_age` reads.
pub fn age(age: Duration) -> String {
    let in_days = SpanRound::new().largest(Unit::Day).days_are_24_hours();
    let span = Span::try_from(age).and_then(|span| span.round(in_days));
    span.map_or_else(|_| format!("{}s", age.as_secs()), |span| format!("{span:#}"))
}
