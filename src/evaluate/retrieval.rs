//! How well a ranking puts the documents that people judged relevant first, as trec_eval counts it.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::coherence::mean;
use crate::analysis::{Pairing, TermRanker};
use crate::input::{SideTable, label_key};
use crate::store::Strings;
use crate::{Corpus, Engine, Error, Observer, Result};

const CUTOFF: usize = 10;

/// For each query's id, the ids of its relevant documents, with their grades.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Judgements {
    name: String,
    relevant: IndexMap<String, IndexMap<String, f64>>,
}

/// How well one query's ranking puts its relevant documents first, or the mean over queries. Each
/// score lies between 0 and 1, and is counted as trec_eval counts it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RankingScores {
    /// The mean of the precision at each relevant document's rank. Its mean over queries is MAP.
    pub average_precision: f64,
    /// The normalised discounted cumulative gain of the whole ranking, with the grades as gains.
    pub ndcg: f64,
    /// The normalised discounted cumulative gain of the first ten documents.
    pub ndcg_at_10: f64,
    /// The share of the first ten places that hold a relevant document.
    pub precision_at_10: f64,
}

impl RankingScores {
    pub(crate) fn mean(all: impl Iterator<Item = Self> + Clone) -> Self {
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
pub(crate) struct Judged {
    relevant: Vec<Relevant>,
    query_ids: Strings,
}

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
    /// Rows of `query 0 document grade` (TREC) or `query document grade`, or a table whose header
    /// names those three (BEIR). A grade over 0 is relevant.
    pub fn from_table(table: &SideTable, observer: &dyn Observer) -> Result<Self> {
        let rows = table.spaced_rows();
        let mut top = rows.iter().take(10).enumerate();
        let header = top.find_map(|(at, row)| Some((at, named_columns(&row.cells)?)));
        let width = rows.first().map_or(3, |row| row.cells.len().clamp(3, 4));
        let (first, [query, document, grade]) = match header {
            Some((at, columns)) => (at + 1, columns),
            None => (0, [0, width - 2, width - 1]),
        };
        let mut relevant = IndexMap::<String, IndexMap<_, _>>::new();
        for row in &rows[first..] {
            let ids = [query, document].map(|column| label_key(row.cell(column)));
            let is_whole = (header.is_some() || row.cells.len() == width)
                && ids.iter().all(|id| !id.is_empty());
            let Some(grade) = grade_in(row.cell(grade)).filter(|_| is_whole) else {
                let expected = match (header, width) {
                    (Some(_), _) => "a query, a document and a grade under the header",
                    (None, 4) => "`query 0 document grade`",
                    (None, _) => "`query document grade`, or a header that names those three",
                };
                return Err(
                    table.fault_in(row, format!("expected {expected}, not `{:.60}`", row.text))
                );
            };
            if grade > 0.0 {
                let [query, document] = ids;
                relevant.entry(query).or_default().insert(document, grade);
            }
        }
        if relevant.is_empty() {
            return Err(table.fault("no document is judged relevant, with a grade over 0"));
        }
        let shown = relevant.iter().map(|(query, grades)| {
            let (document, _) = grades.first().expect("a query comes with a document");
            format!("`{query:.40}` has `{document:.40}` among {}", grades.len())
        });
        table.echo("queries' relevant documents", shown, observer)?;
        Ok(Self {
            name: table.name().to_owned(),
            relevant,
        })
    }

    /// The queries, with the numbers that start their texts as ids if those are the judged ones.
    pub fn identify(&self, queries: Corpus, observer: &dyn Observer) -> Result<Corpus> {
        let judged = Vec::from_iter(self.relevant.keys().map(String::as_str));
        queries.with_judged_ids(&judged, observer)
    }

    /// Matches the ids. It fails if no query or no document matches, and warns if some do not.
    /// Where an input had no `id`, the column that holds the judged ids is used, and reported.
    pub fn locate(
        &self,
        queries: &Corpus,
        documents: &Corpus,
        observer: &dyn Observer,
    ) -> Result<Judged> {
        let wanted = Vec::from_iter(self.relevant.keys().map(String::as_str));
        let query_ids = queries.ids_for(&wanted, observer)?;
        let side = Side {
            name: queries.name(),
            ids: query_ids,
            what: "queries",
            fate: "are left out",
        };
        let query_places = self.places(&wanted, side, observer)?;
        let asked = || {
            self.relevant
                .iter()
                .filter_map(|(query, grades)| Some((*query_places.get(query)?, grades)))
        };
        let wanted = asked().flat_map(|(_, grades)| grades.keys());
        let wanted = Vec::from_iter(wanted.map(String::as_str));
        let side = Side {
            name: documents.name(),
            ids: documents.ids_for(&wanted, observer)?,
            what: "relevant documents",
            fate: "count as not found",
        };
        let places = self.places(&wanted, side, observer)?;
        let mut relevant = vec![Relevant::new(); queries.document_count()];
        for (query, grades) in asked() {
            relevant[query] = grades
                .iter()
                .map(|(id, &grade)| (places.get(id).copied(), grade))
                .collect();
        }
        Ok(Judged {
            relevant,
            query_ids: query_ids.clone(),
        })
    }

    fn places(
        &self,
        wanted: &[&str],
        side: Side,
        observer: &dyn Observer,
    ) -> Result<HashMap<String, usize>> {
        let Side {
            name,
            ids,
            what,
            fate,
        } = side;
        let wanted = indexmap::IndexSet::<&str>::from_iter(wanted.iter().copied());
        let mut places = HashMap::default();
        for (place, id) in ids.iter().map(label_key).enumerate() {
            if wanted.contains(&*id) && places.insert(id.clone(), place).is_some() {
                return Err(Error::input(
                    name,
                    format!("the id `{id}` is judged, and more than one document has it"),
                ));
            }
        }
        if let Some(absent) = wanted.iter().find(|id| !places.contains_key(**id)) {
            let problem = format!(
                "{} of its {} {what}, such as `{absent}`, are not in {name}",
                wanted.len() - places.len(),
                wanted.len()
            );
            if places.is_empty() {
                let example = ids.iter().next().unwrap_or_default();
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

/// The queries or the documents, with the words for those that are judged but absent.
struct Side<'a> {
    name: &'a str,
    ids: &'a Strings,
    what: &'a str,
    fate: &'a str,
}

fn grade_in(cell: &str) -> Option<f64> {
    match label_key(cell).as_str() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        // A comma is left in a cell only as a decimal mark.
        number => (number.replace(',', ".").parse().ok()).filter(|grade: &f64| grade.abs() < 1e100),
    }
}

impl Judged {
    /// The queries' ids, as the judgements know them.
    pub fn query_ids(&self) -> &Strings {
        &self.query_ids
    }

    /// The scores of each query that has a relevant document, from a ranking of all the documents.
    /// A query with no known word finds nothing, and so scores 0.
    pub fn score(
        &self,
        pairing: &Pairing,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<(usize, RankingScores)>> {
        let places = pairing.other_places();
        let judge = |query, scores: Vec<f64>| self.judge(query, places, &scores);
        Ok(self.of_judged(pairing.summarize(engine, observer, judge)?))
    }

    /// The same for a ranking by terms. `places` are the documents that have a known word.
    pub fn score_terms(
        &self,
        ranker: &TermRanker,
        places: &[usize],
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<Vec<(usize, RankingScores)>> {
        let judge = |query, scores: Vec<f64>| self.judge(query, places, &scores);
        Ok(self.of_judged(ranker.summarize(places, engine, observer, judge)?))
    }

    /// `scores` are those of the documents at `places`.
    fn judge(&self, query: usize, places: &[usize], scores: &[f64]) -> RankingScores {
        let relevant = &self.relevant[query];
        let rank = |&(document, grade): &(Option<usize>, f64)| {
            let at = places.binary_search(&document?).ok()?;
            let (earlier, later) = scores.split_at(at);
            let ahead = earlier.iter().filter(|&&s| s >= scores[at]).count()
                + later.iter().filter(|&&s| s > scores[at]).count();
            Some((ahead, grade))
        };
        RankingScores::new(
            relevant.iter().filter_map(rank).collect(),
            relevant.iter().map(|judged| judged.1).collect(),
        )
    }

    fn of_judged(&self, scored: Vec<Option<RankingScores>>) -> Vec<(usize, RankingScores)> {
        let all = scored
            .into_iter()
            .map(Option::unwrap_or_default)
            .enumerate();
        all.filter(|&(query, _)| !self.relevant[query].is_empty())
            .collect()
    }
}
