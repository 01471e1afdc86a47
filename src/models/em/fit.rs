//! The loop of a batch method: its start, its curve, its checkpoints and its end.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::start::STEPS;
use super::{Em, EmJob, PriorKind, Size, Start, TopicCounts};
use crate::Result;
use crate::corpus::KnownWords;
use crate::models::topic::{TopicModel, Training, with_spares};
use crate::store::{Charge, ContainerWriter, Spill};
use crate::train::{Checkpointer, Identity, ResourceEstimate, Run, Step, Steps, run_steps};

const MAX_ITERATIONS: u32 = 500;
/// Training has levelled off when this many iterations raise the objective, for each token, by less
/// than the gain.
const WINDOW: usize = 5;
const MIN_GAIN: f64 = 0.001;

pub(crate) struct BatchFit<'a> {
    pub known: &'a KnownWords<'a>,
    pub size: Size,
    pub prior: PriorKind,
    /// Exactly this many, or else until the objective levels off.
    pub iterations: Option<u32>,
    pub run: &'a Run<'a>,
}

pub(crate) struct Fitted<Own> {
    pub em: Em<'static>,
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
    pub fn batch_resources(self, iterations: Option<u32>, members: u64) -> ResourceEstimate {
        let (fewest, most) = iterations.map_or((WINDOW as u32 + 1, MAX_ITERATIONS), |exactly| {
            (exactly, exactly)
        });
        let topics = with_spares(self.topics) as u64;
        let documents = self.documents as u64;
        let of_documents = 4 * documents * topics.next_multiple_of(16);
        let share = Self {
            documents: self.documents.div_ceil(members as usize),
            tokens: self.tokens.div_ceil(members),
            ..self
        };
        ResourceEstimate {
            tokens: self.tokens,
            passes: STEPS + u64::from(fewest)..=STEPS + u64::from(most),
            model: self.table_bytes() + documents * (32 + topics / 4) / members,
            stream: (24 * self.tokens + 2 * of_documents) / members,
            checkpoint: 8 * self.words as u64 * topics + of_documents,
            gpu: share.gpu_bytes(),
            advice: Self::advice(),
        }
    }
}

impl BatchFit<'_> {
    /// `iterate` makes an iteration and returns its objective. `own` is what it carries to the next.
    pub fn fit<Own: Serialize + DeserializeOwned>(
        self,
        training: &mut Training,
        identify: impl FnOnce() -> Result<Identity>,
        own: Own,
        iterate: impl FnMut(&mut Em, &mut Own) -> Result<f64>,
    ) -> Result<Fitted<Own>> {
        let Self {
            known, size, run, ..
        } = self;
        let job = EmJob::training(size, self.prior)?;
        let resources = size.batch_resources(self.iterations, run.communicator.size() as u64);
        let memory = run.reserve(&resources, TopicModel::min_file_bytes(size.words))?;
        let (mut checkpointer, saved) = Checkpointer::open::<Progress<Own>>(run, identify)?;
        let share = known.corpus.share(&*run.communicator);
        let mut em = Em::in_run(job, run)?;
        em.set_seeds(&training.seed_counts, 1.0);
        em.load(known.all_counts(share.clone())?);
        let progress = match saved {
            Some(saved) => {
                let topics = saved.state.start.topics;
                let documents = saved.tensor("documents", size.documents * topics)?;
                em.restore(TopicCounts::empty(size.words, topics).restored(&saved)?)?;
                em.restore_documents(&documents[share.start * topics..share.end * topics])?;
                saved.state
            }
            None => Progress {
                start: Start::begin(&mut em, size.words, size.topics, training.seed)?,
                curve: Vec::new(),
                own,
            },
        };
        let engine = em.engine().clone();
        let mut steps = BatchSteps {
            fit: self,
            objective: training.objective(),
            share,
            em,
            progress,
            iterate,
        };
        run_steps(&mut steps, &engine, &mut checkpointer)?;
        training.iterations = steps.progress.curve.len() as u32;
        training.curve = steps.progress.curve;
        Ok(Fitted {
            em: steps.em,
            own: steps.progress.own,
            _memory: memory,
        })
    }
}

struct BatchSteps<'a, Own, Iterate> {
    fit: BatchFit<'a>,
    objective: &'static str,
    /// This member's documents.
    share: Range<usize>,
    em: Em<'static>,
    progress: Progress<Own>,
    iterate: Iterate,
}

impl<Own, Iterate> Steps for BatchSteps<'_, Own, Iterate>
where
    Own: Serialize,
    Iterate: FnMut(&mut Em, &mut Own) -> Result<f64>,
{
    fn step(&mut self) -> Result<Option<Step>> {
        let BatchFit {
            size, iterations, ..
        } = self.fit;
        let Progress { start, curve, own } = &mut self.progress;
        if !start.is_over() {
            return start.step(&mut self.em, size.topics).map(Some);
        }
        let value = (self.iterate)(&mut self.em, own)? / size.tokens as f64;
        let done = curve.len() as u32 + 1;
        curve.push((done, value));
        let planned = iterations.unwrap_or(MAX_ITERATIONS);
        let before = curve.iter().nth_back(WINDOW);
        let is_level = before.is_some_and(|before| value - before.1 < MIN_GAIN);
        Ok(Some(Step {
            unit: "iteration",
            done: done.into(),
            planned: planned.into(),
            tokens: size.tokens * u64::from(done),
            objective: Some((self.objective, value)),
            is_last: done >= planned || (iterations.is_none() && is_level),
        }))
    }

    fn save(&mut self, checkpointer: &mut Checkpointer) -> Result<()> {
        let topics = self.em.topic_count();
        let mut own = Spill::zeroed(self.share.len() * topics)?;
        self.em.documents()?.write_all(&mut own);
        let place = (self.share.start * topics, own.len());
        let all = self.fit.size.documents * topics;
        let documents = self.fit.run.communicator.assemble(own, &[place], all)?;
        let counts = self.em.snapshot()?;
        let mut file = ContainerWriter::default();
        file.add("documents", &documents);
        counts.add_to(&mut file);
        let after = match self.progress.curve.len() {
            0 => format!("starting step {}", self.progress.start.done),
            done => format!("iteration {done}"),
        };
        checkpointer.save(after, &self.progress, file)
    }
}
