//! The day in a date, written in numbers or with the month's name.

use chrono::NaiveDate;

/// How each month's name begins, in English, German, French, Spanish, Portuguese, Italian and Dutch.
const MONTHS: [&[&str]; 12] = [
    &["jan", "jän", "ene", "gen"],
    &["feb", "fév", "fev"],
    &["mar", "mär", "mrz", "mrt", "maa"],
    &["apr", "avr", "abr"],
    &["may", "mai", "mag", "mei"],
    &["jun", "juin", "giu"],
    &["jul", "juil", "lug"],
    &["aug", "aoû", "aou", "ago"],
    &["sep", "set"],
    &["oct", "okt", "out", "ott"],
    &["nov"],
    &["dec", "dez", "déc", "dic"],
];
/// Words that may stand anywhere, and say nothing.
const FILLERS: &[&str] =
    &["t", "st", "nd", "rd", "th", "at", "of", "de", "um", "uhr", "à", "年", "月", "日"];

pub fn read(text: &str) -> Option<NaiveDate> {
    let text: Vec<char> = text.to_lowercase().chars().collect();
    let kind = |c: &char| (c.is_ascii_digit(), c.is_alphabetic());
    let words = text.chunk_by(|a, b| kind(a) == kind(b)).filter(|word| word[0].is_alphanumeric());
    let mut numbers = Vec::new();
    let mut month = None;
    for (place, word) in words.map(String::from_iter).enumerate() {
        if let Ok(number) = word.parse::<u16>() {
            numbers.push(u32::from(number));
        } else if let Some(found) = month_number(&word) {
            // The last counts, since "mar" is also a weekday.
            month = Some(found);
        } else if !(FILLERS.contains(&&*word) || place == 0 && may_be_weekday(&word)) {
            return None;
        }
    }
    let (year, month, day) = match (month, &numbers[..]) {
        (Some(month), &[year @ 1000..=9999, day] | &[day, year]) => (year, month, day),
        (None, &[year @ 1000..=9999, month, day]) => (year, month, day),
        (None, &[day, month, year @ 1000..=9999])
            if text.contains(&'.') || day > 12 || day == month =>
        {
            (year, month, day)
        }
        (None, &[month, day @ 13..=31, year @ 1000..=9999]) => (year, month, day),
        _ => return None,
    };
    let year = match year {
        ..50 => year + 2000,
        50..100 => year + 1900,
        1000..10_000 => year,
        _ => return None,
    };
    NaiveDate::from_ymd_opt(year.cast_signed(), month, day)
}

fn month_number(word: &str) -> Option<u32> {
    let is_its_name = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
    (1..).zip(MONTHS).find(|(_, starts)| is_its_name(starts)).map(|(number, _)| number)
}

fn may_be_weekday(word: &str) -> bool {
    word.chars().count() <= 4 || word.ends_with("day") || word.ends_with("tag")
}
