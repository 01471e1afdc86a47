//! EM as work for an engine: which kernels it needs, and how `auto` times them.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Instant;

use super::cpu::CpuKernels;
use super::gpu::GpuState;
use super::host::HostState;
use super::probe::Stage;
use super::reference::ReferenceKernels;
use super::state::State;
use super::{Blend, Em, PriorKind, Rule, Size, TopicCounts, probe};
use crate::compute::gpu::Gpu;
use crate::compute::random::Stream;
use crate::compute::{Job, SimdLevel, Trial};
use crate::corpus::Counts;
use crate::models::topic::with_spares;
use crate::train::Run;
use crate::{Engine, Observer, Result, Silent};

/// With fewer tokens x topics in a step, or fewer documents, a whole run is over in a second or two, or
/// cannot fill a GPU.
const MIN_TRIAL_PRODUCTS: u64 = 1 << 28;
const MIN_TRIAL_DOCUMENTS: usize = 2000;
/// The tokens x topics of a full trial's step, and the most tokens and words x topics in it.
const TRIAL_PRODUCTS: usize = 1 << 27;
const MAX_TRIAL_TOKENS: usize = 1 << 21;
const MAX_TRIAL_CELLS: usize = 1 << 22;
const TRIAL_WORDS: usize = 1 << 14;
const TRIAL_LENGTH: usize = 96;

/// The lifetime is that of a model whose counts the state may borrow.
pub(crate) struct EmJob<'a> {
    /// The last is the job's own.
    stages: Vec<Stage>,
    is_large: bool,
    resident_bytes: u64,
    model: PhantomData<&'a ()>,
}

impl EmJob<'_> {
    /// Steps under one prior, with no [`Start`](super::Start). `auto` keeps them on the CPU.
    pub fn plain(topics: usize, prior: PriorKind) -> Self {
        Self {
            stages: vec![Stage {
                topics,
                prior,
                groups: 1,
                has_periods: false,
            }],
            is_large: false,
            resident_bytes: 0,
            model: PhantomData,
        }
    }

    /// With [topics for each](super::groups) of so many groups of documents.
    pub fn in_groups(mut self, groups: usize) -> Self {
        self.stages
            .iter_mut()
            .for_each(|stage| stage.groups = groups);
        self
    }

    /// Training from topics that exist, in steps of this size.
    pub fn continuing(size: Size, prior: PriorKind) -> Result<Self> {
        size.check()?;
        Ok(Self {
            stages: vec![Stage {
                topics: size.topics,
                prior,
                groups: size.groups,
                has_periods: size.has_periods,
            }],
            is_large: size.documents >= MIN_TRIAL_DOCUMENTS
                && size.tokens * size.topics as u64 >= MIN_TRIAL_PRODUCTS,
            resident_bytes: size.gpu_bytes(),
            model: PhantomData,
        })
    }

    /// Training that begins with a [`Start`](super::Start).
    pub fn training(size: Size, prior: PriorKind) -> Result<Self> {
        let mut job = Self::continuing(size, prior)?;
        let of_start = [with_spares(size.topics), size.topics].map(|topics| Stage {
            topics,
            prior: PriorKind::Tempered,
            groups: size.groups,
            has_periods: false,
        });
        job.stages.splice(..0, of_start);
        job.stages.dedup();
        Ok(job)
    }
}

impl<'a> Em<'a> {
    /// It has neither topics nor documents yet.
    pub fn start(job: EmJob<'a>, engine: &Engine, observer: &dyn Observer) -> Result<Self> {
        let (state, engine) = engine.start_chosen(&job, observer)?;
        Ok(Self::new(state, engine, job.stages[0].groups))
    }

    pub fn in_run(job: EmJob<'a>, run: &Run) -> Result<Self> {
        let mut em = Self::start(job, &run.engine, run.observer)?;
        em.communicator = Arc::clone(&run.communicator);
        Ok(em)
    }
}

impl<'a> Job for EmJob<'a> {
    type Running = Box<dyn State<'a> + 'a>;

    fn on_reference(&self) -> Result<Self::Running> {
        Ok(Box::new(HostState::new(ReferenceKernels::new(0))))
    }

    fn on_cpu(&self, simd: SimdLevel) -> Result<Self::Running> {
        Ok(Box::new(HostState::new(CpuKernels::new(0, simd))))
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>) -> Result<Self::Running> {
        Ok(Box::new(GpuState::new(gpu)))
    }

    fn describe(&self) -> String {
        let stages = self.stages.iter().map(|stage| {
            let method = match stage.prior {
                PriorKind::Dirichlet => "variational EM",
                PriorKind::Tempered => "pLSI",
                PriorKind::LogisticNormal => "Laplace EM",
            };
            let in_groups = match stage.groups {
                1 => "",
                _ if stage.has_periods => " over periods",
                _ => " in groups",
            };
            format!("{method} with {} topics{in_groups}", stage.topics)
        });
        Vec::from_iter(stages).join(", then ")
    }

    fn probe(&self, gpu: &Arc<Gpu>) -> Result<bool> {
        for &stage in &self.stages {
            if !probe::agrees(stage, gpu)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn resident_bytes(&self) -> u64 {
        self.resident_bytes
    }

    fn trial(&self) -> Option<Trial<'_>> {
        let topics = self.stages.last()?.topics.next_power_of_two();
        self.is_large.then(|| Trial {
            name: format!("EM with {topics} topics"),
            same_bytes: false,
            rate: Box::new(move |engine, part| tokens_per_second(topics, engine, part)),
        })
    }
}

/// Times steps like those of the start, which make up most of a short run.
fn tokens_per_second(topics: usize, engine: &Engine, part: f64) -> Result<f64> {
    const TIMED_STEPS: u32 = 2;
    let tokens = part * (TRIAL_PRODUCTS / topics).min(MAX_TRIAL_TOKENS) as f64;
    let words = TRIAL_WORDS.min(MAX_TRIAL_CELLS / topics);
    let stream = Stream::new(1, 1);
    let documents = Counts::gather(
        0..(tokens as usize).div_ceil(TRIAL_LENGTH),
        |document, ids| {
            let places = document * TRIAL_LENGTH..(document + 1) * TRIAL_LENGTH;
            // Ranks follow Zipf's law, which decides how much of the table stays in cache.
            let even = |place| f64::from(stream.at(place as u32)) / f64::from(u32::MAX);
            let word = |place| libm::pow(words as f64, even(place)) as u32 - 1;
            ids.extend(places.map(word));
        },
    );
    let mut em = Em::start(EmJob::plain(topics, PriorKind::Tempered), engine, &Silent)?;
    em.restore(TopicCounts::random(words, topics, 1))?;
    em.load(documents);
    let rule = Rule {
        tolerance: 0.0,
        ..Rule::plsi(0.9, super::start::PASSES)
    };
    em.iterate(&rule, Blend::REPLACE)?;
    let clock = Instant::now();
    for _ in 0..TIMED_STEPS {
        em.iterate(&rule, Blend::REPLACE)?;
    }
    Ok(f64::from(TIMED_STEPS) * em.tokens() / clock.elapsed().as_secs_f64())
}
