//! Turning the documents' lists of terms into the terms' lists of documents, within the budget.

use crate::store::{Element, PagedLists, Spill};
use crate::{Corpus, Error, Event, Observer, Result};

/// Takes values in any order of lists, and keeps their order within each list.
pub(super) struct Inverter<T> {
    /// From the second place on, each list's length.
    offsets: Vec<u64>,
    /// The list of each value.
    lists: Spill<u32>,
    values: Spill<T>,
    /// What has yet to join those two, since a spill is slow to take one value at a time.
    waiting_lists: Vec<u32>,
    waiting_values: Vec<T>,
}

impl<T: Element> Inverter<T> {
    /// For values that name one of `documents` in 32 bits.
    pub fn new(lists: usize, documents: &Corpus) -> Result<Self> {
        if u32::try_from(documents.document_count()).is_err() {
            let problem = format!("at most {} documents can be searched", u32::MAX);
            return Err(Error::limit(problem));
        }
        Ok(Self {
            offsets: vec![0; lists + 1],
            lists: Spill::default(),
            values: Spill::default(),
            waiting_lists: Vec::new(),
            waiting_values: Vec::new(),
        })
    }

    #[inline]
    pub fn push(&mut self, list: u32, value: T) -> Result<()> {
        const MAX_WAITING: usize = 1 << 14;
        self.offsets[list as usize + 1] += 1;
        self.waiting_lists.push(list);
        self.waiting_values.push(value);
        match self.waiting_lists.len() {
            MAX_WAITING => self.flush(),
            _ => Ok(()),
        }
    }

    fn flush(&mut self) -> Result<()> {
        self.lists.extend_from_slice(&self.waiting_lists)?;
        self.values.extend_from_slice(&self.waiting_values)?;
        self.waiting_lists.clear();
        self.waiting_values.clear();
        Ok(())
    }

    pub fn finish(mut self, observer: &dyn Observer) -> Result<PagedLists<'static, T>> {
        const PART_VALUES: usize = 1 << 22;
        self.flush()?;
        let mut offsets = self.offsets;
        (1..offsets.len()).for_each(|list| offsets[list] += offsets[list - 1]);
        let mut next = offsets.clone();
        let mut sorted = Spill::<T>::in_huge_pages(self.values.len())?;
        let room = &mut sorted[..];
        let parts = (self.lists.chunks(PART_VALUES)).zip(self.values.chunks(PART_VALUES));
        let planned = parts.len() as u64;
        for ((lists, values), done) in parts.zip(1..) {
            for (&list, &value) in lists.iter().zip(values) {
                let place = &mut next[list as usize];
                room[*place as usize] = value;
                *place += 1;
            }
            observer.report(Event::Iterated {
                unit: "part",
                done,
                planned,
            })?;
        }
        Ok(PagedLists::new(Spill::from(offsets).into(), sorted.into()))
    }
}
