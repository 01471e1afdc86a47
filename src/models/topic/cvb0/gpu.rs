//! Inference on a GPU, for as many documents at once as have beliefs that fit one binding.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;

use super::{Inference, Inferrer, MOST_PASSES, SinglePrecision, TOLERANCE};
use crate::Result;
use crate::compute::gpu::{Commands, Gpu, Lanes, Shader, tiles};
use crate::corpus::{Counts, Entry};

/// For one batch of documents, which keeps its memory modest.
const MOST_BELIEFS: usize = 1 << 24;
const DISPATCHES_BETWEEN_CHECKS: usize = 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    topics: u32,
    tolerance: f32,
    most_passes: u32,
    most_entries: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Document {
    start: u32,
    end: u32,
    tokens: u32,
    passes: u32,
    settled: u32,
    entries_done: u32,
    moved: f32,
}

/// How many of a document's distinct words one dispatch takes.
fn most_entries(topics: usize) -> usize {
    const MOST_BELIEFS_AT_ONCE: usize = 1 << 18;
    MOST_BELIEFS_AT_ONCE / topics
}

pub(crate) fn shader(lanes: Lanes) -> Shader {
    let source = include_str!("../../../../shaders/infer_shares.wgsl");
    Shader::new("infer_shares", &[], &[source]).with_lanes(lanes)
}

pub(super) struct GpuInferrer<'a> {
    model: SinglePrecision<'a>,
    gpu: Arc<Gpu>,
    commands: Commands,
    settings: wgpu::Buffer,
    alpha: wgpu::Buffer,
}

impl<'a> GpuInferrer<'a> {
    pub fn new(inference: Inference<'a>, gpu: &Arc<Gpu>) -> Result<Self> {
        let model = SinglePrecision::new(inference);
        Ok(Self {
            gpu: Arc::clone(gpu),
            commands: Commands::new(gpu),
            settings: gpu.uniform(Settings {
                topics: model.alpha.len() as u32,
                tolerance: TOLERANCE,
                most_passes: MOST_PASSES as u32,
                most_entries: most_entries(model.alpha.len()) as u32,
            })?,
            alpha: gpu.storage(&model.alpha)?,
            model,
        })
    }

    fn infer(&mut self, all: &Counts, batch: Range<usize>) -> Result<Vec<f32>> {
        let (gpu, topics) = (&*self.gpu, self.model.alpha.len());
        let (mut row_of_word, mut entries, mut documents) =
            (HashMap::default(), Vec::new(), Vec::new());
        for document in batch {
            let start = entries.len() as u32;
            for &Entry { word, count } in all.row(document) {
                let rows = row_of_word.len() as u32;
                entries.push([*row_of_word.entry(word).or_insert(rows), count]);
            }
            documents.push(Document {
                start,
                end: entries.len() as u32,
                tokens: all.tokens(document) as u32,
                ..Document::zeroed()
            });
        }
        if entries.is_empty() {
            return Ok(vec![0.0; documents.len() * topics]);
        }
        let beliefs = gpu.zeros(entries.len() * topics)?;
        let mut probabilities = vec![0.0; row_of_word.len() * topics];
        for (word, row) in row_of_word {
            self.model
                .write_probabilities(word, &mut probabilities[row as usize * topics..]);
        }

        let (probabilities, entries) = (gpu.storage(&probabilities)?, gpu.storage(&entries)?);
        let (progress, expected) = (
            gpu.storage(&documents)?,
            gpu.zeros(documents.len() * topics)?,
        );
        let buffers = [
            &self.settings,
            &self.alpha,
            &probabilities,
            &entries,
            &progress,
            &beliefs,
            &expected,
        ];
        let step = [gpu.dispatch(&shader(gpu.lanes()), &buffers, documents.len())?];
        let longest = documents.iter().map(|d| d.end - d.start).max().unwrap_or(0);
        let dispatches_in_pass = (longest as usize).div_ceil(most_entries(topics));
        for dispatches in 1..=MOST_PASSES * dispatches_in_pass {
            self.commands.submit(&step)?;
            if dispatches % DISPATCHES_BETWEEN_CHECKS == 0
                && gpu
                    .read::<Document>(&progress)?
                    .iter()
                    .all(|d| d.settled != 0)
            {
                break;
            }
        }
        self.commands.finish()?;
        let expected: Vec<f32> = gpu.read(&expected)?;
        if !expected.iter().all(|count| count.is_finite()) {
            return Err(gpu.failure("it returned a count that is not a number"));
        }
        Ok(expected)
    }
}

impl Inferrer for GpuInferrer<'_> {
    fn expected_counts(&mut self, documents: &Counts, counts: &mut [f32]) -> Result<()> {
        let topics = self.model.alpha.len();
        let width = topics.max(size_of::<Document>() / 4);
        let sizes = (0..documents.len()).map(|d| documents.row(d).len().max(1) * width);
        for batch in tiles(sizes, self.gpu.tile_len().min(MOST_BELIEFS)) {
            let expected = self.infer(documents, batch.clone())?;
            counts[batch.start * topics..batch.end * topics].copy_from_slice(&expected);
        }
        Ok(())
    }
}
