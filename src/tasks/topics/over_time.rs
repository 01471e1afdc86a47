//! `topics` for a dynamic model: its words by period, those that change most, and the courses of chosen ones.

use super::{TopicListing, Topics, View};
use crate::analysis::{PeriodWords, WordChanges, WordCourse, WordHistory};
use crate::formats::{Cell, RowFormat};
use crate::input::find_column;
use crate::message::{field, field_is, switch};
use crate::models::Model;
use crate::models::topic::{Ranking, TopicModel};
use crate::plot::Figure;
use crate::tasks::choice::Choice;
use crate::tasks::options::{exclusive, topic_cells, topic_headings};
use crate::{Error, Result};

/// The lines in a panel of a plot, unless the words are the user's.
const PLOTTED_WORDS: usize = 8;

impl Topics {
    /// Refuses what cannot go with `changes` and `follow`.
    pub(super) fn check_over_time(&self, model: &Model, has_documents: bool) -> Result<()> {
        let follow = ("follow", !self.follow.is_empty());
        let own = [("changes", self.changes), follow];
        let Some(&(name, _)) = own.iter().find(|(_, is_given)| *is_given) else {
            return Ok(());
        };
        exclusive(&own)?;
        exclusive(&[follow, ("top", self.top.is_some())])?;
        for other in [
            ("by", self.by.is_some()),
            ("rank", self.rank.is_some()),
            ("lambda", self.lambda.is_some()),
        ]
        .into_iter()
        .chain(self.views())
        {
            exclusive(&[(name, true), other])?;
        }
        let problem = match model {
            _ if has_documents => "cannot be used with documents (DOCS)",
            Model::Topics(model) if model.periods().is_some() => return Ok(()),
            _ => "goes with a dynamic topic model (dtm), whose words change over time",
        };
        Err(Error::setting(format!("{} {problem}", field(name))))
    }
}

impl View<'_> {
    /// None if the model is not dynamic, or the request asks nothing about time.
    pub(super) fn show_over_time(
        &self,
        model: &TopicModel,
        choice: &Choice,
        ranking: Ranking,
    ) -> Result<Option<TopicListing>> {
        let request = self.request;
        let is_asked = request.changes || !request.follow.is_empty() || request.by.is_some();
        let Some(history) = is_asked.then(|| WordHistory::of(model)).flatten() else {
            return Ok(None);
        };
        Ok(Some(match &request.by {
            Some(column) => {
                if find_column(&["period", history.periods.timeline.column()], column).is_none() {
                    return Err(Error::setting(format!(
                        "{} needs documents (DOCS) after the model, unless it is `period`",
                        field("by")
                    )));
                }
                TopicListing::PeriodWords(self.show_periods(&history, choice, ranking)?)
            }
            None if request.changes => TopicListing::Changes(self.show_changes(&history, choice)?),
            None => TopicListing::Courses(self.show_courses(&history, choice)?),
        }))
    }

    /// Says, under the words of all periods together, how to see them over time.
    pub(super) fn point_to_periods(&self) {
        let note = format!(
            "these are the words of all periods together; {} gives each period's, and {} those that rise and fall",
            field_is("by", "period"),
            switch("changes")
        );
        self.task.say("note", note);
    }

    fn draw_courses(
        &self,
        history: &WordHistory,
        choice: &Choice,
        courses: impl Fn(usize) -> Vec<WordCourse>,
        remark: &str,
    ) -> Result<()> {
        self.request.plot.draw(self.task, || {
            Figure::of_word_courses(history, choice.plotted(self.task), courses, remark)
        })
    }

    /// The topic's headings and these. Rows of numbers would crowd the words off a screen, so only other formats
    /// get `further`.
    fn headings(
        &self,
        model: &TopicModel,
        names: &[&'static str],
        further: &[&'static str],
    ) -> Result<Vec<&'static str>> {
        let is_table = self.output.format()? == RowFormat::Table;
        Ok([
            topic_headings(model),
            names,
            if is_table { &[] } else { further },
        ]
        .concat())
    }

    fn show_periods(
        &self,
        history: &WordHistory,
        choice: &Choice,
        ranking: Ranking,
    ) -> Result<Vec<PeriodWords>> {
        let model = history.model;
        let topics = history.by_period(ranking, self.request.top(), |_| true);
        let leading = |topic: usize| history.leading(&topics[topic], PLOTTED_WORDS);
        let remark = "These words lead the topic at different times.";
        let drawn = self.draw_courses(history, choice, leading, remark);
        let listed = Vec::from_iter(
            choice
                .listed
                .iter()
                .flat_map(|&topic| topics[topic].clone()),
        );
        let names = self.headings(model, &["period", "share", "words"], &["weights"])?;
        self.output.write_rows(&names, |rows| {
            for one in &listed {
                let words = one
                    .words
                    .iter()
                    .map(|(word, weight)| (word.as_str(), *weight));
                let (words, weights): (Vec<&str>, Vec<f64>) = words.unzip();
                let mut cells = topic_cells(model, one.topic);
                cells.extend([
                    Cell::Text(&one.period),
                    Cell::from(one.share),
                    Cell::Words(&words),
                    Cell::Numbers(&weights),
                ]);
                rows.write(&cells[..names.len()])?;
            }
            Ok(())
        })?;
        drawn.map(|()| listed)
    }

    fn show_changes(&self, history: &WordHistory, choice: &Choice) -> Result<Vec<WordChanges>> {
        let model = history.model;
        let topics = history.changes(self.request.top(), |_| true);
        let strongest = |topic: usize| {
            topics[topic]
                .strongest(PLOTTED_WORDS / 2)
                .cloned()
                .collect()
        };
        let remark = "The first words rise most, and the last fall most.";
        let drawn = self.draw_courses(history, choice, strongest, remark);
        let listed = Vec::from_iter(choice.listed.iter().map(|&topic| topics[topic].clone()));
        let names = self.headings(model, &["change", "words"], &["early", "late"])?;
        self.output.write_rows(&names, |rows| {
            for one in &listed {
                for (change, courses) in [("rising", &one.rising), ("falling", &one.falling)] {
                    let words = Vec::from_iter(courses.iter().map(|course| course.word.as_str()));
                    let early = Vec::from_iter(courses.iter().map(|course| course.early));
                    let late = Vec::from_iter(courses.iter().map(|course| course.late));
                    let mut cells = topic_cells(model, one.topic);
                    cells.extend([
                        Cell::Text(change),
                        Cell::Words(&words),
                        Cell::Numbers(&early),
                        Cell::Numbers(&late),
                    ]);
                    rows.write(&cells[..names.len()])?;
                }
            }
            Ok(())
        })?;
        let note = match history.periods.drift == 0.0 {
            true => "the model's drift is 0, so no word changes",
            false => "from the earliest quarter of each topic's tokens to the latest",
        };
        self.task.say("changes", note);
        drawn.map(|()| listed)
    }

    fn show_courses(&self, history: &WordHistory, choice: &Choice) -> Result<Vec<WordCourse>> {
        let model = history.model;
        let id = |word: &String| {
            let id = model.vocabulary().id_of_typed(word.trim());
            id.ok_or_else(|| {
                let name = field("follow");
                Error::setting(format!(
                    "{name}: the model does not have the word `{word:.60}`"
                ))
            })
        };
        let words: Vec<u32> = self.request.follow.iter().map(id).collect::<Result<_>>()?;
        let courses = |topic| {
            Vec::from_iter(
                words
                    .iter()
                    .map(|&word| history.course(topic, word as usize)),
            )
        };
        let drawn = self.draw_courses(history, choice, courses, "");
        let listed = Vec::from_iter(choice.listed.iter().copied().flat_map(courses));
        let timeline = &history.periods.timeline;
        let periods = Vec::from_iter((0..timeline.len()).map(|period| timeline.name(period)));
        let names = self.headings(model, &["word", "period", "probability"], &[])?;
        self.output.write_rows(&names, |rows| {
            for course in &listed {
                for (period, &probability) in periods.iter().zip(&course.probabilities) {
                    let mut cells = topic_cells(model, course.topic);
                    cells.extend([
                        Cell::Text(&course.word),
                        Cell::Text(period),
                        Cell::Number(probability),
                    ]);
                    rows.write(&cells)?;
                }
            }
            Ok(())
        })?;
        drawn.map(|()| listed)
    }
}
