//! Words over time, in the topics of a dynamic model.

use super::Figure;
use super::drawing::Chart;
use super::series::{MAX_COLOURS, Series};
use super::topics::{check_size, columns, over_time};
use crate::analysis::{WordCourse, WordHistory};
use crate::{Error, Result};

impl Figure {
    /// A panel for each of `topics`, with a line for each of the words that `courses` gives it.
    pub(crate) fn of_word_courses(
        history: &WordHistory,
        topics: &[usize],
        courses: impl Fn(usize) -> Vec<WordCourse>,
        remark: &str,
    ) -> Result<Self> {
        check_size(topics.len(), None, "")?;
        let timeline = &history.periods.timeline;
        let shown = timeline.without_strays();
        let times = &timeline.starts()[shown.clone()];
        let places = Vec::from_iter(times.iter().map(|&time| time as i64));
        let labels = history.model.topic_labels();
        let panel = |&topic: &usize| {
            let courses = courses(topic);
            if courses.len() > MAX_COLOURS {
                let problem = format!("a plot follows at most {MAX_COLOURS} words");
                return Err(Error::limit(problem));
            }
            let lines = courses.iter().enumerate().map(|(number, course)| {
                let heights = course.probabilities[shown.clone()].iter().copied();
                Series::new(number, times.iter().copied().zip(heights)).named(&course.word)
            });
            let chart = Chart::shares(lines.collect());
            let chart = match topics.len() {
                1 => chart.sized(620.0, 340.0),
                _ => chart,
            };
            let chart = match timeline.period() {
                Some(period) => over_time(chart, period, &places),
                None => chart
                    .x_range((times[0], times[times.len() - 1]))
                    .x_axis(timeline.column()),
            };
            Ok(chart
                .y_axis("p(word | topic, period)")
                .title(&labels[topic]))
        };
        let panels = topics.iter().map(panel).collect::<Result<_>>()?;
        let mut note = remark.to_owned();
        if shown.len() < timeline.len() {
            note += " The axis leaves out a few periods that lie far from the rest.";
        }
        Ok(Self::new(panels, columns(topics.len()).min(3)).note(note.trim()))
    }
}
