//! The kinds of work in a step, and the buffers through which one phase hands on to a later one.

use super::gradients::Gradients;
use super::plan::{Draws, GROUP, Plan, Scores, groups_in_window};
use super::table::{Frozen, SharedBand};
use super::updates::{Part, Update, Updates};
use super::{apply, products};
use crate::compute::SimdLevel;
use crate::compute::cache::Lines;
use crate::compute::dispatch;
use crate::compute::phased::{Phased, Settled, Written, fetch_ahead};
use crate::compute::simd::{Aligned, LANES, Vector};
use crate::models::vectors::Settings;
use crate::models::word2vec::{Epoch, RUN, Setup};

/// As `dispatch!`, with `depth` as a constant for the usual short rows, whose loops cost as much as their work.
macro_rules! by_depth {
    ($level:expr, $depth:ident, $simd:ident => $work:expr) => {
        by_depth!($level, $depth, $simd => $work, 2 3 4)
    };
    ($level:expr, $depth:ident, $simd:ident => $work:expr, $($constant:literal)*) => {
        match $depth {
            $($constant => dispatch!($level, $simd => { let $depth = $constant; $work }),)*
            _ => dispatch!($level, $simd => $work),
        }
    };
}

/// The present step, one that is being listed, and one that is being drawn.
pub(super) const STEPS_AT_ONCE: usize = 3;

pub(super) struct Buffers<'a> {
    pub setup: &'a Setup<'a>,
    simd: SimdLevel,
    /// Steps x runs.
    plans: Vec<Vec<Phased<Plan>>>,
    /// Steps x parts of the rows.
    updates: Vec<Vec<Phased<Updates>>>,
    /// Bands x runs.
    products: Vec<Vec<Phased<Vec<Scores>>>>,
    gradients: Vec<Vec<Phased<Gradients>>>,
}

/// The buffers that one thread reuses from item to item.
#[derive(Default)]
pub(super) struct Scratch {
    draws: Draws,
    hits: Vec<f32>,
    vectors: Aligned<f32>,
    signs: Vec<Scores>,
    plans: [Written<3>; STEPS_AT_ONCE],
    products: Written<1>,
}

/// A run or a part, in one band of one step.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub step: usize,
    pub band: usize,
    pub rows: SharedBand<'a>,
    pub number: usize,
}

/// What the buffers may take for each run of a step, less its n-grams' updates.
pub(in crate::models::word2vec) fn bytes_for_run(settings: &Settings, dimensions: usize) -> usize {
    let places = RUN + 2 * settings.window;
    let groups = RUN * groups_in_window(settings);
    let sources = if settings.is_cbow() {
        1
    } else {
        2 * settings.window
    };
    let scores = 4 * groups * sources * size_of::<Scores>();
    let vectors = 2 * places * dimensions.div_ceil(LANES) * size_of::<Vector>();
    scores + vectors + STEPS_AT_ONCE * (groups * GROUP + places) * 2 * size_of::<Update>()
}

/// A run's plan, and the one whose rows are fetched meanwhile.
fn with_next(plans: &[Settled<Plan>], run: usize) -> (&Plan, &Plan) {
    (&plans[run], &plans[(run + 1) % plans.len()])
}

fn grid<T: Default>(rows: usize, columns: usize) -> Vec<Vec<Phased<T>>> {
    let row = |_| (0..columns).map(|_| Phased::default()).collect();
    (0..rows).map(row).collect()
}

impl<'a> Buffers<'a> {
    pub fn new(setup: &'a Setup<'a>, simd: SimdLevel, [bands, runs, parts]: [usize; 3]) -> Self {
        Self {
            setup,
            simd,
            plans: grid(STEPS_AT_ONCE, runs),
            updates: grid(STEPS_AT_ONCE, parts),
            products: grid(bands, runs),
            gradients: grid(bands, runs),
        }
    }

    pub fn runs(&self) -> usize {
        self.plans[0].len()
    }

    pub fn parts(&self) -> usize {
        self.updates[0].len()
    }

    pub fn take_loss(&mut self) -> f64 {
        let all = self.gradients.iter_mut().flatten();
        all.map(|run| std::mem::take(&mut run.get_mut().loss)).sum()
    }

    fn plans(&self, step: usize) -> &[Phased<Plan>] {
        &self.plans[step % STEPS_AT_ONCE]
    }

    fn updates(&self, step: usize) -> &[Phased<Updates>] {
        &self.updates[step % STEPS_AT_ONCE]
    }

    /// # Safety
    /// Nothing else may use this run's plan meanwhile.
    pub unsafe fn draw(&self, epoch: &Epoch, step: usize, run: usize, scratch: &mut Scratch) {
        // SAFETY: as required.
        let plan = unsafe { self.plans(step)[run].write() };
        let written = &mut scratch.plans[step % STEPS_AT_ONCE];
        written.claim_ahead(self.plans(step), run);
        dispatch!(self.simd.level, simd => plan.draw(simd, self.setup, epoch, (step, run), &mut scratch.draws));
        written.note(run, plan.contents());
    }

    /// # Safety
    /// Nothing may write the step's plans meanwhile, or use this part's updates.
    pub unsafe fn list(&self, epoch: &Epoch, step: usize, number: usize, scratch: &mut Scratch) {
        // SAFETY: as required.
        let (plans, updates) = unsafe {
            (
                Phased::read_all(self.plans(step)),
                self.updates(step)[number].write(),
            )
        };
        let part = Part::new(number, self.parts());
        let max_hits = epoch.max_hits(step);
        dispatch!(self.simd.level, _simd => updates.list(self.setup, plans, part, max_hits, &mut scratch.hits));
    }

    /// # Safety
    /// Nothing may write the step's plans or the band meanwhile, or use this item's products or gradients.
    pub unsafe fn multiply(&self, item: Item, scratch: &mut Scratch) {
        let Item {
            step,
            band,
            rows,
            number: run,
        } = item;
        // SAFETY: as required.
        let (vectors, plans, products, out) = unsafe {
            (
                rows.read(),
                Phased::read_all(self.plans(step)),
                self.products[band][run].write(),
                self.gradients[band][run].write(),
            )
        };
        fetch_ahead(plans, run, 2, Plan::contents);
        scratch.products.claim_ahead(&self.products[band], run);
        let depth = rows.depth();
        let plans = with_next(plans, run);
        by_depth!(self.simd.level, depth, simd => {
            let band = Frozen { simd, vectors, depth };
            products::find(self.setup, band, plans, &mut scratch.vectors, &mut out.sources, products)
        });
        scratch.products.note(run, [Lines::of(&**products)]);
    }

    /// # Safety
    /// Nothing may write the step's plans, any products or the band meanwhile, or use this item's gradients.
    pub unsafe fn differentiate(&self, epoch: &Epoch, item: Item, scratch: &mut Scratch) {
        let Item {
            step,
            band,
            rows,
            number: run,
        } = item;
        // SAFETY: as required.
        let (vectors, plans, products, out) = unsafe {
            (
                rows.read(),
                Phased::read_all(self.plans(step)),
                self.products.iter().map(|runs| Phased::read_all(runs)),
                self.gradients[band][run].write(),
            )
        };
        products
            .clone()
            .for_each(|runs| fetch_ahead(runs, run, 1, |scores| [Lines::of(&**scores)]));

        let depth = rows.depth();
        let plans = with_next(plans, run);
        // The last band is never the wider.
        let rate = epoch.rate(step);
        let adds_loss = band + 1 == self.products.len();
        let products = products.map(|runs| &runs[run][..]);
        dispatch!(self.simd.level, simd => {
            out.find_slopes(simd, self.setup, plans.0, products, (rate, adds_loss), &mut scratch.signs)
        });
        by_depth!(self.simd.level, depth, simd => {
            out.find_inputs(self.setup, Frozen { simd, vectors, depth }, plans, &mut scratch.vectors)
        });
    }

    /// # Safety
    /// Nothing may write the step's updates or the band's gradients meanwhile, or use this item's rows.
    pub unsafe fn add(&self, item: Item) {
        let depth = item.rows.depth();
        let is_cbow = self.setup.settings.is_cbow();
        // SAFETY: as required, since a part's updates are for its own rows.
        unsafe {
            let updates = self.updates(item.step)[item.number].read();
            let runs = Phased::read_all(&self.gradients[item.band]);
            by_depth!(self.simd.level, depth, simd => apply::apply(simd, item.rows, depth, updates, runs, is_cbow));
        }
    }
}
