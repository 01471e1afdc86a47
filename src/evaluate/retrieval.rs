//! How well a ranking puts the documents that people judged relevant first, as trec_eval counts it.

use std::path::Path;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::coherence::mean;
use super::pairs::fields;
use crate::analysis::Pairing;
use crate::input::read_lines;
use crate::{Corpus, Engine, Error, Observer, Result};

const CUTOFF: usize = 10;

/// For each query's id, the ids of its relevant documents, with their grades.
#[derive(Debug, Clone, PartialEq)]
pub struct Judgements {
    name: String,
    relevant: IndexMap<String, IndexMap<String, f64>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RankingScores {
    pub average_precision: f64,
    /// Of the whole ranking, with the grades as gains.
    pub ndcg: f64,
    pub ndcg_at_10: f64,
    pub precision_at_10: f64,
}

impl RankingScores {
    pub fn mean(all: impl Iterator<Item = Self> + Clone) -> Self {
        let of = |score: fn(Self) -> f64| mean(all.clone().map(score));
        Self {
            average_precision: of(|s| s.average_precision),
            ndcg: of(|s| s.ndcg),
            ndcg_at_10: of(|s| s.ndcg_at_10),
            precision_at_10: of(|s| s.precision_at_10),
        }
    }

    /// `found` has the rank from 0 and the grade of each relevant document that was ranked.
    fn new(mut found: Vec<(usize, f64)>, mut grades: Vec<f64>) -> Self {
        found.sort_by_key(|&(rank, _)| rank);
        grades.sort_by(|a, b| b.total_cmp(a));
        let ideal = Vec::from_iter(grades.into_iter().enumerate());
        let gain = |ranked: &[(usize, f64)], cutoff: usize| {
            let early = ranked.iter().filter(|&&(rank, _)| rank < cutoff);
            early.fold(0.0, |sum, (rank, grade)| {
                sum + grade / (*rank as f64 + 2.0).log2()
            })
        };
        let precisions = found
            .iter()
            .zip(1..)
            .map(|(&(rank, _), so_far)| f64::from(so_far) / (rank as f64 + 1.0));
        Self {
            average_precision: precisions.fold(0.0, |sum, p| sum + p) / ideal.len() as f64,
            ndcg: gain(&found, usize::MAX) / gain(&ideal, usize::MAX),
            ndcg_at_10: gain(&found, CUTOFF) / gain(&ideal, CUTOFF),
            precision_at_10: found.partition_point(|&(rank, _)| rank < CUTOFF) as f64
                / CUTOFF as f64,
        }
    }
}

/// A query's relevant documents: the place of each that is in the corpus, and every grade.
type Relevant = Vec<(Option<usize>, f64)>;

/// Judgements by place, for each of the queries.
pub struct Judged(Vec<Relevant>);

impl Judgements {
    /// Lines of `query 0 document grade` (TREC) or `query document grade` (BEIR), perhaps under a
    /// header. A grade over 0 is relevant.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, lines) = (path.display().to_string(), read_lines(path)?);
        let rows = (1..)
            .zip(&lines)
            .map(|(number, line)| (number, line, fields(line)));
        let mut rows = rows.filter(|(.., row)| !row.is_empty()).peekable();
        let grade = |row: &[String]| {
            row.last()?
                .parse()
                .ok()
                .filter(|grade: &f64| grade.abs() < 1e100)
        };
        let header = rows.next_if(|(.., row)| grade(row).is_none());
        let width = header
            .as_ref()
            .or(rows.peek())
            .map_or(0, |(.., row)| row.len());
        let mut relevant = IndexMap::<String, IndexMap<_, _>>::new();
        for (number, line, row) in rows {
            let Some(grade) =
                grade(&row).filter(|_| row.len() == width && (3..=4).contains(&width))
            else {
                let problem = format!(
                    "expected `query 0 document grade` or `query document grade` on every line, not `{line:.60}`"
                );
                return Err(Error::input_line(name, number, problem));
            };
            if grade > 0.0 {
                relevant
                    .entry(row[0].clone())
                    .or_default()
                    .insert(row[width - 2].clone(), grade);
            }
        }
        match relevant.is_empty() {
            true => Err(Error::input(
                name,
                "no document is judged relevant, with a grade over 0 in the last column",
            )),
            false => Ok(Self { name, relevant }),
        }
    }

    /// Matches the ids. It fails if no query or no document matches, and warns if some do not.
    pub fn locate(
        &self,
        queries: &Corpus,
        documents: &Corpus,
        observer: &dyn Observer,
    ) -> Result<Judged> {
        let mut judged = vec![Relevant::new(); queries.document_count()];
        let query_places = self.places(
            self.relevant.keys(),
            queries,
            "queries",
            "are left out",
            observer,
        )?;
        let asked = || {
            self.relevant
                .iter()
                .filter_map(|(query, grades)| Some((*query_places.get(&**query)?, grades)))
        };
        let ids = asked().flat_map(|(_, grades)| grades.keys());
        let places = self.places(
            ids,
            documents,
            "relevant documents",
            "count as not found",
            observer,
        )?;
        for (query, grades) in asked() {
            judged[query] = grades
                .iter()
                .map(|(id, &grade)| (places.get(&**id).copied(), grade))
                .collect();
        }
        Ok(Judged(judged))
    }

    fn places<'a>(
        &self,
        ids: impl Iterator<Item = &'a String>,
        corpus: &'a Corpus,
        what: &str,
        fate: &str,
        observer: &dyn Observer,
    ) -> Result<HashMap<&'a str, usize>> {
        let wanted = indexmap::IndexSet::<&str>::from_iter(ids.map(String::as_str));
        let (mut places, name) = (HashMap::default(), corpus.name());
        for (place, id) in corpus.ids().iter().map(str::trim).enumerate() {
            if wanted.contains(id) && places.insert(id, place).is_some() {
                return Err(Error::input(
                    name,
                    format!("the id `{id}` is judged, and more than one document has it"),
                ));
            }
        }
        if let Some(absent) = wanted.iter().find(|id| !places.contains_key(*id)) {
            let (count, example) = (
                wanted.len() - places.len(),
                corpus.ids().iter().next().unwrap_or_default(),
            );
            let problem = format!(
                "{count} of its {} {what}, such as `{absent}`, are not in {name}",
                wanted.len()
            );
            if places.is_empty() {
                return Err(Error::input(
                    &self.name,
                    format!("{problem}, whose first id is `{example}`"),
                ));
            }
            observer.warn(&format!("{}: {problem}; they {fate}", self.name))?;
        }
        Ok(places)
    }
}

impl Judged {
    /// The scores of each query that has a relevant document, from a ranking of all the documents.
    /// A query with no known word finds nothing, and so scores 0.
    pub fn score(
        &self,
        pairing: &Pairing,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<(usize, RankingScores)>> {
        let scored = pairing.summarize(engine, observer, |query, scores| {
            let relevant = &self.0[query];
            let rank = |&(document, grade): &(Option<usize>, f64)| {
                let at = pairing.other_places().binary_search(&document?).ok()?;
                let (earlier, later) = scores.split_at(at);
                let ahead = earlier.iter().filter(|&&s| s >= scores[at]).count()
                    + later.iter().filter(|&&s| s > scores[at]).count();
                Some((ahead, grade))
            };
            RankingScores::new(
                relevant.iter().filter_map(rank).collect(),
                relevant.iter().map(|judged| judged.1).collect(),
            )
        })?;
        let all = scored
            .into_iter()
            .map(Option::unwrap_or_default)
            .enumerate();
        Ok(all
            .filter(|&(query, _)| !self.0[query].is_empty())
            .collect())
    }
}
