//! `topics` without documents: the top words of each topic, component or class.

use super::View;
use crate::message::{field, field_is};
use crate::models::classifier::{Classifier, TELLING_WORDS};
use crate::models::lsa::Lsa;
use crate::models::topic::{Ranking, Topic, TopicModel};
use crate::plot::{Figure, WordList};
use crate::tasks::choice::Choice;
use crate::tasks::summary::warn_of_long_documents;
use crate::tasks::topic_rows;
use crate::{Error, Result};

/// The top words of one topic, component or class.
#[derive(Debug, Clone, PartialEq)]
pub struct TopWords {
    /// Its number in the model, counted from 0.
    pub number: usize,
    /// A topic's name, or a class's label.
    pub name: Option<String>,
    /// Each word with its score, the strongest first. A component's scores have either sign.
    pub words: Vec<(String, f64)>,
}

impl TopWords {
    fn of_topic(topic: &Topic) -> Self {
        let words = topic.words.iter().map(|&word| word.to_owned());
        Self {
            number: topic.number,
            name: topic.name.map(str::to_owned),
            words: words.zip(topic.weights.iter().copied()).collect(),
        }
    }

    fn bars(&self, title: String) -> WordList<'_> {
        let words = self.words.iter().map(|(word, score)| (&**word, *score));
        WordList {
            title,
            words: words.collect(),
        }
    }
}

impl View<'_> {
    pub(super) fn show_topics(
        &self,
        model: &TopicModel,
        choice: &Choice,
        ranking: Ranking,
    ) -> Result<Vec<TopWords>> {
        warn_of_long_documents(model, &[], self.task);
        let topics = model.topics(ranking, self.request.top());
        let topics = Vec::from_iter(choice.listed.iter().map(|&number| topics[number].clone()));
        let listed = Vec::from_iter(topics.iter().map(TopWords::of_topic));
        let measure = match ranking {
            Ranking::TermScore => "Term score",
            Ranking::Probability | Ranking::Relevance { .. } | Ranking::Frex { .. } => {
                "p(word | topic)"
            }
        };
        let drawn = self.draw(&listed, choice, measure, |topic| {
            let number = topic.number;
            let mut bars = topic.bars(match &topic.name {
                Some(name) => format!("{number} {name}"),
                None => format!("Topic {number}"),
            });
            // Relevance is a logarithm and FREX is a rank, so neither makes a bar.
            if let Ranking::Relevance { .. } | Ranking::Frex { .. } = ranking {
                for (word, length) in &mut bars.words {
                    *length = model.probability_of(word, number).unwrap_or(0.0);
                }
            }
            bars
        });
        topic_rows::write(model, &topics, self.output)?;
        if model.periods().is_some() {
            self.point_to_periods();
        } else if let Some(variants) = model.variants() {
            let by = field_is("by", &variants.column);
            self.task.say(
                "note",
                format!("these are the words of all groups together; {by} gives each group's"),
            );
        }
        drawn.map(|()| listed)
    }

    pub(super) fn show_components(&self, model: &Lsa) -> Result<Vec<TopWords>> {
        let top = self.request.top();
        let choice = Choice::new(&self.request.only, model.variance_shares())?;
        let listed = Vec::from_iter(choice.listed.iter().map(|&number| TopWords {
            number,
            name: None,
            words: topic_rows::strongest(model, number, top),
        }));
        let drawn = self.draw(&listed, &choice, "Weight", |component| {
            let mut bars = component.bars(format!("Component {}", component.number));
            bars.words.sort_by(|a, b| b.1.total_cmp(&a.1));
            bars
        });
        topic_rows::write_components(model, &choice.listed, top, self.output)?;
        drawn.map(|()| listed)
    }

    pub(super) fn show_classes(&self, model: &Classifier) -> Result<Vec<TopWords>> {
        let top = self.request.top();
        if top > TELLING_WORDS {
            return Err(Error::setting(format!(
                "a classifier keeps {TELLING_WORDS} words for each class; lower {}",
                field("top")
            )));
        }
        let classes = model.classes();
        let sizes = Vec::from_iter(classes.iter().map(|class| class.documents as f64));
        let choice = Choice::new(&self.request.only, &sizes)?;
        let listed = Vec::from_iter(choice.listed.iter().map(|&number| {
            let class = &classes[number];
            let words = class.telling.words.iter().cloned();
            let weights = class.telling.weights.iter().copied();
            TopWords {
                number,
                name: Some(class.label.clone()),
                words: words.zip(weights).take(top).collect(),
            }
        }));
        let drawn = self.draw(&listed, &choice, "Weight", |class| {
            class.bars(classes[class.number].label.clone())
        });
        topic_rows::write_classes(model, &choice.listed, top, self.output)?;
        drawn.map(|()| listed)
    }

    /// Draws a panel of `bars` for each of `listed` that is plotted. `measure` says what their lengths are.
    fn draw(
        &self,
        listed: &[TopWords],
        choice: &Choice,
        measure: &str,
        bars: impl Fn(&TopWords) -> WordList,
    ) -> Result<()> {
        self.request.plot.draw(self.task, || {
            let plotted = choice.plotted(self.task);
            let shown = listed.iter().filter(|one| plotted.contains(&one.number));
            Figure::of_words(&Vec::from_iter(shown.map(bars)), measure)
        })
    }
}
