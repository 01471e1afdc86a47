//! The windows of one run, and the rows that they meet.

use std::ops::Range;

use crate::compute::simd::LANES;
use crate::models::word2vec::{Epoch, Setup};

pub(super) const GROUP: usize = 6;
/// A group's scores take half a vector.
pub(super) type Scores = [f32; LANES / 2];

/// Some of one window's outputs.
pub(super) struct Group {
    pub rows: [usize; GROUP],
    /// 1 for the centre, -1 for a negative, and 0 for a place that is not used.
    pub signs: Scores,
    pub window: usize,
    /// Where its inputs are listed in `sources`.
    pub sources: Range<usize>,
}

#[derive(Default)]
pub(super) struct Plan {
    /// The positions that the run's windows span.
    pub span: Range<usize>,
    /// For each window, where its other words are listed in `contexts`.
    pub windows: Vec<Range<usize>>,
    pub contexts: Vec<usize>,
    /// For each position, the windows that reach it.
    pub reached: Vec<usize>,
    pub groups: Vec<Group>,
    /// Slots of input vectors: a window's contexts, or for CBOW their mean.
    pub sources: Vec<usize>,
}

impl Plan {
    #[inline(always)]
    pub fn draw(&mut self, setup: &Setup, epoch: &Epoch, centres: Range<usize>) {
        let Setup {
            settings,
            rows,
            noise,
            ..
        } = setup;
        self.span = centres.clone();
        self.windows.clear();
        self.contexts.clear();
        self.groups.clear();
        for centre in centres.clone() {
            epoch
                .draws(centre)
                .skip(1)
                .take(settings.negatives)
                .for_each(|random| noise.prefetch(random));
        }
        for (number, centre) in centres.enumerate() {
            let (window, target) = (epoch.window(centre, settings.window), epoch.word(centre));
            self.span = self.span.start.min(window.start)..self.span.end.max(window.end);
            let first = self.contexts.len();
            self.contexts.extend(window.start..centre);
            self.contexts.extend(centre + 1..window.end);
            self.windows.push(first..self.contexts.len());

            let mut negatives = epoch.negatives(centre, noise);
            for first_output in (0..=settings.negatives).step_by(GROUP) {
                let mut group = Group {
                    rows: [rows.output(target); GROUP],
                    signs: [0.0; _],
                    window: number,
                    sources: match settings.is_cbow() {
                        true => number..number + 1,
                        false => first..self.contexts.len(),
                    },
                };
                group.signs[0] = 1.0;
                let places = usize::from(first_output == 0)
                    ..GROUP.min(settings.negatives + 1 - first_output);
                for (place, word) in places.zip(&mut negatives) {
                    group.rows[place] = rows.output(word);
                    group.signs[place] = if word == target { 0.0 } else { -1.0 };
                }
                self.groups.push(group);
            }
        }
        self.contexts
            .iter_mut()
            .for_each(|position| *position -= self.span.start);
        self.reached.clear();
        self.reached.resize(self.span.len(), 0);
        self.contexts
            .iter()
            .for_each(|&slot| self.reached[slot] += 1);
        self.sources.clear();
        match settings.is_cbow() {
            true => self
                .sources
                .extend((self.span.len()..).take(self.windows.len())),
            false => self.sources.extend(&self.contexts),
        }
    }
}
