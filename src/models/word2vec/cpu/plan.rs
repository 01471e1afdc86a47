//! The windows of one run, and the rows that they meet.

use std::ops::Range;

use crate::compute::simd::LANES;
use crate::models::word2vec::schedule::FIRST;
use crate::models::word2vec::{Epoch, RUN, Setup};

pub(super) const GROUP: usize = 6;
/// A group's scores take half a vector.
pub(super) type Scores = [f32; LANES / 2];

/// Some of one window's outputs.
pub(super) struct Group {
    pub rows: [u32; GROUP],
    /// 1 for the centre, -1 for a negative, and 0 for a place that is not used.
    pub signs: Scores,
    pub window: usize,
}

/// Places in the run's span.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub start: usize,
    pub centre: usize,
    pub end: usize,
}

impl Window {
    /// The places of its other words.
    #[inline(always)]
    pub fn contexts(self) -> impl ExactSizeIterator<Item = usize> + Clone {
        (self.start..self.end - 1).map(move |place| place + usize::from(place >= self.centre))
    }
}

#[derive(Default)]
pub(super) struct Plan {
    /// The positions that the run's windows span.
    pub span: Range<usize>,
    pub windows: Vec<Window>,
    /// For each place, a bit for each window that reaches it.
    pub reached: Vec<u16>,
    pub groups: Vec<Group>,
    /// Negatives x windows: random numbers, which then become words.
    negatives: Vec<[u32; RUN]>,
}

impl Plan {
    #[inline(always)]
    pub fn draw(&mut self, setup: &Setup, epoch: &Epoch, centres: Range<usize>) {
        self.negatives.resize(setup.settings.negatives, [0; RUN]);
        // Windows across the lanes, since one window's numbers each wait for the one before.
        let mut randoms = [0; RUN];
        for (at, random) in randoms.iter_mut().enumerate() {
            *random = epoch.first_draw(centres.start + at);
        }
        let firsts = randoms;
        for row in &mut self.negatives {
            randoms
                .iter_mut()
                .for_each(|random| *random = Epoch::next_draw(*random));
            randoms
                .iter()
                .for_each(|&random| setup.noise.prefetch(random));
            *row = randoms;
        }
        self.draw_windows(epoch, centres.clone(), &firsts, setup.settings.window);
        for random in self.negatives.as_flattened_mut() {
            *random = setup.noise.draw(*random);
        }

        self.groups.clear();
        let first_output = setup.rows.output(0) as u32;
        for (window, centre) in centres.enumerate() {
            let (target, mut negatives) = (epoch.word(centre) as u32, self.negatives.iter());
            for first in (0..=setup.settings.negatives).step_by(GROUP) {
                let (mut rows, mut signs) = ([first_output + target; GROUP], [0.0; _]);
                signs[0] = 1.0;
                for place in usize::from(first == 0)..GROUP {
                    if let Some(words) = negatives.next() {
                        rows[place] = first_output + words[window];
                        signs[place] = if words[window] == target { 0.0 } else { -1.0 };
                    }
                }
                self.groups.push(Group {
                    rows,
                    signs,
                    window,
                });
            }
        }
    }

    /// As [`Epoch::window`], without a branch on the random reach.
    #[inline(always)]
    fn draw_windows(
        &mut self,
        epoch: &Epoch,
        centres: Range<usize>,
        randoms: &[u32; RUN],
        widest: usize,
    ) {
        let tokens = &epoch.tokens[..epoch.tokens.len().min(centres.end + widest)];
        let lowest = centres.start.saturating_sub(widest);
        let mut document = lowest..lowest;
        self.span = centres.clone();
        self.windows.clear();
        for (centre, &random) in centres.zip(randoms) {
            while document.end <= centre {
                let rest = tokens[document.end + 1..].iter();
                document = document.end
                    ..document.end + 1 + rest.take_while(|&&token| token < FIRST).count();
            }
            let reach = Epoch::reach(random, widest);
            let (start, end) = (
                centre.saturating_sub(reach).max(document.start),
                document.end.min(centre + reach + 1),
            );
            self.span = self.span.start.min(start)..self.span.end.max(end);
            self.windows.push(Window { start, centre, end });
        }

        // Each window's bit is flipped at its ends and around its centre, and the flips are then summed.
        self.reached.clear();
        self.reached.resize(self.span.len() + 1, 0);
        for (number, window) in self.windows.iter_mut().enumerate() {
            let [start, centre, end] = [window.start, window.centre, window.end]
                .map(|position| position - self.span.start);
            *window = Window { start, centre, end };
            for place in [start, centre, centre + 1, end] {
                self.reached[place] ^= 1 << number;
            }
        }
        let mut windows = 0;
        for flips in &mut self.reached {
            windows ^= *flips;
            *flips = windows;
        }
    }
}

const _: () = assert!(RUN <= u16::BITS as usize);
