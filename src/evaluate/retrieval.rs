//! How well a ranking puts the documents that people judged relevant first, as trec_eval counts it.

use std::path::Path;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::coherence::mean;
use super::pairs::fields;
use crate::analysis::Pairing;
use crate::input::{OTHER_ID_NAMES, read_lines};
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

/// Where a header has the query, the document and the grade.
fn named_columns(row: &[String]) -> Option<[usize; 3]> {
    let find = |starts: &[&str]| {
        let is_it = |cell: &String| {
            !cell.contains(|c: char| c.is_ascii_digit())
                && starts
                    .iter()
                    .any(|start| cell.to_lowercase().starts_with(start))
        };
        row.iter().position(is_it)
    };
    Some([
        find(&["quer", "qid", "topic"])?,
        find(&["doc", "corpus", "pid", "passage"])?,
        find(&["rel", "score", "grade", "label"])?,
    ])
}

impl Judgements {
    /// Lines of `query 0 document grade` (TREC) or `query document grade`, or a table whose header
    /// names those three (BEIR). A grade over 0 is relevant.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, lines) = (path.display().to_string(), read_lines(path)?);
        let rows = (1..)
            .zip(&lines)
            .map(|(number, line)| (number, line, fields(line)));
        let rows = Vec::from_iter(rows.filter(|(.., row)| !row.is_empty()));
        let header = rows
            .iter()
            .take(10)
            .enumerate()
            .find_map(|(at, (.., row))| Some((at, named_columns(row)?)));
        let width = rows.first().map_or(0, |(.., row)| row.len().clamp(3, 4));
        let (first, columns) = header.map_or(
            (0, [0, width.max(2) - 2, width.max(1) - 1]),
            |(at, columns)| (at + 1, columns),
        );
        let mut relevant = IndexMap::<String, IndexMap<_, _>>::new();
        for (number, line, row) in &rows[first..] {
            let [query, document, grade] = columns.map(|column| {
                row.get(column)
                    .filter(|_| header.is_some() || row.len() == width)
            });
            let grade = grade
                .and_then(|grade| grade.parse().ok())
                .filter(|grade: &f64| grade.abs() < 1e100);
            let Some(((query, document), grade)) = query.zip(document).zip(grade) else {
                let expected = match (header, width) {
                    (Some(_), _) => "a query, a document and a grade under the header",
                    (None, 4) => "`query 0 document grade`",
                    (None, _) => "`query document grade`, or a header that names those three",
                };
                return Err(Error::input_line(
                    name,
                    *number,
                    format!("expected {expected}, not `{line:.60}`"),
                ));
            };
            if grade > 0.0 {
                relevant
                    .entry(query.clone())
                    .or_default()
                    .insert(document.clone(), grade);
            }
        }
        match relevant.is_empty() {
            true => Err(Error::input(
                name,
                "no document is judged relevant, with a grade over 0",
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
        let is_numbered = corpus.ids().iter().all(|id| id.parse::<u64>().is_ok())
            && corpus
                .ids()
                .iter()
                .is_sorted_by_key(|id| id.parse::<u64>().ok());
        let likely = OTHER_ID_NAMES
            .iter()
            .find_map(|name| corpus.column(name, "").ok());
        if let Some(column) = likely.filter(|column| is_numbered && column.values != *corpus.ids())
        {
            let column = &column.name;
            let problem = format!(
                "its ids look like row numbers, and it has a column `{column}`\n  If the judgements go by that, give --id-column {column}; if not, take the column out."
            );
            return Err(Error::input(corpus.name(), problem));
        }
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
