//! Several workers that train one model, each on its share of the documents.
//!
//! All run the same loop, and meet where a step's updates are combined. They may be threads with
//! an adapter each, or the ranks of an MPI job.

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::store::Spill;

/// Values in one message of a long transfer.
const VALUES_AT_ONCE: usize = 1 << 20;

/// Connects the workers, or members, that train one model, each on its share of the documents.
///
/// Every member must make the same calls in the same order. If one fails, all are brought down.
pub trait Communicator: Send + Sync {
    /// This member's number, from 0. The first member writes the files.
    fn rank(&self) -> usize;

    /// How many members there are.
    fn size(&self) -> usize;

    /// Sends `bytes` to the other members, and puts the bytes of each into the inbox with its rank.
    /// `meanwhile` is called once, while they travel.
    fn exchange(&self, bytes: &[u8], inboxes: &mut [Inbox], meanwhile: &mut Meanwhile);

    /// Replaces the values with their sums over the members, which all get the same bits.
    fn sum(&self, values: &mut [f64]) {
        let mut inboxes = vec![Inbox::default(); self.size()];
        for part in values.chunks_mut(VALUES_AT_ONCE) {
            let bytes = bytemuck::cast_slice(part);
            self.exchange(bytes, &mut inboxes, &mut |_| ());
            inboxes[self.rank()]
                .room(bytes.len())
                .copy_from_slice(bytes);
            part.fill(0.0);
            for inbox in &inboxes {
                let theirs = inbox.values::<f64>();
                part.iter_mut()
                    .zip(theirs)
                    .for_each(|(sum, value)| *sum += value);
            }
        }
    }
}

/// Work that is done during an exchange. If it is long, it should call its argument now and then,
/// since a transport may move bytes only when it is called.
pub type Meanwhile<'a> = dyn FnMut(&mut dyn FnMut()) + 'a;

/// The last message from one member. Its memory serves the next one too, since fresh pages take
/// longer than the transfer.
#[derive(Debug, Clone, Default)]
pub struct Inbox {
    /// In words, so that the bytes are aligned for any number.
    words: Vec<u64>,
    len: usize,
}

impl Inbox {
    /// Where to write a new message of `len` bytes.
    pub fn room(&mut self, len: usize) -> &mut [u8] {
        let words = len.div_ceil(size_of::<u64>());
        if self.words.len() < words {
            self.words.resize(words, 0);
        }
        self.len = len;
        &mut bytemuck::cast_slice_mut(&mut self.words)[..len]
    }

    fn values<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&bytemuck::cast_slice::<_, u8>(&self.words)[..self.len])
    }
}

/// One member's end of a series of exchanges.
pub(crate) struct Mailbox<'a> {
    communicator: &'a dyn Communicator,
    inboxes: Vec<Inbox>,
}

impl<'a> Mailbox<'a> {
    pub fn new(communicator: &'a dyn Communicator) -> Self {
        Self {
            communicator,
            inboxes: vec![Inbox::default(); communicator.size()],
        }
    }

    pub fn exchange<T: Pod>(&mut self, own: &[T]) {
        self.exchange_during(own, |_| ());
    }

    /// Returns the result of `work`, which is run as the exchange's [`Meanwhile`].
    pub fn exchange_during<T: Pod, R>(
        &mut self,
        own: &[T],
        mut work: impl FnMut(&mut dyn FnMut()) -> R,
    ) -> R {
        let mut result = None;
        let bytes = bytemuck::cast_slice(own);
        let meanwhile: &mut Meanwhile = &mut |poll| result = Some(work(poll));
        self.communicator
            .exchange(bytes, &mut self.inboxes, meanwhile);
        result.expect("a communicator runs the work that it is given")
    }

    /// What each member sent in the last exchange, by rank, with `own` in this member's place.
    pub fn all<'s, T: Pod>(&'s self, own: &'s [T]) -> impl Iterator<Item = &'s [T]> {
        let own_rank = self.communicator.rank();
        let by_rank = self.inboxes.iter().enumerate();
        by_rank.map(move |(rank, inbox)| match rank == own_rank {
            true => own,
            false => inbox.values(),
        })
    }
}

/// The communicator of a worker that has no others.
pub(crate) struct Alone;

impl Communicator for Alone {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn exchange(&self, _: &[u8], _: &mut [Inbox], meanwhile: &mut Meanwhile) {
        meanwhile(&mut || ());
    }

    fn sum(&self, _: &mut [f64]) {}
}

impl dyn Communicator + '_ {
    pub(crate) fn is_alone(&self) -> bool {
        self.size() == 1
    }

    pub(crate) fn gather<T: Pod>(&self, values: &[T]) -> Vec<Vec<T>> {
        let mut mailbox = Mailbox::new(self);
        mailbox.exchange(values);
        mailbox.all(values).map(<[T]>::to_vec).collect()
    }

    /// For a small value of any shape.
    pub(crate) fn gather_one<T: Serialize + DeserializeOwned>(&self, value: T) -> Vec<T> {
        if self.is_alone() {
            return vec![value];
        }
        let all = self.gather(&serde_json::to_vec(&value).unwrap_or_default());
        all.iter()
            .flat_map(|bytes| serde_json::from_slice(bytes))
            .collect()
    }

    pub(crate) fn total(&self, value: f64) -> f64 {
        let mut values = [value];
        self.sum(&mut values);
        values[0]
    }

    /// Shows every member the parts of all, a round at a time, until none has any left.
    pub(crate) fn broadcast_parts<T: Pod>(
        &self,
        mut parts: impl Iterator<Item = Vec<T>>,
        mut visit: impl FnMut(&[T]) -> Result<()>,
    ) -> Result<()> {
        if self.is_alone() {
            return parts.try_for_each(|part| visit(&part));
        }
        let mut mailbox = Mailbox::new(self);
        loop {
            let own = parts.find(|part| !part.is_empty()).unwrap_or_default();
            mailbox.exchange(&own);
            let mut filled = mailbox.all(&own).filter(|part| !part.is_empty()).peekable();
            if filled.peek().is_none() {
                return Ok(());
            }
            filled.try_for_each(&mut visit)?;
        }
    }

    /// Puts an array of `len` values together on the first member. `places` has the start in it and
    /// the length of each run of a member's own values.
    pub(crate) fn assemble<T: Pod>(
        &self,
        own: Spill<T>,
        places: &[(usize, usize)],
        len: usize,
    ) -> Result<Spill<T>> {
        if self.is_alone() {
            return Ok(own);
        }
        let mut whole = Spill::zeroed(if self.rank() == 0 { len } else { 0 })?;
        let mut rest = &own[..];
        let runs = places
            .iter()
            .map(|&(start, len)| (start, rest.split_off(..len).unwrap_or_default()));
        let parts = runs.flat_map(|(start, run)| {
            (start..)
                .step_by(VALUES_AT_ONCE)
                .zip(run.chunks(VALUES_AT_ONCE))
        });
        let messages = parts.map(|(start, part)| {
            [&(start as u64).to_ne_bytes(), bytemuck::cast_slice(part)].concat()
        });
        self.broadcast_parts(messages, |message: &[u8]| {
            if let Some((&start, part)) = message.split_first_chunk().filter(|_| self.rank() == 0) {
                let room = &mut whole[u64::from_ne_bytes(start) as usize..];
                bytemuck::cast_slice_mut(room)[..part.len()].copy_from_slice(part);
            }
            Ok(())
        })?;
        Ok(whole)
    }
}
