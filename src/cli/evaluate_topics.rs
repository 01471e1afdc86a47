//! `evaluate` for topic models.

use std::path::Path;

use crate::corpus::Exposure;
use crate::evaluate::{self, Coherence, CoherenceOptions, Scores};
use crate::formats::Cell;
use crate::models::topic::TopicModel;
use crate::plot::Figure;
use crate::{Corpus, Engine, Error, Result};

use super::exposure::{EXPOSURE_NAMES, exposure_cells, exposure_fields, note_exposure};
use super::names::{topic_cells, topic_headings};
use super::options::Global;
use super::output::Output;
use super::plot::PlotOption;
use super::reading::Reading;
use super::reporter::{Reporter, corpus_size, counted};

pub const COHERENCE_NAMES: [&str; 4] = ["umass", "uci", "npmi", "c_v"];

#[derive(clap::Args)]
#[command(next_help_heading = "Topic models")]
#[group(id = "of_topics", multiple = true)]
pub struct Args {
    /// Work out only these [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    scores: Vec<Score>,
    /// Give each topic's coherence, a row for each
    #[arg(long, conflicts_with = "scores")]
    by_topic: bool,
    /// Words of each topic, for coherence and diversity
    #[arg(long, value_name = "N", default_value_t = CoherenceOptions::default().top)]
    top: usize,
    /// Tokens in a window, for UCI and NPMI
    #[arg(long, value_name = "N", default_value_t = CoherenceOptions::default().window)]
    window: usize,
    /// Tokens in a window, for C_v
    #[arg(long, value_name = "N", default_value_t = CoherenceOptions::default().c_v_window)]
    c_v_window: usize,
}

impl Args {
    pub fn is_given(&self) -> bool {
        self.by_topic || !self.scores.is_empty()
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Score {
    /// By document completion
    Perplexity,
    /// LDA's variational bound
    Bound,
    /// UMass, UCI, NPMI and C_v, and diversity
    Coherence,
}

pub fn run(
    args: &Args,
    model: &TopicModel,
    (documents, reading): (&Path, &Reading),
    (output, plot): (&Output, &PlotOption),
    global: &Global,
) -> Result<()> {
    let options = CoherenceOptions {
        top: args.top,
        window: args.window,
        c_v_window: args.c_v_window,
    };
    options.check()?;
    let wants = |score| match &args.scores[..] {
        _ if args.by_topic => score == Score::Coherence,
        scores => scores.is_empty() || scores.contains(&score),
    };
    if plot.is_given() && !wants(Score::Coherence) {
        return Err(Error::setting(
            "--plot draws each topic's coherence, which --scores leaves out",
        ));
    }
    let predicts = wants(Score::Perplexity) || wants(Score::Bound);
    let (reporter, engine) = match predicts {
        true => (Reporter::new(global), global.engine()?),
        false => (Reporter::without_engine(global), Engine::default()),
    };
    let corpus = reading.load_for(model.vocabulary(), documents, &reporter)?;
    reporter.say("read", corpus_size(&corpus));

    let coherence = wants(Score::Coherence).then(|| options.of_model(model, &corpus));
    let coherence = coherence.transpose()?;
    let mut fields = vec![
        ("topics", Cell::Count(model.topic_count() as u64)),
        ("documents", Cell::Count(corpus.document_count() as u64)),
    ];
    let exposure = model.exposure(&corpus)?;
    // Coherence is commonly measured on the training text.
    if predicts {
        note_exposure(exposure, &reporter);
    }
    if wants(Score::Perplexity) {
        let perplexity = evaluate::perplexity(model, &corpus, global.seed, &engine, &reporter)?;
        fields.extend([
            ("perplexity", Cell::Number(perplexity.value)),
            ("estimator", Cell::Text("document completion")),
            ("scored_tokens", Cell::Count(perplexity.scored_tokens)),
            ("unknown_tokens", Cell::Count(perplexity.unknown_tokens)),
        ]);
    }
    if wants(Score::Bound) {
        let bound = evaluate::bound(model, &corpus, &engine, &reporter)?;
        if bound.is_none() {
            reporter.say("bound", "pLSI has no priors, and so no variational bound");
        }
        fields.push(("log_likelihood_lower_bound", bound.into()));
        fields.push(("perplexity_upper_bound", bound.map(|b| (-b).exp()).into()));
    }
    reporter.end_progress();
    if !reporter.engine().is_empty() {
        reporter.say("device", reporter.engine());
    }
    let mut drawn = Ok(());
    if let Some(coherence) = coherence {
        drawn = plot.draw(&reporter, || Ok(Figure::of_coherence(model, &coherence)));
        warn_of_no_word_order(&corpus, &reporter);
        let missing = warn_of_missing_words(&coherence, &reporter);
        if args.by_topic {
            return write_by_topic(model, &coherence, exposure, output).and(drawn);
        }
        fields.extend(
            COHERENCE_NAMES
                .into_iter()
                .zip(coherence_cells(coherence.mean)),
        );
        fields.push(("diversity", Cell::Number(coherence.diversity)));
        fields.push(("missing_words", Cell::Count(missing as u64)));
    }
    fields.extend(exposure_fields(exposure));
    output.write_record(&fields).and(drawn)
}

pub fn coherence_cells(scores: Scores) -> [Cell<'static>; 4] {
    let windows = scores.by_windows;
    let uci = windows.map(|w| w.uci);
    let npmi = windows.map(|w| w.npmi);
    let c_v = windows.map(|w| w.c_v);
    [Some(scores.umass), uci, npmi, c_v].map(Cell::from)
}

pub fn warn_of_no_word_order(corpus: &Corpus, reporter: &Reporter) {
    if !corpus.has_word_order() {
        let name = corpus.name();
        reporter.warn(&format!(
            "{name} holds counts with no word order, so it has no windows for UCI, NPMI and C_v"
        ));
    }
}

/// Returns how many there are.
fn warn_of_missing_words(coherence: &Coherence, reporter: &Reporter) -> usize {
    const MAX_SHOWN: usize = 10;
    let missing = coherence.topics.iter().flat_map(|topic| &topic.missing);
    let missing: indexmap::IndexSet<&str> = missing.copied().collect();
    if !missing.is_empty() {
        let shown = Vec::from_iter(missing.iter().copied().take(MAX_SHOWN)).join(" ");
        let more = if missing.len() > MAX_SHOWN {
            " ..."
        } else {
            ""
        };
        reporter.warn(&format!(
            "the documents lack {}: {shown}{more}\n  \
             Each counts as occurring once, alone. Coherence is steadier on a large corpus.",
            counted(missing.len(), "top word")
        ));
    }
    missing.len()
}

fn write_by_topic(
    model: &TopicModel,
    coherence: &Coherence,
    exposure: Exposure,
    output: &Output,
) -> Result<()> {
    let names = [
        topic_headings(model),
        &COHERENCE_NAMES[..],
        &["words", "missing"],
        &EXPOSURE_NAMES,
    ]
    .concat();
    output.write_rows(&names, |rows| {
        (0..)
            .zip(&coherence.topics)
            .try_for_each(|(number, topic)| {
                let mut cells = topic_cells(model, number);
                cells.extend(coherence_cells(topic.scores));
                cells.extend([Cell::Words(&topic.words), Cell::Words(&topic.missing)]);
                cells.extend(exposure_cells(exposure));
                rows.write(&cells)
            })
    })
}
