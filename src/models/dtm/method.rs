//! The steps of training: a start in a few eras, any trials of the drift, and then the iterations.
//!
//! Topics that are found without regard to time are largely eras, since all of a period's documents share its
//! way of writing. So during the start each era has a factor for every word, which all topics share. That takes
//! up the era's language, and leaves the topics to be subjects that last.

use std::ops::Range;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Dtm;
use super::drift::{MAX_TRIALS, Search, usual_span};
use crate::Result;
use crate::corpus::{Counts, KnownWords, Timeline};
use crate::models::em::{
    BatchMethod, Blend, Covariates, Em, Factors, GroupPrior, Iterated, MAX_STEP_VARIANCE, Rule,
    Statistics,
};
use crate::models::lda::improved_alpha;
use crate::train::Step;

/// More eras find no better topics, and each has a whole table.
const MAX_ERAS: usize = 4;
const FIRST_ALPHA_SUM: f64 = 2.0;
/// A document's passes when it starts from even shares, and when it goes on from its last ones.
const FIRST_PASSES: u32 = 15;
const PASSES: u32 = 2;
/// The iterations of each trial. The first has more, and learns alpha, which then waits so that trials compare.
const FIRST_TRIAL_ITERATIONS: u64 = 5;
const TRIAL_ITERATIONS: u64 = 3;
/// The most iterations that the trials take in all.
pub(super) const MAX_TRIAL_ITERATIONS: u64 = iterations_in(MAX_TRIALS);

const fn iterations_in(trials: usize) -> u64 {
    FIRST_TRIAL_ITERATIONS + (trials as u64 - 1) * TRIAL_ITERATIONS
}

/// What one step hands to the next, and a checkpoint holds.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Carried {
    /// Whether the topics' table has periods yet, in place of eras.
    has_periods: bool,
    /// Whether the documents have counts to go on from.
    is_warm: bool,
    pub alpha: Vec<f64>,
    search: Search,
    /// None until it has been chosen.
    pub drift: Option<f64>,
    /// Periods x topics: each period's share of each topic's tokens. An iteration always follows a checkpoint.
    #[serde(skip)]
    pub shares: Option<Array2<f64>>,
}

impl Carried {
    pub fn new(topics: usize, drift: Option<f64>) -> Self {
        Self {
            has_periods: false,
            is_warm: false,
            alpha: vec![FIRST_ALPHA_SUM / topics as f64; topics],
            search: Search::default(),
            drift,
            shares: None,
        }
    }
}

/// One member's side of training.
#[derive(Clone, Copy)]
pub(super) struct Dynamic<'a> {
    pub known: &'a KnownWords<'a>,
    pub timeline: &'a Timeline,
    /// Each document's period.
    pub periods: &'a [u32],
    /// Whether each document is held out of the start and the trials. It is empty if there are none.
    pub held_out: &'a [bool],
    /// This member's documents.
    pub share: &'a Range<usize>,
    pub tokens: u64,
}

impl Dynamic<'_> {
    /// Each period's era. Eras have about equally many documents.
    fn eras(&self) -> Vec<u32> {
        let mut before = 0;
        let mut last_part = None;
        let mut count = 0;
        let era = |&documents: &usize| {
            let part = MAX_ERAS * (2 * before + documents) / (2 * self.periods.len());
            before += documents;
            count += u32::from(last_part.replace(part) != Some(part));
            count - 1
        };
        self.timeline.documents().iter().map(era).collect()
    }

    fn own_periods(&self) -> Covariates {
        Covariates::of_groups(&self.periods[self.share.clone()])
    }

    /// The member's documents on one side of the trials. The others are there, and have no words.
    fn side(&self, is_held_out: bool) -> Result<Counts> {
        let is_kept = |document: usize| self.held_out[document] == is_held_out;
        self.known.counts_of_some(self.share.clone(), is_kept)
    }

    /// The held-out documents stay out of the start too, whose eras would otherwise vouch for their words.
    fn load_for(&self, em: &mut Em, own: &Carried) -> Result<()> {
        let documents = match own.drift.is_none() {
            true => self.side(false)?,
            false => self.known.all_counts(self.share.clone())?,
        };
        let mut covariates = self.own_periods();
        let mut groups = self.timeline.len();
        if !own.has_periods {
            let eras = self.eras();
            (covariates.groups.iter_mut()).for_each(|group| *group = eras[*group as usize]);
            groups = eras[groups - 1] as usize + 1;
        }
        em.set_groups(groups);
        em.load_with(documents, covariates);
        Ok(())
    }

    fn variances(&self, drift: f64) -> Vec<f64> {
        let variance = |gap: f64| (drift * gap).min(MAX_STEP_VARIANCE);
        self.timeline.gaps().map(variance).collect()
    }

    fn step(&self, em: &mut Em, own: &mut Carried, drift: f64) -> Result<Statistics> {
        let variances = self.variances(drift);
        let warm = std::mem::replace(&mut own.is_warm, true);
        let passes = if warm { PASSES } else { FIRST_PASSES };
        let rule = Rule {
            warm,
            ..Rule::dynamic(&own.alpha, &variances, passes)
        };
        em.iterate(&rule, Blend::REPLACE)
    }

    /// Trains for a while with this drift, and returns the held-out documents' bound for each token.
    fn trial(&self, em: &mut Em, own: &mut Carried, drift: f64) -> Result<f64> {
        let is_first = !own.is_warm;
        let iterations = if is_first {
            FIRST_TRIAL_ITERATIONS
        } else {
            TRIAL_ITERATIONS
        };
        for _ in 0..iterations {
            let statistics = self.step(em, own, drift)?;
            if is_first {
                own.alpha = improved_alpha(&own.alpha, &statistics.evidence, 1.0);
            }
        }
        let rule = Rule::dynamic(&own.alpha, &[], 2 * FIRST_PASSES);
        let statistics = em.expect_others(self.side(true)?, self.own_periods(), &rule)?;
        Ok(statistics.bound_of_documents() / (self.tokens as f64 - em.tokens()))
    }

    /// The training documents' bound, under the topics and the prior that training has left.
    pub fn last_bound(em: &mut Em, own: &Carried) -> Result<f64> {
        let statistics = em.expect(&Rule::dynamic(&own.alpha, &[], PASSES))?;
        Ok(statistics.bound_of_documents())
    }
}

impl BatchMethod<Carried> for Dynamic<'_> {
    /// The periods' topics go on fitting their own documents long after they have stopped gaining on new ones.
    const MIN_GAIN: f64 = 0.005;
    const OBJECTIVE: Option<&'static str> = Some(Dtm::OBJECTIVE);
    const STARTING_GROUPS: GroupPrior<'static> = GroupPrior::Factors(Factors {
        of_words: 1.0,
        in_topics: 0.0,
    });

    fn load(
        &mut self,
        em: &mut Em,
        own: &Carried,
        _: &dyn Fn() -> Result<(Counts, Covariates)>,
    ) -> Result<()> {
        self.load_for(em, own)
    }

    fn prepare(&mut self, em: &mut Em, own: &mut Carried) -> Result<Option<Step>> {
        if !std::mem::replace(&mut own.has_periods, true) {
            em.split_groups(&self.eras())?;
            self.load_for(em, own)?;
        }
        if own.drift.is_some() {
            return Ok(None);
        }
        let span = usual_span(self.timeline);
        let mut search = std::mem::take(&mut own.search);
        let score = search.try_next(|variance| self.trial(em, own, variance / span))?;
        let trials = search.trials();
        own.drift = search.choice(span);
        own.search = search;
        if own.drift.is_some() {
            own.is_warm = false;
            self.load_for(em, own)?;
        }
        Ok(Some(Step {
            unit: "trial drift",
            done: trials as u64,
            planned: if own.drift.is_some() {
                trials
            } else {
                MAX_TRIALS
            } as u64,
            tokens: self.tokens * iterations_in(trials),
            objective: Some(("held_out_bound", score)),
            is_last: false,
        }))
    }

    fn iterate(&mut self, em: &mut Em, own: &mut Carried) -> Result<Iterated> {
        let drift = own.drift.expect("it is chosen before the iterations");
        let statistics = self.step(em, own, drift)?;
        let bound = statistics.bound_of_documents();
        own.alpha = improved_alpha(&own.alpha, &statistics.evidence, 1.0);
        own.shares = statistics.group_shares;
        Ok(bound.into())
    }
}
