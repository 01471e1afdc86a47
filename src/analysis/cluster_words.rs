//! The words that describe clusters, each with the part of its cluster that has it.
//!
//! Even a cluster of unrelated documents has words that rank first, so a rank alone makes no label.

use foldhash::HashMap;

use super::Clustering;
use crate::corpus::TellingWords;
use crate::{Corpus, Result, Vocabulary};

/// A label's word is in at least this part of its cluster's documents.
pub(crate) const MIN_LABEL_COVERAGE: f64 = 0.2;
/// It is also this many times as widespread there as in the other documents.
const MIN_LABEL_LIFT: f64 = 2.0;

/// A word that sets a cluster apart from the other documents.
#[derive(Debug, Clone, PartialEq)]
pub struct ClusterWord {
    /// The word, as the model spells it.
    pub word: String,
    /// The share of the cluster's documents that have the word.
    pub coverage: f64,
    /// Whether enough of them have it, and few enough others, for it to stand for the cluster.
    pub is_label: bool,
}

/// One cluster's telling words, the most telling first.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ClusterWords(pub Vec<ClusterWord>);

impl ClusterWord {
    /// The word with its coverage, such as `orbit 62%`.
    pub(crate) fn with_coverage(&self) -> String {
        match 100.0 * self.coverage {
            ..1.0 => format!("{} <1%", self.word),
            percent => format!("{} {percent:.0}%", self.word),
        }
    }
}

impl ClusterWords {
    /// The words that stand for the cluster. A catch-all cluster has none.
    pub fn label(&self) -> Vec<&ClusterWord> {
        self.0.iter().filter(|word| word.is_label).collect()
    }

    /// Up to `top` words of the label with their coverage, or else that there is no label.
    pub(crate) fn caption(&self, top: usize) -> String {
        let label = self.label();
        if label.is_empty() {
            return "no typical word".to_owned();
        }
        Vec::from_iter(label.iter().take(top).map(|word| word.with_coverage())).join(", ")
    }
}

impl Clustering {
    /// Each cluster's `top` [telling words](Vocabulary::telling_words). `corpus` is the one that was clustered.
    pub(crate) fn words(
        &self,
        vocabulary: &Vocabulary,
        corpus: &Corpus,
        top: usize,
    ) -> Result<Vec<ClusterWords>> {
        let members = self.members();
        let telling = vocabulary.telling_words(corpus, &members, top)?;
        let holders = Holders::count(vocabulary, corpus, &telling, &self.clusters)?;
        let describe = |cluster: usize, word: &String, id: u32| {
            let size = members[cluster].len();
            let inside = holders.inside[&(cluster, id)];
            let coverage = inside as f64 / size as f64;
            let others = holders.filled_documents.saturating_sub(size).max(1);
            let elsewhere = (holders.overall[id as usize] - inside) as f64 / others as f64;
            ClusterWord {
                word: word.clone(),
                coverage,
                is_label: inside >= size.min(2)
                    && coverage >= MIN_LABEL_COVERAGE.max(MIN_LABEL_LIFT * elsewhere),
            }
        };
        let clusters = telling.iter().enumerate().map(|(cluster, telling)| {
            let words = telling.words.iter().zip(&holders.ids[cluster]);
            let words = words.map(|(word, &id)| describe(cluster, word, id));
            ClusterWords(words.collect())
        });
        Ok(clusters.collect())
    }
}

/// How many documents have each of the clusters' telling words.
struct Holders {
    /// For each cluster, the ids of its words.
    ids: Vec<Vec<u32>>,
    /// For each word of the vocabulary.
    overall: Vec<usize>,
    /// For a cluster and the id of one of its words, the documents of that cluster.
    inside: HashMap<(usize, u32), usize>,
    /// Those with any known word.
    filled_documents: usize,
}

impl Holders {
    fn count(
        vocabulary: &Vocabulary,
        corpus: &Corpus,
        telling: &[TellingWords],
        clusters: &[Option<usize>],
    ) -> Result<Self> {
        let listed = telling.iter().flat_map(|telling| &telling.words);
        let mut all_ids = vocabulary
            .ids_of(listed.map(String::as_str))
            .into_iter()
            .flatten();
        let ids_of = |own: &TellingWords| Vec::from_iter(all_ids.by_ref().take(own.words.len()));
        let mut holders = Self {
            ids: telling.iter().map(ids_of).collect(),
            overall: vec![0; vocabulary.len()],
            inside: HashMap::default(),
            filled_documents: 0,
        };
        // The first document that each word may next be counted for. No other word ever is.
        let mut next = vec![usize::MAX; vocabulary.len()];
        for (cluster, ids) in holders.ids.iter().enumerate() {
            for &id in ids {
                holders.inside.insert((cluster, id), 0);
                next[id as usize] = 0;
            }
        }
        let known = vocabulary.known_words(corpus)?;
        for (document, cluster) in clusters.iter().enumerate() {
            holders.filled_documents += usize::from(known.of(document).next().is_some());
            for id in known.of(document) {
                if next[id as usize] > document {
                    continue;
                }
                next[id as usize] = document + 1;
                holders.overall[id as usize] += 1;
                if let Some(inside) =
                    cluster.and_then(|cluster| holders.inside.get_mut(&(cluster, id)))
                {
                    *inside += 1;
                }
            }
        }
        Ok(holders)
    }
}
