//! The column `period`, from a column of dates.

use super::{Column, Corpus};
use crate::input::{Date, DateOrder, Dates, Period};
use crate::message::{field, field_is};
use crate::store::Strings;
use crate::{Error, Observer, Result};

pub(super) const PERIOD: &str = "period";

impl Column {
    /// The kind of its values, if it is the column `period` and they are all of one kind.
    pub(crate) fn period(&self) -> Option<Period> {
        let filled = self
            .values
            .iter()
            .filter(|value| self.name == PERIOD && !value.is_empty());
        let mut kinds = filled.map(|value| Some(Period::place_of(value)?.0));
        let first = kinds.next()??;
        kinds.all(|kind| kind == Some(first)).then_some(first)
    }

    /// A group for each value in each period, such as `Green, 2024-Q1`. With one period the groups stay.
    pub(crate) fn split_by(&self, periods: &Self) -> Self {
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

    /// Adds the column `period`, and reports how the dates were read.
    pub fn add_periods(&mut self, dates: &Dates, observer: &dyn Observer) -> Result<()> {
        let read = self.read_dates(&dates.column, dates.order, |_| dates.period)?;
        read.note.iter().try_for_each(|note| observer.guess(note))?;
        let period = |date: &Option<Date>| date.and_then(|date| date.period(dates.period));
        let periods = Strings::from_iter(
            read.dates
                .iter()
                .map(|date| period(date).unwrap_or_default()),
        );
        let column = self.date_column(&dates.column, dates.order)?;
        let undated = periods.iter().filter(|period| period.is_empty()).count();
        if let Some(at) = periods.iter().position(str::is_empty) {
            let problem = format!(
                "documents whose date is missing or too coarse, and whose period is empty: {undated}, such as {}",
                column.example(at)
            );
            if undated == periods.len() {
                return Err(column.fault(format!(
                    "{problem}\n  For years alone, give {}.",
                    field_is("period", "year")
                )));
            }
            observer.warn(&problem)?;
        }
        self.add_column(PERIOD, periods);
        self.note_dates(dates);
        Ok(())
    }

    /// Has a dynamic model read these dates in place of its own column's, if the corpus has their column.
    pub(crate) fn note_dates(&mut self, dates: &Dates) {
        if self.column(&dates.column, "").is_ok() {
            self.dates = Some(dates.clone());
        }
    }

    /// Has a dynamic model read its `own` column, if the corpus has it, whichever was named when it was prepared.
    pub(crate) fn yield_dates_to(&mut self, own: &str) {
        if self.column(own, "").is_ok() {
            (self.dates).take_if(|dates| !dates.column.eq_ignore_ascii_case(own));
        }
    }

    /// For training, whose own options say where the dates are.
    pub(crate) fn forget_dates(&mut self) {
        self.dates = None;
    }

    /// A column's dates. `choose` says from them which periods they are for, since orders of day and month that
    /// give the same periods need not be told apart.
    pub(super) fn read_dates(
        &self,
        name: &str,
        order: Option<DateOrder>,
        choose: impl FnOnce(&[Option<Date>]) -> Period,
    ) -> Result<ReadDates> {
        let column = self.date_column(name, order)?;
        column
            .dates(choose)
            .map_err(|problem| column.fault(problem))
    }

    fn date_column<'a>(
        &'a self,
        name: &'a str,
        order: Option<DateOrder>,
    ) -> Result<DateColumn<'a>> {
        Ok(DateColumn {
            corpus: self,
            name,
            values: &self.column(name, &field("date_column"))?.values,
            order,
        })
    }
}

pub(super) struct ReadDates {
    pub dates: Vec<Option<Date>>,
    /// The order that was given, or the only one that fits.
    pub order: Option<DateOrder>,
    /// How they were read, if there is any date.
    pub note: Option<String>,
}

struct DateColumn<'a> {
    corpus: &'a Corpus,
    name: &'a str,
    values: &'a Strings,
    order: Option<DateOrder>,
}

/// A column's dates under one order of day, month and year.
struct Reading {
    order: DateOrder,
    dates: Vec<Option<Date>>,
}

impl Reading {
    /// Such as `2023-11-02 to 2024-03-31`.
    fn range(&self) -> Option<String> {
        let dates = || self.dates.iter().flatten();
        Some(format!("{} to {}", dates().min()?, dates().max()?))
    }
}

impl DateColumn<'_> {
    fn fault(&self, problem: String) -> Error {
        let option = field_is("date_column", self.name);
        Error::input(&self.corpus.name, format_args!("{option}: {problem}"))
    }

    /// An error is what to tell the user.
    fn dates(
        &self,
        choose: impl FnOnce(&[Option<Date>]) -> Period,
    ) -> std::result::Result<ReadDates, String> {
        let orders = self.orders();
        let mut readings = Vec::new();
        let mut failures = Vec::new();
        for &order in &orders {
            match self.read(order) {
                Ok(reading) => readings.push(reading),
                Err(at) => failures.push(at),
            }
        }
        let Some((reading, rivals)) = readings.split_first() else {
            return Err(self.unreadable(&orders, &failures));
        };
        let length = choose(&reading.dates);
        let period = |date: Option<Date>| date?.period(length);
        let is_disputed = |&at: &usize| {
            let mut dates = rivals.iter().map(|rival| rival.dates[at]);
            dates.any(|date| date != reading.dates[at] && period(date) != period(reading.dates[at]))
        };
        if let Some(at) = (0..self.values.len()).find(is_disputed) {
            return Err(self.ambiguous(&readings, at));
        }
        Ok(ReadDates {
            order: rivals.is_empty().then_some(reading.order),
            note: self.note(&readings, length, failures.first().copied()),
            dates: readings.swap_remove(0).dates,
        })
    }

    fn orders(&self) -> Vec<DateOrder> {
        match self.order {
            Some(order) => vec![order],
            None => DateOrder::plausible_for(self.values.iter()).to_vec(),
        }
    }

    /// An error is the first document whose date does not fit the order.
    fn read(&self, order: DateOrder) -> std::result::Result<Reading, usize> {
        let date = |(at, value): (usize, &str)| match Date::is_missing(value) {
            true => Ok(None),
            false => Date::parse(value, order).map(Some).ok_or(at),
        };
        let dates = self.values.iter().enumerate().map(date);
        Ok(Reading {
            order,
            dates: dates.collect::<std::result::Result<_, _>>()?,
        })
    }

    /// `decisive` is a document whose date has ruled another order out.
    fn note(
        &self,
        readings: &[Reading],
        period: Period,
        decisive: Option<usize>,
    ) -> Option<String> {
        let reading = &readings[0];
        let at = decisive.or_else(|| reading.dates.iter().position(Option::is_some))?;
        let value = &self.values[at];
        let is_ordered = Date::may_be_year_first(value)
            || Date::parse(value, DateOrder::DayFirst) != Date::parse(value, DateOrder::MonthFirst);
        let how = match Date::unit(value) {
            Some(unit) => unit.to_owned(),
            None if is_ordered => {
                let orders = readings.iter().map(|reading| reading.order.to_string());
                Vec::from_iter(orders).join(" or ")
            }
            None => "written".to_owned(),
        };
        // Where several orders remain, they agree only on the periods.
        let is_settled = readings.iter().all(|other| other.dates == reading.dates);
        let shown = |date: &Date| match is_settled {
            true => Some(date.to_string()),
            false => date.period(period),
        };
        let dates = || reading.dates.iter().flatten();
        Some(format!(
            "the dates in `{:.60}` as {how} (`{value:.60}` is {}), from {} to {}",
            self.name,
            shown(&reading.dates[at]?)?,
            shown(dates().min()?)?,
            shown(dates().max()?)?,
        ))
    }

    fn ambiguous(&self, readings: &[Reading], at: usize) -> String {
        let choices = readings.iter().map(|reading| {
            let range = reading.range().unwrap_or_default();
            format!(
                "\n  With {}, they run from {range}.",
                field_is("date_order", reading.order)
            )
        });
        format!(
            "dates such as {} can be read in more than one order; say which{}",
            self.example(at),
            String::from_iter(choices)
        )
    }

    /// `failures` has the first document that does not fit each of the orders.
    fn unreadable(&self, orders: &[DateOrder], failures: &[usize]) -> String {
        let fits = |at: usize, order: DateOrder| Date::parse(&self.values[at], order).is_some();
        let order_of = |at: usize| orders.iter().position(|&order| fits(at, order));
        // The order that went furthest is the likeliest, so its failure is the odd one out.
        let last = *failures.iter().max().expect("there is an order");
        match order_of(last) {
            None if self.order.is_some() => {
                format!(
                    "{} is not a date in that {}",
                    self.example(last),
                    field("date_order")
                )
            }
            None => format!(
                "{} is not a date\n  Write it as 2024-03-05, or leave it empty.",
                self.example(last)
            ),
            Some(order) => format!(
                "{} is {} and {} {}\n  Write all the dates one way, such as 2024-03-05.",
                self.example(failures[order]),
                orders[order_of(failures[order]).expect("it fits the order that went furthest")],
                self.example(last),
                orders[order]
            ),
        }
    }

    fn example(&self, at: usize) -> String {
        format!(
            "`{:.60}` (document {:.60})",
            &self.values[at], &self.corpus.ids[at]
        )
    }
}
