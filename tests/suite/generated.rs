//! Corpora drawn from LDA's own story, with topics that are themselves drawn from a Dirichlet.

use rand::distr::weighted::WeightedIndex;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::Gamma;
use semlat::models::topic::TopicModel;
use semlat::{Corpus, Tokenizer};

pub struct Story {
    /// p(word | topic), for the words `w0`, `w1` and so on.
    pub topics: Vec<Vec<f64>>,
    random: Xoshiro256PlusPlus,
}

impl Story {
    pub fn new(topics: usize, words: usize, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let topics = (0..topics).map(|_| dirichlet(&vec![0.05; words], &mut random));
        Self {
            topics: topics.collect(),
            random,
        }
    }

    pub fn texts(&mut self, documents: usize, tokens: usize, alpha: &[f64]) -> Vec<String> {
        let words = self.topics.iter().map(|p| WeightedIndex::new(p).unwrap());
        let (words, random): (Vec<_>, _) = (words.collect(), &mut self.random);
        let document = |_| {
            let shares = WeightedIndex::new(dirichlet(alpha, random)).unwrap();
            let word = |_| {
                let topic = random.sample(&shares);
                format!("w{} ", random.sample(&words[topic]))
            };
            (0..tokens).map(word).collect()
        };
        (0..documents).map(document).collect()
    }

    /// With an alpha of 0.1 for each topic.
    pub fn corpus(&mut self, documents: usize, tokens: usize) -> Corpus {
        corpus_of(self.texts(documents, tokens, &vec![0.1; self.topics.len()]))
    }

    /// For each true topic, the nearest learned one and the total variation distance to it.
    pub fn matches(&self, model: &TopicModel) -> Vec<(usize, f64)> {
        let words = model.vocabulary().words().iter();
        let numbers: Vec<usize> = words.map(|word| word[1..].parse().unwrap()).collect();
        let learned = model.topic_word();
        let nearest = |truth: &Vec<f64>| {
            let distances = learned.rows().into_iter().map(|row| {
                let shared = row
                    .iter()
                    .zip(&numbers)
                    .map(|(p, &word)| p.min(truth[word]));
                1.0 - shared.sum::<f64>()
            });
            distances
                .enumerate()
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .unwrap()
        };
        self.topics.iter().map(nearest).collect()
    }
}

pub fn corpus_of<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Corpus {
    Corpus::from_texts(texts, Tokenizer::Pretokenized)
}

fn dirichlet(prior: &[f64], random: &mut Xoshiro256PlusPlus) -> Vec<f64> {
    let draw = |&shape: &f64| random.sample(Gamma::new(shape, 1.0).unwrap()) + 1e-300;
    let draws: Vec<f64> = prior.iter().map(draw).collect();
    let sum: f64 = draws.iter().sum();
    draws.iter().map(|draw| draw / sum).collect()
}
