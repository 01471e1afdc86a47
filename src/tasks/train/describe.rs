//! What the summary says about a model that has just been trained.

use crate::Corpus;
use crate::message::{command, field};
use crate::models::classifier::Classifier;
use crate::models::lsa::Lsa;
use crate::models::topic::{Method, TopicModel, TopicSearch, Training};
use crate::models::vectors::WordVectors;
use crate::models::{Model, Settings};
use crate::tasks::Task;
use crate::tasks::summary::warn_of_long_documents;
use crate::tasks::wording::counted;

/// `model` was trained on `corpus` with `settings`, going on from `earlier` if this is an update.
pub(in crate::tasks) fn describe(
    model: &Model,
    earlier: Option<&Model>,
    settings: &Settings,
    corpus: &Corpus,
    task: &Task,
) {
    task.end_progress();
    match (model, earlier) {
        (Model::Topics(model), Some(Model::Topics(earlier))) => {
            let run = added_training(model, earlier, task);
            describe_topics(model, &run, settings, false, task);
            if let Some(edits) = model.edits_in_brief() {
                task.say("edited", format!("as before the update: {edits}"));
            }
        }
        (Model::Topics(model), _) => {
            let has_default_size = settings.option("topics").is_some_and(|size| size.is_null());
            describe_topics(model, model.training(), settings, has_default_size, task);
        }
        (Model::Vectors(model), _) => describe_vectors(model, earlier, task),
        (Model::TfIdf(model), _) => {
            if model.params().ngrams > 1 {
                let ngrams = model.term_count() - model.vocabulary().len();
                task.say("added", counted(ngrams, "n-gram"));
            }
        }
        (Model::Lsa(model), _) => describe_components(model, corpus, task),
        (Model::Precomputed(_), _) => {}
        (Model::Classifier(model), _) => describe_classifier(model, corpus, task),
    }
}

/// The part of the model's training that an update of `earlier` did.
fn added_training(model: &TopicModel, earlier: &TopicModel, task: &Task) -> Training {
    let before = earlier.training();
    let mut run = model.training().clone();
    run.iterations -= before.iterations;
    run.empty_documents -= before.empty_documents;
    run.tokens -= before.tokens;
    run.learned_priors = false;
    let added = counted(run.tokens, "token");
    let had = counted(before.tokens, "token");
    task.say(
        "added",
        format!("{added} in the model's vocabulary, to its {had}"),
    );
    run
}

/// `run` is the part of the model's training that this task did.
fn describe_topics(
    model: &TopicModel,
    run: &Training,
    settings: &Settings,
    has_default_size: bool,
    task: &Task,
) {
    let (searched, search_tokens) = model
        .search()
        .map_or((0, 0), |search| (search.sweeps(), search.sample_tokens));
    let timing = task.timing(
        search_tokens as f64 * f64::from(searched)
            + run.tokens as f64 * f64::from(run.iterations - searched),
    );
    if run.empty_documents > 0 {
        let why = match settings
            .option("min_tokens")
            .and_then(|least| least.as_u64())
        {
            None | Some(..=1) => "no words left".to_owned(),
            Some(least) => format!("under {least} words left"),
        };
        let documents = counted(run.empty_documents, "document");
        task.say("left out", format!("{documents} with {why}"));
    }
    let mut topics = counted(model.topic_count(), "topic");
    topics.extend(has_default_size.then(|| format!(" (set it with {})", field("topics"))));
    let passes = match (run.method, run.iterations) {
        (Some(Method::Gibbs), sweeps) => counted(sweeps, "sweep"),
        (Some(Method::Online), 1) => "1 pass".to_owned(),
        (Some(Method::Online), passes) => format!("{passes} passes"),
        (_, iterations) => counted(iterations, "iteration"),
    };
    task.say("trained", format!("{topics}, {passes} {timing}"));
    if let Some(search) = model.search() {
        describe_search(search, run, task);
        warn_of_search(search, model.topic_count(), task);
    }
    task.say("device", task.engine_name());
    describe_drift(model, settings, task);
    describe_fit(model, run, task);
    warn_of_long_documents(model, &[], task);
}

/// What the number of topics rests on.
fn describe_search(search: &TopicSearch, run: &Training, task: &Task) {
    let min_gain = field("min_gain");
    let held_out = counted(search.held_out_tokens, "held-out token");
    let sample = search.sample_tokens + search.held_out_tokens;
    let place = match (sample < run.tokens, search.is_short_of_text) {
        (true, _) => format!(", in a sample of {}", counted(sample, "token")),
        (false, true) => ", since less may be chance".to_owned(),
        (false, false) => String::new(),
    };
    let percent = -100.0 * (-search.needed_gain).exp_m1();
    let decimals = (1.0 - percent.log10().floor()).max(0.0) as usize;
    let rule = match search.held_out_tokens {
        0 => "no token could be held out to judge the topics".to_owned(),
        _ if !search.has_settled => "the search ended before it had judged every topic".to_owned(),
        _ => format!(
            "each topic had to lower perplexity by {percent:.decimals$}% on {held_out}{place}"
        ),
    };
    task.say("number", rule);
    task.say(
        "note",
        format!(
            "that is no true number: it depends on {min_gain}, the amount of text, the words kept, {} and the seed",
            field("beta")
        ),
    );
}

/// Warns if something other than the text decided the number of `topics`, or if it has none to tell apart.
fn warn_of_search(search: &TopicSearch, topics: usize, task: &Task) {
    let min_gain = field("min_gain");
    if search.reached_limit {
        task.warn(format!(
            "the search reached {}, so the text may have more topics\n  Raise it, or raise {min_gain} for broader topics.",
            field("max_topics")
        ));
    } else if !search.has_settled {
        task.warn(format!(
            "the number of topics had not settled when the search ended\n  Give more {}.",
            field("iterations")
        ));
    } else if topics == 1 {
        task.warn(format!(
            "no two topics predict held-out words clearly better than one\n  \
             The documents may be too few or too short to show more. {} finds as many as it is told to.",
            command("train lda")
        ));
    }
}

fn describe_drift(model: &TopicModel, settings: &Settings, task: &Task) {
    let Some(periods) = model.periods() else {
        return;
    };
    let mut text = format!("{} for each {}", periods.drift, periods.timeline.unit());
    if settings
        .option("drift")
        .is_some_and(|drift| drift.is_null())
    {
        text += &format!(
            ", the best on held-out documents ({} overrides it)",
            field("drift")
        );
    }
    task.say("drift", text);
    if periods.drift == 0.0 {
        task.say(
            "note",
            "without drift, the topics have the same words in every period",
        );
    }
}

fn describe_fit(model: &TopicModel, run: &Training, task: &Task) {
    if let Some(priors) = model.priors() {
        let sum = priors.alpha_sum();
        let beta = priors.beta;
        let each = sum / model.topic_count() as f64;
        let text = match run.learned_priors {
            true if model.search().is_some_and(|search| !search.learned_beta) => format!(
                "learned: alpha {each:.4} for each topic on average, sum {sum:.3}; fixed: beta {beta}"
            ),
            true => format!(
                "learned: alpha {each:.4} for each topic on average, sum {sum:.3}; beta {beta:.4}"
            ),
            false => format!("fixed: alpha {each:.4} for each topic, sum {sum:.3}; beta {beta}"),
        };
        task.say("priors", text);
    }
    if let Some((_, value)) = run.curve.last() {
        let name = match model.objective() {
            "bound" => "variational lower bound",
            "bound_of_documents" => "the documents' part of the variational bound,",
            "laplace_bound" => "log-likelihood, by Laplace's approximation,",
            _ => "log-likelihood",
        };
        task.say("fit", format!("{name} {value:.4} for each token"));
    }
}

fn describe_vectors(model: &WordVectors, earlier: Option<&Model>, task: &Task) {
    let vocabulary = model.vocabulary();
    let mut tokens: u64 = vocabulary.counts().iter().sum();
    if let Some(before) = earlier.map(Model::vocabulary) {
        tokens -= before.counts().iter().sum::<u64>();
        let added = counted(vocabulary.len() - before.len(), "word");
        let had = counted(before.len(), "word");
        task.say("added", format!("{added} to {had}"));
    }
    let training = model.training().expect("training leaves a record");
    let settings = &training.settings;
    let method = format!("{:?}", settings.method).to_lowercase();
    let dimensions = counted(model.dimensions(), "dimension");
    let epochs = counted(settings.epochs, "epoch");
    let timing = task.timing(tokens as f64 * f64::from(settings.epochs));
    task.say(
        "trained",
        format!("{method}, {dimensions}, {epochs} {timing}"),
    );
    task.say("device", task.engine_name());
}

fn describe_components(model: &Lsa, corpus: &Corpus, task: &Task) {
    let empty = corpus.document_count() as u64 - model.training().documents;
    if empty > 0 {
        let documents = counted(empty, "document");
        task.say("left out", format!("{documents} with no words left"));
    }
    describe_factors(model, task);
}

/// How the factorisation went.
pub(in crate::tasks) fn describe_factors(model: &Lsa, task: &Task) {
    let training = model.training();
    let dimensions = counted(model.dimensions(), "dimension");
    let how = match training.iterations {
        0 => "outright".to_owned(),
        iterations => counted(iterations, "iteration"),
    };
    let seconds = task.seconds();
    task.say("trained", format!("{dimensions}, {how}, in {seconds:.2} s"));
    if !training.has_settled {
        let more = field("iterations");
        let note = format!("the last components are approximate; more {more} refine them");
        task.say("note", note);
    }
    let percent = 100.0 * model.variance_shares().iter().sum::<f64>();
    task.say("explains", format!("{percent:.1}% of the variance"));
    task.say("device", task.engine_name());
}

fn describe_classifier(model: &Classifier, corpus: &Corpus, task: &Task) {
    let classes = model.classes().len();
    let documents = counted(corpus.document_count(), "document");
    let features = counted(model.features().width(), "feature");
    task.say(
        "trained",
        format!("{classes} classes on {documents}, with {features}"),
    );
    if let Some(tuning) = model.tuning() {
        let how = match tuning.is_validated {
            true => "by cross-validation",
            false => "untested",
        };
        let choice = format!(
            "cost {} and temperature {}, {how} ({} overrides both)",
            tuning.cost,
            tuning.temperature,
            field("cost")
        );
        task.say("chose", choice);
    }
}
