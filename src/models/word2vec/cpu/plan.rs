//! The windows of one run, and the rows that they meet. Every band reads it, so it is kept small.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*, u32x8};

use crate::compute::cache::{claim_all, prefetch, prefetch_all};
use crate::compute::simd::LANES;
use crate::models::word2vec::schedule::FIRST;
use crate::models::word2vec::{Epoch, RUN, Setup};

/// Outputs are taken so many at a time.
pub(super) const GROUP: usize = 6;
/// A group's scores take half a vector.
pub(super) type Scores = [f32; LANES / 2];

/// Some of one window's outputs. The first of its first group is its centre's. Any other that is the
/// centre's is to be skipped, which also serves for places that are not used.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Group {
    pub rows: [u32; GROUP],
    centre: u32,
    pub window: u16,
    /// 1 for its first group, and else 0.
    first: u16,
}

impl Group {
    #[inline(always)]
    pub fn is_first(&self) -> bool {
        self.first == 1
    }

    #[inline(always)]
    pub fn uses(&self, place: usize) -> bool {
        (self.rows[place] != self.centre) | (place == 0 && self.is_first())
    }

    /// 1 for the centre, -1 for a negative, and 0 for what is skipped.
    #[inline(always)]
    pub fn signs<S: Simd>(&self, simd: S) -> Scores {
        let [negatives, leading] = [
            [-1.0, -1.0, -1.0, -1.0, -1.0, -1.0, 0.0, 0.0],
            [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        ];
        let is_centre = u32x8::load_array(simd, bytemuck::cast(*self)).simd_eq(self.centre);
        let centres = f32x8::load_array(simd, leading) * f32::from(self.first);
        is_centre
            .select(centres, f32x8::load_array(simd, negatives))
            .to_array()
    }
}

/// Places in the run's span.
#[derive(Clone, Copy, Default)]
pub(super) struct Window {
    start: u16,
    centre: u16,
    end: u16,
}

impl Window {
    /// The places that it starts at, has its centre at, and ends before.
    #[inline(always)]
    pub fn bounds(self) -> [usize; 3] {
        [self.start.into(), self.centre.into(), self.end.into()]
    }

    /// The places of its other words.
    #[inline(always)]
    pub fn contexts(self) -> impl ExactSizeIterator<Item = usize> + Clone {
        let [start, centre, end] = self.bounds();
        (start..end - 1).map(move |place| place + usize::from(place >= centre))
    }
}

#[derive(Default)]
pub(super) struct Plan {
    /// For each place that the run's windows span.
    pub words: Vec<u32>,
    /// For each place, a bit for each window that reaches it.
    pub reached: Vec<u16>,
    /// In the order of their windows.
    pub groups: Vec<Group>,
    windows: [Window; RUN],
}

impl Plan {
    #[inline(always)]
    pub fn window(&self, group: &Group) -> Window {
        self.windows[usize::from(group.window) % RUN]
    }

    /// For each of its groups, one whose rows are to be fetched meanwhile.
    #[inline(always)]
    pub fn later_groups<'a>(&'a self, next: &'a Plan) -> impl Iterator<Item = &'a Group> {
        // From further ahead, rows would have left the first cache again.
        const AHEAD: usize = 4;
        self.groups
            .get(AHEAD..)
            .unwrap_or_default()
            .iter()
            .chain(&next.groups)
    }

    pub fn prefetch(&self) {
        prefetch_all(&self.words);
        prefetch_all(&self.reached);
        prefetch_all(&self.groups);
    }

    pub fn claim(&self) {
        claim_all(std::slice::from_ref(self));
        claim_all(&self.words);
        claim_all(&self.reached);
        claim_all(&self.groups);
    }

    /// `negatives` is scratch.
    #[inline(always)]
    pub fn draw(
        &mut self,
        setup: &Setup,
        epoch: &Epoch,
        centres: Range<usize>,
        negatives: &mut Vec<[u32; RUN]>,
    ) {
        // A lane moves on too slowly for the processor to follow it.
        prefetch(&epoch.tokens, centres.end + setup.settings.window + RUN);
        negatives.resize(setup.settings.negatives, [0; RUN]);
        // Windows across the lanes, since one window's numbers each wait for the one before.
        let mut randoms = [0; RUN];
        for (at, random) in randoms.iter_mut().enumerate() {
            *random = epoch.first_draw(centres.start + at);
        }
        let firsts = randoms;
        for row in negatives.iter_mut() {
            randoms
                .iter_mut()
                .for_each(|random| *random = Epoch::next_draw(*random));
            randoms
                .iter()
                .for_each(|&random| setup.noise.prefetch(random));
            *row = randoms;
        }
        self.draw_windows(epoch, centres.clone(), &firsts, setup.settings.window);

        let (first_output, each) = (setup.rows.output(0) as u32, negatives.len() / GROUP + 1);
        self.groups.resize(centres.len() * each, Group::zeroed());
        for ((window, centre), groups) in (0..).zip(centres).zip(self.groups.chunks_exact_mut(each))
        {
            let centre = first_output + epoch.word(centre) as u32;
            groups.fill(Group {
                rows: [centre; GROUP],
                centre,
                window,
                first: 0,
            });
            groups[0].first = 1;
        }
        for (output, randoms) in (1..).zip(negatives) {
            for (groups, &random) in self.groups.chunks_exact_mut(each).zip(&*randoms) {
                groups[output / GROUP].rows[output % GROUP] =
                    first_output + setup.noise.draw(random);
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
        let (mut document, mut span, mut bounds) = (lowest..lowest, centres.clone(), [[0; 3]; RUN]);
        for ((centre, &random), bounds) in centres.clone().zip(randoms).zip(&mut bounds) {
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
            span = span.start.min(start)..span.end.max(end);
            *bounds = [start, centre, end];
        }
        self.words.clear();
        self.words
            .extend(tokens[span.clone()].iter().map(|token| token & !FIRST));

        // Each window's bit is flipped at its ends and around its centre, and the flips are then summed.
        self.reached.clear();
        self.reached.resize(span.len() + 1, 0);
        for (number, bounds) in bounds[..centres.len()].iter().enumerate() {
            let [start, centre, end] = bounds.map(|position| (position - span.start) as u16);
            self.windows[number] = Window { start, centre, end };
            for place in [start, centre, centre + 1, end] {
                self.reached[usize::from(place)] ^= 1 << number;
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
