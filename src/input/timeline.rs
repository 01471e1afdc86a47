//! Periods as whole numbers, so that a gap in time is a gap on an axis.

use std::ops::{Range, Sub};

use chrono::{Datelike, NaiveDate};

use super::dates::Period;

impl Period {
    /// Its name in a sentence, such as `month`.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Month => "month",
            Self::Quarter => "quarter",
            Self::Year => "year",
        }
    }

    /// The kind of a period such as `2024-03`, and how many of that kind came before it.
    pub fn place_of(name: &str) -> Option<(Self, i64)> {
        let parts = Vec::from_iter(name.split('-'));
        let year: i32 = parts[0].parse().ok()?;
        let within = |count: i64, part: &str| {
            Some(
                count * i64::from(year)
                    + part
                        .parse::<i64>()
                        .ok()
                        .filter(|n| (1..=count).contains(n))?
                    - 1,
            )
        };
        Some(match parts[1..] {
            [] => (Self::Year, year.into()),
            [part] if let Some(quarter) = part.strip_prefix('Q') => {
                (Self::Quarter, within(4, quarter)?)
            }
            [month] => (Self::Month, within(12, month)?),
            [month, day] => {
                let date = NaiveDate::from_ymd_opt(year, month.parse().ok()?, day.parse().ok()?)?;
                (Self::Day, date.num_days_from_ce().into())
            }
            _ => return None,
        })
    }

    /// Cuts rising places where a gap is so unusually long that a line across it would mislead.
    pub(crate) fn stretches(places: &[i64]) -> Vec<Range<usize>> {
        let mut gaps = Vec::from_iter(places.windows(2).map(|pair| pair[1] - pair[0]));
        gaps.sort_unstable();
        let longest = 4 * gaps.get(gaps.len().saturating_sub(1) / 2).unwrap_or(&1);
        let lens = places.chunk_by(|a, b| b - a <= longest).map(<[i64]>::len);
        Vec::from_iter(lens.scan(0, |end, len| Some(std::mem::replace(end, *end + len)..*end)))
    }

    /// Leaves out places at either end that lie further from the others than those span, and have at most
    /// 1% of the documents.
    pub(crate) fn without_strays<T>(places: &[T], documents: &[usize]) -> Range<usize>
    where
        T: Copy + Default + PartialOrd + Sub<Output = T>,
    {
        let few = documents.iter().sum::<usize>() / 100;
        let trimmable = |counts: &mut dyn Iterator<Item = &usize>| {
            let sums = counts.scan(0, |sum, count| {
                *sum += count;
                Some(*sum)
            });
            sums.take_while(|&sum| sum <= few).count()
        };
        let len = places.len();
        let first = trimmable(&mut documents.iter());
        let last = trimmable(&mut documents.iter().rev());
        let stands_apart = |shown: &Range<usize>| {
            let span = places[shown.end - 1] - places[shown.start];
            let is_far = |at: usize| at == 0 || at == len || places[at] - places[at - 1] > span;
            span > T::default() && is_far(shown.start) && is_far(shown.end)
        };
        let choices = (0..=first).flat_map(|start| (len - last..=len).map(move |end| start..end));
        choices
            .filter(|shown| !shown.is_empty())
            .filter(stands_apart)
            .min_by_key(Range::len)
            .unwrap_or(0..len)
    }

    /// The reverse of [`place_of`](Self::place_of).
    pub fn name_of(self, place: i64) -> String {
        match self {
            Self::Year => format!("{place:04}"),
            Self::Quarter => format!("{:04}-Q{}", place / 4, place % 4 + 1),
            Self::Month => format!("{:04}-{:02}", place / 12, place % 12 + 1),
            Self::Day => NaiveDate::from_num_days_from_ce_opt(place as i32)
                .unwrap_or_default()
                .to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Period;

    #[test]
    fn only_a_few_far_dates_are_strays() {
        let years = [1970, 1980, 1997, 1998, 2000, 2002, 2044];
        assert_eq!(
            Period::without_strays(&years, &[3, 4, 1, 300, 400, 300, 1]),
            2..6
        );
        assert_eq!(
            Period::without_strays(&years, &[50, 4, 1, 300, 400, 300, 1]),
            0..6
        );
        assert_eq!(Period::without_strays(&years, &[9; 7]), 0..7);
        assert_eq!(Period::without_strays(&[1970, 2000], &[1, 500]), 0..2);
    }

    #[test]
    fn the_next_place_is_the_next_period() {
        for (name, next) in [
            ("1999", "2000"),
            ("2023-Q4", "2024-Q1"),
            ("2023-12", "2024-01"),
            ("2024-02-28", "2024-02-29"),
        ] {
            let (period, place) = Period::place_of(name).unwrap();
            assert_eq!(
                [period.name_of(place), period.name_of(place + 1)],
                [name, next]
            );
        }
        assert_eq!(Period::place_of("2024-13"), None);
    }
}
