//! How time is cut into periods, and how that is chosen.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::corpus::Column;
use crate::input::{Date, Period};

/// Unless the user says otherwise, periods are the shortest of which there are at most so many.
const DEFAULT_PERIODS: usize = 30;
/// A column with at most so many different numbers is taken to number the periods itself.
const MAX_NUMBERED_PERIODS: usize = 50;
/// A period is too short if over this part of the dates are too coarse for it.
const MAX_COARSE_PART: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Cut {
    /// What times count, if they are dates.
    pub period: Option<Period>,
    /// The time that a period spans. Without it, each time is a period.
    pub width: Option<f64>,
}

/// 1, 2, 5, 10, 20 and so on, from ten to this power.
fn round_widths(power: i32) -> impl Iterator<Item = f64> {
    let of_power = |power| [1, 2, 5].map(|digit| format!("{digit}e{power}"));
    let widths = (power..=f64::MAX_10_EXP).flat_map(of_power);
    widths.map(|width| width.parse().expect("it is a number"))
}

/// Without the error of a product such as 3 x 0.1.
fn tidy(number: f64) -> f64 {
    format!("{number:.14e}").parse().expect("it is a number")
}

fn time_of(date: Date, period: Period) -> Option<f64> {
    Some(Period::place_of(&date.period(period)?)?.1 as f64)
}

impl Cut {
    pub const EACH_VALUE: Self = Self {
        period: None,
        width: None,
    };

    fn of_dates(period: Period, width: f64) -> Self {
        Self {
            period: Some(period),
            width: Some(width),
        }
    }

    /// `period` and `width` are what the user gave.
    pub fn for_dates(dates: &[Option<Date>], period: Option<Period>, width: Option<f64>) -> Self {
        if let Some(period) = period {
            return Self::of_dates(period, width.unwrap_or(1.0));
        }
        let mut counts = BTreeMap::<Date, f64>::new();
        for &date in dates.iter().flatten() {
            *counts.entry(date).or_default() += 1.0;
        }
        let suits = |&(period, width): &(Period, f64)| {
            let coarse = counts
                .iter()
                .filter(|(date, _)| date.period(period).is_none());
            let coarse: f64 = coarse.map(|(_, count)| count).sum();
            let times = counts.keys().filter_map(|&date| time_of(date, period));
            coarse <= MAX_COARSE_PART * counts.values().sum::<f64>()
                && Self::of_dates(period, width).has_few_periods(times)
        };
        let short = [
            (Period::Day, 1.0),
            (Period::Day, 7.0),
            (Period::Month, 1.0),
            (Period::Quarter, 1.0),
        ];
        let years = round_widths(0).map(|width| (Period::Year, width));
        let found = short.into_iter().chain(years).find(suits);
        let (period, width) = found.expect("every date has a year");
        Self::of_dates(period, width)
    }

    pub fn for_numbers(times: &[Option<f64>], width: Option<f64>) -> Self {
        let mut distinct = Vec::from_iter(times.iter().flatten().copied());
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let of_width = |width| Self {
            period: None,
            width,
        };
        if width.is_some() || distinct.len() <= MAX_NUMBERED_PERIODS {
            return of_width(width);
        }
        // The middle half is no wider for a few wrong times.
        let spread = distinct[3 * distinct.len() / 4] - distinct[distinct.len() / 4];
        let power = libm::log10(spread / DEFAULT_PERIODS as f64).clamp(-300.0, 300.0);
        let mut cuts = round_widths(power.floor() as i32).map(|width| of_width(Some(width)));
        cuts.find(|cut| cut.has_few_periods(distinct.iter().copied()))
            .expect("the widest period holds all times of one sign")
    }

    /// `times` rise.
    fn has_few_periods(self, times: impl Iterator<Item = f64>) -> bool {
        let mut last = None;
        let starts = times.map(|time| self.start_of(time));
        let mut distinct = starts.filter(|&start| last.replace(start) != Some(start));
        distinct.nth(DEFAULT_PERIODS).is_none()
    }

    /// None for a date that is missing, or too coarse.
    pub fn times_of(self, dates: &[Option<Date>]) -> Vec<Option<f64>> {
        let time = |date: &Option<Date>| time_of((*date)?, self.period?);
        dates.iter().map(time).collect()
    }

    /// When the period of this time begins.
    pub fn start_of(self, time: f64) -> f64 {
        /// So that 0.3 is not just short of 3 x 0.1.
        const SLACK: f64 = 1e-9;
        // Day 1 was a Monday, so weeks begin on one.
        let origin = f64::from(u8::from(self.period == Some(Period::Day)));
        match self.width {
            Some(width) => origin + width * ((time - origin) / width + SLACK).floor(),
            None => time,
        }
    }

    /// Whether a period can begin then, and be named.
    pub fn suits(self, start: f64) -> bool {
        let largest = if self.period.is_some() { 1e9 } else { 1e100 };
        let has_width = match self.width {
            Some(width) => width > 0.0 && width <= largest,
            None => self.period.is_none(),
        };
        has_width && start.abs() <= largest
    }

    /// Whether this is a column of periods as semlat names them, each within one of its own.
    pub fn can_place(self, column: &Column) -> bool {
        let is_named = |kind: Period| {
            let mut names = column.values.iter().filter(|name| !name.is_empty());
            names.all(|name| Period::place_of(name).is_some_and(|(_, at)| kind.name_of(at) == name))
        };
        let kinds = column.period().zip(self.period);
        kinds.is_some_and(|(theirs, own)| theirs <= own && is_named(theirs))
    }

    pub fn name_of(self, start: f64) -> String {
        let name = |time: f64| match self.period {
            Some(period) => period.name_of(time as i64),
            None => tidy(time).to_string(),
        };
        match self.width {
            None if self.period.is_none() => start.to_string(),
            None | Some(1.0) => name(start),
            Some(width) if width.fract() == 0.0 => {
                format!("{} to {}", name(start), name(start + width - 1.0))
            }
            Some(width) => format!("{} to {}", name(start), name(start + width)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::DateOrder;

    fn first_name(dates: impl Iterator<Item = String>) -> String {
        let dates = Vec::from_iter(dates.map(|date| Date::parse(&date, DateOrder::DayFirst)));
        let cut = Cut::for_dates(&dates, None, None);
        cut.name_of(cut.start_of(cut.times_of(&dates)[0].unwrap()))
    }

    #[test]
    fn dates_get_the_shortest_periods_of_which_there_are_few() {
        let (_, friday) = Period::place_of("2024-03-01").unwrap();
        let days = |count: i64| (0..count).map(move |day| Period::Day.name_of(friday + day));
        assert_eq!(first_name(days(30)), "2024-03-01");
        assert_eq!(first_name(days(31)), "2024-02-26 to 2024-03-03");
        assert_eq!(first_name(days(366)), "2024-03");
        assert_eq!(first_name(days(1500)), "2024-Q1");
        assert_eq!(first_name(days(4000)), "2024");
        let years = |end| (1793..end).map(|year: i32| year.to_string());
        assert_eq!(first_name(years(1796)), "1793");
        assert_eq!(first_name(years(2022)), "1790 to 1799");
    }

    #[test]
    fn many_numbers_get_periods_of_a_round_width() {
        let tenths = Vec::from_iter((0..250).map(|at| Some(f64::from(at) / 100.0)));
        assert_eq!(Cut::for_numbers(&tenths[..50], None), Cut::EACH_VALUE);
        let cut = Cut::for_numbers(&tenths, None);
        assert_eq!(cut.name_of(cut.start_of(0.3)), "0.3 to 0.4");
        assert_eq!(cut.name_of(cut.start_of(-0.01)), "-0.1 to 0");
    }
}
