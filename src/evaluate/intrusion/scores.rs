//! Model precision and topic log odds, with intervals.
//!
//! Each is a mean over the tasks of the mean over a task's raters. Answers to one task are alike, and so are
//! one rater's, so the variance is the sum of those with tasks and with raters as clusters. It gives the
//! number of independent answers that would vary as much, and the interval is Wilson's for that number.

use std::collections::BTreeMap;

use super::{Answer, IntrusionKind, IntrusionTask};
use crate::analysis::statistics::wilson_interval;
use crate::evaluate::intervals::{Interval, student_quantile};

/// pLSI's shares can be 0, and one such logarithm would outweigh all others.
const MIN_SHARE: f64 = 1e-6;

/// How well people found the intruders in the tasks of one kind.
#[derive(Debug, Clone, PartialEq)]
pub struct IntrusionScore {
    /// The kind of the tasks.
    pub kind: IntrusionKind,
    /// The topic whose tasks these are, or None for all.
    pub topic: Option<usize>,
    /// The tasks that have an answer.
    pub tasks: usize,
    /// The people who gave one.
    pub raters: usize,
    /// The answers in all.
    pub answers: usize,
    /// The part of the answers that found the intruder, with its 95% interval.
    pub model_precision: (f64, Interval),
    /// What guessing would give for that.
    pub chance: f64,
    /// For topic tasks: ln(the intruder's share / the picked topic's), with its 95% interval. The best is 0.
    pub topic_log_odds: Option<(f64, Interval)>,
}

impl IntrusionScore {
    /// A score for each kind that has an answer, or `by_topic` for each of its topics that has.
    pub(crate) fn of(key: &[IntrusionTask], answers: &[Answer], by_topic: bool) -> Vec<Self> {
        let mut groups = BTreeMap::<(IntrusionKind, Option<usize>), Vec<Answer>>::new();
        for &answer in answers {
            let task = &key[answer.task];
            let group = (task.kind, by_topic.then_some(task.topic));
            groups.entry(group).or_default().push(answer);
        }
        Vec::from_iter(groups.into_iter().map(|((kind, topic), mut answers)| {
            // The order of the rows must not change the last digits.
            answers.sort_unstable_by_key(|answer| (answer.task, answer.rater));
            let sample = Sample::new(&answers);
            let is_right = |answer: &Answer| f64::from(answer.choice == key[answer.task].intruder);
            Self {
                kind,
                topic,
                tasks: sample.of_task.len(),
                raters: sample.of_rater.len(),
                answers: answers.len(),
                model_precision: sample.estimate(is_right),
                chance: sample.mean(|answer| (key[answer.task].options.len() as f64).recip()),
                topic_log_odds: (kind == IntrusionKind::Topic).then(|| log_odds(key, &sample)),
            }
        }))
    }
}

/// Most answers lose nothing and a few lose much. So the interval is that of a proportion: the loss as a
/// part of the worst that the tasks allow.
fn log_odds(key: &[IntrusionTask], sample: &Sample) -> (f64, Interval) {
    let loss = |task: &IntrusionTask, place: usize| {
        let log_share = |place: usize| libm::log(task.options[place].probability.max(MIN_SHARE));
        log_share(place) - log_share(task.intruder)
    };
    let worst = sample.mean(|answer| {
        let task = &key[answer.task];
        let losses = (0..task.options.len()).map(|place| loss(task, place));
        losses.fold(f64::MIN_POSITIVE, f64::max)
    });
    let (part, ends) = sample.estimate(|answer| loss(&key[answer.task], answer.choice) / worst);
    let in_log_odds = |part: f64| 0.0 - part * worst;
    let interval = Interval {
        low: in_log_odds(ends.high),
        high: in_log_odds(ends.low),
    };
    (in_log_odds(part), interval)
}

/// Some answers, with how many each task and each rater has.
struct Sample<'a> {
    answers: &'a [Answer],
    of_task: BTreeMap<usize, f64>,
    of_rater: BTreeMap<usize, f64>,
}

impl<'a> Sample<'a> {
    fn new(answers: &'a [Answer]) -> Self {
        Self {
            answers,
            of_task: sums_by(answers, |answer| answer.task, |_| 1.0),
            of_rater: sums_by(answers, |answer| answer.rater, |_| 1.0),
        }
    }

    /// Every task weighs the same, however many answers it has.
    fn mean(&self, value: impl Fn(&Answer) -> f64) -> f64 {
        let sums = sums_by(self.answers, |answer| answer.task, value);
        let means = sums.iter().map(|(task, sum)| sum / self.of_task[task]);
        means.sum::<f64>() / sums.len() as f64
    }

    /// A mean from 0 to 1, with its interval.
    fn estimate(&self, value: impl Fn(&Answer) -> f64) -> (f64, Interval) {
        let mean = self.mean(&value).clamp(0.0, 1.0);
        let tasks = self.of_task.len() as f64;
        let answers = self.answers.len() as f64;
        let influence = |one: &Answer| (value(one) - mean) / (tasks * self.of_task[&one.task]);
        // Each with its degrees of freedom.
        let variances = [
            sums_by(self.answers, |answer| answer.task, influence),
            sums_by(self.answers, |answer| answer.rater, influence),
        ]
        .map(|sums| {
            let freedom = (sums.len() as f64 - 1.0).max(1.0);
            let squares: f64 = sums.values().map(|sum| sum * sum).sum();
            (squares * (freedom + 1.0) / freedom, freedom)
        });
        let variance: f64 = variances.iter().map(|part| part.0).sum();
        let (independent, freedom) = if self.of_task.len() == 1 {
            // The interval is then about this one task, whose raters are independent.
            (answers, f64::INFINITY)
        } else if variance < f64::EPSILON {
            // Nothing varies, so nothing shows how far a task's answers are independent.
            (tasks, tasks - 1.0)
        } else {
            let spread: f64 = variances.iter().map(|(v, freedom)| v * v / freedom).sum();
            let independent = (mean * (1.0 - mean) / variance).clamp(1.0, answers);
            // Satterthwaite's approximation.
            (independent, variance * variance / spread)
        };
        let (low, high) = wilson_interval(mean, student_quantile(freedom).powi(2) / independent);
        (mean, Interval { low, high })
    }
}

fn sums_by(
    answers: &[Answer],
    group: impl Fn(&Answer) -> usize,
    value: impl Fn(&Answer) -> f64,
) -> BTreeMap<usize, f64> {
    let mut sums = BTreeMap::new();
    for answer in answers {
        *sums.entry(group(answer)).or_default() += value(answer);
    }
    sums
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::{Answer, Sample};

    #[test]
    fn intervals_cover_the_truth_where_tasks_and_raters_differ() {
        const TRIALS: usize = 400;
        const TRUTH: f64 = 0.65;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for (tasks, raters) in [(20, 3), (50, 8)] {
            let mut covered = 0;
            for _ in 0..TRIALS {
                let ease = Vec::from_iter((0..tasks).map(|_| random.random_range(-0.2..0.2)));
                let skill = Vec::from_iter((0..raters).map(|_| random.random_range(-0.15..0.15)));
                let answers = Vec::from_iter((0..tasks * raters).map(|at| {
                    Answer {
                        task: at / raters,
                        rater: at % raters,
                        choice: random
                            .random_bool(TRUTH + ease[at / raters] + skill[at % raters])
                            .into(),
                    }
                }));
                let (_, interval) = Sample::new(&answers).estimate(|answer| answer.choice as f64);
                covered += usize::from((interval.low..=interval.high).contains(&TRUTH));
            }
            let coverage = covered as f64 / TRIALS as f64;
            assert!((0.93..1.0).contains(&coverage), "{coverage}");
        }
    }
}
