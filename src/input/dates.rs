//! Dates in their common spellings. A date is taken as it is written, whatever its time zone.

use chrono::{DateTime, Datelike, Days, NaiveDate, NaiveDateTime, NaiveTime};

/// Which column gives the column `period`, and how.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dates {
    pub column: String,
    pub period: Period,
    /// When unset, the one that the column's dates allow.
    pub order: Option<DateOrder>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Period {
    Day,
    Month,
    Quarter,
    Year,
}

/// Of a date that is three numbers and does not start with a year of four digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum DateOrder {
    #[value(alias = "dmy")]
    DayFirst,
    #[value(alias = "mdy")]
    MonthFirst,
    #[value(alias = "ymd")]
    YearFirst,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Date {
    year: u32,
    quarter: Option<u32>,
    month: Option<u32>,
    day: Option<u32>,
}

/// In English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more of one will do.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz maerz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];

/// Two letters or more of one will do.
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag freitag \
    samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miércoles jueves viernes sábado domingo lunedì \
    martedì mercoledì giovedì venerdì sabato domenica maandag dinsdag woensdag donderdag vrijdag zaterdag zondag";
/// Any other word might change the meaning, as `week` or an unknown month's name would.
const FILLERS: [&str; 24] = [
    "st", "nd", "rd", "th", "er", "de", "del", "of", "at", "um", "uhr", "t", "q", "年", "月", "日",
    "년", "월", "일", "spring", "summer", "autumn", "fall", "winter",
];

impl Date {
    pub fn is_missing(text: &str) -> bool {
        let text = text.trim().to_ascii_lowercase();
        matches!(
            &*text,
            "" | "-" | "na" | "n/a" | "#n/a" | "nan" | "nat" | "null" | "none"
        )
    }

    /// Whether it is like `24-03-05`, which may also start with the year.
    pub fn may_be_year_first(text: &str) -> bool {
        let parts = text
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .split('-');
        parts
            .map(|part| part.len() == 2 && part.parse::<u8>().is_ok())
            .eq([true; 3])
    }

    pub fn parse(text: &str, order: DateOrder) -> Option<Self> {
        let text = text.trim();
        if text.len() > 100 {
            return None;
        }
        let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
        let is_digits =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if is_digits(whole) && is_digits(fraction) && (whole.len() > 4 || fraction == "0") {
            return Self::of_number(whole);
        }
        if let Some((day, _)) = text
            .split_once('T')
            .filter(|(day, _)| day.len() == 8 && is_digits(day))
        {
            return Self::of_number(day);
        }
        let text = without_time(text).to_lowercase();
        let words = Vec::from_iter(
            text.split(|c: char| !c.is_alphabetic())
                .filter(|word| !word.is_empty()),
        );
        let is_weekday =
            |word: &str| word.len() >= 2 && WEEKDAYS.split(' ').any(|day| day.starts_with(word));
        if !words
            .iter()
            .all(|word| month_named(word).is_some() || is_weekday(word) || FILLERS.contains(word))
        {
            return None;
        }
        // `mar` also starts Tuesday, and then a day and a month follow.
        let mut months = words.iter().filter_map(|word| month_named(word));
        let (first, second) = (months.next(), months.next());
        let is_tuesday = text.starts_with("mar")
            && text
                .split(|c: char| !c.is_ascii_digit())
                .any(|number| matches!(number.len(), 1 | 2));
        let month = second.filter(|_| is_tuesday).or(first);
        let numbers = text
            .split(|c: char| !c.is_ascii_digit())
            .filter(|number| !number.is_empty());
        let numbers = numbers.map(|number| Some((number.parse().ok()?, number.len())));
        let numbers: Vec<(u32, usize)> = numbers.collect::<Option<_>>()?;
        let is_quarter = words == ["q"];
        match (month, &numbers[..]) {
            // PubMed has ranges of years.
            (month, &[(year, 4)] | &[(year, 4), (_, 4)]) => Self::new(year, month, None),
            // Excel's `Mar-24`.
            (Some(_), &[(year, 2)])
                if text.starts_with(char::is_alphabetic) && text.contains('-') =>
            {
                Self::new(century(year), month, None)
            }
            (Some(_), &[(year, 4), (day, _), ..] | &[(day, _), (year, 4)]) => {
                Self::new(year, month, Some(day))
            }
            (Some(_), &[(day, _), (year, 2)]) => Self::new(century(year), month, Some(day)),
            (None, &[(year, 4), (quarter @ 1..=4, 1)] | &[(quarter @ 1..=4, 1), (year, 4)])
                if is_quarter =>
            {
                Some(Self {
                    quarter: Some(quarter),
                    ..Self::new(year, None, None)?
                })
            }

            (None, &[(year, 4), (month, _)] | &[(month, _), (year, 4)]) => {
                Self::new(year, Some(month), None)
            }
            (None, &[(year, 4), (month, _), (day, _)]) => Self::new(year, Some(month), Some(day)),
            (None, &[(first, _), (second, _), (last, digits @ (2 | 4))]) => {
                let year = if digits == 2 { century(last) } else { last };
                match order {
                    DateOrder::DayFirst => Self::new(year, Some(second), Some(first)),
                    DateOrder::MonthFirst => Self::new(year, Some(first), Some(second)),
                    DateOrder::YearFirst => Self::new(century(first), Some(second), Some(last)),
                }
            }
            (None, &[(_, 8)]) => Self::of_number(text.trim_matches(|c: char| !c.is_ascii_digit())),
            _ => None,
        }
    }

    fn of_number(digits: &str) -> Option<Self> {
        let number: i64 = digits.parse().ok()?;
        let part = |range| digits.get(range).and_then(|part: &str| part.parse().ok());
        let date = match digits.len() {
            4 => return Self::new(part(0..4)?, None, None),
            // Days as Excel counts them, from 1927 to 2173.
            5 => {
                NaiveDate::from_ymd_opt(1899, 12, 30)?.checked_add_days(Days::new(number as u64))?
            }
            6 => {
                return Self::new(
                    part(0..4).filter(|year| (1500..2100).contains(year))?,
                    part(4..6),
                    None,
                );
            }
            8 | 14 => return Self::new(part(0..4)?, part(4..6), part(6..8)),
            12 if digits.starts_with("19") || digits.starts_with("20") => {
                return Self::of_number(&digits[..8]);
            }
            9 | 10 => DateTime::from_timestamp(number, 0)?.date_naive(),
            12 | 13 => DateTime::from_timestamp_millis(number)?.date_naive(),
            _ => return None,
        };
        Self::new(date.year() as u32, Some(date.month()), Some(date.day()))
    }

    fn new(year: u32, month: Option<u32>, day: Option<u32>) -> Option<Self> {
        NaiveDate::from_ymd_opt(year.try_into().ok()?, month.unwrap_or(1), day.unwrap_or(1))?;
        Some(Self {
            year,
            quarter: month.map(|month| month.div_ceil(3)),
            month,
            day,
        })
    }

    /// Names that sort in time. None where the date is too coarse.
    pub fn period(self, period: Period) -> Option<String> {
        let year = self.year;
        Some(match period {
            Period::Year => format!("{year:04}"),
            Period::Quarter => format!("{year:04}-Q{}", self.quarter?),
            Period::Month => format!("{year:04}-{:02}", self.month?),
            Period::Day => format!("{year:04}-{:02}-{:02}", self.month?, self.day?),
        })
    }
}

/// As POSIX and Excel roughly agree.
fn century(year: u32) -> u32 {
    match year {
        ..69 => year + 2000,
        69..100 => year + 1900,
        _ => year,
    }
}

fn month_named(word: &str) -> Option<u32> {
    let has_it = |names: &&str| {
        word.chars().count() >= 3 && names.split(' ').any(|name| name.starts_with(word))
    };
    (1..)
        .zip(&MONTHS)
        .find(|(_, names)| has_it(names))
        .map(|found| found.0)
}

/// Without `12:30:05.123` or `3pm`, and the zone after it, such as `+02:00` or `(CET)`.
fn without_time(text: &str) -> String {
    let is_digit = |c: char| c.is_ascii_digit();
    let hour_end = |at: &usize| text[..*at].trim_end().ends_with(is_digit);
    let halves = ["am", "pm", "AM", "PM"]
        .into_iter()
        .filter_map(|half| text.find(half))
        .filter(hour_end);
    let Some(at) = text.find(':').or(halves.min()) else {
        return text.to_owned();
    };
    let (start, before) = (
        text[..at].trim_end(),
        text[..at].trim_end().trim_end_matches(is_digit),
    );
    // SAS puts a colon between the year and the hour.
    let before = if start.len() - before.len() > 2 {
        start
    } else {
        before
    };
    let is_zone = |word: &&str| {
        let name = word
            .trim_matches(['(', ')', ','])
            .split(['+', '-'])
            .next()
            .unwrap_or_default();
        let is_abbreviation = name.chars().all(|c| c.is_ascii_uppercase())
            && month_named(&name.to_lowercase()).is_none();
        is_abbreviation || matches!(name, "am" | "pm" | "a.m." | "p.m.")
    };
    let after = text[at..]
        .trim_start_matches(|c: char| is_digit(c) || c == ':' || c == '.')
        .split_whitespace();
    format!(
        "{before} {}",
        Vec::from_iter(after.skip_while(is_zone)).join(" ")
    )
}

/// A workbook's or a Parquet file's time as text.
pub(super) fn spelt(time: NaiveDateTime) -> String {
    match time.time() == NaiveTime::MIN {
        true => time.date().to_string(),
        false => time.to_string(),
    }
}
