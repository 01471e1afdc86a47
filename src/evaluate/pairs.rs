//! How well the cosines of pairs of words follow people's ratings of them.

use super::caseless::Caseless;
use super::coherence::mean;
use crate::input::{SideRow, SideTable};
use crate::models::vectors::{WordVectors, inverse_length};
use crate::{Observer, Result};

/// Pairs of words, each with people's rating of how alike they are.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct RatedPairs(pub Vec<(String, String, f64)>);

/// How well the cosines of word vectors follow people's ratings of pairs of words. A correlation
/// needs two pairs that differ in rating and in cosine.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PairScore {
    /// How many rated pairs were given.
    pub pairs: usize,
    /// How many pairs have a vector for both words. The correlations are over these.
    pub scored: usize,
    /// Spearman's rank correlation between the cosines and the ratings.
    pub spearman: Option<f64>,
    /// Pearson's correlation between the cosines and the ratings.
    pub pearson: Option<f64>,
}

/// A comma is left in a cell only where it is no delimiter, and so is a decimal mark.
fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".")
        .parse()
        .ok()
        .filter(|value: &f64| value.abs() < 1e100)
}

/// The places of the first word and of the rating, unless the row is a header.
fn columns(row: &[String]) -> Option<(usize, usize)> {
    let starts_with_digit = |cell: &String| {
        cell.trim_start_matches(['-', '.'])
            .starts_with(|c: char| c.is_ascii_digit())
    };
    // A data frame writes its row numbers first.
    let is_numbered = row.len() > 3 && row[0].parse::<u64>().is_ok() && !starts_with_digit(&row[2]);
    let first = usize::from(is_numbered);
    Some((
        first,
        first + 2 + row.iter().skip(first + 2).position(starts_with_digit)?,
    ))
}

impl RatedPairs {
    /// Two words a row, and then their rating: in the column where the first row has a number.
    /// There may be titles and a header.
    pub fn from_table(table: &SideTable, observer: &dyn Observer) -> Result<Self> {
        let rows = table.spaced_rows();
        let mut rows = rows.iter().peekable();
        rows.next_if(|row| columns(&row.cells).is_none());
        let Some(row) = rows.peek() else {
            return Err(table.fault("there are no pairs"));
        };
        let (first, rated) = columns(&row.cells).unwrap_or((0, 2));
        let pair = |row: &SideRow| match number(row.cell(rated)) {
            Some(rating) => Ok((
                row.cells[first].clone(),
                row.cells[first + 1].clone(),
                rating,
            )),
            None => {
                let problem = format!("expected two words and a rating, not `{:.60}`", row.text);
                Err(table.fault_in(row, problem))
            }
        };
        let pairs = rows.map(pair).collect::<Result<Vec<_>>>()?;
        let shown = pairs
            .iter()
            .map(|(a, b, rating)| format!("`{a:.40}` `{b:.40}` {rating}"));
        table.echo("rated pairs", shown, observer)?;
        Ok(Self(pairs))
    }

    pub fn score(&self, model: &WordVectors) -> Result<PairScore> {
        let index = Caseless::new(model, usize::MAX);
        let vector = |word: &str| model.vector_of(index.find(word), word);
        let mut cosines = Vec::new();
        let mut ratings = Vec::new();
        for (a, b, rating) in &self.0 {
            if let (Some(a), Some(b)) = (vector(a)?, vector(b)?) {
                let product: f64 = a
                    .iter()
                    .zip(&*b)
                    .map(|(&a, &b)| f64::from(a) * f64::from(b))
                    .sum();
                cosines
                    .push(product * f64::from(inverse_length(&a)) * f64::from(inverse_length(&b)));
                ratings.push(*rating);
            }
        }
        Ok(PairScore {
            pairs: self.0.len(),
            scored: ratings.len(),
            spearman: correlation(&ranks(&cosines), &ranks(&ratings)),
            pearson: correlation(&cosines, &ratings),
        })
    }
}

/// Equal values share the mean of their ranks.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let ends = |value: &f64| {
        sorted.partition_point(|x| x < value) + sorted.partition_point(|x| x <= value)
    };
    values
        .iter()
        .map(|value| ends(value) as f64 / 2.0)
        .collect()
}

fn correlation(xs: &[f64], ys: &[f64]) -> Option<f64> {
    let covariance = |xs: &[f64], ys: &[f64]| {
        let x_mean = mean(xs.iter().copied());
        let y_mean = mean(ys.iter().copied());
        xs.iter()
            .zip(ys)
            .map(|(x, y)| (x - x_mean) * (y - y_mean))
            .sum::<f64>()
    };
    let varies = |values: &[f64]| values.iter().any(|&value| value != values[0]);
    let spread = covariance(xs, xs).sqrt() * covariance(ys, ys).sqrt();
    (varies(xs) && varies(ys) && spread > 0.0).then(|| covariance(xs, ys) / spread)
}
