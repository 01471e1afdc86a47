//! An HDP's run: the rounds of the search on a sample, and then one stage on the whole corpus.

use std::sync::Arc;

use super::moves::Round;
use super::placing::{Placer, UNPLACED};
use super::sample::{Sample, sample_size};
use super::schedule::Schedule;
use super::{Hdp, HdpParams};
use crate::corpus::Bags;
use crate::models::lda::gibbs::{Progress, Rules, Stages, Text, least_starting_beta};
use crate::models::options_of;
use crate::models::topic::{
    DEFAULT_BETA, Method, Priors, Regrouping, TopicModel, TopicSearch, Training, WordTopics,
};
use crate::store::Spill;
use crate::train::{Identity, Run};
use crate::{Corpus, Engine, Observer, Result, Vocabulary};

/// Too many are better than too few, since a merge is easier to find than a split.
const FIRST_TOPICS: usize = 64;
const FIRST_ALPHA_SUM: f64 = 5.0;
/// A topic with fewer tokens, in the mean of the samples, has died since the search.
const MIN_LIVE_TOKENS: f64 = 1.0;

impl HdpParams {
    /// Trains a model. Its bytes are the same on every engine, with any number of threads.
    ///
    /// ```
    /// use semlat::models::hdp::HdpParams;
    /// use semlat::{Corpus, Engine, Silent, Tokenizer, Vocabulary};
    ///
    /// let subjects = [
    ///     ["bread", "butter", "cheese", "milk", "honey", "flour", "salt", "yeast"],
    ///     ["stars", "planets", "moons", "comets", "orbits", "suns", "dust", "rings"],
    /// ];
    /// // Each text has five words of one subject, and none is a copy of another.
    /// let texts = (0..600usize).map(|text| {
    ///     let word = |place: usize| subjects[text % 2][(text * 7919 / 2 >> (3 * place)) % 8];
    ///     Vec::from_iter((0..5).map(word)).join(" ")
    /// });
    /// let corpus = Corpus::from_texts(Vec::from_iter(texts), Tokenizer::Unicode);
    /// let vocabulary = Vocabulary::build(&corpus, &Default::default())?;
    /// let model = HdpParams::default().fit(&corpus, &vocabulary, &Engine::default(), &Silent)?;
    /// assert_eq!(model.topic_count(), 2);
    /// # Ok::<(), semlat::Error>(())
    /// ```
    pub fn fit(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<TopicModel> {
        self.fit_in(corpus, vocabulary, &Run::new(engine, observer))
    }

    /// As [`fit`](Self::fit), with checkpoints or across several processes.
    pub fn fit_in(
        &self,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        run: &Run,
    ) -> Result<TopicModel> {
        self.check()?;
        let size = sample_size(self.min_gain);
        run.train(|run| self.fit_with_sample_of(size, corpus, vocabulary, run))
    }

    pub(super) fn fit_with_sample_of(
        &self,
        size: usize,
        corpus: &Corpus,
        vocabulary: &Vocabulary,
        run: &Run,
    ) -> Result<TopicModel> {
        let words = vocabulary.len();
        let communicator = &*run.communicator;
        let known = vocabulary.known_words(corpus)?.at_least(self.min_tokens);
        let mut training = Training::begin(Some(Method::Gibbs), self.seed, &known)?;
        training.learned_priors = true;
        training.record_params(Hdp::KIND, self);
        let resources = self.resources(vocabulary, &training, communicator.size() as u64);
        let _memory = run.reserve(&resources, TopicModel::min_file_bytes(words))?;

        let sampled = training.tokens.min(size as u64);
        let schedule = Schedule::new(self.iterations, sampled);
        let rules = Rules {
            seed: self.seed,
            planned: schedule.planned(),
            stops_by_itself: false,
            learns_alpha: true,
            learns_beta: self.beta.is_none(),
        };
        let identify = || {
            let identity = Identity::new("HDP", corpus, vocabulary)?;
            Ok(identity.with_options(options_of(self), &options_of(&Self::default())))
        };
        let mut stages = Stages::open(rules, self.start(sampled, words), run, identify)?;

        let sample = Sample::draw(&known, words, size, self.seed)?;
        let found = match stages.progress.last_sweep {
            None => Some(self.search(&sample, schedule, &mut stages)?),
            Some(_) => None,
        };
        let search = self.record(&sample, schedule, &stages.progress.rounds);
        let text = Text::new(Bags::new(&known, words, communicator)?, communicator);
        let start = match found {
            Some(found) => Some(self.extended(&sample, &found, &text.bags, &stages.progress)?),
            None => stages.restore(&text)?,
        };
        drop(sample);

        let (priors, counts) = stages.finish(&text, start, &mut training)?;
        let (priors, counts) = live_topics(&priors, &counts);
        let topics = priors.alpha.len();
        let family = Arc::new(Hdp::new(priors, search));
        Ok(TopicModel::new(
            vocabulary.clone(),
            topics,
            family,
            counts,
            training,
        ))
    }

    fn first_topics(&self) -> usize {
        FIRST_TOPICS.min(self.max_topics)
    }

    /// Even a fixed beta is raised until the first round, so that words change topics freely.
    fn start(&self, tokens: u64, words: usize) -> Progress {
        let topics = self.first_topics();
        let least = least_starting_beta(tokens, words, topics);
        let priors = Priors {
            alpha: vec![FIRST_ALPHA_SUM / topics as f64; topics],
            beta: self.beta.unwrap_or(DEFAULT_BETA).max(least),
        };
        Progress::new(topics, priors)
    }

    /// Returns the sample's assignments after the last round, and sets the run's last sweep.
    fn search(
        &self,
        sample: &Sample,
        schedule: Schedule,
        stages: &mut Stages,
    ) -> Result<Spill<u16>> {
        let mut start = stages.restore(&sample.text)?;
        loop {
            let sweep = schedule.next_round(&stages.progress.rounds);
            let state = stages.round(&sample.text, start, sweep)?;
            let progress = &mut stages.progress;
            progress.priors.beta = self.beta.unwrap_or(progress.priors.beta);
            progress.last_sweep = schedule.last_sweep(&progress.rounds);
            let is_last = progress.last_sweep.is_some();
            let round = Round {
                sample,
                needed: sample.needed_nats(self.min_gain),
                // No round would follow to undo a split that chance had made.
                limit: if is_last { 0 } else { self.max_topics },
                seed: self.seed,
                sweep,
            };
            let assignments = round.run(state, &mut progress.priors);
            progress.topics = progress.priors.alpha.len();
            progress.rounds.push((sweep, progress.topics));
            if is_last {
                return Ok(assignments);
            }
            start = Some(assignments);
        }
    }

    fn record(&self, sample: &Sample, schedule: Schedule, rounds: &[(u32, usize)]) -> TopicSearch {
        let held_out = sample.held_out_tokens();
        let sizes = [&[(0, self.first_topics())], rounds].concat();
        let is_at_limit = |&(_, topics): &(u32, usize)| topics == self.max_topics;
        TopicSearch {
            sample_tokens: sample.bags().words.len() as u64,
            held_out_tokens: held_out as u64,
            needed_gain: sample.needed_nats(self.min_gain) / held_out.max(1) as f64,
            is_short_of_text: sample.is_short(self.min_gain),
            has_settled: (0..rounds.len()).any(|end| schedule.has_settled(&rounds[..end])),
            reached_limit: rounds.iter().rev().take(2).any(is_at_limit),
            learned_beta: self.beta.is_none(),
            sizes,
        }
    }

    /// Assignments for `bags`, in which the sample's tokens keep the topics that were `found` for them.
    fn extended(
        &self,
        sample: &Sample,
        found: &[u16],
        bags: &Bags,
        progress: &Progress,
    ) -> Result<Spill<u16>> {
        let counts = counts_of(sample.bags(), found);
        let keep_found = |document: usize, topics: &mut [u16]| {
            let place = sample.place_of(bags.origins[document].document);
            let span = place.map_or(0..0, |place| sample.bags().span(place..place + 1));
            // Both lists are sorted by word.
            let mut known = sample.bags().words[span.clone()]
                .iter()
                .zip(&found[span])
                .peekable();
            let words = &bags.words[bags.span(document..document + 1)];
            for (word, topic) in words.iter().zip(topics) {
                while known.next_if(|&(other, _)| other < word).is_some() {}
                let same = known.next_if(|&(other, _)| other == word);
                *topic = same.map_or(UNPLACED, |(_, &topic)| topic);
            }
        };
        let mut assignments = Spill::zeroed(bags.words.len())?;
        let sweep = progress.sweep + 1;
        let placer = Placer::new(&counts, &progress.priors, |_| true, self.seed, sweep);
        placer.place(bags, &mut assignments, keep_found);
        Ok(assignments)
    }
}

/// The tokens that each topic has of each word.
pub(super) fn counts_of(bags: &Bags, assignments: &[u16]) -> WordTopics<u32> {
    let mut lists = Vec::from_iter(
        bags.word_totals
            .iter()
            .map(|&total| Vec::with_capacity(total)),
    );
    for (&word, &topic) in bags.words.iter().zip(assignments) {
        lists[word as usize].push(topic);
    }
    let mut counts = WordTopics::new();
    for mut topics in lists {
        topics.sort_unstable();
        let runs = topics.chunk_by(u16::eq);
        counts.push_word(runs.map(|run| (usize::from(run[0]), run.len() as u32)));
    }
    counts
}

/// The topics that still hold tokens, from the largest down.
fn live_topics(priors: &Priors, counts: &WordTopics) -> (Priors, WordTopics) {
    let totals = counts.topic_totals(priors.alpha.len());
    let mut live = Vec::from_iter((0..totals.len()).filter(|&k| totals[k] >= MIN_LIVE_TOKENS));
    live.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    let parts = live.into_iter().map(|topic| vec![topic]).collect();
    let order = Regrouping::new(parts, totals.len()).expect("there are no more topics than tokens");
    (priors.regrouped(&order), order.counts(counts))
}
