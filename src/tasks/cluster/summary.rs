//! What is said about each cluster, in notices and in rows.

use super::Clusters;
use crate::Result;
use crate::analysis::{ClusterWord, MIN_LABEL_COVERAGE};
use crate::formats::Cell;
use crate::message::field;
use crate::models::Model;
use crate::tasks::topic_rows::DEFAULT_TOP;
use crate::tasks::wording::counted;
use crate::tasks::{Output, Task};

const NAMES: [&str; 10] = [
    "cluster",
    "documents",
    "words",
    "seed",
    "inertia",
    "nmi",
    "purity",
    "cohesion",
    "coverage",
    "typical_words",
];

impl Clusters {
    pub(super) fn describe(&self, model: &Model, task: &Task) {
        const MAX_SHOWN: usize = 50;
        for cluster in 0..self.sizes.len().min(MAX_SHOWN) {
            task.say("cluster", self.describe_cluster(cluster));
        }
        if self.sizes.len() > MAX_SHOWN {
            let more = self.sizes.len() - MAX_SHOWN;
            let option = field("summary");
            task.say("cluster", format!("and {more} more, which {option} lists"));
        }
        self.describe_unclustered(model, task);
        task.say(
            "words",
            format!(
                "each with the part of its cluster that has it; a typical word has {:.0}% or more",
                100.0 * MIN_LABEL_COVERAGE
            ),
        );
        task.say(
            "cohesion",
            "1 if a cluster's documents are all alike, and 0 if they are no closer than any others",
        );
        if let Some(inertia) = self.clustering.inertia {
            task.say("inertia", format!("{inertia:.4}"));
        }
        if let Some(agreement) = self.agreement {
            let line = format!(
                "NMI {:.4}, purity {:.4}, over {} with a cluster and a label",
                agreement.nmi,
                agreement.purity,
                counted(agreement.documents, "document"),
            );
            task.say("labels", line);
        }
    }

    fn describe_cluster(&self, cluster: usize) -> String {
        const EXAMPLES: usize = 3;
        let words = &self.words[cluster];
        let mut line = format!("{cluster}, {}", counted(self.sizes[cluster], "document"));
        if let Some(cohesion) = self.clustering.cohesion[cluster] {
            line += &format!(", cohesion {cohesion:.2}");
        }
        if self.sizes[cluster] > 0 {
            line += &format!(": {}", words.caption(DEFAULT_TOP));
        }
        if words.label().is_empty() && !words.0.is_empty() {
            let first = words.0.iter().take(EXAMPLES);
            let first = Vec::from_iter(first.map(ClusterWord::with_coverage));
            line += &format!(" (only {})", first.join(", "));
        }
        line
    }

    fn describe_unclustered(&self, model: &Model, task: &Task) {
        let say = |count: usize, why: &str| {
            if count > 0 {
                let documents = counted(count, "document");
                task.say("cluster", format!("-1, {documents} {why}"));
            }
        };
        let tokens = &self.clustering.tokens;
        let empty = tokens.iter().filter(|&&tokens| tokens == 0).count();
        say(
            empty,
            &format!("with no known word{}", model.outside_dropped()),
        );
        let untaken = tokens.len() - empty - self.sizes.iter().sum::<usize>();
        let option = field("threshold");
        let why = format!("that no seed took; a higher {option} takes more");
        say(untaken, &why);
    }

    /// Writes a row for each cluster.
    pub(super) fn write_summary(&self, output: &Output) -> Result<()> {
        output.write_rows(&NAMES, |rows| {
            for (cluster, words) in self.words.iter().enumerate() {
                let seed = self.seeds.get(cluster);
                let typical = words.label().into_iter().map(|word| &*word.word);
                rows.write(&[
                    Cell::Count(cluster as u64),
                    Cell::Count(self.sizes[cluster] as u64),
                    Cell::Words(&Vec::from_iter(words.0.iter().map(|word| &*word.word))),
                    seed.map_or(Cell::MissingText, |seed| Cell::Text(seed)),
                    self.clustering.inertia.into(),
                    self.agreement.map(|agreement| agreement.nmi).into(),
                    self.agreement.map(|agreement| agreement.purity).into(),
                    self.clustering.cohesion[cluster].into(),
                    Cell::Numbers(&Vec::from_iter(words.0.iter().map(|word| word.coverage))),
                    Cell::Words(&Vec::from_iter(typical)),
                ])?;
            }
            Ok(())
        })
    }
}
