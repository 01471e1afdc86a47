//! The loop of a batch method: its start, its curve, its checkpoints and its end.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::start::{STEPS, Start};
use super::{Em, Size, TopicCounts};
use crate::corpus::KnownWords;
use crate::models::topic::{Training, with_spares};
use crate::store::{Charge, ContainerWriter};
use crate::train::{Checkpointer, Identity, Needs, Run};
use crate::{Event, Result};

const MOST_ITERATIONS: u32 = 500;
/// Training has levelled off when this many iterations raise the objective, for each token, by less
/// than the gain.
const WINDOW: usize = 5;
const LEAST_GAIN: f64 = 0.001;

pub(crate) struct BatchFit<'a> {
    pub known: &'a KnownWords<'a>,
    pub size: Size,
    /// Exactly this many, or else until the objective levels off.
    pub iterations: Option<u32>,
    pub run: &'a Run<'a>,
}

pub(crate) struct Fitted<Own> {
    pub em: Em,
    pub counts: TopicCounts<'static>,
    pub own: Own,
    _memory: Charge,
}

/// With the words' and the documents' counts, all that a checkpoint needs.
#[derive(Serialize, Deserialize)]
struct Progress<Own> {
    start: Start,
    curve: Vec<(u32, f64)>,
    own: Own,
}

impl Size {
    pub fn batch_needs(self, iterations: Option<u32>, members: u64) -> Needs {
        let (fewest, most) = iterations.map_or((WINDOW as u32 + 1, MOST_ITERATIONS), |exactly| {
            (exactly, exactly)
        });
        let (topics, documents) = (with_spares(self.topics) as u64, self.documents as u64);
        let of_documents = 4 * documents * topics.next_multiple_of(16);
        Needs {
            tokens: self.tokens,
            passes: STEPS + u64::from(fewest)..=STEPS + u64::from(most),
            model: self.table_bytes() + documents * (32 + topics / 4) / members,
            stream: (24 * self.tokens + 2 * of_documents) / members,
            checkpoint: 8 * self.words as u64 * topics + of_documents,
            gpu: 0,
            advice: Self::ADVICE,
        }
    }
}

impl BatchFit<'_> {
    /// `step` makes an iteration and returns its objective. `own` is what it carries to the next.
    pub fn fit<Own: Serialize + DeserializeOwned>(
        self,
        training: &mut Training,
        identify: impl FnOnce() -> Result<Identity>,
        own: Own,
        mut step: impl FnMut(&mut Em, &mut TopicCounts, &mut Own) -> Result<f64>,
    ) -> Result<Fitted<Own>> {
        let Self {
            known, size, run, ..
        } = self;
        size.check()?;
        let memory = size
            .batch_needs(self.iterations, run.team.size() as u64)
            .reserve()?;
        let (mut checkpointer, saved) = Checkpointer::open::<Progress<Own>>(run, identify)?;
        let share = known.corpus.share(&*run.team);
        let mut em = Em::in_team(size, run)?;
        checkpointer.expect_faults_of(&em.engine);
        em.pin(&training.pins, 1.0);
        em.load(known.all_counts(share.clone())?);
        let (mut progress, mut counts) = match saved {
            Some(saved) => {
                let topics = saved.state.start.topics;
                let documents = saved.tensor("documents", size.documents * topics)?;
                em.restore(topics, &documents[share.start * topics..share.end * topics])?;
                let mut counts = TopicCounts::empty(size.words, topics);
                counts.restore(&saved)?;
                (saved.state, counts)
            }
            None => {
                let (start, counts) = em.begin(size.words, training.seed)?;
                (
                    Progress {
                        start,
                        curve: Vec::new(),
                        own,
                    },
                    counts,
                )
            }
        };

        let planned = self.iterations.unwrap_or(MOST_ITERATIONS);
        loop {
            let after = if progress.start.done < STEPS {
                em.starting_step(&mut progress.start, &mut counts, size.topics, run.observer)?;
                format!("starting step {}", progress.start.done)
            } else {
                let value = step(&mut em, &mut counts, &mut progress.own)? / training.tokens as f64;
                let done = progress.curve.len() as u32 + 1;
                progress.curve.push((done, value));
                run.observer.report(Event::Step {
                    unit: "iteration",
                    done: done.into(),
                    planned: planned.into(),
                    tokens: training.tokens * u64::from(done),
                    objective: Some((training.objective(), value)),
                })?;
                let before = progress
                    .curve
                    .iter()
                    .nth_back(WINDOW)
                    .filter(|_| self.iterations.is_none());
                if done >= planned || before.is_some_and(|before| value - before.1 < LEAST_GAIN) {
                    (training.iterations, training.curve) = (done, progress.curve);
                    return Ok(Fitted {
                        em,
                        counts,
                        own: progress.own,
                        _memory: memory,
                    });
                }
                format!("iteration {done}")
            };
            if checkpointer.is_due() {
                let (topics, mut file) = (em.topics, ContainerWriter::default());
                let place = (share.start * topics, share.len() * topics);
                let documents =
                    run.team
                        .assemble(em.documents()?.all()?, &[place], size.documents * topics)?;
                file.add("documents", &documents);
                counts.add_to(&mut file);
                checkpointer.save(after, &progress, file)?;
            }
        }
    }
}
