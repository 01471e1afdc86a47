//! How well the cosines of pairs of words follow people's ratings of them.

use std::path::Path;

use super::coherence::mean;
use crate::input::read_lines;
use crate::models::vectors::{Index, WordVectors, inverse_length};
use crate::{Error, Result};

/// Two words and a rating each.
#[derive(Debug, Clone, PartialEq)]
pub struct RatedPairs(pub Vec<(String, String, f64)>);

/// A correlation needs two pairs that differ in rating and in cosine.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PairScore {
    pub pairs: usize,
    /// Those whose words both have a vector.
    pub scored: usize,
    pub spearman: Option<f64>,
    pub pearson: Option<f64>,
}

/// The cells of a line that is cut by tabs, semicolons, commas or spaces. A comment has none.
pub(super) fn fields(line: &str) -> Vec<String> {
    let delimiter = b"\t;,"
        .iter()
        .copied()
        .find(|delimiter| line.as_bytes().contains(delimiter));
    let mut parser = csv::ReaderBuilder::new();
    parser
        .has_headers(false)
        .comment(Some(b'#'))
        .trim(csv::Trim::All)
        .delimiter(delimiter.unwrap_or(b' '));
    let row = parser
        .from_reader(line.trim_ascii().as_bytes())
        .records()
        .flatten()
        .next();
    row.iter()
        .flatten()
        .filter(|cell| !cell.is_empty())
        .map(str::to_owned)
        .collect()
}

impl RatedPairs {
    /// Two words a line, and then their rating: the first number after them. There may be a header.
    pub fn read(path: &Path) -> Result<Self> {
        let (mut pairs, mut may_be_header) = (Vec::new(), true);
        for (number, line) in (1..).zip(read_lines(path)?) {
            let fields = fields(&line);
            // A comma is left in a cell only where it is no delimiter, and so is a decimal mark.
            let rating = fields
                .iter()
                .skip(2)
                .find_map(|field| field.replace(',', ".").parse::<f64>().ok());
            match (&fields[..], rating.filter(|rating| rating.abs() < 1e100)) {
                ([], _) => continue,
                ([a, b, ..], Some(rating)) => pairs.push((a.clone(), b.clone(), rating)),
                _ if may_be_header => {}
                _ => {
                    return Err(Error::input_line(
                        path.display(),
                        number,
                        "expected two words and a rating",
                    ));
                }
            }
            may_be_header = false;
        }
        match pairs.is_empty() {
            true => Err(Error::input(path.display(), "there are no pairs")),
            false => Ok(Self(pairs)),
        }
    }

    pub fn score(&self, model: &WordVectors) -> Result<PairScore> {
        let index = Index::new(model, usize::MAX);
        let vector = |word: &str| model.vector_of(index.find(word), word);
        let (mut cosines, mut ratings) = (Vec::new(), Vec::new());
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
        let (x_mean, y_mean) = (mean(xs.iter().copied()), mean(ys.iter().copied()));
        xs.iter()
            .zip(ys)
            .map(|(x, y)| (x - x_mean) * (y - y_mean))
            .sum::<f64>()
    };
    let varies = |values: &[f64]| values.iter().any(|&value| value != values[0]);
    let spread = covariance(xs, xs).sqrt() * covariance(ys, ys).sqrt();
    (varies(xs) && varies(ys) && spread > 0.0).then(|| covariance(xs, ys) / spread)
}
