//! The column `period`, from a column of dates.

use super::Corpus;
use crate::input::{Date, DateOrder, Dates, Period};
use crate::store::Strings;
use crate::{Error, Observer, Result};

pub(super) const PERIOD: &str = "period";

/// A column's periods under one order of day and month, or the first document whose date has none.
type Periods = std::result::Result<Strings, usize>;

impl Corpus {
    pub(super) fn add_periods(&mut self, dates: &Dates, observer: &dyn Observer) -> Result<()> {
        let values = &self.column(&dates.column, "--date-column")?.values;
        let under = |order| periods(values, order, dates.period);
        let example = |at: usize| format!("`{:.60}` (document {:.60})", &values[at], &self.ids[at]);
        let fault = |problem: String| {
            Error::input(
                &self.name,
                format_args!("--date-column {}: {problem}", dates.column),
            )
        };
        let both = match dates.order {
            Some(order) => [under(order), under(order)],
            None => [DateOrder::DayFirst, DateOrder::MonthFirst].map(under),
        };
        let periods = match both {
            [Ok(a), Ok(b)] => match (0..a.len()).find(|&at| a[at] != b[at]) {
                None => a,
                Some(at) => {
                    return Err(fault(format!(
                        "dates such as {} may be day-first or month-first\n  \
                         Say which with --date-order day-first or --date-order month-first.",
                        example(at)
                    )));
                }
            },
            [Ok(periods), Err(_)] | [Err(_), Ok(periods)] => periods,
            [Err(a), Err(b)] => {
                let is_date = |at: usize| {
                    let mut orders = [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter();
                    dates.order.is_none()
                        && orders.any(|order| Date::parse(&values[at], order).is_some())
                };
                return Err(fault(match [a, b].into_iter().find(|&at| !is_date(at)) {
                    Some(at) if dates.order.is_some() => {
                        format!("{} is not a date in that --date-order", example(at))
                    }
                    Some(at) => format!(
                        "{} is not a date\n  Write it as 2024-03-05, or leave it empty.",
                        example(at)
                    ),
                    None => format!(
                        "{} is day-first and {} month-first\n  Write all the dates one way, such as 2024-03-05.",
                        example(b),
                        example(a)
                    ),
                }));
            }
        };
        let undated = periods.iter().filter(|period| period.is_empty()).count();
        if let Some(at) = periods.iter().position(str::is_empty) {
            let problem = format!(
                "documents whose date is missing or too coarse, and whose period is empty: {undated}, such as {}",
                example(at)
            );
            if undated == periods.len() {
                return Err(fault(format!(
                    "{problem}\n  For years alone, give --period year."
                )));
            }
            observer.warn(&problem)?;
        }
        self.add_column(PERIOD, periods);
        Ok(())
    }
}

fn periods(values: &Strings, order: DateOrder, period: Period) -> Periods {
    let of = |(at, value): (usize, &str)| match Date::is_missing(value) {
        true => Ok(String::new()),
        false => Ok(Date::parse(value, order)
            .ok_or(at)?
            .period(period)
            .unwrap_or_default()),
    };
    values.iter().enumerate().map(of).collect()
}
