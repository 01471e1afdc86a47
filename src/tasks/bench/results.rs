//! A benchmark's timings, and their rows and picture.

use crate::Result;
use crate::compute::gpu::GpuWork;
use crate::diagnostics::{Timing, Unit};
use crate::formats::Cell;
use crate::plot::Figure;
use crate::tasks::Output;
use crate::tasks::wording::counted;

const NAMES: [&str; 15] = [
    "kernel",
    "topics",
    "dimensions",
    "engine",
    "setup_seconds",
    "seconds",
    "tokens_per_second",
    "pairs_per_second",
    "times_cpu",
    "agrees",
    "kernel_seconds",
    "dispatches",
    "bytes_up",
    "bytes_down",
    "batch_size",
];

/// What [`Bench`](super::Bench) has measured.
#[derive(Debug, Clone, PartialEq)]
pub struct Timed {
    /// The engines' names, which each timing gives a place among. The CPU is the first.
    pub engines: Vec<String>,
    /// The rounds, in the order that they ran.
    pub rounds: Vec<Round>,
}

/// The timings of some kernels at one size.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Round {
    /// The number of topics, for the kernels of topic models.
    pub topics: Option<usize>,
    /// The number of dimensions, for the other kernels.
    pub dimensions: Option<usize>,
    /// The windows in a step of word vectors, if it was given.
    pub batch_size: Option<usize>,
    /// A timing of each kernel in turn, on every engine.
    pub timings: Vec<Timing>,
}

impl Round {
    /// As in `100 dimensions, 64 windows`.
    fn size(&self) -> String {
        let sizes = [
            self.topics.map(|size| counted(size, "topic")),
            self.dimensions.map(|size| counted(size, "dimension")),
            self.batch_size.map(|size| counted(size, "window")),
        ];
        Vec::from_iter(sizes.into_iter().flatten()).join(", ")
    }
}

impl Timed {
    pub(super) fn figure(&self) -> Figure {
        let mut all = Vec::new();
        for round in &self.rounds {
            all.extend(round.timings.iter().map(|timing| (round.size(), timing)));
        }
        Figure::of_timings(&all, &self.engines)
    }

    pub(super) fn write(&self, output: &Output) -> Result<()> {
        output.write_rows(&NAMES, |rows| {
            for round in &self.rounds {
                for of_kernel in round.timings.chunks(self.engines.len()) {
                    for timing in of_kernel {
                        rows.write(&self.cells(round, timing, &of_kernel[0]))?;
                    }
                }
            }
            Ok(())
        })
    }

    fn cells(&self, round: &Round, timing: &Timing, on_cpu: &Timing) -> [Cell<'_>; NAMES.len()] {
        let size =
            |size: Option<usize>| size.map_or(Cell::Missing, |size| Cell::Count(size as u64));
        let rate = |unit| match timing.unit == unit {
            true => Cell::Count(timing.per_second() as u64),
            false => Cell::Missing,
        };
        let gpu = timing.span.gpu;
        let count = |count: fn(GpuWork) -> u64| gpu.map(count).map_or(Cell::Missing, Cell::Count);
        let kernel_time = gpu.and_then(|gpu| gpu.kernel_time);
        [
            Cell::Text(timing.kernel),
            size(round.topics),
            size(round.dimensions),
            Cell::Text(&self.engines[timing.engine]),
            Cell::Number(timing.span.setup.as_secs_f64()),
            Cell::Number(timing.span.work.as_secs_f64()),
            rate(Unit::Tokens),
            rate(Unit::Pairs),
            Cell::Number(timing.per_second() / on_cpu.per_second()),
            Cell::Flag(timing.agrees),
            kernel_time.map(|time| time.as_secs_f64()).into(),
            count(|gpu| gpu.dispatches),
            count(|gpu| gpu.bytes_up),
            count(|gpu| gpu.bytes_down),
            size(round.batch_size),
        ]
    }
}
