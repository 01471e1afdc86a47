//! Counter-based random numbers: a hash of the seed, the step and a position.
//!
//! There is no state to share between threads or to save. Twin: shaders/shared/random.wgsl.

/// The random numbers of one step of one run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stream {
    pub key: [u32; 2],
}

impl Stream {
    pub fn new(seed: u64, step: u32) -> Self {
        let key = mix64(mix64(seed).wrapping_add(u64::from(step)));
        Self {
            key: [key as u32, (key >> 32) as u32],
        }
    }

    /// The stream for a position of 64 bits, whose low half goes to [`at`](Self::at). An era is 2^32
    /// positions, and the first has this stream itself.
    #[inline(always)]
    pub fn in_era_of(self, position: u64) -> Self {
        let era = (position >> 32) as u32;
        Self {
            key: [self.key[0], self.key[1].wrapping_add(mix(era))],
        }
    }

    /// Two keyed rounds, so that no stream is another one shifted.
    #[inline(always)]
    pub fn at(self, position: u32) -> u32 {
        mix(mix(position ^ self.key[0]).wrapping_add(self.key[1]))
    }
}

/// A random order of `0..len` that takes no memory.
pub(crate) struct Shuffle {
    len: usize,
    half_bits: u32,
    stream: Stream,
}

impl Shuffle {
    pub fn new(len: usize, seed: u64, step: u32) -> Self {
        Self {
            len,
            half_bits: len.max(16).next_power_of_two().ilog2().div_ceil(2),
            stream: Stream::new(!seed, step),
        }
    }

    /// A Feistel network permutes a larger range, and is applied until it lands inside this one.
    pub fn at(&self, mut place: usize) -> usize {
        let mask = (1 << self.half_bits) - 1;
        loop {
            let mut high = place >> self.half_bits;
            let mut low = place & mask;
            for round in 0..8 {
                let random = self.stream.at((low as u32) << 3 | round);
                (high, low) = (low, (high ^ random as usize) & mask);
            }
            place = high << self.half_bits | low;
            if place < self.len {
                return place;
            }
        }
    }
}

/// A further random number for a draw that has used `random` up.
#[inline(always)]
pub(crate) fn another(random: u32) -> u32 {
    mix(random.wrapping_add(0x9e37_79b9))
}

/// Maps `random` evenly onto `0..bound`.
#[inline(always)]
pub(crate) fn below(random: u32, bound: u32) -> u32 {
    ((u64::from(random) * u64::from(bound)) >> 32) as u32
}

/// MurmurHash3's finaliser.
#[inline(always)]
fn mix(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}

/// One step of SplitMix64.
pub(crate) fn mix64(x: u64) -> u64 {
    let mut x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffle_is_a_permutation_that_sends_each_place_anywhere() {
        for len in [1, 2, 15, 16, 17, 1000, 4097] {
            let shuffle = Shuffle::new(len, 1, 1);
            let mut order: Vec<usize> = (0..len).map(|place| shuffle.at(place)).collect();
            order.sort_unstable();
            assert_eq!(order, Vec::from_iter(0..len));
        }
        let mut times = [0; 10];
        (0..10_000).for_each(|seed| times[Shuffle::new(10, seed, 0).at(3)] += 1);
        assert!(times.iter().all(|n| (850..1150).contains(n)), "{times:?}");
    }

    #[test]
    fn neighbouring_positions_eras_sweeps_and_seeds_are_independent() {
        type Pair = fn(u32) -> (u32, u32);
        let pairs: [Pair; 5] = [
            |i| (Stream::new(1, 1).at(2 * i), Stream::new(1, 1).at(2 * i + 1)),
            |i| (Stream::new(1, 1).at(i), Stream::new(1, 2).at(i)),
            |i| (Stream::new(1, 2).at(i), Stream::new(2, 1).at(i)),
            |i| {
                let stream = Stream::new(1, 1);
                (stream.at(i), stream.in_era_of(1 << 32).at(i))
            },
            |i| (Stream::new(1, 1).at(i), another(Stream::new(1, 1).at(i))),
        ];
        for pair in pairs {
            let mut cells = [0f64; 256];
            for (a, b) in (0..256_000).map(pair) {
                cells[(below(a, 16) * 16 + below(b, 16)) as usize] += 1.0;
            }
            let chi_square: f64 = cells.iter().map(|n| (n - 1000.0).powi(2) / 1000.0).sum();
            // 255 degrees of freedom, within four standard deviations.
            assert!((165.0..345.0).contains(&chi_square), "{chi_square}");
        }
    }
}
