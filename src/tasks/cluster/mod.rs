//! Grouping documents by k-means, or around seed texts.

mod summary;

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::options::{
    FilePath, KeepColumns, Measure, PlotFile, Reading, SideInput, exclusive, within,
};
use super::search::say_left_out;
use super::topic_rows::DEFAULT_TOP;
use super::{Context, Documents, ModelInput, Outcome, Output, Task};
use crate::analysis::{Agreement, ClusterWords, Clustering, KMeans, Map, Pairing};
use crate::corpus::Column;
use crate::formats::Cell;
use crate::message::field;
use crate::models::Model;
use crate::models::classifier::Labels;
use crate::plot::Figure;
use crate::similarity::Metric;
use crate::{Corpus, Error, Result, Silent};

/// Groups documents, by either `clusters` or `seeds`. Its rows have `id`, `cluster`, `distance` and
/// `tokens`, and a document in no cluster has -1.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Cluster {
    /// Finds this many clusters by k-means.
    pub clusters: Option<usize>,
    /// Starts k-means this many times, and keeps the best. [`DEFAULT_RESTARTS`](Self::DEFAULT_RESTARTS) when unset.
    pub restarts: Option<u32>,
    /// Each of these in turn takes the free documents that are near it.
    pub seeds: Option<SeedTexts>,
    /// A seed takes documents with (1 - cosine)^2 up to this. [`DEFAULT_THRESHOLD`](Self::DEFAULT_THRESHOLD) when unset.
    pub threshold: Option<f64>,
    /// The file for a row for each cluster, with its size, cohesion and telling words.
    pub summary: Option<FilePath>,
    /// Draws a map of the documents, and the clusters' sizes.
    pub plot: PlotFile,
    /// The input's columns that the rows carry.
    pub keep_columns: KeepColumns,
    /// How documents are compared. Seeds go by the cosine when it names no metric.
    #[serde(flatten)]
    pub measure: Measure,
    /// How the documents are read.
    #[serde(flatten)]
    pub reading: Reading,
}

/// The texts that clusters gather around.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SeedTexts {
    /// These texts, exactly as they are given.
    Texts(Vec<String>),
    /// A table with a text in each line or row, or in each cell of the column `text`.
    Table(SideInput),
}

impl SeedTexts {
    fn file(&self) -> Option<&Path> {
        match self {
            Self::Texts(_) => None,
            Self::Table(table) => table.file(),
        }
    }

    /// There is at least one.
    fn read(&self, reading: &Reading, task: &Task) -> Result<Vec<String>> {
        match self {
            Self::Texts(texts) if texts.is_empty() => Err(Error::setting(format!(
                "{} must have at least one text",
                field("seeds")
            ))),
            Self::Texts(texts) => Ok(texts.clone()),
            Self::Table(table) => reading.side_table("seeds", table)?.texts("seeds", task),
        }
    }
}

/// What [`Cluster`] has found.
#[derive(Debug, Clone, PartialEq)]
pub struct Clusters {
    /// Each document's cluster and distance, and each cluster's cohesion.
    pub clustering: Clustering,
    /// The number of documents in each cluster.
    pub sizes: Vec<usize>,
    /// Each cluster's telling words.
    pub words: Vec<ClusterWords>,
    /// Each cluster's seed text. It is empty after k-means.
    pub seeds: Vec<String>,
    /// How well the clusters match the documents' labels, if they have any.
    pub agreement: Option<Agreement>,
}

impl Cluster {
    /// How many times k-means starts, unless `restarts` is set.
    pub const DEFAULT_RESTARTS: u32 = 10;
    /// How far a seed reaches, unless `threshold` is set.
    pub const DEFAULT_THRESHOLD: f64 = 0.1;

    /// Clusters `documents` by their vectors under `model`, and returns each document's cluster
    /// with each cluster's size and words.
    pub fn run(
        &self,
        model: &ModelInput,
        documents: &Documents,
        context: &Context,
    ) -> Result<Outcome<Clusters>> {
        self.check()?;
        context.run(|task| {
            let inputs = self.files(model, documents);
            let side = ("summary", self.summary.as_deref());
            let (output, summary) = Output::with_side_table(task, &inputs, side, &self.plot)?;
            let measure = self.measure();
            let opened = measure.open(model)?;
            let space = opened.space(1)?;
            let engine = task.engine()?;
            let seeds = match &self.seeds {
                Some(seeds) => seeds.read(&self.reading, task)?,
                None => Vec::new(),
            };
            let corpus = opened.read("read", documents, self.reading.reader(), task)?;
            let kept = self.keep_columns.of(&corpus, &self.reading)?;

            let clustering = if let Some(kmeans) = self.kmeans(task) {
                space.cluster(&corpus, kmeans, &engine, task)?
            } else {
                // Without their common direction, few documents come within the threshold of a
                // seed, and a wider one gives less pure clusters.
                let space = space.with_whole_vectors();
                let texts = opened.read_texts(&seeds, &self.reading)?;
                say_left_out(&space.left_out(&texts)?, task);
                let pairing = space.pair(&texts, &corpus, &engine, task)?;
                warn_of_unknown_seeds(&seeds, &pairing, &opened.model, task);
                let threshold = self.threshold.unwrap_or(Self::DEFAULT_THRESHOLD);
                pairing.seed_clusters(threshold, &engine, task)?
            };
            task.end_progress();
            let labels = Labels::of(&corpus).ok();
            let with_words = opened.model.with_words_of(&corpus)?;
            let found = Clusters {
                sizes: clustering.members().iter().map(Vec::len).collect(),
                words: clustering.words(with_words.vocabulary(), &corpus, DEFAULT_TOP)?,
                agreement: labels.and_then(|labels| clustering.agreement(&labels.classes)),
                clustering,
                seeds,
            };

            let drawn = self.plot.draw(task, || {
                let space = opened.space(1)?;
                let map = space.map(Map::Pca, &corpus, task.options.seed, &engine, &Silent)?;
                Ok(Figure::of_clusters(&found.clustering, &found.words, &map))
            });
            write(&found.clustering, &corpus, &kept, &output)?;
            found.describe(&opened.model, task);
            task.say("device", task.engine_name());
            output.say_written();
            if let Some(summary) = summary {
                found.write_summary(&summary)?;
            }
            drawn.map(|()| found)
        })
    }

    fn check(&self) -> Result<()> {
        let clusters = ("clusters", self.clusters.is_some());
        let seeds = ("seeds", self.seeds.is_some());
        exclusive(&[clusters, seeds])?;
        exclusive(&[("restarts", self.restarts.is_some()), seeds])?;
        exclusive(&[("threshold", self.threshold.is_some()), clusters])?;
        if self.clusters.is_none() && self.seeds.is_none() {
            return Err(Error::setting(format!(
                "give the number of clusters with {}, or texts to gather around with {}",
                field("clusters"),
                field("seeds"),
            )));
        }
        within("clusters", self.clusters, 1..)?;
        within("restarts", self.restarts, 1..)?;
        within("threshold", self.threshold, 0.0..=4.0)
    }

    fn files<'a>(&'a self, model: &'a ModelInput, documents: &'a Documents) -> Vec<&'a Path> {
        let mut files = self.reading.files(documents);
        files.extend(self.measure.files());
        files.extend(self.seeds.as_ref().and_then(SeedTexts::file));
        files.extend(model.file());
        files
    }

    /// Seeds go by cosines, whatever the model's own metric is.
    fn measure(&self) -> Measure {
        let mut measure = self.measure.clone();
        if self.seeds.is_some() && !measure.is_about_words() {
            measure.metric.get_or_insert(Metric::Cosine);
        }
        measure
    }

    fn kmeans(&self, task: &Task) -> Option<KMeans> {
        Some(KMeans {
            clusters: self.clusters?,
            restarts: self.restarts.unwrap_or(Self::DEFAULT_RESTARTS),
            seed: task.options.seed,
        })
    }
}

/// `pairing` has the seeds as its first set.
fn warn_of_unknown_seeds(seeds: &[String], pairing: &Pairing, model: &Model, task: &Task) {
    let outside = model.outside_dropped();
    for (seed, &tokens) in seeds.iter().zip(pairing.tokens()) {
        if tokens == 0 {
            task.warn(format!(
                "the model knows no word of the seed `{seed:.60}`{outside}, so its cluster is empty"
            ));
        }
    }
}

fn write(
    clustering: &Clustering,
    corpus: &Corpus,
    kept: &[&Column],
    output: &Output,
) -> Result<()> {
    let mut names = vec!["id", "cluster", "distance", "tokens"];
    names.extend(kept.iter().map(|column| column.name.as_str()));
    output.write_rows(&names, |rows| {
        for (document, cluster) in clustering.clusters.iter().enumerate() {
            let mut cells = vec![
                Cell::Text(&corpus.ids()[document]),
                Cell::Integer(cluster.map_or(-1, |cluster| cluster as i64)),
                clustering.distances[document].into(),
                Cell::Count(clustering.tokens[document] as u64),
            ];
            let texts = kept.iter().map(|column| &column.values[document]);
            cells.extend(texts.map(Cell::Text));
            rows.write(&cells)?;
        }
        Ok(())
    })
}
