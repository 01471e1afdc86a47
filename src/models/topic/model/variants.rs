//! Which of a model's tables of topics each document is read with, where those vary by period or by group.

use super::TopicModel;
use crate::models::topic::WordTopics;
use crate::{Corpus, Observer, Result};

/// Tells the user what stands in for columns that the documents lack. Plain text and queries have none
/// at all, which is no sign of a mistake.
pub(crate) fn tell_of_lack(
    columns: &[&str],
    instead: &str,
    corpus: &Corpus,
    observer: &dyn Observer,
) -> Result<()> {
    let columns = Vec::from_iter(columns.iter().map(|name| format!("`{name:.60}`"))).join(" or ");
    match corpus.columns() {
        [] => observer.guess(&format!("{instead}, for text without {columns}")),
        _ => observer.warn(&format!(
            "{} has no column {columns}, so its documents get {instead}",
            corpus.name()
        )),
    }
}

impl TopicModel {
    /// Each document's place among the variants. None if the model has none, or the corpus lacks their column.
    /// A document without a time has the place after the last period.
    pub(crate) fn variant_of_each(&self, corpus: &Corpus) -> Result<Option<Vec<u32>>> {
        if let Some(periods) = self.periods() {
            let placement = periods.timeline.place_documents(corpus)?;
            return Ok(placement.map(|placement| placement.periods));
        }
        let places = self.variants().and_then(|variants| {
            let column = corpus.column(&variants.column, "").ok()?;
            let names = Vec::from_iter(variants.counts.iter().map(|(name, _)| name.clone()));
            Some(corpus.places_among(column, &names))
        });
        places.transpose()
    }

    /// The counts of the variant at this place. With none, or past the last, they are those of all together.
    pub(crate) fn counts_in(&self, variant: Option<usize>) -> &WordTopics {
        let own = variant.and_then(|place| self.variants()?.counts.get(place));
        own.map_or(&self.counts, |(_, counts)| counts)
    }

    /// Tells the user of the documents that a dynamic model does not read with the topics of their own period.
    pub(crate) fn tell_of_periods(&self, corpus: &Corpus, observer: &dyn Observer) -> Result<()> {
        const POOLED: &str = "the topics of all periods together";
        let Some(timeline) = self.periods().map(|periods| &periods.timeline) else {
            return Ok(());
        };
        let Some(placement) = timeline.place_documents(corpus)? else {
            return tell_of_lack(&[timeline.column()], POOLED, corpus, observer);
        };
        if !placement.column.eq_ignore_ascii_case(timeline.column()) {
            observer.guess(&format!(
                "the documents' times from `{:.60}`, in place of `{:.60}`",
                placement.column,
                timeline.column()
            ))?;
        }
        if placement.moved > 0 {
            observer.guess(&format!(
                "the nearest period's topics for documents of periods that the model lacks: {} of {}",
                placement.moved,
                placement.periods.len()
            ))?;
        }
        match placement.undated(timeline, corpus) {
            Some(undated) => observer.warn(&format!("{undated}\n  They get {POOLED}.")),
            None => Ok(()),
        }
    }
}
