//! What the [dense kernel](super::dense) holds between its stages.

use bytemuck::{Pod, Zeroable};

use crate::compute::simd::{LANES, Vector};
use crate::models::lda::gibbs::MAX_DENSE_TOPICS as MAX_SLOTS;
use crate::models::lda::gibbs::weights::TopicTerms;

pub(super) const DOCUMENTS: usize = 8;

/// The pieces in the middle of being sampled.
pub(super) type Documents = [Group; 2];

/// Documents that are sampled in step, and what one stage hands to the next.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Group {
    pub states: [Document; DOCUMENTS],
    pub positions: [usize; DOCUMENTS],
    /// The low half of the present token's place in the corpus, and of the place at which its piece ends.
    pub counters: [u32; DOCUMENTS],
    pub ends: [u32; DOCUMENTS],
    /// The part of a random stream's key that differs between eras.
    pub keys: [u32; DOCUMENTS],
    pub tokens: Tokens,
    pub randoms: [u32; DOCUMENTS],
    /// The lane that the random point falls in, and the most and least that it may lie into it, as float bits.
    pub lanes: [i32; DOCUMENTS],
    pub highs: [i32; DOCUMENTS],
    pub lows: [i32; DOCUMENTS],
    pub drawn: [u32; DOCUMENTS],
    /// The row of each document whose counts are stored.
    pub rows: [u32; DOCUMENTS],
    pub has_row: [bool; DOCUMENTS],
    /// The first so many are at work. The others' values are stale, and go unused.
    pub busy: usize,
}

impl Group {
    #[inline(always)]
    pub fn at_work(&self) -> std::ops::Range<usize> {
        0..self.busy.min(DOCUMENTS)
    }
}

/// Each document's present token, with the slot that it is in, and that slot's factor without it.
#[derive(Zeroable)]
pub(super) struct Tokens {
    pub words: [u32; DOCUMENTS],
    pub slots: [u32; DOCUMENTS],
    pub factors: [f32; DOCUMENTS],
}

/// Arrays are by slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Document {
    pub counts: [i32; MAX_SLOTS],
    pub factors: [f32; MAX_SLOTS],
    zeros: Vector,
    /// The running sums of the present token's weights down each lane, and infinities past the table's
    /// depth. Between tokens it serves as scratch.
    pub sums: [Vector; MAX_SLOTS / LANES],
    /// Keeps the documents from sharing cache sets.
    padding: [Vector; 6],
}

impl Document {
    /// The running sum one step up the lane, which is 0 at its top.
    #[inline(always)]
    pub fn sum_before(&self, slot: usize) -> f32 {
        let all: &[f32] = bytemuck::must_cast_slice(std::slice::from_ref(self));
        all[std::mem::offset_of!(Self, zeros) / size_of::<f32>() + slot % MAX_SLOTS]
    }
}

/// [`TopicTerms`] by slot, laid out for vectors.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Terms {
    alpha: [f32; MAX_SLOTS],
    inverse: [f32; MAX_SLOTS],
    own_inverse: [f32; MAX_SLOTS],
}

impl Terms {
    pub fn new(by_slot: &[TopicTerms]) -> Self {
        let mut all = Self::zeroed();
        for (slot, terms) in by_slot.iter().enumerate() {
            all.alpha[slot] = terms.alpha;
            all.inverse[slot] = terms.inverse;
            all.own_inverse[slot] = terms.own_inverse;
        }
        all
    }

    #[inline(always)]
    pub fn of(&self, slot: usize) -> TopicTerms {
        TopicTerms {
            alpha: self.alpha[slot],
            inverse: self.inverse[slot],
            own_inverse: self.own_inverse[slot],
        }
    }
}
