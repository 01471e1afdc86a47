//! The windows of one run, and the rows that they meet.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, i16x16, prelude::*, u32x8};

use crate::compute::cache::{Lines, prefetch};
use crate::compute::simd::LANES;
use crate::models::vectors::Settings;
use crate::models::word2vec::schedule::FIRST;
use crate::models::word2vec::{Epoch, RUN, Setup};

/// Outputs are taken so many at a time.
pub(super) const GROUP: usize = 6;
/// A group's scores take half a vector.
pub(super) type Scores = [f32; LANES / 2];

#[inline(always)]
pub(super) fn groups_in_window(settings: &Settings) -> usize {
    (1 + settings.negatives).div_ceil(GROUP)
}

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

    pub fn contents(&self) -> [Lines; 3] {
        [
            Lines::of(&*self.words),
            Lines::of(&*self.reached),
            Lines::of(&*self.groups),
        ]
    }

    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        setup: &Setup,
        epoch: &Epoch,
        (step, run): (usize, usize),
        draws: &mut Draws,
    ) {
        let centres = epoch.centres(step, run);
        let next = epoch.centres(step, run + 1);
        let Draws {
            of,
            present,
            upcoming,
        } = draws;
        if of.replace(next.start) != Some(centres.start) {
            hash(setup, epoch, centres.start, upcoming);
        }
        std::mem::swap(present, upcoming);
        hash(setup, epoch, next.start, upcoming);
        // Lanes lie far apart, and move on too slowly for the processor to follow them.
        prefetch(&epoch.tokens, centres.end + setup.settings.window + RUN);
        let widest = setup.settings.window;
        Lines::of(
            &epoch.tokens
                [next.start.saturating_sub(widest)..epoch.tokens.len().min(next.end + widest)],
        )
        .prefetch();
        self.draw_windows(simd, epoch, centres.clone(), &present[0], widest);

        let negatives = &present[1..];
        let first_output = setup.rows.output(0) as u32;
        let each = groups_in_window(setup.settings);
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
        for (output, (randoms, later)) in (1..).zip(negatives.iter().zip(&upcoming[1..])) {
            for (groups, (&random, &later)) in self
                .groups
                .chunks_exact_mut(each)
                .zip(randoms.iter().zip(later))
            {
                setup.noise.prefetch(later);
                groups[output / GROUP].rows[output % GROUP] =
                    first_output + setup.noise.draw(random);
            }
        }
    }

    /// As [`Epoch::window`], without a branch on the random reach.
    #[inline(always)]
    fn draw_windows<S: Simd>(
        &mut self,
        simd: S,
        epoch: &Epoch,
        centres: Range<usize>,
        randoms: &[u32; RUN],
        widest: usize,
    ) {
        let tokens = &epoch.tokens[..epoch.tokens.len().min(centres.end + widest)];
        let lowest = centres.start.saturating_sub(widest);
        let mut document = lowest..lowest;
        let mut span = centres.clone();
        let mut bounds = [[0; 3]; RUN];
        for ((centre, &random), bounds) in centres.clone().zip(randoms).zip(&mut bounds) {
            while document.end <= centre {
                let rest = tokens[document.end + 1..].iter();
                document = document.end
                    ..document.end + 1 + rest.take_while(|&&token| token < FIRST).count();
            }
            let reach = Epoch::reach(random, widest);
            let start = centre.saturating_sub(reach).max(document.start);
            let end = document.end.min(centre + reach + 1);
            span = span.start.min(start)..span.end.max(end);
            *bounds = [start, centre, end];
        }
        let mut starts = [0; RUN];
        let mut ends = [0; RUN];
        let mut windows = [Window::default(); RUN];
        for (number, bounds) in bounds[..centres.len()].iter().enumerate() {
            let [start, centre, end] = bounds.map(|position| (position - span.start) as u16);
            windows[number] = Window { start, centre, end };
            (starts[number], ends[number]) = (start as i16, end as i16);
        }
        let starts = i16x16::load_array(simd, starts);
        let ends = i16x16::load_array(simd, ends);
        let centres = i16x16::load_array(simd, std::array::from_fn(|number| number as i16))
            + (centres.start - span.start) as i16;
        self.reached.resize(span.len(), 0);
        for (place, reached) in (0..).zip(&mut self.reached) {
            *reached = (starts.simd_le(place) & ends.simd_gt(place) & !centres.simd_eq(place))
                .to_bitmask() as u16;
        }
        self.windows = windows;
        self.words.clear();
        self.words
            .extend(tokens[span].iter().map(|token| token & !FIRST));
    }
}

/// The random numbers of two runs, so that the second's places in the noise table can be fetched early.
/// Each has a row for the reaches and one for each negative.
#[derive(Default)]
pub(super) struct Draws {
    /// The first centre of `upcoming`.
    of: Option<usize>,
    present: Vec<[u32; RUN]>,
    upcoming: Vec<[u32; RUN]>,
}

/// Windows go across the lanes, since one window's numbers each wait for the one before.
#[inline(always)]
fn hash(setup: &Setup, epoch: &Epoch, first_centre: usize, rows: &mut Vec<[u32; RUN]>) {
    rows.resize(1 + setup.settings.negatives, [0; RUN]);
    let mut randoms = [0; RUN];
    for (at, random) in randoms.iter_mut().enumerate() {
        *random = epoch.first_draw(first_centre + at);
    }
    for row in rows {
        *row = randoms;
        randoms
            .iter_mut()
            .for_each(|random| *random = Epoch::next_draw(*random));
    }
}

const _: () = assert!(RUN <= u16::BITS as usize);
