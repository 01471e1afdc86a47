//! Centres on the device, in tables that each fit a binding. See shaders/kmeans/layout.wgsl.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::kernels::{Kernels, SET, STRETCH};
use crate::Result;
use crate::compute::gpu::{Binding, Buffer, Commands, Dispatch, Gpu};

/// The coordinates that go up at once.
const STAGED_COORDINATES: usize = 1 << 10;

#[derive(Clone, Copy)]
pub(super) enum Task {
    Assign,
    Try,
    Adopt,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TableSettings {
    pub first_centre: u32,
    pub centres: u32,
    pub task: u32,
    pub is_first: u32,
    pub chosen: u32,
    pub negligible: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Coordinate {
    pub centre: u32,
    pub column: u32,
    pub value: f32,
}

pub(super) struct Table {
    pub settings: Buffer<TableSettings>,
    pub centres: Buffer<f32>,
    pub lengths: Buffer<[u32; 2]>,
    staged: Buffer<Coordinate>,
    staged_count: Buffer<u32>,
    place: Dispatch,
}

/// The table of some of the clusters, with the sums of their points.
pub(super) struct Clusters {
    pub range: Range<usize>,
    pub table: Table,
    pub sums: Buffer<u64>,
    /// It adds to the table's lengths, which must be cleared first.
    pub average: Dispatch,
}

impl Table {
    pub fn bytes(centres: usize, width: usize) -> usize {
        size_of::<f32>() * centres.next_multiple_of(SET) * width
    }

    pub fn new(gpu: &Gpu, kernels: &Kernels, len: usize) -> Result<Self> {
        let centres = gpu.buffer(len.next_multiple_of(SET) * kernels.width)?;
        let lengths = gpu.buffer(len.next_multiple_of(SET))?;
        let staged = gpu.buffer(STAGED_COORDINATES)?;
        let staged_count = gpu.constant(0)?;
        let buffers: [&dyn Binding; 4] = [&centres, &lengths, &staged_count, &staged];
        let workgroups = kernels.place.workgroups_for(staged.len());
        Ok(Self {
            settings: gpu.constant(TableSettings::default())?,
            place: gpu.bind(&kernels.place, &buffers, workgroups)?,
            centres,
            lengths,
            staged,
            staged_count,
        })
    }

    /// Replaces the centres by those that have these coordinates, and zeros elsewhere.
    pub fn place(&self, commands: &mut Commands, coordinates: &[Coordinate]) -> Result<()> {
        self.centres.clear()?;
        self.lengths.clear()?;
        coordinates.chunks(self.staged.len()).try_for_each(|part| {
            self.staged_count.write(&[part.len() as u32])?;
            self.staged.write(part)?;
            commands.submit(std::slice::from_ref(&self.place))
        })
    }
}

impl Clusters {
    pub fn new(
        gpu: &Gpu,
        kernels: &Kernels,
        range: Range<usize>,
        tally: &Buffer<u32>,
    ) -> Result<Self> {
        let table = Table::new(gpu, kernels, range.len())?;
        table.settings.write(&[TableSettings {
            first_centre: range.start as u32,
            centres: range.len() as u32,
            task: Task::Assign as u32,
            is_first: (range.start == 0).into(),
            ..Default::default()
        }])?;
        let sums = gpu.buffer(range.len() * kernels.width)?;
        let stretches = range.len() * kernels.width.div_ceil(STRETCH);
        let average = gpu.bind(
            &kernels.average,
            &[
                &table.centres,
                &table.lengths,
                &table.settings,
                &sums,
                tally,
            ],
            kernels.average.workgroups_for(stretches),
        )?;
        Ok(Self {
            range,
            table,
            sums,
            average,
        })
    }
}
