//! Who samples which pieces. Each thread has a stretch of every slice, the same in every sweep, so that
//! its tokens stay in its core's cache. One that is done early helps the others.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::models::lda::gibbs::schedule::Piece;

/// One thread's places in a slice, rising, so that the longest piece is first.
#[repr(align(128))]
pub(super) struct Queue {
    places: Vec<u32>,
    taken: AtomicUsize,
}

impl Queue {
    /// Cuts a slice into stretches with about equally many tokens.
    pub fn all(pieces: &[Piece], threads: usize) -> Vec<Self> {
        let tokens: usize = pieces.iter().map(|piece| piece.tokens().len()).sum();
        let mut in_order = Vec::from_iter(0..pieces.len() as u32);
        in_order.sort_unstable_by_key(|&place| pieces[place as usize].start);
        let mut lists = vec![Vec::new(); threads];
        let mut before = 0;
        for place in in_order {
            let len = pieces[place as usize].tokens().len();
            lists[(before + len / 2) * threads / tokens].push(place);
            before += len;
        }
        let queue = |mut places: Vec<u32>| {
            places.sort_unstable();
            Self {
                places,
                taken: 0.into(),
            }
        };
        lists.into_iter().map(queue).collect()
    }

    pub fn refill(&mut self) {
        *self.taken.get_mut() = 0;
    }

    pub fn take(&self) -> Option<usize> {
        Some(*self.places.get(self.taken.fetch_add(1, Relaxed))? as usize)
    }
}
