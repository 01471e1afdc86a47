//! The loop of a batch method: its start, its curve, its checkpoints and its end.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::documents::{Documents, SavedDocuments};
use super::start::STEPS;
use super::{
    Covariates, Em, EmJob, GroupPrior, LAPLACE_BOUND, PriorKind, Size, Start, TopicCounts,
};
use crate::Result;
use crate::compute::random::mix64;
use crate::corpus::{Counts, KnownWords};
use crate::models::topic::{TopicModel, Training, with_spares};
use crate::store::{Charge, ContainerWriter, Spill};
use crate::train::{Checkpointer, Identity, ResourceEstimate, Run, Step, Steps, run_steps};

const MAX_ITERATIONS: u32 = 500;
/// Training has levelled off when this many iterations raise the objective, for each token, by less
/// than the gain, and none of them [moves](Iterated::has_moved) what the objective hardly shows.
const WINDOW: usize = 5;
const MIN_GAIN: f64 = 0.001;
/// The start's blur has faded by this iteration. Among many topics a few drift for far longer, so later
/// moves are not waited for.
const MAX_AWAITED_MOVE: u32 = 75;
/// The iterations after which restarts are compared.
const TRIAL_ITERATIONS: usize = 20;
const TRIAL_STEPS: u64 = STEPS + TRIAL_ITERATIONS as u64;

/// Gives the covariates of some documents.
type CovariatesOf<'a> = &'a dyn Fn(Range<usize>) -> Result<Covariates>;

pub(crate) struct BatchFit<'a> {
    pub known: &'a KnownWords<'a>,
    pub size: Size,
    pub prior: PriorKind,
    /// Exactly this many, or else until the objective levels off.
    pub iterations: Option<u32>,
    /// With more than one, so many starts get a trial. The best is then made again, and goes on.
    pub restarts: u32,
    /// For a logistic-normal prior.
    pub covariates: Option<CovariatesOf<'a>>,
    pub run: &'a Run<'a>,
}

/// What an iteration has to tell. An objective alone converts into it.
pub(crate) struct Iterated {
    pub objective: f64,
    /// Whether parameters that the model watches have left the place where they last rested.
    pub has_moved: bool,
}

impl From<f64> for Iterated {
    fn from(objective: f64) -> Self {
        Self {
            objective,
            has_moved: false,
        }
    }
}

/// What one model's training does in the loop. `Own` is what it carries from step to step, and into checkpoints.
pub(crate) trait BatchMethod<Own> {
    /// Training has levelled off when some iterations together gain less than this for each token.
    const MIN_GAIN: f64 = MIN_GAIN;
    /// The name of its objective, if the record of training does not tell that.
    const OBJECTIVE: Option<&'static str> = None;
    /// How any groups differ during the start.
    const STARTING_GROUPS: GroupPrior<'static> = GroupPrior::SAME;

    /// Gives `em` the documents for the step after `own`, before it has topics. `all` gives this member's.
    fn load(
        &mut self,
        em: &mut Em,
        _own: &Own,
        all: &dyn Fn() -> Result<(Counts, Covariates)>,
    ) -> Result<()> {
        all().map(|(documents, covariates)| em.load_with(documents, covariates))
    }

    /// Makes a step that comes after the start and before the iterations, if any is left.
    fn prepare(&mut self, _em: &mut Em, _own: &mut Own) -> Result<Option<Step>> {
        Ok(None)
    }

    /// Makes an iteration.
    fn iterate(&mut self, em: &mut Em, own: &mut Own) -> Result<Iterated>;
}

impl<Own, Told: Into<Iterated>, F: FnMut(&mut Em, &mut Own) -> Result<Told>> BatchMethod<Own>
    for F
{
    fn iterate(&mut self, em: &mut Em, own: &mut Own) -> Result<Iterated> {
        self(em, own).map(Told::into)
    }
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
    /// The last iteration that [moved](Iterated::has_moved).
    #[serde(default)]
    last_move: u32,
    /// The objective at the end of each trial so far.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    trials: Vec<f64>,
}

impl ResourceEstimate {
    /// With the passes that the trials of so many restarts add.
    pub(crate) fn with_restarts(self, restarts: u32) -> Self {
        let added = u64::from(restarts > 1) * u64::from(restarts) * TRIAL_STEPS;
        Self {
            passes: self.passes.start() + added..=self.passes.end() + added,
            ..self
        }
    }
}

impl Size {
    pub fn batch_resources(self, iterations: Option<u32>, members: u64) -> ResourceEstimate {
        let (fewest, most) = iterations.map_or((WINDOW as u32 + 1, MAX_ITERATIONS), |exactly| {
            (exactly, exactly)
        });
        let topics = with_spares(self.topics) as u64;
        let documents = self.documents as u64;
        let of_documents = 4 * documents * topics.next_multiple_of(16);
        let of_points = 4 * documents * self.point_len() as u64;
        let of_prior = match self.terms {
            0 => 0,
            _ => 128 * (self.point_len() as u64).pow(2) + (16 << 20).min(8 * of_points * topics),
        };
        let share = Self {
            documents: self.documents.div_ceil(members as usize),
            tokens: self.tokens.div_ceil(members),
            ..self
        };
        ResourceEstimate {
            tokens: self.tokens,
            passes: STEPS + u64::from(fewest)..=STEPS + u64::from(most),
            model: self.table_bytes() + of_prior + documents * (32 + topics / 4) / members,
            stream: (24 * self.tokens + 2 * (of_documents + of_points)) / members,
            checkpoint: 8 * self.rows() as u64 * topics + of_documents + of_points,
            gpu: share.gpu_bytes(),
            advice: self.advice_for_periods().unwrap_or_else(Self::advice),
        }
    }
}

impl BatchFit<'_> {
    /// `own` is what `method` begins with. A function that makes an iteration is a method.
    pub fn fit<Own: Clone + Serialize + DeserializeOwned, Method: BatchMethod<Own>>(
        self,
        training: &mut Training,
        identify: impl FnOnce() -> Result<Identity>,
        own: Own,
        mut method: Method,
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
        let all = || {
            let covariates = self.covariates.map(|of| of(share.clone())).transpose()?;
            let documents = known.all_counts(share.clone())?;
            Ok((documents, covariates.unwrap_or_default()))
        };
        let latest = saved.as_ref().map_or(&own, |saved| &saved.state.own);
        method.load(&mut em, latest, &all)?;
        let rows = size.words * em.groups();
        let progress = match saved {
            Some(saved) => {
                let topics = saved.state.start.topics;
                let table = |name| saved.tensor::<f32>(name, size.documents * topics);
                let cells = share.start * topics..share.end * topics;
                let counts = table("documents")?;
                let positions = (size.terms > 0).then(|| table("positions")).transpose()?;
                em.restore(TopicCounts::empty(rows, topics).restored(&saved)?)?;
                em.restore_documents(SavedDocuments {
                    counts: &counts[cells.clone()],
                    positions: positions.as_ref().map_or(&[][..], |all| &all[cells]),
                })?;
                drop((counts, positions));
                saved.state
            }
            None => Progress {
                start: Start::begin(&mut em, rows, size.topics, training.seed)?,
                curve: Vec::new(),
                own: own.clone(),
                last_move: 0,
                trials: Vec::new(),
            },
        };
        let engine = em.engine().clone();
        let objective = match self.prior {
            PriorKind::LogisticNormal => LAPLACE_BOUND,
            PriorKind::Dirichlet | PriorKind::Tempered => {
                Method::OBJECTIVE.unwrap_or(training.objective())
            }
        };
        let mut steps = BatchSteps {
            fit: self,
            objective,
            seed: training.seed,
            first_own: own,
            share,
            em,
            progress,
            method,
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

struct BatchSteps<'a, Own, Method> {
    fit: BatchFit<'a>,
    objective: &'static str,
    seed: u64,
    /// What each restart begins with.
    first_own: Own,
    /// This member's documents.
    share: Range<usize>,
    em: Em<'static>,
    progress: Progress<Own>,
    method: Method,
}

impl<Own, Method> BatchSteps<'_, Own, Method>
where
    Own: Clone,
    Method: BatchMethod<Own>,
{
    fn is_in_trial(&self) -> bool {
        self.fit.restarts > 1 && self.progress.trials.len() < self.fit.restarts as usize
    }

    /// Ends a trial, and begins the next, or else the best of them again.
    fn restart(&mut self) -> Result<()> {
        let (_, objective) = self.progress.curve[TRIAL_ITERATIONS - 1];
        self.progress.trials.push(objective);
        let trials = &self.progress.trials;
        let number = match self.is_in_trial() {
            true => trials.len(),
            false => (0..trials.len())
                .max_by(|&a, &b| trials[a].total_cmp(&trials[b]))
                .expect("one has just ended"),
        };
        // Consecutive seeds must not share their starts.
        let seed = match number {
            0 => self.seed,
            _ => mix64(self.seed).wrapping_add(number as u64),
        };
        let size = self.fit.size;
        self.progress.start = Start::begin(&mut self.em, size.rows(), size.topics, seed)?;
        self.progress.curve.clear();
        self.progress.last_move = 0;
        self.progress.own = self.first_own.clone();
        Ok(())
    }

    /// The next step from the present start.
    fn advance(&mut self) -> Result<Step> {
        let BatchFit {
            size, iterations, ..
        } = self.fit;
        let Progress {
            start,
            curve,
            own,
            last_move,
            ..
        } = &mut self.progress;
        if !start.is_over() {
            return start.step_in_groups(&mut self.em, size.topics, Method::STARTING_GROUPS);
        }
        if let Some(step) = self.method.prepare(&mut self.em, own)? {
            return Ok(step);
        }
        let iterated = self.method.iterate(&mut self.em, own)?;
        let value = iterated.objective / size.tokens as f64;
        let done = curve.len() as u32 + 1;
        curve.push((done, value));
        if iterated.has_moved && done <= MAX_AWAITED_MOVE {
            *last_move = done;
        }
        let planned = iterations.unwrap_or(MAX_ITERATIONS);
        let before = curve.iter().nth_back(WINDOW);
        let is_level = before
            .is_some_and(|before| value - before.1 < Method::MIN_GAIN && before.0 >= *last_move);
        Ok(Step {
            unit: "iteration",
            done: done.into(),
            planned: planned.into(),
            tokens: size.tokens * u64::from(done),
            objective: Some((self.objective, value)),
            is_last: done >= planned || (iterations.is_none() && is_level),
        })
    }

    /// One table of all members' documents, which `write` fills for a member's own.
    fn assemble(&mut self, write: fn(&Documents, &mut [f32])) -> Result<Spill<f32>> {
        let topics = self.em.topic_count();
        let mut own = Spill::zeroed(self.share.len() * topics)?;
        write(&self.em.documents()?, &mut own);
        let place = (self.share.start * topics, own.len());
        let all = self.fit.size.documents * topics;
        self.fit.run.communicator.assemble(own, &[place], all)
    }
}

impl<Own, Method> Steps for BatchSteps<'_, Own, Method>
where
    Own: Clone + Serialize,
    Method: BatchMethod<Own>,
{
    fn step(&mut self) -> Result<Option<Step>> {
        if self.is_in_trial() && self.progress.curve.len() == TRIAL_ITERATIONS {
            self.restart()?;
        }
        let step = self.advance()?;
        if !self.is_in_trial() {
            return Ok(Some(step));
        }
        let Progress {
            start,
            curve,
            trials,
            ..
        } = &self.progress;
        let done = trials.len() as u64 * TRIAL_STEPS + start.done + curve.len() as u64;
        Ok(Some(Step {
            unit: "trial step",
            done,
            planned: u64::from(self.fit.restarts) * TRIAL_STEPS,
            tokens: self.fit.size.tokens * done,
            is_last: false,
            ..step
        }))
    }

    fn save(&mut self, checkpointer: &mut Checkpointer) -> Result<()> {
        let documents = self.assemble(|documents, all| documents.write_all(all))?;
        let has_positions = self.fit.size.terms > 0;
        let positions = has_positions
            .then(|| self.assemble(|documents, all| documents.write_positions(all)))
            .transpose()?;
        let counts = self.em.snapshot()?;
        let mut file = ContainerWriter::default();
        file.add("documents", &documents);
        if let Some(positions) = &positions {
            file.add("positions", positions);
        }
        counts.add_to(&mut file);
        let mut after = match self.progress.curve.len() {
            0 => format!("starting step {}", self.progress.start.done),
            done => format!("iteration {done}"),
        };
        if self.is_in_trial() {
            after += &format!(" of trial {}", self.progress.trials.len() + 1);
        }
        checkpointer.save(after, &self.progress, file)
    }
}
