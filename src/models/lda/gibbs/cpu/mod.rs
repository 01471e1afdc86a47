//! The tuned sampler. Threads take pieces from queues and note their changes; then each applies
//! those of one range of words, or all to a table of its own, so no count has two writers.

mod changes;
mod dense;
mod dense_exact;
mod dense_state;
mod lanes;
mod queues;
mod stored;
mod word_lists;
mod word_rows;

use std::ops::Range;
use std::sync::atomic::AtomicU16;

use rayon::prelude::*;

use super::document_counts::DocumentCounts;
use super::schedule::Piece;
use super::weights::{Smoothing, TopicTerms};
use super::{Chain, Sampler};
use crate::Result;
use crate::compute::SimdLevel;
use crate::compute::affinity::for_each_at_home;
use crate::compute::cache::{prefetch, prefetch_to_write};
use crate::compute::communicator::Mailbox;
use crate::compute::random::Stream;
use crate::models::lda::gibbs::WordTopics;
use crate::models::topic::Priors;
use crate::progress::tracked;
use crate::store::{Charge, Spill};
use changes::{Change, ChangeLog, WordRanges};
use queues::Queue;
use stored::StoredCounts;
pub(super) use word_rows::spare_tables;

/// Less than this is not worth waking a thread for.
const MIN_TOKENS_PER_THREAD: usize = 1024;

pub(super) fn sampler<'a>(chain: &'a Chain<'a>, simd: SimdLevel) -> Result<Box<dyn Sampler + 'a>> {
    Ok(if chain.is_sparse() {
        Box::new(CpuSampler::<word_lists::WordLists>::new(chain, simd)?)
    } else {
        Box::new(CpuSampler::<word_rows::WordRows>::new(chain, simd)?)
    })
}

/// Word-topic counts, with the kernel that draws from them.
///
/// A table may keep topics in an order of its own. Their places in it are called slots.
trait Table: Sized + Send + Sync {
    /// What one thread needs to sample.
    type Scratch: Send + Sync;

    /// Counts the chain's first assignments.
    fn new(chain: &Chain) -> Result<Self>;
    /// One for each further thread, if that is quicker than sharing this one and the budget has room.
    fn copies(&self, _threads: usize) -> Option<(Vec<Self>, Charge)> {
        None
    }
    fn scratch(&self) -> Self::Scratch;
    fn slots(&self) -> usize;
    fn slot(&self, topic: usize) -> usize;

    /// Samples pieces until the slice has none left, and logs their changes and gains.
    fn sample(&self, slice: &Slice, scratch: &mut Self::Scratch, log: &mut ChangeLog);

    /// Applies, in parallel, what `changes` gives for each of `ranges`.
    fn apply<'c, I: Iterator<Item = &'c [Change]>>(
        &mut self,
        simd: SimdLevel,
        ranges: &[Range<usize>],
        changes: impl Fn(usize) -> I + Sync,
    );

    fn word_topics(&self) -> WordTopics;
}

/// What a thread needs to sample its share of one slice.
#[derive(Clone, Copy)]
struct Slice<'a> {
    simd: SimdLevel,
    stream: Stream,
    smoothing: Smoothing,
    /// By slot. Slots without a topic are zero, so they are never drawn.
    terms: &'a [TopicTerms],
    words: &'a [u32],
    /// A document belongs to one thread at a time; atomics only let the threads share the array.
    slots: &'a [AtomicU16],
    stored: StoredCounts<'a>,
    pieces: &'a [Piece],
    queues: &'a [Queue],
    /// Its own queue.
    worker: usize,
}

/// Keeps a value that threads write away from the cache lines that they only read.
#[repr(align(128))]
struct Padded<T>(T);

impl Slice<'_> {
    /// The pieces that fall to one thread.
    fn share(&self) -> impl Iterator<Item = Piece> {
        const MANY_PIECES: usize = 32;
        let (others, own_onward) = self.queues.split_at(self.worker);
        let places = own_onward
            .iter()
            .chain(others)
            .flat_map(|queue| std::iter::from_fn(|| queue.take()));
        let mut pieces = places.map(|place| self.pieces[place]).peekable();
        let looks_ahead = self.pieces.len() >= MANY_PIECES * self.queues.len();
        std::iter::from_fn(move || {
            let piece = pieces.next()?;
            // With few pieces, claiming one early would keep it from an idle thread.
            if looks_ahead && let Some(&next) = pieces.peek() {
                self.prefetch(next);
            }
            Some(piece)
        })
    }

    /// Pieces lie scattered, and most end before the processor has learnt to fetch them ahead.
    fn prefetch(&self, piece: Piece) {
        if let Some(row) = piece.row() {
            self.stored.prefetch(row);
        }
        let tokens = piece.tokens().step_by(16);
        for at in tokens.chain([piece.tokens().end - 1]) {
            prefetch(self.words, at);
            // Another core may have had them last, and one store that waits holds up all that follow.
            prefetch_to_write(self.slots.as_ptr().wrapping_add(at));
        }
    }
}

struct CpuSampler<'a, T: Table> {
    chain: &'a Chain<'a>,
    simd: SimdLevel,
    /// One for all workers, or one for each.
    tables: Vec<T>,
    _copies_charge: Option<Charge>,
    slots: Spill<u16>,
    /// By slot.
    document_counts: DocumentCounts,
    slot_of: Vec<u16>,
    topic_in: Vec<u16>,
    slot_totals: Vec<i64>,
    ranges: WordRanges,
    /// Slices x workers.
    queues: Vec<Vec<Queue>>,
    workers: Vec<Padded<(T::Scratch, ChangeLog)>>,
    mailbox: Mailbox<'a>,
    /// This process's changes as they are sent, and those that the others made.
    outgoing: Vec<Change>,
    foreign: ChangeLog,
}

impl<'a, T: Table> CpuSampler<'a, T> {
    fn new(chain: &'a Chain<'a>, simd: SimdLevel) -> Result<Self> {
        let table = T::new(chain)?;
        let slot_of = Vec::from_iter((0..chain.topics).map(|topic| table.slot(topic) as u16));
        let mut topic_in = vec![0; table.slots()];
        (0..=u16::MAX)
            .zip(&slot_of)
            .for_each(|(topic, &slot)| topic_in[usize::from(slot)] = topic);
        let mut slots = Spill::zeroed(chain.bags.words.len())?;
        for (slot, topic) in slots.iter_mut().zip(chain.first_assignments()) {
            *slot = slot_of[usize::from(topic)];
        }
        let document_counts = DocumentCounts::new(&chain.schedule, table.slots(), &slots)?;
        // From the table, since all processes must exchange the same things on every engine.
        let mut slot_totals = vec![0; table.slots()];
        let counts = chain.without_seed_counts(table.word_topics());
        for (topic, count) in (0..counts.word_count()).flat_map(|word| counts.row(word)) {
            slot_totals[usize::from(slot_of[topic])] += i64::from(count);
        }
        for (&slot, extra) in slot_of.iter().zip(&chain.extra_totals) {
            slot_totals[usize::from(slot)] += extra;
        }

        let slice_tokens = chain.bags.words.len() / chain.schedule.slices.len();
        let threads = (slice_tokens / MIN_TOKENS_PER_THREAD).clamp(1, rayon::current_num_threads());
        let (copies, charge) = table.copies(threads).unzip();
        let mut tables = copies.unwrap_or_default();
        let ranges = WordRanges::new(&chain.bags.word_totals, threads - tables.len());
        let worker = |_| Padded((table.scratch(), ChangeLog::new(&ranges, table.slots())));
        let workers = (0..threads).map(worker).collect();
        let foreign = ChangeLog::new(&ranges, table.slots());
        tables.push(table);
        Ok(Self {
            chain,
            simd,
            workers,
            mailbox: Mailbox::new(chain.communicator),
            outgoing: Vec::new(),
            foreign,
            tables,
            _copies_charge: charge,
            slots,
            document_counts,
            slot_of,
            topic_in,
            slot_totals,
            ranges,
            queues: chain
                .schedule
                .slices
                .par_iter()
                .map(|pieces| Queue::all(pieces, threads))
                .collect(),
        })
    }

    /// Applies a closed slice's changes: this process's own while they travel, and then the others'.
    fn apply_changes(&mut self) {
        for Padded((_, log)) in &mut self.workers {
            self.document_counts.add(log.document_gains.drain(..));
            log.move_gains_to(&mut self.slot_totals);
        }
        let own = Vec::from_iter(self.workers.iter().map(|Padded((_, log))| log));
        let mut apply = |logs: &[&ChangeLog]| {
            let changes = |range| logs.iter().map(move |log| log.in_range(range));
            for_each_at_home(&mut self.tables, |_, table| {
                table.apply(self.simd, self.ranges.all(), changes)
            });
        };
        if self.chain.communicator.is_alone() {
            return apply(&own);
        }

        // Changes travel as topics, since each engine has slots of its own.
        self.outgoing.clear();
        for log in &own {
            let changes = log.all().iter();
            self.outgoing
                .extend(changes.map(|change| change.renamed(&self.topic_in)));
        }
        self.mailbox
            .exchange_during(&self.outgoing, |_| apply(&own));
        for changes in self.mailbox.all::<Change>(&[]) {
            self.foreign.add_foreign(changes, &self.slot_of);
        }
        self.foreign.sort(&self.ranges);
        self.foreign.move_gains_to(&mut self.slot_totals);
        apply(&[&self.foreign]);
    }
}

fn as_atomics(values: &mut [u16]) -> &[AtomicU16] {
    const { assert!(align_of::<AtomicU16>() == align_of::<u16>()) };
    // SAFETY: the two types have the same size, alignment and valid bits, and the borrow is unique.
    unsafe { &*(std::ptr::from_mut(values) as *const [AtomicU16]) }
}

impl<T: Table> Sampler for CpuSampler<'_, T> {
    fn sweep(&mut self, stream: Stream, priors: &Priors) -> Result<()> {
        let smoothing = Smoothing::new(priors, self.chain.bags.vocabulary_size());
        let mut terms = vec![TopicTerms::default(); self.slot_totals.len()];
        for (number, pieces) in tracked("sampling", self.chain.schedule.slices.iter()).enumerate() {
            self.chain.prefetch_after(number, &self.slots);
            for (&slot, &alpha) in self.slot_of.iter().zip(&priors.alpha) {
                let slot = usize::from(slot);
                terms[slot] = smoothing.terms(alpha, self.slot_totals[slot]);
            }
            self.queues[number].iter_mut().for_each(Queue::refill);
            let slice = Slice {
                simd: self.simd,
                stream,
                smoothing,
                terms: &terms,
                words: &self.chain.bags.words,
                slots: as_atomics(&mut self.slots),
                stored: StoredCounts::new(&mut self.document_counts, &self.chain.schedule.stored),
                pieces,
                queues: &self.queues[number],
                worker: 0,
            };
            for_each_at_home(&mut self.workers, |worker, Padded((scratch, log))| {
                self.tables[worker % self.tables.len()].sample(
                    &Slice { worker, ..slice },
                    scratch,
                    log,
                );
                log.sort(&self.ranges);
            });

            self.apply_changes();
        }
        Ok(())
    }

    fn visit_assignments(&self, visit: &mut dyn FnMut(usize, &[u16])) -> Result<()> {
        let bags = self.chain.bags;
        let mut topics = Vec::new();
        for span in bags
            .groups
            .iter()
            .map(|group| bags.span(group.documents.clone()))
        {
            let slots = self.slots[span.clone()].par_iter().with_min_len(1 << 16);
            slots
                .map(|&slot| self.topic_in[usize::from(slot)])
                .collect_into_vec(&mut topics);
            visit(span.start, &topics);
        }
        Ok(())
    }

    fn word_topics(&self) -> Result<WordTopics> {
        Ok(self.tables[0].word_topics())
    }
}
