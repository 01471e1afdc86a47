//! Inference with a document to a thread and topics across the lanes.

use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

use super::{Inference, Inferrer, MAX_PASSES, SinglePrecision, TOLERANCE};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::simd::{Aligned, LANES};
use crate::corpus::{Counts, Entry};

pub(super) struct CpuInferrer<'a> {
    model: SinglePrecision<'a>,
    simd: SimdLevel,
    alpha: Aligned<f32>,
}

impl<'a> CpuInferrer<'a> {
    pub fn new(inference: Inference<'a>, simd: SimdLevel) -> Self {
        let model = SinglePrecision::new(inference);
        let mut alpha = Aligned::zeroed(model.alpha.len());
        alpha[..model.alpha.len()].copy_from_slice(&model.alpha);
        Self { model, simd, alpha }
    }

    #[inline(always)]
    fn infer<S: Simd>(&self, simd: S, words: &[Entry], tokens: usize) -> Aligned<f32> {
        let width = self.alpha.len();
        let depth = width / LANES;
        let mut probabilities = Aligned::zeroed(words.len() * width);
        for (entry, row) in words.iter().zip(probabilities.chunks_mut(width)) {
            self.model.write_probabilities(entry.word, row);
        }
        let mut beliefs = Aligned::<f32>::zeroed(words.len() * width);
        let mut expected = Aligned::zeroed(width);
        let mut weights = Aligned::zeroed(width);
        let counts = &mut expected.vectors_mut()[..depth];
        let weights = &mut weights.vectors_mut()[..depth];
        let alpha = &self.alpha.vectors()[..depth];
        let load = |values: &[f32; LANES]| f32x16::load_array_ref(simd, values);

        for pass in 0..MAX_PASSES {
            let influence = if pass == 0 { 0.0 } else { 1.0 };
            let mut moved = f32x16::splat(simd, 0.0);
            for (entry, &Entry { count, .. }) in words.iter().enumerate() {
                let probabilities = &probabilities.vectors()[entry * depth..][..depth];
                let beliefs = &mut beliefs.vectors_mut()[entry * depth..][..depth];
                let mut sum = f32x16::splat(simd, 0.0);
                for v in 0..depth {
                    let others = (load(&counts[v]) - load(&beliefs[v])).max(0.0) * influence;
                    let weight = load(&probabilities[v]) * (others + load(&alpha[v]));
                    weight.store_array(&mut weights[v]);
                    sum += weight;
                }
                let normalizer = 1.0 / sum.reduce_sum();
                for v in 0..depth {
                    let belief = load(&weights[v]) * normalizer;
                    let gain = (belief - load(&beliefs[v])) * count as f32;
                    belief.store_array(&mut beliefs[v]);
                    (load(&counts[v]) + gain).store_array(&mut counts[v]);
                    moved += gain.abs();
                }
            }
            if moved.reduce_sum() <= TOLERANCE * tokens as f32 {
                break;
            }
        }
        expected
    }
}

impl Inferrer for CpuInferrer<'_> {
    fn expected_counts(&mut self, documents: &Counts, counts: &mut [f32]) -> Result<()> {
        let rows = counts.par_chunks_mut(self.model.alpha.len()).enumerate();
        rows.with_max_len(4)
            .panic_fuse()
            .for_each(|(document, row)| {
                let words = documents.row(document);
                let tokens = documents.tokens(document);
                let expected = dispatch!(self.simd.level, simd => self.infer(simd, words, tokens));
                row.copy_from_slice(&expected[..row.len()]);
            });
        Ok(())
    }
}
