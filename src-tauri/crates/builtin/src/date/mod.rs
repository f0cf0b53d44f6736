//! Dates as feeds write them, which is seldom as the standards say.

mod day;
mod zone;

use chrono::{DateTime, NaiveDateTime, NaiveTime};
use perch_connector::Time;

use self::zone::Zone;
pub use self::zone::iana_zone;

const MAX_LENGTH: usize = 120;

/// A date without a zone is read as UTC. One that could mean two days, or that holds a word or a
/// zone which is not known, is not guessed at.
pub fn read(text: &str) -> Option<Time> {
    let text = Some(text.trim()).filter(|text| text.len() <= MAX_LENGTH)?;
    // Drop the weekday: it is often wrong or in another language, and is not needed.
    let text = match text.split_once(',') {
        Some((weekday, rest)) if !weekday.contains(|c: char| c.is_ascii_digit()) => rest.trim(),
        _ => text,
    };
    let standard =
        DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc2822(text));
    let compact = || NaiveDateTime::parse_from_str(text, "%Y%m%dT%H%M%SZ").ok();
    (standard.map(|time| time.to_utc()).ok())
        .or_else(|| Some(compact()?.and_utc()))
        .or_else(|| read_loosely(text))
}

/// Finds the clock, and reads the day and the zone from what stands around it.
fn read_loosely(text: &str) -> Option<Time> {
    // JavaScript adds the zone's full name in brackets.
    let text = text
        .strip_suffix(')')
        .and_then(|text| text.rsplit_once('('))
        .map_or(text, |(text, _)| text);
    let Some(colon) = text.find(':') else {
        let text = text.trim_end_matches("UTC").trim_end_matches("GMT");
        return Some(day::read(text)?.and_time(NaiveTime::MIN).and_utc());
    };
    let start = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let (before, rest) = text.split_at(start);
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ':' | '.'));
    let mut clock = rest[..rest.len() - after.len()].trim_end_matches('.').to_owned();
    let mut day = before.to_owned();
    let mut zone = None;
    for word in after.split([' ', ',']).filter(|word| !word.is_empty()) {
        match (&*word.to_lowercase().replace('.', ""), Zone::read(word)) {
            (half @ ("am" | "pm"), _) => clock.push_str(half),
            // The first counts, unless it is the GMT of "GMT +0100".
            (_, Some(found)) if zone.as_ref().is_none_or(Zone::is_utc) => zone = Some(found),
            (_, Some(_)) => {}
            (_, None) => day.extend([" ", word]),
        }
    }
    let clock = (["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%p", "%I:%M%p"].iter())
        .find_map(|format| NaiveTime::parse_from_str(&clock, format).ok())?;
    zone.unwrap_or(Zone::Offset(0)).instant(day::read(&day)?.and_time(clock))
}

#[cfg(test)]
mod tests {
    #[test]
    fn common_misspellings_give_the_same_instant() {
        for text in [
            "Tue, 05 Mar 2024 14:30:00 GMT",
            "Sun, 5 Mar 2024 15:30:00 +0100",
            "mar, 05 mar 24 09:30 EST",
            "Tuesday, 05 March 2024 14:30:00 UTC",
            "05 Mar 2024 15:30:00 +01:00",
            "2024-03-05T14:30:00.000Z",
            "2024-03-05T15:30+01:00",
            "2024-03-05T15:30:00+0100",
            "2024/3/5 14:30:00",
            "March 5, 2024 2:30 PM",
            "Tue, Mar 05 2024 02:30:00 PM",
            "Tue, 05 Mar 2024 15:30:00 CET",
            "Tue, 05 Mar 2024 16:30:00 CEST",
            "Tue, 05 Mar 2024 15:30 BST",
            "Tue, 05 Mar 2024 23:30:00 JST",
            "Tue, 05 Mar 2024 20:00:00 IST",
            "Wed, 06 Mar 2024 01:30:00 AEDT",
            "Tue, 05 Mar 2024 21:30:00 GMT+7",
            "Tue, 05 Mar 2024 11:00:00 UTC-3:30",
            "Tue, 05 Mar 2024 06:30:00 America/Los_Angeles",
            "Tue Mar 05 2024 15:30:00 GMT+0100 (Central European Standard Time)",
            "Tue Mar  5 09:30:00 EST 2024",
            "Tue Mar 05 14:30:00 +0000 2024",
            "Tuesday, 05-Mar-24 14:30:00 GMT",
            "2024-03-05 15:30:00 +0100 CET",
            "2024-03-05T14:30:00 +00:00Z",
            "Tue, 05 Mar 2024 14:30:00 GMT GMT",
            "March 5th, 2024 at 9:30am EST",
            "Tuesday, March 5, 2024 - 2:30 p.m.",
            "Di, 05 Mär 2024 15:30:00 +0100",
            "mar., 5 mars 2024 15:30:00 +0100",
            "5 de marzo de 2024 14:30",
            "05.03.2024 15:30 Uhr MEZ",
            "2024年3月5日 23:30 JST",
            "20240305T143000Z",
        ] {
            assert_eq!(super::read(text), "2024-03-05T14:30:00Z".parse().ok(), "{text}");
        }
    }

    #[test]
    fn what_is_no_date_is_not_guessed_at() {
        for text in [
            "yesterday",
            "01/02/2024",
            "2024-03-05-first-post",
            "Release 5 March 2024",
            "1.2.3",
            "5 Mar 2024 14:30 XYZT",
            "31 Feb 2024",
        ] {
            assert_eq!(super::read(text), None, "{text}");
        }
        assert_eq!(super::read("03/25/2024"), "2024-03-25T00:00:00Z".parse().ok());
    }
}
