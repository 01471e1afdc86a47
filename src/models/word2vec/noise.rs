//! Negative samples, in proportion to each word's count to the power 3/4, by Walker's alias method.
//!
//! The table is built here, and not taken from a crate, since a shader draws from it too.

use bytemuck::{Pod, Zeroable};

use crate::compute::cache::prefetch;
use crate::compute::random::below;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slot {
    /// A draw that lands here keeps the slot's own word with this chance in 2^32.
    own: u32,
    other: u32,
}

pub(super) struct Noise {
    pub slots: Vec<Slot>,
}

impl Noise {
    pub fn new(counts: &[u64]) -> Self {
        let mut heights = Vec::from_iter(counts.iter().map(|&count| libm::pow(count as f64, 0.75)));
        let mean = heights.iter().sum::<f64>() / counts.len() as f64;
        heights.iter_mut().for_each(|height| *height /= mean);

        let words = 0..counts.len() as u32;
        let mut slots = Vec::from_iter(words.clone().map(|other| Slot { own: 0, other }));
        let (mut short, mut tall): (Vec<u32>, Vec<u32>) =
            words.partition(|&w| heights[w as usize] < 1.0);
        while let (Some(word), Some(&other)) = (short.pop(), tall.last()) {
            let height = heights[word as usize];
            let own = (height * 2f64.powi(32)) as u32;
            slots[word as usize] = Slot { own, other };
            heights[other as usize] -= 1.0 - height;
            short.extend(tall.pop_if(|_| heights[other as usize] < 1.0));
        }
        Self { slots }
    }

    /// The chance that a draw gives each word.
    pub fn chances(&self) -> Vec<f64> {
        let slot_chance = (self.slots.len() as f64).recip();
        let mut chances = vec![0.0; self.slots.len()];
        for (word, slot) in self.slots.iter().enumerate() {
            let own = f64::from(slot.own) / 2f64.powi(32);
            chances[word] += slot_chance * own;
            chances[slot.other as usize] += slot_chance * (1.0 - own);
        }
        chances
    }

    #[inline(always)]
    pub fn prefetch(&self, random: u32) {
        prefetch(&self.slots, below(random, self.slots.len() as u32) as usize);
    }

    /// The high half of `random * words` picks the slot, and the low half tosses its coin.
    #[inline(always)]
    pub fn draw(&self, random: u32) -> u32 {
        let words = self.slots.len() as u32;
        let word = below(random, words);
        let Slot { own, other } = self.slots[word as usize];
        std::hint::select_unpredictable(random.wrapping_mul(words) < own, word, other)
    }
}
