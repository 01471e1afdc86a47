//! `topics` with `typical`: the documents that show best what each topic is about.

use super::View;
use crate::analysis::{Typical, TypicalDocument, min_shown_tokens};
use crate::formats::{Cell, RowFormat, name_before};
use crate::message::field;
use crate::models::topic::TopicModel;
use crate::tasks::Documents;
use crate::tasks::options::{topic_cells, topic_headings};
use crate::tasks::share_of::ShareOf;
use crate::tasks::wording::{corpus_size, counted};
use crate::{Engine, Error, Result};

/// The length of a snippet in a table for people, and in a file.
const SHOWN_BYTES: usize = 120;
const SAVED_BYTES: usize = 420;

impl View<'_> {
    pub(super) fn show_typical(
        &self,
        model: &TopicModel,
        topics: &[usize],
        count: usize,
        documents: &Documents,
        engine: &Engine,
    ) -> Result<Vec<TypicalDocument>> {
        let task = self.task;
        let reading = &self.request.reading;
        let reader = reading.reader().keeping_text();
        let corpus = reader.load_for_topics(model, documents, task)?;
        task.say("read", corpus_size(&corpus));
        let kept = self.request.keep_columns.of(&corpus, reading)?;
        let _memory = model.reserve_shares(&corpus)?;
        let shares = model.transform(&corpus, engine, task)?;
        if shares.tokens.iter().all(|&tokens| tokens == 0) {
            let problem = format!(
                "no document has a word that the model knows{}; check {}",
                model.outside_dropped(),
                field("text_column")
            );
            return Err(Error::input(corpus.name(), problem));
        }
        let passage_bytes = Some(match self.output.format()? {
            RowFormat::Table => SHOWN_BYTES,
            _ => SAVED_BYTES,
        });
        let typical = Typical {
            topics,
            count,
            passage_bytes,
        };
        let found = typical.find(model, &corpus, &shares)?;
        task.end_progress();

        let last = ShareOf::Tokens.headings(&["snippet"], self.output.format()?);
        let kept_names = Vec::from_iter(kept.iter().map(|column| name_before(&column.name, &last)));
        let mut names = [topic_headings(model), &["rank", "id", "share", "tokens"]].concat();
        names.extend(kept_names.iter().map(String::as_str));
        names.push("snippet");
        ShareOf::Tokens.write_rows(self.output, &names, |write| {
            for (rank, one) in found.iter().flat_map(|own| (1..).zip(own)) {
                let snippet = Vec::from_iter(one.passage.concat().split_whitespace()).join(" ");
                let mut cells = topic_cells(model, one.topic);
                cells.extend([
                    Cell::Count(rank),
                    Cell::Text(&one.id),
                    Cell::Single(one.share),
                    Cell::Count(one.tokens as u64),
                ]);
                cells.extend(kept.iter().map(|it| Cell::Text(&it.values[one.document])));
                cells.push(match one.passage.is_empty() {
                    true => Cell::MissingText,
                    false => Cell::Text(&snippet),
                });
                write(&cells)?;
            }
            Ok(())
        })?;
        let least = counted(min_shown_tokens(&shares.tokens), "known token");
        task.say(
            "left out",
            format!("near copies, and documents with under {least} or none of the topic"),
        );
        task.say(
            "ranked",
            "by share, less two standard errors for the length",
        );
        task.say("device", task.engine_name());
        self.output.say_written();
        Ok(found.concat())
    }
}
