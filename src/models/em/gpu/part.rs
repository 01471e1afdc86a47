//! The documents that are on the device together: a shard, or where memory is short, a part of one.
//!
//! A word's postings in a shard are summed in segments, each in document order. A part goes on from the
//! sums that the part before it left, so no way of cutting a shard changes a bit.

use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::models::em::Batch;
use crate::models::em::shard::Shard;

/// The most postings that one invocation sums.
pub(super) const SEGMENT: usize = 1024;

#[derive(Clone)]
pub(super) struct Part {
    pub shard: Arc<Shard>,
    /// Each of the shard's rows' first segment, and the end.
    pub first_segments: Arc<[usize]>,
    /// The part's own documents, rows and postings.
    pub index: Arc<Shard>,
}

/// What a part has of one of its shard's segments.
pub(super) struct Segment {
    pub postings: Range<usize>,
    /// Among the shard's segments.
    pub number: usize,
}

impl Part {
    pub fn whole(shard: Shard) -> Self {
        let ends = (0..shard.rows.len()).scan(0, |end, row| {
            *end += shard.span(row).len().div_ceil(SEGMENT);
            Some(*end)
        });
        let first_segments = std::iter::once(0).chain(ends).collect();
        let shard = Arc::new(shard);
        Self {
            first_segments,
            index: Arc::clone(&shard),
            shard,
        }
    }

    pub fn starts_shard(&self) -> bool {
        self.index.documents.start == self.shard.documents.start
    }

    pub fn ends_shard(&self) -> bool {
        self.index.documents.end == self.shard.documents.end
    }

    pub fn can_halve(&self) -> bool {
        self.index.documents.len() > 1
    }

    pub fn halves(&self, batch: &Batch) -> Result<[Self; 2]> {
        let Range { start, end } = self.index.documents;
        let half = |documents| -> Result<Self> {
            Ok(Self {
                index: Arc::new(Shard::new(batch, documents)?),
                ..self.clone()
            })
        };
        let middle = start.midpoint(end);
        Ok([half(start..middle)?, half(middle..end)?])
    }

    /// As `first_segments`, for each of the batch's `rows`.
    pub fn first_segments_of_all(&self, rows: usize) -> Vec<u32> {
        let mut all = Vec::with_capacity(rows + 1);
        let ends = self
            .shard
            .rows
            .iter()
            .map(|&row| row as usize)
            .chain([rows]);
        ends.zip(&*self.first_segments)
            .for_each(|(row, &first)| all.resize(row + 1, first as u32));
        all
    }

    pub fn segments(&self) -> Vec<Segment> {
        let (shard, first) = (&*self.shard, &self.first_segments);
        let earlier_documents = (self.index.documents.start - shard.documents.start) as u32;
        let mut segments = Vec::new();
        for (number, &row) in self.index.rows.iter().enumerate() {
            let in_shard = shard.rows.partition_point(|&other| other < row);
            let mut summed = shard.postings[shard.span(in_shard)]
                .partition_point(|posting| posting.document < earlier_documents);
            let mut rest = self.index.span(number);
            while !rest.is_empty() {
                let len = rest.len().min(SEGMENT - summed % SEGMENT);
                segments.push(Segment {
                    postings: rest.start..rest.start + len,
                    number: first[in_shard] + summed / SEGMENT,
                });
                (rest.start, summed) = (rest.start + len, summed + len);
            }
        }
        segments
    }
}
