//! The words that describe clusters, each with the part of its cluster that has it.
//!
//! Even a cluster of unrelated documents has words that rank first, so a rank alone makes no label.

use foldhash::HashMap;

use super::Clustering;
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
        let listed = telling.iter().flat_map(|telling| &telling.words);
        let holders = Holders::new(vocabulary, corpus, listed.map(String::as_str))?;
        let describe = |cluster: usize, word: &String| {
            let size = members[cluster].len();
            let all = &holders.of_word[word.as_str()];
            let is_member = |document: &&usize| self.clusters[**document] == Some(cluster);
            let inside = all.iter().filter(is_member).count();
            let coverage = inside as f64 / size as f64;
            let others = holders.filled_documents.saturating_sub(size).max(1);
            let elsewhere = (all.len() - inside) as f64 / others as f64;
            ClusterWord {
                word: word.clone(),
                coverage,
                is_label: inside >= size.min(2)
                    && coverage >= MIN_LABEL_COVERAGE.max(MIN_LABEL_LIFT * elsewhere),
            }
        };
        let clusters = telling.iter().enumerate().map(|(cluster, telling)| {
            let words = telling.words.iter().map(|word| describe(cluster, word));
            ClusterWords(words.collect())
        });
        Ok(clusters.collect())
    }
}

/// The documents that have each of some words.
struct Holders<'a> {
    of_word: HashMap<&'a str, Vec<usize>>,
    /// Those with any known word.
    filled_documents: usize,
}

impl<'a> Holders<'a> {
    fn new(
        vocabulary: &Vocabulary,
        corpus: &Corpus,
        words: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<Self> {
        let ids = vocabulary.ids_of(words.clone());
        let mut lists = vec![None::<Vec<usize>>; vocabulary.len()];
        for &id in ids.iter().flatten() {
            lists[id as usize] = Some(Vec::new());
        }
        let known = vocabulary.known_words(corpus)?;
        let mut filled_documents = 0;
        for document in 0..corpus.document_count() {
            filled_documents += usize::from(known.of(document).next().is_some());
            for id in known.of(document) {
                if let Some(list) = &mut lists[id as usize]
                    && list.last() != Some(&document)
                {
                    list.push(document);
                }
            }
        }
        let found = words
            .zip(ids)
            .filter_map(|(word, id)| Some((word, lists[id? as usize].take()?)));
        Ok(Self {
            of_word: found.collect(),
            filled_documents,
        })
    }
}
