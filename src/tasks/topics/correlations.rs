//! `topics` with `correlations`: which topics rise and fall together.

use super::View;
use crate::analysis::Correlations;
use crate::formats::Cell;
use crate::message::switch;
use crate::models::topic::TopicModel;
use crate::plot::Figure;
use crate::tasks::Documents;
use crate::tasks::choice::Choice;
use crate::tasks::options::{topic_cells, topic_headings};
use crate::tasks::wording::corpus_size;
use crate::{Engine, Error, Result};

impl View<'_> {
    pub(super) fn show_correlations(
        &self,
        model: &TopicModel,
        choice: &Choice,
        documents: Option<&Documents>,
        engine: &Engine,
    ) -> Result<Correlations> {
        let task = self.task;
        let correlations = match (documents, model.logistic_normal()) {
            (Some(documents), _) => self.correlations_in(model, documents, engine)?,
            (None, Some(prior)) => Correlations::of_prior(prior),
            (None, None) => {
                return Err(Error::setting(format!(
                    "{} needs documents (DOCS) after the model, since {} learns no correlations",
                    switch("correlations"),
                    model.family().title()
                )));
            }
        };
        let drawn = self.request.plot.draw(task, || {
            Figure::of_correlations(model, &correlations, choice.plotted(task))
        });

        let others = [&["other"][..], &["other", "other_name"]][usize::from(model.has_names())];
        let names = [
            topic_headings(model),
            others,
            &["correlation", "correlation_of"],
        ]
        .concat();
        let mut is_listed = vec![false; model.topic_count()];
        choice
            .listed
            .iter()
            .for_each(|&topic| is_listed[topic] = true);
        self.output.write_rows(&names, |rows| {
            for (a, b, value) in correlations.pairs(|a, b| is_listed[a] || is_listed[b]) {
                let pair = if is_listed[a] { [a, b] } else { [b, a] };
                let mut cells = pair.map(|topic| topic_cells(model, topic)).concat();
                cells.extend([Cell::Number(value), Cell::Text(correlations.of.name())]);
                rows.write(&cells)?;
            }
            Ok(())
        })?;
        if model.topic_count() > 1 {
            let unrelated = -1.0 / (model.topic_count() - 1) as f64;
            task.say(
                "note",
                format!("shares sum to 1, so unrelated topics correlate at about {unrelated:.2}"),
            );
        }
        drawn.map(|()| correlations)
    }

    fn correlations_in(
        &self,
        model: &TopicModel,
        documents: &Documents,
        engine: &Engine,
    ) -> Result<Correlations> {
        let task = self.task;
        let corpus = self.request.reading.load_for(model, documents, task)?;
        task.say("read", corpus_size(&corpus));
        let _memory = model.reserve_shares(&corpus)?;
        let shares = model.transform(&corpus, engine, task)?;
        task.end_progress();
        task.say("device", task.engine_name());
        if shares.tokens.iter().filter(|&&tokens| tokens > 0).count() < 3 {
            let problem = format!(
                "correlations need three documents with a word that the model knows{}",
                model.outside_dropped()
            );
            return Err(Error::input(corpus.name(), problem));
        }
        Correlations::of_shares(&shares)
    }
}
