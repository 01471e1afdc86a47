//! The column `period`, from a column of dates.

use super::{Column, Corpus};
use crate::input::{Date, DateOrder, Dates, Period};
use crate::store::Strings;
use crate::{Error, Observer, Result};

pub(super) const PERIOD: &str = "period";

/// A column's periods under one order of day and month, or the first document whose date has none.
type Periods = std::result::Result<Strings, usize>;

impl Column {
    /// The kind of its values, if it is the column `period` and they are all of one kind.
    pub fn period(&self) -> Option<Period> {
        let filled = self
            .values
            .iter()
            .filter(|value| self.name == PERIOD && !value.is_empty());
        let mut kinds = filled.map(|value| Some(Period::place_of(value)?.0));
        let first = kinds.next()??;
        kinds.all(|kind| kind == Some(first)).then_some(first)
    }

    /// A group for each value in each period, such as `Green, 2024-Q1`. With one period the groups stay.
    pub fn split_by(&self, periods: &Self) -> Self {
        let mut dated = periods.values.iter().filter(|period| !period.is_empty());
        let first = dated.next();
        if self == periods || dated.all(|period| Some(period) == first) {
            return self.clone();
        }
        let both = |(value, period): (&str, &str)| match value.trim() {
            value if value.is_empty() || period.is_empty() => String::new(),
            value => format!("{value}, {period}"),
        };
        Self {
            name: format!("{} by period", self.name),
            values: self
                .values
                .iter()
                .zip(periods.values.iter())
                .map(both)
                .collect(),
        }
    }
}

impl Corpus {
    /// The column that [`add_periods`](Self::add_periods) made, if there is one.
    pub fn periods(&self) -> Option<&Column> {
        let column = self.column(PERIOD, "").ok()?;
        column.period().map(|_| column)
    }

    /// Adds the column `period`.
    pub fn add_periods(&mut self, dates: &Dates, observer: &dyn Observer) -> Result<()> {
        let values = &self.column(&dates.column, "--date-column")?.values;
        let under = |order| periods(values, order, dates.period);
        let example = |at: usize| format!("`{:.60}` (document {:.60})", &values[at], &self.ids[at]);
        let fault = |problem: String| {
            Error::input(
                &self.name,
                format_args!("--date-column {}: {problem}", dates.column),
            )
        };
        let mut orders = vec![DateOrder::DayFirst, DateOrder::MonthFirst];
        orders.extend(
            values
                .iter()
                .any(Date::may_be_year_first)
                .then_some(DateOrder::YearFirst),
        );
        let orders = dates.order.map_or(orders, |order| vec![order]);
        let (mut readings, mut failures) = (Vec::new(), Vec::new());
        for &order in &orders {
            match under(order) {
                Ok(periods) => readings.push(periods),
                Err(at) => failures.push(at),
            }
        }
        let Some(periods) = readings.pop() else {
            let is_date = |&at: &usize| {
                orders
                    .iter()
                    .any(|&order| Date::parse(&values[at], order).is_some())
            };
            return Err(fault(match failures.iter().find(|at| !is_date(at)) {
                Some(&at) if dates.order.is_some() => {
                    format!("{} is not a date in that --date-order", example(at))
                }
                Some(&at) => format!(
                    "{} is not a date\n  Write it as 2024-03-05, or leave it empty.",
                    example(at)
                ),
                None => format!(
                    "{} is day-first and {} month-first\n  Write all the dates one way, such as 2024-03-05.",
                    example(failures[1]),
                    example(failures[0])
                ),
            }));
        };
        if let Some(at) =
            (0..periods.len()).find(|&at| readings.iter().any(|other| other[at] != periods[at]))
        {
            return Err(fault(format!(
                "dates such as {} can be read in more than one order\n  \
                 Say which with --date-order day-first, month-first or year-first.",
                example(at)
            )));
        }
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
