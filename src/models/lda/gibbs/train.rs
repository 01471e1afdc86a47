//! LDA's run: a stage with spare topics, and then one with the model's own.

use super::stages::{Progress, Rules, Snapshot, Stages, Text};
use super::stopping::{LONG_RUN, MAX_SWEEPS, SWEEPS_WITH_SPARES};
use super::{Chain, MAX_COUNT, Sampler};
use crate::Result;
use crate::corpus::{Bags, Corpus, Vocabulary};
use crate::models::lda::Lda;
use crate::models::lda::LdaParams;
use crate::models::topic::{Sample, TopicModel, Training, merge_spares, with_spares};
use crate::progress::{CHUNK_LEN, tracked};
use crate::store::Spill;
use crate::train::Run;

impl LdaParams {
    pub(in crate::models::lda) fn fit_gibbs(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        training: Training,
        run: &Run,
    ) -> Result<TopicModel> {
        self.fit_with_rows_of(MAX_COUNT, corpus, vocabulary, training, run)
    }

    /// A word with more than `row_tokens` is [split](super::split_words).
    pub(super) fn fit_with_rows_of(
        &self,
        row_tokens: usize,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        mut training: Training,
        run: &Run,
    ) -> Result<TopicModel> {
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);

        let mut priors = self.starting_priors(training.filled_documents())?;
        let topics = priors.alpha.len();
        let planned = self.iterations.unwrap_or(MAX_SWEEPS);
        if self.learn_priors && planned >= LONG_RUN {
            let least = least_starting_beta(training.tokens, vocabulary.len(), topics);
            training.raised_beta = (least > priors.beta).then_some(least);
            priors.beta = priors.beta.max(least);
        }
        let resources = self.gibbs_resources(
            topics,
            vocabulary,
            &training,
            run.communicator.size() as u64,
        );
        let _memory = run.reserve(&resources, TopicModel::min_file_bytes(vocabulary.len()))?;
        let rules = Rules {
            seed: self.seed,
            planned,
            stops_by_itself: self.iterations.is_none(),
            learns_alpha: self.learn_priors,
            learns_beta: self.learn_priors,
        };
        let first_topics = match planned >= LONG_RUN {
            true => with_spares(topics),
            false => topics,
        };
        let identify = || self.identity(topics, corpus, vocabulary);
        let mut stages = Stages::open(rules, Progress::new(first_topics, priors), run, identify)?;
        let communicator = &*run.communicator;
        let bags = Bags::new(&known, vocabulary.len(), communicator)?;
        let text = Text::with_rows_of(row_tokens, bags, &training.seed_counts, communicator);
        let mut start = stages.restore(&text)?;
        if stages.progress.topics > topics {
            let chain = stages.chain(&text, start, planned)?;
            let until = SWEEPS_WITH_SPARES.min(planned / 2);
            let sampler = stages.sweep(&text, &chain, Some(until), "sweep")?;
            start = Some(merged_assignments(&chain, sampler, topics)?);
            stages.progress.topics = topics;
        }
        let (priors, counts) = stages.finish(&text, start, &mut training)?;
        Ok(TopicModel::new(
            vocabulary.clone(),
            topics,
            Lda::new(priors),
            counts,
            training,
        ))
    }
}

/// Under a small beta a word can hardly enter a topic that lacks it, so the chain stays near the topics
/// that chance gave it first. This one is large, but its smoothing is a small part of a topic, since
/// more would erase the topics.
pub(crate) fn least_starting_beta(tokens: u64, words: usize, topics: usize) -> f64 {
    const PART_OF_TOPIC: f64 = 0.1;
    const MAX_BETA: f64 = 0.1;
    (PART_OF_TOPIC * tokens as f64 / (words as f64 * topics as f64)).min(MAX_BETA)
}

/// The sampler's assignments, with their topics merged until `topics` are left.
fn merged_assignments(
    chain: &Chain,
    sampler: Box<dyn Sampler + '_>,
    topics: usize,
) -> Result<Spill<u16>> {
    let bags = chain.bags;
    let Snapshot {
        mut assignments,
        counts,
    } = Snapshot::of(chain, &*sampler)?;
    drop(sampler);
    let of_word = |word, row: &mut [f64]| counts.row(word).for_each(|(k, n)| row[k] = n.into());
    let of_document = |document, row: &mut [f64]| {
        let topics = assignments[bags.span(document..document + 1)].iter();
        topics.for_each(|&topic| row[usize::from(topic)] += 1.0);
    };
    let places = bags.origins.iter().map(|origin| origin.document);
    let sample = Sample::gather(
        (places, bags.all_documents),
        chain.topics,
        of_document,
        chain.communicator,
    );
    let numbers = merge_spares(
        (chain.topics, topics, chain.seed_counts.topic_count()),
        (counts.word_count(), of_word),
        &sample,
    );
    for topics in tracked("merging topics", assignments.chunks_mut(CHUNK_LEN)) {
        topics
            .iter_mut()
            .for_each(|topic| *topic = numbers[usize::from(*topic)] as u16);
    }
    Ok(assignments)
}
