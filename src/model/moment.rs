//! Times as people type and read them.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};

/// Which end of a day a bare date stands for.
#[derive(Clone, Copy)]
enum Day {
    Start,
    End,
}

/// `--since`: a span such as `2h` counts back from now.
pub fn since(typed: &str) -> Result<Timestamp, String> {
    parse(typed, Day::Start, -1)
}

pub fn until(typed: &str) -> Result<Timestamp, String> {
    parse(typed, Day::End, -1)
}

/// A time that may be `none`.
#[derive(Clone, Copy)]
pub struct Clearable(pub Option<Timestamp>);

/// `--opens`: a span counts forward from now.
pub fn opens(typed: &str) -> Result<Clearable, String> {
    clearable(typed, Day::Start)
}

pub fn due(typed: &str) -> Result<Clearable, String> {
    clearable(typed, Day::End)
}

fn clearable(typed: &str, day: Day) -> Result<Clearable, String> {
    let is_set = !typed.eq_ignore_ascii_case("none");
    is_set.then(|| parse(typed, day, 1)).transpose().map(Clearable)
}

fn parse(typed: &str, day: Day, direction: i64) -> Result<Timestamp, String> {
    let whole_seconds = |time: Timestamp| Timestamp::from_second(time.as_second()).ok();
    read(typed.trim(), day, direction).and_then(whole_seconds).ok_or_else(|| {
        "give a date (2027-01-12), perhaps with a time and a zone (\"2027-01-12 09:30\", \
         \"2027-01-12 09:30 Asia/Shanghai\", 2027-01-12T09:30+08:00), or a span (90m, 2h, 3d)"
            .into()
    })
}

fn read(typed: &str, day: Day, direction: i64) -> Option<Timestamp> {
    if typed.contains('[') {
        return Some(typed.parse::<ZonedDateTime>().ok()?.timestamp());
    }
    if let Ok(exact) = typed.parse() {
        return Some(exact);
    }
    let named_zone =
        typed.rsplit_once(' ').and_then(|(rest, zone)| Some((rest, TimeZone::get(zone).ok()?)));
    let (typed, zone) = named_zone.unwrap_or_else(|| (typed, TimeZone::system()));
    let now = Timestamp::now().to_zoned_datetime(zone.clone());
    if let Ok(span) = typed.parse::<Span>() {
        let span = if span.is_negative() { span } else { span.checked_mul(direction).ok()? };
        return Some(now.checked_add(span).ok()?.timestamp());
    }
    let on = |date: Date| match day {
        Day::Start => date.at(0, 0, 0, 0),
        Day::End => date.at(23, 59, 59, 0),
    };
    let civil = match typed {
        "now" => return Some(now.timestamp()),
        "today" => on(now.date()),
        "yesterday" => on(now.date().yesterday().ok()?),
        "tomorrow" => on(now.date().tomorrow().ok()?),
        _ if !typed.contains([' ', 'T', 't']) => on(typed.parse().ok()?),
        _ => typed.parse().or_else(|_| DateTime::strptime("%Y-%m-%d %H:%M", typed)).ok()?,
    };
    zone.to_timestamp(civil).ok()
}

/// In the local time zone, for a column.
pub fn short(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%F %T").to_string()
}

/// In the local time zone, which is named.
pub fn long(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%F %T %Z").to_string()
}

/// The name of the local time zone, if it has one that [`due`] can read back.
pub fn zone_name() -> String {
    TimeZone::system().iana_name().unwrap_or("UTC").into()
}

/// As a form's field has it, in the zone of [`zone_name`].
pub fn in_field(time: Option<Timestamp>) -> String {
    let zone = TimeZone::get(&zone_name()).unwrap_or(TimeZone::UTC);
    time.map(|time| time.to_zoned_datetime(zone).strftime("%FT%T").to_string()).unwrap_or_default()
}
