//! Which of a model's topics, components or classes are listed, and which are plotted.

use crate::message::field;
use crate::models::topic::TopicModel;
use crate::tasks::Task;
use crate::{Error, Result};

const MAX_PLOTTED: usize = 24;

/// The numbers of the topics to show.
pub(super) struct Choice {
    pub listed: Vec<usize>,
    plotted: Vec<usize>,
}

impl Choice {
    /// Those in `only`. If it is empty, all are listed, and those with the largest `sizes` are plotted.
    pub fn new(only: &[usize], sizes: &[f64]) -> Result<Self> {
        if let Some(topic) = only.iter().find(|&&topic| topic >= sizes.len()) {
            return Err(Error::setting(format!(
                "{}: there is no topic {topic}; they are numbered from 0 to {}",
                field("only"),
                sizes.len() - 1
            )));
        }
        if !only.is_empty() {
            return Ok(Self {
                listed: only.to_vec(),
                plotted: only.to_vec(),
            });
        }
        let mut plotted = Vec::from_iter(0..sizes.len());
        plotted.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        plotted.truncate(MAX_PLOTTED);
        plotted.sort_unstable();
        Ok(Self {
            listed: (0..sizes.len()).collect(),
            plotted,
        })
    }

    /// Topics that the user has named are plotted before any others.
    pub fn of_topics(only: &[usize], model: &TopicModel) -> Result<Self> {
        let shares = model.topic_shares().into_iter().enumerate();
        let sizes =
            shares.map(|(topic, share)| share + f64::from(model.topic_name(topic).is_some()));
        Self::new(only, &Vec::from_iter(sizes))
    }

    /// Those to plot. If some are left out, the summary says so.
    pub fn plotted(&self, task: &Task) -> &[usize] {
        let plotted = self.plotted.len();
        let all = self.listed.len();
        if plotted < all {
            let only = field("only");
            task.say(
                "plotting",
                format!("{plotted} of {all}, the named and then the largest; {only} picks others"),
            );
        }
        &self.plotted
    }
}
