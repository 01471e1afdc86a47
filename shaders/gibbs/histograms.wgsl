// Histograms of counts, from which the host learns the priors with no table read back. There is one for
// each topic's counts in documents, and then one for all counts of words.
// Twin: src/models/lda/gibbs/gpu/tally.rs.
//
// Small counts are tallied in `bins`. Large ones are rare, and go straight to `entries`, where
// list_bins.wgsl then adds the bins that are not empty. The host sorts them, so their order has no effect.

struct Entry {
    histogram: u32,
    count: u32,
    times: u32,
}

struct Entries {
    len: atomic<u32>,
    all: array<Entry>,
}

@group(0) @binding(0) var<storage, read_write> bins: array<atomic<u32>>;
@group(0) @binding(1) var<storage, read_write> entries: Entries;

fn add_entry(histogram: u32, count: u32, times: u32) {
    entries.all[atomicAdd(&entries.len, 1u)] = Entry(histogram, count, times);
}

fn tally(histogram: u32, count: u32, times: u32) {
    if count < select(DOCUMENT_BINS, WORD_BINS, histogram == TOPICS) {
        atomicAdd(&bins[histogram * DOCUMENT_BINS + count], times);
    } else {
        add_entry(histogram, count, times);
    }
}
