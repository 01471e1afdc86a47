//! The periods of a dynamic model: how a column's dates or numbers fall into them, in training and afterwards.

mod cut;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::periods::PERIOD;
use super::{Column, Corpus};
use crate::input::{Date, DateOrder, Period};
use crate::message::{field, field_is};
use crate::{Error, Observer, Result};
use cut::Cut;

/// Each period has a whole table of topics.
const MAX_PERIODS: usize = 1000;

/// Each document's time, if it has one.
type Times = Vec<Option<f64>>;

/// Where the documents' times are, and what the user has said about their periods.
#[derive(Clone, Copy)]
pub(crate) struct TimeOptions<'a> {
    pub column: &'a str,
    pub are_dates: bool,
    pub period: Option<Period>,
    pub width: Option<f64>,
    pub order: Option<DateOrder>,
}

/// The periods that had documents in training, in the order of time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    column: String,
    cut: Cut,
    /// How dates were read, if the user or the dates themselves settled that.
    order: Option<DateOrder>,
    starts: Vec<f64>,
    documents: Vec<usize>,
}

/// Some documents' periods.
pub(crate) struct Placement {
    /// The column that gave them.
    pub column: String,
    /// Each one's period or the nearest. One without a time has the number of periods.
    pub periods: Vec<u32>,
    /// How many are of a period that the timeline lacks.
    pub moved: usize,
}

impl Timeline {
    /// Finds the periods and each document's, and tells the observer how.
    pub(crate) fn fit(
        options: TimeOptions,
        corpus: &Corpus,
        observer: &dyn Observer,
    ) -> Result<(Self, Placement)> {
        let option = field(if options.are_dates {
            "date_column"
        } else {
            "time_column"
        });
        let column = corpus.column(options.column, &option)?;
        let (cut, order, times) = if options.are_dates {
            let mut cut = Cut::EACH_VALUE;
            let choose = |dates: &[Option<Date>]| {
                cut = Cut::for_dates(dates, options.period, options.width);
                cut.period.expect("it is for dates")
            };
            let read = corpus.read_dates(&column.name, options.order, choose)?;
            read.note.iter().try_for_each(|note| observer.guess(note))?;
            (cut, read.order, cut.times_of(&read.dates))
        } else {
            let times = numbers(column, corpus)?;
            (Cut::for_numbers(&times, options.width), None, times)
        };
        let mut starts = Vec::from_iter(times.iter().flatten().map(|&time| cut.start_of(time)));
        starts.sort_unstable_by(f64::total_cmp);
        let runs = starts.chunk_by(f64::eq).map(|run| (run[0], run.len()));
        let (starts, documents) = runs.unzip();
        let timeline = Self {
            column: column.name.clone(),
            cut,
            order,
            starts,
            documents,
        };
        timeline
            .check_size()
            .map_err(|problem| Error::input(corpus.name(), problem))?;
        observer.guess(&timeline.describe())?;
        let placement = timeline.place(column, &times);
        Ok((timeline, placement))
    }

    fn check_size(&self) -> std::result::Result<(), String> {
        let column = &self.column;
        let options = self.options_of_length();
        match self.len() {
            0 => Err(format!(
                "no document has a time in `{column:.60}` that is exact enough for a period"
            )),
            1 => Err(format!(
                "a dynamic model needs two periods, and all times in `{column:.60}` are in {}\n  \
                 Take shorter periods with {options}, or train LDA.",
                self.name(0)
            )),
            2..=MAX_PERIODS if self.is_sound() => Ok(()),
            2..=MAX_PERIODS => Err(format!(
                "the times in `{column:.60}` are too large or too close to compute with\n  Give them in other units."
            )),
            periods => Err(format!(
                "the times in `{column:.60}` make {periods} periods, and a dynamic model takes at most {MAX_PERIODS}\n  \
                 Take longer periods with {options}."
            )),
        }
    }

    fn options_of_length(&self) -> String {
        match self.cut.period {
            Some(_) => format!("{} or {}", field("period"), field("period_width")),
            None => field("period_width"),
        }
    }

    /// It follows "took".
    fn describe(&self) -> String {
        let each = match (self.cut.period, self.cut.width) {
            (_, None) => "one for each value".to_owned(),
            (Some(period), Some(1.0)) => format!("each a {}", period.noun()),
            (Some(period), Some(width)) => format!("each of {width} {}s", period.noun()),
            (None, Some(width)) => format!("each {width} wide"),
        };
        format!(
            "{} periods from `{:.60}`, {each}: the first is {}, and the last {} ({} sets their length)",
            self.len(),
            self.column,
            self.name(0),
            self.name(self.len() - 1),
            self.options_of_length()
        )
    }

    /// Whether it can be computed with, which a timeline from a file need not be.
    pub(crate) fn is_sound(&self) -> bool {
        const MIN_GAP: f64 = 1e-100;
        (2..=MAX_PERIODS).contains(&self.len())
            && self.documents.len() == self.len()
            && self
                .documents
                .iter()
                .all(|&count| count <= u32::MAX as usize)
            && self.starts.iter().all(|&start| self.cut.suits(start))
            && self.gaps().all(|gap| gap >= MIN_GAP)
    }

    /// The column that has the documents' times, and the order of any dates in it.
    ///
    /// Dates that the user has named come first, and then the model's own column. A column `period` stands in for
    /// that if it has periods of dates that are short enough.
    fn source<'c>(&self, corpus: &'c Corpus) -> Option<(&'c Column, Option<DateOrder>)> {
        let named = || {
            let dates = self.cut.period.and(corpus.dates.as_ref())?;
            let column = corpus.column(&dates.column, "").ok()?;
            Some((column, dates.order.or(self.order_in(&column.name))))
        };
        let own = || Some((corpus.column(&self.column, "").ok()?, self.order));
        let periods = || Some((corpus.periods().filter(|it| self.cut.can_place(it))?, None));
        named().or_else(own).or_else(periods)
    }

    /// The order of the training dates, if this is their column.
    pub(crate) fn order_in(&self, column: &str) -> Option<DateOrder> {
        (self.order).filter(|_| column.eq_ignore_ascii_case(&self.column))
    }

    /// Whether training would find the documents' times where inference does, and read them alike.
    pub(crate) fn reads_as_in_training(&self, corpus: &Corpus) -> bool {
        self.source(corpus).is_some_and(|(column, order)| {
            column.name.eq_ignore_ascii_case(&self.column) && order == self.order
        })
    }

    fn times<'c>(&self, corpus: &'c Corpus) -> Result<Option<(&'c Column, Times)>> {
        let Some((column, order)) = self.source(corpus) else {
            return Ok(None);
        };
        let times = match self.cut.period {
            Some(period) => {
                let read = corpus.read_dates(&column.name, order, |_| period)?;
                self.cut.times_of(&read.dates)
            }
            None => numbers(column, corpus)?,
        };
        Ok(Some((column, times)))
    }

    /// The documents' periods, or None if they have no column for that.
    pub(crate) fn place_documents(&self, corpus: &Corpus) -> Result<Option<Placement>> {
        let times = self.times(corpus)?;
        Ok(times.map(|(column, times)| self.place(column, &times)))
    }

    /// The part of the documents that have a time.
    pub(crate) fn dated_share(&self, corpus: &Corpus) -> Result<f64> {
        let times = self.times(corpus)?;
        let dated = times.map_or(0, |(_, times)| times.iter().flatten().count());
        Ok(dated as f64 / corpus.document_count().max(1) as f64)
    }

    /// Gives documents that have times and no column `period` one, with periods as long as these.
    pub(crate) fn add_periods_to(&self, corpus: &mut Corpus) -> Result<()> {
        if corpus.column(PERIOD, "").is_err()
            && let Some((_, times)) = self.times(corpus)?
        {
            let name = |time: f64| self.cut.name_of(self.cut.start_of(time));
            let names = times
                .into_iter()
                .map(|time| time.map(name).unwrap_or_default());
            corpus.add_column(PERIOD, names.collect());
        }
        Ok(())
    }

    /// A stray period is nearest only to its own times, since its topics rest on next to no text.
    fn place(&self, column: &Column, times: &[Option<f64>]) -> Placement {
        let usual = self.without_strays();
        let mut moved = 0;
        let mut nearest = |time: f64| {
            let start = self.cut.start_of(time);
            let next = self.starts.partition_point(|&other| other < start);
            if self.starts.get(next) == Some(&start) {
                return next;
            }
            let [earlier, later] =
                [next.saturating_sub(1), next].map(|at| at.clamp(usual.start, usual.end - 1));
            let is_earlier = start - self.starts[earlier] <= self.starts[later] - start;
            moved += 1;
            if is_earlier { earlier } else { later }
        };
        let periods = (times.iter()).map(|time| time.map_or(self.len(), &mut nearest) as u32);
        Placement {
            column: column.name.clone(),
            periods: periods.collect(),
            moved,
        }
    }

    /// The column of dates or of numbers that gives a document's time.
    pub fn column(&self) -> &str {
        &self.column
    }

    /// What times count, if they are dates.
    pub fn period(&self) -> Option<Period> {
        self.cut.period
    }

    /// The time that a period spans. None if each of a column's numbers is a period.
    pub fn width(&self) -> Option<f64> {
        self.cut.width
    }

    /// When each period begins: as a number of the column, or in [`Period::place_of`]'s count.
    pub fn starts(&self) -> &[f64] {
        &self.starts
    }

    /// How many training documents each period had.
    pub fn documents(&self) -> &[usize] {
        &self.documents
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len()
    }

    /// The time from each period to the next.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = f64> {
        self.starts.windows(2).map(|pair| pair[1] - pair[0])
    }

    /// Such as `2024-03` or `1790 to 1799`.
    pub fn name(&self, period: usize) -> String {
        self.cut.name_of(self.starts[period])
    }

    /// What a drift is for each of, such as `month`.
    pub(crate) fn unit(&self) -> String {
        match self.cut.period {
            Some(period) => period.noun().to_owned(),
            None => format!("unit of `{:.60}`", self.column),
        }
    }

    /// The periods but for a few far ones at either end, which are likely to be wrong times.
    pub(crate) fn without_strays(&self) -> Range<usize> {
        Period::without_strays(&self.starts, &self.documents)
    }
}

impl Placement {
    /// How many documents have no time, with the first of them. None if all have one.
    pub fn undated(&self, timeline: &Timeline, corpus: &Corpus) -> Option<String> {
        let is_undated = |&document: &usize| self.periods[document] as usize == timeline.len();
        let mut undated = (0..self.periods.len()).filter(is_undated);
        let first = undated.next()?;
        Some(format!(
            "documents whose `{:.60}` is missing or too coarse for a period: {} of {}, such as document {:.60}",
            self.column,
            1 + undated.count(),
            self.periods.len(),
            &corpus.ids()[first]
        ))
    }
}

/// A column's numbers. A cell may be missing, but holds nothing else.
fn numbers(column: &Column, corpus: &Corpus) -> Result<Times> {
    let number = |(document, cell): (usize, &str)| match cell.trim().parse::<f64>() {
        // Adding zero makes one time of 0 and -0.
        Ok(number) if number.is_finite() => Ok(Some(number + 0.0)),
        _ if Date::is_missing(cell) => Ok(None),
        _ => {
            let advice = match Date::parse(cell, DateOrder::DayFirst) {
                Some(_) => format!(
                    "A model reads dates if it is trained with {}.",
                    field("date_column")
                ),
                None => "Correct it, or leave it empty.".to_owned(),
            };
            let problem = format!(
                "{}: `{cell:.60}` (document {:.60}) is not a number\n  {advice}",
                field_is("time_column", &column.name),
                &corpus.ids()[document]
            );
            Err(Error::input(corpus.name(), problem))
        }
    };
    column.values.iter().enumerate().map(number).collect()
}
