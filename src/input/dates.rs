//! Dates in their common spellings. A date is taken as it is written, whatever its time zone.

use std::fmt;

use chrono::{DateTime, Datelike, Days, NaiveDate, NaiveDateTime, NaiveTime};

use super::cell::is_missing_mark;

/// Which column gives the column `period`, and how.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Dates {
    /// The name of the column that holds the dates.
    pub column: String,
    /// The length of the periods that dates are grouped into.
    pub period: Period,
    /// How the numbers of a date are ordered. When unset, it is the order that the column's dates allow.
    pub order: Option<DateOrder>,
}

/// A length of time that dates are grouped by. The periods' names sort in time. A shorter length is less.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Period {
    /// Days, named as `2024-03-05`.
    #[cfg_attr(feature = "cli", value(help = None))]
    Day,
    /// Months, named as `2024-03`.
    #[cfg_attr(feature = "cli", value(help = None))]
    Month,
    /// Quarters, named as `2024-Q1`.
    #[cfg_attr(feature = "cli", value(help = None))]
    Quarter,
    /// Years, named as `2024`.
    #[cfg_attr(feature = "cli", value(help = None))]
    Year,
}

/// How to read a date that is three numbers and does not start with a year of four digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// `05/03/24` is the 5th of March 2024.
    #[cfg_attr(feature = "cli", value(alias = "dmy", help = None))]
    #[serde(alias = "dmy")]
    DayFirst,
    /// `05/03/24` is the 3rd of May 2024.
    #[cfg_attr(feature = "cli", value(alias = "mdy", help = None))]
    #[serde(alias = "mdy")]
    MonthFirst,
    /// `05/03/24` is the 24th of March 2005.
    #[cfg_attr(feature = "cli", value(alias = "ymd", help = None))]
    #[serde(alias = "ymd")]
    YearFirst,
}

impl DateOrder {
    /// The orders that a column with these cells might be in.
    pub(crate) fn plausible_for<'a>(mut cells: impl Iterator<Item = &'a str>) -> &'static [Self] {
        match cells.any(Date::may_be_year_first) {
            true => &[Self::DayFirst, Self::MonthFirst, Self::YearFirst],
            false => &[Self::DayFirst, Self::MonthFirst],
        }
    }
}

impl fmt::Display for DateOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DayFirst => "day-first",
            Self::MonthFirst => "month-first",
            Self::YearFirst => "year-first",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
/// Words that say nothing about a date that has a day. In `3rd 2024` or `T3 2024` they would.
const FILLERS: [&str; 8] = ["st", "nd", "rd", "th", "er", "t", "日", "일"];
/// Words that say nothing about any date.
const CONNECTIVES: [&str; 10] = ["de", "del", "of", "at", "um", "uhr", "年", "月", "년", "월"];
const SEASONS: [&str; 5] = ["spring", "summer", "autumn", "fall", "winter"];
/// Any other mark might change the meaning, as in `<1900` or `~1850`.
const PUNCTUATION: &str = "-–/.,:_'’·()[]";
/// The time zones whose abbreviations do not end in `T`.
const ZONES: [&str; 8] = ["Z", "UTC", "MEZ", "MESZ", "MSK", "MSD", "WIB", "WITA"];

impl Date {
    pub fn is_missing(text: &str) -> bool {
        let other = text.trim().to_ascii_lowercase();
        is_missing_mark(text) || matches!(&*other, "" | "-" | "na" | "none")
    }

    /// Whether it is three numbers such as `24.03.05`, whose first and last may each be the year.
    pub fn may_be_year_first(text: &str) -> bool {
        let text = without_time(text);
        let is_short_number = |number: &str| number.len() <= 2;
        numbers_in(&text).map(is_short_number).eq([true; 3])
    }

    /// What a date that is a single number counts, if it is not a year, a month and a day.
    pub fn unit(text: &str) -> Option<&'static str> {
        count_of_time(whole_number(text.trim())?).map(|count| count.0)
    }

    /// None unless every word and mark is understood, since the rest might read as another date.
    pub fn parse(text: &str, order: DateOrder) -> Option<Self> {
        let text = text.trim();
        if text.len() > 100 || text.starts_with('-') {
            return None;
        }
        if let Some(digits) = whole_number(text) {
            return Self::of_number(digits);
        }
        let text = without_time(text).to_lowercase();
        let is_understood = |c: char| {
            c.is_ascii_digit() || c.is_alphabetic() || c.is_whitespace() || PUNCTUATION.contains(c)
        };
        if !text.chars().all(is_understood) {
            return None;
        }
        let words = text.split(|c: char| !c.is_alphabetic());
        let words = words.filter(|word| !word.is_empty() && !CONNECTIVES.contains(word));
        let (months, others): (Vec<_>, Vec<_>) =
            words.partition(|word| month_named(word).is_some());
        let numbers = numbers_in(&text).map(|number| Some((number.parse().ok()?, number.len())));
        let numbers: Vec<Number> = numbers.collect::<Option<_>>()?;
        // `mar` also starts Tuesday, and then a day and a month follow.
        let is_tuesday = text.starts_with("mar") && numbers.iter().any(|number| number.1 <= 2);
        let month = months.get(1).filter(|_| is_tuesday).or(months.first());
        let month = month.and_then(|word| month_named(word));
        let date = match (month, &others[..], &numbers[..]) {
            (
                None,
                ["q"],
                &[(year, 4), (quarter @ 1..=4, 1)] | &[(quarter @ 1..=4, 1), (year, 4)],
            ) => {
                let year = Self::new(year, None, None)?;
                return Some(Self {
                    quarter: Some(quarter),
                    ..year
                });
            }
            (None, [season], &[(year, 4)]) if SEASONS.contains(season) => {
                return Self::new(year, None, None);
            }
            (Some(month), ..) => Self::in_month(month, &numbers, &text, order)?,
            (None, _, [(_, 8)]) => Self::of_number(numbers_in(&text).next()?)?,
            (None, ..) => Self::of_numbers(&numbers, order)?,
        };
        let is_idle = |word: &&str| FILLERS.contains(word) || is_weekday(word);
        let is_understood = others.is_empty() || (date.day.is_some() && others.iter().all(is_idle));
        is_understood.then_some(date)
    }

    /// For a date that names its month. A range, as PubMed has, counts from its start.
    fn in_month(month: u32, numbers: &[Number], text: &str, order: DateOrder) -> Option<Self> {
        let starts_with_month = text.starts_with(char::is_alphabetic);
        let (year, day) = match *numbers {
            [(year, 4)] | [(year, 4), (_, 4)] => (year, None),
            // Excel's `Mar-24`.
            [(year, 2)] if starts_with_month && text.contains('-') => (century(year), None),
            [(year, 4), (day, _), ..] if !starts_with_month => (year, Some(day)),
            [(year, 2), (day, ..=2)] if !starts_with_month && order == DateOrder::YearFirst => {
                (century(year), Some(day))
            }
            [(day, _), (year, 4)] => (year, Some(day)),
            [(day, _), (year, 2)] => (century(year), Some(day)),
            _ => return None,
        };
        Self::new(year, Some(month), day)
    }

    fn of_numbers(numbers: &[Number], order: DateOrder) -> Option<Self> {
        match (numbers, order) {
            (&[(year, 4)] | &[(year, 4), (_, 4)], _) => Self::new(year, None, None),
            (&[(year, 4), (month, _)] | &[(month, _), (year, 4)], _) => {
                Self::new(year, Some(month), None)
            }
            (&[(year, 4), (month, _), (day, _)], _) => Self::new(year, Some(month), Some(day)),
            (&[(day, _), (month, _), (year, 2 | 4)], DateOrder::DayFirst)
            | (&[(month, _), (day, _), (year, 2 | 4)], DateOrder::MonthFirst)
            | (&[(year, 2), (month, _), (day, _)], DateOrder::YearFirst) => {
                Self::new(century(year), Some(month), Some(day))
            }
            _ => None,
        }
    }

    fn of_number(digits: &str) -> Option<Self> {
        if let Some((_, date)) = count_of_time(digits) {
            return Self::new(date.year() as u32, Some(date.month()), Some(date.day()));
        }
        let part = |range| digits.get(range).and_then(|part: &str| part.parse().ok());
        let year = part(0..4)?;
        match digits.len() {
            4 => Self::new(year, None, None),
            6 if (1500..2100).contains(&year) => Self::new(year, part(4..6), None),
            8 | 12 | 14 if year >= 1000 => Self::new(year, part(4..6), part(6..8)),
            _ => None,
        }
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

    /// A month or a quarter counts from its first day. None for a year alone, which may stand for a
    /// season or a range.
    pub fn days_since_1970(self) -> Option<i32> {
        let month = self.month.unwrap_or(3 * self.quarter? - 2);
        let date = NaiveDate::from_ymd_opt(self.year as i32, month, self.day.unwrap_or(1))?;
        Some(date.to_epoch_days())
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

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let periods = [Period::Day, Period::Month, Period::Quarter, Period::Year];
        let finest = periods.into_iter().find_map(|period| self.period(period));
        f.write_str(&finest.expect("every date has a year"))
    }
}

/// A value, and how many digits it was written with.
type Number = (u32, usize);

fn numbers_in(text: &str) -> impl Iterator<Item = &str> {
    let numbers = text.split(|c: char| !c.is_ascii_digit());
    numbers.filter(|number| !number.is_empty())
}

/// The digits of a date that is one number, without the fraction of a day or the time after a `T`.
fn whole_number(text: &str) -> Option<&str> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = match text.split_once('T') {
        Some((day, _)) if day.len() == 8 => (day, "0"),
        _ => text.split_once('.').unwrap_or((text, "0")),
    };
    (is_digits(whole) && is_digits(fraction) && (whole.len() > 4 || fraction == "0"))
        .then_some(whole)
}

/// The unit that a number of this size counts in, and the day that it comes to.
fn count_of_time(digits: &str) -> Option<(&'static str, NaiveDate)> {
    let number: i64 = digits.parse().ok()?;
    Some(match digits.len() {
        // These run from 1927 to 2173.
        5 => {
            let start = NaiveDate::from_ymd_opt(1899, 12, 30)?;
            (
                "Excel's days",
                start.checked_add_days(Days::new(number as u64))?,
            )
        }
        9 | 10 => (
            "Unix seconds",
            DateTime::from_timestamp(number, 0)?.date_naive(),
        ),
        12 if digits.starts_with("19") || digits.starts_with("20") => return None,
        12 | 13 => (
            "Unix milliseconds",
            DateTime::from_timestamp_millis(number)?.date_naive(),
        ),
        _ => return None,
    })
}

/// As POSIX and Excel roughly agree.
fn century(year: u32) -> u32 {
    match year {
        ..69 => year + 2000,
        69..100 => year + 1900,
        _ => year,
    }
}

/// None for a start that two months share, such as `jui`.
fn month_named(word: &str) -> Option<u32> {
    let has_it = |names: &str| {
        word.chars().count() >= 3 && names.split(' ').any(|name| name.starts_with(word))
    };
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| has_it(names));
    let (month, _) = months.next()?;
    months.next().is_none().then_some(month)
}

fn is_weekday(word: &str) -> bool {
    word.len() >= 2 && WEEKDAYS.split(' ').any(|day| day.starts_with(word))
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
    let start = text[..at].trim_end();
    let before = text[..at].trim_end().trim_end_matches(is_digit);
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
        let is_half = matches!(&*name.to_lowercase(), "am" | "pm" | "a.m." | "p.m.");
        name.is_empty()
            || is_half
            || ZONES.contains(&name)
            || (is_abbreviation && name.ends_with('T'))
    };
    let after = text[at..]
        .trim_start_matches(|c: char| is_digit(c) || ":.,".contains(c))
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
